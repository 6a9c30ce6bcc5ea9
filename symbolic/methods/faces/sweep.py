"""The law of a reading, from the faces in turn: at each, how many dice of each pool show it.

A position is what is left of the reading, with the dice that are left of each pool. An exploding
die that has passed its period is a fresh die plus the period, so its positions come round again.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import count, takewhile
from math import comb, inf, lcm
from typing import Any, NamedTuple

from symbolic.core.budget import spend
from symbolic.core.ir import Value
from symbolic.core.numbers import Number
from symbolic.methods.faces.readings import (
    Pool,
    Reading,
    Readings,
    Substitution,
    parts_of,
    pools_of,
)


class Turn(NamedTuple):
    """Each die that is left of a pool shows `face` with the odds `hits` to `misses`."""

    face: Number
    pool: int
    hits: int
    misses: int
    before: tuple[Number, Any]
    after: tuple[Number, Any]
    """The least and the greatest face of a die that is left."""


class Position(NamedTuple):
    turn: int
    left: tuple[int, ...]
    values: tuple[Value, ...]


class Sweep:
    """Sweeps some values together."""

    def __init__(self, readings: Readings, values: Sequence[Value]) -> None:
        self.readings = readings
        values = _pooled(readings, values)
        self.pools = pools_of(*values)
        self.period = lcm(*(pool.period for pool in self.pools if pool.period))
        kinds = [part.kind for part in parts_of(*values) if part.range != (0, 1, True)]
        self.explodes = any(pool.period for pool in self.pools)
        self.rises = self.explodes or kinds.count("min") > kinds.count("max")
        highest = max((p.outcomes[-1][0] for p in self.pools if not p.period), default=0)
        self.again = -(-highest // self.period) * self.period
        """Above this face only exploding dice are left."""
        turns = (turn for at, pool in enumerate(self.pools) for turn in self._turns(at, pool))
        self.turns = sorted(turns, key=lambda turn: turn.face, reverse=not self.rises)
        self._substitutions: dict[tuple[int, int], Substitution] = {}
        self.start = self._settled(0, tuple(pool.size for pool in self.pools), tuple(values))

    def _turns(self, at: int, pool: Pool) -> Iterator[Turn]:
        total = sum(weight for _, weight in pool.outcomes)
        if not pool.period:
            outcomes = pool.outcomes if self.rises else pool.outcomes[::-1]
            faces = [face for face, _ in outcomes]
            spans = [(min(face, faces[-1]), max(face, faces[-1])) for face in [*faces, faces[-1]]]
            for place, (face, weight) in enumerate(outcomes):
                total -= weight
                yield Turn(face, at, weight, total, spans[place], spans[place + 1])
            return
        top = max(self.again, 0) + self.period
        for base in takewhile(top.__gt__, count(0, pool.period)):
            left, onward = total, [face for face, _ in pool.outcomes[1:-1]]
            onward.append(pool.period + pool.outcomes[0][0])
            for (face, weight), after in zip(pool.outcomes, onward, strict=False):
                left -= weight
                yield Turn(base + face, at, weight, left, (base + face, inf), (base + after, inf))

    def outcomes(self, position: Position) -> tuple[int, list[tuple[Position, int]]]:
        """The total weight, and the next positions with theirs."""
        at, left, values = position
        turn, found = self.turns[at], []
        dice = left[turn.pool]
        for shown in range(dice + 1):
            if shown:
                values = tuple(map(self._showing(at, dice - shown), values))
            if weight := comb(dice, shown) * turn.hits**shown * turn.misses ** (dice - shown):
                rest = (*left[: turn.pool], dice - shown, *left[turn.pool + 1 :])
                passed = tuple(map(self._passing(at), values))
                found.append((self._settled(at + 1, rest, passed), weight))
        spend("arithmetic", 12 * (dice + 1))
        return (turn.hits + turn.misses) ** dice, found

    def _settled(self, at: int, left: tuple[int, ...], values: tuple[Value, ...]) -> Position:
        """Pools that are no longer read are forgotten, and their turns are skipped."""
        read = 0
        for value in values:
            if type(value) is Reading:
                read |= value.pools
        if not read:
            return Position(-1, (), values)
        pools = zip(left, self.pools, strict=True)
        left = tuple([dice if read >> pool.number & 1 else 0 for dice, pool in pools])
        while at == len(self.turns) or not left[self.turns[at].pool]:
            if at < len(self.turns):
                at += 1
            else:
                at = next(i for i, turn in enumerate(self.turns) if turn.face > self.again)
                values = tuple(map(self._restarting(), values))
        return Position(at, left, values)

    def _showing(self, at: int, rest: int) -> Substitution:
        """The next die shows the face of this turn, and `rest` dice come after it."""
        if (at, rest) not in self._substitutions:
            turn = self.turns[at]
            pool = self.pools[turn.pool]
            die = self.readings.die(
                pool, pool.size - rest - 1 if self.rises else rest, *turn.before
            )
            self._substitutions[at, rest] = self._putting({die: turn.face})
        return self._substitutions[at, rest]

    def _passing(self, at: int) -> Substitution:
        if (at, -1) not in self._substitutions:
            turn, die = self.turns[at], self.readings.die
            pool = self.pools[turn.pool]
            self._substitutions[at, -1] = self._putting(
                {die(pool, i, *turn.before): die(pool, i, *turn.after) for i in range(pool.size)}
            )
        return self._substitutions[at, -1]

    def _restarting(self) -> Substitution:
        if (-1, -1) not in self._substitutions:
            die, values = self.readings.die, {}
            for pool in filter(lambda pool: pool.period, self.pools):
                least = max(self.again, 0) + pool.outcomes[0][0]
                for i in range(pool.size):
                    fresh = self.readings.plus(die(pool, i, least, inf), self.period)
                    values[die(pool, i, least + self.period, inf)] = fresh
            self._substitutions[-1, -1] = self._putting(values)
        return self._substitutions[-1, -1]

    def _putting(self, values: dict[Value, Value]) -> Substitution:
        dice = {die: value for die, value in values.items() if type(die) is Reading}
        return Substitution(self.readings, dice)


def law_of(readings: Readings, value: Value) -> dict[Value, Fraction]:
    """The chance of each value of a reading of dice that do not explode."""
    sweep = Sweep(readings, [value])
    waiting: dict[int, dict[Position, Fraction]] = defaultdict(lambda: defaultdict(Fraction))
    waiting[sweep.start.turn][sweep.start] = Fraction(1)
    for turn in range(len(sweep.turns)):
        for position, chance in waiting.pop(turn, {}).items():
            total, onward = sweep.outcomes(position)
            spend("arithmetic", 4 * len(onward))
            for after, weight in onward:
                waiting[after.turn][after] += chance * Fraction(weight, total)
    return {position.values[0]: chance for position, chance in waiting[-1].items()}


def _pooled(readings: Readings, values: Sequence[Value]) -> list[Value]:
    """Single dice that are alike, and can be swapped without changing a value, become one pool."""
    alike: dict[tuple[Value, ...], list[list[Reading]]] = defaultdict(list)
    singles = (p for p in parts_of(*values) if p.kind == "die" and p.detail[0].size == 1)
    for die in sorted(singles, key=lambda die: die.number):
        groups = alike[die.detail[0].outcomes, die.detail[0].period]
        for group in reversed(groups):
            swap = Substitution(readings, {die: group[0], group[0]: die})
            if all(swap(value) == value for value in values):
                group.append(die)
                break
        else:
            groups.append([die])
    ranked: dict[Reading, Value] = {}
    for (outcomes, period), groups in alike.items():
        for group in groups:
            ranked.update(zip(group, readings.pool(len(group), outcomes, period), strict=True))
    return list(map(Substitution(readings, ranked), values))
