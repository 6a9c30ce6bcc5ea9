"""What sympy's work on an expression will cost, estimated from its shape and charged beforehand."""

from functools import lru_cache
from math import comb, prod
from typing import NamedTuple

import sympy
from sympy import Basic, Expr

from symbolic.core.budget import spend

HUGE = 10**15


class Size(NamedTuple):
    """Of an expression multiplied out as a polynomial in its atoms, an inverse being one."""

    nodes: int
    """In the tree as it is written."""
    terms: int
    degree: int
    atoms: frozenset[Basic]
    products: int
    """The terms that are formed on the way, inside the atoms too."""


@lru_cache(maxsize=1 << 16)
def size(expr: Basic) -> Size:
    """Upper bounds, found without multiplying anything out.

    >>> size(sympy.Add(*sympy.symbols("a b c")) ** 10).terms
    66
    """
    if expr.is_Rational:
        return Size(1, 1, 0, frozenset(), 0)
    parts = [size(arg) for arg in expr.args]
    nodes = min(HUGE, 1 + sum(part.nodes for part in parts))
    before = sum(part.products for part in parts)
    atoms = frozenset().union(*(part.atoms for part in parts))
    if expr.is_Add:
        terms, degree = sum(part.terms for part in parts), max(part.degree for part in parts)
        formed = terms
    elif expr.is_Mul:
        terms, degree = prod(part.terms for part in parts), sum(part.degree for part in parts)
        formed = min(terms, _monomials(len(atoms), degree) * max(part.terms for part in parts))
    elif expr.is_Pow and expr.exp.is_Integer:
        power = abs(int(expr.exp))
        formed = terms = _monomials(parts[0].terms - 1, power)
        degree = parts[0].degree * power
        if expr.exp < 0:
            return Size(nodes, 1, power, frozenset([expr.base]), min(HUGE, before + formed))
    else:
        return Size(nodes, 1, 1, frozenset([expr]), before)
    terms = min(terms, _monomials(len(atoms), degree))
    return Size(nodes, terms, degree, atoms, min(HUGE, before + formed))


def _monomials(variables: int, degree: int) -> int:
    """How many there are of at most this degree."""
    return HUGE if min(variables, degree) > 50 else min(HUGE, comb(variables + degree, variables))


def charge(expr: Expr, per_node: float = 0, per_product: float = 0) -> Expr:
    """The expression, once the work on it is paid for."""
    found = size(expr := sympy.S(expr))
    spend("algebra", per_node * found.nodes + per_product * found.products)
    return expr


def expand(expr: Expr, **hints: bool) -> Expr:
    return sympy.expand(charge(expr, 10, 40), **hints)


def cancel(expr: Expr) -> Expr:
    return sympy.cancel(_over_one_denominator(expr))


def factor(expr: Expr) -> Expr:
    return sympy.factor(_over_one_denominator(expr))


def _over_one_denominator(expr: Expr) -> Expr:
    """Pay for multiplying out a numerator and a denominator, and for a gcd of the two."""
    for part in charge(expr, 50).as_numer_denom():
        found = size(charge(part, 20, 100))
        spend("algebra", found.terms * found.degree * len(found.atoms) * 10)
    return expr
