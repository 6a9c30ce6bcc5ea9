from dataclasses import replace
from fractions import Fraction

import pytest
from sympy import Max, Rational, Symbol, cancel

from symbolic import Game, NoAnswer, derive, solve
from symbolic.core.errors import Declined, InternalError
from symbolic.equations.assumptions import Setting
from symbolic.equations.stopping_problem import stopping_problems
from symbolic.methods.checking import checked
from tests.formulas.reader import applies, derived, value
from tests.formulas.variants import BUST_ON_ONE, LUCK, pushing, written

# Worked by hand, at the given values: the step's slope and offset, and the threshold.
EXPECTED = {
    "bust_on_one": ("5/6", "10/3", 20),
    "losses": ("-5/6", "-10/3", 20),
    "minimum": ("3/4", "9/4", 9),
    "forced_first": ("5/6", "10/3", 20),
    "choice_last": ("7/8", "7/2", 28),
    "flag": ("2/3", "3", 9),
    "first_roll_free": ("5/6", "5/2", 15),
    "two_dice": ("25/36", "50/9", 19),
    "doubles": ("5/6", "35/6", 35),
    "seven": ("5/6", "35/6", 35),
    "coin": ("4/5", "12/5", 12),
    "halves": ("5/6", "5/3", 10),
    "keep_half": ("11/12", "10/3", 40),
    "penalty": ("5/6", "5/2", 15),
    "odd_faces": ("5/7", "19/7", 10),
    "loaded": ("4/5", "16/5", 16),
    "setback": ("5/6", "5/2", None),
    "fee": ("5/6", "7/3", 14),
}


@pytest.mark.parametrize("name", LUCK)
def test_step_and_threshold_in_every_style(no_guess, name):

    source, symbols = LUCK[name]
    found, given = derived(source, *symbols), Game.from_source(source).defaults
    slope, offset, threshold = EXPECTED[name]
    for total in (50, 61):
        step = value(found["step"], **given, total=total, pot=total)
        assert step == Rational(slope) * total + Rational(offset)
    assert (value(found["threshold"], **given) if "threshold" in found else None) == threshold


def test_the_founding_game():
    res, faces, minimum = Symbol("res"), Symbol("faces"), Symbol("minimum")
    fixed = derive("push_your_luck", prove=False)
    assert fixed.step == Rational(9, 10) * res + Rational(9, 2)
    assert fixed.gain == Rational(9, 2) - res / 10
    assert fixed.threshold == 45
    assert fixed.random_value == Rational(10, 11) * res + Rational(450, 121)
    assert fixed.mean == Rational(17680409149260396893692813128926718104440139451, 10**45)
    general = derive("push_your_luck", "faces", "minimum", prove=False)
    assert cancel(general.step - (faces - 1) * (res / faces + Rational(1, 2))) == 0
    assert general.threshold == Max(minimum, faces * (faces - 1) / 2)
    assert derive("push_your_luck", "faces", prove=False).threshold.subs(faces, 3) == 10


@pytest.mark.parametrize("faces", [5, 9])
def test_the_threshold_is_where_the_best_policy_stops(faces):
    source, _ = LUCK["two_dice"]
    threshold = value(derived(source, "n")["threshold"], n=faces)

    def worth(at):
        policy = f'"roll" if total < {at} else "stop"'
        return solve(source, n=faces, policy=policy, prove=False).value

    assert worth(threshold) == solve(source, n=faces, prove=False).value > worth(threshold - 1)


def test_random_play_from_the_start_of_a_game_with_no_minimum():
    source, _ = LUCK["bust_on_one"]
    random = solve(source, n=8, policy="uniform", prove=False).value
    assert value(derived(source, "n")["random_value"], n=8, total=0) == random


def test_a_total_that_can_be_reset_has_a_threshold_beyond_the_root_of_the_gain():
    body = BUST_ON_ONE.replace("total += face", "total = total + face if face > 2 else 0")
    source, _ = pushing("n=6", body, "n")
    found = derive(source, prove=False)
    assert found.gain.subs("total", 9) == 0
    policies = {at: f'"roll" if total < {at} else "stop"' for at in range(9, 16)}
    best = max(policies, key=lambda at: solve(source, policy=policies[at], prove=False).value)
    assert found.threshold == best == 13
    assert "threshold" not in derive(source, "n", prove=False)


def test_a_chance_may_be_the_symbol():
    threshold = derived(LUCK["coin"][0], "p", "prize")["threshold"]
    assert value(threshold, p=Fraction(3, 10), prize=2) == 5


@pytest.mark.parametrize(
    "body",
    [
        BUST_ON_ONE.replace("face == 1", "face <= total"),
        BUST_ON_ONE.replace("return 0", "return total // 2"),
        BUST_ON_ONE.replace("+= face", "= total * total + face"),
    ],
)
def test_a_step_that_is_not_affine_gets_no_step_formula(body):

    game = Game.from_source(pushing("n=6", body, "n")[0])
    with pytest.raises(Declined, match=r"`total`|rounded"):
        next(stopping_problems(Setting(game.compile(), game.bind({}), ["n"])))


def opening_with(opening, added="face * mult", paid="total"):
    body = BUST_ON_ONE.replace("+= face", f"+= {added}").replace("\n", "\n    ")
    loop = f'while choose(["roll", "stop"]) == "roll":\n    {body}'
    return written("n=6", f"total = 0\n{opening}\n{loop}\nreturn {paid}", "")[0]


@pytest.mark.parametrize(
    ("opening", "multipliers"),
    [
        ("mult = roll(d(2))", (1, 2)),
        ("mult = roll(d(n))", (1, 6)),
        ("mult = 3 if flip(1 / 3) else 1", (1, 3)),
        ("mult = 1\nif roll(d(4)) == 4:\n    mult = 1 / 2", (1, Fraction(1, 2))),
        ("mult = 1\nfor _ in range(2):\n    mult += roll(d(2))", (3, 5)),
    ],
)
@pytest.mark.parametrize("symbols", [(), ("n",)])
def test_the_formulas_carry_a_variable_that_differs_between_plays(
    no_guess, opening, multipliers, symbols
):
    found = derived(opening_with(opening), *symbols)
    for mult in multipliers:
        assert applies(found["threshold"], n=6, mult=mult)
        assert value(found["threshold"], n=6, mult=mult) == 20 * mult
        assert value(found["gain"], n=6, mult=mult, total=2) == Fraction(20 * mult - 2, 6)


@pytest.mark.parametrize(
    ("opening", "added"),
    [
        ("double = flip(1 / 2)", "face * (2 if double else 1)"),
        ("mode = 'hard' if flip(1 / 2) else 'easy'", "face + (mode == 'easy')"),
        ("scores = [1, roll(d(2))]", "face * scores[1]"),
        ("mult = roll(d(3))", "face * (5 if mult == 3 else 1)"),
        ("mult = 1", "face * mult\nmult = 2"),
        ("mult = 1", "face * mult\nmult = roll(d(2))"),
    ],
)
def test_no_formula_speaks_for_one_state_of_several(opening, added):
    assert not {"step", "threshold"} & derive(opening_with(opening, added), prove=False).keys()


def test_a_symbolic_die_may_be_kept_in_a_variable():
    found = derived(opening_with("die = d(n)", "face").replace("roll(d(n))", "roll(die)"), "n")
    assert value(found["threshold"], n=6) == 20
    assert found["checked_at"]


def test_the_check_catches_a_formula_that_leaves_out_a_state():
    derivation = derive(opening_with("mult = roll(d(2))"), prove=False).derivation
    fact = derivation.facts["threshold"]
    first = replace(fact.at, state={**fact.at.state, "mult": 1})
    narrow = replace(fact, value=Rational(20), where=(), at=first)
    with pytest.raises(InternalError, match="is wrong"):
        checked(replace(derivation, facts={"threshold": narrow}))


def test_the_range_of_the_total_is_among_the_conditions():
    found = derived("push_your_luck", "faces", "minimum")
    assert found["step"]["conditions"] == ["faces >= 1", "res >= 0", "res >= minimum"]
    assert found["step"]["integers"] == ["faces", "minimum", "res"]
    assert "res ≥ 0 and res ≥ minimum" in found["threshold"]["note"]
    assert "already earned" in derived(LUCK["fee"][0], "n")["step"]["note"]


def test_random_play_whose_total_swings_ever_wider_has_no_formula():
    body = "if flip(1 / 2):\n    return 0\ntotal = 1 + total * roll(d([-10, 10]))"
    assert derived(pushing("p=1", body, "")[0], "p").keys() & {"step", "random_value"} == {"step"}


def test_a_game_with_no_structure_is_refused_with_the_reasons():
    with pytest.raises(NoAnswer, match="no closed form was found in p: ") as refusal:
        derive("gambler", "p", target=5)
    assert sum(reason in refusal.value.cause for reason in set(refusal.value.reasons.values())) == 1
    assert refusal.value.reasons["a finite system"] == "the game has choices"
