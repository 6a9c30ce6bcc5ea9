"""Polynomials in the unbounded variables of one state, which are numbered in the state's order."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations_with_replacement
from math import prod

from flint import fmpq_mpoly_ctx

from symbolic.algebra.polynomials import Monomial, Poly, from_flint, to_flint
from symbolic.methods.tail.unknowns import Number

MOST_VARIABLES = 8
RING = fmpq_mpoly_ctx.get(("x", MOST_VARIABLES), "deglex")
VARIABLES: tuple[Poly, ...] = RING.gens()
ZERO: Poly = RING.constant(0)
ONE: Poly = RING.constant(1)
CONSTANT: Monomial = (0,) * MOST_VARIABLES


def constant(number: Number) -> Poly:
    return RING.constant(to_flint(number))


def constant_term(poly: Poly) -> Number:
    return from_flint(poly[CONSTANT])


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
