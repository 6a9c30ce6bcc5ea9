"""The equations at every loop head, with what is known of the states in which play can be there."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.polyhedra import Inequality, Region
from symbolic.algebra.scc import components
from symbolic.equations.assumptions import Setting
from symbolic.equations.system import START
from symbolic.equations.transitions import State, Transition


class Edge(NamedTuple):
    source: State
    move: Transition

    @property
    def target(self) -> State | None:
        return self.move.target

    def change(self, form: Expr) -> Expr:
        """By how much the move changes a function of symbols that its source has too."""
        return sympy.expand(form.xreplace(self.move.update) - form)

    def ensured(self) -> list[Inequality]:
        """What each guard says of the next state, if it can be read as a test after the move."""
        after = self.move.region.guards
        found = (Inequality.of(g.expr - self.change(g.expr), g.strict) for g in after)
        return [guard for guard in found if self.move.is_settled(guard.expr)]


@dataclass(frozen=True)
class Flow:
    """A location's values may be formulas in its symbols. Play there meets its invariant.

    The region of an edge has only the guards that the invariant and the setting leave open. A large
    constant has a symbol to stand in for it, so that its powers stay powers.
    """

    setting: Setting
    edges: tuple[Edge, ...]
    invariants: Mapping[State, Region]
    stand_ins: Mapping[Expr, Expr] = field(default_factory=dict)
    fixed: Mapping[Expr, Expr] = field(default_factory=dict)
    """The parameters that have been given particular values."""

    def fork(self) -> Flow:
        return replace(self, setting=self.setting.fork())

    def plain_setting(self) -> Setting:
        """What is assumed, with the large constants put back."""
        setting = self.setting.fork()
        setting.facts = setting.facts.replace(self.stand_ins)
        setting.witness = {s: x for s, x in setting.witness.items() if s not in self.stand_ins}
        return setting

    def with_numbers(self) -> Flow:
        """The same flow, with the large constants put back."""
        flow = self.replace(self.stand_ins)
        return replace(flow, setting=self.plain_setting(), stand_ins={}, fixed={})

    def known(self, location: State) -> Region:
        return self.setting.facts & self.invariants[location]

    def out_of(self, location: State) -> list[Transition]:
        return [edge.move for edge in self.edges if edge.source == location]

    def replace(self, changes: Mapping[Expr, Expr]) -> Flow:
        """The flow at particular values of some parameters."""
        setting = self.setting.fork()
        setting.facts = setting.facts.replace(changes)
        edges = (Edge(edge.source, edge.move.replace(changes)) for edge in self.edges)
        invariants = {at: region.replace(changes) for at, region in self.invariants.items()}
        possible = tuple(edge for edge in edges if edge.move.chance != 0)
        return Flow(setting, possible, invariants, self.stand_ins, {**self.fixed, **changes})


def variables_of(location: State) -> list[Symbol]:
    """The symbols of the state that a location leaves open, in the order of its values."""
    found = (s for value in location.values if isinstance(value, Expr) for s in value.free_symbols)
    wanted = {symbol for symbol in found if symbol.name.endswith("#now")}
    return [value for value in location.values if isinstance(value, Symbol) and value in wanted]


def extremes(value: Expr, move: Transition) -> list[Expr]:
    """What the value comes to where each face is at one of its bounds."""
    found = [value]
    for face in (face for face in reversed(move.faces) if value.has(face)):
        guards = (g for g in move.region.guards if dict(g.terms).get(face) in (1, -1))
        ends = [face - guard.expr / dict(guard.terms)[face] for guard in guards]
        found = [sympy.expand(each.xreplace({face: end})) for each in found for end in ends]
    return [each for each in found if move.is_settled(each)]


def parts_of(
    locations: Iterable[State], edges: Iterable[Edge]
) -> Iterator[tuple[list[State], list[State], list[Edge]]]:
    """Each strongly connected part, the last to be played first, with its cuts and inner edges."""
    edges, graph = list(edges), {location: list[State]() for location in locations}
    for source, move in edges:
        graph[source] += [move.target] if move.target else []
    for members, cuts in components(graph):
        yield members, cuts, [e for e in edges if e.source in members and e.target in members]


def reached(edges: Iterable[Edge]) -> list[State]:
    edges, found = list(edges), [START]
    for location in found:
        onward = (edge.target for edge in edges if edge.source == location and edge.target)
        found += [target for target in dict.fromkeys(onward) if target not in found]
    return found
