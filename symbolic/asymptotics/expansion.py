"""How a game's mean, variance and law behave as one of its parameters grows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial

import sympy
from sympy import Symbol

from symbolic.algebra.balls import Number
from symbolic.algebra.taylor_models import model
from symbolic.asymptotics.checking import checked
from symbolic.asymptotics.closed_forms import expand_closed_form
from symbolic.asymptotics.conditions import eventually
from symbolic.asymptotics.error_bounds import LinearModels, with_constant
from symbolic.asymptotics.limit_law import LimitLaw, limit_law
from symbolic.asymptotics.moments import Moments
from symbolic.asymptotics.scaling import LARGE, Scaled, has_moment, scale
from symbolic.asymptotics.series import Series
from symbolic.asymptotics.short_games import short_series
from symbolic.asymptotics.working import Working, expansion_chain
from symbolic.core.errors import Declined, NoAnswer
from symbolic.core.ir import Program, Value
from symbolic.engine.facts import Fact
from symbolic.engine.solved import Infinite
from symbolic.engine.witnesses import Survival
from symbolic.engine.working import MEAN, VARIANCE
from symbolic.equations.assumptions import Setting
from symbolic.methods.formulas import derive_formulas
from symbolic.methods.hazard.confirmation import confirmed_counter
from symbolic.methods.hazard.evaluation import Play
from symbolic.methods.hazard.specialise import admits, as_rational, play_at

BY_SCALING = "by the Euler-Maclaurin formula, on the scale of the rounds"
BY_CLOSED_FORM = "expanding the closed form"


@dataclass(frozen=True)
class Expansions:
    """`variance` is None if it is infinite or not found, and so is `law`; `notes` then say why.

    All hold as the size grows through the values that meet the `conditions`.
    """

    symbol: Symbol
    mean: Series
    variance: Series | None
    law: LimitLaw | None = None
    notes: tuple[str, ...] = ()
    guessed: bool = False
    conditions: tuple[sympy.Basic, ...] = ()


def expand_counter(
    program: Program, values: Mapping[str, Value], symbol: str, terms: int
) -> Expansions:
    """The first `terms` non-zero terms of the mean and the variance, and the limit law."""
    large = {**values, symbol: LARGE}
    counter = confirmed_counter(program, large, (symbol,))
    scaled, found = None, None
    reason = f"once {symbol} is large it is not a counter that stops by chance"
    lasting: tuple[sympy.Basic, ...] = ()
    if counter is not None:
        size = counter.setting.symbols[symbol]
        try:
            lasting = _lasting(counter.setting.conditions, size)
        except Declined as error:
            counter, reason = None, str(error)
    if counter is not None:
        try:
            scaled = scale(counter, size)
            found = _by_scaling(scaled, terms)
        except Declined as error:
            reason = str(error)
    if found is None and counter is not None:
        with suppress(Declined):
            found = _by_first_rounds(counter, size, terms)
    if found is None or any(s and s.is_open for s in (found.mean, found.variance)):
        with suppress(Declined):
            closed = _by_closed_form(program, large if counter else values, symbol, terms)
            found = closed if found is None else _completed(found, closed)
    if found is None:
        raise NoAnswer(
            f"the game has no expansion by these methods as {symbol} grows: {reason}, and its mean "
            "has no closed form in rational functions and harmonic numbers. No limit is fitted, "
            "since one need not exist",
            f"Try `solve` at several values of {symbol}.",
        )
    found = replace(found, conditions=tuple(dict.fromkeys((*lasting, *found.conditions))))
    return _with_law(found, scaled, reason)


def _lasting(conditions: Iterable[sympy.Basic], size: Symbol) -> tuple[sympy.Basic, ...]:
    """Those that are not shown to hold at all large sizes. One that fails at all is `Declined`."""
    truths = {condition: eventually(condition, size) for condition in conditions}
    for condition, truth in truths.items():
        if truth is False or (truth is None and not condition.xreplace({size: sympy.S(LARGE)})):
            raise Declined(f"what was found needs {condition}, which fails for large {size}")
    return tuple(condition for condition, truth in truths.items() if truth is None)


def _no_finite_mean(size: Symbol, conditions: tuple[sympy.Basic, ...]) -> Infinite:
    also = "".join(f" and {condition}" for condition in conditions)
    return Infinite(f"the game has no finite mean once {size} is large{also}")


def _completed(found: Expansions, closed: Expansions) -> Expansions:
    """Where the terms gave out, the closed form tells whether they are all that there is."""
    if closed.guessed:
        return found
    mean = closed.mean if found.mean.is_open else found.mean
    variance = closed.variance if found.variance and found.variance.is_open else None
    variance = variance or found.variance
    return replace(found, mean=mean, variance=variance, conditions=closed.conditions)


def _by_scaling(scaled: Scaled, terms: int) -> Expansions:
    if not scaled.stop.top:
        raise Declined("it never stops by chance")
    counter, size = scaled.counter, scaled.size
    if not has_moment(scaled, 1):
        raise _no_finite_mean(size, _lasting(counter.setting.conditions, size))
    found = _enough_terms(scaled, terms)

    conditions = counter.setting.conditions

    @cache
    def play(at: int) -> Play | None:
        return play_at(counter, {size: at}) if admits(conditions, {size: at}) else None

    linear, finished = LinearModels(counter, size), []
    kinds = ((Play.mean, linear.mean, MEAN), (Play.variance, linear.variance, VARIANCE))
    for series, (quantity, modelling, name) in zip(found, kinds, strict=False):
        truth = partial(_truth, play, quantity)
        series = checked(series, truth, int(scaled.power.q))
        series = with_constant(series, modelling, counter.setting.conditions, truth)
        finished.append(_explained(series, name, counter.setting, BY_SCALING))
    if len(finished) == 1:
        return Expansions(size, finished[0], None, notes=("The variance is infinite.",))
    return Expansions(size, finished[0], finished[1])


def _truth(
    play: Callable[[int], Play | None], quantity: Callable[[Play, int], Number], at: int, bits: int
) -> Number | None:
    game = play(at)
    return None if game is None else quantity(game, bits)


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


def _by_first_rounds(counter: Survival, size: Symbol, terms: int) -> Expansions:
    mean, variance = (
        _explained(series, name, counter.setting, "adding up the first rounds exactly")
        for series, name in zip(short_series(counter, size, terms), (MEAN, VARIANCE), strict=True)
    )
    return Expansions(size, mean, variance)


def _by_closed_form(
    program: Program, values: Mapping[str, Value], symbol: str, terms: int
) -> Expansions:
    try:
        derivation = derive_formulas(program, values, (symbol,))
    except NoAnswer as error:
        raise Declined(error.cause) from None
    setting, formulas = derivation.setting, derivation.facts
    size = setting.symbols[symbol]
    if "mean" not in formulas:
        raise Declined("the mean has no closed form")
    mean, where = _for_large(formulas["mean"], size)
    if mean.is_infinite:
        raise _no_finite_mean(size, where)

    def expanded(formula: Fact, name: sympy.FunctionClass) -> Series:
        expr, _ = _for_large(formula, size)
        series = expand_closed_form(expr, size, terms)
        smooth = (*formula.where, *(~condition for condition, _ in formula.exceptions))
        series = with_constant(
            series,
            lambda span, length: model(expr, size, span, length),
            smooth,
            partial(_closed_truth, expr, smooth, size),
        )
        return _explained(series, name, setting, BY_CLOSED_FORM)

    guessed = any(formulas[name].guessed for name in ("mean", "variance") if name in formulas)
    found = Expansions(
        size, expanded(formulas["mean"], MEAN), None, guessed=guessed, conditions=where
    )
    if "variance" not in formulas:
        return replace(found, notes=("The variance has no closed form to expand.",))
    try:
        variance, more = _for_large(formulas["variance"], size)
        both = replace(found, conditions=(*where, *more))
        if variance.is_infinite:
            return replace(both, notes=("The variance is infinite.",))
        return replace(both, variance=expanded(formulas["variance"], VARIANCE))
    except Declined as error:
        return replace(found, notes=(f"The variance is not expanded: {error}.",))


def _for_large(formula: Fact, size: Symbol) -> tuple[sympy.Expr, tuple[sympy.Basic, ...]]:
    """The case of the formula that large sizes take, and what they must still meet to take it."""
    needed = list(formula.where)
    for condition, value in formula.exceptions:
        truth = eventually(condition, size)
        if condition.xreplace({size: sympy.S(LARGE)}) if truth is None else truth:
            return sympy.S(value), _lasting([*needed, condition], size)
        needed.append(~condition)
    return sympy.S(formula.value), _lasting(needed, size)


def _closed_truth(
    expr: sympy.Expr, conditions: tuple[sympy.Basic, ...], size: Symbol, at: int, bits: int
) -> Number | None:
    point = {size: sympy.Integer(at)}
    value = expr.xreplace(point)
    holds = value.is_Rational and all(condition.xreplace(point) for condition in conditions)
    return as_rational(value) if holds else None


def _explained(series: Series, name: sympy.FunctionClass, setting: Setting, reason: str) -> Series:
    return replace(series, chains=expansion_chain(name(setting.payoff), series, reason))


def _with_law(found: Expansions, scaled: Scaled | None, reason: str) -> Expansions:
    if scaled is not None:
        try:
            law = limit_law(scaled)
            chains = Working(scaled, law).law_chains(found.mean, found.variance)
            return replace(found, law=replace(law, chains=chains))
        except Declined as error:
            reason = str(error)
    return replace(found, notes=(*found.notes, f"No limit law is given: {reason}."))
