"""What runs in a peer's own process, on the only OpenCL platform that it can see."""

import json
import os
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any, TypeVar

import numpy as np
import pyopencl as cl
from launch_files import scalar
from measure import LaunchFailed

T = TypeVar("T")


class Device:
    def __init__(self) -> None:
        self.platform = cl.get_platforms()[0]
        # Intel's runtime invalidates a context that only its queue refers to.
        self.context = cl.Context(self.platform.get_devices()[:1])
        self.queue = cl.CommandQueue(self.context)
        # Starts the compiler and the threads, so that no kernel's time includes that.
        self.empty, _ = self.build("__kernel void empty(void) {}", "empty")
        self.time_ms(self.empty, [1], [1])

    def build(self, source: str, name: str) -> tuple[cl.Kernel, float]:
        start = perf_counter()
        program = cl.Program(self.context, source).build()
        elapsed_ms = 1000 * (perf_counter() - start)
        return cl.Kernel(program, name), elapsed_ms

    def time_ms(
        self, kernel: cl.Kernel, grid: list[int], block: list[int], launches: int = 1
    ) -> float:
        """The mean time from launch to completion."""
        items, group = tuple(g * b for g, b in zip(grid, block)), tuple(block)
        self.queue.finish()
        start = perf_counter()
        for _ in range(launches):
            cl.enqueue_nd_range_kernel(self.queue, kernel, items, group)
            self.queue.finish()
        return 1000 * (perf_counter() - start) / launches


def start(environment: dict[str, str]) -> None:
    os.environ.update(environment)
    warnings.simplefilter("ignore", cl.CompilerWarning)


@cache
def the_device() -> Device:
    return Device()


def perform(job: Callable[..., T], *arguments: object) -> T:
    try:
        return job(the_device(), *arguments)
    except cl.Error as cause:
        # pyopencl's errors cannot be sent to another process.
        raise LaunchFailed(str(cause)) from None


def version(device: Device) -> str:
    return f"{device.platform.name} {device.context.devices[0].driver_version}"


def empty_launch_us(device: Device, groups: int, batches: int, launches: int) -> float:
    return 1000 * min(
        device.time_ms(device.empty, [groups], [1], launches) for _ in range(batches)
    )


def launch(device: Device, file: Path, repeat: int, out: Path) -> dict[str, float]:
    """Does what `brilgpu launch FILE --repeat N --out DIR --json` does."""
    launch = json.loads(file.read_text())
    source = file.with_name(launch["source"]).read_text()
    kernel, build_ms = device.build(source, launch["kernel"])

    values: list[Any] = []
    buffers = []
    for argument in launch["args"]:
        if "file" in argument:
            array = np.load(file.with_name(argument["file"]))
            flags = cl.mem_flags.READ_WRITE
            values.append(cl.Buffer(device.context, flags, array.nbytes))
            buffers.append((argument, values[-1], array))
        elif "value" in argument:
            values.append(scalar(argument))
        else:
            values.append(cl.LocalMemory(argument["local_bytes"]))
    kernel.set_args(*values)

    def launch_once() -> float:
        for _, buffer, array in buffers:
            cl.enqueue_copy(device.queue, buffer, array)
        return device.time_ms(kernel, launch["grid"], launch["block"])

    first = launch_once()
    times = [launch_once() for _ in range(repeat)] or [first]
    for argument, buffer, array in buffers:
        if argument.get("out"):
            cl.enqueue_copy(device.queue, array, buffer)
            np.save(out / argument["file"], array)
    return {
        # PoCL generates its code at the first launch.
        "compile_ms": build_ms + max(0, first - median(times)),
        "min_ms": min(times),
        "median_ms": median(times),
    }
