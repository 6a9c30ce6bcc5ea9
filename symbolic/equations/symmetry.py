"""States that play alike because only differences of scores matter, as from deuce in tennis.

Adding a shift to a state changes nothing if, from that state plus any number of shifts, the rounds
do not depend on that number, and lead only to states of which the same is true.
"""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from symbolic.algebra.polyhedra import Region
from symbolic.equations.assumptions import Setting
from symbolic.equations.domain import SymbolicDomain
from symbolic.equations.transitions import ROLL, State, options_at
from symbolic.equations.values import is_symbolic, lifted, lowered

MOST_STATES = 30
Shift = tuple[int, ...]
_TIMES = sympy.Symbol("shifts#", integer=True)


class Translations:
    def __init__(self, setting: Setting, cuts: frozenset[int]) -> None:
        self.setting, self.known = setting, dict[State, State]()
        shifted = Region().at_least(_TIMES, sympy.S.Zero)
        self.domain = SymbolicDomain(
            setting.program, cuts, listing=True, looking=True, region=shifted
        )

    def earliest(self, state: State, seen: Sequence[State]) -> State:
        """A state already seen that plays just as this one does, or else this one."""
        if state not in self.known:
            shift = tuple(int(type(value) is int) for value in state.values)
            back = (_moved(state, shift, -times) for times in (1, 2) if sum(shift) > 1)
            alike = (each for each in back if each in seen and self._is_indifferent(each, shift))
            self.known[state] = next(alike, state)
        return self.known[state]

    def _is_indifferent(self, first: State, shift: Shift) -> bool:
        waiting, setting = [first], self.setting.fork()
        for state in waiting:
            for each in options_at(_moved(state, shift, _TIMES), self.domain, setting)[ROLL]:
                guards = (g.expr for g in each.region.guards if g.expr != _TIMES)
                if each.fails or any(e.has(_TIMES) for e in (*guards, each.chance, each.reward)):
                    return False
                if each.target is None:
                    continue
                if each.target.point != state.point or len(waiting) > MOST_STATES:
                    return False
                reached = _moved(each.target, shift, -_TIMES)
                if is_symbolic(reached.values):
                    return False
                if any(
                    type(v) is not int for v, by in zip(reached.values, shift, strict=True) if by
                ):
                    return False
                if not any(_moved(reached, shift, -times) in waiting for times in range(3)):
                    waiting.append(reached)
        return True


def _moved(state: State, shift: Shift, times: int | sympy.Expr) -> State:
    pairs = zip(state.values, shift, strict=True)
    return State(
        state.point, tuple(lowered(lifted(v) + by * times) if by else v for v, by in pairs)
    )
