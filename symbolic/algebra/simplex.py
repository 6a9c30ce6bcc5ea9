"""Farkas's alternative in exact arithmetic: non-negative multipliers, or a point that shows none.

Of the two statements below exactly one holds, and `decide` returns its witness.

- `target` is a combination of `columns` with non-negative multipliers.
- Some point has a product ≥ 0 with every column, and a product < 0 with `target`.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from typing import Generic, TypeVar

from gmpy2 import mpq

from symbolic.algebra.rationals import fraction
from symbolic.core.budget import spend

Key = TypeVar("Key", bound=Hashable)
Vector = Mapping[Key, Fraction | int]


@dataclass(frozen=True)
class Multipliers:
    """The positive multipliers, by the position of their column."""

    weights: dict[int, Fraction]


@dataclass(frozen=True)
class Separation(Generic[Key]):
    point: dict[Key, Fraction]


def decide(columns: Sequence[Vector[Key]], target: Vector[Key]) -> Multipliers | Separation[Key]:
    keys = list(dict.fromkeys(key for vector in (target, *columns) for key in vector))
    row = {key: i for i, key in enumerate(keys)}
    sign = {key: -1 if target.get(key, 0) < 0 else 1 for key in keys}
    scales = [lcm(*(value.denominator for value in column.values())) for column in columns]
    whole = [
        [
            (row[key], value.numerator * (scale // value.denominator) * sign[key])
            for key, value in column.items()
        ]
        for column, scale in zip(columns, scales, strict=True)
    ]
    basis = _Basis([abs(mpq(target.get(key, 0))) for key in keys])
    while basis.shortfall():
        spend("proof", len(columns) + sum(map(len, basis.inverse)))
        prices = basis.prices()
        entering = _most_useful(whole, prices)
        if entering is None:
            return Separation({key: fraction(-sign[key] * prices.get(row[key], 0)) for key in keys})
        basis.enter(entering, whole[entering])
    return Multipliers({j: fraction(value) * scales[j] for j, value in basis.solution().items()})


def multipliers(columns: Sequence[Vector[Key]], target: Vector[Key]) -> dict[int, Fraction] | None:
    """Like `decide` without the point, and much faster when most columns cannot take part."""
    kept = _usable(columns, target)
    found = decide([columns[j] for j in kept], target)
    if isinstance(found, Separation):
        return None
    return {kept[j]: weight for j, weight in found.weights.items()}


def _usable(columns: Sequence[Vector[Key]], target: Vector[Key]) -> list[int]:
    """Drop, for as long as there are any, the columns with an entry that nothing can balance."""
    holders: dict[tuple[Key, bool], set[int]] = defaultdict(set)
    for j, column in enumerate(columns):
        for key, value in column.items():
            holders[key, value > 0].add(j)
    kept = set(range(len(columns)))
    pending = list(holders)
    while pending:
        key, positive = pending.pop()
        wanted = target.get(key, 0)
        if holders[key, not positive] or (wanted and (wanted > 0) == positive):
            continue
        for j in list(holders[key, positive]):
            kept.discard(j)
            for other, value in columns[j].items():
                holders[other, value > 0].discard(j)
                if not holders[other, value > 0]:
                    pending.append((other, value < 0))
    return sorted(kept)


def _most_useful(
    columns: Sequence[Sequence[tuple[int, int]]], prices: Mapping[int, mpq]
) -> int | None:
    """The column that lowers the shortfall fastest for its size, if any lowers it."""
    scale = lcm(*(price.denominator for price in prices.values()))
    whole = {i: int(price * scale) for i, price in prices.items()}
    best, best_gain, best_size = None, 0, 1
    for j, column in enumerate(columns):
        gain = sum(whole[i] * value for i, value in column if i in whole)
        if gain > 0:
            size = sum(abs(value) for _, value in column)
            if gain * best_size > best_gain * size:
                best, best_gain, best_size = j, gain, size
    return best


class _Basis:
    """The first phase of the revised simplex method. A row's slack is held as the column None."""

    def __init__(self, target: list[mpq]) -> None:
        self.values = target
        self.columns: list[int | None] = [None] * len(target)
        self.inverse = [{i: mpq(1)} for i in range(len(target))]

    def shortfall(self) -> bool:
        return any(v for j, v in zip(self.columns, self.values, strict=True) if j is None)

    def solution(self) -> dict[int, mpq]:
        pairs = zip(self.columns, self.values, strict=True)
        return {j: value for j, value in pairs if j is not None and value}

    def prices(self) -> dict[int, mpq]:
        total: dict[int, mpq] = defaultdict(mpq)
        for j, row in zip(self.columns, self.inverse, strict=True):
            if j is None:
                for i, value in row.items():
                    total[i] += value
        return {i: value for i, value in total.items() if value}

    def enter(self, position: int, column: Sequence[tuple[int, int]]) -> None:
        rates = [
            sum((row[i] * value for i, value in column if i in row), mpq()) for row in self.inverse
        ]
        leaving = self.leaving(rates)
        pivot = {i: value / rates[leaving] for i, value in self.inverse[leaving].items()}
        step = self.values[leaving] / rates[leaving]
        for r, rate in enumerate(rates):
            if rate and r != leaving:
                self.values[r] -= rate * step
                row = self.inverse[r]
                for i, value in pivot.items():
                    if remainder := row.get(i, 0) - rate * value:
                        row[i] = remainder
                    else:
                        del row[i]
        self.inverse[leaving], self.values[leaving], self.columns[leaving] = pivot, step, position

    def leaving(self, rates: Sequence[mpq]) -> int:
        """The ratio test. Ties are broken lexicographically, so the method cannot cycle."""
        ratios = {r: self.values[r] / rate for r, rate in enumerate(rates) if rate > 0}
        tied = _least(ratios)
        for i in sorted({i for r in tied for i in self.inverse[r]}):
            if len(tied) == 1:
                break
            tied = _least({r: self.inverse[r].get(i, 0) / rates[r] for r in tied})
        return tied[0]


def _least(scores: Mapping[int, mpq]) -> list[int]:
    least = min(scores.values())
    return [r for r, score in scores.items() if score == least]
