"""The value of a state that remembers a face, as a piecewise function of that face."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import replace

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.polyhedra import Inequality, Region
from symbolic.algebra.rational_functions import tidy
from symbolic.core.errors import Declined
from symbolic.core.ir import Value
from symbolic.engine.formula import chain
from symbolic.engine.working import Chain
from symbolic.equations.operators import FAULT, is_symbolic, lowered
from symbolic.equations.paths import Path, Walker, tabulate
from symbolic.equations.piecewise import Piece, agrees, cells, sum_out
from symbolic.equations.weights import END, Moments, earning

Node = tuple[int, tuple[Value, ...]]
STAY, ENTER = "stay", "enter"
MOST_FAMILIES = 40


def node_of(walker: Walker, path: Path) -> Node:
    values = walker.state(path).values()
    plain = (lowered(sympy.expand(v)) if isinstance(v, Expr) else v for v in values)
    return path.point or 0, tuple(plain)


class Families:
    """A family may repeat itself or lead on to others, but no longer cycle may pass through it."""

    def __init__(self, walker: Walker) -> None:
        self.walker = walker
        self._worth: dict[Node, list[Piece] | None] = {}

    def remembers(self, path: Path) -> bool:
        """Whether the state at the end of the path depends on more than the parameters."""
        return path.point is not None and any(map(self._varies, self.walker.state(path).values()))

    def _varies(self, value: Value) -> bool:
        if isinstance(value, tuple) and is_symbolic(value):
            raise Declined("a collection of symbolic faces is remembered")
        return isinstance(value, Expr) and not self.walker.setting.is_constant(value)

    def ended(self, paths: list[Path]) -> Iterator[Piece]:
        """The moments of these paths, each played on to the end of the game."""
        by_family: dict[Node, list[Path]] = {}
        for path in paths:
            family, tied = self._entering(path)
            by_family.setdefault(family, []).append(tied)
        for family, entering in by_family.items():
            held = [value for value in family[1] if self._varies(value)]
            fresh = {symbol: _arriving(symbol) for symbol in held}
            worth = [piece.replace(fresh) for piece in self._value(family)]
            arrivals = tabulate(entering, lambda path: earning(path).amounts(ENTER))
            for arrival in cells(arrivals, self.walker.setting.facts):
                for rest in worth if arrival[ENTER, 0] != 0 else ():
                    if not (both := arrival.region & rest.region).empty:
                        whole = Moments.of(arrival, ENTER) * Moments.of(rest, END)
                        amounts = {**whole.amounts(END), FAULT: arrival[ENTER, 0] * rest[FAULT]}
                        yield from sum_out(Piece(both, amounts), fresh.values())

    def _entering(self, path: Path) -> tuple[Node, Path]:
        """The family that a path enters, and the path with the remembered values tied to it."""
        region, values = path.region, []
        for name, value in zip(self.walker.state(path), node_of(self.walker, path)[1], strict=True):
            if self._varies(value):
                if not value.is_integer:
                    raise Declined("a fraction made from a face is remembered")
                held = Symbol(f"{name}#held", integer=True)
                region, value = region.equal(_arriving(held), value), held
            values.append(value)
        return (path.point or 0, tuple(values)), replace(path, region=region)

    def _value(self, family: Node) -> list[Piece]:
        if family not in self._worth:
            if len(self._worth) >= MOST_FAMILIES:
                raise Declined("too many states remember a face")
            self._worth[family] = None
            self._worth[family] = list(self._solved(family))
        if (worth := self._worth[family]) is None:
            raise Declined("a cycle passes through a state that remembers a face")
        return worth

    def _solved(self, family: Node) -> Iterator[Piece]:
        walker, (point, values) = self.walker, family
        paths = walker.paths(
            point, dict(zip(walker.program.live[point], values, strict=True)), Region()
        )
        here = [p.point is None or node_of(walker, p) == family for p in paths]
        near = (path for path, stays in zip(paths, here, strict=True) if stays)
        onward = [path for path, stays in zip(paths, here, strict=True) if not stays]
        pieces = tabulate(near, lambda p: earning(p).amounts(END if p.point is None else STAY))
        for cell in cells([*pieces, *self.ended(onward)], walker.setting.facts):
            stay = Moments.of(cell, STAY)
            for part, leaves in cell.region.split(1 - stay.chance, strict=True):
                amounts: dict[Hashable, Expr] = {FAULT: sympy.S.One}
                if leaves and cell[FAULT] == 0:
                    amounts = (stay.repeated() * Moments.of(cell, END)).map(tidy).amounts(END)
                yield Piece(part.pruned(walker.setting.facts), amounts)

    def chains(self) -> Iterator[Chain]:
        """The mean of the first family that play enters, by cases."""
        setting = self.walker.setting
        for (point, values), worth in list(self._worth.items())[:1]:
            held = {v: Symbol(v.name.partition("#")[0]) for v in values if self._varies(v)}
            parts = [cell for cell in worth or () if cell[FAULT] == 0]
            cases = _joined(
                [Piece(c.region & setting.facts, {0: c[END, 1]}) for c in parts], setting.facts
            )
            value = sympy.Function(setting.unused("U", "Z"))(*held.values())
            line = setting.program.code[point].line
            lead = f"Let {value} be the mean still to be earned from line {line}."
            by_cases = sympy.Piecewise(*cases).xreplace(held)
            yield chain(lead, value, (by_cases, "leaving out the rounds that change nothing"))


def _joined(parts: list[Piece], facts: Region) -> Iterator[tuple[Expr, sympy.Basic]]:
    """Cases for a `Piecewise`, each the widest in which one formula holds. Earlier ones hide."""
    parts = [part for part in parts if not part.region.empty]
    guards = list(dict.fromkeys(guard for part in parts for guard in part.region.guards))
    while parts:
        rule = min(parts, key=lambda part: sympy.count_ops(part[0]))
        region = _widest(rule, parts, guards)
        yield rule[0], sympy.And(*(guard.relation() for guard in region.pruned(facts).guards))
        parts = [part for part in parts if not region.includes(part.region)]


def _widest(part: Piece, parts: list[Piece], guards: list[Inequality]) -> Region:
    """Drop the part's guards one by one, for as long as its formula stays right."""
    kept = [guard for guard in guards if part.region.implies(guard)]
    for guard in list(kept):
        wider = Region().where(*(other for other in kept if other != guard))
        if all(agrees(other, part.amounts, wider) for other in parts):
            kept.remove(guard)
    return Region().where(*kept)


def _arriving(held: Symbol) -> Symbol:
    """Stands for what a family will hold, while the one before it still uses `held`."""
    return Symbol(f"{held.name}#next", integer=True)
