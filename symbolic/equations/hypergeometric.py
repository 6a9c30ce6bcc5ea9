"""The solution of t(k + 1) = ratio(k)·t(k), such as the chance of lasting to round k, and its sums.

It is a product of rational factors, so a hypergeometric term. A polynomial times it
telescopes down to a few basic sums, and these are incomplete gamma functions if the factor is
linear, or the reciprocal of linear.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.polyhedra import signed_factors
from symbolic.algebra.rational_functions import tidy
from symbolic.algebra.sizes import cancel, expand
from symbolic.algebra.summation import geometric_parts, reduce_sum
from symbolic.core.errors import Declined
from symbolic.equations.assumptions import Setting

FEW_TERMS = 12
FEW_FACTORS = 3
LARGEST_FACTORIAL = 30
LARGEST_GAMMA = 2000


@dataclass(frozen=True)
class Telescoped:
    """Summed over the rounds, `weight * t` is `boundary` plus the sum of `remainder * t`.

    The antidifference is `certificate * t`. `value` has the basic sums left unevaluated.
    """

    term: HypergeometricTerm
    weight: Expr
    certificate: Expr
    remainder: Expr
    boundary: Expr
    value: Expr


@dataclass(frozen=True)
class HypergeometricTerm:
    """The term t with t(1) = 1 and t(k + 1) = ratio * t(k), for k up to `last`, or without end."""

    setting: Setting
    k: Symbol
    ratio: Expr
    last: Expr | None

    @property
    def end(self) -> Expr:
        return sympy.oo if self.last is None else self.last

    @cached_property
    def j(self) -> Symbol:
        return self.setting.index("j", "i")

    def product(self, k: Expr, factor: Expr | None = None) -> Expr:
        body = (self.ratio if factor is None else factor).subs(self.k, self.j)
        return sympy.Product(body, (self.j, 1, k - 1))

    @cached_property
    def factors(self) -> tuple[Expr, list[Expr], list[Expr], Expr]:
        """(c, tops, bottoms, rest), where ratio = c * rest * prod(k + top) / prod(k + bottom)."""
        constant, factors = signed_factors(self.ratio)
        tops: list[Expr] = []
        bottoms: list[Expr] = []
        rest = sympy.S.One
        for factor, power in factors:
            if not factor.has(self.k):
                constant *= factor**power
            elif sympy.degree(factor, self.k) == 1:
                slope, offset = sympy.Poly(factor, self.k).all_coeffs()
                constant *= slope**power
                (tops if power > 0 else bottoms).extend([tidy(offset / slope)] * abs(power))
            else:
                rest *= factor**power
        return constant, tops, bottoms, rest

    def at(self, k: Expr) -> Expr:
        """t(k) in closed form, for 1 <= k <= last."""
        k = sympy.S(k)
        if k.is_Integer and k <= FEW_TERMS + 1:
            return tidy(sympy.Mul(*(self.ratio.subs(self.k, i) for i in range(1, k))))
        constant, tops, bottoms, rest = self.factors
        tops, bottoms, closed = list(tops), list(bottoms), sympy.S.One
        for top in list(tops):
            near = (b for b in bottoms if (b - top).is_Integer and abs(b - top) <= FEW_TERMS)
            if (bottom := next(near, None)) is not None and self._rises(top):
                tops.remove(top)
                bottoms.remove(bottom)
                closed *= sympy.rf(1 + top, bottom - top) / sympy.rf(k + top, bottom - top)
        for offset, power in [(top, 1) for top in tops] + [(bottom, -1) for bottom in bottoms]:
            constant *= 1 if self._rises(offset) else -1
            closed *= self._run(offset, k) ** power
        closed = _cancel_factorials(closed, self.setting)
        if rest != 1:
            return closed * self.product(k, tidy(constant * rest))
        return closed * _power(tidy(constant), k - 1)

    def _rises(self, offset: Expr) -> bool:
        return bool(self.setting.at_witness(offset) > -1)

    def _run(self, offset: Expr, k: Expr) -> Expr:
        """The product of |j + offset| for j from 1 to k - 1."""
        facts, offset = self.setting.facts, expand(offset)
        whole = offset.is_integer and not (offset.is_number and abs(offset) > LARGEST_FACTORIAL)
        if self._rises(offset):
            if whole and facts.shows(offset):
                return sympy.factorial(offset + k - 1) / sympy.factorial(offset)
            return sympy.rf(offset + 1, k - 1)
        if whole and self.last is not None and facts.shows(-offset - self.last):
            return sympy.factorial(-offset - 1) / sympy.factorial(-offset - k)
        return sympy.ff(-offset - 1, k - 1)

    def parts(self, weight: Expr) -> list[tuple[HypergeometricTerm, Expr]]:
        """`weight * t` as a sum of polynomials, each times a term like t."""
        parts = geometric_parts(tidy(weight), self.k)
        if not all(factor.is_polynomial(self.k) for factor in parts.values()):
            raise Declined(f"no closed form is known for the mean of {weight}")
        return [(self.tilted(base), factor * base) for base, factor in parts.items()]

    def tilted(self, base: Expr) -> HypergeometricTerm:
        """The term base**(k - 1) * t."""
        return replace(self, ratio=tidy(self.ratio * base))

    def telescope(self, weight: Expr) -> Telescoped:
        """Sum a polynomial times t. An endless sum must be known to converge."""
        k = self.k
        certificate, remainder = reduce_sum(weight, self.ratio, k)
        boundary = certificate.subs(k, 1)
        if self.last is not None:
            beyond = tidy(certificate.subs(k, k + 1) * self.ratio)
            boundary -= tidy(beyond.subs(k, self.last)) * self.at(self.last)
        terms = sympy.Poly(remainder, k).terms()
        value = boundary + sum(tidy(factor) * self.basic(power) for (power,), factor in terms)
        return Telescoped(self, weight, certificate, remainder, tidy(boundary), value)

    def basic(self, power: int) -> Expr:
        return self.summed(self.k**power)

    def summed(self, weight: Expr) -> Expr:
        """The unevaluated sum. `Max` keeps sympy's `doit` from splitting a product into surds."""
        term = self.at(self.k).replace(
            sympy.Product, lambda factor, limits: sympy.Product(sympy.Max(0, factor), limits)
        )
        return sympy.Sum(sympy.powsimp(weight * term, combine="exp"), (self.k, 1, self.end))

    def closed(self, power: int) -> tuple[Expr, str] | None:
        """A basic sum in closed form, with the reason, if it has one."""
        constant, tops, bottoms, rest = self.factors
        numbers = (x for x in (constant, 1 / constant, *tops, *bottoms) if x.is_number)
        if rest != 1 or any(abs(x) > LARGEST_GAMMA for x in numbers):
            return None
        reciprocal = not tops and self.setting.facts.shows(constant)
        if power == 0 and len(tops + bottoms) == 1 and (tops or reciprocal):
            total = self._tail(sympy.S.One)
            if self.last is not None and (leaving := tidy(self.ratio.subs(self.k, self.last))) != 0:
                total -= leaving * self.at(self.last) * self._tail(self.last + 1)
            return total, "the incomplete gamma function obeys the same recurrence as the sum"
        if self.last is None:
            upper = [1, *(top + 1 for top in tops), *[2] * power]
            lower = [*(bottom + 1 for bottom in bottoms), *[1] * power]
            return sympy.hyper(upper, lower, constant), "this is a hypergeometric series"
        return None

    def _tail(self, k: Expr) -> Expr:
        """F(k), for an F with F(k) = 1 + ratio * F(k + 1): so t(k) * F(k) is an antidifference."""
        constant, tops, bottoms, _ = self.factors
        if tops:
            z, order = tidy(-1 / constant), expand(1 - tops[0] - k)
            if self.setting.facts.shows(z):
                return sympy.exp(z) * _power(z, 1 - order) * sympy.uppergamma(order, z)
            # The same function, which is complex here. Its real part obeys the recurrence too.
            return z * sympy.exp(z) * sympy.re(sympy.expint(1 - order, z), evaluate=False)
        z, order = constant, expand(bottoms[0] + k)
        return 1 + sympy.exp(z) * _power(z, 1 - order) * sympy.lowergamma(order, z)

    def margin(self, degree: int) -> Expr:
        """A number that is positive just if the sum of k**degree * t converges, with no end."""
        top, bottom = (sympy.Poly(part, self.k) for part in sympy.fraction(cancel(self.ratio)))
        if top.degree() != bottom.degree() or top.is_zero:
            return sympy.S(1 if top.degree() < bottom.degree() else -1)
        limit = tidy(top.LC() / bottom.LC())
        if limit != 1:
            return 1 - limit if self.setting.facts.shows(limit) else tidy(1 - limit**2)
        decay = (bottom - top).nth(top.degree() - 1) / top.LC() if top.degree() else 0
        return tidy(decay - degree - 1)


def _power(base: Expr, exponent: Expr) -> Expr:
    """`base**exponent`, with a reciprocal written as a negative power."""
    top, bottom = sympy.fraction(base)
    exponent = expand(exponent)
    if top == 1:
        base, exponent = bottom, expand(-exponent)
    if base.is_Pow and base.exp.is_Integer:  # Left to sympy, an even power would bring in `Abs`.
        base, exponent = base.base, expand(base.exp * exponent)
    return base**exponent


def _cancel_factorials(product: Expr, setting: Setting) -> Expr:
    """Write out each quotient of constant factorials that has only a few factors."""
    constant = [f for f in product.atoms(sympy.factorial) if setting.is_constant(f)]
    for low, high in permutations(sorted(constant, key=str), 2):
        gap, powers = high.args[0] - low.args[0], product.as_powers_dict()
        if gap.is_Integer and 0 < gap <= FEW_FACTORS and powers[low] * powers[high] < 0:
            product = product.xreplace({high: low * sympy.rf(low.args[0] + 1, gap)})
    return product


def close(expr: Expr, telescoped: list[Telescoped]) -> tuple[Expr, str]:
    """Put closed forms in place of the basic sums that have them, and give the reason."""
    reason = ""
    for part in telescoped:
        for (power,), factor in sympy.Poly(part.remainder, part.term.k).terms():
            if factor != 0 and (found := part.term.closed(power)):
                expr, reason = expr.xreplace({part.term.basic(power): found[0]}), found[1]
    return expr, reason
