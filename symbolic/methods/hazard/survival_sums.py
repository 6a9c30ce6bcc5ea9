"""The sum of weight(j) S(j) over all the rounds of a game, by whichever method is best.

The methods are an exact sum by binary splitting, telescoping, the integral of `linear_rate` where
its last term is negligible, and blocks of rounds.
"""

from flint import arb, fmpq

from symbolic.algebra.balls import Number
from symbolic.algebra.gosper import telescope
from symbolic.algebra.univariate import Ratio
from symbolic.asymptotics.linear_rate import survival_integral
from symbolic.methods.hazard.block_summation import march
from symbolic.methods.hazard.rate import Hazard

SIZE_PER_BIT = 32
"""A linear chance is expanded when its size is this many times the precision, or more."""
MOST_HEAD_START = 16
"""... and when the first round lies no more than this many standard scales along."""

EXACT = "an exact sum over the rounds"
TELESCOPED = "a sum over the rounds that telescopes"
EXPANDED = "an integral for the sum over the rounds, expanded with a bound on its error"
MARCHED = "a sum over the rounds in blocks, with bounds on every block and on the tail"


def survival_sum(hazard: Hazard, weight: Ratio, bits: int) -> tuple[Number, str]:
    """The sum, which must converge, and the method that gave it."""
    rounds = hazard.rounds
    if rounds is not None and hazard.in_reach(rounds):
        _, total, bottom = hazard.run(0, rounds, weight)
        return fmpq(total, bottom), EXACT
    potential, rest = telescope(hazard.going, weight)
    if rounds is None:
        vanishes = hazard.stop.degree >= 0 or hazard.stop.lead > potential.degree()
        if rest.is_zero and vanishes:
            return potential(0), TELESCOPED
        return march(hazard, weight, bits), MARCHED
    last = hazard.survival(rounds)
    ends = potential(0) - potential(rounds) * last
    if rest.is_zero:
        return ends, TELESCOPED
    if rest.is_polynomial and rest.degree == 0:
        plain = _linear_sum(hazard, arb(last), bits)
        if plain is not None:
            return ends + rest.lead * plain, EXPANDED
    return march(hazard, weight, bits), MARCHED


def _linear_sum(hazard: Hazard, last: arb, bits: int) -> arb | None:
    """The sum of S(j), if the chance rises linearly and slowly and the last round is far out."""
    stop = hazard.stop
    if not stop.is_polynomial or stop.degree != 1 or stop.lead < 0:
        return None
    size = 1 / stop.lead
    offset = stop(0) * size
    if size < SIZE_PER_BIT * bits or offset**2 > MOST_HEAD_START**2 * size:
        return None
    if not last < arb(2) ** -bits:
        return None
    whole = survival_integral(arb(offset), arb(size), bits)
    return None if whole is None else whole * (1 - last * arb(0.5, 0.5))
