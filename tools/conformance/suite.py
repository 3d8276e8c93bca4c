"""Runs a suite's jobs, each in a folder of its own, and counts their results."""

import re
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from ..commands import Finished, run

Verdict: TypeAlias = Literal["passed", "failed", "skipped"]

TIME_LIMIT_SECONDS = 600


@dataclass(frozen=True)
class Settings:
    brilgpu: Path
    device: str
    only: str
    every: int
    jobs: int
    keep: Path | None
    verbose: bool


@dataclass(frozen=True)
class Result:
    test: str
    verdict: Verdict
    detail: str = ""


@dataclass(frozen=True)
class Workspace:
    """A job's folder, and the means to run `brilgpu` there."""

    settings: Settings
    folder: Path

    def write(self, name: str, text: str) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def build(self, source: str, options: Sequence[str]) -> Finished:
        return self.brilgpu("build", source, "--target=cpu", "-o", "built.s", *options)

    def run(self, module: str, options: Sequence[str]) -> Finished:
        self.write("host.sexp", module)
        device = f"--device={self.settings.device}"
        return self.brilgpu("run", "host.sexp", device, *options)

    def brilgpu(self, *words: str) -> Finished:
        return self.tool(self.settings.brilgpu, *words)

    def tool(self, *command: str | Path) -> Finished:
        return run(*command, seconds=TIME_LIMIT_SECONDS, folder=self.folder)


@dataclass(frozen=True)
class Job:
    """The tests of one file."""

    name: str
    run: Callable[[Workspace], list[Result]]


def require_count(what: str, found: int, expected: int) -> None:
    """Stops a suite from passing because its package has moved or lost tests."""
    if found < expected:
        sys.exit(f"error: found {found} {what}, but expected {expected}")


def run_suite(suite: str, jobs: list[Job], settings: Settings) -> bool:
    chosen = [job for job in jobs if re.search(settings.only, job.name)]
    chosen = chosen[:: settings.every]
    counts: Counter[Verdict] = Counter()
    with tempfile.TemporaryDirectory() as scratch:

        def run_job(job: Job) -> tuple[list[Result], float]:
            folder = (settings.keep or Path(scratch)) / job.name
            folder.mkdir(parents=True, exist_ok=True)
            start = time.monotonic()
            return job.run(Workspace(settings, folder)), time.monotonic() - start

        with ThreadPoolExecutor(settings.jobs) as pool:
            for job, (results, seconds) in zip(chosen, pool.map(run_job, chosen)):
                counts.update(result.verdict for result in results)
                if settings.verbose:
                    print(f"{seconds:6.1f} s {job.name}", flush=True)
                print_failures(job, results)
    print(
        f"{suite}: {counts['passed']} passed, {counts['failed']} failed,",
        f"{counts['skipped']} skipped",
    )
    return counts["passed"] > 0 and counts["failed"] == 0


def print_failures(job: Job, results: list[Result]) -> None:
    """Tests that failed in the same words share a report."""
    tests_by_detail: dict[str, list[str]] = {}
    for result in results:
        if result.verdict == "failed":
            tests_by_detail.setdefault(result.detail, []).append(result.test)
    for detail, (first, *others) in tests_by_detail.items():
        more = f" and {len(others)} more" if others else ""
        indented = detail.replace("\n", "\n    ")
        print(f"FAILED {job.name}: {first}{more}\n    {indented}", flush=True)
