"""Times a call of a compiled kernel from Python, on `cpu`."""

import timeit
from collections.abc import Callable

import brilgpu
import numpy as np

CALLS = 20_000
SOURCE = """
(kernel empty ())
(kernel add ((x (ptr f32)) (y (ptr f32)) (by f32)) (set! (at y) (+ (at x) by)))
"""


def microseconds(call: Callable[[], None]) -> float:
    return 1e6 * min(timeit.repeat(call, number=CALLS, repeat=5)) / CALLS


def main() -> None:
    module = brilgpu.parse(SOURCE, "sexp")
    empty, add = module.kernel("empty", "cpu"), module.kernel("add", "cpu")
    x, y = np.ones((2, 1), np.float32)
    print(f"empty: {microseconds(lambda: empty(grid=1, block=1)):.2f} µs")
    with_arrays = microseconds(lambda: add(x, y, 1.0, grid=1, block=1))
    print(f"two arrays and a number: {with_arrays:.2f} µs")


if __name__ == "__main__":
    main()
