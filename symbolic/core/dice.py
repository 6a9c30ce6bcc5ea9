"""Dice with integer weights, and the laws of rolls, pools and flips."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations_with_replacement, groupby
from math import comb, gcd, lcm

from symbolic.core.errors import BadInput
from symbolic.core.ir import Value
from symbolic.core.limits import exceeded, limits
from symbolic.core.numbers import Number
from symbolic.core.values import (
    Table,
    ascending,
    canonical,
    items,
    length,
    literal,
    number,
    show,
    spelling,
    whole,
)

Outcomes = tuple[tuple[Value, int], ...]


@dataclass(frozen=True)
class Die:
    """Ascending faces with positive weights. A fair die over a range is never written out."""

    faces: Sequence[Value]
    uneven: tuple[int, ...] | None = None

    @staticmethod
    def weighted(weights: Mapping[Value, Number]) -> Die:
        for face, weight in weights.items():
            if number(weight, f"the weight of face {show(face)}") < 0:
                raise BadInput(f"face {show(face)} has the negative weight {show(weight)}")
        faces = tuple(ascending(face for face, weight in weights.items() if weight))
        if not faces:
            raise BadInput("a die needs at least one face with a positive weight")
        scale = lcm(*(weights[face].denominator for face in faces))
        scaled = [int(weights[face] * scale) for face in faces]
        common = gcd(*scaled)
        return Die(faces, tuple(weight // common for weight in scaled))

    @staticmethod
    def fair(faces: Iterable[Value]) -> Die:
        """A face that is listed twice is twice as likely."""
        return Die.weighted(Counter(faces))

    @cached_property
    def total(self) -> int:
        return sum(self.uneven) if self.uneven else length(self.faces)

    @property
    def weights(self) -> tuple[int, ...]:
        return tuple(weight for _, weight in self.outcomes())

    def outcomes(self) -> Outcomes:
        if length(self.faces) > limits().items:
            raise exceeded("items", f"a die with {show(length(self.faces))} faces is too large")
        return self._outcomes

    @cached_property
    def _outcomes(self) -> Outcomes:
        return tuple(zip(self.faces, self.uneven or [1] * self.total, strict=True))

    def __repr__(self) -> str:
        if self.uneven:
            return f"d({literal(Table(self._outcomes))})"
        return f"d({literal(self.total if self.faces[0] == 1 else self.faces)})"


def die(description: Value) -> Die:
    """A die by its size, its faces or its weights."""
    return _die(description, spelling(description))


@lru_cache(maxsize=256, typed=True)
def _die(description: Value, _: Value) -> Die:
    if isinstance(description, Die):
        return description
    if isinstance(description, Table):
        return Die.weighted(description.plain())
    if isinstance(description, range) and description and canonical(description).step == 1:
        return Die(canonical(description))
    if isinstance(description, tuple | frozenset | range):
        return Die.fair(items(description))
    if whole(description, "the size of a die") < 1:
        raise BadInput(f"d({show(description)}) has no faces", "A die needs at least one.")
    return Die(range(1, description + 1))


def pool_size(count: Value) -> int:
    if whole(count, "the number of dice in a pool") < 0:
        raise BadInput(f"a pool cannot have {show(count)} dice")
    return int(count)


def pools(count: Value, die: Die) -> Outcomes:
    """Every multiset of `count` rolls, as an ascending tuple. Weights sum to total ** count."""
    count, faces, most = pool_size(count), len(die.outcomes()), limits().items
    many = min(count, faces - 1) > most.bit_length() or count > most
    if many or comb(count + faces - 1, count) * max(1, count // 16) > most:
        raise exceeded("items", f"a pool of {show(count)} dice has too many outcomes to list")
    return _pools(count, die, spelling(die))


@lru_cache(maxsize=32)
def _pools(count: int, die: Die, _: Value) -> Outcomes:
    weights = dict(die.outcomes())
    found = []
    for shown in combinations_with_replacement(die.faces, count):
        ways, left = 1, count
        for face, run in groupby(shown):
            times = len(tuple(run))
            ways *= comb(left, times) * weights[face] ** times
            left -= times
        found.append((shown, ways))
    return tuple(found)


def flips(chance: Value) -> tuple[int, Outcomes]:
    """The total weight and the outcomes of a flip."""
    chance = number(chance, "the chance of a flip")
    heads, total = chance.numerator, chance.denominator
    if not 0 <= heads <= total:
        raise BadInput(f"a flip has the chance {show(chance)}, which is not between 0 and 1")
    if total == 1:
        return 1, ((heads == 1, 1),)
    return total, ((False, total - heads), (True, heads))
