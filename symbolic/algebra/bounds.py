"""A number that is known exactly, or between bounds."""

from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Bounds:
    """Rigorous bounds on a number. None stands for an infinite bound on that side."""

    lower: Fraction | None
    upper: Fraction | None


Amount = Fraction | Bounds
