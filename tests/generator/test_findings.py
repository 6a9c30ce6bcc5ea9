"""The faults that random games have found, each cut down to a small game."""

import ast
from fractions import Fraction

import pytest

from symbolic import Game, derive, solve
from tests.generator import engine, formulas
from tests.generator.grammar import IMPORTS
from tests.generator.skeletons import Sample
from tests.generator.trial import Tally, Trial

TABLE = "value by a small table"
LATE_TRAP = """
@game
def play(n=4):
    face, rolls = roll(d(n)), 0
    while choose(["again", "keep"]) == "again":
        rolls += 1
        if flip(1 / 2):
            break
        face = max(face, roll(d(n)))
        if rolls == 20 and flip(1 / 2):
            return 0
    return face - rolls / 2
"""
GROWING_LIST = """
@game
def play(n=3):
    seen = []
    for i in range(3):
        seen.append(roll(d(n)))
        if choose(["go", "stop"]) == "stop":
            break
    return {} % 2
"""
LOOK_ALIKES = """
@game
def play(n=3):
    face, mark = roll(d(n)), roll(d([{}, "a"]))
    if choose(["this", "that"]) == "this":
        return face + (mark == {!r})
    return 2.5
"""
OPEN_LOOP = """
@game
def play(size=3):
    total = 0
    while flip(1 / 2):
        i = 0
        while {}:
            i += 1
        total += i
    return total
"""
MAY_QUIT = """
@game
def play(n=4, q=3 / 4):
    level = k = 0
    while level < n:
        k += 1
        if flip({}):
            break
        if roll(d(n)) > level:
            level += 1
    return k + level
"""


def checked(source, method):
    """The counts of comparisons with plain Python, all of which must agree."""
    source, tally = IMPORTS + source, Tally()
    values = dict(Game.from_source(source).defaults)
    symbols = (ast.parse(source).body[-1].args.args[0].arg,)
    Trial(Sample(0, "", source, values, symbols, (), False, False), tally, only=[method]).run()
    assert [text for _, _, text in tally.findings] == []
    return tally.counts[method]


def test_a_rule_is_not_stretched_over_choices_that_the_bounds_leave_open():
    assert checked(LATE_TRAP, "value by formulas for the tail")["strategies"] == 1


@pytest.mark.parametrize("read", ["len(set(seen))", "max(seen)", "min(seen)"])
def test_a_strategy_names_a_summary_of_a_list_by_what_it_holds(read):
    assert checked(GROWING_LIST.format(read), "value by summaries of lists")["strategies"] == 1


@pytest.mark.parametrize(("text", "other"), [("", "b"), ("1", 1), ("None", None)])
def test_a_strategy_quotes_a_text_that_looks_like_something_else(text, other):
    source = LOOK_ALIKES.format(f"{text!r}, {other!r}", text)
    assert checked(source, TABLE)["strategies"] == 1
    assert repr(text) in str(solve(IMPORTS + source).solved.strategy())


@pytest.mark.parametrize("test", ["i < size", "i != size", "2 * i <= size + 1"])
def test_a_loop_that_forks_for_ever_is_declined_before_the_stack_overflows(test):
    assert checked(OPEN_LOOP.format(test), "formulas by a hazard rate")["declined"] == 1


@pytest.mark.parametrize(
    ("chance", "value"), [("q", Fraction(5, 4)), ("2 * q - 1", Fraction(3, 2))]
)
def test_the_conditions_of_a_formula_leave_out_its_poles(chance, value):
    game = Game.from_source(IMPORTS + MAY_QUIT.format(chance))
    method = engine.DERIVERS["formulas by a first-order recurrence"]
    mean = method(game.compile(), game.defaults, ("n", "q"))["mean"]
    assert not formulas.holds(mean.where, {"n": 1, "q": 1})
    assert formulas.holds(mean.where, point := {"n": 1, "q": Fraction(3, 4)})
    assert formulas.at(mean.everywhere, point) == value


MIDDLE_FACE = """
@game
def play(n=5, tries=15):
    k = 1
    while k < tries:
        face = roll(d(n))
        if 2 * face == n + 1 or k >= n:
            break
        k += 1
    return k if n >= 20 else 2 * k
"""


def test_a_formula_raises_no_zero_to_a_negative_power():
    game = Game.from_source(IMPORTS + MIDDLE_FACE)
    method = engine.DERIVERS["formulas by a first-order recurrence"]
    mean = method(game.compile(), game.defaults, ("n",))["mean"]
    covered = [n for n in range(1, 7) if formulas.holds(mean.where, {"n": n})]
    assert 5 in covered
    for n in covered:
        assert formulas.at(mean.everywhere, {"n": n}) == solve(game, n=n, prove=False).value


FLIP_AFTER_A_ROLL = """
@game
def play(n=4, p=2 / 3):
    k = 1
    while True:
        face = roll(d(n))
        if flip({}):
            return k
        k += 1
"""


@pytest.mark.parametrize("chance", ["p", "p * face / n"])
def test_a_game_that_never_ends_is_outside_the_conditions(chance):
    game = Game.from_source(IMPORTS + FLIP_AFTER_A_ROLL.format(chance))
    method = engine.DERIVERS["formulas by a finite system"]
    mean = method(game.compile(), game.defaults, ("n", "p") if chance == "p" else ("p",))["mean"]
    assert formulas.holds(mean.where, {"n": 4, "p": Fraction(1, 3)})
    assert not formulas.holds(mean.where, {"n": 4, "p": 0})


GROWING_PRIZE = """
@game
def play(n=5):
    k = 1
    while 2 * roll(d(n)) != n + 1 and k < n:
        k += 1
    return (3 / 2) ** k
"""


@pytest.mark.parametrize("n", [1, 3, 5])
def test_a_geometric_sum_whose_ratio_holds_a_floor_has_a_case_for_the_ratio_one(n):
    game = Game.from_source(IMPORTS + GROWING_PRIZE)
    found = engine.DERIVERS["formulas by a hazard rate"](game.compile(), game.defaults, ("n",))
    solved = solve(game, n=n, prove=False)
    assert formulas.holds(found["mean"].where, {"n": n})
    assert formulas.at(found["mean"].everywhere, {"n": n}) == solved.value
    assert formulas.at(found["variance"].everywhere, {"n": n}) == solved.variance


RISING_PRIZES = """
@game
def play(n=3):
    level = k = 0
    while level < n:
        k += {}
        if not flip(3 / 4):
            break
        level += 1
    return k
"""


@pytest.mark.parametrize("prize", ["level", "-level", "2 * level - 1", "1 - 2 * level"])
@pytest.mark.parametrize("n", [1, 2, 3])
def test_a_quadratic_payoff_has_its_law_when_the_first_round_is_the_last(prize, n):
    game = Game.from_source(IMPORTS + RISING_PRIZES.format(prize))
    found = derive(game, "n", prove=False)
    assert formulas.holds(found["pmf"].conditions, {"n": n})
    for x in range(-3, 4):
        solved = solve(game, n=n, at=x, prove=False)
        assert found.pmf.subs({"n": n, "x": x}).doit() == solved.pmf
        assert found.cdf.subs({"n": n, "x": x}).doit() == solved.cdf


TWO_ENDINGS = """
@game
def play(n=3, tries=7):
    k = 1
    while k < tries:
        face = roll(d(n))
        if face == 2:
            return k
        if face <= k:
            break
        k += 1
    return k % 3
"""


def test_of_two_endings_that_fall_together_the_law_follows_the_one_that_is_played():
    game = Game.from_source(IMPORTS + TWO_ENDINGS)
    assert derive(game, "n", prove=False).mean.subs("n", 3).doit() == Fraction(11, 9)
