"""One round of a game as a tree of terms: play from a point to the head of a loop, or to the end.

If a variable there is not a number, such as a word that the player chose, the round goes on to the
first point at which all are. If a flag has been set that ends the game, the round goes on to the
end. The tree follows the program's instructions one by one, so each error is a `Stuck` leaf behind
its test, even one in a value that this path does not use.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self, TypeGuard

from symbolic.core import ir
from symbolic.core.interpreter import Fault, Place, enter, resume, unfold
from symbolic.core.ir import loop_heads
from symbolic.core.rounds import (
    Choose,
    Coin,
    End,
    Go,
    Mix,
    Pick,
    Roll,
    Round,
    Stuck,
    Test,
    Throw,
    nodes,
)
from symbolic.kernel.games.expressions import (
    Listed,
    Sized,
    Symbolic,
    Terms,
    ascending,
    fixed,
    lift,
    number,
    truth,
    unsupported,
)
from symbolic.kernel.games.plays import Play, variables_at
from symbolic.kernel.terms import (
    FALSE,
    PROPOSITION,
    TRUE,
    ZERO,
    Term,
    forall,
    if_else,
    implies,
    integer,
    sum_over,
    term,
)
from symbolic.kernel.theorem import require

MOST_NODES = 5_000
MOST_DEPTH = 80
MOST_DICE = 5
FACE = "face#"
"""The start of the name of each variable that a `Throw` binds."""


Leaf = Callable[[Go[Term] | End[Term]], Term]


def round_at(play: Play, point: int, values: Sequence[Term]) -> Round[Term]:
    """The round that starts at this point, with these values of its variables."""
    names = variables_at(play.program, point)
    require(len(names) == len(values), "point {} has the variables {}", point, names)
    require_no_faces(*play.arguments.values(), *values)
    defaults = {name: lift(value) for name, value in play.program.defaults.items()}
    scope = {**defaults, **play.arguments, **dict(zip(names, values, strict=True))}
    path = _Path(play.program, heads=loop_heads(play.program), size=itertools.count(1))
    return unfold(Place(point, scope, ()), path.deeper())


def require_no_faces(*parts: Term) -> None:
    """A `Throw` must not capture a variable of the terms that are put beneath it."""
    names = [each.data[0] for part in parts for each in part.free]
    require(not any(name.startswith(FACE) for name in names), "`{}` starts a reserved name", FACE)


def count_picks(tree: Round[Term]) -> int:
    return sum(isinstance(node, Pick) for node in nodes(tree))


def decided(tree: Round[Term], choices: Iterator[Term]) -> Round[Term]:
    """The round in which each `Pick` has become a test of the next of these propositions."""
    if isinstance(tree, Pick):
        tree = Test(next(choices), tree.then, tree.otherwise)
    if isinstance(tree, Test | Coin):
        then = decided(tree.then, choices)
        return replace(tree, then=then, otherwise=decided(tree.otherwise, choices))
    return replace(tree, then=decided(tree.then, choices)) if isinstance(tree, Throw) else tree


def mean(tree: Round[Term], leaf: Leaf) -> Term:
    """The mean of `leaf` over the round, when each choice makes it as large as it can be."""
    match tree:
        case Stuck():
            return ZERO
        case Go() | End():
            return leaf(tree)
        case Mix() | Roll() | Choose():
            raise TypeError("a round over terms has a `Coin` for each outcome")
        case Throw(face, size, then):
            return sum_over(face, 1, size, mean(then, leaf)) / size
    first, second = mean(tree.then, leaf), mean(tree.otherwise, leaf)
    if isinstance(tree, Coin):
        return tree.chance * first + (1 - tree.chance) * second
    if isinstance(tree, Test):
        return if_else(tree.test, first, second)
    return if_else(first <= second, second, first)


def always(tree: Round[Term], leaf: Leaf) -> Term:
    """The proposition that no play of the round fails, and that `leaf` holds wherever it ends."""
    match tree:
        case Stuck():
            return FALSE
        case Go() | End():
            return leaf(tree)
        case Mix() | Roll() | Choose():
            raise TypeError("a round over terms has a `Coin` for each outcome")
        case Throw(face, size, then):
            return forall(face, implies(face >= 1, face <= size, always(then, leaf)))
    first, second = always(tree.then, leaf), always(tree.otherwise, leaf)
    if isinstance(tree, Coin):
        return implies(tree.chance > 0, first) & implies(tree.chance < 1, second)
    if isinstance(tree, Test):
        return implies(tree.test, first) & implies(~tree.test, second)
    return first & second


@dataclass(frozen=True, kw_only=True)
class _Path(Terms):
    """How far a path through the round has come."""

    heads: frozenset[int]
    size: Iterator[int]
    """Counts the nodes of the whole round."""
    throws: int = 0
    depth: int = 0
    looped: bool = False
    peeking: bool = False
    """Whether the path only looks past a loop's head, to see if a flag has ended the game."""

    def deeper(self, levels: int = 1, **changes: Any) -> Self:
        if next(self.size) > MOST_NODES or self.depth + levels > MOST_DEPTH:
            unsupported("a round with so many paths")
        return replace(self, **{"answers": (), "depth": self.depth + levels, **changes})

    def truth(self, value: Symbolic) -> bool:
        if self.peeking and truth(value) not in (TRUE, FALSE):
            raise Fault("the flag alone does not end the game")
        return super().truth(value)

    def knowing(self, test: Term, answer: bool) -> Self:
        return self.deeper(answers=(*self.answers, answer))

    def arrive(self, place: Place) -> Round[Term] | Self:
        at_head, names = place.point in self.heads, self.program.live[place.point]
        values, looped = [place.scope[name] for name in names], self.looped or at_head
        if self.peeking:
            return Stuck() if at_head else self.deeper()
        for name, flag in zip(names, values, strict=True):
            if at_head and _is_open_flag(flag):
                path = self.deeper()
                sides = (replace(place, scope={**place.scope, name: t}) for t in (TRUE, FALSE))
                return Test(flag, *(enter(side, path) for side in sides))
        if at_head and any(value in (TRUE, FALSE) for value in values):
            ahead = unfold(place, self.deeper(peeking=True))
            if isinstance(ahead, End):
                return ahead
        if looped and all(isinstance(value, Term) for value in values):
            return Go(place.point, tuple(map(number, values)), self.total(place.earned))
        if self.looped and at_head:
            unsupported("a loop whose variables are not all numbers")
        return self.deeper(looped=looped)

    def branch(self, here: ir.Draw | ir.Choose, place: Place) -> Round[Term]:
        if self.peeking:
            return Stuck()
        return self.draw(here, place) if isinstance(here, ir.Draw) else self.choose(here, place)

    def choose(self, here: ir.Choose, place: Place) -> Round[Term]:
        options = self.unordered(here.options, place.scope)
        if self.passes(here.opponent, place.scope):
            unsupported("an opponent")
        self.need(lift(bool(options)))
        path = self.deeper(len(options))
        *others, tree = (resume(here, place, option, path) for option in options)
        for other in reversed(others):
            tree = Pick(other, tree)
        return tree

    def draw(self, here: ir.Draw, place: Place) -> Round[Term]:
        if here.kind == "flip":
            chance = number(self.evaluate(here.args[0], place.scope))
            self.need((chance >= 0) & (chance <= 1))
            return Coin(chance, resume(here, place, TRUE, self), resume(here, place, FALSE, self))
        count = fixed(self.evaluate(here.args[0], place.scope)) if here.kind == "pool" else 1
        die = self.evaluate(here.args[-1], place.scope)
        if not isinstance(die, Sized | Listed):
            unsupported("a die that is not written d(…)")
        self.need(lift(count >= 0))
        if count > MOST_DICE:
            unsupported(f"a pool of more than {MOST_DICE} dice")

        def throw(path: _Path, shown: tuple[Symbolic, ...]) -> Round[Term]:
            if len(shown) == count:
                outcome = ascending(shown) if here.kind == "pool" else shown[0]
                return resume(here, place, outcome, path)
            if isinstance(die, Sized):
                face = integer(f"{FACE}{path.throws}")
                path = path.deeper(throws=path.throws + 1)
                raised = face if die.shift is ZERO else face + die.shift
                return Throw(face, die.size, throw(path, (*shown, raised)))
            path = path.deeper(len(die.outcomes))
            return _weighted([(w, throw(path, (*shown, face))) for face, w in die.outcomes])

        return throw(self, ())


def _is_open_flag(value: Symbolic) -> TypeGuard[Term]:
    """Whether this is a truth value that is not yet known. At a loop's head, it is tested."""
    return isinstance(value, Term) and value.sort is PROPOSITION and value not in (TRUE, FALSE)


def _weighted(branches: Sequence[tuple[int, Round[Term]]]) -> Round[Term]:
    total, tree = branches[-1]
    for weight, branch in reversed(branches[:-1]):
        total += weight
        tree = Coin(term(Fraction(weight, total)), branch, tree)
    return tree
