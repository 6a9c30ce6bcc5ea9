"""Refuse games that change a list, set or dict which has a second name.

Compiled values are immutable, so a change is seen through one name only. In Python it would be
seen through both. Where the two could differ, the game is refused rather than misread: a variable
that is changed in place gets only new objects, and nothing else may go on holding them.
"""

import ast
from collections.abc import Iterable, Iterator
from typing import NoReturn

from symbolic.core.operations import CHANGES
from symbolic.frontend.points_to import (
    PICKERS,
    Origins,
    alternatives,
    arguments,
    bindings,
    called,
    operands,
)
from symbolic.frontend.script import Script, parameters
from symbolic.frontend.syntax import refuse

_LAZY = frozenset(
    {"enumerate", "zip", "reversed", "map", "filter", "items", "keys", "values"}
    | {"chain", "pairwise", "accumulate"}
)
"""In Python these go on reading their arguments while they are visited."""

_NUMBERS = frozenset({"len", "any", "all", "bool", "count", "index"})
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def check_sharing(script: Script) -> None:
    origins = Origins(script)
    functions: dict[str, _Function] = {}
    functions.update({name: _Function(name, origins, functions) for name in script.functions})
    while sum(function.summarise() for function in functions.values()):
        pass
    for function in functions.values():
        function.check()


def _is_change(word: str) -> bool:
    return f".{word}" in CHANGES or word == "pop"


def _refuse(node: ast.AST, name: str) -> NoReturn:
    cause = f"`{name}` is changed in place, but here it may share its value with something else"
    refuse(node, cause, "Make a copy on this line, with list(…), set(…) or .copy().")


class _Function:
    def __init__(self, name: str, origins: Origins, functions: dict[str, "_Function"]) -> None:
        self.name = name
        self.script = origins.script
        self.origins = origins
        self.functions = functions
        self.definition = self.script.functions[name]
        self.bindings = list(bindings(self.definition))
        self.leaked: set[str] = set()
        """The parameters whose objects its result may be, or may contain."""
        self.returns_new = name not in self.script.cached
        """Whether nothing else holds its result."""

    def summarise(self) -> bool:
        """Update what callers know of this function, and say whether that has changed."""
        before = (len(self.leaked), self.returns_new)
        for statement, lent in self.statements():
            for node in ast.walk(statement):
                self.leaked |= self.kept_by(node) & lent
                if isinstance(node, ast.Return) and node.value:
                    self.leaked |= self.holds(node.value) & lent
                    self.returns_new &= self.gives_away(node.value, lent)
        return before != (len(self.leaked), self.returns_new)

    def statements(self) -> Iterator[tuple[ast.stmt, set[str]]]:
        """Each outermost statement, with the parameters that may still be the caller's objects."""
        lent = set(parameters(self.definition)) if self.name != self.script.name else set()
        for statement in self.definition.body:
            yield statement, lent
            if isinstance(statement, ast.Assign):
                targets = (name for name in statement.targets if isinstance(name, ast.Name))
                lent = lent - {name.id for name in targets if self.is_new(statement.value)}

    def gives_away(self, result: ast.expr, lent: set[str]) -> bool:
        if not isinstance(result, ast.Name):
            return self.is_new(result)
        values = [value for target, value in self.bindings if target.id == result.id]
        return bool(values) and result.id not in lent and all(map(self.is_new, values))

    def check(self) -> None:
        for statement, lent in self.statements():
            for name, node in self.changes(statement):
                if name in lent:
                    cure = f"Start with `{name} = {name}.copy()`, and return the result."
                    refuse(node, f"a helper cannot change its argument `{name}`", cure)
        changed = self.changed_in(self.definition)
        for target, value in self.bindings:
            if target.id in changed and not self.is_new(value):
                _refuse(target, target.id)
        for node in ast.walk(self.definition) if changed else ():
            for name in sorted(changed & self.kept_by(node) | self.changed_while_read(node)):
                _refuse(node, name)

    def changes(self, root: ast.AST) -> Iterator[tuple[str, ast.AST]]:
        for node in ast.walk(root):
            match node:
                case ast.Attribute(ast.Name(name), word) if _is_change(word):
                    yield name, node
                case ast.Subscript(ast.Name(name), _, ast.Store() | ast.Del()):
                    yield name, node
                case ast.AugAssign(target, _, value) if any(
                    self.origins.may_be_mutable(self.name, side) for side in (target, value)
                ):
                    if not isinstance(target, ast.Name):
                        cure = "Give the item a new value, as in rows[i] = rows[i] + more."
                        refuse(node, "only a variable can be changed in place", cure)
                    yield target.id, node

    def changed_in(self, *roots: ast.AST) -> set[str]:
        return {name for root in roots for name, _ in self.changes(root)}

    def is_new(self, node: ast.expr) -> bool:
        """Whether the value of `node` is an object that nothing else holds."""
        match node:
            case ast.Subscript(_, key):
                return isinstance(key, ast.Slice)
            case ast.Call(ast.Name(name)) if name in self.functions:
                return self.functions[name].returns_new
        held = isinstance(node, ast.Name) or called(node) in PICKERS
        return not held and all(map(self.is_new, alternatives(node)))

    def kept_by(self, node: ast.AST) -> set[str]:
        """The names whose very objects go on being held after this step."""
        match node:
            case ast.Assign([_, _, *_] as targets, value):
                return self.holds(value, *targets)
            case ast.Assign(_, value) | ast.NamedExpr(_, value):
                return self.holds(value)
            case ast.AugAssign(_, _, value) | ast.For(_, value):
                return self.inside(value)
            case ast.Call(ast.Attribute(_, "append" | "insert"), args):
                return self.holds(*args)
            case ast.Call(ast.Attribute(_, "extend"), args):
                return self.inside(*args)
            case ast.Match(subject) if any(value is subject for _, value in self.bindings):
                return self.holds(subject)
        return set()

    def changed_while_read(self, node: ast.AST) -> set[str]:
        """The names that change while a loop visits them, or while they wait as an operand."""
        match node:
            case ast.For(_, source, body):
                return self.watched(source) & self.changed_in(*body)
            case _ if isinstance(node, _Comprehension):
                watched = (self.watched(loop.iter) for loop in node.generators)
                return self.holds(node).union(*watched) & self.changed_in(node)
            case ast.AugAssign(ast.Subscript(target) | target, _, value):
                return self.waiting([target, value])
            case ast.Call():
                return self.waiting(operands(node)[_is_change(called(node)) :])
            case ast.expr() if not isinstance(node, ast.BoolOp | ast.IfExp | ast.NamedExpr):
                return self.waiting(ast.iter_child_nodes(node))
        return set()

    def waiting(self, parts: Iterable[ast.AST]) -> set[str]:
        held, found = set[str](), set[str]()
        for part in parts:
            found |= held and held & self.changed_in(part)
            held |= self.watched(part)
        return found

    def watched(self, node: ast.AST) -> set[str]:
        """The names whose objects are read when the value of `node` is visited."""
        match node:
            case ast.GeneratorExp() | ast.Lambda():
                return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
            case ast.Call() if called(node) in _LAZY:
                return set[str]().union(*map(self.watched, operands(node)))
        return self.holds(node)

    def holds(self, *nodes: ast.AST) -> set[str]:
        """The names whose objects the values of `nodes` may be, or may contain."""
        return self.itself(*nodes) | self.inside(*nodes)

    def itself(self, *nodes: ast.AST) -> set[str]:
        """The names whose objects the values of `nodes` may be."""
        names = {node.id for node in nodes if isinstance(node, ast.Name)}
        return names.union(*(self.itself(*alternatives(node)) for node in nodes))

    def inside(self, *nodes: ast.AST) -> set[str]:
        """The names whose objects the values of `nodes` may contain, or a helper may return."""
        return set[str]().union(*map(self._inside, nodes))

    def _inside(self, node: ast.AST) -> set[str]:
        match node:
            case _ if _is_number(node):
                return set()
            case ast.Tuple(parts) | ast.List(parts) | ast.Dict(_, parts):
                return self.holds(*parts)
            case ast.ListComp(item) | ast.GeneratorExp(item) | ast.DictComp(_, item):
                return self.holds(item) | self.inside(
                    *([] if _is_number(item) else node.generators)
                )
            case ast.Lambda(_, item):
                return self.holds(item)
            case ast.Call(ast.Name(name)) if name in self.functions:
                helper = self.functions[name]
                given = arguments(node, helper.definition)
                return self.holds(*(given[each] for each in helper.leaked & given.keys()))
        return self.inside(*ast.iter_child_nodes(node))


def _is_number(node: ast.AST) -> bool:
    plain_sum = isinstance(node, ast.Call) and called(node) == "sum" and not alternatives(node)
    return plain_sum or isinstance(node, ast.Compare | ast.UnaryOp) or called(node) in _NUMBERS
