"""The kernel's table for a finite game, restated for the states at which Coq's rounds begin.

Nothing here is trusted: prelude/Finite.v checks every row against the definition of the game.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from symbolic.core.ir import Value
from symbolic.core.numbers import Number
from symbolic.core.rounds import End, Go, Mix, Pick, Round, nodes
from symbolic.export.coq.syntax import refuse
from symbolic.model import progress

MOST_WORK = 1_000_000
"""Each way that a round can go counts once, and once more for every 128 bits of the value."""
MOST_LEAVES = 500_000
MOST_SWEPT_LEAVES = 3_000_000
SMALLER = "Try a smaller size."

Key = tuple[int, tuple[Value, ...]]
"""The point at which a round begins, and the values of its variables."""

Score = Callable[[Number, Key | None], Number]
"""What a leaf is worth, by its reward and the next state. None is the end of the game."""


class Entry(NamedTuple):
    """As `entry` in prelude/Finite.v."""

    value: Number
    ceiling: Number
    rank: int


def pick_of(branches: Sequence[Round[Number]]) -> Round[Number]:
    """A choice among any number of ways, as a balanced tree of choices between two."""
    half = len(branches) // 2
    return Pick(pick_of(branches[:half]), pick_of(branches[half:])) if half else branches[0]


def _edge(leaf: Round[Number]) -> tuple[Number, Key | None]:
    if isinstance(leaf, End):
        return leaf.payoff, None
    assert isinstance(leaf, Go), "at numbers a round has only chances and choices"
    return leaf.reward, (leaf.point, leaf.values)


def _edges(tree: Round[Number]) -> list[tuple[Number, Key | None]]:
    return [_edge(node) for node in nodes(tree) if isinstance(node, Go | End)]


def _size(number: Number) -> Number:
    return max(number, -number)


def _best(node: Round[Number], score: Score) -> Number:
    if isinstance(node, Pick):
        return max(_best(node.then, score), _best(node.otherwise, score))
    if isinstance(node, Mix):
        return sum(chance * _best(branch, score) for chance, branch in node.branches)
    return score(*_edge(node))


def _best_leaves(node: Round[Number], score: Score) -> tuple[Number, set[Key | None]]:
    """The best mean score, and where the options that attain it can lead."""
    if isinstance(node, Pick):
        found = [_best_leaves(branch, score) for branch in (node.then, node.otherwise)]
        top = max(worth for worth, _ in found)
        return top, {key for worth, keys in found if worth == top for key in keys}
    if isinstance(node, Mix):
        weighted = [(chance, *_best_leaves(branch, score)) for chance, branch in node.branches]
        mean = sum(chance * worth for chance, worth, _ in weighted)
        return mean, {key for _, _, keys in weighted for key in keys}
    reward, key = _edge(node)
    return score(reward, key), {key}


class Table:
    """The states that play reaches from the start, up to the `exits`."""

    def __init__(
        self,
        expand: Callable[[Key], Round[Number]],
        value_at: Callable[[Key], Number],
        exits: Mapping[Key, Number],
    ) -> None:
        self.rounds: dict[Key, Round[Number]] = {}
        self.values: dict[Key | None, Number] = {None: 0}
        work = 0
        waiting: list[Key | None] = [(0, ())]
        for key in waiting:
            if key is None or key in self.values:
                continue
            self.values[key] = exits[key] if key in exits else value_at(key)
            if key not in exits:
                self.rounds[key] = expand(key)
                later = [target for _, target in _edges(self.rounds[key])]
                waiting += later
                work += len(later) * (1 + self.values[key].denominator.bit_length() // 128)
                progress.report("listing rounds for Coq", len(self.rounds))
            if work > MOST_WORK or len(waiting) > MOST_LEAVES:
                refuse("a table that would take so long to check", SMALLER)
        self.size = len(waiting)

    def solitary(self, sign: int) -> dict[Key, Entry]:
        """The rows of a game for one, whose goal has this sign."""
        ranks = self._ranks(sign)
        every = [edge for node in self.rounds.values() for edge in _edges(node)]
        last = max([0, *(math.ceil(sign * reward) for reward, to in every if to is None)])
        on_the_way = any(to and sign * reward > 0 for reward, to in every)
        guess = {key: last + on_the_way * max(0, sign * v) for key, v in self.values.items()}
        ceilings = self._raised(guess, lambda reward: max(0, sign * reward), lambda _: 0)
        return {k: Entry(v, ceilings[k], ranks.get(k, 0)) for k, v in self.values.items() if k}

    def duel(self) -> dict[Key, Entry]:
        """The rows of a game for two."""
        nothing = dict.fromkeys(self.values, 0)
        ceilings = self._raised(nothing, _size, lambda key: 1 + _size(self.values[key]))
        return {key: Entry(value, ceilings[key], 1) for key, value in self.values.items() if key}

    def _ranks(self, sign: int) -> dict[Key | None, int]:
        """The fewest rounds in which best play can end the game or reach an exit."""
        earlier: dict[Key | None, list[Key]] = {key: [] for key in self.values}
        for key, node in self.rounds.items():
            _, later = _best_leaves(node, lambda reward, to: sign * (reward + self.values[to]))
            for each in later:
                earlier[each].append(key)
        queue = [key for key in self.values if key not in self.rounds]
        ranks = dict.fromkeys(queue, 0)
        for reached in queue:
            fresh = [key for key in earlier[reached] if key not in ranks]
            ranks |= dict.fromkeys(fresh, ranks[reached] + 1)
            queue += fresh
        return ranks

    def _raised(
        self,
        guess: Mapping[Key | None, Number],
        count: Callable[[Number], Number],
        own: Callable[[Key], Number],
    ) -> dict[Key | None, Number]:
        """Bounds that pay for `own` at each state and for `count` of each reward.

        A bound that falls short is raised to pay twice over, so that the sweeps come to an end.
        """
        bounds = {**guess, None: 0}

        def needed(key: Key, times: int) -> Number:
            later = _best(self.rounds[key], lambda reward, to: times * count(reward) + bounds[to])
            return times * own(key) + later

        for _ in range(2 + MOST_SWEPT_LEAVES // self.size):
            settled = True
            for key in reversed(self.rounds):
                if needed(key, 1) > bounds[key]:
                    bounds[key], settled = math.ceil(needed(key, 2)), False
            if settled:
                return bounds
        refuse("a game in which rewards can be collected for so many rounds", SMALLER)
