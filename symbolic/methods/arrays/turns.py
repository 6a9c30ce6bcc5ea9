"""Play a stage from many starts at once: which come to each node, and where they leave."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from symbolic.core import ir
from symbolic.core.budget import spend
from symbolic.core.errors import BadInput, Declined
from symbolic.core.ir import Expr, Value
from symbolic.core.limits import limits
from symbolic.core.operations import options
from symbolic.methods.arrays.columns import FAILS, Book, Column, Frame, truths
from symbolic.methods.arrays.exploration import Frontier
from symbolic.methods.arrays.levels import Levels
from symbolic.methods.arrays.numbering import Array, compact
from symbolic.methods.arrays.stage import Node, Open, Stage, cuts_of, expression
from symbolic.methods.arrays.states import Recode, States
from symbolic.methods.finite.state_limit import MOVES_PER_STATE
from symbolic.model.machine import Machine

BLOCK = 2**15
"""The starts that are played together."""
LEAST_STEPS = 20
LEAST_WIDTH = 16
FREE_BLOCKS = 200


class Passage:
    """A set of starts is an integer, with a bit for each."""

    def __init__(self, game: Turns, stage: Stage, frame: Frame) -> None:
        self.game, self.stage, self.frame = game, stage, frame
        self.tests: dict[Open, tuple[int, int]] = {}
        """The starts at which each has been tried, and those at which it holds."""
        self.offers: dict[Open, tuple[int, dict[Value, None]]] = {}
        self.masks: dict[Node, int] = defaultdict(int)
        self.masks[stage.root] = (1 << frame.count) - 1
        assigned: dict[Open, int] = defaultdict(int)
        heap = [(stage.root.order, 0, stage.root)]
        while heap:
            node = heappop(heap)[2]
            for child, mask in self.onward(node, self.masks[node]):
                if mask and child not in self.masks:
                    heappush(heap, (child.order, len(self.masks), child))
                if mask:
                    self.masks[child] |= mask
            for value in node.detail.assigned if node.kind == "gain" else ():
                assigned[value] |= self.masks[node]
        for value, mask in assigned.items():
            self.evaluate(value, self.rows(mask))
        spend("arithmetic", len(self.masks) * (20 + frame.count / 100))

    def rows(self, mask: int) -> Array:
        return np.flatnonzero(self.marks(mask))

    def marks(self, mask: int) -> Array:
        packed = np.frombuffer(mask.to_bytes(self.frame.count // 8 + 1, "little"), np.uint8)
        return np.unpackbits(packed, count=self.frame.count, bitorder="little").view(bool)

    def evaluate(self, value: Value, rows: Array) -> Column:
        return self.game.evaluate(self.game.shared(expression(value), value), self.frame.part(rows))

    def onward(self, node: Node, mask: int) -> Iterator[tuple[Node, int]]:
        if node.kind == "wait":
            self.stage.build(node)
        if node.kind == "fault":
            raise Declined(FAILS)
        if node.kind == "test":
            holds = self.holding(node.detail, mask)
            return zip(node.children, (mask & holds, mask & ~holds), strict=True)
        for option in self.offered(node.offered, mask) if node.offered else ():
            self.stage.offer(node, option)
        return ((child, mask) for child in node.children)

    def holding(self, test: Open, mask: int) -> int:
        tried, holds = self.tests.get(test, (0, 0))
        if fresh := mask & ~tried:
            marks = self.marks(fresh)
            marks[marks.copy()] = truths(self.evaluate(test, self.rows(fresh)))
            holds |= int.from_bytes(np.packbits(marks, bitorder="little").tobytes(), "little")
            self.tests[test] = tried | fresh, holds
        return holds

    def offered(self, value: Open, mask: int) -> dict[Value, None]:
        tried, found = self.offers.get(value, (0, {}))
        if fresh := mask & ~tried:
            book, rows = Book(), self.rows(fresh)
            for code in np.unique(book.coded(self.evaluate(value, rows), len(rows))).tolist():
                found.update(dict.fromkeys(options(book.values[code])))
            self.offers[value] = tried | fresh, found
        return found

    def exits(self) -> Iterator[tuple[Node, Array, Array]]:
        """Each exit, with the starts that can take it and their targets."""
        for node, mask in self.masks.items():
            if node.kind == "exit":
                (point, values), rows = node.detail, self.rows(mask)
                columns = [self.evaluate(value, rows) for value in values]
                yield node, rows, self.game.target(point, columns, len(rows))


class Outline(NamedTuple):
    states: States
    levels: Levels


class Turns(Frontier):
    """The states at which stages start."""

    def __init__(self, machine: Machine, coded: set[str]) -> None:
        super().__init__(machine, coded)
        self.cuts = cuts_of(machine)
        code = machine.program.code
        if len(self.cuts) == sum(isinstance(here, ir.Draw | ir.Choose) for here in code):
            raise Declined("no turn has several steps")
        self.stages = {point: Stage(machine, point, self.cuts) for point in self.cuts}
        self._shared: dict[Value, Expr] = {}

    def shared(self, expr: Expr, value: Value) -> Expr:
        """One object for equal expressions, since what is known of one is filed under its `id`."""
        return self._shared.setdefault((value, type(value)), expr)

    def outline(self) -> Outline:
        found: dict[int, list[tuple[Array, Array]]] = defaultdict(list)
        batches, blocks = [], 0
        for states in self.waiting():
            batches.append((states.point, states.expanded, end := len(states)))
            while states.expanded < end:
                frame = states.frame(slice(states.expanded, min(end, states.expanded + BLOCK)))
                found[states.point].append(
                    self.leads(Passage(self, self.stages[states.point], frame))
                )
                states.expanded, blocks = states.expanded + frame.count, blocks + 1
                self.watch(sum(len(part[1]) for parts in found.values() for part in parts))
            if (blocks - FREE_BLOCKS) * LEAST_WIDTH > sum(map(len, self.points.values())):
                raise Declined("too few turns start alike for stages to help")
        every = self.states()
        degrees, targets = zip(
            *(part for point in sorted(found) for part in found[point]), strict=True
        )
        starts = np.cumsum(np.concatenate([[0, 0], *degrees]))
        spans = [range(every.firsts[p] + a, every.firsts[p] + b) for p, a, b in batches]
        levels = Levels(starts, np.concatenate([self.nodes(every, x) for x in targets]), spans)
        if levels.cyclic:
            raise Declined("play can come back to the start of a turn")
        return Outline(every, levels)

    def watch(self, exits: int) -> None:
        count = sum(map(len, self.points.values()))
        if count > limits().states or exits > 2 * MOVES_PER_STATE * limits().states:
            raise self.refusal()
        nodes = (node for stage in self.stages.values() for node in stage.nodes.values())
        if count > BLOCK and sum(node.kind in ("roll", "choice") for node in nodes) < LEAST_STEPS:
            raise Declined("a turn has too few steps for stages to help")

    def leads(self, passage: Passage) -> tuple[Array, Array]:
        """How many exits each start has, and their targets."""
        exits = list(passage.exits())
        table = np.full((passage.frame.count, len(exits)), -1, np.int64)
        for at, (_, rows, targets) in enumerate(exits):
            table[rows, at] = targets
        return (table >= 0).sum(axis=1), compact(table[table >= 0])


def outlined(machine: Machine) -> tuple[Turns, Outline]:
    coded: set[str] = set()
    try:
        while True:
            with suppress(Recode):
                return (turns := Turns(machine, coded)), turns.outline()
    except BadInput:
        raise Declined(FAILS) from None
