"""`solve` proves its answer for games in many styles, and says why when it cannot."""

from fractions import Fraction
from types import SimpleNamespace

import pytest

from symbolic import solve
from symbolic.core.errors import InternalError
from symbolic.engine.planner import Problem
from symbolic.kernel import certificate, games, writing
from symbolic.kernel.terms import ZERO, equal, if_else, integer, sum_over
from symbolic.prove.certify import game_term
from symbolic.prove.failure import Unproved
from symbolic.prove.games.rounds import discharge_obligations, holds, settle
from symbolic.prove.games.solving import prove_solved
from symbolic.prove.logic.steps import proof_of
from tests.kernel.games_support import head_of, source
from tests.support import bundled

BUST = "face = roll(d(6))\nif face == 1:\n    return 0\n"


def pushing(round_, start="total = 0", payoff="total", goal="max"):
    inside = "".join(f"    {line}\n" for line in round_.split("\n"))
    loop = f'while choose(["roll", "stop"]) == "roll":\n{inside}'
    return source(f"{start}\n{loop}return {payoff}", goal=goal)


def proved(game, parameters=None, policy=None):
    """The number that the kernel's theorem gives, once that is seen to be about this very game."""
    solution = solve(game, parameters, policy=policy)
    assert solution["value"].status == "proved", solution.unproved
    theorem = proof_of(solution.theorem)
    about, number = theorem.conclusion.args
    assert not theorem.hypotheses
    assert (about.data.source, about.data.policy) == (solution.game.source, policy)
    stated = {name: each.data for name, each in games.Play.of(about).arguments.items()}
    assert stated == solution.parameters
    assert number.data == solution["value"].fraction
    return number.data


@pytest.mark.parametrize(
    ("name", "parameters", "value"),
    [
        ("maximum_dice", {"dice": 3}, Fraction(13049, 972)),
        ("threes", {}, Fraction(504205555, 80621568)),
        ("craps", {}, Fraction(244, 495)),
        ("coupons", {}, Fraction(147, 10)),
        ("exploding", {}, Fraction(21, 5)),
        ("paid_reroll", {}, Fraction(1223, 14)),
        ("gambler", {"capital": 2, "target": 8}, Fraction(4, 25)),
        ("pig", {"target": 2}, Fraction(6, 7)),
        ("solitaire_pig", {"target": 2}, Fraction(6, 5)),
        ("no_repeat", {}, Fraction(223, 36)),
        ("mlynar", {}, Fraction(899, 324)),
        ("double_or_nothing", {}, 1),
        ("pig_turn", {}, Fraction(492303203, 60466176)),
    ],
)
def test_bundled_games_are_proved(name, parameters, value):
    assert proved(name, parameters) == value


def test_a_prize_before_a_cycle_that_costs_is_no_obstacle():
    body = """
        score = 0
        score += roll(d(2))
        while choose(["wait", "go"]) == "wait":
            score -= roll(d([0, 1]))
        return score
    """
    assert proved(source(body)) == Fraction(3, 2)


PIG_STYLES = {
    "choice last": """
        pot = 0
        while True:
            if (shown := roll(d(6))) != 1:
                pot = pot + shown
            else:
                return 0
            if not choose([True, False]):
                return pot
    """,
    "flip": """
        pot = 0
        while choose({"again", "bank"}) != "bank":
            if flip(1 / 6):
                return 0
            pot += roll(d(range(2, 7)))
        return pot
    """,
    "flag": """
        pot, playing = 0, True
        while playing:
            shown = roll(d([6, 5, 4, 3, 2, 0]))
            if shown == 0:
                pot, playing = 0, False
            else:
                pot += shown
                playing = choose([False, True])
        return pot
    """,
    "word": """
        pot, action = 0, "roll"
        while action == "roll":
            shown = roll(d(6))
            if shown in (1,):
                return 0
            pot += shown
            action = choose(["hold", "roll"])
        return pot
    """,
}


@pytest.mark.parametrize("style", PIG_STYLES)
def test_one_game_in_many_styles_has_one_proved_value(style):
    assert proved(source(PIG_STYLES[style])) == Fraction(492303203, 60466176)


UNBOUNDED = {
    "penalty": pushing(BUST.replace("return 0", "return -5") + "total += face"),
    "half is kept": pushing(BUST.replace("return 0", "return total // 2") + "total += face"),
    "halves": pushing(BUST + "total += face / 2"),
    "squared": pushing(BUST + "total += face", payoff="total ** 2"),
    "minimised": pushing(BUST + "total += face", payoff="-total", goal="min"),
    "pool": pushing("a, b = pool(2, d(3))\nif a == b:\n    return 0\ntotal += b"),
    "remainder": pushing("total += roll(d(4))\nif total % 3 == 0:\n    return 0"),
    "reset": pushing(BUST.replace("6", "4") + "total = 0 if face == 2 else total + face"),
    "lives": pushing(
        "if flip(1 / 3):\n    lives -= 1\n"
        "    if lives < 1 or flip(0.5):\n        return 0\ntotal += 2",
        "total, lives = 0, 2",
    ),
    "inner loop": pushing(
        "for _ in range(2):\n    if flip(1 / 5):\n        return 0\n    total += roll(d(2))"
    ),
    "fee": pushing(
        "paid -= 1\n" + BUST.replace("return 0", "return paid") + "total += face",
        "total, paid = 0, 0",
        "paid + total",
    ),
    "choice of die": source(
        """
        total = 0
        while size := choose([3, 5, 0]):
            face = roll(d(size))
            if face == 1:
                return 0
            total += face
        return total
        """
    ),
}


@pytest.mark.parametrize("name", UNBOUNDED)
def test_an_unbounded_game_is_worth_what_a_high_cap_leaves_it(name):
    """The twin is finite: it offers only the last option, to stop, once the total is high."""
    text = UNBOUNDED[name]
    capped = text.replace("])", "][-1 if total > 60 else 0:])", 1)
    assert capped != text
    twin = solve(capped, prove=False)
    assert not hasattr(twin.solved, "witness")
    assert proved(text) == twin["value"].fraction


def test_a_finite_part_beside_the_total():
    assert float(proved("twice_running")) == pytest.approx(8.661453919109)
    assert proved("twice_running", policy="uniform") == Fraction(18, 7)


def test_policies_with_and_without_a_last_total():
    assert proved("push_your_luck", policy="uniform") == Fraction(1427013885551, 121000000000)
    assert proved("push_your_luck", policy="'roll'") == 0
    early = proved("push_your_luck", policy="'roll' if res < 44 else 'stop'")
    assert float(early) == pytest.approx(17.6726117)


@pytest.mark.parametrize(
    ("update", "payoff"), [("spent += cost", "face - spent"), ("spent += 1", "face - cost * spent")]
)
def test_a_cost_that_is_taken_from_the_prize_is_proved(update, payoff):
    body = f"""
        spent, face = 0, roll(d(100))
        while choose(["again", "take"]) == "again":
            {update}
            face = roll(d(100))
        return {payoff}
    """
    value = solve(source(body, "cost=1"))["value"]
    assert (value.fraction, value.status) == (Fraction(1223, 14), "proved")


def test_a_threshold_proof_replays():
    theorem = proof_of(solve("pig_turn", faces=4).theorem)
    assert certificate.replay(writing.dumps({"v": theorem}))["v"].conclusion is theorem.conclusion


@pytest.mark.parametrize(
    ("game", "parameters", "reason"),
    [
        ("maximum_dice", {"dice": 30}, "too large to prove"),
        (source("return roll(d(faces))", "faces=(1, 2)"), {"faces": (1, 5)}, "only to a number"),
        (
            source("if choose([0, 1]):\n    while flip(1):\n        pass\nreturn 3"),
            {},
            "strategy that ends the game",
        ),
        (pushing(BUST + "total += len({face, 2})"), {}, "cannot reason symbolically"),
    ],
)
def test_beyond_the_tactics_the_value_stays_computed(game, parameters, reason):
    solution = solve(game, parameters)
    assert solution["value"].status == "computed"
    assert reason in solution.unproved


@pytest.mark.parametrize("name", ["craps", "pig_turn"])
def test_a_solver_that_is_wrong_is_a_bug(name):
    program, right = bundled(name).compile(), solve(name, prove=False).solved
    extras = {"witness": right.witness} if hasattr(right, "witness") else {}
    wrong_value = SimpleNamespace(
        is_reduced=False, value=right.value + 1, value_at=right.value_at, **extras
    )
    with pytest.raises(InternalError, match="proved something else"):
        prove_solved(game_term(Problem(program, program.defaults)), wrong_value)
    doubled = SimpleNamespace(
        is_reduced=False, value=2 * right.value, value_at=lambda s: 2 * right.value_at(s), **extras
    )
    with pytest.raises(InternalError):
        prove_solved(game_term(Problem(program, program.defaults)), doubled)


def test_a_failed_obligation_comes_with_a_counterexample():
    text, total = bundled("pig_turn").source, integer("total")
    head = head_of(games.value(text, {}))
    game = games.value(text, {"total": 19}, None, head)
    claim = games.Attained(head, (total,), total >= 19, total, 2 * total + 1, (total < 0,))
    with pytest.raises(Unproved) as failure:
        discharge_obligations(games.value_bounds(game, (claim,), ((total, total),), ZERO))
    assert list(failure.value.counterexample.values()) == [19]


def test_settling_decides_tests_inside_a_sum():
    k, x = integer("k"), integer("x")
    whole = sum_over(k, 1, 4, if_else(equal(k, 2), 0, x + k))
    assert all(part.op not in ("if", "sum") for part in settle(whole).conclusion.args[1].args)
    assert holds(equal(whole, 3 * x + 8)).conclusion is equal(whole, 3 * x + 8)
    with pytest.raises(Unproved):
        holds(equal(whole, 3 * x + 9))
