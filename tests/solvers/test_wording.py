"""Strategies in words."""

from itertools import combinations

import pytest

from symbolic.engine.solved import Strategy
from symbolic.methods.strategy_rules import BestOptions, word_strategy

BOTH, ROLL, STOP = ("roll", "stop"), ("roll",), ("stop",)


def decisions(states, best, point=1, opponent=False, options=BOTH):
    return [BestOptions(point, opponent, state, options, best(**state)) for state in states]


def line(name, values):
    return [{name: value} for value in values]


def grid(width, height):
    return [{"a": a, "b": b} for a in range(width) for b in range(height)]


@pytest.mark.parametrize(
    ("states", "best", "rule"),
    [
        (
            line("res", range(10, 60)),
            lambda res: ROLL if res < 45 else BOTH if res == 45 else STOP,
            "roll while res < 45; at 45 either; otherwise stop",
        ),
        (
            line("face", range(1, 7)),
            lambda face: STOP if face in (2, 5) else ROLL,
            "stop when face is in {2, 5}; otherwise roll",
        ),
        (
            line("x", range(90)),
            lambda x: STOP if 20 <= x <= 50 else ROLL,
            "roll while x < 20; from 20 to 50 stop; otherwise roll",
        ),
        (
            line("x", range(90)),
            lambda x: STOP if x % 3 == 0 else ROLL,
            "stop when x % 3 is 0; otherwise roll",
        ),
        (grid(9, 9), lambda a, b: ROLL if b < 4 else STOP, "roll while b < 4; otherwise stop"),
        (
            grid(9, 9),
            lambda a, b: ROLL if a + b < 7 else STOP,
            "roll while a + b < 7; otherwise stop",
        ),
        (
            line("seen", map(frozenset, combinations(range(7), 3))),
            lambda seen: ROLL if sum(seen) < 9 else STOP,
            "roll while sum(seen) < 9; otherwise stop",
        ),
        (
            line("mood", ["a", "b", "c"]),
            lambda mood: STOP if mood == "b" else ROLL,
            "stop when mood is b; otherwise roll",
        ),
        (grid(3, 3), lambda a, b: STOP, "always stop"),
        (grid(3, 3), lambda a, b: BOTH, "every option is as good"),
    ],
)
def test_one_rule(states, best, rule):
    assert word_strategy(decisions(states, best)) == Strategy((rule,))


def test_thresholds_by_another_variable():
    worded = word_strategy(decisions(grid(3, 30), lambda a, b: ROLL if b < 9 + a // 2 else STOP))
    assert worded.rules == (
        "with a = 0 to 1: roll while b < 9; otherwise stop",
        "with a = 2: roll while b < 10; otherwise stop",
    )


def test_many_thresholds_make_a_table():
    worded = word_strategy(decisions(grid(9, 30), lambda a, b: ROLL if b <= 3 * a else STOP))
    assert worded.columns == ("a", "play")
    assert worded.rows[4] == ("4", "roll while b < 13; otherwise stop")


def test_no_rule_makes_a_table_with_every_tie():
    found = decisions(line("x", range(40)), lambda x: (x // 2, 30), options=tuple(range(31)))
    rows = word_strategy(found).rows
    assert (len(rows), rows[3]) == (20, ("6 to 7", "choose 3 or 30"))


def test_choices_are_told_apart_by_owner_and_subject():
    found = decisions([{}], lambda: ROLL, 1) + decisions([{}], lambda: STOP, 2)
    found += decisions([{}], lambda: STOP, 3, opponent=True)
    assert word_strategy(found, {1: "choosing x", 2: "choosing y", 3: "choosing z"}).rules == (
        "the player choosing x: always roll",
        "the player choosing y: always stop",
        "the opponent: always stop",
    )


def test_where_ties_can_stall_the_one_that_ends_is_named():
    found = decisions(line("x", range(9)), lambda x: ROLL if x < 4 else ("stop", "roll"))
    assert word_strategy(found, can_stall=True).rules == (
        "roll while x < 4; otherwise stop or roll",
        "where options tie, take the first listed: it ends the game soonest",
    )
