#!/usr/bin/env python3
# /// script
# requires-python = ">=3.11"
# dependencies = ["mpmath"]
# ///
"""Measures the library's `float` results against mpmath. docs/maths.md gives the command."""

import math
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

from mpmath import mp  # type: ignore[import-untyped]

Real: TypeAlias = Any  # mpmath has no type annotations.

mp.prec = 120


def root(x: Real, n: Real) -> Real:
    return mp.sign(x) * abs(x) ** (1 / n)


def lgamma(x: Real) -> Real:
    return mp.re(mp.loggamma(x))


# Every other function has the same name in mpmath.
UNARY: dict[str, Callable[[Real], Real]] = {
    "rsqrt": lambda x: 1 / mp.sqrt(x),
    "cbrt": lambda x: root(x, mp.mpf(3)),
    "exp2": lambda x: 2**x,
    "exp10": lambda x: 10**x,
    "log2": lambda x: mp.log(x, 2),
    "sincos": mp.sin,
    "sincos cosine": mp.cos,
    "tanpi": lambda x: mp.sinpi(x) / mp.cospi(x),
    "asinpi": lambda x: mp.asin(x) / mp.pi,
    "acospi": lambda x: mp.acos(x) / mp.pi,
    "atanpi": lambda x: mp.atan(x) / mp.pi,
    "tgamma": mp.gamma,
    "lgamma": lgamma,
    "lgamma_r": lgamma,
}
BINARY: dict[str, Callable[[Real, Real], Real]] = {
    "hypot": mp.hypot,
    "pow": mp.power,
    "powr": mp.power,
    "pown": mp.power,
    "rootn": root,
    "atan2": mp.atan2,
    "atan2pi": lambda y, x: mp.atan2(y, x) / mp.pi,
}


def error(name: str, x: float, y: float, result: float) -> float:
    """In ULP. Zeros, infinities and NaN count as 0, since the Rust tests check those."""
    involved = (x, y, result) if name in BINARY else (x, result)
    if not all(value != 0 and math.isfinite(value) for value in involved):
        return 0
    if name in BINARY:
        exact = BINARY[name](mp.mpf(x), mp.mpf(y))
    else:
        exact = (UNARY.get(name) or getattr(mp, name))(mp.mpf(x))
    scale = max(abs(exact), 16) if name.startswith("lgamma") and x < 0 else exact
    ulp = mp.ldexp(1, max(mp.frexp(scale)[1] - 53, -1074))
    return float(abs(result - exact) / ulp)


def main() -> None:
    worst: dict[str, tuple[float, float, float]] = {}
    for line in sys.stdin:
        match line.split(","):
            case ["result", name, *numbers]:
                x, y, result = map(float, numbers)
                found = (error(name, x, y, result), x, y)
                worst[name] = max(worst.get(name, found), found)
    for name, (ulps, x, y) in worst.items():
        print(f"{name} float: {ulps:.2f} ULP at {x!r} {y!r}")


if __name__ == "__main__":
    main()
