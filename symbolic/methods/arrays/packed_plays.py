"""The plays of a choice whose variables are all whole numbers or truths, as arrays."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from symbolic.core.ir import Value
from symbolic.methods.arrays.numbering import Array, Numbering
from symbolic.methods.plays import Advice, Key, Plays, Run

_SAMPLED = 17
"""Most views fail to decide the play, which one state in so many is enough to show."""


class Rows:
    """Keys that are held by columns."""

    def __init__(self, columns: Sequence[Array]) -> None:
        self.columns = columns

    def __iter__(self) -> Iterator[Key]:
        return zip(*(column.tolist() for column in self.columns), strict=True)


def packed(cases: Sequence[tuple[Any, Advice]]) -> Plays | None:
    if not all(isinstance(keys, Rows) for keys, _ in cases):
        return None
    advice = list(dict.fromkeys(play for _, play in cases))
    codes = [np.full(len(keys.columns[0]), advice.index(play)) for keys, play in cases]
    columns = zip(*(keys.columns for keys, _ in cases), strict=True)
    return PackedPlays(list(map(np.concatenate, columns)), np.concatenate(codes), advice)


class PackedPlays(Plays):
    def __init__(self, columns: Sequence[Array], codes: Array, advice: Sequence[Advice]) -> None:
        self.columns, self.codes, self.advice = columns, codes, advice

    def __len__(self) -> int:
        return len(self.codes)

    def table(self) -> Mapping[Key, Advice]:
        plays = map(self.advice.__getitem__, self.codes.tolist())
        return dict(zip(Rows(self.columns), plays, strict=True))

    def values(self) -> list[set[Value]]:
        return [set(np.unique(column).tolist()) for column in self.columns]

    def _grouped(self, columns: Sequence[Array]) -> PackedPlays | None:
        for step in (_SAMPLED, 1):
            codes = self.codes[::step]
            numbers = Numbering(len(columns)).numbers([x[::step] for x in columns], len(codes))
            rows = np.empty(numbers.max() + 1, np.int64)
            rows[numbers] = np.arange(len(codes))
            if (codes[rows][numbers] != codes).any():
                return None
        return PackedPlays([column[rows] for column in columns], codes[rows], self.advice)

    def by(self, view: Callable[[Key], Any]) -> dict[Any, Advice] | None:
        grouped = self._grouped([view(tuple(self.columns))])
        return {key: play for (key,), play in grouped.table().items()} if grouped else None

    def keeping(self, columns: Sequence[int]) -> Plays | None:
        return self._grouped([self.columns[at] for at in columns])

    def runs(self, axis: int, others: Sequence[int]) -> dict[Key, list[Run]]:
        lines = Numbering(len(others)).numbers([self.columns[at] for at in others], len(self))
        order = np.lexsort((self.columns[axis], lines))
        breaks = np.flatnonzero(np.diff(lines[order]) | np.diff(self.codes[order]))
        firsts, lasts = order[np.append(0, breaks + 1)], order[np.append(breaks, len(self) - 1)]
        found: dict[Key, list[Run]] = defaultdict(list)
        ends = Rows([self.columns[axis][firsts], self.columns[axis][lasts], self.codes[firsts]])
        keys = Rows([self.columns[at][firsts] for at in others])
        for key, (low, high, code) in zip(keys, ends, strict=True):
            found[key].append(Run(low, high, self.advice[code]))
        return found
