"""Try the methods for an infinite game in turn: exact, then enclosed, then a reasoned refusal."""

from contextlib import suppress
from fractions import Fraction
from math import ceil, floor

from symbolic.core.errors import Declined, NoAnswer
from symbolic.core.numbers import number_text
from symbolic.engine.solved import Solved, Unbounded
from symbolic.methods.finite.graph import explore
from symbolic.methods.finite.solver import FiniteSolved
from symbolic.methods.finite.table import DEFAULT_DIGITS, ends
from symbolic.methods.tail.enclosed import enclose
from symbolic.methods.tail.exact_solution import FoldedGame
from symbolic.methods.tail.steps import Step, narrowed
from symbolic.methods.tail.tail_domain import Stepper
from symbolic.methods.tail.tail_formulas import fold_game, solve_fold
from symbolic.methods.tail.tail_values import FIRST_REACH, Layout, Side
from symbolic.methods.tail.truncation import Cut, Nearby
from symbolic.methods.tail.unknowns import listed
from symbolic.model.machine import Choice, Machine, State

TRIAL_STATES = 400
SHOWN_PLACES = 6
ROUGH = 100
"""Bounds that differ by more than one part in this many are no answer."""


def solve_unbounded(machine: Machine, sides: frozenset[Side], digits: int | None) -> Solved | None:
    """None if the game turns out to be finite after all."""
    stepper, fold, wanted = Stepper(machine), None, digits or DEFAULT_DIGITS
    names = listed(name for name, _ in sides)
    try:
        fold = fold_game(stepper, Layout(sides, FIRST_REACH if len(sides) <= 2 else 1))
        if not fold.tails:
            return None
        return FoldedGame(stepper, solve_fold(fold, machine.program.goal, wanted), wanted)
    except Declined as reason:
        inexact = reason
    with suppress(Declined):
        carried = fold_game(stepper, Layout(frozenset((name, 0) for name, _ in sides)))
        return FoldedGame(stepper, solve_fold(carried, machine.program.goal, wanted), wanted)
    try:
        game = enclose(stepper, sides, fold, wanted)
    except Declined as unenclosed:
        raise Unbounded(
            f"{names} can take infinitely many values. No exact value was found, as {inexact}; "
            f"and no bounds, as {unenclosed}.{_guarantee(machine)}",
            "Estimate a policy with simulate, or limit the rounds or the total in the game. That "
            "makes it another game: even a far limit can change early digits, so compare several.",
        ) from None
    lower, upper = ends(game.value)
    is_rough = (upper - lower) * ROUGH > max(abs(lower), abs(upper))
    if lower < upper and not game.is_tight and (digits or is_rough):
        span = f"{_decimal(lower, -1, wanted)} and {_decimal(upper, 1, wanted)}"
        raise NoAnswer(
            f"{names} can take infinitely many values, and {len(game.steps):,} states only show "
            f"that the value is between {span}",
            "Ask for fewer digits, or allow more states with --limit states=N.",
        )
    return game


def _guarantee(machine: Machine) -> str:
    """What the player can be sure of, by stopping as soon as play leaves the likeliest states."""
    nearby = Nearby(machine)
    nearby.grow(TRIAL_STATES, 10 * TRIAL_STATES)
    choices = [step for step in nearby.steps.values() if isinstance(step, Choice)]

    def expand(state: State) -> Step:
        step = nearby.steps.get(state) or machine.expand(state)
        if isinstance(step, Choice) and not step.opponent and state not in nearby.steps:
            stopping = narrowed(step, lambda edge: edge[1] is None)
            return stopping if stopping.edges else step
        return step

    goal = machine.program.goal
    with suppress(NoAnswer):
        if choices and (
            graph := explore(Cut(machine, machine.start, expand), goal, 4 * TRIAL_STATES)
        ):
            lower, upper = ends(FiniteSolved(graph).value)
            if goal == "max":
                return f" The value is at least {_decimal(lower, -1, SHOWN_PLACES)}."
            return f" The value is at most {_decimal(upper, 1, SHOWN_PLACES)}."
    return ""


def _decimal(number: Fraction, direction: int, places: int) -> str:
    """Rounded up if `direction` is 1, and down if it is -1."""
    places = min(places, 40)
    scaled = (ceil if direction > 0 else floor)(number * 10**places)
    whole, part = divmod(abs(scaled), 10**places)
    return f"{'-' * (scaled < 0)}{number_text(whole)}.{part:0{places}}".rstrip("0").rstrip(".")
