"""Where the value of an expression may come from, across the helpers of a script.

`x += y` changes a list in place, but gives a number or a tuple a new value. So the check on
sharing has to know which variables may hold a list, a set or a dict.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator

from symbolic.frontend.script import Script, parameters

PICKERS = frozenset({"min", "max", "get", "pop", "choose", "option", "roll", "next"})
"""These give an item of their argument."""

_MAKERS = frozenset(
    {"list", "set", "dict", "sorted", "Counter", "copy", "most_common"}
    | {"union", "difference", "intersection"}
)
_GROUPERS = frozenset(
    {"zip", "enumerate", "items", "most_common", "pool", "pairwise", "product"}
    | {"permutations", "combinations", "combinations_with_replacement"}
)
"""These give tuples of the items of their arguments."""

_MOST_LEVELS = 5

Path = tuple[int | None, ...]
"""The way to a part of a value: an index for each level, or None for any item."""


def called(node: ast.AST) -> str:
    """The last word of the library function or method that `node` calls."""
    match node:
        case ast.Call(ast.Attribute(_, word)):
            return word
        case ast.Call(ast.Name(name)):
            return name.partition(".")[2]
    return ""


def operands(call: ast.Call) -> list[ast.expr]:
    """The object of a method, if there is one, and the arguments."""
    owner = [call.func.value] if isinstance(call.func, ast.Attribute) else []
    return [*owner, *call.args, *(keyword.value for keyword in call.keywords)]


def arguments(call: ast.Call, helper: ast.FunctionDef) -> dict[str, ast.expr]:
    named = {keyword.arg or "": keyword.value for keyword in call.keywords}
    return dict(zip(parameters(helper), call.args, strict=False)) | named


def alternatives(node: ast.AST) -> list[ast.expr]:
    """The parts of an expression whose very object may be its value."""
    match node:
        case ast.IfExp(_, then, otherwise):
            return [then, otherwise]
        case ast.BoolOp(_, parts):
            return parts
        case ast.NamedExpr(target, value):
            return [target, value]
        case ast.Call(_, args, keywords) if called(node) in ("min", "max", "get", "next", "sum"):
            rivals = called(node) in ("min", "max") and len(args) > 1
            named = [each.value for each in keywords if each.arg in ("default", "start")]
            return [*(args if rivals else args[1:]), *named]
    return []


def bindings(root: ast.AST) -> Iterator[tuple[ast.Name, ast.expr]]:
    """Each assignment to a name, with its value. An item of something is written as an index."""
    for node in ast.walk(root):
        match node:
            case ast.Assign([first, *others], value):
                yield from _matched(first, value)
                for target in others:
                    yield from _matched(target, first)
            case ast.NamedExpr(target, value):
                yield target, value
            case ast.For(target, source) | ast.comprehension(target, source):
                yield from _matched(target, _item(source))
            case ast.Match(subject, cases):
                for part in (part for case in cases for part in ast.walk(case.pattern)):
                    if isinstance(part, ast.MatchAs) and part.name:
                        yield ast.copy_location(ast.Name(part.name), part), subject


def _item(source: ast.expr, place: int | None = None) -> ast.expr:
    return ast.Subscript(source, ast.Constant(place))


def _starred(parts: list[ast.expr]) -> bool:
    return any(isinstance(part, ast.Starred) for part in parts)


def _matched(target: ast.expr, value: ast.expr) -> Iterator[tuple[ast.Name, ast.expr]]:
    match target, value:
        case ast.Name() as name, _:
            yield name, value
        case ast.Starred(inner), _:
            yield from _matched(inner, ast.List([value]))
        case ast.Tuple(names), ast.Tuple(values) if len(names) == len(values) and not _starred(
            values
        ):
            for one, item in zip(names, values, strict=True):
                yield from _matched(one, item)
        case ast.Tuple(names) | ast.List(names), _:
            for place, one in enumerate(names):
                yield from _matched(one, _item(value, None if _starred(names) else place))


def _additions(root: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    """Each name that is given more items, with a collection of those."""
    for node in ast.walk(root):
        match node:
            case ast.Call(ast.Attribute(ast.Name(name), "append" | "insert"), args):
                yield name, ast.List(args)
            case ast.Call(ast.Attribute(ast.Name(name), "extend"), [more]):
                yield name, ast.List([_item(more)])
            case ast.AugAssign(ast.Name(name), _, more):
                yield name, ast.Tuple([ast.Starred(more)])
            case ast.Assign(targets, value):
                for part in (part for target in targets for part in ast.walk(target)):
                    match part:
                        case ast.Subscript(ast.Name(name), _, ast.Store()):
                            item = value if part in targets else _item(value)
                            yield name, ast.List([item])


class Origins:
    """Follows values back through variables, arguments and results. A scope is a function."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.mapped: dict[ast.AST, ast.Call] = {}
        """For a call such as `map(f, items)`, the call of `f` on one item."""
        self.sources: dict[tuple[str, str], list[tuple[str, ast.expr]]] = defaultdict(list)
        for name, value in script.constants.items():
            self.sources["", name].append(("", value))
            self.read("", value)
        for scope, function in script.functions.items():
            self.read(scope, function)
            for name, default in parameters(function).items():
                self.sources[scope, name] += [("", default)] if default else []

    def read(self, scope: str, root: ast.AST) -> None:
        assigned = [(target.id, value) for target, value in bindings(root)]
        for name, value in (*assigned, *_additions(root)):
            self.sources[scope, name].append((scope, value))
        mapped = {node: call for node in ast.walk(root) if (call := _call_on_items(node))}
        self.mapped |= mapped
        for node in (*ast.walk(root), *mapped.values()):
            match node:
                case ast.Return(ast.expr() as value):
                    self.sources[scope, "return"].append((scope, value))
                case ast.Call(ast.Name(helper)) if helper in self.script.functions:
                    for name, value in arguments(node, self.script.functions[helper]).items():
                        self.sources[helper, name].append((scope, value))

    def may_be_mutable(self, scope: str, node: ast.expr) -> bool:
        """Whether `node` may be a list, a set or a dict."""
        pending: list[tuple[str, ast.expr, Path]] = [(scope, node, ())]
        seen = set(pending)
        while pending:
            scope, node, path = pending.pop()
            if not path and _is_made_mutable(node):
                return True
            new = {step for step in self.back(scope, node, path) if len(step[2]) <= _MOST_LEVELS}
            pending += new - seen
            seen |= new
        return False

    def back(self, scope: str, node: ast.expr, path: Path) -> list[tuple[str, ast.expr, Path]]:
        """The places from which the part of `node` at `path` may have come."""
        match node:
            case ast.Name(name):
                found = self.sources.get((scope, name), []) + self.sources.get(("", name), [])
            case ast.Call(ast.Name(name)) if name in self.script.functions:
                found = self.sources.get((name, "return"), [])
            case _ if path and called(node) == "map" and node in self.mapped:
                return [(scope, self.mapped[node], path[1:])]
            case _:
                same = [(part, path) for part in alternatives(node)]
                return [(scope, *step) for step in (*same, *_parts(node, path))]
        return [(*source, path) for source in found]


def _call_on_items(node: ast.AST) -> ast.Call | None:
    match node:
        case ast.Call(_, [ast.Name() as function, source]) if called(node) in ("map", "filter"):
            return ast.Call(function, [_item(source)], [])
        case ast.Call(_, args, keywords):
            for key in (each.value for each in keywords if each.arg == "key" and called(node)):
                return ast.Call(key, [_item(args[0] if len(args) == 1 else ast.List(args))], [])
    return None


def _is_made_mutable(node: ast.expr) -> bool:
    displays = ast.List | ast.Set | ast.Dict | ast.ListComp | ast.SetComp | ast.DictComp
    return isinstance(node, displays) or called(node) in _MAKERS


def _parts(node: ast.expr, path: Path) -> list[tuple[ast.expr, Path]]:
    """The same for one operation: its operands, each with the path into it."""
    moved: Path = (None, *path[1:]) if path else ()
    match node:
        case ast.Subscript(source, ast.Slice()):
            return [(source, moved)]
        case ast.Subscript(source, ast.Constant(int(place))):
            return [(source, (place, *path))]
        case ast.Subscript(source) | ast.Starred(source):
            return [(source, (None, *path))]
        case ast.BinOp(left, _, right):
            return [(left, moved), (right, moved)]
        case ast.Call() if called(node) in PICKERS or called(node) == "sum":
            return [(part, (None, *path)) for part in operands(node)[:1]]
        case _ if not path:
            return []
        case ast.Tuple(parts) if path[0] is not None and not _starred(parts):
            return [(part, path[1:]) for part in parts[path[0] : path[0] + 1]]
        case ast.Tuple(parts) | ast.List(parts) | ast.Dict(_, parts):
            return [(part, path[1:]) for part in parts]
        case ast.ListComp(item) | ast.GeneratorExp(item) | ast.DictComp(_, item):
            return [(item, path[1:])]
        case ast.Lambda(_, item):
            return [(item, path[1:])]
        case ast.Call() if called(node) in _GROUPERS:
            index = called(node) == "enumerate" and path[1:] == (0,)
            return [(part, (None, *path[2:])) for part in operands(node) if path[1:] and not index]
        case ast.Call(_, [pairs]) if called(node) == "dict":
            return [(pairs, moved), (pairs, (None, 1, *path[1:]))]
        case ast.Call():
            return [(part, moved) for part in operands(node)]
    return []
