"""Normal forms of rational functions, in which powers and special functions count as atoms.

FLINT does the greatest common divisors and the factoring, which in sympy can take minutes.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import sympy
from flint import fmpq, fmpq_mpoly_ctx
from sympy import Expr

from symbolic.algebra.sizes import charge, expand
from symbolic.core.budget import remembered, spend
from symbolic.core.errors import Declined

MOST_TERMS = 20_000
MOST_POWER = 2_000
MOST_EXPONENT = 100_000
NonZero = Callable[[Expr], bool]
Quotient = tuple[Any, Any]


def tidy(expr: Expr, nonzero: NonZero | None = None) -> Expr:
    """In lowest terms, factored. Powers of a base that `nonzero` vouches for are combined."""
    return _tidy(sympy.S(expr)) if nonzero is None else _Field(sympy.S(expr), nonzero).factored()


@remembered
def _tidy(expr: Expr) -> Expr:
    return expr if expr.is_Atom else _Field(expr).factored()


def gathered(expr: Expr, nonzero: NonZero | None = None) -> Expr:
    """Like `tidy`, but as a sum over the special functions and powers, if none is divided by."""
    return _Field(sympy.S(expr), nonzero).gathered()


def replaced(expr: Expr, changes: Mapping[Expr, Expr]) -> Expr:
    """`xreplace`, refused if it would work out a power too large to hold."""
    for power in charge(expr, 10).atoms(sympy.Pow):
        if power.exp.free_symbols:
            exponent = sympy.S(replaced(power.exp, changes))
            if exponent.is_number and abs(exponent) > MOST_EXPONENT:
                raise Declined(f"{power} is too large to work out")
    return sympy.S(expr.xreplace(changes))


def is_zero(expr: Expr) -> bool:
    plain = tidy(expr)
    return bool(plain == 0 or (not plain.is_rational_function() and expand(plain) == 0))


class _Field:
    """One expression as a quotient of polynomials in its atoms."""

    def __init__(self, expr: Expr, nonzero: NonZero | None = None) -> None:
        self.nonzero = nonzero
        self.atoms = sorted(self._atoms(charge(expr, 15)), key=sympy.default_sort_key)
        names = tuple(f"x{i}" for i in range(len(self.atoms) or 1))
        self.ring = fmpq_mpoly_ctx.get(names, "lex")
        self.one = self.ring.constant(1)
        self.generators = dict(zip(self.atoms, self.ring.gens(), strict=False))
        self.top, self.bottom = self._read(expr)

    def _parts(self, expr: Expr) -> list[tuple[Expr, int]] | None:
        """A power as a product of whole powers of simpler things, or None if it is an atom."""
        if not expr.is_Pow:
            return None
        if expr.exp.is_Integer:
            return [(expr.base, int(expr.exp))] if abs(expr.exp) <= MOST_POWER else None
        terms = expand(expr.exp).as_coefficients_dict()
        whole = all(times.is_Integer for times in terms.values())
        if whole and list(terms.values()) != [1] and self.nonzero and self.nonzero(expr.base):
            return [(expr.base**unit, int(times)) for unit, times in terms.items()]
        return None

    def _atoms(self, expr: Expr) -> set[Expr]:
        if expr.is_Rational:
            return set()
        if expr.is_Add or expr.is_Mul:
            return set().union(*map(self._atoms, expr.args))
        if (parts := self._parts(expr)) is None:
            return {expr}
        return set().union(*(self._atoms(base) for base, _ in parts))

    def _read(self, expr: Expr) -> Quotient:
        if expr.is_Rational:
            return self.one * fmpq(int(expr.p), int(expr.q)), self.one
        if expr in self.generators:
            return self.generators[expr], self.one
        top, bottom = self.one * (not expr.is_Add), self.one
        for base, power in self._parts(expr) or [(arg, 1) for arg in expr.args]:
            a, b = self._read(base)[:: 1 if power > 0 else -1]
            if b == 0:
                raise Declined("a formula divides by zero")
            if abs(power) * (len(a) + len(b) - 2) * len(self.atoms) > MOST_TERMS:
                raise Declined("a formula is too long")
            a, b = a ** abs(power), b ** abs(power)
            spend("algebra", (len(top) + len(bottom)) * (len(a) + len(b)) / 10)
            top, bottom = top * b + a * bottom if expr.is_Add else top * a, bottom * b
            common = top.gcd(bottom)
            top, bottom = top / common, bottom / common
            if len(top) + len(bottom) > MOST_TERMS:
                raise Declined("a formula is too long")
        return top, bottom

    def _written(self, poly: Any) -> Expr:
        spend("algebra", 60 * len(poly))
        return sympy.Add(*(_number(f) * self._monomial(powers) for powers, f in poly.terms()))

    def _monomial(self, powers: Any) -> Expr:
        return sympy.Mul(*(atom ** int(p) for atom, p in zip(self.atoms, powers, strict=False)))

    def _quotient(self, top: Any, bottom: Any) -> Expr:
        """Factored, with a leading minus sign taken into a factor that has one already."""
        if top == 0:
            return sympy.S.Zero
        degree = max(top.total_degree(), bottom.total_degree())
        spend("algebra", int(degree) * (len(top) + len(bottom)))
        common = top.gcd(bottom)
        (above, tops), (below, bottoms) = (top / common).factor(), (bottom / common).factor()
        number, factors = above / below, [*tops, *((f, -power) for f, power in bottoms)]
        turnable = (i for i, (f, p) in enumerate(factors) if p % 2 and min(f.coeffs()) < 0)
        if number < 0 and (place := next(turnable, None)) is not None:
            number, factors[place] = -number, (-factors[place][0], factors[place][1])
        return sympy.Mul(_number(number), *(self._written(f) ** int(p) for f, p in factors))

    def factored(self) -> Expr:
        return self._quotient(self.top, self.bottom)

    def gathered(self) -> Expr:
        special = [not atom.is_Symbol for atom in self.atoms]
        if not any(special) or len(below := self._grouped(self.bottom, special)) > 1:
            return self.factored()
        ((divisor, bottom),) = below.items()
        groups = self._grouped(self.top, special)
        terms = (self._quotient(top, bottom) * key / divisor for key, top in groups.items())
        return sympy.Add(*(sympy.powsimp(term, combine="exp") for term in terms))

    def _grouped(self, poly: Any, special: list[bool]) -> dict[Expr, Any]:
        """The polynomial's coefficients, for each product of special atoms."""
        groups: dict[Expr, Any] = {}
        for powers, factor in poly.terms():
            key = self._monomial(p * s for p, s in zip(powers, special, strict=True))
            rest = tuple(p * (not s) for p, s in zip(powers, special, strict=True))
            groups[key] = groups.get(key, 0) + self.ring.from_dict({rest: factor})
        return groups


def _number(value: Any) -> Expr:
    return sympy.Rational(int(value.p), int(value.q))
