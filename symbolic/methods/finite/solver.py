"""The general solver, for any game with finitely many states."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial

from symbolic.algebra.bounds import Amount, Bounds
from symbolic.algebra.scc import END, split
from symbolic.core.errors import BadInput, NoAnswer
from symbolic.core.ir import Goal, Value
from symbolic.core.numbers import Number
from symbolic.engine.solved import Law, Solved, Strategy, Tabled
from symbolic.methods.finite.end_components import staying
from symbolic.methods.finite.graph import Graph, System, explore, without_collection
from symbolic.methods.finite.law import Payoffs
from symbolic.methods.finite.table import SMALL, Table, between, ends
from symbolic.methods.situations import (
    choice_titles,
    listed_options,
    reachable,
    visits,
    with_causes,
)
from symbolic.methods.strategy_rules import BestOptions, word_cases, word_strategy
from symbolic.model.machine import Machine, State

SPARE_DIGITS = 5


REWORDED = 20_000
"""A game with more states is not explored again for the sake of its table of plays."""


def solve_finite(system: System, goal: Goal, digits: int | None = None) -> "FiniteSolved":
    """Solve over the strategies that end the game with probability 1."""
    with without_collection():
        graph = explore(system, goal)
    assert graph is not None, "only `most_states` makes `explore` give up"
    return FiniteSolved(graph, digits)


class FiniteSolved(Solved, Tabled):
    def __init__(self, graph: Graph, digits: int | None = None) -> None:
        with without_collection():
            self.table = Table(graph, digits)
        self.graph = graph
        self.machine = graph.system if isinstance(graph.system, Machine) else None
        self.cyclic = self.table.cyclic
        self.value = self.table.value()
        self.is_small = len(self.table.nodes) <= SMALL and self.table.enclosure is None
        how = (
            "enclosed with outward rounding" if isinstance(self.value, Bounds) else "solved exactly"
        )
        count = len(self.table.nodes)
        self.method = f"Bellman's equation on {count:,} state{'s' * (count != 1)}, {how}."

    @cached_property
    def states(self) -> list[State]:
        """Every state that can be reached while the game can still be ended for sure."""
        return [self.graph.states[node] for node in sorted(self.table.nodes)]

    def every_state(self) -> Iterator[State]:
        return iter(self.states)

    def value_at(self, state: State) -> Amount:
        return self.table.value_at(self.node(state))

    def steps_at(self, state: State) -> Amount:
        """The mean number of rolls and choices to come, when `best(state)[0]` is always taken."""
        return self.durations.value_at(self.node(state))

    def best(self, state: State) -> tuple[Value, ...]:
        return self.ranked.step(self.node(state)).options

    def node(self, state: State) -> int:
        node = self.graph.numbers.get(state)
        if node not in self.reachable:
            raise BadInput("no strategy that ends the game reaches this state")
        return node

    @cached_property
    def reachable(self) -> frozenset[int]:
        return frozenset(self.table.nodes)

    @cached_property
    def durations(self) -> Table:
        return self.race(self.table.nodes)

    def race(self, roots: list[int]) -> Table:
        """The game of ending soonest, which both players play among their optimal options."""
        optimal = self.table.optimal
        nodes = (node for part in split(optimal.targets, roots) for node in part.nodes)
        timed = optimal.repaid(nodes, lambda node: (1,) * len(optimal.targets[node]))
        return Table(timed, self.table.digits, roots)

    @cached_property
    def ranked(self) -> Graph:
        """The game with only its optimal options, and the one that ends it soonest first."""
        with without_collection():
            optimal = self.table.optimal
            tied = [node for node in self.table.choices if len(optimal.targets[node]) > 1]
            if not tied:
                return optimal
            soonest = self.race(tied).optimal

        def soonest_first(node: int) -> tuple[int, ...]:
            first = optimal.targets[node].index(soonest.targets[node][0])
            return (first, *(i for i in range(len(optimal.targets[node])) if i != first))

        return optimal.narrowed(tied, soonest_first)

    @cached_property
    def can_stall(self) -> bool:
        """Whether some way of breaking ties never ends the game."""
        return any(staying(self.table.optimal, part.nodes) for part in self.table.trapping)

    def decisions(self) -> list[BestOptions]:
        """Every state at a choice, with its optimal options."""
        return list(map(self.decision, sorted(self.table.choices)))

    def decision(self, node: int) -> BestOptions:
        step, state = self.graph.step(node), self.graph.states[node]
        is_opponent = step.sense != self.graph.sense
        variables, best = self.graph.system.variables(state), self.ranked.step(node).options
        idle = self.idle_options(node) if self.can_stall else ()
        return BestOptions(state[0], is_opponent, variables, step.options, best, idle)

    def cases(self) -> Iterator[tuple[BestOptions, list[State]]]:
        """The decisions of a `Machine`, each once, with all the values of its variables."""
        states, kinds = self.graph.states, self.ranked.kinds
        alike: dict[tuple[int, int], list[int]] = defaultdict(list)
        for node in self.table.choices:
            alike[states[node][0], kinds[node]].append(node)
        for nodes in alike.values():
            yield self.decision(nodes[0]), [states[node][1:] for node in nodes]

    def idle_options(self, node: int) -> tuple[Value, ...]:
        """The optimal options that are sure to lead straight back to the same choice."""
        idle = []
        for option, target in zip(
            self.ranked.step(node).options, self.ranked.targets[node], strict=True
        ):
            while target != node and len(set(self.graph.targets[target])) == 1:
                target = self.graph.targets[target][0]
            if target == node:
                idle.append(option)
        return tuple(idle)

    def worded(self, machine: Machine) -> Strategy:
        """Where the options are a list, what it was made from is shown in its place."""
        program, shown = machine.program, machine
        cases: Iterable[tuple[BestOptions, list[State]]] = self.cases()
        if self.can_stall:
            cases = ((each, [tuple(each.variables.values())]) for each in self.decisions())

        def own(state: State) -> State:
            variables = shown.variables(state)
            return (state[0], *map(variables.__getitem__, program.live[state[0]]))

        def case(state: State) -> tuple[BestOptions, list[State]]:
            return self.decision(self.node(own(state)))._replace(
                variables=shown.variables(state)
            ), [state[1:]]

        fuller = with_causes(program) if len(self.table.nodes) <= REWORDED else None
        if fuller and (
            states := reachable(other := Machine(fuller, machine.values, machine), 4 * REWORDED)
        ):
            shown, choices = other, set(self.table.choices)
            cases = map(
                case, (each for each in states if self.graph.numbers.get(own(each)) in choices)
            )
        met = partial(visits, shown, lambda state: self.best(own(state)))
        return word_cases(
            cases, choice_titles(program), self.can_stall, met, listed_options(program)
        )

    def strategy(self) -> Strategy | None:
        if not self.table.choices:
            return None
        system, can_stall = self.graph.system, self.can_stall
        with without_collection():
            if isinstance(system, Machine):
                worded = self.worded(system)
            else:
                worded = word_strategy(self.decisions(), {}, can_stall)
        return replace(worded, rules=(*worded.rules, *doubt(len(self.table.unsure))))

    @cached_property
    def payoffs(self) -> Payoffs:
        chain = self.ranked.narrowed(self.table.choices, lambda _: (0,))
        payoffs = Payoffs(chain, self.table.digits)
        if not self.table.unsure.isdisjoint(payoffs.nodes):
            raise NoAnswer(
                "the law depends on choices between options that the bounds cannot tell apart",
                "Ask for more digits, or give a policy.",
            )
        return payoffs

    def variance(self) -> Amount:
        """A step that earns r, with a mean of v to come, adds r² + 2·r·v to the mean square."""
        chain, nodes = self.payoffs.chain, self.payoffs.nodes
        means: dict[int, tuple[Number, Number]] = {END: (0, 0)}

        def square(reward: Number, target: int, side: int) -> Number:
            if target not in means:
                means[target] = ends(self.table.value_at(target))
            return reward * (reward + 2 * means[target][side if reward > 0 else 1 - side])

        def mean_square(side: int) -> tuple[Fraction, Fraction]:
            def squares(node: int) -> tuple[Number, ...]:
                edges = zip(chain.step(node).rewards, chain.targets[node], strict=True)
                return tuple([reward and square(reward, to, side) for reward, to in edges])

            return ends(
                Table(chain.repaid(nodes, squares), self.table.digits + SPARE_DIGITS).value()
            )

        with without_collection():
            lower, upper = mean_square(0)
            if any(low != high for low, high in means.values()):
                upper = mean_square(1)[1]
        least, most = _square(*(end - chain.opening for end in ends(self.value)))
        return between(max(lower - most, Fraction(0)), upper - least)

    def law(self, most: int) -> Law:
        return self.payoffs.law(most)

    def at(self, x: Fraction) -> tuple[Amount, Amount]:
        return self.payoffs.at(x)


def doubt(states: int) -> Iterator[str]:
    if states:
        yield (
            f"in {states:,} states the options listed as tied are only known to be too close for "
            "the bounds to tell apart"
        )


def _square(low: Fraction, high: Fraction) -> tuple[Number, Number]:
    """Bounds on the square of a number between `low` and `high`."""
    least, most = sorted((low**2, high**2))
    return 0 if low < 0 < high else least, most
