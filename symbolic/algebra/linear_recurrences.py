"""The solutions of u(k) = Σ c(s)·u(k + s) + f(k), where the coefficients are free of k."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import combinations, count
from math import comb

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.polyhedra import signed_factors
from symbolic.algebra.rational_functions import is_zero, tidy
from symbolic.algebra.sizes import charge, expand
from symbolic.algebra.summation import geometric_parts
from symbolic.core.errors import Declined, InternalError


class LinearRecurrence:
    """Solutions hold a symbol for each characteristic root but 1, until they are `written`.

    The first and the last coefficient must not vanish. `divisors` gathers what else must not.
    """

    def __init__(self, coefficients: Mapping[int, Expr], k: Symbol) -> None:
        self.coefficients, self.k = coefficients, k
        z = sympy.Dummy()
        characteristic = 1 - sympy.Add(*(c * z**shift for shift, c in coefficients.items()))
        factors = signed_factors(tidy(characteristic))[1]
        self.roots: dict[Expr, int] = {}
        for factor, times in (pair for pair in factors if pair[0].has(z) and pair[0] != z):
            self.roots |= dict.fromkeys(_roots(factor, z), times)
        self.powers = {sympy.Dummy(positive=True): root for root in self.roots if root != 1}
        self.divisors = {a - b for a, b in combinations(self.roots, 2)}

    @property
    def has_surds(self) -> bool:
        return any(not power.exp.is_Integer for r in self.roots for power in r.atoms(sympy.Pow))

    def is_root(self, base: Expr) -> bool:
        return base in self.powers

    def basis(self) -> list[Expr]:
        """Independent solutions with no forcing, as many as the order."""
        named = {root: name for name, root in self.powers.items()}
        return [
            self.k**degree * named.get(root, root) ** self.k
            for root, times in self.roots.items()
            for degree in range(times)
        ]

    def particular(self, forcing: Expr) -> Expr:
        """One solution, for a forcing that is a sum of polynomials times powers."""
        parts = geometric_parts(forcing, self.k).items()
        return sympy.Add(*(self._matching(poly, base) * base**self.k for base, poly in parts))

    def _matching(self, poly: Expr, base: Expr) -> Expr:
        """Undetermined coefficients, from the highest down."""
        if not poly.is_polynomial(self.k):
            raise Declined("what a round earns is not a polynomial in the state")
        if (poly := expand(poly)) == 0:
            return poly
        wanted = [poly.coeff(self.k, power) for power in range(sympy.degree(poly, self.k) + 1)]
        resonance = next(i for i in count() if self._moment(base, i) != 0)
        self.divisors.add(leading := self._moment(base, resonance))
        found = sympy.S.Zero
        for degree in reversed(range(len(wanted))):
            power = degree + resonance
            factor = tidy(wanted[degree] / (comb(power, resonance) * leading))
            for lower in range(degree):
                wanted[lower] -= factor * comb(power, lower) * self._moment(base, power - lower)
            found += factor * self.k**power
        return found

    def _moment(self, base: Expr, order: int) -> Expr:
        """The operator takes k**e·base**k to Σ C(e, i)·moment(i)·k**(e − i)·base**k."""
        base = base.xreplace(self.powers)
        terms = (c * base**shift * shift**order for shift, c in self.coefficients.items())
        return tidy(int(order == 0) - sympy.Add(*terms))

    def written(self, expr: Expr) -> Expr:
        """With the roots put back. Symbolic powers stay powers, of a base with no 1 on top."""
        turned = {
            name: 1 / name for name, root in self.powers.items() if abs(sympy.numer(root)) == 1
        }
        bases = {
            name: tidy(1 / root) if name in turned else root for name, root in self.powers.items()
        }
        return tidy(tidy(expr.xreplace(turned), self.is_root).xreplace(bases))


def _roots(factor: Expr, z: Symbol) -> list[Expr]:
    """Of an irreducible polynomial. sympy proposes them, and each is checked by substitution."""
    poly = sympy.Poly(charge(factor, 100, 100), z)
    surds = poly.degree() == 2 and poly.domain.is_Numerical and poly.discriminant() > 0
    if poly.degree() > 1 and not surds:
        raise Declined("the characteristic roots are neither rational nor real quadratic numbers")
    roots = list(map(tidy, sympy.roots(poly)))
    if len(roots) != poly.degree() or not all(is_zero(factor.subs(z, root)) for root in roots):
        raise InternalError(f"{roots} are not the roots of {factor}")
    return roots
