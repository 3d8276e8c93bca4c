"""The installed package, used from a folder outside the checkout."""

import gc
import json
import os
import pickle
import subprocess
import threading
from pathlib import Path

import brilgpu
import dask.array as da
import jsonschema
import numpy as np
import pytest
from dask.distributed import Client

ROOT = Path(__file__).parents[3]
SAXPY = ROOT / "examples/saxpy.bril"
ONE = {"grid": 1, "block": 256}
# examples/sdk/saxpy.c and the Rust tests hold the kernel to the same.
X, Y, EXPECTED = [1, 2, 3, 4], [10, 20, 30, 40], [12, 24, 36, 48]

on_each_device = pytest.mark.parametrize("device", ["cpu", "interp", "opencl"])


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saxpy(device="cpu"):
    return brilgpu.load(SAXPY).kernel("saxpy", device)


def command(*words):
    return subprocess.check_output(["brilgpu", *words], text=True)


@on_each_device
def test_arrays_buffers_and_views(device):
    kernel, y = saxpy(device), np.float32(Y)
    kernel(np.float32(2), np.float32(X), y, np.int8(4), **ONE)
    assert y.tolist() == EXPECTED
    buffer = brilgpu.Buffer(np.float32([X, Y]), device)
    assert kernel.time(2, buffer[:1], buffer[1:], 4, **ONE) > 0
    del kernel
    assert buffer.numpy().tolist() == [X, EXPECTED]


@on_each_device
def test_arrays_that_overlap_still_do(device):
    source = "(kernel k ((a (ptr i32)) (b (ptr i32))) (set! (at a 1) 5) (+= (at b) 1))"
    array = np.zeros(3, np.int32)
    brilgpu.parse(source, "sexp").kernel("k", device)(
        array[:2], array[1:], grid=1, block=1
    )
    assert array.tolist() == [0, 6, 0]


def test_an_array_that_is_not_aligned_is_copied():
    y = np.zeros(17, np.uint8)[1:].view(np.float32)
    y[:] = Y
    saxpy()(2, np.float32(X), y, 4, **ONE)
    assert y.tolist() == EXPECTED


def test_the_cpu_uses_arrays_in_place():
    source = "(kernel k ((p (ptr int))) (set! (at p) (ptrtoint p)))"
    array = np.zeros(1, np.int64)
    brilgpu.parse(source, "sexp").kernel("k", "cpu")(array, grid=1, block=1)
    assert array[0] == array.ctypes.data


def test_the_command_line_agrees_and_its_schemas_hold():
    np.save("x", np.float32(X))
    np.save("y", np.float32(Y))
    args = [
        {"type": "f32", "value": 2},
        {"type": "f32", "file": "x.npy"},
        {"type": "f32", "file": "y.npy", "out": True},
        {"type": "i64", "value": 4},
    ]
    launch = {
        "source": str(SAXPY),
        "kernel": "saxpy",
        "grid": [1],
        "block": [256],
        "args": args,
    }
    Path("launch.json").write_text(json.dumps(launch))
    command("launch", "launch.json", "--device=cpu", "--out=out")
    assert np.load("out/y.npy").tolist() == EXPECTED

    launches, modules = (
        jsonschema.Draft202012Validator(json.loads(command("schema", of)))
        for of in ("launch", "module")
    )
    launches.validate({**launch, "offset": [1], "tolerance": 0.1})
    assert not launches.is_valid({**launch, "grid": []})
    assert not launches.is_valid({**launch, "blocks": [1]})
    for example in [SAXPY, *ROOT.glob("examples/*.sexp")]:
        modules.validate(brilgpu.load(example).to_dict())
    assert not modules.is_valid(
        {"functions": [{"name": "f", "instrs": [{"op": "ad"}]}]}
    )
    assert "--device" in command("completions", "bash")


def read_only(values):
    array = np.float32(values)
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("args", "kind", "words"),
    [
        (
            (2, np.float64(X), np.float32(Y), 4),
            brilgpu.Error,
            "`x: ptr<f32>`: the array holds `float`",
        ),
        (
            (2, np.float32(X), np.float32(Y)),
            brilgpu.Error,
            r"4 arguments \(a, x, y, n\), not 3",
        ),
        (
            (2, np.float32(X)[::2], np.float32(Y), 2),
            ValueError,
            "2: the array is not contiguous",
        ),
        ((2, read_only(X), read_only(Y), 4), brilgpu.Error, "argument 3 .* read-only"),
        (
            (2, np.array(X, ">f4"), np.float32(Y), 4),
            TypeError,
            "argument 2: kernels cannot use",
        ),
        (
            (2, np.array(X, object), np.float32(Y), 4),
            TypeError,
            "argument 2: kernels cannot use",
        ),
        (
            (2, np.array(X, "M8[s]"), np.float32(Y), 4),
            TypeError,
            "argument 2: kernels cannot use",
        ),
        ((2, X, np.float32(Y), 4), TypeError, "a list is no number or array"),
        ((2, 7, np.float32(Y), 4), brilgpu.Error, "takes an array"),
        ((2, np.float32(X), np.float32(Y), 4.5), brilgpu.Error, "takes an integer"),
        ((2, np.float32(X), np.float32(Y), 2**64), ValueError, "does not fit"),
        (
            (2, brilgpu.Buffer(np.float32(X), "interp"), np.float32(Y), 4),
            brilgpu.Error,
            "another device",
        ),
    ],
)
def test_a_wrong_argument_is_named(args, kind, words):
    with pytest.raises(kind, match=words):
        saxpy()(*args, **ONE)


def test_cuda_from_text_knows_its_types_and_lines():
    source = "\n__global__ void k(float *p) { p[threadIdx.x] = N; }"
    kernel, array = (
        brilgpu.parse(source, "cuda", ["-DN=3"]).kernel("k", "interp"),
        np.float32([0]),
    )
    kernel(array, grid=1, block=1)
    assert array[0] == 3
    with pytest.raises(brilgpu.Error, match="holds `i32`, not `f32`"):
        kernel(np.int32([0]), grid=1, block=1)
    with pytest.raises(brilgpu.Error) as raised:
        kernel(array, grid=1, block=2)
    [fault] = pickle.loads(pickle.dumps(raised.value)).diagnostics
    assert [fault[key] for key in ("kind", "file", "line")] == [
        "out-of-bounds",
        "<source 1>",
        2,
    ]


class Tensor:
    """It speaks only DLPack."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = (
            array.__dlpack__,
            array.__dlpack_device__,
        )


def test_dlpack_shares_memory_both_ways():
    y = np.float32(Y)
    saxpy()(2, Tensor(np.float32(X)), Tensor(y), 4, **ONE)
    assert y.tolist() == EXPECTED
    buffer = brilgpu.Buffer(np.float32(Y), "cpu")
    shared = np.from_dlpack(buffer)
    saxpy()(2, np.float32(X), buffer, 4, **ONE)
    del buffer
    gc.collect()
    assert shared.tolist() == EXPECTED


def test_a_launch_releases_the_gil():
    source = "(kernel k ((p (ptr i32))) (atomic.store.relaxed.system p 1) (while (= (atomic.load.relaxed.system p) 1) (nop)))"
    kernel, flag = brilgpu.parse(source, "sexp").kernel("k", "cpu"), np.int32([0])
    thread = threading.Thread(target=lambda: kernel(flag, grid=1, block=1))
    thread.start()
    while flag[0] == 0:
        assert thread.is_alive()
    flag[0] = 2
    thread.join()


def on_a_worker(x, y, kernel):
    y = y.copy()
    kernel(2, x, y, y.size, **ONE)
    return y


def test_workers_compile_for_their_own_devices():
    kernel = brilgpu.load(SAXPY).kernel("saxpy")
    x, y = (da.from_array(np.float32(values), chunks=2) for values in (X, Y))
    with Client(
        n_workers=2, dashboard_address=None, env={"BRILGPU_DEVICE": "interp"}
    ) as client:
        assert (
            da.map_blocks(on_a_worker, x, y, kernel, dtype=x.dtype).compute().tolist()
            == EXPECTED
        )
        name, process = client.submit(
            lambda it: (it.device.name, os.getpid()), kernel
        ).result()
    assert name == "interp" and process != os.getpid()
