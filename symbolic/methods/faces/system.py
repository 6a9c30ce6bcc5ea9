"""A game in which each throw of many dice is taken face by face."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cache, cached_property
from math import comb, inf, prod

from symbolic.core.errors import Declined
from symbolic.core.interpreter import Fault
from symbolic.core.ir import Draw, Value
from symbolic.engine.solved import Solved
from symbolic.methods.faces.readings import Readings, constant_of, parts_of, pools_of
from symbolic.methods.faces.sweep import Position, Sweep
from symbolic.methods.faces.throws import Throwing
from symbolic.methods.finite.graph import Graph
from symbolic.methods.finite.solver import FiniteSolved
from symbolic.methods.transform.change_of_variables import Rewriting, Translated
from symbolic.model.machine import Chance, Choice, Edge, Machine, State

WITHIN = -1
"""The point of a state inside a throw. The sweep and its position follow."""
FEW_WAYS = 200
"""A throw with no more outcomes is listed."""
MOST_LISTED = 100_000


class FaceByFace:
    """`width` is that of the widest throw so far. It is infinite if exploding dice are compared.

    `ranks` says whether some throw is read in more ways than by adding up.
    """

    def __init__(self, machine: Machine) -> None:
        self.machine, self.readings = machine, Readings()
        self.plain: set[int] = set()
        self.width, self.ranks = 0.0, False
        self.start = machine.start

    def expand(self, state: State) -> Chance | Choice:
        if state[0] == WITHIN:
            sweep, position = state[1:]
            total, onward = sweep.outcomes(position)
            weights: dict[Edge, int] = {}
            for after, weight in onward:
                edge = self._edge(sweep, after)
                weights[edge] = weights.get(edge, 0) + weight
            return Chance(total, weights)
        if state[0] not in self.plain and isinstance(self.machine.program.code[state[0]], Draw):
            if found := self._sweep(state):
                return Chance(1, {self._edge(found, found.start): 1})
            self.plain.add(state[0])
        return self.machine.expand(state)

    def _sweep(self, state: State) -> Sweep | None:
        """None leaves the roll to the machine, which also reports any fault of the game."""
        try:
            throw = Throwing(self.machine, self.readings).throw(state)
        except (Declined, Fault):
            return None
        ranked = [x for x in parts_of(*throw[:3]) if x.kind in ("unsorted", "min", "max")]
        is_endless = _explodes(*ranked)
        if not is_endless and throw.width <= FEW_WAYS:
            return None
        sweep = Sweep(self.readings, throw[:3])
        if _must_be_listed(sweep):
            return None
        self.width = max(self.width, inf if is_endless else throw.width)
        self.ranks |= bool(ranked)
        return sweep

    def _edge(self, sweep: Sweep, position: Position) -> Edge:
        reward, state, fault = position.values
        if position.turn < 0:
            if fault or not isinstance(reward, int | Fraction):
                raise Declined("on some throw the game fails")
            return reward, state
        paid = constant_of(reward)
        values = (self.readings.plus(reward, -paid), state, fault)
        return paid, (WITHIN, sweep, Position(position.turn, position.left, values))

    def variables(self, state: State) -> dict[str, Value]:
        return {} if state[0] == WITHIN else self.machine.variables(state)

    def describe(self, state: State) -> str:
        return "a throw" if state[0] == WITHIN else self.machine.describe(state)


class FacesSolved(Translated):
    """Ties go to the option that ends soonest, in rolls. Only the `listed` game counts those."""

    is_reduced = True

    def __init__(self, graph: Graph, digits: int | None, listed: Callable[[], Solved]) -> None:
        assert isinstance(graph.system, FaceByFace)
        machine, self.table = graph.system.machine, FiniteSolved(graph, digits)
        super().__init__(self.table, Rewriting(machine, machine, {}))
        self.method += " Each pool is taken face by face, keeping only what the game reads of it."
        self.listed = cache(listed)
        self.is_small &= not self.has_ties

    @cached_property
    def has_ties(self) -> bool:
        return any(self.table.table.optimal.targets[node][1:] for node in self.table.table.choices)

    @property
    def played(self) -> Solved:
        return self.listed() if self.has_ties else self.table


def _explodes(*values: Value) -> bool:
    return any(pool.period for pool in pools_of(*values))


def _must_be_listed(sweep: Sweep) -> bool:
    """Whether an operation that is not understood waits for too many throws."""
    for part in parts_of(*sweep.start.values):
        if part.kind == "opaque" and part.detail[0] == "failed" and _explodes(part):
            return True
        if part.kind == "opaque" and part.detail[0] == "[]":
            pools = pools_of(part)
            if prod(comb(p.size + len(p.outcomes) - 1, p.size) for p in pools) > MOST_LISTED:
                return True
    return False
