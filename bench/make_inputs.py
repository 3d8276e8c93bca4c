"""Writes each kernel's launch file, inputs and expected outputs to DATA/KERNEL/."""

import argparse
from pathlib import Path

import numpy as np
from cases import CASES
from launch_files import write_case

KERNELS = Path(__file__).parent / "kernels"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    for make in CASES:
        name = make.__name__
        write_case(make(np.random.default_rng(1)), KERNELS / f"{name}.cl", data / name)


if __name__ == "__main__":
    main()
