"""Times `interp`, with every check, against Oclgrind with its race detector."""

import argparse
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

from measure import LaunchFailed, checked, measure
from sources import BENCH, SOURCES, launch_file

SECONDS = 600
# Oclgrind stands in for the OpenCL library of the process that it starts.
PEER = """
import sys, pathlib, opencl_peer
file, out = map(pathlib.Path, sys.argv[1:])
print(opencl_peer.perform(opencl_peer.launch, file, 0, out)["min_ms"])
"""


def oclgrind_ms(file: Path) -> float:
    with TemporaryDirectory() as out:
        command = ["oclgrind", "--data-races", sys.executable]
        done = subprocess.run(
            [*command, "-c", PEER, str(file.resolve()), out],
            cwd=BENCH,
            capture_output=True,
            text=True,
            timeout=SECONDS,
            check=False,
        )
        if done.returncode != 0:
            raise LaunchFailed(done.stderr)
        time = float(done.stdout)
        times = {"compile_ms": 0, "min_ms": time, "median_ms": time}
        if not checked(times, file, Path(out)).matches:
            raise LaunchFailed("Oclgrind's result is wrong")
        return time


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("brilgpu", type=Path, help="the binary")
    parser.add_argument("data", type=Path, help="from `make_inputs.py --small`")
    options = parser.parse_args()
    print(f"{'kernel':14} {'interp ms':>10} {'Oclgrind ms':>12} {'speed-up':>9}")
    speed_ups = []
    for source in SOURCES["opencl"]:
        file = launch_file(options.data, source)
        command = [str(options.brilgpu.resolve()), "launch", "--device=interp"]
        try:
            ours, theirs = measure(command, file, SECONDS), oclgrind_ms(file)
        except LaunchFailed as failure:
            sys.exit(f"error: {source.stem}: {failure}")
        if not ours.matches:
            sys.exit(f"error: {source.stem}: our result is wrong")
        speed_ups.append(theirs / ours.min_ms)
        row = f"{source.stem:14} {ours.min_ms:10.1f} {theirs:12.1f}"
        print(f"{row} {speed_ups[-1]:9.1f}", flush=True)
    print(f"geometric mean {geometric_mean(speed_ups):.1f}, least {min(speed_ups):.1f}")


if __name__ == "__main__":
    main()
