"""`sweep`: games over ranges of their parameters, side by side."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from symbolic.api.files import write_atomically
from symbolic.api.laws import PayoffLaw, percent, save_chart
from symbolic.api.libraries import GameLike, load_game
from symbolic.api.plots import height, plot
from symbolic.api.results import SHOWN_DIGITS, Result
from symbolic.api.several import Words, values_json
from symbolic.api.solve import solve
from symbolic.core import ir
from symbolic.core.errors import BadInput, DiceproofError, NoAnswer
from symbolic.core.limits import Limits, limits, using
from symbolic.core.numbers import number_text, parse_number
from symbolic.methods.strategy_rules import is_number, value_text
from symbolic.reading.game import Game
from symbolic.render.columns import aligned
from symbolic.render.decimals import decimal_text

MOST_ROWS = 100_000
_RANGE = re.compile(r"([^,:]+?)\s*\.\.\s*([^,:]+?)(?:\s*:\s*([^,:]+))?")
_ITEM = re.compile(r"(?:[(\[{].*?[)\]}]|[^,])+")


@dataclass(frozen=True)
class Entry:
    """One game with one `set` of parameters. If it has no answer, `error` says why."""

    name: str
    set: dict[str, ir.Value]
    results: dict[str, Result | str]
    law: PayoffLaw | None = None
    error: DiceproofError | None = None

    @property
    def value(self) -> Result | None:
        first = next(iter(self.results.values()), None)
        return first if isinstance(first, Result) else None

    def json(self) -> dict[str, Any]:
        found: dict[str, Any] = {
            "name": self.name,
            "set": {key: value_text(each) for key, each in self.set.items()},
        }
        found["value"] = self.value and self.value.json()
        found |= {"values": values_json(self.results)} if len(self.results) > 1 else {}
        found |= {"law": self.law.json()} if self.law is not None else {}
        return found | ({"error": self.error.cause} if self.error else {})


class Comparison(Sequence[Entry]):
    """Rows of results, as a table, as CSV and as a chart."""

    def __init__(self, rows: Iterable[Entry], notes: Iterable[str] = ()) -> None:
        self.rows, self.notes = list(rows), list(dict.fromkeys(notes))
        self._named = len({row.name for row in self.rows}) > 1
        self._swept = list(dict.fromkeys(key for row in self.rows for key in row.set))
        self._columns = list(dict.fromkeys(key for row in self.rows for key in row.results))

    def __getitem__(self, place: Any) -> Any:
        return self.rows[place]

    def __len__(self) -> int:
        return len(self.rows)

    def json(self) -> dict[str, Any]:
        return {"rows": [row.json() for row in self.rows]} | (
            {"reading": self.notes} if self.notes else {}
        )

    def _keys(self, row: Entry | None = None) -> list[str]:
        if row is None:
            return ["game"] * (self._named or not self._swept) + self._swept
        values = [_parameter_text(row.set[key]) if key in row.set else "" for key in self._swept]
        return [row.name] * (self._named or not self._swept) + values

    def text(self) -> str:
        def cells(row: Entry) -> Iterator[str]:
            for each in map(row.results.get, self._columns):
                yield (
                    f"{_decimal(each)}  [{each.status}]"
                    if isinstance(each, Result)
                    else "not known" * bool(each)
                )
            yield row.error.cause if row.error else ""

        table = [
            [*self._keys(), *self._columns, ""],
            *([*self._keys(row), *cells(row)] for row in self.rows),
        ]
        parts = [aligned(table), self._laws_text(), *(f"read as: {note}" for note in self.notes)]
        return "\n\n".join(filter(None, parts))

    def _title(self, row: Entry, but: str = "") -> str:
        settings = (
            f"{key} = {_parameter_text(each)}" for key, each in row.set.items() if key != but
        )
        return ", ".join([*[row.name] * self._named, *settings])

    def _laws_text(self) -> str:
        laws = {self._title(row) or row.name: row.law for row in self.rows if row.law is not None}
        payoffs = sorted({x for law in laws.values() for x in law})
        tails = {title: law.at_least(payoffs) for title, law in laws.items()}
        rows = [
            ["", *(cell for title in laws for cell in (title, ""))],
            ["payoff", *["chance", "at least"] * len(laws)],
        ]
        for place, x in enumerate(payoffs):
            chances = (
                percent(law.results[x].span) if x in law.results else "" for law in laws.values()
            )
            rows.append(
                [
                    number_text(x),
                    *(
                        cell
                        for chance, tail in zip(chances, tails.values(), strict=True)
                        for cell in (chance, tail[place])
                    ),
                ]
            )
        return aligned(rows) if laws else ""

    def csv(self) -> str:
        """Each result is a decimal, an exact fraction if it has one, and a status."""
        out = io.StringIO()
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(
            [
                *self._keys(),
                *(key + end for key in self._columns for end in ("", " exact", " status")),
                "error",
            ]
        )
        for row in self.rows:
            found = (
                each if isinstance(each, Result) else None
                for each in map(row.results.get, self._columns)
            )
            cells = [
                cell
                for each in found
                for cell in (
                    (_decimal(each, True), each.json().get("exact", ""), each.status)
                    if each
                    else ("",) * 3
                )
            ]
            writer.writerow([*self._keys(row), *cells, row.error.cause if row.error else ""])
        return out.getvalue()

    def panel(self) -> Any:
        """The first result against the first parameter that is swept, or else the laws."""
        from symbolic.render.document import Panel, Series

        if not self._swept:
            laws = [
                (row.name, {height(x): height(p.middle) for x, p in row.law.results.items()})
                for row in self.rows
                if row.law is not None
            ]
            if not laws:
                raise NoAnswer("there is neither a sweep nor a law to draw", "Ask for law=True.")
            return Panel(
                "payoff",
                "chance",
                [Series(list(law), list(law.values()), name) for name, law in laws],
            )
        axis, lines = self._swept[0], dict[str, list[tuple[Any, float]]]()
        for row in self.rows:
            if row.value and axis in row.set:
                lines.setdefault(self._title(row, axis), []).append(
                    (row.set[axis], height(row.value.middle))
                )
        if all(is_number(x) for line in lines.values() for x, _ in line):
            points = {
                title: sorted((height(x), y) for x, y in line) for title, line in lines.items()
            }
            return Panel(
                axis,
                self._columns[0],
                [
                    Series(
                        [x for x, _ in line],
                        [y for _, y in line],
                        title,
                        "line" if line[1:] else "dots",
                    )
                    for title, line in points.items()
                ],
            )
        names = list(dict.fromkeys(value_text(x) for line in lines.values() for x, _ in line))
        series = [
            Series(
                [y for _, y in line], [names.index(value_text(x)) for x, _ in line], title, "dots"
            )
            for title, line in lines.items()
        ]
        return Panel(self._columns[0], axis, series, y_names=names)

    def plot(self, axes: Any = None) -> Any:
        """The chart, as a matplotlib figure."""
        return plot(self.panel(), axes)

    def save(self, *, csv: str | Path | None = None, plot: str | Path | None = None) -> None:
        if csv:
            write_atomically(csv, self.csv())
        if plot:
            save_chart(plot, self.panel())

    def __repr__(self) -> str:
        return self.text()


def _parameter_text(value: ir.Value) -> str:
    is_short = isinstance(value, Fraction) and 10**6 % value.denominator == 0
    return (
        decimal_text(value, SHOWN_DIGITS)
        if is_short and isinstance(value, Fraction)
        else value_text(value)
    )


def _decimal(result: Result, alone: bool = False) -> str:
    """Bounds are given by their middle if the number must stand `alone`."""
    if result.fraction is not None or (alone and None not in (result.lower, result.upper)):
        return decimal_text(result.middle, result.shown_digits)
    return result.text()


def listed_values(values: Any) -> list[Any]:
    """`2..20`, `0..1:1/4` or `0.1,0.2` as a list. Anything but text is a collection already."""
    if not isinstance(values, str):
        if not isinstance(values, Iterable):
            raise BadInput("a sweep takes a collection of values", "Write n=range(2, 21).")
        return list(values)
    found: list[Any] = []
    for item in map(str.strip, _ITEM.findall(values)):
        if not (match := _RANGE.fullmatch(item)):
            found.append(item)
            continue
        low, high, step = (parse_number(each or "1") for each in match.groups())
        count = (high - low) // step + 1 if step else 0
        if not 0 < count <= MOST_ROWS:
            raise BadInput(
                f"the range `{item}` must have from 1 to {MOST_ROWS:,} values",
                "Write it like 2..20, or 0..1:1/4 with a step.",
            )
        found += (low + k * step for k in range(count))
    return found


def _solved(
    options: dict[str, Any], bounds: Limits, task: tuple[str, Game, dict[str, Any], list[str]]
) -> Entry:
    name, game, values, swept = task
    shown = {key: values[key] for key in swept}
    try:
        with using(bounds):
            found = solve(game, values, **options)
            if isinstance(found, Words):
                return Entry(
                    name,
                    shown,
                    {options["at"]: found["pmf"]} if options["at"] else dict(found.results),
                )
            results = dict(found.results) or {"value": found["value"]}
            results |= {key: found[key] for key in ("estimate", "pmf", "cdf") if key in found}
            return Entry(name, shown, results, found.law if options["law"] else None)
    except (NoAnswer, BadInput) as error:
        return Entry(name, shown, {}, error=error)


def sweep(
    games: GameLike | Sequence[GameLike] | Mapping[str, GameLike],
    ranges: Mapping[str, Any] | None = None,
    /,
    *,
    parameters: Mapping[str, Any] | None = None,
    policy: str | None = None,
    digits: int | None = None,
    at: Any = None,
    law: bool | int = False,
    prove: bool = True,
    executor: Executor | None = None,
    **more_ranges: Any,
) -> Comparison:
    """Solve one game, or several, for every combination of some values of their parameters.

    `parameters` are held fixed. A parameter goes to the games that have it. A row that has no
    answer says why, and costs no other. The rows are solved on `executor` if there is one, such
    as a `ProcessPoolExecutor` or Dask's `client.get_executor()`.

    >>> [row.value.fraction for row in sweep("maximum_dice", dice=[1, 2])]
    [Fraction(7, 2), Fraction(593, 72)]
    """
    named = _named(games)
    swept = {key: listed_values(each) for key, each in {**(ranges or {}), **more_ranges}.items()}
    fixed = dict(parameters or {})
    for key in (*swept, *fixed):
        if not any(key in game.defaults for game in named.values()):
            next(iter(named.values())).check_parameter(key)
    if both := swept.keys() & fixed.keys():
        raise BadInput(f"`{min(both)}` is both set and swept", "Keep one of them.")
    if not 0 < prod(map(len, swept.values())) <= MOST_ROWS:
        raise BadInput(f"a sweep must have from 1 to {MOST_ROWS:,} rows")
    tasks = []
    for name, game in named.items():
        own = [key for key in swept if key in game.defaults]
        held = {key: each for key, each in fixed.items() if key in game.defaults}
        for values in product(*map(swept.__getitem__, own)):
            tasks.append((name, game, game.bind(held | dict(zip(own, values, strict=True))), own))
    options = {"policy": policy, "digits": digits, "at": at, "law": law, "prove": prove}
    rows = list((executor.map if executor else map)(partial(_solved, options, limits()), tasks))
    if all(errors := [row.error for row in rows]) and errors[0]:
        raise errors[0]
    return Comparison(rows, ("; ".join(game.notes) for game in named.values() if game.notes))


def _named(games: Any) -> dict[str, Game]:
    if isinstance(games, Mapping):
        return {str(name): load_game(game) for name, game in games.items()}
    loaded = list(map(load_game, games if isinstance(games, list | tuple) else [games]))
    if not loaded:
        raise BadInput("there is no game to solve")
    for names in (
        [game.name for game in loaded],
        [Path(game.file).stem for game in loaded],
        [game.file for game in loaded],
    ):
        if len(set(names)) == len(names):
            return dict(zip(names, loaded, strict=True))
    return {f"{game.name} {place}": game for place, game in enumerate(loaded, 1)}
