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
RESTARTS, ITERATIONS = 3, 250
_ENDLESS = "in floating point some strategy never ends the game"
_NOISE = 2.0**-40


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
    values = np.zeros(len(level.nodes) + 1)
    for _ in range(MOST_ROUNDS):
        equations, before = _Equations(level, picks, inside, widest), values[:-1].copy()
        values[:-1] = equations.solve(known[0])
        is_stale = np.abs(values[:-1] - before).max() < 16 * _NOISE * np.abs(before).max()
        if is_stale or not _improve(level, known[0] + values[inside], signs, picks):
            return np.stack([values[:-1], equations.solve(known[1])])
    raise Declined("strategy improvement does not settle in floating point")


class _Equations:
    """x = b + P·x on a level, under some picks. Only the nodes by chance are unknowns."""

    def __init__(self, level: Level, picks: Array, inside: Array, widest: int) -> None:
        from scipy.sparse import csr_array, eye_array

        count, self.level, self.is_wide = len(level.nodes), level, widest > WIDEST_FACTORED
        self.picked, self.inside = level.offsets + picks * level.chooses, inside
        self.rolls = np.flatnonzero(~level.chooses)
        onward = np.append(np.where(level.chooses, inside[self.picked], np.arange(count)), -1)
        self.jumps = [onward]
        """Where a run of 1, 2, 4, … choices leads. The last place stands for a lower level."""
        while (onward := onward[onward]).tobytes() != self.jumps[-1].tobytes():
            self.jumps.append(onward)
            if len(self.jumps) > 32:
                raise Declined(_ENDLESS)
        unknowns = np.full(count + 1, -1, np.int32)
        unknowns[self.rolls] = np.arange(len(self.rolls))
        self.roots = unknowns[onward]
        used = (level.signs == 0) & (self.roots[inside] >= 0)
        self.chances = level.weights / level.spread(level.totals)
        starts = np.append(0, level.sum(used.astype(np.int32))[self.rolls].cumsum()).astype(
            np.int32
        )
        shape = (len(self.rolls),) * 2
        moves = csr_array((self.chances[used], self.roots[inside[used]], starts), shape=shape)
        self.system = eye_array(shape[0], format="csr") - moves
        self.factors: Any = None

    def solve(self, known: Array) -> Array:
        """`known` is what each edge earns, with the value of its target if that is lower."""
        level = self.level
        spend("arithmetic", 500 + 2 * len(level.nodes))
        gathered = np.append(np.where(level.chooses, known[self.picked], 0), 0)
        for onward in self.jumps:
            gathered += gathered[onward]
        means = _mean(level, self.chances, known + gathered[self.inside])[self.rolls]
        return (
            gathered + np.append(self.unknowns(means) if means.any() else means, 0)[self.roots]
        )[:-1]

    def unknowns(self, means: Array) -> Array:
        from scipy.sparse.linalg import bicgstab, splu

        if self.is_wide and not self.factors:
            scale = np.abs(means).max()
            found = np.random.default_rng(0).random(len(means))  # A tidy start breaks down.
            for _ in range(RESTARTS):
                found = bicgstab(
                    self.system, means / scale, found, rtol=0, atol=1e-13, maxiter=ITERATIONS
                )[0]
                if np.abs(self.system @ found - means / scale).max() < 1e-12 * np.abs(found).max():
                    return found * scale
        if not self.factors:
            latest_first = self.system[::-1, ::-1].T  # It fills in far less.
            try:
                self.factors = splu(latest_first, diag_pivot_thresh=0, relax=1, panel_size=1)
            except RuntimeError:
                raise Declined(_ENDLESS) from None
        return self.factors.solve(means[::-1], "T")[::-1]
