"""Tables for the kernel's finite rules: a solver's values, with the levels and ranks they need."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from operator import mul

from symbolic.algebra.bounds import Amount, Bounds
from symbolic.core.errors import Declined, InternalError, LimitReached
from symbolic.core.ir import Value
from symbolic.core.limits import limits, using
from symbolic.core.numbers import Number
from symbolic.engine.allowances import PROVABLE_STATES
from symbolic.kernel.games.finite import StateKey, Table
from symbolic.kernel.games.plays import Play
from symbolic.kernel.games.states import Graph, edges_of, explore, parameter_values
from symbolic.methods.finite import graph as numbered
from symbolic.methods.finite.end_components import traps
from symbolic.model.machine import Chance, Choice, Edge, Machine, State

MOST_MOVES = 200_000
MOST_DIGITS = 3_000_000

Node = State | None


def too_large(what: str) -> Declined:
    return Declined(f"the game is too large to prove: it has more than {what}")


def machine_of(play: Play) -> Machine:
    """The solvers' fast machine for the game of a term. The kernel does not use it."""
    return Machine(play.program, parameter_values(play))


def bellman_table(
    machine: Machine, value_at: Callable[[State], Amount], known: Collection[State] = ()
) -> Table:
    """A row for each state that play reaches before a known one."""
    graph = _explored(machine, known)
    values: dict[Node, Number] = {None: 0}
    digits = 0
    for state in (*graph, *known):
        value = value_at(state)
        if not isinstance(value, int | Fraction):
            raise Declined("only exact values are proved, and this game's are enclosed")
        values[state] = value
        digits += (value.numerator.bit_length() + value.denominator.bit_length()) * 3 // 10
        if digits > MOST_DIGITS:
            raise too_large(f"{MOST_DIGITS:,} digits in its values")
    ranks = _ranks(graph, values, known)
    levels = _levels(graph, known, _traps(machine, graph))
    return tuple((StateKey(state), values[state], levels[state], ranks[state]) for state in graph)


def require_bellman(
    machine: Machine, value_at: Callable[[State], Amount], states: Collection[State], sign: int
) -> None:
    """A solver has a bug if its exact values fail Bellman's equation at one of these states."""
    for state in states:
        step = machine.expand(state)
        worth = []
        for reward, target in edges_of(step):
            if isinstance(rest := 0 if target is None else value_at(target), Bounds):
                return
            worth.append(reward + rest)
        if isinstance(step, Chance):
            due: Number = Fraction(sum(map(mul, step.weights.values(), worth)), step.total)
        else:
            due = (max if (sign > 0) != step.opponent else min)(worth)
        if due != value_at(state):
            raise InternalError(f"the solver's values fail Bellman's equation at {state}")


def _explored(machine: Machine, known: Collection[State]) -> Graph:
    try:
        with using(replace(limits(), items=min(limits().items, PROVABLE_STATES))):
            graph = explore(_Counting(machine.program, machine.values), PROVABLE_STATES, known)
    except LimitReached:
        graph = None
    if graph is None:
        raise too_large(f"{PROVABLE_STATES:,} states")
    return graph


class _Counting(Machine):
    """A machine that gives up once it has listed too many moves."""

    moves = 0

    def expand(self, state: State) -> Chance | Choice:
        step = super().expand(state)
        self.moves += len(edges_of(step))
        if self.moves > MOST_MOVES:
            raise too_large(f"{MOST_MOVES:,} moves")
        return step


def _ranks(
    graph: Graph, values: Mapping[Node, Number], known: Collection[State]
) -> dict[Node, int]:
    """The fewest steps from each state to the end, by optimal options only."""
    sources: dict[Node, list[State]] = defaultdict(list)
    for state, step in graph.items():
        taken = [
            target
            for reward, target in edges_of(step)
            if isinstance(step, Chance) or reward + values[target] == values[state]
        ]
        if not taken:
            raise InternalError("the solver's value at a choice is not that of any option")
        for target in taken:
            sources[target].append(state)
    queue: list[Node] = [None, *known]
    ranks = dict.fromkeys(queue, -1)
    for target in queue:
        for state in sources[target]:
            if state not in ranks:
                ranks[state] = ranks[target] + 1
                queue.append(state)
    if len(ranks) < len(values):
        raise Declined("the kernel needs an optimal way to end the game from every state")
    return ranks


@dataclass(frozen=True)
class _Explored:
    """The explored states as a game of their own, which ends wherever they do."""

    machine: Machine
    graph: Graph

    @property
    def start(self) -> Edge:
        return self.cut(self.machine.start)

    def cut(self, edge: Edge) -> Edge:
        return 0, edge[1] if edge[1] in self.graph else None

    def expand(self, state: State) -> Chance | Choice:
        step = self.graph[state]
        edges = [self.cut(edge) for edge in edges_of(step)]
        if isinstance(step, Choice):
            return step._replace(edges=edges)
        return Chance(len(set(edges)), dict.fromkeys(edges, 1))

    def variables(self, state: State) -> dict[str, Value]:
        return self.machine.variables(state)

    def describe(self, state: State) -> str:
        return self.machine.describe(state)


def _traps(machine: Machine, graph: Graph) -> dict[Node, State]:
    """For each state on which a player can stay for ever, one state that stands for its trap."""
    game = numbered.explore(_Explored(machine, graph), "max")
    assert game is not None, "only `most_states` makes `explore` give up"
    found = traps(game, range(1, len(game.states)))
    return {game.states[node]: game.states[min(trap)] for trap in found for node in trap}


def _levels(graph: Graph, known: Collection[State], trap: Mapping[Node, State]) -> dict[Node, int]:
    """A trap, or a lone state, gets its level once each move out of it can reach a lower one."""
    waiting: dict[Node, set[int]] = defaultdict(set)
    sources: dict[Node, list[tuple[State, int]]] = defaultdict(list)
    count = 0
    for state, step in graph.items():
        home = trap.get(state, state)
        targets = [trap.get(target, target) for _, target in edges_of(step)]
        for move in [targets] if isinstance(step, Chance) else [[each] for each in targets]:
            count += 1
            for target in move:
                if target != home:
                    waiting[home].add(count)
                    sources[target].append((home, count))
    queue: list[Node] = [None, *known]
    levels = dict.fromkeys(queue, -1)
    for target in queue:
        for home, count in sources[target]:
            waiting[home].discard(count)
            if not waiting[home] and home not in levels:
                levels[home] = levels[target] + 1
                queue.append(home)
    return {state: levels[trap.get(state, state)] for state in graph}
