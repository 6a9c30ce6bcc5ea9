"""Reading a game as a `Flow`: which variables to list, and which edges play can take."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.exponentials import formal
from symbolic.algebra.polyhedra import Inequality, Region
from symbolic.core import ir
from symbolic.core.errors import Declined
from symbolic.equations.assumptions import Setting
from symbolic.equations.equalities import reduced, restricted
from symbolic.equations.flow import Edge, Flow, reached, variables_of
from symbolic.equations.invariants import invariants_of
from symbolic.equations.system import Equations, changing, equations, symbols_of
from symbolic.equations.transitions import Transition

Pattern = frozenset[tuple[Expr, Expr]]
MOST_LOCATIONS = 40
NARROW = 12
"""So few values of a variable are better listed, which leaves no special value of a parameter."""


def summed_flows(setting: Setting) -> Iterator[Flow]:
    """No die is dealt face by face only because a test reads its face later."""
    return flows(setting, deals=False)


def flows(setting: Setting, deals: bool = True) -> Iterator[Flow]:
    """Variables that take few values are listed, if that leaves few locations."""
    program = setting.program
    if program.has_choices:
        raise Declined("the game has choices")
    heads, free = ir.loop_heads(program), changing(program, 0)

    def read(names: Collection[str], listing: bool) -> Flow:
        found = equations(
            setting, heads, names, listing=listing, looking=False, most=MOST_LOCATIONS
        )
        return flow_of(found)

    whole = read(free, listing=False)
    few, listing = _narrow(whole), deals and _faces_steer(whole)
    open_names = {_name(symbol) for at in whole.invariants for symbol in variables_of(at)}
    if few:
        try:
            listed = read(free - few, listing=True)
        except Declined:
            pass
        else:
            if open_names <= few and not setting.wanted.pgf:
                raise Declined("there are few enough states to list")
            yield listed
    if not (open_names or setting.wanted.pgf):
        raise Declined("there are few enough states to list")
    yield (flow := read(free, listing=True) if listing else whole)
    if flow.stand_ins:
        yield flow.with_numbers()


def flow_of(found: Equations) -> Flow:
    """Every option of a choice counts as an edge."""
    setting = found.setting.fork()
    if any(set(symbols_of(at)) != set(variables_of(at)) for at in found.rows):
        raise Declined("a loop goes through a list of symbolic length")
    edges = [
        Edge(location, part)
        for location, options in found.rows.items()
        for moves in options.values()
        for move in moves
        for part in _possible(move, setting)
    ]
    edges, stand_ins = _with_stand_ins(edges, setting)
    edges = reduced(_split_by_resets(edges))
    invariants = invariants_of(edges, setting)
    for source, move in edges:
        if move.fails:
            setting.exclude(move.region & invariants[source])
    kept = []
    for source, move in edges:
        known = setting.facts & invariants[source]
        if not (known & move.region).empty:
            guards = tuple(g for g in move.region.guards if not known.implies(g))
            kept.append(Edge(source, replace(move, region=Region(guards))))
    live = reached(kept)
    kept = [edge for edge in kept if edge.source in live]
    return Flow(setting, tuple(kept), {at: invariants[at] for at in live}, stand_ins)


def _with_stand_ins(edges: list[Edge], setting: Setting) -> tuple[list[Edge], dict[Expr, Expr]]:
    """Large constants in tests and in first values. Those that are near each other share one."""
    names: dict[Expr, Expr] = {}

    def named(number: Expr) -> Expr:
        if not number.is_Integer or abs(number) <= NARROW:
            return number
        near = (name for name, value in names.items() if abs(abs(number) - value) <= NARROW)
        name = next(near, Symbol(f"large_{len(names)}_", integer=True))
        return number + sympy.sign(number) * (name - names.setdefault(name, abs(number)))

    def changed(move: Transition) -> Transition:
        guards = (
            Inequality.of(g.expr + named(sympy.S(g.constant)) - sympy.S(g.constant), g.strict)
            if move.is_settled(g.expr) and not setting.is_constant(g.expr)
            else g
            for g in move.region.guards
        )
        update = {name: named(value) for name, value in move.update.items()}
        return replace(move, region=Region(tuple(guards)), update=update)

    edges = [Edge(source, changed(move)) for source, move in edges]
    setting.witness = {**setting.witness, **names}
    order = [sympy.S.Zero, *sorted(names, key=names.__getitem__)]
    setting.facts = setting.facts.where(
        *(Inequality.of(b - a - NARROW) for a, b in pairwise(order))
    )
    return edges, names


def _possible(move: Transition, setting: Setting) -> Iterator[Transition]:
    """The parts of a transition where a chance that varies with the state is not 0."""
    chance, reward = (formal(sympy.S(x), setting.witness) for x in (move.chance, move.reward))
    parts = [move.region]
    if not setting.is_constant(chance) and chance.is_rational_function():
        parts = [part for part, sign in move.region.signs(chance) if sign]
    yield from (replace(move, region=part, chance=chance, reward=reward) for part in parts)


def _split_by_resets(edges: list[Edge]) -> list[Edge]:
    """A loop in which every round sets one variable or another back gets a location for each."""
    for location in reached(edges):
        inner = [move for source, move in edges if source == location == move.target]
        patterns = list(dict.fromkeys(frozenset(_resets(move).items()) for move in inner))
        entries = [move for _, move in edges if move.target == location]

        def pattern(move: Transition, patterns: Sequence[Pattern] = patterns) -> dict[Expr, Expr]:
            return next((dict(p) for p in patterns if p <= _resets(move).items()), {})

        if len({frozenset(dict(each)) for each in patterns}) > 1 and all(map(pattern, entries)):
            edges = [
                restricted(
                    edge, dict(before), pattern(edge.move) if edge.target == location else {}
                )
                for edge in edges
                for before in (patterns if edge.source == location else [frozenset()])
            ]
    live = reached(edges)
    return [edge for edge in edges if edge.source in live]


def _resets(move: Transition) -> dict[Symbol, Expr]:
    return {name: value for name, value in move.update.items() if value.is_number}


def _name(symbol: Symbol) -> str:
    return str(symbol.name).removesuffix("#now")


def _narrow(flow: Flow) -> set[str]:
    """The variables that have a few whole values at most."""
    verdicts: dict[str, bool] = {}
    for location in flow.invariants:
        for symbol in variables_of(location):
            bounds = flow.known(location).shadow([symbol]).guards
            ends = [guard.constant for guard in bounds if guard.expr.is_polynomial(symbol)]
            is_few = symbol.is_integer and len(ends) == 2 and sum(ends) <= NARROW
            verdicts[_name(symbol)] = verdicts.get(_name(symbol), True) and bool(is_few)
    return {name for name, is_few in verdicts.items() if is_few}


def _faces_steer(flow: Flow) -> bool:
    """Whether a face is added to a variable that a test reads."""
    tested = {s for _, move in flow.edges for g in move.region.guards for s in g.expr.free_symbols}
    return any(
        name in tested and not move.is_settled(value)
        for _, move in flow.edges
        for name, value in move.update.items()
    )
