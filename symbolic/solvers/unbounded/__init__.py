"""Games with infinitely many states, solved by the arguments of docs/infinite-games.md."""

from collections.abc import Mapping

from symbolic.language.ir import Program, Value
from symbolic.language.machine import Machine
from symbolic.solvers.finite import solve_finite
from symbolic.solvers.solved import Solved
from symbolic.solvers.unbounded.probe import unbounded_sides
from symbolic.solvers.unbounded.rewriting import Translated, rewritten


def attempt(program: Program, values: Mapping[str, Value], digits: int | None) -> Solved | None:
    """The exact value or bounds on it, or None if no variable is found to be unbounded.

    Raises `Infinite` if the value is shown infinite, and `NoAnswer` if it is beyond the methods.
    """
    machine = Machine(program, values)
    rewriting = rewritten(machine)
    if rewriting is None:
        return _solve(machine, digits)
    solved = _solve(rewriting.machine, digits)
    if solved is None and unbounded_sides(machine):
        solved = solve_finite(rewriting.machine, program.goal, digits)
    return solved and Translated(solved, rewriting)


def _solve(machine: Machine, digits: int | None) -> Solved | None:
    sides = unbounded_sides(machine)
    if not sides:
        return None
    # FLINT is slow to import, and most games never need it.
    from symbolic.solvers.unbounded.methods import solve_unbounded

    return solve_unbounded(machine, sides, digits)
