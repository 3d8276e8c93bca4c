"""Writes the host module that runs a file's launches, and reads what it prints."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

INTEGER_TYPES = {1: "i8", 2: "i16", 4: "i32", 8: "int"}
FLOAT_TYPES = {2: "f16", 4: "f32", 8: "float"}
START = "-- start --\n"
END_OF_LAUNCH = "-- end of launch --\n"
START_OF_RESULTS = "-- results --\n"

HELPERS = """
(function host.upload ((words (ptr.constant int)) (bytes int)) -> (ptr i8)
  (let ((buffer (alloc.device i8 bytes)))
    (copy buffer (ptrcast (ptr.constant i8) words) bytes)
    buffer))

(each T (i8 i16 i32 int)
  (function host.print.T ((buffer (ptr i8)) (rows int) (stride int) (columns int))
    (let ((copied (alloc T rows stride)))
      (copy copied (ptrcast (ptr T) buffer) (* rows stride))
      (for (row 0 rows)
        (for (column 0 columns)
          (print (at copied row column))))
      (free copied))))
"""


@dataclass(frozen=True)
class Readback:
    """Which of a buffer's numbers to print: the first `columns` of each row."""

    dtype: np.dtype[Any]
    rows: int
    stride: int
    columns: int


@dataclass(frozen=True)
class Buffer:
    contents: bytes
    readback: Readback | None


@dataclass(frozen=True)
class Local:
    dtype: np.dtype[Any]
    elements: int


@dataclass(frozen=True)
class Launch:
    kernel: str
    groups: tuple[int, ...]
    items: tuple[int, ...]
    offset: tuple[int, ...]
    arguments: Sequence[Buffer | Local | np.generic]
    # How many of those each of the source's parameters takes, where a vector has several.
    lanes: Sequence[int] = ()


@dataclass(frozen=True)
class Outcome:
    """What the kernel printed, and the buffers that were read back."""

    printed: str
    buffers: list[Array]


def module(source: str, launches: Sequence[Launch]) -> str:
    """Numbers go in and come out as integer bits, so that no text rounds them."""
    kernels = {launch.kernel: launch for launch in launches}
    imports = "".join(f"\n  {signature(launch)}" for launch in kernels.values())
    lines = [f'(import "{source}"{imports})', HELPERS]
    for number, launch in enumerate(launches):
        lines += launcher(f"host.launch.{number}", launch)
    calls = "".join(f"\n  (host.launch.{number})" for number in range(len(launches)))
    return "\n".join([*lines, f"(function main () {marker(START)}{calls})\n"])


def signature(launch: Launch) -> str:
    parameters = " ".join(
        f"(p{index} {parameter_type(argument)})"
        for index, argument in enumerate(launch.arguments)
    )
    return f"({launch.kernel} as kernel.{launch.kernel} ({parameters}))"


def parameter_type(argument: Buffer | Local | np.generic) -> str:
    match argument:
        case Buffer():
            return "(ptr i8)"
        case Local():
            return f"(ptr.shared {number_type(argument.dtype)})"
        case _:
            return number_type(argument.dtype)


def number_type(dtype: np.dtype[Any]) -> str:
    return (FLOAT_TYPES if dtype.kind == "f" else INTEGER_TYPES)[dtype.itemsize]


def scalar(value: np.generic) -> str:
    size = value.dtype.itemsize
    bits = f"(the {INTEGER_TYPES[size]} {int.from_bytes(value.tobytes(), 'little')})"
    return f"(bitcast {FLOAT_TYPES[size]} {bits})" if value.dtype.kind == "f" else bits


def launcher(name: str, launch: Launch) -> Iterator[str]:
    bindings, operands, prints, frees = [], [], [], []
    for index, argument in enumerate(launch.arguments):
        if isinstance(argument, Local):
            operands.append(str(argument.elements))
        elif isinstance(argument, Buffer):
            size = len(argument.contents)
            words = np.frombuffer(argument.contents + bytes(-size % 8), "<i8")
            values = " ".join(map(str, words.tolist()))
            yield f"(data {name}.{index} (ptr.constant int) () {values})"
            bindings.append(f"(p{index} (host.upload {name}.{index} {size}))")
            operands.append(f"p{index}")
            frees.append(f"(free p{index})")
            if back := argument.readback:
                printer = f"host.print.{INTEGER_TYPES[back.dtype.itemsize]}"
                shape = f"{back.rows} {back.stride} {back.columns}"
                prints.append(f"({printer} p{index} {shape})")
        else:
            operands.append(scalar(argument))
    opcode = ["launch", "launch.2d", "launch.3d"][len(launch.groups) - 1]
    opcode += ".offset" if launch.offset else ""
    sizes = " ".join(map(str, launch.groups + launch.items + launch.offset))
    body = [
        f"({opcode} kernel.{launch.kernel} {sizes} {' '.join(operands)})",
        "(sync)",
        marker(START_OF_RESULTS),
        *prints,
        *frees,
        marker(END_OF_LAUNCH),
    ]
    yield f"(function {name} ()\n  (let ({' '.join(bindings)})"
    yield "".join(f"    {form}\n" for form in body).rstrip() + "))\n"


def marker(line: str) -> str:
    return f'(printf "{line.strip()}\\n")'


def outcomes(output: str, launches: Sequence[Launch]) -> list[Outcome]:
    """One for each launch that finished."""
    finished = []
    output = output.removeprefix(START)
    for launch, text in zip(launches, output.split(END_OF_LAUNCH)[:-1]):
        printed, _, results = text.partition(START_OF_RESULTS)
        numbers = np.array(results.split(), np.int64)
        buffers = []
        for argument in launch.arguments:
            if isinstance(argument, Buffer) and (back := argument.readback):
                bits, numbers = np.split(numbers, [back.rows * back.columns])
                buffers.append(bits.astype(f"<i{back.dtype.itemsize}").view(back.dtype))
        finished.append(Outcome(printed, buffers))
    return finished
