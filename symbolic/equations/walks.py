"""Equations of a walk towards an edge: one total moves by bounded steps, beside a finite state.

The size only says how far from the edge play starts, and perhaps what is paid. So in terms of the
distance the rules are those of every size, and far from the edge they are the same everywhere.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from math import ceil

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.polyhedra import Inequality, Region
from symbolic.core import ir
from symbolic.core.errors import Declined
from symbolic.core.ir import Value
from symbolic.equations.assumptions import Setting
from symbolic.equations.flow import extremes
from symbolic.equations.system import START, Equations, changing, equations, symbols_of
from symbolic.equations.transitions import State, Transition

MOST_LOCATIONS = 40
MOST_FACES = 200
Options = Mapping[Value, tuple[Transition, ...]]


@dataclass(frozen=True)
class Walk:
    """The transitions speak of the `distance`, which stands for `meaning`, and is `slope` times the
    size at the start. No test of it changes beyond `far`, or below its negative.
    """

    equations: Equations
    size: Symbol
    distance: Symbol
    meaning: Expr
    slope: int
    far: int
    rows: Mapping[State, Options]

    @property
    def setting(self) -> Setting:
        return self.equations.setting

    def step(self, move: Transition) -> Expr:
        return sympy.expand(self.distance - move.update.get(self.distance, self.distance))

    def are_made(self, moves: Iterable[Transition], distance: int) -> list[Transition]:
        """Those whose tests of the distance it meets."""
        m = self.distance
        return [
            move
            for move in moves
            if all(
                g.terms[0][1] * distance + g.constant >= 0
                for g in move.region.guards
                if g.expr.has(m)
            )
        ]

    def far_rows(self) -> dict[State, dict[Value, list[Transition]]]:
        """The moves far from the edge, at the locations that play can come to there."""
        found, locations = {}, [START]
        for at in locations:
            found[at] = {x: self.are_made(moves, self.far) for x, moves in self.rows[at].items()}
            targets = (move.target for moves in found[at].values() for move in moves)
            locations += [to for to in dict.fromkeys(targets) if to and to not in locations]
        return found


def walks(setting: Setting) -> Iterator[Walk]:
    """The first symbol is the size. Each variable is tried as the total."""
    program, reasons = setting.program, []
    heads = ir.loop_heads(program)
    kept = {name for head in heads for name in program.live[head]} & changing(program, 0)
    for name in sorted(kept):
        try:
            found = _walk(equations(setting, heads, {name}, looking=False, most=MOST_LOCATIONS))
        except Declined as reason:
            reasons.append(reason)
        else:
            yield found
            return
    raise reasons[0] if reasons else Declined("no total moves from round to round")


def _walk(found: Equations) -> Walk:
    setting, size = found.setting, next(iter(found.setting.symbols.values()))
    totals = {symbol for at in found.rows for symbol in symbols_of(at)}
    if len(totals) != 1 or not (total := totals.pop()).is_integer or not size.is_integer:
        raise Declined("no one whole total moves, beside a finite state")
    rows = {
        at: {
            x: [each for move in moves for each in _listed(move, setting)]
            for x, moves in options.items()
        }
        for at, options in found.rows.items()
    }
    moves = [move for options in rows.values() for each in options.values() for move in each]
    tests = {g.expr - g.constant for move in moves for g in move.region.guards if g.expr.has(total)}
    entries = [move for each in rows[START].values() for move in each if move.target]
    if not tests or not all(total in move.update for move in entries):
        raise Declined("the game does not start with a total that it tests")
    form = next(iter(tests))
    slopes = {sympy.expand(form.xreplace(move.update)).diff(size) for move in entries}
    slope = slopes.pop() if len(slopes) == 1 else sympy.S.Zero
    is_linear = form.free_symbols <= {total, size} and form.diff(total).is_Integer
    if not (tests <= {form, -form} and is_linear and slope.is_Integer and slope != 0):
        raise Declined("the tests of the total do not mark one edge, which the size moves")
    form, m = form * sympy.sign(slope), sympy.Dummy("distance", integer=True)
    change = {total: sympy.expand(total + (m - form) / form.diff(total))}

    def moved(move: Transition, at: State) -> Transition:
        guards = (
            Inequality.of(g.expr.xreplace(change), g.strict) if g.expr.has(total) else g
            for g in move.region.guards
        )
        after = sympy.expand(form.xreplace(move.update).xreplace(change))
        after += m - abs(slope) * size if at == START else 0
        update = {m: after} if total in move.update else {}
        reward = sympy.expand(move.reward.xreplace(change))
        return replace(move, region=Region(tuple(guards)), reward=reward, update=update)

    guards = (g for move in moves for g in move.region.guards if g.expr.has(total))
    far = 1 + max(ceil(abs(g.constant)) for g in guards)
    shifted = {
        at: {x: tuple(moved(move, at) for move in each) for x, each in options.items()}
        for at, options in rows.items()
    }
    walk = Walk(found, size, m, form, int(abs(slope)), far, shifted)
    for move in (
        move for options in walk.rows.values() for each in options.values() for move in each
    ):
        others = (g.expr for g in move.region.guards if g.expr.free_symbols != {m})
        if any(part.has(m, size, total) for part in (move.chance, walk.step(move), *others)):
            raise Declined("the chances or the steps vary with the total, or with the size")
    return walk


def _listed(move: Transition, setting: Setting) -> Iterator[Transition]:
    """Without tests of the parameters, and with each face that has a few known values set."""
    guards = []
    for guard in move.region.guards:
        if not setting.is_constant(guard.expr):
            guards.append(guard)
            continue
        holds = guard.holds(setting.witness)
        setting.facts = setting.facts.where(guard if holds else guard.negated)
        if not holds:
            return
    move = replace(move, region=Region(tuple(guards)))
    for face in move.faces:
        bounds = move.region.shadow([face]).guards
        ends = extremes(face, Transition(Region(bounds), faces=(face,)))
        if (
            len(ends) == 2
            and all(end.is_Integer for end in ends)
            and abs(ends[1] - ends[0]) < MOST_FACES
        ):
            rest = replace(move, faces=tuple(each for each in move.faces if each != face))
            for value in range(min(ends), max(ends) + 1):
                if not (one := rest.replace({face: sympy.S(value)})).region.empty:
                    yield from _listed(one, setting)
            return
    yield move
