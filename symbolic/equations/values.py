"""The values of a game whose numbers may be formulas."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import sympy
from sympy import Expr

from symbolic.core.errors import Declined
from symbolic.core.ir import Value
from symbolic.core.values import Row, Table, items, length

MOST_ITEMS = 200


@dataclass(frozen=True)
class Span:
    """`count` numbers from `first`, or none if count is negative, as a `kind` of sequence."""

    first: Value
    count: Value
    step: int
    kind: type = range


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


def is_number(value: Value) -> bool:
    return isinstance(value, int | Fraction | Expr) and not isinstance(value, bool)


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


def written_out(value: Value) -> Value:
    """A span as the list or the tuple of its numbers. A range becomes a list."""
    if isinstance(value, Span):
        if isinstance(value.count, Expr) or value.count > MOST_ITEMS:
            raise Declined("a list has a symbolic length")
        numbers = (value.first + i * value.step for i in range(value.count))
        return tuple(numbers) if value.kind is tuple else Row(numbers)
    if isinstance(value, Members | Repeats):
        raise Declined("a collection has a symbolic size")
    return value


def listed(collection: Value) -> Sequence[Value]:
    """What a loop over the collection visits."""
    collection = written_out(collection)
    if not isinstance(collection, tuple | frozenset | range | Table | str):
        raise Declined("a loop is over something that is not a collection")
    if length(collection) > MOST_ITEMS:
        raise Declined("a collection is too long to treat symbolically")
    return items(collection)
