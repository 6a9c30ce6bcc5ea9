"""One pass of Bellman's equation over a part, in exact or in fixed-point arithmetic.

With the values at its cuts given, a part has no cycles, so one pass gives all its other values and
new values F(x) at the cuts. The part is solved when F(x) = x. For fixed choices F is affine, and
`returns` is its matrix, so a Newton step evaluates a strategy on the cuts alone.
"""

from collections.abc import Callable, Container, Iterable
from heapq import heappop, heappush
from operator import add
from typing import Any

from symbolic.algebra.elimination import Scalar, Vector
from symbolic.algebra.scc import Part
from symbolic.core.budget import spend
from symbolic.methods.finite.graph import MAX, MIN, Graph, Step

Rule = tuple[int, tuple[int, ...], int, Any]
"""A step in one arithmetic: its sense, weights and total, and then the weighted sum of its rewards
(by chance) or each of them (by choice; None if all are zero)."""

Mean = Callable[[tuple[int, ...], Iterable[Scalar], Scalar, int], Scalar]
"""From weights, values, a gain and a total: (gain + the weighted sum of the values) / total."""

BOTH = (MAX, MIN)
NOBODY = ()


class Bellman:
    """A table of values and of the options picked, which the passes change in place."""

    def __init__(
        self,
        graph: Graph,
        picks: list[int],
        convert: Callable[[Step], Rule],
        mean: Mean,
    ) -> None:
        self.graph = graph
        self.picks = picks
        self.mean = mean
        self.rules = list(map(convert, graph.steps))
        self.values: list[Scalar] = [0] * len(graph.targets)
        self.switches = 0
        self.has_tied: set[int] = set()

    def sweep(self, part: Part, free: Container[int] = BOTH) -> Vector:
        """Update the part, and return F(x) − x. Choosers of a `free` sense switch if they gain."""
        nodes = part.nodes
        moves = sum(map(len, map(self.graph.targets.__getitem__, nodes)))
        spend("arithmetic", 4 + len(nodes) + moves / 2)
        fresh: Vector = {}
        self.update(part.inner, free, self.values)
        self.update(part.cuts, free, fresh)
        return {cut: value - self.values[cut] for cut, value in fresh.items()}

    def update(self, nodes: Iterable[int], free: Container[int], out: Any) -> None:
        rules, kinds, targets = self.rules, self.graph.kinds, self.graph.targets
        picks, mean, value_of = self.picks, self.mean, self.values.__getitem__
        for node in nodes:
            sense, weights, total, gains = rules[kinds[node]]
            after = map(value_of, targets[node])
            if not sense:
                out[node] = mean(weights, after, gains, total)
                continue
            worth = list(map(add, gains, after) if gains else after)
            value = worth[picks[node]]
            if sense in free:
                best = max(worth) if sense == MAX else min(worth)
                if best != value:
                    picks[node], value = worth.index(best), best
                    self.switches += 1
                if worth.count(best) > 1:
                    self.has_tied.add(node)
            out[node] = value

    def worth(self, node: int) -> list[Scalar]:
        """What each option at a choice is worth."""
        gains = self.rules[self.graph.kinds[node]][3]
        after = map(self.values.__getitem__, self.graph.targets[node])
        return list(map(add, gains, after) if gains else after)

    def returns(self, part: Part, one: Scalar) -> dict[int, Vector]:
        """From each cut, the chance that each cut is the next one reached."""
        depth = {node: -position for position, node in enumerate(part.inner)}
        cuts = set(part.cuts)
        return {cut: self.spread(cut, one, part.inner, depth, cuts) for cut in part.cuts}

    def spread(
        self, node: int, mass: Scalar, inner: list[int], depth: dict[int, int], cuts: set[int]
    ) -> Vector:
        rules, kinds, targets = self.rules, self.graph.kinds, self.graph.targets
        masses: Vector = {}
        queue: list[int] = []
        while True:
            sense, weights, total, _ = rules[kinds[node]]
            leads = targets[node]
            if sense:
                leads, weights = (leads[self.picks[node]],), (1,)
            share = mass / total
            for target, weight in zip(leads, weights):  # noqa: B905
                if target in masses:
                    masses[target] += share * weight
                elif target in depth:
                    masses[target] = share * weight
                    heappush(queue, depth[target])
                elif target in cuts:
                    masses[target] = share * weight
            if not queue:
                return masses
            node = inner[-heappop(queue)]
            mass = masses.pop(node)
