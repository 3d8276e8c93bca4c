"""Compiles each kernel with another compiler, and writes its launch file beside the source's."""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from sources import SOURCES, launch_file

# The source language, the result's extension, the command, and its usual options.
COMPILERS = {
    "ptx": ("cuda", ".ptx", ["nvcc", "-O3", "-ptx"], ["-arch=sm_90"]),
    "spirv": ("opencl", ".spv", ["clang-22", "--target=spirv64", "-c"], ["-O2"]),
}
# Optimised, its reversal of 9 bits crashes Clang, or else becomes one of 16.
UNOPTIMISED = "fft.spv"


def compile_kernel(data: Path, suffix: str, command: list[str], source: Path) -> bool:
    """The launch file differs from that of the source only in what it names."""
    launch = json.loads(launch_file(data, source).read_text())
    file = launch_file(data, source.with_suffix(suffix))
    compiled = file.with_name(source.stem + suffix)
    command = command + ["-O0"] * (compiled.name == UNOPTIMISED)
    done = subprocess.run([*command, source, "-o", compiled], check=False)
    if done.returncode == 0:
        file.write_text(json.dumps({**launch, "source": compiled.name}) + "\n")
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="Any other options go to the compiler, in the place of its usual ones.",
        allow_abbrev=False,
    )
    parser.add_argument("form", choices=COMPILERS)
    parser.add_argument("data", type=Path, help="what make_inputs.py wrote")
    options, given = parser.parse_known_args()
    language, suffix, command, usual = COMPILERS[options.form]
    compile_one = partial(
        compile_kernel, options.data, suffix, command + (given or usual)
    )
    with ThreadPoolExecutor(2) as pool:
        try:
            return 0 if all(pool.map(compile_one, SOURCES[language])) else 1
        except OSError as cause:
            sys.exit(f"error: {cause}")


if __name__ == "__main__":
    sys.exit(main())
