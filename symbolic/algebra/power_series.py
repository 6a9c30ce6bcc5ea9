"""Truncated Laurent series in a small quantity e, with exact coefficients from any ring."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from flint import fmpq_poly

Coefficient = Any
"""A FLINT polynomial in another variable, unless a series is given another `zero`."""


@dataclass(frozen=True)
class PowerSeries:
    """The sum of parts[i] * e^(low + i), up to the first power that is not listed.

    >>> PowerSeries(1, [fmpq_poly([0, 1]), fmpq_poly([])]).exp().parts
    [1, x, 1/2*x^2]
    """

    low: int
    parts: Sequence[Coefficient]
    zero: Coefficient = field(default_factory=fmpq_poly)

    def __add__(self, other: PowerSeries) -> PowerSeries:
        low, end = min(self.low, other.low), min(self.end, other.end)
        return self._with(low, [self[power] + other[power] for power in range(low, end)])

    def __getitem__(self, power: int) -> Coefficient:
        return self.parts[power - self.low] if power >= self.low else self.zero

    def __mul__(self, other: PowerSeries) -> PowerSeries:
        length = min(len(self.parts), len(other.parts))
        parts = [self._convolve(self.parts, other.parts, i) for i in range(length)]
        return self._with(self.low + other.low, parts)

    @property
    def end(self) -> int:
        return self.low + len(self.parts)

    def map(self, change: Callable[[Coefficient], Coefficient]) -> PowerSeries:
        return self._with(self.low, list(map(change, self.parts)))

    def times(self, factor: Coefficient, power: int = 0) -> PowerSeries:
        return self._with(self.low + power, [part * factor for part in self.parts])

    def from_power(self, low: int) -> PowerSeries:
        """Without the terms below e^low, or with zeros down to it."""
        return self._with(low, [self[power] for power in range(low, self.end)])

    def stripped(self) -> PowerSeries:
        """Without its leading zeros, each of which would cost a product a known term."""
        powers = range(self.low, self.end)
        return self.from_power(next((p for p in powers if self[p] != 0), self.end))

    def inverse(self) -> PowerSeries:
        """For a series whose first coefficient has an inverse."""
        parts = [scale := (self.zero + 1) / self.parts[0]]
        for i in range(1, len(self.parts)):
            parts.append(-scale * self._convolve(self.parts[1:], parts, i - 1))
        return self._with(-self.low, parts)

    def log_of_one_plus(self) -> PowerSeries:
        """For a series that tends to 0."""
        parts, slopes = self.from_power(0).parts, [self.zero]
        for i in range(1, len(parts)):  # slopes[i] is i times the coefficient of e^i
            slopes.append(i * parts[i] - self._convolve(parts[1:], slopes, i - 1))
        return self._with(self.low, [slopes[i] / (i or 1) for i in range(self.low, len(parts))])

    def exp(self) -> PowerSeries:
        """For a series that tends to 0."""
        slopes, parts = [i * self[i] for i in range(1, self.end)], [self.zero + 1]
        for i in range(len(slopes)):
            parts.append(self._convolve(slopes, parts, i) / (i + 1))
        return self._with(0, parts)

    def _with(self, low: int, parts: Sequence[Coefficient]) -> PowerSeries:
        return PowerSeries(low, parts, self.zero)

    def _convolve(
        self, left: Sequence[Coefficient], right: Sequence[Coefficient], index: int
    ) -> Coefficient:
        return sum((left[i] * right[index - i] for i in range(index + 1) if left[i]), self.zero)
