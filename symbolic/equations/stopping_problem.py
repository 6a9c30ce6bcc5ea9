"""Equations with one repeated choice, to stop or to go on: a problem of optimal stopping.

From one choice to the next a single variable moves, the total. Any other number that differs from
play to play, such as a multiplier rolled at the start, is carried along as a symbol.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.polyhedra import Inequality, Region
from symbolic.algebra.rational_functions import tidy
from symbolic.core import ir
from symbolic.core.errors import Declined
from symbolic.core.ir import Value
from symbolic.equations.assumptions import Setting
from symbolic.equations.boundary import first_position
from symbolic.equations.domain import SymbolicDomain
from symbolic.equations.piecewise import agrees, cells
from symbolic.equations.system import (
    START,
    Equations,
    changing,
    equations,
    quoted,
    symbols_of,
)
from symbolic.equations.transitions import FAULT, ROLL, State, Transition, options_at, tabulate
from symbolic.equations.values import lifted
from symbolic.model.control import reached

MOST_LOCATIONS = 12
SURVIVAL, KEPT, BANKED = "survival", "kept", "banked"


@dataclass(frozen=True)
class StoppingProblem:
    """The choice is made at `location`, and only in the states that `carried` and `least` allow.

    `carried` bounds the symbols other than the total, and `least` has the total's lower bounds.
    Stopping pays `payoff`. Going on leads back to the choice with the chance `survival`, by the
    transitions `onward`. `kept` is the mean of the next total, counted as 0 if the game ends, and
    `banked` is the mean of all that is earned on the way.
    """

    equations: Equations
    setting: Setting
    location: State
    total: Symbol
    carried: Region
    least: tuple[Expr, ...]
    stop: Value
    payoff: Expr
    survival: Expr
    kept: Expr
    banked: Expr
    onward: tuple[Transition, ...]

    def after(self, worth: Expr) -> Expr:
        """The mean of going on, if the next choice is worth this affine function of the total."""
        slope, offset = affine(worth, self.total)
        return collected(self.banked + slope * self.kept + offset * self.survival, self.total)


def affine(expr: Expr, total: Symbol) -> tuple[Expr, Expr]:
    """The slope and the offset."""
    if not expr.is_polynomial(total) or sympy.degree(expr, total) > 1:
        raise Declined(f"one more roll is not affine in {quoted(total)}")
    return tidy(expr.diff(total)), tidy(expr.subs(total, 0))


def collected(expr: Expr, total: Symbol) -> Expr:
    slope, offset = affine(expr, total)
    return slope * total + offset


def stopping_problems(setting: Setting) -> Iterator[StoppingProblem]:
    program = setting.program
    choices = [at for at, here in enumerate(program.code) if isinstance(here, ir.Choose)]
    later = reached(program.code, choices[0]) if len(choices) == 1 else ()
    heads = [head for head in ir.loop_heads(program) if head in later and head <= choices[0]]
    if not heads:
        raise Declined("the game does not repeat one choice")
    head = min(heads)
    found = equations(setting, {head}, _varying(setting, head), most=MOST_LOCATIONS)
    locations = [location for location, options in found.rows.items() if ROLL not in options]
    if not locations:
        raise Declined("the choice is never offered")
    if len(locations) > 1:
        places = " and ".join(map(found.describe, locations[:2]))
        raise Declined(f"the choice is made {places}, which no one formula covers")
    yield _Reader(found, locations[0]).problem()


def _varying(setting: Setting, head: int) -> set[str]:
    """The variables that the loop moves, and those that do not always enter it with one value."""
    program, moving = setting.program, changing(setting.program, head)
    names = {
        here.name
        for here in (program.code[at] for at in reached(program.code, head))
        if isinstance(here, ir.Draw)
        or (isinstance(here, ir.Assign) and ir.free_names(here.value) & moving)
    }
    domain = SymbolicDomain(program, frozenset({head}), True, True, Region())
    entered = [
        dict(zip(program.live[each.target.point], each.target.values, strict=True))
        for each in options_at(START, domain, setting.fork())[ROLL]
        if each.target and not each.region.replace(setting.witness).empty
    ]
    return names | {name for each in entered for name in each if each[name] != entered[0].get(name)}


class _Reader:
    def __init__(self, found: Equations, location: State) -> None:
        self.equations, self.location, self.setting = found, location, found.setting.fork()
        self.entry = [each for each in found.transitions(START) if each.target]
        self.moves = [
            each
            for source, options in found.rows.items()
            for transitions in options.values()
            for each in transitions
            if source != START and each.target
        ]
        symbols = symbols_of(location)
        moved = [s for s in symbols if any(each.update.get(s, s) != s for each in self.moves)]
        if len(moved) > 1:
            names = quoted(*moved)
            raise Declined(f"{names} change from choice to choice, where one total may")
        loop = changing(self.setting.program, location.point)
        moved = moved or [symbol for symbol in symbols if symbol.name.removesuffix("#now") in loop]
        if not (moved and all(s in each.update for s in symbols for each in self.entry)):
            raise Declined("the choice does not depend on a total that is kept from the start")
        self.total = moved[0]
        others = (symbol for symbol in symbols if symbol != self.total)
        self.carried = Region().where(
            *(g for each in others for g in self.bounds(self.entry, each))
        )

    def problem(self) -> StoppingProblem:
        total, floor = self.total, self.floor()
        offers = [each for each in self.moves if each.target == self.location]
        states = floor.where(*filter(self.is_minimum, self.bounds(offers, total, floor)))
        states = states.pruned(self.setting.facts & self.carried)
        least = tuple(map(self.least, states.guards))
        states &= self.carried
        stop, go, payoff = self.options(states)
        rolls = self.to_next_choice(go, states)
        means = self.means(rolls, states)
        return StoppingProblem(
            *(self.equations, self.setting, self.location, total, self.carried, least),
            *(stop, payoff, means[SURVIVAL], means[KEPT], means[BANKED]),
            tuple(each for each in rolls if each.target == self.location),
        )

    def bounds(
        self, arrivals: Iterable[Transition], symbol: Symbol, given: Region | None = None
    ) -> list[Inequality]:
        """The bounds on a symbol that hold however play arrives, from a state within `given`."""
        new = sympy.Dummy(**symbol.assumptions0)
        known = self.setting.facts & (given or Region())
        kept = {new, *self.setting.witness, *(symbols_of(self.location) if given else ())}
        regions = (each.region.equal(new, each.update[symbol]) for each in arrivals)
        possible = [region for region in regions if not (region & known).empty]
        shadows = (region.shadow(kept - {self.total}).guards for region in possible)
        return [
            guard.replace({new: symbol})
            for guard in dict.fromkeys(guard for shadow in shadows for guard in shadow)
            if guard.expr.has(new) and all((region & known).implies(guard) for region in possible)
        ]

    def floor(self) -> Region:
        """The carried symbols' bounds and, if it is invariant, the total's start or else 0."""
        total, starts = self.total, {each.update[self.total] for each in self.entry}
        fixed = len(starts) == 1 and all(map(self.setting.is_constant, starts))
        for low in dict.fromkeys([*(starts if fixed else ()), sympy.S.Zero]):
            floor = self.carried.at_least(total, low)
            steps = [*self.entry, *(each.within(floor) for each in self.moves)]
            claims = ((s.update[total] - low, s.region) for s in steps if total in s.update)
            if self.setting.grant(claims):
                return floor
        return self.carried

    def is_minimum(self, guard: Inequality) -> bool:
        slope = dict(guard.terms).get(self.total, 0)
        return slope > 0 and not (guard.expr - slope * self.total).has(self.total)

    def least(self, guard: Inequality) -> Expr:
        if self.total.is_integer:
            return first_position(guard, self.total)
        if guard.strict:
            raise Declined(f"the choice is offered from no least {quoted(self.total)}")
        slope, offset = affine(guard.expr, self.total)
        return -offset / slope

    def options(self, states: Region) -> tuple[Value, Value, Expr]:
        """The option that stops, the one that goes on, and what stopping pays."""
        options = tuple(self.equations.rows[self.location])
        for stop, go in (options, options[::-1]) if len(options) == 2 else ():
            ends = self.to_next_choice(stop, states)
            sure = all(not (e.target or e.fails or e.faces) and e.chance == 1 for e in ends)
            if sure and len(payoffs := {each.reward for each in ends}) == 1:
                return stop, go, collected(payoffs.pop(), self.total)
        raise Declined("the choice is not between going on and stopping for one formula's payoff")

    def to_next_choice(self, option: Value, states: Region) -> list[Transition]:
        """The transitions of an option, through the loop's head once."""
        played, states = self.equations.under(lambda _: option), states & self.setting.facts
        found = []
        for first in (each.within(states) for each in played.transitions(self.location)):
            if first.target is None or first.target == self.location:
                found.append(first)
            elif not first.region.empty:
                found += map(first.then, played.transitions(first.target))
        return [each for each in found if not each.region.empty]

    def means(self, rolls: Sequence[Transition], states: Region) -> Mapping[str, Expr]:
        """The rule at large totals. Where another holds, those parameters are assumed away."""
        setting, total = self.setting, self.total

        def amounts(each: Transition) -> dict[Hashable, Expr]:
            if each.target is None:
                return {BANKED: each.reward}
            if each.target != self.location:
                return {FAULT: sympy.S.One}
            affine(reached := lifted(each.update[total]), total)
            return {BANKED: each.reward, SURVIVAL: sympy.S.One, KEPT: reached}

        def is_far(region: Region) -> bool:
            capped = any(dict(guard.terms).get(total, 0) < 0 for guard in region.guards)
            return not (capped or region.replace(setting.witness).empty)

        parts = cells(tabulate(rolls, amounts), setting.facts & states)
        far = next((part for part in parts if is_far(part.region)), None)
        if far is None or far[FAULT] != 0 or far[SURVIVAL].has(total) or far[SURVIVAL] == 0:
            raise Declined(
                f"the chance of going on depends on {quoted(total)}, or a roll is forced"
            )
        for part in parts:
            if not agrees(part, far.amounts, setting.facts):
                setting.exclude(part.region)
        return {key: collected(far[key], total) for key in (SURVIVAL, KEPT, BANKED)}
