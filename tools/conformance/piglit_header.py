"""Reads a piglit program test, in the format of piglit's tests/cl/doc_program.cl."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from .compare import Tolerance
from .host import Array

TYPES = {
    "char": "<i1",
    "uchar": "<u1",
    "short": "<i2",
    "ushort": "<u2",
    "int": "<i4",
    "uint": "<u4",
    "long": "<i8",
    "ulong": "<u8",
    "half": "<f2",
    "float": "<f4",
    "double": "<f8",
}
ARGUMENT = re.compile(
    r"(?P<index>\d+) (buffer )?(?P<type>[a-z]+)(?P<lanes>\d*)(\[(?P<rows>\d+)\])?"
    r" (?P<repeat>repeat )?(?P<values>.*?)( tolerance (?P<limit>\S+)(?P<ulp> ulp)?)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Argument:
    index: int
    is_buffer: bool
    dtype: np.dtype[Any]
    rows: int
    lanes: int
    values: Array | None  # None for NULL.
    tolerance: Tolerance

    @property
    def stride(self) -> int:
        return 4 if self.lanes == 3 else self.lanes


@dataclass
class Section:
    """`[config]`, or a `[test]` with the defaults that it takes from there."""

    keys: dict[str, str] = field(default_factory=dict)
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.keys.get("name", "")

    def sizes(self, key: str) -> tuple[int, ...]:
        """One for each dimension, or none if the key is absent or NULL."""
        words = self.keys.get(key, "NULL").split()
        if words[0].upper() == "NULL":
            return ()
        return tuple(map(int, words[: int(self.keys["dimensions"])]))


@dataclass(frozen=True)
class Program:
    source: Path
    config: Section
    tests: list[Section]


def read_program(path: Path) -> Program:
    text = path.read_text()
    if path.suffix == ".cl":
        text = text.partition("/*!")[2].partition("!*/")[0]
    text = re.sub(r"\\[ \t]*\n", " ", re.sub(r"#.*", "", text))
    config = section = Section({"dimensions": "1", "global_size": "1 1 1"})
    tests: list[Section] = []
    for line in filter(None, (" ".join(line.split()) for line in text.splitlines())):
        key, _, value = (part.strip() for part in line.partition(":"))
        if line == "[config]":
            section = config
        elif line == "[test]":
            section = Section({**config.keys, "name": f"test {len(tests) + 1}"})
            tests.append(section)
        elif key == "arg_in":
            section.inputs.append(value)
        elif key == "arg_out":
            section.outputs.append(value)
        elif value:
            section.keys[key] = value
        else:
            raise ValueError(f"{path}: cannot read {line!r}")
    source = path.with_name(config.keys.get("program_source_file", path.name))
    return Program(source, config, tests)


def read_argument(text: str) -> Argument:
    found = ARGUMENT.fullmatch(text)
    if not found or found["type"] not in TYPES:
        raise ValueError(f"cannot read the argument {text[:60]!r}")
    dtype = np.dtype(TYPES[found["type"]])
    rows, lanes = int(found["rows"] or 1), int(found["lanes"] or 1)
    values = None
    if found["values"].upper() != "NULL":
        values = read_numbers(found["values"].split(), dtype)
        if found["repeat"]:
            values = np.resize(values, rows * lanes)
        if values.size != rows * lanes:
            raise ValueError(f"{values.size} values in the argument {text[:60]!r}")
    tolerance = Tolerance(float(found["limit"] or 0), in_ulp=bool(found["ulp"]))
    is_buffer = found["rows"] is not None
    return Argument(
        int(found["index"]), is_buffer, dtype, rows, lanes, values, tolerance
    )


def read_numbers(words: list[str], dtype: np.dtype[Any]) -> Array:
    """As C would: integers wrap, and floats are read as doubles and then rounded."""
    if dtype.kind != "f":
        bits = [read_integer(word) % 2**64 for word in words]
        return np.array(bits, np.uint64).astype(dtype)
    doubles = [float.fromhex(w) if "x" in w.lower() else float(w) for w in words]
    with np.errstate(over="ignore"):
        return np.array(doubles).astype(dtype)


def read_integer(word: str) -> int:
    is_octal = re.fullmatch(r"[-+]?0\d+", word)
    return int(word, 8 if is_octal else 0)
