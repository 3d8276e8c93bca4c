"""Piglit's tests, after trips through what `build` writes."""

from collections.abc import Iterator
from pathlib import Path

from . import piglit, piglit_spirv, second_runtime
from .suite import Job, Result, Workspace


class StepFailed(Exception):
    pass


def jobs(packages: Path) -> list[Job]:
    return piglit_spirv.jobs_that_launch(packages, run_trips)


def run_trips(
    file: str, cases: list[piglit.Case], options: list[str], workspace: Workspace
) -> list[Result]:
    if any(case.exemption for case in cases):
        return [Result(case.name, "skipped") for case in cases]
    try:
        return [
            Result(f"{result.test}, {way}", result.verdict, result.detail)
            for way, results in trips(file, cases, options, workspace)
            for result in results
        ]
    except StepFailed as failure:
        return [Result("a step", "failed", str(failure))]


def trips(
    file: str, cases: list[piglit.Case], options: list[str], workspace: Workspace
) -> Iterator[tuple[str, list[Result]]]:
    def step(*command: str) -> str:
        finished = workspace.tool(*command)
        if finished.status != 0:
            raise StepFailed(f"{' '.join(command)}: {finished.complaint()}")
        return finished.output

    def elsewhere(module: str) -> list[Result]:
        step("spirv-val", module)
        launches = [case.launch for case in cases]
        outcomes = second_runtime.outcomes(workspace.folder / module, launches)
        stopped = [
            Result(c.name, "failed", "no result") for c in cases[len(outcomes) :]
        ]
        return [*map(piglit.judge_values, cases, outcomes), *stopped]

    build = [str(workspace.settings.brilgpu), "build"]
    for spelling in ("canonical", "spirv", "opencl"):
        exported = f"{spelling}.ll"
        target = ["--target=llvm", f"--builtins={spelling}", "-o", exported]
        step(*build, piglit.SOURCE, *target, *options)
        yield exported, list(piglit.run_cases(cases, exported, [], workspace))
    again = step(*build, "canonical.ll", "--target=llvm")
    if again != (workspace.folder / "canonical.ll").read_text():
        raise StepFailed("a second export changes the canonical form")

    step("llvm-as-19", "spirv.ll")
    step("llvm-spirv-19", "--spirv-max-version=1.4", "spirv.bc", "-o", "translated.spv")
    yield "llvm-spirv", elsewhere("translated.spv")
    if file not in piglit_spirv.clangs_faults():
        piglit_spirv.compile_source(options, workspace)
        step(*build, piglit_spirv.MODULE, "--target=spirv", "-o", "again.spv")
        yield "SPIR-V in and out", elsewhere("again.spv")
