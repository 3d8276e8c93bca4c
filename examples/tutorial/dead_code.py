"""A pass as a JSON filter: removes the instructions whose results nothing uses."""

import json
import subprocess
import sys
from typing import Any

ops = json.loads(subprocess.check_output(["brilgpu", "ops", "--json"]))
# An opcode with a suffix, such as `load.volatile`, is not listed, and so stays.
REMOVABLE = {op["name"] for op in ops if op["effect"] == "pure"}


def sweep(instrs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    while True:
        used = {name for instr in instrs for name in instr.get("args", [])}
        kept = [
            instr
            for instr in instrs
            if instr.get("op") not in REMOVABLE
            or "dest" not in instr
            or instr["dest"] in used
        ]
        if len(kept) == len(instrs):
            return kept
        instrs = kept


module = json.load(sys.stdin)
for function in module["functions"]:
    function["instrs"] = sweep(function["instrs"])
json.dump(module, sys.stdout)
