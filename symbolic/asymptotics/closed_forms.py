"""Expansions of closed forms that are made of rational functions and harmonic numbers."""

from collections import defaultdict

import sympy
from flint import fmpq_poly
from sympy import Expr, Rational, Symbol

from symbolic.algebra.conversion import as_ratio, as_sympy
from symbolic.algebra.univariate import Ratio
from symbolic.asymptotics.series import Series
from symbolic.core.errors import Declined


def expand_closed_form(expr: Expr, size: Symbol, terms: int) -> Series:
    harmonics = sorted(expr.atoms(sympy.harmonic), key=str)
    ratio = None if harmonics else as_ratio(expr, size)
    if ratio is not None:
        return expand_ratio(ratio, size, terms)
    if not harmonics:
        raise Declined("its closed form is not made of rational functions and harmonic numbers")
    growth = max(_degrees(expr, size, harmonics))
    depth = 2 * terms + 4
    known = {each: _harmonic_series(each, size, depth + growth) for each in harmonics}
    series = expr.xreplace(known)
    constants = [*series.atoms(sympy.log, sympy.zeta), sympy.EulerGamma, sympy.pi]
    parts = defaultdict(list)
    for powers, ratio in _by_monomial(series, size, constants):
        factor = sympy.prod(c**power for c, power in zip(constants, powers, strict=True))
        for coefficient, power in laurent(ratio, max(0, ratio.degree + depth)):
            parts[power].append(factor * coefficient)
    coefficients = {power: sympy.Add(*each) for power, each in parts.items()}
    return Series.first(coefficients, Rational(1 - depth), terms, size)


def _by_monomial(
    expr: Expr, size: Symbol, atoms: list[Expr]
) -> list[tuple[tuple[int, ...], Ratio]]:
    """The expression as a polynomial in some atoms, with coefficients rational in the size."""
    names = [sympy.Dummy() for _ in atoms]
    hidden = expr.xreplace(dict(zip(atoms, names, strict=True)))
    if hidden.is_polynomial(*names):
        found = [(m, as_ratio(c, size)) for m, c in sympy.Poly(hidden, *names).terms()]
        if all(ratio is not None for _, ratio in found):
            return found  # type: ignore[return-value]
    raise Declined("its closed form is not made of rational functions and harmonic numbers")


def _degrees(expr: Expr, size: Symbol, harmonics: list[Expr]) -> list[int]:
    return [0, *(ratio.degree for _, ratio in _by_monomial(expr, size, harmonics))]


def expand_ratio(ratio: Ratio, size: Symbol, terms: int) -> Series:
    """Unless it ends, the series never has as many zeros in a row as the denominator has terms."""
    length = (terms + 1) * ratio.bottom.length() + ratio.top.length()
    found = laurent(ratio, length)
    if len(found) <= terms:
        return Series(size, tuple(found), -sympy.oo)
    return Series(size, tuple(found[:terms]), found[terms][1], found[terms][0])


def laurent(ratio: Ratio, length: int) -> list[tuple[Expr, Rational]]:
    """The non-zero terms among the first powers, by long division."""
    shift = max(0, length - ratio.degree)
    quotient: fmpq_poly = ratio.top.left_shift(shift) // ratio.bottom
    powers = reversed(list(enumerate(quotient.coeffs(), -shift)))
    return [(as_sympy(c), Rational(power)) for power, c in powers if c]


def _harmonic_series(harmonic: Expr, size: Symbol, depth: int) -> Expr:
    """The sum of 1/i^r up to a * size + b, by Euler-Maclaurin, with an error of O(size^-depth)."""
    count, r = (*harmonic.args, sympy.S.One)[:2]
    line = as_ratio(count, size)
    if not (r.is_Integer and r > 0 and line and line.is_polynomial and line.degree == 1):
        raise Declined(f"{harmonic} has no expansion here")
    slope, shift = as_sympy(line.lead), as_sympy(line.top[0]) + 1
    scaled = slope * size
    if r == 1:
        start = sympy.log(size) + sympy.log(slope) + sympy.EulerGamma
    else:
        start = sympy.zeta(r) - scaled ** (1 - r) / (r - 1)
    return start - sum(
        (-1) ** i
        * sympy.bernoulli(i, shift)
        * sympy.rf(r, i - 1)
        / sympy.factorial(i)
        * scaled ** (1 - r - i)
        for i in range(1, depth + 1)
    )
