"""Exact values by strategy improvement, one strongly connected part at a time.

Improvement starts from a strategy that ends the game and switches only for a strict gain. A switch
that makes the game endless then closes a cycle which gains on average, so the value is infinite.
With an opponent, the player answers each of the opponent's strategies in full (Hoffman and Karp).
"""

from collections.abc import Iterable, Sequence
from itertools import compress
from operator import mul

from gmpy2 import lcm, mpq

from symbolic.algebra.elimination import Linear, Vector
from symbolic.algebra.rationals import (
    Rational,
    bits,
    cost,
    cost_of_scaling,
    exact_allowance,
    rational,
)
from symbolic.algebra.scc import END, Part, split
from symbolic.core.budget import Allowance
from symbolic.core.errors import Declined, NoAnswer
from symbolic.engine.solved import Infinite
from symbolic.methods.finite.bellman import NOBODY, Bellman, Rule
from symbolic.methods.finite.end_components import staying, traps
from symbolic.methods.finite.graph import MAX, Graph, Step
from symbolic.model.progress import report

LONG_BITS = 2000
_ZERO = mpq(0)


class PolicyIteration(Bellman):
    """`picks` must end the game. `values[node]` is final once `solved[node]` is set."""

    def __init__(self, graph: Graph, picks: list[int]) -> None:
        super().__init__(graph, picks, _exact_rule, _plain_mean)
        self.unpaid = 0.0
        self.solved = bytearray(len(graph.targets))
        self.solved[END] = True

    def reach(self, roots: Iterable[int]) -> bool:
        """Solve these nodes and all that they lead to. False if the numbers grow too large."""
        done = compress(range(len(self.solved)), self.solved)
        return self.solve(split(self.graph.targets, roots, done))

    def solve(self, parts: Sequence[Part], budget: Allowance | None = None, later: int = 0) -> bool:
        """A `budget` that is given must also pay for so many `later` nodes."""
        budget = budget or exact_allowance()
        count = left = later + sum(len(part.inner) + len(part.cuts) for part in parts)
        try:
            for part in parts:
                nodes = part.nodes
                self.settle(part, budget)
                for node in nodes:
                    self.solved[node] = True
                left -= len(nodes)
                work = self.work(nodes)
                budget.spend(work if left else 0, to_come=work * left / max(len(nodes), 32))
                report("solving exactly", count - left, count)
        except Declined:
            return left == 0
        return True

    def work(self, nodes: list[int]) -> float:
        """The work on these nodes, and of keeping them. Sums of short numbers count as free."""
        size = self.notice_size(nodes)
        work, self.unpaid = self.unpaid, 0
        return work + cost(size, 0, stored=len(nodes))

    def notice_size(self, nodes: list[int]) -> int:
        """The bits of the last few values. Once they are long, sums are taken the long way."""
        size = max(bits(self.values[node]) for node in nodes[-16:])
        if size > LONG_BITS:
            self.mean = self.long_mean
        return size

    def long_mean(
        self, weights: tuple[int, ...], values: Iterable[Rational], gain: Rational, total: int
    ) -> Rational:
        """Add over a common denominator, for one long gcd in place of one for each term."""
        terms = [(1, gain), *zip(weights, values, strict=True)]
        denominators = [value.denominator for _, value in terms]
        common, numerator = lcm(*denominators), 0
        size = common.bit_length()
        for (weight, value), denominator in zip(terms, denominators, strict=True):
            factor = common // denominator
            numerator += value.numerator * (factor * weight)
            self.unpaid += cost_of_scaling(denominator.bit_length(), factor.bit_length())
        self.unpaid += cost(size, 1)
        return mpq(numerator, common * total)

    def settle(self, part: Part, budget: Allowance, may_gain: bool = False) -> None:
        """Solve one part, given the values that it leads to."""
        if not part.cuts:
            self.sweep(part)
            return
        player = self.graph.sense
        contested = any(self.graph.step(node).sense == -player for node in part.nodes)
        self.evaluate(part, self.sweep(part, NOBODY), budget)
        while any((gaps := self.sweep(part)).values()):
            if may_gain and (endless := staying(self.graph, part.nodes, self.picks)):
                raise _infinite(self.graph, min(endless), "gains on average each time round")
            self.evaluate(part, gaps, budget)
            while contested and any((gaps := self.sweep(part, [player])).values()):
                self.evaluate(part, gaps, budget)

    def evaluate(self, part: Part, gaps: Vector, budget: Allowance) -> None:
        """Move the cuts to their values under the present picks."""
        for cut, change in Linear(self.returns(part, mpq(1)), budget).solve(gaps).items():
            self.values[cut] += change
        size = self.notice_size(part.cuts)
        budget.spend(0, to_come=self.unpaid + cost(size, len(part.inner)))

    def ties(self, node: int) -> tuple[int, ...]:
        """The optimal options at a solved choice."""
        if node not in self.has_tied:
            return (self.picks[node],)
        value = self.values[node]
        return tuple(i for i, worth in enumerate(self.worth(node)) if worth == value)


def _plain_mean(
    weights: tuple[int, ...], values: Iterable[Rational], gain: Rational, total: int
) -> Rational:
    return sum(map(mul, weights, values), gain) / total


def _exact_rule(step: Step) -> Rule:
    sense, rewards, weights, total, _ = step
    if not any(rewards):
        return sense, weights, total, None if sense else _ZERO
    if sense:
        return sense, weights, total, tuple(map(rational, rewards))
    return sense, weights, total, rational(sum(map(mul, weights, rewards)))


def refuse_helpful_cycles(graph: Graph, trapping: Sequence[Part], picks: list[int]) -> None:
    """Raise if the player can stay for ever on a cycle that has a step in their favour."""
    suspects = [part for part in trapping if _helpful_steps(graph, set(part.nodes))]
    found = traps(graph, (node for part in suspects for node in part.nodes))
    helpful = {node for trap in found for node in _helpful_steps(graph, trap)}
    if not helpful:
        return
    exact, budget = PolicyIteration(graph, picks), exact_allowance()
    try:
        for part in suspects:
            if not helpful.isdisjoint(part.nodes):
                exact.settle(part, budget, may_gain=True)
                _refuse_fair_walk(exact, part)
    except Declined:
        pass
    raise NoAnswer(
        f"the player can stay for ever on a cycle through {graph.describe(min(helpful))}, and one "
        "of its steps helps them, so Bellman's equation is not relied on to give the optimum",
        "Limit the number of rounds, or bound the running total.",
    )


def _helpful_steps(graph: Graph, nodes: set[int]) -> list[int]:
    """Those of the nodes with a step to another of them that is in the player's favour."""
    return [
        node
        for node in nodes
        for reward, target in zip(graph.step(node).rewards, graph.targets[node], strict=True)
        if reward * graph.sense > 0 and target in nodes
    ]


def _refuse_fair_walk(exact: PolicyIteration, part: Part) -> None:
    """A cycle of ties whose gain varies by chance is a fair walk, and passes every bound."""
    tied = exact.graph.narrowed(exact.graph.choices(part.nodes), exact.ties)
    for node in sorted(node for trap in traps(tied, part.nodes) for node in trap):
        edges = zip(tied.step(node).rewards, tied.targets[node], strict=True)
        if len({rational(reward) + exact.values[target] for reward, target in edges}) > 1:
            raise _infinite(tied, node, "is a fair walk, and leave it as far ahead as they like")


def _infinite(graph: Graph, node: int, reason: str) -> Infinite:
    return Infinite(
        f"the value is {'infinite' if graph.sense == MAX else 'minus infinity'}: the player can "
        f"stay on a cycle through {graph.describe(node)} that {reason}",
        "Limit the number of rounds, or bound the running total.",
    )
