"""Decide a claim at one point: exactly, or with balls at rising precision."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from itertools import pairwise
from typing import Any

from flint import arb, fmpq

from symbolic.algebra.ball_arithmetic import (
    CONSTANTS,
    FUNCTIONS,
    MOST_TERMS,
    OPERATIONS,
    Undefined,
    charged,
    moderate,
    whole,
)
from symbolic.algebra.balls import (
    GUARD_BITS,
    Number,
    bits_for,
    fraction,
    magnitude,
    precision,
    rational,
)
from symbolic.core.budget import attempting
from symbolic.core.errors import Declined
from symbolic.engine import allowances
from symbolic.model.constants import whole_marks
from symbolic.verification.landmarks import BEYOND, claim_constants, onset
from symbolic.verification.limits import NoLimit, Unreadable, read_limit
from symbolic.verification.parsing import CHANCES, MOMENTS, REPEATS, Claim
from symbolic.verification.quantities import Quantities

Names = Mapping[str, fmpq]

SPARE_DIGITS = 10
SIGNS = {
    ast.Eq: {0},
    ast.NotEq: {-1, 1},
    ast.Lt: {-1},
    ast.LtE: {-1, 0},
    ast.Gt: {1},
    ast.GtE: {0, 1},
}
"""The signs of left - right that satisfy each relation."""


class TooWide(Exception):
    """The balls are too wide to tell."""


@dataclass(frozen=True)
class Comparison:
    """`holds` is None if it could not be decided. `sides` are those of the last comparison.

    If a limit has `no_limit`, they are the limits of two subsequences instead. If one could not be
    read, `unreadable` says why.
    """

    holds: bool | None
    exact: bool
    sides: tuple[Number, Number] | None
    no_limit: bool = False
    unreadable: str = ""

    @property
    def digits(self) -> int:
        """To how many the sides are known to agree."""
        if self.sides is None or not (gap := _relative_gap(*self.sides)).is_finite():
            return 0
        return max(0, -magnitude(gap) * 3 // 10)


class Judge:
    """Two sides count as equal if they agree to `digits` digits. Any gap that is seen is real."""

    def __init__(
        self, claim: Claim, values: Mapping[str, Fraction], game: Quantities, digits: int
    ) -> None:
        self.claim, self.game, self.digits = claim, game, digits
        self.names = {name: rational(value) for name, value in values.items()}
        self.constant = cache(self._constant)
        self.limits: dict[object, arb] = {}

    def __call__(self, point: Mapping[str, Fraction]) -> Comparison:
        names = self.names | {name: rational(value) for name, value in point.items()}
        size_digits = max(number.height_bits() for number in names.values()) * 3 // 10
        first = self.digits + SPARE_DIGITS
        for working in (first, 2 * (first + size_digits), 4 * (first + 2 * size_digits)):
            judging = _Judging(self, working)
            try:
                with precision(bits_for(working) + GUARD_BITS):
                    holds = judging.statement(self.claim.tree, names, True)
            except TooWide:
                continue
            except NoLimit as split:
                return Comparison(False, False, (split.args[0], split.args[1]), no_limit=True)
            except Unreadable as reason:
                return Comparison(None, False, None, unreadable=str(reason))
            if holds or not judging.took_for_equal:
                return Comparison(holds, judging.exact, judging.sides)
        return Comparison(None, False, judging.sides)

    def constants(self, part: ast.AST) -> set[Fraction]:
        """Those of the rules, and of this part of the claim."""
        return self.game.constants | claim_constants(part, self.claim.symbol, self.constant)

    def _constant(self, node: ast.AST) -> Number | None:
        """The value of a number in the claim that depends on neither the size nor the game."""
        kinds = ast.Constant | ast.Name | ast.BinOp | ast.UnaryOp | ast.Call
        if not isinstance(node, kinds) or isinstance(getattr(node, "op", None), ast.Not):
            return None
        used = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
        called = {part.func.id for part in ast.walk(node) if isinstance(part, ast.Call)}  # type: ignore[attr-defined]
        fixed = {*self.names, *CONSTANTS} - {self.claim.symbol}
        if not used - called <= fixed or any(name.lower() not in FUNCTIONS for name in called):
            return None
        working = self.digits + SPARE_DIGITS
        try:
            with precision(bits_for(working)), attempting(allowances.CLAIM_SIZE):
                return _Judging(self, working).number(node, self.names)
        except Declined:
            return rational(BEYOND)
        except (Undefined, TooWide):
            return None


class _Judging:
    def __init__(self, judge: Judge, working: int) -> None:
        self.judge, self.digits, self.working = judge, judge.digits, working
        self.exact = True
        self.took_for_equal = False
        """Whether a near tie was read as a tie where that could count against the claim."""
        self.sides: tuple[Number, Number] | None = None
        self.terms = 0

    def statement(self, node: Any, names: Names, asserted: bool) -> bool:
        """A part is `asserted` if it is under no `not`, and is no test of an `if`."""
        if isinstance(node, ast.UnaryOp):
            return not self.statement(node.operand, names, False)
        if isinstance(node, ast.BoolOp):
            combine = all if isinstance(node.op, ast.And) else any
            return combine(self.statement(value, names, asserted) for value in node.values)
        sides = pairwise(self.number(side, names) for side in (node.left, *node.comparators))
        pairs = zip(node.ops, sides, strict=True)
        return all(self.compare(SIGNS[type(op)], *two, asserted) for op, two in pairs)

    def compare(self, signs: set[int], left: Number, right: Number, asserted: bool) -> bool:
        self.sides = left, right
        self.exact &= isinstance(left, fmpq) and isinstance(right, fmpq)
        if left < right or left > right or left == right:
            return int(left > right) - int(left < right) in signs
        if 0 in signs and _relative_gap(left, right) <= arb(10) ** -self.digits:
            self.took_for_equal |= not asserted
            return True
        raise TooWide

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
            return _finite(charged(OPERATIONS[type(node.op)](*sides)), *sides)
        if isinstance(node, ast.IfExp):
            return self.number(
                node.body if self.statement(node.test, names, False) else node.orelse, names
            )
        return self.call(node.func.id, node.args, names)

    def call(self, name: str, args: list[Any], names: Names) -> Number:
        if name in REPEATS:
            return self.repeat(name, args, names)
        if name == "limit":
            return self.limit(args[0], names)
        values = [self.number(arg, names) for arg in args]
        if name not in (*MOMENTS, *CHANCES, "moment"):
            return _finite(charged(FUNCTIONS[name.lower()](*values)), *values)
        *point, size = values
        if not isinstance(moderate(size), fmpq):
            raise Undefined
        if name == "moment":
            order = int(args[0].value)
            return _finite(self.judge.game.moment(order, fraction(size), self.working))
        ask = partial(self.judge.game.number, size=fraction(size), digits=self.working)
        return _chance(ask, name, moderate(point[0])) if point else _finite(ask(name))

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
            total = charged(total + value if name == "sum" else total * value)
        return total

    def limit(self, body: Any, names: Names) -> Number:
        judge, symbol = self.judge, self.judge.claim.symbol
        key = (body, self.working, *(item for item in names.items() if item[0] != symbol))
        if key not in judge.limits:
            start = onset(body, symbol, judge.constant)
            start = start and max([start, *judge.game.forms.marks])
            marks = whole_marks(judge.constants(body))
            terms = partial(self.term, body, names)
            judge.limits[key] = read_limit(terms, start, marks, self.working)
        return judge.limits[key]

    def term(self, body: Any, names: Names, size: int) -> arb:
        """The body at one size, with more digits if they cancel."""
        value = arb(0, arb.pos_inf())
        for extra in (0, size.bit_length() // 3, size.bit_length()):
            inner = _Judging(self.judge, self.working + extra)
            with precision(bits_for(inner.working) + size.bit_length()):
                value = arb(inner.number(body, {**names, self.judge.claim.symbol: fmpq(size)}))
            if inner.took_for_equal:
                raise TooWide
            if value.rad() <= max(value.abs_lower(), 1) * arb(10) ** (3 - self.working):
                break
        return value


def _relative_gap(left: Number, right: Number) -> arb:
    scale = max(arb(side).abs_lower() for side in (left, right))
    return abs(arb(left) - right) / (1 if scale.is_zero() else scale)


def _finite(result: Number, *args: Number) -> Number:
    """A ball that has lost all meaning needs more precision, unless infinity went into it."""
    if isinstance(result, fmpq) or result.is_finite() or result.is_exact():
        return result
    raise TooWide if all(arb(arg).is_finite() for arg in args) else Undefined


def _chance(ask: Callable[..., Number], name: str, point: Number) -> Number:
    if isinstance(point, fmpq):
        return ask(name, payoff=fraction(point))
    ends = [fraction(end.fmpq()) for end in (point.lower(), point.upper())]
    low, high = (ask("cdf", payoff=end) for end in ends)
    if name == "pmf":
        mass = ask("pmf", payoff=ends[0])
        if ends[0] == ends[1]:
            return mass
        low, high = fmpq(0), high - low + mass
    return low if low == high else arb(low).union(arb(high))
