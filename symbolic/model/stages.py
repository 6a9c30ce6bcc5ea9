"""A program as one round for each loop, over its own expressions: what is typeset and exported.

Assignments are substituted away. A round's expressions use only the constant parameters, its
stage's `variables`, and the names bound by the `Roll` and `Choose` nodes above them.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Self

from symbolic.core import ir
from symbolic.core.errors import NoAnswer
from symbolic.core.interpreter import Domain, Place, Scope, Undecided, resume, unfold
from symbolic.core.ir import Const, Expr, Op, Var, loop_heads
from symbolic.core.rounds import Choose, End, Go, Roll, Round, Test

MOST_NODES = 50_000
MOST_DEPTH = 120
ZERO = Const(0)


@dataclass(frozen=True)
class Stage:
    """Play from `point` to the head of a loop, or to the end of the game.

    The stage at point 0 starts the game, is never entered again, and has no variables: every name
    in it is a parameter. Elsewhere a variable hides the parameter of the same name.
    """

    point: int
    variables: tuple[str, ...]
    tree: Round[Expr]


def stages(program: ir.Program, cuts: frozenset[int] = frozenset()) -> Mapping[int, Stage]:
    """The stages of a program, by point: one for the start, each loop, and each of `cuts`.

    Helpers without loops are written out in place.
    """
    heads = loop_heads(program) | cuts
    return {
        point: Stage(
            point,
            program.live[point] if point else (),
            unfold(Place(point, {}, ZERO), _Expressions(program, heads)),
        )
        for point in sorted({0} | heads)
    }


@dataclass(frozen=True)
class _Expressions(Domain):
    """Nothing is worked out, so every test of an instruction forks, and none of an expression."""

    heads: frozenset[int]
    nodes: Iterator[int] = field(default_factory=count)
    depth: int = 0
    open_helpers: frozenset[str] = frozenset()
    answer: bool | None = None
    """That of the test which the present instruction makes."""

    def evaluate(self, expr: Expr, scope: Scope) -> Expr:
        return self._inlined(ir.substitute(expr, scope), 0)

    def passes(self, test: Expr, scope: Scope) -> bool:
        if self.answer is None:
            raise Undecided(self.evaluate(test, scope))
        return self.answer

    def knowing(self, test: Expr, answer: bool) -> Self:
        return replace(self, answer=answer)

    def earn(self, earned: Expr, reward: Expr) -> Expr:
        return reward if earned == ZERO else earned if reward == ZERO else Op("+", (earned, reward))

    def tick(self) -> None:
        """An instruction is counted on arrival."""

    def arrive(self, place: Place) -> Round[Expr] | Self:
        self._count(self.depth + 1)
        if place.point not in self.heads:
            return replace(self, depth=self.depth + 1, answer=None)
        names = self.program.live[place.point]
        return Go(place.point, tuple(place.scope.get(n, Var(n)) for n in names), place.earned)

    def branch(self, here: ir.Draw | ir.Choose, place: Place) -> Round[Expr]:
        args = tuple(self.evaluate(operand, place.scope) for operand in ir.operands(here))
        name = f"{here.name.partition('#')[0]}#at{place.point}"
        then = resume(here, place, Var(name), self)
        if isinstance(here, ir.Draw):
            return Roll(name, here.kind, args, then)
        return Choose(name, args[0], args[1], then)

    def call(self, name: str, args: Sequence[Expr]) -> Expr:
        """The helper written out, if it has no loop, cannot fail and captures no name."""
        helper, called = self.program.helpers[name], ir.Apply(name, tuple(args))
        if name in self.open_helpers or loop_heads(helper):
            return called
        routine = replace(self.program, code=helper.code, live=helper.live)
        inner = _Expressions(routine, frozenset(), self.nodes, 0, self.open_helpers | {name})
        body = _as_expression(unfold(Place(0, {}, ZERO), inner))
        if body is None or any(isinstance(part, ir.Apply) for part in ir.walk(body)):
            return called
        bound = {part.name for part in ir.walk(body) if isinstance(part, ir.Each)}
        if bound & ir.free_names(*args):
            return called
        return ir.substitute(body, dict(zip(helper.parameters, args, strict=True)))

    def _inlined(self, expr: Expr, depth: int) -> Expr:
        self._count(depth)
        parts = tuple(self._inlined(child, depth + 1) for child in ir.children(expr))
        match expr:
            case Op(op):
                return Op(op, parts)
            case ir.Each(name):
                return ir.Each(name, *parts)
            case ir.Apply(name):
                return self.call(name, parts)
        return expr

    def _count(self, depth: int) -> None:
        if next(self.nodes) >= MOST_NODES or depth > MOST_DEPTH:
            raise NoAnswer("one round of this game has too many paths to treat symbolically")


def _as_expression(tree: Round[Expr]) -> Expr | None:
    if isinstance(tree, Test):
        then, otherwise = _as_expression(tree.then), _as_expression(tree.otherwise)
        return Op("if", (tree.test, then, otherwise)) if then and otherwise else None
    return tree.payoff if isinstance(tree, End) else None
