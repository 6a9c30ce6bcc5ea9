"""The largest gap, at one size, between the cdf of a counter game and its Weibull limit."""

from __future__ import annotations

import heapq
from dataclasses import dataclass

import sympy
from flint import arb, arb_poly, fmpq_poly

from symbolic.algebra.balls import GUARD_BITS, amount, precision
from symbolic.algebra.bounds import Amount
from symbolic.algebra.conversion import as_rational
from symbolic.algebra.univariate import ROUND, Ratio
from symbolic.asymptotics.distance import shift_of
from symbolic.asymptotics.scaling import Scaled
from symbolic.core.errors import NoAnswer
from symbolic.methods.hazard.rate import Hazard
from symbolic.methods.hazard.specialise import play_at


def largest_gap(scaled: Scaled, size: int, digits: int) -> Amount:
    """Bounds on the largest gap at one size, by branch and bound over the rounds."""
    shift, play = shift_of(scaled), play_at(scaled.witness, {scaled.size: size})
    exponent = scaled.rate.top.integral()
    spread = sympy.Integer(size) ** (scaled.power * exponent.degree())
    if play is None or play.hazard.rounds is None or not spread.is_Rational:
        raise NoAnswer("the distance is only found for a game with a last round")
    if play.hazard.going(play.hazard.rounds - 1) != 0:
        raise NoAnswer("the distance is only found for a game that is not cut off")
    with precision(2 * size.bit_length() + 4 * digits + GUARD_BITS):
        limits = (exponent(ROUND + shift + before) / as_rational(spread) for before in (0, 1))
        return amount(_largest([_Gaps(play.hazard, each) for each in limits], digits))


@dataclass(frozen=True, eq=False)
class _Gaps:
    """The gap |S(j) - exp(-exponent(j))|, over the rounds j."""

    hazard: Hazard
    exponent: fmpq_poly

    def sides(self, at: int) -> tuple[arb, arb]:
        return arb(self.hazard.survival(at, 0)), arb(-self.exponent(at)).exp()

    def bound(self, first: int, last: int) -> tuple[arb, arb]:
        """The gap at the first round, and a bound on it from there to the last.

        Both sides fall. And the logarithm of their quotient moves, in each round, by log(1 - q)
        plus the rise of the exponent, where log(1 - q) + q lies between 0 and -q²/(2 (1 - q)).
        """
        survival, limit = self.sides(first)
        gap = abs(survival - limit)
        if first == last:
            return gap, gap.upper()
        stop = self.hazard.stop
        chance = _range(stop, first, last)
        drift = _range(Ratio.of(self.exponent(ROUND + 1) - self.exponent) - stop, first, last)
        drift += arb(0).union(-chance * chance / (2 * (1 - chance)))
        logarithm = (survival / limit).log() + arb(0).union(drift * (last - first))
        close = (limit * logarithm.expm1()).abs_upper()
        plain = survival.max(limit).upper()
        return gap, close if close < plain else plain


def _range(ratio: Ratio, first: int, last: int) -> arb:
    shifted, span = ratio.shifted(first), arb(0).union(arb(last - first))
    return arb_poly(shifted.top)(span) / arb_poly(shifted.bottom)(span)


def _largest(sides: list[_Gaps], digits: int) -> arb:
    """Split whichever stretch of rounds may hold the largest gap, until the bounds meet."""
    found = arb(0)
    pending: list[tuple[arb, int, int, int]] = []
    stretches = [(i, 0, side.hazard.rounds or 0) for i, side in enumerate(sides)]
    while True:
        for i, first, last in stretches:
            gap, bound = sides[i].bound(first, last)
            found = max(found, gap.lower())
            heapq.heappush(pending, (bound.neg(exact=True), i, first, last))
        negated, i, first, last = heapq.heappop(pending)
        if first == last or -negated <= found * (1 + arb(10) ** -digits):
            return found.union(-negated)
        stretches = [(i, first, (first + last) // 2), (i, (first + last) // 2 + 1, last)]
