import json
import os
import uuid
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from . import _native
from ._device import Device

Sizes = int | Sequence[int]


class Module:
    """Host code and kernels, linked and checked. This takes Bril JSON as a dictionary."""

    def __init__(self, module: dict[str, Any]) -> None:
        self._link([("json", json.dumps(module).encode())], ())

    def _link(
        self, sources: Sequence[Path | tuple[str, bytes]], options: Sequence[str]
    ) -> "Module":
        self._native = _native.Module(sources, options)
        self._identity = uuid.uuid4().hex
        self._programs: dict[str, _native.Program] = {}
        return self

    def kernel(self, name: str, device: str | Device | None = None) -> "Kernel":
        return Kernel(self, name, device)

    def to_dict(self) -> dict[str, Any]:
        """As Bril JSON, with its source positions."""
        return dict(json.loads(self._native.json()))

    def info(self) -> dict[str, Any]:
        """Each kernel's parameters and needs."""
        return dict(json.loads(self._native.info()))

    def build(self, target: str, *options: str) -> tuple[bytes, dict[str, Any]]:
        """As `brilgpu build --target TARGET OPTIONS…`: the code, and its information."""
        code, info = self._native.build(target, options)
        return code, json.loads(info)

    def _program(self, device: Device) -> _native.Program:
        if device.name not in self._programs:
            self._programs.setdefault(device.name, device._native.load(self._native))
        return self._programs[device.name]

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._native.json(), self._identity)


@lru_cache(maxsize=64)
def _unpickled(text: str, identity: str) -> Module:
    """A worker is sent a module with each task, and should compile it once."""
    module = parse(text, "json")
    module._identity = identity
    return module


def load(*paths: str | os.PathLike[str], options: Sequence[str] = ()) -> Module:
    """Links files, each in the format that its extension tells. `options` are Clang's."""
    return Module.__new__(Module)._link([Path(path) for path in paths], options)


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
