"""Building and walking syntax trees whose names are resolved.

A variable or function of the script is `stem#number`, and no two share a name. A library's is its
dotted name, such as `builtins.len`. A name that starts with `#` is a marker for a later pass.
"""

import ast
import builtins
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from fractions import Fraction
from functools import cache
from itertools import count
from typing import Any

from symbolic.core.numbers import number_text

Node = Any
Block = list[Any]
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Loop = ast.For | ast.While
REFUSED = "#refused"
_FIELDS: dict[type, tuple[str, ...]] = {}
_MODULES = ("math", "random", "symbolic", "collections", "itertools")


def stem(name: str) -> str:
    return name.partition("#")[0]


def is_library(name: str) -> bool:
    return "." in name and "#" not in name


def name(text: str, at: Node) -> Node:
    return placed(ast.Name(text, ast.Load()), at)


def constant(value: Any, at: Node) -> Node:
    return placed(ast.Constant(value), at)


def call(function: str, args: Iterable[Node], at: Node) -> Node:
    return placed(ast.Call(name(function, at), list(args), []), at)


def assign(target: Node | str, value: Node) -> Node:
    left = name(target, value) if isinstance(target, str) else target
    return placed(ast.Assign([stored(left)], value), value)


def placed(node: Node, at: Node) -> Node:
    """`node`, on the line of `at`."""
    node.lineno = at.lineno
    return node


def stored(target: Node) -> Node:
    target = copy(target)
    target.ctx = ast.Store()
    if isinstance(target, ast.Tuple | ast.List):
        target.elts = list(map(stored, target.elts))
    return target


def loaded(target: Node) -> Node:
    target = cloned(target)
    target.ctx = ast.Load()
    return target


def cloned(node: Node, names: Mapping[str, Node | str] | None = None) -> Node:
    """A copy of a tree or a block, with other names or expressions in place of some names."""
    if isinstance(node, list):
        return [cloned(part, names) for part in node]
    if not isinstance(node, ast.AST):
        return node
    kind: Any = type(node)
    found = kind.__new__(kind)
    found.__dict__.update(vars(node))
    for field in _fields(node):
        setattr(found, field, cloned(getattr(node, field, None), names))
    slot = {ast.Name: "id", ast.arg: "arg", ast.MatchAs: "name"}.get(type(node))
    other = names.get(getattr(node, slot)) if names and slot else None
    if isinstance(other, str) and slot:
        setattr(found, slot, other)
    elif other is not None:
        return stored(cloned(other)) if isinstance(found.ctx, ast.Store) else cloned(other)
    return found


def code(text: str, at: Node, **parts: Node | str) -> Block:
    """The statements of a template, on the line of `at`. A part may be a block of statements."""
    blocks = {key: part for key, part in parts.items() if isinstance(part, list)}

    def spliced(node: Node) -> Node:
        named = isinstance(node, ast.Expr) and isinstance(node.value, ast.Name)
        return cloned(blocks[node.value.id]) if named and node.value.id in blocks else node

    body = cloned(_template(text))
    for node in walk(body):
        node.lineno = at.lineno
    body = cloned(body, {key: part for key, part in parts.items() if key not in blocks})
    return list(rewrite(body, spliced) if blocks else body)


def expression(text: str, at: Node, **parts: Node | str) -> Node:
    return code(text, at, **parts)[0].value


@cache
def _template(text: str) -> Block:
    def resolved(node: Node) -> Node:
        match node:
            case ast.Attribute(ast.Name(module), word) if module in _MODULES:
                return ast.Name(f"{module}.{word}", ast.Load())
            case ast.Name(word) if word.islower() and hasattr(builtins, word):
                return ast.Name(f"builtins.{word}", ast.Load())
        return node

    return list(rewrite(ast.parse(text).body, resolved))


def rewrite(node: Node, change: Callable[[Node], Node]) -> Node:
    """Apply `change` to every node, parts first. It may turn a statement into a block."""
    if isinstance(node, list):
        found = []
        for part in node:
            new = rewrite(part, change)
            found += new if isinstance(new, list) else [new]
        return found
    if not isinstance(node, ast.AST):
        return node
    for field in reversed(_fields(node)):
        if isinstance(part := getattr(node, field, None), list | ast.AST):
            setattr(node, field, rewrite(part, change))
    return change(node)


def walk(root: Node) -> Iterator[Node]:
    """Every node of a tree or a block, in the order of the source. Contexts are left out."""
    pending = [root]
    while pending:
        node = pending.pop()
        if type(node) is list:
            pending += reversed(node)
        elif isinstance(node, ast.AST):
            yield node
            pending += [getattr(node, field, None) for field in _fields(node)]


def _fields(node: ast.AST) -> tuple[str, ...]:
    """Those that may hold nodes, the last first."""
    if (kind := type(node)) not in _FIELDS:
        plain = kind._fields if kind is ast.Constant else ("ctx", "id", "attr", "type_comment")
        _FIELDS[kind] = tuple(each for each in kind._fields[::-1] if each not in plain)
    return _FIELDS[kind]


def holders(statement: Node) -> list[tuple[Node, str]]:
    """The node and the field of each block directly inside a statement."""
    if isinstance(statement, ast.Match):
        return [(case, "body") for case in statement.cases]
    return [(statement, key) for key in ("body", "orelse") if hasattr(statement, key)]


def blocks(statement: Node) -> list[Block]:
    return [getattr(*holder) for holder in holders(statement)]


def with_blocks(statement: Node, change: Callable[[Block], Block]) -> Node:
    for holder, field in holders(statement):
        setattr(holder, field, change(getattr(holder, field)))
    return statement


def statements(block: Block) -> Iterator[Node]:
    for statement in block:
        yield statement
        for inner in blocks(statement):
            yield from statements(inner)


def header(statement: Node) -> list[Node]:
    """The parts of a statement that are outside its blocks."""
    match statement:
        case ast.If(test) | ast.While(test):
            return [test]
        case ast.For(target, source):
            return [source, target]
        case ast.Match(subject, cases):
            return [subject, *(p for case in cases for p in (case.pattern, case.guard) if p)]
    return [statement]


def _names(root: Node) -> tuple[set[str], set[str], set[str]]:
    """The names that are read, those that are bound, and those of comprehensions and lambdas."""
    read, written, own = set[str](), set[str](), set[str]()
    for node in walk(root):
        kind = type(node)
        if kind is ast.Name:
            (read if type(node.ctx) is ast.Load else written).add(node.id)
        elif kind is ast.AugAssign and type(node.target) is ast.Name:
            read.add(node.target.id)
        elif kind is ast.MatchAs and node.name:
            written.add(node.name)
        elif kind is ast.arg:
            own.add(node.arg)
        elif kind is ast.comprehension:
            own.update(part.id for part in walk(node.target) if type(part) is ast.Name)
    return read, written, own


def reads(root: Node) -> set[str]:
    """The names from outside it that a tree or a block reads."""
    read, _, own = _names(root)
    return read - own


def bound(root: Node) -> set[str]:
    """The names that a tree or a block binds, with those of its comprehensions and lambdas."""
    _, written, own = _names(root)
    return written | own


def assigned(root: Node) -> set[str]:
    _, written, own = _names(root)
    return written - own


def callee(node: Node) -> str:
    """The name that a node calls, if it is the call of a name."""
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""


def called_word(node: Node) -> str:
    """The name of the library's function, or of the method, that a node calls."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        return node.func.attr
    return callee(node).rpartition(".")[2] if is_library(callee(node)) else ""


def callees(root: Node) -> set[str]:
    return set(filter(None, map(callee, walk(root))))


def same(a: Node, b: Node) -> bool:
    return ast.dump(loaded(a)) == ast.dump(loaded(b))


def spelled(node: Node) -> str:
    """An expression as its author wrote it, more or less."""
    names = {each: stem(each).removeprefix("builtins.") for each in reads(node) | bound(node)}
    return ast.unparse(rewrite(cloned(node, names), as_decimal))


def as_decimal(node: Node) -> Node:
    """A constant that was written with a decimal point, in a form that Python can print."""
    value = getattr(node, "value", None)
    if not isinstance(node, ast.Constant) or not isinstance(value, Fraction):
        return node
    places = next(n for n in count(1) if 10**n % value.denominator == 0)
    digits = number_text(int(value * 10**places)).zfill(places + 1)
    return ast.copy_location(ast.Name(f"{digits[:-places]}.{digits[-places:]}", ast.Load()), node)


def base_of(node: Node) -> Node:
    """The `a` of `a.b[c]`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node


def is_atom(node: Node) -> bool:
    return isinstance(node, ast.Name | ast.Constant)


def is_none(node: Node) -> bool:
    return node is None or (isinstance(node, ast.Constant) and node.value is None)


def exits(loop: Node, kind: type) -> list[Node]:
    """The `break` or `continue` statements that belong to a loop."""

    def inside(block: Block) -> Iterator[Node]:
        for statement in block:
            if isinstance(statement, kind):
                yield statement
            for inner in blocks(statement)[isinstance(statement, Loop) :]:
                yield from inside(inner)

    return list(inside(loop.body))


def is_endless(loop: Node) -> bool:
    """Whether a loop's test always holds."""
    test = getattr(loop, "test", None)
    return isinstance(loop, ast.While) and isinstance(test, ast.Constant) and bool(test.value)


def falls_through(block: Block) -> bool:
    """Whether the end of a block may be reached."""
    for statement in block:
        match statement:
            case ast.Return() | ast.Raise() | ast.Break() | ast.Continue():
                return False
            case ast.If(_, body, orelse) if not (falls_through(body) or falls_through(orelse)):
                return False
            case ast.While() if is_endless(statement) and not exits(statement, ast.Break):
                return False
    return True


def refused(at: Node, cause: str, cure: str = "") -> Node:
    """Stands for what cannot be read. It is reported if the result depends on it."""
    return call(REFUSED, [constant(cause, at), constant(cure, at)], at)


def refusal(at: Node, cause: str, cure: str = "") -> Node:
    """A statement that is reported whatever depends on it."""
    return placed(ast.Expr(refused(at, cause, cure)), at)


def selection(options: list[tuple[Node, Node]]) -> Node:
    """The value of the first (test, value) whose test holds, or else of the last."""
    found = options[-1][1]
    for test, value in reversed(options[:-1]):
        found = placed(ast.IfExp(test, value, found), value)
    return found


def affine(node: Node, is_unknown: Callable[[Node], bool]) -> tuple[Node, Node, Node] | None:
    """(x, scale, shift), if `node` is scale·x + shift for one occurrence of an unknown x."""
    if is_unknown(node):
        return node, constant(1, node), constant(0, node)
    match node:
        case ast.UnaryOp(ast.USub(), part):
            return affine(expression("0 - X", node, X=part), is_unknown)
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.Div() as op, right):
            on_left, on_right = (any(map(is_unknown, walk(side))) for side in (left, right))
            found = affine(left if on_left else right, is_unknown)
            if found is None or on_left == on_right or (on_right and isinstance(op, ast.Div)):
                return None
            x, scale, shift = found
            if isinstance(op, ast.Mult | ast.Div):
                factor = right if on_left else left
                return x, arithmetic(scale, op, factor), arithmetic(shift, op, cloned(factor))
            if on_left:
                return x, scale, arithmetic(shift, op, right)
            return x, arithmetic(constant(0, node), op, scale), arithmetic(left, op, shift)
    return None


def arithmetic(left: Node, op: ast.operator, right: Node) -> Node:
    """A sum, difference, product or quotient of numbers, without needless zeros and ones."""
    a, b = (getattr(side, "value", None) if is_atom(side) else None for side in (left, right))
    if isinstance(op, ast.Add | ast.Sub):
        if type(a) is int and type(b) is int:
            return constant(a + b if isinstance(op, ast.Add) else a - b, left)
        if b == 0 or (a == 0 and isinstance(op, ast.Add)):
            return left if b == 0 else right
    elif b == 1 or a == 0:
        return left
    elif a == 1 and isinstance(op, ast.Mult):
        return right
    return placed(ast.BinOp(left, op, right), left)
