"""The game's operations on readings, and on lists of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from math import inf

from symbolic.core.budget import spend
from symbolic.core.errors import Declined
from symbolic.core.interpreter import plainly
from symbolic.core.ir import Value
from symbolic.core.operations import OPERATIONS
from symbolic.core.values import Row, Table, items
from symbolic.methods.faces.readings import Range, Reading, Readings, range_of

Entry = tuple[Value, Value]
"""Whether an item is there, and the item."""
TABULATED = 200
_MOVING = {
    **dict.fromkeys(["()", "[]"], ()),
    **dict.fromkeys(["list", "tuple", ".copy", ".reverse", "reversed", "len", "flatten"], (0,)),
    **dict.fromkeys(["index", "slice", "unpack", "enumerate", "pairwise", "combinations"], (0,)),
    **dict.fromkeys(["delete_item", "*"], (0,)),
    **dict.fromkeys(["+", ".extend", "zip", "chain", "product"], (0, 1, 2, 3)),
}
"""Operations that only move items about, with the arguments that must be lists of known length."""
_ADDING = {".append": 1, ".insert": 2, "set_item": 2}
"""Those that put in an item, with its place among the arguments."""


@dataclass(frozen=True)
class Some:
    """A collection of unknown size. It is only read in ways that do not depend on its order."""

    entries: tuple[Entry, ...]
    kind: type = Row
    counts: tuple[Value, ...] = ()
    """Of a Counter, the count of each entry."""


def leaves(value: Value) -> Iterator[Reading]:
    if type(value) is Reading:
        yield value
    elif isinstance(value, Some):
        yield from leaves((value.entries, value.counts))
    elif isinstance(value, tuple):
        for item in value:
            yield from leaves(item)


def is_known(value: Value) -> bool:
    return not isinstance(value, Some) and next(leaves(value), None) is None


def entries(collection: Value) -> Sequence[Entry]:
    if isinstance(collection, Some):
        return collection.entries
    if type(collection) is Reading:
        raise Declined("a collection depends on the dice in a way that is not followed")
    found = plainly(items, collection)
    spend("arithmetic", 20 * len(found))
    return [(1, item) for item in found]


def listed(found: Sequence[Entry]) -> Value:
    found = [(there, item) for there, item in found if type(there) is Reading or there]
    is_sure = all(type(there) is not Reading for there, _ in found)
    return Row(item for _, item in found) if is_sure else Some(tuple(found))


class Operations:
    """`risks` gathers the truths that say that an operation is a fault of the game."""

    def __init__(self, readings: Readings) -> None:
        self.readings = readings
        self.risks: list[Value] = []

    def truth(self, value: Value) -> Value:
        if isinstance(value, Some):
            return self.readings.any(there for there, _ in value.entries)
        return self.readings.truth(value)

    def either(self, test: Value, then: Value, otherwise: Value) -> Value:
        new = self.readings
        if then is otherwise or then == otherwise:
            return then
        kind = type(then)
        if kind is type(otherwise) and isinstance(then, tuple) and len(then) == len(otherwise):
            return kind(self.either(test, *pair) for pair in zip(then, otherwise, strict=True))
        if _is_list(then) and _is_list(otherwise):
            first, second = entries(then), entries(otherwise)
            pairs = enumerate(zip(first, second, strict=False))
            same = next((i for i, (a, b) in pairs if a != b), min(len(first), len(second)))
            sides = ((test, first), (new.negation(test), second))
            rest = [(new.all([on, there]), x) for on, side in sides for there, x in side[same:]]
            return listed([*first[:same], *rest])
        return new.either(test, self.whole(then), self.whole(otherwise))

    def whole(self, value: Value) -> Value:
        """One reading for a list of them."""
        if isinstance(value, Some):
            raise Declined("the order of a list of unknown length is read")
        if isinstance(value, tuple) and not is_known(value):
            op = "[]" if isinstance(value, Row) else "()"
            return self.readings.opaque(op, list(map(self.whole, value)))
        return value

    def __call__(self, op: str, args: Sequence[Value]) -> Value:
        if all(map(is_known, args)) or _only_moves(op, args):
            return plainly(OPERATIONS[op], *args)
        if all(map(range_of, args)):
            found = self._on_numbers(op, args)
        else:
            found = self._on_collections(op, args)
        return self._opaque(op, list(map(self.whole, args))) if found is None else found

    def _on_numbers(self, op: str, args: Sequence[Value]) -> Value:
        new = self.readings
        call: tuple[Value, ...] = (op, *args)
        match call:
            case "+", a, b:
                return new.sum([(a, 1), (b, 1)])
            case "-", a, b:
                return new.minus(a, b)
            case "neg", a:
                return new.minus(0, a)
            case "*", a, b if type(a) is not Reading or type(b) is not Reading:
                return new.sum([(a, b) if type(a) is Reading else (b, a)])
            case "/", a, b if type(b) is not Reading and b:
                return new.sum([(a, 1 / Fraction(b))])
            case ">=" | "<=" | ">" | "<", a, b:
                holds = new.not_negative(new.minus(*((a, b) if op in (">=", "<") else (b, a))))
                return holds if "=" in op else new.negation(holds)
            case "==" | "!=", a, b:
                holds = new.zero(new.minus(a, b))
                return holds if op == "==" else new.negation(holds)
            case "bool" | "not", a:
                return new.truth(a) if op == "bool" else new.zero(a)
            case "abs", a:
                return new.extreme("max", [a, new.minus(0, a)])
            case "min" | "max", _, _, *_:
                return new.extreme(op, args)
        return None

    def _on_collections(self, op: str, args: Sequence[Value]) -> Value:
        """None for what is not understood."""
        new, first = self.readings, args[0]
        match op, *args:
            case "bool" | "not", _:
                return self.truth(first) if op == "bool" else new.negation(self.truth(first))
            case "==" | "!=", tuple(a), tuple(b):
                same = type(a) is type(b) and len(a) == len(b)
                holds = same and new.all(self._equal(*pair) for pair in zip(a, b, strict=True))
                return holds if op == "==" else new.negation(holds)
            case "in", item, collection if _is_plain(collection) and range_of(item):
                return new.any(self._matches(collection, item))
            case "index", Some(kind=kind), item if kind is Table and range_of(item):
                pairs = zip(self._matches(first, item), first.counts, strict=True)
                return new.sum((new.either(found, count, 0), 1) for found, count in pairs)
            case ".values", Some(kind=kind) if kind is Table:
                pairs = zip(first.entries, first.counts, strict=True)
                return listed([(there, count) for (there, _), count in pairs])
            case ".append", Some(), item if _is_list(first):
                return listed([*first.entries, (1, item)])
            case "+" | ".extend", _, other if _is_list(first) and _is_list(other):
                return listed([*entries(first), *entries(other)])
            case "list" | "sorted", Some() if _has_numbers(first):
                return Some(first.entries)
            case "len", Some():
                return new.sum((there, 1) for there, _ in first.entries)
        if _is_plain(first) and _has_numbers(first):
            return self._on_listed_numbers(op, args)
        return None

    def _on_listed_numbers(self, op: str, args: Sequence[Value]) -> Value:
        new, first = self.readings, args[0]
        found = entries(first)
        match op, *args[1:]:
            case ("sum",):
                return new.sum((new.either(there, x, 0), 1) for there, x in found)
            case ("any",):
                return new.any(new.all([there, new.truth(x)]) for there, x in found)
            case ("all",):
                return new.all(new.any([new.negation(there), new.truth(x)]) for there, x in found)
            case ("min" | "max",) if found:
                ends = [_range(x)[op == "min"] for _, x in found]
                if (idle := max(ends) if op == "min" else min(ends)) in (inf, -inf):
                    idle = None
                if idle is None and isinstance(first, Some):
                    return None
                self.risks.append(new.negation(self.truth(first)))
                return new.extreme(op, [new.either(there, x, idle) for there, x in found])
            case ".count", item if range_of(item) and (_is_list(first) or type(first) is tuple):
                return new.sum((same, 1) for same in self._matches(first, item))
            case ("sorted" | ".sort", *rest) if isinstance(first, tuple) and is_known(tuple(rest)):
                keys, descends = [*rest, None, None][:2]
                if keys is None and (op == "sorted" or isinstance(first, Row)):
                    return Row(new.ascending(first)[:: -1 if descends else 1])
            case ("set" | "Counter",) if isinstance(first, tuple):
                ranked = new.ascending(first)
                pairs = pairwise(ranked)
                fresh = [1, *(new.negation(self._equal(*pair)) for pair in pairs)]
                distinct = tuple(zip(fresh, ranked, strict=True))
                if op == "set":
                    return Some(distinct, frozenset)
                return Some(
                    distinct, Table, tuple(self(".count", (Row(ranked), x)) for x in ranked)
                )
        return None

    def _equal(self, left: Value, right: Value) -> Value:
        return self.truth(self("==", (left, right)))

    def _matches(self, collection: Value, item: Value) -> list[Value]:
        return [self.readings.all([on, self._equal(x, item)]) for on, x in entries(collection)]

    def _opaque(self, op: str, args: Sequence[Value]) -> Value:
        span = _product_range(op, args) or self._tabulated(op, args)
        found = self.readings.opaque(op, args, span)
        if span is None:
            self.risks.append(self.readings.failed(found))
        return found

    def _tabulated(self, op: str, args: Sequence[Value]) -> Range | None:
        """The range of an operation on one small whole reading, if it always gives a number."""
        unknown = [arg for arg in args if type(arg) is Reading]
        span = unknown[0].range if len(unknown) == 1 else None
        if span is None or not span[2] or span[1] - span[0] > TABULATED:
            return None
        results = [
            range_of(self.readings.opaque(op, [x if arg is unknown[0] else arg for arg in args]))
            for x in range(int(span[0]), int(span[1]) + 1)
        ]
        if not all(results):
            return None
        lows, _, wholes = zip(*filter(None, results), strict=True)
        return min(lows), max(lows), all(wholes)


def _product_range(op: str, args: Sequence[Value]) -> Range | None:
    if op != "*" or not all(map(range_of, args)):
        return None
    left, right = map(_range, args)
    if inf in map(abs, (*left[:2], *right[:2])):
        return None
    corners = [a * b for a in left[:2] for b in right[:2]]
    return min(corners), max(corners), left[2] and right[2]


def _range(value: Value) -> Range:
    return range_of(value) or (-inf, inf, False)


def _is_plain(value: Value) -> bool:
    return isinstance(value, Some | tuple | frozenset | range)


def _is_list(value: Value) -> bool:
    return isinstance(value, Row) or (isinstance(value, Some) and value.kind is Row)


def _has_numbers(collection: Value) -> bool:
    return all(range_of(item) for _, item in entries(collection))


def _only_moves(op: str, args: Sequence[Value]) -> bool:
    if op in _ADDING:
        return isinstance(args[0], Row) and all(map(is_known, args[1 : _ADDING[op]]))
    if op not in _MOVING:
        return False
    if op == "flatten":
        return isinstance(args[0], tuple) and all(isinstance(part, tuple) for part in args[0])
    lists = _MOVING[op]
    return not lists or all(
        is_known(arg) or (at in lists and isinstance(arg, tuple)) for at, arg in enumerate(args)
    )
