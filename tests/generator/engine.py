"""All that the generator knows of the engine's insides: how to force each method on a game.

The methods are those of the planner's table, and some paths inside them that a small game would not
take. A solver gives a `Solved`, or None. A deriver gives facts as they are before the engine's own
check, which would hide a wrong one. Either may decline by raising `NoAnswer`.
"""

from functools import partial
from unittest.mock import patch

from symbolic.api.expand import Expanded
from symbolic.core.errors import Declined, LimitReached
from symbolic.engine.planner import Problem, answer
from symbolic.engine.solved import Infinite
from symbolic.methods.initial_values import widened
from symbolic.methods.large_games import FormulaSolved
from symbolic.methods.table import METHODS
from symbolic.methods.tail.enclosed import enclose
from symbolic.methods.tail.tail_domain import Stepper
from symbolic.methods.tail.unbounded_variables import unbounded_sides
from symbolic.methods.transform.change_of_variables import Translated, simplified
from symbolic.methods.values import by_arrays, by_small_table, solve_program
from symbolic.model.machine import Machine

__all__ = ["DERIVERS", "EXPANDERS", "SOLVERS", "Infinite"]

DIGITS = 12


def _only(method, problem):
    """Methods of other kinds stay, since this one may need what they give."""
    others = [each for each in METHODS if each.gives != method.gives]
    return answer(problem, method.gives, [method, *others])


def _solved(method, program, values):
    """No game is too small for the method."""
    with (
        patch("symbolic.methods.values.PROVABLE_STATES", 400 * ("proof" in method.name)),
        patch.multiple("symbolic.methods.reductions", MANY_ROUNDS=1, PROVABLE_STATES=0),
        patch("symbolic.methods.faces.system.FEW_WAYS", 0),
        patch("symbolic.methods.labels.solver.LEAST_GAIN", 0),
        patch("symbolic.methods.hazard.solver.FEW_ROUNDS", 0),
    ):
        problem = Problem(program, values)
        if method.name == "stages":
            problem.found["too many"] = LimitReached("as if")
        return _only(method, problem).game


def _derived(method, program, values, symbols):
    return widened(_only(method, Problem(program, values, tuple(symbols)))).facts


def _expanded(method, program, values, symbol, terms):
    return Expanded(_only(method, Problem(program, values, (symbol,), terms=terms)))


def _rounded(program, values):
    with patch.multiple("symbolic.algebra.rationals", LEAST_WORK=-1, WORK_PER_STATE=-1):
        return by_small_table(Problem(program, values, digits=DIGITS)).game


def _rounded_arrays(program, values):
    with patch.multiple("symbolic.algebra.rationals", LEAST_WORK=-1, WORK_PER_STATE=-1):
        return by_arrays(Problem(program, values, digits=DIGITS)).game


def _simplified(program, values):
    rewriting = simplified(Machine(program, values))
    return rewriting and Translated(
        solve_program(rewriting.machine.program, values, None), rewriting
    )


def _tail_bounds(program, values):
    machine = Machine(program, values)
    sides = unbounded_sides(machine)
    return enclose(Stepper(machine), sides, None, 6) if sides else None


def _through_formula(program, values):
    sizes = tuple(name for name, value in values.items() if type(value) is int)[:1]
    if not sizes:
        raise Declined("the game has no whole parameter")
    listed = partial(solve_program, program, values, None)
    return FormulaSolved(Problem(program, values), sizes, listed)


def _giving(wanted, force):
    return {f"{wanted} by {m.name}": partial(force, m) for m in METHODS if m.gives == wanted}


SOLVERS = {
    **_giving("value", _solved),
    **_giving("law", _solved),
    "value by a formula for large sizes": _through_formula,
    "value by a rounded table": _rounded,
    "value by rounded arrays": _rounded_arrays,
    "value by a change of variables": _simplified,
    "value by bounds on the tail": _tail_bounds,
}
DERIVERS = _giving("formulas", _derived)
EXPANDERS = _giving("expansions", _expanded)
