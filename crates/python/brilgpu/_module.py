import json
import os
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._buffer import Buffer
from ._device import Device
from ._error import Error

Sizes = int | Sequence[int]


@dataclass(frozen=True, kw_only=True)
class Built:
    """Kernels compiled ahead of time, and their run-time information."""

    code: bytes
    info: dict[str, Any]


class Module:
    """Host code and kernels, linked and checked. This takes Bril JSON as a dictionary."""

    def __init__(self, module: dict[str, Any]) -> None:
        self._link([_as_json(module)], ())

    def _link(
        self, sources: Sequence[Path | str | tuple[str, bytes]], options: Sequence[str]
    ) -> "Module":
        self._native = _native.Module(sources, options)
        self._identity = uuid.uuid4().hex
        self._programs: dict[str, _native.Program] = {}
        return self

    def kernel(self, name: str, device: str | Device | None = None) -> "Kernel":
        return Kernel(self, name, device)

    def data(
        self, name: str, dtype: DTypeLike, device: str | Device | None = None
    ) -> Buffer:
        """Its global or constant data of that name, as its kernels on that device see it."""
        device = Device(device)
        return Buffer._over(self._program(device).data(name), np.dtype(dtype), device)

    def run(self, *args: object, device: str | Device | None = None) -> str:
        """Runs `@main` with fresh data, and gives what it printed."""
        words = [
            str(arg).lower() if isinstance(arg, bool | np.bool) else str(arg)
            for arg in args
        ]
        return Device(device)._native.run(self._native, words)

    def check(self) -> None:
        """A module loads even if some kernels could not be imported. This raises for those."""
        self._native.check()

    def to_dict(self) -> dict[str, Any]:
        """As Bril JSON, with its source positions."""
        return dict(json.loads(self._native.json()))

    def info(self) -> dict[str, Any]:
        """Each kernel's parameters and needs."""
        return dict(json.loads(self._native.info()))

    def build(self, target: str, options: Sequence[str] = ()) -> Built:
        """As `brilgpu build --target TARGET OPTIONS…` does."""
        code, info = self._native.build(target, options)
        return Built(code=code, info=json.loads(info))

    def _program(self, device: Device) -> _native.Program:
        if device.name not in self._programs:
            self._programs.setdefault(device.name, device._native.load(self._native))
        return self._programs[device.name]

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._native.json(), self._identity)

    def __copy__(self) -> "Module":
        """The copy has fresh data of its own."""
        return parse(self._native.json(), "json")

    def __deepcopy__(self, memo: object) -> "Module":
        return self.__copy__()


def _as_json(module: dict[str, Any]) -> str:
    def plain(value: object) -> object:
        if not isinstance(value, np.generic):
            raise Error(f"a module cannot hold a {type(value).__name__}")
        return value.item()

    try:
        return json.dumps(module, allow_nan=False, default=plain)
    except ValueError as error:
        raise Error(f"{error}; the opcodes `finf` and `fnan` give those") from None


@lru_cache(maxsize=64)
def _unpickled(text: str, identity: str) -> Module:
    """A worker is sent a module with each task, and should compile it once."""
    module = parse(text, "json")
    module._identity = identity
    return module


def load(
    *sources: str | os.PathLike[str] | dict[str, Any], options: Sequence[str] = ()
) -> Module:
    """Links files, each in the format that its extension tells, and dictionaries.

    `options` are Clang's, and `--spec-const=ID=VALUE`.
    """
    given = [_as_json(it) if isinstance(it, dict) else Path(it) for it in sources]
    return Module.__new__(Module)._link(given, options)


def parse(source: str | bytes, format: str, options: Sequence[str] = ()) -> Module:
    """`format` is text, json, sexp, opencl, cuda, hip, llvm, ptx or spirv."""
    contents = source.encode() if isinstance(source, str) else source
    return Module.__new__(Module)._link([(format, contents)], options)


class Kernel:
    """A kernel on a device. Unless that was named, a pickled one takes its worker's own."""

    def __init__(
        self, module: Module, name: str, device: str | Device | None = None
    ) -> None:
        self.module, self.name, self.device = module, name, Device(device)
        self._launch = module._program(self.device).kernel(name).launch

    def __call__(
        self,
        *args: object,
        grid: Sizes,
        block: Sizes,
        offset: Sizes = 0,
        shared_bytes: int = 0,
    ) -> None:
        """Launches `grid` groups of `block` items, without the GIL.

        Only `interp` checks a kernel. Elsewhere one that leaves its arrays can crash Python.
        """
        self._launch(args, grid, block, offset, shared_bytes, False)

    def time(
        self,
        *args: object,
        grid: Sizes,
        block: Sizes,
        offset: Sizes = 0,
        shared_bytes: int = 0,
    ) -> float:
        """Launches and waits, and gives the seconds, without compiling or copying."""
        return self._launch(args, grid, block, offset, shared_bytes, True)

    def __repr__(self) -> str:
        return f"<Kernel {self.name} on {self.device.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Kernel, (self.module, self.name, self.device)
