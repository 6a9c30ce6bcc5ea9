"""Why play ends, and fast enough for a solution of the equations to be the mean: ranking functions.

Ranks are compared in the lexicographic order. They are found one at a time: each must let no open
demand rise, and settles those that it lowers.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import sympy
from sympy import Expr

from symbolic.algebra.polyhedra import Inequality, Region
from symbolic.algebra.scc import components
from symbolic.algebra.sizes import expand
from symbolic.core.errors import Declined
from symbolic.equations.flow import Edge, Flow, extremes, parts_of, variables_of
from symbolic.equations.piecewise import Piece, cells
from symbolic.equations.transitions import State, Transition, tabulate

Rank = Mapping[State, Expr]
Reason = Literal["descent", "finiteness", "drift", "strategy"]


@dataclass(frozen=True)
class Termination:
    """By `descent`, every round lowers the ranks. By `finiteness`, the states are finitely many,
    and every round may. By `drift`, they fall on average, and nothing grows exponentially.
    By `strategy`, the first is the mean length of best play, and only a move that lowers the second
    may gain."""

    reason: Reason
    ranks: tuple[Rank, ...]


class Demand(NamedTuple):
    """The states of a region at one location, and the moves by which they may go lower."""

    source: State
    region: Region
    moves: tuple[Transition, ...]


Judge = Callable[[Flow, Rank, Demand], Demand | bool]
"""True if the rank settles the demand, False if it spoils it, or else what is left of it."""


def termination(flow: Flow) -> Termination:
    """The flow's setting assumes what the reason needs, such as that a chance is positive."""
    if (found := descent(flow)) is not None:
        return found
    finite = all(
        name.is_integer and is_bounded(name, flow.known(location), flow)
        for location in flow.invariants
        for name in variables_of(location)
    )
    if finite and (ranks := _ranks(flow, _demands(flow, instances), _by_some_move)) is not None:
        return Termination("finiteness", ranks)
    if not _grows_slowly(flow):
        raise Declined("a variable may grow exponentially in a loop that has no last round")
    if (ranks := _ranks(flow, _demands(flow, lambda move: [move]), _on_average)) is None:
        raise Declined("play may never end")
    return Termination("drift", ranks)


def descent(flow: Flow) -> Termination | None:
    demands = [Demand(at, move.region, (move,)) for at, move in flow.edges if move.target]
    ranks = _ranks(flow, demands, _by_every_move)
    return None if ranks is None else Termination("descent", ranks)


def is_bounded(value: Expr, region: Region, flow: Flow) -> bool:
    """Whether it lies between two functions of the parameters."""
    return region.empty or all(ceilings_of(sign * value, region, flow) for sign in (1, -1))


def bounds_of(value: Expr, region: Region, flow: Flow) -> list[Expr]:
    """Functions of the parameters, of which the largest is at least the size of the value."""
    return [bound for sign in (1, -1) for bound in ceilings_of(sign * value, region, flow)]


def ceilings_of(value: Expr, region: Region, flow: Flow) -> list[Expr]:
    size = sympy.Dummy(real=True)
    guards = region.equal(size, sympy.S(value)).shadow([size, *flow.setting.witness]).guards
    slopes = ((guard, dict(guard.terms).get(size, 0)) for guard in guards)
    return [sympy.expand(size - guard.expr / slope) for guard, slope in slopes if slope < 0]


def _ranks(flow: Flow, demands: Sequence[Demand], judge: Judge) -> tuple[Rank, ...] | None:
    """Only a rank that rules moves out can lead to a dead end, and is ever taken back."""
    if not demands:
        return ()
    before = flow.setting.facts
    for rank in _candidates(flow, demands):
        left: list[Demand] = []
        for demand in demands:
            if (verdict := judge(flow, rank, demand)) is False:
                break
            left += [] if verdict is True else [verdict]
        else:
            if len(left) < len(demands):
                if (more := _ranks(flow, left, judge)) is not None:
                    return rank, *more
                if all(demand in demands for demand in left):
                    break
        flow.setting.facts = before
    flow.setting.facts = before
    return None


def _candidates(flow: Flow, demands: Sequence[Demand]) -> Iterator[Rank]:
    edges = [Edge(demand.source, move) for demand in demands for move in demand.moves]
    parts = list(parts_of(flow.invariants, edges))
    levels: dict[State, Expr] = {}
    for members, _, _ in parts:
        below = (levels[e.target] for e in edges if e.source in members and e.target in levels)
        levels |= dict.fromkeys(members, 1 + max(below, default=-sympy.S.One))
    yield levels
    for members, _, inner in reversed(parts):
        regions = [*(flow.invariants[at] for at in members), *(e.move.region for e in inner)]
        guards = dict.fromkeys(guard for region in regions for guard in region.guards)
        for form in (guard.expr for guard in guards if inner):
            symbols = form.free_symbols - flow.setting.witness.keys()
            having = [at for at in flow.invariants if symbols and symbols <= set(variables_of(at))]
            signed = [at for at in having if flow.known(at).shows(form)]
            for places in dict.fromkeys((tuple(signed), tuple(x for x in having if x in members))):
                yield {at: form if at in places else sympy.S.Zero for at in flow.invariants}
    yield _distances(flow, demands)


def _distances(flow: Flow, demands: Sequence[Demand]) -> Rank:
    """The fewest rounds in which each location can come to one with no open demand."""
    found: dict[State, Expr] = {}
    for distance in map(sympy.S, range(len(flow.invariants))):
        far = {d.source for d in demands if not any(move.target in found for move in d.moves)}
        found = {at: distance for at in flow.invariants if at not in far} | found
    return dict.fromkeys(flow.invariants, sympy.S(len(flow.invariants))) | found


def change_of(rank: Rank, source: State, move: Transition) -> Expr:
    if move.target is None:
        return -sympy.S.One
    return expand(rank[move.target].xreplace(move.update) - rank[source])


def _lowers(rank: Rank, source: State, move: Transition, region: Region) -> bool | None:
    """None if the move may raise the rank."""
    change = change_of(rank, source, move)
    if not region.implies(Inequality.of(-change)):
        return None
    return all(region.implies(Inequality.of(x)) for x in (-change - 1, rank[source]))


def _by_every_move(flow: Flow, rank: Rank, demand: Demand) -> Demand | bool:
    source, region, (move,) = demand
    verdict = _lowers(rank, source, move, flow.known(source) & region)
    return False if verdict is None else verdict or demand


def _by_some_move(flow: Flow, rank: Rank, demand: Demand) -> Demand | bool:
    setting, region = flow.setting, flow.known(demand.source) & demand.region
    verdicts = [(m, not m.target or _lowers(rank, demand.source, m, region)) for m in demand.moves]
    lowering = [move.chance for move, verdict in verdicts if verdict]
    if any(not setting.is_constant(c) or setting.facts.shows(c, strict=True) for c in lowering):
        return True
    if likely := [chance for chance in lowering if setting.at_witness(chance) > 0]:
        setting.assume(likely[0], strict=True)
        return True
    kept = tuple(move for move, verdict in verdicts if verdict is False)
    for change in (change_of(rank, demand.source, move) for move in kept):
        falls = (
            change.free_symbols and setting.is_constant(change) and setting.at_witness(change) < 0
        )
        if falls and not setting.facts.shows(-change - 1) and change.is_integer:
            setting.assume(-change - 1)  # As a die must have two faces, if one of them stays.
            return _by_some_move(flow, rank, demand)
    return bool(kept) and demand._replace(moves=kept)


def _on_average(flow: Flow, rank: Rank, demand: Demand) -> Demand | bool:
    setting, source = flow.setting, demand.source
    for at, move in flow.edges:
        known = flow.known(at)
        if not (
            known.shows(rank[at])
            and is_bounded(change_of(rank, at, move), known & move.region, flow)
        ):
            return False
    pieces = tabulate(demand.moves, lambda move: {0: change_of(rank, source, move)})
    changes = {cell[0] for cell in cells(pieces, flow.known(source) & demand.region)}
    if not all(setting.is_constant(x) and setting.at_witness(x) <= 0 for x in changes):
        return False
    falls = all(setting.at_witness(change) < 0 for change in changes)
    for change in changes:
        setting.assume(-change, strict=falls)
    return falls or demand


def _demands(flow: Flow, parts: Callable[[Transition], list[Transition]]) -> list[Demand]:
    """One for each cell in which the same moves are open."""
    found = []
    for location in flow.invariants:
        moves = [each for move in flow.out_of(location) for each in parts(move)]
        regions = (Region(tuple(g for g in m.region.guards if m.is_settled(g.expr))) for m in moves)
        pieces = [Piece(region, {at: sympy.S.One}) for at, region in enumerate(regions)]
        for cell in cells(pieces, flow.known(location)):
            open_moves = tuple(move for at, move in enumerate(moves) if at in cell.amounts)
            if not open_moves or any(move.target for move in open_moves):
                found.append(Demand(location, cell.region, open_moves))
    return found


def instances(move: Transition) -> list[Transition]:
    """The move with each face at one of its bounds."""
    if not move.faces:
        return [move]
    *others, face = move.faces
    ends = extremes(face, replace(move, faces=(face,)))
    fixed = (replace(move.replace({face: end}), faces=tuple(others)) for end in ends)
    return [each for part in fixed if not part.region.empty for each in instances(part)]


def _grows_slowly(flow: Flow) -> bool:
    """Whether no variable, and no reward, can outgrow every power of the number of rounds."""
    reads: dict[Expr, set[Expr]] = {}
    for source, move in flow.edges:
        names = variables_of(source)
        for value in (move.reward, *move.update.values()):
            if not value.replace(sympy.floor, lambda x: x).is_polynomial(*names, *move.faces):
                return False
        for face in move.faces:
            if not is_bounded(face, flow.known(source) & move.region, flow):
                return False
        for name, value in move.update.items():
            own = expand(value).coeff(name)
            rest = expand(value - own * name) if own.is_number and abs(own) <= 1 else value
            reads.setdefault(name, set()).update(rest.free_symbols.intersection(names))
    return not any(cuts for _, cuts in components(reads))
