"""Choose the method that solves a game, by its structure."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from symbolic.language.errors import LimitReached
from symbolic.language.ir import Program, Value
from symbolic.language.limits import limits, using
from symbolic.language.machine import Machine
from symbolic.solvers import freeze
from symbolic.solvers.finite import FiniteSolved, solve_finite
from symbolic.solvers.graph import explore
from symbolic.solvers.solved import Solved

SMALL = 400
"""A game with no more states or faces than this is solved before heavier modules are imported."""


def solve_program(program: Program, values: Mapping[str, Value], digits: int | None) -> Solved:
    for method in (freeze.attempt, _small, _counter, _unbounded):
        if (solved := method(program, values, digits)) is not None:
            return solved
    return solve_finite(Machine(program, values), program.goal, digits)


def _small(program: Program, values: Mapping[str, Value], digits: int | None) -> Solved | None:
    graph = None
    with suppress(LimitReached), using(replace(limits(), items=min(SMALL, limits().items))):
        graph = explore(Machine(program, values), program.goal, SMALL)
    return None if graph is None else FiniteSolved(graph, digits)


def _counter(program: Program, values: Mapping[str, Value], digits: int | None) -> Solved | None:
    from symbolic.asymptotics.counter_solved import attempt

    return attempt(program, values, digits)


def _unbounded(program: Program, values: Mapping[str, Value], digits: int | None) -> Solved | None:
    from symbolic.solvers.unbounded import attempt

    return attempt(program, values, digits)
