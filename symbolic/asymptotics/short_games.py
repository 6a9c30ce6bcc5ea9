"""Expansions for a game that stays short: its first rounds, added up exactly, give every term."""

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.univariate import ONE, Ratio
from symbolic.asymptotics.closed_forms import expand_ratio, laurent
from symbolic.asymptotics.scaling import Quotient, length_growth, settled
from symbolic.asymptotics.series import Series
from symbolic.core.errors import Declined
from symbolic.engine.witnesses import Survival
from symbolic.methods.hazard.specialise import as_ratio

MOST_ROUNDS = 300


def short_series(counter: Survival, size: Symbol, terms: int) -> list[Series]:
    """The mean and the variance, if the rounds are few, or each is passed with a falling chance."""
    if counter.last is None:
        raise Declined("the game has no last round")
    last = settled(sympy.S(counter.last), size)
    if last.is_Integer and last <= MOST_ROUNDS:
        mean, square, survival = _first_rounds(counter, size, int(last) - 1)
        final = _ratio(settled(sympy.S(counter.last_payoff), size), size)
        mean, square = mean + survival * final, square + survival * final * final
        return [expand_ratio(each, size, terms) for each in (mean, square - mean * mean)]
    if (
        length_growth(last, size) == 0
        or _quotient(1 - counter.hazard, counter, size).growth(sympy.S.Zero) >= 0
    ):
        raise Declined("the game does not stay short")
    largest = _largest_payoff(counter, size)
    mean, square, survival = _first_rounds(counter, size, 2 * terms + 2 * largest + 4)
    order = sympy.Integer(survival.degree + 2 * largest)
    found = (laurent(each, each.degree - int(order)) for each in (mean, square - mean * mean))
    return [Series.first({p: c for c, p in each}, order, terms, size) for each in found]


def _first_rounds(counter: Survival, size: Symbol, rounds: int) -> tuple[Ratio, Ratio, Ratio]:
    """What these rounds add to the first two moments, and the chance of passing them all."""
    mean, square, survival = Ratio.of(0), Ratio.of(0), ONE
    for k in range(1, rounds + 1):
        stop, paid = (
            _ratio(e.subs(counter.round, k), size) for e in (counter.hazard, counter.payoff)
        )
        gained = survival * stop * paid
        mean, square, survival = mean + gained, square + gained * paid, survival * (ONE - stop)
    return mean, square, survival


def _largest_payoff(counter: Survival, size: Symbol) -> int:
    """A power of the size that bounds every payoff."""
    if not counter.payoff.is_polynomial(counter.round):
        raise Declined("the payoff is not a polynomial in the round")
    length = length_growth(counter.last, size)
    growths = (
        _quotient(e, counter, size).growth(length) for e in (counter.payoff, counter.last_payoff)
    )
    return int(sympy.ceiling(max(0, *growths)))


def _quotient(expr: Expr, counter: Survival, size: Symbol) -> Quotient:
    return Quotient.of(expr, counter, size, "a chance or a payoff")


def _ratio(expr: Expr, size: Symbol) -> Ratio:
    ratio = as_ratio(expr, size)
    if ratio is None:
        raise Declined(f"a chance or a payoff is not a rational function of {size}")
    return ratio
