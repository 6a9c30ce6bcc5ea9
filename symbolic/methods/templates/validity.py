"""Where the formulas of a template mean something, and grow slowly enough to be the moments."""

from __future__ import annotations

from collections.abc import Iterator

import sympy
from sympy import Expr

from symbolic.algebra.exponentials import plain
from symbolic.algebra.polyhedra import Region, floors_hidden, signed_factors
from symbolic.algebra.renewal import Visits
from symbolic.core.errors import Declined
from symbolic.equations.assumptions import Setting
from symbolic.equations.ranks import Termination
from symbolic.methods.templates.moments import Moments
from symbolic.methods.templates.sequences import denominators, is_sum_of_powers


def vanishing(moments: Moments, ending: Termination) -> list[Expr]:
    """The polynomials in the parameters that must not be 0, and are not yet known not to be."""
    flow, caveats = moments.flow, moments.solver.caveats
    setting, needed = flow.setting, [(divisor, Region()) for divisor in caveats.divisors]
    for pieces in moments.table.values():
        below = {f for piece in pieces for x in piece.amounts.values() for f in denominators(x)}
        if any(is_sum_of_powers(factor) and not caveats.is_regular(factor) for factor in below):
            raise Declined("a formula divides by a sum of powers that may be 0")
    for at, pieces in moments.written().items():
        for piece in pieces:
            region = flow.known(at) & piece.region
            for formula in piece.amounts.values():
                needed += [(base, region) for base in _divisors(formula, region)]
                if ending.reason == "drift":
                    _assume_slow(formula, region, setting)
    found = set()
    for divisor, region in needed:
        for factor in (f for f, times in signed_factors(plain(divisor))[1] if times > 0):
            if _has_powers(factor) or (region & setting.facts).is_nonzero(factor):
                continue
            if not setting.is_constant(factor):
                setting.exclude(region.equal(factor, sympy.S.Zero))
            else:
                found.add(-factor if factor.could_extract_minus_sign() else factor)
    return sorted(found, key=sympy.default_sort_key)


def _has_powers(factor: Expr) -> bool:
    return any(not each.exp.is_number for each in factor.atoms(sympy.Pow))


def _divisors(formula: Expr, region: Region) -> Iterator[Expr]:
    """A sum of powers among them is regular, or else the base of a power."""
    for each in formula.atoms(sympy.Pow):
        if not each.base.is_number and not region.shows(each.exp):
            if _has_powers(each.base) and not each.exp.is_number:
                raise Declined("a formula raises what may be 0 to a negative power")
            yield each.base


def _assume_slow(formula: Expr, region: Region, setting: Setting) -> None:
    """That it is a polynomial in the state, and in powers that are bounded.

    A renewal sum is the only solution of its equations, so its growth does not matter.
    """
    formula = formula.xreplace({each: sympy.Dummy() for each in formula.atoms(sympy.Sum, Visits)})
    powers = [p for p in formula.atoms(sympy.Pow) if not setting.is_constant(p.exp)]
    for base, exponent in (each.args for each in powers):
        least = sympy.Dummy(integer=True)
        bounds = region.equal(least, exponent).shadow([least, *setting.witness]).guards
        if not (setting.is_constant(base) and any(dict(g.terms).get(least, 0) > 0 for g in bounds)):
            raise Declined("the value grows exponentially in a loop that has no last round")
        for gap in (1 - base, 1 + base):
            if gap.is_number and gap < 0:
                raise Declined("the value grows exponentially in a loop that has no last round")
            if not gap.is_number:
                setting.assume(gap)
    rest = floors_hidden(formula.xreplace({each: sympy.Dummy() for each in powers}))
    names = formula.free_symbols - setting.witness.keys()
    if names and not rest.is_polynomial(*names):
        raise Declined("the value is no polynomial in a loop that has no last round")
