"""Exact numbers: int where whole, Fraction otherwise. Read, printed and bounded in size."""

import math
import re
from fractions import Fraction

from symbolic.core.errors import BadInput
from symbolic.core.limits import exceeded, limits

Number = int | Fraction

_PLAIN_DIGITS = 600
"""Python refuses to convert longer numbers to text, under the strictest setting that it allows."""
_DECIMAL = re.compile(r"([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?[0-9]{1,18}))?")
_SIGNED = r"[+-]?[0-9._]+(?:[eE][+-]?[0-9]+)?"
_NUMBER = re.compile(rf"({_SIGNED})(?:\s*(/|\*\*|\^)\s*({_SIGNED}))?")


def whole_if_possible(number: Number) -> Number:
    return number.numerator if number.denominator == 1 else number


def check_bits(bits: int) -> None:
    if bits > 2000 and bits * 3 > limits().digits * 10:
        raise exceeded("digits", "a number grows too long")


def bounded(number: Number) -> Number:
    check_bits(max(number.numerator.bit_length(), number.denominator.bit_length()))
    return whole_if_possible(number)


def power(base: Number, exponent: Number) -> Number:
    if exponent.denominator != 1:
        raise BadInput(
            f"the power {number_text(exponent)} is not whole, so the result need not be rational",
            "Compare squares instead, or use math.isqrt.",
        )
    largest = max(abs(base.numerator), base.denominator)
    check_bits((largest.bit_length() - 1) * abs(exponent.numerator))
    return bounded(Fraction(base) ** exponent.numerator)


def number_text(number: Number) -> str:
    """`p` or `p/q`, at any size."""
    top = "-" * (number < 0) + _digits(abs(number.numerator))
    return top if number.denominator == 1 else f"{top}/{_digits(number.denominator)}"


def _digits(number: int) -> str:
    length = number.bit_length() * 3 // 10
    if length < _PLAIN_DIGITS:
        return str(number)
    high, low = divmod(number, 10 ** (length // 2))
    return _digits(high) + _digits(low).zfill(length // 2)


def parse_digits(digits: str) -> int:
    """`int` for a run of digits of any length."""
    if len(digits) < _PLAIN_DIGITS:
        return int(digits)
    half = len(digits) // 2
    scale: int = 10**half
    return parse_digits(digits[:-half]) * scale + parse_digits(digits[-half:])


def parse_decimal(text: str) -> Number:
    """The exact value of `12`, `-0.1` or `1e100`."""
    match = _DECIMAL.fullmatch(text.lstrip("+-").replace("_", ""))
    if not match or not (match[1] or match[2]):
        raise BadInput(f"`{text[:40]}` is not a number")
    places = match[2] or ""
    check_bits(3 * len(match[1] + places))
    size = parse_digits(match[1] + places) * power(10, int(match[3] or 0) - len(places))
    return bounded(-size if text.startswith("-") else size)


def parse_number(text: str) -> Number:
    """The exact value of `12`, `0.1`, `1/3`, `10**100`, `10^100` or `1e100`."""
    match = _NUMBER.fullmatch(text.strip().replace("−", "-"))
    if not match:
        raise BadInput(
            f"`{text[:40]}` is not a number", "Write it like 12, 0.1, 1/3, 10**100 or 1e100."
        )
    left = parse_decimal(match[1])
    if not match[2]:
        return left
    right = parse_decimal(match[3])
    try:
        if match[2] == "/":
            return bounded(Fraction(left, right))
        return -power(-left, right) if left < 0 else power(left, right)
    except ZeroDivisionError:
        raise BadInput(f"`{text[:40]}` divides by zero") from None


def from_float(value: float) -> Number:
    """The short decimal or the simple fraction that was written to get this float."""
    if math.isfinite(value):
        if float(f"{value:.12g}") == value:
            return parse_decimal(f"{value:.12g}")
        simple = Fraction(value).limit_denominator(10**6)
        if float(simple) == value and abs(simple.numerator) < 10**12:
            return whole_if_possible(simple)
    raise BadInput(
        f"the float {value!r} is not a short decimal or a simple fraction",
        "Give an exact number, such as Fraction(1, 3) or 10**20.",
    )
