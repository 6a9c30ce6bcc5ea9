"""Exact arithmetic on all the large values of a variable at once.

A question about a `Far` number gets the answer that is right for every value it stands for. Where
there is no such answer, `Widen` says how the layout must change so that there is one.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil, gcd, lcm
from typing import NamedTuple

from symbolic.algebra.polynomials import Poly, evident_sign, terms
from symbolic.core.errors import Declined
from symbolic.core.ir import Value
from symbolic.methods.tail import polynomials
from symbolic.methods.tail.polynomials import CONSTANT, VARIABLES, constant
from symbolic.methods.tail.unknowns import MOST_DEGREE, Number, Relation, Symbol

Side = tuple[str, int]
"""A variable, and 1 or -1 for the direction in which it has no bound.

With 0, none of its values is near: it is only carried along, and may never be tested.
"""

FIRST_REACH = 8
MOST_REACH = 2**4096
MOST_PERIOD = 2520
MOST_LANDINGS = 100_000


@dataclass(frozen=True)
class Layout:
    """On these sides, values of size `reach` or more differ only by their remainders."""

    sides: frozenset[Side]
    reach: int = FIRST_REACH
    period: int = 1

    def mark(self, name: str, value: Value) -> Value:
        """The class of a far value. Any other value stands for itself."""
        if not isinstance(value, Number):
            return value
        if (name, 0) in self.sides:
            return CARRIED
        sign = 1 if value > 0 else -1
        if (name, sign) in self.sides and sign * value >= self.reach:
            return Mark(sign, int(value) % self.period if value.denominator == 1 else None)
        return value

    def widened(self, need: Widen) -> Layout:
        reach = max(need.reach, self.reach * 5 // 4) if need.reach else self.reach
        period = lcm(self.period, need.period)
        if period > MOST_PERIOD:
            raise Declined(f"its remainders repeat with no period up to {MOST_PERIOD}")
        return replace(self, sides=self.sides | need.sides, reach=reach, period=period)


@dataclass(frozen=True)
class Mark:
    """The far integers of one sign and remainder, or all far rationals if `remainder` is None."""

    sign: int
    remainder: int | None


CARRIED = Mark(0, None)
"""Any rational at all."""


class Widen(Exception):
    """The layout must have at least this reach, a multiple of this period, and these sides."""

    def __init__(self, reach: int = 0, period: int = 1, sides: Iterable[Side] = ()) -> None:
        self.reach, self.period, self.sides = reach, period, frozenset(sides)


class Orthant(NamedTuple):
    """What a polynomial's variables range over: each keeps its sign and remainder past `reach`."""

    marks: tuple[Mark, ...]
    reach: int
    period: int

    def number(self, poly: Poly) -> Value:
        return polynomials.constant_term(poly) if poly.is_constant() else Far(poly, self)

    def marks_in(self, poly: Poly) -> list[Mark]:
        return [mark for mark, k in zip(self.marks, poly.degrees(), strict=False) if k > 0]

    def from_corner(self, poly: Poly, reach: int) -> Poly:
        """The polynomial in terms of how far each variable is beyond `reach`."""
        if CARRIED in self.marks_in(poly):
            raise Declined("it takes infinitely many values within a bounded range")
        outwards = [m.sign * (reach + x) for m, x in zip(self.marks, VARIABLES, strict=False)]
        return polynomials.substituted(poly, outwards)

    def settled_sign(self, poly: Poly, reach: int) -> int:
        """The strict sign that `poly` is seen to have everywhere beyond `reach`, or 0."""
        return evident_sign(self.from_corner(poly, reach))

    def reach_to_settle(self, poly: Poly) -> int:
        low, high = self.reach, 2 * self.reach + 2
        while not self.settled_sign(poly, high):
            if high > MOST_REACH:
                raise Declined("it matters how two unbounded quantities compare")
            low, high = high, high * high
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if self.settled_sign(poly, middle) else (middle, high)
        return high


class Far(Symbol):
    """A polynomial that is not constant, over a region."""

    def __init__(self, poly: Poly, region: Orthant) -> None:
        self.poly, self.region = poly, region

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Far) and self.poly == other.poly and self.region == other.region

    def __hash__(self) -> int:
        return hash((tuple(self.poly.terms()), self.region))

    def sign(self) -> int:
        sign = self.region.settled_sign(self.poly, self.region.reach)
        if not sign:
            raise Widen(reach=self.region.reach_to_settle(self.poly))
        return sign

    def holds(self, relation: Relation) -> bool:
        return relation(self.sign(), 0)

    def opaque(self, operation: str) -> Value:
        raise Declined(f"it is used in `{operation}`, which gives no polynomial")

    def __add__(self, other: Value) -> Value:
        return self.region.number(self.poly + lift(other))

    def __mul__(self, other: Value) -> Value:
        product = self.poly * lift(other)
        if polynomials.degree(product) > MOST_DEGREE:
            raise Declined(f"it is raised to a power above {MOST_DEGREE}")
        return self.region.number(product)

    def __truediv__(self, other: Value) -> Value:
        if isinstance(other, Symbol):
            return self.opaque("/")
        return self.region.number(self.poly / constant(other))

    def __mod__(self, other: Value) -> Value:
        lattice = self.lattice()
        if isinstance(other, Symbol) or lattice is None:
            return self.opaque("%")
        first, strides = lattice
        finer = lcm(*(Fraction(stride, other).denominator for stride in strides))
        if finer > 1:
            raise Widen(period=self.region.period * finer)
        remainder = first % other
        return int(remainder) if remainder.denominator == 1 else remainder

    def lattice(self) -> tuple[Number, list[Number]] | None:
        """Each value is the first number plus whole multiples of the others, if that is known."""
        marks, period = self.region.marks, self.region.period
        if any(mark.remainder is None for mark in self.region.marks_in(self.poly)):
            return None
        whole = [(m.remainder or 0) + period * x for m, x in zip(marks, VARIABLES, strict=False)]
        poly = polynomials.substituted(self.poly, whole)
        return polynomials.constant_term(poly), [c for m, c in terms(poly) if m != CONSTANT]

    def classes(self, name: str, layout: Layout) -> Sequence[Value]:
        """What the variable `name` may be once it holds this: marks, then any near values."""
        if polynomials.degree(self.poly) > 1:
            raise Declined("it is multiplied by an unbounded amount from one roll to the next")
        if (name, 0) in layout.sides:
            return [CARRIED]
        if CARRIED in self.region.marks_in(self.poly):
            raise Widen(sides=[(name, 0)])
        sign = self.sign()
        if (name, sign) not in layout.sides:
            raise Widen(sides=[(name, sign)])
        corner = self.region.from_corner(self.poly, self.region.reach)
        nearest = sign * polynomials.constant_term(corner)
        lattice = self.lattice()
        if lattice is None or any(n.denominator > 1 for n in (lattice[0], *lattice[1])):
            if nearest < layout.reach:
                raise Declined("it takes infinitely many values within a bounded range")
            return [Mark(sign, None)]
        first, stride = int(lattice[0]), gcd(*map(int, lattice[1]))
        gap = gcd(stride, layout.period)
        marks = [Mark(sign, remainder) for remainder in range(first % gap, layout.period, gap)]
        sizes = range(ceil(nearest), layout.reach)
        if sizes.stop - sizes.start > MOST_LANDINGS:
            raise Declined("it can fall back too far to follow")
        return [*marks, *(sign * size for size in sizes if (sign * size - first) % stride == 0)]


def lift(value: Value) -> Poly:
    return value.poly if isinstance(value, Far) else constant(value)
