"""The boundary of a recurrence: how far its rule holds, and what happens where it stops."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.polyhedra import Inequality, Region, ceiling, floor, signed_factors
from symbolic.algebra.rational_functions import tidy
from symbolic.algebra.sizes import expand
from symbolic.core.errors import Declined
from symbolic.equations.assumptions import Setting
from symbolic.equations.piecewise import Piece, agrees, cells

Rule = Mapping[Hashable, Expr]
PROBES = (2, 1, 3)


@dataclass(frozen=True)
class Edge:
    """The first position, `at`, that meets the guard. `region` is where play gets to it first."""

    guard: Inequality
    at: Expr
    region: Region


@dataclass(frozen=True)
class Stretch:
    """The positions in `region` follow the rule. It reaches up to the first of the edges."""

    rule: Rule
    region: Region
    edges: tuple[Edge, ...]


def rules(
    parts: list[Piece], k: Symbol, setting: Setting, probes: Iterable[int] = PROBES
) -> Iterator[Rule]:
    """The candidates for the common rule: what the first few positions do, at the witness."""
    seen: list[Rule] = []
    for position in probes:
        point = {**setting.witness, k: sympy.S(position)}
        for part in parts:
            if part.region.holds(point) and part.amounts not in seen:
                seen.append(part.amounts)
                yield part.amounts


def stretch(
    parts: list[Piece], rule: Rule, k: Symbol, setting: Setting, onward: Expr = sympy.S.One
) -> Stretch:
    """Go up from position 1 until the rule breaks, or until the chance `onward` is zero."""
    start = setting.facts.at_least(k, sympy.S.One)
    guards = list(_zeros(onward, k, setting, start))
    for part in sorted(parts, key=lambda part: _start_of(part.region, k, setting)):
        before = (setting.facts & start).where(*(guard.negated for guard in guards))
        if agrees(part, rule, before):
            continue
        region = (part.region & setting.facts).pruned()
        bounds = [g for g in region.guards if _is_lower_bound(g, k, start)]
        latest = max(bounds, key=lambda g: _first(g, k, setting.witness), default=None)
        if latest is None or _first(latest, k, setting.witness) <= 1:
            setting.exclude(part.region & before)
        else:
            guards.insert(0, latest)
    start &= setting.facts
    for guard in list(guards):
        others = start.where(*(other.negated for other in guards if other != guard))
        if others.implies(guard.negated):
            guards.remove(guard)
    region = start.where(*(guard.negated for guard in guards))
    return Stretch(rule, region, tuple(_edges(guards, k, setting)))


def _edges(guards: list[Inequality], k: Symbol, setting: Setting) -> Iterator[Edge]:
    """Of two edges that fall on one position, the one listed first counts."""
    for index, guard in enumerate(guards):
        at = first_position(guard, k)
        setting.exclude(Region().where(guard.replace({k: sympy.S.Zero})))
        region = setting.facts.at_least(k, sympy.S.One).where(
            guard,
            *(other.negated for other in guards[:index]),
            *(other.replace({k: k - 1}).negated for other in guards[index:]),
        )
        yield Edge(guard, at, region.equal(k, at) if guard.expr.diff(k).is_number else region)


def _zeros(onward: Expr, k: Symbol, setting: Setting, start: Region) -> Iterator[Inequality]:
    for factor, power in signed_factors(onward)[1]:
        sign = sympy.sign(setting.at_witness(factor.subs(k, 1)))
        if power > 0 and factor.has(k) and _is_lower_bound(Inequality.of(-sign * factor), k, start):
            yield Inequality.of(-sign * factor)


def _is_lower_bound(guard: Inequality, k: Symbol, start: Region) -> bool:
    """Whether the guard fails at first, and holds from some position on."""
    expr = guard.expr
    return bool(
        expr.has(k)
        and expr.is_polynomial(k)
        and start.shows(expr.subs(k, k + 1) - expr, strict=True)
    )


def _start_of(region: Region, k: Symbol, setting: Setting) -> tuple[int, bool]:
    """Of two regions that start together at the witness, that which always starts there is last."""
    start = setting.facts.at_least(k, sympy.S.One)
    bounds = (g for g in region.guards if _is_lower_bound(g, k, start))
    starts = ((_first(g, k, setting.witness), g.expr.free_symbols == {k}) for g in bounds)
    return max(starts, default=(0, False))


def _first(guard: Inequality, k: Symbol, point: Mapping[Expr, Expr]) -> int:
    """By bisection, since the position may have a hundred digits."""
    guard = guard.replace(point)
    factors = [int(f) for f in sympy.Poly(guard.expr, k).clear_denoms()[1].all_coeffs()]

    def holds(position: int) -> bool:
        return sum(f * position**power for power, f in enumerate(reversed(factors))) >= 0

    if factors[0] <= 0:
        raise Declined("a bound on the counter is never met")
    low, high = 0, 1
    while not holds(high):
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high


def first_position(guard: Inequality, k: Symbol) -> Expr:
    """The least position that meets a lower bound."""
    poly = sympy.Poly(guard.expr, k)
    degree, lead = poly.degree(), poly.LC()
    if degree > 1 and not guard.expr.free_symbols - {k}:
        return sympy.S(_first(guard, k, {}))
    shift = tidy(poly.nth(degree - 1) / (degree * lead)) if degree > 1 else sympy.S.Zero
    rest = tidy((k + shift) ** degree - guard.expr / lead)
    if rest.has(k):
        raise Declined("the last round is the root of a polynomial of high degree")
    root = sympy.root(expand(rest), degree) - shift
    if guard.strict:
        return floor(root) + 1
    return ceiling(root) if degree == 1 else sympy.ceiling(root)


def first_edge(run: Stretch, setting: Setting) -> Edge | None:
    """The edge that the sample meets. The others are assumed away."""
    edge = min(run.edges, key=lambda one: setting.at_witness(one.at), default=None)
    for other in run.edges:
        if other is not edge:
            setting.exclude(other.region)
    return edge


def at_edge(pieces: Iterable[Piece], edge: Edge, k: Symbol, setting: Setting) -> list[Piece]:
    """The cells that an edge can lie in, that of the witness first if it has one there."""
    found = cells(pieces, edge.region & setting.facts)
    point = {**setting.witness, k: sympy.S(_first(edge.guard, k, setting.witness))}
    return sorted(found, key=lambda cell: not cell.region.holds(point))


def rekeyed(pieces: Iterable[Piece], key: Callable[[Hashable], Hashable]) -> list[Piece]:
    """The same pieces, with the amounts added up under coarser names."""
    return [
        Piece(piece.region, {key(name): amount})
        for piece in pieces
        for name, amount in piece.amounts.items()
    ]
