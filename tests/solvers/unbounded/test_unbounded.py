"""Known exact answers on infinitely many states, and the traps on the way to them."""

from fractions import Fraction
from math import isqrt

import pytest

from symbolic.core.errors import BadInput, NoAnswer
from symbolic.core.limits import Limits, using
from symbolic.engine.solved import Infinite
from symbolic.methods.tail.attempt import attempt
from symbolic.model.machine import Choice, Machine
from tests.solvers.unbounded.puzzles import ENCLOSED, FOLDED, POT, POWER, Puzzle, run, turn
from tests.support import bundled


def solve(name, policy=None, **values):
    game = bundled(name)
    return attempt(game.compile(policy), game.bind(values), None)


def test_the_threshold_with_its_tie():
    solved = solve("push_your_luck")
    assert solved.value == Fraction(17680409149260396893692813128926718104440139451, 10**45)
    assert solved.strategy().rules == ("roll while res < 45; at 45 either; otherwise stop",)
    assert float(solved.variance()) == pytest.approx(531.0497279)
    assert float(solved.at(Fraction(0))[0]) == pytest.approx(0.62868126)
    assert solved.law(100).rest == 0


@pytest.mark.parametrize(("faces", "minimum"), [(2, 0), (6, 0), (13, 10), (6, 500)])
def test_the_threshold_follows_the_die_and_the_minimum(faces, minimum):
    witness = solve("push_your_luck", faces=faces, minimum=minimum).witness
    stopping = [tail for tail in witness.tails if tail.best]
    assert [(tail.best, tail.value) for tail in stopping] == [(("stop",), (0, 1))]
    assert witness.start >= max(minimum, faces * (faces - 1) // 2 + 1)


def test_random_play_has_a_closed_tail():
    solved = solve("push_your_luck", "uniform")
    assert solved.value == Fraction(1427013885551, 121000000000)
    assert (Fraction(450, 121), Fraction(10, 11)) in [tail.value for tail in solved.witness.tails]
    law = solved.law(30)
    assert [x for x, _ in law.chances] == [0, *range(10, 39)]
    assert 0 < law.rest == 1 - solved.at(Fraction(38))[1]


def test_the_witness_solves_bellmans_equation_at_any_size():
    game = bundled("twice_running")
    machine, solved = Machine(game.compile(), {}), solve("twice_running")
    assert solved.value == Fraction(678747596227, 78364164096)
    witness = solved.witness
    far = [
        tuple(size if value is None else value for value in tail.state)
        for tail in witness.tails
        for size in (witness.start, 10**30)
    ]

    def worth(edge):
        return edge[0] + (solved.value_at(edge[1]) if edge[1] else 0)

    for state in [*witness.table, *far]:
        step = machine.expand(state)
        if isinstance(step, Choice):
            assert solved.value_at(state) == max(map(worth, step.edges))
        else:
            total = sum(weight * worth(edge) for edge, weight in step.weights.items())
            assert solved.value_at(state) * step.total == total


def test_a_second_solution_of_bellmans_equation_is_not_taken():
    solved = solve("double_or_nothing")
    assert (solved.value, solved.variance()) == (1, 0)
    assert "always going on may be worse" in solved.strategy().rules[-1]


def test_an_unsolved_problem_is_refused_with_what_is_known():
    with pytest.raises(NoAnswer, match=r"`flips` and `heads`.*at least 0\.7[5-9]"):
        solve("chow_robbins")


def test_the_classic_infinite_mean():
    with pytest.raises(Infinite, match="the mean is infinite"):
        solve("st_petersburg")


@pytest.mark.parametrize(
    "name", ["pig", "solitaire_pig", "red_black", "gambler", "birthday", "exploding", "risk"]
)
def test_finite_games_are_passed_over(name):
    assert solve(name) is None


def test_a_pool_that_would_be_negative_far_out_is_no_error():
    assert solve("risk", attackers=40, defenders=40) is None


def test_a_finite_mean_with_an_infinite_variance():
    solved = attempt(*Puzzle(POWER.format("1 / 3", "2 ** flips")).compiled(), None)
    assert solved.value == 4
    assert solved.law(2).chances == ((2, Fraction(2, 3)), (4, Fraction(2, 9)))
    with pytest.raises(Infinite, match="the variance is infinite"):
        solved.variance()


def test_a_prize_far_out_is_not_missed():
    """Looking one roll ahead says to stop from 20 on, and any cap below 200 agrees."""
    solved = attempt(*Puzzle(turn(pay="10 ** 9 if total >= 200 else total")).compiled(), None)
    assert solved.strategy().rules == ("roll while total < 200; otherwise stop",)
    assert solved.value > 10**5 / 2


def test_a_rule_says_otherwise_only_if_it_holds_for_ever():
    rules = attempt(*FOLDED["only even totals pay"].compiled(), None).strategy().rules
    assert rules == ("stop when total is 17 or more (0 mod 2); otherwise roll",)


def test_an_irrational_value_is_enclosed_to_many_digits():
    """A walk that dies with chance 1/2 a step reaches 1 with chance 2 - sqrt(3)."""
    body = """
place = 0
while flip(1 / 2):
    place += roll(d([-1, 1]))
    if place == 1:
        return 1
return 0
"""
    value = attempt(*Puzzle(body).compiled(), 200).value
    root = Fraction(isqrt(3 * 10**2000), 10**1000)
    assert value.lower < 2 - root - Fraction(1, 10**1000) and 2 - root < value.upper
    assert value.upper - value.lower < Fraction(1, 10**201)


def test_bounds_that_fall_short_of_the_digits_are_not_passed_off():
    with using(Limits(states=2500)), pytest.raises(NoAnswer, match=r"between 6\.2.*fewer digits"):
        attempt(*ENCLOSED["negative faces"].compiled(), 40)


def test_a_fault_far_out_is_not_hidden_by_the_formula():
    puzzle = Puzzle(run("total += face", "1 / (total - 40)"))
    with pytest.raises(BadInput, match="zero"):
        attempt(*puzzle.compiled(), None)


def test_a_pot_that_gains_nothing_by_waiting_is_not_called_infinite():
    solved = attempt(*Puzzle(POT.format("2 / 3", "3 * pot")).compiled(), None)
    assert solved.value == 1
