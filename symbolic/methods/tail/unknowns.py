"""Numbers that are not known exactly."""

from __future__ import annotations

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import ClassVar

from symbolic.core.ir import Value

Number = int | Fraction
Relation = Callable[[Number, Number], bool]

MOST_DEGREE = 12


class Symbol(ABC):
    """Stands for many numbers at once, so that one step of a game covers many states.

    The ordering operators have the game's meaning. `==` does not, since states are dictionary
    keys: the game's equality is `equals`.
    """

    is_exact: ClassVar[bool] = True
    """Whether a comparison has one answer, so that a dict can be searched key by key."""

    @abstractmethod
    def holds(self, relation: Relation) -> bool:
        """Whether `relation(self, 0)`."""

    @abstractmethod
    def opaque(self, operation: str) -> Value:
        """The result of an operation that has no rule for symbols."""

    def equals(self, other: Value) -> bool:
        return is_numeric(other) and compare(operator.eq, self, other)

    @abstractmethod
    def __add__(self, other: Value) -> Value: ...

    @abstractmethod
    def __mul__(self, other: Value) -> Value: ...

    @abstractmethod
    def __truediv__(self, other: Value) -> Value: ...

    @abstractmethod
    def __mod__(self, other: Value) -> Value: ...

    def __floordiv__(self, other: Value) -> Value:
        return (self - self % other) / other

    def __pow__(self, exponent: Value) -> Value:
        if not isinstance(exponent, int) or not 0 <= exponent <= MOST_DEGREE:
            return self.opaque("**")
        power: Value = 1
        for _ in range(exponent):
            power = self * power
        return power

    def __radd__(self, other: Value) -> Value:
        return self + other

    def __rmul__(self, other: Value) -> Value:
        return self * other

    def __neg__(self) -> Value:
        return self * -1

    def __sub__(self, other: Value) -> Value:
        return self + -other

    def __rsub__(self, other: Value) -> Value:
        return -self + other

    def __rtruediv__(self, other: Value) -> Value:
        return self.opaque("/")

    def __rfloordiv__(self, other: Value) -> Value:
        return self.opaque("//")

    def __rmod__(self, other: Value) -> Value:
        return self.opaque("%")

    def __rpow__(self, other: Value) -> Value:
        return self.opaque("**")

    def __abs__(self) -> Value:
        return -self if self < 0 else self

    def __bool__(self) -> bool:
        return self.holds(operator.ne)

    def __lt__(self, other: Value) -> bool:
        return compare(operator.lt, self, other)

    def __le__(self, other: Value) -> bool:
        return compare(operator.le, self, other)

    def __gt__(self, other: Value) -> bool:
        return compare(operator.gt, self, other)

    def __ge__(self, other: Value) -> bool:
        return compare(operator.ge, self, other)


def compare(relation: Relation, left: Value, right: Value) -> bool:
    difference = left - right
    if isinstance(difference, Symbol):
        return difference.holds(relation)
    return relation(difference, 0)


def symbol_in(values: Iterable[Value]) -> Symbol | None:
    """A symbol among these values, or inside one of their tuples."""
    for value in values:
        found = symbol_in(value) if isinstance(value, tuple) else value
        if isinstance(found, Symbol):
            return found
    return None


def has_symbol(values: Iterable[Value]) -> bool:
    return symbol_in(values) is not None


def is_numeric(value: Value) -> bool:
    return isinstance(value, int | Fraction | Symbol)


def listed(names: Iterable[str]) -> str:
    """Variables as a message names them, without the compiler's suffixes."""
    plain = sorted({name.partition("#")[0] for name in names} - {""}) or ["a running total"]
    return " and ".join(name if name.startswith("a ") else f"`{name}`" for name in plain)
