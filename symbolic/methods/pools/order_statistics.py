"""Run a game's code on dice whose faces are not known.

Only what is the same for every roll can be worked out: dice can be sorted, sliced, counted and
added up. Anything that would look at a face is declined. So what is found holds for all rolls.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from operator import getitem

from symbolic.core import budget, ir
from symbolic.core.errors import Declined
from symbolic.core.interpreter import Domain, Scope, plainly
from symbolic.core.ir import Value
from symbolic.core.limits import spend
from symbolic.core.numbers import Number
from symbolic.core.operations import OPERATIONS
from symbolic.core.values import Row, number

DEPENDS_ON_FACES = "the outcome depends on the faces, or on more than is followed here"


class Blind:
    """A value that depends on the faces."""

    def __bool__(self) -> bool:
        raise Declined(DEPENDS_ON_FACES)


@dataclass
class Thrown(Blind):
    """The round's die number `count`, or if `listed`, the list of its first `count` dice."""

    count: int
    listed: bool = False


@dataclass
class Hand(Blind):
    """The dice of these ranks in the sorted roll, in this order. Rank 0 is the lowest."""

    ranks: range

    def __bool__(self) -> bool:
        return bool(self.ranks)


@dataclass
class Score(Blind):
    """`constant`, plus `factor` times the sum of the dice whose ranks are the bits of `ranks`."""

    ranks: int
    factor: Number = 1
    constant: Number = 0


@dataclass
class ScoreList(Blind):
    """A list of numbers and scores."""

    terms: Sequence[Value]


def plus(a: Value, b: Value) -> Value:
    if not isinstance(a, Score):
        return plus(b, a) if isinstance(b, Score) else number(a) + number(b)
    if not isinstance(b, Score):
        return Score(a.ranks, a.factor, a.constant + number(b))
    constant = a.constant + b.constant
    if a.factor == b.factor and not a.ranks & b.ranks:
        return Score(a.ranks | b.ranks, a.factor, constant)
    if a.factor == -b.factor and a.ranks & b.ranks in (a.ranks, b.ranks):
        larger = a if a.ranks > b.ranks else b
        return Score(a.ranks ^ b.ranks, larger.factor, constant) if a.ranks != b.ranks else constant
    raise Declined(DEPENDS_ON_FACES)


def _times(a: Value, b: Value) -> Value:
    if isinstance(a, Score):
        return Score(a.ranks, a.factor * number(b), a.constant * b)
    return _times(b, a) if isinstance(b, Score) else number(a) * number(b)


@dataclass
class Throws:
    """The dice rolled one by one in a round, and whether their list has been sorted."""

    count: int = 0
    is_sorted: bool = False


@dataclass(frozen=True)
class OrderStatistics(Domain):
    """Plain values and `Blind` ones, for one round."""

    throws: Throws = field(default_factory=Throws)

    def each(self, expr: ir.Each, source: Value, scope: Scope) -> Value:
        if isinstance(source, Hand):
            if expr.item == ir.Var(expr.name) and expr.test == ir.Const(True):
                return source
            source = tuple(Score(1 << rank) for rank in source.ranks)
        return super().each(expr, source, scope)

    def listed(self, values: Sequence[Value]) -> Value:
        return (
            ScoreList(values) if any(isinstance(value, Blind) for value in values) else Row(values)
        )

    def earn(self, earned: Value, reward: Value) -> Value:
        return plus(earned, reward)

    def tick(self) -> None:
        """An instruction that does not loop is free."""

    def repeat(self) -> None:
        spend(1)

    def call(self, name: str, args: Sequence[Value]) -> Value:
        spend(1)
        try:
            return super().call(name, args)
        except RecursionError:
            raise Declined(f"the calls of `{name}` are nested too deeply") from None

    def operate(self, op: str, args: Sequence[Value]) -> Value:
        budget.spend("arithmetic", 5)
        for arg in args:
            if isinstance(arg, Blind):
                return self._on_dice(op, args)
        return plainly(OPERATIONS[op], *args)

    def _on_dice(self, op: str, args: Sequence[Value]) -> Value:
        if isinstance(args[0], Hand):
            return _on_hand(op, args[0].ranks, args[1:])
        match op, args:
            case "+", [Score(), _] | [_, Score()]:
                return plus(*args)
            case "-", [a, b]:
                return plus(a, _times(b, -1))
            case "neg", [a]:
                return _times(a, -1)
            case "*", [a, b]:
                return _times(a, b)
            case "/", [a, int() | Fraction() as b]:
                return _times(a, plainly(Fraction, 1, b))
            case "sum", [ScoreList(terms)]:
                return reduce(plus, terms)
            case ".append", [Row() as empty, Thrown(1, False)] if not empty:
                return Thrown(1, listed=True)
            case ".append", [Thrown(before, True), Thrown(count, False)] if count == before + 1:
                return Thrown(count, listed=True)
            case "tuple" | "list", [Thrown(_, True)]:
                return args[0]
            case "len", [Thrown(count, True)]:
                return count
            case "sorted" | ".sort", [Thrown(count, True), *rest] if count == self.throws.count:
                self.throws.is_sorted = True
                return _on_hand(op, range(count), rest)
        raise Declined(DEPENDS_ON_FACES)


def _on_hand(op: str, ranks: range, args: Sequence[Value]) -> Value:
    match op, args:
        case "slice", [start, stop, step]:
            return Hand(plainly(getitem, ranks, slice(start, stop, step)))
        case "sum", []:
            if abs(ranks.step) != 1:
                raise Declined(DEPENDS_ON_FACES)
            return Score((1 << len(ranks)) - 1 << min(ranks[0], ranks[-1])) if ranks else 0
        case "index", [int(position)]:
            return Score(1 << plainly(getitem, ranks, position))
        case "len", []:
            return len(ranks)
        case "max" | "min", []:
            return Score(1 << plainly(OPERATIONS[op], ranks))
        case "tuple" | "list" | ".copy", []:
            return Hand(ranks)
        case "reversed" | ".reverse", []:
            return Hand(ranks[::-1])
        case "sorted" | ".sort", [] | [None] | [None, _]:
            is_descending = len(args) == 2 and bool(args[1])
            return Hand(ranks if (ranks.step < 0) == is_descending else ranks[::-1])
    raise Declined(DEPENDS_ON_FACES)
