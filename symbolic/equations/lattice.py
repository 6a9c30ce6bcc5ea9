"""One loop whose state moves by one of two fixed steps, as when two counters race.

A choice may come at the start of a round, if it changes what the round earns and not where it
leads.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.polyhedra import Inequality, Region
from symbolic.algebra.rational_functions import is_zero
from symbolic.core import ir
from symbolic.core.errors import Declined
from symbolic.equations.assumptions import Setting
from symbolic.equations.flow import Flow, variables_of
from symbolic.equations.loops import flow_of
from symbolic.equations.piecewise import Piece, agrees, cells, vanishes
from symbolic.equations.system import START, Equations, changing, equations
from symbolic.equations.transitions import ROLL, State, Transition, tabulate

Step = tuple[Expr, ...]
MOST_LOCATIONS = 3


@dataclass(frozen=True)
class Lattice:
    """A round is played at the states of `playing`, and those that a round leads to are `inside`.

    Between two of those, each of the `steps` has its chance, and play stays with the chance `stay`.
    `onward` has the moves of a round by option. `last` has those that end the game, with the steps
    after which no round is played, and `closing` has the same without what those steps earn.
    """

    setting: Setting
    variables: tuple[Symbol, ...]
    entry: Transition
    playing: Region
    inside: Region
    steps: Mapping[Step, Expr]
    stay: Expr
    onward: Mapping[ir.Value, Sequence[Transition]]
    last: Sequence[Transition]
    closing: Mapping[ir.Value, Sequence[Transition]]
    choice: State | None

    def step_of(self, move: Transition) -> Step:
        return _step(move, self.variables)

    def moved(self, step: Step) -> dict[Expr, Expr]:
        return _moved(self.variables, step)


def lattices(setting: Setting) -> Iterator[Lattice]:
    program = setting.program
    if len(heads := ir.loop_heads(program)) != 1:
        raise Declined("the game is not one loop")
    if not any(symbol.is_integer for symbol in setting.witness):
        raise Declined("no size is symbolic")
    free = changing(program, 0)
    found = equations(setting, heads, free, listing=False, looking=False, most=MOST_LOCATIONS)
    choices = [at for at, options in found.rows.items() if ROLL not in options]
    if len(choices) > 1 or len(found.rows) - len(choices) != 2:
        raise Declined("the rounds differ in more than their counters")
    choice = next(iter(choices), None)
    options = found.rows[choice] if choice else [ROLL]
    first, *others = (_read(_plain(found, choice, x), x, choice) for x in options)
    for other in others:
        same = other.steps.keys() == first.steps.keys() and other.inside == first.inside
        same &= other.entry.target == first.entry.target  # It holds the variables left out.
        chances = (other.steps.get(step, 0) - chance for step, chance in first.steps.items())
        if not (same and other.playing == first.playing and all(map(is_zero, chances))):
            raise Declined("the choice changes where play goes")
        first.setting.facts &= other.setting.facts
        onward, closing = {**first.onward, **other.onward}, {**first.closing, **other.closing}
        first = replace(first, onward=onward, closing=closing)
    yield first


def _plain(found: Equations, choice: State | None, option: ir.Value) -> Flow:
    """The flow of a player who always takes this option."""

    def through(at: State, move: Transition) -> list[Transition]:
        if choice is None or move.target != choice:
            return [move]
        later = found.rows[choice][option]
        if at == START or move.faces or move.chance != 1 or any(x.target == choice for x in later):
            raise Declined("the choice does not come once, at the start of a round")
        return list(map(move.then, later))

    rows = {
        at: {ROLL: tuple(each for move in options[ROLL] for each in through(at, move))}
        for at, options in found.rows.items()
        if at != choice
    }
    return flow_of(replace(found, rows=rows)).with_numbers()


def _step(move: Transition, variables: Sequence[Symbol]) -> Step:
    return tuple(sympy.expand(move.update[name] - name) for name in variables)


def _moved(variables: Sequence[Symbol], step: Step, sign: int = 1) -> dict[Expr, Expr]:
    return {name: name + sign * by for name, by in zip(variables, step, strict=True)}


def _read(flow: Flow, option: ir.Value, choice: State | None) -> Lattice:
    entries = flow.out_of(START)
    if len(flow.invariants) != 2 or len(entries) != 1 or entries[0].faces or not entries[0].target:
        raise Declined("the loop is not entered in one state")
    head, setting = entries[0].target, flow.setting
    names, moves = tuple(variables_of(head)), flow.out_of(head)
    onward = [move for move in moves if move.target]
    steps = [step for step in dict.fromkeys(_step(m, names) for m in onward) if any(step)]
    whole = all(by.is_Integer for step in steps for by in step)
    if len(steps) != 2 or not whole or sympy.Matrix(steps).rank() != 2:
        raise Declined("the state does not move by one of two fixed steps")
    tests = dict.fromkeys(g for m in onward for g in m.region.guards if m.is_settled(g.expr))
    shared = [g for g in tests if all((flow.known(head) & m.region).implies(g) for m in onward)]
    playing = flow.invariants[head].where(*shared)
    law = cells(tabulate(onward, lambda m: {_step(m, names): sympy.S.One}), setting.facts & playing)
    inside = playing.where(*_after_every_step(law, names)).pruned(setting.facts)
    chances = {
        step: _chance(law, step, inside, names) for step in (*steps, (sympy.S.Zero,) * len(names))
    }
    ends = [move for move in moves if not move.target]
    over = [Region().where(*shared[:at], guard.negated) for at, guard in enumerate(shared)]

    def ending(firsts: Sequence[Transition]) -> list[Transition]:
        found = [*ends, *(m.then(end.within(x)) for m in firsts for end in ends for x in over)]
        return [move for move in found if not (setting.facts & playing & move.region).empty]

    closing = ending([replace(move, reward=sympy.S.Zero) for move in onward])
    stay = chances.popitem()[1]
    around = (setting, names, entries[0], playing, inside, chances, stay)
    return Lattice(*around, {option: onward}, ending(onward), {option: closing}, choice)


def _after_every_step(law: Sequence[Piece], names: Sequence[Symbol]) -> Iterator[Inequality]:
    taken: list[tuple[Region, Hashable]] = [
        (cell.region, step) for cell in law for step in cell.amounts if cell[step] != 0
    ]
    steps = [(region, step) for region, step in taken if isinstance(step, tuple)]
    guards = (g.replace(_moved(names, step, -1)) for region, step in steps for g in region.guards)
    for guard in dict.fromkeys(guards):
        if all(region.implies(guard.replace(_moved(names, step))) for region, step in steps):
            yield guard


def _chance(law: Sequence[Piece], step: Step, inside: Region, names: Sequence[Symbol]) -> Expr:
    """The one formula for the chance of a step between two states that are inside."""
    between = inside & inside.replace(_moved(names, step))
    parts = [Piece(cell.region, {0: cell[step]}) for cell in law]
    for rule in parts:
        if all(agrees(part, rule.amounts, between) for part in parts):
            return sympy.S.Zero if vanishes(rule[0], between) else rule[0]
    raise Declined("the chance of a step does not follow one rule")
