"""The command line: `python -m tools.curand BRILGPU LIBRARY`."""

import argparse
import json
import os
import re
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from ..commands import print_failure
from ..offline.kernel import Failure, output_of, require_equal
from .seeding import SEEDINGS

KERNELS = 27
ENTRY = re.compile(r"\.entry\s+([\w$]+)")


def extract(library: Path, folder: Path) -> dict[Path, list[str]]:
    """Each different file, with the symbols of its kernels."""
    output_of("cuobjdump", "--extract-ptx", "sm_90", library, folder=folder)
    by_text = {file.read_text(): file for file in sorted(folder.glob("*.ptx"))}
    return {file: ENTRY.findall(text) for text, file in by_text.items()}


def build(brilgpu: Path, ptx: Path, symbols: list[str]) -> None:
    info = json.loads(output_of(brilgpu, "info", "--json", ptx))
    require_equal("kernels", len(info["kernels"]), len(symbols))
    if symbols:
        output_of(brilgpu, "build", ptx, "--target=cpu", "-o", ptx.with_suffix(".s"))


def passes(name: str, check: Callable[[], None]) -> bool:
    try:
        check()
    except Failure as failure:
        print_failure(name, str(failure))
        return False
    return True


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.curand")
    parser.add_argument("brilgpu", type=Path, help="the binary to test")
    parser.add_argument("library", type=Path, help="libcurand.so.10")
    options = parser.parse_args()
    brilgpu = options.brilgpu.resolve()

    with tempfile.TemporaryDirectory() as scratch:
        files = extract(options.library.resolve(), Path(scratch))
        file_of = {symbol: file for file in files for symbol in files[file]}
        if len(file_of) != KERNELS:
            sys.exit(f"error: found {len(file_of)} kernels, but expected {KERNELS}")
        checks = {f.name: partial(build, brilgpu, f, files[f]) for f in files}
        for seeding in SEEDINGS:
            ptx, folder = file_of[seeding.symbol], Path(scratch, seeding.symbol)
            checks[seeding.symbol] = partial(seeding.check, brilgpu, ptx, folder)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            passed = list(pool.map(passes, checks, checks.values()))
    print(f"curand: {sum(passed)} passed, {passed.count(False)} failed")
    return 0 if all(passed) else 1


sys.exit(main())
