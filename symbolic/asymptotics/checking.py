"""A numerical check on the order of an expansion's error, against the enclosed true value."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import mpmath
import sympy
from flint import fmpq
from sympy import Basic, Expr

from symbolic.algebra.ball_arithmetic import Undefined
from symbolic.algebra.balls import amount, middle, precision, refine
from symbolic.algebra.bounds import Bounds
from symbolic.algebra.conversion import as_rational
from symbolic.algebra.evaluation import Point, enclose, truth_at
from symbolic.asymptotics.error_bounds import Truth
from symbolic.asymptotics.series import Series
from symbolic.core.errors import Declined

DECADES = (2, 4, 8, 16, 32, 64)
"""The sizes tried make each power of the series smaller than the last by this many digits."""
TOLERANCE = 0.05
SIZES = tuple(3**power + 2 for power in (13, 27, 55, 111, 223))
GEOMETRIC_SIZES = (107, 1213, 14009, 150_011)
MOST_SKIPPED = 24
MOST_DOUBLINGS = 12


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
    enclosed = amount(refine(lambda bits: truth(size, bits), digits))
    if isinstance(enclosed, Bounds) and None in (enclosed.lower, enclosed.upper):
        raise Declined("its moments are too large to check an expansion against")
    value = middle(enclosed)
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


def checked_against(
    series: Series, expr: Expr, sample: Mapping[Expr, Expr], conditions: Sequence[Basic]
) -> Series:
    """The same check for a closed form, at two neighbouring sizes of no pattern at each scale.

    The other symbols are taken at their sample. A size at which the formula cannot be enclosed is
    passed over, and so `checks` may be empty.
    """
    size, checks = series.symbol, []
    rest = expr - series.expr
    powers = sympy.Tuple(series.expr, series.factor).atoms(sympy.Pow, sympy.exp)
    is_geometric = any(
        x.exp.has(size) and x.exp.is_polynomial(size) and x.base != -1 for x in powers
    )
    omitted = sympy.S.Zero if series.omitted is None else series.omitted * size**series.order
    for scale in GEOMETRIC_SIZES if is_geometric or series.is_exact else SIZES:
        points = ({**_numbers(sample), size: fmpq(scale + i)} for i in range(MOST_SKIPPED))
        points = (each for each in points if all(_meets(c, each) for c in conditions))
        seen = []
        for point in islice(points, 2):
            with suppress(Declined, Undefined):
                seen.append((int(point[size].p), *_errors(rest, omitted, series, point)))
        checks += [(at, ratio) for at, ratio, _ in seen]
        if seen and all(is_near for _, _, is_near in seen):
            return replace(series, checks=tuple(checks))
    if checks:
        raise Declined("the expansion found for it failed the numerical check of its error")
    return series


def _numbers(sample: Mapping[Expr, Expr]) -> dict[Basic, fmpq]:
    return {name: as_rational(value) for name, value in sample.items()}


def _meets(condition: Basic, point: Point) -> bool:
    with suppress(Declined, Undefined):
        return truth_at(condition, point)
    return False


def _errors(rest: Expr, omitted: Expr, series: Series, point: Point) -> tuple[float, bool]:
    """The true error over the omitted term, or over its order, and whether that is as said.

    A geometric order absorbs a power of the size only at sizes that are out of reach.
    """
    for bits in (256 << doubling for doubling in range(MOST_DOUBLINGS)):
        with precision(bits):
            error = enclose(rest, point)
            if series.is_exact:
                return 0.0, bool(error.contains(0))
            term = enclose(omitted, point)
            ratio = error / (enclose(series.unit, point) if term.is_zero() else term)
        if ratio.rad() < 2**-24:
            if series.is_complete:
                slack = point[series.symbol] ** 3 if series.factor != 1 else 1
                return float(ratio), bool(abs(ratio) < slack)
            return float(ratio), abs(float(ratio) - (not term.is_zero())) < TOLERANCE
    raise Declined("the error is too small to be seen")
