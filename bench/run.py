"""Launches each kernel that make_inputs.py wrote, and checks it against NumPy."""

import argparse
import sys
from pathlib import Path
from statistics import geometric_mean

from measure import LaunchFailed, launch_options, measure
from sources import BENCH, SOURCES, launch_file

# Our time over nvcc's, by geometric mean. Times vary, so missing it fails nothing.
GOAL = 1.05
HEADING = f"{'kernel':14} {'compile ms':>10} {'min ms':>9} {'error':>8}"
NVCC_HEADING = f" {'nvcc ms':>9} {'error':>8} {'ratio':>6}"


def parse_options() -> tuple[argparse.Namespace, list[str]]:
    parser = launch_options(__doc__)
    parser.add_argument("--language", choices=SOURCES, default="opencl")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--repeat", metavar="N", type=int, help="launches to time")
    parser.add_argument("--nvcc", action="store_true", help="time nvcc's code too")
    parser.add_argument("--timeout", metavar="SECONDS", type=float, default=600)
    options, for_launch = parser.parse_known_args()
    if options.nvcc and (options.language != "cuda" or options.repeat is None):
        parser.error("--nvcc needs --language cuda and --repeat")
    return options, for_launch


def run_kernel(
    source: Path, options: argparse.Namespace, for_launch: list[str]
) -> tuple[bool, float | None]:
    """Prints its row. Returns whether it matched, and its time over nvcc's."""
    file = launch_file(options.data, source)
    common = ["--device", options.device]
    if options.repeat is not None:
        common += ["--repeat", str(options.repeat)]
    row, ratio = f"{source.stem:14}", None
    try:
        command = [str(options.brilgpu.resolve()), "launch", *common, *for_launch]
        ours = measure(command, file, options.timeout)
        row += f" {ours.compile_ms:10.0f} {ours.min_ms:9.3f} {ours.error:8.1e}"
        matches = ours.matches
        if options.nvcc:
            command = [sys.executable, str(BENCH / "nvcc_launch.py"), *common]
            theirs = measure(command, file, options.timeout)
            row += f" {theirs.min_ms:9.3f} {theirs.error:8.1e}"
            matches &= theirs.matches
            if matches:
                ratio = ours.min_ms / theirs.min_ms
                row += f" {ratio:6.2f}"
    except LaunchFailed as failure:
        print(f"{row} FAILED with {failure}", flush=True)
        return False, None
    print(row if matches else f"{row} FAILED", flush=True)
    return matches, ratio


def main() -> int:
    options, for_launch = parse_options()
    sources = SOURCES[options.language]
    if not all(launch_file(options.data, source).exists() for source in sources):
        maker = (
            "make_compiled.py"
            if options.language in ("ptx", "spirv")
            else "make_inputs.py"
        )
        sys.exit(f"error: {options.data} lacks launch files: run {maker}")
    print(HEADING + (NVCC_HEADING if options.nvcc else ""), flush=True)
    results = [run_kernel(source, options, for_launch) for source in sources]
    if ratios := [ratio for _, ratio in results if ratio is not None]:
        print(
            f"time over nvcc's, geometric mean of {len(ratios)}:",
            f"{geometric_mean(ratios):.3f} (the goal is at most {GOAL})",
        )
    matched = [matches for matches, _ in results]
    print(f"bench: {sum(matched)} passed, {matched.count(False)} failed")
    return 0 if matched and all(matched) else 1


if __name__ == "__main__":
    sys.exit(main())
