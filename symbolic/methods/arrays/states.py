"""The states at each roll or choice, packed and numbered."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import overload

import numpy as np

from symbolic.core.ir import Value
from symbolic.core.values import spelling
from symbolic.methods.arrays.columns import Book, Coded, Column, Frame, is_truth, is_whole
from symbolic.methods.arrays.numbering import Array, Numbering
from symbolic.model.machine import State


class Recode(Exception):
    """A variable that was taken for a number is not always one, so exploring starts again."""


class StatesAt:
    """`coded` holds the names that are kept in books. It outlives an exploration that restarts."""

    def __init__(self, point: int, names: Sequence[str], coded: set[str], strict: bool) -> None:
        self.point, self.names, self.coded, self.strict = point, names, coded, strict
        self.books = {name: Book() for name in names if name in coded}
        self.truths: dict[str, bool] = {}
        """Whether each of the other variables has only been True or False."""
        self.numbering = Numbering(len(names))
        self.expanded = 0

    def __len__(self) -> int:
        return len(self.numbering)

    def numbers(self, columns: Sequence[Column], count: int) -> Array:
        keys = [self._keys(*pair, count) for pair in zip(self.names, columns, strict=True)]
        return self.numbering.numbers(keys, count)

    def _keys(self, name: str, column: Column, count: int) -> Array:
        if name not in self.books:
            if is_whole(column):
                was = self.truths.setdefault(name, is_truth(column))
                self.truths[name] = was and is_truth(column)
                if was == is_truth(column) or not self.strict:
                    return column if isinstance(column, np.ndarray) else np.full(count, column)
            self.coded.add(name)
            if len(self):
                raise Recode
            self.books[name] = Book()
        return self.books[name].coded(column, count)

    def frame(self, numbers: Array | slice) -> Frame:
        columns = dict(zip(self.names, self.numbering.columns(numbers), strict=True))
        for name, keys in columns.items():
            if name in self.books:
                columns[name] = Coded(keys, self.books[name])
            elif self.truths[name]:
                columns[name] = keys.astype(bool)
        return Frame(len(self.numbering.keys.array[numbers]), columns)

    def values(self, numbers: Array | slice) -> Iterator[tuple[Value, ...]]:
        frame = self.frame(numbers)
        lists = [
            map(x.book.values.__getitem__, x.codes.tolist()) if isinstance(x, Coded) else x.tolist()
            for x in frame.columns.values()
        ]
        return zip(*lists, strict=True) if lists else iter([()] * frame.count)

    def number(self, state: State) -> int:
        """-1 if play never comes to it."""
        row = []
        for name, value in zip(self.names, state[1:], strict=True):
            book = self.books.get(name)
            row.append(book.codes.get((value, spelling(value)), -1) if book else value)
        return self.numbering.number(row) if all(isinstance(x, int) for x in row) else -1


class States(Sequence[State]):
    """All of them, point by point, after the end at node 0."""

    def __init__(self, points: Sequence[StatesAt]) -> None:
        self.points = {each.point: each for each in points}
        self.bounds = np.cumsum([1, *map(len, points)])
        self.firsts = dict(zip(self.points, self.bounds.tolist(), strict=False))

    def __len__(self) -> int:
        return int(self.bounds[-1])

    def node(self, state: State) -> int | None:
        number = self.points[state[0]].number(state) if state[0] in self.points else -1
        return None if number < 0 else self.firsts[state[0]] + number

    def of(self, nodes: Array) -> Iterator[State]:
        """`nodes` ascend."""
        for point, first in self.firsts.items():
            own = nodes[(first <= nodes) & (nodes < first + len(self.points[point]))] - first
            if len(own):
                yield from ((point, *values) for values in self.points[point].values(own))

    @overload
    def __getitem__(self, at: int) -> State: ...
    @overload
    def __getitem__(self, at: slice) -> Sequence[State]: ...
    def __getitem__(self, at: int | slice) -> State | Sequence[State]:
        if isinstance(at, slice):
            return list(self.of(np.arange(*at.indices(len(self)))))
        return next(self.of(np.array([at])), ())
