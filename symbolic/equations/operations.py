"""The language's operations on values that hold symbols.

A comparison that the region does not settle forks the round. So every truth value is concrete, and
every number is one formula. An operation with no rule here is declined.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import sympy
from sympy import Expr

from symbolic.algebra.polyhedra import Inequality, Region, ceiling, floor, signed_factors
from symbolic.core.errors import Declined, LimitReached
from symbolic.core.interpreter import Fault, Undecided, plainly
from symbolic.core.ir import Value
from symbolic.core.limits import METER
from symbolic.core.operations import OPERATIONS
from symbolic.core.values import Row, Table, length
from symbolic.equations.values import (
    MOST_ITEMS,
    Faces,
    Members,
    Repeats,
    Span,
    is_number,
    is_symbolic,
    lifted,
    listed,
    lowered,
    written_out,
)

_MOVING = {"len", "slice", "unpack", "reversed", "tuple", "list", "zip", "enumerate"}
"""Operations that move the items of a sequence about without looking at them."""


def meets(region: Region, guard: Inequality) -> bool:
    if region.implies(guard):
        return True
    if region.implies(guard.negated):
        return False
    raise Undecided(guard)


def sign(region: Region, expr: Expr) -> int:
    """The sign of a rational function, from that of each factor."""
    number, factors = signed_factors(expr)
    found = int(sympy.sign(number))
    for factor, power in factors:
        if not meets(region, Inequality.of(factor, strict=True)):
            found *= (-1) ** abs(power) * meets(region, Inequality.of(-factor, strict=True))
    return found


def nonnegative(region: Region, expr: Expr, strict: bool = False) -> bool:
    if len(factors := signed_factors(expr)[1]) > 1 or any(power != 1 for _, power in factors):
        return sign(region, expr) >= strict
    return meets(region, Inequality.of(expr, strict))


def truth(region: Region, value: Value) -> bool:
    if isinstance(value, Span):
        return nonnegative(region, lifted(value.count), strict=True)
    if isinstance(value, Repeats):
        raise Declined("a collection has a symbolic size")
    if isinstance(value, Expr):
        return sign(region, value) != 0
    return bool(value.members if isinstance(value, Members) else value)


def apply(op: str, region: Region, *args: Value) -> Value:
    if op == "reversed" and isinstance(args[0], range):
        args = (_as_span(args[0]),)
    if op in ("()", "[]") or not is_symbolic(args):
        return _concretely(op, *args)
    if isinstance(args[0], Span) and (found := _on_span(op, region, *args)) is not None:
        return found
    if op in _MOVING and not any(isinstance(arg, Expr) for arg in args):
        return _concretely(op, *map(written_out, args))
    if op not in _SYMBOLIC:
        raise Declined(f"`{op}` is applied to a symbol")
    return lowered(_SYMBOLIC[op](region, *args))


def _concretely(op: str, *args: Value) -> Value:
    METER.used = 0
    try:
        return plainly(OPERATIONS[op], *args)
    except LimitReached as error:
        raise Declined(error.cause) from None


def _as_span(numbers: range) -> Span:
    return Span(numbers.start, length(numbers), numbers.step)


def _on_span(op: str, region: Region, span: Span, *args: Value) -> Value:
    """None if the operation needs the span written out."""
    first, count = lifted(span.first), lifted(span.count)
    if op in ("tuple", "list"):
        return replace(span, kind=tuple if op == "tuple" else Row)
    if op == "reversed":
        return Span(lowered(first + (count - 1) * span.step), span.count, -span.step, Row)
    if op == "len":
        return apply("max", region, span.count, 0)
    if op == "sum" and not args:
        total = count * first + span.step * count * (count - 1) / 2
        return lowered(total) if nonnegative(region, count) else 0
    if op == "index" and args == (0,):
        if not truth(region, span):
            raise Fault("an empty list has no first item")
        return span.first
    if op == "slice" and args == (1, None, None):
        return replace(span, first=lowered(first + span.step), count=lowered(count - 1))
    if op == "slice" and span.kind is range:
        raise Declined("a range with symbolic ends is sliced")
    return None


def _add(region: Region, a: Value, b: Value) -> Value:
    if isinstance(a, Repeats) or isinstance(b, Repeats):
        return Repeats(Repeats.of(a).runs + Repeats.of(b).runs)
    if isinstance(a, tuple) and isinstance(b, tuple):
        return _concretely("+", a, b)
    return lifted(a) + lifted(b)


def _multiply(region: Region, a: Value, b: Value) -> Value:
    for sequence, times in ((a, b), (b, a)):
        if isinstance(sequence, tuple) and isinstance(times, int):
            return _concretely("*", sequence, times)
        if isinstance(sequence, tuple) and lifted(times).is_integer:
            return Repeats(tuple((x, apply("max", region, times, 0)) for x in sequence))
    return lifted(a) * lifted(b)


def _divide(region: Region, a: Value, b: Value = 1) -> Expr:
    if not truth(region, lifted(b)):
        raise Fault("this divides by zero")
    return lifted(a) / lifted(b)


def _power(region: Region, base: Value, exponent: Value) -> Expr:
    base, exponent = lifted(base), lifted(exponent)
    if not exponent.is_integer or (exponent.is_number and abs(exponent) > MOST_ITEMS):
        raise Declined("a power is too high, or not whole")
    if not (region.shows(exponent) or truth(region, base) or nonnegative(region, exponent)):
        raise Fault("this divides by zero")
    return base**exponent


def _equal(region: Region, a: Value, b: Value) -> bool:
    if not is_symbolic((a, b)):
        return bool(_concretely("==", a, b))
    kinds = {_kind(a), _kind(b)}
    if len(kinds) > 1:
        return False
    if kinds == {Expr}:
        return sign(region, lifted(a) - lifted(b)) == 0
    if kinds <= {tuple, Row, range}:
        left, right = listed(a), listed(b)
        pairs = zip(left, right, strict=True)
        return len(left) == len(right) and all(_equal(region, *pair) for pair in pairs)
    raise Declined("two sets or dicts that hold symbols are compared")


def _kind(value: Value) -> type:
    """Values of different kinds are never equal."""
    if is_number(value) or isinstance(value, bool):
        return Expr  # type: ignore[no-any-return]
    if isinstance(value, Span | Members):
        return value.kind if isinstance(value, Span) else frozenset
    if not isinstance(value, str | tuple | range | frozenset | Table | None):
        raise Declined("a die, or a list of symbolic length, is compared")
    return type(value)


def _contains(region: Region, item: Value, collection: Value) -> bool:
    if isinstance(collection, range):
        collection = _as_span(collection)
    whole = is_number(item) and lifted(item).is_integer
    if whole and isinstance(collection, Span) and collection.step == 1:
        gap = lifted(item) - collection.first
        return nonnegative(region, gap) and nonnegative(region, collection.count - 1 - gap)
    others = collection.members if isinstance(collection, Members) else _items(collection)
    return any(_equal(region, item, other) for other in others)


def _items(collection: Value) -> tuple[Value, ...]:
    if isinstance(collection, str):
        raise Declined("a symbol is looked for in text")
    return tuple(listed(collection))


def _extreme(sense: int) -> Callable[..., Value]:
    def extreme(region: Region, *args: Value) -> Value:
        def better(a: Value, b: Value) -> Value:
            gap = sense * (lifted(b) - lifted(a))
            return b if region.shows(gap) or nonnegative(region, gap, strict=True) else a

        if not (candidates := args if len(args) > 1 else listed(args[0])):
            raise Fault("an empty collection has no least or greatest item")
        return reduce(better, candidates)

    return extreme


def _sorted(region: Region, values: Value, keys: Value = None, reverse: Value = False) -> Row:
    if keys is not None:
        raise Declined("symbols are sorted by a key")
    done: list[Value] = []
    for item in listed(values):
        place = len(done)
        while place and not nonnegative(region, lifted(item) - lifted(done[place - 1])):
            place -= 1
        done.insert(place, item)
    return Row(done[::-1] if truth(region, reverse) else done)


def _index(region: Region, collection: Value, key: Value) -> Value:
    if not is_symbolic(key):
        return _concretely("index", written_out(collection), key)
    if isinstance(collection, Table):
        pairs = collection.pairs
    elif isinstance(collection, frozenset):
        pairs = ()
    else:
        row = listed(collection)
        pairs = (*enumerate(row), *enumerate(row, -len(row)))
    for name, value in pairs:
        if _equal(region, key, name):
            return value
    if isinstance(collection, Table) and collection.counts:
        return 0
    raise Fault("there is no such item")


def _option(region: Region, wanted: Value, offered: Value) -> Value:
    if not _contains(region, wanted, offered):
        raise Fault("the policy gives an option that is not on offer")
    return wanted


def _range(region: Region, *ends: Value) -> Span:
    first, stop, step = (0, *ends, 1) if len(ends) == 1 else (*ends, 1)[:3]
    whole = lifted(first).is_integer and lifted(stop).is_integer
    if not (whole and isinstance(step, int) and step):
        raise Declined("a range has a symbolic step, or ends that may not be whole")
    return Span(first, lowered(ceiling((lifted(stop) - first) / step)), step)


def _die(region: Region, description: Value) -> Faces:
    if isinstance(description, Expr) and description.is_integer:
        description = Span(1, description, 1)
    elif isinstance(description, tuple | Repeats):
        description = Table(Repeats.of(description).runs)
    if not isinstance(description, Span | Table):
        raise Declined("a die is described in a way that has no symbolic reading")
    return Faces(description)


def _table(region: Region, pairs: Value) -> Value:
    if isinstance(pairs, Table):
        return Table(pairs.pairs)
    if any(not isinstance(pair, tuple) or is_symbolic(pair[:1]) for pair in listed(pairs)):
        raise Declined("a dict has a symbolic key")
    return _concretely("dict", pairs)


def _set_item(region: Region, row: Value, place: Value, item: Value) -> Value:
    if is_symbolic(place) or not isinstance(row, Row):
        raise Declined("an item is replaced at a symbolic place")
    return _concretely("set_item", row, place, item)


_SYMBOLIC: dict[str, Callable[..., Value]] = {
    "+": _add,
    "-": lambda r, a, b: lifted(a) - lifted(b),
    "*": _multiply,
    "/": _divide,
    "Fraction": _divide,
    "//": lambda r, a, b: floor(_divide(r, a, b)),
    "%": lambda r, a, b: lifted(a) - lifted(b) * floor(_divide(r, a, b)),
    "**": _power,
    "neg": lambda r, a: -lifted(a),
    "<": lambda r, a, b: nonnegative(r, lifted(b) - lifted(a), strict=True),
    "<=": lambda r, a, b: nonnegative(r, lifted(b) - lifted(a)),
    ">": lambda r, a, b: nonnegative(r, lifted(a) - lifted(b), strict=True),
    ">=": lambda r, a, b: nonnegative(r, lifted(a) - lifted(b)),
    "==": _equal,
    "!=": lambda r, a, b: not _equal(r, a, b),
    "in": _contains,
    "not": lambda r, a: not truth(r, a),
    "bool": truth,
    "any": lambda r, values: any(truth(r, each) for each in listed(values)),
    "all": lambda r, values: all(truth(r, each) for each in listed(values)),
    "abs": lambda r, a: (operator.pos if nonnegative(r, lifted(a)) else operator.neg)(a),
    "int": lambda r, a: (floor if nonnegative(r, lifted(a)) else ceiling)(a),
    "floor": lambda r, a: floor(lifted(a)),
    "ceil": lambda r, a: ceiling(lifted(a)),
    "min": _extreme(-1),
    "max": _extreme(1),
    "sum": lambda r, values, start=0: sympy.Add(*map(lifted, (start, *listed(values)))),
    "prod": lambda r, values: sympy.Mul(*map(lifted, listed(values))),
    "sorted": _sorted,
    "range": _range,
    "index": _index,
    "option": _option,
    "d": _die,
    "dict": _table,
    "{}": lambda r, *members: Members(members),
    ".count": lambda r, values, item: sum(_equal(r, item, other) for other in _items(values)),
    "set_item": _set_item,
    ".extend": lambda r, row, more: _concretely(".extend", written_out(row), written_out(more)),
    ".append": lambda r, row, item: _concretely(".append", written_out(row), item),
}
