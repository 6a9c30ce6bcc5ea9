"""The closed forms of a game, held against the exact solver."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from symbolic.core.errors import Declined, LimitReached, NoAnswer
from symbolic.core.ir import Program, Value
from symbolic.engine.facts import Answer
from symbolic.engine.planner import Problem, answer
from symbolic.methods.checking import checked
from symbolic.methods.table import METHODS
from symbolic.model.machine import Machine


def derive_formulas(
    program: Program, values: Mapping[str, Value], symbols: Iterable[str] = ()
) -> Answer:
    problem = Problem(program, values, tuple(dict.fromkeys(symbols)))
    _try_first_round(program, values)
    try:
        return checked(answer(problem, "formulas", METHODS))
    except Declined as refusal:
        named = f" in {', '.join(problem.symbols)}" if problem.symbols else ""
        raise NoAnswer(
            f"no closed form was found{named}: {refusal.cause}",
            "Leave fewer parameters symbolic, or use `solve` for one size at a time. "
            "`derive --explain` gives each method's reason.",
            reasons=refusal.reasons,
        ) from None


def _try_first_round(program: Program, values: Mapping[str, Value]) -> None:
    """A game that is faulty from the start gets the language's own message, with its line."""
    with suppress(LimitReached):
        machine = Machine(program, values)
        if machine.start[1] is not None:
            machine.expand(machine.start[1])
