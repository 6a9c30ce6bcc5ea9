"""The methods that give the law of a game at given values, even if its mean is infinite."""

from symbolic.core.errors import Declined
from symbolic.engine.facts import Answer, Fact
from symbolic.engine.planner import Problem
from symbolic.engine.solved import Infinite, Solved
from symbolic.methods.hazard.solver import DEFAULT_DIGITS, counter_law, is_long
from symbolic.methods.values import solve_program


def by_hazard_rate(problem: Problem) -> Answer:
    solved = counter_law(problem.program, problem.values, problem.digits or DEFAULT_DIGITS)
    if solved is None or not is_long(solved.play):
        raise Declined("play is not a long run of rounds that each end it or go on")
    return _answer(solved, "Each chance is a product over the rounds.")


def by_solving(problem: Problem) -> Answer:
    try:
        solved = solve_program(problem.program, problem.values, problem.digits)
    except Infinite as reason:
        from symbolic.methods.hazard.infinite_mean import Boundless

        solved = Boundless(problem.program, problem.values, reason)
    return _answer(solved, solved.method)


def _answer(solved: Solved, method: str) -> Answer:
    return Answer({"law": Fact("law", solved)}, method, solved=solved)
