"""The command line: `python -m tools.conformance SUITE BRILGPU PACKAGES`."""

import argparse
import sys
from pathlib import Path

from . import piglit, piglit_spirv, piglit_trips, pocl, ufo
from .suite import Settings, run_suite

SUITES = {
    "piglit": piglit.jobs,
    "piglit-spirv": piglit_spirv.jobs,
    "piglit-trips": piglit_trips.jobs,
    "pocl": pocl.jobs,
    "ufo": ufo.jobs,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.conformance")
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("brilgpu", type=Path, help="the binary to test")
    parser.add_argument("packages", type=Path, help="where the packages are unpacked")
    parser.add_argument("--device", default="cpu", help="as brilgpu names it")
    parser.add_argument("--only", metavar="REGEX", default="", help="files to run")
    parser.add_argument("--every", metavar="N", type=int, default=1, help="a sample")
    parser.add_argument("--jobs", metavar="N", type=int, default=2)
    parser.add_argument("--keep", metavar="DIR", type=Path, help="for generated files")
    parser.add_argument("--verbose", action="store_true", help="time each file")
    options = parser.parse_args()
    settings = Settings(
        brilgpu=options.brilgpu.resolve(),
        device=options.device,
        only=options.only,
        every=options.every,
        jobs=options.jobs,
        keep=options.keep and options.keep.resolve(),
        verbose=options.verbose,
    )
    jobs = SUITES[options.suite](options.packages.resolve())
    return 0 if run_suite(options.suite, jobs, settings) else 1


sys.exit(main())
