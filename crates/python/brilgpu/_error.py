import json
from typing import Any


class Error(Exception):
    """A module or a launch was refused, or a kernel met a fault."""

    def __str__(self) -> str:
        return str(self.args[0])

    @property
    def diagnostics(self) -> list[dict[str, Any]]:
        """Each is as `--message-format json` writes it."""
        return list(json.loads(self.args[1]))
