"""Exported models have the game's own states, and Storm's exact mode finds the game's value."""

import importlib.util
import re
from fractions import Fraction

import pytest

from symbolic.core.errors import NoAnswer
from symbolic.export.prism import model as exported
from symbolic.methods.finite.solver import solve_finite
from symbolic.model.machine import Machine
from symbolic.reading.game import Game
from tests.support import bundled, require, run

HEAD = "from symbolic import choose, d, flip, game, pool, roll\n@game\n"

WRITTEN = {
    "remainders and halves": """
def g():
    total = 0
    while total < 30 and choose(["roll", "stop"]) == "roll":
        total += roll(d(6))
        if total % 7 == 0:
            total //= 2
    return total * total / 3 if total < 30 else 0
""",
    "a board that wraps, with negative places": """
def g():
    place = -3
    for _ in range(4):
        place = (place + roll(d([-2, 1, 9])) + 20) % 40 - 20
        if place % -3 == -1 and flip(1 / (abs(place) + 1)):
            place = -place // 2
    return max(place, -5)
""",
    "awkward names": """
def g():
    módulo, at, init, _, 点 = 0, 1, 0, 0, 0
    while at < 4:
        init += choose([-1, 0.5, 2]) * roll(d(2))
        módulo, at, _, 点 = init, at + 1, 点, choose([True, False, None, "roll", "2 // x"]) == True
        if flip(0.3):
            return módulo - at + _
    return módulo * 点
""",
    "an entry fee, and play that can stall": """
def g():
    purse, best = -2, 0
    while choose(["again", "wait", "stop"]) != "stop":
        purse -= 1
        best = max(best, roll(d(8)))
    return purse + 3 * best
""",
    "names that Storm reserves": """
def g():
    ctmdp, endmodules, trues, exactlyOneOf = 0, 0, 0, 0
    while ctmdp < 3 and choose(["endmodule", "true"]) == "true":
        ctmdp, endmodules, trues, exactlyOneOf = ctmdp + 1, roll(d(2)), endmodules, trues
    return ctmdp * endmodules * trues * exactlyOneOf
""",
    "nothing to roll": "def g():\n    return 7 / 2",
    "a chance with a huge denominator": "def g():\n    return 5 if flip(1 / 3**30) else 0",
}

BUNDLED = [
    ("blackjack", {"limit": 10}, None),
    ("blackjack", {}, "uniform"),
    ("birthday", {"n": 6}, None),
    ("coupons", {}, None),
    ("craps", {}, None),
    ("drop_dead", {"dice": 3}, None),
    ("exploding", {}, None),
    ("gambler", {"target": 12}, None),
    ("last_roll", {"rolls": 5}, None),
    ("maximum_dice", {"dice": 3}, None),
    ("mlynar", {"n": 25}, None),
    ("no_repeat", {}, None),
    ("paid_reroll", {"faces": 20}, None),
    ("push_your_luck", {}, "'roll' if res < 44 else 'stop'"),
    ("red_black", {"each": 8}, None),
    ("risk", {}, None),
    ("secretary", {}, None),
    ("solitaire_pig", {"target": 25}, None),
    ("threes", {"dice": 3}, None),
]


def model_text(program, values):
    return exported(program, values).text


def by_storm(text, path, exactly=True):
    """The value, as the model's opening comment says to find it, and the number of states."""
    require(importlib.util.find_spec("stormpy"), "stormpy is not installed")
    import stormpy

    path.write_text(text, encoding="ascii")
    model = stormpy.parse_prism_program(str(path))
    query = stormpy.parse_property(re.search("// Property: (.*)", text)[1], model)
    options = stormpy.BuilderOptions(query)
    options.set_exploration_checks(True)
    built = stormpy.build_model[stormpy.Rational if exactly else float](model, options=options)
    result = Fraction(str(stormpy.model_checking(built, query).get_value(built.initial_states[0])))
    reading = re.search("// The value of the game is (.*) minus (.*)\\.", text)
    if reading:
        first, second = (result if s == "the result" else Fraction(s) for s in reading.groups())
        result = first - second
    return result, built.nr_states


def assert_agrees(game, values, policy, path):
    program, values = game.compile(policy), game.bind(values)
    machine = Machine(program, values)
    solved = solve_finite(machine, program.goal)
    has_opening = machine.start[0] != 0 or machine.start[1] is None
    expected = solved.value, len(solved.graph.states) + has_opening
    assert by_storm(model_text(program, values), path / "model.prism") == expected


@pytest.mark.parametrize(("name", "values", "policy"), BUNDLED)
def test_storm_agrees_on_a_bundled_game(name, values, policy, tmp_path):
    assert_agrees(bundled(name), values, policy, tmp_path)


@pytest.mark.parametrize("name", WRITTEN)
def test_storm_agrees_on_a_game_in_another_style(name, tmp_path):
    assert_agrees(Game.from_source(HEAD + WRITTEN[name].lstrip()), {}, None, tmp_path)


def test_a_model_states_the_rules_and_does_not_list_the_states():
    game = bundled("red_black")
    small, large = (model_text(game.compile(), {"each": each}) for each in (5, 50))
    assert len(small.splitlines()) == len(large.splitlines()) < 50
    assert "red/(red+black) : " in large


@pytest.mark.parametrize(
    ("name", "reason"), [("pig", "has an opponent"), ("pig_turn", "`total` can take infinitely")]
)
def test_what_prism_cannot_hold_is_refused(name, reason):
    game = bundled(name)
    with pytest.raises(NoAnswer, match=reason):
        model_text(game.compile(), {"target": 10} if name == "pig" else {})


def test_an_integer_too_large_for_prism_is_refused():
    source = "def g():\n    x = roll(d(2)) * 2**40\n    return x if flip(0.5) else 0"
    with pytest.raises(NoAnswer, match="`x` passes 2,147,483,647"):
        model_text(Game.from_source(HEAD + source).compile(), {})


LOSING = """def g():
    purse = {}
    while roll(d(36)) > 1{}:
        purse += {}
    return purse + {}
"""
ASKED = " and choose([0, 1])"


@pytest.mark.parametrize("goal", ["max", "min"])
@pytest.mark.parametrize(
    "parts",
    [(0, "", -1, 0), (-2, ASKED, -1, "5 * roll(d(2))"), (0, ASKED, 1, "-90 * roll(d(2))")],
    ids=["fees", "fees and a prize", "earnings and a fine"],
)
def test_negative_rewards_are_shifted_away(parts, goal, tmp_path):
    game = Game.from_source(f"@game(goal={goal!r})\n" + LOSING.format(*parts))
    made = exported(game.compile(), {})
    assert not made.warnings and 'rewards "payoff"' in made.text
    assert_agrees(game, {}, None, tmp_path)
    exact, default = (by_storm(made.text, tmp_path / "g.prism", mode)[0] for mode in (True, False))
    assert default == pytest.approx(exact, abs=0.01)


def test_negative_rewards_that_stay_are_warned_of(tmp_path):
    game = "@game\n" + LOSING.format(0, ASKED, "choose([-1, 1]) * roll(d(2))", 0)
    done = run("export", game, "--to", "prism", "-o", tmp_path / "g.prism")
    assert "warning: Some rewards are negative" in done.stdout
    assert "// Warning: Some rewards are negative" in (tmp_path / "g.prism").read_text()
