"""Choose the method that solves a game, by its structure."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from itertools import islice

from symbolic.core.errors import BadInput, LimitReached
from symbolic.core.ir import Choose, Program, Value, loop_heads
from symbolic.core.limits import limits, using
from symbolic.engine.solved import Solved
from symbolic.methods.finite.graph import explore
from symbolic.methods.finite.solver import FiniteSolved, solve_finite
from symbolic.methods.pools import solver
from symbolic.model.fast_machine import QuickMachine
from symbolic.model.machine import Chance, Machine, State

SMALL = 400
"""A game with no more states or faces than this is solved before heavier modules are imported."""
PROVABLE = 20_000
"""A game with no more states than this is solved as written, since a proof needs them all."""


def solve_program(program: Program, values: Mapping[str, Value], digits: int | None) -> Solved:
    for method in (solver.attempt, _small, _summarised, _counter, _unbounded, _fused):
        if (solved := method(program, values, digits)) is not None:
            return solved
    return solve_finite(QuickMachine(program, values), program.goal, digits)


def _small(program: Program, values: Mapping[str, Value], digits: int | None) -> Solved | None:
    graph = None
    with suppress(LimitReached), _with_few_faces():
        graph = explore(Machine(program, values), program.goal, SMALL)
    return None if graph is None else FiniteSolved(graph, digits)


def _provable(program: Program, values: Mapping[str, Value], digits: int | None) -> Solved | None:
    graph = None
    with suppress(LimitReached):
        graph = explore(QuickMachine(program, values), program.goal, PROVABLE)
    return None if graph is None else FiniteSolved(graph, digits)


def _summarised(program: Program, values: Mapping[str, Value], digits: int | None) -> Solved | None:
    from symbolic.methods.transform.change_of_variables import Translated
    from symbolic.methods.transform.list_summaries import summarised

    rewriting = summarised(Machine(program, values))
    if rewriting is None:
        return None
    if solved := _provable(program, values, digits):
        return solved
    try:
        solved = Translated(solve_program(rewriting.machine.program, values, digits), rewriting)
    except BadInput:  # A summary may fail where the game would not, as a sum of words does.
        return None
    solved.method += " Of a growing list or text, only what the game reads is kept."
    return solved


def _fused(program: Program, values: Mapping[str, Value], digits: int | None) -> Solved | None:
    """Ties are broken by counting rolls, so only a game without choices may have them fused."""
    from symbolic.methods.transform.change_of_variables import Rewriting, Translated

    machine = QuickMachine(program, values, fused=True)
    if any(isinstance(here, Choose) for here in program.code) or not machine.can_fuse():
        return None
    return _provable(program, values, digits) or Translated(
        solve_finite(machine, program.goal, digits), Rewriting(machine, machine, {})
    )


def _counter(program: Program, values: Mapping[str, Value], digits: int | None) -> Solved | None:
    from symbolic.methods.hazard.solver import attempt

    with suppress(LimitReached), _with_few_faces():
        if _fans_out(Machine(program, values)):
            return None
    return attempt(program, values, digits)


def _fans_out(machine: Machine) -> bool:
    """Whether a round of a game's only loop is seen to lead to three or more different rounds.

    Such a game has no single counter, which would take seconds to find out symbolically.
    """
    heads, start = loop_heads(machine.program), machine.start[1]
    if len(heads) != 1 or start is None or start[0] < min(heads):
        return False
    within, rounds = [start], set[State]()
    for state in islice(within, SMALL):
        step = machine.expand(state)
        reached = [after for _, after in step.weights if after] if isinstance(step, Chance) else []
        rounds |= {after for after in reached if after[0] == start[0] and after != start}
        within += [after for after in reached if after[0] > start[0]]
    return len(rounds) > 2


def _with_few_faces() -> AbstractContextManager[object]:
    return using(replace(limits(), items=min(SMALL, limits().items)))


def _unbounded(program: Program, values: Mapping[str, Value], digits: int | None) -> Solved | None:
    from symbolic.methods.tail.attempt import attempt

    return attempt(program, values, digits)
