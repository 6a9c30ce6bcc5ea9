"""Each puzzle is solved by argument, and by brute force with a far cap."""

import random
from fractions import Fraction
from functools import cache

import pytest

from symbolic.algebra.bounds import Bounds
from symbolic.core.errors import NoAnswer
from symbolic.engine.solved import Infinite
from symbolic.methods.finite.table import ends
from symbolic.methods.tail.attempt import attempt
from tests.solvers.unbounded.far_cap import FarCap, passes
from tests.solvers.unbounded.puzzles import (
    ENCLOSED,
    FEE_AND_LAST,
    FINITE,
    FOLDED,
    INFINITE,
    MEETING,
    REFUSED,
    Puzzle,
    turn,
)

EXACT = FOLDED | MEETING
DIGITS = 11
WALKS = ("bets until ruin", "bets on a die until ruin", "each six brings two more dice")


def assert_close(amount, expected):
    for end in ends(amount):
        assert float(end) == pytest.approx(expected, rel=1e-8, abs=1e-9)


def picker(solved, brute, same_states):
    """Play the solver's first option, having checked its ties against those of brute force."""

    @cache
    def pick(state):
        best = brute.best(state)
        if not same_states:
            return min(best, key=lambda option: option not in ("stop", "keep"))
        try:
            ours = solved.best(state)
        except NoAnswer:
            assert isinstance(solved.value, Bounds)
            return min(best)
        assert set(ours) == best or passes(state, 150), brute.machine.describe(state)
        return ours[0]

    return pick


def compare(puzzle, has_variance=True):
    solved = attempt(*puzzle.compiled(), DIGITS)
    twin = puzzle._replace(body=puzzle.twin or puzzle.body)
    brute = FarCap(*twin.compiled(), puzzle.cap, puzzle.depth)
    assert_close(solved.value, brute.value)
    law = brute.law(picker(solved, brute, puzzle.twin is None))
    if has_variance:
        assert_close(solved.variance(), sum(p * (x - brute.value) ** 2 for x, p in law.items()))
    listed = solved.law(4)
    assert len(listed.chances) == min(4, len(law))
    for x, chance in listed.chances:
        assert_close(chance, law[x])
    assert_close(listed.rest, 1 - sum(law[x] for x, _ in listed.chances))
    chance, below = solved.at(Fraction(12))
    assert_close(chance, law[12])
    assert_close(below, sum(p for x, p in law.items() if x <= 12))
    return solved


@pytest.mark.parametrize("name", EXACT)
def test_exact_answers_agree_with_brute_force(name):
    assert isinstance(compare(EXACT[name], has_variance=name not in WALKS).value, Fraction)


@pytest.mark.parametrize(
    ("payoff", "value"),
    [
        ("face - rolls - rolls / 10", Fraction(97, 7)),
        ("(face - rolls) - (face - rolls) / 10", Fraction(51, 4)),
        ("face - rolls / 2 if face > 9 else 1 - rolls + rolls / 2", 16),
    ],
)
def test_a_fee_may_be_paid_in_parts(payoff, value):
    puzzle = Puzzle(FEE_AND_LAST.replace("face - rolls / 2", payoff))
    assert attempt(*puzzle.compiled(), None).value == value


@pytest.mark.parametrize("name", ENCLOSED)
def test_enclosures_are_tight_and_agree_with_brute_force(name):
    value = compare(ENCLOSED[name], has_variance=name not in WALKS).value
    assert 0 < (value.upper - value.lower) * 10**DIGITS <= abs(value.lower)


@pytest.mark.parametrize("name", INFINITE)
def test_an_infinite_mean_is_called_infinite(name):
    with pytest.raises(Infinite, match=r"mean is infinite.*`.*(pot|total|flips)`"):
        attempt(*INFINITE[name].compiled(), None)


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_variable_and_claims_no_more(name):
    with pytest.raises(NoAnswer, match=r"`(total|pot|purse)` can take infinitely") as refusal:
        attempt(*REFUSED[name].compiled(), None)
    assert not isinstance(refusal.value, Infinite)


@pytest.mark.parametrize("name", FINITE)
def test_a_large_finite_game_is_left_to_the_finite_solver(name):
    assert attempt(*FINITE[name].compiled(), None) is None


def random_puzzle(seed):
    pick = random.Random(seed).choice
    body = turn(
        start=f"total = {pick([0, 0, 3, -9, 30])}",
        bust=pick(["face <= 2", "face % 2 == 0", "face <= 2 or (total + face) % 4 == 0"]),
        lose=pick(["return 0", "return -3", "return total // 3", "return min(total, 5)"]),
        add=pick(
            [
                "total += face",
                "total -= face",
                "total += face if face > 3 else -2",
                "total = total // 2 if face == 3 else total + face",
                "total = 1 if face == 5 else total + 2 * face",
                "total = abs(total) + 1",
            ]
        ),
        pay=pick(
            [
                "total",
                "abs(total)",
                "total * total / 9",
                "total - 5 * (total % 3)",
                "max(total, 4)",
                "total if total != 14 else 60",
            ]
        ),
    )
    return Puzzle(body, pick(["max", "max", "min"]), pick([None, None, "uniform"]), cap=700)


@pytest.mark.parametrize("seed", range(40))
def test_random_games_have_the_value_that_brute_force_finds(seed):
    puzzle = random_puzzle(seed)
    solved = attempt(*puzzle.compiled(), DIGITS)
    assert_close(solved.value, FarCap(*puzzle.compiled(), puzzle.cap).value)
