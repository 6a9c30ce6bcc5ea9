"""What the rounds from some point on add to the sum of weight(j) S(j), per unit of S there.

With q for the chance of stopping, let the summand be at most H·j^p times S(j). If j·q(j) ≥ p + 2
for all j ≥ J, which is decided exactly, the tail from J is at most S(J)·H·(J + 1)^(p + 1). If q
falls like c/j, the tail is summed as a series of inverse factorials, whose remainder is bounded by
a telescoping sum. By Gauss's test, a moment of order i with a payoff of degree e is infinite when c
≤ i·e, and is reported so.
"""

from flint import arb, fmpq, fmpq_poly

from symbolic.algebra.balls import around_zero
from symbolic.algebra.univariate import ROUND, Ratio, root_bound
from symbolic.methods.hazard.rate import Hazard, whole_parts

SERIES_MARGIN = 16


def ends_surely(hazard: Hazard) -> bool:
    """With no last round, the game ends for certain just when its chances have an infinite sum."""
    return hazard.rounds is not None or (not hazard.stop.is_zero and hazard.stop.degree >= -1)


def converges(hazard: Hazard, weight: Ratio) -> bool:
    """Gauss's test, for a game that surely ends: a chance near c/j makes S(j) fall like j^-c."""
    if hazard.rounds is not None or hazard.stop.degree >= 0 or weight.is_zero:
        return True
    return bool(hazard.stop.lead > weight.degree + 1)


def tail_bound(hazard: Hazard, weight: Ratio, start: int) -> arb:
    """A bound on the size of the tail, which is infinite where none is known yet.

    The weight's bottom is a whole number, so at least 1, or at least its value here if it rises.
    So the weight is at most height * j^power. A chance of at least (power + 2)/j from here on
    makes S(j) fall like j^-(power + 2), and the sum of (start/j)² is at most start + 1.
    """
    top, bottom = whole_parts(weight)
    height, power = arb(sum(map(abs, top.coeffs()))), top.degree()
    ahead = fmpq_poly(bottom)(ROUND + start)
    if all(coefficient >= 0 for coefficient in ahead.coeffs()):
        height /= ahead[0]
    if hazard.rounds is not None:
        return height * arb(hazard.rounds) ** (power + 1)
    slack = hazard.stop * Ratio.of(ROUND) - Ratio.of(power + 2)
    if start == 0 or slack.lead < 0 or slack.first_negative(start, None) is not None:
        return arb.pos_inf()
    return height * arb(start + 1) ** (power + 1)


def series_start(hazard: Hazard, weight: Ratio, bits: int) -> int | None:
    """The round from which `power_tail` applies, or None if the survival falls faster."""
    if hazard.rounds is not None or hazard.stop.degree >= 0:
        return None
    ratio = _term_ratio(hazard, weight)
    parts = (ratio.top, ratio.bottom, ratio.bottom - ratio.top, weight.top, weight.bottom)
    return SERIES_MARGIN * (max(map(root_bound, parts)) + int(hazard.stop.lead.ceil()) + bits)


def power_tail(hazard: Hazard, weight: Ratio, start: int, bits: int) -> arb:
    """The tail of terms t(j) that fall like a power of j, as a series of inverse factorials.

    With f(m) = gamma(j)/gamma(j + m), what is left to sum is t(j) f(m + 1) rest(j)/bottom(j).
    Each step takes out a multiple of the telescoping difference of t(j) f(m), which lowers the
    degree of the rest. Past every root t(j) falls, and the sum of f(m + 1) is f(m)/m.
    """
    ratio = _term_ratio(hazard, weight)
    degree = ratio.bottom.degree()
    bottom_here = ratio.bottom(ROUND + start)
    rest, total, factorial, order = ratio.bottom, arb(0), arb(start - 1), -1
    while True:
        if order > 0:
            error = _largest_quotient(rest(ROUND + start), bottom_here) * factorial / order
            if error.is_zero() or order > bits or error < abs(total) * arb(2) ** -bits:
                return (total + around_zero(error)) * weight(start)
        image = ratio.bottom * (ROUND + order) - ratio.top * ROUND
        share = rest[degree] / image[degree]
        total += share * factorial
        rest = (rest - share * image) * (ROUND + order + 1)
        factorial /= start + order
        order += 1


def _term_ratio(hazard: Hazard, weight: Ratio) -> Ratio:
    return hazard.going * weight.shifted(1) / weight


def _largest_quotient(top: fmpq_poly, bottom: fmpq_poly) -> fmpq:
    """A bound on |top/bottom| on the positive axis, for a bottom with positive coefficients."""
    return max(abs(top[i]) / bottom[i] for i in range(bottom.length()))
