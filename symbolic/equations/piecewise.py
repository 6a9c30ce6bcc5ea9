"""Functions given piecewise: summing a face out, and finding the one formula that they follow."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from itertools import permutations, product

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.polyhedra import Inequality, Region, ceiling, floor
from symbolic.algebra.rational_functions import is_zero, replaced, tidy
from symbolic.algebra.sizes import charge
from symbolic.algebra.summation import closed_sum
from symbolic.core.budget import spend
from symbolic.core.errors import Declined
from symbolic.equations.assumptions import MOST_RESIDUES, Setting

MOST_CELLS = 400
NARROW = 2
Summing = Callable[[Expr, Symbol, Expr, Expr, Region], Expr]
"""Takes a term, its index, the first and the last, and what is known."""


@dataclass(frozen=True)
class Piece:
    """Named amounts that are these expressions inside the region, and zero outside it."""

    region: Region
    amounts: Mapping[Hashable, Expr]

    def __getitem__(self, key: Hashable) -> Expr:
        return self.amounts.get(key, sympy.S.Zero)

    def has(self, *kinds: type) -> bool:
        return any(amount.has(*kinds) for amount in self.amounts.values())

    def replace(self, changes: Mapping[Expr, Expr]) -> Piece:
        amounts = {key: substitute(amount, changes) for key, amount in self.amounts.items()}
        guards = (Inequality.of(substitute(g.expr, changes), g.strict) for g in self.region.guards)
        return Piece(Region().where(*guards), amounts)


def substitute(expr: Expr, changes: Mapping[Expr, Expr]) -> Expr:
    return charge(replaced(expr, changes), 10).replace(sympy.floor, floor)


def sum_out(piece: Piece, faces: Iterable[Symbol], summing: Summing = closed_sum) -> list[Piece]:
    """Sum over every integer value of the faces. The pieces that come back add up to the sum."""
    pieces = [piece]
    for face in faces:
        pieces = merged(smaller for part in pieces for smaller in _sum_over(part, face, summing))
    return pieces


def _sum_over(piece: Piece, face: Symbol, summing: Summing) -> Iterator[Piece]:
    if (modulus := _period(piece, face)) > 1:
        for residue in range(modulus):
            yield from _sum_over(piece.replace({face: modulus * face + residue}), face, summing)
        return
    lows, highs, others = _bounds(piece.region.pruned(), face)
    if (only := next((low for low in lows if low in highs), None)) is not None:
        if not (there := piece.replace({face: only})).region.empty:
            yield there
        return
    for i, j in product(range(len(lows)), range(len(highs))):
        region = others.where(
            *(Inequality.of(lows[i] - low, strict=at < i) for at, low in enumerate(lows)),
            *(Inequality.of(high - highs[j], strict=at < j) for at, high in enumerate(highs)),
        ).at_least(highs[j], lows[i])
        if region.empty:
            continue
        sums = {
            key: summing(amount, face, lows[i], highs[j], region)
            for key, amount in piece.amounts.items()
        }
        yield Piece(region, sums)


def _period(piece: Piece, face: Symbol) -> int:
    """The modulus whose residues take the face out of every floor."""
    exprs = (*piece.amounts.values(), *(guard.expr for guard in piece.region.guards))
    slopes = [
        atom.args[0].coeff(face)
        for expr in exprs
        for atom in expr.atoms(sympy.floor)
        if atom.has(face)
    ]
    if not all(slope.is_Rational for slope in slopes):
        raise Declined("a face is divided by a parameter and rounded")
    modulus = math.lcm(*(slope.q for slope in slopes))
    if modulus > MOST_RESIDUES or (slopes and modulus == 1):
        raise Declined("a face is rounded in too intricate a way")
    return modulus


def _bounds(region: Region, face: Symbol) -> tuple[list[Expr], list[Expr], Region]:
    lows, highs, others = [], [], []
    for guard in region.guards:
        slope = dict(guard.terms).get(face, 0)
        rest = guard.expr - slope * face
        if rest.has(face):
            raise Declined("a test is not linear in the face rolled")
        if slope > 0:
            lows.append(floor(-rest / slope) + 1 if guard.strict else ceiling(-rest / slope))
        elif slope < 0:
            highs.append(ceiling(-rest / slope) - 1 if guard.strict else floor(-rest / slope))
        else:
            others.append(guard)
    if not (lows and highs) and not region.empty:
        raise Declined("a sum has no end")
    return lows, highs, Region(tuple(others))


def merged(pieces: Iterable[Piece]) -> list[Piece]:
    """Add up the pieces that have the same region."""
    by_region: dict[frozenset[Inequality], list[Piece]] = {}
    for piece in pieces:
        by_region.setdefault(frozenset(piece.region.guards), []).append(piece)
    return [Piece(group[0].region, _added(group)) for group in by_region.values()]


def _added(pieces: Iterable[Piece]) -> dict[Hashable, Expr]:
    terms: dict[Hashable, list[Expr]] = {}
    for piece in pieces:
        for key, amount in piece.amounts.items():
            terms.setdefault(key, []).append(amount)
    return {key: sympy.Add(*parts) for key, parts in terms.items()}


def cells(pieces: Iterable[Piece], whole: Region) -> list[Piece]:
    """Cut `whole` into disjoint cells, each with the total of the pieces that cover it."""
    parts: list[tuple[Region, tuple[Piece, ...]]] = [(whole, ())]
    for piece in merged(pieces):
        parts = [
            (smaller, (*covering, piece) if inside else covering)
            for region, covering in parts
            for smaller, inside in _cut(region, piece.region)
        ]
        if len(parts) > MOST_CELLS:
            raise Declined("one round has too many cases")
    return [
        Piece(region, {key: tidy(amount) for key, amount in _added(covering).items()})
        for region, covering in parts
    ]


def _cut(region: Region, knife: Region) -> Iterator[tuple[Region, bool]]:
    if (region & knife).empty:
        yield region, False
        return
    for guard in knife.guards:
        if not region.implies(guard):
            yield region.where(guard.negated), False
            region = region.where(guard)
    yield region, True


def vanishes(expr: Expr, region: Region) -> bool:
    """Whether `expr` is zero all over the region, which may be only a few lines thick."""
    spend("algebra", 30)
    if region.empty or is_zero(expr):
        return True
    if expr.is_number:
        return False
    if zeros := [x for x in expr.atoms(sympy.Pow) if x.base == 0 and region.shows(x.exp - 1)]:
        return vanishes(expr.xreplace(dict.fromkeys(zeros, sympy.S.Zero)), region)
    if choice := next(iter(expr.atoms(sympy.Piecewise)), None):
        cases = _cases(choice, region)
        return all(vanishes(expr.xreplace({choice: value}), part) for part, value in cases)
    if (thin := slices(region, expr.free_symbols)) is None:
        return False
    lines = (Piece(region, {0: expr}).replace({thin[0]: value}) for value in thin[1])
    return all(vanishes(line[0], line.region) for line in lines)


def slices(region: Region, symbols: Set[Expr]) -> tuple[Symbol, list[Expr]] | None:
    """A symbol and its few values, if the region is thin in a direction of these symbols."""
    for guard in region.guards:
        pivots = [pair for pair in guard.terms if _is_pivot(*pair, guard)]
        if not (pivots and guard.expr.free_symbols & symbols):
            continue
        atom, slope = max(pivots, key=lambda pair: "#" in pair[0].name)
        for width in range(NARROW + 1 if guard.expr.is_integer else 1):
            if region.implies(Inequality.of(width - guard.expr)):
                return atom, [atom + (level - guard.expr) / slope for level in range(width + 1)]
    return None


def joined(parts: Iterable[Piece], whole: Region) -> list[Piece]:
    """Cells that fill `whole`, as few as agree, each with only the guards that `whole` lacks."""
    parts = list(parts)
    for first, second in permutations(parts, 2):
        regions = (first.region, second.region)
        shared = (g for r in regions for g in r.guards if all(each.implies(g) for each in regions))
        hull = whole.where(*shared)
        others = [part for part in parts if part is not first and part is not second]
        is_apart = all((hull & part.region).empty for part in others)
        if is_apart and agrees(second, first.amounts, whole) and not _is_pole(first, second, whole):
            return joined([Piece(hull, first.amounts), *others], whole)
    return [Piece(part.region.pruned(whole), part.amounts) for part in parts]


def _is_pole(rule: Piece, cell: Piece, whole: Region) -> bool:
    """Whether the rule divides by 0 all over the cell, though its limit along a line may agree."""
    powers = (x for amount in rule.amounts.values() for x in sympy.S(amount).atoms(sympy.Pow))
    bases = (x.base for x in powers if x.exp.is_negative and len(x.base.free_symbols) > 1)
    return any(x.is_polynomial() and vanishes(x, cell.region & whole) for x in bases)


def pinned(piece: Piece, region: Region) -> Piece:
    """The piece without the floors whose value the region fixes, as that of even sizes does."""
    for guard in region.guards:
        for atom, slope in guard.terms:
            if isinstance(atom, sympy.floor) and region.implies(Inequality.of(-guard.expr)):
                piece = piece.replace({atom: atom - guard.expr / slope})
                break
    return Piece(piece.region, {key: value for key, value in piece.amounts.items() if value != 0})


def _cases(choice: sympy.Piecewise, region: Region) -> Iterator[tuple[Region, Expr]]:
    waiting = [region]
    for value, test in choice.args:
        for option in sympy.Or.make_args(sympy.to_dnf(test)):
            knife = Region.meeting(sympy.And.make_args(option))
            parts = [part for whole in waiting for part in _cut(whole, knife)]
            yield from ((part, value) for part, inside in parts if inside)
            waiting = [part for part, inside in parts if not inside]


def _is_pivot(atom: Expr, slope: int, guard: Inequality) -> bool:
    """Whether the guard can be solved for this atom, without changing its kind."""
    rest = guard.expr - slope * atom
    return (
        atom.is_Symbol and not rest.has(atom) and (not atom.is_integer or (rest / slope).is_integer)
    )


def agrees(cell: Piece, rule: Mapping[Hashable, Expr], region: Region) -> bool:
    """Whether the cell's amounts are those of the rule, where the cell meets the region."""
    common = cell.region & region
    return all(vanishes(cell[key] - rule.get(key, 0), common) for key in {**cell.amounts, **rule})


def settle(pieces: Iterable[Piece], setting: Setting) -> Piece:
    """The total of pieces that depend on the parameters alone, in the witness's region.

    Wherever the total has another formula, that part is assumed away.
    """
    parts = cells(pieces, setting.facts)
    rule = next(part for part in parts if part.region.holds(setting.witness)).amounts
    for part in parts:
        if not agrees(part, rule, setting.facts):
            setting.exclude(part.region)
    return Piece(setting.facts, {key: amount for key, amount in rule.items() if amount != 0})
