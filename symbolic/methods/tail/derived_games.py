"""Games made from a solved one, whose values are its variance and the chances of its payoffs."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from symbolic.core.ir import Value
from symbolic.methods.tail.steps import Rules, Step, forced, mapped
from symbolic.methods.tail.tail_formulas import Values
from symbolic.model.machine import Choice, Edge, State

EARNED = "#earned"


class Played:
    """The game in which the optimal option that ends it soonest is always taken."""

    def __init__(self, values: Values) -> None:
        self.values, self.rules = values, values.fold.rules
        self.start = self.rules.start

    def names(self, state: State) -> Sequence[str]:
        return self.rules.names(state)

    def expand(self, state: State) -> Step:
        step = self.rules.expand(state)
        return forced(step, self.values.best(state)[0]) if isinstance(step, Choice) else step


class Surprises(Played):
    """Pays the square of each step's change in the expected payoff. Its mean is the variance."""

    def __init__(self, values: Values) -> None:
        super().__init__(values)
        self.start = (0, self.start[1])

    def expand(self, state: State) -> Step:
        expected = self.values.value_at(state)

        def squared(edge: Edge) -> Edge:
            reward, after = edge
            return (reward + (self.values.value_at(after) if after else 0) - expected) ** 2, after

        return mapped(super().expand(state), squared)


class Squares(Played):
    """Pays the square of a payoff that comes all at the end."""

    def __init__(self, values: Values) -> None:
        super().__init__(values)
        self.start = (0, self.start[1])

    def expand(self, state: State) -> Step:
        return mapped(super().expand(state), lambda edge: (edge[0] ** 2, edge[1]))


@dataclass(frozen=True)
class Clipped:
    """Pays all at the end. A payoff below `low` becomes low - 1, and one above `high`, high + 1."""

    rules: Rules
    low: Fraction
    high: Fraction

    @property
    def start(self) -> Edge:
        return self.carried(0, self.rules.start)

    def names(self, state: State) -> Sequence[str]:
        return (*self.rules.names(state), EARNED)

    def expand(self, state: State) -> Step:
        return mapped(self.rules.expand(state[:-1]), lambda edge: self.carried(state[-1], edge))

    def carried(self, earned: Value, edge: Edge) -> Edge:
        reward, state = edge
        earned += reward
        if state is not None:
            return 0, (*state, earned)
        if earned > self.high:
            return self.high + 1, None
        return (self.low - 1 if earned < self.low else earned), None
