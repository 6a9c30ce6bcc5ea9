"""An expansion in falling powers of a size, with what is known about its error."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import sympy
from sympy import Expr, Rational, Symbol

Term = tuple[Expr, Rational]
"""A coefficient, and the power of the size that it multiplies.

The coefficient holds what is no power: a logarithm, an exponential, or a function of a remainder.
"""


def big_o(size: Expr, symbol: Symbol) -> Expr:
    """O(size) as the symbol grows, as written: sympy's own constructor turns n^-p into (1/n)^p."""
    return Expr.__new__(sympy.Order, size, sympy.Tuple(symbol, sympy.oo))


@dataclass(frozen=True)
class Series:
    """The first non-zero terms of an expansion. `omitted` is the next one, if one was found.

    The error is O(factor * symbol**order), and the order is -oo if there is none. If `constant` is
    known, the error is at most that multiple at every size from `start` on. `checks` lists sizes,
    each with the true error there as a multiple of the omitted term. If the series `is_complete`,
    no other power is to come: the error is below `factor` times every one.
    """

    symbol: Symbol
    terms: tuple[Term, ...]
    order: Rational
    omitted: Expr | None = None
    constant: Rational | None = None
    start: int | None = None
    enclosed_from: int = 0
    checks: tuple[tuple[int, float], ...] = ()
    factor: Expr = sympy.S.One
    is_complete: bool = False

    @staticmethod
    def first(
        coefficients: Mapping[Rational, Expr], order: Rational, count: int, symbol: Symbol
    ) -> Series:
        """The first `count` terms, given by power all those above symbol**order."""
        powers = sorted((p for p in coefficients if p > order), reverse=True)
        terms = tuple((coefficients[p], p) for p in powers if coefficients[p] != 0)
        if len(terms) <= count:
            return Series(symbol, terms, order)
        omitted, order = terms[count]
        return Series(symbol, terms[:count], order, omitted)

    @property
    def parts(self) -> list[Expr]:
        return [coefficient * self.symbol**power for coefficient, power in self.terms]

    @property
    def expr(self) -> Expr:
        return sympy.Add(*self.parts)

    @property
    def ordered(self) -> Expr:
        """The sum, unevaluated, so that a printer with order="none" keeps the falling powers."""
        return sympy.Add(*self.parts, evaluate=False)

    @property
    def error(self) -> Expr:
        """A bound if the constant is known, and otherwise `remainder`."""
        return self.remainder if self.constant is None else self.constant * self.unit

    @property
    def unit(self) -> Expr:
        return self.factor * self.symbol**self.order

    @property
    def remainder(self) -> Expr:
        return sympy.S.Zero if self.is_exact else big_o(self.unit, self.symbol)

    @property
    def is_exact(self) -> bool:
        return bool(self.order.is_infinite)

    @property
    def is_open(self) -> bool:
        """Whether the terms gave out, though they are not known to be the whole formula."""
        return self.omitted is None and not (self.is_exact or self.is_complete)

    def renamed(self, change: Mapping[Symbol, Symbol]) -> Series:
        symbol, factor = change[self.symbol], self.factor.xreplace(change)
        terms = tuple((coefficient.xreplace(change), power) for coefficient, power in self.terms)
        omitted = None if self.omitted is None else self.omitted.xreplace(change)
        return replace(self, symbol=symbol, terms=terms, omitted=omitted, factor=factor)

    def coefficient(self, power: Rational) -> Expr:
        return next((c for c, p in self.terms if p == power), sympy.S.Zero)
