"""The sum over all rounds of a weight times the chance of reaching the round.

This is where convergence is decided, and where a closed form's poles are noted.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import sympy
from sympy import Expr

from symbolic.algebra.polyhedra import Region, floors_hidden, signed_factors
from symbolic.algebra.rational_functions import tidy
from symbolic.algebra.sizes import cancel
from symbolic.core.errors import Declined
from symbolic.equations.hypergeometric import FEW_TERMS, HypergeometricTerm, Telescoped, close


@dataclass(frozen=True)
class Total:
    """`value` equals the unevaluated sum `raw`, unless `diverges` or `singular` is true.

    Where the sum diverges it is `infinity`. Where it is singular, `value` divides by zero.
    """

    raw: Expr
    value: Expr
    parts: tuple[Telescoped, ...] = ()
    diverges: sympy.Basic = sympy.false
    infinity: Expr = sympy.oo
    singular: sympy.Basic = sympy.false


def total(term: HypergeometricTerm, weight: Expr) -> Total:
    weight = tidy(weight)
    if weight == 0:
        return Total(weight, weight)
    raw = term.summed(weight)
    if term.end.is_Integer and (term.end <= FEW_TERMS or not raw.free_symbols):
        return Total(raw, _added_up(term, weight))
    try:
        parts = term.parts(weight)
    except Declined:
        if term.last is None and not _converges(term, weight):
            raise
        return Total(raw, raw)
    diverges, infinity = _divergence(parts) if term.last is None else (sympy.false, sympy.oo)
    if diverges is sympy.true:
        return Total(raw, infinity, (), diverges, infinity)
    summed = tuple(part.telescope(poly) for part, poly in parts)
    value = sympy.Add(*(part.value for part in summed))
    return Total(raw, value, summed, diverges, infinity, _singular(term, summed))


def _added_up(term: HypergeometricTerm, weight: Expr) -> Expr:
    value = sympy.S.Zero
    for k in range(int(term.end), 0, -1):
        later = term.ratio.subs(term.k, k) * value if value != 0 else 0
        value = weight.subs(term.k, k) + later
    return tidy(value)


def _converges(term: HypergeometricTerm, weight: Expr) -> bool:
    """A sufficient test, for a weight that grows no faster than a polynomial."""
    powers = weight.atoms(sympy.Pow)
    if any(power.exp.has(term.k) for power in powers):
        return False
    return term.setting.facts.shows(term.margin(_growth(weight, term.k)), strict=True)


def _growth(expr: Expr, k: sympy.Symbol) -> int:
    """A bound on the degree of growth in k."""
    if not expr.has(k):
        return 0
    if expr.is_rational_function(k):
        top, bottom = sympy.fraction(cancel(expr))
        return int(sympy.degree(top, k) - sympy.degree(bottom, k))
    if expr.is_Mul:
        return sum(_growth(factor, k) for factor in expr.args)
    if expr.is_Pow and expr.exp.is_Integer and expr.exp > 0:
        return _growth(expr.base, k) * int(expr.exp)
    if isinstance(expr, sympy.Piecewise):
        return max(_growth(case.expr, k) for case in expr.args)
    if isinstance(expr, sympy.Add | sympy.floor):
        return max(0, *(_growth(part, k) for part in expr.args))
    raise Declined(f"it is not known how fast {expr} grows")


def _divergence(parts: list[tuple[HypergeometricTerm, Expr]]) -> tuple[sympy.Basic, Expr]:
    """When the sum diverges, and to which infinity."""
    conditions, signs = [], set()
    for term, poly in parts:
        setting, k = term.setting, term.k
        margin = term.margin(sympy.degree(poly, k))
        outcomes = {true for _, true in setting.facts.split(margin, strict=True)}
        if False in outcomes:
            if not setting.facts.at_least(k, sympy.S.One).shows(term.ratio):
                raise Declined("the sum for the mean may swing ever wider")
            conditions.append(sympy.true if outcomes == {False} else margin <= 0)
            signs.add(setting.assume_sign(sympy.Poly(poly, k).LC()))
    if len(signs) > 1:
        parts = [max(parts, key=lambda part: part[0].setting.at_witness(-part[0].margin(0)))]
        if parts[0][0].setting.symbols:
            raise Declined("the sum for the mean has infinite parts of both signs")
        return _divergence(parts)
    return sympy.Or(*conditions), sympy.oo * (signs.pop() if signs else 1)


def _singular(term: HypergeometricTerm, summed: tuple[Telescoped, ...]) -> sympy.Basic:
    """When the closed form divides by zero although the sum converges."""
    regions = [term.setting.facts]
    for part in summed if term.last is None else ():
        margin = part.term.margin(sympy.degree(part.weight, term.k))
        regions = [r for whole in regions for r, true in whole.split(margin, strict=True) if true]
    steps = (e for part in summed for e in (part.certificate, part.remainder, part.term.ratio))
    factors = (pair for expr in steps for pair in signed_factors(expr)[1])
    divisors = [1 / factor for factor, power in factors if power < 0 and not factor.has(term.k)]
    closed = close(sympy.Add(*(part.value for part in summed)), list(summed))[0]
    return poles(sympy.Tuple(closed, *divisors), regions)


def poles(expr: sympy.Basic, regions: Sequence[Region]) -> sympy.Basic:
    """When, in these regions, a polynomial that is 0 may be raised to a negative power.

    It may hold floors. The terms of a sum are left out: they are those of the game, which has no
    such pole.
    """
    found: set[Expr] = set()
    walk = sympy.preorder_traversal(expr)
    for part in walk:
        if isinstance(part, sympy.Sum | sympy.Product):
            walk.skip()
        elif part.is_Pow and not all(region.shows(part.exp) for region in regions):
            found |= {factor for factor, _ in signed_factors(part.base)[1]}
    polynomials = (f for f in found if floors_hidden(f).is_polynomial())
    met = (f for f in polynomials if any(_vanishes(f, r) for r in regions))
    return sympy.Or(*(sympy.Eq(factor, 0) for factor in met))


def _vanishes(factor: Expr, region: Region) -> bool:
    return any(sign == 0 for _, sign in region.signs(factor))
