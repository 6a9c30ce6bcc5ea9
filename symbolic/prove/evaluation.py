"""The exact value of a term at a point. It proves nothing: it finds counterexamples."""

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from math import factorial, floor, prod
from typing import Any

from symbolic.core.budget import spend
from symbolic.kernel.terms import Term, substitute

LARGEST_INDEX = 300

_OPERATIONS: Mapping[str, Callable[..., Any]] = {
    "+": lambda *values: sum(values),
    "*": lambda *values: prod(values),
    "-": operator.sub,
    "neg": operator.neg,
    "/": operator.truediv,
    "floor": lambda value: Fraction(floor(value)),
    "=": operator.eq,
    "<=": operator.le,
    "<": operator.lt,
    "not": operator.not_,
    "iff": operator.eq,
}
_OTHERS = ("number", "^", "factorial", "sum", "product", "if", "implies")


class NoValue(Exception):
    """The term is unspecified here, is not rational, or is too large to work out."""


def is_unknown(atom: Term) -> bool:
    """Whether a point must supply the value of this atom."""
    return atom.op not in _OPERATIONS and atom.op not in _OTHERS


def _refuse(atom: Term) -> Fraction:
    raise NoValue(atom)


def evaluate(
    whole: Term, point: Mapping[Term, Fraction], unknown: Callable[[Term], Any] = _refuse
) -> Any:
    """A Fraction or a truth value. `unknown` values what the point does not, such as a game."""

    def value(part: Term) -> Any:
        return evaluate(part, point, unknown)

    spend("proof", 1)
    if whole in point:
        return point[whole]
    match whole.op, whole.args:
        case "number", _:
            return whole.data
        case "and" | "true", parts:
            return all(map(value, parts))
        case "or" | "false", parts:
            return any(map(value, parts))
        case "implies", (guard, claim):
            return not value(guard) or value(claim)
        case "if", (test, then, otherwise):
            return value(then if value(test) else otherwise)
        case "sum" | "product", (body, low, high):
            items = [value(body(k)) for k in range(_index(value(low)), _index(value(high)) + 1)]
            return sum(items, Fraction()) if whole.op == "sum" else prod(items, start=Fraction(1))
    if is_unknown(whole):
        return unknown(substitute(whole, {v: point[v] for v in whole.free if v in point}))
    values = [value(arg) for arg in whole.args]
    try:
        return _apply(whole.op, values)
    except ZeroDivisionError:
        raise NoValue(whole) from None


def _apply(op: str, values: list[Any]) -> Any:
    if op == "^":
        return values[0] ** _index(values[1])
    if op == "factorial":
        if _index(values[0]) < 0:
            raise NoValue(values[0])
        return Fraction(factorial(_index(values[0])))
    return _OPERATIONS[op](*values)


def _index(value: Fraction) -> int:
    if abs(value) > LARGEST_INDEX:
        raise NoValue(value)
    return int(value)
