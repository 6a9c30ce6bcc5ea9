"""Seeded plays of a game, and what they say about its mean."""

import random
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from math import floor, isqrt
from statistics import NormalDist
from typing import Any

from symbolic.core import ir
from symbolic.core.errors import InternalError
from symbolic.core.numbers import Number
from symbolic.engine.solved import Solved
from symbolic.frontend.importing import exact_value
from symbolic.model.machine import Machine, State
from symbolic.model.simulator import DirectGame
from symbolic.reading.game import Game

_ROOT_SCALE = 10**20


class _Player:
    """Follows the play through the compiled game, only to look up the strategy at each choice."""

    def __init__(self, seed: int, machine: Machine | None, solved: Solved | None) -> None:
        self.below = random.Random(seed).randrange
        self.machine, self.solved = machine, solved
        self.state: State | None = None

    def restart(self) -> None:
        self.state = self.machine.start[1] if self.machine else None

    def saw(self, outcome: ir.Value) -> None:
        if self.machine and self.state:
            self.state = self.machine.follow(self.state, outcome)[1]

    def choose(self, options: list[Any]) -> Any:
        if self.solved and self.state:
            best = self.solved.best(self.state)[0]
            for option in options:
                if exact_value(option, "an option") == best:
                    self.saw(best)
                    return option
        raise InternalError("the source and the compiled game disagree")


def payoffs(
    game: Game, values: Mapping[str, ir.Value], policy: str | None, solved: Solved | None, seed: int
) -> Iterator[Number]:
    """The payoffs of one play after another. Choices that `policy` leaves go by `solved`."""
    program = game.compile(policy)
    player: Any = _Player(seed, Machine(program, values) if program.has_choices else None, solved)
    direct = DirectGame(game, values, policy, player)
    while True:
        player.restart()
        yield direct.play()


def normal_interval(
    mean: Fraction, variance: Fraction, games: int, level: Fraction
) -> tuple[Fraction, Fraction]:
    """The central range of the mean of so many games, by the normal approximation."""
    z = -Fraction(NormalDist().inv_cdf(float((1 - level) / 2)))
    spread = variance / games
    root = isqrt(spread.numerator * spread.denominator * _ROOT_SCALE**2)
    radius = z * Fraction(root, spread.denominator * _ROOT_SCALE)
    return mean - radius, mean + radius


def quantile(ascending: Sequence[Fraction], level: Fraction) -> Fraction:
    """Interpolated linearly between the order statistics."""
    position = level * (len(ascending) - 1)
    below = min(floor(position), len(ascending) - 2)
    return ascending[below] + (position - below) * (ascending[below + 1] - ascending[below])
