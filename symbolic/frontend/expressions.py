"""Python expressions to IR. Rolls and choices are lifted out, in Python's order of evaluation."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import reduce
from typing import Protocol

from symbolic.core import ir
from symbolic.core.ir import Const, Expr, Op, Var
from symbolic.frontend.builder import NOTHING, Builder
from symbolic.frontend.script import assigned_names
from symbolic.frontend.syntax import refuse
from symbolic.frontend.vocabulary import unsupported

OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.BitOr: "|",
    ast.BitAnd: "&",
    ast.BitXor: "^",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.USub: "neg",
    ast.Invert: "~",
    ast.Not: "not",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Is: "==",
    ast.IsNot: "!=",
    ast.In: "in",
}
_BRACKETS = {ast.Tuple: "()", ast.List: "[]", ast.Set: "{}"}


class Context(Protocol):
    """What expressions need from the function around them."""

    out: Builder
    scope: dict[str, Expr]

    def has_effect(self, node: ast.AST) -> bool: ...
    def constant(self, node: ast.Name) -> Expr: ...
    def call(self, node: ast.Call, into: str | None) -> Expr: ...
    def variable(self, node: ast.Name) -> str: ...
    def for_each(self, loop: ast.comprehension, body: Callable[[int], None]) -> None: ...


def writes(node: ast.AST) -> bool:
    """Whether evaluating `node` can change a variable."""
    return any(
        isinstance(part, ast.NamedExpr) or (isinstance(part, ast.Attribute) and part.attr == "pop")
        for part in ast.walk(node)
    )


class Expressions:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.out = context.out

    def value(self, node: ast.expr, into: str | None = None) -> Expr:
        """A pure expression for `node`, once the instructions for its effects are written.

        A roll or a choice that is the whole of `node` may put its result straight `into` a name.
        """
        match node:
            case ast.Constant(value) if value is None or isinstance(value, int | Fraction | str):
                return Const(value)
            case ast.Constant():
                refuse(node, "only rational numbers, text, True, False and None can be written")
            case ast.Name(name):
                return self.context.scope.get(name) or self.context.constant(node)
            case ast.UnaryOp(ast.UAdd(), operand):
                return Op("+", (Const(0), self.value(operand)))
            case ast.UnaryOp(ast.USub(), ast.Constant(size)) if isinstance(size, int | Fraction):
                return Const(-size)
            case ast.UnaryOp(op, operand):
                return Op(OPERATORS[type(op)], (self.value(operand),))
            case ast.BinOp(left, op, right) if type(op) in OPERATORS:
                return Op(OPERATORS[type(op)], self.values([left, right]))
            case ast.Compare():
                return self.comparison(node)
            case ast.BoolOp():
                return self.logic(node)
            case ast.IfExp():
                return self.conditional(node)
            case ast.NamedExpr(target, value):
                name = self.context.variable(target)
                self.assign(name, value)
                return Var(name)
            case ast.Call():
                return self.context.call(node, into)
        return self.collection(node)

    def collection(self, node: ast.expr) -> Expr:
        match node:
            case ast.Subscript(source, ast.Slice(start, stop, step)):
                ends = [end or ast.Constant(None) for end in (start, stop, step)]
                return Op("slice", self.values([source, *ends]))
            case ast.Subscript(source, key):
                return Op("index", self.values([source, key]))
            case ast.Tuple() | ast.List() | ast.Set():
                return self.display(node)
            case ast.Dict(keys, values) if all(keys):
                pairs: list[ast.expr] = [
                    ast.Tuple([key, value]) for key, value in zip(keys, values, strict=True) if key
                ]
                return Op("dict", (Op("()", self.values(pairs)),))
            case ast.GeneratorExp(item, loops) if self.rolls_inside(item, loops):
                cure = "Write a list in square brackets, or roll inside a `for` loop."
                refuse(node, "it is unclear when this generator rolls or chooses", cure)
            case ast.ListComp() | ast.GeneratorExp():
                return self.listed(node.elt, node.generators)
            case ast.SetComp():
                return Op("set", (self.listed(node.elt, node.generators),))
            case ast.DictComp(key, value, loops):
                return Op("dict", (self.listed(ast.Tuple([key, value]), loops),))
        refuse(node, *unsupported(node))

    def values(self, nodes: Sequence[ast.expr]) -> tuple[Expr, ...]:
        """Operands from left to right, each saved if a later one could disturb it.

        One made only of earlier rolls is saved too, so that a state holds `a + b`, not both.
        """
        found = []
        for position, node in enumerate(nodes):
            value = self.value(node)
            later = nodes[position + 1 :]
            if ir.free_names(value) and any(map(self.context.has_effect, later)):
                only_rolls = all("#" in name for name in ir.free_names(value))
                if any(map(writes, later)) or (only_rolls and not isinstance(value, Var)):
                    value = self.out.held(value)
            found.append(value)
        return tuple(found)

    def assign(self, name: str, node: ast.expr) -> None:
        if isinstance(node, ast.IfExp) and self.context.has_effect(node):
            self.either(
                node.test,
                lambda: self.assign(name, node.body),
                lambda: self.assign(name, node.orelse),
            )
        elif (value := self.value(node, name)) != Var(name):
            self.out.assign(name, value)

    def either(
        self, test: ast.expr, then: Callable[[], None], otherwise: Callable[[], None]
    ) -> None:
        yes, no, after = self.out.label(), self.out.label(), self.out.label()
        self.branch(test, yes, no)
        self.out.place(yes)
        then()
        self.out.jump(after)
        self.out.place(no)
        otherwise()
        self.out.place(after)

    def branch(self, test: ast.expr, yes: int, no: int) -> None:
        match test:
            case ast.UnaryOp(ast.Not(), operand) if self.context.has_effect(test):
                self.branch(operand, no, yes)
            case ast.BoolOp(op, [*firsts, last]) if self.context.has_effect(test):
                for operand in firsts:
                    onward = self.out.label()
                    targets = (onward, no) if isinstance(op, ast.And) else (yes, onward)
                    self.branch(operand, *targets)
                    self.out.place(onward)
                self.branch(last, yes, no)
            case _:
                self.out.branch(self.value(test), yes, no)

    def conditional(self, node: ast.IfExp) -> Expr:
        if not any(map(self.context.has_effect, (node.body, node.orelse))):
            return Op("if", tuple(map(self.value, (node.test, node.body, node.orelse))))
        name = self.out.fresh("value")
        self.assign(name, node)
        return Var(name)

    def logic(self, node: ast.BoolOp) -> Expr:
        word = "and" if isinstance(node.op, ast.And) else "or"
        lazy = any(map(self.context.has_effect, node.values[1:]))
        return self.short_circuit(word, map(self.value, node.values), lazy)

    def short_circuit(self, word: str, operands: Iterator[Expr], lazy: bool) -> Expr:
        """`and` or `or`. If `lazy`, each operand's instructions run only when it is needed."""
        if not lazy:
            return reduce(lambda a, b: Op(word, (a, b)), operands)
        name, after = self.out.fresh("value"), self.out.label()
        for operand in operands:
            self.out.assign(name, operand)
            onward = self.out.label()
            self.out.branch(Var(name), *((onward, after) if word == "and" else (after, onward)))
            self.out.place(onward)
        self.out.place(after)
        return Var(name)

    def comparison(self, node: ast.Compare) -> Expr:
        def links() -> Iterator[Expr]:
            left = self.value(node.left)
            for op, operand in zip(node.ops, node.comparators, strict=True):
                singleton = isinstance(operand, ast.Constant) and (
                    operand.value is None or isinstance(operand.value, bool)
                )
                if isinstance(op, ast.Is | ast.IsNot) and not singleton:
                    refuse(node, "`is` works only with None, True and False", "Write == or !=.")
                left = self.out.held(left) if writes(operand) else left
                right = self.value(operand)
                if isinstance(op, ast.NotIn):
                    yield Op("not", (Op("in", (left, right)),))
                else:
                    yield Op(OPERATORS[type(op)], (left, right))
                left = right

        lazy = any(map(self.context.has_effect, node.comparators[1:]))
        return self.short_circuit("and", links(), lazy)

    def display(self, node: ast.Tuple | ast.List | ast.Set) -> Expr:
        if not any(isinstance(part, ast.Starred) for part in node.elts):
            return Op(_BRACKETS[type(node)], self.values(node.elts))
        runs = [p.value if isinstance(p, ast.Starred) else ast.Tuple([p]) for p in node.elts]
        return Op(type(node).__name__.lower(), (Op("chain", self.values(runs)),))

    @contextmanager
    def binding(self, names: dict[str, Expr]) -> Iterator[None]:
        outer = self.context.scope
        self.context.scope = outer | names
        yield
        self.context.scope = outer

    def rolls_inside(self, item: ast.expr, loops: list[ast.comprehension]) -> bool:
        """Whether a comprehension has an effect anywhere but in its outermost source."""
        return any(map(self.context.has_effect, [item, *loops[0].ifs, *loops[1:]]))

    def listed(self, item: ast.expr, loops: list[ast.comprehension]) -> Expr:
        if self.rolls_inside(item, loops):
            return self.folded(item, loops, Op("[]", ()), ".append")
        loop, name = loops[0], self.out.fresh("item")
        source = self.value(loop.iter)
        with self.binding(_pattern(loop.target, Var(name))):
            tests = map(self.value, loop.ifs or [ast.Constant(True)])
            test = self.short_circuit("and", tests, lazy=False)
            if len(loops) == 1:
                return ir.Each(name, source, test, self.value(item))
            return Op("flatten", (ir.Each(name, source, test, self.listed(item, loops[1:])),))

    def folded(self, item: ast.expr, loops: list[ast.comprehension], start: Expr, op: str) -> Expr:
        """A comprehension with effects, as a loop that folds each item into one variable."""
        name = self.out.fresh("sum" if op == "+" else "items")
        self.out.assign(name, start)
        self.nest(loops, lambda: self.out.assign(name, Op(op, (Var(name), self.value(item)))))
        return Var(name)

    def searched(self, node: ast.GeneratorExp, wanted: bool) -> Expr:
        """`any` (or `all`) with effects: it stops at the first item that is `wanted`."""
        name, after = self.out.fresh("found"), self.out.label()

        def look() -> None:
            hit, onward = self.out.label(), self.out.label()
            self.branch(node.elt, *((hit, onward) if wanted else (onward, hit)))
            self.out.place(hit)
            self.out.assign(name, Const(wanted))
            self.out.jump(after)
            self.out.place(onward)

        self.nest(node.generators, look)
        self.out.assign(name, Const(not wanted))
        self.out.place(after)
        return Var(name)

    def nest(self, loops: list[ast.comprehension], innermost: Callable[[], None]) -> None:
        if not loops:
            innermost()
            return

        def body(skip: int) -> None:
            for test in loops[0].ifs:
                onward = self.out.label()
                self.branch(test, onward, skip)
                self.out.place(onward)
            self.nest(loops[1:], innermost)

        self.context.for_each(loops[0], body)

    def own_names(self, target: ast.expr) -> dict[str, Expr]:
        """New variables for a comprehension's target, which hide those of the function."""
        return {name: Var(self.out.fresh(name)) for name in sorted(assigned_names(target))}


def unpacked(target: ast.Tuple | ast.List, value: Expr) -> tuple[Expr, list[tuple[ast.expr, Expr]]]:
    """The check that `value` has the shape of `target`, and the part of it for each name."""
    stars = [i for i, part in enumerate(target.elts) if isinstance(part, ast.Starred)]
    if len(stars) > 1:
        refuse(target, "only one name in an assignment can have a star")
    count = len(target.elts)
    parts: list[tuple[ast.expr, Expr]] = []
    for position, part in enumerate(target.elts):
        if isinstance(part, ast.Starred):
            stop = Const(position - count + 1 or None)
            rest = Op("slice", (value, Const(position), stop, NOTHING))
            parts.append((part.value, Op("list", (rest,))))
        else:
            from_end = bool(stars) and position > stars[0]
            parts.append((part, Op("index", (value, Const(position - count * from_end)))))
    return Op("unpack", (value, Const(count - len(stars)), Const(bool(stars)))), parts


def _pattern(target: ast.expr, value: Expr) -> dict[str, Expr]:
    if isinstance(target, ast.Name):
        return {target.id: value}
    if not isinstance(target, ast.Tuple | ast.List):
        refuse(target, "a comprehension can only assign to names")
    parts = unpacked(target, unpacked(target, value)[0])[1]
    return {name: found for pair in parts for name, found in _pattern(*pair).items()}
