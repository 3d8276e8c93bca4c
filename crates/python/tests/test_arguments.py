"""What fits a parameter, and what is refused."""

import ctypes

import brilgpu
import numpy as np
import pytest
from common import ONE, X, Y, saxpy


def read_only(values):
    array = np.float32(values)
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("place", "given", "words"),
    [
        (0, 1e300, "1e300 does not fit"),
        (1, np.float64(X), "`x: ptr<f32>`: the array holds `f64`, not `f32`"),
        (1, np.float32(X)[::2], "2: the array is not C-contiguous"),
        (1, np.array(X, ">f4"), "2: kernels cannot use"),
        (1, np.array(X, object), "2: kernels cannot use"),
        (1, np.array(X, "M8[s]"), "2: kernels cannot use"),
        (1, np.complex64(X), "2: kernels cannot use"),
        (1, np.zeros(4, [("a", ">f4")]), "2: kernels cannot use"),
        (1, np.zeros(4, [("a", "f8")]), "holds `f64`"),
        (1, np.zeros(4, "f4,i4"), "holds structs"),
        (1, np.zeros(4, "f4,i4")[["f0"]], "holds structs"),
        (1, X, "a list is no number or array"),
        (1, 7, "takes an array"),
        (1, brilgpu.Buffer(np.float32(X), "interp"), "another device"),
        (2, read_only(Y), "argument 3 .* read-only"),
        (3, 4.5, "takes an integer"),
        (3, 2**64, "does not fit"),
    ],
)
def test_a_wrong_argument_is_named(place, given, words):
    args = [2, read_only(X), np.float32(Y), 4]
    args[place] = given
    with pytest.raises(brilgpu.Error, match=words) as raised:
        saxpy()(*args, **ONE)
    assert raised.value.diagnostics[0]["severity"] == "error"


def test_wrong_counts_are_named():
    with pytest.raises(brilgpu.Error, match=r"4 arguments \(a, x, y, n\), not 1"):
        saxpy()(2, **ONE)
    for grid in [(1, 1, 1, 1), (), -1, 1.5]:
        with pytest.raises(brilgpu.Error, match="one to three"):
            saxpy()(2, None, None, 0, grid=grid, block=1)


@pytest.mark.parametrize(
    ("declared", "right", "wrong"),
    [
        ("const float *", np.zeros(1, [("FOO", "f4"), ("y", "f4")]), np.zeros(1)),
        ("volatile float4 *", np.zeros(4, "f4"), np.zeros(4, "i4")),
        ("__half2 *", np.zeros(2, "f2"), np.zeros(2, "i2")),
        ("__nv_bfloat16 *", np.zeros(2, "u2"), np.zeros(2, "f2")),
        ("unsigned char *", np.zeros(2, "?"), np.zeros(2)),
        ("long long *", np.zeros(2, "u8"), np.zeros(2, "i4")),
        ("void *", np.zeros(2, "f4,i8"), 1),
        ("const char *", np.zeros(2), 1),
        ("float16 *", np.zeros(2, "f2"), 1),
        ("own::int2 *", np.zeros(2, "i8,c8"), 1),
        ("own::real *", (ctypes.c_double * 2)(), np.zeros(2, "f4")),
        ("int", -(2**31), 2**31),
        ("unsigned", 2**31, -1),
    ],
)
def test_cuda_is_held_to_its_declarations(declared, right, wrong):
    source = f"""#include <cuda_fp16.h>
        #include <cuda_bf16.h>
        struct float16 {{ short bits; }};
        namespace own {{ struct int2 {{ long x, y; }}; using real = double; }}
        extern "C" __global__ void plain({declared} x) {{}}
        __global__ void mangled({declared} x) {{}}"""
    module = brilgpu.parse(source, "cuda")
    for name in ["plain", "mangled"]:
        kernel = module.kernel(name, "interp")
        kernel(right, grid=1, block=1)
        with pytest.raises(brilgpu.Error, match="argument 1"):
            kernel(wrong, grid=1, block=1)


def test_a_float_for_ptx_needs_its_size():
    source = "(kernel k ((p (ptr i32)) (n i32)) (set! (at p) n))"
    ptx = brilgpu.parse(source, "sexp").build("ptx").code
    kernel, word = brilgpu.parse(ptx, "ptx").kernel("k", "cpu"), np.float32([0])
    kernel(word, np.float32(2.5), grid=1, block=1)
    assert word[0] == 2.5
    for wrong in [1000 / 250, np.float64(4)]:
        with pytest.raises(brilgpu.Error, match="stated to have 32 bits"):
            kernel(word, wrong, grid=1, block=1)
