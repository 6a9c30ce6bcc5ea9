"""A finite game with its states numbered: what the solvers work on."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple, Protocol

from symbolic.algebra.scc import END
from symbolic.core.ir import Goal, Value
from symbolic.core.numbers import Number
from symbolic.methods.finite.state_limit import Watch
from symbolic.model.machine import Chance, Choice, Edge, State
from symbolic.model.progress import report

CHANCE, MAX, MIN = 0, 1, -1


class System(Protocol):
    """The face that a `Machine` shows to the solvers. A game that is cut off can show it too."""

    @property
    def start(self) -> Edge: ...

    def expand(self, state: State) -> Chance | Choice: ...

    def variables(self, state: State) -> dict[str, Value]: ...

    def describe(self, state: State) -> str: ...


class Step(NamedTuple):
    """All that is known of a node but where its edges lead. Most nodes share theirs with others."""

    sense: int
    rewards: tuple[Number, ...]
    weights: tuple[int, ...] = ()
    total: int = 1
    options: tuple[Value, ...] = ()


@dataclass(frozen=True, eq=False)
class Graph:
    """Node 0 is the end. Node n is `states[n]`, has `steps[kinds[n]]` and leads to `targets[n]`."""

    system: System
    sense: int
    """`MAX` or `MIN`: what the player wants. A choice of the other sense is the opponent's."""
    first: int
    opening: Number
    """What is earned before node `first` is reached."""
    states: Sequence[State]
    numbers: dict[State | None, int]
    targets: Sequence[tuple[int, ...]]
    kinds: Sequence[int]
    steps: Sequence[Step]
    is_as_explored: bool = True
    """Whether every node is in use, and can be reached from the first."""

    def step(self, node: int) -> Step:
        return self.steps[self.kinds[node]]

    def describe(self, node: int) -> str:
        return self.system.describe(self.states[node])

    def choices(self, nodes: Iterable[int]) -> list[int]:
        """Those of `nodes` at which someone chooses."""
        steps, kinds = self.steps, self.kinds
        return [node for node in nodes if steps[kinds[node]].sense]

    def narrowed(self, nodes: Iterable[int], keep: Callable[[int], tuple[int, ...]]) -> Graph:
        """The same game, with only the options numbered `keep(node)` at each of these choices."""
        targets, kinds, steps = list(self.targets), list(self.kinds), list(self.steps)
        known: dict[tuple[int, tuple[int, ...]], int] = {}
        for node in nodes:
            kept, kind = keep(node), kinds[node]
            if (number := known.get((kind, kept))) is None:
                number = known[kind, kept] = len(steps)
                rewards = tuple(steps[kind].rewards[i] for i in kept)
                options = tuple(steps[kind].options[i] for i in kept)
                steps.append(Step(steps[kind].sense, rewards, options=options))
            kinds[node], leads = number, targets[node]
            targets[node] = (leads[kept[0]],) if len(kept) == 1 else itemgetter(*kept)(leads)
        return replace(self, targets=targets, kinds=kinds, steps=steps, is_as_explored=False)

    def repaid(self, nodes: Iterable[int], rewards: Callable[[int], tuple[Number, ...]]) -> Graph:
        """The game on these nodes alone, with other rewards, whose sum both players minimise."""
        kinds, steps = [0] * len(self.kinds), [self.steps[0]]
        known: dict[tuple[int, tuple[Number, ...]], int] = {}
        for node in nodes:
            key = self.kinds[node], rewards(node)
            if key not in known:
                known[key] = len(steps)
                step = self.step(node)
                steps.append(step._replace(sense=step.sense and MIN, rewards=key[1]))
            kinds[node] = known[key]
        return replace(self, sense=MIN, opening=0, kinds=kinds, steps=steps, is_as_explored=False)


def explore(system: System, goal: Goal, most_states: int | None = None) -> Graph | None:
    return Explorer(system, goal).graph(most_states)


class Explorer:
    """Numbers the reachable states, breadth first. Asked again, it goes on where it stopped."""

    def __init__(self, system: System, goal: Goal) -> None:
        self.system, self.sense, start = system, MAX if goal == "max" else MIN, system.start[1]
        self.states: list[State] = [()] if start is None else [(), start]
        self.numbers: dict[State | None, int] = {None: END, start: len(self.states) - 1}
        self.targets: list[tuple[int, ...]] = [()]
        self.kinds, self.moves = [0], 0
        self.steps: dict[tuple[Any, ...], int] = {Step(CHANCE, ()): 0}
        self.watch = Watch(system.variables, lambda s: _leads(system.expand(s)), self.states, None)

    def graph(self, most_states: int | None = None) -> Graph | None:
        """None if there are more than `most_states`.

        Past the limit on states or on memory, the error names the variable that grows.
        """
        states, numbers, targets, kinds = self.states, self.numbers, self.targets, self.kinds
        steps, sense, watch, moves = self.steps, self.sense, self.watch, self.moves
        expand, number_of = self.system.expand, numbers.get
        watch.most_states, watch.due = most_states, 0
        key: tuple[Any, ...]
        for here in islice(states, len(targets), None):  # The list grows while it is walked.
            if moves >= watch.due:
                report("exploring states", len(states))
                if watch.has_had_enough(len(targets), moves, len(steps)):
                    return None
            node = expand(here)
            rewards, leads = [], []
            for reward, state in node.weights if isinstance(node, Chance) else node.edges:
                number = number_of(state)
                if number is None:
                    numbers[state] = number = len(states)
                    states.append(state)  # type: ignore[arg-type]  # None has a number.
                rewards.append(reward)
                leads.append(number)
            if isinstance(node, Chance):
                key = (CHANCE, tuple(rewards), tuple(node.weights.values()), node.total, ())
            else:
                key = (-sense if node.opponent else sense, tuple(rewards), (), 1, node.options)
            kinds.append(steps.setdefault(key, len(steps)))
            targets.append(tuple(leads))
            self.moves = moves = moves + len(leads)
        if watch.has_had_enough(len(targets), moves, len(steps)):
            return None
        (opening, start), named = self.system.start, list(map(Step._make, steps))
        return Graph(
            self.system, sense, numbers[start], opening, states, numbers, targets, kinds, named
        )


def _leads(node: Chance | Choice) -> list[State | None]:
    return [state for _, state in (node.weights if isinstance(node, Chance) else node.edges)]


@contextmanager
def without_collection() -> Iterator[None]:
    """Pause the cycle collector, which would walk millions of tuples and find no garbage."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
