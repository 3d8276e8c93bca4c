"""The command line."""

import signal
import sys

from ._native import command_line


def main() -> None:
    # Python's handler would wait for a kernel that never ends.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(command_line(["brilgpu", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
