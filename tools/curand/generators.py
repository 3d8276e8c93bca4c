"""Two of cuRAND's generators, from their definitions and without its tables."""

from functools import cache, reduce
from operator import xor

WORD = 2**32
XORWOW_BITS = 160
XORWOW_WEYL_STEP = 362437
XORWOW_SUBSEQUENCE_LOG2 = 67


def words(number: int, count: int) -> list[int]:
    return [number // WORD**i % WORD for i in range(count)]


def philox(counter: list[int], key: list[int]) -> list[int]:
    """Philox4x32-10, of Salmon, Moraes, Dror and Shaw."""
    (a, b, c, d), (low, high) = counter, key
    for _ in range(10):
        first, second = 0xD2511F53 * a, 0xCD9E8D57 * c
        a, b = (second >> 32) ^ b ^ low, second % WORD
        c, d = (first >> 32) ^ d ^ high, first % WORD
        low, high = (low + 0x9E3779B9) % WORD, (high + 0xBB67AE85) % WORD
    return [a, b, c, d]


def philox_state(seed: int, subsequence: int, block: int) -> list[int]:
    counter, key = words(block, 2) + words(subsequence, 2), words(seed, 2)
    return counter + philox(counter, key) + key


def xorshift(state: int) -> int:
    """One step of Marsaglia's xorwow, without its counter. It is linear in the bits."""
    first, *_, last = words(state, 5)
    mixed = first ^ first >> 2
    return state >> 32 | (last ^ last << 4 ^ mixed ^ mixed << 1) % WORD << 128


@cache
def leap_of_each_bit(log2_steps: int) -> list[int]:
    if log2_steps == 0:
        return [xorshift(1 << bit) for bit in range(XORWOW_BITS)]
    return [leap(half, log2_steps - 1) for half in leap_of_each_bit(log2_steps - 1)]


def leap(state: int, log2_steps: int) -> int:
    images = enumerate(leap_of_each_bit(log2_steps))
    return reduce(xor, (image for bit, image in images if state >> bit & 1), 0)


def xorwow_state(seed: int, subsequence: int, offset: int) -> list[int]:
    low, high = words(seed, 2)
    a, b = 1099087573 * (low ^ 0xAAD26B49), 2591861531 * (high ^ 0xF7DCEFDD)
    start = [123456789 + a, 362436069 ^ a, 521288629 + b, 88675123 ^ b, 5783321 + a]
    state = sum(word % WORD * WORD**i for i, word in enumerate(start))
    steps = (subsequence << XORWOW_SUBSEQUENCE_LOG2) + offset
    for bit in range(steps.bit_length()):
        if steps >> bit & 1:
            state = leap(state, bit)
    return [(6615241 + a + b + XORWOW_WEYL_STEP * offset) % WORD, *words(state, 5)]
