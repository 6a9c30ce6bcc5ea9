"""Solve V = given + Σ chance·V′ on a flow, one strongly connected part after another.

In a loop, the edges that move its counter are cut. What is left is solved first, for any value at
their heads: that is the summary of the inner loops. The value at a head is taken to be a sum of
features, such as monomials in the other variables, and the features are closed under one pass.
Their coefficients then obey linear recurrences in the counter. A loop with no counter is cut where
it sets a variable back, or else anywhere, and its coefficients obey a linear system.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.exponentials import coefficients, is_power
from symbolic.algebra.polyhedra import Inequality, Region
from symbolic.core.errors import Declined
from symbolic.equations.equalities import narrowed
from symbolic.equations.flow import Edge, Flow, parts_of, variables_of
from symbolic.equations.piecewise import Piece, cells, joined
from symbolic.equations.system import quoted
from symbolic.equations.transitions import State, Transition, tabulate
from symbolic.equations.windows import by_all_earlier, earlier_chance, renewed, steps_of
from symbolic.methods.templates.sequences import Caveats, Sequences

MOST_FEATURES = 60
MOST_RISES = 4
"""Passes through a loop that raise the degree of its features."""
Table = dict[State, list[Piece]]
"""A function of the state, as the amount 0 of each location's pieces."""


@dataclass(frozen=True)
class Counter:
    """`symbol` stands for `form`, and so `pivot` is `value`."""

    symbol: Symbol
    form: Expr
    pivot: Symbol

    @property
    def value(self) -> Expr:
        return sympy.expand(self.pivot + (self.symbol - self.form) / self.form.coeff(self.pivot))


class Elimination:
    def __init__(self, flow: Flow) -> None:
        self.flow, self.caveats = flow, Caveats()

    def solve(self, locations: Iterable[State], edges: Sequence[Edge], given: Table) -> Table:
        found: Table = {}
        for members, cuts, inner in parts_of(locations, edges):
            leaving = [edge for edge in edges if edge.source in members and edge.target in found]
            earned = self.plus({at: given.get(at, []) for at in members}, leaving, found)
            if inner:
                found |= self.loop(cuts, inner, earned)
            else:
                found |= {at: self.cells(at, pieces) for at, pieces in earned.items()}
        return found

    def cells(self, location: State, pieces: Iterable[Piece]) -> list[Piece]:
        known = self.flow.known(location)
        return joined(cells(pieces, known), known)

    def after(
        self,
        edges: Iterable[Edge],
        table: Table,
        worth: Callable[[Transition, Piece], Expr] = lambda _, later: later[0],
    ) -> Table:
        """The mean over the edges of what `worth` makes of the table at their targets."""
        moves: dict[State, list[Transition]] = {}
        for source, move in edges:
            known = self.flow.known(source) & move.region
            for piece in table[move.target] if move.target else [Piece(Region(), {})]:
                there = piece.region.replace(move.update)
                if not (known & there).empty:
                    part, amount = (
                        move.within(there.pruned(known)),
                        worth(move, piece.replace(move.update)),
                    )
                    moves.setdefault(source, []).append(replace(part, reward=amount))
        return {at: tabulate(each, lambda move: {0: move.reward}) for at, each in moves.items()}

    def plus(self, given: Table, edges: Iterable[Edge], table: Table) -> Table:
        more = self.after(edges, table)
        return {at: [*pieces, *more.get(at, ())] for at, pieces in given.items()}

    def loop(self, cuts: list[State], edges: list[Edge], given: Table) -> Table:
        if not any(piece[0] != 0 for pieces in given.values() for piece in pieces):
            return {at: [Piece(Region(), {})] for at in given}
        names = [set(variables_of(at)) for at in given]
        kept = {x for x in set.intersection(*names) if all(e.change(x) == 0 for e in edges)}
        moving, reasons, before = set.union(*names) - kept, [], self.flow.setting.facts
        for counter in _counters(edges, set.intersection(*names) - kept):
            cut = [edge for edge in edges if edge.change(counter.form) != 0]
            try:
                return _Loop(self, edges, cut, moving, counter).solve(given)
            except Declined as reason:
                reasons.append(reason)
                self.flow.setting.facts = before
        if len(given) == len(moving) == 1 and (only := _one_test(edges, *moving)):
            with suppress(Declined):
                return self.by_windows(edges, only, given)
            self.flow.setting.facts = before
        if reasons:
            raise reasons[0]
        resets = [edge for edge in edges if _fixed(edge.move, moving)]
        cut = resets or [edge for edge in edges if edge.target in cuts]
        return _Loop(self, edges, cut, moving, None).solve(given)

    def by_windows(self, edges: list[Edge], counter: Counter, given: Table) -> Table:
        (at,), setting, m = given, self.flow.setting, counter.symbol
        known, going = self.flow.known(at), Inequality.of(counter.form)
        below = [Piece(piece.region.where(going.negated), piece.amounts) for piece in given[at]]
        there = {counter.pivot: counter.value}
        forcing = [piece.replace(there) for piece in self.plus(given, edges, {at: below})[at]]
        moves, inside = (
            [_whole_range(e.move, going) for e in edges],
            known.where(going).replace(there),
        )
        if (law := earlier_chance(moves, counter.form, known)) and law[0].has(counter.pivot):
            rule, *others = joined(cells(forcing, inside), inside)
            if others:
                raise Declined("the rounds of a loop do not follow one rule")
            value = by_all_earlier(rule[0], law[0].xreplace(there), m, law[1], inside, setting)
            found = [Piece(Region().at_least(m, sympy.S.Zero), {0: value})]
        else:
            steps = steps_of(moves, counter.form, known, setting)
            found = renewed(forcing, m, steps, known.replace(there), setting)
        return {at: self.cells(at, [*below, *(p.replace({m: counter.form}) for p in found)])}


def _one_test(edges: Sequence[Edge], name: Symbol) -> Counter | None:
    """The one test that every edge has before its roll, or else after it."""
    guards = (g for e in edges for g in e.move.region.guards if e.move.is_settled(g.expr))
    tests = {guard for guard in guards if name in guard.expr.free_symbols}
    if not (tests and all(tests <= set(edge.move.region.guards) for edge in edges)):
        after = set.intersection(*(set(edge.ensured()) for edge in edges))
        tests = {guard for guard in after if name in guard.expr.free_symbols}
    if len(tests) != 1:
        return None
    (test,) = tests
    if abs(dict(test.terms).get(name, 0)) != 1 or not test.expr.is_integer:
        return None
    return Counter(sympy.Dummy("m#", integer=True), test.expr, name)


def _whole_range(move: Transition, going: Inequality) -> Transition:
    """Also with the faces that take it past the edge. The value there counts as 0."""
    onward = going.replace(move.update)
    return replace(move, region=Region(tuple(g for g in move.region.guards if g != onward)))


def _counters(edges: Sequence[Edge], names: set[Symbol]) -> Iterator[Counter]:
    """The tests that each edge changes by a fixed number, and that some edge brings nearer."""
    guards = (g for edge in edges for g in edge.move.region.guards if edge.move.is_settled(g.expr))
    for guard in dict.fromkeys(guards):
        pivots = [x for x, slope in guard.terms if x in names and abs(slope) == 1]
        steps = [edge.change(guard.expr) for edge in edges]
        if pivots and guard.expr.is_integer and all(s.is_Integer for s in steps) and min(steps) < 0:
            yield Counter(sympy.Dummy("m#", integer=True), guard.expr, pivots[0])


def _fixed(move: Transition, moving: set[Symbol]) -> dict[Symbol, Expr]:
    """The variables that a move sets to something that the loop does not change."""
    return {
        name: value
        for name, value in move.update.items()
        if name in moving and not value.free_symbols & moving and move.is_settled(value)
    }


@dataclass(frozen=True)
class _Head:
    """The states of a location at which some variables have fixed values."""

    location: State
    fixed: tuple[tuple[Symbol, Expr], ...]

    @property
    def state(self) -> State:
        return narrowed(self.location, dict(self.fixed))


class _Loop:
    def __init__(
        self,
        solver: Elimination,
        edges: list[Edge],
        cut: list[Edge],
        moving: set[Symbol],
        counter: Counter | None,
    ) -> None:
        self.solver, self.flow, self.moving, self.counter = solver, solver.flow, moving, counter
        self.inner = [edge for edge in edges if edge not in cut]
        self.cut = [
            (edge, _Head(edge.target, tuple(_fixed(edge.move, moving).items())))
            for edge in cut
            if edge.target
        ]
        self.heads = list(dict.fromkeys(head for _, head in self.cut))
        self.changes = {counter.pivot: counter.value} if counter else {}
        self.data = moving - self.changes.keys()
        self.unknowns: dict[tuple[tuple[_Head, Expr], int], Symbol] = {}

    def solve(self, given: Table) -> Table:
        rows = self.closure(given)
        constants = {s for at in given for s in variables_of(at)} - self.moving
        index = self.counter.symbol if self.counter else None
        seen = {*constants, *self.flow.setting.witness, *([index] if index else [])}
        known = {head: self.known(head).shadow(seen) for head in self.heads}
        unknowns = {symbol: key for key, symbol in self.unknowns.items()}
        around = self.flow.setting, self.solver.caveats, self.flow.stand_ins
        sequences = Sequences(rows, known, unknowns, index, *around)
        back = {self.counter.symbol: self.counter.form} if self.counter else {}
        values: dict[_Head, list[Piece]] = {head: [] for head in self.heads}
        for (head, feature), piece in sequences.solved():
            values[head].append(Piece(piece.region, {0: feature * piece[0]}).replace(back))
        whole = {head.location: values[head] for head in self.heads if not head.fixed}
        if whole.keys() == given.keys():
            return {at: self.solver.cells(at, pieces) for at, pieces in whole.items()}
        for head, pieces in values.items():
            there = self.flow.known(head.location).replace(dict(head.fixed))
            table = {head.location: joined(cells(pieces, there), there)}
            given = self.solver.plus(given, (edge for edge, to in self.cut if to == head), table)
        return self.solver.solve(given, self.inner, given)

    def known(self, head: _Head) -> Region:
        return self.flow.known(head.location).replace(dict(head.fixed)).replace(self.changes)

    def closure(self, given: Table) -> dict[_Head, list[Piece]]:
        """The cells of each head, with the coefficient of each feature in terms of the unknowns."""
        pieces: dict[_Head, list[Piece]] = {head: [] for head in self.heads}
        features: list[tuple[_Head, Expr]] = []
        degrees: set[int] = set()
        while any(given.values()):
            summary, new = self.solver.solve(given, self.inner, given), []
            for head in self.heads:
                for piece in self.at_head(head, summary[head.location]):
                    pieces[head].append(piece)
                    new += [(head, feature) for feature in piece.amounts]
            new = [each for each in dict.fromkeys(new) if each not in features]
            features += new
            degrees.add(max((self.degree(feature) for _, feature in features), default=0))
            if len(features) > MOST_FEATURES or len(degrees) > MOST_RISES:
                raise Declined(f"the moments of {self.names} depend on ever higher ones")
            given = {at: [] for at in given}
            for edge, head in self.cut:
                step = int(edge.change(self.counter.form)) if self.counter else 0
                if terms := [f * self.unknown((h, f), step) for h, f in new if h == head]:
                    table = {head.location: [Piece(Region(), {0: sympy.Add(*terms)})]}
                    given = self.solver.plus(given, [edge], table)
        return {h: joined(cells(pieces[h], self.known(h)), self.known(h)) for h in self.heads}

    def degree(self, feature: Expr) -> int:
        factors = (factor.as_base_exp() for factor in sympy.Mul.make_args(feature))
        return sum(int(power) for base, power in factors if base in self.data)

    def unknown(self, key: tuple[_Head, Expr], step: int) -> Symbol:
        return self.unknowns.setdefault((key, step), sympy.Dummy())

    @property
    def names(self) -> str:
        return quoted(*sorted(self.data or self.moving, key=str))

    def at_head(self, head: _Head, pieces: list[Piece]) -> Iterator[Piece]:
        known, changes = self.known(head), dict(head.fixed)
        regions = ((p, p.region.replace(changes).replace(self.changes) & known) for p in pieces)
        parts = (
            Piece(region, piece.replace(changes).replace(self.changes).amounts)
            for piece, region in regions
            if not region.empty
        )
        for piece in joined(parts, known):
            tested = {s for guard in piece.region.guards for s in guard.expr.free_symbols}
            if tested & self.data:
                names = quoted(*sorted(tested & self.moving, key=str))
                raise Declined(f"the rounds differ with {names}, which no counter follows")
            yield Piece(piece.region, self.features(piece[0]))

    def features(self, value: Expr) -> Mapping[Expr, Expr]:
        parts = coefficients(value, lambda atom: bool(atom.free_symbols & self.data))
        factors = [factor for key in parts or () for factor in sympy.Mul.make_args(key)]
        if parts is None or not all(is_power(f) or f.is_polynomial(*self.data) for f in factors):
            raise Declined(f"the value is not a polynomial in {self.names}")
        return parts
