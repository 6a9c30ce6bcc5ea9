"""Maximum dice with many dice: S(n) is the optimal mean sum, and L(n) = 6n − S(n) is the loss.

The values come from the freeze fast path, applied to the bundled game file. They are exact and
have no kernel proof, so they are `computed`. The limit of L is `enclosed`. The puzzle is The
Riddler's, from FiveThirtyEight.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

from symbolic import BadInput, Game, NoAnswer, Result, Status
from symbolic.api.results import check_digits
from symbolic.engine.solved import Strategy
from symbolic.methods.pools import solver
from symbolic.methods.pools.best_play import best_counts, first_surprise
from symbolic.methods.pools.conditioning import losses_by_conditioning
from symbolic.methods.pools.limit_of_loss import limiting_loss
from symbolic.methods.pools.solution import FreezeSolved

__all__ = ["Sixes", "dice_to_freeze", "freezing_every_six", "limit", "losses", "strategy", "values"]

DICE = 200


@dataclass(frozen=True)
class Sixes:
    """Freezing every six is optimal with fewer than `dice` dice, and not with the roll `shown`."""

    dice: int
    shown: tuple[int, ...]
    gain: Result
    """The mean gain from freezing just one of the two sixes in that roll."""


def values(dice: int = DICE) -> tuple[Result, ...]:
    """S(0), …, S(dice)."""
    return tuple(Result.of(_solved(dice).losses.value(n)) for n in range(dice + 1))


def losses(dice: int = DICE) -> tuple[Result, ...]:
    """L(0), …, L(dice)."""
    return tuple(map(Result.of, _exact_losses(dice)))


def limit(digits: int = 30) -> Result:
    """The limit of L(n). The result's `note` gives the bound on the tail."""
    check_digits(digits)
    found = limiting_loss(_solved(2).game, digits)
    return Result.of(found.bounds, note=" ".join(found.argument))


def strategy(dice: int = DICE) -> Strategy:
    """Optimal play in words, and the worth of rerolling each number of dice."""
    return _solved(dice).strategy()


def dice_to_freeze(shown: Sequence[int]) -> tuple[int, ...]:
    """Every optimal number of the highest dice to freeze from this roll."""
    return best_counts(_solved(2).game, _exact_losses(len(shown)), shown)


def freezing_every_six(dice: int = DICE) -> Sixes | None:
    """Where freezing every six first fails, by two methods. None if it holds up to `dice`."""
    game = _solved(dice).game
    swept, conditioned = _exact_losses(dice), losses_by_conditioning(game, dice)
    if swept != conditioned:
        raise NoAnswer("the two methods give different losses, so neither can be relied on")
    found = first_surprise(game, swept)
    if found is None:
        return None
    note = "found both by counting rolls from worst die to best and by conditioning on non-sixes"
    gain = Result(Status.COMPUTED, found.gain, note=note)
    return Sixes(found.dice, tuple(map(int, found.shown)), gain)


def _exact_losses(dice: int) -> list[Fraction]:
    solved = _solved(dice)
    solved.require_exact("this result")
    return [solved.losses.lower(n) for n in range(dice + 1)]


@lru_cache(maxsize=4, typed=True)
def _solved(dice: int) -> FreezeSolved:
    if type(dice) is not int or dice < 0:
        raise BadInput("the number of dice must be a whole number, at least 0")
    game = Game.from_file(Path(__file__).parent / "games" / "maximum_dice.py")
    solved = solver.attempt(game.compile(), game.bind({"dice": max(dice, 2)}))
    if solved is None:
        raise NoAnswer(f"{dice:,} dice are too many", "Try fewer, or raise the limit on states.")
    return solved
