"""The finite solver on games whose answers are known by other means."""

from fractions import Fraction
from textwrap import dedent, indent

import icepool
import pytest

from symbolic import Game, LimitReached, Limits, NoAnswer, using
from symbolic.algebra import rationals
from symbolic.algebra.bounds import Bounds
from symbolic.engine.solved import Infinite
from symbolic.methods.finite.solver import solve_finite
from symbolic.model.machine import Machine
from tests.support import bundled


def written(body, goal="max"):
    head = f'from symbolic import choose, d, flip, game, pool, roll\n@game(goal="{goal}")\ndef g():'
    return Game.from_source(head + indent(dedent(body), "    "))


def solved(game, digits=None, **values):
    return solve_finite(Machine(game.compile(), game.bind(values)), game.goal, digits)


def law_of(die):
    return tuple(zip(die.outcomes(), die.probabilities(), strict=True))


@pytest.fixture
def little_work(monkeypatch):
    monkeypatch.setattr(rationals, "WORK_PER_STATE", 0)
    monkeypatch.setattr(rationals, "LEAST_WORK", 300)


def test_a_pool_agrees_with_icepool():
    answer = solved(written("\nreturn sum(pool(5, d([1, 2, 2, 7]))[-3:])"))
    oracle = icepool.Die([1, 2, 2, 7]).highest(5, 3)
    assert (answer.value, answer.variance()) == (oracle.mean(), oracle.variance())
    assert answer.law(100).chances == law_of(oracle)


def test_a_walk_with_many_cycles_agrees_with_icepool():
    game = written("""
        place = 10
        while 0 < place < 90:
            place += roll(d(range(-9, 11)))
        return place
    """)
    step = icepool.Die(range(-9, 11))
    oracle = icepool.Die([10]).map(lambda x: x + step if 0 < x < 90 else x, repeat="inf")
    answer = solved(game)
    assert (answer.value, answer.variance()) == (oracle.mean(), oracle.variance())
    assert answer.law(100).chances == law_of(oracle)


def test_a_battle_agrees_with_icepool():
    def fight(attackers, defenders):
        if not (attackers and defenders):
            return attackers, defenders

        def losses(attack, defence):
            wins = [a > b for a, b in zip(attack[::-1], defence[::-1], strict=False)]
            return attackers - wins.count(False), defenders - wins.count(True)

        pools = icepool.d6.pool(min(attackers, 3)), icepool.d6.pool(min(defenders, 2))
        return icepool.map(losses, *(pool.expand() for pool in pools), star=False)

    oracle = icepool.Die([(4, 2)]).map(fight, repeat=6, star=True).marginals[1].probability(0)
    assert solved(bundled("risk"), attackers=4, defenders=2).value == oracle


def test_an_infinite_law_has_exact_chances_and_an_exact_rest():
    answer, oracle = solved(bundled("exploding")), icepool.d6.explode(depth=4)
    law = answer.law(12)
    assert law.chances == law_of(oracle)[:12]
    assert law.rest == oracle.probability(">", 14)
    assert answer.at(Fraction(601)) == (Fraction(1, 6**101), 1 - Fraction(5, 6**101))


def test_a_law_with_no_least_payoff_lists_the_greatest():
    law = solved(bundled("paid_reroll"), faces=4, fee="1/2").law(2)
    assert law.chances == ((Fraction(7, 2), Fraction(1, 8)), (4, Fraction(1, 4)))
    assert law.rest == Fraction(5, 8)


def test_a_law_unbounded_on_both_sides_is_enclosed():
    answer = solved(written("\nx = 0\nwhile flip(4 / 5):\n    x += roll(d([-1, 1]))\nreturn x"))
    here, below = answer.at(Fraction(0))
    # With a stop chance of 1/5 the payoff is two-sided geometric: P(k) = 2^-|k| / 3.
    assert here.lower < Fraction(1, 3) < here.upper < here.lower + Fraction(1, 10**15)
    assert below.lower < Fraction(2, 3) < below.upper
    assert [x for x, _ in answer.law(3).chances] == [-1, 0, 1]


def test_tied_stakes_are_listed_and_nothing_is_never_staked():
    answer = solved(bundled("gambler"))
    best = {decision.variables["capital"]: decision.best for decision in answer.decisions()}
    assert set(best[51]) == {0, 1, 49}
    assert set(best[64]) == {0, 11, 14, 36}
    assert all(stakes[0] > 0 for stakes in best.values())
    assert ("51", "choose 49 or 1") in answer.strategy().rows


def test_an_option_that_may_never_end_is_left_out_though_it_pays():
    answer = solved(
        written("""
        if choose(["safe", "greedy"]) == "safe":
            return 1
        if flip(1 / 2):
            return 100
        while roll(d(6)) < 7:
            pass
        return 0
        """)
    )
    assert (answer.value, answer.strategy().rules) == (1, ("always safe",))


def test_stalling_is_no_escape_from_a_loss():
    answer = solved(written('\nwhile choose(["wait", "pay"]) == "wait":\n    pass\nreturn -5'))
    assert (answer.value, answer.best(answer.states[0])) == (-5, ("pay", "wait"))


@pytest.mark.parametrize(
    ("faces", "goal", "error", "reason"),
    [
        ([-1, 2], "max", Infinite, "is infinite.*gains on average"),
        ([-2, 1], "min", Infinite, "minus infinity"),
        ([-1, 1], "max", Infinite, "fair walk"),
        ([-2, 1], "max", NoAnswer, "one of its steps helps"),
    ],
)
def test_a_cycle_with_a_helpful_step_is_infinite_or_refused(faces, goal, error, reason):
    body = f'\nx = 0\nwhile choose(["go", "stop"]) == "go":\n    x += roll(d({faces}))\nreturn x'
    with pytest.raises(error, match=reason):
        solved(written(body, goal))


def test_two_players_must_not_be_able_to_stall():
    game = written("""
        while choose([True, False]) and choose([True, False], opponent=True):
            pass
        return roll(d(6))
    """)
    with pytest.raises(NoAnswer, match="keep this game going for ever"):
        solved(game)


def test_a_game_that_may_not_end_names_the_state():
    game = written("\nneed = roll(d(7))\nwhile roll(d(6)) != need:\n    pass\nreturn 1")
    with pytest.raises(NoAnswer, match=r"may never end.*need = 7"):
        solved(game)


def test_a_game_with_no_roll_has_its_payoff():
    answer = solved(written("\nreturn 7 / 2"))
    assert (answer.value, answer.variance(), answer.strategy()) == (Fraction(7, 2), 0, None)
    assert answer.law(5).chances == ((Fraction(7, 2), 1),)
    assert answer.at(Fraction(4)) == (0, 1)


def test_bounds_take_over_when_numbers_grow_too_large(request):
    truth = solved(bundled("secretary"), n=700)
    variance = truth.variance()
    request.getfixturevalue("little_work")
    answer = solved(bundled("secretary"), 40, n=700)
    pairs = [(answer.value, truth.value), (answer.variance(), variance)]
    pairs += [(answer.law(2).chances[1][1], truth.value), (answer.at(0)[1], 1 - truth.value)]
    for bounds, value in pairs:
        assert isinstance(bounds, Bounds)
        assert bounds.lower <= value <= bounds.upper < bounds.lower + Fraction(1, 10**40)
    assert answer.strategy() == truth.strategy()


def test_a_tiny_value_is_enclosed_to_significant_digits(little_work):
    game = written("""
        capital = 1
        while 0 < capital < 3000:
            capital += 1 if flip(1 / 3) else -1
        return capital / 3000
    """)
    bounds = solved(game, 20).value
    truth = Fraction(1, 2**3000 - 1)
    assert truth * (1 - Fraction(1, 10**20)) < bounds.lower <= truth <= bounds.upper


def test_a_walk_on_a_grid_is_enclosed_by_sparse_steps(little_work):
    game = written("""
        x, y = 0, 0
        while abs(x) < 16 and abs(y) < 16:
            dx, dy = roll(d([(0, 1), (1, 0), (0, -1), (-1, 0)]))
            x, y = x + dx, y + dy
        return 1 if x == 16 else 0
    """)
    bounds = solved(game, 25).value
    assert bounds.lower <= Fraction(1, 4) <= bounds.upper < bounds.lower + Fraction(1, 10**26)


def test_too_many_states_name_the_variable_that_grows():
    game = written("""
        side, count = 0, 0
        while roll(d(6)) > 1:
            side, count = 1 - side, count + 1
        return side * count
    """)
    with using(Limits(states=5000)), pytest.raises(LimitReached, match="states: `count` keeps"):
        solved(game)


def test_few_but_huge_states_stop_at_the_limit_too():
    with using(Limits(states=20_000)), pytest.raises(LimitReached, match=r"too large.*`pot` keeps"):
        solved(bundled("st_petersburg"))
