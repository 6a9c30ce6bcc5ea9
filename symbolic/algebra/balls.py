"""Between FLINT's balls and exact bounds, at a precision that is always an argument."""

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from flint import arb, ctx, fmpq

from symbolic.algebra.bounds import Amount, Bounds
from symbolic.core.errors import NoAnswer

Number: TypeAlias = fmpq | arb
"""An exact number, or a ball around one."""

T = TypeVar("T")

GUARD_BITS = 48
MOST_EXTRA_BITS = 1 << 14
"""How much precision cancellation may take, beyond twice what was asked for."""
MOST_EXPONENT = 1 << 19
"""A bound beyond 2 to this power, or its inverse, is too long to write and is rounded outwards."""

_SETTINGS = threading.RLock()
"""FLINT's precision belongs to the process, so threads take turns to set it."""


@contextmanager
def precision(bits: int, terms: int | None = None) -> Iterator[None]:
    """Work at this many bits, and terms of a power series, then restore FLINT's settings."""
    with _SETTINGS:
        before = ctx.prec, ctx.cap
        try:
            ctx.prec, ctx.cap = bits, terms or ctx.cap
            yield
        finally:
            ctx.prec, ctx.cap = before


class _Unlocked(functools.cached_property[T]):
    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None:
            return self
        return vars(instance).setdefault(self.attrname, self.func(instance))


if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:
    cached_property = _Unlocked
"""For a property that sets the precision. Python 3.11's own holds one lock for all instances, which
a thread may wait for in its turn at the precision, while the holder waits for that turn."""


def bits_for(digits: int) -> int:
    return digits * 10 // 3 + 8


def rational(number: int | Fraction) -> fmpq:
    return fmpq(number.numerator, number.denominator)


def fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def magnitude(ball: arb) -> int:
    """A whole number m with |ball| <= 2**m, which is at most 1 too large unless the ball is 0."""
    mantissa, exponent = ball.abs_upper().man_exp()
    return int(mantissa.bit_length() + exponent)


def around_zero(size: arb) -> arb:
    """A ball that holds every number no larger in size than this one."""
    return arb(0, size.abs_upper())


def amount(number: Number) -> Amount:
    """The exact value of a rational, or the ends of a ball."""
    if isinstance(number, fmpq):
        return fraction(number)
    if not number.is_finite():
        return Bounds(None, None)
    if magnitude(number) < -MOST_EXPONENT:
        tiny = Fraction(1, 1 << MOST_EXPONENT)
        return Bounds(Fraction(0) if number >= 0 else -tiny, Fraction(0) if number <= 0 else tiny)
    if magnitude(number) > MOST_EXPONENT:
        huge = 1 << MOST_EXPONENT
        return Bounds(
            Fraction(huge) if number > huge else None, Fraction(-huge) if number < -huge else None
        )
    known = min(number.rel_accuracy_bits(), MOST_EXPONENT)
    with precision(max(number.bits(), known, 32) + GUARD_BITS):
        return Bounds(fraction(number.lower().fmpq()), fraction(number.upper().fmpq()))


def ball(value: Amount) -> arb:
    if not isinstance(value, Bounds):
        return arb(rational(value))
    if value.lower is None or value.upper is None:
        return arb(0, arb.pos_inf())
    return arb(rational(value.lower)).union(arb(rational(value.upper)))


def middle(value: Amount) -> Fraction:
    if not isinstance(value, Bounds):
        return value
    if value.lower is None or value.upper is None:
        raise NoAnswer("this quantity has no finite bounds")
    return (value.lower + value.upper) / 2


def refine(compute: Callable[[int], Number], digits: int) -> Number:
    """Call `compute(bits)` at rising precision until its result has this many significant digits.

    A result that is exactly 0 has no significant digits: then the last, narrow ball is returned.
    """
    wanted = bits_for(digits)
    bits = wanted + GUARD_BITS
    while True:
        with precision(bits):
            result = compute(bits)
        if isinstance(result, fmpq) or bits > 2 * wanted + MOST_EXTRA_BITS:
            return result
        accurate = result.rel_accuracy_bits() if result.is_finite() else 0
        if accurate > 2 * bits and not result.is_exact():  # Its ends would be long to write.
            with precision(bits):
                return result + around_zero(result * arb(2) ** -bits)
        if accurate >= wanted:
            return result
        bits += wanted - accurate + GUARD_BITS if accurate > 0 else bits
