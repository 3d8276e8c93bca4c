"""Piglit's tests, from the SPIR-V that Clang makes of them.

A test may fail only if its file is in piglit_spirv.txt, and the fault is shown to be Clang's.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from ..commands import Finished
from . import piglit, second_runtime
from .piglit_exceptions import Exemption
from .piglit_header import Program
from .suite import Job, Result, Workspace

LIST = Path(__file__).with_suffix(".txt")
MODULE = "kernels.spv"

Test = Callable[[str, list[piglit.Case], list[str], Workspace], list[Result]]


def clangs_faults() -> dict[str, str]:
    lines = [line for line in LIST.read_text().splitlines() if not line.startswith("#")]
    return dict(line.split(maxsplit=1) for line in lines if line)


def jobs(packages: Path) -> list[Job]:
    return jobs_that_launch(packages, from_spirv)


def jobs_that_launch(packages: Path, test: Test) -> list[Job]:
    programs, exemptions = piglit.read_all(packages)
    return [
        Job(path.name, partial(run_file, path.name, program, exemptions, test))
        for path, program in programs.items()
        if program.tests and "need_image_support" not in program.config.keys
    ]


def run_file(
    file: str,
    program: Program,
    exemptions: list[Exemption],
    test: Test,
    workspace: Workspace,
) -> list[Result]:
    workspace.write(piglit.SOURCE, program.source.read_text())
    options = list(piglit.build_options(program.config))
    return test(file, piglit.make_cases(file, program, exemptions), options, workspace)


def compile_source(options: Sequence[str], workspace: Workspace) -> Finished:
    words = [option.removeprefix("--clang-option=") for option in options]
    version = 200 if "-cl-std=CL2.0" in words else 120
    return workspace.tool(
        *["clang-22", "--target=spirv64v1.4", "-cl-std=CL1.2", "-O2", "-w"],
        *["-Wno-error=incompatible-pointer-types", f"-D__OPENCL_VERSION__={version}"],
        *[*words, "-c", piglit.SOURCE, "-o", MODULE],
    )


def from_spirv(
    file: str, cases: list[piglit.Case], options: list[str], workspace: Workspace
) -> list[Result]:
    compiled = compile_source(options, workspace)
    if compiled.status != 0:
        results = [Result(case.name, "failed", compiled.complaint()) for case in cases]
        fault = "not compiled"
    else:
        results = list(piglit.run_cases(cases, MODULE, [], workspace))
        pairs = zip(cases, results, strict=True)
        failed = [case for case, result in pairs if result.verdict == "failed"]
        fault = whose_fault(failed, workspace) if failed else "none"
    if fault != clangs_faults().get(file, "none"):
        return [*results, Result("its entry in the list", "failed", f"it is: {fault}")]
    return [Result(r.test, "skipped") if r.verdict == "failed" else r for r in results]


def whose_fault(failed: list[piglit.Case], workspace: Workspace) -> str:
    launches = [case.launch for case in failed]
    outcomes = second_runtime.outcomes(workspace.folder / MODULE, launches)
    verdicts = [result.verdict for result in map(piglit.judge_values, failed, outcomes)]
    is_valid = workspace.tool("spirv-val", MODULE).status == 0
    # It may refuse a module that is not valid, and then there are no verdicts.
    if "passed" in verdicts or (is_valid and len(verdicts) < len(failed)):
        return "not shown to be Clang's"
    return "wrong" if is_valid else "invalid"
