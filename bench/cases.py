"""Inputs and NumPy references: one function for each kernel in kernels/ and cuda/."""

import math

import numpy as np
from launch_files import Array, Buffer, Case, Local, groups, output, size
from numpy import float32 as f32
from numpy import int32 as i32
from numpy.random import Generator

LINE = (256, 1, 1)
SQUARE = (16, 16, 1)


def saxpy(rng: Generator) -> Case:
    n = size(12_000_003, 100_003)
    x, y = rng.random(n, f32), rng.random(n, f32)
    return Case(
        (groups(n, 256), 1, 1),
        LINE,
        [f32(2), Buffer("x", x), Buffer("y", y, 2 * x + y), i32(n)],
        1e-6,
    )


def sgemm(rng: Generator, m: int, n: int, k: int, tile: int = 16) -> Case:
    a, b = rng.standard_normal((m, k), f32), rng.standard_normal((k, n), f32)
    c = a.astype(float) @ b
    return Case(
        (groups(n, tile), groups(m, tile), 1),
        SQUARE,
        [Buffer("a", a), Buffer("b", b), output("c", c), i32(m), i32(n), i32(k)],
        1e-5,
    )


def sgemm_naive(rng: Generator) -> Case:
    return sgemm(rng, size(700, 70), size(750, 75), size(650, 65))


def sgemm_tiled(rng: Generator) -> Case:
    return sgemm(rng, size(704, 64), size(768, 80), size(640, 64))


def sgemm_blocked(rng: Generator) -> Case:
    return sgemm(rng, size(1024, 128), size(1152, 64), size(640, 64), tile=64)


def reduce(rng: Generator) -> Case:
    n = size(8_000_003, 20_003)
    x = rng.random(n, f32)
    sums = np.add.reduceat(x.astype(float), np.arange(0, n, 256))
    return Case(
        (len(sums), 1, 1),
        LINE,
        [Buffer("x", x), output("sums", sums), Local(1024), i32(n)],
        1e-6,
    )


def scan(rng: Generator) -> Case:
    x = rng.integers(-1000, 1000, (size(16384, 64), 256), i32)
    prefix = x.cumsum(axis=1)
    return Case(
        (len(x), 1, 1),
        LINE,
        [
            Buffer("x", x),
            output("prefix", prefix, i32),
            output("totals", prefix[:, -1], i32),
            Local(1024),
        ],
        0,
    )


def transpose(rng: Generator) -> Case:
    width, height = size(3200, 320), size(2400, 240)
    src = rng.random((height, width), f32)
    return Case(
        (width // 16, height // 16, 1),
        SQUARE,
        [Buffer("src", src), output("dst", src.T), i32(width), i32(height)],
        0,
    )


def stencil(rng: Generator) -> Case:
    width, height, rate = size(3500, 250), size(2500, 200), f32(0.2)
    src = rng.random((height, width), f32)
    p = np.pad(src.astype(float), 1, "edge")
    dst = src + rate * (
        p[1:-1, :-2] + p[1:-1, 2:] + p[:-2, 1:-1] + p[2:, 1:-1] - 4 * src
    )
    return Case(
        (groups(width, 16), groups(height, 16), 1),
        SQUARE,
        [Buffer("src", src), output("dst", dst), i32(width), i32(height), rate],
        1e-6,
    )


def conv2d(rng: Generator) -> Case:
    width, height, radius = size(1920, 96), size(1080, 54), 3
    src = rng.random((height, width), f32)
    weights = rng.standard_normal((2 * radius + 1, 2 * radius + 1), f32)
    padded = np.pad(src.astype(float), radius, "edge")
    dst = np.zeros(src.shape)
    for (y, x), weight in np.ndenumerate(weights):
        dst += weight * padded[y : y + height, x : x + width]
    buffers = [Buffer("src", src), Buffer("weights", weights), output("dst", dst)]
    return Case(
        (groups(width, 16), groups(height, 16), 1),
        SQUARE,
        [*buffers, i32(width), i32(height), i32(radius)],
        1e-5,
    )


def mandelbrot(rng: Generator) -> Case:
    width, height, limit = size(1536, 96), size(1280, 80), 256
    left, top, step = -2.125, -1.25, 3 / width
    c = (
        left + step * np.arange(width) + 1j * (top + step * np.arange(height))[:, None]
    ).ravel()
    count = np.zeros(c.size)
    live, z = np.arange(c.size), np.zeros_like(c)
    for _ in range(limit):
        count[live] += 1
        z = z * z + c
        inside = z.real**2 + z.imag**2 <= 4
        live, z, c = live[inside], z[inside], c[inside]
    shade = output("shade", 1 / (1 + count.reshape(height, width)))
    # Rounding changes the count of a few pixels on the boundary, hence the tolerance.
    return Case(
        (groups(width, 16), groups(height, 16), 1),
        SQUARE,
        [shade, i32(width), i32(height), f32(left), f32(top), f32(step), i32(limit)],
        1e-3,
    )


def nbody(rng: Generator) -> Case:
    n, softening = size(8192, 512), f32(0.01)
    bodies = rng.random((n, 4), f32)
    position, mass = bodies[:, :3].T.astype(float), bodies[:, 3]
    acceleration = np.zeros((n, 4))
    for i in range(n):
        d = position - position[:, i, None]
        squared = (d * d).sum(axis=0) + softening
        acceleration[i, :3] = d @ (mass / (squared * np.sqrt(squared)))
    buffers = [Buffer("bodies", bodies), output("acceleration", acceleration)]
    return Case(
        (n // 256, 1, 1), LINE, [*buffers, Local(256 * 16), i32(n), softening], 1e-5
    )


def black_scholes(rng: Generator) -> Case:
    n, rate, volatility = size(4_000_003, 20_003), 0.03, 0.25
    s, k = rng.uniform(20, 120, (2, n)).astype(f32)
    t = rng.uniform(0.25, 5, n).astype(f32)

    def cdf(d: Array) -> Array:
        return np.fromiter((math.erfc(-x / math.sqrt(2)) / 2 for x in d), float)

    spread = volatility * np.sqrt(t, dtype=float)
    discounted = k * np.exp(-rate * t.astype(float))
    d1 = np.log(s / discounted) / spread + spread / 2
    call = s * cdf(d1) - discounted * cdf(d1 - spread)
    inputs = [Buffer("spot", s), Buffer("strike", k), Buffer("years", t)]
    outputs = [output("call", call), output("put", call - s + discounted)]
    return Case(
        (groups(n, 256), 1, 1),
        LINE,
        [*inputs, *outputs, f32(rate), f32(volatility), i32(n)],
        1e-5,
    )


def histogram(rng: Generator) -> Case:
    n = size(16_000_003, 100_003)
    data = (128 + 40 * rng.standard_normal(n, f32)).clip(0, 255).astype(np.uint8)
    bins = output("bins", np.bincount(data, minlength=256), np.uint32)
    return Case((size(1000, 10), 1, 1), LINE, [Buffer("data", data), bins, i32(n)], 0)


def spmv(rng: Generator) -> Case:
    rows = size(500_000, 5000)
    lengths = rng.geometric(1 / 17, rows) - 1
    row_start = np.append(0, lengths.cumsum()).astype(i32)
    row = np.repeat(np.arange(rows), lengths)
    near_diagonal = (row + rng.integers(-20_000, 20_000, row.size)) % rows
    columns = (np.sort(row * rows + near_diagonal) % rows).astype(i32)
    values, x = rng.standard_normal(row.size, f32), rng.standard_normal(rows, f32)
    y = np.bincount(row, values.astype(float) * x[columns], rows)
    matrix = [
        Buffer("row_start", row_start),
        Buffer("columns", columns),
        Buffer("values", values),
    ]
    return Case(
        (groups(rows, 256), 1, 1),
        LINE,
        [*matrix, Buffer("x", x), output("y", y), i32(rows)],
        1e-5,
    )


def softmax(rng: Generator) -> Case:
    rows, columns = size(4096, 24), 2000
    x = 3 * rng.standard_normal((rows, columns), f32)
    e = np.exp(x, dtype=float)
    y = e / e.sum(axis=1, keepdims=True)
    return Case(
        (rows, 1, 1),
        LINE,
        [Buffer("x", x), output("y", y), Local(1024), i32(columns)],
        1e-5,
    )


def rms_norm(rng: Generator) -> Case:
    rows, columns, epsilon = size(4099, 27), 2000, f32(1e-5)
    x, weights = rng.standard_normal((rows, columns), f32), rng.random(columns, f32)
    mean_square = np.square(x, dtype=float).mean(axis=1, keepdims=True)
    y = x / np.sqrt(mean_square + epsilon) * weights
    buffers = [Buffer("x", x), Buffer("weights", weights), output("y", y)]
    return Case(
        (groups(rows * 32, 256), 1, 1),
        LINE,
        [*buffers, i32(rows), i32(columns), epsilon],
        1e-6,
    )


def distance(rng: Generator) -> Case:
    quads = size(1_500_003, 15_003)
    a, b = rng.integers(-(10**9), 10**9, (2, quads, 4), i32)
    buffers = [Buffer("a", a), Buffer("b", b), output("out", abs(a - b), i32)]
    return Case((size(1000, 10), 1, 1), LINE, [*buffers, i32(quads)], 0)


CASES = [
    saxpy,
    sgemm_naive,
    sgemm_tiled,
    sgemm_blocked,
    reduce,
    scan,
    transpose,
    stencil,
    conv2d,
    mandelbrot,
    nbody,
    black_scholes,
    histogram,
    spmv,
    softmax,
    rms_norm,
    distance,
]
