import json
from typing import Any


class Error(Exception):
    """A module or a launch was refused, or a kernel met a fault."""

    output = ""
    """What `Module.run` had printed before it failed."""

    def __str__(self) -> str:
        return str(self.args[0]) if self.args else ""

    @property
    def diagnostics(self) -> list[dict[str, Any]]:
        """Each is as `--message-format json` writes it."""
        if len(self.args) > 1:
            return list(json.loads(self.args[1]))
        nowhere = dict.fromkeys(["file", "line", "column"])
        return [{"severity": "error", "message": str(self), "notes": [], **nowhere}]
