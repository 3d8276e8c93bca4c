from functools import cache
from typing import Any

from . import _native

# A device stays open for the process, since opening one takes time.
_open = cache(_native.Device)


class Device:
    """`cpu`, `interp`, `cuda`, `hip` or `opencl`, or one of several, as in `cuda:1`.

    Without a name it is `BRILGPU_DEVICE`, else the first GPU, else `cpu`.
    """

    def __init__(self, name: "str | Device | None" = None) -> None:
        self._asked_for: str | None = (
            name._asked_for if isinstance(name, Device) else name
        )
        self._native = _open(self._asked_for)
        self.name, self.description, limits = self._native.describe()
        (
            self.max_group_size,
            self.max_shared_bytes,
            self.max_private_bytes,
            self.compute_units,
            self.subgroup_size,
        ) = limits

    def sync(self) -> None:
        """Waits for every launch."""
        self._native.sync()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Device) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return f"Device({self.name!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Device, (self._asked_for,)


def devices() -> list[Device]:
    """Every device that can be opened."""
    return [Device(name) for name in _native.Device.names()]
