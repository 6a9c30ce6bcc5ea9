"""Python's expressions over terms, along one path through a round of a game.

A value is a number, a proposition (for a bool), a string, None, a tuple of values or a die. Where
the result depends on a test, the evaluator asks its path, and the caller follows both answers.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any, NoReturn

from symbolic.core import ir
from symbolic.core.budget import spend
from symbolic.core.dice import Die
from symbolic.core.errors import BadInput, NoAnswer
from symbolic.core.ir import loop_heads
from symbolic.core.values import Table, Unset, length
from symbolic.core.values import ascending as in_order
from symbolic.kernel import terms
from symbolic.kernel.algebra import constant
from symbolic.kernel.terms import FALSE, INTEGER, PROPOSITION, TRUE, Term, equal, if_else, nonzero
from symbolic.model.codegen import Evaluator

Symbolic = Any
Scope = Mapping[str, Symbolic]

MOST_ITEMS = 100
MOST_CALLS = 10


class Undecided(Exception):
    """The path does not say whether this test holds."""

    def __init__(self, test: Term) -> None:
        self.test = test


class Error(Exception):
    """On this path the game fails."""


@dataclass(frozen=True)
class Sized:
    """The fair die with the faces 1 to `size`, each raised by `shift`."""

    size: Term
    shift: Term = terms.ZERO


@dataclass(frozen=True)
class Span:
    """A range whose ends are integer terms."""

    start: Term
    stop: Term
    step: int = 1


@dataclass(frozen=True)
class Listed:
    """A die by its faces, each with a positive weight."""

    outcomes: tuple[tuple[Symbolic, int], ...]


def unsupported(what: str) -> NoReturn:
    raise NoAnswer(f"the kernel cannot reason symbolically about {what}")


def lift(value: ir.Value) -> Symbolic:
    """A constant of the game as a symbolic value."""
    if isinstance(value, bool):
        return TRUE if value else FALSE
    if isinstance(value, int | Fraction):
        return terms.term(value)
    if isinstance(value, Die) and not value.uneven:
        return Sized(lift(value.total), lift(value.faces[0] - 1))
    if isinstance(value, Die):
        return Listed(tuple(zip(lift_all(value.faces), value.weights, strict=True)))
    if isinstance(value, range):
        return Span(lift(value.start), lift(value.stop), value.step)
    return lift_all(value) if isinstance(value, tuple) else value


def lift_all(values: Sequence[ir.Value]) -> tuple[Symbolic, ...]:
    if length(values) > MOST_ITEMS:
        unsupported(f"more than {MOST_ITEMS} items")
    return tuple(map(lift, values))


def number(value: Symbolic) -> Term:
    if not isinstance(value, Term):
        unsupported(f"a {type(value).__name__} in place of a number")
    return if_else(value, 1, 0) if value.sort is PROPOSITION else value


def whole(value: Symbolic) -> Term:
    if not isinstance(value, Term) or value.sort is not INTEGER:
        unsupported("a size, an index or an exponent that is not plainly an integer")
    return value


def fixed(value: Symbolic) -> int:
    known = constant(whole(value))
    if known is None:
        unsupported("a count that is not fixed")
    return int(known)


def items(value: Symbolic) -> tuple[Symbolic, ...]:
    if isinstance(value, Span):
        return lift_all(range(fixed(value.start), fixed(value.stop), value.step))
    if not isinstance(value, tuple):
        unsupported(f"a {type(value).__name__} in place of a sequence")
    return value


def truth(value: Symbolic) -> Term:
    if isinstance(value, Term) and value.sort is PROPOSITION:
        return value
    return nonzero(number(value))


def same(left: Symbolic, right: Symbolic) -> Term:
    if not all(isinstance(side, Term | str | None) for side in (left, right)):
        unsupported("the equality of two collections")
    if isinstance(left, Term) and isinstance(right, Term):
        return equal(number(left), number(right))
    return TRUE if left == right else FALSE


def among(value: Symbolic, members: Iterable[Symbolic]) -> Term:
    tests = [test for member in members if (test := same(value, member)) is not FALSE]
    return TRUE if TRUE in tests else terms.any_of(*tests)


def negate(test: Term) -> Term:
    return FALSE if test is TRUE else TRUE if test is FALSE else ~test


def least(left: Term, right: Term) -> Term:
    return if_else(left <= right, left, right)


def greatest(left: Term, right: Term) -> Term:
    return if_else(left <= right, right, left)


def size_of(value: Term) -> Term:
    return if_else(value < 0, -value, value)


def ascending(values: Sequence[Symbolic]) -> tuple[Symbolic, ...]:
    """Words in order, or numbers in order by insertion."""
    if all(isinstance(value, str) for value in values):
        return tuple(sorted(values))
    done: list[Term] = []
    for new in map(number, values):
        for place, old in enumerate(done):
            done[place], new = least(old, new), greatest(old, new)
        done.append(new)
    return tuple(done)


ARITHMETIC: Mapping[str, Callable[..., Term]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "neg": operator.neg,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "abs": size_of,
    "floor": terms.floor,
}
DIVISIONS: Mapping[str, Callable[[Term, Term], Term]] = {
    "/": operator.truediv,
    "//": lambda top, bottom: terms.floor(top / bottom),
    "%": lambda top, bottom: top - bottom * terms.floor(top / bottom),
}


class Path:
    """Evaluates expressions, given the answers to the tests that they meet, in order."""

    def __init__(self, helpers: Mapping[str, ir.Routine], answers: Iterable[bool]) -> None:
        self.helpers = helpers
        self.answers = iter(answers)
        self.calls = 0

    def holds(self, test: Term) -> bool:
        answer = test is TRUE if test in (TRUE, FALSE) else next(self.answers, None)
        if answer is None:
            raise Undecided(test)
        return answer

    def need(self, test: Term) -> None:
        if not self.holds(test):
            raise Error

    def evaluate(self, expr: ir.Expr, scope: Scope) -> Symbolic:
        spend("proof", 1)
        match expr:
            case ir.Const(value):
                return lift(value)
            case ir.Var(name):
                self.need(lift(name in scope and not isinstance(scope[name], Unset)))
                return scope[name]
            case _ if not ir.free_names(expr):
                try:
                    return lift(Evaluator(self.helpers).evaluate(expr, {}))
                except BadInput:
                    raise Error from None
            case ir.Apply(name, args):
                return self.call(self.helpers[name], [self.evaluate(arg, scope) for arg in args])
            case ir.Each(name, source, test, item):
                scopes = ({**scope, name: each} for each in items(self.evaluate(source, scope)))
                return tuple(self.evaluate(item, s) for s in scopes if self.passes(test, s))
            case ir.Op("if", (test, then, otherwise)):
                return self.evaluate(then if self.passes(test, scope) else otherwise, scope)
            case ir.Op("and" | "or" as op, args):
                for arg in args[:-1]:
                    result = self.evaluate(arg, scope)
                    if (held := self.holds(truth(result))) == (op == "or"):
                        return lift(held) if result.sort is PROPOSITION else result
                return self.evaluate(args[-1], scope)
            case ir.Op("in", (item, collection)):
                return among(self.evaluate(item, scope), self.members(collection, scope))
            case ir.Op("option", (item, collection)):
                option = self.evaluate(item, scope)
                self.need(among(option, self.members(collection, scope)))
                return option
        return self.operate(expr.op, [self.evaluate(arg, scope) for arg in expr.args])

    def passes(self, test: ir.Expr, scope: Scope) -> bool:
        return self.holds(truth(self.evaluate(test, scope)))

    def members(self, expr: ir.Expr, scope: Scope) -> tuple[Symbolic, ...]:
        """What a collection holds, where neither order nor repeats matter."""
        if isinstance(expr, ir.Op) and expr.op == "{}":
            expr = ir.Op("()", expr.args)
        found = self.evaluate(expr, scope)
        return items(lift(tuple(in_order(found))) if type(found) is frozenset else found)

    def call(self, helper: ir.Routine, args: list[Symbolic]) -> Symbolic:
        self.calls += 1
        if self.calls > MOST_CALLS or loop_heads(helper):
            unsupported(f"the loop or the recursion in `{helper.name}`")
        scope, here = dict(zip(helper.parameters, args, strict=True)), helper.code[0]
        while isinstance(here, ir.Assign | ir.Branch):
            if isinstance(here, ir.Assign):
                scope[here.name] = self.evaluate(here.value, scope)
            taken = isinstance(here, ir.Assign) or self.passes(here.test, scope)
            here = helper.code[ir.successors(here)[not taken]]
        if not isinstance(here, ir.Return):
            raise Error
        result = self.evaluate(here.value, scope)
        self.calls -= 1
        return result

    def operate(self, op: str, args: list[Symbolic]) -> Symbolic:
        match op, args:
            case _ if op in ARITHMETIC:
                return ARITHMETIC[op](*map(number, args))
            case _, [top, bottom] if op in DIVISIONS:
                self.need(nonzero(number(bottom)))
                return DIVISIONS[op](number(top), number(bottom))
            case "**", [base, exponent]:
                if not terms.is_natural(whole(exponent)):
                    self.need((exponent >= 0) | nonzero(number(base)))
                return number(base) ** exponent
            case "==", [left, right]:
                return same(left, right)
            case "!=", [left, right]:
                return negate(same(left, right))
            case "not", [value]:
                return negate(truth(value))
            case "bool", [value]:
                return truth(value)
            case "d", [Term() as size]:
                self.need(whole(size) >= 1)
                return Sized(size)
            case "d", [Span(low, high, 1)]:
                self.need(low < high)
                return Sized(high - low, low - 1)
            case "d", [tuple(faces)] if faces:
                return Listed(tuple((face, 1) for face in faces))
        return self.collect(op, args)

    def collect(self, op: str, args: list[Symbolic]) -> Symbolic:
        match op, args:
            case "()" | "[]", _:
                return tuple(args)
            case "range", [stop]:
                return Span(terms.ZERO, whole(stop))
            case "range", [start, stop, *step]:
                stride = fixed(step[0]) if step else 1
                self.need(lift(stride != 0))
                return Span(whole(start), whole(stop), stride)
            case "min" | "max", [_, *more]:
                values = args if more else items(args[0])
                self.need(lift(bool(values)))
                return reduce(least if op == "min" else greatest, map(number, values))
            case "sum", [values]:
                return terms.add(*map(number, items(values)))
            case "len", [values]:
                return lift(len(items(values)))
            case "sorted", [values]:
                return ascending(items(values))
            case "any" | "all", [values]:
                return (terms.any_of if op == "any" else terms.all_of)(*map(truth, items(values)))
            case ".count", [values, wanted]:
                return terms.add(*(number(same(each, wanted)) for each in items(values)))
            case "unpack", [values, count, starred] if starred is FALSE:
                self.need(lift(len(items(values)) == fixed(count)))
                return values
            case "index", [Table(pairs, False), key]:
                return self.look_up(lift(pairs), key)
            case "index", [values, place]:
                listed = items(values)
                places = range(-len(listed), len(listed))
                return self.look_up([(lift(each), listed[each]) for each in places], whole(place))
        unsupported(f"`{op}`")

    def look_up(self, pairs: Iterable[tuple[Symbolic, Symbolic]], wanted: Symbolic) -> Symbolic:
        for key, value in pairs:
            test = same(wanted, key)
            plain = test.op == "=" and all(side.op == "number" for side in test.args)
            if wanted is key if plain else self.holds(test):
                return value
        raise Error
