"""All that the generator knows of the engine's insides: how to force each method on a game.

A solver gives a `Solved`, or None. A deriver gives formulas as they are before the engine's own
check, which would hide a wrong one. Either may decline by raising `NoAnswer`.
"""

from functools import partial
from unittest.mock import patch

from symbolic.algebra import rationals
from symbolic.core.errors import BadInput
from symbolic.core.ir import Choose
from symbolic.engine.planner import Problem, answer
from symbolic.engine.solved import Infinite
from symbolic.methods.finite.graph import explore
from symbolic.methods.finite.solver import FiniteSolved
from symbolic.methods.hazard.solver import counter_law
from symbolic.methods.initial_values import widened
from symbolic.methods.pools import solver as pools
from symbolic.methods.table import METHODS
from symbolic.methods.tail import attempt as tail
from symbolic.methods.tail.enclosed import enclose
from symbolic.methods.tail.tail_domain import Stepper
from symbolic.methods.tail.unbounded_variables import unbounded_sides
from symbolic.methods.transform.change_of_variables import Translated, simplified
from symbolic.methods.transform.list_summaries import summarised
from symbolic.methods.values import solve_program
from symbolic.model.fast_machine import QuickMachine
from symbolic.model.machine import Machine

__all__ = ["DERIVERS", "SOLVERS", "Infinite"]

MOST_STATES = 300
DIGITS = 12


def _explored(machine):
    graph = explore(machine, machine.program.goal, MOST_STATES)
    return graph and FiniteSolved(graph, DIGITS)


def _rounded(program, values):
    with patch.multiple(rationals, LEAST_WORK=-1, WORK_PER_STATE=-1):
        return _explored(Machine(program, values))


def _fused(program, values):
    machine = QuickMachine(program, values, fused=True)
    has_choices = any(isinstance(here, Choose) for here in program.code)
    return _explored(machine) if not has_choices and machine.can_fuse() else None


def _rewritten(rewrite, program, values):
    rewriting = rewrite(Machine(program, values))
    return rewriting and Translated(
        solve_program(rewriting.machine.program, values, None), rewriting
    )


def _summaries(program, values):
    try:
        return _rewritten(summarised, program, values)
    except BadInput:  # A summary may fail where the game would not.
        return None


def _tail_bounds(program, values):
    machine = Machine(program, values)
    sides = unbounded_sides(machine)
    return enclose(Stepper(machine), sides, None, 6) if sides else None


def _derived(method, program, values, symbols):
    return widened(answer(Problem(program, values, tuple(symbols)), "formulas", [method])).facts


SOLVERS = {
    "finite": lambda program, values: _explored(Machine(program, values)),
    "finite, fast": lambda program, values: _explored(QuickMachine(program, values)),
    "finite, rounded": _rounded,
    "fused rolls": _fused,
    "freeze": pools.attempt,
    "list summaries": _summaries,
    "change of variables": partial(_rewritten, simplified),
    "hazard": counter_law,
    "tail": lambda program, values: tail.attempt(program, values, None),
    "tail bounds": _tail_bounds,
}
_NAMES = ("luck", "counter", "walk", "ladder", "horizon", "markov", "guess")
_FORMULAS = [method for method in METHODS if method.gives == "formulas"]
DERIVERS = {name: partial(_derived, each) for name, each in zip(_NAMES, _FORMULAS, strict=True)}
