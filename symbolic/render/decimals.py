"""Rationals of any size as decimals, rounded in a stated direction."""

import math
from collections.abc import Callable
from fractions import Fraction

from symbolic.core.numbers import Number, number_text

Rounding = Callable[[Fraction], int]


LONGEST = 120
"""The most digits of an exact number that the screen shows."""


def magnitude(number: Number) -> int:
    """The e with 10^e <= |number| < 10^(e + 1), for a number other than 0."""
    size = abs(Fraction(number))
    guess = (size.numerator.bit_length() - size.denominator.bit_length()) * 30103 // 100000
    while size >= Fraction(10) ** (guess + 1):
        guess += 1
    while size < Fraction(10) ** guess:
        guess -= 1
    return guess


def rounded(number: Number, digits: int, rounding: Rounding = round) -> Fraction:
    """`number` to so many significant digits."""
    if not number:
        return Fraction(0)
    unit = Fraction(10) ** (magnitude(number) + 1 - digits)
    return rounding(number / unit) * unit


def decimal_text(number: Number, digits: int, rounding: Rounding = round) -> str:
    """Such as `17.68`, `0.0012` or `1.25e+50`, without zeros at the end."""
    near = rounded(number, digits, rounding)
    if not near:
        return "0"
    power, sign = magnitude(near), "-" * (near < 0)
    figures = number_text(abs(near) * Fraction(10) ** (digits - 1 - power)).rstrip("0")
    if not -7 < power < max(digits, 16):
        return f"{sign}{figures[0]}.{figures[1:]}".rstrip(".") + f"e{power:+d}"
    figures = "0" * -power + figures.ljust(power + 1, "0")
    point = max(power, 0) + 1
    return f"{sign}{figures[:point]}.{figures[point:]}".rstrip(".")


def lower_text(bound: Number | None, digits: int) -> str:
    return "-inf" if bound is None else decimal_text(bound, digits, math.floor)


def upper_text(bound: Number | None, digits: int) -> str:
    return "inf" if bound is None else decimal_text(bound, digits, math.ceil)


def agreeing_digits(lower: Number | None, upper: Number | None) -> int:
    """About how many significant digits two bounds share."""
    if lower is None or upper is None or lower == upper or lower * upper <= 0:
        return 0
    return max(0, magnitude(lower) - magnitude(upper - lower))


def abridged(number: Number) -> str:
    """An exact number for the screen, without the middle of any part that would fill a line."""
    parts = number_text(number).split("/")
    sizes = [len(part.lstrip("-")) for part in parts]
    if sum(sizes) <= LONGEST:
        return "/".join(parts)
    ends = "/".join(part if len(part) < 20 else f"{part[:8]}…{part[-8:]}" for part in parts)
    return f"{ends} ({'/'.join(f'{size:,}' for size in sizes)} digits)"
