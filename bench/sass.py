"""Compares our sm_90 machine code with nvcc's, for each kernel in cuda/. It needs no GPU."""

import argparse
import json
import os
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from measure import LaunchFailed, finish
from sources import SOURCES, launch_file

ARCHITECTURE = "sm_90"
MOST_INSTRUCTIONS_OVER_NVCC = 1.1
# `build` knows only the source. `launch` also knows what a launch finds out.
OURS = ("build", "launch")
# An access through a generic pointer counts as a global one.
ACCESSES = {
    "global loads": ("LDG", "LD"),
    "global stores": ("STG", "ST"),
    "shared loads": ("LDS",),
    "shared stores": ("STS",),
}
INSTRUCTION = re.compile(r"^\s+/\*[0-9a-f]{4,}\*/\s+(?:@\S+\s+)?([\w.]+)", re.MULTILINE)


@dataclass
class Code:
    instructions: int
    wide_accesses: Counter[str]
    narrow_accesses: Counter[str]
    registers: int
    spilled_bytes: int

    def __str__(self) -> str:
        wide = "/".join(str(self.wide_accesses[kind]) for kind in ACCESSES)
        return f"{self.instructions:6} {wide:>11} {self.registers:4} {self.spilled_bytes:5}"


def run(*command: str | Path) -> str:
    done = finish(command, seconds=300)
    return done.stdout + done.stderr


def assemble(ptx: Path) -> Code:
    cubin = ptx.with_suffix(".cubin")
    log = run("ptxas", "-O3", f"-arch={ARCHITECTURE}", "--verbose", ptx, "-o", cubin)
    sass = run("cuobjdump", "--dump-sass", cubin)
    ptx.with_suffix(".sass").write_text(sass)
    opcodes = [opcode.split(".") for opcode in INSTRUCTION.findall(sass)]
    registers = re.search(r"Used (\d+) registers", log)
    spills = re.findall(r"(\d+) bytes spill stores", log)
    if not (opcodes and registers and spills):
        raise LaunchFailed(f"cannot read what ptxas made of {ptx.name}:\n{log}")
    accesses = [
        (kind, "128" in suffixes)
        for name, *suffixes in opcodes
        for kind, names in ACCESSES.items()
        if name in names
    ]
    wide = Counter(kind for kind, is_wide in accesses if is_wide)
    narrow = Counter(kind for kind, is_wide in accesses if not is_wide)
    count = sum(opcode != ["NOP"] for opcode in opcodes)
    return Code(count, wide, narrow, int(registers[1]), sum(map(int, spills)))


def compile_all(
    brilgpu: Path, data: Path, source: Path, folder: Path
) -> dict[str, Code]:
    block = json.loads(launch_file(data, source).read_text())["block"]
    known = [
        f"--block={','.join(map(str, block))}",
        "--assume=small,disjoint,aligned,counts",
    ]
    build = [str(brilgpu), "build", "--target=ptx", f"--arch={ARCHITECTURE}"]
    commands = {
        "nvcc": ["nvcc", "-O3", f"-arch={ARCHITECTURE}", "-ptx"],
        "build": build,
        "launch": build + known,
    }
    codes = {}
    for name, command in commands.items():
        ptx = folder / f"{source.stem}.{name}.ptx"
        run(*command, source, "-o", ptx)
        codes[name] = assemble(ptx)
    return codes


def ratio(codes: dict[str, Code], name: str) -> float:
    return codes[name].instructions / codes["nvcc"].instructions


def print_table(kernels: dict[str, dict[str, Code]]) -> None:
    columns = f"{'instrs':>6} {'128-bit':>11} {'regs':>4} {'spill':>5}"
    print(f"{'':14} {'nvcc':29}", *(f"| {name:35}" for name in OURS))
    print(f"{'kernel':14} {columns}", *(f"| {columns} ratio" for _ in OURS))
    for kernel, codes in kernels.items():
        ours = (f"| {codes[name]} {ratio(codes, name):5.2f}" for name in OURS)
        print(f"{kernel:14} {codes['nvcc']}", *ours)
    means = (f"| {mean_ratio(kernels, name):35.3f}" for name in OURS)
    print(f"{'geometric mean':44}", *means)
    print(f"128-bit: {' / '.join(ACCESSES)}")


def mean_ratio(kernels: dict[str, dict[str, Code]], name: str) -> float:
    return geometric_mean(ratio(codes, name) for codes in kernels.values())


def shortfalls(kernels: dict[str, dict[str, Code]], name: str) -> list[str]:
    found = []
    if mean_ratio(kernels, name) > MOST_INSTRUCTIONS_OVER_NVCC:
        found.append(f"over {MOST_INSTRUCTIONS_OVER_NVCC} times nvcc's instructions")
    for kernel, codes in kernels.items():
        ours, theirs = codes[name], codes["nvcc"]
        for kind in theirs.wide_accesses:
            if kind not in ours.wide_accesses:
                found.append(f"{kernel} has no 128-bit {kind}, and nvcc's has")
            # Unrolling changes the counts, but not whether all are wide.
            elif kind in ours.narrow_accesses and kind not in theirs.narrow_accesses:
                found.append(f"{kernel} has {kind} under 128 bits, and nvcc's has none")
        if ours.spilled_bytes and not theirs.spilled_bytes:
            found.append(f"{kernel} spills, and nvcc's does not")
    return [f"FAILED {name}: {shortfall}" for shortfall in found]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("brilgpu", type=Path, help="the binary")
    parser.add_argument("data", type=Path, help="as make_inputs.py wrote it")
    parser.add_argument(
        "--only", metavar="REGEX", default="", help="kernels to compare"
    )
    parser.add_argument("--keep", metavar="DIR", type=Path, help="for PTX and SASS")
    options = parser.parse_args()
    sources = [s for s in SOURCES["cuda"] if re.search(options.only, s.stem)]
    if not sources:
        sys.exit(f"error: no kernel matches {options.only}")
    if not all(launch_file(options.data, source).exists() for source in sources):
        sys.exit(f"error: {options.data} lacks launch files: run make_inputs.py")

    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)

        def compile_one(source: Path) -> tuple[str, dict[str, Code]]:
            brilgpu = options.brilgpu.resolve()
            return source.stem, compile_all(brilgpu, options.data, source, folder)

        try:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                kernels = dict(pool.map(compile_one, sources))
        except LaunchFailed as failure:
            sys.exit(f"error: {failure}")
    print_table(kernels)
    failures = [line for name in OURS for line in shortfalls(kernels, name)]
    print("\n".join(failures) or "sass: passed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
