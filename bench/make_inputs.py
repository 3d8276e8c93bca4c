"""Writes each kernel's launch files, inputs and expected outputs to DATA/KERNEL/."""

import argparse
from pathlib import Path

import numpy as np
from added_cases import ADDED_CASES
from cases import CASES
from launch_files import size, write_case
from sources import SOURCES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--converted",
        action="store_true",
        help="launch SOURCE.json, which `brilgpu convert` made of each SOURCE",
    )
    parser.add_argument("--small", action="store_true", help="sizes for an interpreter")
    options = parser.parse_args()
    size.are_small = options.small
    for make in [*CASES, *ADDED_CASES]:
        written = SOURCES["opencl"] + SOURCES["cuda"]
        sources = [source for source in written if source.stem == make.__name__]
        case = make(np.random.default_rng(1))
        write_case(case, sources, options.data, options.converted)


if __name__ == "__main__":
    main()
