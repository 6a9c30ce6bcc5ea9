"""What a game reads of dice whose faces are not known yet.

Equal readings are one object, and each knows its least and greatest value. A reading is simplified
as it is built, so once some faces are filled in, throws that can no longer differ have the same
one. A truth is 0 or 1, `and` is a minimum and `or` a maximum.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import inf
from typing import Any

from symbolic.core.budget import spend
from symbolic.core.dice import Outcomes
from symbolic.core.interpreter import Fault, plainly
from symbolic.core.ir import Value
from symbolic.core.numbers import Number
from symbolic.core.operations import OPERATIONS
from symbolic.core.values import Unset

FAILED = Unset("failed")
"""The result of an operation that is a fault of the game."""
Range = tuple[Any, Any, bool]
"""The least and the greatest value, which may be infinite, and whether all values are whole."""
_TRUTH: Range = (0, 1, True)
_WORK = 14


@dataclass(frozen=True, eq=False)
class Pool:
    """`size` like dice in ascending order. With a `period`, the last face adds a further roll."""

    number: int
    size: int
    outcomes: Outcomes
    period: int = 0


class Reading:
    """`pools` has a bit for each pool that is read. `range` is None if it may be no number."""

    __slots__ = ("args", "detail", "kind", "number", "pools", "range")
    kind: str
    detail: Any
    args: tuple[Value, ...]
    range: Range | None
    number: int
    pools: int


def range_of(value: Value) -> Range | None:
    if type(value) is Reading:
        return value.range
    return (value, value, isinstance(value, int)) if isinstance(value, int | Fraction) else None


def is_truth(value: Value) -> bool:
    known = range_of(value)
    return known is not None and known[0] >= 0 and known[1] <= 1 and known[2]


def constant_of(value: Value) -> Number:
    """The constant term."""
    if type(value) is Reading:
        return value.detail[0] if value.kind == "sum" else 0
    return value if isinstance(value, int | Fraction) else 0


class Readings:
    """Builds readings. Any argument may be a plain value, and so may any result."""

    def __init__(self) -> None:
        self._known: dict[tuple[Value, ...], Reading] = {}
        self._pools = 0

    def pool(self, size: int, outcomes: Outcomes, period: int = 0) -> list[Value]:
        """The dice of a new pool."""
        self._pools += 1
        pool = Pool(self._pools, size, outcomes, period)
        highest = inf if period else outcomes[-1][0]
        return [self.die(pool, place, outcomes[0][0], highest) for place in range(size)]

    def die(self, pool: Pool, place: int, least: Number, most: Any) -> Value:
        if least == most:
            return least
        key = ("die", (pool, place, least, most), ())
        if key not in self._known:
            is_whole = all(isinstance(face, int) for face, _ in pool.outcomes)
            self._made(*key, (least, most, is_whole)).pools = 1 << pool.number
        return self._known[key]

    def unknown(self, name: str, span: Range) -> Reading:
        """A number that is no die."""
        return self._made("unknown", name, (span,), span)

    def _made(self, kind: str, detail: Any, args: tuple[Value, ...], span: Range | None) -> Reading:
        if (made := self._known.get(key := (kind, detail, args))) is None:
            made = self._known[key] = Reading()
            made.kind, made.detail, made.args, made.range = kind, detail, args, span
            made.number, made.pools = len(self._known), 0
            for arg in args:
                if type(arg) is Reading:
                    made.pools |= arg.pools
        return made

    def sum(self, terms: Iterable[tuple[Value, Number]], constant: Number = 0) -> Value:
        """A linear form, from numbers and their coefficients."""
        found: dict[Reading, Number] = {}
        for value, times in terms:
            if type(value) is not Reading:
                constant += value * times
            elif value.kind == "sum":
                constant += value.detail[0] * times
                for part, inner in zip(value.args, value.detail[1], strict=True):
                    found[part] = found.get(part, 0) + inner * times
            else:
                found[value] = found.get(value, 0) + times
        if constant.denominator == 1:
            constant = int(constant)
        parts = tuple(sorted((part for part, times in found.items() if times), key=_number))
        coefficients = tuple([found[part] for part in parts])
        if not parts or (coefficients == (1,) and not constant):
            return parts[0] if parts else constant
        if made := self._known.get(("sum", (constant, coefficients), parts)):
            return made
        least = most = constant
        is_whole = isinstance(constant, int)
        for part, times in zip(parts, coefficients, strict=True):
            low, high, whole = _span(part)
            least += times * (low if times > 0 else high)
            most += times * (high if times > 0 else low)
            is_whole = is_whole and whole and times.denominator == 1
        return self._made("sum", (constant, coefficients), parts, (least, most, is_whole))

    def plus(self, value: Value, constant: Number) -> Value:
        return self.sum([(value, 1)], constant) if constant else value

    def minus(self, left: Value, right: Value) -> Value:
        return self.sum([(left, 1), (right, -1)])

    def negation(self, truth: Value) -> Value:
        return self.sum([(truth, -1)], 1)

    def not_negative(self, value: Value) -> Value:
        least, most, _ = _span(value)
        if least >= 0 or most < 0:
            return int(least >= 0)
        return self._made(">=0", None, (value,), _TRUTH)

    def zero(self, value: Value) -> Value:
        least, most, _ = _span(value)
        if least > 0 or most < 0 or least == most:
            return int(least == most == 0)
        if is_truth(value):
            return self.negation(value)
        if value.kind == "sum" and value.detail[1][0] < 0:
            value = self.sum([(value, -1)])
        return self._made("=0", None, (value,), _TRUTH)

    def truth(self, value: Value) -> Value:
        if type(value) is not Reading:
            return int(bool(value))
        if value.range is None:
            return self.opaque("bool", (value,), _TRUTH)
        return self.negation(self.zero(value))

    def either(self, test: Value, then: Value, otherwise: Value) -> Value:
        if type(test) is not Reading or then is otherwise:
            return then if type(test) is not Reading and test else otherwise
        first, second = range_of(then), range_of(otherwise)
        if first is None or second is None:
            return self._made("if", None, (test, then, otherwise), None)
        if type(gap := self.minus(then, otherwise)) is not Reading:
            return self.sum([(test, gap), (otherwise, 1)])
        if shift := constant_of(otherwise):
            lowered = self.either(test, self.plus(then, -shift), self.plus(otherwise, -shift))
            return self.plus(lowered, shift)
        span = min(first[0], second[0]), max(first[1], second[1]), first[2] and second[2]
        return self._made("if", None, (test, then, otherwise), span)

    def extreme(self, kind: str, values: Iterable[Value]) -> Value:
        """`kind` is "min" or "max". Values that cannot pass another are dropped."""
        sign, flat = 1 if kind == "max" else -1, list[Value]()
        for value in values:
            flat += value.args if type(value) is Reading and value.kind == kind else [value]
        sure = max(flat, key=lambda value: sign * _span(value)[sign < 0])
        floor = sign * _span(sure)[sign < 0]
        rivals = {value for value in flat if sign * _span(value)[sign > 0] > floor}
        if all(sign * _span(value)[sign < 0] < floor for value in rivals):
            rivals.add(sure)
        kept = sorted(rivals, key=_place)
        if len(kept) == 1 or _of_one_pool(kept):
            return (max if sign > 0 else min)(kept, key=_rank) if kept[1:] else kept[0]
        if not all(map(is_truth, kept)) and (shift := _common_constant(kept)):
            return self.plus(self.extreme(kind, [self.plus(x, -shift) for x in kept]), shift)
        pick, (lows, highs, wholes) = (max if sign > 0 else min), _spans(kept)
        return self._made(kind, None, tuple(kept), (pick(lows), pick(highs), all(wholes)))

    def all(self, truths: Iterable[Value]) -> Value:
        return self.extreme("min", [1, *truths])

    def any(self, truths: Iterable[Value]) -> Value:
        return self.extreme("max", [0, *truths])

    def ascending(self, values: Sequence[Value]) -> list[Value]:
        """The order statistics."""
        spend("arithmetic", len(values))
        if len(values) < 2 or _of_one_pool(values):
            return sorted(values, key=_rank) if values[1:] else list(values)
        values = sorted(values, key=lambda value: _span(value)[:2])
        for cut in range(1, len(values)):
            if max(_spans(values[:cut])[1]) <= _span(values[cut])[0]:
                return self.ascending(values[:cut]) + self.ascending(values[cut:])
        if shift := _common_constant(values):
            lowered = self.ascending([self.plus(value, -shift) for value in values])
            return [self.plus(value, shift) for value in lowered]
        unsorted = self._made("unsorted", None, tuple(sorted(values, key=_place)), None)
        lows, highs, wholes = _spans(values)
        ends = enumerate(zip(sorted(lows), sorted(highs), strict=True))
        return [self._made("rank", at, (unsorted,), (*end, all(wholes))) for at, end in ends]

    def opaque(self, op: str, args: Sequence[Value], span: Range | None = None) -> Value:
        """An operation that waits for all its arguments. With a `span`, it gives a number."""
        if any(type(arg) is Reading for arg in args):
            return self._made("opaque", (op, span), tuple(args), span)
        if op == "failed":
            return int(args[0] is FAILED)
        if all(arg is not FAILED for arg in args):
            try:
                return plainly(OPERATIONS[op], *args)
            except Fault:
                pass
        return span[0] if span else FAILED

    def failed(self, value: Value) -> Value:
        return self.opaque("failed", (value,), _TRUTH)


class Substitution:
    """Puts values in the place of some dice. What it has rebuilt once, it remembers."""

    def __init__(self, readings: Readings, values: Mapping[Reading, Value]) -> None:
        self.readings, self.done = readings, dict(values)
        self.pools = 0
        for die in values:
            self.pools |= die.pools

    def __call__(self, value: Value) -> Value:
        if type(value) is not Reading or not value.pools & self.pools:
            return value
        if value not in self.done:
            spend("arithmetic", _WORK + len(value.args))
            self.done[value] = self._rebuilt(value)
        return self.done[value]

    def _rebuilt(self, old: Reading) -> Value:
        new = self.readings
        if old.kind == "if" and type(test := self(old.args[0])) is not Reading:
            return self(old.args[1 if test else 2])
        args = list(map(self, old.args))
        if old.kind != "unsorted" and all(x is y for x, y in zip(args, old.args, strict=True)):
            return old
        match old.kind:
            case "sum":
                return new.sum(zip(args, old.detail[1], strict=True), old.detail[0])
            case ">=0":
                return new.not_negative(*args)
            case "=0":
                return new.zero(*args)
            case "if":
                return new.either(*args)
            case "min" | "max":
                return new.extreme(old.kind, args)
            case "unsorted":
                return new.ascending(args)
            case "rank":
                return args[0][old.detail]
        return new.opaque(old.detail[0], args, old.detail[1])


def parts_of(*values: Value) -> list[Reading]:
    """Every reading inside these, once."""
    found = list(dict.fromkeys(value for value in values if type(value) is Reading))
    seen = set(found)
    for reading in found:
        fresh = {arg: None for arg in reading.args if type(arg) is Reading and arg not in seen}
        seen.update(fresh)
        found += fresh
    return found


def pools_of(*values: Value) -> list[Pool]:
    found = {part.detail[0] for part in parts_of(*values) if part.kind == "die"}
    return sorted(found, key=lambda pool: pool.number)


def _span(value: Value) -> Range:
    known = range_of(value)
    assert known is not None, "only numbers are added and compared"
    return known


def _spans(values: Iterable[Value]) -> tuple[tuple[Any, ...], ...]:
    return tuple(zip(*map(_span, values), strict=True))


def _number(reading: Reading) -> int:
    return reading.number


def _place(value: Value) -> tuple[bool, Number]:
    return (True, value.number) if type(value) is Reading else (False, value)


def _rank(die: Reading) -> int:
    place: int = die.detail[1]
    return place


def _of_one_pool(values: Sequence[Value]) -> bool:
    return all(
        type(value) is Reading and value.kind == "die" and value.pools == values[0].pools
        for value in values
    )


def _common_constant(values: Iterable[Value]) -> Number:
    """Taking it out lets readings that differ by a constant be seen to do so."""
    return min(constant_of(value) for value in values if type(value) is Reading)
