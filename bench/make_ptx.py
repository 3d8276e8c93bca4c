"""Compiles each CUDA kernel to PTX, and writes its launch file beside the source's."""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sources import SOURCES, launch_file


def compile_to_ptx(data: Path, source: Path, nvcc_options: list[str]) -> bool:
    """The launch file differs from that of the CUDA source only in what it names."""
    launch = json.loads(launch_file(data, source).read_text())
    file = launch_file(data, source.with_suffix(".ptx"))
    ptx = file.with_name(f"{source.stem}.ptx")
    command = ["nvcc", "-O3", *(nvcc_options or ["-arch=sm_90"]), "-ptx"]
    done = subprocess.run([*command, source, "-o", ptx], check=False)
    if done.returncode == 0:
        file.write_text(json.dumps({**launch, "source": ptx.name}) + "\n")
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="Any other options go to nvcc, in the place of -arch=sm_90.",
        allow_abbrev=False,
    )
    parser.add_argument("data", type=Path, help="what make_inputs.py wrote")
    options, for_nvcc = parser.parse_known_args()
    with ThreadPoolExecutor(2) as pool:
        try:
            compiled = pool.map(
                lambda source: compile_to_ptx(options.data, source, for_nvcc),
                SOURCES["cuda"],
            )
            return 0 if all(compiled) else 1
        except OSError as cause:
            sys.exit(f"error: {cause}")


if __name__ == "__main__":
    sys.exit(main())
