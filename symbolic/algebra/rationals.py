"""How much exact arithmetic is worth doing before an enclosure is the better answer.

Work is estimated from the sizes of numbers, never timed, so a game always gets the same answer.
"""

import numbers
from fractions import Fraction
from typing import Any, NamedTuple

from gmpy2 import mpq

from symbolic.core.budget import Allowance
from symbolic.core.errors import Declined
from symbolic.core.limits import limits

Rational = Any
"""A `gmpy2.mpq`."""

WORK_PER_STATE = 5
"""The work allowed, in rough microseconds, for each state that the limit on states allows."""
LEAST_WORK = 10**6


def exact_allowance() -> Allowance:
    """What one exact computation may spend."""
    units = max(LEAST_WORK, WORK_PER_STATE * limits().states)
    cause = "the exact numbers are too large to be worth finding"
    return Allowance(("arithmetic",), units, lambda: Declined(cause))


def cost(size: int, sums: int, stored: int = 0) -> float:
    """The work of adding rationals of `size` bits, which is that of a gcd, and of keeping some."""
    return float(2 * sums * (size / 1000) ** 1.5 + stored * size / 200)


def cost_of_scaling(size: int, factor: int) -> float:
    """The work of bringing a term of `size` bits to a denominator that is `factor` bits longer."""
    return min(cost(size + factor, 1), 1 + size * (factor + 64) / 10**6)


def bits(number: Rational) -> int:
    return int(max(number.numerator.bit_length(), number.denominator.bit_length()))


def rational(number: int | Fraction) -> Rational:
    return mpq(number.numerator, number.denominator)


def fraction(number: Rational) -> Fraction:
    """Convert without a second gcd, which in Python takes quadratic time."""
    return Fraction(_LowestTerms(int(number.numerator), int(number.denominator)))  # type: ignore[call-overload,no-any-return]


@numbers.Rational.register
class _LowestTerms(NamedTuple):
    numerator: int
    denominator: int
