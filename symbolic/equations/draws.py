"""The outcomes of a roll, a pool or a flip, with the face of a fair die as a bound symbol."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise
from math import comb, factorial, prod

import sympy
from sympy import Expr

from symbolic.algebra.polyhedra import Inequality, Region
from symbolic.core.dice import Die
from symbolic.core.errors import Declined
from symbolic.core.interpreter import Fault, plainly
from symbolic.core.ir import Value
from symbolic.core.values import Table, length
from symbolic.equations.assumptions import Setting
from symbolic.equations.operators import FAULT, Faces, Span, is_symbolic, lifted, lowered
from symbolic.model.machine import LAWS, rolled

MOST_OUTCOMES = 1000
LARGEST_POOL = 7


@dataclass(frozen=True)
class Outcome:
    """`value` comes with chance `chance`, for each value of `faces` that lies in the region."""

    region: Region
    value: Value
    chance: Expr = sympy.S.One
    faces: tuple[sympy.Symbol, ...] = ()


class Dealer:
    """With `listing`, a small concrete die is dealt face by face, and not as a symbol."""

    def __init__(self, setting: Setting, listing: bool) -> None:
        self.setting, self.listing = setting, listing

    def deal(self, kind: str, args: tuple[Value, ...], region: Region, used: int) -> list[Outcome]:
        """`used` counts the faces that are already bound, so that new ones get new names."""
        if kind == "flip":
            return self._flip(args[0], region) if is_symbolic(args) else _listed(kind, args, region)
        count, die = args if kind == "pool" else (1, args[0])
        if not isinstance(count, int):
            raise Declined("a pool has a symbolic number of dice")
        description = die.description if isinstance(die, Faces) else self._as_span(count, die)
        if description is None:
            return _listed(kind, args, region)
        if isinstance(description, Table):
            if kind == "pool":
                raise Declined("a pool of dice has symbolic weights")
            return self._loaded(description, region)
        good, faults = self._requiring(region, lifted(description.count) - 1)
        shown = [one for part in good for one in _fair(count, description, part, used)]
        if kind == "roll":
            shown = [Outcome(one.region, one.value[0], one.chance, one.faces) for one in shown]
        return shown + faults

    def _as_span(self, count: int, die: Value) -> Span | None:
        if is_symbolic(die):
            raise Declined("what is rolled is not a die")
        try:
            die = plainly(rolled, die)
        except Fault:
            return None
        size = length(die.faces)
        if self.listing and comb(count + size - 1, count) <= MOST_OUTCOMES:
            return None
        return _consecutive(die) if count <= LARGEST_POOL else None

    def _requiring(self, region: Region, *exprs: Expr) -> tuple[list[Region], list[Outcome]]:
        """The parts where each expression is at least zero, and the faults elsewhere."""
        good, faults = [region], []
        for expr in exprs:
            if self.setting.is_constant(expr) and self.setting.at_witness(expr) >= 0:
                self.setting.assume(expr)
                good = [part & self.setting.facts for part in good]
            cases = [case for part in good for case in part.split(expr)]
            good = [part for part, true in cases if true]
            faults += [Outcome(part, FAULT) for part, true in cases if not true]
        return good, faults

    def _flip(self, chance: Value, region: Region) -> list[Outcome]:
        chance = lifted(chance)
        good, faults = self._requiring(region, chance, 1 - chance)
        sides = ((False, 1 - chance), (True, chance))
        return [Outcome(part, side, weight) for part in good for side, weight in sides] + faults

    def _loaded(self, table: Table, region: Region) -> list[Outcome]:
        weights = [lifted(weight) for _, weight in table.pairs]
        whole = sympy.expand(sum(weights))
        good, outcomes = self._requiring(region, *weights)
        for part, true in (case for one in good for case in one.split(whole, strict=True)):
            chances = [(face, lifted(weight) / whole) for face, weight in table.pairs]
            outcomes += [Outcome(part, *c) for c in chances] if true else [Outcome(part, FAULT)]
        return outcomes


def _consecutive(die: Die) -> Span | None:
    faces = die.faces
    if isinstance(faces, range):
        return Span(faces.start, length(faces), 1)
    whole = all(type(face) is int for face in faces)
    if whole and die.total == len(faces) > 2 and faces[-1] - faces[0] == len(faces) - 1:
        return Span(faces[0], len(faces), 1)
    return None


def _listed(kind: str, args: tuple[Value, ...], region: Region) -> list[Outcome]:
    try:
        total, outcomes = plainly(LAWS[kind], *args)
    except Fault:
        return [Outcome(region, FAULT)]
    if len(outcomes) > MOST_OUTCOMES:
        raise Declined("a roll has too many outcomes to treat symbolically")
    return [Outcome(region, value, sympy.Rational(weight, total)) for value, weight in outcomes]


def _fair(count: int, span: Span, region: Region, used: int) -> Iterator[Outcome]:
    """An ascending pool: one outcome for each way in which its dice can fall into equal runs."""
    if count > LARGEST_POOL or count < 0:
        raise Declined("a pool of dice with symbolic faces is too large")
    size, step = lifted(span.count), abs(span.step)
    below = lifted(span.first) + (0 if span.step > 0 else (size - 1) * span.step) - step
    if not count:
        yield Outcome(region, ())
    for cuts in (c for breaks in range(count) for c in combinations(range(1, count), breaks)):
        runs = [b - a for a, b in pairwise((0, *cuts, count))]
        faces = tuple(sympy.Symbol(f"face#{used + i}", integer=True) for i in range(len(runs)))
        rising = (Inequality.of(b - a - 1) for a, b in pairwise((0, *faces, size + 1)))
        part = region.where(*rising)
        shown = tuple(
            lowered(below + step * face)
            for face, run in zip(faces, runs, strict=True)
            for _ in range(run)
        )
        if not part.empty:
            ways = factorial(count) // prod(map(factorial, runs))
            yield Outcome(part, shown, ways / size**count, faces)
