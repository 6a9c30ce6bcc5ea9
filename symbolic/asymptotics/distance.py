"""The largest gap between the cdf of a game with a hazard rate and that of its Weibull limit.

The payoff must be the round in which the game ends, plus a constant. The game's cdf is a step
function, so the gap is largest at a step or just before one.
"""

from __future__ import annotations

from dataclasses import dataclass

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.balls import precision
from symbolic.algebra.conversion import as_sympy
from symbolic.algebra.evaluation import enclose
from symbolic.asymptotics.integrals import Weighting
from symbolic.asymptotics.moments import Moments
from symbolic.asymptotics.scaling import Scaled
from symbolic.core.errors import NoAnswer


@dataclass(frozen=True)
class LeadingGap:
    """At x, the gap is near one of `gaps`, over the scale: the first at a step, the second before.

    The largest in size is `gap`, at x = `place`, where it is `constant`.
    """

    gaps: tuple[Expr, ...]
    gap: Expr
    place: Expr
    constant: Expr


def leading_gap(scaled: Scaled, x: Symbol) -> LeadingGap:
    """From the first correction to the survival, by finding where each gap's derivative is 0."""
    shift, rate = shift_of(scaled), scaled.rate.top
    step = int(scaled.power.p)
    survival = Moments(scaled, step + 2).survival
    if any(survival[power] for power in range(1, step)):
        raise NoAnswer("the survival is further from its limit than one round accounts for")
    limit = sympy.exp(-as_sympy(rate.integral(), x))
    factors = [-survival[step] - (shift + before) * rate for before in (0, 1)]
    gaps = tuple(as_sympy(factor, x) * limit for factor in factors)
    candidates = [
        (gap, place)
        for gap, factor in zip(gaps, factors, strict=True)
        for place in (
            sympy.S.Zero,
            *sympy.solve(as_sympy(factor.derivative() - rate * factor, x), x),
        )
        if place.is_nonnegative
    ]
    with precision(256):
        gap, place = max(candidates, key=lambda c: abs(enclose(c[0].subs(x, c[1]))).mid())
    return LeadingGap(gaps, gap, place, sympy.factor(abs(gap.subs(x, place))))


def shift_of(scaled: Scaled) -> int:
    """By how much the payoff exceeds the round."""
    witness = scaled.witness
    shift = sympy.expand(witness.payoff - witness.round)
    weibull = scaled.rate.is_polynomial and Weighting(scaled.rate.top, None).is_pure_power
    if not (shift.is_Integer and shift >= 0 and weibull and scaled.power > 0):
        raise NoAnswer("the distance is only found for a count of rounds with a Weibull limit")
    return int(shift)
