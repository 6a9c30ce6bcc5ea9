"""A counter game at given sizes, as its chance of stopping in each round."""

from __future__ import annotations

from dataclasses import dataclass

from flint import acb, arb, ctx, fmpq, fmpq_poly, fmpz, fmpz_poly

from symbolic.algebra.balls import GUARD_BITS, Number, cached_property, precision
from symbolic.algebra.univariate import ONE, Ratio

EXACT_BITS = 160_000
"""Products and sums stay exact while their denominators have about this many bits or fewer."""


@dataclass(frozen=True, eq=False)
class Hazard:
    """Round j = 0, 1, ... ends the game with chance `stop(j)`, which lies in [0, 1].

    The formula holds for the first `rounds` rounds, or for ever if that is None, and it is below 1
    in all but the last of them. S(j), the *survival*, is the chance of reaching round j.
    """

    stop: Ratio
    rounds: int | None

    @cached_property
    def going(self) -> Ratio:
        return ONE - self.stop

    @cached_property
    def whole(self) -> tuple[fmpz_poly, fmpz_poly]:
        """The chance of going on, as a quotient of two polynomials with whole coefficients."""
        return whole_parts(self.going)

    def in_reach(self, rounds: int, bits: int = EXACT_BITS) -> bool:
        """Whether exact arithmetic over this many rounds is affordable."""
        size = max(abs(part(at)).bit_length() for part in self.whole for at in (0, rounds))
        return bool(rounds * max(size, 1) <= bits)

    def survival(self, reached: int, exact_bits: int = EXACT_BITS) -> Number:
        """S(reached): exact if it takes at most `exact_bits`, else a ball."""
        if reached > 0 and self.going(reached - 1) == 0:
            return fmpq(0)
        if self.in_reach(reached, exact_bits):
            reach, _, bottom = self.run(0, reached, Ratio.of(0))
            return fmpq(reach, bottom)
        size = max(part.height_bits() for part in whole_parts(self.going))
        with precision(ctx.prec + reached.bit_length() + size + GUARD_BITS):
            logarithm = _log_product(self.going.top, reached)
            logarithm -= _log_product(self.going.bottom, reached)
            return logarithm.exp() if logarithm > -(1 << 40) else _between_zero_and_tiny()

    def run(self, start: int, end: int, weight: Ratio) -> tuple[fmpz, fmpz, fmpz]:
        """Play exactly from round `start` to round `end`, by binary splitting.

        The result (reach, total, bottom) says that `end` is reached with chance reach / bottom, and
        that weight(j), times the chance of reaching j, adds up to total / bottom on the way.
        """
        going, going_bottom = self.whole
        gain, gain_bottom = whole_parts(weight)
        common = going_bottom * gain_bottom // going_bottom.gcd(gain_bottom)
        going, gain = going * (common // going_bottom), gain * (common // gain_bottom)

        def split(low: int, high: int) -> tuple[fmpz, fmpz, fmpz]:
            if high - low == 1:
                return going(low), gain(low), common(low)
            reach, total, bottom = split(low, (low + high) // 2)
            further, later, below = split((low + high) // 2, high)
            return reach * further, total * below + reach * later, bottom * below

        return split(start, end) if start < end else (fmpz(1), fmpz(0), fmpz(1))


def whole_parts(ratio: Ratio) -> tuple[fmpz_poly, fmpz_poly]:
    """The top and the bottom, scaled to have whole coefficients."""
    return ratio.top.numer() * ratio.bottom.denom(), ratio.bottom.numer() * ratio.top.denom()


def _between_zero_and_tiny() -> arb:
    return arb(0).union(arb(2) ** -(1 << 40)).nonnegative_part()


def _log_product(poly: fmpq_poly, count: int) -> arb:
    """log |poly(0) ... poly(count - 1)|, as log-gamma functions of the polynomial's roots."""
    total = count * arb(abs(poly.leading_coefficient())).log()
    for factor, times in poly.factor()[1]:
        if factor.degree() == 1:
            roots = [acb(-factor[0] / factor[1])]
        else:
            roots = [root for root, _ in factor.complex_roots()]
        for root in roots:
            first = root - count + 1 if root.real.mid() > fmpq(count - 1, 2) else -root
            total += times * ((first + count).lgamma() - first.lgamma()).real
    return total
