"""Hypergeometric terms in several symbols: rational functions times gamma functions and powers.

The powers are formal. Whoever builds a term sees to it that each gamma function has a positive
argument wherever the term is used.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import combinations_with_replacement

import sympy
from sympy import Expr, Symbol, gamma

from symbolic.algebra.exponentials import coefficients, formal, power, written
from symbolic.algebra.polyhedra import Region, signed_factors
from symbolic.algebra.rational_functions import tidy
from symbolic.core.errors import Declined

MOST_SHIFT = 40


def running_product(factor: Expr, k: Symbol, sample: Mapping[Expr, Expr]) -> Expr:
    """The product of a rational function over the indices from 0 to k − 1.

    Each factor is turned to be positive at the sample, with 0 for every other symbol.
    """
    steady, factors = signed_factors(tidy(factor))
    found = sympy.S.One
    for part, times in factors:
        at_first = dict.fromkeys(part.free_symbols, sympy.S.Zero) | dict(sample)
        if part.has(k) and part.xreplace(at_first) < 0:
            part, steady = -part, steady * (-1) ** abs(times)
        slope, first = part.diff(k), part.subs(k, 0)
        if slope == 0:
            steady *= part**times
        elif not slope.is_Rational:
            raise Declined("a chance has a factor that is not linear in the state")
        else:
            start, steady = first / slope, steady * abs(slope) ** times
            rising = gamma(start + k) / gamma(start)
            found *= (rising if slope > 0 else gamma(1 - start) / gamma(1 - start - k)) ** times
    return power(steady, k, sample) * found


def aligned(expr: Expr) -> Expr:
    """In lowest terms. Gamma functions a whole number apart are written in the lowest of them.

    Those in a sum stay, since the lowest in one range may have a pole in another.
    """
    sums = {whole: sympy.Dummy() for whole in expr.atoms(sympy.Sum)}
    expr = expr.xreplace(sums).replace(gamma, lambda x: gamma(sympy.expand(x)))
    found, changes = expr.atoms(gamma), {}
    for whole in found:
        gaps = (whole.args[0] - other.args[0] for other in found)
        changes[whole] = _lowered(whole.args[0], max(gap for gap in gaps if gap.is_Integer))
    return tidy(expr.xreplace(changes)).xreplace({name: whole for whole, name in sums.items()})


def _lowered(argument: Expr, by: int) -> Expr:
    if by > MOST_SHIFT:
        raise Declined("two factorials are too far apart")
    return gamma(argument - by) * sympy.Mul(*(argument - 1 - j for j in range(by)))


def ratio(term: Expr, k: Symbol, by: int = 1) -> Expr | None:
    """The term at k + `by` over that at k, if that is a rational function."""
    found = aligned(term.xreplace({k: k + by}) / term)
    return found if found.is_rational_function() else None


def kinds(expr: Expr) -> dict[Expr, Expr]:
    """The rational factor of each product of gamma functions, powers and sums."""
    found = coefficients(aligned(expr), lambda atom: not atom.is_Symbol)
    if found is None:
        raise Declined("a sum of factorials is divided by")
    return found


def from_binomials(expr: Expr, sample: Mapping[Expr, Expr]) -> Expr:
    expr = expr.replace(sympy.binomial, lambda n, k: gamma(n + 1) / gamma(k + 1) / gamma(n - k + 1))
    expr = expr.replace(sympy.RisingFactorial, lambda x, k: gamma(x + k) / gamma(x))
    return formal(expr.replace(sympy.factorial, lambda x: gamma(x + 1)), sample)


def with_factorials(expr: Expr, region: Region) -> Expr:
    """With real powers, binomial coefficients where they fit, and factorials elsewhere."""
    return sympy.Add(*(_shown(key * factor, region) for key, factor in kinds(expr).items()))


def _shown(term: Expr, region: Region) -> Expr:
    chosen = sympy.S.One
    while found := next(_binomials(term), None):
        top, first, second, sign = found
        whole = gamma(top) / (gamma(first) * gamma(second))
        term, shorter = aligned(term / whole**sign), min(first, second, key=sympy.count_ops)
        chosen *= sympy.binomial(top - 1, shorter - 1) ** sign
    whole_ones = {
        x: sympy.factorial(x.args[0] - 1) for x in term.atoms(gamma) if x.args[0].is_integer
    }
    return chosen * written(term, region).xreplace(whole_ones)


def _binomials(term: Expr) -> Iterator[tuple[Expr, Expr, Expr, int]]:
    """Three arguments, each at or above one in the term, that make a binomial coefficient."""
    powers = {x.args[0]: times for x, times in term.as_powers_dict().items() if x.func is gamma}
    whole = sorted((x for x in powers if x.is_integer), key=sympy.default_sort_key)
    for top in whole:
        sign = int(sympy.sign(powers[top]))
        others = [x for x in whole if powers[x] * sign < 0]
        for first, second in combinations_with_replacement(others, 2):
            short = top + 1 - first - second
            if short.is_Integer and (first != second or abs(powers[first]) > 1):
                more = max(short, 0)
                half = more // 2 if first == second else 0
                yield top + more - short, first + more - half, second + half, sign
