"""The chance of an event with the first two moments of what is earned on it, as an algebra."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import sympy
from sympy import Expr

from symbolic.algebra.rational_functions import tidy
from symbolic.equations.paths import Path
from symbolic.equations.piecewise import Piece

END = "end"


@dataclass(frozen=True)
class Moments:
    """P(A), E[X; A] and E[X**2; A], in any field. `+` is either event, `*` one after the other."""

    chance: Any
    first: Any
    second: Any

    @staticmethod
    def of(piece: Piece, move: Hashable) -> Moments:
        return Moments(*(piece[move, order] for order in range(3)))

    def __iter__(self) -> Iterator[Any]:
        return iter((self.chance, self.first, self.second))

    def __add__(self, other: Moments) -> Moments:
        return Moments(*(a + b for a, b in zip(self, other, strict=True)))

    def __mul__(self, other: Moments) -> Moments:
        return Moments(
            self.chance * other.chance,
            self.chance * other.first + self.first * other.chance,
            self.chance * other.second + 2 * self.first * other.first + self.second * other.chance,
        )

    def repeated(self) -> Moments:
        """The event any number of times over, none included. Its chance must be below 1."""
        times = 1 / (1 - self.chance)
        first = self.first * times**2
        return Moments(times, first, self.second * times**2 + 2 * self.first * first * times)

    def map(self, function: Callable[[Any], Any]) -> Moments:
        return Moments(*map(function, self))

    def amounts(self, move: Hashable) -> dict[Hashable, Expr]:
        return {(move, order): value for order, value in enumerate(self)}

    @property
    def mean(self) -> Expr:
        """Of what is earned, given the event."""
        return tidy(self.first / self.chance)

    @property
    def variance(self) -> Expr:
        return tidy(self.second / self.chance - self.mean**2)


def earning(path: Path) -> Moments:
    reward = path.reward
    return Moments(sympy.S.One, reward, reward**2)


def moves_of(piece: Piece) -> set[Hashable]:
    """The moves that have a chance in the piece, a fault included."""
    keys = (key for key, amount in piece.amounts.items() if amount != 0)
    return {key[0] if isinstance(key, tuple) else key for key in keys}
