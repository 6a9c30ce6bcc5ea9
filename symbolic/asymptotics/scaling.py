"""The scale on which a game ends as a size n grows, read from its hazard rate.

With j = x n^a rounds played, a monomial j^i n^m has the size n^(a i + m). The scale is the least a
at which the chance, times n^a, no longer tends to 0.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

import sympy
from flint import fmpq, fmpq_poly
from sympy import Expr, Rational, Symbol

from symbolic.algebra.conversion import as_rational
from symbolic.algebra.power_series import PowerSeries
from symbolic.algebra.univariate import ROUND, Ratio
from symbolic.asymptotics.conditions import eventually
from symbolic.core.errors import Declined
from symbolic.engine.witnesses import Survival

LARGE = 720720**2 * 10**200
"""The size that picks which formulas apply: far above any constant, and with many divisors."""

Monomials = dict[tuple[int, int], fmpq]
"""A polynomial in the rounds played and the size, by the two powers."""


@dataclass(frozen=True)
class Quotient:
    """A rational function of the rounds played and the size."""

    top: Monomials
    bottom: Monomials

    @staticmethod
    def of(expr: Expr, witness: Survival, size: Symbol, what: str) -> Quotient:
        played = settled(sympy.S(expr), size).xreplace({witness.round: witness.round + 1})
        try:
            polys = [
                sympy.Poly(part, witness.round, size, domain="QQ")
                for part in sympy.fraction(sympy.cancel(played))
            ]
        except sympy.polys.polyerrors.BasePolynomialError:
            raise Declined(f"{what} is not a rational function of the round and {size}") from None
        return Quotient(*({m: as_rational(c) for m, c in poly.terms() if c} for poly in polys))

    def growth(self, power: Rational) -> Rational:
        """The power of n that gives its size after about n^power rounds. Zero counts as n^0."""
        return _growth(self.top, power) - _growth(self.bottom, power) if self.top else sympy.S.Zero

    def limit(self, power: Rational) -> Ratio:
        """Its limit after x n^power rounds, divided by that size, as a function of x."""
        return Ratio.of(*(_graded(part, power, 1).parts[0] for part in (self.top, self.bottom)))

    def graded(self, power: Rational, length: int, what: str) -> PowerSeries:
        """Its series after x n^power rounds, in e = n^(-1/q), where the power is p/q."""
        top, bottom = (_graded(part, power, length) for part in (self.top, self.bottom))
        if bottom.parts[0].degree() > 0:
            raise Declined(f"the denominator of {what} changes as much as the round does")
        return top * bottom.inverse()


@dataclass(frozen=True)
class Scaled:
    """A game that lasts about x n^power rounds, where x has the hazard rate `rate`.

    If the game's last round is on that scale, it comes after reach * n^power + overhang rounds.
    Otherwise `reach` is None. At power 0 the rounds stay discrete, and `rate` is their chance.
    """

    witness: Survival
    size: Symbol
    stop: Quotient
    payoff: Quotient
    power: Rational
    rate: Ratio
    reach: fmpq | None
    overhang: int

    @property
    def final(self) -> Quotient:
        return Quotient.of(self.witness.last_payoff, self.witness, self.size, "the last payoff")


def scale(witness: Survival, size: Symbol) -> Scaled:
    stop = Quotient.of(witness.hazard, witness, size, "the chance of stopping")
    payoff = Quotient.of(witness.payoff, witness, size, "the payoff")
    power = _balance(stop)
    reach, overhang = None, 0
    if witness.last is not None:
        length = length_growth(witness.last, size)
        if length == 0:
            raise Declined(f"the number of rounds does not grow with {size}")
        if power is None or length <= power:
            power = length
            reach, overhang = _end(settled(witness.last, size) - 1, size, power)
    if power is None:
        raise Declined("the chance of stopping is too small for the game to end on any scale")
    rate = stop.limit(power) if stop.growth(power) + power == 0 else Ratio.of(0)
    return Scaled(witness, size, stop, payoff, power, rate, reach, overhang)


def has_moment(scaled: Scaled, order: int) -> bool:
    """Whether the payoff has this moment at all large sizes: Gauss's test on the chance's tail."""
    if scaled.witness.last is not None:
        return True
    (top, above), (bottom, below) = (max(part) for part in (scaled.stop.top, scaled.stop.bottom))
    if top != bottom - 1:
        return top >= bottom
    if above != below:
        return above > below
    decay = scaled.stop.top[top, above] / scaled.stop.bottom[bottom, below]
    return bool(decay > order * max((i for i, _ in scaled.payoff.top), default=0))


def _balance(stop: Quotient) -> Rational | None:
    """The least power a >= 0 with a + growth(a) = 0. The growth is linear between these."""
    candidates = {
        Rational(below - above, top - bottom + 1)
        for (top, above), (bottom, below) in product(stop.top, stop.bottom)
        if top - bottom + 1
    }
    balanced = (a for a in candidates | {sympy.S.Zero} if a >= 0 and a + stop.growth(a) == 0)
    return min(balanced, default=None) if stop.top else None


def _growth(poly: Monomials, power: Rational) -> Rational:
    return max(power * i + m for i, m in poly)


def _graded(poly: Monomials, power: Rational, length: int) -> PowerSeries:
    orders = {(i, m): -int(power.p * i + power.q * m) for i, m in poly}
    low, parts = min(orders.values(), default=0), [0 * ROUND] * length
    for (i, m), order in orders.items():
        if order - low < length:
            parts[order - low] += fmpq_poly([poly[i, m]]) * ROUND**i
    return PowerSeries(low, parts)


def settled(expr: Expr, size: Symbol) -> Expr:
    """The expression for large sizes: each choice between cases is made as it is in the end."""

    def winner(choice: Expr) -> Expr:
        best = choice.args[0]
        for other in choice.args[1:]:
            gap, _ = _leading(other - best, size)
            best = other if bool(gap < 0) == isinstance(choice, sympy.Min) else best
        return best

    def decided(part: Expr) -> bool:
        return bool(part.is_Relational and part.free_symbols == {size})

    def truth(test: Expr) -> Expr:
        if (holds := eventually(test, size)) is None:
            raise Declined(f"it depends on whether {test}, which does not settle as {size} grows")
        return sympy.S(holds)

    expr = expr.replace(decided, truth)
    return expr.replace(
        lambda part: isinstance(part, sympy.Min | sympy.Max) and part.free_symbols == {size}, winner
    )


def _leading(expr: Expr, size: Symbol) -> tuple[Expr, Rational]:
    """The coefficient and the power of the largest term, with any rounding left out."""
    rounding = (sympy.floor, sympy.ceiling)
    smooth = expr.replace(lambda part: isinstance(part, rounding), lambda part: part.args[0])
    small = sympy.Dummy(positive=True)
    try:
        coefficient, power = smooth.xreplace({size: 1 / small}).leadterm(small)
    except (ValueError, NotImplementedError, sympy.PoleError):
        coefficient = power = sympy.nan
    if not (coefficient.is_number and power.is_Rational):
        raise Declined(f"the number of rounds does not grow like a power of {size}")
    return coefficient, -power


def length_growth(last: Expr, size: Symbol) -> Rational:
    return max(_leading(settled(sympy.S(last), size), size)[1], sympy.S.Zero)


def _end(rounds: Expr, size: Symbol, power: Rational) -> tuple[fmpq, int]:
    overhang, main = sympy.expand(rounds).as_coeff_Add()
    reach = main / size**power
    if not (reach.is_Rational and overhang.is_Integer):
        raise Declined(
            f"the game is often cut off, after {rounds} rounds, which is not a multiple of a power "
            f"of {size} plus a constant"
        )
    return as_rational(reach), int(overhang)
