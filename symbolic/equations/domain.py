"""The interpreter's domain of formulas: sympy expressions, on a region of their symbols.

The face of a fair die is a bound symbol, so a die is never written out unless that is asked for.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from math import comb, factorial, prod
from typing import Any, Self

import sympy
from sympy import Expr

from symbolic.algebra.polyhedra import Inequality, Region
from symbolic.algebra.sizes import expand
from symbolic.core import ir
from symbolic.core.budget import spend
from symbolic.core.dice import Die
from symbolic.core.errors import Declined, LimitReached
from symbolic.core.interpreter import Domain, Fault, Place, plainly, resume, unfold
from symbolic.core.ir import Value
from symbolic.core.rounds import End, Mix, Round, Stuck, Test, Throw
from symbolic.core.values import Table, Unset, length
from symbolic.equations import operations
from symbolic.equations.values import Faces, Span, is_number, is_symbolic, lifted, listed, lowered
from symbolic.model.machine import LAWS, rolled

MOST_OUTCOMES = 1000
MOST_FACES = 8
MOST_DEPTH = 40
"""Of draws, of tests that stay open, and of calls, on one path."""
LARGEST_POOL = 7
INSTRUCTION = 50
"""Units of work."""

Onward = Callable[["SymbolicDomain", Value], Round[Any]]


@dataclass(frozen=True)
class SymbolicDomain(Domain):
    """A round ends at a choice, or on coming to one of the `cuts`.

    With `listing`, a small die of known size is dealt face by face. With `looking`, a path that
    comes to a cut only to leave the loop, by a flag say, goes on to the end of the game. Without
    it, a round goes on past a cut until each variable that waits for its first value has one,
    as the kernel's rounds do.
    """

    cuts: frozenset[int]
    listing: bool
    looking: bool
    region: Region
    faces: int = 0
    depth: int = 0
    tests: int = 0
    past_cut: bool = False
    peeking: bool = False

    def operate(self, op: str, args: Sequence[Value]) -> Value:
        return operations.apply(op, self.region, *args)

    def truth(self, value: Value) -> bool:
        return operations.truth(self.region, value)

    def knowing(self, test: Inequality, answer: bool) -> Self:
        if self.tests >= MOST_DEPTH:
            raise Declined("one round has too many paths to treat symbolically")
        region = self.region.where(test if answer else test.negated)
        return replace(self, region=region, tests=self.tests + 1)

    def members(self, collection: Value) -> Iterable[Value]:
        return listed(collection)

    def earn(self, earned: Value, reward: Value) -> Expr:
        if not (is_number(reward) or isinstance(reward, bool)):
            raise Fault("the payoff must be a number")
        return lifted(earned) + lifted(reward)

    def total(self, earned: Value) -> Expr:
        return expand(lifted(earned), power_exp=False)

    def tick(self) -> None:
        spend("algebra", INSTRUCTION)

    def call(self, name: str, args: Sequence[Value]) -> Value:
        return Domain.call(self._deeper(), name, args)

    def arrive(self, place: Place) -> Round[Any] | Self:
        here, at_cut = self.program.code[place.point], place.point in self.cuts
        if self.peeking:
            return Stuck() if at_cut or isinstance(here, ir.Draw | ir.Choose) else self
        if isinstance(here, ir.Choose) or (at_cut and self.past_cut):
            return self.leaf(place)
        if not (at_cut or self.past_cut):
            return self
        if self.looking and not isinstance(here, ir.Draw):
            ahead = unfold(place, replace(self, region=Region(), peeking=True))
            return ahead if isinstance(ahead, End) else self.leaf(place)
        leaf = self.leaf(place)
        waits = not self.looking and any(isinstance(each, Unset | None) for each in leaf.values)
        return replace(self, past_cut=True) if waits else leaf

    def branch(self, here: ir.Draw | ir.Choose, place: Place) -> Round[Any]:
        if isinstance(here, ir.Choose):
            raise TypeError("a round ends at a choice")
        args = tuple(self.evaluate(arg, place.scope) for arg in here.args)

        def onward(domain: SymbolicDomain, outcome: Value) -> Round[Any]:
            return resume(here, place, outcome, domain._deeper())

        if here.kind == "flip":
            return (
                self._flip(args[0], onward) if is_symbolic(args) else self._deal(here, args, onward)
            )
        count, die = args if here.kind == "pool" else (1, args[0])
        if not isinstance(count, int):
            raise Declined("a pool has a symbolic number of dice")
        description = die.description if isinstance(die, Faces) else self._as_span(count, die)
        if description is None:
            return self._deal(here, args, onward)
        if isinstance(description, Table):
            if here.kind == "pool":
                raise Declined("a pool of dice has symbolic weights")
            return self._loaded(description, onward)
        self._need(lifted(description.count) - 1, "a die has no faces")
        if here.kind == "pool":
            return self._pool(count, description, onward)
        return self._pool(1, description, lambda domain, shown: onward(domain, shown[0]))

    def _deeper(self) -> Self:
        if self.depth >= MOST_DEPTH:
            raise Declined("one round has too many paths to treat symbolically")
        return replace(self, depth=self.depth + 1)

    def _need(self, expr: Expr, cause: str, strict: bool = False) -> None:
        if not operations.nonnegative(self.region, expr, strict):
            raise Fault(cause)

    def _as_span(self, count: int, die: Value) -> Span | None:
        if is_symbolic(die):
            raise Declined("what is rolled is not a die")
        die = plainly(rolled, die)
        if count < 0 or count > LARGEST_POOL:
            return None
        few = comb(count + length(die.faces) - 1, count) <= MOST_OUTCOMES
        return None if self.listing and few else _consecutive(die)

    def _deal(self, here: ir.Draw, args: tuple[Value, ...], onward: Onward) -> Round[Any]:
        try:
            total, outcomes = plainly(LAWS[here.kind], *args)
        except LimitReached as error:
            raise Declined(error.cause) from None
        if len(outcomes) > MOST_OUTCOMES:
            raise Declined("a roll has too many outcomes to treat symbolically")
        return Mix(tuple((sympy.Rational(w, total), onward(self, x)) for x, w in outcomes))

    def _flip(self, chance: Value, onward: Onward) -> Round[Any]:
        chance = lifted(chance)
        for side in (chance, 1 - chance):
            self._need(side, "the chance of a flip is not between 0 and 1")
        return Mix(((1 - chance, onward(self, False)), (chance, onward(self, True))))

    def _loaded(self, table: Table, onward: Onward) -> Round[Any]:
        weights = [lifted(weight) for _, weight in table.pairs]
        for weight in weights:
            self._need(weight, "a face has a negative weight")
        self._need(whole := expand(sum(weights)), "a die has no faces", strict=True)
        return Mix(tuple((lifted(w) / whole, onward(self, face)) for face, w in table.pairs))

    def _pool(self, count: int, span: Span, onward: Onward) -> Round[Any]:
        """An ascending pool: one branch for each way in which its dice can fall into equal runs."""
        if count < 0:
            raise Fault("a pool has a negative number of dice")
        if count > LARGEST_POOL or self.faces + count > MOST_FACES:
            raise Declined("a round rolls too many dice with symbolic faces")
        if not count:
            return onward(self, ())
        size, branches = lifted(span.count), []
        for cuts in (c for breaks in range(count) for c in combinations(range(1, count), breaks)):
            runs = [b - a for a, b in pairwise((0, *cuts, count))]
            ways = factorial(count) // prod(map(factorial, runs))
            branches.append((ways / size ** (count - len(runs)), self._runs(runs, span, onward)))
        return Mix(tuple(branches))

    def _runs(self, runs: list[int], span: Span, onward: Onward) -> Round[Any]:
        """One throw for each run. Throws whose faces do not rise are counted elsewhere."""
        size, step = lifted(span.count), abs(span.step)
        below = lifted(span.first) + (0 if span.step > 0 else (size - 1) * span.step) - step
        faces = [sympy.Symbol(f"face#{self.faces + i}", integer=True) for i in range(len(runs))]
        rising = [Inequality.of(b - a - 1) for a, b in pairwise((0, *faces, size + 1))]
        tree: Round[Any] = Mix(())
        if not (region := self.region.where(*rising)).empty:
            shown = (
                lowered(below + step * f)
                for f, n in zip(faces, runs, strict=True)
                for _ in range(n)
            )
            tree = onward(replace(self, region=region, faces=self.faces + len(runs)), tuple(shown))
        for guard in rising[1:-1]:
            tree = Test(guard, tree, Mix(()))
        for face in reversed(faces):
            tree = Throw(face, size, tree)
        return tree


def _consecutive(die: Die) -> Span | None:
    faces = die.faces
    if isinstance(faces, range):
        return Span(faces.start, length(faces), 1)
    whole = all(type(face) is int for face in faces)
    if whole and die.total == len(faces) > 2 and faces[-1] - faces[0] == len(faces) - 1:
        return Span(faces[0], len(faces), 1)
    return None
