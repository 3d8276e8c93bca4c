#!/usr/bin/env python3
# /// script
# requires-python = ">=3.11"
# dependencies = ["mpmath"]
# ///
"""Derives the constants and polynomials of the device library's maths."""

import argparse
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from mpmath import mp  # type: ignore[import-untyped]

Real: TypeAlias = Any  # mpmath has no type annotations.

OUTPUT = Path(__file__).parent.parent / "crates/builtins/library/math/coefficients.sexp"
NODES = 96
REWEIGHTINGS = 8
TURN_WORDS = 20

mp.prec = 256


@dataclass(frozen=True)
class Format:
    name: str
    precision: int

    def round(self, value: Real) -> Real:
        with mp.workprec(self.precision):
            return +value

    def split(self, value: Real, count: int) -> Iterator[Real]:
        """Numbers of this format whose sum is ever closer to the value."""
        for _ in range(count):
            part = self.round(value)
            value -= part
            yield part


F32 = Format("f32", 24)
FLOAT = Format("float", 53)


@dataclass(frozen=True)
class Polynomial:
    """The `p` for which `offset(x) + factor(x) p(x)` is relatively closest to `exact(x)`."""

    name: str
    meaning: str
    terms: dict[Format, int]
    interval: tuple[Real, Real]
    exact: Callable[[Real], Real]
    offset: Callable[[Real], Real] = lambda _: 0
    factor: Callable[[Real], Real] = lambda _: 1


def fit(polynomial: Polynomial, form: Format) -> tuple[list[Real], Real]:
    """The coefficients from the constant term up, and the worst relative error at a node.

    Least squares at Chebyshev nodes, reweighted toward the minimax fit (Lawson's method).
    """
    low, high = map(mp.mpf, polynomial.interval)
    cosines = (mp.cospi(mp.mpf(2 * i + 1) / (2 * NODES)) for i in range(NODES))
    nodes = [(low + high + (high - low) * cosine) / 2 for cosine in cosines]
    exact = [polynomial.exact(x) for x in nodes]
    scales = [polynomial.factor(x) / y for x, y in zip(nodes, exact)]
    targets = [1 - polynomial.offset(x) / y for x, y in zip(nodes, exact)]
    terms = polynomial.terms[form]
    powers = [[x**k for x in nodes] for k in range(2 * terms - 1)]
    rows = [[scale * x**k for k in range(terms)] for x, scale in zip(nodes, scales)]

    def errors(coefficients: list[Real]) -> list[Real]:
        return [abs(mp.fdot(row, coefficients) - y) for row, y in zip(rows, targets)]

    def least_squares(
        weights: list[Real], rounded: Callable[[Real], Real]
    ) -> list[Real]:
        squares = [w * scale * scale for w, scale in zip(weights, scales)]
        products = [w * scale * y for w, scale, y in zip(weights, scales, targets)]
        moments = [mp.fdot(squares, power) for power in powers]
        matrix = [moments[k : k + terms] for k in range(terms)]
        return solve(
            matrix, [mp.fdot(products, power) for power in powers[:terms]], rounded
        )

    weights = [mp.one] * NODES
    for _ in range(REWEIGHTINGS):
        weights = [
            w * e for w, e in zip(weights, errors(least_squares(weights, mp.mpf)))
        ]
    coefficients = least_squares(weights, form.round)
    return coefficients, max(errors(coefficients))


def solve(
    matrix: list[list[Real]], right: list[Real], rounded: Callable[[Real], Real]
) -> list[Real]:
    """Finds the unknowns from the first on, so that each makes up for the rounding before it."""
    for pivot in reversed(range(len(right))):
        for row in range(pivot):
            ratio = matrix[row][pivot] / matrix[pivot][pivot]
            matrix[row] = [
                a - ratio * b for a, b in zip(matrix[row], matrix[pivot][:pivot])
            ]
            right[row] -= ratio * right[pivot]
    found: list[Real] = []
    for k, value in enumerate(right):
        found.append(rounded((value - mp.fdot(matrix[k][:k], found)) / matrix[k][k]))
    return found


def terms(f32: int, float_: int) -> dict[Format, int]:
    return {F32: f32, FLOAT: float_}


def one(_: Real) -> Real:
    return 1


def itself(x: Real) -> Real:
    return x


def square(x: Real) -> Real:
    return x * x


def odd(
    name: str, f: Callable[[Real], Real], counts: dict[Format, int], end: Real
) -> Polynomial:
    """For an odd function with slope 1 at zero, used up to `end`."""
    meaning = f"{name} r = r + r³ p(r²)"
    return Polynomial(
        name,
        meaning,
        counts,
        (0, end**2),
        lambda z: f(mp.sqrt(z)) / mp.sqrt(z),
        one,
        itself,
    )


def exponentials() -> Iterator[Polynomial]:
    def reach(base: Real) -> tuple[Real, Real]:
        end = mp.log(2, base) * mp.mpf("0.5001")
        return -end, end

    for name, base, written, counts in [
        ("exp", mp.e, "e", terms(5, 11)),
        ("exp2", 2, "2", terms(6, 11)),
        ("exp10", 10, "10", terms(6, 11)),
    ]:
        meaning = f"{written}^r = 1 + r p(r)"
        yield Polynomial(
            name, meaning, counts, reach(base), mp.mpf(base).__pow__, one, itself
        )
    meaning = "e^r - 1 = r + r² p(r)"
    yield Polynomial(
        "expm1", meaning, terms(5, 11), reach(mp.e), mp.expm1, itself, square
    )
    yield odd("sinh", mp.sinh, terms(3, 7), 1)


def logarithms() -> Iterator[Polynomial]:
    low, high = mp.sqrt(0.5) - 1, mp.sqrt(2) - 1
    meaning = "log(1 + f) = f + f² p(f)"
    yield Polynomial("log1p", meaning, {F32: 8}, (low, high), mp.log1p, itself, square)
    end = high / (2 + high)
    yield odd("atanh", mp.atanh, {FLOAT: 7}, end)

    def ratio(z: Real) -> Real:
        return 2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) / mp.ln2

    slope = 2 / mp.ln2
    meaning = "log2((1 + s) / (1 - s)) = c s + s³ p(s²), where c = 2 / log 2"
    yield Polynomial(
        "log2-ratio", meaning, {F32: 3}, (0, end**2), ratio, lambda _: slope, itself
    )
    yield Polynomial(
        "log2-ratio",
        "log2((1 + s) / (1 - s)) = c s + c s³ / 3 + s⁵ p(s²)",
        {FLOAT: 7},
        (0, end**2),
        ratio,
        lambda z: slope * (1 + z / 3),
        square,
    )


def circular() -> Iterator[Polynomial]:
    # The nearest quadrant is found with a rounded 2/π, so the rest can pass π/4 a little.
    end = mp.pi / 4 + mp.mpf("0.006")
    yield odd("sin", mp.sin, terms(3, 6), end)
    meaning = "cos r = 1 + r² p(r²)"
    yield Polynomial(
        "cos",
        meaning,
        terms(3, 7),
        (0, end**2),
        lambda z: mp.cos(mp.sqrt(z)),
        one,
        itself,
    )
    yield odd("tan", mp.tan, terms(6, 14), end)
    yield odd("asin", mp.asin, terms(5, 12), 0.5)
    yield odd("atan", mp.atan, terms(8, 20), 1)


def special() -> Iterator[Polynomial]:
    def erf_ratio(z: Real) -> Real:
        return mp.erf(mp.sqrt(z)) / mp.sqrt(z)

    def scaled_erfc(t: Real) -> Real:
        a = 3 * (1 + t) / (1 - t)
        return mp.erfc(a) * mp.exp(a * a) * (1 + 2 * a)

    def stirling(u: Real) -> Real:
        return mp.loggamma(1 / u) - (1 / u - 0.5) * mp.log(1 / u) + 1 / u

    yield Polynomial("erf", "erf x = x p(x²)", terms(6, 12), (0, 1), erf_ratio)
    meaning = "erfc a = exp(-a²) p((a - 3) / (a + 3)) / (1 + 2a)"
    for form, count, end in [(F32, 9, 11), (FLOAT, 21, 28)]:
        interval = (mp.mpf(-2.5) / 3.5, mp.mpf(end - 3) / (end + 3))
        yield Polynomial("erfc", meaning, {form: count}, interval, scaled_erfc)
    meaning = "Γ(2 + f) = 1 + f p(f)"
    yield Polynomial(
        "gamma",
        meaning,
        terms(8, 18),
        (-0.5, 0.5),
        lambda f: mp.gamma(2 + f),
        one,
        itself,
    )
    meaning = "log Γ(2 + f) = f p(f)"
    yield Polynomial(
        "log-gamma",
        meaning,
        terms(8, 18),
        (-0.5, 0.5),
        lambda f: mp.loggamma(2 + f) / f,
    )
    meaning = "Γ(a) = a^(a - 1/2) exp(-a) p(1 / a)"
    yield Polynomial(
        "stirling", meaning, terms(4, 9), (0, 0.125), lambda u: mp.exp(stirling(u))
    )
    meaning = "log Γ(a) = (a - 1/2) (log a - 1) + p(1 / a)"
    yield Polynomial(
        "log-stirling", meaning, terms(3, 9), (0, 0.125), lambda u: stirling(u) - 0.5
    )


def spell(value: Real) -> str:
    significand, exponent = float(value).hex().split("p")
    return f"{significand.rstrip('0').rstrip('.')}p{int(exponent)}"


def constants() -> Iterator[str]:
    for name, value in [
        ("pi", mp.pi),
        ("one-over-pi", 1 / mp.pi),
        ("log2-e", 1 / mp.ln2),
        ("log2-10", mp.ln10 / mp.ln2),
        ("log10-e", 1 / mp.ln10),
        ("sqrt-half", mp.sqrt(0.5)),
    ]:
        yield f"(constant {name} {spell(FLOAT.round(value))})"
    yield "\n;; Each of these is the sum of its parts."
    for name, value, count in [
        ("ln2", mp.ln2, 2),
        ("log10-2", mp.ln2 / mp.ln10, 2),
        ("half-pi", mp.pi / 2, 3),
        ("log2-slope", 2 / mp.ln2, 2),
        ("log2-cubic", 2 / mp.ln2 / 3, 2),
    ]:
        for form in (FLOAT,) if name == "log2-cubic" else (F32, FLOAT):
            for part, number in zip(
                ("high", "low", "lowest"), form.split(value, count)
            ):
                yield f"(constant {name}-{part}.{form.name} {spell(number)})"


def turns_per_radian() -> Iterator[str]:
    fraction_bits = 64 * (TURN_WORDS - 1)
    with mp.workprec(fraction_bits + 64):
        bits = int(mp.ldexp(1 / (2 * mp.pi), fraction_bits))
    words = [
        f"0x{bits >> 64 * k & (1 << 64) - 1:016x}" for k in reversed(range(TURN_WORDS))
    ]
    lines = (" ".join(words[k : k + 4]) for k in range(0, TURN_WORDS, 4))
    yield "\n;; 1 / 2π, with the binary point after the first word."
    yield "(data turns-per-radian (ptr.constant int) ()\n  " + "\n  ".join(lines) + ")"


def definitions(polynomial: Polynomial) -> Iterator[str]:
    for form in polynomial.terms:
        coefficients, error = fit(polynomial, form)
        highest, *others = map(spell, reversed(coefficients))
        steps = "".join(f"\n        (p (math.fma p x {number}))" for number in others)
        t = form.name
        yield f"\n;; {polynomial.meaning}, to {float(-mp.log(error, 2)):.1f} bits."
        yield f"(function {polynomial.name}-polynomial.{t} ((x {t})) -> {t}"
        yield f"  (let ((p {t} {highest}){steps})\n    p))"


def library() -> str:
    lines = [";;; Written by tools/coefficients.py. Change that, not this.\n"]
    lines += [*constants(), *turns_per_radian()]
    for polynomial in (*exponentials(), *logarithms(), *circular(), *special()):
        lines += definitions(polynomial)
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--check", action="store_true", help="fail if the file is out of date"
    )
    if not parser.parse_args().check:
        OUTPUT.write_text(library(), encoding="utf-8")
    elif not OUTPUT.exists() or OUTPUT.read_text(encoding="utf-8") != library():
        sys.exit(f"{OUTPUT} is out of date: run tools/coefficients.py")


if __name__ == "__main__":
    main()
