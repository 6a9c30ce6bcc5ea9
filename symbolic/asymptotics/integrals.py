"""Integrals of polynomials against exp(-R(x)), for a polynomial R with R(0) = 0."""

from dataclasses import dataclass
from functools import cached_property

import sympy
from flint import fmpq, fmpq_poly
from sympy import Expr, Rational

from symbolic.algebra.conversion import as_sympy


@dataclass(frozen=True)
class Weighting:
    """The weight exp(-exponent(x)), from 0 to `end`, or to infinity if that is None."""

    exponent: fmpq_poly
    end: fmpq | None

    @cached_property
    def at_end(self) -> Expr:
        return sympy.S.Zero if self.end is None else sympy.exp(-as_sympy(self.exponent(self.end)))

    def integral(self, poly: fmpq_poly) -> Expr:
        """By parts, every integral comes down to those of the powers below the degree of R'."""
        if self.exponent.is_zero():
            return as_sympy(poly.integral()(self.end))
        rate, potential, rest = self.exponent.derivative(), fmpq_poly([]), fmpq_poly([])
        while not poly.is_zero():
            quotient, remainder = divmod(poly, rate)
            potential, rest, poly = potential + quotient, rest + remainder, quotient.derivative()
        ends = as_sympy(potential[0])
        if self.end is not None:
            ends -= as_sympy(potential(self.end)) * self.at_end
        return ends + sum(as_sympy(c) * b for c, b in zip(rest.coeffs(), self.basis, strict=False))

    @cached_property
    def basis(self) -> list[Expr]:
        return [self.of_power(power) for power in range(self.exponent.degree() - 1)]

    @property
    def is_pure_power(self) -> bool:
        return sum(c != 0 for c in self.exponent.coeffs()) == 1

    def of_power(self, power: int) -> Expr:
        """The integral of x^power: a gamma function, an error function, or else as it stands."""
        degree, lead = self.exponent.degree(), as_sympy(self.exponent.leading_coefficient())
        end = sympy.oo if self.end is None else as_sympy(self.end)
        if self.is_pure_power:
            shape = Rational(power + 1, degree)
            gamma = (
                sympy.gamma(shape)
                if self.end is None
                else sympy.lowergamma(shape, lead * end**degree)
            )
            return gamma / (degree * lead**shape)
        if degree == 2 and power == 0:
            root = sympy.sqrt(abs(lead))
            start = as_sympy(self.exponent[1]) / (2 * lead) * root
            if lead > 0:
                area = sympy.exp(start**2) * (sympy.erfc(start) - sympy.erfc(start + root * end))
            else:
                area = sympy.exp(-(start**2)) * (sympy.erfi(start + root * end) - sympy.erfi(start))
            return sympy.sqrt(sympy.pi) * area / (2 * root)
        t = sympy.Symbol("t")
        return sympy.Integral(t**power * sympy.exp(-as_sympy(self.exponent, t)), (t, 0, end))
