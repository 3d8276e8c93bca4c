"""Reads piglit_exceptions.toml, the list of piglit's tests that cannot pass."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

LIST = Path(__file__).with_suffix(".toml")


@dataclass(frozen=True)
class Exemption:
    """The top of the list describes the fields."""

    kind: str
    reason: str
    file: str
    tests: str = ""
    refusal: str = ""
    section: str = ""
    corrections: Sequence[tuple[int, int, str]] = ()
    by_item: bool = False

    def __post_init__(self) -> None:
        if self.kind == "specification":
            is_complete = bool(self.section and self.corrections)
        else:
            is_refused = self.kind in ("images", "inline assembly", "one vendor")
            is_complete = is_refused and bool(self.refusal)
        if not is_complete:
            raise ValueError(f"{LIST}: the entry for {self.file} is incomplete")

    def covers(self, file: str, test: str) -> bool:
        return file == self.file and re.search(self.tests, test) is not None


def read_exemptions() -> list[Exemption]:
    entries = tomllib.loads(LIST.read_text())["exception"]
    return [Exemption(**entry) for entry in entries]
