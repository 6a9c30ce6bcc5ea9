"""Rigorous bounds on every value of a sparse game, checked in whole numbers alone.

Floating point proposes values, which are rounded to integers X on some scale. What each node then
lacks of Bellman's equation is worked out exactly. Those residuals are the rewards of a game whose
values are the errors of X, so it is solved in the same way on a finer scale, until enough digits
are known. Last comes a margin M with which X + M falls, and X − M rises, strictly on average at
each step that the player, or the opponent, can force. So the values lie between the two.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import frexp, lcm

import numpy as np

from symbolic.algebra.bounds import Bounds
from symbolic.core.errors import Declined
from symbolic.core.numbers import Number
from symbolic.methods.arrays.exploration import Sparse
from symbolic.methods.arrays.levels import Levels
from symbolic.methods.arrays.numbering import Array
from symbolic.methods.arrays.sweeps import Level, sweep
from symbolic.methods.finite.graph import MAX, MIN
from symbolic.methods.finite.table import is_tight

HUGE = 2**61
"""A residual is cut off here. Only an option that is far from the best has one so large."""
FLOAT_BITS = 48
MOST_SCALES = 8
_CHUNK = 2**16


def chunks(graph: Sparse) -> Iterator[Level]:
    for first in range(1, len(graph.senses), _CHUNK):
        yield Level(graph, np.arange(first, min(first + _CHUNK, len(graph.senses))))


def whole_rewards(graph: Sparse) -> tuple[int, list[int]]:
    """A common denominator, and the numerator of each reward."""
    unit = lcm(*(reward.denominator for reward in graph.rewards))
    return unit, [int(reward * unit) for reward in graph.rewards]


def ending_picks(graph: Sparse, levels: Levels) -> Array:
    """A strategy that ends the game. With an opponent, every strategy must."""
    picks = np.zeros(levels.count, np.int32)
    if not levels.cyclic or levels.rounds_to_end(np.where(graph.senses, graph.degrees, 1)).all():
        return picks
    rounds = levels.rounds_to_end(np.ones(levels.count))
    if (graph.senses == -graph.sense).any() or not rounds.all():
        raise Declined("play need not end")
    for level in chunks(graph):
        picks[level.nodes] = level.first(rounds[level.targets] < level.spread(rounds[level.nodes]))
    return picks


class ArrayBounds:
    """`candidates` marks the edges by chance, and the options that may be best."""

    def __init__(self, graph: Sparse, levels: Levels, digits: int) -> None:
        self.graph, self.levels = graph, levels
        self.picks = ending_picks(graph, levels)
        vars(levels).pop("backwards", None)  # It is large, and is not needed again.
        self.unit, rewards = whole_rewards(graph)
        self.bits = min(
            FLOAT_BITS, 58 - max(int(x.totals.max()) for x in chunks(graph)).bit_length()
        )
        if max(map(abs, rewards)) >= 2**self.bits:
            raise Declined("the rewards are too long for machine words")
        self.rewards = np.array(rewards, np.int64)
        self.scales: list[tuple[int, Array]] = []
        """Each is a shift in bits, and what is added to the values on the scale so reached."""
        for _ in range(MOST_SCALES):
            steps = self.refine()
            if self.is_close(steps, digits) and self.certify(steps) and self.is_tight(digits):
                return
        if len(self.scales) < 2 or not self.certify(steps) or digits > 15:
            raise Declined("floating point does not come near enough")

    def residuals(self, level: Level) -> Array:
        """Of each option. By chance, that of the node times its total weight, on its first edge."""
        found = self.rewards[self.graph.paid[level.edges]]
        by_chance = level.offsets[~level.chooses]

        def gathered(amounts: Array) -> Array:
            if not len(by_chance):
                return amounts
            kept = np.where(level.signs, amounts, 0)
            kept[by_chance] = level.sum(level.weights * amounts)[~level.chooses]
            return kept

        found = gathered(found) if found.any() else found
        for shift, values in self.scales:
            most = HUGE >> shift
            steps = gathered(values[level.targets] - level.spread(values[level.nodes]))
            found = np.where(np.abs(found) < most, (found << shift) + steps, np.sign(found) * HUGE)
        return found

    def gains(self, level: Level) -> Array:
        found = self.residuals(level).astype(float)
        by_chance = level.offsets[~level.chooses]
        found[by_chance] /= level.weights[by_chance]
        return found

    def refine(self) -> Array:
        """Add a scale. Gives the mean number of steps under the picks."""
        values, steps = sweep(self.graph, self.levels, self.gains, self.picks)
        shift = self.bits - frexp(max(float(np.abs(values).max()), 2.0**-8))[1]
        if shift < 1:
            raise Declined("the values are too large for machine words")
        self.scales.append((shift, np.rint(np.ldexp(values, shift)).astype(np.int64)))
        return steps

    def is_close(self, steps: Array, digits: int) -> bool:
        """Whether the margin might be small enough, so that it is worth finding."""
        first = self.graph.first
        error = Fraction(8 * steps[first]) / self.denominator
        return bool(
            error * 10 ** (digits + 1) <= abs(self.middle(first) + self.graph.machine.start[0])
        )

    def certify(self, steps: Array) -> bool:
        """The margin is a multiple of the most steps that can come, over options near the best."""
        graph, worst = self.graph, 0
        for level in chunks(graph):
            found, picked = (
                self.residuals(level),
                level.offsets + self.picks[level.nodes] * level.chooses,
            )
            worst = max(worst, int(np.max(np.abs(found[picked]) // level.totals)))
            worst = max(worst, int(np.max(found * level.signs)))
        for _ in range(3):
            if (size := 2 * worst + 4) * float(steps.max()) >= 2**self.bits:
                return False
            self.margins = np.rint(steps * size).astype(np.int64)
            if self.holds():
                return True
            near = 4 * int(self.margins.max())

            def durations(level: Level, near: int = near) -> Array:
                return np.where(self.residuals(level) * level.signs < -near, -np.inf, 1.0)

            steps = sweep(graph, self.levels, durations, self.picks.copy(), MAX)[0]
        return False

    def holds(self) -> bool:
        """Check both bounds at every node. An option is a candidate unless they rule it out."""
        self.candidates = np.ones(len(self.graph.targets), bool)
        for level in chunks(self.graph):
            found, after = self.residuals(level), self.margins[level.targets]
            own = level.spread(self.margins[level.nodes])
            falls = -level.sum(level.weights * (after - own))
            by_chance = np.abs(found[level.offsets]) < falls
            gains = found * level.signs
            is_capped = np.where(level.signs, gains + after < own, True)
            is_attained = (gains - after > -own)[level.offsets + self.picks[level.nodes]]
            if not (is_capped.all() and np.where(level.chooses, is_attained, by_chance).all()):
                return False
            self.candidates[level.edges] = gains + after >= -own
        return True

    @property
    def denominator(self) -> int:
        return self.unit << sum(shift for shift, _ in self.scales)

    def middle(self, node: int) -> Fraction:
        numerator = 0
        for shift, values in self.scales:
            numerator = (numerator << shift) + int(values[node])
        return Fraction(numerator, self.denominator)

    def bounds(self, node: int, plus: Number = 0) -> Bounds:
        middle, margin = (
            self.middle(node) + plus,
            Fraction(int(self.margins[node]), self.denominator),
        )
        return Bounds(middle - margin, middle + margin)

    def is_tight(self, digits: int) -> bool:
        return is_tight(self.bounds(self.graph.first, self.graph.machine.start[0]), digits)


def soonest(graph: Sparse, levels: Levels, optimal: Array, picks: Array, ties: Array) -> Array:
    """The picks that end the game soonest among the optimal options, from some that end it."""

    def durations(level: Level) -> Array:
        return np.where(optimal[level.edges], 1.0, np.inf)

    picks = picks.copy()
    sweep(graph, levels, durations, picks, MIN, int(levels.heights[ties].max()))
    return picks
