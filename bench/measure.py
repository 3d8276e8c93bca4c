"""Times one launch file, and compares its results with NumPy's."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from launch_files import Array


class LaunchFailed(Exception):
    """A kernel or a tool gave no results."""


@dataclass
class Measured:
    compile_ms: float
    min_ms: float
    median_ms: float
    error: float
    matches: bool


def relative_error(actual: Array, expected: Array) -> float:
    """In the L2 norm. Integers must be exact."""
    if actual.shape != expected.shape or actual.dtype != expected.dtype:
        return np.inf
    if np.array_equal(actual, expected):
        return 0
    if expected.dtype.kind != "f" or not np.isfinite(actual).all():
        return np.inf
    exact = expected.astype(float)
    # Not `linalg.norm`: BLAS's threads would still be spinning when the next launch is timed.
    return float(np.sqrt(np.square(actual - exact).sum() / np.square(exact).sum()))


def checked(times: dict[str, float], launch_file: Path, out: Path) -> Measured:
    """`out` has the launch's outputs."""
    launch = json.loads(launch_file.read_text())
    outputs = [argument["file"] for argument in launch["args"] if argument.get("out")]
    error = max(
        relative_error(
            np.load(out / file), np.load(launch_file.with_name(f"expected_{file}"))
        )
        for file in outputs
    )
    matches = error <= launch["tolerance"]
    return Measured(
        times["compile_ms"], times["min_ms"], times["median_ms"], error, matches
    )


def finish(
    command: Sequence[str | Path], seconds: float
) -> subprocess.CompletedProcess[str]:
    """Runs a command that must succeed in that time."""
    try:
        done = subprocess.run(
            command,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=seconds,
            check=False,
        )
    except OSError as cause:
        raise LaunchFailed(f"cannot run {command[0]}: {cause.strerror}") from None
    except subprocess.TimeoutExpired:
        raise LaunchFailed(f"no answer in {seconds:g} s") from None
    if done.returncode != 0:
        lines = "\n    ".join(done.stderr.splitlines()[:6])
        raise LaunchFailed(f"status {done.returncode}: {lines}")
    return done


def measure(command: list[str], launch_file: Path, seconds: float) -> Measured:
    """`command` is `brilgpu launch`, or one that takes the same arguments."""
    with tempfile.TemporaryDirectory() as out:
        done = finish([*command, launch_file, "--json", "--out", out], seconds)
        return checked(json.loads(done.stdout), launch_file, Path(out))


def launch_options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description,
        epilog="Any other option goes to `brilgpu launch`.",
        allow_abbrev=False,
    )
    parser.add_argument("brilgpu", type=Path, help="the binary")
    parser.add_argument("data", type=Path)
    return parser
