"""Calls of built-ins and methods to IR, with their arguments checked."""

import ast
import inspect
from contextlib import suppress
from typing import cast

from symbolic.core import ir
from symbolic.core.ir import Const, Expr, Op, Var
from symbolic.core.operations import CHANGES, METHODS, OPERATIONS
from symbolic.frontend.builder import NOTHING
from symbolic.frontend.expressions import Expressions
from symbolic.frontend.syntax import call, placed, refuse, suggestion

_ALIASES = {"frozenset": "set", "pow": "**", "trunc": "int", "float": "Fraction"}
_DRAWS = {"roll": ("die",), "pool": ("count", "die"), "flip": ("p",)}
_KEYWORDS = {
    "sum": "start",
    "enumerate": "start",
    "round": "ndigits",
    "combinations": "r",
    "permutations": "r",
}


def library_call(lower: Expressions, node: ast.Call, name: str, into: str | None) -> Expr:
    """A call of the library function whose full name ends in `name`."""
    named = {keyword.arg: keyword.value for keyword in node.keywords}
    args = node.args
    if name in _DRAWS:
        args = args + [named.pop(key) for key in _DRAWS[name][len(args) :] if key in named]
        if named or len(args) != len(_DRAWS[name]):
            refuse(node, f"this call should read {name}({', '.join(_DRAWS[name])})")
        return _draw(lower, cast(ir.DrawKind, name), args, into)
    if name == "choose":
        chosen = into or lower.out.fresh("choice")
        lower.out.choose(chosen, *lower.values(args))
        return Var(chosen)
    if name in _KEYWORDS and _KEYWORDS[name] in named:
        args = [*args, named.pop(_KEYWORDS[name])]
    found = _special(lower, node, name, args, named)
    if named:
        refuse(node, f"{name}() takes no argument `{next(iter(named)) or '**'}` in a game")
    return found or _checked(node, _ALIASES.get(name, name), lower.values(args))


def _draw(lower: Expressions, kind: ir.DrawKind, args: list[ast.expr], into: str | None) -> Expr:
    values = lower.values(args)
    if kind != "flip" and isinstance(last := values[-1], Const):
        if not isinstance(last.value, str) and not hasattr(last.value, "faces"):
            refuse(args[-1], f"{kind}() takes a die", f"Write d({last.value}).")
        values = (*values[:-1], Op("d", (last,)))
    name = into or lower.out.fresh(kind)
    lower.out.draw(name, kind, values)
    return Var(name)


def _special(
    lower: Expressions,
    node: ast.Call,
    name: str,
    args: list[ast.expr],
    named: dict[str | None, ast.expr],
) -> Expr | None:
    """The calls that are more than one operation. Keywords that it uses leave `named`."""
    match name, args:
        case "sum", [ast.ListComp(item, loops)]:
            rolls = lower.rolls_inside(item, loops)
            return lower.folded(item, loops, Const(0), "+") if rolls else None
        case "any" | "all", [ast.GeneratorExp(item, loops) as generator]:
            rolls = lower.rolls_inside(item, loops)
            return lower.searched(generator, name == "any") if rolls else None
        case "next", [ast.GeneratorExp(item, loops), *default] if len(default) < 2:
            if lower.rolls_inside(item, loops):
                refuse(node, "next() cannot roll or choose", "Write a `for` loop with `break`.")
            found, *fallback = lower.values(args)
            first = Op("index", (found, Const(0)))
            return Op("if", (found, first, *fallback)) if fallback else first
        case "map" | "filter", [function, source]:
            return _mapped(lower, function, lower.value(source), keep=name == "filter")
        case "sorted", [source]:
            return _sorted(lower, "sorted", lower.value(source), named)
        case "min" | "max", [_, *_] if named:
            return _extreme(lower, name, args, named)
        case "product", _ if "repeat" in named:
            return Op("cartesian_power", lower.values([ast.Tuple(args), named.pop("repeat")]))
        case "zip", _:
            strict = named.get("strict")
            if isinstance(strict, ast.Constant) and not strict.value:
                del named["strict"]
        case "random", _:
            cure = "Write flip(p), or compare it once: random.random() < p."
            refuse(node, "random.random() has infinitely many outcomes", cure)
    return None


def _mapped(lower: Expressions, function: ast.expr, source: Expr, keep: bool = False) -> Expr:
    """`function` of each item or, with `keep`, the items for which it is true."""
    name = lower.out.fresh("item")
    match function:
        case ast.Lambda(ast.arguments([], [ast.arg(parameter)], None, [], _, None, []), body):
            pass
        case ast.Lambda():
            refuse(function, "this lambda must take exactly one argument")
        case _:
            parameter = name
            body = placed(call(name, ast.Name(name, ast.Load())), function)
            body.func = function
    if lower.context.has_effect(body):
        refuse(function, "this function cannot roll or choose", "Write a comprehension instead.")
    with lower.binding({parameter: Var(name)}):
        result = lower.value(body)
    return ir.Each(name, source, *((result, Var(name)) if keep else (Const(True), result)))


def _sorted(lower: Expressions, op: str, source: Expr, named: dict[str | None, ast.expr]) -> Expr:
    if not named.keys() & {"key", "reverse"}:
        return Op(op, (source,))
    keys = _mapped(lower, named.pop("key"), source) if "key" in named else NOTHING
    return Op(op, (source, keys, lower.value(named.pop("reverse", ast.Constant(False)))))


def _extreme(
    lower: Expressions, name: str, args: list[ast.expr], named: dict[str | None, ast.expr]
) -> Expr:
    source = lower.value(args[0] if len(args) == 1 else ast.Tuple(args))
    best = Op(name, (source,))
    if "key" in named:
        best = Op(f"{name}_by", (source, _mapped(lower, named.pop("key"), source)))
    if "default" in named:
        return Op("if", (source, best, lower.value(named.pop("default"))))
    return best


def _checked(node: ast.Call, op: str, args: tuple[Expr, ...]) -> Expr:
    if op in OPERATIONS:
        with suppress(TypeError):
            inspect.signature(OPERATIONS[op]).bind(*args)
            return Op(op, args)
    refuse(node, f"{op.lstrip('.')}() cannot be called with these arguments in a game")


def method_call(lower: Expressions, node: ast.Call, method: ast.Attribute) -> Expr:
    """A method call that gives a value."""
    op = f".{method.attr}"
    if op in CHANGES:
        refuse(node, f"{op}() gives no value", "Call it on a line of its own.")
    if op == ".pop" and len(node.args) < 2 and not node.keywords:
        name = changed_variable(lower, method.value)
        key = lower.value(node.args[0]) if node.args else Const(-1)
        popped = lower.out.held(Op("index", (Var(name), key)))
        lower.out.assign(name, Op("delete_item", (Var(name), key)))
        return popped
    if op not in METHODS or node.keywords:
        known = (known.lstrip(".") for known in METHODS | CHANGES if known != op)
        cause = f"this call of {op}() is not part of the game language"
        refuse(node, cause, suggestion(method.attr, known))
    return _checked(node, op, lower.values([method.value, *node.args]))


def change(lower: Expressions, node: ast.Call, method: ast.Attribute) -> None:
    """A statement such as `seen.add(face)`, as the assignment of a changed copy."""
    name, op = changed_variable(lower, method.value), f".{method.attr}"
    named = {keyword.arg: keyword.value for keyword in node.keywords}
    if op == ".sort" and not node.args:
        changed = _sorted(lower, op, Var(name), named)
    else:
        changed = _checked(node, op, (Var(name), *lower.values(node.args)))
    if named:
        refuse(node, f"{op}() takes no argument `{next(iter(named))}` in a game")
    lower.out.assign(name, changed)


def changed_variable(lower: Expressions, node: ast.expr) -> str:
    if not isinstance(node, ast.Name):
        cure = "Copy the inner part to a variable with list(…), change that, and put it back."
        refuse(node, "only a variable can be changed in place", cure)
    return lower.context.variable(node)
