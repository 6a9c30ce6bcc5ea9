"""Polynomials in the unbounded variables of one state, which are numbered in the state's order."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement
from math import prod
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from symbolic.methods.tail.unknowns import Number

Poly = Any
"""A FLINT `fmpq_mpoly` of `RING`."""
Monomial = tuple[int, ...]

MOST_VARIABLES = 8
RING = fmpq_mpoly_ctx.get(("x", MOST_VARIABLES), "deglex")
VARIABLES: tuple[Poly, ...] = RING.gens()
ZERO: Poly = RING.constant(0)
ONE: Poly = RING.constant(1)
CONSTANT: Monomial = (0,) * MOST_VARIABLES


def constant(number: Number) -> Poly:
    return RING.constant(fmpq(number.numerator, number.denominator))


def terms(poly: Poly) -> Iterator[tuple[Monomial, Number]]:
    """Monomials with their coefficients, highest first."""
    for exponents, coefficient in poly.terms():
        yield tuple(map(int, exponents)), _number(coefficient)


def constant_term(poly: Poly) -> Number:
    return _number(poly[CONSTANT])


def growing_part(poly: Poly) -> Poly:
    return poly - poly[CONSTANT]


def degree(poly: Poly) -> int:
    return max(0, int(poly.total_degree()))


def substituted(poly: Poly, image: Sequence[Poly]) -> Poly:
    """Replace the first variables by `image`. The polynomial has no others."""
    return poly.compose(*image, *VARIABLES[len(image) :])


def from_terms(pairs: Iterable[tuple[Monomial, Number]]) -> Poly:
    return sum((constant(c) * power(VARIABLES, monomial) for monomial, c in pairs), ZERO)


def magnitude(poly: Poly) -> Poly:
    """A bound on the size of `poly`, in terms of the sizes of its variables."""
    return RING.from_dict({exponents: abs(c) for exponents, c in poly.terms()})


def power(image: Sequence[Poly], monomial: Monomial) -> Poly:
    return prod((base**k for base, k in zip(image, monomial, strict=False)), start=ONE)


@cache
def monomials(count: int, degrees: range) -> tuple[Monomial, ...]:
    """Those in the first `count` variables whose total degree is in `degrees`."""
    factors = (f for k in degrees for f in combinations_with_replacement(range(count), k))
    return tuple(tuple(map(chosen.count, range(MOST_VARIABLES))) for chosen in factors)


def _number(rational: Any) -> Number:
    top, bottom = int(rational.p), int(rational.q)
    return top if bottom == 1 else Fraction(top, bottom)
