"""Exact values of a sparse game."""

from __future__ import annotations

from fractions import Fraction
from itertools import pairwise

import numpy as np
from gmpy2 import gcd, lcm, mpq, mpz

from symbolic.algebra.rationals import Rational, cost, exact_allowance, fraction
from symbolic.algebra.scc import split
from symbolic.methods.arrays.enclosure import whole_rewards
from symbolic.methods.arrays.exploration import Sparse
from symbolic.methods.arrays.levels import Levels
from symbolic.methods.arrays.numbering import Array
from symbolic.methods.arrays.sweeps import Level
from symbolic.methods.finite.graph import CHANCE, Graph, Step
from symbolic.methods.finite.policy_iteration import PolicyIteration
from symbolic.model.progress import report

REDUCED_EVERY = 64
"""A level is brought to lowest terms when its denominator has gained this many bits."""
LEAST_CHUNK = 4000
NODE_WORK = 15
"""What a node costs in strategy improvement, however short its numbers are."""


def _objects(numbers: list[int]) -> Array:
    found = np.empty(len(numbers), object)
    found[:] = list(map(mpz, numbers))
    return found


class CommonDenominators:
    """For a game without cycles. The values of a level are integers over one denominator.

    Unless all are `kept`, they are dropped once no level needs them. `optimal` marks the edges by
    chance and the best options.
    """

    def __init__(self, graph: Sparse, levels: Levels, kept: bool = False) -> None:
        self.graph, self.heights = graph, levels.heights
        self.unit, rewards = whole_rewards(graph)
        self.rewards = _objects(rewards)
        self.numerators = np.full(levels.count, mpz(0), object)
        self.denominators = [mpz(1)]
        self.optimal = np.ones(len(graph.targets), bool)
        self.reduced_at = 0
        last = np.arange(len(levels.nodes) + 1)
        for height, nodes in enumerate(levels.nodes, 1):
            last[self.heights[graph.targets[graph.edges(nodes)]]] = height
        done = np.argsort(last[1:], kind="stable").tolist()[::-1]
        budget, left = exact_allowance(), levels.count
        for height, nodes in enumerate(levels.nodes, 1):
            self.solve(level := Level(graph, nodes))
            left -= len(nodes)
            work = cost(self.denominators[-1].bit_length(), 0, stored=len(level.edges)) / 20
            budget.spend(work, to_come=work * left / max(len(nodes), 32))
            report("solving exactly", levels.count - left, levels.count)
            while not kept and done[1:] and last[done[-1] + 1] <= height < len(levels.nodes):
                self.numerators[levels.nodes[done.pop()]] = None

    def solve(self, level: Level) -> None:
        heights = self.heights[level.targets]
        below = np.unique(heights).tolist()
        common = lcm(*(self.denominators[height] for height in below))
        worth = self.numerators[level.targets]
        for height in below:
            if height and (factor := common // self.denominators[height]) != 1:
                worth[heights == height] *= factor
        codes = self.graph.paid[level.edges]
        if len(paying := np.flatnonzero((self.rewards != 0)[codes])):
            used, places = np.unique(codes[paying], return_inverse=True)
            worth[paying] += (self.rewards[used] * common)[places]
        totals, places = np.unique(level.totals, return_inverse=True)
        total = lcm(*totals.tolist())
        heavy = np.flatnonzero(level.weights > 1)
        worth[heavy] *= level.weights[heavy].astype(object)
        values = np.empty(len(level.nodes), object)
        for sense, combine in ((CHANCE, np.add), (1, np.maximum), (-1, np.minimum)):
            if (own := level.senses == sense).any():
                degrees = level.degrees[own]
                values[own] = combine.reduceat(
                    worth[level.signs == sense], degrees.cumsum() - degrees
                )
        if len(options := np.flatnonzero(level.signs)):
            self.optimal[level.edges[options]] = worth[options] == level.spread(values)[options]
        if len(totals) > 1:
            values *= (total // _objects(totals.tolist()))[places]
        self.keep(level.nodes, values, common * total)

    def keep(self, nodes: Array, values: Array, denominator: int) -> None:
        if denominator.bit_length() > self.reduced_at + REDUCED_EVERY:
            if (factor := gcd(denominator, *values)) > 1:
                values, denominator = values // factor, denominator // factor
            self.reduced_at = denominator.bit_length()
        self.numerators[nodes] = values
        self.denominators.append(denominator)

    def value(self, node: int) -> Fraction:
        denominator = self.denominators[self.heights[node]] * self.unit
        return fraction(mpq(self.numerators[node], denominator))


class AmongCandidates:
    """Strategy improvement in exact arithmetic, on what the candidates can reach from some nodes.

    `picks` must be candidates, and end the game. They and `candidates` are put right as nodes are
    solved. No attempt is made if the nodes alone would take more than a `share` of the allowance.
    """

    def __init__(
        self, graph: Sparse, levels: Levels, candidates: Array, picks: Array, share: float
    ) -> None:
        self.share = share
        self.graph, self.levels, self.candidates, self.picks = graph, levels, candidates, picks
        self.values: dict[int, Rational] = {0: mpq(0)}
        self.solved = np.zeros(levels.count, bool)
        self.solved[0] = True

    def reach(self, roots: Array) -> bool:
        """False if the numbers grow too large."""
        graph, seen = self.graph, self.solved.copy()
        while len(roots := np.unique(roots[~seen[roots]])):
            seen[roots] = True
            edges = graph.edges(roots)
            roots = graph.targets[edges[self.candidates[edges]]]
        seen &= ~self.solved
        budget, left, chunk = exact_allowance(), int(seen.sum()), list[int]()
        if NODE_WORK * left > budget.left * self.share:
            return False
        for nodes in self.levels.nodes:
            chunk += nodes[seen[nodes]].tolist()
            if chunk and len(chunk) >= min(left, LEAST_CHUNK):
                left -= len(chunk)
                solver, numbers = self.piece(np.array(chunk))
                roots = range(1, len(chunk) + 1)
                parts = split(solver.graph.targets, roots, range(len(chunk) + 1, len(numbers)))
                if not solver.solve(parts, budget, left):
                    return False
                self.note(chunk, solver)
                chunk = []
        return True

    def piece(self, nodes: Array) -> tuple[PolicyIteration, dict[int, int]]:
        """These nodes as a game of their own, in which those that they lead to are solved."""
        graph, edges = self.graph, self.graph.edges(nodes)
        kept = self.candidates[edges]
        ends = np.cumsum(kept)[np.cumsum(graph.degrees[nodes], dtype=np.int64) - 1]
        edges = edges[kept]
        numbers = {node: at for at, node in enumerate([0, *nodes.tolist()])}
        leads = [numbers.setdefault(node, len(numbers)) for node in graph.targets[edges].tolist()]
        paid, labels = graph.paid[edges].tolist(), graph.labels[edges].tolist()
        steps: dict[tuple[int, tuple[int, ...], tuple[int, ...]], int] = {(CHANCE, (), ()): 0}
        targets, kinds = [tuple[int, ...]()], [0]
        for sense, (a, b) in zip(
            graph.senses[nodes].tolist(), pairwise([0, *ends.tolist()]), strict=True
        ):
            targets.append(tuple(leads[a:b]))
            key = sense, tuple(paid[a:b]), () if sense else tuple(labels[a:b])
            kinds.append(steps.setdefault(key, len(steps)))
        beyond = len(numbers) - len(targets)
        named = [
            Step(s, tuple(graph.rewards[c] for c in codes), w, sum(w) or 1) for s, codes, w in steps
        ]
        piece = Graph(
            graph.machine,
            graph.sense,
            1,
            0,
            (),
            {},
            targets + [()] * beyond,
            kinds + [0] * beyond,
            named,
        )
        picked = np.searchsorted(np.flatnonzero(kept), _offsets(graph, nodes) + self.picks[nodes])
        picks = np.where(graph.senses[nodes], picked - np.append(0, ends[:-1]), 0)
        solver = PolicyIteration(piece, [0, *picks.tolist(), *[0] * beyond])
        for node, at in numbers.items():
            solver.values[at] = self.values.get(node, 0)
        return solver, numbers

    def note(self, nodes: list[int], solver: PolicyIteration) -> None:
        self.values.update(zip(nodes, solver.values[1:], strict=False))
        self.solved[nodes] = True
        starts = self.graph.starts
        for at, node in enumerate(nodes, 1):
            if solver.graph.targets[at][1:] and solver.graph.step(at).sense:
                own = self.candidates[starts[node] : starts[node + 1]]
                places = np.flatnonzero(own)
                own[:] = False
                own[places[list(solver.ties(at))]] = True
                self.picks[node] = places[solver.picks[at]]


def _offsets(graph: Sparse, nodes: Array) -> Array:
    degrees = graph.degrees[nodes].astype(np.int64)
    return np.cumsum(degrees) - degrees
