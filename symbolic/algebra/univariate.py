"""Rational functions of the round number, and where they change sign among the whole numbers."""

from __future__ import annotations

from collections.abc import Sequence

from flint import fmpq, fmpq_poly

from symbolic.algebra.polynomials import RationalFunction, cancelled
from symbolic.core.budget import spend

ROUND = fmpq_poly([0, 1])


class Ratio(RationalFunction):
    """A rational function of one variable. Build one with `of`, which cancels."""

    __slots__ = ()

    @staticmethod
    def of(top: fmpq_poly | fmpq | int, bottom: fmpq_poly | int = 1) -> Ratio:
        return Ratio(*cancelled(fmpq_poly([1]) * top, fmpq_poly([1]) * bottom))

    def _admit(self, size: int) -> None:
        """Any length: in one variable, terms cannot multiply."""

    def _pay_for(self, other: RationalFunction) -> None:
        spend("algebra", 5 + sum(map(len, (self.top, self.bottom, other.top, other.bottom))))

    def __call__(self, point: int | fmpq) -> fmpq:
        return self.top(point) / self.bottom(point)

    def shifted(self, by: int) -> Ratio:
        return Ratio(self.top(ROUND + by), self.bottom(ROUND + by))

    @property
    def is_zero(self) -> bool:
        return bool(self.top.is_zero())

    @property
    def is_polynomial(self) -> bool:
        return bool(self.bottom.degree() == 0)

    @property
    def degree(self) -> int:
        """The function grows like `lead * round**degree`."""
        return int(self.top.degree() - self.bottom.degree())

    @property
    def lead(self) -> fmpq:
        return self.top.leading_coefficient()

    def first_negative(self, start: int, end: int | None) -> int | None:
        """The least whole number from `start`, and below `end`, where the value is below 0."""
        return first_negative(self.top * self.bottom, start, end)

    def not_positive(self, end: int | None) -> list[tuple[int, int | None]]:
        """The stretches [first, end) of rounds where the value is at most 0."""
        sign = fmpq_poly((self.top * self.bottom).numer())  # whole at every round
        stretches: list[tuple[int, int | None]] = []
        start: int | None = 0
        while start is not None and (first := first_negative(sign - 1, start, end)) is not None:
            start = first_negative(-sign, first, end)
            stretches.append((first, end if start is None else start))
        return stretches

    def first_pole(self, end: int | None) -> int | None:
        poles = [int(root) for root, _ in self.bottom.roots() if root.q == 1 and root >= 0]
        return min((pole for pole in poles if end is None or pole < end), default=None)


ONE = Ratio.of(1)


def interpolated(values: Sequence[fmpq]) -> fmpq_poly:
    """The polynomial of least degree with these values at 0, 1, 2, ..., by Newton's formula.

    >>> interpolated([fmpq(1), fmpq(2), fmpq(5)])
    x^2 + 1
    """
    found, binomial = fmpq_poly(), fmpq_poly([1])
    for point, value in enumerate(values):
        found += (value - found(point)) * binomial
        binomial *= (ROUND - point) / (point + 1)
    return found


def root_bound(poly: fmpq_poly) -> int:
    """A whole number above the size of every complex root, by Fujiwara's bound."""
    *rest, lead = poly.coeffs() or [1]
    bits = [
        -(-int(abs(coefficient / lead).ceil()).bit_length() // gap)
        for gap, coefficient in enumerate(reversed(rest), 1)
    ]
    return 2 << max(bits, default=0)


def first_negative(poly: fmpq_poly, start: int, end: int | None) -> int | None:
    """The least whole number in [start, end) where `poly` is below 0, by bisection.

    An interval is passed over if mapping it onto the positive axis leaves no negative coefficient.
    """
    if end is None:
        end = max(start, root_bound(poly)) + 1
    if poly.degree() == 1 and poly[1] < 0:
        first = max(start, int((-poly[0] / poly[1]).floor()) + 1)
        return first if first < end else None
    if poly.degree() == 1:
        return start if start < end and poly(start) < 0 else None
    pending = [(start, end - 1)]
    while pending:
        low, high = pending.pop()
        if low > high:
            continue
        if poly(low) < 0:
            return low
        on_unit = poly(ROUND * (high - low) + low)
        if any(c < 0 for c in fmpq_poly(on_unit.coeffs()[::-1])(ROUND + 1).coeffs()):
            centre = (low + high) // 2
            pending += [(centre + 1, high), (low + 1, centre)]
    return None
