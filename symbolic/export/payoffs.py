"""The law of a payoff as the bridges need it: from a table, or from a formula."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from fractions import Fraction
from itertools import accumulate

import numpy as np

from symbolic.algebra.balls import cached_property, middle
from symbolic.algebra.bounds import Amount, Bounds
from symbolic.algebra.floats import Floats, rounded_at
from symbolic.core.errors import NoAnswer
from symbolic.engine.solved import Analytic, Infinite, Law, Solved

Moment = Amount | float
"""A float only if it is infinite."""

LISTS = (64, 512, 4096, 32_768, 262_144, 2_000_000)
NEGLIGIBLE = Fraction(1, 2**70)
"""Far below the 2**-53 that a floating-point uniform number can tell apart."""


def simplest(x: float) -> Fraction:
    """The simple fraction that a float stands for, as 0.1 does for 1/10."""
    simple = Fraction(x).limit_denominator(10**7)
    return simple if float(simple) == x else Fraction(x)


class Payoff(ABC):
    def __init__(self, solved: Solved) -> None:
        self.solved = solved

    def mean(self) -> Moment:
        try:
            return self.solved.value
        except Infinite:
            return math.inf if self.support()[1] is None else -math.inf

    def variance(self) -> Moment:
        try:
            return self.solved.variance()
        except Infinite:
            return math.inf

    def pmf(self, x: Fraction) -> Amount:
        return self.solved.at(x)[0]

    def cdf(self, x: Fraction) -> Amount:
        return self.solved.at(x)[1]

    def tail(self, x: Fraction) -> Amount:
        """The chance of more than x."""
        below = self.cdf(x)
        if isinstance(below, Bounds):
            return Bounds(1 - (below.upper or Fraction(0)), 1 - (below.lower or Fraction(0)))
        return 1 - below

    def whole_law(self) -> Law | None:
        """Every payoff with its chance, if they can all be listed."""
        return None

    def meant_by(self, x: float) -> Fraction:
        """The payoff that a float stands for."""
        return simplest(x)

    @abstractmethod
    def support(self) -> tuple[Fraction | None, Fraction | None]:
        """Bounds on the payoff, with None where no bound is known."""

    @abstractmethod
    def quantile(self, chance: Fraction) -> Fraction:
        """The least payoff whose cdf is at least `chance`."""

    @abstractmethod
    def sample(self, uniforms: Floats) -> Floats:
        """A payoff for each number drawn from [0, 1)."""

    @abstractmethod
    def is_whole(self) -> bool:
        """Whether every payoff that `sample` can give is an integer."""


class ListedPayoff(Payoff):
    """The list goes on until what is left is negligible. Chances off the list are solved for."""

    @cached_property
    def law(self) -> Law:
        for most in LISTS:
            law = self.solved.law(most)
            if len(law.chances) < most or _at_most(law.rest) < NEGLIGIBLE:
                break
        return law

    @cached_property
    def payoffs(self) -> list[Fraction]:
        return [payoff for payoff, _ in self.law.chances]

    @cached_property
    def _by_float(self) -> dict[float, Fraction]:
        return {float(x): x for x in self.payoffs if abs(x) < 10**300}

    @cached_property
    def _totals(self) -> list[Fraction]:
        return list(accumulate(middle(chance) for _, chance in self.law.chances))

    def whole_law(self) -> Law | None:
        return self.law if self.law.rest == 0 else None

    def meant_by(self, x: float) -> Fraction:
        return self._by_float[x] if x in self._by_float else super().meant_by(x)

    def pmf(self, x: Fraction) -> Amount:
        place = bisect_left(self.payoffs, x)
        if self.payoffs[place : place + 1] == [x]:
            return self.law.chances[place][1]
        return Fraction(0) if self._covers(x) else super().pmf(x)

    def cdf(self, x: Fraction) -> Amount:
        if not self._covers(x):
            return super().cdf(x)
        place = bisect_right(self.payoffs, x)
        return self._totals[place - 1] if place else Fraction(0)

    def _covers(self, x: Fraction) -> bool:
        """Whether the list holds every payoff up to x, each with its exact chance."""
        return self._is_exact and (self.law.rest == 0 or (self._is_start and x <= self.payoffs[-1]))

    @cached_property
    def _is_exact(self) -> bool:
        return not any(isinstance(chance, Bounds) for _, chance in self.law.chances)

    @cached_property
    def _is_start(self) -> bool:
        return self.solved.at(self.payoffs[-1])[1] == self._totals[-1]

    def support(self) -> tuple[Fraction | None, Fraction | None]:
        first, last = self.payoffs[0], self.payoffs[-1]
        if self.law.rest == 0:
            return first, last
        lowest = self._is_exact and self.cdf(first) == self.pmf(first)
        return first if lowest else None, last if self.cdf(last) == 1 else None

    def quantile(self, chance: Fraction) -> Fraction:
        rest = _at_most(self.law.rest)
        if chance > 1 - rest or (
            rest and not self._is_start and (chance < rest or rest > NEGLIGIBLE)
        ):
            raise self._too_long("quantile")
        return self.payoffs[min(bisect_left(self._totals, chance), len(self.payoffs) - 1)]

    def sample(self, uniforms: Floats) -> Floats:
        if _at_most(self.law.rest) > NEGLIGIBLE:
            raise self._too_long("sample")
        totals = np.array([float(total) for total in self._totals[:-1]])
        return rounded_at(np.searchsorted(totals, uniforms, "right"), self.payoffs.__getitem__)

    def is_whole(self) -> bool:
        return all(payoff.denominator == 1 for payoff in self.payoffs)

    def _too_long(self, wanted: str) -> NoAnswer:
        return NoAnswer(
            f"this {wanted} may lie beyond the {len(self.payoffs):,} payoffs that were listed",
            "The pmf and the cdf can still be had at any point.",
        )


class Unlisted(Payoff):
    """The chances come from a formula."""

    solved: Analytic

    def pmf(self, x: Fraction) -> Amount:
        return self.solved.mass(x)

    def cdf(self, x: Fraction) -> Amount:
        return self.solved.up_to(x)

    def tail(self, x: Fraction) -> Amount:
        return self.solved.beyond(x)

    def support(self) -> tuple[Fraction | None, Fraction | None]:
        return self.solved.support()

    def quantile(self, chance: Fraction) -> Fraction:
        return self.solved.quantile(chance)

    def is_whole(self) -> bool:
        return self.solved.is_whole()

    def sample(self, uniforms: Floats) -> Floats:
        return np.asarray(self.solved.sample(uniforms))


def _at_most(chance: Amount) -> Fraction:
    return (chance.upper or Fraction(0)) if isinstance(chance, Bounds) else chance


def payoff_of(solved: Solved) -> Payoff:
    return Unlisted(solved) if isinstance(solved, Analytic) else ListedPayoff(solved)
