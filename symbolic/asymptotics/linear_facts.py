"""The bounds and limits that hold because a hazard rate is linear in the round, as facts."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import sympy
from sympy import Expr, Symbol

from symbolic.asymptotics.durations import POINT_MASS
from symbolic.asymptotics.limit_law import HazardLaw
from symbolic.asymptotics.linear_chance import LinearChance
from symbolic.core.errors import Declined
from symbolic.engine.approach import Approach
from symbolic.engine.facts import Fact
from symbolic.engine.translate import from_sympy
from symbolic.engine.witnesses import Survival
from symbolic.kernel.terms import ZERO, integer, real


@dataclass(frozen=True)
class LinearHazard:
    """For the tactic in prove/rayleigh."""

    survival: Survival
    line: LinearChance
    rule = "linear_chance"


def linear_facts(witness: Survival, law: HazardLaw) -> Iterator[Fact]:
    """The rates and limits, and then what the limit law says, in its own scale and letters."""
    line = line_of(witness)
    for name, claim in (*line.claims.items(), *_of_law(law, line)):
        yield Fact(name, claim, witness=LinearHazard(witness, line))


def line_of(witness: Survival) -> LinearChance:
    sizes = list(witness.setting.symbols.values())
    if len(sizes) != 1 or not sizes[0].is_integer:
        raise Declined("limits are proved as one whole parameter grows, with the others set")
    if len(witness.endings) != 1 or not (witness.regular or witness.endings[0].clipped):
        raise Declined("the game can be cut off before its chance of stopping reaches 1")
    return replace(
        linear_chance(witness.hazard, witness.payoff, witness.round, sizes[0]),
        clipped=not witness.regular,
        least=least_size(witness.setting.conditions, sizes[0]),
        x=real(witness.setting.argument.name),
    )


def _of_law(law: HazardLaw, line: LinearChance) -> Iterator[tuple[str, Approach]]:
    names = {line.size.data[0]: line.size, law.x.name: line.x}
    scale, spread = from_sympy(law.scale, names), law.centred or law
    yield "limit_mean", Approach("mean", line.size, scale, from_sympy(law.mean))
    square = from_sympy(law.scale**2, names)
    yield "limit_variance", Approach("variance", line.size, square, from_sympy(law.variance))
    if spread.name != POINT_MASS:
        scale, cdf, centre = (
            from_sympy(x, names) for x in (spread.scale, spread.cdf, spread.centre)
        )
        guards = () if spread.cdf.has(sympy.Piecewise) else (line.x >= 0,)
        claim = Approach("cdf", line.size, scale, cdf, guards, centre, line.x)
        yield "centred_cdf" if law.centred else "limit_cdf", claim


def linear_chance(hazard: Expr, payoff: Expr, k: Symbol, size: Symbol) -> LinearChance:
    """`Declined` says how the game differs from one that `prove.rayleigh` covers."""
    rise, step = (sympy.cancel(each.diff(k)) for each in (hazard, payoff))
    if rise == 0 or rise.has(k):
        raise Declined("the chance of stopping is not linear in the round")
    scale, offset = sympy.cancel(1 / rise), sympy.cancel(hazard.subs(k, 0) / rise)
    if not (offset.is_Rational and scale.is_polynomial(size) and scale.free_symbols == {size}):
        raise Declined(f"the chance of stopping is not ({k} + a number)/(a polynomial in {size})")
    slope, power = step.as_coeff_exponent(size)
    if step == 0 or not (slope.is_Rational and power.is_Integer):
        raise Declined("the payoff is not linear in the round")
    start = payoff.subs(k, 0)
    intercept = sympy.cancel(start / size**power)
    return LinearChance(
        integer(size.name),
        tuple(map(_fraction, sympy.Poly(scale, size).all_coeffs()[::-1])),
        _fraction(offset),
        _fraction(slope),
        _fraction(intercept) if intercept.is_Rational else Fraction(0),
        power=int(power),
        centre=ZERO
        if intercept.is_Rational
        else from_sympy(start, {size.name: integer(size.name)}),
    )


def _fraction(number: Expr) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def least_size(conditions: Iterable[sympy.Basic], size: Symbol) -> int:
    return max((_least(each, size) for each in conditions), default=1)


def _least(condition: sympy.Basic, size: Symbol) -> int:
    """The size from which a condition holds, if it is a lower bound."""
    if not isinstance(condition, sympy.Ge | sympy.Gt | sympy.Le | sympy.Lt):
        return 1
    constant, rest = sympy.expand(condition.gts - condition.lts).as_coeff_Add()
    if not ((slope := rest / size).is_Rational and slope > 0):
        return 1
    bound = _fraction(-constant / slope)
    return math.floor(bound) + 1 if condition.rel_op in "<>" else math.ceil(bound)
