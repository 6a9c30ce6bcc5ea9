"""The limit law from the limit of the Laplace transform, which a generating function gives."""

from dataclasses import replace

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.rational_functions import is_zero, tidy
from symbolic.asymptotics.law_shapes import Argued, argued
from symbolic.asymptotics.laws import LimitLaw, Spread, gamma_law, normal_law, poisson_law
from symbolic.asymptotics.signs import Signs
from symbolic.core.errors import Declined
from symbolic.engine.facts import Fact
from symbolic.engine.working import MEAN, chain
from symbolic.equations.assumptions import Setting

NEAR_ZERO = sympy.Rational(1, 97)


def of_transform(spread: Spread, deviation: Expr, pgf: Fact, setting: Setting) -> Argued:
    """Transforms that converge on any interval give the law: Mukherjea, Rao and Suen (2006)."""
    t, z, signs = Symbol(setting.unused("t"), positive=True), setting.mark, spread.signs
    near = replace(spread, signs=Signs({**signs.sample, t: NEAR_ZERO}, signs.known))
    mark = {z: sympy.exp(-t / deviation)}
    tests = [*pgf.where, *(~test for test, _ in pgf.exceptions)]
    if not all(near.holds(test.xreplace(mark)) for test in tests if test.has(z)):
        raise Declined("its generating function does not hold near 1")
    limit = near.limit(sympy.log(pgf.value.xreplace(mark)) + t * spread.mean / deviation)
    signs.conditions |= {test: None for test in near.signs.conditions if not test.has(t)}
    if limit.is_infinite or any(
        test.has(t) and test.free_symbols != {t} for test in near.signs.conditions
    ):
        raise Declined("its transform has no limit that is known")
    law = spread.fitted(_recognised(tidy(limit.diff(t)), t, Symbol(setting.argument.name), signs))
    standard = (setting.payoff - MEAN(setting.payoff)) / deviation
    lead = (
        f"Put {z} = exp(−{t}/σ) in the generating function, where σ is the deviation. In the limit"
    )
    step = chain(lead, MEAN(sympy.exp(-t * standard)), (sympy.exp(limit), "by expanding"))
    reason = "by the continuity theorem for Laplace transforms"
    return argued(law, setting, reason, step)._replace(assumed=[x for x in tests if not x.has(z)])


def _recognised(slope: Expr, t: Symbol, x: Symbol, signs: Signs) -> LimitLaw:
    """From the slope of the logarithm of the transform, for mean 0 and variance 1."""
    skewness = tidy(-slope.diff(t, 2).subs(t, 0))
    if is_zero(slope - t):
        return normal_law(x)
    if not skewness.has(sympy.zoo, sympy.nan) and signs.of(skewness) > 0:
        if is_zero(slope - t / (1 + skewness * t / 2)):
            return gamma_law(x, tidy(4 / skewness**2))
        if is_zero(sympy.expand(slope - (1 - sympy.exp(-skewness * t)) / skewness)):
            return poisson_law(x, tidy(1 / skewness**2))
    raise Declined("its transform tends to that of no normal, gamma or Poisson law")
