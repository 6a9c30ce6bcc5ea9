"""Run a compiled game from one roll or choice to the next, on states that hold symbols."""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from math import prod

from symbolic.core import ir
from symbolic.core.budget import spend
from symbolic.core.errors import Declined
from symbolic.core.ir import Value
from symbolic.core.limits import METER
from symbolic.core.operations import OPERATIONS, equal, options
from symbolic.core.values import Row, Table, items
from symbolic.methods.tail.steps import Step
from symbolic.methods.tail.unknowns import Symbol, has_symbol, is_numeric, symbol_in
from symbolic.model.codegen import FAULTS, explained
from symbolic.model.machine import LAWS, Chance, Choice, Edge, Machine, State

MOST_INSTRUCTIONS = 20_000
MOST_CALLS = 30

Variables = dict[str, Value]


class Stepper:
    """The `Rules` of a machine. A state without symbols is left to the machine itself."""

    def __init__(self, machine: Machine) -> None:
        self.machine, self.program, self.start = machine, machine.program, machine.start
        self.free_names = cache(ir.free_names)
        self.calls = 0

    def names(self, state: State) -> Sequence[str]:
        return self.program.live[state[0]]

    def expand(self, state: State) -> Step:
        if not any(isinstance(value, Symbol) for value in state):
            return self.machine.expand(state)
        here, arguments = self.program.code[state[0]], self.arguments(state)
        if has_symbol(arguments):
            raise Declined("the dice, the chances or the options depend on it")
        try:
            if not isinstance(here, ir.Draw):
                offered = options(arguments[0])
                edges = [self.follow(state, option) for option in offered]
                return Choice(bool(arguments[1]), offered, edges)
            total, outcomes = LAWS[here.kind](*arguments)
        except FAULTS as error:
            raise explained(error) from None
        weights: dict[Edge, int] = {}
        for outcome, weight in outcomes:
            edge = self.follow(state, outcome)
            weights[edge] = weights.get(edge, 0) + weight
        return Chance(total, weights)

    def arguments(self, state: State) -> list[Value]:
        """The operands of the roll or choice at a state."""
        variables, METER.used = self.machine.variables(state), 0
        try:
            return [self.value(e, variables) for e in ir.operands(self.program.code[state[0]])]
        except FAULTS as error:
            raise explained(error) from None

    def follow(self, state: State, outcome: Value) -> Edge:
        here = self.program.code[state[0]]
        assert isinstance(here, ir.Draw | ir.Choose), "states are at rolls and choices"
        spend("arithmetic", 30)
        variables, METER.used = {**self.machine.variables(state), here.name: outcome}, 0
        try:
            reward, point = self.run(self.program, here.next, variables)
        except FAULTS as error:
            raise explained(error) from None
        if point is None:
            return reward, None
        values = [variables[name] for name in self.program.live[point]]
        if has_symbol(value for value in values if isinstance(value, tuple)):
            raise Declined("it is kept inside a list or a tuple")
        return reward, (point, *values)

    def run(
        self, routine: ir.Routine, point: int, variables: Variables
    ) -> tuple[Value, int | None]:
        """What is earned or returned, and the point of the next roll or choice, if there is one."""
        earned: Value = 0
        for _ in range(MOST_INSTRUCTIONS):
            match here := routine.code[point]:
                case ir.Assign():
                    variables[here.name] = self.value(here.value, variables)
                    point = here.next
                case ir.Earn():
                    earned, point = _paid(earned, self.value(here.value, variables)), here.next
                case ir.Branch():
                    point = here.next if self.value(here.test, variables) else here.otherwise
                case ir.Return():
                    result = self.value(here.value, variables)
                    return (_paid(earned, result) if routine is self.program else result), None
                case ir.Fail():
                    raise Declined(f"the rules may fail once it is large ({here.message})")
                case _:
                    return earned, point
        raise Declined("a loop runs for as long as it is large")

    def value(self, expr: ir.Expr, variables: Variables) -> Value:
        match expr:
            case ir.Const():
                return expr.value
            case ir.Var(name):
                return variables[name] if name in variables else self.machine.values[name]
        if not has_symbol(variables.get(name) for name in self.free_names(expr)):
            return self.machine.evaluate(expr, variables)
        match expr:
            case ir.Each():
                return self.each(expr, variables)
            case ir.Apply():
                return self.call(expr.helper, [self.value(arg, variables) for arg in expr.args])
            case ir.Op("if", (test, then, otherwise)):
                return self.value(then if self.value(test, variables) else otherwise, variables)
            case ir.Op("and" | "or"):
                for operand in expr.args[:-1]:
                    if bool(result := self.value(operand, variables)) == (expr.op == "or"):
                        return result
                return self.value(expr.args[-1], variables)
        return operate(expr.op, [self.value(arg, variables) for arg in expr.args])

    def each(self, expr: ir.Each, variables: Variables) -> Value:
        source = self.value(expr.source, variables)
        if isinstance(source, Symbol):
            return source.opaque("for")
        scopes = ({**variables, expr.name: item} for item in items(source))
        kept = (self.value(expr.item, scope) for scope in scopes if self.value(expr.test, scope))
        return OPERATIONS["[]"](*kept)

    def call(self, name: str, arguments: list[Value]) -> Value:
        helper = self.program.helpers[name]
        if self.calls >= MOST_CALLS:
            raise Declined(f"`{name}` calls itself for as long as it is large")
        self.calls += 1
        try:
            return self.run(helper, 0, dict(zip(helper.parameters, arguments, strict=True)))[0]
        finally:
            self.calls -= 1


def _paid(earned: Value, amount: Value) -> Value:
    if not is_numeric(amount):
        raise Declined("the payoff is not a number once it is large")
    return earned + amount


def operate(op: str, arguments: list[Value]) -> Value:
    symbol = symbol_in(arguments)
    if symbol is None or op in CARRYING:
        return OPERATIONS[op](*arguments)
    if op in ON_NUMBERS and all(map(is_numeric, arguments)):
        return ON_NUMBERS[op](*arguments)
    result = _on_collections(op, arguments)
    return symbol.opaque(op) if result is NotImplemented else result


def _on_collections(op: str, arguments: list[Value]) -> Value:
    """The result of an operation on a collection, or `NotImplemented` if it has no rule."""
    first, *others = arguments
    if op == "in" and is_numeric(first) and isinstance(others[0], range):
        span = others[0]
        inside = bool(span) and min(span[0], span[-1]) <= first <= max(span[0], span[-1])
        return inside and not (first - span.start) % span.step
    if op == "in" and is_numeric(first) and isinstance(others[0], tuple | frozenset):
        return any(_equal(first, item) for item in reversed(items(others[0])))
    if op == "in" and _is_key(first, others[0]):
        return OPERATIONS[op](_key(first, others[0]), others[0])
    if op in (".get", "index") and _is_key(others[0], first):
        return OPERATIONS[op](first, _key(others[0], first), *others[1:])
    if op in ("==", "!=") and not isinstance(first, tuple) and not isinstance(others[0], tuple):
        return _equal(first, others[0]) == (op == "==")
    if op == "set_item" and isinstance(first, Row) and not has_symbol(others[:1]):
        return OPERATIONS[op](*arguments)
    if op == ".count" and isinstance(first, tuple) and all(map(is_numeric, (*first, *others))):
        return sum(_equal(item, others[0]) for item in first)
    if not isinstance(first, tuple) or has_symbol(others):
        return NotImplemented
    if op in ("index", "slice", "unpack", "len", "list", "tuple"):
        return OPERATIONS[op](*arguments)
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
