"""Runs SPIR-V on the first OpenCL platform, with no part of brilgpu.

As a program it reads pickled launches, and prints what the host module would.
"""

import pickle
import sys
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

from ..commands import run
from . import host

SECONDS = 300
REPOSITORY = Path(__file__).parents[2]


def outcomes(module: Path, launches: Sequence[host.Launch]) -> list[host.Outcome]:
    """They end early if the runtime refuses the module, or crashes."""
    request = module.with_suffix(".pickle")
    request.write_bytes(pickle.dumps(launches))
    command = [sys.executable, "-m", __name__, str(module), str(request)]
    finished = run(*command, seconds=SECONDS, folder=REPOSITORY)
    if host.START not in finished.output:
        sys.exit(f"error: there is no second runtime: {finished.complaint()}")
    return host.outcomes(finished.output, launches)


def main(module: Path, request: Path) -> None:
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    print(host.START, end="", flush=True)
    program = cl.Program(context, module.read_bytes()).build()
    for launch in pickle.loads(request.read_bytes()):
        run_launch(cl.CommandQueue(context), cl.Kernel(program, launch.kernel), launch)


def run_launch(queue: cl.CommandQueue, kernel: cl.Kernel, launch: host.Launch) -> None:
    readbacks, remaining = [], iter(launch.arguments)
    buffers: list[cl.Buffer] = []
    for index, lanes in enumerate(launch.lanes):
        match list(islice(remaining, lanes)):
            case [host.Buffer(contents, readback)]:
                flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
                buffers.append(cl.Buffer(queue.context, flags, hostbuf=contents))
                readbacks.append(readback)
                kernel.set_arg(index, buffers[-1])
            case [host.Local(dtype, elements)]:
                local: Any = cl.LocalMemory(elements * dtype.itemsize)
                kernel.set_arg(index, local)
            case numbers:
                kernel.set_arg(
                    index, np.resize(np.array(numbers), lanes + (lanes == 3))
                )
    total = tuple(a * b for a, b in zip(launch.groups, launch.items, strict=True))
    offset = launch.offset or None
    cl.enqueue_nd_range_kernel(queue, kernel, total, launch.items, offset).wait()
    print(host.START_OF_RESULTS, end="")
    for buffer, back in zip(buffers, readbacks, strict=True):
        if back:
            bits = np.empty((back.rows, back.stride), f"<i{back.dtype.itemsize}")
            cl.enqueue_copy(queue, bits, buffer)
            print(*bits[:, : back.columns].flat)
    print(host.END_OF_LAUNCH, end="", flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
