"""Formulas as text that plain sympy reads back, whatever the size of their numbers."""

from fractions import Fraction
from typing import Any

import sympy
from flint import fmpq
from sympy.printing.str import StrPrinter

from symbolic.algebra.arranging import terms_in_order
from symbolic.algebra.root_sums import Summand, X
from symbolic.core.numbers import number_text

_LONG_BITS = 10_000
"""Beyond about this, Python refuses to print an integer."""


class _Printer(StrPrinter):  # type: ignore[misc]
    def _print_Rational(self, expr: sympy.Rational) -> str:
        return number_text(Fraction(expr.p, expr.q))

    _print_Integer = _print_Rational

    def _print_RootSum(self, total: sympy.RootSum) -> str:
        """As a trace, which sympy works out at once when it reads it back. Its own `RootSum` of a
        high power can take hours."""
        summand = Summand.of(total)
        names = sorted(summand.factor.free_symbols - {summand.root}, key=str)
        power = f"MatPow({_matrix(summand.multiplying(X))}, {self._print(summand.exponent)})"
        terms = (
            f"{self._print(sympy.Mul(*map(pow, names, powers)))}*"
            f"Trace(MatMul({_matrix(summand.multiplying(weight))}, {power}))"
            for powers, weight in summand.weights(*names)
        )
        return f"({' + '.join(terms)})"

    def _print_Exp1(self, expr: sympy.Basic) -> str:
        return "exp(1)"  # A game may have a parameter called E.


def _matrix(rows: list[list[fmpq]]) -> str:
    return f"ImmutableMatrix({rows})"


class _Arranged(_Printer):
    _print_RootSum = StrPrinter._print_RootSum

    def _print_Add(self, expr: sympy.Add, order: Any = None) -> str:
        return str(super()._print_Add(sympy.Add(*terms_in_order(expr), evaluate=False), "none"))


def readable_text(expr: sympy.Basic) -> str:
    """The same, with its terms where a person would put them."""
    return str(_Arranged().doprint(expr))


def formula_text(expr: sympy.Basic) -> str:
    return str(_Printer().doprint(expr))


def symbol_names(*exprs: sympy.Basic) -> list[str]:
    return sorted({formula_text(symbol) for expr in exprs for symbol in expr.atoms(sympy.Symbol)})


class _Long:
    """Lets sympy's own printers show a number that is too long for `str(int)`."""

    __slots__ = ()
    p: int
    q: int

    def _sympystr(self, printer: Any) -> str:
        return number_text(Fraction(self.p, self.q))

    def _latex(self, printer: Any) -> str:
        top = number_text(self.p)
        return top if self.q == 1 else rf"\frac{{{top}}}{{{number_text(self.q)}}}"

    def __hash__(self) -> int:
        return hash(sympy.Rational(self.p, self.q))


class _LongRational(_Long, sympy.Rational):  # type: ignore[misc]
    __slots__ = ()


class _LongInteger(_Long, sympy.Integer):  # type: ignore[misc]
    __slots__ = ()


def rational(number: Fraction) -> sympy.Rational:
    """A sympy number that prints at any size."""
    top, bottom = number.numerator, number.denominator
    if max(top.bit_length(), bottom.bit_length()) < _LONG_BITS:
        return sympy.Rational(top, bottom)
    if bottom == 1:
        return _LongInteger(top)
    return _LongRational.from_coprime_ints(top, bottom)
