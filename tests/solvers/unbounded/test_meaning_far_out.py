"""Far out, and after a change of variables, the rules mean what they mean in Python."""

from fractions import Fraction

import pytest

from symbolic import BadInput, NoAnswer, solve
from symbolic.methods.finite.table import ends
from symbolic.methods.tail.attempt import attempt
from symbolic.methods.tail.truncation import find_envelope
from symbolic.model.machine import Machine
from symbolic.reading.game import Game
from tests.solvers.unbounded.far_cap import FarCap
from tests.solvers.unbounded.puzzles import HEAD, Puzzle, turn

POWER = """
@game
def power(keep=0, loss=1):
    k = 0
    while True:
        face = roll(d(6))
        if face > 3:
            return 2**k
        if face == 1:
            {}
        else:
            k += 1
"""

SHARE = """
@game
def share(keep=0, loss=1, rate=1):
    k = 0
    while True:
        face = roll(d(6))
        if face == 6:
            return {}
        if face == 1:
            {}
        else:
            k += face
"""

RESETS = ["k = keep * k", "k -= loss * k", "k = k - k", "k = (1 - loss) * k", "k += -k", "k *= 0"]

SQUARE = """
total = 0
while choose(["roll", "stop"]) == "roll":
    face = roll(d(6))
    if face == 1:
        return 0
    total += face
    if {500: "jackpot"}.get(total) == "jackpot":
        return 10**12
return total
"""

TRAPS = """
total = 0
while True:
    total += roll(d(6))
    if {7: "pit", 20: "pit"}.get(total) is not None:
        return 0
    if flip(1 / 200):
        return total
"""

NAMES = """
NAMES = {30: "prize"}
def name(total):
    for square in range(30, 31):
        if total == square:
            return "prize"
"""


def value(rules):
    game = Game.from_source(HEAD + rules)
    return attempt(game.compile(), game.bind({}), None).value


@pytest.mark.parametrize("reset", RESETS)
def test_a_reset_is_no_addition(reset):
    assert value(POWER.format(reset)) == 2
    assert value(SHARE.format("k", reset)) == 7
    assert value(SHARE.format("k * rate + k", reset)) == 14


def test_a_counter_may_start_as_none():
    rules = """
@game
def late():
    k = None
    for _ in range(2):
        if flip(1 / 2):
            if k is None:
                k = 0
            k += 1
    return 0 if k is None else 2**k
"""
    assert solve(HEAD + rules).value == 2


@pytest.mark.parametrize(("body", "mean"), [(SQUARE, 39.8888762426), (TRAPS, 372.605317546)])
def test_a_square_with_a_name_is_found(body, mean):
    found = attempt(*Puzzle(body).compiled(), None).value
    assert isinstance(found, Fraction) and float(found) == pytest.approx(mean, rel=1e-11)


@pytest.mark.parametrize(
    "test",
    [
        "NAMES.get(total) == 'prize'",
        "not 'prize' != NAMES.get(total)",
        "NAMES.get(total) is not None",
        "NAMES.get(total) in ('prize', 'gift')",
        "NAMES.get(total) in {'prize'}",
        "name(total) == 'prize'",
        "name(total) is not None",
        "str(total) == '30'",
        "{30: (1, 2)}.get(total) in [(1, 2)]",
        "{30: {1}}.get(total) == {1}",
    ],
)
def test_an_unknown_value_may_equal_anything(test):
    program, values = Puzzle(turn(pay=f"5000 if {test} else total"), helpers=NAMES).compiled()
    truth, machine = FarCap(program, values, 400).value, Machine(program, values)
    assert find_envelope(machine, {"total"}, None).size(machine.start[1]) > truth > 100
    for end in ends(attempt(program, values, None).value):
        assert float(end) == pytest.approx(truth)


COUNTING = """
def depth(n):
    return 0 if n <= 0 else 1 + depth(n - 1)
@game
def counting():
    total = 0
    while flip(9 / 10):
        total += roll(d(2))
    if total == 1:
        late = 1
    return {} if total > 40 else total
"""


@pytest.mark.parametrize("pay", ["depth(total)", "sum(x for x in range(total))"])
def test_a_total_is_found_unbounded_though_its_payoff_is_costly_far_out(pay):
    with pytest.raises(NoAnswer, match="`total` can take infinitely many values"):
        value(COUNTING.format(pay))


@pytest.mark.parametrize(
    ("pay", "cause"),
    [("total % 0", "divides by zero"), ("late", "before it has a value"), ("None", "a number")],
)
def test_a_fault_at_large_totals_is_reported(pay, cause):
    with pytest.raises(BadInput, match=cause):
        solve(HEAD + COUNTING.format(pay))
