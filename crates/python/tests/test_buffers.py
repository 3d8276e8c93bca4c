"""Buffers, and memory that is shared by DLPack."""

import ctypes
import gc
import os
import subprocess
import sys

import brilgpu
import numpy as np
import pytest
from common import EXPECTED, ONE, ROOT, X, Y, on_each_device, saxpy


@on_each_device
@pytest.mark.parametrize(
    ("shape", "dtype"),
    [(3, "f4"), ([2, 3], "i2"), ((), "f8"), ((0, 2), "?"), (4, ("f4", 3))],
)
def test_shapes_are_as_numpys(device, shape, dtype):
    ours = brilgpu.Buffer.zeros(shape, dtype, device).numpy()
    np.testing.assert_array_equal(ours, np.zeros(shape, dtype), strict=True)


def test_a_size_does_not_wrap():
    buffer = brilgpu.Buffer.empty(np.int16([256, 257]), "u1", "cpu")
    buffer[255:].write(1)
    assert buffer.size == 256 * 257 and np.asarray(buffer).sum() == 257
    for shape in [(-2, -2), (2**40, 2**40)]:
        with pytest.raises(brilgpu.Error, match="shape"):
            brilgpu.Buffer.empty(shape, "f4", "cpu")


def test_a_write_loses_nothing():
    buffer = brilgpu.Buffer.empty(2, np.int32, "cpu")
    for right in [[1, 2], np.int16([1, 2])]:
        buffer.write(right)
        assert buffer.numpy().tolist() == [1, 2]
    for wrong in [np.int64([1, 2]), [1.5, 2], [np.int64(2**32), 1], None]:
        with pytest.raises(brilgpu.Error, match="does not fit"):
            buffer.write(wrong)
    with pytest.raises(brilgpu.Error, match="does not fit"):
        buffer.view("f4").write(1e300)


def test_a_view_has_other_elements():
    padded = np.dtype("u1,f8", align=True)
    buffer = brilgpu.Buffer(np.array([(1, 2.5), (3, 4.5)], padded), "cpu")
    assert np.asarray(buffer).dtype == padded
    assert buffer[1:].view("f8").numpy()[1] == 4.5


class Tensor:
    """It speaks only DLPack, and may claim another device or type than its array's."""

    def __init__(self, array, device=(1, 0), type_code=None):
        self.array, self.device, self.type_code = array, device, type_code

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, stream, max_version):
        capsule = self.array.__dlpack__(max_version=max_version)
        prototype = ctypes.PYFUNCTYPE(
            ctypes.c_size_t, ctypes.py_object, ctypes.c_char_p
        )
        get = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))
        tensor = get(capsule, b"dltensor_versioned") + 32
        (ctypes.c_int32 * 2).from_address(tensor + 8)[:] = self.device
        if self.type_code is not None:
            ctypes.c_uint8.from_address(tensor + 20).value = self.type_code
        return capsule


class OldTensor(Tensor):
    def __dlpack__(self, stream):
        return self.array.__dlpack__()


@pytest.mark.parametrize("kind", [Tensor, OldTensor])
def test_a_tensor_is_used_in_place_and_given_back(kind):
    y = np.float32([Y])
    tensor = kind(y)
    before = sys.getrefcount(y)
    saxpy()(2, kind(np.float32([0, *X])[1:]), tensor, 4, **ONE)
    after = sys.getrefcount(y)
    assert y.tolist() == [EXPECTED] and after == before


def test_a_wrong_tensor_is_named():
    for tensor, words in [
        (Tensor(np.zeros((2, 2), "f4").T), "not C-contiguous"),
        (Tensor(np.zeros(4, "u2"), type_code=4), "holds `bf16`"),
        (Tensor(np.frombuffer(bytes(16), "f4")), "read-only"),
        (Tensor(np.float32(Y), device=(2, 1)), "on `cuda:1`, not `cpu`"),
    ]:
        with pytest.raises(brilgpu.Error, match=words):
            saxpy()(2, np.float32(X), tensor, 4, **ONE)


def test_a_buffer_outlives_itself_as_a_tensor():
    buffer = brilgpu.Buffer(np.float32(Y), "cpu")
    shared = np.from_dlpack(buffer)
    saxpy()(2, np.float32(X), buffer, 4, **ONE)
    del buffer
    gc.collect()
    assert shared.tolist() == EXPECTED


def on_a_simulated_card():
    source = "(kernel k ((a (ptr int)) (b (ptr int))) (set! (at b) (ptrtoint a)))"
    kernel, array = brilgpu.parse(source, "sexp").kernel("k", "cuda"), np.int64([0])
    kernel(*[Tensor(array, device=(2, 0))] * 2, grid=1, block=1)
    assert array[0] == array.ctypes.data


def test_a_gpus_tensor_is_used_in_place():
    """The simulated card's memory is the host's."""
    driver = subprocess.check_output([ROOT / "tools/simulated-cuda.sh"], text=True)
    environment = {
        **os.environ,
        "LD_LIBRARY_PATH": driver.strip(),
        "PYTHONPATH": os.path.dirname(__file__),
    }
    program = "import test_buffers; test_buffers.on_a_simulated_card()"
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
