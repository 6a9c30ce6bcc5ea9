"""Say a strategy as a person would, or tabulate it compactly where no rule fits.

Every sentence is true of every decision that it was made from. States that cannot be reached are
free to fall on either side of a rule.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, lru_cache, partial
from itertools import chain, combinations, groupby, repeat
from operator import getitem, itemgetter
from typing import Any, NamedTuple

from symbolic.core.ir import Value
from symbolic.core.numbers import parse_number
from symbolic.core.values import literal, order
from symbolic.engine.solved import Strategy
from symbolic.methods.plays import Advice, Key, Plays, Run, runs_of
from symbolic.methods.situations import plain_names

MOST_RUNS = 5
MOST_RULES = 6
MOST_MEMBERS = 12
_NEEDS_QUOTES = re.compile(r"\s*|None|True|False|-?\d+(/\d+)?")

Packing = Callable[[Sequence[tuple[Iterable[Key], Advice]]], Plays | None]


class BestOptions(NamedTuple):
    """One state at a choice. `idle` holds those of `best` that only lead back to this state.

    `best` is empty if it is not known, so that no rule is stretched over this state.
    """

    point: int
    opponent: bool
    variables: dict[str, Value]
    options: tuple[Value, ...]
    best: tuple[Value, ...]
    idle: tuple[Value, ...] = ()


def word_strategy(
    decisions: Iterable[BestOptions],
    titles: Mapping[int, str] | None = None,
    can_stall: bool = False,
) -> Strategy:
    """`titles` say what is chosen at each point. If `can_stall`, the order of ties is spelt out."""
    return word_cases(_one_by_one(decisions), titles or {}, can_stall)


def list_decisions(
    decisions: Iterable[BestOptions], titles: Mapping[int, str], can_stall: bool
) -> Strategy:
    """A row for each decision, which says nothing of any other state."""
    return word_cases(_one_by_one(decisions), titles, can_stall, generalises=False)


def _one_by_one(decisions: Iterable[BestOptions]) -> Iterator[tuple[BestOptions, list[Key]]]:
    return ((decision, [tuple(decision.variables.values())]) for decision in decisions)


def word_cases(
    cases: Iterable[tuple[BestOptions, Iterable[Key]]],
    titles: Mapping[int, str],
    can_stall: bool,
    visits: Callable[[], Mapping[tuple[tuple[int, bool], Key], float]] = dict,
    lists: Mapping[int, str] | None = None,
    generalises: bool = True,
    packed: Packing = lambda _: None,
) -> Strategy:
    """As `word_strategy`, from one decision for all the values of its variables that share it.

    `visits` says how often each state with several options is met, at each point and by each
    player, and is asked only for a table. `lists` names the
    variable at each point that only holds its options. `packed` may know a better way to hold
    the keys than a dict.
    """
    choices: dict[tuple[int, bool], _Choice] = {}
    for decision, keys in cases:
        if len(decision.options) > 1:
            place = decision.point, decision.opponent
            if place not in choices:
                choices[place] = _Choice(
                    tuple(decision.variables), can_stall, (lists or {}).get(decision.point)
                )
            choices[place].add(decision, keys)
    if not choices:
        return Strategy(("there is never more than one option",))
    visits = cache(visits)

    def met(point: int, opponent: bool) -> dict[Key, float]:
        place = point, opponent
        return {state[1:]: count for (at, state), count in visits().items() if at == place}

    parts = {
        _heading(place, choices, titles): choice.strategy(partial(met, *place), packed)
        if generalises
        else choice.listing()
        for place, choice in sorted(choices.items())
    }
    joined = _join(parts)
    notes = dict.fromkeys(note for choice in choices.values() for note in choice.notes())
    return Strategy((*joined.rules, *notes), joined.columns, joined.rows)


def value_text(value: Value) -> str:
    """A text goes without quotes, unless it is blank or would be read as another value."""
    is_word = isinstance(value, str) and not _NEEDS_QUOTES.fullmatch(value)
    return str(value) if is_word else literal(value)


def is_number(value: Value) -> bool:
    return type(value) in (int, Fraction)


class _Choice:
    """The decisions of one player at one point of the program."""

    def __init__(self, names: tuple[str, ...], can_stall: bool, listing: str | None) -> None:
        self.names = plain_names(names)
        self.hidden = ["#" in name or name.startswith("_") or name == listing for name in names]
        self.can_stall = can_stall
        self.cases: list[tuple[Iterable[Key], Advice]] = []
        self.known: dict[tuple[Key, Key, Key], Advice] = {}
        self.idle: set[Value] = set()
        self.has_ties = False

    def add(self, decision: BestOptions, keys: Iterable[Key]) -> None:
        case = decision.options, decision.best, decision.idle
        if (play := self.known.get(case)) is None:
            play = self.known[case] = self.play(*case)
        self.cases.append((keys, play))

    def plays(self) -> dict[Key, Advice]:
        """They may be millions, so they are held only while one choice is worded."""
        return dict(chain.from_iterable(zip(keys, repeat(play)) for keys, play in self.cases))

    def play(self, options: Key, best: Key, idle: Key) -> Advice:
        if not best:
            return Advice("undecided")
        self.idle.update(idle)
        best = tuple(option for option in best if option not in idle)
        self.has_ties |= len(best) > 1
        if len(best) == len(options) and not self.can_stall:
            return Advice("either" if len(best) == 2 else "any")
        words = " or ".join(map(value_text, best))
        if isinstance(best[0], str):
            return Advice(words, best == options[:1])
        return Advice(f"choose {words}")

    def notes(self) -> Iterator[str]:
        if self.can_stall and self.has_ties:
            yield "where options tie, take the first listed: it ends the game soonest"
        if self.idle:
            options = " or ".join(map(value_text, sorted(self.idle, key=order)))
            yield f"{options} can tie too, but is never played where it leaves the game as it was"

    def listing(self) -> Strategy:
        plays = self.plays()
        rows = tuple((*map(value_text, key), plays[key].words) for key in sorted(plays, key=order))
        return Strategy((), (*self.names, "play"), rows)

    def strategy(self, visits: Callable[[], Mapping[Key, float]], packed: Packing) -> Strategy:
        if len(set(self.known.values())) == 1:
            return Strategy((_always(self.cases[0][1]),))
        if rule := self.extreme_option():
            return Strategy((rule,))
        names, plays = self.names, packed(self.cases) or Plays(self.plays())
        values = dict(zip(names, plays.values(), strict=True))
        features = dict(_features(names, list(values.values())))
        if rule := _one_rule(features, plays):
            return Strategy((rule,))
        for column in sorted(range(len(names)), key=lambda i: (not self.hidden[i], -i)):
            kept = [i for i, name in enumerate(names) if name != self.names[column]]
            if fewer := plays.keeping(kept):
                names, plays = tuple(names[i] for i in kept), fewer
        return self.likeliest_first(_by_cases(*_summarised(names, plays, values)), visits, features)

    def likeliest_first(
        self,
        table: Strategy,
        visits: Callable[[], Mapping[Key, float]],
        features: Mapping[str, Any],
    ) -> Strategy:
        """A row is found by its cells. Only the last may be a range of numbers."""
        if not table.rows or not (met := visits()):
            return table
        *firsts, last = (features[name] for name in table.columns[:-1])
        rows: dict[tuple[str, ...], dict[str, tuple[str, ...]]] = defaultdict(dict)
        for row in table.rows:
            rows[row[:-2]][row[-2]] = row
        weights: dict[tuple[str, ...], float] = defaultdict(float)
        for key in met:
            cells, value = rows[tuple(value_text(feature(key)) for feature in firsts)], last(key)
            if (cell := value_text(value)) not in cells and is_number(value):
                cell = next((each for each in cells if _is_within(value, each)), cell)
            if cell in cells:
                weights[cells[cell]] += met[key]
        return replace(
            table, rows=tuple(sorted(table.rows, key=lambda row: -round(weights[row], 9)))
        )

    def extreme_option(self) -> str | None:
        if all(is_number(option) for options, _, _ in self.known for option in options):
            for word, pick in (("largest", max), ("smallest", min)):
                if all(best == (pick(options),) for options, best, _ in self.known):
                    return f"always choose the {word} option"
        return None


def _is_within(value: Value, cell: str) -> bool:
    low, _, high = cell.partition(" to ")
    return bool(high and _number(low) <= value <= _number(high))


_number = lru_cache(maxsize=4096)(parse_number)


def _features(names: Sequence[str], values: Sequence[set[Value]]) -> Iterator[tuple[str, Any]]:
    """Quantities that a rule may speak of, simplest first, each as its name and its function."""
    yield from ((name, itemgetter(i)) for i, name in enumerate(names))
    wide = [i for i, seen in enumerate(values) if len(seen) > 4 and all(map(is_number, seen))]
    for i, j in combinations(wide, 2):
        yield f"{names[i]} + {names[j]}", lambda key, i=i, j=j: key[i] + key[j]
        yield f"{names[i]} - {names[j]}", lambda key, i=i, j=j: key[i] - key[j]
    for i, name in enumerate(names):
        if all(map(_holds_numbers, values[i])):
            for measure in (len, sum, max, min) if all(values[i]) else (len, sum):
                yield f"{measure.__name__}({name})", lambda key, i=i, of=measure: of(key[i])
        elif i in wide and len(values[i]) > MOST_MEMBERS:
            for modulus in range(2, MOST_MEMBERS // 2 + 1):
                yield f"{name} % {modulus}", lambda key, i=i, m=modulus: key[i] % m


def _holds_numbers(value: Value) -> bool:
    return isinstance(value, tuple | frozenset) and all(map(is_number, value))


def _summarised(
    names: Sequence[str], plays: Plays, values: Mapping[str, set[Value]]
) -> tuple[Sequence[str], Plays]:
    """Put a collection's length and sum in its place, if they decide the play."""
    for i, name in enumerate(names):
        if all(map(_holds_numbers, values[name])):

            def summary(key: Key, i: int = i) -> Key:
                return (*key[:i], len(key[i]), sum(key[i]), *key[i + 1 :])

            if (fewer := plays.by(summary)) and len(fewer) < len(plays):
                return (*names[:i], f"len({name})", f"sum({name})", *names[i + 1 :]), Plays(fewer)
    return names, plays


def _one_rule(features: Mapping[str, Any], plays: Plays) -> str | None:
    for name, feature in features.items():
        grouped = plays.by(feature)
        if grouped and (sentence := _sentence(name, grouped)):
            return sentence
    return None


def _sentence(name: str, plays: Mapping[Value, Advice]) -> str | None:
    """A short rule in one quantity: by thresholds, or by sets of values."""
    if "%" in name or not all(map(is_number, plays)):
        return _by_members(name, plays)
    runs = runs_of(plays)
    if len(runs) == len({run.play for run in runs}) <= MOST_RUNS:
        return _by_thresholds(name, runs)
    members = _by_members(name, plays)
    return members or (_by_thresholds(name, runs) if len(runs) <= MOST_RUNS else None)


def _always(play: Advice) -> str:
    return "every option is as good" if play.words in ("either", "any") else f"always {play.words}"


def _by_thresholds(name: str, runs: Sequence[Run]) -> str:
    if len(runs) == 1:
        return _always(runs[0].play)
    first, *middle, last = runs
    link = "while" if first.play.leads else "when"
    clauses = [f"{first.play.words} {link} {name} < {value_text(runs[1].low)}"]
    for run in middle:
        where = "at" if run.low == run.high else "from"
        clauses.append(f"{where} {_span(run)} {run.play.words}")
    return "; ".join([*clauses, f"otherwise {last.play.words}"])


def _by_members(name: str, plays: Mapping[Value, Advice]) -> str | None:
    members: dict[Advice, list[Value]] = defaultdict(list)
    for value, play in plays.items():
        members[play].append(value)
    *listed, commonest = sorted(members, key=lambda play: len(members[play]))
    if len(members) > MOST_RUNS or len(plays) - len(members[commonest]) > MOST_MEMBERS:
        return None
    clauses = []
    for play in listed:
        values = members[play]
        test = f"is in {value_text(frozenset(values))}"
        test = f"is {value_text(values[0])}" if len(values) == 1 else test
        clauses.append(f"{play.words} when {name} {test}")
    return "; ".join([*clauses, f"otherwise {commonest.words}"])


def _by_cases(names: Sequence[str], plays: Plays) -> Strategy:
    """Thresholds in one variable for each value of the others, if that is shorter than a list."""
    tables = (_along(axis, names, plays) for axis in _axes(plays.values()))
    names, rows = next(filter(None, tables), None) or (
        names,
        _rows({key: play.words for key, play in plays.table().items()}),
    )
    if len(rows) > MOST_RULES:
        return Strategy((), (*names, "play"), rows)
    cases = (" and ".join(map(" = ".join, zip(names, row, strict=False))) for row in rows)
    return Strategy(tuple(f"with {c}: {row[-1]}" for c, row in zip(cases, rows, strict=True)))


def _axes(values: Sequence[set[Value]]) -> list[int]:
    """The numeric variables to try thresholds in: the widest, and of those the last assigned."""
    widths = {i: len(seen) for i, seen in enumerate(values) if all(map(is_number, seen))}
    widest = max(widths.values(), default=0)
    return sorted(widths, key=lambda i: (2 * widths[i] < widest, -i)) if len(values) > 1 else []


def _along(
    axis: int, names: Sequence[str], plays: Plays
) -> tuple[Sequence[str], tuple[tuple[str, ...], ...]] | None:
    """A table of rules in one numeric variable. None if the play changes too often for rules."""
    others = [i for i in range(len(names)) if i != axis]
    runs = plays.runs(axis, others)
    counts = list(map(len, runs.values()))
    if 4 * sum(counts) > 3 * len(plays) or max(counts) > MOST_MEMBERS:
        return None
    cells = {key: _by_thresholds(names[axis], line) for key, line in runs.items()}
    return [names[i] for i in others], _rows(cells)


def _rows(cells: Mapping[Key, str]) -> tuple[tuple[str, ...], ...]:
    """Sorted rows, with neighbours merged where only a last, numeric variable differs."""
    rows, text = [], lru_cache(maxsize=None, typed=True)(value_text)
    ranks = [
        {value: rank for rank, value in enumerate(sorted(set(column), key=order))}
        for column in zip(*cells, strict=True)
    ]
    ordered = sorted(cells, key=lambda key: list(map(getitem, ranks, key)))
    for (start, words, _), group in groupby(
        ordered, key=lambda key: (key[:-1], cells[key], is_number(key[-1]) or key)
    ):
        keys = list(group)
        rows.append((*map(text, start), _span(Run(keys[0][-1], keys[-1][-1], words), text), words))
    return tuple(rows)


def _span(run: Run, text: Callable[[Value], str] = value_text) -> str:
    low, high = text(run.low), text(run.high)
    return low if low == high else f"{low} to {high}"


def _heading(
    place: tuple[int, bool], places: Iterable[tuple[int, bool]], titles: Mapping[int, str]
) -> str:
    """What tells one choice from the others: whose it is, and where in the source."""
    point, opponent = place
    words = []
    if any(theirs for _, theirs in places):
        words.append("the opponent" if opponent else "the player")
    own = sorted(other for other, theirs in places if theirs == opponent)
    if len(own) > 1:
        is_clear = point in titles and list(map(titles.get, own)).count(titles[point]) == 1
        words.append(titles[point] if is_clear else f"at choice {own.index(point) + 1}")
    return " ".join(words)


def _join(parts: Mapping[str, Strategy]) -> Strategy:
    """One list of rules and one table for several choices."""
    if list(parts) == [""]:
        return parts[""]
    rules = tuple(f"{heading}: {rule}" for heading, part in parts.items() for rule in part.rules)
    names = list(dict.fromkeys(name for part in parts.values() for name in part.columns[:-1]))
    rows = []
    for heading, part in parts.items():
        for row in part.rows:
            cells = dict(zip(part.columns[:-1], row, strict=False))
            rows.append((heading, *(cells.get(name, "") for name in names), row[-1]))
    return Strategy(rules, ("choice", *names, "play") if rows else (), tuple(rows))
