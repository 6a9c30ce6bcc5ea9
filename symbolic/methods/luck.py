"""Push-your-luck games: one total, and a choice between taking it and rolling again."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.polyhedra import Inequality, Region
from symbolic.algebra.rational_functions import tidy
from symbolic.core import ir
from symbolic.core.errors import Declined
from symbolic.core.ir import Value, loop_heads
from symbolic.equations.assumptions import Setting
from symbolic.equations.boundary import first_position
from symbolic.equations.operators import FAULT, lifted
from symbolic.equations.paths import Path, Walker, tabulate
from symbolic.equations.piecewise import Piece, agrees, cells
from symbolic.equations.values import is_number

SURVIVAL, CARRIED, BANKED = "survival", "carried", "banked"


@dataclass(frozen=True)
class Luck:
    """One more roll leaves the game going with chance `survival`.

    `carried` is the mean of the next total, counted as 0 if the game ends, and `banked` is the
    mean of all that the roll itself pays. `state` has the variables at the choice.
    """

    setting: Setting
    point: int
    state: Mapping[str, Value]
    total: Symbol
    stop: Value
    go: Value
    payoff: Expr
    survival: Expr
    carried: Expr
    banked: Expr
    start: Expr | None
    minimum: Expr | None
    rising: bool
    conditions: tuple[sympy.Basic, ...]
    rule = "value_bounds"

    def after(self, worth: Expr) -> Expr:
        """The mean of one more roll, if a total is then worth this affine function of it."""
        slope, offset = affine(worth, self.total)
        return collected(self.banked + slope * self.carried + offset * self.survival, self.total)

    @property
    def step(self) -> Expr:
        return self.after(self.payoff)

    @property
    def gain(self) -> Expr:
        return collected(self.step - self.payoff, self.total)

    @property
    def least(self) -> Expr | None:
        """No choice is made at a total below this."""
        return self.start if self.minimum is None and self.rising else self.minimum


def affine(expr: Expr, total: Symbol) -> tuple[Expr, Expr]:
    """The slope and the offset."""
    if not expr.is_polynomial(total) or sympy.degree(expr, total) > 1:
        raise Declined("one more roll is not affine in the total")
    return tidy(expr.diff(total)), tidy(expr.subs(total, 0))


def collected(expr: Expr, total: Symbol) -> Expr:
    slope, offset = affine(expr, total)
    return slope * total + offset


def recognise_luck(
    program: ir.Program, values: Mapping[str, Value], symbols: Iterable[str] = ()
) -> Luck | None:
    try:
        return luck_of(Setting(program, values, symbols))
    except Declined:
        return None


def luck_of(setting: Setting) -> Luck:
    code = setting.program.code
    choices = [at for at, here in enumerate(code) if isinstance(here, ir.Choose)]
    heads = [head for head in loop_heads(setting.program) if choices and head <= choices[0]]
    if len(choices) != 1 or not heads:
        raise Declined("the game does not repeat one choice")
    walker, facts = Walker(setting, {min(heads)}, listing=True), setting.facts
    try:
        return _Reader(walker, choices[0], integer=True).luck()
    except Declined:
        setting.facts = facts
        return _Reader(walker, choices[0], integer=False).luck()


class _Reader:
    def __init__(self, walker: Walker, point: int, integer: bool) -> None:
        self.walker, self.setting, self.point = walker, walker.setting, point
        (self.head,) = walker.cuts
        looping = walker.program.code[self.head :]
        changed = {here.name for here in looping if isinstance(here, ir.Assign | ir.Draw)}
        entry = [path for path in walker.start() if path.point == self.head]
        live = walker.program.live[point]
        moving = [n for n in live if n in changed and entry and is_number(entry[0].scope.get(n))]
        if len(moving) != 1 or moving[0] in self.setting.symbols:
            raise Declined("the choice does not depend on one total alone")
        self.name, self.entry = moving[0], entry[0]
        self.total = Symbol(self.name, **{"integer" if integer else "real": True})
        starts = {lifted(path.scope[self.name]) for path in entry}
        if self.total.is_integer and not all(start.is_integer for start in starts):
            raise Declined("the total is not whole")
        fixed = len(starts) == 1 and all(map(self.setting.is_constant, starts))
        self.start = starts.pop() if fixed else None
        self.lowest = sympy.S.Zero if self.start is None else self.start
        if not all(p.region.shows(lifted(p.scope[self.name]) - self.lowest) for p in entry):
            raise Declined("the total may start below zero")
        self.floor = Region().at_least(self.total, self.lowest)

    def luck(self) -> Luck:
        offers = self.offers()
        minimum = self.minimum(offers)
        region = self.floor if minimum is None else self.floor.at_least(self.total, minimum)
        state = {**self.walker.state(offers[0]), self.name: self.total}
        here = Path(self.point, {**self.setting.parameters, **state}, self.setting.facts & region)
        stop, go, payoff = self.options(here)
        paths = self.round(here, go)
        roll = self.roll(paths, state, region)
        going = [path for path in paths if path.point is not None]
        rising = self.is_rising(going)
        if not rising:
            self.check_below(here, go, going)
        return Luck(
            *(self.setting, self.point, state, self.total, stop, go, payoff),
            *(roll[SURVIVAL], roll[CARRIED], roll[BANKED], self.start, minimum, rising),
            self.setting.conditions,
        )

    def offers(self) -> list[Path]:
        """The paths from the loop's head to the choice. A flag may bar it in the first round."""
        arrival = self.entry
        for _ in range(2):
            scope = {**self.walker.state(arrival), self.name: self.total}
            paths = self.walker.paths(self.head, scope, Region())
            offers = [
                p for p in paths if p.point == self.point and not (p.region & self.floor).empty
            ]
            if offers:
                return offers
            arrival = next((path for path in paths if path.point == self.head), arrival)
        raise Declined("the choice is never offered")

    def minimum(self, offers: list[Path]) -> Expr | None:
        """The least total at which the game offers the choice, if it tests the total at all."""
        found = set()
        for path in offers:
            slope, offset = affine(lifted(path.scope[self.name]), self.total)
            if slope != 0:
                before = {self.total: (self.total - offset) / slope}
                guards = [g.replace(before) for g in path.region.guards if g.expr.has(self.total)]
                found.add(tuple(g for g in guards if path.is_settled(g.expr)))
        if found <= {()}:
            return None
        if len(found) > 1 or len(guards := list(found.pop())) != 1:
            raise Declined("the choice is not offered from one total upwards")
        return self.bound(guards[0])

    def bound(self, guard: Inequality) -> Expr:
        slope, offset = affine(guard.expr, self.total)
        if not slope.is_positive or (guard.strict and not self.total.is_integer):
            raise Declined("the choice is not offered from one total upwards")
        return first_position(guard, self.total) if self.total.is_integer else -offset / slope

    def options(self, here: Path) -> tuple[Value, Value, Expr]:
        """The option that stops, the one that goes on, and what stopping pays."""
        options = self.walker.options(here)
        for stop, go in (options, options[::-1]) if len(options) == 2 else ():
            first, *others = self.walker.choosing(here, stop)
            if not others and first.point is None and not first.failed and not first.faces:
                return stop, go, collected(first.reward, self.total)
        raise Declined("the choice is not between stopping and going on")

    def round(self, here: Path, go: Value) -> list[Path]:
        """The paths from the choice to the next one, through the loop's head once."""
        return [
            path
            for arrival in self.walker.choosing(here, go)
            for path in (self.walker.onward(arrival) if arrival.point == self.head else [arrival])
        ]

    def roll(self, paths: list[Path], state: Mapping[str, Value], region: Region) -> Piece:
        def amounts(path: Path) -> dict[Hashable, Expr]:
            if path.point is None:
                return {BANKED: path.reward}
            if path.point != self.point:
                return {FAULT: sympy.S.One}
            reached = lifted(path.scope[self.name])
            same = {**self.walker.state(path), self.name: self.total} == state
            if not same or (self.total.is_integer and not reached.is_integer):
                raise Declined("more than a whole total changes from choice to choice")
            affine(reached, self.total)
            return {BANKED: path.reward, SURVIVAL: sympy.S.One, CARRIED: reached}

        setting = self.setting
        parts = cells(tabulate(paths, amounts), setting.facts & region)
        bounds = (
            abs(setting.at_witness(g.expr.subs(self.total, 0)))
            for p in parts
            for g in p.region.guards
        )
        far = {**setting.witness, self.total: sympy.ceiling(max(bounds)) + 1}
        roll = next((part for part in parts if part.region.holds(far)), None)
        if (
            roll is None
            or roll[FAULT] != 0
            or roll[SURVIVAL].has(self.total)
            or roll[SURVIVAL] == 0
        ):
            raise Declined("the chance of going on depends on the total, or a roll is forced")
        for part in parts:
            if not agrees(part, roll.amounts, setting.facts):
                setting.exclude(part.region)
        return Piece(
            region, {key: collected(roll[key], self.total) for key in (SURVIVAL, CARRIED, BANKED)}
        )

    def is_rising(self, going: list[Path]) -> bool:
        """Whether no roll lowers the total, under conditions that the witness meets."""
        facts = self.setting.facts
        try:
            for path in going:
                self.setting.assume(path.scope[self.name] - self.total, within=path.region)
        except Declined:
            self.setting.facts = facts
            return False
        return True

    def check_below(self, here: Path, go: Value, going: list[Path]) -> None:
        """A total that can fall may pass below its start, where the rules must be the same."""
        reached = (path.region.split(path.scope[self.name] - self.lowest) for path in going)
        if all(above for parts in reached for _, above in parts):
            return
        anywhere = self.round(replace(here, region=self.setting.facts), go)
        if any(guard.expr.has(self.total) for path in anywhere for guard in path.region.guards):
            raise Declined("the rules change at low totals")
