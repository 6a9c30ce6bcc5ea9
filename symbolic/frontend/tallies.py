"""Turn tallies into rewards.

A tally is opened by an assignment, then added to, and paid exactly once on every path: in a
`return`, or into another tally. It is paid at one rate, which no play can change. So each addition
can be paid, at that rate, as soon as it is made.
"""

from __future__ import annotations

from collections.abc import Collection, Set
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from symbolic.core import ir
from symbolic.core.ir import Const, Expr, Op, Var
from symbolic.frontend.builder import KEPT
from symbolic.frontend.liveness import Code, prepend, written

ZERO = Const(0)


def with_rewards(code: Code, parameters: Collection[str]) -> tuple[Code, tuple[str, ...]]:
    """Replace every tally by `Earn` instructions. Returns the new code and the tallies' names."""
    fixed = set(parameters) - set(map(written, code))
    tallies: list[str] = []
    searching = True
    while searching:
        searching = False
        for name in dict.fromkeys(filter(None, map(written, code))):
            if rewritten := _as_rewards(code, name, name in parameters, fixed):
                code, searching = rewritten, True
                tallies.append(name)
    return code, tuple(name for name in tallies if "#" not in name)


def _as_rewards(code: Code, name: str, given: bool, fixed: Set[str]) -> Code | None:
    """The code with `name` turned into rewards, or None if it is no tally."""
    readers = [here for here in code if name in ir.free_names(*ir.operands(here))]
    payment = next((here for here in readers if isinstance(here, ir.Earn | ir.Return)), None)
    if payment is None or name not in map(written, readers):
        return None
    paid = _split(payment.value, name, fixed)
    if paid is None:
        return None
    tally = _Tally(name, paid.rate, payment.line, fixed)
    rewritten, is_open, pending = list(code), {0: given}, [0]
    while pending:
        point = pending.pop()
        step = tally.step(code[point], is_open[point])
        if step is None:
            return None
        rewritten[point], open_after = step
        for after in ir.successors(code[point]):
            if after not in is_open:
                pending.append(after)
            if is_open.setdefault(after, open_after) != open_after:
                return None
    if given:
        rewritten = prepend(rewritten, KEPT, ZERO)
        rewritten[1] = tally.opening(rewritten[1], Var(name))
    return rewritten


@dataclass(frozen=True)
class _Rate:
    """A number, multiplied (`*`) or divided (`/`) by each factor in turn."""

    number: Fraction = Fraction(1)
    factors: tuple[tuple[str, Expr], ...] = ()

    def scaled(self, op: str, factor: Expr) -> _Rate:
        """Signs and numbers are gathered, so that `-c * t` and `0 - t * c` have one rate."""
        match factor:
            case Const(int() | Fraction() as value) if value:
                number = self.number * value if op == "*" else self.number / value
                return _Rate(number, self.factors)
            case Op("neg", (a,)):
                return _Rate(-self.number, self.factors).scaled(op, a)
            case Op("*", (a, b)):
                return self.scaled(op, a).scaled(op, b)
        return _Rate(self.number, (*self.factors, (op, factor)))

    def of(self, value: Expr) -> Expr:
        size = abs(self.number)
        if size != 1 and value != ZERO:
            value = _times(value, Const(size if size.denominator > 1 else int(size)))
        for op, factor in self.factors:
            value = _times(value, factor) if op == "*" else Op(op, (value, factor))
        return Op("neg", (value,)) if self.number < 0 and value != ZERO else value


def _times(value: Expr, factor: Expr) -> Expr:
    return factor if value == Const(1) else Op("*", (value, factor))


@dataclass(frozen=True)
class _Tally:
    name: str
    rate: _Rate
    rate_line: int
    fixed: Set[str]

    def step(self, here: ir.Instruction, is_open: bool) -> tuple[ir.Instruction, bool] | None:
        """An instruction without the tally, and whether the tally is open after it."""
        if self.name not in ir.free_names(*ir.operands(here)):
            if written(here) == self.name:
                opens = isinstance(here, ir.Assign) and not is_open
                return (self.opening(here, ir.operands(here)[0]), True) if opens else None
            return None if is_open and isinstance(here, ir.Return) else (here, is_open)
        if not is_open or not isinstance(here, ir.Assign | ir.Earn | ir.Return):
            return None
        parts = _split(here.value, self.name, self.fixed)
        if parts is None:
            return None
        if isinstance(here, ir.Assign):
            adds = here.name == self.name and parts.rate == _Rate()
            return (self.earning(here, parts.rest), True) if adds else None
        return (replace(here, value=parts.rest), False) if parts.rate == self.rate else None

    def opening(self, here: ir.Instruction, value: Expr) -> ir.Instruction:
        """A rate that fails, as `total / 0` does, fails here, so it lends its line."""
        blame_rate = self.rate.factors and isinstance(value, Const | Var)
        return self.earning(replace(here, line=self.rate_line) if blame_rate else here, value)

    def earning(self, here: ir.Instruction, value: Expr) -> ir.Instruction:
        reward, after = self.rate.of(value), ir.successors(here)[0]
        if reward == ZERO:
            return ir.Assign(here.line, "jump#", ZERO, after)
        return ir.Earn(here.line, reward, after)


class _Parts(NamedTuple):
    """The expression `rate * name + rest`."""

    rate: _Rate
    rest: Expr


def _split(expr: Expr, name: str, fixed: Set[str]) -> _Parts | None:
    """Parts that are free of `name`, where the rate reads only the fixed names."""
    match expr:
        case Var() if expr.name == name:
            return _Parts(_Rate(), ZERO)
        case Op("neg", (a,)):
            return _split(Op("*", (a, Const(-1))), name, fixed)
        case Op("+" | "-" as sign, (a, b)) if name not in ir.free_names(b):
            parts = _split(a, name, fixed)
            if parts and parts.rest == ZERO:
                return _Parts(parts.rate, b if sign == "+" else Op("neg", (b,)))
            return parts and _Parts(parts.rate, Op(sign, (parts.rest, b)))
        case Op("+" | "-" as sign, (a, b)) if name not in ir.free_names(a):
            return _split(Op("+", (b if sign == "+" else Op("neg", (b,)), a)), name, fixed)
        case Op("*" | "/" as op, (a, b)) if ir.free_names(b) <= fixed:
            if parts := _split(a, name, fixed):
                rest = ZERO if parts.rest == ZERO else Op(op, (parts.rest, b))
                return _Parts(parts.rate.scaled(op, b), rest)
        case Op("*", (a, b)) if ir.free_names(a) <= fixed:
            return _split(Op("*", (b, a)), name, fixed)
        case Op("if", (test, a, b)) if name not in ir.free_names(test):
            then, otherwise = _split(a, name, fixed), _split(b, name, fixed)
            if then and otherwise and then.rate == otherwise.rate:
                return _Parts(then.rate, Op("if", (test, then.rest, otherwise.rest)))
    return None
