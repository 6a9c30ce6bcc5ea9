"""Limit laws, and how a payoff's own mean and variance give one its centre and scale."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import sympy
from sympy import Expr, Piecewise, Symbol, oo

from symbolic.asymptotics.durations import POINT_MASS
from symbolic.asymptotics.expander import Expander, classes
from symbolic.asymptotics.signs import Signs, normal
from symbolic.asymptotics.transseries import ONE, ZERO
from symbolic.core.errors import Declined

DEPTHS = (6, 14, 30)
T = TypeVar("T")


@dataclass(frozen=True)
class LimitLaw:
    """The law that (payoff - centre) / scale tends to. `cdf` holds for x in `support`.

    If the law is a point mass because the payoff is far from 0, then `centred` is the law of its
    fluctuations.
    """

    name: str
    scale: Expr
    x: Symbol
    cdf: Expr
    support: tuple[Expr, Expr]
    mean: Expr
    variance: Expr
    centre: Expr = sympy.S.Zero
    centred: LimitLaw | None = None


def normal_law(x: Symbol) -> LimitLaw:
    return LimitLaw("normal", ONE, x, (1 + sympy.erf(x / sympy.sqrt(2))) / 2, (-oo, oo), ZERO, ONE)


def gamma_law(x: Symbol, shape: Expr) -> LimitLaw:
    cdf = 1 - sympy.uppergamma(shape, x) / sympy.gamma(shape)
    return LimitLaw("exponential" if shape == 1 else "gamma", ONE, x, cdf, (ZERO, oo), shape, shape)


def log_gamma_law(x: Symbol, shape: Expr) -> LimitLaw:
    """That of minus the logarithm of a gamma variable."""
    cdf = sympy.uppergamma(shape, sympy.exp(-x)) / sympy.gamma(shape)
    mean, variance = -sympy.polygamma(0, shape), sympy.polygamma(1, shape)
    return LimitLaw("Gumbel" if shape == 1 else "log-gamma", ONE, x, cdf, (-oo, oo), mean, variance)


def poisson_law(x: Symbol, mean: Expr) -> LimitLaw:
    count = sympy.floor(x) + 1
    cdf = sympy.uppergamma(count, mean) / sympy.gamma(count)
    return LimitLaw("Poisson", ONE, x, cdf, (ZERO, oo), mean, mean)


def two_point_law(x: Symbol, low: Expr, high: Expr, chance: Expr) -> LimitLaw:
    """The `chance` is that of `high`."""
    mean, variance = low + chance * (high - low), chance * (1 - chance) * (high - low) ** 2
    cdf = Piecewise((0, x < low), (1 - chance, x < high), (1, True))
    name = POINT_MASS if variance == 0 else "two-point"
    return LimitLaw(name, ONE, x, cdf, (low, high), normal(mean), normal(variance))


@dataclass(frozen=True)
class Spread:
    """The mean and the variance of a payoff as formulas, and the means to take limits of such."""

    size: Symbol
    signs: Signs
    mean: Expr
    known_variance: Expr | None

    def alike(self, work: Callable[[Expander], T]) -> T:
        """What the work gives, if that is the same for every remainder of the size."""
        first, *others = (found for _, found in classes(work, self.size, self.signs, DEPTHS))
        if any(other != first for other in others):
            raise Declined(f"it oscillates with the remainder of {self.size}")
        return first

    def limit(self, expr: Expr) -> Expr:
        return self.alike(lambda series: series.limit(series(expr)))

    def dominant(self, expr: Expr) -> Expr:
        return self.alike(lambda series: series.dominant(expr))

    def holds(self, test: sympy.Basic) -> bool:
        return self.alike(lambda series: series.holds(test))

    @property
    def variance(self) -> Expr:
        if self.known_variance is None:
            raise Declined("the variance has no closed form")
        return self.known_variance

    @property
    def deviation(self) -> Expr:
        """The first term of the standard deviation."""
        if self.dominant(self.variance) == 0:
            raise Declined("the payoff is certain")
        return self.dominant(sympy.sqrt(self.variance))

    def fitted(self, law: LimitLaw) -> LimitLaw:
        """For a payoff that, once standardised, tends to this law standardised."""
        scale = self.dominant(sympy.sqrt(self.variance / law.variance))
        rest = self.mean - law.mean * scale
        shift = self.limit(rest / scale)
        if not shift.is_infinite:
            ends = (law.support[0] + shift, law.support[1] + shift)
            cdf = law.cdf.xreplace({law.x: law.x - shift})
            return replace(law, scale=scale, cdf=cdf, support=ends, mean=law.mean + shift)

        def not_negligible(series: Expander) -> Expr:
            unit = series(scale).like(((s, ONE) for s, _ in series(scale).terms))
            large, _ = (series(rest) / unit).split()
            terms = map(series.written, (unit.like(large) * unit).terms)
            return sympy.Add(*(x for x in terms if series.limit(series(x / scale)) != 0))

        whole = self.dominant(self.mean)
        side = ONE if self.holds(whole > 0) else -ONE
        centred = replace(law, scale=scale, centre=self.alike(not_negligible))
        return replace(two_point_law(law.x, side, side, ONE), scale=side * whole, centred=centred)
