"""The numbers in a game's rules. A rule may begin at any of them, so a test must go past them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction

from symbolic.core import ir
from symbolic.core.dice import Die
from symbolic.core.errors import BadInput, LimitReached
from symbolic.core.ir import Program, Value
from symbolic.core.values import Table
from symbolic.model.codegen import Evaluator

MOST_ITEMS = 12
"""Of a longer collection, only the ends count."""


def constants(program: Program, values: Mapping[str, Value], symbol: str) -> set[Fraction]:
    """The other parameters, and every expression in the rules that they alone determine."""
    others = {name: value for name, value in values.items() if name != symbol}
    found, evaluator = list(others.values()), Evaluator(program.helpers)
    for routine in (program, *program.helpers.values()):
        known = others.keys() - (set() if routine is program else set(routine.parameters))
        whole = (expr for here in routine.code for expr in ir.operands(here))
        for part in (part for expr in whole for part in ir.walk(expr)):
            if isinstance(part, ir.Const):
                found.append(part.value)
            elif ir.free_names(part) <= known:
                with suppress(BadInput, LimitReached):  # Play may never come to this expression.
                    found.append(evaluator.evaluate(part, others))
    return {number for value in found for number in _numbers(value)}


def _numbers(value: Value) -> Iterator[Fraction]:
    match value:
        case int() | Fraction():
            yield Fraction(value)
        case range():
            yield from map(Fraction, (value.start, value.stop))
        case Die():
            yield from _numbers(value.faces)
        case Table():
            yield from _numbers(value.pairs)
        case tuple() | list() | frozenset():
            inside = sorted({number for item in value for number in _numbers(item)})
            yield from inside if len(inside) <= MOST_ITEMS else (inside[0], inside[-1])
            yield Fraction(len(value))


def whole_marks(numbers: set[Fraction]) -> list[int]:
    """The sizes at which a whole parameter, or its inverse, meets one of the numbers."""
    sizes = (max(abs(number), 1 / abs(number)) for number in numbers if number)
    return sorted({round(size) for size in sizes})
