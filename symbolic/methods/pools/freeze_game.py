"""A freeze game: roll a pool, keep one or more of the best dice, score them, and roll the rest.

The methods work with losses. A die loses its distance from the best face, in whole units, and
L(n) is the least mean loss with n dice. With a roll's losses x₁ ≥ … ≥ xₙ,

    L(n) = fee(n) + mean of min over 0 ≤ m < n of (L(m) + xₘ₊₁ + … + xₙ),   L(0) = 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import lcm

from symbolic.core.numbers import Number


@dataclass(frozen=True)
class Freeze:
    faces: tuple[Number, ...]
    """Best first."""
    weights: tuple[int, ...]
    sense: int
    """1 to maximise the sum, and -1 to minimise it."""
    bonuses: Sequence[Number] = ()
    """`bonuses[n - 1]` is earned whenever n dice are rolled. Missing ones are zero."""

    @cached_property
    def scale(self) -> int:
        """The units of loss in one point of payoff."""
        return lcm(*(number.denominator for number in (*self.faces, *self.bonuses)))

    @cached_property
    def losses(self) -> tuple[int, ...]:
        return tuple(int(self.sense * (self.faces[0] - face) * self.scale) for face in self.faces)

    @cached_property
    def total(self) -> int:
        return sum(self.weights)

    def fee(self, dice: int) -> int:
        bonus = self.bonuses[dice - 1] if dice <= len(self.bonuses) else 0
        return int(-self.sense * bonus * self.scale)

    def payoff(self, dice: int, loss: Number) -> Fraction:
        """What so many dice score when they lose so much."""
        return dice * self.faces[0] - self.sense * Fraction(loss) / self.scale
