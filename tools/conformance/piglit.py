"""Piglit's OpenCL program tests. One process runs all the tests of a file."""

import math
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from ..commands import Finished
from . import host
from .compare import wrong_indices
from .piglit_exceptions import Exemption, read_exemptions
from .piglit_header import (
    Argument,
    Program,
    Section,
    read_argument,
    read_numbers,
    read_program,
)
from .suite import Job, Result, Workspace, require_count

FILES = 661
TESTS = 4102
ERROR_STATUSES = (1, 2)
GROUP_LIMIT = 1024
CHOSEN_GROUP_LIMIT = 256
UNWRITTEN_BYTE = b"\xa5"
SHOWN_MISMATCHES = 4
SOURCE = "kernels.cl"
BAD_SOURCE_OR_OPTION = re.compile("Clang could not compile|is not an option")
# These files read or write past their buffers, which a driver's rounding hides.
OVERRUNS = re.compile(
    r"(bswap|clz-optimizations|constant-load|pyrit-wpa-psk|vload(_half)?-\w+-(local|private))\.cl"
)
OVERRUN_BYTES = 64
# In these, several items write the same value to one place.
RACES = re.compile(r"(atomic_\w+-local|bswap|clz-optimizations)\.cl")
# Debian's package leaves out the header that include-directories.cl looks for.
MISSING_HEADER = ("tests/cl/program/build/include_test.h", "#define BUILD_OPT 1\n")


@dataclass(frozen=True)
class Case:
    name: str
    launch: host.Launch
    expected: list[Argument]
    exemption: Exemption | None


def jobs(packages: Path) -> list[Job]:
    programs, exemptions = read_all(packages)
    return [
        Job(path.name, partial(run_file, path.name, program, exemptions))
        for path, program in programs.items()
    ]


def read_all(packages: Path) -> tuple[dict[Path, Program], list[Exemption]]:
    folders = [
        "usr/lib/*/piglit/tests/cl/program",
        "usr/lib/*/piglit/generated_tests/cl",
    ]
    programs = {
        path: read_program(path)
        for folder in folders
        for path in sorted(packages.glob(f"{folder}/**/*"))
        if path.suffix in (".cl", ".program_test")
    }
    names = [(p.name, name) for p in programs for name in test_names(programs[p])]
    require_count("piglit files", len({path.name for path in programs}), FILES)
    require_count("piglit tests", len(names), TESTS)
    exemptions = read_exemptions()
    for exemption in exemptions:
        if not any(exemption.covers(*name) for name in names):
            sys.exit(f"error: an exception for {exemption.file} matches no test")
    return programs, exemptions


def test_names(program: Program) -> list[str]:
    return [test.name for test in program.tests] or ["build"]


def run_file(
    file: str, program: Program, exemptions: list[Exemption], workspace: Workspace
) -> list[Result]:
    workspace.write(SOURCE, program.source.read_text())
    options = list(build_options(program.config))
    # No host module can describe an image, so such a file is only built.
    if not program.tests or "need_image_support" in program.config.keys:
        workspace.write(*MISSING_HEADER)
        built = workspace.build(SOURCE, options)
        must_fail = program.config.keys.get("expect_build_fail") == "true"
        return [
            judge_build(name, built, must_fail, exemption_of(file, name, exemptions))
            for name in test_names(program)
        ]
    cases = make_cases(file, program, exemptions)
    return list(run_cases(cases, SOURCE, options, workspace))


def exemption_of(file: str, test: str, exemptions: list[Exemption]) -> Exemption | None:
    return next((entry for entry in exemptions if entry.covers(file, test)), None)


def make_cases(file: str, program: Program, exemptions: list[Exemption]) -> list[Case]:
    slack = OVERRUN_BYTES if OVERRUNS.fullmatch(file) else 0
    return [
        make_case(test, slack, exemption_of(file, test.name, exemptions))
        for test in program.tests
    ]


def build_options(config: Section) -> Iterator[str]:
    if config.keys.get("clc_version_min") == "20":
        yield "--clang-option=-cl-std=CL2.0"
    if config.keys.get("clc_version_max") == "10":
        yield "--clang-option=-cl-std=CL1.0"
    words = iter(config.keys.get("build_options", "").split())
    for word in words:
        yield word + next(words) if word in ("-D", "-I") else f"--clang-option={word}"


def make_case(test: Section, slack: int, exemption: Exemption | None) -> Case:
    inputs = {argument.index: argument for argument in map(read_argument, test.inputs)}
    outputs = {
        argument.index: argument for argument in map(read_argument, test.outputs)
    }
    values = [
        launch_values(inputs.get(index), outputs.get(index), slack)
        for index in sorted(inputs | outputs)
    ]
    arguments, lanes = list(chain(*values)), list(map(len, values))
    total = test.sizes("global_size")
    items = test.sizes("local_size") or choose_group(test)
    groups = tuple(size // step for size, step in zip(total, items, strict=True))
    offset = test.sizes("global_offset")
    kernel = test.keys["kernel_name"]
    launch = host.Launch(kernel, groups, items, offset, arguments, lanes)
    return Case(test.name, launch, [outputs[i] for i in sorted(outputs)], exemption)


def launch_values(
    given: Argument | None, expected: Argument | None, slack: int
) -> list[host.Buffer | host.Local | np.generic]:
    readback = None
    if expected:
        shape = (expected.rows, expected.stride, expected.lanes)
        readback = host.Readback(expected.dtype, *shape)
    if given is None:
        assert expected is not None
        size = expected.rows * expected.stride * expected.dtype.itemsize
        return [host.Buffer(UNWRITTEN_BYTE * (size + slack), readback)]
    if given.values is None:
        return [host.Local(given.dtype, given.rows * given.stride)]
    if not given.is_buffer:
        return list(given.values)
    padded = np.zeros((given.rows, given.stride), given.dtype)
    padded[:, : given.lanes] = given.values.reshape(given.rows, given.lanes)
    return [host.Buffer(padded.tobytes() + UNWRITTEN_BYTE * slack, readback)]


def choose_group(test: Section) -> tuple[int, ...]:
    """The largest that divides the range, for a test that leaves the choice to us."""
    total = test.sizes("global_size")
    # These give all items one `local` variable, so they race in any larger group.
    if "_local_float" in test.keys["kernel_name"]:
        return (1,) * len(total)
    items: list[int] = []
    for size in total:
        room = CHOSEN_GROUP_LIMIT // math.prod(items)
        items.append(max(n for n in range(1, room + 1) if size % n == 0))
    return tuple(items)


def run_cases(
    cases: list[Case], source: str, options: list[str], workspace: Workspace
) -> Iterator[Result]:
    """After a launch that stops the process, the rest run in a new one."""
    if RACES.fullmatch(workspace.folder.name):
        options = [*options, "--ignore-races"]
    while cases:
        launches = [case.launch for case in cases]
        finished = workspace.run(host.module(source, launches), options)
        outcomes = host.outcomes(finished.output, launches)
        if len(outcomes) == len(cases) and finished.status != 0:
            outcomes.pop()
        yield from map(judge_values, cases, outcomes)
        cases = cases[len(outcomes) :]
        # A refused source would be refused again.
        stopped = len(cases) if is_refused(finished) else 1
        yield from (judge_stop(case, finished) for case in cases[:stopped])
        cases = cases[stopped:]


def is_refused(finished: Finished) -> bool:
    """Whether it ended in an orderly error before any of the program ran."""
    return finished.status in ERROR_STATUSES and not finished.output


def judge_build(
    name: str, built: Finished, must_fail: bool, exemption: Exemption | None
) -> Result:
    if must_fail:
        if is_refused(built) and BAD_SOURCE_OR_OPTION.search(built.errors):
            return Result(name, "passed")
        return Result(name, "failed", f"should be refused; {built.complaint()}")
    if built.status != 0:
        return judge_refusal(name, built, exemption)
    return judge_success(name, exemption)


def judge_stop(case: Case, finished: Finished) -> Result:
    # One test asks for an impossible group, to see that it is turned down.
    is_impossible = math.prod(case.launch.items) > GROUP_LIMIT
    if is_impossible and str(GROUP_LIMIT) in finished.errors:
        return Result(case.name, "passed")
    return judge_refusal(case.name, finished, case.exemption)


def judge_refusal(name: str, finished: Finished, exemption: Exemption | None) -> Result:
    refusal = exemption and exemption.refusal
    messages = [line for line in finished.errors.splitlines() if "error" in line]
    if refusal and is_refused(finished) and refusal in "".join(messages):
        return Result(name, "skipped")
    return Result(name, "failed", finished.complaint())


def judge_success(name: str, exemption: Exemption | None) -> Result:
    if exemption:
        return Result(name, "failed", "it passes, so remove it from the exceptions")
    return Result(name, "passed")


def judge_values(case: Case, outcome: host.Outcome) -> Result:
    mismatches: dict[str, str] = {}
    passes_as_written = True
    for argument, actual in zip(case.expected, outcome.buffers, strict=True):
        assert argument.values is not None
        expected, tolerance = corrected(argument, case), argument.tolerance
        passes_as_written &= not wrong_indices(actual, argument.values, tolerance)
        for index in wrong_indices(actual, expected, tolerance):
            values = f"{actual[index]!s}, not {expected[index]!s} within {tolerance}"
            mismatches.setdefault(values, f"{argument.index}[{index}]")
    if passes_as_written:
        return judge_success(case.name, case.exemption)
    if mismatches:
        lines = [f"argument {place} is {text}" for text, place in mismatches.items()]
        return Result(case.name, "failed", "\n".join(lines[:SHOWN_MISMATCHES]))
    return Result(case.name, "skipped")


def corrected(argument: Argument, case: Case) -> host.Array:
    assert argument.values is not None
    values = argument.values.copy()
    if case.exemption:
        items = math.prod(case.launch.groups + case.launch.items)
        places = values.reshape(items if case.exemption.by_item else values.size, -1)
        for index, place, value in case.exemption.corrections:
            if index == argument.index:
                places[place] = read_numbers([value], argument.dtype)
    return values
