"""Arithmetic that is exact while that is affordable, and otherwise on balls."""

import ast
import operator
from collections.abc import Callable, Mapping
from functools import reduce

from flint import arb, ctx, fmpq, fmpz

from symbolic.algebra.balls import Number, magnitude
from symbolic.core.budget import spend
from symbolic.core.errors import Declined

MOST_EXACT_BITS = 1 << 20
MOST_ARGUMENT_BITS = 1 << 16
MOST_FACTORS = 10_000
MOST_TERMS = 5000
"""Of all the sums and products in a claim, at one point."""
MOST_INCOMPLETE = 10**6
"""Arb's incomplete gamma function becomes slow beyond about this."""


class Undefined(Exception):
    """A formula has no meaning at this point: it divides by zero, say."""


def moderate(number: Number) -> Number:
    """The number, if a function can be applied to it in reasonable time."""
    ball = arb(number)
    if not ball.is_finite():
        raise Undefined
    if not ball.is_zero() and abs(magnitude(ball)) > MOST_ARGUMENT_BITS:
        raise Declined("a number is too large")
    return number


def whole(number: Number) -> int | None:
    return int(number.p) if isinstance(number, fmpq) and number.q == 1 else None


def charged(number: Number) -> Number:
    """The result of one operation, once it is paid for. A long fraction becomes a ball."""
    bits = number.height_bits() if isinstance(number, fmpq) else ctx.prec
    spend("arithmetic", 5 + bits / 40)
    return arb(number) if isinstance(number, fmpq) and bits > MOST_EXACT_BITS else number


def _divide(top: Number, bottom: Number) -> Number:
    if bottom == 0:
        raise Undefined
    return top / bottom


def power(base: Number, exponent: Number) -> Number:
    times = whole(moderate(exponent))
    if (base == 0 and exponent < 0) or (base < 0 and times is None):
        raise Undefined
    if (exact := _exact_power(base, exponent)) is not None:
        return exact
    if times is not None and times.bit_length() > 64:  # repeated squaring would be slow
        sign = -1 if base < 0 and times % 2 else 1
        return fmpq(0) if base == 0 else sign * (abs(arb(base)).log() * times).exp()
    return arb(base) ** (arb(exponent) if times is None else times)


def _exact_power(base: Number, exponent: Number) -> fmpq | None:
    if not (isinstance(base, fmpq) and isinstance(exponent, fmpq)):
        return None
    times, degree = int(exponent.p), int(exponent.q)
    if base.height_bits() * abs(times) > MOST_EXACT_BITS or degree > MOST_FACTORS:
        return None
    root = base if degree == 1 else fmpq(base.p.root(degree), base.q.root(degree))
    return root**times if root**degree == base else None


def _floor(number: Number) -> Number:
    if isinstance(moderate(number), fmpq):
        return fmpq(number.floor())
    unique = number.floor().unique_fmpz()
    return number.floor() if unique is None else fmpq(unique)


def _log(number: Number) -> Number:
    if number <= 0:
        raise Undefined
    return fmpq(0) if number == 1 else arb(number).log()


def _factorial(number: Number) -> Number:
    count = whole(moderate(number))
    if count is not None and count < 0:
        raise Undefined
    if count is not None and count <= MOST_FACTORS:
        return fmpq(fmpz.fac_ui(count))
    return arb(number + 1).gamma()


def _binomial(top: Number, chosen: Number) -> Number:
    count, total = whole(moderate(chosen)), whole(moderate(top))
    if count is not None and (count < 0 or (total is not None and 0 <= total < count)):
        return fmpq(0)
    if count is not None and count <= MOST_FACTORS:
        return reduce(lambda a, i: charged(a * (top - i) / (i + 1)), range(count), fmpq(1))
    return _factorial(top) / (_factorial(chosen) * _factorial(top - chosen))


def _harmonic(number: Number) -> Number:
    count = whole(moderate(number))
    if number < 0:
        raise Undefined
    if count is not None and count <= MOST_FACTORS:
        spend("arithmetic", count / 4)
        return fmpq.harmonic(count)
    return arb(number + 1).digamma() + arb.const_euler()


def _upper_gamma(shape: Number, start: Number) -> Number:
    if not max(abs(moderate(shape)), abs(moderate(start))) <= MOST_INCOMPLETE:
        raise Declined("the arguments of uppergamma are too large")
    return arb(start).gamma_upper(arb(shape))


def _least(*numbers: Number) -> Number:
    return reduce(lambda a, b: a if a <= b else b if b <= a else arb(a).min(arb(b)), numbers)


OPERATIONS: Mapping[type, Callable[[Number, Number], Number]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: _divide,
    ast.Pow: power,
    ast.FloorDiv: lambda a, b: _floor(_divide(a, b)),
    ast.Mod: lambda a, b: a - b * _floor(_divide(a, b)),
}
FUNCTIONS: Mapping[str, Callable[..., Number]] = {
    "sqrt": lambda x: power(x, fmpq(1, 2)),
    "exp": lambda x: fmpq(1) if x == 0 else arb(moderate(x)).exp(),
    "log": _log,
    "abs": abs,
    "floor": _floor,
    "ceil": lambda x: -_floor(-x),
    "ceiling": lambda x: -_floor(-x),
    "factorial": _factorial,
    "gamma": lambda x: _factorial(x - 1),
    "harmonic": _harmonic,
    "binomial": _binomial,
    "uppergamma": _upper_gamma,
    "erf": lambda x: arb(x).erf(),
    "zeta": lambda s, *start: arb(s).zeta(*map(arb, start)),
    "rational": _divide,
    "min": _least,
    "max": lambda *numbers: -_least(*(-number for number in numbers)),
}
"""By the name in lower case."""
CONSTANTS: Mapping[str, Callable[[], arb]] = {
    "pi": arb.pi,
    "E": arb.const_e,
    "e": arb.const_e,
    "EulerGamma": arb.const_euler,
    "oo": arb.pos_inf,
    "inf": arb.pos_inf,
}
