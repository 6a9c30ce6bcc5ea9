"""Solve a game that has unbounded variables, in the fewest of them that will do."""

from collections.abc import Mapping

from symbolic.core.ir import Program, Value
from symbolic.engine.solved import Solved
from symbolic.methods.finite.graph import without_collection
from symbolic.methods.finite.solver import solve_finite
from symbolic.methods.tail.unbounded_variables import Sides, unbounded_sides
from symbolic.methods.transform.change_of_variables import (
    Rewriting,
    Translated,
    differences,
    simplified,
)
from symbolic.model.machine import Machine

MOST_COMPARED = 3
"""Among this many unbounded variables, a pair is sought that matters only by its difference."""


def attempt(program: Program, values: Mapping[str, Value], digits: int | None) -> Solved | None:
    """The exact value or bounds on it, or None if no variable is found to be unbounded.

    Raises `Infinite` if the value is shown infinite, and `NoAnswer` if it is beyond the methods.
    """
    with without_collection():
        return _solve_simplified(Machine(program, values), digits)


def _solve_simplified(machine: Machine, digits: int | None) -> Solved | None:
    rewriting = simplified(machine)
    if rewriting is None:
        return _solve(machine, unbounded_sides(machine), digits)
    sides = unbounded_sides(rewriting.machine)
    return _solve_rewritten(rewriting, sides, digits) if sides or unbounded_sides(machine) else None


def _solve(machine: Machine, sides: Sides, digits: int | None) -> Solved | None:
    names = {name for name, _ in sides}
    if not names:
        return None
    for rewriting in differences(machine, names) if len(names) <= MOST_COMPARED else ():
        fewer = unbounded_sides(rewriting.machine)
        if len({name for name, _ in fewer}) < len(names):
            return _solve_rewritten(rewriting, fewer, digits)
    # FLINT is slow to import, and most games never need it.
    from symbolic.methods.tail.solver import solve_unbounded

    return solve_unbounded(machine, sides, digits)


def _solve_rewritten(rewriting: Rewriting, sides: Sides, digits: int | None) -> Solved:
    machine = rewriting.machine
    solved = _solve(machine, sides, digits) or solve_finite(machine, machine.program.goal, digits)
    return Translated(solved, rewriting)
