"""The strict comparison of results with expected values."""

import math
from dataclasses import dataclass

import numpy as np

from .host import Array


@dataclass(frozen=True)
class Tolerance:
    limit: float
    in_ulp: bool

    def __str__(self) -> str:
        return f"{self.limit:g}{' ULP' if self.in_ulp else ''}"


def wrong_indices(actual: Array, expected: Array, tolerance: Tolerance) -> list[int]:
    bits = f"<u{actual.dtype.itemsize}"
    differing = np.flatnonzero(actual.view(bits) != expected.view(bits)).tolist()
    return [i for i in differing if not agrees(actual[i], expected[i], tolerance)]


def agrees(actual: np.generic, expected: np.generic, tolerance: Tolerance) -> bool:
    """No tolerance reaches NaN or an infinity, and without one a zero's sign counts."""
    got, wanted = actual.item(), expected.item()
    if isinstance(got, float) and isinstance(wanted, float):
        if math.isnan(got) or math.isnan(wanted):
            return math.isnan(got) and math.isnan(wanted)
        if math.isinf(got) or math.isinf(wanted) or tolerance.limit == 0:
            return actual.tobytes() == expected.tobytes()
        if tolerance.in_ulp:
            return abs(rank(actual) - rank(expected)) <= tolerance.limit
    return bool(abs(got - wanted) <= tolerance.limit)


def rank(number: np.generic) -> int:
    """A float's place among those of its type, counted from zero."""
    sign = 1 << (8 * number.dtype.itemsize - 1)
    bits = int.from_bytes(number.tobytes(), "little")
    return sign - bits if bits & sign else bits
