"""Launches two of cuRAND's kernels, which seed a generator for each item."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..offline.kernel import output_of, require_equal
from .generators import philox_state, xorwow_state

GROUPS, GROUP_SIZE = 3, 64
ITEMS = GROUPS * GROUP_SIZE
SEED, STREAM, OFFSET = 0x0123_4567_89AB_CDEF, 12345, 2**45 + 6789

Argument = dict[str, object]
STATES: Argument = {"type": "u32", "file": "states.npy", "out": True}


def number(value: int, bits: int = 64) -> Argument:
    return {"type": f"u{bits}", "value": value}


@dataclass(frozen=True)
class Seeding:
    symbol: str
    args: list[Argument]
    state_words: int
    # The words that an item's state starts with. The rest are zero.
    expected: Callable[[int], list[int]]

    def check(self, brilgpu: Path, ptx: Path, folder: Path) -> None:
        folder.mkdir()
        np.save(folder / "states.npy", np.zeros((ITEMS, self.state_words), np.uint32))
        sizes = {"grid": [GROUPS], "block": [GROUP_SIZE]}
        launch = {"source": str(ptx), "kernel": self.symbol, "args": self.args, **sizes}
        (folder / "launch.json").write_text(json.dumps(launch))
        words = ["launch", "launch.json", "--device=cpu", "--out=out"]
        output_of(brilgpu, *words, folder=folder)
        for item, found in enumerate(np.load(folder / "out/states.npy").tolist()):
            expected = self.expected(item)
            expected += [0] * (self.state_words - len(expected))
            require_equal(f"the state of item {item}", found, expected)


def philox_of(item: int) -> list[int]:
    return philox_state(SEED, item, (OFFSET // 4 + ITEMS - 1 - item) // ITEMS)


def xorwow_of(item: int) -> list[int]:
    offset, lane = divmod(OFFSET + item, ITEMS)
    return xorwow_state(SEED, STREAM * ITEMS + lane, offset)


SEEDINGS = [
    Seeding(
        "_Z20generate_seed_pseudoyyP24curandStatePhilox4_32_10",
        [number(SEED), number(OFFSET), STATES],
        16,
        philox_of,
    ),
    Seeding(
        "_Z20generate_seed_pseudoyyy14curandOrderingP17curandStateXORWOWPj",
        [*map(number, [SEED, STREAM, OFFSET]), number(0, 32), STATES, number(0)],
        12,
        xorwow_of,
    ),
]
