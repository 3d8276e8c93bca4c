"""Modules, launches and processes."""

import copy
import json
import os
import pickle
import subprocess
import sys
import threading
from pathlib import Path

import brilgpu
import dask.array as da
import jsonschema
import numpy as np
import pytest
from common import EXPECTED, ONE, ROOT, SAXPY, X, Y, on_each_device, saxpy
from dask.distributed import Client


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


def test_a_launch_releases_the_gil():
    source = "(kernel k ((p (ptr i32))) (atomic.store.relaxed.system p 1) (while (= (atomic.load.relaxed.system p) 1) (nop)))"
    kernel, flag = brilgpu.parse(source, "sexp").kernel("k", "cpu"), np.int32([0])
    thread = threading.Thread(target=lambda: kernel(flag, grid=1, block=1))
    thread.start()
    while flag[0] == 0:
        assert thread.is_alive()
    flag[0] = 2
    thread.join()


@on_each_device
def test_host_code_runs_and_data_is_reached(device):
    source = """(data count (ptr.global i32) () 5) (kernel k () (+= (at count) 1))
        (function main ((n int) (b bool)) (launch k 1 1) (print (+ n 1) b))"""
    module = brilgpu.parse(source, "sexp")
    module.check()
    assert module.run(41, True, device=device) == "42 true\n"
    count = module.data("count", np.int32, device)
    count.write(10)
    module.kernel("k", device)(grid=1, block=1)
    assert count.numpy().tolist() == [11]
    assert copy.deepcopy(module).data("count", "i4", device).numpy().tolist() == [5]


def test_cudas_constant_memory_is_set_by_its_name():
    source = """namespace n { __constant__ float c[2]; }
        __global__ void k(float *p) { *p = n::c[1]; }"""
    module, seen = brilgpu.parse(source, "cuda"), np.float32([0])
    module.data("n::c", np.float32, "cpu").write([1, 2.5])
    module.kernel("k", "cpu")(seen, grid=1, block=1)
    assert seen[0] == 2.5


def test_data_is_never_guessed():
    for number in "12":
        source = f"""static __device__ float c[2];
            __global__ void k{number}(float *p) {{ c[threadIdx.x] += *p; }}"""
        Path(f"{number}.cu").write_text(source)
    assert brilgpu.load("1.cu").data("c", "f4").shape == (2,)
    with pytest.raises(brilgpu.Error, match="any of"):
        brilgpu.load("1.cu", "2.cu").data("c", "f4")
    with pytest.raises(brilgpu.Error, match="no data"):
        brilgpu.load("1.cu").data("text", "u1")


def test_a_failed_run_keeps_its_output():
    with pytest.raises(brilgpu.Error) as raised:
        brilgpu.parse("(function main () (print 1) (trap))", "sexp").run()
    assert pickle.loads(pickle.dumps(raised.value)).output == "1\n"


def test_a_dictionary_links_builds_and_has_places():
    def module(value, op="const"):
        instr = {"op": op, "dest": "x", "type": "f32", "value": value}
        return {"functions": [{"name": "f", "instrs": [{"op": "nop"}, instr]}]}

    built = brilgpu.load(module(np.float32(1)), SAXPY).build("ptx", ["--arch", "sm_90"])
    assert b"sm_90" in built.code and built.info["kernels"][0]["name"] == "saxpy"
    with pytest.raises(brilgpu.Error, match="^@f:2:1: unknown opcode"):
        brilgpu.Module(module(1, "cnst"))
    with pytest.raises(brilgpu.Error, match="`finf`"):
        brilgpu.Module(module(float("inf")))


def test_a_forked_child_has_threads_of_its_own_and_prints():
    program = """if True:
        import os, brilgpu
        kernel = brilgpu.parse('(kernel k () (printf "."))', "sexp").kernel("k", "cpu")
        threads = lambda: len(os.listdir("/proc/self/task"))
        if os.fork() == 0:
            kernel(grid=4, block=1)
            assert threads() == kernel.device.compute_units
        else:
            assert os.wait()[1] == 0
    """
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    assert (done.stdout, done.stderr) == ("....", "")


def test_a_device_equals_itself():
    assert brilgpu.Device("cpu") in set(brilgpu.devices())
    assert brilgpu.Device("opencl") == brilgpu.Device("opencl:0")
    y = brilgpu.Buffer(np.float32(Y), "opencl:0")
    saxpy("opencl")(2, np.float32(X), y, 4, **ONE)
    assert y.numpy().tolist() == EXPECTED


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
