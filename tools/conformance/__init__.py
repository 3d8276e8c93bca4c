"""Runs other people's kernels through the command line. See docs/conformance.md."""
