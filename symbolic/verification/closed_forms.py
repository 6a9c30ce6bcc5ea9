"""A game's closed forms, for the sizes that its solver cannot reach."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy
from flint import arb, fmpq

from symbolic.algebra.balls import Number, rational
from symbolic.core.budget import attempting
from symbolic.core.errors import BadInput, Declined, NoAnswer
from symbolic.core.ir import Program, Value
from symbolic.core.numbers import whole_if_possible
from symbolic.engine import allowances
from symbolic.engine.facts import Answer
from symbolic.methods.formulas import derive_formulas
from symbolic.verification.arithmetic import (
    FUNCTIONS,
    MOST_TERMS,
    Undefined,
    charged,
    power,
    whole,
)

MOST_DERIVATIONS = 6
Point = Mapping[sympy.Basic, Number]


class ClosedForms:
    """Each derivation covers a range of sizes around one. `marks` are the numbers in the rules."""

    def __init__(
        self, program: Program, values: Mapping[str, Value], symbol: str, marks: Sequence[int]
    ) -> None:
        self.program, self.values, self.symbol, self.marks = program, values, symbol, marks
        self.found: list[Answer] = []
        self._tried: set[Fraction] = set()
        self._barren: set[int] = set()
        """The stretches between marks in which no formula was found."""

    def around(self, size: Fraction) -> Answer | None:
        """A derivation whose conditions this size meets. A guess is none."""
        given = self.values[self.symbol]
        if isinstance(given, int) and size.denominator != 1:
            return None
        for sample in (Fraction(given), size):
            if not any(_covers(each, size) for each in self.found):
                self._derive(sample)
        return next((each for each in self.found if _covers(each, size)), None)

    def _derive(self, size: Fraction) -> None:
        stretch = bisect_left(self.marks, size)
        if size in self._tried or stretch in self._barren or len(self._tried) == MOST_DERIVATIONS:
            return
        self._tried.add(size)
        values = {**self.values, self.symbol: whole_if_possible(size)}
        with suppress(NoAnswer, BadInput), attempting(allowances.CLAIM_FORMULAS):
            found = derive_formulas(self.program, values, (self.symbol,))
            is_guess = any(fact.guessed for fact in found.facts.values())
            same_sort = isinstance(values[self.symbol], int) == isinstance(
                self.values[self.symbol], int
            )
            if same_sort and not is_guess:
                self.found.append(found)
                return
        self._barren.add(stretch)

    def value(self, quantity: str, size: Fraction, payoff: Fraction | None) -> Number:
        found = self.around(size)
        fact = found.facts.get(quantity) if found else None
        if found is None or fact is None or not _are_met(fact.where, found, size):
            raise Declined("no formula covers this size")
        point = _point(found, size)
        if payoff is not None:
            point[found.setting.argument] = rational(payoff)
        number = _number(sympy.S(fact.everywhere), point)
        if quantity == "mean" and isinstance(number, arb) and abs(number) == arb.pos_inf():
            raise Undefined
        return number

    def conditions(self) -> list[sympy.Basic]:
        """All that the formulas found so far suppose, or make an exception for."""
        facts = [fact for each in self.found for fact in each.facts.values()]
        return list(dict.fromkeys(c for f in facts for c in (*f.where, *dict(f.exceptions))))


def _point(found: Answer, size: Fraction) -> dict[sympy.Basic, Number]:
    return dict.fromkeys(found.setting.witness, rational(size))


def _covers(found: Answer, size: Fraction) -> bool:
    return _are_met(next(iter(found.facts.values())).where, found, size)


def _are_met(conditions: Sequence[sympy.Basic], found: Answer, size: Fraction) -> bool:
    try:
        return all(_truth(each, _point(found, size)) for each in conditions)
    except (Declined, Undefined):
        return False


def _truth(test: Any, point: Point) -> bool:
    if test in (sympy.true, sympy.false):
        return bool(test)
    if isinstance(test, sympy.And | sympy.Or):
        combine = all if isinstance(test, sympy.And) else any
        return combine(_truth(part, point) for part in test.args)
    if not isinstance(test, sympy.Rel):
        return bool(test.func(*(_truth(part, point) for part in test.args)))
    gap = _number(test.lhs, point) - _number(test.rhs, point)
    if not (gap < 0 or gap > 0 or gap == 0):
        raise Declined("a condition is too close to decide")
    return bool(test.func(int(gap > 0) - int(gap < 0), 0))


def _number(expr: Any, point: Point) -> Number:
    """In balls where fractions would be long, which is what sympy's own substitution lacks."""
    if expr in point:
        return point[expr]
    if expr.is_Rational:
        return fmpq(int(expr.p), int(expr.q))
    if isinstance(expr, sympy.Piecewise):
        case = next((value for value, test in expr.args if _truth(test, point)), sympy.nan)
        return _number(case, point)
    if isinstance(expr, sympy.Sum | sympy.Product):
        return _repeated(expr, point)
    constants = {sympy.pi: arb.pi, sympy.E: arb.const_e, sympy.oo: arb.pos_inf}
    if expr in constants:
        return constants[expr]()
    name, args = expr.func.__name__.lower(), [_number(arg, point) for arg in expr.args]
    match name, args:
        case "add" | "mul", _:
            return reduce(lambda a, b: charged(a + b if name == "add" else a * b), args)
        case "pow", [base, exponent]:
            return charged(power(base, exponent))
        case "mod", [top, bottom]:
            return top - bottom * FUNCTIONS["floor"](FUNCTIONS["rational"](top, bottom))
        case "harmonic", [last, order]:
            return arb(order).zeta() - arb(order).zeta(arb(last + 1))
        case _, [_, *_] if name in FUNCTIONS:
            return charged(FUNCTIONS[name](*args))
    raise Declined(f"`{name}` cannot be worked out in balls")


def _repeated(expr: Any, point: Point) -> Number:
    *inner, (index, low, high) = expr.limits
    body = expr.func(expr.function, *inner) if inner else expr.function
    first, last = whole(_number(low, point)), whole(_number(high, point))
    if first is None or last is None or not -1 <= last - first < MOST_TERMS:
        raise Declined("a sum has too many terms")
    adds = isinstance(expr, sympy.Sum)
    parts = (_number(body, {**point, index: fmpq(at)}) for at in range(first, last + 1))
    return reduce(lambda a, b: charged(a + b if adds else a * b), parts, fmpq(int(not adds)))
