"""A round of a game as a tree, over any kind of value: what the interpreter gives."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

V = TypeVar("V")


@dataclass(frozen=True)
class Test(Generic[V]):
    test: V
    then: Round[V]
    otherwise: Round[V]


@dataclass(frozen=True)
class Coin(Generic[V]):
    """Go to `then` with this chance, which is known to lie between 0 and 1."""

    chance: V
    then: Round[V]
    otherwise: Round[V]


@dataclass(frozen=True)
class Mix(Generic[V]):
    """Go to each branch with its chance."""

    branches: tuple[tuple[V, Round[V]], ...]


@dataclass(frozen=True)
class Throw(Generic[V]):
    """Set `face` to one of 1, ..., `size`, all alike. The size is known to be at least 1."""

    face: V
    size: V
    then: Round[V]


@dataclass(frozen=True)
class Pick(Generic[V]):
    """The player takes one way or the other."""

    then: Round[V]
    otherwise: Round[V]


@dataclass(frozen=True)
class Roll(Generic[V]):
    """Set `name` as an `ir.Draw` of this kind does, where the outcomes cannot be listed."""

    name: str
    kind: str
    args: tuple[V, ...]
    then: Round[V]


@dataclass(frozen=True)
class Choose(Generic[V]):
    """Set `name` as an `ir.Choose` does, where the options cannot be listed."""

    name: str
    options: V
    opponent: V
    then: Round[V]


@dataclass(frozen=True)
class Go(Generic[V]):
    """Collect `reward`, and start the next round at `point` with these values of its variables."""

    point: int
    values: tuple[V, ...]
    reward: V


@dataclass(frozen=True)
class End(Generic[V]):
    """The game ends. `payoff` includes what was earned in this round."""

    payoff: V


@dataclass(frozen=True)
class Stuck:
    """The game fails, for this reason and at this line."""

    cause: str = ""
    line: int = 0


Round = (
    Test[V] | Coin[V] | Mix[V] | Throw[V] | Pick[V] | Roll[V] | Choose[V] | Go[V] | End[V] | Stuck
)


def nodes(tree: Round[V]) -> Iterator[Round[V]]:
    """Each node, before those of `then`, which come before those of `otherwise`."""
    yield tree
    if isinstance(tree, Test | Coin | Pick | Throw | Roll | Choose):
        yield from nodes(tree.then)
    if isinstance(tree, Test | Coin | Pick):
        yield from nodes(tree.otherwise)
    for _, branch in tree.branches if isinstance(tree, Mix) else ():
        yield from nodes(branch)
