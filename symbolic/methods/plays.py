"""What to do in each state of one choice, and the views of that from which rules are made."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from operator import eq, itemgetter
from typing import Any, NamedTuple

from symbolic.core.ir import Value

Key = tuple[Value, ...]


class Advice(NamedTuple):
    """What to do, in words. `leads` marks a first option, which is usually to go on."""

    words: str
    leads: bool = False


class Run(NamedTuple):
    low: Value
    high: Value
    play: Any


def runs_of(plays: Mapping[Value, Any]) -> list[Run]:
    runs = []
    for play, group in groupby(sorted(plays), key=plays.__getitem__):
        values = list(group)
        runs.append(Run(values[0], values[-1], play))
    return runs


class Plays:
    """The advice by the values of the variables. Large games hold the same in arrays."""

    def __init__(self, table: Mapping[Key, Advice]) -> None:
        self._table = table

    def __len__(self) -> int:
        return len(self._table)

    def table(self) -> Mapping[Key, Advice]:
        return self._table

    def values(self) -> list[set[Value]]:
        """Those of each variable."""
        return [set(map(itemgetter(i), self._table)) for i in range(len(next(iter(self._table))))]

    def by(self, view: Callable[[Key], Any]) -> dict[Any, Advice] | None:
        """The advice by one view of the state, or None if that does not decide it."""
        grouped: dict[Any, Advice] = {}
        kept = map(grouped.setdefault, map(view, self._table), self._table.values())
        return grouped if all(map(eq, kept, self._table.values())) else None

    def keeping(self, columns: Sequence[int]) -> Plays | None:
        """The advice by these variables alone, if they decide it."""
        grouped = self.by(_columns(columns))
        return Plays(grouped) if grouped else None

    def runs(self, axis: int, others: Sequence[int]) -> dict[Key, list[Run]]:
        """For each value of the other variables, the stretches of one along which play is alike."""
        lines: dict[Key, dict[Value, Advice]] = defaultdict(dict)
        rest_of = _columns(others)
        for key, play in self._table.items():
            lines[rest_of(key)][key[axis]] = play
        return {key: runs_of(line) for key, line in lines.items()}


def _columns(kept: Sequence[int]) -> Callable[[Key], Key]:
    return itemgetter(*kept) if len(kept) > 1 else lambda key: tuple([key[i] for i in kept])
