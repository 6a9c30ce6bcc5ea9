"""Refuse games that change a list, set or dict which has a second name.

Compiled values are immutable, so a change is seen through one name only. In Python it would be
seen through both. Where the two could differ, the game is refused rather than misread.
"""

import ast
from collections.abc import Iterator

from symbolic.language.operations import CHANGES
from symbolic.language.script import Script, parameters
from symbolic.language.syntax import refuse

_DISPLAYS = (ast.List, ast.Set, ast.Dict, ast.ListComp, ast.SetComp, ast.DictComp)
_MAKERS = {
    "list",
    "set",
    "dict",
    "sorted",
    "Counter",
    "copy",
    "union",
    "difference",
    "intersection",
}
_PICKERS = {"min", "max", "get", "pop", "choose", "option", "roll", "next"}


def check_sharing(script: Script) -> None:
    for function in script.functions.values():
        _Sharing(script, function).check()


def _called(node: ast.expr) -> str:
    """The last word of the library function or method that `node` calls."""
    match node:
        case ast.Call(ast.Attribute(_, word)):
            return word
        case ast.Call(ast.Name(name)):
            return name.partition(".")[2]
    return ""


def _bindings(function: ast.FunctionDef) -> Iterator[tuple[ast.Name, ast.expr | None]]:
    """Each assignment to a name, with its value, or None if it is an item of something."""

    def pairs(
        target: ast.expr, value: ast.expr | None
    ) -> Iterator[tuple[ast.Name, ast.expr | None]]:
        match target, value:
            case ast.Name() as name, _:
                yield name, value
            case ast.Starred(inner), _:
                yield from pairs(inner, ast.List([]))
            case ast.Tuple(names), ast.Tuple(values) if len(names) == len(values):
                for name_, item in zip(names, values, strict=True):
                    yield from pairs(name_, item)
            case ast.Tuple(names) | ast.List(names), _:
                for name_ in names:
                    yield from pairs(name_, None)

    for node in ast.walk(function):
        match node:
            case ast.Assign([first, *others], value):
                yield from pairs(first, value)
                for target in others:
                    yield from pairs(target, first)
            case ast.NamedExpr(target, value):
                yield target, value
            case ast.For(target):
                yield from pairs(target, None)


class _Sharing:
    def __init__(self, script: Script, function: ast.FunctionDef) -> None:
        self.script = script
        self.function = function
        self.bindings = list(_bindings(function))

    def check(self) -> None:
        changed = dict(self.changes(self.function))
        if self.function.name != self.script.name:
            for name in sorted(changed.keys() & parameters(self.function)):
                if not any(target.id == name for target, _ in self.bindings):
                    cure = f"Start with `{name} = {name}.copy()`, and return the result."
                    refuse(changed[name], f"a helper cannot change its argument `{name}`", cure)
        for target, value in self.bindings:
            if target.id in changed and not (value and self.is_new(value, set())):
                self.refuse(target, target.id)
        for node in ast.walk(self.function):
            for name in sorted(changed.keys() & self.kept_by(node)):
                self.refuse(node, name)

    def refuse(self, node: ast.AST, name: str) -> None:
        cause = f"`{name}` is changed in place, but here it may share its value with something else"
        refuse(node, cause, "Make a copy on this line, with list(…), set(…) or .copy().")

    def changes(self, root: ast.AST) -> Iterator[tuple[str, ast.AST]]:
        for node in ast.walk(root):
            match node:
                case ast.Attribute(ast.Name(name), word) if f".{word}" in CHANGES or word == "pop":
                    yield name, node
                case ast.Subscript(ast.Name(name), _, ast.Store() | ast.Del()):
                    yield name, node
                case ast.AugAssign(ast.Name() as target, _, value):
                    if self.is_mutable(value, set()) or self.is_mutable(target, set()):
                        yield target.id, node

    def is_mutable(self, node: ast.expr | None, seen: set[str]) -> bool:
        """Whether `node` is plainly a list, a set or a dict."""
        match node:
            case ast.BinOp(left, _, right):
                return self.is_mutable(left, seen) or self.is_mutable(right, seen)
            case ast.Subscript(source, ast.Slice()):
                return self.is_mutable(source, seen)
            case ast.Name(name) if name not in seen:
                seen.add(name)
                values = [value for target, value in self.bindings if target.id == name]
                values += [self.script.constants.get(name), parameters(self.function).get(name)]
                return any(self.is_mutable(value, seen) for value in values)
        return isinstance(node, _DISPLAYS) or (node is not None and _called(node) in _MAKERS)

    def is_new(self, node: ast.expr, open_helpers: set[str]) -> bool:
        """Whether the value of `node` is an object that nothing else holds."""
        match node:
            case ast.IfExp(_, then, otherwise):
                return self.is_new(then, open_helpers) and self.is_new(otherwise, open_helpers)
            case ast.Subscript(_, key):
                return isinstance(key, ast.Slice)
            case ast.Call(ast.Name(name)) if name in self.script.functions:
                helper = _Sharing(self.script, self.script.functions[name])
                return name in open_helpers or helper.returns_new(open_helpers | {name})
        return not isinstance(node, ast.Name | ast.BoolOp | ast.NamedExpr) and (
            _called(node) not in _PICKERS
        )

    def returns_new(self, open_helpers: set[str]) -> bool:
        for node in ast.walk(self.function):
            if isinstance(node, ast.Return) and node.value:
                values: list[ast.expr | None] = [node.value]
                if isinstance(node.value, ast.Name):
                    values = [value for name, value in self.bindings if name.id == node.value.id]
                if not values or not all(v and self.is_new(v, open_helpers) for v in values):
                    return False
        return True

    def kept_by(self, node: ast.AST) -> set[str]:
        """The names whose very objects a statement goes on holding."""
        match node:
            case ast.Assign([_, _, *_] as targets, value):
                return self.holds(value).union(*map(self.holds, targets))
            case ast.Assign(_, value) | ast.NamedExpr(_, value):
                return self.holds(value)
            case ast.AugAssign(_, _, value):
                return self.inside(value)
            case ast.Call(ast.Attribute(_, "append" | "insert"), args):
                return set[str]().union(*map(self.holds, args))
            case ast.For(_, source, body):
                lazy = _called(source) in (
                    "enumerate",
                    "zip",
                    "reversed",
                    "items",
                    "keys",
                    "values",
                )
                parts = ast.walk(source) if lazy else [source]
                looped = {part.id for part in parts if isinstance(part, ast.Name)}
                return looped & {name for line in body for name, _ in self.changes(line)}
        return set()

    def holds(self, node: ast.expr) -> set[str]:
        """The names whose objects the value of `node` may be, or may contain."""
        match node:
            case ast.Name(name):
                return {name}
            case ast.IfExp(_, then, otherwise):
                return self.holds(then) | self.holds(otherwise)
            case ast.BoolOp(_, parts):
                return set[str]().union(*map(self.holds, parts))
            case ast.Call(ast.Name(name), args) if name in self.script.functions:
                leaks = _Sharing(self.script, self.script.functions[name]).leaks()
                return set[str]().union(*map(self.holds, args)) if leaks else set()
            case ast.Call(_, [_, _, *_] as args) if _called(node) in ("min", "max"):
                return set[str]().union(*map(self.holds, args))
        return self.inside(node)

    def inside(self, node: ast.expr) -> set[str]:
        """The names whose objects may be items of the value of `node`."""
        match node:
            case ast.Tuple(parts) | ast.List(parts) | ast.Dict(_, parts):
                return set[str]().union(*map(self.holds, parts))
            case ast.ListComp(item) | ast.DictComp(_, item):
                return self.holds(item)
            case ast.BinOp(left, _, right):
                return self.inside(left) | self.inside(right)
            case ast.Subscript(source):
                return self.inside(source)
            case ast.Call(_, args):
                return set[str]().union(*map(self.inside, args))
        return set()

    def leaks(self) -> bool:
        """Whether this helper may return one of its arguments itself."""
        returned = [n.value for n in ast.walk(self.function) if isinstance(n, ast.Return)]
        names = set[str]()
        for value in filter(None, returned):
            parts = [*value.elts] if isinstance(value, ast.Tuple | ast.List) else [value]
            parts += [p for v in parts if isinstance(v, ast.IfExp) for p in (v.body, v.orelse)]
            names |= {part.id for part in parts if isinstance(part, ast.Name)}
        names |= {v.id for t, v in self.bindings if t.id in names and isinstance(v, ast.Name)}
        return bool(names & parameters(self.function).keys())
