"""The value of a game term by the solvers alone, from any start."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from symbolic.core.numbers import whole_if_possible
from symbolic.kernel import games
from symbolic.methods.finite.solver import solve_finite
from symbolic.methods.tail.attempt import attempt
from symbolic.model.machine import Chance, Machine
from symbolic.prove.evaluation import evaluate

FAR = 120


@dataclass
class CutOff:
    """The game from one edge on, in which the player must stop once a number passes `FAR`.

    That changes no value, as long as the threshold is below `FAR`.
    """

    machine: Machine
    start: tuple

    def expand(self, state):
        step = self.machine.expand(state)
        if isinstance(step, Chance) or not any(type(v) is int and v > FAR for v in state[1:]):
            return step
        kept = [i for i, (_, target) in enumerate(step.edges) if target is None]
        return step._replace(
            options=tuple(step.options[i] for i in kept), edges=[step.edges[i] for i in kept]
        )

    def __getattr__(self, name):
        return getattr(self.machine, name)


@cache
def by_solver(game):
    play = games.Play.of(game, "value")
    arguments = {
        name: whole_if_possible(evaluate(each, {})) for name, each in play.arguments.items()
    }
    machine = Machine(play.program, arguments)
    values = [whole_if_possible(evaluate(each, {})) for each in play.values]
    start = machine.enter(play.start, values) if play.start else machine.start
    if play.program.policy == "uniform":
        return _at_random(machine, start)
    return solve_finite(CutOff(machine, start), play.program.goal).value


def _at_random(machine, start):
    """Random play has no last total. The solver of unbounded games has its value at any state."""
    reward, state = start
    return reward + Fraction(attempt(machine.program, machine.values, None).value_at(state))
