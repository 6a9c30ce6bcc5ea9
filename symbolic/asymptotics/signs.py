"""The signs of constants, and of formulas in the symbols that do not grow."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import sympy
from flint import arb
from sympy import Expr

from symbolic.algebra.ball_arithmetic import Undefined
from symbolic.algebra.balls import precision
from symbolic.algebra.conversion import as_rational
from symbolic.algebra.evaluation import enclose
from symbolic.algebra.exponentials import rationalised
from symbolic.algebra.polyhedra import Region, signed_factors
from symbolic.algebra.rational_functions import tidy
from symbolic.core.errors import Declined

PRECISIONS = (128, 4096, 32768)


def normal(constant: Expr) -> Expr:
    """A form in which a coefficient that vanishes identically is most often 0."""
    if constant.is_Rational:
        return constant
    surds = (
        each for each in constant.atoms(sympy.Pow) if each.exp.is_negative and each.base.is_Add
    )
    if any(surds):
        return rationalised(constant)
    return tidy(constant) if constant.free_symbols else sympy.expand(constant, power_exp=False)


@dataclass
class Signs:
    """A formula is given the sign that it has at the `sample`, on a condition that is noted.

    No condition is needed for a sign that follows from what is `known`.
    """

    sample: Mapping[Expr, Expr] = field(default_factory=dict)
    known: Region = field(default_factory=Region)
    conditions: dict[sympy.Basic, None] = field(default_factory=dict)

    def of(self, value: Expr) -> int:
        if value.is_Rational:
            return int(sympy.sign(value))
        if not value.free_symbols <= self.sample.keys():
            raise Declined("a sign depends on a rounding, or on a symbol that has no sample")
        sign = self.at_sample(value)
        for factor, _ in signed_factors(tidy(value))[1] if sign and value.free_symbols else ():
            base = factor.base if factor.is_Pow else factor
            signed = base * self.at_sample(base)
            if not (signed.is_positive or self.known.shows(signed, strict=True)):
                self.conditions[signed > 0] = None
        return sign

    def raised(self, value: Expr, exponent: sympy.Rational) -> Expr:
        """A root of a positive formula is taken factor by factor, so that it holds no `Abs`."""
        if exponent.is_Integer or not value.free_symbols or value.free_symbols - self.sample.keys():
            return normal(value**exponent)
        number, factors = signed_factors(tidy(value))
        roots = ((self.of(factor) * factor) ** (times * exponent) for factor, times in factors)
        return normal(abs(number) ** exponent * sympy.Mul(*roots))

    def at_sample(self, value: Expr) -> int:
        """It is 0 only if the formula vanishes everywhere."""
        for bits in PRECISIONS:
            with precision(bits):
                ball = self.enclosed(value)
            if ball > 0 or ball < 0:
                return 1 if ball > 0 else -1
            if bits == PRECISIONS[0] and _vanishes(value):
                return 0
        raise Declined(f"the sign of {value} is not decided")

    def enclosed(self, value: Expr) -> arb:
        try:
            return enclose(value, {name: as_rational(x) for name, x in self.sample.items()})
        except Undefined:
            raise Declined(f"{value} has no value at the sample") from None


def _vanishes(value: Expr) -> bool:
    if normal(sympy.expand_log(sympy.expand_func(value), factor=True)) == 0:
        return True
    x = sympy.Dummy()
    return bool(value.is_number and value.is_algebraic and sympy.minimal_polynomial(value, x) == x)
