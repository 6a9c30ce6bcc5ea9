"""A game with one state for all those that differ only by a renaming, or by the order of a list."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from symbolic.core.budget import spend
from symbolic.core.dice import Die
from symbolic.core.ir import Value
from symbolic.core.values import Row, Table, ascending, order, size
from symbolic.methods.labels.sorts import MOST_LABELS, Inference, Sort
from symbolic.model.machine import Chance, Choice, Edge, Machine, State

Renaming = Mapping[Sort, Mapping[Value, Value]]
Marks = dict[Sort, dict[Value, list[Any]]]
"""For each label, the ways in which it occurs."""


def is_label(sort: Sort) -> bool:
    return not (sort.has("fixed") or sort.root.parts or sort.kinds)


def is_unordered(sort: Sort) -> bool:
    return not sort["place"].has("fixed")


def renamed(value: Value, sort: Sort, renaming: Renaming) -> Value:
    """A list whose order is not read comes out ascending."""
    if sort.has("fixed"):
        return value
    if not isinstance(value, tuple | frozenset | Table):
        return renaming.get(sort.root, {}).get(value, value)
    item = sort["item"]
    if isinstance(value, Table):
        pairs = [
            (renamed(k, item, renaming), renamed(v, sort["value"], renaming))
            for k, v in value.pairs
        ]
        return Table(tuple(ascending(pairs) if is_unordered(sort) else pairs), value.counts)
    found = [renamed(each, item, renaming) for each in value]
    if isinstance(value, frozenset) or not is_unordered(sort):
        return type(value)(found)
    if not sort.root.shifts:
        return type(value)(ascending(found))
    (shift,), moves = sort.root.shifts, renaming.get(sort["place"], {})
    placed = {moves.get(label, label): each for label, each in enumerate(found, shift)}
    return type(value)(placed[label] for label in sorted(placed))


def note(value: Value, sort: Sort, path: tuple[Any, ...], marks: Marks) -> None:
    """A path says where a label is, in terms that no renaming changes."""
    if sort.has("fixed"):
        return
    if not isinstance(value, tuple | frozenset | Table):
        if is_label(sort):
            marks[sort.root][value].append(path)
        return
    is_ordered = not isinstance(value, frozenset) and not is_unordered(sort)
    for at, member in enumerate(value.pairs if isinstance(value, Table) else value):
        within = (*path, at if is_ordered else -1)
        if isinstance(value, Table):
            note(member[0], sort["item"], (*within, _plain(member[1], sort["value"])), marks)
            note(member[1], sort["value"], (*within, "value"), marks)
            continue
        if not is_ordered and sort.root.shifts:
            label = at + min(sort.root.shifts)
            marks[sort["place"]][label].append((*within, _plain(member, sort["item"])))
        note(member, sort["item"], within, marks)


def _plain(value: Value, sort: Sort) -> str:
    return repr(order(value)) if sort.has("fixed") else ""


def _no_marks() -> Marks:
    return defaultdict(lambda: defaultdict(list))


def _spelt_out(value: Value, sort: Sort) -> Value:
    """A constant with its ranges and dice as lists and dicts, which a renaming looks inside."""
    if sort.has("fixed"):
        return value
    if isinstance(value, Die):
        sort["value"].mark("fixed")
        return Table(value.outcomes())
    return Row(value) if isinstance(value, range) else value


def interchangeable(inference: Inference, start: State) -> dict[Sort, list[list[Value]]]:
    """For each sort of labels, the groups within which any renaming keeps every constant."""
    constants = [(sort, _spelt_out(value, sort)) for sort, value in inference.constants]
    marks, everywhere = _no_marks(), _no_marks()
    for at, (sort, value) in enumerate(constants):
        note(value, sort, (at,), marks)
        note(value, sort, (at,), everywhere)
    held = [(inference.variable(n), x) for n, x in inference.machine.variables(start).items()]
    for sort, value in held:
        note(value, sort, (), everywhere)
    places = [span for sort, value in (*constants, *held) for span in _places(value, sort)]

    def keeps(sort: Sort, first: Value, second: Value) -> bool:
        swap = {sort: {first: second, second: first}}
        spend("arithmetic", sum(size(value) for _, value in constants))
        return all(renamed(x, each, swap) == renamed(x, each, {}) for each, x in constants)

    found = {}
    for sort, labels in everywhere.items():
        spans = [span for each, span in places if each is sort]
        fits = all(type(label) is int and label >= s.start for label in labels for s in spans)
        if not (is_label(sort) and fits and len(labels) <= MOST_LABELS):
            continue
        alike: dict[Value, list[list[Value]]] = defaultdict(list)
        for label in ascending(labels):
            facts = (type(label), sort.has("tested") and bool(label), *(label in s for s in spans))
            groups = alike[facts, repr(sorted(map(repr, marks[sort][label])))]
            if groups and keeps(sort, groups[-1][0], label):
                groups[-1].append(label)
            else:
                groups.append([label])
        found[sort] = [group for groups in alike.values() for group in groups if group[1:]]
    return {sort: groups for sort, groups in found.items() if groups}


def _places(value: Value, sort: Sort) -> list[tuple[Sort, range]]:
    """The labels that are the places of each list."""
    if sort.has("fixed") or not isinstance(value, tuple | frozenset | Table):
        return []
    if isinstance(value, Table):
        return [span for _, item in value.pairs for span in _places(item, sort["value"])]
    own = [(sort["place"], range(shift, shift + len(value))) for shift in sort.root.shifts]
    return own + [span for item in value for span in _places(item, sort["item"])]


class Orbits:
    """Each edge of the machine leads to the state that stands for its target."""

    def __init__(self, machine: Machine, start: Edge) -> None:
        assert start[1] is not None, "a game that is over has no states"
        self.machine = machine
        self.inference = Inference(machine, start[1])
        self.groups = interchangeable(self.inference, start[1])
        self.sorts: Callable[[int], list[Sort]] = cache(
            lambda point: list(map(self.inference.variable, machine.program.live[point]))
        )
        self.known: dict[State | None, State | None] = {None: None}
        self.variables, self.describe = machine.variables, machine.describe
        self.start = self.edge(start)

    def renaming(self, state: State) -> Renaming:
        marks, found = _no_marks(), {}
        for at, (value, sort) in enumerate(zip(state[1:], self.sorts(state[0]), strict=True)):
            note(value, sort, (at,), marks)
        for sort, groups in self.groups.items():
            keys = {label: sorted(map(repr, paths)) for label, paths in marks[sort].items()}
            found[sort] = {
                old: new
                for group in groups
                for old, new in zip(
                    sorted(group, key=lambda label: keys.get(label, []), reverse=True),
                    group,
                    strict=True,
                )
            }
        return found

    def representative(self, state: State) -> State:
        renaming = self.renaming(state) if self.groups else {}
        pairs = zip(state[1:], self.sorts(state[0]), strict=True)
        spend("arithmetic", 4 * size(state))
        return (state[0], *(renamed(value, sort, renaming) for value, sort in pairs))

    def edge(self, edge: Edge) -> Edge:
        reward, state = edge
        if state is not None and state not in self.known:
            self.known[state] = self.representative(state)
        return reward, self.known[state]

    def expand(self, state: State) -> Chance | Choice:
        step = self.machine.expand(state)
        if isinstance(step, Choice):
            return step._replace(edges=list(map(self.edge, step.edges)))
        weights: dict[Edge, int] = defaultdict(int)
        for edge, weight in step.weights.items():
            weights[self.edge(edge)] += weight
        return Chance(step.total, weights)
