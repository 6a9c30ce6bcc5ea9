"""A number that is known exactly, or between bounds."""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor


@dataclass(frozen=True)
class Bounds:
    """Rigorous bounds on a number. None stands for an infinite bound on that side."""

    lower: Fraction | None
    upper: Fraction | None


Amount = Fraction | Bounds


def least_whole(bound: Fraction | int, strict: bool) -> int:
    """The least whole number from `bound` on, or above it if `strict`: a Chvátal-Gomory cut."""
    return floor(bound) + 1 if strict else ceil(bound)
