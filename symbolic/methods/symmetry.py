"""States that play alike because only differences of scores matter, as from deuce in tennis.

Adding a shift to a state changes nothing if, from that state plus any number of shifts, the rounds
do not depend on that number, and lead only to states of which the same is true.
"""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from symbolic.algebra.polyhedra import Region
from symbolic.equations.operators import lifted, lowered
from symbolic.equations.paths import Walker
from symbolic.methods.parametric_states import Node, node_of

MOST_STATES = 30
Shift = tuple[int, ...]
_TIMES = sympy.Symbol("shifts#", integer=True)


class Shifts:
    def __init__(self, walker: Walker) -> None:
        self.walker = walker
        self._known: dict[Node, Node] = {}

    def earliest(self, node: Node, seen: Sequence[Node]) -> Node:
        """A state already seen that plays just as this one does, or else this one."""
        if node not in self._known:
            shift = tuple(int(type(value) is int) for value in node[1])
            back = (_moved(node, shift, -times) for times in (1, 2) if sum(shift) > 1)
            alike = (n for n in back if n in seen and self._is_indifferent(n, shift))
            self._known[node] = next(alike, node)
        return self._known[node]

    def _is_indifferent(self, first: Node, shift: Shift) -> bool:
        walker, waiting = self.walker, [first]
        for node in waiting:
            point, values = _moved(node, shift, _TIMES)
            scope = dict(zip(walker.program.live[point], values, strict=True))
            for path in walker.paths(point, scope, Region().at_least(_TIMES, sympy.S.Zero)):
                guards = (g.expr for g in path.region.guards if g.expr != _TIMES)
                if path.failed or any(e.has(_TIMES) for e in (*guards, path.chance, path.reward)):
                    return False
                if path.point is None:
                    continue
                if path.point != point:
                    return False
                reached = _moved(node_of(walker, path), shift, -_TIMES)
                if any(type(v) is not int for v, by in zip(reached[1], shift, strict=True) if by):
                    return False
                if any(isinstance(v, sympy.Expr) for v in reached[1]) or len(waiting) > MOST_STATES:
                    return False
                if not any(_moved(reached, shift, -times) in waiting for times in range(3)):
                    waiting.append(reached)
        return True


def _moved(node: Node, shift: Shift, times: int | sympy.Expr) -> Node:
    pairs = zip(node[1], shift, strict=True)
    return node[0], tuple(
        lowered(lifted(value) + by * times) if by else value for value, by in pairs
    )
