"""Where rational functions of one real symbol change sign, exactly."""

from __future__ import annotations

from collections.abc import Iterable

import sympy
from flint import fmpq_poly
from sympy import Expr, Rational, Symbol

from symbolic.algebra.polyhedra import signed_factors
from symbolic.algebra.rational_functions import tidy
from symbolic.core.budget import spend
from symbolic.core.errors import Declined

_UNKNOWN = Symbol("x")


def interval_around(
    sample: Rational, x: Symbol, functions: Iterable[Expr], low: Expr, high: Expr
) -> tuple[Expr, Expr] | None:
    """From `low` to `high`, but past no root or pole. None if the sample is one."""
    factors = {factor for each in functions for factor, _ in signed_factors(tidy(each))[1]}
    for factor in sorted(factors, key=sympy.default_sort_key):
        poly = factor.xreplace({x: _UNKNOWN}).as_poly(_UNKNOWN)
        if poly is None or not all(each.is_Rational for each in poly.coeffs()):
            raise Declined(f"a value is not a rational function of {x}")
        spend("algebra", 2000 * poly.degree() ** 2)
        for root in poly.real_roots(radicals=True):
            if root == sample:
                return None
            if low < root < high:
                low, high = (root, high) if root < sample else (low, root)
    return low, high


def between(low: Expr, high: Expr) -> Rational:
    """A short rational strictly between the two, which is nearer to `low` than to an infinity."""
    if low.is_infinite:
        return sympy.S.Zero if high.is_infinite else sympy.floor(high) - 1 - abs(sympy.floor(high))
    scale = 1
    while not (found := Rational(sympy.floor(low * scale) + 1, scale)) < high:
        scale *= 2
    return found


def past_roots(poly: fmpq_poly) -> int:
    """The least whole number, not below 0, that no real root exceeds."""
    found = 0
    for factor, _ in poly.factor()[1] if poly else ():
        if factor.degree() == 1:
            found = max(found, int((-factor[0] / factor[1]).ceil()))
        else:
            ends = (x.real.upper().fmpq() for x, _ in factor.complex_roots() if x.imag == 0)
            found = max([found, *(int(end.ceil()) for end in ends)])
    return found
