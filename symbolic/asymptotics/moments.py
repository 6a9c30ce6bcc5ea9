"""The moments of a counter game's payoff, to any order in its size.

On the scale j = x/h the survival is exp(-R(x)) times a series with polynomial coefficients, because
its logarithm is a sum over rounds, which Faulhaber's formula gives. The sum of that over the rounds
is an integral plus corrections at the ends, by the Euler-Maclaurin formula.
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

from symbolic.algebra.gosper import running_sum, telescope
from symbolic.algebra.univariate import Ratio
from symbolic.asymptotics.integrals import Weighting
from symbolic.asymptotics.power_series import ZERO, Graded
from symbolic.asymptotics.scaling import Scaled
from symbolic.asymptotics.series import Truncated
from symbolic.core.errors import Declined
from symbolic.methods.hazard.specialise import as_sympy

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
    def stop(self) -> Graded:
        return self.scaled.stop.graded(self.scaled.power, self.length, "the chance of stopping")

    @cached_property
    def weighting(self) -> Weighting:
        return Weighting(self.scaled.rate.top.integral(), self.scaled.reach)

    @cached_property
    def log_survival(self) -> Graded:
        """log S(j), without the term j log(1 - rate) if the rounds stay discrete."""
        if self.step:
            each = self.stop.times(-1).log_of_one_plus()
            total = Graded(each.low - self.step, [part.integral() for part in each.parts])
            for k, derivative in enumerate(self.derivatives(each, ZERO), 1):
                total += derivative.times(fmpq.bernoulli(k) / factorial(k), self.step * (k - 1))
            return Graded(total.low, [part - part[0] for part in total.parts])
        rate = self.scaled.rate
        if rate.degree != 0 or not rate.is_polynomial or rate.lead == 1:
            raise Declined("the game stays short, but its limit is not a geometric law")
        each = Graded(1, self.stop.parts[1:]).times(1 / (rate.lead - 1)).log_of_one_plus()
        return Graded(1, [running_sum(part) for part in each.parts])

    @cached_property
    def survival(self) -> Graded:
        """S(j), divided by its limit."""
        return Graded(1, self.log_survival.padded(1)).exp()

    def derivatives(self, series: Graded, rate: fmpq_poly) -> Iterator[Graded]:
        """The derivatives in x of series * exp(-R) that matter, divided by exp(-R)."""
        for used in range(0, self.length, self.step):
            yield series
            kept = series.parts[: self.length - used]
            rest = [ZERO] * (len(series.parts) - len(kept))  # too small to reach the last power
            series = Graded(series.low, [p.derivative() - rate * p for p in kept] + rest)

    def moment(self, order: int) -> Truncated:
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
            parts[self.power_of_size(power)].append(part)
        coefficients = {
            power: sympy.expand(sympy.Add(*each), power_exp=False) for power, each in parts.items()
        }
        return Truncated(coefficients, self.power_of_size(end))

    def power_of_size(self, power: int) -> Rational:
        return Rational(-power, self.scaled.power.q)

    def discrete_sum(self, summand: Graded) -> Iterator[Contribution]:
        going = Ratio.of(1) - self.scaled.rate
        for power, part in enumerate(summand.parts, summand.low):
            yield power, as_sympy(telescope(going, Ratio.of(part))[0](0))

    def smooth_sum(self, summand: Graded) -> Iterator[Contribution]:
        for power, part in enumerate(summand.parts, summand.low - self.step):
            yield power, self.weighting.integral(part)
        for power, value in self.expand_at(summand, fmpq(0), _euler_maclaurin(0)):
            yield power, -value
        if self.scaled.reach is not None:
            yield from self.at_end(summand, _euler_maclaurin(self.scaled.overhang))

    def at_end(self, series: Graded, share: Callable[[int], fmpq]) -> Iterator[Contribution]:
        for power, value in self.expand_at(series, self.scaled.reach, share):
            yield power, value * self.weighting.at_end

    def expand_at(
        self, series: Graded, x: fmpq, share: Callable[[int], fmpq]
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
