"""A loop that no template solves: its values are worked out at small states, and a formula fitted.

The fit only proposes. Like any solution, it counts once substitution has borne it out.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.exponentials import formal, plain
from symbolic.algebra.polyhedra import Region
from symbolic.algebra.sequences import guess, rational
from symbolic.core.budget import spend
from symbolic.core.errors import Declined
from symbolic.equations.flow import Edge, extremes, variables_of
from symbolic.equations.piecewise import Piece, cells
from symbolic.equations.transitions import State, Transition
from symbolic.methods.templates.elimination import Counter, Elimination, Table

SIDES = {1: 28, 2: 11, 3: 7}
"""Of the grid of states, by the number of symbols."""
MOST_STATES = 1500
MOST_DEPTH = 100
MOST_BITS = 200
NO_FIT = "no formula fits the values of a loop"
Point = Mapping[Expr, Expr]


class Guessing(Elimination):
    def loop(self, cuts: list[State], edges: list[Edge], given: Table) -> Table:
        before = self.flow.setting.facts
        try:
            return super().loop(cuts, edges, given)
        except Declined:
            self.flow.setting.facts = before
        grid = _Grid(edges, given, _distances(edges, given))
        found: Table = {}
        for at, pieces in given.items():
            known = self.flow.known(at)
            formula = formal(grid.fitted(at, known), self.flow.setting.witness)
            shadows = (edge.move.offered for edge in edges if edge.source == at)
            parts = cells([*pieces, *(Piece(x, {1: sympy.S.One}) for x in shadows)], known)
            own = (Piece(part.region, {0: formula if part[1] else part[0]}) for part in parts)
            found[at] = self.cells(at, own)
        return found


def _distances(edges: Sequence[Edge], given: Table) -> list[Counter]:
    """A variable that counts towards a limit is better read as what is left."""
    names, found = {x for at in given for x in variables_of(at)}, dict[Symbol, Counter]()
    for guard in (g for edge in edges for g in edge.move.offered.guards):
        match [(x, slope) for x, slope in guard.terms if x in names]:
            case [(name, 1 | -1)] if guard.expr.is_integer:
                found.setdefault(name, Counter(name, guard.expr, name))
    return list(found.values())


class _Grid:
    """The equations in the counters' terms, and their solution at the states that have been met."""

    def __init__(self, edges: Sequence[Edge], given: Table, counters: Sequence[Counter]) -> None:
        self.back = {each.pivot: each.form for each in counters}
        self.there = {each.pivot: each.value for each in counters}
        self.given = {at: [piece.replace(self.there) for piece in x] for at, x in given.items()}
        self.edges = [Edge(at, self.counted(move).replace(self.there)) for at, move in edges]
        self.values: dict[object, Expr] = {}
        parts: list[Expr] = []
        for _, move in self.edges:
            own = (move.chance, *move.update.values(), *(g.expr for g in move.region.guards))
            parts += [x for each in own for x in each.free_symbols if x not in move.faces]
        for piece in (piece for pieces in self.given.values() for piece in pieces):
            parts += [piece[0], *(guard.expr for guard in piece.region.guards)]
        self.symbols = sorted({x for part in parts for x in part.free_symbols}, key=str)
        if len(self.symbols) not in SIDES or not all(x.is_integer for x in self.symbols):
            raise Declined(f"a loop's values are only guessed in up to {max(SIDES)} whole numbers")

    def counted(self, move: Transition) -> Transition:
        update = {x: self.back.get(x, x).xreplace({x: y}) for x, y in move.update.items()}
        return replace(move, update=update)

    def fitted(self, at: State, known: Region) -> Expr:
        own = [x for x in self.symbols if "#" not in x.name or x in variables_of(at)]
        known, values = known.replace(self.there).shadow(own), {}
        offers = [edge.move.offered for edge in self.edges if edge.source == at]
        for place in product(range(SIDES[len(self.symbols)]), repeat=len(own)):
            point = dict(zip(own, map(sympy.S, place), strict=True))
            if known.holds(point) and any(region.holds(point) for region in offers):
                value = self.value(at, point)
                values[place] = Fraction(value.p, value.q)
        if len(own) == 1 and values:
            found = guess({place: x for (place,), x in values.items()}, *own)
        else:
            found = rational(values, own) if own else None
        if found is None or found.has(sympy.Piecewise):
            raise Declined(NO_FIT)
        return found.xreplace(self.back)

    def value(self, at: State, point: Point, depth: int = 0) -> Expr:
        key = (at, frozenset(point.items()))
        if key not in self.values:
            spend("algebra", 20 * len(self.edges))
            if depth > MOST_DEPTH or len(self.values) > MOST_STATES:
                raise Declined("play may come back to a state, or go far from it")
            earned = (plain(p[0]).xreplace(point) for p in self.given[at] if p.region.holds(point))
            total, stay = sympy.Add(*earned), sympy.S.Zero
            for chance, target, later in self.moves(at, point):
                if (target, later) == (at, point):
                    stay += chance
                else:
                    total += chance * self.value(target, later, depth + 1)
            if not (found := total / (1 - stay)).is_Rational or found.q.bit_length() > MOST_BITS:
                raise Declined(NO_FIT)
            self.values[key] = found
        return self.values[key]

    def moves(self, at: State, point: Point) -> Iterator[tuple[Expr, State, Point]]:
        fixed = {x: value for x, value in point.items() if "#" not in x.name}
        for move in (edge.move for edge in self.edges if edge.source == at):
            for faces in product(*(_faces(face, move, point) for face in move.faces)):
                spend("algebra", 5)
                here = {**point, **dict(zip(move.faces, faces, strict=True))}
                if move.target and move.region.holds(here):
                    later = {x: value.xreplace(here) for x, value in move.update.items()}
                    yield plain(move.chance).xreplace(here), move.target, {**fixed, **later}


def _faces(face: Symbol, move: Transition, point: Point) -> list[Expr]:
    ends = [end.xreplace(point) for end in extremes(face, move)]
    return list(map(sympy.S, range(1, int(max(ends, default=0)) + 1)))
