"""Launches each kernel that make_inputs.py wrote, and checks it against NumPy."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from launch_files import Array
from make_inputs import KERNELS


def relative_error(actual: Array, expected: Array) -> float:
    """In the L2 norm. Integers must be exact."""
    if actual.shape != expected.shape or actual.dtype != expected.dtype:
        return np.inf
    if np.array_equal(actual, expected):
        return 0
    if expected.dtype.kind != "f" or not np.isfinite(actual).all():
        return np.inf
    exact = expected.astype(float)
    return float(np.linalg.norm(actual - exact) / np.linalg.norm(exact))


def run_kernel(brilgpu: Path, folder: Path, options: list[str]) -> bool:
    launch_file = folder / "launch.json"
    launch = json.loads(launch_file.read_text())
    outputs = [argument["file"] for argument in launch["args"] if argument.get("out")]
    with tempfile.TemporaryDirectory() as out:
        command = [str(brilgpu), "launch", str(launch_file), "--json", "--out", out]
        done = subprocess.run(command + options, stdout=subprocess.PIPE, check=False)
        if done.returncode != 0:
            print(f"{folder.name:14} FAILED with status {done.returncode}")
            return False
        error = max(
            relative_error(np.load(Path(out, f)), np.load(folder / f"expected_{f}"))
            for f in outputs
        )
    times = json.loads(done.stdout)
    matches: bool = error <= launch["tolerance"]
    print(
        f"{folder.name:14} {times['compile_ms']:10.0f} {times['min_ms']:8.1f}",
        f"{error:8.1e}{'' if matches else ' FAILED'}",
        flush=True,
    )
    return matches


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("brilgpu", type=Path, help="the binary")
    parser.add_argument("data", type=Path)
    parser.add_argument("options", nargs=argparse.REMAINDER, help="for `launch`")
    arguments = parser.parse_args()
    print(f"{'kernel':14} {'compile ms':>10} {'min ms':>8} {'error':>8}")
    matched = [
        run_kernel(arguments.brilgpu, arguments.data / source.stem, arguments.options)
        for source in sorted(KERNELS.glob("*.cl"))
    ]
    print(f"bench: {sum(matched)} passed, {matched.count(False)} failed")
    return 0 if matched and all(matched) else 1


if __name__ == "__main__":
    sys.exit(main())
