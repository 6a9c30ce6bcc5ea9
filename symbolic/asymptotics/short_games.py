"""Expansions for a game that stays short: its first rounds, added up exactly, give every term."""

import sympy
from flint import fmpq_poly
from sympy import Expr, Rational, Symbol

from symbolic.algebra.conversion import as_ratio, as_sympy
from symbolic.algebra.univariate import ONE, Ratio
from symbolic.asymptotics.scaling import Quotient, length_growth, settled
from symbolic.asymptotics.series import Series
from symbolic.core.errors import Declined
from symbolic.engine.witnesses import Survival

MOST_ROUNDS = 300


def short_series(witness: Survival, size: Symbol, terms: int) -> list[Series]:
    """The mean and the variance, if the rounds are few, or each is passed with a falling chance."""
    if witness.last is None:
        raise Declined("the game has no last round")
    last = settled(sympy.S(witness.last), size)
    if last.is_Integer and last <= MOST_ROUNDS:
        mean, square, survival = _first_rounds(witness, size, int(last) - 1)
        final = _ratio(settled(sympy.S(witness.last_payoff), size), size)
        mean, square = mean + survival * final, square + survival * final * final
        return [_expanded(each, size, terms) for each in (mean, square - mean * mean)]
    if (
        length_growth(last, size) == 0
        or _quotient(1 - witness.hazard, witness, size).growth(sympy.S.Zero) >= 0
    ):
        raise Declined("the game does not stay short")
    largest = _largest_payoff(witness, size)
    mean, square, survival = _first_rounds(witness, size, 2 * terms + 2 * largest + 4)
    order = sympy.Integer(survival.degree + 2 * largest)
    found = (_laurent(each, each.degree - int(order)) for each in (mean, square - mean * mean))
    return [Series.first({p: c for c, p in each}, order, terms, size) for each in found]


def _first_rounds(witness: Survival, size: Symbol, rounds: int) -> tuple[Ratio, Ratio, Ratio]:
    """What these rounds add to the first two moments, and the chance of passing them all."""
    mean, square, survival = Ratio.of(0), Ratio.of(0), ONE
    for k in range(1, rounds + 1):
        stop, paid = (
            _ratio(e.subs(witness.round, k), size) for e in (witness.hazard, witness.payoff)
        )
        gained = survival * stop * paid
        mean, square, survival = mean + gained, square + gained * paid, survival * (ONE - stop)
    return mean, square, survival


def _largest_payoff(witness: Survival, size: Symbol) -> int:
    """A power of the size that bounds every payoff."""
    if not witness.payoff.is_polynomial(witness.round):
        raise Declined("the payoff is not a polynomial in the round")
    length = length_growth(witness.last, size)
    growths = (
        _quotient(e, witness, size).growth(length) for e in (witness.payoff, witness.last_payoff)
    )
    return int(sympy.ceiling(max(0, *growths)))


def _quotient(expr: Expr, witness: Survival, size: Symbol) -> Quotient:
    return Quotient.of(expr, witness, size, "a chance or a payoff")


def _ratio(expr: Expr, size: Symbol) -> Ratio:
    ratio = as_ratio(expr, size)
    if ratio is None:
        raise Declined(f"a chance or a payoff is not a rational function of {size}")
    return ratio


def _expanded(ratio: Ratio, size: Symbol, terms: int) -> Series:
    """Unless it ends, the series never has as many zeros in a row as the denominator has terms."""
    length = (terms + 1) * ratio.bottom.length() + ratio.top.length()
    found = _laurent(ratio, length)
    if len(found) <= terms:
        return Series(size, tuple(found), -sympy.oo)
    return Series(size, tuple(found[:terms]), found[terms][1], found[terms][0])


def _laurent(ratio: Ratio, length: int) -> list[tuple[Expr, Rational]]:
    """The non-zero terms among the first powers, by long division."""
    shift = max(0, length - ratio.degree)
    quotient: fmpq_poly = ratio.top.left_shift(shift) // ratio.bottom
    powers = reversed(list(enumerate(quotient.coeffs(), -shift)))
    return [(as_sympy(c), Rational(power)) for power, c in powers if c]
