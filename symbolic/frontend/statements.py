"""The statements of one function to IR."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import Protocol

from symbolic.core import ir
from symbolic.core.ir import Const, Expr, Op, Var
from symbolic.core.operations import CHANGES
from symbolic.frontend import calls
from symbolic.frontend.builder import KEPT, NOTHING, Builder
from symbolic.frontend.expressions import OPERATORS, Expressions, unpacked
from symbolic.frontend.script import assigned_names
from symbolic.frontend.syntax import refuse
from symbolic.frontend.vocabulary import unsupported

Body = Callable[[int], None]
"""Writes a loop's body, given the label that `continue` jumps to."""


class Surroundings(Protocol):
    """What a function needs from the rest of its file."""

    def has_effect(self, node: ast.AST) -> bool: ...
    def constant(self, node: ast.Name) -> Expr: ...
    def helper_call(self, caller: Function, node: ast.Call, name: str) -> Expr: ...


class Function:
    """Writes one function's instructions. `finish` says what a `return` does with its value."""

    def __init__(
        self,
        file: Surroundings,
        out: Builder,
        scope: dict[str, Expr],
        finish: Callable[[Expr], None],
        body: Sequence[ast.stmt] = (),
    ) -> None:
        self.file = file
        self.out = out
        self.scope = scope
        self.finish = finish
        self.body = body
        self.lower = Expressions(self)
        self.loops: list[tuple[int, int]] = []

    def has_effect(self, node: ast.AST) -> bool:
        return self.file.has_effect(node)

    def constant(self, node: ast.Name) -> Expr:
        return self.file.constant(node)

    def variable(self, node: ast.Name) -> str:
        found = self.scope.get(node.id)
        if not isinstance(found, Var):
            cure = f"Work on a copy, such as list({node.id})."
            refuse(node, f"`{node.id}` is not a variable here, so it cannot be changed", cure)
        return found.name

    def call(self, node: ast.Call, into: str | None) -> Expr:
        match node.func:
            case ast.Attribute() as method:
                return calls.method_call(self.lower, node, method)
            case ast.Name(name) if name in self.scope:
                cure = "Give the variable a name of its own."
                refuse(node, f"`{name}` is a variable here, so it cannot be called", cure)
            case ast.Name(name) if "." in name:
                return calls.library_call(self.lower, node, name.partition(".")[2], into)
            case ast.Name(name):
                return self.file.helper_call(self, node, name)
        refuse(node, "only a function's name can be called", "Write a helper with `def`.")

    def block(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self.out.line = statement.lineno
            self.statement(statement)

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case ast.Expr(ast.Call(ast.Attribute(_, word) as method) as call) if (
                f".{word}" in CHANGES
            ):
                calls.change(self.lower, call, method)
            case ast.Expr(value):
                self.lower.value(value)
            case ast.Assign() | ast.AugAssign() | ast.Delete():
                self.assignment(node)
            case ast.Return(value):
                self.result(value or ast.Constant(None))
            case ast.If(test, body, orelse):
                self.lower.either(test, lambda: self.block(body), lambda: self.block(orelse))
            case ast.Assert(test):
                message = "the game reached a failed `assert`, or a `raise`"
                self.lower.either(test, lambda: None, lambda: self.out.fail(message))
            case ast.While() | ast.For():
                self.loop(node)
            case ast.Break() | ast.Continue():
                if not self.loops:
                    refuse(node, "`break` and `continue` belong inside a loop")
                self.out.jump(self.loops[-1][isinstance(node, ast.Break)])
            case ast.Match():
                self.match(node)
            case _:
                refuse(node, *unsupported(node))

    def result(self, node: ast.expr) -> None:
        if isinstance(node, ast.IfExp) and self.has_effect(node):
            self.lower.either(
                node.test, lambda: self.result(node.body), lambda: self.result(node.orelse)
            )
        else:
            self.finish(self.lower.value(node))

    def assignment(self, node: ast.Assign | ast.AugAssign | ast.Delete) -> None:
        match node:
            case ast.Assign([ast.Name() as target], value):
                self.lower.assign(self.variable(target), value)
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if _paired(targets, values):
                self.store_all(list(zip(targets, self.lower.values(values), strict=True)))
            case ast.Assign(targets, value):
                found = self.lower.value(value)
                self.store_all([(target, found) for target in targets])
            case ast.AugAssign(ast.Name() as target, op, value):
                changed = ast.copy_location(ast.BinOp(target, op, value), node)
                self.lower.assign(self.variable(target), changed)
            case ast.AugAssign(ast.Subscript(source, key), op, value) if type(op) in OPERATORS:
                name = calls.changed_variable(self.lower, source)
                place, amount = self.lower.values([key, value])
                new = Op(OPERATORS[type(op)], (Op("index", (Var(name), place)), amount))
                self.out.assign(name, Op("set_item", (Var(name), place, new)))
            case ast.Delete([ast.Subscript(source, key)]):
                name = calls.changed_variable(self.lower, source)
                self.out.assign(name, Op("delete_item", (Var(name), self.lower.value(key))))
            case _:
                refuse(node, "only variables and their items can be assigned, and items deleted")

    def store_all(self, pairs: list[tuple[ast.expr, Expr]]) -> None:
        """Assign values that were all worked out before any of the targets changed."""
        touched: set[str] = set()
        saved = []
        for target, value in pairs:
            saved.append(self.out.held(value) if ir.free_names(value) & touched else value)
            names = (part.id for part in ast.walk(target) if isinstance(part, ast.Name))
            touched |= ir.free_names(*(self.scope[name] for name in names if name in self.scope))
        for (target, _), value in zip(pairs, saved, strict=True):
            self.store(target, value)

    def store(self, target: ast.expr, value: Expr) -> None:
        match target:
            case ast.Name():
                self.out.assign(self.variable(target), value)
            case ast.Tuple() | ast.List():
                check, parts = unpacked(target, value)
                self.out.assign(KEPT, check)
                self.store_all(parts)
            case ast.Subscript(source, key):
                name = calls.changed_variable(self.lower, source)
                value = self.out.held(value) if self.has_effect(key) else value
                self.out.assign(name, Op("set_item", (Var(name), self.lower.value(key), value)))
            case _:
                refuse(target, *unsupported(target))

    def loop(self, node: ast.While | ast.For) -> None:
        after = self.out.label()

        def body(again: int) -> None:
            self.loops.append((again, after))
            self.block(node.body)
            self.loops.pop()
            self.out.line = node.lineno

        if isinstance(node, ast.While):
            head, inside, done = self.out.head(), self.out.label(), self.out.label()
            self.lower.branch(node.test, inside, done)
            self.out.place(inside)
            body(head)
            self.out.jump(head)
            self.out.place(done)
        else:
            self.iterate(node.target, self.lower.value(node.iter), body, node)
        self.block(node.orelse)
        self.out.place(after)

    def for_each(self, loop: ast.comprehension, body: Body) -> None:
        source = self.lower.value(loop.iter)
        with self.lower.binding(self.lower.own_names(loop.target)):
            self.iterate(loop.target, source, body, None)

    def iterate(self, target: ast.expr, source: Expr, body: Body, node: ast.For | None) -> None:
        match source:
            case Op("range", (stop,)):
                ends: tuple[Expr, Expr, int] = (Const(0), stop, 1)
            case Op("range", (start, stop)):
                ends = (start, stop, 1)
            case Op("range", (start, stop, Const(int(step)))) if step:
                ends = (start, stop, step)
            case _:
                self.visit_items(target, source, body)
                return
        self.out.assign(KEPT, source)
        self.count(target, *ends, body, node)

    def visit_items(self, target: ast.expr, source: Expr, body: Body) -> None:
        """A state inside this loop holds only the items that are still to come."""
        rest, inside, done = Var(self.out.fresh("remaining")), self.out.label(), self.out.label()
        self.out.assign(rest.name, Op("tuple", (source,)))
        head = self.out.head()
        self.out.branch(rest, inside, done)
        self.out.place(inside)
        self.store(target, Op("index", (rest, Const(0))))
        self.out.assign(rest.name, Op("slice", (rest, Const(1), NOTHING, NOTHING)))
        body(head)
        self.out.jump(head)
        self.out.place(done)

    def count(
        self, target: ast.expr, start: Expr, stop: Expr, step: int, body: Body, node: ast.For | None
    ) -> None:
        """A loop over a range. Its own variable is the counter, unless the body assigns it."""
        out = self.out
        changed = self.changed_in(node) if node else self.changed_in(*self.body)
        if ir.free_names(stop) & (changed | self.changed_in(target)):
            stop = out.held(stop, "stop")
        own = isinstance(target, ast.Name) and not (
            node and target.id in assigned_names(*node.body)
        )
        counter = Var(
            self.variable(target) if own and isinstance(target, ast.Name) else out.fresh("round")
        )
        following = Op("+" if step > 0 else "-", (counter, Const(abs(step))))
        inside, again, advance, done = (out.label() for _ in range(4))

        def in_range(value: Expr) -> Expr:
            return Op("<" if step > 0 else ">", (value, stop))

        # A variable that is read after its loop must keep its last value, so test before stepping.
        outlives = own and node is not None and self.read_outside(node)
        if outlives:
            out.branch(in_range(start), entered := out.label(), done)
            out.place(entered)
        out.assign(counter.name, start)
        head = out.head()
        out.branch(Const(True) if outlives else in_range(counter), inside, done)
        out.place(inside)
        if not own:
            self.store(target, counter)
        body(again)
        out.place(again)
        out.branch(in_range(following) if outlives else Const(True), advance, done)
        out.place(advance)
        out.assign(counter.name, following)
        out.jump(head)
        out.place(done)

    def changed_in(self, *nodes: ast.AST) -> frozenset[str]:
        """The variables that these nodes may assign or change in place."""
        names = assigned_names(*nodes)
        for part in (part for node in nodes for part in ast.walk(node)):
            match part:
                case ast.Attribute(ast.Name(name)) | ast.Subscript(ast.Name(name)):
                    names.add(name)
        return ir.free_names(*(self.scope[name] for name in names if name in self.scope))

    def read_outside(self, loop: ast.For) -> bool:
        name = assigned_names(loop.target).pop()
        inside = {loop.target, *(part for statement in loop.body for part in ast.walk(statement))}
        return any(
            isinstance(part, ast.Name) and part.id == name and part not in inside
            for statement in self.body
            for whole in ast.walk(statement)
            for part in [whole.target if isinstance(whole, ast.AugAssign) else whole]
            if isinstance(whole, ast.AugAssign) or isinstance(getattr(part, "ctx", 0), ast.Load)
        )

    def match(self, node: ast.Match) -> None:
        subject, after = self.out.held(self.lower.value(node.subject)), self.out.label()
        for case in node.cases:
            fits, passes, onward = self.out.label(), self.out.label(), self.out.label()
            self.out.branch(self.pattern(case.pattern, subject), fits, onward)
            self.out.place(fits)
            self.lower.branch(case.guard or ast.Constant(True), passes, onward)
            self.out.place(passes)
            self.block(case.body)
            self.out.jump(after)
            self.out.place(onward)
        self.out.place(after)

    def pattern(self, node: ast.pattern, subject: Expr) -> Expr:
        match node:
            case ast.MatchValue(value):
                return Op("==", (subject, self.lower.value(value)))
            case ast.MatchSingleton(value):
                return Op("==", (subject, Const(value)))
            case ast.MatchOr(patterns):
                tests = (self.pattern(pattern, subject) for pattern in patterns)
                return self.lower.short_circuit("or", tests, lazy=False)
            case ast.MatchAs(None, name):
                if name:
                    self.store(ast.Name(name), subject)
                return Const(True)
        refuse(node, "a `case` can only name values", "Use `if` for anything else.")


def _paired(targets: list[ast.expr], values: list[ast.expr]) -> bool:
    starred = any(isinstance(part, ast.Starred) for part in targets + values)
    return len(targets) == len(values) and not starred
