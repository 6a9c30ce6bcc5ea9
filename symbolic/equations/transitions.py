"""The guarded transitions out of one state: a round's tree, read path by path."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.polyhedra import Inequality, Region
from symbolic.algebra.sizes import expand
from symbolic.core import ir
from symbolic.core.budget import allowing
from symbolic.core.errors import Declined
from symbolic.core.interpreter import Fault, Place, Undecided, resume, unfold
from symbolic.core.ir import Value
from symbolic.core.rounds import End, Go, Mix, Round, Stuck, Test, Throw
from symbolic.equations.assumptions import Setting
from symbolic.equations.domain import SymbolicDomain
from symbolic.equations.piecewise import Piece, merged, substitute, sum_out
from symbolic.equations.values import is_symbolic, listed, lowered

FAULT = "fault"
"""The key of the chance that the game fails."""
ROLL = object()
"""The one option where there is nothing to choose."""
ONE_ROUND = 8_000_000
"""Units of work."""


class State(NamedTuple):
    """A point of the program, and the values of the variables that are live there."""

    point: int
    values: tuple[Value, ...]


@dataclass(frozen=True)
class Transition:
    """One way through a round. Its chance is `chance`, summed over the `faces` in the region.

    It earns `reward`, and ends the game if `target` is None. `update` gives the next values of the
    target's symbols.
    """

    region: Region
    chance: Expr = sympy.S.One
    faces: tuple[Symbol, ...] = ()
    reward: Expr = sympy.S.Zero
    target: State | None = None
    update: Mapping[Symbol, Expr] = field(default_factory=dict)
    fails: bool = False

    def is_settled(self, expr: Expr) -> bool:
        """Whether an expression is free of the faces rolled on the way."""
        return not self.faces or not sympy.S(expr).has(*self.faces)

    def replace(self, changes: Mapping[Expr, Expr]) -> Transition:
        """The same transition, from the states at which the symbols have these values."""
        moved = Piece(self.region, {0: self.chance}).replace(changes)
        reward = expand(substitute(self.reward, changes), power_exp=False)
        update = {name: substitute(value, changes) for name, value in self.update.items()}
        return replace(self, region=moved.region, chance=moved[0], reward=reward, update=update)

    @property
    def offered(self) -> Region:
        """The states from which some faces make the move."""
        symbols = {s for guard in self.region.guards for s in guard.expr.free_symbols}
        return self.region.shadow(symbols - set(self.faces))

    def within(self, region: Region) -> Transition:
        return replace(self, region=self.region & region)

    def then(self, later: Transition) -> Transition:
        """This transition and one out of its target, as one."""
        rolled = enumerate(later.faces, len(self.faces))
        faces = {face: Symbol(f"face#{place}", integer=True) for place, face in rolled}
        moved = later.replace({**self.update, **faces}).within(self.region)
        chance, reward = self.chance * moved.chance, self.reward + moved.reward
        return replace(moved, chance=chance, reward=reward, faces=(*self.faces, *faces.values()))


Options = Mapping[Value, tuple[Transition, ...]]


def options_at(state: State, domain: SymbolicDomain, setting: Setting) -> Options:
    """The transitions of each option, or of `ROLL`. Their targets are not yet generalised.

    Where a test of the parameters only keeps the game from failing, such as 0 ≤ p for a flip, and
    the sample passes it, the setting assumes it.
    """
    names = domain.program.live[state.point] if state.point else ()
    place = Place(
        state.point, {**setting.parameters, **dict(zip(names, state.values, strict=True))}
    )
    here, domain = (
        domain.program.code[state.point],
        replace(domain, region=domain.region & setting.facts),
    )
    with allowing("algebra", ONE_ROUND, _too_many_paths):
        if isinstance(here, ir.Choose):
            trees = {x: resume(here, place, x, domain) for x in _offered(here, place, domain)}
        else:
            trees = {ROLL: unfold(place, domain)}
    return {x: tuple(_paths(tree, Transition(domain.region), setting)) for x, tree in trees.items()}


def _too_many_paths() -> Declined:
    return Declined("one round has too many paths to treat symbolically")


def _offered(here: ir.Choose, place: Place, domain: SymbolicDomain) -> Iterable[Value]:
    try:
        if domain.passes(here.opponent, place.scope):
            raise Declined("an opponent has a choice")
        offered = domain.evaluate(here.options, place.scope)
    except (Fault, Undecided):
        offered = None
    if not offered or isinstance(offered, str) or is_symbolic(offered):
        raise Declined("the options of a choice vary")
    return dict.fromkeys(listed(offered))


def _paths(tree: Round[Any], so_far: Transition, setting: Setting) -> Iterator[Transition]:
    match tree:
        case Test(guard, then, otherwise):
            sides = ((guard, then, otherwise), (guard.negated, otherwise, then))
            for side, _, other in sides:
                if (
                    isinstance(other, Stuck)
                    and setting.is_constant(side.expr)
                    and side.holds(setting.witness)
                ):
                    setting.facts = setting.facts.where(side)
            for side, branch, _ in sides:
                part = replace(so_far, region=so_far.region.where(side))
                if not (setting.is_constant(side.expr) and setting.facts.implies(side.negated)):
                    yield from _paths(branch, part, setting)
        case Mix(branches):
            for chance, branch in branches:
                yield from _paths(branch, replace(so_far, chance=so_far.chance * chance), setting)
        case Throw(face, size, then):
            region = so_far.region.where(Inequality.of(face - 1), Inequality.of(size - face))
            thrown = Transition(region, so_far.chance / size, (*so_far.faces, face))
            yield from _paths(then, thrown, setting)
        case Go(point, values, reward):
            plain = (lowered(expand(v)) if isinstance(v, Expr) else v for v in values)
            yield replace(so_far, reward=reward, target=State(point, tuple(plain)))
        case End(payoff):
            yield replace(so_far, reward=payoff)
        case _:
            yield replace(so_far, fails=True)


def tabulate(
    transitions: Iterable[Transition], amounts: Callable[[Transition], Mapping[Hashable, Expr]]
) -> list[Piece]:
    """The mean of each amount over the transitions. The key `FAULT` has the chance of an error."""
    by_faces: dict[tuple[Symbol, ...], list[Piece]] = {}
    for each in transitions:
        wanted = {FAULT: sympy.S.One} if each.fails else amounts(each)
        piece = Piece(each.region, {key: each.chance * value for key, value in wanted.items()})
        by_faces.setdefault(each.faces, []).append(piece)
    return merged(
        summed
        for faces, pieces in by_faces.items()
        for piece in merged(pieces)
        for summed in sum_out(piece, reversed(faces))
    )
