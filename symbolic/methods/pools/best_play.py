"""What the exact losses L(0), L(1), … of a freeze game say about how to play it."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate

from symbolic.core.errors import BadInput
from symbolic.core.numbers import Number
from symbolic.methods.pools.freeze_game import Freeze


@dataclass(frozen=True)
class Surprise:
    """The fewest dice with which one of the best faces is better rerolled, and what that gains."""

    dice: int
    shown: tuple[Number, ...]
    gain: Fraction


def best_counts(
    game: Freeze, losses: Sequence[Fraction], shown: Sequence[Number]
) -> tuple[int, ...]:
    """Every optimal number of dice to keep from a roll."""
    costs = _costs(game, losses, shown)
    least = min(costs)
    return tuple(kept for kept, cost in enumerate(costs, 1) if cost == least)


def first_surprise(game: Freeze, losses: Sequence[Fraction]) -> Surprise | None:
    """The first roll, with fewer dice than there are losses, that should not keep every best face.

    Rerolling one more best face changes the loss from L(m) to L(m + 1), so it cannot pay while L
    does not fall. Where L has fallen, two best faces among worst ones give it its best chance.
    """
    for dice in range(2, len(losses)):
        if losses[dice - 1] < losses[dice - 2]:
            shown = (game.faces[-1],) * (dice - 2) + (game.faces[0],) * 2
            one, *more = _costs(game, losses, shown)
            if one < min(more):
                return Surprise(dice, shown, (min(more) - one) / game.scale)
    return None


def _costs(game: Freeze, losses: Sequence[Fraction], shown: Sequence[Number]) -> list[Fraction]:
    """The mean loss of keeping the best 1, 2, … dice."""
    loss_of = dict(zip(game.faces, game.losses, strict=True))
    if not shown or not loss_of.keys() >= set(shown):
        raise BadInput("a roll is one or more faces of the game's die")
    kept = accumulate(sorted(loss_of[face] for face in shown))
    return [loss + losses[len(shown) - count] for count, loss in enumerate(kept, 1)]
