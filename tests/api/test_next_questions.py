"""Several results, words, positions, sweeps, comparisons, and how they are shown."""

import csv
import json
import pickle
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from multiprocessing import get_context

import pytest

from symbolic import BadInput, derive, dice, expand, load_game, solve, sweep, verify
from symbolic.api.dice import notations
from symbolic.api.sweeps import listed_values
from symbolic.cli.main import run

SECOND_TRY = """@game
def g(cost=0):
    face, rolls = roll(d(6)), 1
    if choose(["keep", "again"]) == "again":
        face, rolls = roll(d(6)), 2
    return face - cost * rolls, rolls
"""
DUEL = """@game
def g(n=6):
    while True:
        if roll(d(n)) == 1: return "first"
        if roll(d(n)) == 1: return "second"
"""
BOX = """from itertools import combinations
@game
def g():
    up = {1, 2, 3, 4, 5, 6}
    while up:
        throw = roll(d([1, 2, 3, 4, 4, 4, 5, 6, 7]))
        ways = [c for size in (1, 2) for c in combinations(up, size) if sum(c) == throw]
        if not ways: return 0
        up -= set(choose(ways))
    return 1
"""


def printed(capsys, *arguments):
    assert run([*arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(("cost", "values"), [(0, ["17/4", "3/2"]), (1, ["17/6", "4/3"])])
def test_other_results_follow_the_strategy_that_is_best_for_the_first(cost, values):
    found = solve(SECOND_TRY, cost=cost).json()
    assert [each["exact"] for each in found["values"]] == values
    assert (found["value"]["exact"], found["values"][1]["name"]) == (values[0], "rolls")


def test_one_result_is_a_game_of_its_own():
    assert solve(load_game(SECOND_TRY).paying("rolls")).value == 2
    assert solve(SECOND_TRY, policy="'keep'").results["rolls"].fraction == 1


def test_words_have_a_law():
    found = solve(DUEL, at="second")
    assert (found["pmf"].fraction, found["pmf"].status) == (Fraction(5, 11), "proved")
    assert [each["value"] for each in found.json()["law"]["values"]] == ["first", "second"]
    with pytest.raises(BadInput, match="Its words are first, second"):
        solve(DUEL, at="third")
    with pytest.raises(BadInput, match="--result 'first'"):
        derive(DUEL, "n")


def test_words_that_are_put_together_are_found():
    law = solve("@game\ndef g(): return f'player {roll(d([1, 2, 2]))}'\n", prove=False).law
    assert {word: 3 * chance for word, chance in law.items()} == {"player 1": 1, "player 2": 2}
    assert law.rest == 0


def test_a_word_is_played_for_only_when_it_is_named():
    source = "@game\ndef g(): return 'win' if roll(d(choose([2, 3]))) == 1 else 'lose'\n"
    with pytest.raises(BadInput, match="Name the word"):
        solve(source)
    assert solve(load_game(source).paying("lose")).value * 3 == 2


@pytest.mark.parametrize(("res", "best"), [(44, [1, 0]), (45, [1, 1]), (60, [0, 1])])
def test_each_option_has_its_worth_in_a_game_without_end(res, best):
    options = solve("push_your_luck", position=f"res={res}", prove=False).options
    assert [each.best for each in options] == best
    assert options[1].value.fraction == res
    assert res < 45 or options[0].value.fraction == Fraction(9 * res + 45, 10)


def test_a_position_must_be_one_state():
    with pytest.raises(BadInput, match="differ in ways"):
        solve(BOX, position="up=[1, 2, 3, 4, 5, 6]", prove=False)
    with pytest.raises(BadInput, match="no choice is ever made with face = 7"):
        solve(SECOND_TRY, position={"face": 7}, prove=False)
    with pytest.raises(BadInput, match="Did you mean `face`"):
        solve(SECOND_TRY, position="fac=1", prove=False)


def test_a_parameter_may_still_be_called_position():
    assert solve("@game\ndef g(position=1): return position\n", position=4).value == 4


def test_a_sweep_is_a_table_a_csv_and_a_chart(tmp_path, capsys):
    (path := tmp_path / "g.py").write_text("@game\ndef g(n=2, p=1): return roll(d(n)) * p\n")
    files = ["--csv", str(tmp_path / "t.csv"), "--plot", str(tmp_path / "c.svg")]
    rows = printed(
        capsys, "solve", str(path), "--sweep", "n=0..2", "--sweep", "p=0.5,2", "--no-proof", *files
    )["rows"]
    assert [row["value"] and row["value"]["exact"] for row in rows] == [
        None,
        None,
        "1/2",
        "2",
        "3/4",
        "3",
    ]
    assert rows[4]["set"] == {"n": "2", "p": "1/2"}
    assert "no faces" in rows[0]["error"]
    table = list(csv.DictReader((tmp_path / "t.csv").read_text().splitlines()))
    assert (table[4]["p"], table[4]["value"], table[4]["value exact"]) == ("0.5", "0.75", "3/4")
    assert "<svg" in (tmp_path / "c.svg").read_text()
    assert run(["solve", str(path), "--csv", str(path)]) == 2
    assert run(["solve", str(path), "--plot", "chart.txt"]) == 2


def test_ranges_are_read_exactly():
    assert listed_values("0..1:0.5, 7") == [0, Fraction(1, 2), 1, "7"]
    assert listed_values("(1, 2),[3]") == ["(1, 2)", "[3]"]
    with pytest.raises(BadInput, match="from 1 to"):
        listed_values("5..2")


def test_notations_are_compared(capsys):
    assert notations(["2d6", "+", "1d4", "3d4", "-1", "d20"]) == ["2d6 + 1d4", "3d4 -1", "d20"]
    rows = printed(capsys, "dice", "2d6", "1d12")["rows"]
    assert [(row["name"], row["value"]["exact"]) for row in rows] == [
        ("2d6", "7"),
        ("1d12", "13/2"),
    ]


def test_a_sweep_runs_in_other_processes_and_keeps_its_proofs():
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as executor:
        rows = sweep({"duel": DUEL, "dice": "mlynar"}, n=[2], executor=executor)
    assert [row.value.fraction for row in rows] == [Fraction(2, 3), Fraction(3, 2)]
    assert rows[1].value.theorem.conclusion == solve("mlynar", n=2).theorem.conclusion


@pytest.mark.parametrize(
    "make",
    [
        lambda: load_game(DUEL).paying("first"),
        lambda: solve(SECOND_TRY, law=True),
        lambda: derive("@game\ndef g(n=6): return roll(d(n))\n", "n"),
        lambda: expand("mlynar", "n", terms=1, prove=False),
        lambda: verify("@game\ndef g(n=6): return roll(d(n))\n", "n", "mean >= 1"),
    ],
)
def test_games_and_results_pickle(make):
    original = make()
    assert repr(pickle.loads(pickle.dumps(original))) == repr(original)


def test_a_long_fraction_is_abridged_on_screen_only():
    solution = solve("@game\ndef g(): return flip(1 - 1 / 3**400)\n", prove=False)
    assert "(191/191 digits)" in solution["value"].text()
    assert solution.json()["value"]["exact"] == f"{3**400 - 1}/{3**400}"


def test_a_law_shows_percentages_and_what_is_reached_at_least():
    row = dice("2d6").law.text().split("\n")[6].split()
    assert row == ["7", "16.67%", "58.33%", "█" * 30, "0.166666666667", "≈", "1/6"]
    short = solve("@game\ndef g(): return roll(d(4))\n", law=2, prove=False).law.text()
    assert "25.00% to 75.00%" in short


def test_a_strategy_is_keyed_on_the_throw_with_the_likeliest_first():
    strategy = solve(BOX, prove=False).strategy
    assert strategy.columns == ("up", "throw", "play")
    assert strategy.rows[0][:2] == ("{1, 2, 3, 4, 5, 6}", "4")
