"""Each guard of the rules that check a table."""

import itertools
from fractions import Fraction

import pytest

from symbolic.core.errors import BadInput
from symbolic.kernel import games
from symbolic.kernel.games.states import explore
from symbolic.kernel.terms import ZERO, IllFormed, equal, integer, term
from symbolic.kernel.theorem import Rejected
from symbolic.methods.finite.solver import solve_finite
from symbolic.prove.games.tables import bellman_table, machine_of
from tests.kernel.games_support import failing, game_of, head_of, split
from tests.support import bundled


def true_table(game):
    machine = machine_of(games.Play.of(game))
    return bellman_table(machine, solve_finite(machine, machine.program.goal).value_at)


def rejected_whatever_the_ranks(game, value_of):
    """The causes for which these values are rejected, over all small levels and ranks."""
    states = list(explore(machine_of(games.Play.of(game)), 10))
    orders = list(itertools.product(range(len(states)), repeat=len(states)))
    causes = set()
    for levels, ranks in itertools.product(orders, orders):
        with pytest.raises(Rejected) as rejection:
            games.finite_game(game, tuple(zip(map(value_of, states), levels, ranks, strict=True)))
        causes.add(rejection.value.cause.removeprefix("finite_game: ").partition(" at ")[0])
    return causes


def test_a_true_table_gives_the_value():
    game = games.value(bundled("craps").source, {"n": 6})
    assert games.finite_game(game, true_table(game)).conclusion is equal(game, Fraction(244, 495))


def test_a_game_without_rolls_has_an_empty_table():
    game = game_of("return 7")
    assert games.finite_game(game, ()).conclusion is equal(game, 7)


@pytest.mark.parametrize("name", ["last_roll", "coupons", "blackjack"])
def test_no_value_of_a_table_can_be_changed(name):
    game = games.value(bundled(name).source, {})
    table = true_table(game)
    for row, (key, value, *rest) in enumerate(table):
        changed = (*table[:row], (key, value + Fraction(1, 10**30), *rest), *table[row + 1 :])
        with pytest.raises(Rejected, match="Bellman's equation fails"):
            games.finite_game(game, changed)


def test_a_table_has_one_row_for_each_state():
    game = games.value(bundled("last_roll").source, {})
    table = true_table(game)
    for other in (table[:-1], (*table, table[0]), (*table[:-1], table[0]), ()):
        with pytest.raises(Rejected, match="one row for each state"):
            games.finite_game(game, other)


def test_the_order_of_rows_matters_only_if_they_have_no_keys():
    game = games.value(bundled("coupons").source, {})
    table = true_table(game)
    proved, bare = games.finite_game(game, table).conclusion, tuple(row[1:] for row in table)
    assert games.finite_game(game, table[::-1]).conclusion is proved
    assert games.finite_game(game, bare).conclusion is proved
    with pytest.raises(Rejected, match="Bellman"):
        games.finite_game(game, bare[::-1])


def test_an_infinite_game_has_no_table():
    with pytest.raises(Rejected, match="one row for each state"):
        games.finite_game(games.value(bundled("pig_turn").source, {}), ((0, 0, 0),) * 50)


def test_a_table_is_exact_and_its_ranks_are_natural():
    game = game_of("return roll(d(2))")
    with pytest.raises(IllFormed):
        games.finite_game(game, ((1.5, 0, 0),))
    for level, rank in [(-1, 0), (0, -1)]:
        with pytest.raises(Rejected, match="negative"):
            games.finite_game(game, ((Fraction(3, 2), level, rank),))


def test_a_table_is_for_the_value_from_the_start_with_given_numbers():
    game = games.value(bundled("coupons").source, {"n": 6})
    later = games.value(game.data.source, {"distinct": 0}, None, head_of(game))
    for other, cause in [
        (games.variance(game), "does not apply"),
        (games.value(game.data.source, {"n": integer("n")}), "needs a number"),
        (later, "starts at the beginning"),
    ]:
        with pytest.raises(Rejected, match=cause):
            games.finite_game(other, true_table(game))


def test_the_goal_and_the_opponent_decide_which_option_counts():
    mine, theirs = "return choose([1, 2])", "return choose([1, 2], opponent=True)"
    for body, goal, value in [
        (mine, "max", 2),
        (mine, "min", 1),
        (theirs, "max", 1),
        (theirs, "min", 2),
    ]:
        game = game_of(body, goal=goal)
        assert games.finite_game(game, ((value, 0, 0),)).conclusion is equal(game, value)
        with pytest.raises(Rejected, match="Bellman"):
            games.finite_game(game, ((3 - value, 0, 0),))


def test_a_game_that_can_fail_has_no_value():
    with pytest.raises(BadInput, match="divides by zero"):
        games.finite_game(game_of("return 1 / (roll(d(2)) - 1)"), ((1, 0, 0),))


def test_a_game_that_never_ends_has_no_value():
    game = game_of("while roll(d(6)) != 7:\n    pass\nreturn 0")
    assert rejected_whatever_the_ranks(game, lambda _: 0) == {
        "optimal play is not shown to end the game"
    }


def test_stakes_of_nothing_tie_but_never_end():
    game = games.value(bundled("gambler").source, {"capital": 1, "target": 2})
    causes = rejected_whatever_the_ranks(game, lambda _: 1)
    assert "optimal play is not shown to end the game" in causes
    assert games.finite_game(game, true_table(game)).conclusion is equal(game, Fraction(2, 5))


@pytest.mark.parametrize("goal", ["max", "min"])
def test_a_fair_walk_stopped_at_will_is_not_worth_nothing(goal):
    walk = """
        total = 0
        while choose(["go", "stop"]) == "go":
            total += 1 if flip(1 / 2) else -1
        return total
    """
    causes = rejected_whatever_the_ranks(game_of(walk, goal=goal), lambda _: 0)
    assert any("a cycle with a step that helps" in cause for cause in causes)
    assert not any("Bellman" in cause for cause in causes)


def test_a_game_with_an_opponent_must_end_whatever_both_do():
    game = game_of("while choose([True, False], opponent=True):\n    pass\nreturn 1")
    assert rejected_whatever_the_ranks(game, lambda _: 1) == {
        "a game with an opponent is not shown to end whatever both do"
    }


class TestTail:
    BODY = """
        total = 0
        while choose(["roll", "stop"]) == "roll":
            if flip(1 / 2):
                return 0
            total += 1
        return total
    """
    NAMES = ("closed", "mean", "weight", "cap", "ceiling", "exit")
    TABLE = ((Fraction(1, 2), 1, 1), (Fraction(1, 2), 0, 0))

    def apply(self, body=BODY, table=TABLE, least=1, exits=((1, 1),), point=None):
        game, total = game_of(body), integer("total")
        head = head_of(game)
        claim = games.Attained(head, (total,), total >= least, total, 2 * total + 1, (total < 0,))
        exits = tuple((head if point is None else point, (at,), worth) for at, worth in exits)
        return games.finite_with_tail(game, table, exits, (claim,), (total,), ZERO)

    def test_a_true_claim_leaves_true_obligations(self):
        theorem = self.apply()
        assert failing(theorem, self.NAMES) == []
        assert split(theorem)[1].args[1] is term(Fraction(1, 2))

    def test_stopping_too_soon_is_beaten(self):
        theorem = self.apply(table=(), least=0, exits=((0, 0),))
        assert failing(theorem, self.NAMES) == ["cap", "ceiling"]

    def test_an_exit_lies_in_the_region_and_has_its_value(self):
        assert failing(self.apply(table=(), exits=((0, 0),)), self.NAMES) == ["exit"]
        inflated = self.apply(table=((1, 1, 1), (1, 0, 0)), exits=((1, 2),))
        assert failing(inflated, self.NAMES) == ["exit"]

    def test_the_table_is_still_checked(self):
        with pytest.raises(Rejected, match="Bellman"):
            self.apply(table=((1, 1, 1), (1, 0, 0)))
        with pytest.raises(Rejected, match="one row for each state"):
            self.apply(exits=())

    def test_an_exit_is_at_a_claimed_loop_head(self):
        with pytest.raises(Rejected, match="not the head of a loop"):
            self.apply(point=0)
        with pytest.raises(Rejected, match="nothing is claimed"):
            self.apply(point=1)

    def test_an_exit_written_as_a_fraction_is_the_same_whole_number(self):
        body = self.BODY.replace("while choose", "while total in range(3) and choose")
        game, total = game_of(body), integer("total")
        claim = games.Attained(head_of(game), (total,), total >= 1, total, total, (total < 0,))
        exits = ((head_of(game), (Fraction(1),), 1),)
        theorem = games.finite_with_tail(game, self.TABLE, exits, (claim,), (total,), ZERO)
        assert split(theorem)[1] is equal(game, Fraction(1, 2))

    def test_there_is_no_opponent(self):
        body = self.BODY.replace("total = 0", "total = choose([1], opponent=True)")
        with pytest.raises(Rejected, match="must be finite"):
            self.apply(body, table=((1, 0, 0),))
