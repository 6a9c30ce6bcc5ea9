"""A game's payoff as an object of sympy.stats or of scipy.stats."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from symbolic.api.libraries import GameLike, load_game
from symbolic.core.errors import NoAnswer
from symbolic.core.ir import Program, Value
from symbolic.engine.planner import Problem, answer
from symbolic.methods.table import METHODS
from symbolic.reading.game import Game

if TYPE_CHECKING:
    from symbolic.equations.assumptions import Setting
    from symbolic.export.payoffs import Payoff

FLOAT_DIGITS = 22
"""Enough that rounding to a float is almost never in doubt."""


def scipy_distribution(
    game: GameLike,
    parameters: Mapping[str, Any] | None = None,
    /,
    *,
    policy: str | None = None,
    **more_parameters: Any,
) -> Any:
    """The payoff as a frozen scipy.stats distribution, under `policy` or else under best play.

    >>> float(scipy_distribution("mlynar", n=2).pmf(1))
    0.5
    """
    from symbolic.export.scipy_stats import frozen_distribution

    game = load_game(game)
    values = game.bind({**(parameters or {}), **more_parameters})
    make = partial(_rounded_payoff, game.source, game.file, policy, values)
    return frozen_distribution(make, game.name)


def random_variable(
    game: GameLike,
    *symbols: Any,
    parameters: Mapping[str, Any] | None = None,
    policy: str | None = None,
    name: str | None = None,
    **more_parameters: Any,
) -> Any:
    """The payoff as a sympy.stats random variable. A counter game may keep `symbols` symbolic.

    As everywhere in sympy.stats, variables with different names are independent.

    >>> from sympy.stats import P
    >>> P(random_variable("exploding") > 12)
    1/36
    """
    import sympy

    from symbolic.export.sympy_stats import formula_variable, numeric_variable

    game, given = load_game(game), {**(parameters or {}), **more_parameters}
    if not symbols:
        program, values = game.compile(policy), game.bind(given)
        return numeric_variable(name or game.name, lambda digits: _payoff(program, values, digits))
    from symbolic.api.derive import derive

    found = derive(game, *symbols, parameters=given, policy=policy, prove=False)
    endless = "mean" in found and found.mean.is_infinite
    needed = {"pmf", "cdf", "mean" if endless else "variance"}
    if found.derivation is None or not needed <= found.keys():
        raise NoAnswer("no formula was found for the law of this game", "Leave no symbols.")
    x = sympy.Symbol(found.derivation.setting.argument.name)
    variance = sympy.oo if endless else found.variance
    where = sympy.And(*_restrictions(found.conditions, found.derivation.setting))
    pmf, cdf, mean, variance = (
        sympy.Piecewise((formula, where))
        for formula in (found.pmf, found.cdf, found.mean, variance)
    )
    laws = (sympy.Lambda(x, pmf), sympy.Lambda(x, cdf))
    return formula_variable(name or game.name, *laws, mean, variance)


def _restrictions(conditions: Iterable[Any], setting: Setting) -> list[Any]:
    """Without those that only say that a size is positive, or that a chance is between 0 and 1."""
    import sympy

    plain = []
    for name, symbol in setting.symbols.items():
        x = sympy.Symbol(name)
        plain += [x >= 0, x >= 1] if symbol.is_integer else [x >= 0, x > 0, x < 1, x <= 1]
    return [each for each in conditions if each.canonical not in plain]


def _rounded_payoff(text: str, file: str, policy: str | None, values: dict[str, Value]) -> Payoff:
    return _payoff(Game.from_source(text, file).compile(policy), values, FLOAT_DIGITS)


def _payoff(program: Program, values: Mapping[str, Value], digits: int) -> Payoff:
    from symbolic.export.payoffs import payoff_of

    return payoff_of(answer(Problem(program, values, digits=digits), "law", METHODS).game)
