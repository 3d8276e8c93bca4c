import copy
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._device import Device

_DLPACK_CPU = (1, 0)


class Buffer:
    """An array that stays on a device between launches. It starts as a copy of `array`."""

    def __init__(self, array: ArrayLike, device: str | Device | None = None) -> None:
        is_foreign = hasattr(array, "__dlpack__") and not isinstance(
            array, np.ndarray | Buffer
        )
        elements = np.ascontiguousarray(_from_dlpack(array) if is_foreign else array)
        self.device, self.dtype = Device(device), elements.dtype
        self._place(self.device._native, elements.shape)
        self.write(elements)

    @classmethod
    def empty(
        cls,
        shape: int | tuple[int, ...],
        dtype: DTypeLike,
        device: str | Device | None = None,
    ) -> "Buffer":
        """Its elements are unwritten."""
        buffer = cls(np.empty(0, dtype), device)
        buffer._place(
            buffer.device._native, shape if isinstance(shape, tuple) else (shape,)
        )
        return buffer

    def _place(
        self,
        memory: _native.Device | tuple[_native.Buffer, int],
        shape: tuple[int, ...],
    ) -> None:
        self.shape, size = shape, self.dtype.itemsize
        letters = np.empty(0, self.dtype).data.format
        self._native = _native.Buffer(memory, math.prod(shape) * size, letters, size)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice) -> "Buffer":
        """A run of its first axis, which shares its memory."""
        if not isinstance(rows, slice) or rows.step not in (None, 1):
            raise TypeError("a buffer takes only a slice without a step")
        chosen, view = range(len(self))[rows], copy.copy(self)
        start = chosen.start * math.prod(self.shape[1:]) * self.dtype.itemsize
        view._place((self._native, start), (len(chosen), *self.shape[1:]))
        return view

    def write(self, array: ArrayLike) -> None:
        elements = np.broadcast_to(np.asarray(array, self.dtype), self.shape)
        self._native.copy(np.ascontiguousarray(elements), False)

    def numpy(self) -> NDArray[Any]:
        """A copy on the host, after earlier launches."""
        array = np.empty(self.shape, self.dtype)
        self._native.copy(array, True)
        return array

    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[Any]:
        """On `cpu` it shares the buffer's memory."""
        if self.device.name == "cpu":
            return np.array(_InPlace(self), dtype, copy=copy)
        if copy is False:
            raise ValueError(f"a buffer on `{self.device.name}` can only be copied")
        return np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CPU

    def __dlpack__(self, **options: Any) -> Any:
        """Only `cpu` shares its memory. Another device gives a copy if one is asked for."""
        if self.device.name != "cpu" and not options.get("copy"):
            raise BufferError(f"a buffer on `{self.device.name}` can only be copied")
        return self.__array__().__dlpack__(**options)

    def __repr__(self) -> str:
        return f"<Buffer of {self.shape} {self.dtype} on {self.device.name}>"


class _InPlace:
    """NumPy keeps this alive, and so the memory."""

    def __init__(self, buffer: Buffer) -> None:
        self.memory = buffer._native
        self.__array_interface__ = {
            **np.empty(0, buffer.dtype).__array_interface__,
            "shape": buffer.shape,
            "data": (self.memory.address(), False),
        }


def _from_dlpack(tensor: Any) -> NDArray[Any]:
    if tensor.__dlpack_device__()[0] != _DLPACK_CPU[0]:
        raise TypeError("only a tensor in the host's memory can be taken by DLPack")
    return np.from_dlpack(tensor)


def as_argument(number: int, given: Any) -> object:
    """For what the native code does not know."""
    if isinstance(given, Buffer):
        return given._native
    if isinstance(given, np.bool | np.integer | np.floating):
        return float(given) if isinstance(given, np.floating) else int(given)
    if isinstance(given, np.ndarray):
        if given.ndim == 0:
            return given.reshape(1)
        raise TypeError(f"argument {number}: kernels cannot use {given.dtype}")
    if hasattr(given, "__dlpack__"):
        return _from_dlpack(given)
    raise TypeError(
        f"argument {number}: a {type(given).__name__} is no number or array"
    )
