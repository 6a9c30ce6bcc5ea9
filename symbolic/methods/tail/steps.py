"""The steps of a game at states that may hold symbols, and small operations on steps."""

from collections.abc import Callable, Sequence
from typing import Protocol

from symbolic.core.ir import Value
from symbolic.model.machine import Chance, Choice, Edge, State

Step = Chance | Choice


class Rules(Protocol):
    @property
    def start(self) -> Edge: ...

    def names(self, state: State) -> Sequence[str]:
        """The names of the values that follow the point."""

    def expand(self, state: State) -> Step: ...


def edges_of(step: Step) -> list[Edge]:
    return list(step.weights) if isinstance(step, Chance) else step.edges


def mapped(step: Step, change: Callable[[Edge], Edge]) -> Step:
    """The same roll or choice, with each edge changed."""
    if isinstance(step, Choice):
        return step._replace(edges=list(map(change, step.edges)))
    weights: dict[Edge, int] = {}
    for edge, weight in step.weights.items():
        changed = change(edge)
        weights[changed] = weights.get(changed, 0) + weight
    return Chance(step.total, weights)


def forced(choice: Choice, option: Value) -> Chance:
    return Chance(1, {choice.edges[choice.options.index(option)]: 1})


def narrowed(choice: Choice, keep: Callable[[Edge], bool]) -> Choice:
    kept = [i for i, edge in enumerate(choice.edges) if keep(edge)]
    options = tuple(choice.options[i] for i in kept)
    return Choice(choice.opponent, options, [choice.edges[i] for i in kept])


def settled(payoff: Value) -> Chance:
    """The step that ends the game with this reward."""
    return Chance(1, {(payoff, None): 1})
