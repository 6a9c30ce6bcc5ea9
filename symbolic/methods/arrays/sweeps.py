"""Propose values in floating point, level by level. Nothing here is trusted."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from symbolic.core.budget import spend
from symbolic.core.errors import Declined
from symbolic.methods.arrays.exploration import Sparse
from symbolic.methods.arrays.levels import Levels
from symbolic.methods.arrays.numbering import Array
from symbolic.model.progress import report

MOST_ROUNDS = 60
WIDEST_FACTORED = 3000
"""A larger strongly connected part may fill in, so an iterative solver is tried first."""
MOST_ITERATIONS = 400
_NOISE = 2.0**-46


class Level:
    """Some nodes with their edges. `offsets` says where each node's edges start in `edges`."""

    def __init__(self, graph: Sparse, nodes: Array) -> None:
        self.nodes, self.edges = nodes, graph.edges(nodes)
        self.degrees = graph.degrees[nodes].astype(np.int64)
        self.offsets = np.cumsum(self.degrees) - self.degrees
        self.senses, self.targets = graph.senses[nodes], graph.targets[self.edges]
        self.chooses = self.senses != 0
        self.signs = self.spread(self.senses)
        self.weights = np.where(self.signs, 0, graph.labels[self.edges]).astype(np.int64)
        self.totals = np.maximum(self.sum(self.weights), 1)

    def spread(self, amounts: Array) -> Array:
        """From nodes to their edges."""
        return np.repeat(amounts, self.degrees)

    def sum(self, amounts: Array) -> Array:
        return np.add.reduceat(amounts, self.offsets)

    def greatest(self, amounts: Array) -> Array:
        return np.maximum.reduceat(amounts, self.offsets)

    def first(self, marked: Array) -> Array:
        """The place of each node's first marked edge among its own."""
        places = np.flatnonzero(np.append(marked, True))
        return places[np.searchsorted(places, self.offsets)] - self.offsets

    def chances(self, picks: Array) -> Array:
        chances = self.weights / self.spread(self.totals)
        chances[(self.offsets + picks)[self.chooses]] = 1
        return chances


Gains = Callable[[Level], Array]
"""What each edge earns. An option that is barred earns an infinite loss."""


def sweep(
    graph: Sparse, levels: Levels, gains: Gains, picks: Array, sense: int | None = None
) -> tuple[Array, Array]:
    """The values, and the mean number of steps to come. `picks` must end the game, and improve.

    With a `sense`, both players have it.
    """
    found, places = np.zeros((2, levels.count)), np.zeros(levels.count, np.int32)
    for height, (nodes, widest) in enumerate(zip(levels.nodes, levels.widest, strict=True), 1):
        report("enclosing values", height, len(levels.nodes))
        level = Level(graph, nodes)
        spend("arithmetic", 100 + len(level.edges) / 4)
        signs = level.signs if sense is None else level.chooses.repeat(level.degrees) * sense
        earned, own = gains(level), picks[nodes]
        known = np.stack([earned + found[0][level.targets], 1 + found[1][level.targets]])
        if widest:
            places[nodes] = np.arange(len(nodes))
            inside = np.where(levels.heights[level.targets] == height, places[level.targets], -1)
            found[:, nodes] = _iterated(level, known, inside, signs, own, widest)
        else:
            _improve(level, known[0], signs, own)
            found[:, nodes] = [_mean(level, level.chances(own), each) for each in known]
        picks[nodes] = own
    if not np.isfinite(found).all():
        raise Declined("floating point finds no values")
    return found[0], found[1]


def _mean(level: Level, chances: Array, amounts: Array) -> Array:
    return level.sum(chances * np.where(chances, amounts, 0))


def _improve(level: Level, worth: Array, signs: Array, picks: Array) -> bool:
    """Switch where that gains more than rounding could."""
    if not level.chooses.any():
        return False
    scores = np.where(signs, worth, 0) * signs
    best, held = level.greatest(scores), scores[level.offsets + picks]
    gaining = best - held > _NOISE * np.abs(best)
    if gaining.any():
        picks[gaining] = level.first(scores == level.spread(best))[gaining]
    return bool(gaining.any())


def _iterated(
    level: Level, known: Array, inside: Array, signs: Array, picks: Array, widest: int
) -> Array:
    """Strategy improvement, for both players at once."""
    values, noise = np.zeros(len(level.nodes) + 1), np.inf
    for _ in range(MOST_ROUNDS):
        chances = level.chances(picks)
        solve = _solver(level, chances, inside, widest)
        before = values[:-1].copy()
        values[:-1] = solve(_mean(level, chances, known[0]), before)
        noise = np.abs(values[:-1] - before).max() / (np.abs(before).max() or np.inf)
        is_stale = 0 < noise < 16 * _NOISE
        if is_stale or not _improve(level, known[0] + values[inside], signs, picks):
            return np.stack([values[:-1], solve(_mean(level, chances, known[1]), None)])
    raise Declined("strategy improvement does not settle in floating point")


def _solver(
    level: Level, chances: Array, inside: Array, widest: int
) -> Callable[[Array, Array | None], Array]:
    """Solves x = b + P·x on the level, from b and perhaps a guess."""
    from scipy.sparse import csr_array, eye_array
    from scipy.sparse.linalg import bicgstab, splu

    count, used = len(level.nodes), (inside >= 0) & (chances > 0)
    starts = np.append(0, np.cumsum(level.sum(used.astype(np.int32)))).astype(np.int32)
    moves = csr_array((chances[used], inside[used], starts), shape=(count, count))
    system, factors = eye_array(count, format="csr") - moves, list[Any]()

    def solve(known: Array, guess: Array | None) -> Array:
        spend("arithmetic", 500 + 2 * count)
        if widest > WIDEST_FACTORED and not factors:
            found, failed = bicgstab(system, known, guess, rtol=1e-14, maxiter=MOST_ITERATIONS)
            if not failed or np.abs(system @ found - known).max() < 1e-12 * np.abs(found).max():
                return found
        if not factors:
            order = "COLAMD" if widest > WIDEST_FACTORED else "NATURAL"
            try:
                factors.append(splu(system.T, order, diag_pivot_thresh=0, relax=1, panel_size=1))
            except RuntimeError:
                raise Declined("in floating point some strategy never ends the game") from None
        return factors[0].solve(known, "T")

    return solve
