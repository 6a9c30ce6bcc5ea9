"""Solve a game stage by stage, in floating point with a bound on the rounding.

The value of a node of a stage is an array over many starts. A mean of n terms is off by at most
n + 3 roundings of the mean of their sizes. Tests and choices round nothing, and enlarge no error.
So the errors add up along the longest path, and are relative if all rewards have one sign.
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import partial
from operator import mul
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from symbolic.algebra.bounds import Amount
from symbolic.core.errors import BadInput, Declined, NoAnswer
from symbolic.core.ir import Value
from symbolic.engine.solved import Solved, Strategy, Tabled, ValueOnly
from symbolic.methods.arrays.columns import Book
from symbolic.methods.arrays.numbering import Array
from symbolic.methods.arrays.stage import Node, Open, constant_gain
from symbolic.methods.arrays.turns import BLOCK, Passage, outlined
from symbolic.methods.finite.table import between, ends
from symbolic.model.machine import Chance, Edge, Machine, State
from symbolic.model.progress import report

WIDTH = 256
"""The starts that are swept together, so that their values stay in the processor's cache."""
ROUNDING = Fraction(1, 2**53)
UNDERFLOW = Fraction(1, 2**900)
LARGEST = 2**200

Sweep = Callable[[Array, Array], None]
"""Fills some rows of the values, given the truths of the tests."""


class Plan:
    """How to work out the nodes that a passage has come to. Each has a row of values."""

    def __init__(self, passage: Passage, goal: str) -> None:
        self.tests = {test: at for at, test in enumerate(passage.tests)}
        nodes = sorted(passage.masks, key=lambda node: node.order, reverse=True)
        heights: dict[Node, int] = defaultdict(int)
        self.roundings: dict[Node, int] = defaultdict(int)
        self.gains: dict[Node, float] = defaultdict(float)
        """The most that constant rewards can add to the size of a node's value."""
        layers: dict[tuple[int, str], list[Node]] = defaultdict(list)
        for node in nodes:
            heights[node] = 1 + max(map(heights.__getitem__, node.children), default=-1)
            own = len(node.children) + 3 if node.kind in ("roll", "gain") else 0
            self.roundings[node] = own + max(
                map(self.roundings.__getitem__, node.children), default=0
            )
            paid = abs(float(constant_gain(node))) if node.kind == "gain" else 0
            self.gains[node] = paid + max(map(self.gains.__getitem__, node.children), default=0)
            kind = node.kind if node.children else "input"
            if kind == "choice":
                kind = "max" if node.detail[3] == (goal == "min") else "min"
            layers[heights[node], kind].append(node)
        for layer in layers.values():
            layer.sort(key=lambda node: -len(node.children))
        self.paying = [x for x in nodes if x.kind == "gain" and type(x.detail.amount) is Open]
        self.inputs = layers.pop((0, "input"))
        ordered = [*self.inputs, *(node for key in sorted(layers) for node in layers[key])]
        self.first = 1 + len(self.paying)
        self.rows = defaultdict(int, {node: at for at, node in enumerate(ordered, self.first)})
        """Row 0 is for nodes that no start comes to. Then come the rewards that are open."""
        self.size = self.first + len(ordered)
        self.sweeps = [self.sweep(key[1], layers[key]) for key in sorted(layers)]

    def sweep(self, kind: str, nodes: Sequence[Node]) -> Sweep:
        own = slice(self.rows[nodes[0]], self.rows[nodes[-1]] + 1)
        columns = [
            np.array([self.rows[node.children[at]] for node in nodes if node.children[at:]])
            for at in range(len(nodes[0].children) * (kind != "roll"))
        ]
        if kind == "roll":
            chances = [
                w / total for x in nodes for total in [sum(x.detail[3])] for w in x.detail[3]
            ]
            if min(chances) < 1 / LARGEST:
                raise Declined("a chance is too small for floating point")
            leads = [self.rows[child] for node in nodes for child in node.children]
            starts = np.cumsum([0, *(len(node.children) for node in nodes)])
            return partial(
                _means, own, csr_array((chances, leads, starts), (len(nodes), self.size))
            )
        if kind == "gain":
            opens = [self.paying.index(x) + 1 if x in self.paying else 0 for x in nodes]
            constants = np.array([[float(constant_gain(node))] for node in nodes])
            return partial(_gains, own, columns[0], np.array(opens), constants)
        if kind == "test":
            return partial(_tests, own, np.array([self.tests[x.detail] for x in nodes]), *columns)
        return partial(_extremes, own, np.maximum if kind == "max" else np.minimum, columns)

    def root_values(self, root: Node, inputs: Array, truths: Array, first: int) -> Array:
        inputs, truths = inputs[:, first : first + WIDTH], truths[:, first : first + WIDTH]
        values = np.empty((self.size, inputs.shape[1]))
        values[: len(inputs)] = inputs
        with np.errstate(invalid="ignore"):  # At nodes that a start never comes to.
            for sweep in self.sweeps:
                sweep(values, truths)
        return values[self.rows[root]].copy()


def _means(own: slice, matrix: Any, values: Array, _: Array) -> None:
    values[own] = matrix @ values


def _gains(own: slice, leads: Array, opens: Array, paid: Array, values: Array, _: Array) -> None:
    values[own] = values[leads] + (values[opens] + paid)


def _tests(own: slice, tests: Array, yes: Array, no: Array, values: Array, truths: Array) -> None:
    values[own] = np.where(truths[tests], values[yes], values[no])


def _extremes(own: slice, best: Any, columns: Sequence[Array], values: Array, _: Array) -> None:
    """The nodes with the most options come first."""
    found = values[columns[0]]
    for leads in columns[1:]:
        best(found[: len(leads)], values[leads], out=found[: len(leads)])
    values[own] = found


class StagedSolved(ValueOnly, Tabled):
    machine: Machine

    def __init__(self, machine: Machine, listed: Callable[[], Solved]) -> None:
        super().__init__(listed)
        self.machine, (self.turns, (self.states, levels)) = machine, outlined(machine)
        self.values, self.known = np.zeros(len(self.states)), dict[State, Amount]()
        self.signs: set[bool] = set()
        self.roundings, self.slack, done = 0, Fraction(0), 0
        with ThreadPoolExecutor(os.cpu_count()) as self.threads:
            for nodes in levels.nodes:
                costs = [self.solve(*block) for block in self.blocks(nodes)]
                self.roundings += max(roundings for roundings, _ in costs)
                self.slack += max(roundings * Fraction(size) for roundings, size in costs)
                report("enclosing values", done := done + len(nodes), len(self.states))
        within = sum(len(stage.nodes) for stage in self.turns.stages.values())
        self.value = self.worth(machine.start)
        self.method = (
            f"Bellman's equation on {len(self.states) - 1:,} starts of a turn, with the {within:,} "
            "steps of a turn built once and swept over them as arrays, enclosed with a bound on "
            "the rounding."
        )

    def blocks(self, nodes: Array) -> Iterator[tuple[int, Array]]:
        for point, first in self.states.firsts.items():
            own = nodes[(first <= nodes) & (nodes < first + len(self.states.points[point]))]
            yield from ((point, own[at : at + BLOCK]) for at in range(0, len(own), BLOCK))

    def solve(self, point: int, nodes: Array) -> tuple[int, float]:
        """Gives the most roundings on a path, and a bound on the size of any number."""
        stage, goal = self.turns.stages[point], self.machine.program.goal
        frame = self.states.points[point].frame(nodes - self.states.firsts[point])
        passage = Passage(self.turns, stage, frame)
        plan = Plan(passage, goal)
        inputs = np.zeros((plan.first + len(plan.inputs), frame.count))
        for node, rows, targets in passage.exits():
            inputs[plan.rows[node], rows] = self.values[self.turns.nodes(self.states, targets)]
        size = float(np.abs(inputs).max()) + plan.gains[stage.root]
        for at, node in enumerate(plan.paying, 1):
            book, rows = Book(), passage.rows(passage.masks[node])
            codes = book.coded(passage.evaluate(node.detail.amount, rows), len(rows))
            inputs[at, rows] = np.array(list(map(self.reward, book.values)))[codes]
            size += float(np.abs(inputs[at]).max())
        for node in passage.masks:
            if node.kind == "gain":
                self.reward(constant_gain(node))
            elif node.kind == "barred":
                inputs[plan.rows[node]] = -np.inf if node.detail == (goal == "min") else np.inf
        truths = np.array([passage.marks(holds) for _, holds in passage.tests.values()], bool)
        work = partial(plan.root_values, stage.root, inputs, truths.reshape(-1, frame.count))
        self.values[nodes] = np.concatenate([*self.threads.map(work, range(0, frame.count, WIDTH))])
        assert np.isfinite(self.values[nodes]).all(), "each start has an option that is not barred"
        return plan.roundings[stage.root], size

    def reward(self, amount: Value) -> float:
        if not isinstance(amount, int | Fraction) or not -LARGEST < amount < LARGEST:
            raise Declined("a reward is no number that floating point can hold")
        self.signs |= {Fraction(amount) > 0} if amount else set()
        return float(amount)

    def every_state(self) -> None:
        return None

    def value_at(self, state: State) -> Amount:
        """Within a turn, from the values at the starts of the next."""
        if state[0] in self.turns.cuts:
            if (node := self.states.node(state)) is None:
                raise BadInput("no strategy that ends the game reaches this state")
            middle = Fraction(self.values[node])
            scale = self.slack if len(self.signs) > 1 else self.roundings * abs(middle)
            error = scale * ROUNDING / (1 - 4 * self.roundings * ROUNDING) + UNDERFLOW
            return between(middle - error, middle + error)
        if state not in self.known:
            step = self.machine.expand(state)
            if isinstance(step, Chance):
                sides = zip(*(ends(self.worth(edge)) for edge in step.weights), strict=True)
                found = [
                    Fraction(sum(map(mul, step.weights.values(), x)), step.total) for x in sides
                ]
            else:
                sides = zip(*(ends(self.worth(edge)) for edge in step.edges), strict=True)
                found = list(map(max if self.sign(step.opponent) > 0 else min, sides))
            self.known[state] = between(*found)
        return self.known[state]

    def sign(self, is_opponent: bool) -> int:
        return 1 if is_opponent == (self.machine.program.goal == "min") else -1

    def worth(self, edge: Edge) -> Amount:
        reward, state = edge
        return between(
            *(reward + end for end in ends(self.value_at(state) if state else Fraction(0)))
        )

    def best(self, state: State) -> tuple[Value, ...]:
        """The options that the bounds do not rule out, the likeliest first."""
        step = self.machine.expand(state)
        assert not isinstance(step, Chance), "only a choice has options"
        sign = self.sign(step.opponent)
        worths = [sorted(sign * end for end in ends(self.worth(edge))) for edge in step.edges]
        sure = max(low for low, _ in worths)
        places = sorted(range(len(worths)), key=lambda at: -sum(worths[at]))
        return tuple(step.options[at] for at in places if worths[at][1] >= sure)

    def strategy(self) -> Strategy | None:
        if not self.machine.program.has_choices:
            return None
        raise NoAnswer("the choices are too many to list: ask for one with --position")
