"""A program as one decision tree for each loop: the view that symbolic methods and proofs take.

Assignments are substituted away. A tree's expressions use only the constant parameters, its
stage's `variables`, and the names bound by the `Roll` and `Pick` nodes above them.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from symbolic.core import ir
from symbolic.core.errors import NoAnswer
from symbolic.core.ir import Const, Expr, Op, Var, loop_heads

MOST_NODES = 50_000
MOST_DEPTH = 120
ZERO = Const(0)


@dataclass(frozen=True)
class If:
    test: Expr
    then: Tree
    otherwise: Tree


@dataclass(frozen=True)
class Roll:
    """The `ir.Draw` at `point`. `roll(d(n))` has kind "roll" and args `(Op("d", (n,)),)`."""

    point: int
    name: str
    kind: ir.DrawKind
    args: tuple[Expr, ...]
    then: Tree


@dataclass(frozen=True)
class Pick:
    """The `ir.Choose` at `point`. `state` gives the variables `program.live[point]` there."""

    point: int
    name: str
    options: Expr
    opponent: Expr
    state: tuple[Expr, ...]
    then: Tree


@dataclass(frozen=True)
class Go:
    """Collect `reward`, then enter the stage at `point` with these values of its variables."""

    point: int
    values: tuple[Expr, ...]
    reward: Expr


@dataclass(frozen=True)
class End:
    """The game ends. `payoff` includes what was earned since the top of this tree."""

    payoff: Expr


@dataclass(frozen=True)
class Stuck:
    """An error in the game, if it is ever reached."""

    message: str


Tree = If | Roll | Pick | Go | End | Stuck


@dataclass(frozen=True)
class Stage:
    """Play from `point` to the head of a loop, or to the end of the game.

    The stage at point 0 starts the game, is never entered again, and has no variables: every name
    in it is a parameter. Elsewhere a variable hides the parameter of the same name.
    """

    point: int
    variables: tuple[str, ...]
    tree: Tree


def unfold(program: ir.Program, cuts: frozenset[int] = frozenset()) -> Mapping[int, Stage]:
    """The stages of a program, by point: one for the start, each loop, and each of `cuts`.

    Helpers without loops are written out in place.
    """
    heads = loop_heads(program) | cuts
    stages = {}
    for point in sorted({0} | heads):
        tree = _Unfolder(program.helpers).tree(program, heads, point, {}, ZERO, 0)
        stages[point] = Stage(point, program.live[point] if point else (), tree)
    return stages


def nodes(tree: Tree) -> Iterator[Tree]:
    yield tree
    if isinstance(tree, If | Roll | Pick):
        yield from nodes(tree.then)
    if isinstance(tree, If):
        yield from nodes(tree.otherwise)


class _Unfolder:
    def __init__(self, helpers: Mapping[str, ir.Routine]) -> None:
        self.helpers = helpers
        self.open_helpers: set[str] = set()
        self.size = 0

    def spend(self, depth: int) -> None:
        self.size += 1
        if self.size > MOST_NODES or depth > MOST_DEPTH:
            raise NoAnswer("one round of this game has too many paths to treat symbolically")

    def tree(
        self,
        routine: ir.Routine,
        heads: frozenset[int],
        point: int,
        known: Mapping[str, Expr],
        earned: Expr,
        depth: int,
    ) -> Tree:
        self.spend(depth)
        here = routine.code[point]
        args = tuple(self.inline(ir.substitute(e, known), 0) for e in ir.operands(here))
        if depth and point in heads:
            return Go(point, _values(routine.live[point], known), earned)

        def rest(target: int, reward: Expr = earned, /, **changes: Expr) -> Tree:
            return self.tree(routine, heads, target, {**known, **changes}, reward, depth + 1)

        match here:
            case ir.Assign():
                return rest(here.next, **{here.name: args[0]})
            case ir.Earn():
                return rest(here.next, _plus(earned, args[0]))
            case ir.Branch():
                return If(args[0], rest(here.next), rest(here.otherwise))
            case ir.Return():
                return End(_plus(earned, args[0]))
            case ir.Fail():
                return Stuck(here.message)
        name = f"{here.name.partition('#')[0]}#at{point}"
        then = rest(here.next, **{here.name: Var(name)})
        if isinstance(here, ir.Draw):
            return Roll(point, name, here.kind, args, then)
        return Pick(point, name, args[0], args[1], _values(routine.live[point], known), then)

    def inline(self, expr: Expr, depth: int) -> Expr:
        self.spend(depth)
        parts = tuple(self.inline(child, depth + 1) for child in ir.children(expr))
        match expr:
            case Op(op):
                return Op(op, parts)
            case ir.Each(name):
                return ir.Each(name, *parts)
            case ir.Apply(name):
                return self.call(name, parts) or ir.Apply(name, parts)
        return expr

    def call(self, name: str, args: tuple[Expr, ...]) -> Expr | None:
        helper = self.helpers[name]
        if name in self.open_helpers or loop_heads(helper):
            return None
        self.open_helpers.add(name)
        body = _as_expression(self.tree(helper, frozenset(), 0, {}, ZERO, 0))
        self.open_helpers.remove(name)
        if body is None or any(isinstance(part, ir.Apply) for part in ir.walk(body)):
            return None
        bound = {part.name for part in ir.walk(body) if isinstance(part, ir.Each)}
        if bound & ir.free_names(*args):
            return None
        return ir.substitute(body, dict(zip(helper.parameters, args, strict=True)))


def _as_expression(tree: Tree) -> Expr | None:
    if isinstance(tree, If):
        then, otherwise = _as_expression(tree.then), _as_expression(tree.otherwise)
        return Op("if", (tree.test, then, otherwise)) if then and otherwise else None
    return tree.payoff if isinstance(tree, End) else None


def _values(names: tuple[str, ...], known: Mapping[str, Expr]) -> tuple[Expr, ...]:
    return tuple(known.get(name, Var(name)) for name in names)


def _plus(a: Expr, b: Expr) -> Expr:
    return b if a == ZERO else a if b == ZERO else Op("+", (a, b))
