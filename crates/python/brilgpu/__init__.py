"""Bril for GPUs: kernels from any language, on any GPU or CPU."""

from . import _bundle, _native
from ._buffer import Buffer
from ._device import Device, devices
from ._error import Error
from ._module import Built, Kernel, Module, load, parse

__all__ = [
    "Buffer",
    "Built",
    "Device",
    "Error",
    "Kernel",
    "Module",
    "devices",
    "load",
    "parse",
]
__version__ = _native.VERSION

# So that tracebacks and pickles use the public names.
for _name in __all__:
    globals()[_name].__module__ = __name__

_bundle.use_if_present()
