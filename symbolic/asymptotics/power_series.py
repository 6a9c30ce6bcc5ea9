"""Series in a small quantity e, whose coefficients are polynomials in the scaled round x."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from flint import fmpq, fmpq_poly

ZERO = fmpq_poly([])


@dataclass(frozen=True)
class Graded:
    """The sum of parts[i] * e^(low + i), up to the first power that is not listed."""

    low: int
    parts: Sequence[fmpq_poly]

    def __add__(self, other: Graded) -> Graded:
        low, end = min(self.low, other.low), min(self.end, other.end)
        return Graded(low, [self[power] + other[power] for power in range(low, end)])

    def __getitem__(self, power: int) -> fmpq_poly:
        return self.parts[power - self.low] if power >= self.low else ZERO

    def __mul__(self, other: Graded) -> Graded:
        length = min(len(self.parts), len(other.parts))
        parts = [_convolve(self.parts, other.parts, i) for i in range(length)]
        return Graded(self.low + other.low, parts)

    @property
    def end(self) -> int:
        return self.low + len(self.parts)

    def times(self, factor: fmpq | fmpq_poly | int, power: int = 0) -> Graded:
        return Graded(self.low + power, [part * factor for part in self.parts])

    def padded(self, low: int) -> Sequence[fmpq_poly]:
        """The coefficients from the power `low` on."""
        return [self[power] for power in range(low, self.end)]

    def inverse(self) -> Graded:
        """For a series whose first coefficient is a number."""
        scale = 1 / self.parts[0][0]
        parts = [fmpq_poly([scale])]
        for i in range(1, len(self.parts)):
            parts.append(-scale * _convolve(self.parts[1:], parts, i - 1))
        return Graded(-self.low, parts)

    def log_of_one_plus(self) -> Graded:
        """For a series that tends to 0."""
        parts, slopes = self.padded(0), [ZERO]  # slopes[i] is i times the coefficient of e^i
        for i in range(1, len(parts)):
            slopes.append(i * parts[i] - _convolve(parts[1:], slopes, i - 1))
        return Graded(self.low, [slopes[i] / i for i in range(self.low, len(parts))])

    def exp(self) -> Graded:
        """For a series that tends to 0."""
        slopes = [i * part for i, part in enumerate(self.padded(0))][1:]
        parts = [fmpq_poly([1])]
        for i in range(len(slopes)):
            parts.append(_convolve(slopes, parts, i) / (i + 1))
        return Graded(0, parts)


def _convolve(left: Sequence[fmpq_poly], right: Sequence[fmpq_poly], index: int) -> fmpq_poly:
    return sum((left[i] * right[index - i] for i in range(index + 1) if left[i]), ZERO)
