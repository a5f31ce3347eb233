"""Holds built code to Python's arithmetic, on random expressions over all of NumPy's dtypes.

    python tests/soak/arithmetic.py build/tirsched --count 100 --lang opencl

An expression is drawn again if any of its values is undefined, or depends on how a compiler rounds,
so results must be equal. Exits with 1 if one is not.
"""

import argparse
import math
import operator
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Callable, NamedTuple

import numpy as np

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = ["float16", "float32", "float64"]
DTYPES = [*INTEGERS, *FLOATS, "bool"]
ROWS, EXPRESSIONS = 4, 40

Operations = dict[str, Callable[..., Any]]


def truncated_quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


COMPARISONS: Operations = {
    "({} < {})": operator.lt,
    "({} <= {})": operator.le,
    "({} == {})": operator.eq,
    "({} != {})": operator.ne,
}
OF_BOOLEANS: Operations = {
    "T.Not({})": operator.not_,
    "T.And({}, {})": operator.and_,
    "T.Or({}, {})": operator.or_,
    "({} ^ {})": operator.xor,
}
OF_NUMBERS: Operations = {
    "({} + {})": operator.add,
    "({} - {})": operator.sub,
    "({} * {})": operator.mul,
    "T.min({}, {})": min,
    "T.max({}, {})": max,
    "T.abs({})": abs,
}
OF_FLOATS: Operations = {
    "T.floor({})": math.floor,
    "T.ceil({})": math.ceil,
    "T.trunc({})": math.trunc,
    "T.round({})": round,
    "T.fmod({}, {})": math.fmod,
}
DIVISIONS: Operations = {
    "({} // {})": operator.floordiv,
    "({} % {})": operator.mod,
    "T.truncdiv({}, {})": truncated_quotient,
    "T.truncmod({}, {})": lambda a, b: a - truncated_quotient(a, b) * b,
}
OF_BITS: Operations = {
    "({} & {})": operator.and_,
    "({} | {})": operator.or_,
    "({} ^ {})": operator.xor,
    "T.bitwise_not({})": operator.invert,
}
SHIFTS: Operations = {"({} << {})": operator.lshift, "({} >> {})": operator.rshift}


class Expression(NamedTuple):
    dtype: str
    text: str
    values: list[Any]  # one for each i


def bits_of(dtype: str) -> int:
    return np.dtype(dtype).itemsize * 8


def wrapped(dtype: str, value: int) -> int:
    return int((value - np.iinfo(dtype).min) % 2 ** bits_of(dtype) + np.iinfo(dtype).min)


def fitted(dtype: str, value: Any) -> Any:
    """The result of arithmetic in that type."""
    if dtype == "bool":
        return bool(value)
    if dtype in INTEGERS:
        if dtype in ("int32", "int64") and wrapped(dtype, value) != value:
            raise OverflowError
        return wrapped(dtype, value)
    if abs(value) > 60000 or float(np.float32(value)) != value:
        raise ArithmeticError  # a fused multiply-add would show
    return float(np.dtype(dtype).type(value))


def converted(dtype: str, value: Any) -> Any:
    if dtype not in INTEGERS:
        return fitted(dtype, value)
    if isinstance(value, float) and wrapped(dtype, int(value)) != int(value):
        raise OverflowError
    return wrapped(dtype, int(value))


def applied(dtype: str, form: str, function: Callable[..., Any], *parts: Expression) -> Expression:
    values = [function(*cells) for cells in zip(*(part.values for part in parts))]
    return Expression(dtype, form.format(*(part.text for part in parts)), values)


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.size = self.random.choice([6, 21, 45, 48, 120])
        self.inputs = {
            dtype: [[self.number(dtype, row % 2) for _ in range(self.size)] for row in range(ROWS)]
            for dtype in DTYPES
        }

    def number(self, dtype: str, is_small: int) -> Any:
        if dtype not in INTEGERS:
            value = self.random.randint(-80, 80) / 8
            return value > 0 if dtype == "bool" else value
        low, high = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
        small = self.random.randint(max(low, -20), 20)
        extremes = [small, small, low + 1, high, self.random.randint(low + 1, high)]
        return small if is_small else self.random.choice(extremes)

    def constant(self, dtype: str, value: Any) -> Expression:
        return Expression(dtype, f"T.{dtype}({value})", [value] * self.size)

    def leaf(self, dtype: str) -> Expression:
        kind, row = self.random.random(), self.random.randrange(ROWS)
        if kind < 0.2:
            return self.constant(dtype, self.number(dtype, dtype == "uint64"))
        if kind < 0.3 and dtype in INTEGERS:
            return Expression(dtype, f'T.Cast("{dtype}", i)', list(range(self.size)))
        each = range(self.size)
        indices = [("i", list(each))] * 6 + [
            ("3", [3] * self.size),
            ("i // 2", [i // 2 for i in each]),
            (f"{self.size - 1} - i", list(reversed(each))),
        ]
        text, columns = self.random.choice(indices)
        cells = self.inputs[dtype][row]
        return Expression(dtype, f"in_{dtype}[{row}, {text}]", [cells[i] for i in columns])

    def expression(self, dtype: str, depth: int) -> Expression:
        for _ in range(20 if depth else 0):
            try:
                return self.operation(dtype, depth - 1)
            except (ArithmeticError, ValueError):
                pass
        return self.leaf(dtype)

    def pick(self, operations: Operations) -> tuple[str, Callable[..., Any]]:
        return self.random.choice(list(operations.items()))

    def operation(self, dtype: str, depth: int) -> Expression:
        kind, other = self.random.random(), self.random.choice(DTYPES)
        a, b = self.expression(dtype, depth), self.expression(dtype, depth)
        if kind < 0.1:
            form = self.random.choice(["T.Select({}, {}, {})", "T.if_then_else({}, {}, {})"])
            condition = self.expression("bool", depth)
            return applied(dtype, form, lambda c, x, y: x if c else y, condition, a, b)
        if kind < 0.3:
            source = self.expression(other, depth)
            return applied(dtype, f'T.Cast("{dtype}", {{}})', lambda x: converted(dtype, x), source)
        if dtype == "bool" and kind < 0.7 and other != "bool":
            sides = self.expression(other, depth), self.expression(other, depth)
            return applied(dtype, *self.pick(COMPARISONS), *sides)
        if dtype in INTEGERS and kind < 0.7:
            return self.integer_operation(a, b)
        form, function = self.pick(
            OF_BOOLEANS
            if dtype == "bool"
            else {**OF_NUMBERS, **OF_FLOATS}
            if dtype in FLOATS
            else OF_NUMBERS
        )
        parts = (a, b)[: form.count("{}")]
        return applied(dtype, form, lambda *cells: fitted(dtype, function(*cells)), *parts)

    def integer_operation(self, a: Expression, b: Expression) -> Expression:
        dtype, bits = a.dtype, bits_of(a.dtype)
        popcount: Operations = {"T.popcount({})": lambda x: bin(x % 2**bits).count("1")}
        form, function = self.pick({**DIVISIONS, **OF_BITS, **SHIFTS, **popcount})
        if form in SHIFTS:
            b = applied(dtype, "({} & {})", operator.and_, b, self.constant(dtype, bits - 1))
        elif form in DIVISIONS:
            if 0 in b.values:
                b = self.constant(dtype, self.number(dtype, True))
            if -1 in b.values and np.iinfo(dtype).min in a.values:
                raise OverflowError
        parts = (a, b)[: form.count("{}")]
        return applied(dtype, form, lambda *cells: wrapped(dtype, function(*cells)), *parts)


def kernel_text(expressions: list[Expression], size: int, has_threads: bool) -> str:
    params = [f'in_{dtype}: T.Buffer(({ROWS}, {size}), "{dtype}")' for dtype in DTYPES]
    params += [f'out{k}: T.Buffer(({size},), "{e.dtype}")' for k, e in enumerate(expressions)]
    lines = ["@T.prim_func(s_tir=True)", f"def main({', '.join(params)}):"]
    if has_threads:
        lines.append(f'    for i in T.thread_binding({size}, thread="threadIdx.x"):')
    for k, expression in enumerate(expressions):
        if not has_threads:
            lines.append(f"    for i in T.vectorized({size}):")
        lines.append(f"        out{k}[i] = {expression.text}")
    return "\n".join(lines) + "\n"


def faults_of(tool: str, language: str, seed: int, folder: Path) -> list[str]:
    generator = Generator(seed)
    draw = generator.random.choice
    expressions = [generator.expression(draw(DTYPES), draw([1, 2, 3])) for _ in range(EXPRESSIONS)]
    (folder / "kernel.py").write_text(kernel_text(expressions, generator.size, language != "c"))
    command = [tool, "run", str(folder / "kernel.py"), "--lang", language, "-o", str(folder)]
    if language == "c":
        command += ["-t", draw(["llvm", "llvm -mcpu=x86-64-v3", "llvm -mcpu=x86-64-v4"])]
    for dtype, rows in generator.inputs.items():
        np.save(folder / f"{dtype}.npy", np.array(rows, dtype))
        command.append(f"--input=in_{dtype}={folder / dtype}.npy")
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode:
        return [run.stderr]
    faults = []
    for k, expression in enumerate(expressions):
        cells = zip(np.load(folder / f"out{k}.npy").tolist(), expression.values)
        wrong = [f"{got}, not {want} at {i}" for i, (got, want) in enumerate(cells) if got != want]
        faults += [f"{expression.text} is {first}" for first in wrong[:1]]
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tool")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=30, help=f"kernels of {EXPRESSIONS} each")
    parser.add_argument("--lang", choices=["c", "opencl", "cuda"], default="c")
    options = parser.parse_args()
    failed = 0
    for seed in range(options.seed, options.seed + options.count):
        with tempfile.TemporaryDirectory() as folder:
            faults = faults_of(options.tool, options.lang, seed, Path(folder))
        failed += bool(faults)
        for fault in faults:
            print(f"FAIL seed {seed}: {fault}")
    print(f"{options.count - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
