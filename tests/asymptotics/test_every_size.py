"""One size does not stand for all: remainders, late rules, and structures that were misread."""

from dataclasses import replace

import pytest
import sympy
from sympy import Eq, Mod, ceiling, floor

from symbolic import NoAnswer, derive, expand, scipy_distribution, solve
from symbolic.asymptotics.conditions import eventually
from symbolic.core.errors import InternalError
from symbolic.engine.planner import Problem
from symbolic.methods.guess import derive_fit
from symbolic.methods.hazard import confirmation
from symbolic.methods.pools import solver as freezing
from tests.asymptotics.games import counting, game_of
from tests.support import run

n = sympy.Symbol("n")


@pytest.mark.parametrize(
    ("condition", "truth"),
    [
        (n > 10**400, True),
        (n <= 10**400, False),
        (n**2 - 10**6 * n > 0, True),
        (3 * floor(n / 3) >= n - 2, True),
        (2 * ceiling(n / 2) > n + 1, False),
        (Eq(Mod(n, 2), 0), None),
        (Eq(Mod(n, 17), 5), None),
        (3 * floor(n / 3) >= n - 1, None),
        (Eq(floor(sympy.sqrt(n)) ** 2, n), None),
    ],
)
def test_a_condition_is_decided_for_every_remainder(condition, truth):
    assert eventually(condition, n) is truth


@pytest.mark.parametrize("test", ["n % 2 == 0", "n % 17 != 5", "n // 3 * 3 == n"])
def test_a_payoff_that_depends_on_a_remainder_has_no_one_expansion(test):
    with pytest.raises(NoAnswer, match="does not settle"):
        expand(counting("roll(d(n)) > k", f"k if {test} else 2 * k"), "n", terms=1)


@pytest.mark.parametrize("bound", ["1000", "10**6"])
def test_an_expansion_takes_the_rule_of_the_largest_sizes(bound):
    found = expand(counting("roll(d(n)) > k", f"k if n < {bound} else 2 * k"), "n", terms=1)
    assert (found.mean, found.conditions) == (sympy.sqrt(2 * sympy.pi) * sympy.sqrt(n), ())


def test_an_expansion_for_even_sizes_says_so():
    found = expand(counting("2 * roll(d(n)) != n + 1 and k < n"), "n", terms=1)
    (condition,) = found.conditions
    assert found.mean == n
    assert [bool(condition.subs(n, size)) for size in (1000, 1001)] == [True, False]
    assert found["mean"].json()["conditions"]
    assert "where" in repr(found)


STREAK = """
streak = 0
for _ in range(n):
    streak = streak + 1 if flip(1 / 2) else 0
    if streak == {}:
        return 1
return 0
"""


@pytest.mark.parametrize(("parameters", "run_of"), [("n=6", "20"), ("n=6, r=11", "2 * r + 1")])
def test_a_guess_is_tried_past_the_constants_of_the_rules(parameters, run_of):
    game = game_of(parameters, STREAK.format(run_of))
    with pytest.raises(NoAnswer, match="fails at n = 2"):
        derive_fit(Problem(game.compile(None), game.bind({}), ("n",)))


def test_a_guess_stops_short_of_a_constant_that_is_out_of_reach():
    found = derive(game_of("n=3", STREAK.format("10**9")), "n")["mean"]
    assert (found.exact, found.status) == (0, "conjectured")
    covered = [all(each.subs(n, size) for each in found.conditions) for size in (3, 10**9)]
    assert covered == [True, False]
    with pytest.raises(NoAnswer) as refusal:
        derive(game_of("n=10**10", STREAK.format("10**9")), "n")
    assert "no size past" in refusal.value.reasons["a guess"]


@pytest.mark.parametrize(
    "command",
    [
        lambda game: solve(game, n=1000),
        lambda game: solve(game, n=10**12),
        lambda game: expand(game, "n"),
        lambda game: scipy_distribution(game, n=10**6),
    ],
)
@pytest.mark.parametrize("part", ["hazard", "payoff"])
def test_a_counter_that_was_misread_is_caught(monkeypatch, command, part):
    recognise = confirmation.recognise_counter

    def misread(*arguments):
        counter = recognise(*arguments)
        right = getattr(counter, part)
        wrong = right / 2 if part == "hazard" else right + 1
        return replace(counter, **{part: wrong})

    monkeypatch.setattr(confirmation, "recognise_counter", misread)
    with pytest.raises(InternalError):
        command(counting("roll(d(n)) > k"))


def test_a_freeze_game_that_was_misread_is_caught(monkeypatch):
    recognise = freezing.recognise

    def misread(machine):
        rounds = recognise(machine)
        return replace(rounds, game=replace(rounds.game, bonuses=(0, 1)))

    monkeypatch.setattr(freezing, "recognise", misread)
    with pytest.raises(InternalError):
        solve("maximum_dice", dice=30)


@pytest.mark.parametrize(
    "arguments",
    [
        ("expand", "mlynar", "--symbol", "n", "--terms=1", "--terms", "2"),
        ("verify", "mlynar", "--symbol", "n", "--claim", "mean < 0", "--claim", "mean > 0"),
        ("solve", "mlynar", "--digits", "5", "--digits", "6"),
    ],
)
def test_a_repeated_option_is_not_ignored(arguments):
    done = run(*arguments)
    assert done.exit_code == 2
    assert "takes one" in done.stderr
