"""Evaluate the game's expressions in many states at once.

Whole numbers are worked on as arrays. Any other value is a code in a `Book`, and an operation on
codes is run once for each distinct row of its arguments, by the machine. Whatever might be a fault
of the game is declined, so that the plain solver reports it.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial, reduce
from typing import NamedTuple, cast

import numpy as np

from symbolic.core import ir
from symbolic.core.budget import spend
from symbolic.core.errors import Declined, DiceproofError
from symbolic.core.interpreter import plainly
from symbolic.core.ir import Expr, Op, Value, Var
from symbolic.core.limits import METER, limits
from symbolic.core.operations import OPERATIONS
from symbolic.core.values import Unset, size, spelling
from symbolic.methods.arrays.numbering import Array, Growing, Numbering
from symbolic.model.codegen import FAULTS, Step, explained
from symbolic.model.machine import Machine

LARGEST = 2**31
"""Numbers in arrays are smaller, so that no product overflows."""
WORDS_PER_STATE = 1
"""The values in books may take this many words, in all, for each state that the limit allows."""
FAILS = "the game fails in some state"
_COMPARING = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_ARITHMETIC = {"+": np.add, "-": np.subtract, "*": np.multiply, "//": np.floor_divide, "%": np.mod}
_UNARY = {"neg": np.negative, "abs": np.abs}
_EXTREMES = {"min": np.minimum, "max": np.maximum}


def is_small(value: Value) -> bool:
    return isinstance(value, int) and -LARGEST < value < LARGEST


class Book:
    """Values by their codes. `kinds` has `bool`, `int` and `object`, if it holds such values."""

    def __init__(self) -> None:
        self.values: list[Value] = []
        self.codes: dict[Value, int] = {}
        self.kinds: set[type] = set()
        self._wholes = Numbering(1), Growing()
        self._derived: dict[object, Growing] = {}

    def code(self, value: Value) -> int:
        code = self.codes.setdefault((value, spelling(value)), len(self.values))
        if code == len(self.values):
            self.values.append(value)
            self.kinds.add(type(value) if is_small(value) else object)
        return code

    def table(self, name: object, function: Callable[[Value], int]) -> Array:
        """An integer for each code. `name` stands for the function."""
        known = self._derived.get(name) or self._derived.setdefault(name, Growing())
        if known.size < len(self.values):
            known.extend(list(map(function, self.values[known.size :])))
        return known.array

    def coded(self, column: Column, count: int) -> Array:
        if isinstance(column, Coded):
            is_own = column.book is self
            return column.codes if is_own else column.book.table(self, self.code)[column.codes]
        if not isinstance(column, np.ndarray):
            return np.full(count, self.code(column))
        if is_truth(column):
            return np.where(
                column,
                self.code(True) if column.any() else 0,
                0 if column.all() else self.code(False),
            )
        known, codes = self._wholes
        numbers = known.numbers([column], count)
        codes.extend(list(map(self.code, known.columns(slice(codes.size, None))[0].tolist())))
        return codes.array[numbers]

    def column(self, codes: Array) -> Column:
        if self.kinds == {bool}:
            return self.table(int, int)[codes].astype(bool)
        return self.table(int, int)[codes] if self.kinds == {int} else Coded(codes, self)


class Coded(NamedTuple):
    codes: Array
    book: Book


Column = Value
"""An array of int64 or of bool, a `Coded`, or one value for all rows."""


def is_uniform(column: Column) -> bool:
    return not isinstance(column, np.ndarray | Coded)


def taken(column: Column, rows: Array) -> Column:
    if isinstance(column, Coded):
        return Coded(column.codes[rows], column.book)
    return column[rows] if isinstance(column, np.ndarray) else column


def is_truth(column: Column) -> bool:
    return column.dtype == bool if isinstance(column, np.ndarray) else type(column) is bool


def is_whole(column: Column) -> bool:
    return isinstance(column, np.ndarray) or is_small(column)


def wide(column: Column) -> Array:
    return column.astype(np.int64, copy=False) if isinstance(column, np.ndarray) else int(column)


def truths(column: Column) -> Array | bool:
    if isinstance(column, Coded):
        return column.book.table(bool, bool)[column.codes] != 0
    return column != 0 if isinstance(column, np.ndarray) else bool(column)


class Frame:
    """The variables of `count` states. A part of a frame copies a column only if it is read."""

    def __init__(self, count: int, columns: Mapping[str, Column]) -> None:
        self.count, self.columns = count, dict(columns)
        self._whole: tuple[Frame, Array] | None = None
        self.depth = 0

    def __getitem__(self, name: str) -> Column:
        if name not in self.columns:
            assert self._whole, f"`{name}` is live"
            self.columns[name] = taken(self._whole[0][name], self._whole[1])
        return self.columns[name]

    def part(self, rows: Array) -> Frame:
        part = Frame(len(rows), {})
        part._whole, part.depth = (self, rows), self.depth + 1
        return part


class Tabulated:
    """A function of columns, which is called once for each distinct row."""

    def __init__(self, function: Callable[..., Value], width: int) -> None:
        self.function, self.book = function, Book()
        self.books = [Book() for _ in range(width)]
        self.tables: dict[tuple[type, ...], tuple[Numbering, Growing]] = {}

    def codes(self, args: Sequence[Column], count: int) -> Array:
        kinds = tuple(map(_kind, args))
        if kinds not in self.tables:
            self.tables[kinds] = Numbering(len(args)), Growing()
        rows, results = self.tables[kinds]
        keys = [
            book.coded(arg, count) if kind is object else arg
            for arg, kind, book in zip(args, kinds, self.books, strict=True)
        ]
        numbers = rows.numbers(keys, count)
        if results.size < len(rows):
            fresh = zip(rows.columns(slice(results.size, None)), kinds, self.books, strict=True)
            lists = [
                map(book.values.__getitem__ if kind is object else kind, column.tolist())
                for column, kind, book in fresh
            ]
            spend("arithmetic", 8 * (len(rows) - results.size))
            results.extend([self.book.code(result) for result in map(self.function, *lists)])
        return results.array[numbers]


def _kind(column: Column) -> type:
    return object if not isinstance(column, np.ndarray) else bool if is_truth(column) else int


class Evaluation:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.parameters = ir.constant_parameters(machine.program)
        self.constants: dict[int, Value] = {}
        self.tabulated: dict[int, tuple[tuple[Expr, ...], Tabulated]] = {}
        self.seen: dict[int, Expr] = {}
        """Each expression met so far, by its `id`, which no other can take while it is here."""
        self.meetings: dict[object, Book] = {}
        self.made = 0
        self.words = WORDS_PER_STATE * limits().states

    def plainly(self, expr: Expr, variables: Mapping[str, Value]) -> Value:
        try:
            return self.machine.evaluate(expr, variables)
        except DiceproofError:
            raise Declined(FAILS) from None

    def __call__(self, expr: Expr, frame: Frame) -> Column:
        if (key := id(expr)) not in self.seen:
            if ir.free_names(expr) <= self.parameters:
                self.constants[key] = self.plainly(expr, {})
            self.seen[key] = expr
        if key in self.constants:
            return self.constants[key]
        if isinstance(expr, Var):
            found = frame[expr.name]
            if _has_unset(found):
                raise Declined("a variable is read before it has a value")
            return found
        if isinstance(expr, Op) and expr.op in ("if", "and", "or"):
            return self.lazily(expr.op, expr.args, frame)
        if key not in self.tabulated:
            self.tabulated[key] = self.table_of(expr)
        operands, table = self.tabulated[key]
        args = [self(arg, frame) for arg in operands]
        if all(map(is_uniform, args)):
            return table.function(*args)
        if isinstance(expr, Op) and (found := _natively(expr.op, args)) is not None:
            return found
        known = len(table.book.values)
        codes = table.codes(args, frame.count)
        self.made += len(table.book.values) - known
        try:
            self.words -= sum(map(size, table.book.values[known:]))
        except DiceproofError:
            raise Declined("a value is too large") from None
        if self.words < 0:
            raise Declined("too few values come again for arrays to help")
        return table.book.column(codes)

    def table_of(self, expr: Expr) -> tuple[tuple[Expr, ...], Tabulated]:
        if isinstance(expr, Op):
            operands, work = expr.args, cast(Step, partial(plainly, OPERATIONS[expr.op]))
        elif isinstance(expr, ir.Apply):
            names = tuple(f"#{at}" for at in range(len(expr.args)))
            call = ir.Apply(expr.helper, tuple(map(Var, names)))
            operands, work = expr.args, self.machine.function(call, names)
        else:
            names = tuple(sorted(ir.free_names(expr) - self.parameters))
            operands, work = tuple(map(Var, names)), self.machine.function(expr, names)

        def function(*values: Value) -> Value:
            METER.used = 0
            try:
                return work(*values)
            except FAULTS as error:
                explained(error)  # It raises if the fault is not the game's.
                raise Declined(FAILS) from None

        return operands, Tabulated(function, len(operands))

    def lazily(self, op: str, args: Sequence[Expr], frame: Frame) -> Column:
        first = self(args[0], frame)
        if len(args) == 1:
            return first

        def side(holds: bool, rows: Array | None) -> Column:
            part = frame if rows is None else frame.part(rows)
            if op == "if":
                return self(args[1 if holds else 2], part)
            if holds == (op == "or"):
                return first if rows is None else taken(first, rows)
            return self.lazily(op, args[1:], part)

        test = truths(first)
        if np.all(test) or not np.any(test):
            return side(bool(np.all(test)), None)
        parts = np.flatnonzero(test), np.flatnonzero(np.logical_not(test))
        found = self.joined(
            [side(True, parts[0]), side(False, parts[1])], map(len, parts), id(args[0])
        )
        places = np.empty(frame.count, np.int64)
        places[np.concatenate(parts)] = np.arange(frame.count)
        return taken(found, places)

    def joined(self, columns: Sequence[Column], counts: Iterable[int], place: object) -> Column:
        """One after another. True is taken for 1 among numbers, unless the game makes text."""
        pairs = list(zip(columns, counts, strict=True))
        if all(is_uniform(each) and each is columns[0] for each in columns):
            return columns[0]
        is_mixed = len(set(map(is_truth, columns))) > 1
        if all(map(is_whole, columns)) and not (is_mixed and self.machine.makes_text):
            return np.concatenate([np.full(n, x) if is_uniform(x) else x for x, n in pairs])
        book = self.meetings.setdefault(place, Book())
        return Coded(np.concatenate([book.coded(*pair) for pair in pairs]), book)


def _has_unset(column: Column) -> bool:
    if not isinstance(column, Coded):
        return type(column) is Unset
    unset = column.book.table(Unset, lambda value: type(value) is Unset)
    return bool(unset.any() and unset[column.codes].any())


def _natively(op: str, args: Sequence[Column]) -> Column | None:
    if op in ("not", "bool"):
        return truths(args[0]) if op == "bool" else np.logical_not(truths(args[0]))
    if not all(map(is_whole, args)):
        return None
    if op in _COMPARING:
        return _COMPARING[op](*args)
    if op in _EXTREMES and args[1:] and not any(map(is_truth, args)):
        return reduce(_EXTREMES[op], args)
    if op in _UNARY:
        return _UNARY[op](wide(args[0]))
    if op not in _ARITHMETIC or (op in ("//", "%") and not np.all(args[1])):
        return None
    found = _ARITHMETIC[op](*map(wide, args))
    return found if found.min() > -LARGEST and found.max() < LARGEST else None
