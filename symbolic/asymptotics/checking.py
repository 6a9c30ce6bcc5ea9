"""A numerical check on the order of an expansion's error, against the enclosed true value."""

from dataclasses import replace

import mpmath
import sympy

from symbolic.algebra.balls import amount, middle, refine
from symbolic.asymptotics.error_bounds import Truth
from symbolic.asymptotics.series import Series
from symbolic.core.errors import Declined

DECADES = (2, 4, 8, 16, 32, 64)
"""The sizes tried make each power of the series smaller than the last by this many digits."""
TOLERANCE = 0.05


def checked(series: Series, truth: Truth, root: int) -> Series:
    """The series, once its true error has been seen to approach the first omitted term.

    Its powers are multiples of 1/root. If no omitted term is known, the error must be seen to fall
    below the stated order.
    """
    checks = []
    target = 0 if series.omitted is None else 1
    for decades in DECADES:
        ratio = _error_ratio(series, truth, root, decades)
        if ratio is not None:
            checks.append((10 ** (decades * root), ratio))
            if len(checks) > 1 and abs(ratio - target) < TOLERANCE:
                return replace(series, checks=tuple(checks))
    raise Declined("the expansion found for it failed the numerical check of its error")


def _error_ratio(series: Series, truth: Truth, root: int, decades: int) -> float | None:
    """The true error, as a multiple of the omitted term, or else of the power above the order."""
    size = 10 ** (decades * root)
    if truth(size, 64) is None:
        return None
    leading = series.terms[0][1] if series.terms else series.order
    digits = int((leading - series.order) * root + 2) * decades + 30
    value = middle(amount(refine(lambda bits: truth(size, bits), digits)))
    point = {series.symbol: sympy.Integer(size)}
    omitted = size ** sympy.Rational(1, root) if series.omitted is None else series.omitted
    parts = [series.expr.xreplace(point), omitted * sympy.Integer(size) ** series.order]
    integrals = {
        each: _quadrature(each, digits) for part in parts for each in part.atoms(sympy.Integral)
    }
    estimate, unit = (part.xreplace(integrals).evalf(digits) for part in parts)
    return float((sympy.Rational(value) - estimate) / unit)


def _quadrature(integral: sympy.Integral, digits: int) -> sympy.Float:
    """mpmath's, which is much quicker here than sympy's `evalf`."""
    ((variable, low, high),) = integral.limits
    integrand = sympy.lambdify(variable, integral.function, "mpmath")
    with mpmath.workdps(digits):
        points = [low, *(2**i for i in range(5) if 2**i < high)]
        points.append(high if high.is_finite else mpmath.inf)
        return sympy.Float(mpmath.quad(integrand, points), digits)
