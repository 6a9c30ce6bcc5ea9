"""The limit law of X, the number of rounds played divided by its scale."""

from collections.abc import Callable
from dataclasses import dataclass

import sympy
from flint import fmpq_poly
from sympy import Expr

from symbolic.algebra.conversion import as_sympy
from symbolic.algebra.gosper import telescope
from symbolic.algebra.univariate import ONE, ROUND, Ratio
from symbolic.asymptotics.integrals import Weighting
from symbolic.asymptotics.scaling import Scaled
from symbolic.core.errors import Declined

POINT_MASS = "point mass"


@dataclass(frozen=True)
class Duration:
    """`lasts(t)` is P(X >= t) for t from 0 to `end`, where the game may be cut off.

    `mean_of(f)` is the mean of the polynomial f(X), counting 0 for a game that is cut off.
    """

    name: str
    lasts: Callable[[Expr], Expr]
    mean_of: Callable[[fmpq_poly], Expr]
    end: Expr = sympy.oo
    discrete: bool = False

    @property
    def atom(self) -> Expr:
        return sympy.S.Zero if self.end.is_infinite else self.lasts(self.end)


def duration(scaled: Scaled) -> Duration:
    rate = scaled.rate
    if scaled.power == 0:
        return _geometric(rate)
    if rate.is_polynomial:
        return _polynomial_rate(scaled)
    if rate.top.degree() == 0 and rate.bottom.degree() == 1 and rate.bottom[0] != 0:
        return _one_pole(scaled)
    raise Declined("its limiting hazard rate is neither a polynomial nor of the form c/(x + a)")


def _geometric(rate: Ratio) -> Duration:
    if rate.degree != 0 or not rate.is_polynomial or rate.lead == 1:
        raise Declined("the game stays short, but its limit is not a geometric law")
    going = ONE - rate

    def mean_of(poly: fmpq_poly) -> Expr:
        return as_sympy(telescope(going, rate * Ratio.of(poly))[0](0))

    return Duration("geometric", lambda t: as_sympy(going.lead) ** t, mean_of, discrete=True)


def _polynomial_rate(scaled: Scaled) -> Duration:
    rate = scaled.rate.top
    weighting = Weighting(rate.integral(), scaled.reach)

    def mean_of(poly: fmpq_poly) -> Expr:
        density = poly * rate
        if not weighting.is_pure_power:
            return weighting.integral(density)
        powers = enumerate(density.coeffs())
        return sympy.Add(*(as_sympy(c) * weighting.of_power(i) for i, c in powers if c))

    if rate.is_zero():
        name = POINT_MASS
    elif weighting.is_pure_power:
        name = {0: "exponential", 1: "Rayleigh"}.get(rate.degree(), "Weibull")
    else:
        name = "linear hazard rate" if rate.degree() == 1 else "polynomial hazard rate"
    end = sympy.oo if scaled.reach is None else as_sympy(scaled.reach)
    if end.is_finite and not rate.is_zero():
        name = f"censored {name}"
    return Duration(name, lambda t: sympy.exp(-as_sympy(weighting.exponent, t)), mean_of, end)


def _one_pole(scaled: Scaled) -> Duration:
    """The rate c/(x + a). Then Y = 1 + X/a has P(X >= t) = Y^-c, so its moments are elementary."""
    a, c = scaled.rate.bottom[0], as_sympy(scaled.rate.lead)
    end = sympy.oo if scaled.reach is None else as_sympy(scaled.reach)
    last = 1 + end / as_sympy(a)

    def of_power(m: int) -> Expr:
        return c * sympy.log(last) if m == c else c / (c - m) * (1 - last ** (m - c))

    def mean_of(poly: fmpq_poly) -> Expr:
        in_y = poly((ROUND - 1) * a).coeffs()
        return sympy.Add(*(as_sympy(each) * of_power(m) for m, each in enumerate(in_y) if each))

    name = "Lomax" if a > 0 else "uniform" if c == -1 else "beta"
    name = name if last in (0, sympy.oo) else f"censored {name}"
    return Duration(name, lambda t: (1 + t / as_sympy(a)) ** -c, mean_of, end)
