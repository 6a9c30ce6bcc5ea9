"""Sums of hypergeometric terms: closed by Gosper's algorithm, or held against a guess by
Zeilberger's, which finds a recurrence in the size that the sum must obey."""

from __future__ import annotations

from collections.abc import Iterator

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.gamma_terms import aligned, kinds, ratio
from symbolic.algebra.polyhedra import Region, signed_factors
from symbolic.algebra.rational_functions import tidy
from symbolic.algebra.summation import gosper_form, gosper_multiplier, reduce_sum

MOST_APART = 2
"""Terms at each end that may be left out of the telescoping, if it has a pole there."""


def telescoped(term: Expr, k: Symbol, low: Expr, high: Expr, region: Region) -> Expr | None:
    """The sum from `low` to `high`, which is not below it in the region, or None."""
    if term == 0:
        return term
    step = ratio(term, k)
    if step is None or (multiplier := gosper_multiplier(sympy.S.One, step, k)) is None:
        return None
    rest = aligned(multiplier * term)
    for apart in range(MOST_APART + 1):
        first, last = low + apart, high - apart
        if region.shows(last - first) and is_finite(
            rest, region.at_least(k, first).at_least(last, k)
        ):
            ends = (*range(apart), *(high - low - j for j in range(apart + 1)))
            singles = sympy.Add(*(term.xreplace({k: low + end}) for end in ends))
            return aligned(rest.xreplace({k: first}) - rest.xreplace({k: last}) + singles)
    return None


def is_finite(term: Expr, region: Region) -> bool:
    """Whether no polynomial that it is divided by may be 0, and no gamma function has a pole."""
    divisors = (x for x, times in signed_factors(term)[1] if times < 0 and x.is_polynomial())
    arguments = (each.args[0] for each in term.atoms(sympy.gamma))
    positive = all(region.shows(x, strict=True) for x in arguments)
    return positive and all(map(region.is_nonzero, divisors))


def always_zero_if_once(whole: Expr, n: Symbol, region: Region) -> bool:
    """Whether `whole` at n is a multiple of itself at n − 1, for every n of the region.

    It is linear in sums of hypergeometric terms. The multiple is the one by which the first of
    those telescopes.
    """
    sums, plain = list[sympy.Sum](), sympy.S.Zero
    for key, factor in kinds(whole).items():
        match [part for part in sympy.Mul.make_args(key) if part.has(sympy.Sum)]:
            case []:
                plain += key * factor
            case [sympy.Sum() as one]:
                sums.append(sympy.Sum(aligned(key / one * factor * one.function), *one.limits))
            case _:
                return False
    multiple = _multiple(sums[0].function, sums[0].variables[0], n) if sums else None
    if multiple is None or not is_finite(multiple, region):
        return False
    parts = [_left_over(each, n, multiple, region) for each in sums]
    rest = plain - multiple * plain.xreplace({n: n - 1})
    return (
        None not in parts
        and is_finite(aligned(plain), region)
        and aligned(sympy.Add(rest, *parts)) == 0
    )


def _multiple(term: Expr, k: Symbol, n: Symbol) -> Expr | None:
    """The ρ, free of k, for which t(n, k) − ρ·t(n − 1, k) has an antidifference in k."""
    if (earlier := ratio(term, n, -1)) is None:
        return None
    above, below = sympy.fraction(earlier)
    if (step := ratio(term / below, k)) is None:
        return None
    rest, poly = gosper_form(step, k)
    own, other = (reduce_sum(part * poly, rest, k)[1] for part in (below, above))
    return None if other == 0 or (found := tidy(own / other)).has(k) else found


def _left_over(whole: sympy.Sum, n: Symbol, multiple: Expr, region: Region) -> Expr | None:
    """The sum less the multiple of the one before, with no sum in it."""
    ((k, low, high),), term = whole.limits, whole.function
    earlier = term.xreplace({n: n - 1})
    sooner, shorter = (end - end.xreplace({n: n - 1}) for end in (low, high))
    if not (sooner.is_Integer and shorter.is_Integer):
        return None
    first, last = low - min(sooner, 0), high - max(shorter, 0)
    shared = telescoped(aligned(term - multiple * earlier), k, first, last, region)
    own = (term.xreplace({k: at}) for at in _outside(low, high, first, last))
    others = _outside(low - sooner, high - shorter, first, last)
    before = sympy.Add(*(earlier.xreplace({k: at}) for at in others))
    return None if shared is None else shared + sympy.Add(*own) - multiple * before


def _outside(low: Expr, high: Expr, first: Expr, last: Expr) -> Iterator[Expr]:
    yield from (low + j for j in range(first - low))
    yield from (high - j for j in range(high - last))
