"""Closed forms as transseries, while a size runs through one class of remainders."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, reduce
from math import inf, lcm
from operator import add, mul
from typing import TypeVar

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.polyhedra import Region
from symbolic.algebra.renewal import Visits
from symbolic.algebra.summation import closed_sum
from symbolic.algebra.visits import as_visits
from symbolic.asymptotics import poles, special_functions
from symbolic.asymptotics.signs import Signs, normal
from symbolic.asymptotics.transseries import ONE, UNIT, ZERO, Scale, Shallow, Term, Transseries
from symbolic.core.errors import Declined

MOST_UNROLLED = 40
LOGS = tuple(sympy.Dummy("log", positive=True) for _ in range(4))
"""The logarithm of the size, the logarithm of that, and so on."""
MOST_CLASSES = 24
T = TypeVar("T")


class Oscillates(Exception):
    """The formula depends on the remainder of the size by the `modulus`."""

    def __init__(self, modulus: int) -> None:
        self.modulus = modulus


class Unknown(sympy.Dummy):  # type: ignore[misc]
    """A number from 0 to 1 that varies with the size, as what a floor rounds away does."""


class Vanishing(Unknown):
    """One that tends to 0, at no known rate."""


class Rest(sympy.Function):  # type: ignore[misc]
    """What is at most a constant times its first argument. The others are the size, and a label."""


class Expander:
    """The size leaves the `remainder` by the `modulus`. With no modulus it need not be whole."""

    def __init__(
        self, size: Symbol, depth: int, signs: Signs, modulus: int = 1, remainder: int = 0
    ) -> None:
        self.size, self.depth, self.signs = size, depth, signs
        self.modulus, self.remainder = modulus, remainder
        self.log = LOGS[LOGS.index(size) + 1 if size in LOGS else 0]
        self.zero = Transseries(self)
        self._series: dict[Expr, Transseries] = {}
        self._orders: dict[tuple[Scale, Scale], int] = {}

    @cached_property
    def slower(self) -> Expander:
        """That of the coefficients, whose size is the logarithm."""
        if self.log == LOGS[-1]:
            raise Declined("its logarithms are nested too deeply")
        return Expander(self.log, self.depth, self.signs, modulus=0)

    def __call__(self, expr: Expr) -> Transseries:
        if expr not in self._series:
            self._series[expr] = self._expanded(expr)
        return self._series[expr]

    def written(self, term: Term) -> Expr:
        scale, coefficient = term
        value = coefficient * scale.growth(self.size) * self.size ** sympy.S(scale.power)
        return value.xreplace({self.log: sympy.log(self.size)})

    def dominant(self, expr: Expr) -> Expr:
        """The simplest formula whose ratio to this one tends to 1."""
        lead = self(expr).lead()
        return self.written((lead[0], self.dominant_part(lead[1]))) if lead else ZERO

    def dominant_part(self, coefficient: Expr) -> Expr:
        return self.slower.dominant(coefficient) if coefficient.has(self.log) else coefficient

    def limit(self, series: Transseries) -> Expr:
        if all(self._is_small(s) or self.is_zero(c) for s, c in series.terms):
            series.split()
            return ZERO
        scale, coefficient = next(term for term in series.terms if not self.is_zero(term[1]))
        if self.compare(scale, UNIT) > 0:
            return self.sign(coefficient) * sympy.oo
        if coefficient.has(self.log):
            return self.slower.limit(self.slower(coefficient))
        found = normal(coefficient.xreplace(dict.fromkeys(coefficient.atoms(Vanishing), ZERO)))
        if found.has(Unknown):
            raise Declined("it depends on what a floor rounds away")
        return found

    def _is_small(self, scale: Scale) -> bool:
        return self.compare(scale, UNIT) < 0

    def holds(self, test: sympy.Basic) -> bool:
        """At all large sizes."""
        if isinstance(test, sympy.Rel):
            return bool(test.func(self(test.lhs - test.rhs).sign(), 0))
        return bool(test.func(*map(self.holds, test.args))) if test.args else bool(test)

    def compare(self, left: Scale, right: Scale) -> int:
        if left.base is right.base and left.rest is right.rest:
            return (left.power > right.power) - (left.power < right.power)
        if (left, right) not in self._orders:
            self._orders[left, right] = self._compared(left, right)
        return self._orders[left, right]

    def _compared(self, left: Scale, right: Scale) -> int:
        rest, log = left.rest - right.rest, sympy.log(self.size)
        if rest == 0 and (order := self.signs.of(normal(left.base - right.base))):
            return order
        gap = rest + self.size * sympy.log(left.base / right.base) if rest != 0 else ZERO
        if -inf in (left.power, right.power):
            lead = self(gap).lead()
            if lead and self.compare(lead[0], UNIT) > 0:
                return self.sign(lead[1])
            return (left.power > right.power) - (left.power < right.power)
        return self(gap + sympy.S(left.power - right.power) * log).sign()

    def sign(self, coefficient: Expr) -> int:
        if coefficient.has(self.log):
            return self.slower(coefficient).sign()
        return self.signs.of(coefficient)

    def is_zero(self, coefficient: Expr) -> bool:
        """One with symbols is in its normal form, and counts as 0 only if it is so written."""
        if coefficient.free_symbols or coefficient.is_Rational:
            return bool(coefficient == 0)
        return self.signs.at_sample(coefficient) == 0

    def exponential(self, large: Iterable[Term]) -> Term:
        """The exponential of terms that do not tend to 0."""
        power, base, rest, factor = Fraction(0), ONE, ZERO, ONE
        for scale, coefficient in large:
            if not scale.is_power or (scale != UNIT and coefficient.has(Unknown)):
                raise Declined("it has an exponent that grows too fast, or that is rounded")
            steady, varying = sympy.expand(coefficient).as_independent(self.log, as_Add=True)
            if scale == UNIT:
                slope = varying.coeff(self.log)
                slope = ZERO if slope.has(self.log) else slope
                slow = sympy.expand(varying - slope * self.log)
                if slope.has(Unknown) or (
                    slow != 0 and self.slower.limit(self.slower(slow / self.log)) != 0
                ):
                    raise Declined("it has an exponent that is a power of a logarithm")
                whole, symbolic = slope.as_coeff_Add(rational=True)
                power += Fraction(int(whole.p), int(whole.q))
                rest += symbolic * sympy.log(self.size)
                factor = sympy.exp(steady + slow)
            else:
                is_linear = scale.power == 1
                base = normal(sympy.exp(steady)) if is_linear else base
                rest += self.written((scale, varying if is_linear else coefficient))
        return Scale(power, base, sympy.expand(rest)), factor

    def residue(self, modulus: int) -> int:
        """The remainder of the size. The caller must split the class if that is not fixed."""
        if not self.modulus:
            raise Declined("it is periodic in a size that need not be whole")
        if self.modulus % modulus:
            raise Oscillates(lcm(self.modulus, modulus))
        return self.remainder % modulus

    def constant(self, expr: Expr) -> Expr | None:
        """The value that the formula has at all large sizes, if it has one."""
        series = self(expr)
        steady = all(s == UNIT and not c.has(self.log, Unknown) for s, c in series.terms)
        return sympy.Add(*(c for _, c in series.terms)) if steady and not series.error else None

    def _expanded(self, expr: Expr) -> Transseries:
        if expr.is_infinite or expr is sympy.nan:
            raise Declined("it is not finite")
        if isinstance(expr, Rest):
            return self.zero.like((), self(expr.args[0]).bound)
        if not expr.has(self.size, Unknown) or isinstance(expr, Unknown):
            return self.zero.of(expr)
        if expr == self.size:
            return self.zero.like([(Scale(Fraction(1)), ONE)])
        match expr:
            case sympy.Add() | sympy.Mul():
                return reduce(add if expr.is_Add else mul, map(self, expr.args))
            case sympy.Pow(base=base, exp=exponent):
                return self._power(base, exponent)
            case sympy.exp() | sympy.log():
                inner = self(expr.args[0])
                return inner.log() if isinstance(expr, sympy.log) else inner.exp()
            case sympy.Piecewise():
                return self(next((x for x, test in expr.args if self.holds(test)), sympy.nan))
            case sympy.Abs():
                return self(expr.args[0]) * self(expr.args[0]).sign()
            case sympy.Max() | sympy.Min():
                wanted = 1 if isinstance(expr, sympy.Max) else -1
                return self(
                    reduce(lambda a, b: a if self(a - b).sign() == wanted else b, expr.args)
                )
            case sympy.floor():
                return self._floor(expr.args[0])
            case sympy.ceiling():
                return -self._floor(-expr.args[0])
            case sympy.Mod(args=(top, bottom)):
                return self(top) - self(bottom) * self._floor(top / bottom)
            case sympy.Sum() | sympy.Product():
                read = as_visits(expr)
                return self(read if read != expr else self._unrolled(expr))
            case sympy.RootSum():
                return poles.of_root_sum(self, expr)
            case Visits():
                return poles.of_visits(self, expr)
        return special_functions.expanded(self, expr)

    def _power(self, base: Expr, exponent: Expr) -> Transseries:
        if exponent.is_Rational:
            raised: Transseries = self(base) ** exponent
            return raised
        sign = self(base).sign()
        if sign == 0 and self(exponent).sign() > 0:
            return self.zero
        found = (self(exponent) * (self(base) * sign).log()).exp()
        return found if sign > 0 else found * (-1) ** self._whole(self(exponent), 2)

    def _whole(self, series: Transseries, modulus: int) -> Expr:
        """The remainder of a polynomial in the size with rational coefficients."""
        terms = series.terms
        if series.error or not all(_is_monomial(*term) for term in terms):
            raise Declined("the sign of a power is not known")
        at = self.residue(modulus * lcm(*(int(c.q) for s, c in terms if s.power)))
        return sympy.Add(*(c * at ** int(s.power) for s, c in terms)) % modulus

    def _floor(self, expr: Expr) -> Transseries:
        large, small = self(expr).split()
        if not self.modulus or not all(_is_monomial(*term) for term in large):
            return self(expr) - Unknown("rounding")
        polynomial = self.zero.like(large)
        part = self._whole(polynomial, 1)
        return polynomial - small.of(part + int(part == 0 and small.sign() < 0))

    def _unrolled(self, expr: sympy.Sum | sympy.Product) -> Expr:
        *inner, (index, first, last) = expr.limits
        term = expr.func(expr.function, *inner) if inner else expr.function
        count, adds = self.constant(last - first + 1), isinstance(expr, sympy.Sum)
        if count is not None and count.is_Integer and 0 <= count <= MOST_UNROLLED:
            return (sympy.Add if adds else sympy.Mul)(
                *(term.subs(index, first + i) for i in range(count))
            )
        if adds and term.is_polynomial(index) and self(last - first + 1).sign() >= 0:
            return closed_sum(term, index, first, last, Region())
        raise Declined("it has a sum or a product of many terms, with no closed form")


def _is_monomial(scale: Scale, coefficient: Expr) -> bool:
    return bool(
        scale.is_power and scale.power >= 0 and scale.power % 1 == 0 and coefficient.is_Rational
    )


def classes(
    work: Callable[[Expander], T], size: Symbol, signs: Signs, depths: Iterable[int]
) -> list[tuple[sympy.Basic, T]]:
    """What the work gives on each class of remainders, at the first depth that is not `Shallow`."""
    modulus, depths = int(bool(size.is_integer)), tuple(depths)

    def deepened(remainder: int) -> T:
        for depth in depths[:-1]:
            with suppress(Shallow):
                return work(Expander(size, depth, signs, modulus, remainder))
        return work(Expander(size, depths[-1], signs, modulus, remainder))

    while modulus <= MOST_CLASSES:
        try:
            if modulus <= 1:
                return [(sympy.true, deepened(0))]
            return [(sympy.Eq(size % modulus, r), deepened(r)) for r in range(modulus)]
        except Oscillates as split:
            modulus = split.modulus
    raise Declined(f"it oscillates, with a period of {modulus} or more")
