"""Put the nodes of a sparse graph in levels, so that each leads only to its own or a lower one."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from symbolic.methods.arrays.numbering import Array, spans


class Levels:
    """`nodes` has those of each level, lowest first. Node 0, the end, is in none.

    `widest` is the size of each level's largest strongly connected part, or 0 if it has no cycle.
    """

    def __init__(self, starts: Array, targets: Array, batches: Sequence[range]) -> None:
        self.starts, self.targets, self.count = starts, targets, len(starts) - 1
        self.nodes: list[Array] = [
            np.arange(batch.start, batch.stop) for batch in reversed(batches)
        ]
        self.widest = [0] * len(self.nodes)
        self.heights = np.zeros(self.count, np.int32)
        for height, batch in enumerate(reversed(batches), 1):
            self.heights[batch.start : batch.stop] = height
        leads = (targets[starts[batch.start] : starts[batch.stop]] for batch in reversed(batches))
        if any(self.heights[each].max(initial=0) >= at for at, each in enumerate(leads, 1)):
            self._by_parts()

    @property
    def cyclic(self) -> bool:
        return any(self.widest)

    def _matrix(self, entries: Array) -> Any:
        from scipy.sparse import csr_array

        return csr_array((entries, self.targets, self.starts), shape=(self.count, self.count))

    @cached_property
    def backwards(self) -> tuple[Array, Array]:
        """The starts and the targets of the reversed graph."""
        flipped = self._matrix(np.ones(len(self.targets), bool)).tocsc()
        return flipped.indptr, flipped.indices

    def sources(self, nodes: Array) -> tuple[Array, Array]:
        """The source of each edge into these nodes, and how many each node has."""
        starts, sources = self.backwards
        counts = starts[nodes + 1] - starts[nodes]
        return sources[spans(starts[nodes], counts)], counts

    def _by_parts(self) -> None:
        from scipy.sparse.csgraph import connected_components

        graph = self._matrix(np.ones(len(self.targets), bool)).copy()
        graph.sum_duplicates()  # With repeated edges the search need not end.
        has_loop = graph.diagonal()
        graph.data = np.broadcast_to(1.0, len(graph.indices))
        count, parts = connected_components(graph, connection="strong")
        del graph
        own = np.repeat(parts, np.diff(self.starts))
        needs = np.bincount(own[own != parts[self.targets]], minlength=count)
        del own
        members, sizes = np.argsort(parts, kind="stable"), np.bincount(parts)
        firsts, ready = np.cumsum(sizes) - sizes, np.flatnonzero(needs == 0)
        self.nodes, self.widest = [], []
        while len(ready):
            nodes = members[spans(firsts[ready], sizes[ready])]
            needs[ready] = -1
            if len(playing := np.sort(nodes[nodes > 0]).astype(np.int32)):
                self.nodes.append(playing)
                self.heights[playing] = len(self.nodes)
                widest = int(sizes[ready].max())
                self.widest.append(widest if widest > 1 or has_loop[playing].any() else 0)
            ready = _freed(needs, parts[self.sources(nodes)[0]])

    def rounds_to_end(self, needs: Array) -> Array:
        """The round in which a node is taken, or 0 for never. It waits for `needs` of its edges."""
        needs, rounds = needs.astype(np.int64), np.zeros(self.count, np.int32)
        needs[0], taken, number = 0, np.zeros(1, np.int64), 0
        while len(taken):
            rounds[taken] = number = number + 1
            taken = _freed(needs, self.sources(taken)[0])
        return rounds


def _freed(needs: Array, served: Array) -> Array:
    """Count these off, and give those that have just stopped waiting."""
    waiting, times = np.unique(served[needs[served] > 0], return_counts=True)
    needs[waiting] -= times
    return waiting[needs[waiting] <= 0]
