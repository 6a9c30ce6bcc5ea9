"""The kernel's terms for a game that is played on from a choice, to stop or to go on."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Self

from symbolic.core import ir
from symbolic.core.errors import Declined
from symbolic.core.exact import Exact
from symbolic.core.interpreter import Place, resume
from symbolic.core.limits import METER
from symbolic.core.rounds import Go
from symbolic.core.values import literal
from symbolic.kernel import games
from symbolic.kernel.terms import Like, Term

Variables = Mapping[str, ir.Value | Term]


@dataclass(frozen=True, eq=False)
class Midgame:
    """The `game`, which is a term for its value, at the choice at `point` and in this `state`."""

    game: Term
    point: int
    state: Variables
    options: tuple[ir.Value, ...]
    stop: ir.Value

    @property
    def stop_is_first(self) -> bool:
        return bool(self.options[0] == self.stop)

    @property
    def go(self) -> ir.Value:
        return self.options[self.stop_is_first]

    @cached_property
    def play(self) -> games.Play:
        return games.Play.of(self.game)

    @property
    def sign(self) -> int:
        return self.play.sign

    @cached_property
    def at_choice(self) -> Term:
        """What the game is worth when the choice is offered."""
        return self._value(self.point, self.state)

    @cached_property
    def at_random(self) -> Term:
        """The mean payoff from the choice on, if a fair coin makes every choice."""
        return self._value(self.point, self.state, "uniform")

    @cached_property
    def going_on(self) -> Term:
        """What it is worth to roll again, and then to play as well as possible."""
        return self._value(*self._after(self.go))

    @cached_property
    def one_more(self) -> Term:
        """The mean payoff of rolling once more and then stopping."""
        return self._value(*self._after(self.go), literal(self.stop))

    @cached_property
    def stopping(self) -> Term:
        """What it pays to stop now."""
        return self._value(*self._after(self.stop), literal(self.stop))

    def no_better(self, first: Term, second: Term) -> Term:
        """That the first amount is worth no more to the player than the second."""
        return first <= second if self.sign == 1 else first >= second

    def _value(self, point: int, known: Variables, policy: str | None = None) -> Term:
        program, values = self.play.program, list[Like]()
        for name in program.live[point]:
            if not isinstance(value := known.get(name), int | Fraction | Term):
                raise Declined(f"`{name}` is in play besides the total, and is not a fixed number")
            values.append(value if isinstance(value, Term) else Fraction(value))
        played = games.Play.of(games.value(program.source, {}, policy)).program
        start = _counterpart(program, point, played) if policy else point
        arguments = {**self.play.arguments, **dict(zip(played.live[start], values, strict=True))}
        return games.value(program.source, arguments, policy, start)

    def _after(self, option: ir.Value) -> tuple[int, Variables]:
        """Where an option leads before chance or a symbol matters, and the variables there."""
        program = self.play.program
        here = program.code[self.point]
        assert isinstance(here, ir.Choose), "a midgame is at a choice"
        METER.used = 0
        leaf = resume(here, Place(self.point, self.state), option, _Constants(program))
        if not isinstance(leaf, Go):
            raise Declined("the game fails after the choice")
        return leaf.point, dict(zip(program.live[leaf.point], leaf.values, strict=True))


@dataclass(frozen=True)
class _Constants(Exact):
    """A round goes on while it assigns or tests plain values, and visits no point twice."""

    visited: set[int] = field(default_factory=set)

    def arrive(self, place: Place) -> Go[ir.Value] | Self:
        here, scope = self.program.code[place.point], place.scope
        plain = {name for name, value in scope.items() if not isinstance(value, Term)}
        is_known = ir.free_names(*ir.operands(here)) <= plain
        if isinstance(here, ir.Assign | ir.Branch) and is_known and place.point not in self.visited:
            self.visited.add(place.point)
            return self
        return Go(place.point, tuple(map(scope.get, self.program.live[place.point])), 0)


def _counterpart(program: ir.Program, point: int, played: ir.Program) -> int:
    """The same place in the program that has a policy built in. A choice may be a draw there."""

    def described(routine: ir.Program, at: int) -> tuple[object, ...]:
        kind = type(routine.code[at])
        names = [name.partition("#")[0] for name in routine.live[at]]
        return ir.Draw if kind is ir.Choose else kind, routine.code[at].line, names

    wanted = described(program, point)
    found = [at for at in range(len(played.code)) if described(played, at) == wanted]
    if len(found) != 1:
        raise Declined(f"line {program.code[point].line} does too much for play to start there")
    return found[0]
