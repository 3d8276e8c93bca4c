"""Bril for GPUs: kernels from any language, on any GPU or CPU."""

from . import _bundle
from ._buffer import Buffer
from ._device import Device, devices
from ._error import Error
from ._module import Kernel, Module, load, parse

__all__ = ["Buffer", "Device", "Error", "Kernel", "Module", "devices", "load", "parse"]

_bundle.use_if_present()
