"""The oracle and the reader of strategies are right on known games, and can tell a wrong answer."""

import random
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.generator.oracle import Endless, Oracle, Span
from tests.generator.playing import FAULTS, Faulty, Head, load
from tests.generator.skeletons import generate
from tests.generator.wording import mistakes

PIG_TURN = """
@game
def play(n=6):
    total = 0
    while choose(["roll", "stop"]) == "roll":
        face = roll(d(n))
        if face == 1:
            return 0
        total += face
    return total
"""
RUIN = """
@game
def play(p=1 / 3):
    place = 1
    while 0 < place < 4:
        place += 1 if flip(p) else -1
    return place == 4
"""
WAIT = """
@game
def play(n=6):
    k = 1
    while roll(d(n)) != 1:
        k += 1
    return k
"""


def test_a_cyclic_game_is_solved_exactly():
    oracle, win = Oracle(RUIN, {}), Fraction(1, 15)
    assert oracle.value == oracle.chance(lambda x: x == 1) == (win, win)
    assert oracle.variance == (win * (1 - win),) * 2


@pytest.mark.parametrize(
    ("source", "quantity", "truth"),
    [(WAIT, "value", 6), (WAIT, "variance", 30), (PIG_TURN, "value", Fraction(492303203, 6**10))],
)
def test_an_unbounded_game_is_tightly_enclosed(source, quantity, truth):
    found = getattr(Oracle(source, {}, most_runs=6000), quantity)
    assert found.meets(Span(truth, truth)) and found.is_within(1e-9)


def test_errors_and_endless_play_are_told():
    with pytest.raises(Faulty, match="ZeroDivisionError"):
        Oracle(WAIT.replace("return k", "return 1 / (k - 25)"), {})
    with pytest.raises(Endless):
        Oracle(RUIN.replace("1 if flip(p) else -1", "0 * flip(p)"), {})


@pytest.mark.parametrize(
    ("rule", "is_right"),
    [
        ("roll while total < 20; at 20 either; otherwise stop", True),
        ("roll while total < 19; otherwise stop", False),
        ("roll while total < 20; from 20 to 21 either; otherwise stop", False),
        ("stop when total is in {20, 21, 22, 23, 24}; otherwise roll", False),
        ("always stop", False),
    ],
)
def test_a_worded_strategy_is_played(rule, is_right):
    strategy = SimpleNamespace(rules=(rule,), columns=(), rows=())
    assert any(mistakes(strategy, Oracle(PIG_TURN, {}, most_runs=6000))) != is_right


def _played(source, seed, resumable):
    rng = random.Random(seed)

    def draw(make, *args):
        return rng.choice(make(*args))[0]

    play, _ = load(source, draw, lambda options, opponent=False: rng.choice(options), resumable)
    state = None
    try:
        while type(state := play(_state=state)) is Head:
            pass
    except FAULTS as error:
        return type(error)
    return state


def test_a_game_played_round_by_round_is_the_game_as_written():
    for sample in map(generate, range(200)):
        for seed in range(3):
            whole, in_rounds = (_played(sample.source, seed, flag) for flag in (False, True))
            assert whole == in_rounds, sample.source


def test_the_oracle_and_the_games_import_nothing_from_the_engine():
    code = "import sys, tests.generator.oracle, tests.generator.skeletons, tests.generator.wording"
    code += "; sys.exit('symbolic' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])


def test_a_game_that_has_hardly_ended_where_it_is_cut_off_gets_wide_bounds():
    source = (
        "@game\ndef play():\n    run, k = 0, 0\n    while run < 14:\n"
        "        run = run + 1 if flip(2 / 5) else 0\n        k += 1\n    return k\n"
    )
    value = Oracle(source, {}).value
    assert value.low <= Fraction(10172498735, 16384) <= value.high
