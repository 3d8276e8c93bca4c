"""How the time to import PTX, and to compile it for the CPU, grows with its size."""

import argparse
import math
import re
import statistics
from pathlib import Path

from growth import cost_of

# A shorter kernel is lost in the noise of starting.
LEAST_INSTRUCTIONS = 200
COPIES = [1, 2, 5, 10]
KERNEL = re.compile(
    r"^(?:\.visible )?\.entry (\w+).*?^\}$(?=\s*(?:^\.|\Z))", re.MULTILINE | re.DOTALL
)
INSTRUCTION = re.compile(r"^\s*[@a-z].*;$", re.MULTILINE)
DEFINED = re.compile(
    r"^\.(?:[\w ]+\.)*(?:entry|func|b8)\s+(?:\(.*?\)\s*)?([\w$]+)", re.MULTILINE
)


def milliseconds(brilgpu: Path, ptx: str, *words: str, rounds: int = 3) -> float:
    return min(cost_of(brilgpu, "k.ptx", ptx, *words).ms for _ in range(rounds))


def repeated(ptx: str, copies: int) -> str:
    head, body = ptx.split(".address_size 64", 1)
    names = sorted(set(DEFINED.findall(body)), key=len, reverse=True)
    pattern = re.compile(rf"(?<![\w$])(?:{'|'.join(map(re.escape, names))})(?![\w$])")
    bodies = (pattern.sub(rf"copy{k}\g<0>", body) for k in range(copies))
    return f"{head}.address_size 64{''.join(bodies)}"


def time_copies(brilgpu: Path, ptx: str) -> None:
    print("| Copies | MB | Import and check, ms | ms for each MB |\n|---|---|---|---|")
    for copies in COPIES:
        text = repeated(ptx, copies)
        size, ms = len(text) / 1e6, milliseconds(brilgpu, text, "check")
        print(f"| {copies} | {size:.1f} | {ms:.0f} | {ms / size:.0f} |", flush=True)


def time_kernels(brilgpu: Path, files: list[str]) -> None:
    """Each kernel is alone in its file. What an empty one takes there is taken off."""
    print("| Kernel | Instructions | Compile, ms | µs for each |\n|---|---|---|---|")
    build, logarithms = ["build", "--target=cpu"], []
    for ptx in files:
        rest = KERNEL.sub("", ptx)
        empty = milliseconds(brilgpu, rest + ".entry empty() { ret; }", *build)
        for kernel in KERNEL.finditer(ptx):
            count = len(INSTRUCTION.findall(kernel[0]))
            if count < LEAST_INSTRUCTIONS:
                continue
            ms = milliseconds(brilgpu, rest + kernel[0], *build, rounds=1) - empty
            row = f"| {kernel[1][:60]} | {count} | {ms:.0f} | {1e3 * ms / count:.0f} |"
            print(row, flush=True)
            logarithms.append((math.log(count), math.log(ms)))
    slope, _ = statistics.linear_regression(*zip(*logarithms, strict=True))
    print(f"\nTime grows as the instructions to the power {slope:.2f}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("brilgpu", type=Path)
    parser.add_argument(
        "files", type=Path, nargs="+", help="as cuobjdump extracts them"
    )
    options = parser.parse_args()
    texts = [file.read_text() for file in options.files]
    files = [text for text in texts if KERNEL.search(text)]
    time_copies(options.brilgpu, max(files, key=len))
    print()
    time_kernels(options.brilgpu, files)


if __name__ == "__main__":
    main()
