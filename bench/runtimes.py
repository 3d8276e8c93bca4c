"""The three runtimes that peers.py compares, behind one interface."""

import json
import multiprocessing
import os
import subprocess
import time
from collections.abc import Callable
from multiprocessing.pool import AsyncResult, Pool
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import opencl_peer
from measure import LaunchFailed, Measured, checked, finish, measure
from sources import BENCH

T = TypeVar("T")
TIME_LIMIT_SECONDS = 60
TIMED_LAUNCHES = 5
EMPTY_BATCHES, EMPTY_LAUNCHES = 10, 500
IDLE_SECONDS = 2
ENVIRONMENT = {
    "BRILGPU_CACHE_DIR": "",
    "POCL_KERNEL_CACHE": "0",
    "PYOPENCL_NO_CACHE": "1",
    "OPENBLAS_NUM_THREADS": "1",  # or NumPy starts threads that spin
}


def output_of(command: list[str]) -> str:
    return finish(command, TIME_LIMIT_SECONDS).stdout.strip()


class Peer:
    """An OpenCL runtime. Its process is kept, since PoCL takes seconds to start."""

    def __init__(self, name: str, vendors: Path) -> None:
        self.name, self.vendors = name, vendors.resolve()
        # PoCL leaves files in its cache's folder even when the cache is off.
        self.scratch = TemporaryDirectory()
        self.process = self.start()

    def start(self) -> Pool:
        environment = {
            "OCL_ICD_VENDORS": str(self.vendors),
            "POCL_CACHE_DIR": self.scratch.name,
        }
        return multiprocessing.get_context("spawn").Pool(
            1, opencl_peer.start, [environment]
        )

    def ask(self, job: Callable[..., T], *arguments: object) -> T:
        answer: AsyncResult[T] = self.process.apply_async(
            opencl_peer.perform, [job, *arguments]
        )
        try:
            return answer.get(TIME_LIMIT_SECONDS)
        except multiprocessing.TimeoutError:
            self.process.terminate()
            self.process = self.start()
            raise LaunchFailed(f"no answer in {TIME_LIMIT_SECONDS} s") from None

    def version(self) -> str:
        return self.ask(opencl_peer.version)

    def launch(self, file: Path) -> Measured:
        with TemporaryDirectory() as out:
            times = self.ask(opencl_peer.launch, file, TIMED_LAUNCHES, Path(out))
            return checked(times, file, Path(out))

    def empty_launch_us(self, groups: int) -> float:
        return self.ask(
            opencl_peer.empty_launch_us, groups, EMPTY_BATCHES, EMPTY_LAUNCHES
        )


class Brilgpu:
    name = "brilgpu"

    def __init__(self, binary: Path) -> None:
        self.binary = str(binary.resolve())
        self.launch_command = [self.binary, "launch", "--device=cpu"]

    def version(self) -> str:
        return output_of([self.binary, "--version"])

    def launch(self, file: Path) -> Measured:
        command = [*self.launch_command, f"--repeat={TIMED_LAUNCHES}"]
        return measure(command, file, TIME_LIMIT_SECONDS)

    def empty_launch_us(self, groups: int) -> float:
        counts = map(str, (groups, EMPTY_BATCHES, EMPTY_LAUNCHES))
        batches = output_of([*self.run_command("empty.sexp"), *counts])
        return 1e6 * min(map(float, batches.split()))

    def run_command(self, program: str) -> list[str]:
        return [self.binary, "run", "--device=cpu", str(BENCH / program)]

    def converted(self, file: Path) -> Path:
        """Writes a launch file like `file`, whose source is Bril."""
        launch = json.loads(file.read_text())
        source = file.with_name(launch["source"])
        module = source.with_suffix(".bril.json")
        module.write_text(output_of([self.binary, "convert", str(source), "--to=json"]))
        from_bril = file.with_name("launch_bril.json")
        from_bril.write_text(json.dumps({**launch, "source": module.name}))
        return from_bril

    def launch_once(self, file: Path) -> Measured:
        return measure(self.launch_command, file, TIME_LIMIT_SECONDS)

    def idle_cpu_ms(self) -> float:
        """What all its threads use in the IDLE_SECONDS after a launch."""
        command = self.run_command("idle.sexp")
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            try:
                assert process.stdout
                process.stdout.readline()
                before = cpu_ms(process.pid)
                time.sleep(IDLE_SECONDS)
                used = cpu_ms(process.pid) - before
                if process.poll() is not None:
                    raise LaunchFailed("idle.sexp ended before it was measured")
                return used
            finally:
                process.kill()


Runtime = Brilgpu | Peer


def cpu_ms(process: int) -> float:
    """Linux counts it in ticks, usually of 10 ms."""
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    user, system = map(int, fields[11:13])
    return 1000 * (user + system) / os.sysconf("SC_CLK_TCK")
