"""Number the distinct rows of some columns of integers, in the order in which they are met."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from symbolic.core.errors import Declined

Array = Any
"""A numpy array."""
MOST_SLOTS = 2**23
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
"""2^64 over the golden ratio, for Fibonacci hashing."""


def spans(starts: Array, counts: Array) -> Array:
    """The numbers of each `range(start, start + count)`, one range after another."""
    ends = np.cumsum(counts, dtype=np.int64)
    return np.repeat(starts - ends + counts, counts) + np.arange(ends[-1] if len(ends) else 0)


def compact(numbers: Array) -> Array:
    """In the smallest type that holds them. None is negative."""
    return numbers.astype(np.min_scalar_type(-int(numbers.max(initial=0)) - 1))


class Growing:
    """An array that is appended to."""

    def __init__(self, kind: Any = np.int64) -> None:
        self._room, self.size = np.zeros(16, kind), 0

    def extend(self, more: Array) -> None:
        end = self.size + len(more)
        if end > len(self._room):
            self._room = np.concatenate([self.array, np.zeros(end, self._room.dtype)])
        self._room[self.size : end], self.size = more, end

    @property
    def array(self) -> Array:
        return self._room[: self.size]


class Numbering:
    """A row is packed into one integer, its key, with a field for each column that is widened
    on demand. Keys index a table directly while they are few enough, and are hashed otherwise.
    """

    def __init__(self, width: int) -> None:
        self.lows, self.sizes = [0] * width, [1] * width
        self.keys = Growing()
        self.slots: Array = np.full(1, -1, np.int32)
        self.is_hashed = False

    def __len__(self) -> int:
        return self.keys.size

    def numbers(self, columns: Sequence[Array], count: int) -> Array:
        """The number of each of `count` rows. Those that are new get the next ones."""
        self._make_room(columns)
        keys = self._packed(columns, count)
        found = self._find(keys)
        if len(missing := np.flatnonzero(found < 0)):
            fresh, places = np.unique(keys[missing], return_inverse=True)
            found[missing] = places + (first := len(self))
            self.keys.extend(fresh)
            if self.is_hashed and 3 * len(self) > len(self.slots):
                self._file_all()
            else:
                self._file(first)
        return found

    def number(self, row: Sequence[int]) -> int:
        """Of one row, or -1 if it has none."""
        key = 0
        for value, low, size in zip(row, self.lows, self.sizes, strict=True):
            if not 0 <= value - low < size:
                return -1
            key = key * size + value - low
        return int(self._find(np.array([key]))[0] if self.is_hashed else self.slots[key])

    def columns(self, numbers: Array | slice) -> list[Array]:
        keys, found = self.keys.array[numbers], []
        for low, size in zip(self.lows[::-1], self.sizes[::-1], strict=True):
            onward = keys // size
            found.append(keys - onward * size + low)
            keys = onward
        return found[::-1]

    def _packed(self, columns: Sequence[Array], count: int) -> Array:
        keys, start = np.zeros(count, np.int64), 0
        for column, low, size in zip(columns, self.lows, self.sizes, strict=True):
            keys *= size
            keys += column
            start = start * size + low
        return keys - np.int64((start + 2**63) % 2**64 - 2**63)  # What overflowed comes back.

    def _hashed(self, keys: Array) -> Array:
        shift = np.uint64(65 - len(self.slots).bit_length())
        return (keys.view(np.uint64) * _GOLDEN >> shift).view(np.int64)

    def _find(self, keys: Array) -> Array:
        if not self.is_hashed:
            return self.slots[keys]
        places = self._hashed(keys)
        found = self.slots[places]
        rows = np.flatnonzero(found >= 0)
        while len(rows := rows[self.keys.array[found[rows]] != keys[rows]]):
            places[rows] = (places[rows] + 1) & (len(self.slots) - 1)
            found[rows] = self.slots[places[rows]]
            rows = rows[found[rows] >= 0]
        return found

    def _file(self, first: int) -> None:
        keys, numbers = self.keys.array[first:], np.arange(first, len(self))
        places = self._hashed(keys) if self.is_hashed else keys
        while len(numbers):
            is_free = self.slots[places] < 0
            self.slots[places[is_free]] = numbers[is_free]
            has_lost = self.slots[places] != numbers
            places, numbers = (places[has_lost] + 1) & (len(self.slots) - 1), numbers[has_lost]

    def _file_all(self) -> None:
        self.is_hashed = (room := prod(self.sizes)) > MOST_SLOTS
        self.slots = np.full(8 << len(self).bit_length() if self.is_hashed else room, -1, np.int32)
        self._file(0)

    def _make_room(self, columns: Sequence[Array]) -> None:
        lows, sizes = self.lows[:], self.sizes[:]
        for at, column in enumerate(columns):
            least, most = int(column.min()), int(column.max())
            low, high = (lows[at], lows[at] + sizes[at] - 1) if len(self) else (least, least)
            spare = (high - low + 1) // 2
            low, high = (
                (least - spare if least < low else low),
                (most + spare if most > high else high),
            )
            lows[at], sizes[at] = low, high - low + 1
        if (lows, sizes) == (self.lows, self.sizes):
            return
        if prod(sizes) >= 2**62:
            raise Declined("a state does not fit in one machine word")
        old = self.columns(slice(None))
        self.lows, self.sizes = lows, sizes
        self.keys.array[:] = self._packed(old, len(self))
        self._file_all()
