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
LOOK_AHEAD = 2
"""Rounds of value iteration after each switch. They cost far less than the solving they save."""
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


Gains = Callable[[Level], Array]
"""What each edge earns. An option that is barred earns an infinite loss."""


def sweep(
    graph: Sparse,
    levels: Levels,
    gains: Gains,
    picks: Array,
    sense: int | None = None,
    top: int | None = None,
) -> tuple[Array, Array]:
    """The values, and the mean number of steps to come. `picks` must end the game, and improve.

    With a `sense`, both players have it. Levels above `top` are left out.
    """
    found, places = np.zeros((2, levels.count)), np.full(levels.count, -1, np.int32)
    for height, (nodes, widest) in enumerate(zip(levels.nodes[:top], levels.widest, strict=False)):
        report("enclosing values", height, len(levels.nodes))
        chooses = graph.senses[nodes] != 0
        rolls, choices = Level(graph, nodes[~chooses]), Level(graph, nodes[chooses])
        spend("arithmetic", 100 + (len(rolls.edges) + len(choices.edges)) / 4)
        nodes = np.concatenate([rolls.nodes, choices.nodes])
        places[nodes] = np.arange(len(nodes))
        part = _Part(rolls, choices, places, gains, found, sense)
        places[nodes], own = -1, picks[choices.nodes]
        found[:, nodes] = part.iterated(own, widest) if widest else part.direct(own)
        picks[choices.nodes] = own
    if not np.isfinite(found).all():
        raise Declined("floating point finds no values")
    return found[0], found[1]


class _Part:
    """A level, with its rolls before its choices. Place -1 stands for any lower level.

    `means` and `options` have what is known of a roll's value and of an option's, and of the steps.
    """

    def __init__(
        self,
        rolls: Level,
        choices: Level,
        places: Array,
        gains: Gains,
        found: Array,
        sense: int | None,
    ) -> None:
        self.rolls, self.choices, self.signs = rolls, choices, sense or choices.signs
        self.leads, self.inside = places[rolls.targets], places[choices.targets]
        self.chances = rolls.weights / rolls.spread(rolls.totals)
        by_chance, self.options = (
            (gains(level) + found[0][level.targets], 1 + found[1][level.targets])
            for level in (rolls, choices)
        )
        self.means = [rolls.sum(self.chances * each) for each in by_chance]

    def improve(self, worth: Array, picks: Array) -> bool:
        """Switch where that gains more than rounding could."""
        level, scores = self.choices, worth * self.signs
        best, held = level.greatest(scores), scores[level.offsets + picks]
        gaining = best - held > _NOISE * np.abs(best)
        if gaining.any():
            picks[gaining] = level.first(scores == level.spread(best))[gaining]
        return bool(gaining.any())

    def direct(self, picks: Array) -> list[Array]:
        self.improve(self.options[0], picks)
        pairs = zip(self.means, self.options, strict=True)
        return [np.append(means, options[self.choices.offsets + picks]) for means, options in pairs]

    def iterated(self, picks: Array, widest: int) -> list[Array]:
        """Strategy improvement, for both players at once."""
        from scipy.sparse import csr_array

        count, within = len(self.rolls.nodes) + len(self.choices.nodes), self.leads >= 0
        starts = np.append(0, np.cumsum(within))[np.append(self.rolls.offsets, len(within))]
        shape = len(self.rolls.nodes), count + 1
        moves = csr_array(
            (self.chances[within], self.leads[within], starts.astype(np.int32)), shape
        )
        values = np.zeros(count + 1)
        for _ in range(MOST_ROUNDS):
            picked, before = self.choices.offsets + picks, values
            equations = _Equations(moves, self.inside[picked], widest > WIDEST_FACTORED)
            values = equations.solve(self.means[0], self.options[0][picked])
            is_stale = np.abs(values - before).max() < 16 * _NOISE * np.abs(before).max()
            if is_stale or not self.improve(self.options[0] + values[self.inside], picks):
                return [values[:-1], equations.solve(self.means[1], self.options[1][picked])[:-1]]
            ahead = values.copy()
            for _ in range(LOOK_AHEAD):
                ahead[shape[0] : -1] = (self.options[0] + ahead[self.inside])[
                    self.choices.offsets + picks
                ]
                ahead[: shape[0]] = self.means[0] + moves @ ahead
                self.improve(self.options[0] + ahead[self.inside], picks)
        raise Declined("strategy improvement does not settle in floating point")


class _Equations:
    """x = b + P·x on a level, where the choices lead `onward`. Only the rolls are unknowns."""

    def __init__(self, moves: Any, onward: Array, is_wide: bool) -> None:
        from scipy.sparse import csr_array, eye_array

        count, self.moves, self.is_wide = moves.shape[0], moves, is_wide
        self.jumps = [np.concatenate([np.arange(count), onward, [-1]], dtype=np.int32)]
        """Where a run of 1, 2, 4, … choices leads."""
        while (self.jumps[-1] >= count).any():
            self.jumps.append(self.jumps[-1][self.jumps[-1]])
            if len(self.jumps) > 32:
                raise Declined(_ENDLESS)
        leads = self.jumps[-1][moves.indices]
        starts = np.append(0, np.cumsum(within := leads >= 0))[moves.indptr].astype(np.int32)
        folded = csr_array((moves.data[within], leads[within], starts), (count, count))
        self.system = eye_array(count, format="csr") - folded
        self.factors: Any = None

    def solve(self, means: Array, options: Array) -> Array:
        spend("arithmetic", 500 + 2 * len(means))
        gathered = np.concatenate([np.zeros(len(means)), options, [0]])
        for onward in self.jumps[:-1]:
            gathered += gathered[onward]
        means = means + self.moves @ gathered
        return (
            gathered + np.append(self.unknowns(means) if means.any() else means, 0)[self.jumps[-1]]
        )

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
