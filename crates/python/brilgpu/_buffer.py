import math
import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._device import Device
from ._error import Error

_DLPACK_CPU = (1, 0)

Shape = SupportsIndex | Sequence[SupportsIndex]


class Buffer:
    """An array that stays on a device between launches. It starts as a copy of `array`."""

    _memory: _native.Buffer
    _shape: tuple[int, ...]
    _dtype: np.dtype[Any]
    _device: Device

    def __init__(self, array: ArrayLike, device: str | Device | None = None) -> None:
        elements = _on_the_host(array)
        vars(self).update(vars(Buffer.empty(elements.shape, elements.dtype, device)))
        self.write(elements)

    @staticmethod
    def empty(
        shape: Shape, dtype: DTypeLike, device: str | Device | None = None
    ) -> "Buffer":
        """Its elements are unwritten."""
        whole, device = np.dtype(dtype), Device(device)
        sizes = (*map(operator.index, np.ravel(np.array(shape, object))), *whole.shape)
        size = math.prod(sizes) * whole.base.itemsize
        if min(sizes, default=0) < 0 or size >= 2**63:
            raise Error(f"no buffer has the shape {sizes}")
        memory = _native.Buffer(device._native, size)
        return Buffer._within(memory, 0, sizes, whole.base, device)

    @staticmethod
    def zeros(
        shape: Shape, dtype: DTypeLike, device: str | Device | None = None
    ) -> "Buffer":
        buffer = Buffer.empty(shape, dtype, device)
        buffer.write(np.zeros(buffer.shape, buffer.dtype))
        return buffer

    @staticmethod
    def _within(
        memory: _native.Buffer,
        start: int,
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
        device: Device,
    ) -> "Buffer":
        try:
            letters = np.empty(0, dtype).data.format
        except ValueError:
            raise Error(f"kernels cannot use {dtype}") from None
        buffer, each = Buffer.__new__(Buffer), dtype.itemsize
        buffer._memory = memory.view(start, math.prod(shape) * each, letters, each)
        buffer._shape, buffer._dtype, buffer._device = shape, dtype, device
        return buffer

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def device(self) -> Device:
        return self._device

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("the buffer has no axes")
        return self.shape[0]

    def __getitem__(self, rows: slice) -> "Buffer":
        """A run of its first axis, which shares its memory."""
        if not isinstance(rows, slice) or rows.step not in (None, 1):
            raise TypeError("a buffer takes only a slice without a step")
        chosen, row = range(len(self))[rows], self.shape[1:]
        start = chosen.start * math.prod(row) * self.dtype.itemsize
        shape = (len(chosen), *row)
        return Buffer._within(self._memory, start, shape, self.dtype, self.device)

    def view(self, dtype: DTypeLike) -> "Buffer":
        """Its memory, as one axis of other elements."""
        return Buffer._over(self._memory, np.dtype(dtype), self.device)

    @staticmethod
    def _over(memory: _native.Buffer, dtype: np.dtype[Any], device: Device) -> "Buffer":
        if dtype.itemsize == 0 or memory.size() % dtype.itemsize:
            raise Error(f"{memory.size()} bytes are no whole number of {dtype}")
        shape = (memory.size() // dtype.itemsize, *dtype.shape)
        return Buffer._within(memory, 0, shape, dtype.base, device)

    def write(self, array: ArrayLike) -> None:
        """It broadcasts. An array's type must convert safely, and Python's numbers must fit."""
        elements = _on_the_host(array)
        is_typed = hasattr(array, "dtype") or hasattr(array, "__dlpack__")
        if not np.can_cast(elements.dtype, self.dtype) and (
            is_typed or not _all_fit(elements, self.dtype)
        ):
            raise Error(
                f"the buffer holds {self.dtype}, which this {elements.dtype} does not fit"
            )
        whole = np.broadcast_to(elements, self.shape)
        self._memory.copy(np.ascontiguousarray(whole, self.dtype), False)

    def numpy(self) -> NDArray[Any]:
        """A copy on the host, after earlier launches."""
        array = np.empty(self.size, self.dtype)
        self._memory.copy(array, True)
        return array.reshape(self.shape)

    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[Any]:
        """On `cpu` it shares the buffer's memory."""
        if self.device.name == "cpu":
            elements = np.asarray(_InPlace(self._memory)).view(self.dtype)
            return np.array(elements.reshape(self.shape), dtype, copy=copy)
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

    def __init__(self, memory: _native.Buffer) -> None:
        self.memory = memory
        self.__array_interface__ = {
            "version": 3,
            "typestr": "|u1",
            "shape": (memory.size(),),
            "data": (memory.address(), False),
        }


def _all_fit(numbers: NDArray[Any], dtype: np.dtype[Any]) -> bool:
    """An integer must be exact, and a float must not overflow."""
    if numbers.dtype.kind in "iu" and dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return bool(((limits.min <= numbers) & (numbers <= limits.max)).all())
    if numbers.dtype.kind in "iuf" and dtype.kind == "f":
        with np.errstate(over="ignore"):
            return bool(
                (np.isfinite(numbers.astype(dtype)) == np.isfinite(numbers)).all()
            )
    return False


def _on_the_host(array: Any) -> NDArray[Any]:
    if isinstance(array, np.ndarray | Buffer) or not hasattr(array, "__dlpack__"):
        return np.asarray(array)
    return np.from_dlpack(array)
