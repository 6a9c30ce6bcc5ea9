"""Resolve every name of a script by Python's rules of scope, and set its functions apart."""

import ast
import builtins
from collections.abc import Iterator
from dataclasses import dataclass, field

from symbolic.frontend.script import as_definition
from symbolic.frontend.vocabulary import CORE, unsupported
from symbolic.rewriting import classes
from symbolic.rewriting.libraries import canonical, offered_by
from symbolic.rewriting.simulation import TOP, Class, Function, Simulation
from symbolic.rewriting.trees import (
    Block,
    Comprehension,
    Node,
    assign,
    bound,
    call,
    code,
    constant,
    is_atom,
    is_library,
    name,
    placed,
    refusal,
    refused,
    stem,
)

_HARMLESS = {"KeyboardInterrupt", "ImportError", "ModuleNotFoundError", "EOFError"}
"""No play of a game raises these, so a `try` that catches nothing else is its body."""
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


@dataclass
class _Scope:
    owner: str
    parent: "_Scope | None"
    names: dict[str, str] = field(default_factory=dict)
    twice: set[str] = field(default_factory=set)
    """The names of functions, classes and imports that are also given another meaning."""
    method_of: tuple[Class, str] | None = None


def resolved(module: ast.Module) -> Simulation:
    simulation = Simulation()
    top = Function(TOP, [], [], 1, doc=ast.get_docstring(module) or "")
    simulation.functions[TOP] = top
    resolver = _Resolver(simulation, _Scope(TOP, None))
    declared = (node.names for node in ast.walk(module) if isinstance(node, ast.Global))
    resolver.declare(module.body, [word for words in declared for word in words])
    top.body = resolver.block(module.body)
    return simulation


def _same_scope(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        match node:
            case ast.comprehension(_, source, tests):
                yield from _same_scope([source, *tests])
            case ast.Try(body, handlers) if _is_harmless(handlers):
                yield from _same_scope([*body, *node.orelse, *node.finalbody])
            case _ if not isinstance(node, _Definition | ast.Lambda):
                yield from _same_scope(list(ast.iter_child_nodes(node)))


def _is_harmless(handlers: list[Node]) -> bool:
    caught = [part for each in handlers for part in getattr(each.type, "elts", [each.type])]
    return all(getattr(each, "id", "") in _HARMLESS for each in caught)


def _imported(statement: Node) -> Iterator[tuple[str, str]]:
    for alias in statement.names:
        if isinstance(statement, ast.Import):
            full = alias.name if alias.asname else alias.name.partition(".")[0]
            yield alias.asname or full, f"{full}."
            continue
        module = "." * statement.level + (statement.module or "")
        for word in offered_by(module) if alias.name == "*" else [alias.name]:
            yield alias.asname or word, f"{module}.{word}"


class _Resolver(ast.NodeTransformer):
    def __init__(self, simulation: Simulation, scope: _Scope) -> None:
        self.simulation, self.scope = simulation, scope

    def declare(self, body: Block, parameters: list[str]) -> None:
        scope, meanings, outer = self.scope, dict[str, set[str]](), set[str]()
        for word in parameters:
            meanings[word] = {"variable"}
        for node in _same_scope(body):
            match node:
                case ast.Name(word, ast.Store() | ast.Del()) | ast.MatchAs(_, str(word)):
                    meanings.setdefault(word, set()).add("variable")
                case ast.FunctionDef(word) | ast.AsyncFunctionDef(word) | ast.ClassDef(word):
                    meanings.setdefault(word, set()).add(f"definition {node.lineno}")
                case ast.Import() | ast.ImportFrom():
                    for word, full in _imported(node):
                        scope.names[word] = full
                case ast.Global(words) | ast.Nonlocal(words) if scope.parent:
                    outer.update(words)
                    home = self.outermost() if isinstance(node, ast.Global) else scope.parent
                    scope.names |= {word: self.lookup(word, home) for word in words}
        for word in [word for word in meanings if word not in outer]:
            if len(meanings[word]) > 1 or word in scope.names:
                scope.twice.add(word)
            scope.names[word] = self.simulation.fresh(word)
            self.simulation.owners[scope.names[word]] = scope.owner

    def outermost(self) -> _Scope:
        scope = self.scope
        while scope.parent:
            scope = scope.parent
        return scope

    def home(self, word: str, scope: _Scope | None) -> _Scope | None:
        while scope and word not in scope.names:
            scope = scope.parent
        return scope

    def lookup(self, word: str, scope: _Scope | None) -> str:
        if home := self.home(word, scope):
            return home.names[word]
        if word in CORE:
            return f"symbolic.{word}"
        return f"builtins.{word}" if hasattr(builtins, word) else word

    def inner(self, owner: str) -> "_Resolver":
        return _Resolver(
            self.simulation, _Scope(owner, self.scope, {}, set(), self.scope.method_of)
        )

    def block(self, body: Block) -> Block:
        found = map(self.visit, body)
        return [each for new in found for each in (new if isinstance(new, list) else [new])]

    def visit_Name(self, node: Node) -> Node:
        home = self.home(node.id, self.scope)
        if home and node.id in home.twice and isinstance(node.ctx, ast.Load):
            cure = "Give each definition a name of its own."
            return refused(node, f"`{node.id}` is defined twice", cure)
        if node.id == "__name__":
            return constant("__main__", node)
        node.id = canonical(self.lookup(node.id, self.scope))
        return node

    def visit_MatchAs(self, node: Node) -> Node:
        node.name = node.name and self.lookup(node.name, self.scope)
        return self.generic_visit(node)

    def visit_Attribute(self, node: Node) -> Node:
        self.generic_visit(node)
        match node.value:
            case ast.Name(full) if is_library(full):
                return name(canonical(f"{full.removesuffix('.')}.{node.attr}"), node)
        return node

    def visit_Call(self, node: Node) -> Node:
        match node.func, self.scope.method_of:
            case ast.Attribute(ast.Call(ast.Name("super")), word), (home, me):
                self.generic_visit(node)
                older = next(filter(None, (base.method(word) for base in home.bases)), None)
                if older is None:
                    return constant(None, node)
                node.func, node.args = name(older, node), [name(me, node), *node.args]
                return node
        return self.generic_visit(node)

    def visit_Lambda(self, node: Node) -> Node:
        inner = self.inner(self.scope.owner)
        node.args.defaults = list(map(self.visit, node.args.defaults))
        for arg in node.args.args:
            inner.scope.names[arg.arg] = arg.arg = self.simulation.fresh(arg.arg)
        node.body = inner.visit(node.body)
        return node

    def comprehension(self, node: Comprehension) -> Node:
        first, inner = node.generators[0], self.inner(self.scope.owner)
        source, first.iter = self.visit(first.iter), constant(None, node)
        for word in sorted(bound([loop.target for loop in node.generators])):
            inner.scope.names[word] = self.simulation.fresh(word)
        inner.generic_visit(node)
        first.iter = source
        return node

    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = comprehension

    def nothing(self, node: Node) -> Block:
        return []

    visit_Import = visit_ImportFrom = visit_Global = visit_Nonlocal = visit_Pass = nothing

    def visit_Expr(self, node: Node) -> Node:
        match node.value:
            case ast.Constant():
                return []
            case ast.YieldFrom(source):
                item = self.simulation.fresh("item")
                return code("for X in S: yield X", node, X=item, S=self.visit(source))
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: Node) -> Node:
        return self.visit(placed(ast.Assign([node.target], node.value), node)) if node.value else []

    def visit_Assign(self, node: Node) -> Node:
        match node.targets, node.value:
            case [ast.Name(word)], ast.Call(func) if self.is_named(func, "collections.namedtuple"):
                found = self.simulation.classes[self.lookup(word, self.scope)] = Class(word)
                found.name = self.lookup(word, self.scope)
                return classes.as_named_tuple(self.simulation, found, self.visit(node.value))
        return self.generic_visit(node)

    def is_named(self, node: Node, full: str) -> bool:
        match node:
            case ast.Attribute(ast.Name(module), word):
                return f"{self.lookup(module, self.scope)}{word}" == full
        return isinstance(node, ast.Name) and self.lookup(node.id, self.scope) == full

    def visit_Assert(self, node: Node) -> Node:
        return placed(ast.Assert(self.visit(node.test), None), node)

    def visit_Raise(self, node: Node) -> Node:
        return placed(ast.Raise(None, None), node)

    def visit_If(self, node: Node) -> Node:
        self.generic_visit(node)
        match node.test:
            case ast.Compare(ast.Constant("__main__"), [ast.Eq()], [ast.Constant("__main__")]):
                return node.body
        return node

    def visit_With(self, node: Node) -> Node:
        """What is opened is outside the game, and is refused if the result depends on it."""
        cause, cure = unsupported(node)
        opened = [item.optional_vars for item in node.items if item.optional_vars]
        outside = [assign(self.visit(each), call("outside.with", [], node)) for each in opened]
        own = any("#" in getattr(self.visit(item.context_expr), "id", "") for item in node.items)
        return [*[refusal(node, cause, cure)] * own, *outside, *self.block(node.body)]

    def visit_Try(self, node: Node) -> Node:
        body = self.block([*node.body, *node.orelse, *node.finalbody])
        if _is_harmless(node.handlers):
            return body
        guard = refused(node, *unsupported(node))
        guard.is_guard = True  # It counts only if something inside it does.
        handlers = self.block([each for handler in node.handlers for each in handler.body])
        return [placed(ast.If(guard, body, handlers), node)]

    def visit_AsyncFunctionDef(self, node: Node) -> Node:
        return [assign(self.lookup(node.name, self.scope), refused(node, *unsupported(node)))]

    def visit_FunctionDef(self, node: Node) -> Node:
        return self.function(node, self.lookup(node.name, self.scope))

    def function(self, node: Node, full: str, home: Class | None = None) -> Block:
        """Set a function apart. What is left in its place works out its defaults."""
        args, left = node.args, []
        positional = [*args.posonlyargs, *args.args]
        words = [arg.arg for arg in (*positional, *filter(None, [args.vararg]), *args.kwonlyargs)]
        inner = self.inner(full)
        inner.declare(node.body, words)
        function = Function(full, [inner.scope.names[word] for word in words], [], node.lineno)
        self.simulation.functions[full] = function
        function.doc = ast.get_docstring(node) or ""
        if home and words:
            inner.scope.method_of = (home, function.parameters[0])
        given = [*[None] * (len(positional) - len(args.defaults)), *args.defaults]
        for each, default in zip(
            function.parameters,
            [*given, *[None] * bool(args.vararg), *args.kw_defaults],
            strict=True,
        ):
            if default and is_atom(default := self.visit(default)) and not hasattr(default, "id"):
                function.defaults[each] = default
            elif default:
                held = self.simulation.fresh(f"default_{stem(each)}")
                self.simulation.owners[held] = self.scope.owner
                left.append(assign(held, default))
                function.defaults[each] = name(held, default)
        for mark in map(self.visit, node.decorator_list):
            function.marks[getattr(getattr(mark, "func", mark), "id", "")] = mark
        function.body = inner.block(node.body)
        if len(set(words)) < len(words):
            function.body[:0] = [refusal(node, f"`{node.name}` has two parameters of one name")]
        function.rest = args.vararg and inner.scope.names[args.vararg.arg]
        if args.kwarg or (args.vararg and node.name == "__init__"):
            cause = "**kwargs, and *args in `__init__`, are not part of the game language"
            function.body.insert(0, refusal(node, cause, "Name each one."))
        return left

    def visit_ClassDef(self, node: Node) -> Node:
        simulation = self.simulation
        found = Class(self.lookup(node.name, self.scope))
        marks = list(map(self.visit, (*node.bases, *node.decorator_list)))
        problem = classes.inherit(simulation, found, marks)
        simulation.classes[found.name] = found
        inside, left = self.inner(self.scope.owner), []
        for each in node.body:
            if isinstance(each, ast.Assign) and isinstance(each.value, ast.Lambda):
                each = as_definition(getattr(each.targets[0], "id", "_"), each.value)
            match each:
                case ast.FunctionDef(word):
                    if word in found.methods:
                        problem = f"`{node.name}.{word}` is defined twice"
                    found.methods[word] = simulation.fresh(word)
                    left += self.function(each, found.methods[word], found)
                case ast.Assign([ast.Name(word)], value) | ast.AnnAssign(
                    ast.Name(word), value=value
                ):
                    value = value and inside.visit(value)
                    is_field = isinstance(each, ast.AnnAssign)
                    left += classes.add_attribute(simulation, found, word, value, is_field)
                    if word in found.variables:
                        inside.scope.names[word] = found.variables[word]
                        simulation.owners[found.variables[word]] = self.scope.owner
                case ast.Pass() | ast.Expr(ast.Constant()):
                    pass
                case _:
                    problem = "a class may hold only methods and plain attributes"
        classes.add_maker(simulation, found, node, problem)
        return left
