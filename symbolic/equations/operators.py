"""The language's operations on values that hold symbols.

An operation whose result depends on a comparison gives one result for each part of the region. So
every truth value is concrete, and every number is one formula.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import sympy
from sympy import Expr

from symbolic.algebra.polyhedra import Region, ceiling, floor
from symbolic.core.errors import Declined, LimitReached
from symbolic.core.interpreter import Fault, plainly
from symbolic.core.ir import Value
from symbolic.core.limits import METER
from symbolic.core.operations import OPERATIONS
from symbolic.core.values import Row, Table, items, length

Cases = list[tuple[Region, Value]]
FAULT = object()
"""The value of an expression that is an error in the game, such as a division by zero."""

MOST_ITEMS = 200
_BLIND = {"()", "[]", "len", "slice", "unpack", "reversed", "tuple", "list", "zip", "enumerate"}
"""Operations that move items about without looking at them."""


@dataclass(frozen=True)
class Span:
    """A range, or a reversed one: `count` numbers from `first`, or none if count is negative."""

    first: Value
    count: Value
    step: int


@dataclass(frozen=True)
class Members:
    """A set, some of whose members may turn out to be equal."""

    members: tuple[Value, ...]


@dataclass(frozen=True)
class Repeats:
    """A list such as `[0] * a + [1] * b`, as pairs (item, times). Only a die can be made of it."""

    runs: tuple[tuple[Value, Value], ...]

    @staticmethod
    def of(row: Value) -> Repeats:
        return row if isinstance(row, Repeats) else Repeats(tuple((x, 1) for x in listed(row)))


@dataclass(frozen=True)
class Faces:
    """A die: fair over a `Span`, or with the weights of a `Table`."""

    description: Span | Table


def is_symbolic(value: Value) -> bool:
    if isinstance(value, tuple):
        return any(map(is_symbolic, value))
    if isinstance(value, Table):
        return is_symbolic(value.pairs)
    return isinstance(value, Expr | Span | Members | Repeats | Faces)


def lowered(value: Value) -> Value:
    """A sympy number as the language's own."""
    if isinstance(value, Expr) and value.is_Rational:
        return int(value.p) if value.q == 1 else Fraction(int(value.p), int(value.q))
    return value


def lifted(value: Value) -> Expr:
    if isinstance(value, Expr):
        return value
    if isinstance(value, int | Fraction):
        return sympy.Rational(value.numerator, value.denominator)
    raise Declined("something other than a number is mixed with a symbol")


def each(cases: Cases, then: Callable[[Region, Value], Cases]) -> Cases:
    return [
        result
        for region, value in cases
        for result in ([(region, FAULT)] if value is FAULT else then(region, value))
    ]


def fold(
    region: Region,
    start: Value,
    rest: Iterable[Value],
    step: Callable[[Region, Value, Value], Cases],
) -> Cases:
    cases: Cases = [(region, start)]
    for item in rest:
        cases = each(cases, lambda part, so_far, item=item: step(part, so_far, item))  # type: ignore[misc]
        if len(cases) > MOST_ITEMS:
            raise Declined("one round has too many cases")
    return cases


def apply(op: str, region: Region, *args: Value) -> Cases:
    if op == "reversed" and isinstance(args[0], range):
        args = (Span(args[0].start, length(args[0]), args[0].step),)
    if args and isinstance(args[0], Span) and (found := _on_span(op, region, *args)) is not None:
        return found
    if op in _BLIND and not any(isinstance(arg, Expr) for arg in args[1:] if op == "slice"):
        return _concretely(op, region, *(args if op in ("()", "[]") else map(_written_out, args)))
    if not is_symbolic(args):
        return _concretely(op, region, *args)
    if op not in _SYMBOLIC:
        raise Declined(f"`{op}` is applied to a symbol")
    return [(part, lowered(value)) for part, value in _SYMBOLIC[op](region, *args)]


def _concretely(op: str, region: Region, *args: Value) -> Cases:
    METER.used = 0
    try:
        return [(region, plainly(OPERATIONS[op], *args))]
    except LimitReached as error:
        raise Declined(error.cause) from None
    except Fault:
        return [(region, FAULT)]


def _written_out(value: Value) -> Value:
    if isinstance(value, Span):
        if isinstance(value.count, Expr) or value.count > MOST_ITEMS:
            raise Declined("a list has a symbolic length")
        return Row(value.first + i * value.step for i in range(value.count))
    if isinstance(value, Members | Repeats):
        raise Declined("a collection has a symbolic size")
    return value


def listed(collection: Value) -> Sequence[Value]:
    collection = _written_out(collection)
    if not isinstance(collection, tuple | frozenset | range | Table | str):
        raise Declined("a loop is over something that is not a collection")
    if length(collection) > MOST_ITEMS:
        raise Declined("a collection is too long to treat symbolically")
    return items(collection)


def truth(region: Region, value: Value) -> Cases:
    if isinstance(value, Span):
        return region.split(lifted(value.count), strict=True)
    if isinstance(value, Repeats):
        raise Declined("a collection has a symbolic size")
    if isinstance(value, Expr):
        return [(part, sign != 0) for part, sign in region.signs(value)]
    return [(region, bool(value.members if isinstance(value, Members) else value))]


def _on_span(op: str, region: Region, span: Span, *args: Value) -> Cases | None:
    first, count = lifted(span.first), lifted(span.count)
    if op in ("tuple", "list"):
        return [(region, span)]
    if op == "reversed":
        return [(region, Span(lowered(first + (count - 1) * span.step), span.count, -span.step))]
    if op == "len":
        return apply("max", region, span.count, 0)
    if op == "sum" and not args:
        total = lowered(count * first + span.step * count * (count - 1) / 2)
        return [(part, total if true else 0) for part, true in region.split(count)]
    if op == "index" and args == (0,):
        return [(part, span.first if true else FAULT) for part, true in truth(region, span)]
    if op == "slice" and args == (1, None, None):
        return [(region, Span(lowered(first + span.step), lowered(count - 1), span.step))]
    return None


def _arithmetic(op: str, function: Callable[[Expr, Expr], Expr]) -> Callable[..., Cases]:
    def calculate(region: Region, a: Value, b: Value) -> Cases:
        if op == "+" and (isinstance(a, Repeats) or isinstance(b, Repeats)):
            return [(region, Repeats(Repeats.of(a).runs + Repeats.of(b).runs))]
        if op == "+" and isinstance(a, tuple):
            return _concretely(op, region, a, b)
        if op == "*" and isinstance(a, tuple) and lifted(b).is_integer:
            counts = apply("max", region, b, 0)
            return [(part, Repeats(tuple((x, times) for x in a))) for part, times in counts]
        return [(region, function(lifted(a), lifted(b)))]

    return calculate


def _division(function: Callable[[Expr, Expr], Expr]) -> Callable[..., Cases]:
    return lambda region, a, b: [
        (part, function(lifted(a), lifted(b)) if true else FAULT)
        for part, true in truth(region, lifted(b))
    ]


def _power(region: Region, base: Value, exponent: Value) -> Cases:
    base, exponent = lifted(base), lifted(exponent)
    if not exponent.is_integer or (exponent.is_number and abs(exponent) > MOST_ITEMS):
        raise Declined("a power is too high, or not whole")
    if region.shows(exponent):
        return [(region, base**exponent)]
    return [(part, base**exponent if true else FAULT) for part, true in truth(region, base)]


def _equal(region: Region, a: Value, b: Value) -> Cases:
    if not is_symbolic((a, b)):
        return _concretely("==", region, a, b)
    if isinstance(a, tuple) and type(a) is type(b) and len(a) == len(b):
        pairs = zip(a, b, strict=True)
        return fold(region, True, pairs, lambda r, so, p: _equal(r, *p) if so else [(r, False)])
    if any(isinstance(side, Span | Members | Repeats) for side in (a, b)):
        raise Declined("a collection that is not written out is compared")
    if any(isinstance(side, str | tuple | None) for side in (a, b)):
        return [(region, False)]
    return [(part, sign == 0) for part, sign in region.signs(lifted(a) - lifted(b))]


def _negated(cases: Cases) -> Cases:
    return each(cases, lambda region, true: [(region, not true)])


def _contains(region: Region, item: Value, collection: Value) -> Cases:
    if isinstance(collection, range) and collection.step == 1:
        collection = Span(collection.start, length(collection), 1)
    if isinstance(collection, Span) and collection.step == 1 and lifted(item).is_integer:
        gap = lifted(item) - collection.first
        inside = lambda r, true: r.split(collection.count - 1 - gap) if true else [(r, False)]  # noqa: E731
        return each(region.split(gap), inside)
    others = collection.members if isinstance(collection, Members) else listed(collection)
    return fold(region, False, others, lambda r, so, x: [(r, True)] if so else _equal(r, item, x))


def _count(region: Region, collection: Value, item: Value) -> Cases:
    def tally(part: Region, so_far: int, other: Value) -> Cases:
        return each(_equal(part, item, other), lambda r, same: [(r, so_far + same)])

    return fold(region, 0, listed(collection), tally)


def _extreme(sign: int) -> Callable[..., Cases]:
    def better(region: Region, a: Value, b: Value) -> Cases:
        gap = sign * (lifted(b) - lifted(a))
        if region.shows(gap):
            return [(region, b)]
        return [(part, b if true else a) for part, true in region.split(gap, strict=True)]

    def extreme(region: Region, *args: Value) -> Cases:
        first, *rest = args if len(args) > 1 else listed(args[0])
        return fold(region, first, rest, better)

    return extreme


def _sorted(region: Region, values: Value, keys: Value = None, reverse: Value = False) -> Cases:
    def insert(part: Region, row: Row, item: Value) -> Cases:
        if not row:
            return [(part, Row((item,)))]
        return [
            result
            for smaller, fits in part.split(lifted(item) - lifted(row[-1]))
            for result in (
                [(smaller, Row((*row, item)))]
                if fits
                else [(r, Row((*s, row[-1]))) for r, s in insert(smaller, Row(row[:-1]), item)]
            )
        ]

    if keys is not None:
        raise Declined("symbols are sorted by a key")
    cases = fold(region, Row(), listed(values), insert)
    return [(part, Row(row[::-1]) if reverse else row) for part, row in cases]


def _index(region: Region, collection: Value, key: Value) -> Cases:
    if not is_symbolic(key):
        return _concretely("index", region, _written_out(collection), key)
    if isinstance(collection, Table):
        pairs, missing = collection.pairs, 0 if collection.counts else FAULT
    else:
        row = listed(collection)
        pairs, missing = (*enumerate(row), *enumerate(row, -len(row))), FAULT
    found: Cases = []
    waiting = [region]
    for name, value in pairs:
        cases = [case for part in waiting for case in _equal(part, key, name)]
        found += [(part, value) for part, same in cases if same]
        waiting = [part for part, same in cases if not same]
    return found + [(part, missing) for part in waiting]


def _range(region: Region, *ends: Value) -> Cases:
    first, stop, step = (0, *ends, 1) if len(ends) == 1 else (*ends, 1)[:3]
    if not isinstance(step, int) or not step or not (lifted(stop) - lifted(first)).is_integer:
        raise Declined("a range has a symbolic step, or ends that may not be whole")
    return [(region, Span(first, lowered(ceiling((lifted(stop) - first) / step)), step))]


def _die(region: Region, description: Value) -> Cases:
    if isinstance(description, Expr) and description.is_integer:
        description = Span(1, description, 1)
    elif isinstance(description, tuple | Repeats):
        description = Table(Repeats.of(description).runs)
    if not isinstance(description, Span | Table):
        raise Declined("a die is described in a way that has no symbolic reading")
    return [(region, Faces(description))]


def _table(region: Region, pairs: Value) -> Cases:
    if any(is_symbolic(key) for key, _ in listed(pairs)):
        raise Declined("a dict has a symbolic key")
    return _concretely("dict", region, pairs)


def _by_sign(
    positive: Callable[[Expr], Expr], negative: Callable[[Expr], Expr]
) -> Callable[..., Cases]:
    return lambda region, a: [
        (part, positive(a) if true else negative(a)) for part, true in region.split(lifted(a))
    ]


def _quantifier(decisive: bool) -> Callable[..., Cases]:
    return lambda region, values: fold(
        region,
        not decisive,
        listed(values),
        lambda r, so, x: [(r, so)] if so == decisive else truth(r, x),
    )


_SYMBOLIC: dict[str, Callable[..., Cases]] = {
    "+": _arithmetic("+", operator.add),
    "-": _arithmetic("-", operator.sub),
    "*": _arithmetic("*", operator.mul),
    "/": _division(operator.truediv),
    "Fraction": lambda r, a, b=1: _division(operator.truediv)(r, a, b),
    "//": _division(lambda a, b: floor(a / b)),
    "%": _division(lambda a, b: a - b * floor(a / b)),
    "**": _power,
    "neg": lambda r, a: [(r, -lifted(a))],
    "<": lambda r, a, b: r.split(lifted(b) - lifted(a), strict=True),
    "<=": lambda r, a, b: r.split(lifted(b) - lifted(a)),
    ">": lambda r, a, b: r.split(lifted(a) - lifted(b), strict=True),
    ">=": lambda r, a, b: r.split(lifted(a) - lifted(b)),
    "==": _equal,
    "!=": lambda r, a, b: _negated(_equal(r, a, b)),
    "in": _contains,
    "not": lambda r, a: _negated(truth(r, a)),
    "bool": truth,
    "any": _quantifier(True),
    "all": _quantifier(False),
    "abs": _by_sign(operator.pos, operator.neg),
    "int": _by_sign(floor, ceiling),
    "floor": lambda r, a: [(r, floor(lifted(a)))],
    "ceil": lambda r, a: [(r, ceiling(lifted(a)))],
    "min": _extreme(-1),
    "max": _extreme(1),
    "sum": lambda r, values, start=0: [(r, sympy.Add(*map(lifted, (start, *listed(values)))))],
    "prod": lambda r, values: [(r, sympy.Mul(*map(lifted, listed(values))))],
    "sorted": _sorted,
    "range": _range,
    "index": _index,
    "d": _die,
    "dict": _table,
    "{}": lambda r, *members: [(r, Members(members))],
    ".count": _count,
    ".append": lambda r, row, item: _concretely(".append", r, row, item),
}
