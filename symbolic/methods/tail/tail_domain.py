"""Run a compiled game from one roll or choice to the next, on states that hold symbols."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import count
from math import prod

from symbolic.core import ir
from symbolic.core.budget import spend
from symbolic.core.errors import Declined
from symbolic.core.interpreter import Domain, Fault, Place, Scope, plainly, resume
from symbolic.core.ir import Value
from symbolic.core.limits import METER
from symbolic.core.operations import OPERATIONS, equal, options
from symbolic.core.rounds import End, Go, Stuck
from symbolic.core.values import Row, Table, items
from symbolic.methods.tail.steps import Step
from symbolic.methods.tail.unknowns import Symbol, has_symbol, is_numeric, symbol_in
from symbolic.model.machine import LAWS, Chance, Choice, Edge, Machine, State

MOST_INSTRUCTIONS = 20_000
MOST_CALLS = 30


@dataclass(frozen=True)
class Symbols(Domain):
    """Plain values and `Symbol`s, for one move. A symbol answers a test itself, or raises."""

    machine: Machine
    free_names: Callable[[ir.Expr], frozenset[str]]
    instructions: Iterator[int] = field(default_factory=count)
    calls: int = 0

    def evaluate(self, expr: ir.Expr, scope: Scope) -> Value:
        """An expression that reads no symbol is left to the machine's generated code."""
        is_atom = isinstance(expr, ir.Const | ir.Var)
        if is_atom or has_symbol(map(scope.get, self.free_names(expr))):
            return super().evaluate(expr, scope)
        return self.machine.evaluate(expr, scope)

    def each(self, expr: ir.Each, source: Value, scope: Scope) -> Value:
        if isinstance(source, Symbol):
            return source.opaque("for")
        return super().each(expr, source, scope)

    def operate(self, op: str, args: Sequence[Value]) -> Value:
        symbol = symbol_in(args)
        if symbol is None or op in CARRYING:
            return super().operate(op, args)
        if op in ON_NUMBERS and all(map(is_numeric, args)):
            try:
                return ON_NUMBERS[op](*args)
            except ZeroDivisionError:
                raise Fault("this divides by zero") from None
        result = _on_collections(op, args)
        return symbol.opaque(op) if result is NotImplemented else result

    def earn(self, earned: Value, reward: Value) -> Value:
        if not is_numeric(reward):
            raise Declined("the payoff is not a number once it is large")
        return earned + reward

    def tick(self) -> None:
        if next(self.instructions) >= MOST_INSTRUCTIONS:
            raise Declined("a loop runs for as long as it is large")

    def call(self, name: str, args: Sequence[Value]) -> Value:
        if self.calls >= MOST_CALLS:
            raise Declined(f"`{name}` calls itself for as long as it is large")
        return Domain.call(replace(self, calls=self.calls + 1), name, args)


class Stepper:
    """The `Rules` of a machine. A state without symbols is left to the machine itself."""

    domain = Symbols

    def __init__(self, machine: Machine) -> None:
        self.machine, self.program, self.start = machine, machine.program, machine.start
        self.free_names = cache(ir.free_names)

    def names(self, state: State) -> Sequence[str]:
        return self.program.live[state[0]]

    def expand(self, state: State) -> Step:
        if not any(isinstance(value, Symbol) for value in state):
            return self.machine.expand(state)
        here, arguments = self.program.code[state[0]], self.arguments(state)
        if has_symbol(arguments):
            raise Declined("the dice, the chances or the options depend on it")
        if not isinstance(here, ir.Draw):
            offered = plainly(options, arguments[0])
            edges = [self.follow(state, option) for option in offered]
            return Choice(bool(arguments[1]), offered, edges)
        total, outcomes = plainly(LAWS[here.kind], *arguments)
        weights: dict[Edge, int] = {}
        for outcome, weight in outcomes:
            edge = self.follow(state, outcome)
            weights[edge] = weights.get(edge, 0) + weight
        return Chance(total, weights)

    def arguments(self, state: State) -> list[Value]:
        """The operands of the roll or choice at a state."""
        place, domain = self._begin(state)
        return [domain.evaluate(e, place.scope) for e in ir.operands(self.program.code[state[0]])]

    def follow(self, state: State, outcome: Value) -> Edge:
        here = self.program.code[state[0]]
        assert isinstance(here, ir.Draw | ir.Choose), "states are at rolls and choices"
        spend("arithmetic", 30)
        place, domain = self._begin(state)
        leaf = resume(here, place, outcome, domain)
        if isinstance(leaf, Stuck):
            raise Fault(leaf.cause, line=leaf.line)
        if isinstance(leaf, End):
            return leaf.payoff, None
        assert isinstance(leaf, Go), "a symbol leaves no test open"
        if has_symbol(value for value in leaf.values if isinstance(value, tuple)):
            raise Declined("it is kept inside a list or a tuple")
        return leaf.reward, (leaf.point, *leaf.values)

    def _begin(self, state: State) -> tuple[Place, Symbols]:
        METER.used = 0
        place = Place(state[0], self.machine.values | self.machine.variables(state))
        return place, self.domain(self.program, self.machine, self.free_names)


def _on_collections(op: str, arguments: Sequence[Value]) -> Value:
    """The result of an operation on a collection, or `NotImplemented` if it has no rule."""
    first, *others = arguments
    if op == "in" and is_numeric(first) and isinstance(others[0], range):
        span = others[0]
        inside = bool(span) and min(span[0], span[-1]) <= first <= max(span[0], span[-1])
        return inside and not (first - span.start) % span.step
    if op == "in" and is_numeric(first) and isinstance(others[0], tuple | frozenset):
        return any(_equal(first, item) for item in reversed(items(others[0])))
    if op == "in" and _is_key(first, others[0]):
        return plainly(OPERATIONS[op], _key(first, others[0]), others[0])
    if op in (".get", "index") and _is_key(others[0], first):
        return plainly(OPERATIONS[op], first, _key(others[0], first), *others[1:])
    if op in ("==", "!=") and not isinstance(first, tuple) and not isinstance(others[0], tuple):
        return _equal(first, others[0]) == (op == "==")
    if op == "set_item" and isinstance(first, Row) and not has_symbol(others[:1]):
        return plainly(OPERATIONS[op], *arguments)
    if op == ".count" and isinstance(first, tuple) and all(map(is_numeric, (*first, *others))):
        return sum(_equal(item, others[0]) for item in first)
    if not isinstance(first, tuple) or has_symbol(others):
        return NotImplemented
    if op in ("index", "slice", "unpack", "len", "list", "tuple"):
        return plainly(OPERATIONS[op], *arguments)
    if op in ON_ITEMS and not others and all(map(is_numeric, first)):
        return ON_ITEMS[op](first)
    return NotImplemented


def _is_key(key: Value, table: Value) -> bool:
    return isinstance(table, Table) and isinstance(key, Symbol) and key.is_exact


def _key(symbol: Symbol, table: Table) -> Value:
    """The key that a symbol equals, or else a number that is no key. The largest is tried first."""
    keys = sorted((key for key in items(table) if is_numeric(key)), key=abs, reverse=True)
    return next(filter(symbol.equals, keys), 1 + max(map(abs, keys), default=0))


def _equal(left: Value, right: Value) -> bool:
    if isinstance(left, Symbol):
        return left.equals(right)
    return right.equals(left) if isinstance(right, Symbol) else equal(left, right)


def _known_first(numbers: Sequence[Value]) -> list[Value]:
    """In this order, two symbols are compared only if no known number beats them both."""
    return sorted(numbers, key=lambda number: isinstance(number, Symbol))


CARRYING = ("()", "[]")

ON_NUMBERS: Mapping[str, Callable[..., Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "Fraction": lambda top, bottom=1: top / bottom,
    "//": operator.floordiv,
    "%": operator.mod,
    "divmod": lambda a, b: (a // b, a % b),
    "**": operator.pow,
    "neg": operator.neg,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": _equal,
    "!=": lambda a, b: not _equal(a, b),
    "not": operator.not_,
    "bool": bool,
    "abs": abs,
    "min": lambda *numbers: min(_known_first(numbers)),
    "max": lambda *numbers: max(_known_first(numbers)),
    "floor": lambda a: a // 1,
    "ceil": lambda a: -(-a // 1),
    "int": lambda a: -(-a // 1) if a < 0 else a // 1,
}

ON_ITEMS: Mapping[str, Callable[..., Value]] = {
    "sum": sum,
    "prod": prod,
    "min": lambda numbers: min(_known_first(numbers)),
    "max": lambda numbers: max(_known_first(numbers)),
    "any": any,
    "all": all,
}
