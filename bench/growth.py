"""How the time and memory of compiling for the CPU grow when a kernel is ten times longer."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROUNDS = 5
STATEMENTS = {
    "arithmetic": "(set! v (+ (* v {factor}) (xor v (at p (+ i {k})))))",
    "stores": "(set! (at q (+ i (* {k} n))) (+ v (at p (+ i {k}))))",
    "branches": "(when (< (% (+ v {k}) 7) 3) (set! v (+ v (at p (+ i {k})))) (set! (at q i) v))",
    "loops": "(for (j 0 n) (set! v (+ (* v {factor}) (at p (+ i j)))))",
    "barriers": "(set! (at s me) v) (barrier)"
    " (set! v (+ (* v {factor}) (at s (- 255 me)))) (barrier)",
}
KERNEL = """(kernel k ((p (ptr i32)) (q (ptr i32)) (n i32))
  (let ((i (global_id.x i32)) (me (local_id.x i32)) (s (alloc.shared i32 256)) (v (at p i)))
    {body}
    (set! (at q i) v)))"""


class Cost(NamedTuple):
    ms: float
    mib: float


def cost_of(brilgpu: Path, name: str, source: str, *words: str) -> Cost:
    """Of one command on a file of this name, without the cache."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text(source)
        command = [str(brilgpu.resolve()), *words, name]
        uncached = {**os.environ, "BRILGPU_CACHE_DIR": ""}
        with subprocess.Popen(
            command, cwd=folder, env=uncached, stdout=subprocess.DEVNULL
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return Cost((usage.ru_utime + usage.ru_stime) * 1e3, usage.ru_maxrss / 1024)


def build(brilgpu: Path, statement: str, count: int) -> Cost:
    body = "\n".join(statement.format(k=k, factor=k + 3) for k in range(count))
    return cost_of(brilgpu, "k.sexp", KERNEL.format(body=body), "build", "--target=cpu")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("brilgpu", type=Path)
    parser.add_argument(
        "--statements", type=int, default=30, help="in the shorter kernel"
    )
    options = parser.parse_args()
    counts = [0, options.statements, options.statements * 10]

    print(f"| Statements | {counts[1]}, ms | {counts[2]}, ms | Time | Memory |")
    print("|---|---|---|---|---|")
    for name, statement in STATEMENTS.items():
        rounds = [
            [build(options.brilgpu, statement, n) for n in counts]
            for _ in range(ROUNDS)
        ]
        empty, short, long = (min(costs) for costs in zip(*rounds, strict=True))
        short_ms, long_ms = short.ms - empty.ms, long.ms - empty.ms
        growth = f"{long_ms / short_ms:.1f}× | {long.mib / short.mib:.1f}×"
        print(f"| {name} | {short_ms:.0f} | {long_ms:.0f} | {growth} |", flush=True)


if __name__ == "__main__":
    main()
