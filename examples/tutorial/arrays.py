"""A small array language: `sum(EXPRESSION)` or `max(EXPRESSION)` over float32 arrays.

A whole formula becomes one kernel, so nothing between its steps is ever stored.
"""

import ast
import timeit
from typing import Any

import brilgpu
import numpy as np
from numpy.typing import NDArray

Json = dict[str, Any]

OPERATORS = {ast.Add: "fadd", ast.Sub: "fsub", ast.Mult: "fmul", ast.Div: "fdiv"}
FUNCTIONS = {
    "abs": "math.fabs",
    "exp": "math.exp",
    "log": "math.log",
    "sqrt": "math.sqrt",
}
# The opcode that combines two values, its name in reductions, and the value to start from.
REDUCTIONS = {"sum": ("fadd", "fadd", 0.0), "max": ("math.fmax", "fmax", -np.inf)}
ARRAY = {"ptr": "f32"}
ITEMS, STEPS = 256, 64


class Builder:
    """Collects one function's instructions."""

    def __init__(self) -> None:
        self.instrs: list[Json] = []

    def value(self, op: str, type: str | Json, *args: str, dest: str = "") -> str:
        dest = dest or f"v.{len(self.instrs)}"
        self.instrs.append({"op": op, "dest": dest, "type": type, "args": args})
        return dest

    def constant(self, type: str, number: float) -> str:
        name = self.value("const", type)
        self.instrs[-1]["value"] = number
        return name

    def effect(self, op: str, *args: str, labels: tuple[str, ...] = ()) -> None:
        self.instrs.append({"op": op, "args": args, "labels": labels})

    def label(self, name: str) -> None:
        self.instrs.append({"label": name})


def element(b: Builder, node: ast.expr, arrays: list[str]) -> str:
    """Emits the value of `node` at the index `i`, and notes the arrays that it reads."""
    match node:
        case ast.Constant(value=int(number) | float(number)):
            return b.constant("f32", number)
        case ast.Name(id=name):
            if name not in arrays:
                arrays.append(name)
            return b.value("load", "f32", b.value("ptradd", ARRAY, f"in.{name}", "i"))
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return b.value("fneg", "f32", element(b, operand, arrays))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in OPERATORS:
            operands = [element(b, side, arrays) for side in (left, right)]
            return b.value(OPERATORS[type(op)], "f32", *operands)
        case ast.Call(func=ast.Name(id=name), args=[operand]) if name in FUNCTIONS:
            return b.value(FUNCTIONS[name], "f32", element(b, operand, arrays))
    raise SyntaxError(f"cannot compile `{ast.unparse(node)}`")


def translate(reduction: str, body: ast.expr) -> tuple[Json, list[str]]:
    """The module, and the arrays that its kernel takes."""
    combine, step_name, _ = REDUCTIONS[reduction]
    b, arrays = Builder(), list[str]()
    b.effect("kernel")

    # A group takes ITEMS * STEPS elements. Neighbouring items read neighbouring ones.
    items, run = b.constant("int", ITEMS), b.constant("int", ITEMS * STEPS)
    start = b.value("mul", "int", b.value("group_id.x", "int"), run)
    end = b.value("smin", "int", b.value("add", "int", start, run), "n")
    me = b.value("local_id.x", "int")
    b.value("add", "int", start, me, dest="i")
    b.value("id", "f32", "neutral", dest="own")

    b.label("test")
    b.effect("br", b.value("lt", "bool", "i", end), labels=("step", "reduce"))
    b.label("step")
    b.value(combine, "f32", "own", element(b, body, arrays), dest="own")
    b.value("add", "int", "i", items, dest="i")
    b.effect("jmp", labels=("test",))

    # The group combines its items' values, and one item adds that to the result.
    b.label("reduce")
    ours = b.value(f"group.reduce.{step_name}", "f32", "own")
    is_first = b.value("eq", "bool", me, b.constant("int", 0))
    b.effect("br", is_first, labels=("publish", "done"))
    b.label("publish")
    b.effect(f"atomic.{step_name}", "result", b.value("fpext", "float", ours))
    b.label("done")

    params = [("result", {"ptr": "float"}), ("neutral", "f32"), ("n", "int")]
    params += [(f"in.{name}", ARRAY) for name in arrays]
    args = [{"name": name, "type": type} for name, type in params]
    return {
        "functions": [{"name": "formula", "args": args, "instrs": b.instrs}]
    }, arrays


class Formula:
    def __init__(self, source: str, device: str | None = None) -> None:
        match ast.parse(source, mode="eval").body:
            case ast.Call(func=ast.Name(id=name), args=[body]) if name in REDUCTIONS:
                self.json, self.arrays = translate(name, body)
                self.neutral = REDUCTIONS[name][2]
            case _:
                raise SyntaxError("a formula is `sum(...)` or `max(...)`")
        self.kernel = brilgpu.Module(self.json).kernel("formula", device)

    def __call__(self, **given: NDArray[np.float32]) -> float:
        arrays = [given[name] for name in self.arrays]
        if len({array.size for array in arrays}) != 1:
            raise ValueError("a formula needs arrays of one size")
        n, result = arrays[0].size, np.array([self.neutral])
        groups = -(-n // (ITEMS * STEPS))
        self.kernel(result, self.neutral, n, *arrays, grid=groups, block=ITEMS)
        return float(result[0])


def main() -> None:
    source = "sum((x - y) * (x - y) * exp(-abs(x)))"
    x, y = np.random.default_rng(1).standard_normal((2, 10_000_000), np.float32)
    formula = Formula(source, "cpu")

    def with_numpy() -> float:
        difference = x - y
        return float(np.sum(difference * difference * np.exp(-np.abs(x))))

    assert np.isclose(formula(x=x, y=y), with_numpy(), rtol=1e-5)
    ours = min(timeit.repeat(lambda: formula(x=x, y=y), number=1, repeat=10))
    numpys = min(timeit.repeat(with_numpy, number=1, repeat=10))
    print(f"{source}: {1000 * ours:.1f} ms, and {1000 * numpys:.1f} ms with NumPy")


if __name__ == "__main__":
    main()
