"""Polynomials, which are FLINT's, and the one arithmetic of their quotients."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, TypeVar

from flint import fmpq

from symbolic.core.budget import spend
from symbolic.core.errors import Declined

Poly = Any
"""An `fmpq_poly` in one variable, or an `fmpq_mpoly` or `fmpz_mpoly` in several."""
Monomial = tuple[int, ...]
R = TypeVar("R", bound="RationalFunction")

MOST_TERMS = 20_000


def to_flint(number: Any) -> fmpq:
    """Any exact rational that has a numerator and a denominator."""
    return fmpq(int(number.numerator), int(number.denominator))


def from_flint(number: Any) -> int | Fraction:
    top, bottom = int(number.numerator), int(number.denominator)
    return top if bottom == 1 else Fraction(top, bottom)


def terms(poly: Poly) -> Iterator[tuple[Monomial, int | Fraction]]:
    """The monomials in several variables with their coefficients, highest first."""
    for exponents, coefficient in poly.terms():
        yield tuple(map(int, exponents)), from_flint(coefficient)


def is_evidently_nonnegative(poly: Poly) -> bool:
    """Whether no coefficient is negative, and so no value wherever no variable is."""
    return all(coefficient >= 0 for coefficient in poly.coeffs())


def evident_sign(poly: Poly) -> int:
    """The strict sign that the coefficients show wherever no variable is negative, or else 0."""
    at_corner = poly[(0,) * poly.context().nvars()]
    sign = (at_corner > 0) - (at_corner < 0)
    return sign if is_evidently_nonnegative(sign * poly) else 0


def cancelled(top: Poly, bottom: Poly) -> tuple[Poly, Poly]:
    if bottom.is_one():
        return top, bottom
    common = top.gcd(bottom)
    return top / common, bottom / common


class RationalFunction:
    """A quotient of coprime polynomials of one ring. Its arithmetic accepts integers too.

    The divisor is monic over the rationals, and has a positive leading term over the integers.

    >>> from flint import fmpq_poly
    >>> x = RationalFunction(fmpq_poly([0, 1]), fmpq_poly([1]))
    >>> 1 / (2 * x) + 1 / (2 * x * (x - 1))
    RationalFunction(1/2, x + (-1))
    """

    __slots__ = ("bottom", "top")

    def __init__(self, top: Poly, bottom: Poly) -> None:
        self._admit(len(top) + len(bottom))
        lead = bottom.leading_coefficient()
        unit = lead if isinstance(lead, fmpq) else 1 if lead > 0 else -1
        self.top, self.bottom = (top, bottom) if unit == 1 else (top / unit, bottom / unit)

    def _admit(self, size: int) -> None:
        if size > MOST_TERMS:
            raise Declined("a formula is too long")

    def _pay_for(self, other: RationalFunction) -> None:
        products = (len(self.top) + len(self.bottom)) * (len(other.top) + len(other.bottom))
        spend("algebra", 5 + products / 10)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.top}, {self.bottom})"

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __eq__(self, other: object) -> bool:
        if isinstance(other, RationalFunction):
            return bool(self.top == other.top and self.bottom == other.bottom)
        return isinstance(other, int) and self.top == other * self.bottom

    def __neg__(self: R) -> R:
        return type(self)(-self.top, self.bottom)

    def __add__(self: R, other: R | int) -> R:
        if isinstance(other, int):
            return type(self)(self.top + other * self.bottom, self.bottom)
        self._pay_for(other)
        mine, theirs = cancelled(self.bottom, other.bottom)
        top, shared = cancelled(self.top * theirs + other.top * mine, self.bottom / mine)
        return type(self)(top, shared * mine * theirs)

    def __mul__(self: R, other: R | int) -> R:
        if isinstance(other, int):
            return type(self)(*cancelled(self.top * other, self.bottom))
        self._pay_for(other)
        (a, d), (c, b) = cancelled(self.top, other.bottom), cancelled(other.top, self.bottom)
        return type(self)(a * c, b * d)

    def __radd__(self: R, other: int) -> R:
        return self + other

    def __rmul__(self: R, other: int) -> R:
        return self * other

    def __sub__(self: R, other: R | int) -> R:
        return self + -other

    def __rsub__(self: R, other: int) -> R:
        return -self + other

    def __truediv__(self: R, other: R | int) -> R:
        return self * (0 * self + other if isinstance(other, int) else other) ** -1

    def __rtruediv__(self: R, other: int) -> R:
        return self**-1 * other

    def __pow__(self: R, power: int) -> R:
        if power < 0 and not self:
            raise ZeroDivisionError("a rational function is divided by zero")
        top, bottom = (self.bottom, self.top) if power < 0 else (self.top, self.bottom)
        if abs(power) == 1:
            return type(self)(top, bottom)
        variables = top.context().nvars() if hasattr(top, "context") else 1
        self._admit(abs(power) * (len(top) + len(bottom) - 2) * variables)
        return type(self)(top ** abs(power), bottom ** abs(power))
