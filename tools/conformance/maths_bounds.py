"""Holds the errors that tools/maths_errors.py prints to the bounds in docs/maths.md."""

import re
import sys
from pathlib import Path

from .suite import require_count

PAGE = Path(__file__).parents[2] / "docs/maths.md"
FUNCTIONS = 39


def main() -> int:
    rows = re.findall(r"\| `(\w+)` \| (\d+) (?=\|)", PAGE.read_text())
    require_count("bounds", len(rows), FUNCTIONS)
    worst = dict(re.findall(r"^(\w+) float: (\S+) ULP", sys.stdin.read(), re.MULTILINE))
    failed = [row for row in rows if not float(worst.get(row[0], "nan")) <= int(row[1])]
    for name, bound in failed:
        print(f"FAILED {name}: {worst.get(name, 'no')} ULP, for a bound of {bound}")
    print(f"maths: {len(rows) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
