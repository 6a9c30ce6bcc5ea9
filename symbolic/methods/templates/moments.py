"""The moments of what is still to be earned, one order after another.

If a round earns R, then V_k = E[Σ C(k, j)·R^j·V′_(k−j)]: the same equations for each order, with
the lower orders in what is given. No solution is kept until substitution has borne it out.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from math import comb
from typing import Any

import sympy
from sympy import Expr

from symbolic.algebra.exponentials import rationalised, written
from symbolic.algebra.polyhedra import Region
from symbolic.algebra.renewal import Visits
from symbolic.algebra.summation import aligned
from symbolic.core.errors import Declined
from symbolic.equations.flow import Flow
from symbolic.equations.piecewise import Piece, cells, pinned, settle, vanishes
from symbolic.equations.system import START
from symbolic.equations.transitions import State, Transition
from symbolic.methods.moments import from_lower_cumulants
from symbolic.methods.templates.elimination import Elimination, Table


class Moments:
    """The pieces of `table` have an amount for each order. Order 0 is the weight of all plays."""

    def __init__(self, flow: Flow, solver: type[Elimination] = Elimination) -> None:
        self.flow, self.solver = flow, solver(flow)
        self.onward = [edge for edge in flow.edges if edge.target]
        self.table: Table = {at: self.solver.cells(at, ()) for at in flow.invariants}
        self.start: dict[Any, Expr] = {}
        self._written: Table | None = None

    @property
    def order(self) -> int:
        return max(self.start, default=0)

    def reach(self, order: int) -> None:
        for each in range(self.order + 1, order + 1) if order else [0]:
            found = self.solved(each)
            self.start[each] = settle(found[START], self.flow.setting)[0]
            more = {at: [Piece(p.region, {each: p[0]}) for p in found[at]] for at in found}
            self.table = {
                at: self.solver.cells(at, old + more[at]) for at, old in self.table.items()
            }
            self._written = None

    def solved(self, order: int) -> Table:
        """Harmonic numbers cancel from what is given, if it is the cumulant that is solved for."""
        if has_sums(self.table):
            raise Declined("a lower moment is a sum that has no closed form")
        edges = self.flow.edges if order else [e for e in self.flow.edges if not e.target]
        given = self.solver.after(edges, self.table, partial(_from_lower_orders, order))
        given = {at: given.get(at, []) for at in self.table}
        amounts = (x for pieces in self.table.values() for p in pieces for x in p.amounts.values())
        known, rest = {at: list[Piece]() for at in self.table}, given
        if any(amount.has(sympy.harmonic) for amount in amounts):
            known = {
                at: [Piece(p.region, {0: from_lower_cumulants(p.amounts, order)}) for p in pieces]
                for at, pieces in self.table.items()
            }
            rest = self.residuals(given, known)
        found = self.solver.solve(self.table, self.onward, rest)
        found = {at: self.solver.cells(at, found[at] + known[at]) for at in self.table}
        if has_sums(found, Visits):
            return found
        for cell in (cell for each in self.residuals(given, found).values() for cell in each):
            forms = (form(cell[0], cell.region) for form in (lambda x, _: x, written))
            if not any(vanishes(form, cell.region) for form in forms):
                raise Declined("the template does not solve the equations in every state")
        return found

    def residuals(self, given: Table, values: Table) -> Table:
        """By how much the right side of each equation exceeds the left."""
        found = {}
        for at, pieces in self.solver.plus(given, self.onward, values).items():
            left = (Piece(piece.region, {0: -piece[0]}) for piece in values[at])
            parts = cells([*pieces, *left], self.flow.known(at))
            found[at] = [Piece(part.region, {0: rationalised(aligned(part[0]))}) for part in parts]
        return found

    def written(self) -> Table:
        """With real powers. The start has only the cell that the conditions leave."""
        if self._written is None:
            table = self.table | {START: [Piece(self.flow.invariants[START], self.start)]}
            self._written = {
                at: [
                    Piece(piece.region, {k: shown(piece[k], known) for k in self.start})
                    for piece in pieces
                    if not (known := self.flow.known(at) & piece.region).empty
                ]
                for at, pieces in table.items()
            }
        return self._written


def shown(value: Expr, known: Region) -> Expr:
    """With real powers, and without the floors whose value the region fixes."""
    return pinned(Piece(Region(), {0: written(value, known)}), known)[0]


def has_sums(table: Mapping[State, Sequence[Piece]], *others: type) -> bool:
    """Such a solution holds by how it was made, and sympy cannot confirm it by substitution."""
    return any(piece.has(sympy.Sum, *others) for each in table.values() for piece in each)


def _from_lower_orders(order: int, move: Transition, later: Piece) -> Expr:
    terms = (comb(order, j) * move.reward**j * later[order - j] for j in range(1, order))
    return sympy.Add(*terms, move.reward**order)
