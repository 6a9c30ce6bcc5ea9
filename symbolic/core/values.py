"""The values that a game's variables hold. All are immutable, so a state can be a dict key.

Equal values make one state, so no operation may tell them apart, except that `str` fails on True.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, is_dataclass
from fractions import Fraction

from symbolic.core.errors import BadInput
from symbolic.core.ir import Value
from symbolic.core.limits import exceeded, limits, spend
from symbolic.core.numbers import Number, check_bits, number_text

_CHEAP = 64
"""Collections this short are not worth counting against the limits."""
_SCALARS = frozenset({int, bool, str, Fraction})
_ONE_SPELLING = _SCALARS - {bool}


def _ordering(compare: Callable[[Value, Value], bool]) -> Callable[[Value, Value], bool]:
    def among_lists(row: Value, other: Value) -> bool:
        if type(other) is tuple:
            raise TypeError("a list cannot be compared with a tuple")
        return compare(row, other)

    return among_lists


class Row(tuple[Value, ...]):
    """A list. As in Python, it never equals a tuple, and is neither less nor greater."""

    __slots__ = ()
    __hash__ = tuple.__hash__
    __lt__, __le__ = _ordering(tuple.__lt__), _ordering(tuple.__le__)
    __gt__, __ge__ = _ordering(tuple.__gt__), _ordering(tuple.__ge__)

    def __eq__(self, other: object) -> bool:
        return type(other) is Row and tuple.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


@dataclass(frozen=True)
class Table:
    """A dict, or a Counter if `counts`. Its order is part of a state, since loops can see it."""

    pairs: tuple[tuple[Value, Value], ...]
    counts: bool = False

    def __len__(self) -> int:
        return len(self.pairs)

    def plain(self) -> dict[Value, Value]:
        spend(len(self.pairs) // _CHEAP)
        return dict(self.pairs)


@dataclass(frozen=True)
class Unset:
    """What a variable holds until it is first assigned."""

    name: str


def number(value: Value, role: str = "this") -> Number:
    if type(value) is int or type(value) is Fraction:
        return value
    if isinstance(value, bool):
        return int(value)
    raise BadInput(f"{role} must be a number, but is {show(value)}")


def whole(value: Value, role: str = "this") -> int:
    if isinstance(value, int):
        return int(value)
    raise BadInput(f"{role} must be a whole number, but is {show(value)}")


def check_length(length: int) -> None:
    if length > _CHEAP:
        if length > limits().items:
            raise exceeded("items", "a collection grows too long")
        spend(length // 8)


def length(value: Value) -> int:
    """`len`, for ranges of any size too."""
    if isinstance(value, range):
        return max(0, -((value.start - value.stop) // value.step))
    if isinstance(value, tuple | frozenset | str | Table):
        return len(value)
    raise BadInput(f"{show(value)} is not a collection")


def items(value: Value) -> Sequence[Value]:
    """What a loop over `value` visits. A set is visited in ascending order."""
    check_length(length(value))
    if isinstance(value, frozenset):
        return ascending(value)
    if isinstance(value, Table):
        return [key for key, _ in value.pairs]
    sequence: Sequence[Value] = value
    return sequence


def hashable(value: Value) -> Value:
    """`value`, if Python lets it be a key or a member of a set."""
    if isinstance(value, Row | Table):
        raise BadInput(f"{show(value)} cannot be a key or a member of a set", "Use a tuple.")
    if type(value) is tuple:
        members(value)
    return value


def members(collection: Value) -> Sequence[Value]:
    """The items of a collection, which must be `hashable`."""
    found = items(collection)
    return found if _SCALARS.issuperset(map(type, found)) else list(map(hashable, found))


def ascending(values: Iterable[Value]) -> list[Value]:
    return sorted(values, key=order)


def order(value: Value) -> tuple[int, Value]:
    """A sort key that puts values of all kinds in one fixed order."""
    if isinstance(value, int | Fraction):
        return (0, value)
    if isinstance(value, str):
        return (1, value)
    if isinstance(value, tuple):
        return (2 + isinstance(value, Row), tuple(map(order, value)))
    if isinstance(value, frozenset):
        return (4, sorted(map(order, value)))
    return (5, repr(canonical(value)))


def canonical(value: Value) -> Value:
    """The one spelling of all the values that equal this one."""
    if isinstance(value, range):
        return value[:] if value[1:] else range(value[0], value[0] + 1) if value else range(0)
    if isinstance(value, tuple):
        return type(value)(map(canonical, value))
    if isinstance(value, frozenset):
        return frozenset(map(canonical, ascending(value)))
    if is_dataclass(kind := type(value)):
        return kind(*(canonical(getattr(value, field.name)) for field in fields(kind)))
    return int(value) if isinstance(value, bool) else value


def spelling(value: Value) -> Value:
    """Where a value, or a die's faces, have True or False for 1 or 0. A cache must key on it."""
    parts = value.pairs if isinstance(value, Table) else getattr(value, "faces", value)
    if not isinstance(parts, tuple | frozenset):
        return type(value) is bool
    if _ONE_SPELLING.issuperset(map(type, parts)):
        return False
    found = map(spelling, parts)
    return tuple(found if isinstance(parts, tuple) else zip(parts, found, strict=True))


def stored(value: Value) -> Value:
    """`value`, once it is known to be within the limits on size and depth."""
    if isinstance(value, tuple | frozenset | Table):
        size(value)
    return value


def size(value: Value, depth: int = 0) -> int:
    """Roughly the machine words that a value takes, counting a shared part each time."""
    if isinstance(value, int) or type(value) is Fraction:
        bits = max(value.numerator.bit_length(), value.denominator.bit_length())
        check_bits(bits)
        return 1 + bits // 64
    if not isinstance(value, tuple | frozenset | Table):
        return 1
    if depth and depth > limits().nesting:
        raise exceeded("nesting", "collections are nested too deeply")
    total = 1
    for part in value.pairs if isinstance(value, Table) else value:
        total += 1 if type(part) is int and abs(part) < 1 << 64 else size(part, depth + 1)
        if total > _CHEAP and total > limits().items + 1:
            raise exceeded("items", "a collection grows too long")
    if total > _CHEAP:
        spend(total // 8)
    return total


def literal(value: Value) -> str:
    """A value as a game would write it."""
    match value:
        case bool() | str() | None:
            return repr(value)
        case int() | Fraction():
            return number_text(value)
        case Row():
            return f"[{', '.join(map(literal, value))}]"
        case tuple():
            return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
        case frozenset():
            return f"{{{', '.join(map(literal, ascending(value)))}}}" if value else "set()"
        case Table():
            pairs = ", ".join(f"{literal(key)}: {literal(item)}" for key, item in value.pairs)
            return f"{{{pairs}}}"
        case range():
            ends = (value.start, value.stop, value.step)[: 2 + (value.step != 1)]
            return f"range({', '.join(map(literal, ends))})"
        case Unset():
            return "unset"
    return repr(value)


def show(value: Value) -> str:
    """A value for a message: long ones are cut, visibly."""
    text = literal(value)
    return text if len(text) <= 120 else f"{text[:80]} … {text[-30:]}"
