"""A sparse game, solved: exactly where that is affordable, and else enclosed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from symbolic.algebra.bounds import Amount, Bounds
from symbolic.algebra.rationals import fraction
from symbolic.core.errors import BadInput, Declined
from symbolic.core.ir import Value
from symbolic.engine.solved import Solved, Strategy, Tabled, ValueOnly
from symbolic.methods.arrays.enclosure import ArrayBounds, chunks, ending_picks, soonest
from symbolic.methods.arrays.exact import AmongCandidates, CommonDenominators
from symbolic.methods.arrays.exploration import Sparse
from symbolic.methods.arrays.levels import Levels
from symbolic.methods.arrays.numbering import Array
from symbolic.methods.arrays.packed_plays import Rows, packed
from symbolic.methods.finite.graph import without_collection
from symbolic.methods.finite.solver import doubt
from symbolic.methods.finite.table import DEFAULT_DIGITS
from symbolic.methods.plays import Key
from symbolic.methods.situations import choice_titles, listed_options, visits
from symbolic.methods.strategy_rules import BestOptions, word_cases
from symbolic.model.machine import Machine, State

SHARE_FOR_DIGITS = 1 / 4
"""Whoever asks for so many digits waits less long for a fraction."""


class ArraySolved(ValueOnly, Tabled):
    """The bounds hold strictly at each step, so no way of breaking ties stalls the game."""

    machine: Machine

    def __init__(self, graph: Sparse, digits: int | None, listed: Callable[[], Solved]) -> None:
        super().__init__(listed)
        self.graph, self.machine = graph, graph.machine
        self.levels = Levels(graph.starts, graph.targets, graph.batches)
        self.enclosure: ArrayBounds | None = None
        opening = self.machine.start[0]
        if not self.levels.cyclic and (found := self._without_cycles()):
            self.optimal, self.value = found.optimal, found.value(graph.first) + opening
        else:
            self.enclosure = bounds = ArrayBounds(graph, self.levels, digits or DEFAULT_DIGITS)
            self.optimal = bounds.candidates
            share = SHARE_FOR_DIGITS if digits else 1
            self.exact = AmongCandidates(graph, self.levels, self.optimal, bounds.picks, share)
            if self.exact.reach(np.array([graph.first])):
                self.value = fraction(self.exact.values[graph.first]) + opening
            else:
                self.value = bounds.bounds(graph.first, opening)
        how = (
            "enclosed with outward rounding" if isinstance(self.value, Bounds) else "solved exactly"
        )
        self.method = f"Bellman's equation on {len(graph.states) - 1:,} states, as arrays, {how}."

    def _without_cycles(self) -> CommonDenominators | None:
        with suppress(Declined):
            return CommonDenominators(self.graph, self.levels)
        return None

    @cached_property
    def _every_value(self) -> CommonDenominators:
        return CommonDenominators(self.graph, self.levels, kept=True)

    def node(self, state: State) -> int:
        if (node := self.graph.states.node(state)) is None:
            raise BadInput("no strategy that ends the game reaches this state")
        return node

    def every_state(self) -> Iterator[State]:
        return self.graph.states.of(np.arange(len(self.graph.states)))

    def value_at(self, state: State) -> Amount:
        node = self.node(state)
        if self.enclosure is None:
            return self._every_value.value(node)
        if not isinstance(self.value, Bounds) and self.exact.reach(np.array([node])):
            return fraction(self.exact.values[node])
        return self.enclosure.bounds(node)

    def _rivalries(self) -> Array:
        """The choices with optimal options that differ in their reward or in where they lead."""
        graph, found = self.graph, []
        for level in chunks(graph):
            kept = self.optimal[level.edges] & (level.signs != 0)
            first = level.spread(level.offsets + level.first(kept) * level.chooses)
            paid = graph.paid[level.edges]
            differs = kept & ((level.targets != level.targets[first]) | (paid != paid[first]))
            found.append(level.nodes[level.greatest(differs)])
        return np.concatenate(found)

    @cached_property
    def picks(self) -> Array:
        """The place of the option that ends the game soonest, among the best."""
        graph, rivalries = self.graph, self._rivalries()
        if self.enclosure:
            self.exact.reach(rivalries)
            rivalries, picks = self._rivalries(), self.enclosure.picks.copy()
        else:
            picks = ending_picks(graph, self.levels)
            for level in chunks(graph):
                picks[level.nodes] = level.first(self.optimal[level.edges])
        self.unsure = int((~self.exact.solved[rivalries]).sum()) if self.enclosure else 0
        return (
            soonest(graph, self.levels, self.optimal, picks, rivalries) if len(rivalries) else picks
        )

    def _decision(self, node: int) -> tuple[Key, Key]:
        """The options, and the best of them."""
        graph, pick = self.graph, int(self.picks[node])
        edges = slice(graph.starts[node], graph.starts[node + 1])
        options = tuple(graph.options[code] for code in graph.labels[edges].tolist())
        others = (at for at, best in enumerate(self.optimal[edges].tolist()) if best and at != pick)
        return options, tuple(options[at] for at in (pick, *others))

    def best(self, state: State) -> tuple[Value, ...]:
        return self._decision(self.node(state))[1]

    def _alike(self, nodes: Array) -> Iterator[Array]:
        """Split some choices into those that have one sense, the same options and the same best."""
        graph, picks = self.graph, self.picks
        kinds = picks[nodes] * 2 + (graph.senses[nodes] == graph.sense)
        for at in range(int(graph.degrees[nodes].max())):
            has = graph.degrees[nodes] > at
            edges = graph.starts[nodes] + at * has
            marks = (graph.labels[edges].astype(np.int64) * 2 + self.optimal[edges] + 1) * has
            kinds = np.unique(kinds * (int(marks.max()) + 1) + marks, return_inverse=True)[1]
        order = np.argsort(kinds, kind="stable")
        return iter(np.split(nodes[order], np.flatnonzero(np.diff(kinds[order])) + 1))

    def _cases(self) -> Iterator[tuple[BestOptions, Iterable[Key]]]:
        graph = self.graph
        for point, first in graph.states.firsts.items():
            if graph.senses[first]:
                states = graph.states.points[point]
                for nodes in self._alike(np.arange(first, first + len(states))):
                    node = int(nodes[0])
                    variables = self.machine.variables(graph.states[node])
                    theirs = bool(graph.senses[node] != graph.sense)
                    decision = BestOptions(point, theirs, variables, *self._decision(node))
                    if states.books or not states.names:
                        yield decision, states.values(nodes - first)
                    else:
                        yield decision, Rows(list(states.frame(nodes - first).columns.values()))

    def strategy(self) -> Strategy | None:
        if not self.graph.senses.any():
            return None
        program, met = self.machine.program, partial(visits, self.machine, self.best)
        with without_collection():
            found = word_cases(
                self._cases(),
                choice_titles(program),
                False,
                met,
                listed_options(program),
                packed=packed,
            )
        return replace(found, rules=(*found.rules, *doubt(self.unsure)))
