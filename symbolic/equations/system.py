"""A game's Bellman equations: V(x) = best over options of Σ chance · (reward + V(x′)).

There is one equation for each location: a point of the program at which rounds begin, with some
variables left as symbols and the others listed. Which are left says what shape the equations have.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.polyhedra import Region
from symbolic.core import ir
from symbolic.core.errors import Declined
from symbolic.core.ir import Value
from symbolic.core.values import Table, literal
from symbolic.equations.assumptions import Setting
from symbolic.equations.domain import SymbolicDomain
from symbolic.equations.transitions import ROLL, Options, State, Transition, options_at
from symbolic.equations.values import Span, is_number, is_symbolic, lifted
from symbolic.model.control import reached

START = State(0, ())
Merge = Callable[[State, Sequence[State]], State]
"""Gives a location among those seen that plays just as this one does, or else this one."""


@dataclass(frozen=True)
class Equations:
    """The transitions out of each location, by option. They hold wherever `setting` assumes.

    A method that assumes more works on a `fork` of the setting.
    """

    setting: Setting
    cuts: frozenset[int]
    rows: Mapping[State, Options]

    @property
    def has_choices(self) -> bool:
        return any(ROLL not in options for options in self.rows.values())

    def transitions(self, location: State) -> tuple[Transition, ...]:
        """Those of a location that has no choice."""
        if ROLL not in self.rows[location]:
            raise Declined(f"there is a choice {self.describe(location)}")
        return self.rows[location][ROLL]

    def under(self, policy: Callable[[State], Value]) -> Equations:
        """The linear equations of the player who takes `policy(location)` at each choice."""
        rows = {
            location: options if ROLL in options else {ROLL: options[policy(location)]}
            for location, options in self.rows.items()
        }
        return replace(self, rows=rows)

    def variables(self, location: State) -> dict[str, Value]:
        names = self.setting.program.live[location.point] if location.point else ()
        return dict(zip(names, location.values, strict=True))

    def describe(self, location: State) -> str:
        return described(self.setting.program, location)


def described(program: ir.Program, location: State) -> str:
    """Such as "at line 9 with armed = True", in the user's names."""
    if location == START:
        return "at the start"
    known = ", ".join(
        f"{user_name(name)} = {value if isinstance(value, Expr) else literal(value)}"
        for name, value in zip(program.live[location.point], location.values, strict=True)
        if not symbols_of(value) and "#" not in str(value)
    )
    return f"at line {program.code[location.point].line}" + (f" with {known}" if known else "")


def equations(
    setting: Setting,
    cuts: Collection[int],
    free: Collection[str] = (),
    *,
    listing: bool = True,
    looking: bool = True,
    most: int,
    merge: Merge = lambda location, _: location,
) -> Equations:
    """The equations at the `cuts` and at each choice, if they have at most `most` locations.

    A variable is a symbol if it is `free` and holds a number, or if it remembers a symbolic face.
    A location that the sample's play cannot reach is assumed to be out of reach.
    """
    domain = SymbolicDomain(setting.program, frozenset(cuts), listing, looking, Region())
    reals: set[str] = set()
    while True:
        builder = _Builder(setting.fork(), frozenset(free), reals, merge)
        if builder.explore(domain, most):
            return Equations(builder.setting, domain.cuts, builder.rows)


def changing(program: ir.Program, point: int) -> frozenset[str]:
    """The variables that play from this point on may set."""
    found = (program.code[at] for at in reached(program.code, point))
    return frozenset(h.name for h in found if isinstance(h, ir.Assign | ir.Draw | ir.Choose))


def symbols_of(value: Value) -> list[Symbol]:
    """The symbols of a location, or of one of its values."""
    if isinstance(value, State):
        return [symbol for each in value.values for symbol in symbols_of(each)]
    if isinstance(value, Span):
        return symbols_of(value.first) + symbols_of(value.count)
    return [value] if isinstance(value, Symbol) and value.name.endswith("#now") else []


def user_name(variable: str | Symbol) -> str:
    return str(variable).partition("#")[0]


def quoted(*variables: str | Symbol) -> str:
    """The variables as a message names them, such as "`left` and the count of rounds"."""
    names = dict.fromkeys(map(user_name, variables))
    return " and ".join("the count of rounds" if name == "_" else f"`{name}`" for name in names)


class _Builder:
    def __init__(
        self, setting: Setting, free: frozenset[str], reals: set[str], merge: Merge
    ) -> None:
        self.setting, self.free, self.reals, self.merge = setting, free, reals, merge
        self.rows: dict[State, Options] = {}
        self.locations = [START]

    def explore(self, domain: SymbolicDomain, most: int) -> bool:
        """False if a variable that was taken for an integer turns out not to be one."""
        known = len(self.reals)
        for location in self.locations:
            found = options_at(location, domain, self.setting)
            self.rows[location] = {x: tuple(self.linked(each)) for x, each in found.items()}
            if len(self.reals) > known:
                return False
            if len(self.locations) > most:
                raise Declined(self.why_many())
        return True

    def linked(self, transitions: Sequence[Transition]) -> Iterator[Transition]:
        for each in transitions:
            if each.target is None:
                yield each
                continue
            update: dict[Symbol, Expr] = {}
            named = zip(
                self.setting.program.live[each.target.point], each.target.values, strict=True
            )
            values = tuple(self.general(name, value, update) for name, value in named)
            target = self.merge(State(each.target.point, values), self.locations)
            if target not in self.locations:
                if each.region.replace(self.setting.witness).empty:
                    self.setting.exclude(each.region)
                    continue
                self.locations.append(target)
            yield replace(each, target=target, update=update)

    def general(self, name: str, value: Value, update: dict[Symbol, Expr]) -> Value:
        """The value as a location holds it. If that is a symbol, `update` gets its value."""
        if isinstance(value, Span) and name in self.free:
            parts = {"first": value.first, "count": value.count}
            return replace(
                value, **{p: self.symbol(f"{name}#{p}", v, update) for p, v in parts.items()}
            )
        if is_number(value) and (name in self.free or not self.is_constant(value)):
            return self.symbol(name, value, update)
        if not self.is_constant(value):
            raise Declined(f"{quoted(name)} holds a collection of symbolic numbers")
        return value

    def symbol(self, name: str, value: Value, update: dict[Symbol, Expr]) -> Symbol:
        if not lifted(value).is_integer:
            self.reals.add(name)
        symbol = sympy.Symbol(f"{name}#now", **{"real" if name in self.reals else "integer": True})
        update[symbol] = lifted(value)
        return symbol

    def is_constant(self, value: Value) -> bool:
        if isinstance(value, Expr):
            return self.setting.is_constant(value)
        if not is_symbolic(value):
            return True
        parts = (
            value
            if isinstance(value, tuple)
            else value.pairs
            if isinstance(value, Table)
            else vars(value).values()
        )
        return all(map(self.is_constant, parts))

    def why_many(self) -> str:
        """Names the variable that takes the most values."""
        seen: dict[str, set[Value]] = {}
        for point, values in self.locations[1:]:
            for name, value in zip(self.setting.program.live[point], values, strict=True):
                seen.setdefault(name, set()).add(value)
        name = max(seen, key=lambda each: len(seen[each]), default="")
        if not name or len(seen[name]) == 1:
            return "the rounds begin at too many places"
        return f"the rounds differ with {quoted(name)}, which takes too many values"
