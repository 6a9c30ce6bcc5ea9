"""The sum of weight(j) S(j) for any rational chance, over however many rounds, as a ball.

Rounds are taken in blocks. A short block is summed exactly. On a long one, of 10^50 rounds say,
the survival is replaced by a polynomial, whose sum is known. The polynomial is only a proposal:
the error is bounded by how far it misses the recurrence S(j + 1) = going(j) S(j).

Since 0 ≤ going ≤ 1, the error after t rounds is at most t times the largest miss on the block,
which is bounded from the coefficients.
"""

from dataclasses import dataclass

from flint import arb, arb_poly, arb_series, fmpq, fmpq_poly

from symbolic.algebra.balls import GUARD_BITS, around_zero, magnitude, precision
from symbolic.algebra.univariate import ROUND, Ratio
from symbolic.methods.hazard import tail_bounds
from symbolic.methods.hazard.rate import Hazard
from symbolic.model import progress

MARGIN = 4
"""A long block keeps this many of its lengths away from every pole, zero and steep fall."""
ROUNDS_PER_BIT = 16
"""Blocks of up to this many rounds for each bit of precision are cheaper to sum exactly."""
LEAST_BITS = 64


def march(hazard: Hazard, weight: Ratio, bits: int) -> arb:
    total, survival, start = arb(0), arb(1), 0
    length, needed = 1, bits
    series_start = tail_bounds.series_start(hazard, weight, bits)
    while start != hazard.rounds:
        if series_start is not None and start >= series_start:
            return total + survival * tail_bounds.power_tail(hazard, weight, start, bits)
        rest = survival * tail_bounds.tail_bound(hazard, weight, start)
        if rest.is_finite() and not total.is_zero():
            needed = min(bits, bits + magnitude(rest) - magnitude(total))
            if needed <= 0:
                return total + around_zero(rest)
        working = max(needed, LEAST_BITS)
        length = _length(hazard, weight, start, length, working)
        reach, gained = _block(hazard, weight, start, length, working)
        total, survival, start = total + survival * gained, survival * reach, start + length
        progress.report("summing over the rounds", bits - needed, bits)
    return total


def _length(hazard: Hazard, weight: Ratio, start: int, last_length: int, bits: int) -> int:
    """About the longest block from `start` that a polynomial can follow, or else a short one."""
    here, gain = hazard.stop.shifted(start), weight.shifted(start)

    def fits(length: int) -> bool:
        reach = MARGIN * length
        steady = all(
            2 * _variation(poly, reach) < abs(poly[0])
            for poly in (here.bottom, here.bottom - here.top, gain.bottom)
        )
        fall = reach * (abs(here.top[0]) + _variation(here.top, reach))
        return steady and bool(fall <= bits * abs(here.bottom[0]) / MARGIN)

    short = 1 << (ROUNDS_PER_BIT * bits).bit_length() - 1  # dividing by a power of two is quick
    length = max(short, last_length)
    while fits(2 * length) and (hazard.rounds is None or length < hazard.rounds):
        length *= 2
    while length > short and not fits(length):
        length = max(short, length // 2)
    return length if hazard.rounds is None else min(length, hazard.rounds - start)


def _variation(poly: fmpq_poly, reach: int) -> fmpq:
    """A bound on |poly(z) - poly(0)| for |z| <= reach."""
    return fmpq_poly([0, *map(abs, poly.coeffs()[1:])])(reach)


def _block(hazard: Hazard, weight: Ratio, start: int, length: int, bits: int) -> tuple[arb, arb]:
    """The chance of crossing the block, and the weight gathered in it, from its first round."""
    if length <= ROUNDS_PER_BIT * bits:
        reach, total, bottom = hazard.run(start, start + length, weight)
        return arb(reach) / bottom, arb(total) / bottom
    block = _LongBlock(start, length, bits + bits // 5 + GUARD_BITS)
    with precision(block.bits + bits // 8 + length.bit_length(), 3 * bits // 4 + GUARD_BITS):
        return block.cross(hazard.going, weight)


@dataclass(frozen=True)
class _LongBlock:
    """Polynomials here are in t = (j - start) / length, which runs from 0 to 1.

    Their degree is below the length, so the derivative in j of each is smaller than itself.
    """

    start: int
    length: int
    bits: int

    def cross(self, going: Ratio, weight: Ratio) -> tuple[arb, arb]:
        top, bottom = self.parts(going)
        logarithm = self.rounded((_series(top) / _series(bottom)).log())
        proposal = self.rounded(_series(self.running_sum(logarithm)[0]).exp())
        following, cut = self.next_round(proposal)
        missed = _most(bottom * following - top * proposal) / _least(bottom) + cut
        drift = self.length * missed + abs(proposal[0] - 1)

        gain, below = self.parts(weight)
        summand = self.rounded(_series(gain * proposal) / _series(below))
        slip = (_most(gain * proposal - below * summand) + _most(gain) * drift) / _least(below)
        gathered, cut = self.running_sum(summand)
        return proposal(1) + around_zero(drift), gathered(1) + around_zero(self.length * slip + cut)

    def parts(self, ratio: Ratio) -> tuple[arb_poly, arb_poly]:
        place = ROUND * self.length + self.start
        top, bottom = ratio.top(place), ratio.bottom(place)
        return arb_poly(top / bottom[0]), arb_poly(bottom / bottom[0])

    def rounded(self, series: arb_series) -> arb_poly:
        """The midpoints of a series, without the last terms that are too small to matter."""
        coefficients = [c.mid() for c in series.coeffs()]
        small = _most(arb_poly(coefficients)) * arb(2) ** -self.bits
        while coefficients and abs(coefficients[-1]) < small:
            coefficients.pop()
        return arb_poly(coefficients)

    def derivatives(self, poly: arb_poly) -> tuple[list[arb_poly], arb]:
        """The derivatives in j that matter, from order 0, and a bound on each later one."""
        found, size = [], _most(poly)
        small, step = size * arb(2) ** -self.bits / self.length, 1 / arb(self.length)
        while size > small:
            found.append(poly)
            size *= step * poly.degree()
            poly = poly.derivative() * step
        return found, size

    def next_round(self, poly: arb_poly) -> tuple[arb_poly, arb]:
        """The polynomial at j + 1, by Taylor's formula, and a bound on what is left out."""
        derivatives, rest = self.derivatives(poly)
        terms = (each * (1 / arb.fac_ui(i)) for i, each in enumerate(derivatives))
        return sum(terms, arb_poly()), 3 * rest

    def running_sum(self, poly: arb_poly) -> tuple[arb_poly, arb]:
        """Its sum over the rounds before j, by Faulhaber's formula, and what is left out."""
        derivatives, rest = self.derivatives(poly)
        total = poly.integral() * self.length
        for i, each in enumerate(derivatives, 1):
            if i == 1 or i % 2 == 0:
                total += each * (arb.bernoulli(i) / arb.fac_ui(i))
        total[0] = 0
        return total, rest


def _series(poly: arb_poly) -> arb_series:
    return arb_series(poly.coeffs())


def _most(poly: arb_poly) -> arb:
    """A bound on the polynomial's size between 0 and 1."""
    return sum((c.abs_upper() for c in poly.coeffs()), arb(0))


def _least(poly: arb_poly) -> arb:
    """A positive lower bound between 0 and 1, for a polynomial that stays near its constant, 1."""
    return 2 * poly[0] - _most(poly)
