"""Decide a claim at one point: exactly, or with balls at rising precision."""

from __future__ import annotations

import ast
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any

from flint import arb, fmpq

from symbolic.algebra.balls import (
    GUARD_BITS,
    Number,
    around_zero,
    ball,
    bits_for,
    fraction,
    precision,
    rational,
)
from symbolic.algebra.bounds import Amount, Bounds
from symbolic.core.budget import spend
from symbolic.core.errors import Declined
from symbolic.engine.solved import Infinite, Solved
from symbolic.verification.arithmetic import (
    CONSTANTS,
    FUNCTIONS,
    OPERATIONS,
    Undefined,
    moderate,
    shortened,
    whole,
)
from symbolic.verification.parsing import CHANCES, MOMENTS, REPEATS, Claim

Solver = Callable[[Fraction, int], Solved]
"""The game at a size, to so many digits. It raises `Undefined` or `Declined`."""
Names = Mapping[str, fmpq]

SPARE_DIGITS = 10
MOST_TERMS = 5000
"""Of all the sums and products in a claim, at one point."""
LIMIT_DECADES = 6
"""A limit is first read at the size with this many digits for each digit wanted."""
SMALL_LIMIT_SIZES = (4096, 256, 64, 16)
LIMIT_SAFETY = 4
SIGNS = {
    ast.Eq: {0},
    ast.NotEq: {-1, 1},
    ast.Lt: {-1},
    ast.LtE: {-1, 0},
    ast.Gt: {1},
    ast.GtE: {0, 1},
}
"""The signs of left - right that satisfy each relation."""


class Undecided(Exception):
    """The balls are too wide to tell."""


@dataclass(frozen=True)
class Outcome:
    """`holds` is None if it could not be decided. `sides` are those of the last comparison."""

    holds: bool | None
    exact: bool
    sides: tuple[Number, Number] | None


def judge(claim: Claim, names: Names, solver: Solver, digits: int) -> Outcome:
    """Two sides count as equal if they agree to `digits` digits. Any gap that is seen is real."""
    size_digits = max(number.height_bits() for number in names.values()) * 3 // 10
    first = digits + SPARE_DIGITS
    for working in (first, 2 * (first + size_digits), 4 * (first + 2 * size_digits)):
        judging = _Judging(claim, solver, digits, working)
        try:
            with precision(bits_for(working) + GUARD_BITS):
                holds = judging.statement(claim.tree, names)
        except Undecided:
            continue
        return Outcome(holds, judging.exact, judging.sides)
    return Outcome(None, False, judging.sides)


class _Judging:
    def __init__(self, claim: Claim, solver: Solver, digits: int, working: int) -> None:
        self.claim, self.solver, self.digits, self.working = claim, solver, digits, working
        self.exact = True
        self.sides: tuple[Number, Number] | None = None
        self.terms = 0

    def statement(self, node: Any, names: Names) -> bool:
        if isinstance(node, ast.UnaryOp):
            return not self.statement(node.operand, names)
        if isinstance(node, ast.BoolOp):
            combine = all if isinstance(node.op, ast.And) else any
            return combine(self.statement(value, names) for value in node.values)
        sides = pairwise(self.number(side, names) for side in (node.left, *node.comparators))
        return all(
            self.compare(SIGNS[type(op)], *two) for op, two in zip(node.ops, sides, strict=True)
        )

    def compare(self, signs: set[int], left: Number, right: Number) -> bool:
        self.sides = left, right
        self.exact &= isinstance(left, fmpq) and isinstance(right, fmpq)
        if left < right or left > right or left == right:
            return int(left > right) - int(left < right) in signs
        scale = max(arb(side).abs_lower() for side in (left, right)) or arb(1)
        if 0 in signs and abs(left - right) <= scale * arb(10) ** -self.digits:
            return True
        raise Undecided

    def number(self, node: Any, names: Names) -> Number:
        if isinstance(node, ast.Constant):
            return rational(Fraction(node.value))  # type: ignore[arg-type]
        if isinstance(node, ast.Name):
            return names[node.id] if node.id in names else CONSTANTS[node.id]()
        if isinstance(node, ast.UnaryOp):
            value = self.number(node.operand, names)
            return -value if isinstance(node.op, ast.USub) else value
        if isinstance(node, ast.BinOp):
            sides = self.number(node.left, names), self.number(node.right, names)
            return _finite(shortened(OPERATIONS[type(node.op)](*sides)), *sides)
        if isinstance(node, ast.IfExp):
            return self.number(
                node.body if self.statement(node.test, names) else node.orelse, names
            )
        return self.call(node.func.id, node.args, names)

    def call(self, name: str, args: list[Any], names: Names) -> Number:
        if name in REPEATS:
            return self.repeat(name, args, names)
        if name == "limit":
            return self.limit(args[0], names)
        values = [self.number(arg, names) for arg in args]
        spend("arithmetic", self.working / 4)
        if name not in (*MOMENTS, *CHANCES):
            return _finite(FUNCTIONS[name.lower()](*values), *values)
        *point, size = values
        if not isinstance(moderate(size), fmpq):
            raise Undefined
        solved = self.solver(fraction(size), self.working)
        if name in CHANCES:
            return _chance(solved, name, moderate(point[0]))
        try:
            return _number(solved.value if name == "mean" else solved.variance())
        except Infinite:
            if name == "mean":
                raise
            return arb.pos_inf()

    def repeat(self, name: str, args: list[Any], names: Names) -> Number:
        index, term = args[0].id, args[3]
        first, end = (whole(self.number(arg, names)) for arg in args[1:3])
        if first is None or end is None:
            raise Undefined
        self.terms += max(end - first, 0)
        if self.terms > MOST_TERMS:
            raise Declined("the sums have too many terms")
        total: Number = fmpq(name == "prod")
        for at in range(first, end):
            value = self.number(term, {**names, index: fmpq(at)})
            total = shortened(total + value if name == "sum" else total * value)
        return total

    def limit(self, body: Any, names: Names) -> Number:
        """The value at a large size, widened by how far it has moved since that size's root.

        This is a test, not a bound: nothing keeps the values from moving again later.
        """
        for size in (10 ** (LIMIT_DECADES * self.working), *SMALL_LIMIT_SIZES):
            try:
                late, early = (self.settled(body, names, at) for at in (size, math.isqrt(size)))
            except Declined:
                continue
            if abs(late) > abs(early) * 10**self.digits > 10**self.digits:
                return arb.pos_inf() if late > 0 else arb.neg_inf()
            return late + around_zero(LIMIT_SAFETY * (late - early))
        raise Declined("no large size is within reach")

    def settled(self, body: Any, names: Names, size: int) -> arb:
        """The body at one size, with more digits if they cancel."""
        for extra in (0, size.bit_length() // 3, size.bit_length()):
            inner = _Judging(self.claim, self.solver, self.digits, self.working + extra)
            with precision(bits_for(inner.working) + size.bit_length()):
                value = arb(inner.number(body, {**names, self.claim.symbol: fmpq(size)}))
            if value.rad() <= max(value.abs_lower(), 1) * arb(10) ** -(self.digits + 2):
                break
        return value


def _finite(result: Number, *args: Number) -> Number:
    """A ball that has lost all meaning needs more precision, unless infinity went into it."""
    if isinstance(result, fmpq) or result.is_finite() or result.is_exact():
        return result
    raise Undecided if all(arb(arg).is_finite() for arg in args) else Undefined


def _number(value: Amount) -> Number:
    return ball(value) if isinstance(value, Bounds) else rational(value)


def _chance(solved: Solved, name: str, point: Number) -> Number:
    if isinstance(point, fmpq):
        return _number(solved.at(fraction(point))[CHANCES.index(name)])
    (mass, below), (_, above) = (
        map(_number, solved.at(fraction(end.fmpq()))) for end in (point.lower(), point.upper())
    )
    low, high = (below, above) if name == "cdf" else (fmpq(0), above - below + mass)
    return low if low == high else arb(low).union(arb(high))
