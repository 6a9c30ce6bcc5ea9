"""Counter games for the tests, and their laws by brute force."""

from fractions import Fraction

import mpmath

from symbolic.algebra.bounds import Bounds
from symbolic.api.libraries import load_game
from tests.formulas.variants import rising, written


def counting(going_on, payoff="k"):
    """k counts up from 1 while the test holds."""
    return load_game(rising("n=6", going_on, "n", payoff)[0])


def context(digits):
    made = mpmath.MPContext()
    made.dps = digits
    return made


def exact(number):
    return Fraction(*map(int, mpmath.libmp.to_rational(number._mpf_)))


def brute_moments(chance, digits, payoff=lambda k: k):
    """The mean and the variance, one round at a time. `chance(k)` is a Fraction."""
    mp = context(digits + 40)
    k, survival, mean, square = 1, mp.one, mp.zero, mp.zero
    while survival > mp.eps:
        stop = min(chance(k), Fraction(1))
        ending = survival * stop.numerator / stop.denominator
        mean, square = mean + ending * payoff(k), square + ending * payoff(k) ** 2
        k, survival = k + 1, survival * (1 - stop).numerator / stop.denominator
    return exact(mean), exact(square - mean**2)


def assert_encloses(amount, truth, digits):
    """`truth` may itself be off in its last digits, far beyond those asked for."""
    low, high = (amount.lower, amount.upper) if isinstance(amount, Bounds) else (amount, amount)
    slack = abs(truth) / 10 ** (digits + 28)
    assert low - slack <= truth <= high + slack
    assert high - low <= abs(truth) / 10**digits


def game_of(parameters, body, goal="max"):
    return load_game(written(parameters, body, "n", goal)[0])


def reaching(step, payoff="rolls", parameters="n=10"):
    """Add up steps until the total is at least n."""
    body = f"""
    total = rolls = 0
    while total < n:
        total += {step}
        rolls += 1
    return {payoff}
    """
    return game_of(parameters, body)
