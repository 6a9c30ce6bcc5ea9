"""Between sympy's expressions and FLINT's rationals and functions of one variable."""

from functools import reduce
from operator import add, mul

import sympy
from flint import fmpq, fmpq_poly
from sympy import Expr, Symbol

from symbolic.algebra.univariate import ROUND, Ratio

MOST_POWER = 1000


def as_ratio(expr: Expr, variable: Symbol) -> Ratio | None:
    """The expression, if it is a quotient of polynomials with rational coefficients."""
    if expr.is_Rational or expr == variable:
        return Ratio.of(as_rational(expr) if expr.is_Rational else ROUND)
    if expr.is_Pow and expr.exp.is_Integer:
        base, times = as_ratio(expr.base, variable), abs(int(expr.exp))
        if base is None or base.is_zero or times > MOST_POWER:
            return None
        return base ** int(expr.exp)
    parts = [as_ratio(arg, variable) for arg in expr.args] if expr.is_Add or expr.is_Mul else [None]
    return None if None in parts else reduce(add if expr.is_Add else mul, parts)


def as_rational(number: sympy.Rational) -> fmpq:
    return fmpq(int(number.p), int(number.q))


def as_sympy(value: fmpq | fmpq_poly, variable: Expr = sympy.S.Zero) -> Expr:
    """A rational, or a polynomial at `variable`."""
    if isinstance(value, fmpq):
        return sympy.Rational(int(value.p), int(value.q))
    return sympy.Add(*(as_sympy(c) * variable**i for i, c in enumerate(value.coeffs())))
