"""Each guard of the rules that take a formula for every round.

These rules return their obligations. A false claim must leave one that has a counterexample.
"""

from fractions import Fraction

import pytest

from symbolic.kernel import games
from symbolic.kernel.games import Attained
from symbolic.kernel.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    IllFormed,
    equal,
    if_else,
    integer,
    product_over,
    real,
    substitute,
    term,
)
from symbolic.kernel.theorem import Rejected
from symbolic.prove.evaluation import evaluate
from tests.kernel.games_support import failing, game_of, head_of, source, split
from tests.support import bundled

X, K, N = integer("x"), integer("k"), integer("n")
MEAN = ("closed", "mean", "weight", "start")
BOUNDS = ("closed", "mean", "weight", "cap", "ceiling", "start")


def from_head(text, **state):
    head = head_of(games.value(text, {}))
    return games.value(text, state, None, head), head


def drift(body, mean, weight, invariant=X >= 0, start=0, **changes):
    game, head = from_head(source(body), x=start)
    claim = Attained(head, (X,), invariant, term(mean), term(weight))._replace(**changes)
    return games.drift_mean(game, (claim,))


class TestDriftMean:
    CLIMB = "x = 0\nwhile flip(1 / 2):\n    x = max(x + 1, 0)\nreturn x"

    def test_a_true_claim_leaves_true_obligations(self):
        theorem = drift(self.CLIMB, X + 1, 3 * X + 7, start=4)
        assert failing(theorem, MEAN) == []
        assert evaluate(split(theorem)[1].args[1], {}) == 5

    def test_each_obligation_catches_its_fault(self):
        assert failing(drift(self.CLIMB, X + 2, 9 * X + 99), MEAN) == ["mean"]
        assert failing(drift(self.CLIMB, X + 1, 3 * X + 6), MEAN) == ["weight"]
        assert failing(drift(self.CLIMB, X + 1, 3 * X + 7, start=-1), MEAN) == ["start"]
        assert failing(drift(self.CLIMB, X + 1, 3 * X + 7, (X >= 0) & (X <= 5)), MEAN) == ["closed"]

    def test_a_game_that_never_ends_has_no_weight(self):
        endless = "x = 0\nwhile x >= 0:\n    x = x + roll(d(1))\nreturn 0"
        assert failing(drift(endless, 0, 0), MEAN) == ["weight"]
        assert failing(drift(endless, 0, -X), MEAN) == ["weight"]

    def test_an_infinite_mean_has_no_weight(self):
        """With the chance 3/4 to double, −x/2 solves Bellman's equation."""
        doubling = "x = 1\nwhile flip(3 / 4):\n    x *= 2\nreturn x"
        for weight in (100, 1000 * X, -1000 * X):
            assert failing(drift(doubling, -X / 2, weight, X >= 1, 1), MEAN) == ["weight"]

    def test_rewards_that_cancel_still_need_a_mean(self):
        body = (
            "x, t = 1, 0\nwhile flip(1 / 2):\n    x *= 4\n    t += x * roll(d([-1, 1]))\nreturn t"
        )
        assert failing(drift(body, 0, 2, X >= 1, 1), MEAN) == ["weight"]

    @pytest.mark.parametrize(
        "risk", ["roll(d(x))", "flip(x / 20)", "flip(-1)", "1 / x", "x ** -1", "(1, 2)[x]"]
    )
    def test_no_error_may_be_reached(self, risk):
        body = f"x = 0\nwhile flip(1 / 2):\n    x = abs(x) + ({risk} > 0)\nreturn 0 * x"
        assert failing(drift(body, 0, 2), MEAN) == ["closed"]

    def test_every_round_reached_needs_a_claim(self):
        theorem = games.drift_mean(game_of(self.CLIMB), (Attained(0, (), TRUE, ZERO, ONE),))
        assert failing(theorem, MEAN) == ["closed"]

    def test_the_player_has_no_choice(self):
        with pytest.raises(Rejected, match="has a choice"):
            drift("x = 0\nwhile choose([True, False]):\n    x *= 2\nreturn x", X, X)

    @pytest.mark.parametrize(
        ("changes", "cause"),
        [
            ({"variables": (X + 1,)}, "distinct variables"),
            ({"variables": (X, X)}, "distinct variables"),
            ({"variables": (X, K)}, "has the variables"),
            ({"variables": (integer("face#0"),)}, "reserved"),
            ({"mean": integer("face#0")}, "reserved"),
            ({"choices": (TRUE,)}, "one condition"),
        ],
    )
    def test_a_claim_is_well_formed(self, changes, cause):
        with pytest.raises(Rejected, match=cause):
            drift(self.CLIMB, **{"mean": X, "weight": X, **changes})

    def test_claims_do_not_share_points_or_capture_variables(self):
        game = game_of(self.CLIMB)
        loop = Attained(head_of(game), (X,), TRUE, X, X)
        for about, claims, cause in [
            (game, (loop, loop), "two claims"),
            (game, (loop,), "nothing is claimed"),
            (game, (Attained(0, (), TRUE, X, ONE), loop), "not its own"),
            (game_of(self.CLIMB, "a=1", a=X), (loop,), "not its own"),
            (games.variance(game), (loop,), "does not apply"),
        ]:
            with pytest.raises(Rejected, match=cause):
                games.drift_mean(about, claims)

    def test_an_integer_variable_stays_an_integer(self):
        with pytest.raises(IllFormed):
            drift("x = 1\nwhile flip(1 / 2):\n    x /= 2\nreturn x", X, X)


def bounds(text, mean, weight, goes, cap, ceiling, floor=0, invariant=TRUE, **state):
    game, head = from_head(text, **state)
    claim = Attained(head, (X,) * len(state), invariant, term(mean), term(weight), (goes,))
    return games.value_bounds(game, (claim,), ((term(cap), term(ceiling)),), term(floor))


class TestValueBounds:
    POT = bundled("double_or_nothing").source

    def pot(self, mean, weight, goes, cap):
        return bounds(self.POT, mean, weight, goes, cap, cap, invariant=X >= 1, pot=1)

    def test_double_or_nothing_is_worth_the_pot(self):
        theorem = self.pot(X, 2 * X + 1, FALSE, X)
        assert failing(theorem, BOUNDS) == []
        low, high = split(theorem)[1].args
        assert low.args[0] is high.args[1] is ONE

    @pytest.mark.parametrize("weight", [100, 100 * X, 100 * X + 100, X**2, -(X**2)])
    def test_twice_the_pot_fails_only_to_be_attained(self, weight):
        assert failing(self.pot(2 * X, weight, TRUE, 2 * X), BOUNDS) == ["weight"]

    def test_twice_the_pot_is_not_attained_by_stopping(self):
        assert failing(self.pot(2 * X, 9 * X, FALSE, 2 * X), BOUNDS) == ["mean"]

    def test_a_cap_covers_every_option(self):
        assert failing(self.pot(X, 2 * X + 1, FALSE, X / 2), BOUNDS) == ["cap", "ceiling"]

    def test_every_option_keeps_the_invariant(self):
        theorem = bounds(self.POT, X, 2 * X + 1, FALSE, X, X, invariant=equal(X, 1), pot=1)
        assert failing(theorem, BOUNDS) == ["closed"]

    @pytest.mark.parametrize("goal", ["max", "min"])
    def test_a_fair_walk_is_not_worth_nothing(self, goal):
        """Waiting for one step ahead pays 1, whether the walk is a tally or a state."""
        walk = "x = 0\nwhile choose([True, False]):\n    x += 1 if flip(1 / 2) else -1\nreturn {}"
        tally, state = (source(walk.format(paid), goal=goal) for paid in ("x", "x + x - x"))
        for ceiling in (0, 1000, -1):
            assert failing(bounds(tally, 0, 1, FALSE, 0, ceiling), BOUNDS) == ["ceiling"]
        size = if_else(X < 0, -X, X)
        assert "cap" in failing(bounds(state, X, 2 * size + 1, FALSE, X, size, x=0), BOUNDS)

    def test_a_cap_needs_a_floor(self):
        """Double the stake until it wins: that gains 1 for sure, though each bet is fair."""
        body = """
            x = 1
            while choose([True, False]):
                if flip(1 / 2):
                    return 1
                x *= 2
            return 1 - x
        """
        theorem = bounds(source(body), 1 - X, 2 * X, FALSE, 1 - X, 1, -10, X >= 1, x=1)
        assert failing(theorem, BOUNDS) == ["cap"]
        with pytest.raises(Rejected, match="not its own"):
            bounds(source(body), 1 - X, 2 * X, FALSE, 1 - X, 1, 1 - X, X >= 1, x=1)

    def test_minimising_turns_the_bounds_around(self):
        body = "cost = 0\nwhile choose([True, False]):\n    cost += 1\nreturn cost + 3"
        text = source(body, goal="min")
        theorem = bounds(text, 3, 7, FALSE, 2, 0, -2)
        assert failing(theorem, BOUNDS) == []
        low, high = split(theorem)[1].args
        assert (low.args[0], high.args[1]) == (term(2), term(3))
        assert failing(bounds(text, 3, 7, FALSE, 4, 0, -4), BOUNDS) == ["cap"]

    def test_each_round_has_its_bounds(self):
        game, head = from_head(self.POT, pot=1)
        with pytest.raises(Rejected, match="one formula"):
            games.value_bounds(game, (Attained(head, (X,), TRUE, X, X, (FALSE,)),), (), ZERO)


class TestStoppingLaw:
    NAMES = ("opening", "first", "round", "survival", "last")
    GAME = games.value(bundled("mlynar").source, {"n": 6})
    J = integer("j")
    SURVIVAL = product_over(J, 1, K - 1, 1 - J / 6)

    def apply(self, quantity=GAME, **changes):
        given = {"k": K, "low": ONE, "last": term(6), "point": head_of(self.GAME), "state": (K,)}
        given |= {"earned": ZERO, "payoff": K, "survival": self.SURVIVAL}
        return games.stopping_law(quantity, *{**given, **changes}.values())

    @pytest.mark.parametrize(
        ("quantity", "expected"),
        [
            (GAME, Fraction(899, 324)),
            (games.variance(GAME), Fraction(160235, 104976)),
            (games.pmf(GAME, 4), Fraction(5, 27)),
            (games.pmf(GAME, Fraction(5, 2)), 0),
            (games.cdf(GAME, 2), Fraction(4, 9)),
        ],
    )
    def test_a_true_claim_gives_the_law(self, quantity, expected):
        theorem = self.apply(quantity)
        assert failing(theorem, self.NAMES) == []
        assert split(theorem)[1].args[0] is quantity
        assert evaluate(split(theorem)[1].args[1], {}) == expected

    @pytest.mark.parametrize(
        ("changes", "fault"),
        [
            ({"payoff": K + 1}, ["round"]),
            ({"earned": ONE, "payoff": K + 1}, ["opening"]),
            ({"earned": K - 1, "payoff": 2 * K - 1}, ["round"]),
            ({"state": (ONE,), "payoff": ONE}, ["round", "survival"]),
            ({"survival": 2 * SURVIVAL}, ["first"]),
            ({"survival": (7 - K) / 6}, ["survival"]),
            ({"last": term(5)}, ["last"]),
            ({"last": term(-3), "survival": (K + 2) / 3}, ["last"]),
        ],
    )
    def test_each_obligation_catches_its_fault(self, changes, fault):
        assert failing(self.apply(**changes), self.NAMES) == fault

    @pytest.mark.parametrize(
        ("changes", "cause"),
        [
            ({"k": K + 1}, "by a variable"),
            ({"k": real("k")}, "by integers"),
            ({"low": term(Fraction(1, 2))}, "by integers"),
            ({"last": real("n")}, "by integers"),
            ({"last": K}, "already in use"),
            ({"quantity": games.pmf(GAME, K)}, "already in use"),
            ({"payoff": integer("face#0")}, "reserved"),
            ({"state": ()}, "has the variables"),
        ],
    )
    def test_a_claim_is_well_formed(self, changes, cause):
        with pytest.raises(Rejected, match=cause):
            self.apply(**changes)

    @pytest.mark.parametrize(
        "body",
        [
            "k = choose([1, 2])\nwhile roll(d(6)) > k:\n    k += 1\nreturn k",
            "k = 1\nwhile roll(d(6)) > k:\n    k += choose([1, 2])\nreturn k",
        ],
    )
    def test_the_player_has_no_choice(self, body):
        with pytest.raises(Rejected, match="has a choice"):
            self.apply(game_of(body), point=head_of(game_of(body)))

    def test_the_opening_leads_to_the_loop(self):
        game = game_of(
            "if flip(1 / 2):\n    return 0\nk = 1\nwhile roll(d(6)) > k:\n    k += 1\nreturn k"
        )
        assert failing(self.apply(game, point=head_of(game)), self.NAMES) == ["opening"]

    def endless(self, payoff, quantity=lambda game: game):
        game = game_of(f"k = 1\nwhile flip(1 / 2):\n    k += 1\nreturn {payoff}")
        paid, survival = {"k + k": 2 * K, "(-2) ** k": (-2) ** K}[payoff], 2 / 2**K
        return self.apply(quantity(game), last=None, payoff=paid, survival=survival)

    def test_without_a_last_round_the_sums_must_converge(self):
        theorem = self.endless("k + k")
        assert failing(theorem, (*self.NAMES[:4], None, "sign")) == []
        obligations, conclusion = split(theorem)
        assert obligations[4].op == "tends_to" and obligations[4].args[1] is ZERO
        converges, law = conclusion.args[0](real("L")).args
        assert law.args[1] is converges.args[1] is real("L")
        partial = substitute(converges.args[0](N), {N: 3})
        assert evaluate(partial, {}) == 1 + 1 + Fraction(3, 4)

    def test_an_alternating_series_is_not_a_mean(self):
        assert failing(self.endless("(-2) ** k"), (*self.NAMES[:4], None, "sign")) == ["sign"]
        chance = self.endless("(-2) ** k", lambda game: games.pmf(game, 4))
        assert failing(chance, (*self.NAMES[:4], None)) == []
