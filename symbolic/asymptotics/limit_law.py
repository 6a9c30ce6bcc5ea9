"""The limit law of a payoff with a hazard rate, divided by its scale."""

from __future__ import annotations

from dataclasses import dataclass, replace

import sympy
from flint import fmpq_poly
from sympy import Expr, Piecewise, Rational, Symbol

from symbolic.algebra.conversion import as_sympy
from symbolic.algebra.univariate import ROUND
from symbolic.asymptotics.durations import POINT_MASS, Duration, duration
from symbolic.asymptotics.laws import LimitLaw
from symbolic.asymptotics.scaling import Quotient, Scaled, has_moment
from symbolic.core.errors import Declined


@dataclass(frozen=True, kw_only=True)
class HazardLaw(LimitLaw):
    """The law of `shape`, a polynomial, of the scaled number of rounds, or of `final` in a game
    that is cut off."""

    rounds: Duration
    shape: fmpq_poly
    final: Expr


def limit_law(scaled: Scaled) -> HazardLaw:
    law = _law(scaled, sympy.S.Zero)
    witness = scaled.witness
    if law.name != POINT_MASS or law.rounds.atom != 0 or not witness.payoff.has(witness.round):
        return law
    return replace(law, centred=_law(scaled, witness.payoff.subs(witness.round, 0)))


def _law(scaled: Scaled, centre: Expr) -> HazardLaw:
    rounds, witness, size = duration(scaled), scaled.witness, scaled.size
    payoff = Quotient.of(witness.payoff - centre, witness, size, "the payoff")
    shown = [payoff] * (rounds.atom != 1) + ([scaled.final] if rounds.atom != 0 else [])
    power = max((each.growth(scaled.power) for each in shown if each.top), default=sympy.S.Zero)
    shape = _limit(payoff, scaled, power) if rounds.atom != 1 else fmpq_poly([])
    final = as_sympy(_limit(scaled.final, scaled, power)[0]) if rounds.atom != 0 else sympy.S.Zero

    x = Symbol(witness.setting.argument.name)
    cdf, support = _cdf(rounds, shape, final, x)
    mean, square = (
        sympy.expand(rounds.mean_of(shape**order) + rounds.atom * final**order, power_exp=False)
        for order in (1, 2)
    )
    variance = (
        sympy.expand(square - mean**2, power_exp=False) if has_moment(scaled, 2) else sympy.oo
    )
    name = _name(rounds, shape, variance)
    parts = (name, size**power, x, cdf, support, mean, variance, centre)
    return HazardLaw(*parts, rounds=rounds, shape=shape, final=final)


def _limit(quotient: Quotient, scaled: Scaled, power: Rational) -> fmpq_poly:
    if quotient.growth(scaled.power) < power:
        return fmpq_poly([])
    limit = quotient.limit(scaled.power)
    if not limit.is_polynomial:
        raise Declined("the payoff is not a polynomial in the round")
    return limit.top


def _name(rounds: Duration, shape: fmpq_poly, variance: Expr) -> str:
    if variance == 0:
        return POINT_MASS
    if shape.degree() < 1:
        return "two-point"
    degree = shape.degree()
    multiple = shape[degree] > 0 and shape == shape[degree] * ROUND**degree
    if degree == 1:
        return rounds.name if multiple or rounds.discrete else f"affine {rounds.name}"
    if multiple and rounds.name in ("exponential", "Rayleigh", "Weibull"):
        return "exponential" if (rounds.name, degree) == ("Rayleigh", 2) else "Weibull"
    return f"transformed {rounds.name}"


def _cdf(
    rounds: Duration, shape: fmpq_poly, final: Expr, x: Symbol
) -> tuple[Expr, tuple[Expr, Expr]]:
    """The cdf, as one formula on the positive axis or else in pieces, and the ends of the law."""
    atom, first = rounds.atom, as_sympy(shape[0])
    cut_off = Piecewise((0, x < final), (atom, True))
    if shape.degree() < 1:
        ends = [first] * (atom != 1) + [final] * (atom != 0)
        cdf = Piecewise((0, x < first), (1 - atom, True)) + cut_off
        return cdf, (min(ends), max(ends))
    rising, time = shape.leading_coefficient() > 0, _inverse(shape, x)
    if rounds.end.is_finite:
        last = as_sympy(shape, rounds.end)
    else:
        last = sympy.oo if rising else -sympy.oo
    if rounds.discrete:
        time = sympy.floor(time) + 1 if rising else sympy.ceiling(time)
    inside = 1 - rounds.lasts(time) if rising else rounds.lasts(time) - atom
    low, high = (first, last) if rising else (last, first)
    if (low, high) == (0, sympy.oo):
        return inside, (low, high)
    if rising and (atom == 0 or final == high):
        return _pieces(x, low, inside, high, sympy.S.One), (low, high)
    ends = [low, high] + [final] * (atom != 0)
    cdf = _pieces(x, low, inside, high, 1 - atom) + cut_off
    return cdf, (min(ends), max(ends))


def _pieces(x: Symbol, low: Expr, inside: Expr, high: Expr, beyond: Expr) -> Expr:
    before = [(0, x < low)] if low.is_finite else []
    after = [(inside, x < high), (beyond, True)] if high.is_finite else [(inside, True)]
    return Piecewise(*before, *after)


def _inverse(shape: fmpq_poly, x: Symbol) -> Expr:
    """The t >= 0 at which shape(t) = x, for a shape of the form a + b (t + c)^p with c >= 0."""
    degree, lead = shape.degree(), shape.leading_coefficient()
    shift = shape[degree - 1] / (degree * lead) if degree > 1 else lead * 0
    rest = shape - lead * (ROUND + shift) ** degree
    if rest.degree() > 0 or shift < 0:
        raise Declined("the payoff is not a shifted power of the round, so its cdf is not found")
    return ((x - as_sympy(rest[0])) / as_sympy(lead)) ** Rational(1, degree) - as_sympy(shift)
