"""Bounds on the law of a payoff, by moving probability forward one step at a time.

Every chance is rounded down, so whatever is not accounted for is an honest bound on the error.
"""

from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from functools import cache

from symbolic.algebra.bounds import Amount
from symbolic.engine.solved import Law
from symbolic.methods.finite.table import between
from symbolic.methods.tail.unknowns import Number
from symbolic.model.machine import Chance, Edge, State

MOST_MOVES = 3_000_000
GUARD_BITS = 32


class Spread:
    """`expand` gives the roll at a state, or None where the play is not known."""

    def __init__(
        self,
        start: Edge,
        expand: Callable[[State], Chance | None],
        digits: int,
        moves: int = MOST_MOVES,
    ) -> None:
        self.unit = 1 << (digits * 10 // 3 + GUARD_BITS)
        self.found: dict[Number, int] = defaultdict(int)
        self.has_costs = False
        expand, moving = cache(expand), {start: self.unit}
        while moving and moves > 0:
            moving = self.advance(moving, expand)
            moves -= 4 * len(moving)
        self.missing = Fraction(self.unit - sum(self.found.values()), self.unit)

    def advance(
        self, moving: dict[Edge, int], expand: Callable[[State], Chance | None]
    ) -> dict[Edge, int]:
        moved: dict[Edge, int] = defaultdict(int)
        for (earned, state), mass in moving.items():
            if state is None:
                self.found[earned] += mass
            elif step := expand(state):
                for (reward, after), weight in step.weights.items():
                    self.has_costs |= after is not None and reward < 0
                    if share := mass * weight // step.total:
                        moved[earned + reward, after] += share
        return moved

    def first(self, most: int) -> list[Fraction]:
        """The least payoffs, or the likeliest if there may be no least."""
        ranked = sorted(self.found)
        if ranked and (self.has_costs or self.found[ranked[0]] ** 2 < self.unit):
            ranked.sort(key=self.found.__getitem__, reverse=True)
        return sorted(map(Fraction, ranked[:most]))

    def law(self, most: int) -> Law:
        listed = self.first(most)
        chances = tuple((x, self.enclosed(self.found[x])) for x in listed)
        rest = 1 - Fraction(sum(self.found[x] for x in listed), self.unit)
        return Law(chances, between(rest - self.missing, rest))

    def at(self, x: Fraction) -> tuple[Amount, Amount]:
        below = sum(mass for payoff, mass in self.found.items() if payoff <= x)
        return self.enclosed(self.found.get(x, 0)), self.enclosed(below)

    def enclosed(self, mass: int) -> Amount:
        return between(Fraction(mass, self.unit), Fraction(mass, self.unit) + self.missing)
