"""Times each CUDA kernel from nvcc's PTX and from its source, in turns, and checks both."""

import re
import sys
from pathlib import Path
from statistics import geometric_mean, median

from measure import LaunchFailed, launch_options, measure
from sources import SOURCES, launch_file

# By geometric mean. Times vary, so missing it fails nothing.
GOAL = 1.25
SECONDS = 600


def take_turns(
    command: list[str], files: list[Path], rounds: int
) -> dict[Path, list[float]]:
    """Each launch file's fastest time in each round. Who goes first alternates."""
    times: dict[Path, list[float]] = {file: [] for file in files}
    for number in range(rounds):
        for file in reversed(files) if number % 2 else files:
            measured = measure(command, file, SECONDS)
            if not measured.matches:
                raise LaunchFailed(f"an error of {measured.error:.1e} from {file}")
            times[file].append(measured.min_ms)
    return times


def main() -> int:
    parser = launch_options(__doc__)
    parser.add_argument("--only", metavar="REGEX", default="", help="picks kernels")
    parser.add_argument("--rounds", metavar="N", type=int, default=5)
    parser.add_argument("--repeat", metavar="N", type=int, default=10)
    options, for_launch = parser.parse_known_args()
    sources = [s for s in SOURCES["ptx"] if re.search(options.only, s.stem)]
    if not sources or options.rounds < 1:
        parser.error("there is nothing to time")
    if not all(launch_file(options.data, source).exists() for source in sources):
        sys.exit(f"error: {options.data} lacks launch files: run make_compiled.py")
    command = [str(options.brilgpu.resolve()), "launch", "--device", "cpu"]
    command += ["--repeat", str(options.repeat), *for_launch]

    print(f"{'kernel':14} {'source ms':>9} {'PTX ms':>9} {'ratio':>6} {'by rounds':>9}")
    ratios, by_rounds = [], []
    for ptx in sources:
        files = [launch_file(options.data, s) for s in (ptx.with_suffix(".cu"), ptx)]
        try:
            base, ours = take_turns(command, files, options.rounds).values()
        except LaunchFailed as failure:
            print(f"{ptx.stem:14} FAILED with {failure}", flush=True)
            continue
        ratios.append(min(ours) / min(base))
        by_rounds.append(median(a / b for a, b in zip(ours, base, strict=True)))
        row = f"{ptx.stem:14} {min(base):9.2f} {min(ours):9.2f}"
        print(f"{row} {ratios[-1]:6.2f} {by_rounds[-1]:9.2f}", flush=True)
    if ratios:
        means = f"{geometric_mean(ratios):6.2f} {geometric_mean(by_rounds):9.2f}"
        print(f"{'geometric mean':34} {means} (the goal is at most {GOAL})")
    return 0 if len(ratios) == len(sources) else 1


if __name__ == "__main__":
    sys.exit(main())
