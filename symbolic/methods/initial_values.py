"""Stretching a formula in one size down to the smallest sizes, which a method may have left out."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cache

import sympy
from sympy import Expr

from symbolic.core.errors import DiceproofError
from symbolic.engine.facts import Answer, Fact
from symbolic.methods.checking import Trial

MOST_SIZES = 12


def widened(derivation: Answer) -> Answer:
    """Each smaller size is solved exactly, and becomes an exception if the formula misses it."""
    witness = derivation.setting.witness
    if [symbol.is_integer for symbol in witness] != [True]:
        return derivation
    (n,) = witness
    trials = cache(lambda size: Trial(derivation, {n: sympy.S(size)}))
    formulas = {name: _widened(f, n, trials) for name, f in derivation.facts.items()}
    return replace(derivation, facts=formulas)


def _widened(formula: Fact, n: sympy.Symbol, trials: Callable[[int], Trial]) -> Fact:
    start = next((size for size in range(MOST_SIZES) if formula.where == (n >= size,)), 1)
    for size in range(start - 1, 0, -1):
        trial, exceptions = trials(size), formula.exceptions
        if trial.solved is None or not isinstance(trial.solved.value, Fraction):
            break
        if not _is_exactly_right(formula, trial):
            if (truth := _truth(formula.quantity, trial)) is None:
                break
            exceptions = ((sympy.Eq(n, size), truth), *exceptions)
        formula = replace(formula, where=(n >= size,), exceptions=exceptions)
    return formula


def _is_exactly_right(formula: Fact, trial: Trial) -> bool:
    """A law is checked at a few points only, which is not enough to extend it."""
    is_moment = formula.quantity.startswith(("mean", "variance")) and not formula.value.has(
        sympy.Sum
    )
    return is_moment and bool(trial.verdict(formula))


def _truth(name: str, trial: Trial) -> Expr | None:
    x = trial.setting.argument
    try:
        if name in ("mean", "variance") and trial.moments:
            amount = trial.moments[name == "variance"]
            return sympy.S(amount) if isinstance(amount, Fraction) else None
        if name not in ("pmf", "cdf", "mode") or trial.law[1]:
            return None
    except DiceproofError:
        return None
    law = {sympy.S(payoff): sympy.S(mass) for payoff, mass in trial.law[0].items()}
    if name == "mode":
        return max(reversed(law), key=law.__getitem__)
    event = sympy.Eq if name == "pmf" else sympy.Ge
    return sum(sympy.Piecewise((mass, event(x, at)), (0, True)) for at, mass in law.items())
