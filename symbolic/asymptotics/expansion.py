"""How a game's mean, variance and law behave as its one symbol grows.

The facts are `mean_series` and `variance_series`, whose values are `Series`, and `limit_law`. Each
holds as the size grows through the values that meet its conditions.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from types import MappingProxyType
from typing import cast

import sympy
from sympy import Symbol

from symbolic.algebra.conditions import needed
from symbolic.algebra.polyhedra import Region
from symbolic.asymptotics.checking import checked
from symbolic.asymptotics.closed_forms import expand_closed_form
from symbolic.asymptotics.conditions import eventually
from symbolic.asymptotics.error_bounds import LinearModels, Truth, with_constant
from symbolic.asymptotics.limit_law import limit_law
from symbolic.asymptotics.moments import Moments
from symbolic.asymptotics.scaling import LARGE, Scaled, has_moment, scale
from symbolic.asymptotics.series import Series
from symbolic.asymptotics.short_games import short_series
from symbolic.asymptotics.signs import Signs
from symbolic.asymptotics.working import Working, expansion_chain
from symbolic.core.errors import Declined
from symbolic.engine.facts import Answer, Fact
from symbolic.engine.solved import Infinite
from symbolic.engine.witnesses import Survival
from symbolic.engine.working import MEAN, VARIANCE
from symbolic.equations.assumptions import Setting

BY_SCALING = "by the Euler-Maclaurin formula, on the scale of the rounds"
BY_FIRST_ROUNDS = "adding up the first rounds exactly"
BY_CLOSED_FORM = "expanding the closed form"
INFINITE_VARIANCE = "The variance is infinite."
MOMENTS = {"mean": MEAN, "variance": VARIANCE}
Conditions = tuple[sympy.Basic, ...]
Sample = Mapping[sympy.Expr, sympy.Expr]
NONE: Sample = MappingProxyType({})


def survival_of(found: Answer) -> tuple[Survival, Symbol]:
    """The witness of a hazard rate, and the size."""
    (size,) = found.setting.symbols.values()
    return cast(Survival, found.witness), size


def on_scale(hazard: Answer, terms: int, truths: Sequence[Truth]) -> Answer:
    """From a hazard rate. `truths` enclose the mean and the variance, to check the series."""
    (witness, size), where = survival_of(hazard), hazard.facts["hazard"].where
    scaled, conditions = scale(witness, size), hazard.setting.conditions
    if not scaled.stop.top:
        raise Declined("it never stops by chance")
    if not has_moment(scaled, 1):
        raise _no_finite_mean(size, where)
    linear, root = LinearModels(witness, size), int(scaled.power.q)
    kinds = zip(_enough_terms(scaled, terms), (linear.mean, linear.variance), truths, strict=False)
    found = []
    for series, modelling, truth in kinds:
        found.append(checked(series, truth, root))
        if hazard.asked.bounds:
            found[-1] = with_constant(found[-1], modelling, conditions, truth)
    notes = (INFINITE_VARIANCE,) if len(found) == 1 else ()
    return replace(_of_hazard(hazard, found, BY_SCALING), notes=notes)


def of_first_rounds(hazard: Answer, terms: int) -> Answer:
    return _of_hazard(hazard, short_series(*survival_of(hazard), terms), BY_FIRST_ROUNDS)


def of_closed_forms(formulas: Answer, terms: int) -> Answer:
    """From the facts `mean` and `variance`, whichever method found them. The first symbol grows."""
    setting = formulas.setting
    size = size_of(setting)
    if "mean" not in formulas.facts:
        raise Declined("the mean has no closed form")

    def expanded(moment: str) -> Fact:
        formula, signs = formulas.facts[moment], signs_of(setting)
        expr, where = for_large(formula, setting)
        if expr.is_infinite:
            raise _no_finite_mean(size, where)
        taken = next((c for c, value in formula.exceptions if value == expr), sympy.true)
        others = takewhile(taken.__ne__, (condition for condition, _ in formula.exceptions))
        smooth = (*formula.where, taken, *(~condition for condition in others))
        series = expand_closed_form(expr, size, terms, signs, smooth)
        fact = _fact(moment, series, with_signs(where, signs), setting, BY_CLOSED_FORM)
        return replace(fact, guessed=formula.guessed)

    facts, notes = [expanded("mean")], []
    try:
        if "variance" not in formulas.facts:
            notes.append("The variance has no closed form to expand.")
        elif (variance := for_large(formulas.facts["variance"], setting))[0].is_infinite:
            provided = " and ".join(map(str, variance[1]))
            notes.append(
                f"The variance is infinite if {provided}." if provided else INFINITE_VARIANCE
            )
        else:
            facts.append(expanded("variance"))
    except Declined as error:
        notes.append(f"The variance is not expanded: {error}.")
    return replace(Answer.of(setting, BY_CLOSED_FORM, facts), notes=tuple(notes))


def hazard_law(found: Answer) -> Fact:
    """The limit law, for expansions that have a hazard rate for a witness."""
    if not isinstance(found.witness, Survival):
        raise Declined(next(iter(found.declined.values()), "no hazard rate is known"))
    witness, size = survival_of(found)
    mean, variance = found.facts["mean_series"], found.facts.get("variance_series")
    scaled = scale(witness, size)
    law = limit_law(scaled)
    working = Working(scaled, law).law_chains(mean.value, variance.value if variance else None)
    where = lasting(witness.setting.conditions, size)
    return Fact("limit_law", law, where, "the limit law", working, witness=witness)


def _of_hazard(hazard: Answer, moments: Sequence[Series], reason: str) -> Answer:
    rate = hazard.facts["hazard"]
    facts = (
        replace(_fact(moment, series, rate.where, hazard.setting, reason), witness=rate.witness)
        for moment, series in zip(MOMENTS, moments, strict=False)
    )
    return Answer.of(hazard.setting, reason, facts)


def _fact(moment: str, series: Series, where: Conditions, setting: Setting, reason: str) -> Fact:
    working = expansion_chain(MOMENTS[moment](setting.payoff), series, reason)
    return Fact(f"{moment}_series", series, where, f"the expansion of the {moment}", working)


def lasting(conditions: Iterable[sympy.Basic], size: Symbol, sample: Sample = NONE) -> Conditions:
    """Those that are not shown to hold at all large sizes. One that fails at all is `Declined`."""
    truths = {condition: _in_the_end(condition, size, sample) for condition in conditions}
    for condition, (truth, _) in truths.items():
        if not truth:
            raise Declined(f"what was found needs {condition}, which fails for large {size}")
    return tuple(condition for condition, (_, is_sure) in truths.items() if not is_sure)


def _in_the_end(condition: sympy.Basic, size: Symbol, sample: Sample) -> tuple[bool, bool]:
    """Its truth at one large size and the sample, and whether it is the same at all large sizes."""
    if (truth := eventually(condition, size)) is not None:
        return truth, True
    return bool(condition.xreplace({**sample, size: sympy.S(LARGE)})), False


def _no_finite_mean(size: Symbol, conditions: Conditions) -> Infinite:
    also = "".join(f" and {condition}" for condition in conditions)
    return Infinite(f"the game has no finite mean once {size} is large{also}")


def _enough_terms(scaled: Scaled, terms: int) -> list[Series]:
    """The mean, and the variance if it is finite. The series are lengthened while terms vanish."""
    length = terms + 2
    most = (2 * terms + 8) * int(max(scaled.power.p, scaled.power.q))
    while True:
        moments = Moments(scaled, length)
        truncated = [moments.mean]
        if has_moment(scaled, 2):
            truncated.append(moments.variance)
        found = [moments.first(each, terms) for each in truncated]
        if length >= most or all(series.omitted is not None for series in found):
            return found
        length = min(most, length * 3 // 2 + 2)


def size_of(setting: Setting) -> Symbol:
    return next(iter(setting.symbols.values()))


def signs_of(setting: Setting) -> Signs:
    """For the symbols that do not grow."""
    size = size_of(setting)
    sample = {name: value for name, value in setting.witness.items() if name != size}
    return Signs(sample, Region(tuple(g for g in setting.facts.guards if not g.expr.has(size))))


def with_signs(where: Conditions, signs: Signs) -> Conditions:
    return needed((*where, *signs.conditions)) if signs.conditions else where


def for_large(formula: Fact, setting: Setting) -> tuple[sympy.Expr, Conditions]:
    """The case of the formula that large sizes take, and what they must still meet to take it."""
    where, size, signs = list(formula.where), size_of(setting), signs_of(setting)
    for condition, value in formula.exceptions:
        if _in_the_end(condition, size, signs.sample)[0]:
            return sympy.S(value), lasting([*where, condition], size, signs.sample)
        where.append(~condition)
    return sympy.S(formula.value), lasting(where, size, signs.sample)
