"""Inequalities that hold whenever play is at a location: the largest inductive set of candidates.

The candidates come from the tests, loosened by a step, and from the values that variables are set
to. Those that an edge may break are dropped until none is, as in Flanagan and Leino's Houdini.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sympy import Expr

from symbolic.algebra.polyhedra import Inequality, Region
from symbolic.equations.assumptions import Setting
from symbolic.equations.flow import Edge, extremes, parts_of, reached, variables_of
from symbolic.equations.transitions import State

Candidates = dict[State, list[Inequality]]


def invariants_of(edges: Sequence[Edge], setting: Setting) -> dict[State, Region]:
    """The setting assumes that no loop is entered far past its end, or in a state that fails."""
    locations = reached(edges)
    hoped: Candidates = {location: [] for location in locations}
    for members, _, inner in parts_of(locations, edges):
        for location in members:
            own = [edge for edge in inner if edge.source == location]
            needed = [g for g in _tests(own) if all(e.move.region.implies(g) for e in own)]
            hoped[location] = [each for guard in needed for each in _loosened(guard, inner)]
            if not needed and all(edge.target == location for edge in own):
                after = (guard for edge in own[:1] for guard in edge.ensured())
                hoped[location] = [g for g in after if all(g in e.ensured() for e in own)]
            if own and not needed:
                ending = [edge for edge in edges if edge.source == location and not edge.target]
                tests = _tests(ending)
                hoped[location] += [g for g in tests if Inequality.of(-g.expr) in tests]
            failing = [edge for edge in edges if edge.source == location and edge.move.fails]
            hoped[location] += [guard.negated for guard in _tests(failing)]
            wanted = _needs(own) if failing else ()
            hoped[location] += [each for guard in wanted for each in _loosened(guard, inner)]
    shared = [each for guards in hoped.values() for each in guards if _is_of_state(each.expr)]
    shared += [each for guard in _tests(edges) for each in _loosened(guard, edges)]
    shared += [each for guard in _needs(edges) for each in _loosened(guard, edges)]
    shared += _bounds(edges)
    candidates = {
        location: [g for g in dict.fromkeys(shared) if _speaks_of(g, location, setting)]
        for location in locations
    }
    for guard in _Search(edges, setting, candidates, hoped).conditions():
        setting.facts = setting.facts.where(guard)
    found = _Search(edges, setting, candidates, {}).inductive()
    return {at: Region().where(*guards).pruned(setting.facts) for at, guards in found.items()}


def _tests(edges: Sequence[Edge]) -> list[Inequality]:
    guards = (g for _, move in edges for g in move.region.guards if move.is_settled(g.expr))
    return [guard for guard in dict.fromkeys(guards) if _is_of_state(guard.expr)]


def _needs(edges: Sequence[Edge]) -> Iterator[Inequality]:
    """What the state must meet for some face to take an edge."""
    for move in (edge.move for edge in edges if edge.move.faces):
        yield from (guard for guard in move.offered.guards if _is_of_state(guard.expr))


def _is_of_state(expr: Expr) -> bool:
    return any(symbol.name.endswith("#now") for symbol in expr.free_symbols)


def _speaks_of(guard: Inequality, location: State, setting: Setting) -> bool:
    symbols = guard.expr.free_symbols - setting.witness.keys()
    return bool(symbols) and symbols <= set(variables_of(location))


def _loosened(guard: Inequality, edges: Sequence[Edge]) -> Iterator[Inequality]:
    yield guard
    if guard.expr.is_integer:
        yield Inequality.of(guard.expr + 1)
    steps = (
        x for edge in edges if edge.target for x in extremes(edge.change(guard.expr), edge.move)
    )
    for step in dict.fromkeys(steps):
        if not _is_of_state(step) and not step.is_nonnegative:
            yield Inequality.of(guard.expr - step, guard.strict)


def _bounds(edges: Sequence[Edge]) -> Iterator[Inequality]:
    for edge in edges:
        for name, value in edge.move.update.items():
            yield from (Inequality.of(name), Inequality.of(name - 1))
            for end in (end for end in extremes(value, edge.move) if not end.has(name)):
                yield from (Inequality.of(name - end), Inequality.of(end - name))


class _Search:
    def __init__(
        self, edges: Sequence[Edge], setting: Setting, candidates: Candidates, hoped: Candidates
    ) -> None:
        self.edges = [edge for edge in edges if edge.target]
        self.setting, self.hoped, self.kept = setting, hoped, dict(candidates)

    def wish(self, guard: Inequality, edge: Edge) -> Inequality | None:
        """What the parameters must meet for the edge to establish a guard, if the sample does."""
        if edge.target is None or guard not in self.hoped.get(edge.target, ()):
            return None
        there = guard.replace(edge.move.update)
        fits = self.setting.is_constant(there.expr) and there.holds(self.setting.witness)
        return there if fits else None

    def conditions(self) -> list[Inequality]:
        kept = self.inductive()
        wishes = (self.wish(guard, e) for e in self.edges if e.target for guard in kept[e.target])
        return [wish for wish in wishes if wish]

    def inductive(self) -> Candidates:
        waiting = list(self.edges)
        while waiting:
            source, move = edge = waiting.pop(0)
            assert move.target is not None, "only edges that go on are searched"
            region = (self.setting.facts & move.region).where(*self.kept[source])
            before = self.kept[move.target]
            self.kept[move.target] = [
                guard
                for guard in before
                if self.wish(guard, edge) or region.implies(guard.replace(move.update))
            ]
            if len(self.kept[move.target]) < len(before):
                waiting += [e for e in self.edges if e.source == move.target and e not in waiting]
        return self.kept
