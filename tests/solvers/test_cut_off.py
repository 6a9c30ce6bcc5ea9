"""Games whose tail has no known bound, and sizes at which no formula can be sought."""

from fractions import Fraction

import pytest

from symbolic import Game, LimitReached, Limits, NoAnswer, solve, using
from symbolic.model.signs import never_loses

BEST_OF_TWO = "@game\ndef g():\n return {}sorted([roll('1d6!'), roll('1d6!')])[-1] ** 1\n"


def test_a_lower_bound_comes_with_an_estimate():
    solution = solve(BEST_OF_TWO.format(""))
    value, estimate = solution["value"], solution["estimate"]
    assert (value.status, value.upper, estimate.status) == ("enclosed", None, "conjectured")
    assert value.lower <= Fraction(29, 5) <= estimate.upper < value.lower + Fraction(1, 10**12)


def test_a_game_that_may_lose_is_refused_with_a_warning_on_limits():
    with pytest.raises(NoAnswer, match="even a far limit can change early digits"):
        solve(BEST_OF_TWO.format("9 - "))


@pytest.mark.parametrize(
    ("payoff", "is_safe"),
    [
        ("max(x, 2) * n", True),
        ("sum([y % 2 for y in (x, x)])", True),
        ("x - 1", False),
        ("x * m", False),
        ("roll('1d6 - 3')", False),
        ("roll(d([x, -1]))", False),
        ("[y for y in (x, m)][x % 2]", False),
    ],
)
def test_a_loss_is_never_overlooked(payoff, is_safe):
    game = Game.from_source(f"@game\ndef g(n=2, m=-1):\n x = roll(d(6))\n return {payoff}\n")
    assert never_loses(game.compile(), {}) is is_safe


def test_a_fault_at_a_small_size_is_no_fault_of_a_large_one():
    source = (
        "@game\ndef g(n=5000):\n t = 0\n for i in range(n):\n"
        "  t = max(t, roll(d(min(2, n - 100))) * i % 3)\n return t\n"
    )
    with using(Limits(states=1000)), pytest.raises(LimitReached):
        solve(source, prove=False)
