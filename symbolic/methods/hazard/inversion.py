"""Draw the payoffs of a counter game of any length, by inverting its survival function."""

import numpy as np

from symbolic.algebra.balls import amount, fraction, middle, refine
from symbolic.algebra.floats import Floats, rounded_at
from symbolic.algebra.univariate import Ratio
from symbolic.methods.hazard.evaluation import SizedCounter

BLOCK = 4096


def by_inversion(play: SizedCounter, bits: int, uniforms: Floats) -> Floats:
    """Halve the rounds by their exact survival, down to blocks that are tabulated in floats."""

    def survival(rounds: int) -> float:
        return float(middle(amount(refine(lambda _: play.hazard.survival(rounds, bits), 17))))

    levels = 1 - uniforms
    found = np.zeros(len(levels))
    end = play.hazard.rounds
    if end is None:
        end = BLOCK
        while survival(end) >= levels.min(initial=1):
            end *= 2
    through = levels <= survival(end)
    found[through] = float(fraction(play.final))
    waiting = [(0, end, 1.0, np.flatnonzero(~through))]
    while waiting:
        first, end, reached, members = waiting.pop()
        if len(members) and end - first <= BLOCK:
            lasting = reached * np.cumprod(_tabulated(play.hazard.going, first, end))
            offsets = np.searchsorted(-lasting[:-1], -levels[members], "right")
            found[members] = rounded_at(offsets, play.payoff.shifted(first))
        elif len(members):
            half = (first + end) // 2
            later = levels[members] <= (there := survival(half))
            waiting += [
                (first, half, reached, members[~later]),
                (half, end, there, members[later]),
            ]
    return found


def _tabulated(ratio: Ratio, first: int, end: int) -> Floats:
    """The values from `first` up to `end`. The shift is exact, so large rounds lose nothing."""
    shifted, offsets = ratio.shifted(first), np.arange(end - first, dtype=float)
    top, bottom = (
        np.polyval(
            [float(fraction(c / shifted.bottom(0))) for c in reversed(poly.coeffs())], offsets
        )
        for poly in (shifted.top, shifted.bottom)
    )
    return np.asarray(top / bottom, dtype=float)
