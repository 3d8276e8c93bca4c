"""Checks the PTX importer against production code: all that cuRAND ships for sm_90."""
