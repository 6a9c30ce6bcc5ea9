"""The moments of a payoff with a hazard rate, to any order in its size.

On the scale j = x/h the survival is exp(-R(x)) times a series with polynomial coefficients, because
its logarithm is a sum over rounds, which Faulhaber's formula gives. The sum of that over the rounds
is an integral plus corrections at the ends, by the Euler-Maclaurin formula.

The error has the order of the first omitted term. For x up to a small power of n, the series has a
remainder of its next order times a polynomial in x, and exp(-R) makes that integrable. Beyond that
point the survival is below every power of n, because it never rises. With no last round, Gauss's
test on the chance of stopping shows that the moment is finite, or that it is infinite.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import factorial

import sympy
from flint import fmpq, fmpq_poly
from sympy import Expr, Rational

from symbolic.algebra.conversion import as_sympy
from symbolic.algebra.gosper import running_sum, telescope
from symbolic.algebra.power_series import PowerSeries
from symbolic.algebra.univariate import Ratio
from symbolic.asymptotics.integrals import Weighting
from symbolic.asymptotics.scaling import Scaled
from symbolic.asymptotics.series import Series
from symbolic.core.errors import Declined

ZERO = fmpq_poly([])
Contribution = tuple[int, Expr]
"""A power of e, and something to add to its coefficient."""


@dataclass(frozen=True)
class Moments:
    """Expansions to `length` powers of e = n^(-1/q), where the scale is n^(p/q) and h = e^p."""

    scaled: Scaled
    length: int

    @property
    def step(self) -> int:
        return int(self.scaled.power.p)

    @cached_property
    def stop(self) -> PowerSeries:
        return self.scaled.stop.graded(self.scaled.power, self.length, "the chance of stopping")

    @cached_property
    def weighting(self) -> Weighting:
        return Weighting(self.scaled.rate.top.integral(), self.scaled.reach)

    @cached_property
    def log_survival(self) -> PowerSeries:
        """log S(j), without the term j log(1 - rate) if the rounds stay discrete."""
        if self.step:
            each = self.stop.times(-1).log_of_one_plus()
            total = PowerSeries(each.low - self.step, [part.integral() for part in each.parts])
            for k, derivative in enumerate(self.derivatives(each, ZERO), 1):
                total += derivative.times(fmpq.bernoulli(k) / factorial(k), self.step * (k - 1))
            return total.map(lambda part: part - part[0])
        rate = self.scaled.rate
        if rate.degree != 0 or not rate.is_polynomial or rate.lead == 1:
            raise Declined("the game stays short, but its limit is not a geometric law")
        each = PowerSeries(1, self.stop.parts[1:]).times(1 / (rate.lead - 1)).log_of_one_plus()
        return each.map(running_sum)

    @cached_property
    def survival(self) -> PowerSeries:
        """S(j), divided by its limit."""
        return self.log_survival.from_power(1).exp()

    def derivatives(self, series: PowerSeries, rate: fmpq_poly) -> Iterator[PowerSeries]:
        """The derivatives in x of series * exp(-R) that matter, divided by exp(-R)."""
        for used in range(0, self.length, self.step):
            yield series
            kept = series.parts[: self.length - used]
            rest = [ZERO] * (len(series.parts) - len(kept))  # too small to reach the last power
            series = PowerSeries(series.low, [p.derivative() - rate * p for p in kept] + rest)

    @cached_property
    def mean(self) -> PowerSeries:
        return self.moment(1).stripped()

    @property
    def variance(self) -> PowerSeries:
        return (self.moment(2) + (self.mean * self.mean).times(-1)).map(_multiplied_out)

    def first(self, series: PowerSeries, count: int) -> Series:
        """The leading terms, in the size."""
        terms = {self.power_of_size(i): part for i, part in enumerate(series.parts, series.low)}
        return Series.first(terms, self.power_of_size(series.end), count, self.scaled.size)

    def moment(self, order: int) -> PowerSeries:
        payoff = self.scaled.payoff.graded(self.scaled.power, self.length, "the payoff")
        summand = self.stop * self.survival * (payoff * payoff if order == 2 else payoff)
        end = summand.end - self.step
        found = list(self.discrete_sum(summand) if self.step == 0 else self.smooth_sum(summand))
        if self.scaled.reach is not None and self.scaled.final.top:
            final = self.scaled.final.graded(self.scaled.power, self.length, "the last payoff")
            paid = self.survival * (final * final if order == 2 else final)
            found += self.at_end(paid, lambda k: fmpq(self.scaled.overhang) ** k / factorial(k))
            end = min(end, paid.end)
        parts = defaultdict(list)
        for power, part in found:
            parts[power].append(part)
        low = min([end, *parts])
        totals = [_multiplied_out(sympy.Add(*parts[power])) for power in range(low, end)]
        return PowerSeries(low, totals, sympy.S.Zero)

    def power_of_size(self, power: int) -> Rational:
        return Rational(-power, self.scaled.power.q)

    def discrete_sum(self, summand: PowerSeries) -> Iterator[Contribution]:
        going = Ratio.of(1) - self.scaled.rate
        for power, part in enumerate(summand.parts, summand.low):
            yield power, as_sympy(telescope(going, Ratio.of(part))[0](0))

    def smooth_sum(self, summand: PowerSeries) -> Iterator[Contribution]:
        for power, part in enumerate(summand.parts, summand.low - self.step):
            yield power, self.weighting.integral(part)
        for power, value in self.expand_at(summand, fmpq(0), _euler_maclaurin(0)):
            yield power, -value
        if self.scaled.reach is not None:
            yield from self.at_end(summand, _euler_maclaurin(self.scaled.overhang))

    def at_end(self, series: PowerSeries, share: Callable[[int], fmpq]) -> Iterator[Contribution]:
        for power, value in self.expand_at(series, self.scaled.reach, share):
            yield power, value * self.weighting.at_end

    def expand_at(
        self, series: PowerSeries, x: fmpq, share: Callable[[int], fmpq]
    ) -> Iterator[Contribution]:
        """The sum over k of share(k) h^k times the k-th derivative at x, divided by exp(-R)."""
        totals: dict[int, fmpq] = defaultdict(fmpq)
        for k, derivative in enumerate(self.derivatives(series, self.scaled.rate.top)):
            factor, first = share(k), derivative.low + self.step * k
            for power, part in zip(range(first, series.end), derivative.parts, strict=False):
                totals[power] += factor * part(x)
        return ((power, as_sympy(total)) for power, total in totals.items())


def _euler_maclaurin(overhang: int) -> Callable[[int], fmpq]:
    """The shares of the derivatives at an end that lies this many rounds past the integral's."""
    return lambda k: fmpq_poly.bernoulli_poly(k + 1)(overhang) / factorial(k + 1)


def _multiplied_out(coefficient: Expr) -> Expr:
    return sympy.expand(coefficient, power_exp=False)
