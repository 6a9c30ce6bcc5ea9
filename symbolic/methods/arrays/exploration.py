"""List a game's states and edges, by playing all the newest states of a point at once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from symbolic.core import ir
from symbolic.core.budget import spend
from symbolic.core.dice import Outcomes
from symbolic.core.errors import Declined, DiceproofError, LimitReached
from symbolic.core.ir import Op, Value, Var
from symbolic.core.limits import limits
from symbolic.core.moves import LAWS
from symbolic.core.operations import options
from symbolic.methods.arrays.columns import (
    FAILS,
    LARGEST,
    Book,
    Column,
    Evaluation,
    Frame,
    Tabulated,
    is_uniform,
    is_whole,
    truths,
    wide,
)
from symbolic.methods.arrays.numbering import Array, Growing, compact, spans
from symbolic.methods.arrays.states import Recode, States, StatesAt
from symbolic.methods.finite.graph import CHANCE, MAX, MIN
from symbolic.methods.finite.state_limit import (
    MOVES_PER_STATE,
    SAMPLE,
    Variables,
    outgrown,
    too_large,
)
from symbolic.model.machine import Machine
from symbolic.model.progress import report

EARNED, EDGE = "#earned", "#edge"
MOST_EDGES = 2**17
"""In one batch."""
FEW_EDGES = 8
FREE_VALUES = 40_000
"""Beyond these, a value in a book must on average serve five edges."""
LEAST_WIDTH = 12
FREE_STEPS = 20_000
"""Beyond these, a step over arrays must on average serve `LEAST_WIDTH` edges."""
_ADDED = Op("+", (Var(EARNED), Var("#paid")))


@dataclass(frozen=True, eq=False)
class Sparse:
    """Node n has the edges from `starts[n]` up to `starts[n + 1]`. Node 0 is the end.

    `labels` has the weight of an edge by chance, and the code of an option in `options`.
    `paid` has the code of its reward in `rewards`. No edge of a node in one of `batches` leads
    to an earlier batch, unless the game comes back to a state.
    """

    machine: Machine
    sense: int
    states: States
    senses: Array
    starts: Array
    targets: Array
    labels: Array
    paid: Array
    options: Sequence[Value]
    rewards: Sequence[Value]
    batches: Sequence[range]

    @cached_property
    def first(self) -> int:
        start = self.machine.start[1]
        return (start and self.states.node(start)) or 0

    @cached_property
    def degrees(self) -> Array:
        return compact(np.diff(self.starts))

    def edges(self, nodes: Array) -> Array:
        return spans(self.starts[nodes], self.degrees[nodes])


class Fan(NamedTuple):
    """The outcomes or the options of some states, in a row."""

    degrees: Array
    outcomes: Column
    labels: Array


class Lists:
    """The outcomes of each of a roll's arguments, or the options of a choice, end to end."""

    def __init__(self, here: ir.Draw | ir.Choose, codes: Book) -> None:
        self.here, self.codes = here, codes
        self.table = Tabulated(self._listed, len(here.args) if isinstance(here, ir.Draw) else 1)
        self.starts, self.degrees, self.outcomes, self.labels = (Growing() for _ in range(4))
        self.book = Book()

    def _listed(self, *args: Value) -> int:
        try:
            if isinstance(self.here, ir.Draw):
                total, found = LAWS[self.here.kind](*args)
            else:
                total, found = 1, tuple((x, self.codes.code(x)) for x in options(*args))
        except DiceproofError:
            raise Declined(FAILS) from None
        if total >= LARGEST:
            raise Declined("a chance has too long a denominator")
        self._add(found)
        return self.degrees.size - 1

    def _add(self, found: Outcomes) -> None:
        spend("arithmetic", 10 + 2 * len(found))
        self.starts.extend([self.labels.size])
        self.degrees.extend([len(found)])
        self.outcomes.extend([self.book.code(outcome) for outcome, _ in found])
        self.labels.extend([label for _, label in found])

    def numbers(self, args: Sequence[Column], count: int) -> Array:
        if all(map(is_uniform, args)):
            return np.full(count, self.table.codes(args, 1)[0])
        return self.table.codes(args, count)  # The lists are numbered as their codes are.

    def fan(self, numbers: Array) -> Fan:
        degrees = self.degrees.array[numbers]
        places = spans(self.starts.array[numbers], degrees)
        return Fan(
            degrees, self.book.column(self.outcomes.array[places]), self.labels.array[places]
        )


def _merged(
    degrees: Array, targets: Array, weights: Array, paid: Array
) -> tuple[Array, Array, Array, Array]:
    """One edge for all the outcomes of a roll that earn the same and lead to the same state."""
    sources = np.repeat(np.arange(len(degrees)), degrees)
    order = np.lexsort((paid, sources * (int(targets.max()) + 1) + targets))
    keys = np.stack([sources, targets[order], paid[order]])
    firsts = np.flatnonzero(np.append(True, (keys[:, 1:] != keys[:, :-1]).any(axis=0)))
    sources, targets, paid = keys[:, firsts]
    return np.bincount(sources), targets, np.add.reduceat(weights[order], firsts), paid


def explored(machine: Machine) -> Sparse:
    coded: set[str] = set()
    while True:
        with suppress(Recode):
            return Exploration(machine, coded).graph()


class Frontier:
    """The states that have been met, and those of them that wait to be played."""

    def __init__(self, machine: Machine, coded: set[str]) -> None:
        self.machine, self.program, self.coded = machine, machine.program, coded
        self.evaluate = Evaluation(machine)
        self.points: dict[int, StatesAt] = {}
        self.width = len(self.program.code)
        if (start := machine.start[1]) is None:
            raise Declined("the game is over at once")
        self.target(start[0], start[1:], 1)

    def target(self, point: int, columns: Sequence[Column], count: int) -> Array:
        """Until all states are known, a target is its number and its point. The end is 0."""
        if point not in self.points:
            names = self.program.live[point]
            self.points[point] = StatesAt(point, names, self.coded, self.machine.makes_text)
        return self.points[point].numbers(columns, count).astype(np.int64) * self.width + point

    def waiting(self) -> Iterator[StatesAt]:
        """The points with states to play, round and round. The caller moves `expanded` on."""
        while ready := [each for each in self.points.values() if each.expanded < len(each)]:
            for each in sorted(ready, key=lambda each: each.point):
                report("exploring states", count := sum(map(len, self.points.values())))
                if count > limits().states:
                    raise self.refusal()
                yield each

    def refusal(self) -> LimitReached:
        halves: tuple[list[Variables], ...] = [], []
        for each in self.points.values():
            some = np.arange(0, len(each), 1 + len(each) // SAMPLE)
            for half, numbers in zip(halves, np.array_split(some, 2), strict=True):
                half += (dict(zip(each.names, row, strict=True)) for row in each.values(numbers))
        return too_large(outgrown(sum(map(len, self.points.values()))), *halves)

    def states(self) -> States:
        return States([self.points[point] for point in sorted(self.points)])

    def nodes(self, states: States, targets: Array) -> Array:
        firsts = np.zeros(self.width, np.int32)
        firsts[list(states.firsts)] = list(states.firsts.values())
        numbers = targets.astype(np.int64) // self.width
        return (firsts[targets - numbers * self.width] + numbers).astype(np.int32)


class Exploration(Frontier):
    def __init__(self, machine: Machine, coded: set[str]) -> None:
        super().__init__(machine, coded)
        self.sense = MAX if self.program.goal == "max" else MIN
        self.options, self.rewards = Book(), Book()
        self.lists: dict[int, Lists] = {}
        self.steps = self.edges = self.kept = 0
        self.least: dict[int, int] = {}
        """The fewest edges that a state has had, at each point."""
        self.unmerged: set[int] = set()

    def graph(self) -> Sparse:
        found: dict[int, list[list[Array]]] = defaultdict(list)
        batches = []
        for states in self.waiting():
            first, end = states.expanded, len(states)
            while states.expanded < end:
                found[states.point].append(self.play(states, end))
                self.watch()
            batches.append((states.point, first, end))
        every, none = self.states(), np.zeros(1, np.int8)
        parts = [part for point in sorted(found) for part in found.pop(point)]
        for part in parts:
            part[2] = self.nodes(every, part[2])
        senses, degrees, *edges = zip(*parts, strict=True)
        targets, labels, paid = map(np.concatenate, edges)
        if not all(isinstance(reward, int | Fraction) for reward in self.rewards.values):
            raise Declined("a payoff is no number")
        return Sparse(
            self.machine,
            self.sense,
            every,
            np.concatenate([none, *senses]),
            np.cumsum(np.concatenate([none, none, *degrees]), dtype=np.int64).astype(np.int32),
            targets,
            labels,
            paid,
            self.options.values,
            self.rewards.values,
            [range(every.firsts[p] + a, every.firsts[p] + b) for p, a, b in batches],
        )

    def watch(self) -> None:
        most, points = MOVES_PER_STATE * limits().states, self.points.values()
        due = sum((len(x) - x.expanded) * self.least.get(x.point, 0) for x in points)
        if self.kept + due > most or sum(map(len, points)) > limits().states:
            raise self.refusal()
        if self.evaluate.made > FREE_VALUES + self.edges / 5:
            raise Declined("too few values come again for arrays to help")
        if self.edges > 2 * most:
            raise Declined("the faces are too many to follow one by one")

    def play(self, states: StatesAt, end: int) -> list[Array]:
        """The senses and degrees of the next states, and their targets, labels and rewards."""
        here = self.program.code[states.point]
        assert isinstance(here, ir.Draw | ir.Choose)
        frame = states.frame(slice(states.expanded, min(end, states.expanded + MOST_EDGES // 2)))
        fan = self.by_odds(here, frame) or self.by_lists(states.point, here, frame)
        count = len(fan.degrees)
        senses = np.full(count, CHANCE, np.int8)
        if isinstance(here, ir.Choose):
            theirs = np.broadcast_to(truths(self.evaluate(here.opponent, frame)), frame.count)
            senses[:] = np.where(theirs[:count], -self.sense, self.sense)
        states.expanded += count
        edges = frame.part(np.repeat(np.arange(count), fan.degrees))
        edges.columns |= {here.name: fan.outcomes, EARNED: 0, EDGE: np.arange(edges.count)}
        self.edges += edges.count
        spend("arithmetic", 200 + edges.count / 4)
        targets, paid = self.follow(here.next, edges)
        found = fan.degrees, targets, fan.labels, paid
        if (
            isinstance(here, ir.Draw)
            and edges.count > FEW_EDGES * count
            and states.point not in self.unmerged
        ):
            found = _merged(*found)
            if count > FEW_EDGES and len(found[1]) > 0.9 * edges.count:
                self.unmerged.add(states.point)
        self.kept += len(found[1])
        self.least[states.point] = min(int(found[0].min()), self.least.get(states.point, LARGEST))
        return [senses, *map(compact, found)]

    def by_odds(self, here: ir.Draw | ir.Choose, frame: Frame) -> Fan | None:
        """A flip of one whole number in another needs no fraction."""
        match here:
            case ir.Draw(kind="flip", args=[Op("/", odds)]):
                heads, total = (self.evaluate(each, frame) for each in odds)
                if is_whole(heads) and is_whole(total):
                    weights = np.empty((frame.count, 2), np.int64)
                    weights[:, 0], weights[:, 1] = wide(total) - wide(heads), heads
                    if weights.min() >= 0 and np.all(total):
                        places = np.flatnonzero(weights)
                        degrees = np.count_nonzero(weights, axis=1)
                        return Fan(degrees, places % 2 == 1, weights.ravel()[places])
        return None

    def by_lists(self, point: int, here: ir.Draw | ir.Choose, frame: Frame) -> Fan:
        """For as many of the states as fit in a batch."""
        if point not in self.lists:
            self.lists[point] = Lists(here, self.options)
        lists, exprs = self.lists[point], here.args if isinstance(here, ir.Draw) else [here.options]
        numbers = lists.numbers([self.evaluate(expr, frame) for expr in exprs], frame.count)
        fitting = np.searchsorted(np.cumsum(lists.degrees.array[numbers]), MOST_EDGES)
        return lists.fan(numbers[: fitting + 1])

    def follow(self, start: int, edges: Frame) -> tuple[Array, Array]:
        """Run every edge on to its next roll or choice. Those at one point go on together."""
        targets, paid = np.zeros(edges.count, np.int64), np.zeros(edges.count, np.int64)
        waiting: dict[int, list[Frame]] = defaultdict(list, {start: [edges]})
        while waiting:
            self.steps += 1
            if (self.steps - FREE_STEPS) * LEAST_WIDTH > self.edges:
                raise Declined("too few states are met at a time for arrays to help")
            point = min(waiting)
            here, frame = self.program.code[point], self.together(point, waiting.pop(point))
            if isinstance(here, ir.Assign):
                value = self.evaluate(here.value, frame)
                frame.columns[here.name] = value
            elif isinstance(here, ir.Earn | ir.Return):
                frame.columns["#paid"] = self.evaluate(here.value, frame)
                frame.columns[EARNED] = self.evaluate(_ADDED, frame)
            elif isinstance(here, ir.Fail):
                raise Declined(FAILS)
            if isinstance(here, ir.Branch):
                test = truths(self.evaluate(here.test, frame))
                if np.all(test) or not np.any(test):
                    waiting[here.next if np.all(test) else here.otherwise].append(frame)
                else:
                    waiting[here.next].append(frame.part(np.flatnonzero(test)))
                    waiting[here.otherwise].append(frame.part(np.flatnonzero(~test)))
            elif isinstance(here, ir.Assign | ir.Earn):
                waiting[here.next].append(frame)
            else:
                paid[frame[EDGE]] = self.rewards.coded(frame[EARNED], frame.count)
                if not isinstance(here, ir.Return):
                    columns = [frame[name] for name in self.program.live[point]]
                    targets[frame[EDGE]] = self.target(point, columns, frame.count)
        return targets, paid

    def together(self, point: int, frames: Sequence[Frame]) -> Frame:
        if len(frames) == 1 and frames[0].depth < 8:
            return frames[0]
        counts, join = [frame.count for frame in frames], self.evaluate.joined
        names = (*self.program.live[point], EARNED, EDGE)
        columns = {n: join([frame[n] for frame in frames], counts, (point, n)) for n in names}
        return Frame(sum(counts), columns)
