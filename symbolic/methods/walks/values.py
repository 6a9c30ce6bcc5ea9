"""The moments of what a walk still earns, at one distance after another, for all large sizes."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from math import comb
from typing import NamedTuple

import sympy
from flint import fmpq, fmpq_mat, fmpq_poly

from symbolic.algebra.conversion import as_rational
from symbolic.algebra.real_roots import past_roots
from symbolic.algebra.scc import components
from symbolic.core.budget import spend
from symbolic.core.errors import Declined
from symbolic.core.ir import Value
from symbolic.equations.transitions import State, Transition
from symbolic.equations.walks import Walk

Position = tuple[State, int]
"""A location and a distance."""
ONE = fmpq_poly([1])


class Outcome(NamedTuple):
    chance: fmpq
    reward: fmpq_poly
    position: Position | None


class Values:
    """Each moment is a polynomial in the size. Every choice is best for sizes from `least` on.

    From the distance `settled` on, the options of the `policy` are taken without a comparison.
    """

    def __init__(self, walk: Walk, order: int) -> None:
        self.walk, self.order, self.least = walk, order, 0
        self.moments: dict[Position, list[fmpq_poly]] = {}
        self.best: dict[Position, list[Value]] = {}
        self.policy: Mapping[State, Value] = {}
        self.settled = 0
        self.sign = 1 if walk.setting.program.goal == "max" else -1
        moves = [move for row in walk.rows.values() for each in row.values() for move in each]
        self._read = {id(move): self._numbers(move) for move in moves}
        self.span = max(abs(step) for _, step, _ in self._read.values())
        self.degree = max(len(reward) for _, _, reward in self._read.values()) - 1
        self.options = cache(self._options)

    def _numbers(self, move: Transition) -> tuple[fmpq, int, list[fmpq_poly]]:
        walk, step = self.walk, self.walk.step(move)
        if move.faces or not (move.chance.is_Rational and step.is_Integer):
            raise Declined("the chances or the steps of the walk are symbolic")
        if not move.reward.is_polynomial(walk.distance, walk.size):
            raise Declined("what a round earns is not a polynomial in the total")
        by_distance = reversed(sympy.Poly(move.reward, walk.distance).all_coeffs())
        parts = [sympy.Poly(part, walk.size).all_coeffs()[::-1] for part in by_distance]
        if not all(x.is_Rational for part in parts for x in part):
            raise Declined("what a round earns is symbolic")
        rewards = [fmpq_poly(list(map(as_rational, part))) for part in parts]
        return as_rational(move.chance), int(step), rewards

    def _options(self, position: Position) -> dict[Value, list[Outcome]]:
        (at, distance), walk = position, self.walk
        if distance < -walk.far - self.span * (len(walk.rows) + 1):
            raise Declined("play goes on past the edge")
        return {
            option: [self._outcome(move, position) for move in walk.are_made(moves, distance)]
            for option, moves in walk.rows[at].items()
        }

    def _outcome(self, move: Transition, position: Position) -> Outcome:
        (chance, step, parts), (at, distance) = self._read[id(move)], position
        if move.fails or (step < 0 and at.point):
            raise Declined("a round may fail, or move away from the edge")
        reward = sum((part * distance**i for i, part in enumerate(parts)), fmpq_poly())
        return Outcome(chance, reward, move.target and (move.target, distance - step))

    def __getitem__(self, position: Position) -> list[fmpq_poly]:
        self.reach(position)
        return self.moments[position]

    def reach(self, *wanted: Position) -> None:
        graph, queue = dict[Position, list[Position]](), list(wanted)
        for here in queue:
            if here not in graph and here not in self.moments:
                outcomes = [each for row in self.options(here).values() for each in row]
                spend("arithmetic", 10 * len(outcomes) * self.order**2)
                graph[here] = [each.position for each in outcomes if each.position]
                queue += graph[here]
        for block, _ in components(graph):
            self._solve(block)

    def worth(self, outcomes: Iterable[Outcome], order: int = 1) -> fmpq_poly:
        """Of a moment that is not yet known, nothing is counted."""
        return sum(self._parts(outcomes, order), fmpq_poly())

    def _parts(self, outcomes: Iterable[Outcome], order: int) -> Iterator[fmpq_poly]:
        for chance, reward, position in outcomes:
            later = self.moments[position][: order + 1] if position else [ONE]
            for j, moment in enumerate(later):
                yield chance * comb(order, j) * reward ** (order - j) * moment

    def _solve(self, block: list[Position]) -> None:
        rows = [self._taken(here, block) for here in block]
        matrix = fmpq_mat(
            [
                [int(a == b) - sum(x.chance for x in row if x.position == b) for b in block]
                for a, row in zip(block, rows, strict=True)
            ]
        )
        if matrix.det() == 0:
            raise Declined("play may never end")
        inverse = matrix.inv().tolist()
        self.moments |= {here: [ONE] for here in block}
        for order in range(1, self.order + 1):
            given = [self.worth(row, order) for row in rows]
            for here, weights in zip(block, inverse, strict=True):
                parts = (weight * each for weight, each in zip(weights, given, strict=True))
                self.moments[here].append(sum(parts, fmpq_poly()))

    def _taken(self, here: Position, block: list[Position]) -> list[Outcome]:
        options = self.options(here)
        if len(options) == 1:
            return next(iter(options.values()))
        if any(each.position in block for row in options.values() for each in row):
            raise Declined("a choice may come again with the total unchanged")
        if here[0] in self.policy and here[1] >= self.settled:
            return options[self.policy[here[0]]]
        worths = {option: self.sign * self.worth(row) for option, row in options.items()}
        length = max(worth.length() for worth in worths.values())
        top = max(worths.values(), key=lambda worth: [worth[i] for i in reversed(range(length))])
        self.best[here] = [option for option, worth in worths.items() if worth == top]
        self.least = max([self.least, *(past_roots(top - worth) for worth in worths.values())])
        return options[self.best[here][0]]
