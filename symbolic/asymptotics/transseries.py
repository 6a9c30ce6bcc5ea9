"""Sums of terms of falling size in n, each a coefficient times bⁿ·exp(…)·n^p, with their error.

A coefficient is exact, and may hold log n: it only has to stay between every power of n and its
inverse. So a coefficient is itself expanded, in log n, when its sign or its limit is asked for.
Every operation carries the error along, and so what comes out is true however few terms are kept.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cmp_to_key
from math import inf
from typing import NamedTuple, Protocol

import sympy
from sympy import Expr, Symbol

from symbolic.asymptotics.signs import Signs, normal
from symbolic.core.budget import spend
from symbolic.core.errors import Declined

ONE, ZERO = sympy.S.One, sympy.S.Zero


class Shallow(Declined):
    """All the terms that were kept have cancelled. More may tell."""

    def __init__(self) -> None:
        super().__init__("its first terms cancel, as far as they were taken")


class Scale(NamedTuple):
    """baseⁿ·exp(rest)·n^power. The power -inf stands for what is below every power."""

    power: Fraction | float = Fraction(0)
    base: Expr = ONE
    rest: Expr = ZERO

    @property
    def is_power(self) -> bool:
        return self.base is ONE and self.rest is ZERO

    def times(self, other: Scale) -> Scale:
        power = self.power + other.power
        if other.is_power:
            return Scale(power, self.base, self.rest)
        return Scale(power, normal(self.base * other.base), sympy.expand(self.rest + other.rest))

    def growth(self, size: Symbol) -> Expr:
        """All but the power."""
        return self.base**size * sympy.exp(self.rest)


UNIT, NEGLIGIBLE = Scale(), Scale(-inf)
Term = tuple[Scale, Expr]


class Growth(Protocol):
    """What the series of one size share. None keeps more than `depth` terms."""

    size: Symbol
    log: Symbol
    depth: int
    signs: Signs

    def compare(self, left: Scale, right: Scale) -> int: ...

    def sign(self, coefficient: Expr) -> int: ...

    def is_zero(self, coefficient: Expr) -> bool: ...

    def exponential(self, large: Iterable[Term]) -> Term: ...


@dataclass(frozen=True)
class Transseries:
    """The error is O(error·n^ε) for every ε > 0. There is none if `error` is None."""

    growth: Growth
    terms: tuple[Term, ...] = ()
    error: Scale | None = None

    def like(self, terms: Iterable[Term], *errors: Scale | None) -> Transseries:
        compare, sums = self.growth.compare, defaultdict(list)
        key = cmp_to_key(compare)
        error = max((each for each in errors if each is not None), key=key, default=None)
        for scale, coefficient in terms:
            sums[scale].append(coefficient)
        kept: list[Term] = []
        for scale in sorted(sums, key=key, reverse=True):
            if error is not None and compare(scale, error) <= 0:
                break
            parts = sums[scale]
            if kept and not scale.is_power and compare(scale, kept[-1][0]) == 0:
                parts.append(kept.pop()[1])
            if (total := normal(sympy.Add(*parts))) != 0:
                if len(kept) == self.growth.depth:
                    error = scale
                    break
                kept.append((scale, total))
        return Transseries(self.growth, tuple(kept), error)

    def of(self, value: Transseries | Expr | int) -> Transseries:
        return value if isinstance(value, Transseries) else self.like([(UNIT, sympy.S(value))])

    def __add__(self, value: Transseries | Expr | int) -> Transseries:
        other = self.of(value)
        return self.like((*self.terms, *other.terms), self.error, other.error)

    def __neg__(self) -> Transseries:
        return Transseries(self.growth, tuple((s, -c) for s, c in self.terms), self.error)

    def __sub__(self, value: Transseries | Expr | int) -> Transseries:
        return self + -self.of(value)

    def __mul__(self, value: Transseries | Expr | int) -> Transseries:
        other, compare = self.of(value), self.growth.compare
        pairs = ((self.error, other.bound), (other.error, self.bound))
        errors = [a.times(b) for a, b in pairs if a is not None and b is not None]
        error = max(errors, key=cmp_to_key(compare), default=None)
        terms = []
        for mine, left in self.terms:
            for theirs, right in other.terms:
                scale = mine.times(theirs)
                if error is not None and compare(scale, error) <= 0:
                    break
                terms.append((scale, left * right))
        spend("algebra", len(terms) / 4)
        return self.like(terms, error)

    def __truediv__(self, other: Transseries) -> Transseries:
        return self * other**-1

    def __pow__(self, exponent: sympy.Rational | int) -> Transseries:
        exponent = sympy.S(exponent)
        if exponent.is_Integer and (times := int(exponent)) >= 0:
            if times <= 1:
                return self if times else self.of(1)
            half = self ** (times // 2)
            return half * half * self ** (times % 2)
        (scale, lead), rest = self.factored()
        if not exponent.is_Integer and self.growth.sign(lead) < 0:
            raise Declined("it takes a root of a negative number")
        return self._raised((scale, lead), exponent) * rest.composed(
            lambda k: sympy.binomial(exponent, k)
        )

    @property
    def bound(self) -> Scale | None:
        """The scale of the whole, or None if it is exactly 0."""
        return self.terms[0][0] if self.terms else self.error

    def lead(self) -> Term | None:
        """The first term, whose coefficient is not 0. None if the series is exactly 0."""
        first = next((term for term in self.terms if not self.growth.is_zero(term[1])), None)
        if first is None and self.error is not None:
            raise Shallow
        return first

    def sign(self) -> int:
        """That at all large sizes."""
        return self.growth.sign(lead[1]) if (lead := self.lead()) else 0

    def factored(self) -> tuple[Term, Transseries]:
        """The first term, and the small u such that the series is that term times 1 + u."""
        if (lead := self.lead()) is None:
            raise Declined("it divides by zero")
        self.growth.sign(lead[1])
        later = Transseries(self.growth, self.terms[self.terms.index(lead) + 1 :], self.error)
        return lead, later * self._raised(lead, -ONE)

    def _raised(self, term: Term, exponent: sympy.Rational) -> Transseries:
        (scale, coefficient), raised = term, self.growth.signs.raised
        power = scale.power * Fraction(int(exponent.p), int(exponent.q))
        scale = Scale(power, raised(scale.base, exponent), sympy.expand(scale.rest * exponent))
        return self.like([(scale, raised(coefficient, exponent))])

    def split(self) -> tuple[tuple[Term, ...], Transseries]:
        """The terms whose scale does not tend to 0, and the rest."""
        compare = self.growth.compare
        if self.error is not None and compare(self.error, UNIT) >= 0:
            raise Shallow
        large = tuple(term for term in self.terms if compare(term[0], UNIT) >= 0)
        return large, Transseries(self.growth, self.terms[len(large) :], self.error)

    def composed(self, coefficient: Callable[[int], Expr]) -> Transseries:
        """Σ coefficient(k)·u^k for this small u. That need only be an asymptotic series."""
        if (small := self.bound) is None:
            return self.of(coefficient(0))
        if self.growth.compare(small, UNIT) >= 0:
            raise Declined("a part of it is small only by a logarithm")
        compare, found, power = self.growth.compare, self.of(coefficient(0)), self
        for k in range(1, 2 * self.growth.depth + 2):
            assert power.bound is not None, "a power of what is not 0 is not 0"
            if found.error is not None and compare(power.bound, found.error) <= 0:
                break
            found += power * coefficient(k)
            power = self.like(power.terms, power.error, found.error) * self
        return self.like(found.terms, found.error, power.bound)

    def log(self) -> Transseries:
        (scale, lead), rest = self.factored()
        if self.growth.sign(lead) < 0:
            raise Declined("it takes the logarithm of a negative number")
        if scale.rest != 0:
            raise Declined("it takes the logarithm of what grows faster than every exponential")
        slow = (
            sympy.expand_log(sympy.log(lead), factor=True) + sympy.S(scale.power) * self.growth.log
        )
        large = self.like([(Scale(Fraction(1)), sympy.log(scale.base)), (UNIT, slow)])
        return large + rest.composed(lambda k: sympy.Rational((-1) ** (k + 1), k) if k else ZERO)

    def exp(self) -> Transseries:
        large, small = self.split()
        factor = self.like([self.growth.exponential(large)])
        return factor * small.composed(lambda k: 1 / sympy.factorial(k))
