"""Finite sums in closed form: of polynomials, of geometric terms, and of rational functions.

sympy's `summation` is not used. It can run for minutes, and it sums across poles.
"""

from functools import cache

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.gosper import reduce_sum
from symbolic.algebra.polyhedra import Region
from symbolic.algebra.sizes import cancel, charge, expand
from symbolic.core.errors import Declined

MOST_DEGREE = 40
_END = sympy.Dummy("end")


def closed_sum(term: Expr, k: Symbol, low: Expr, high: Expr, region: Region) -> Expr:
    """The sum of `term` for k from low to high, given that high >= low - 1 in the region."""
    if not term.has(k):
        return term * (high - low + 1)
    if term.is_polynomial(k):
        return _polynomial_sum(term, k, low, high)
    inside = region.at_least(k, low).at_least(high, k)
    return sympy.Add(
        *(
            _rational_sum(factor, k, low, high, inside)
            if base == 1
            else _geometric_sum(factor, base, k, low, high, region)
            for base, factor in geometric_parts(term, k).items()
        )
    )


def geometric_parts(expr: Expr, k: Symbol) -> dict[Expr, Expr]:
    """Write `expr` as a sum of `factor * base**k`, each factor rational in k: {base: factor}."""
    stand_ins, growth = {}, {}
    for power in expr.atoms(sympy.Pow):
        if power.exp.has(k):
            slope = expand(power.exp).coeff(k)
            offset = expand(power.exp - slope * k)
            if power.base.has(k) or offset.has(k):
                raise Declined(f"no closed form is known for a sum of {power}")
            dummy = sympy.Dummy()
            stand_ins[power], growth[dummy] = dummy * power.base**offset, power.base**slope
    plain = expr.xreplace(stand_ins)
    if not plain.is_rational_function(k) or not plain.is_polynomial(*growth or [_END]):
        raise Declined(f"no closed form is known for a sum of {expr}")
    if not growth:
        return {sympy.S.One: plain}
    parts: dict[Expr, Expr] = {}
    for powers, factor in sympy.Poly(charge(plain, 30, 100), *growth).terms():
        base = sympy.factor(sympy.Mul(*map(sympy.Pow, growth.values(), powers)))
        parts[base] = parts.get(base, 0) + factor
    return parts


@cache
def _power_sum(power: int) -> Expr:
    """Faulhaber's polynomial: the sum of k**power for k from 1 to `_END`."""
    if power > MOST_DEGREE:
        raise Declined("the polynomials are of too high a degree")
    top = sympy.bernoulli(power + 1, _END + 1) - sympy.bernoulli(power + 1, 1)
    return sympy.expand(top / (power + 1))


def _polynomial_sum(term: Expr, k: Symbol, low: Expr, high: Expr) -> Expr:
    outside, inside = term.as_independent(k, as_Add=False)
    upto = sympy.Add(
        *(f * _power_sum(power) for (power,), f in sympy.Poly(expand(inside), k).terms())
    )
    return outside * expand(upto.xreplace({_END: high}) - upto.xreplace({_END: low - 1}))


def _geometric_sum(
    factor: Expr, base: Expr, k: Symbol, low: Expr, high: Expr, region: Region
) -> Expr:
    if not factor.is_polynomial(k) or any(sign == 0 for _, sign in region.signs(base - 1)):
        raise Declined(f"no closed form is known for a sum of {factor * base**k}")
    tail = reduce_sum(factor, base, k)[0] * base**k
    return tail.subs(k, low) - tail.subs(k, high + 1)


def _rational_sum(term: Expr, k: Symbol, low: Expr, high: Expr, inside: Region) -> Expr:
    """By partial fractions, whose sums are differences of harmonic numbers."""
    total = sympy.S.Zero
    for part in sympy.Add.make_args(sympy.apart(charge(cancel(term), 1000, 1000), k)):
        if part.is_polynomial(k):
            total += _polynomial_sum(part, k, low, high)
            continue
        outside, pole = sympy.factor(part).as_independent(k, as_Add=False)
        base, power = pole.as_base_exp()
        if not base.is_polynomial(k) or sympy.degree(base, k) != 1:
            raise Declined(f"no closed form is known for a sum of {part}")
        slope = sympy.Poly(base, k).LC()
        distance = expand(base / slope)
        if inside.shows(distance, strict=True):
            near, far = distance.subs(k, low), distance.subs(k, high)
        elif inside.shows(-distance, strict=True):
            near, far, slope = -distance.subs(k, high), -distance.subs(k, low), -slope
        else:
            raise Declined(f"a sum of {part} may cross a pole")
        total += outside * slope**power * _harmonic_gap(near - 1, far, -power)
    return total


def _harmonic_gap(start: Expr, end: Expr, order: Expr) -> Expr:
    if any(x.is_number and x > 10_000 for x in (start, end)):
        raise Declined("a harmonic number is too large to write out")
    return sympy.harmonic(expand(end), order) - sympy.harmonic(expand(start), order)
