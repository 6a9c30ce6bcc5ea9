"""Values from Python, or from the command line, as the exact values that a game holds."""

import numbers
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from symbolic.core.dice import Die
from symbolic.core.errors import BadInput
from symbolic.core.ir import Value
from symbolic.core.numbers import bounded, from_float, parse_decimal
from symbolic.core.values import Row, Table

_HELD_AS_THEY_ARE = frozenset({int, bool, str, type(None), range, Die, Table})


def exact_value(value: Any, role: str) -> Value:
    if type(value) in _HELD_AS_THEY_ARE:
        return value
    if isinstance(value, numbers.Rational):
        return bounded(Fraction(int(value.numerator), int(value.denominator)))
    if isinstance(value, float):
        return from_float(float(value))
    if isinstance(value, Decimal):
        return parse_decimal(str(value))
    if isinstance(value, Mapping):
        return Table(tuple(exact_value(pair, role) for pair in value.items()))
    for given, held in ((list | Row, Row), (tuple, tuple), (set | frozenset, frozenset)):
        if isinstance(value, given):
            return held(exact_value(item, role) for item in value)
    raise BadInput(
        f"{role} is of type {type(value).__name__}, which a game cannot hold",
        "Use exact numbers, text, dice, and tuples, lists, sets or dicts of those.",
    )
