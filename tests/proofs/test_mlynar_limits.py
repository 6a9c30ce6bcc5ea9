"""The limit theorems say what they should, and their rates hold for the game's exact law."""

from fractions import Fraction
from functools import cache

import pytest

from proofs import mlynar
from proofs.mlynar.law import G, k, n, x
from symbolic.core.errors import BadInput, NoAnswer
from symbolic.kernel.certificate import replay
from symbolic.kernel.rules import assume
from symbolic.kernel.terms import PI, exp, implies, sqrt, tends_to
from symbolic.prove.analysis import converges, exp_monotone, within
from tests.kernel.meaning import meaning

LIMITS = {
    "mean_limit": tends_to(n, G.mean / sqrt(n), sqrt(PI / 2)),
    "variance_limit": tends_to(n, G.variance / n, 2 - PI / 2),
    "rayleigh_limit": implies(x >= 0, tends_to(n, G.cdf(x * sqrt(n)), 1 - exp(-(x**2) / 2))),
}


@cache
def law(size):
    chances, left = {}, Fraction(1)
    for throw in range(1, size + 1):
        chances[throw] = left * throw / size
        left -= chances[throw]
    return chances


def quantity(about, args):
    chances = law(int(args[0]))
    if about.quantity == "cdf":
        return sum(chance for gain, chance in chances.items() if gain <= args[1])
    mean, square = (sum(gain**power * p for gain, p in chances.items()) for power in (1, 2))
    return {"value": mean, "variance": square - mean**2}[about.quantity]


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_is_about_the_game_and_survives_replay(name):
    replayed = replay(getattr(mlynar, name).certificate())[name]
    assert (replayed.hypotheses, replayed.conclusion) == ((), LIMITS[name])
    assert {"limit_from_rate", "exp_tangent"} <= replayed.cites
    assert ("gauss_tail" in replayed.cites) == (name != "rayleigh_limit")


@pytest.mark.parametrize(
    "name",
    [
        "survival_le_exp",
        "exp_le_survival",
        "mean_bounds",
        "mean_rate",
        "variance_rate",
        "rayleigh_rate",
    ],
)
def test_a_rate_holds_wherever_its_hypotheses_do(name):
    theorem, met = getattr(mlynar, name), 0
    for size in (1, 2, 3, 6, 25, 200):
        for throw, point in [(1, 0), (2, Fraction(1, 3)), (size, 1), (size + 1, Fraction(5, 2))]:
            values = {n: size, k: throw, x: point}
            if all(meaning(each, values) for each in theorem.hypotheses):
                assert meaning(theorem.conclusion, values, quantity)
                met += 1
    assert met >= 20


def test_a_limit_needs_a_rate_that_holds_from_the_start_on():
    with pytest.raises(NoAnswer, match="could not prove x\\^2 <= n"):
        converges(mlynar.rayleigh_rate, n, 1)
    with pytest.raises(BadInput, match="not a rate"):
        converges(mlynar.mean_bounds, n, 1)
    with pytest.raises(BadInput, match="neither its limit nor its constant"):
        converges(assume(within(G.mean, 0, n, n)), n, 1)


def test_exponentials_are_compared_only_in_the_order_of_their_exponents():
    assert exp_monotone(exp(x), exp(x + 1)).conclusion is (exp(x) <= exp(x + 1))
    with pytest.raises(NoAnswer):
        exp_monotone(exp(x + 1), exp(x))
    with pytest.raises(BadInput, match="not an exponential"):
        exp_monotone(x, exp(x))
