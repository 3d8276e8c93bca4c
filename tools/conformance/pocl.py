"""PoCL's barrier kernels, launched as its CMakeLists.txt and run_kernel.c say."""

import difflib
import re
from functools import partial
from pathlib import Path

import numpy as np

from . import host
from .suite import Job, Result, Workspace, require_count

TESTS = 16
TEST = re.compile(
    r'NAME "workgroup/(?P<name>\w+)"[^)]*EXPECTED_OUTPUT "(?P<expected>[^"]*)"\s*'
    r'COMMAND "run_kernel" "(?P<source>[^"]+)"(?P<sizes>[^)]*)\)'
)
TAKES_A_BUFFER = re.compile(r"test_kernel\s*\(\s*global")


def jobs(packages: Path) -> list[Job]:
    folder = packages / "usr/share/pocl-tests/tests/workgroup"
    tests = list(TEST.finditer((folder / "CMakeLists.txt").read_text()))
    require_count("PoCL tests", len(tests), TESTS)
    return [Job(test["name"], partial(run_test, folder, test)) for test in tests]


def run_test(folder: Path, test: re.Match[str], workspace: Workspace) -> list[Result]:
    name, source = test["source"], (folder / test["source"]).read_text()
    groups, x, y, z = map(int, re.findall(r"\d+", test["sizes"]))
    count = groups * x * y * z
    output = host.Buffer(bytes(4 * count), host.Readback(np.dtype("<i4"), count, 1, 1))
    arguments = [output] if TAKES_A_BUFFER.search(source) else []
    launch = host.Launch("test_kernel", (groups, 1, 1), (x, y, z), (), arguments)

    workspace.write(name, source)
    finished = workspace.run(host.module(name, [launch]), [])
    if finished.status != 0:
        return [Result(name, "failed", finished.complaint())]
    if not test["expected"]:
        return [Result(name, "passed")]

    [outcome] = host.outcomes(finished.output, [launch])
    lines = [*outcome.printed.splitlines(), "OK"]
    for buffer in outcome.buffers:
        lines += [f"{index}: {value}" for index, value in enumerate(buffer)]
    expected = (folder / test["expected"]).read_text().splitlines()
    # Items print in any order.
    changes = difflib.ndiff(sorted(filter(None, expected)), sorted(filter(None, lines)))
    detail = "\n".join(line for line in changes if line[0] in "+-")
    return [Result(name, "failed" if detail else "passed", detail)]
