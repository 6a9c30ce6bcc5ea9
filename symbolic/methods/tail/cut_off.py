"""A game without choices whose tail has no known bound, cut off at ever more states.

If it never loses, a cut game earns no more than the whole one, so its value is a rigorous lower
bound. The digits that stay put as the cut-off grows are an estimate, and no more than that.
"""

from fractions import Fraction
from typing import NoReturn

from symbolic.algebra.bounds import Bounds
from symbolic.core.errors import NoAnswer
from symbolic.engine.planner import Problem
from symbolic.engine.solved import Solved
from symbolic.methods.finite.solver import solve_finite
from symbolic.methods.finite.table import ends
from symbolic.methods.tail.steps import Step
from symbolic.methods.tail.truncation import Cut, Nearby
from symbolic.model.machine import Chance, Machine, State
from symbolic.model.signs import never_loses

SIZES = (250, 1000, 4000, 16_000, 64_000)
MOVES_OF_A_STATE = 10
DEFAULT_DIGITS, LEAST_DIGITS = 12, 6
_END = Chance(1, {(0, None): 1})


class CutOff(Solved):
    """`estimate` is an interval that is only conjectured to hold the value."""

    rule = None

    def __init__(self, lower: Fraction, change: Fraction, states: int) -> None:
        self.value, self.estimate = Bounds(lower, None), Bounds(lower, lower + change)
        self.method = (
            f"No bound on the tail is known. The {states:,} likeliest states give a lower bound, "
            "if the game ends at all. The estimate allows for as much again as the last "
            "three quarters of them added."
        )

    def strategy(self) -> None:
        return None

    def _unknown(self, *_: object) -> NoReturn:
        raise NoAnswer("no bound on the tail is known")

    best = variance = law = at = _unknown  # type: ignore[assignment]


def cut_off(problem: Problem) -> CutOff | None:
    """None if there is no one-sided bound, or too few digits settle."""
    program, wanted = problem.program, problem.digits or DEFAULT_DIGITS
    if program.has_choices or not never_loses(program, problem.values):
        return None
    nearby = Nearby(machine := Machine(program, problem.values))
    before, change = Fraction(0), Fraction(0)

    def expand(state: State) -> Step:
        return nearby.steps.get(state, _END)

    for size in SIZES:
        count = len(nearby.steps)
        nearby.grow(size, MOVES_OF_A_STATE * size)
        if len(nearby.steps) < 2 * count:
            break  # So few more states would not test the digits.
        lower, upper = ends(
            solve_finite(Cut(machine, machine.start, expand), "max", wanted + 3).value
        )
        before, change, states = (
            lower,
            max(upper - before, lower / 10 ** (wanted + 2)),
            len(nearby.steps),
        )
        if 0 < change * 10 ** (wanted + 1) <= lower:
            break
    return CutOff(before, change, states) if 0 < change * 10**LEAST_DIGITS <= before else None
