"""One round of a game as a tree of terms: play from a point to the head of a loop, or to the end.

If a variable there is not a number, such as a word that the player chose, the round goes on to the
first point at which all are. If a flag has been set that ends the game, the round goes on to the
end. The tree follows the program's instructions one by one, so each error is a `Stuck` leaf behind
its test, even one in a value that this path does not use.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeGuard

from symbolic.core import ir
from symbolic.core.ir import loop_heads
from symbolic.core.rounds import Coin, End, Go, Mix, Pick, Round, Stuck, Test, Throw, nodes
from symbolic.kernel.games.expressions import (
    Error,
    Listed,
    Path,
    Scope,
    Sized,
    Symbolic,
    Undecided,
    ascending,
    fixed,
    lift,
    number,
    unsupported,
)
from symbolic.kernel.games.plays import Play, variables_at
from symbolic.kernel.terms import (
    FALSE,
    PROPOSITION,
    TRUE,
    ZERO,
    Term,
    add,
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
    return _Builder(play.program).run(_Place(point, scope))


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
        case Mix():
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
        case Mix():
            raise TypeError("a round over terms has a `Coin` for each outcome")
        case Throw(face, size, then):
            return forall(face, implies(face >= 1, face <= size, always(then, leaf)))
    first, second = always(tree.then, leaf), always(tree.otherwise, leaf)
    if isinstance(tree, Coin):
        return implies(tree.chance > 0, first) & implies(tree.chance < 1, second)
    if isinstance(tree, Test):
        return implies(tree.test, first) & implies(~tree.test, second)
    return first & second


@dataclass(frozen=True)
class _Place:
    """How far a path through the round has come."""

    point: int
    scope: Scope
    earned: tuple[Term, ...] = ()
    throws: int = 0
    depth: int = 0
    looped: bool = False
    peeking: bool = False
    """Whether the path only looks past a loop's head, to see if a flag has ended the game."""


class _Builder:
    def __init__(self, program: ir.Program) -> None:
        self.program = program
        self.heads = loop_heads(program)
        self.size = 0

    def deeper(self, place: _Place, levels: int = 1) -> _Place:
        self.size += 1
        if self.size > MOST_NODES or place.depth + levels > MOST_DEPTH:
            unsupported("a round with so many paths")
        return replace(place, depth=place.depth + levels)

    def run(self, place: _Place, answers: tuple[bool, ...] = ()) -> Round[Term]:
        """The round from an instruction on, given the answers to that instruction's first tests."""
        place = self.deeper(place)
        try:
            return self.execute(place, Path(self.program.helpers, answers))
        except Error:
            return Stuck()
        except Undecided as undecided:
            test = undecided.test
        if place.peeking:
            return Stuck()
        return Test(test, self.run(place, (*answers, True)), self.run(place, (*answers, False)))

    def move(self, place: _Place, point: int, /, **changes: Symbolic) -> Round[Term]:
        scope, looped = {**place.scope, **changes}, place.looped or point in self.heads
        later = replace(place, point=point, scope=scope, looped=looped)
        values = [scope.get(name) for name in self.program.live[point]]
        if place.peeking:
            return Stuck() if point in self.heads else self.run(later)
        for name, flag in zip(self.program.live[point], values, strict=True):
            if point in self.heads and _is_open_flag(flag):
                split = replace(self.deeper(place), scope=scope)
                return Test(flag, *(self.move(split, point, **{name: t}) for t in (TRUE, FALSE)))
        if point in self.heads and any(value in (TRUE, FALSE) for value in values):
            ahead = self.run(replace(later, peeking=True))
            if isinstance(ahead, End):
                return ahead
        if looped and all(isinstance(value, Term) for value in values):
            return Go(point, tuple(map(number, values)), add(*place.earned))
        if place.looped and point in self.heads:
            unsupported("a loop whose variables are not all numbers")
        return self.run(later)

    def execute(self, place: _Place, path: Path) -> Round[Term]:
        here, scope = self.program.code[place.point], place.scope
        match here:
            case ir.Assign():
                return self.move(place, here.next, **{here.name: path.evaluate(here.value, scope)})
            case ir.Earn():
                earned = (*place.earned, number(path.evaluate(here.value, scope)))
                return self.move(replace(place, earned=earned), here.next)
            case ir.Branch():
                taken = path.passes(here.test, scope)
                return self.move(place, here.next if taken else here.otherwise)
            case ir.Return():
                return End(add(*place.earned, number(path.evaluate(here.value, scope))))
            case _ if place.peeking:
                return Stuck()
            case ir.Choose():
                return self.choose(here, place, path)
            case ir.Draw():
                return self.draw(here, place, path)
        return Stuck()

    def choose(self, here: ir.Choose, place: _Place, path: Path) -> Round[Term]:
        options = path.members(here.options, place.scope)
        if path.passes(here.opponent, place.scope):
            unsupported("an opponent")
        path.need(lift(bool(options)))
        place = self.deeper(place, len(options))
        *others, tree = (self.move(place, here.next, **{here.name: each}) for each in options)
        for other in reversed(others):
            tree = Pick(other, tree)
        return tree

    def draw(self, here: ir.Draw, place: _Place, path: Path) -> Round[Term]:
        def go_on(later: _Place, outcome: Symbolic) -> Round[Term]:
            return self.move(later, here.next, **{here.name: outcome})

        if here.kind == "flip":
            chance = number(path.evaluate(here.args[0], place.scope))
            path.need((chance >= 0) & (chance <= 1))
            return Coin(chance, go_on(place, TRUE), go_on(place, FALSE))
        count = fixed(path.evaluate(here.args[0], place.scope)) if here.kind == "pool" else 1
        die = path.evaluate(here.args[-1], place.scope)
        if not isinstance(die, Sized | Listed):
            unsupported("a die that is not written d(…)")
        path.need(lift(count >= 0))
        if count > MOST_DICE:
            unsupported(f"a pool of more than {MOST_DICE} dice")

        def throw(later: _Place, shown: tuple[Symbolic, ...]) -> Round[Term]:
            if len(shown) == count:
                return go_on(later, ascending(shown) if here.kind == "pool" else shown[0])
            if isinstance(die, Sized):
                face = integer(f"{FACE}{later.throws}")
                later = replace(self.deeper(later), throws=later.throws + 1)
                raised = face if die.shift is ZERO else face + die.shift
                return Throw(face, die.size, throw(later, (*shown, raised)))
            later = self.deeper(later, len(die.outcomes))
            return _weighted([(w, throw(later, (*shown, face))) for face, w in die.outcomes])

        return throw(place, ())


def _is_open_flag(value: Symbolic) -> TypeGuard[Term]:
    """Whether this is a truth value that is not yet known. At a loop's head, it is tested."""
    return isinstance(value, Term) and value.sort is PROPOSITION and value not in (TRUE, FALSE)


def _weighted(branches: Sequence[tuple[int, Round[Term]]]) -> Round[Term]:
    total, tree = branches[-1]
    for weight, branch in reversed(branches[:-1]):
        total += weight
        tree = Coin(term(Fraction(weight, total)), branch, tree)
    return tree
