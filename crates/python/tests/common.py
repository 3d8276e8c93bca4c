from pathlib import Path

import brilgpu
import pytest

ROOT = Path(__file__).parents[3]
SAXPY = ROOT / "examples/saxpy.bril"
ONE = {"grid": 1, "block": 256}
# examples/sdk/saxpy.c and the Rust tests hold the kernel to the same.
X, Y, EXPECTED = [1, 2, 3, 4], [10, 20, 30, 40], [12, 24, 36, 48]

on_each_device = pytest.mark.parametrize("device", ["cpu", "interp", "opencl"])


def saxpy(device="cpu"):
    return brilgpu.load(SAXPY).kernel("saxpy", device)
