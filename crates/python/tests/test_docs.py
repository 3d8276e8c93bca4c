"""Runs the code in the README and docs/, each page in a folder of its own.

A block whose fence names a file is saved as that, or is a change to it. Commands that build or
install the project, or that are whole suites of tests, are left to the rest of CI and to people.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
QUICK = re.compile(r"(brilgpu|clang-22|nvcc|python) (?!-m )")


def shell(command, folder, check, **options):
    words = ["bash", "-c", command]
    # In the project's own folder, Cargo would later take a page's changed crates for ours.
    environment = {**os.environ, "CARGO_TARGET_DIR": str(ROOT / "target/docs-test")}
    return subprocess.run(
        words, cwd=folder, env=environment, text=True, check=check, **options
    )


def change(file, diff):
    text = file.read_text() if file.exists() else ""
    for hunk in diff.split("@@\n"):
        old, new = (
            "".join(line[1:] for line in hunk.splitlines(True) if line[0] != sign)
            for sign in "+-"
        )
        assert text.count(old) == 1, f"{file} has no one place for\n{hunk}"
        text = text.replace(old, new)
    file.write_text(text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_runs(page, tmp_path):
    blocks, python = BLOCK.findall(page.read_text()), ""
    is_changed = any(language == "diff" for language, _, _ in blocks)
    for name in [
        "examples",
        "bench",
        "tests",
        "crates",
        "fuzz",
        "Cargo.toml",
        "Cargo.lock",
    ]:
        if is_changed and name == "crates":
            shutil.copytree(ROOT / name, tmp_path / name)
        elif is_changed and name == "fuzz":
            shutil.copytree(
                ROOT / name, tmp_path / name, ignore=lambda *_: ["artifacts"]
            )
        else:
            (tmp_path / name).symlink_to(ROOT / name)
    for language, file, code in blocks:
        if language == "diff":
            change(tmp_path / file, code)
        elif file:
            (tmp_path / file).write_text(code)
        elif language == "python":
            python += code
            (tmp_path / "page.py").write_text(python)
            subprocess.run([sys.executable, "page.py"], cwd=tmp_path, check=True)
        elif language in ("bril", "lisp"):
            form = "text" if language == "bril" else "sexp"
            action = "convert --to json" if "import" in code else "check"
            shell(f"brilgpu {action} - --from {form}", tmp_path, input=code, check=True)
        elif language == "sh":
            for command in code.replace("\\\n", "").splitlines():
                if QUICK.match(command):
                    shell(f"set -o pipefail; {command}", tmp_path, check=True)
        elif language == "console":
            for session in code.split("$ ")[1:]:
                command, expected = session.split("\n", 1)
                done = shell(
                    command,
                    tmp_path,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    check=False,
                )
                assert (
                    done.stdout.replace(f"{tmp_path}/", "").strip() == expected.strip()
                )
