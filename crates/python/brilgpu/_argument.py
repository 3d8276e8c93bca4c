"""Arguments that the native code does not know, as ones that it does."""

import ctypes
from typing import Any

import numpy as np

from ._buffer import Buffer
from ._error import Error
from ._native import SizedFloat

# A launch waits for every stream of the device, so the tensor's owner need not.
_NO_STREAM = -1
_HAVE_STREAMS = {2, 10, 13}  # CUDA, ROCm, and CUDA's managed memory


def as_known(number: int, given: Any) -> object:
    if isinstance(given, Buffer):
        return given._memory
    if isinstance(given, np.bool | np.integer):
        return int(given)
    if isinstance(given, np.float16 | np.float32 | np.float64):
        return SizedFloat(float(given), given.dtype.char, given.itemsize)
    if isinstance(given, float):
        return float(given)
    if isinstance(given, np.ndarray):
        if given.ndim == 0:
            return given.reshape(1)
        raise Error(f"argument {number}: kernels cannot use {given.dtype}")
    if hasattr(given, "__dlpack__"):
        return _capsule(given)
    if isinstance(given, ctypes.Array):
        return np.asarray(given)
    raise Error(f"argument {number}: a {type(given).__name__} is no number or array")


def _capsule(tensor: Any) -> object:
    has_streams = tensor.__dlpack_device__()[0] in _HAVE_STREAMS
    stream = _NO_STREAM if has_streams else None
    try:
        return tensor.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # It is older than DLPack 1.
        return tensor.__dlpack__(stream=stream)
