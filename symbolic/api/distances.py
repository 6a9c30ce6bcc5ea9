"""Bounds on a closed form, and on how far a count of rounds is from its limit law."""

from functools import lru_cache
from typing import Any

import sympy

from symbolic.algebra import evaluation
from symbolic.algebra.balls import amount, refine
from symbolic.algebra.bounds import Amount, Bounds
from symbolic.api.libraries import GameLike, load_game
from symbolic.api.results import Enclosure, check_digits
from symbolic.asymptotics import distance
from symbolic.asymptotics.expansion import survival_of
from symbolic.asymptotics.scaling import Scaled, scale
from symbolic.core.errors import BadInput, Declined, NoAnswer
from symbolic.engine.planner import Problem, answer
from symbolic.methods.hazard.limit_distance import largest_gap
from symbolic.methods.table import METHODS
from symbolic.reading.game import Game


def enclose(number: sympy.Expr, digits: int = 30) -> Enclosure:
    """Rigorous bounds on a number made of rationals, π, powers, exp, log and gamma.

    >>> import sympy
    >>> 0 < enclose(sympy.pi - sympy.Rational(333, 106)).lower < 1e-4
    True
    """
    check_digits(digits)
    if not isinstance(number, sympy.Expr):
        raise BadInput("give the number as a sympy expression")
    return _enclosure(amount(refine(lambda _: evaluation.enclose(number), digits)))


def limit_distance(game: GameLike, symbol: str, size: int, digits: int = 6) -> Enclosure:
    """The largest gap between the payoff's cdf at one size and that of its Weibull limit.

    The game pays the number of its rounds, and has a last round.

    >>> round(float(limit_distance("mlynar", "n", 10**4)), 5)
    0.00437
    """
    check_digits(digits)
    if type(size) is not int or size < 1:
        raise BadInput(f"{symbol} must be a whole number, at least 1")
    return _enclosure(largest_gap(_scaled(load_game(game).source, symbol), size, digits))


def limit_gaps(game: GameLike, symbol: str) -> dict[str, Any]:
    """The limit of that gap, times the scale, as a function of the scaled payoff `x`.

    The keys are `at_step` and `before_step`, for the two sides of a step of the cdf; `largest`, the
    one that reaches the greatest size; `place`, where it does; and `constant`, that size.

    >>> limit_gaps("mlynar", "n")["place"]
    3**(1/4)
    """
    lead = distance.leading_gap(_scaled(load_game(game).source, symbol), sympy.Symbol("x"))
    sides = dict(zip(("at_step", "before_step"), lead.gaps, strict=True))
    return sides | {"largest": lead.gap, "place": lead.place, "constant": lead.constant}


@lru_cache(maxsize=4)
def _scaled(source: str, symbol: str) -> Scaled:
    game = Game.from_source(source)
    game.check_parameter(symbol)
    try:
        found = answer(Problem(game.compile(), game.bind({}), (symbol,)), "hazard", METHODS)
    except Declined:
        cause = "the distance is only found for a count of rounds with a Weibull limit"
        raise NoAnswer(cause) from None
    return scale(*survival_of(found))


def _enclosure(found: Amount) -> Enclosure:
    return Enclosure(*((found.lower, found.upper) if isinstance(found, Bounds) else (found, found)))
