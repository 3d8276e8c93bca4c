"""Describes a launch, and writes it as files for `brilgpu launch`."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sources import launch_file

Array = NDArray[Any]


def type_name(dtype: np.dtype[Any]) -> str:
    return f"{dtype.kind}{8 * dtype.itemsize}"


def scalar(argument: dict[str, Any]) -> Array:
    kind, bits = argument["type"][0], int(argument["type"][1:])
    return np.array(argument["value"], f"{kind}{bits // 8}")


@dataclass
class Buffer:
    """A global buffer. Every buffer that the kernel writes needs `expected`."""

    name: str
    data: Array
    expected: Array | None = None

    def write(self, folder: Path) -> dict[str, Any]:
        file = f"{self.name}.npy"
        np.save(folder / file, np.ascontiguousarray(self.data))
        entry = {"type": type_name(self.data.dtype), "file": file}
        if self.expected is None:
            return entry
        expected = self.expected.astype(self.data.dtype, order="C")
        np.save(folder / f"expected_{file}", expected.reshape(self.data.shape))
        return {**entry, "out": True}


def output(name: str, expected: Array, dtype: type = np.float32) -> Buffer:
    """A buffer that starts as zeros and must end as `expected`."""
    return Buffer(name, np.zeros(expected.shape, dtype), expected)


@dataclass
class Local:
    """A __local pointer argument, or in CUDA the dynamic shared memory."""

    size_in_bytes: int

    def write(self, folder: Path) -> dict[str, Any]:
        return {"local_bytes": self.size_in_bytes}


@dataclass
class Case:
    grid: tuple[int, int, int]  # work-groups
    block: tuple[int, int, int]  # work-items per group
    args: list[Buffer | Local | np.generic]
    tolerance: float  # relative L2 error of each output; integers must be exact


@dataclass
class Sizes:
    """Small ones are for interpreters."""

    are_small: bool = False

    def __call__(self, full: int, small: int) -> int:
        return small if self.are_small else full


size = Sizes()


def groups(items: int, per_group: int) -> int:
    return -(-items // per_group)


def write_case(case: Case, sources: list[Path], data: Path, converted: bool) -> None:
    """`sources` are one kernel in several languages."""
    folder = data / sources[0].stem
    folder.mkdir(parents=True, exist_ok=True)
    args = [
        {"type": type_name(arg.dtype), "value": arg.item()}
        if isinstance(arg, np.generic)
        else arg.write(folder)
        for arg in case.args
    ]
    for source in sources:
        module = Path(f"{source}.json") if converted else source
        shutil.copy(module, folder)
        launch: dict[str, Any] = {
            "source": module.name,
            "kernel": source.stem,
            "grid": case.grid,
            "block": case.block,
            "args": args,
            "tolerance": case.tolerance,
        }
        if source.suffix == ".cu":
            launch["args"] = [arg for arg in args if "local_bytes" not in arg]
            launch["shared_bytes"] = sum(arg.get("local_bytes", 0) for arg in args)
        launch_file(data, source).write_text(json.dumps(launch) + "\n")
