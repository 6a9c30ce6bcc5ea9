"""What all commands share: exit statuses, messages, limits, progress and interruption."""

import os
import pty
import signal
import subprocess
import sys
from fractions import Fraction

import pytest

import symbolic
from proofs.gallery import SOURCES
from tests.support import run

COMMAND = [sys.executable, "-m", "symbolic"]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["solve", "nowhere.py"], 2, "neither a file nor a bundled game"),
        (["solve", "mlynar", "--set", "n"], 2, "NAME=VALUE"),
        (["solve", "mlynar", "--set", "n=2", "--set", "n=3"], 2, "two values"),
        (["solve", "mlynar", "--set", "N=3"], 2, "Did you mean `n`?"),
        (["solve", "mlynar", "--set", "n=0"], 2, "line 9: d(0) has no faces"),
        (["solve", "mlynar", "--limit", "sates=3"], 2, "The limits are states"),
        (["solve", "mlynar", "--limit", "states=0"], 2, "at least 1"),
        (["solve", "yahtzee", "--limit", "states=50"], 3, "--limit states="),
        (["solve", "mlynar", "--frobnicate"], 2, "No such option"),
        (["solve", "endless"], 3, "end"),
        (["dice", "D66"], 2, "ambiguous"),
        (["dice", "2d6", "--at", "3"], 2, "no option `--at`"),
    ],
)
def test_a_failure_is_one_message_and_its_status(arguments, status, words):
    done = run(*arguments)
    assert (done.exit_code, done.stdout) == (status, "")
    assert words in done.stderr


def test_a_failure_is_json_too_if_asked():
    done = run("solve", "mlynar", "--set", "n=0", "--json")
    assert done.json["error"]["line"] == 9


def test_help_imports_no_heavy_library():
    code = "import sys; from symbolic.cli.main import run; run(['--help']); print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "simulate" in printed
    assert not {"sympy", "mpmath", "flint", "numpy", "scipy", "matplotlib"} & set(printed)


def test_a_terminal_shows_progress_and_ctrl_c_ends_cleanly():
    ours, theirs = pty.openpty()
    arguments = ["simulate", "craps", "--games", "100000000"]
    process = subprocess.Popen(
        COMMAND + arguments,
        stderr=theirs,
        env={**os.environ, "TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(theirs)
    screen = b""
    try:
        while b"playing games" not in screen:
            screen += os.read(ours, 4096)
        process.send_signal(signal.SIGINT)
        while b"interrupted" not in screen:
            screen += os.read(ours, 4096)
        assert process.wait() == 130
    finally:
        process.kill()
        os.close(ours)
    assert b"Traceback" not in screen


def test_list_names_games_with_their_sources_and_theorems():
    found = run("list", "--json").json
    games = {game["name"]: game for game in found["games"]}
    assert games["push_your_luck"]["parameters"] == {"faces": "10", "minimum": "10"}
    assert {name for name, game in games.items() if game["library"] == "gallery"} == set(SOURCES)
    assert "problem 63" in games["craps"]["source"]
    assert {"variance_eq", "step_eq", "value_eq_9"} <= {each["name"] for each in found["theorems"]}


def test_dice_echoes_its_reading_with_the_law():
    found = run("dice", "4d6", "drop", "lowest", "--json").json
    assert found["reading"] == "the sum of the 3 highest of 4 dice with faces 1 to 6"
    assert found["mean"]["exact"] == "15869/1296"
    assert found["law"]["values"][0] == {
        "value": "3",
        "chance": {"status": "computed", "exact": "1/1296"},
    }
    assert run("dice", "-1+d4", "--json").json["mean"]["exact"] == "3/2"


def test_exploding_notation_has_no_depth_limit():
    found = symbolic.dice("1d10!")
    assert found["mean"].fraction == Fraction(55, 9)
    assert (found.law[31], 30 in found.law) == (Fraction(1, 10**4), False)
    assert found.law.rest == 1 - sum(found.law.values()) > 0
    game = "HIT = d('2d6! + d4')\n@game\ndef g():\n t = 1\n t += roll(HIT)\n return t"
    assert symbolic.solve(game).value == 1 + Fraction(42, 5) + Fraction(5, 2)


def test_a_value_past_4300_digits_prints():
    game = "@game\ndef g():\n return 10**5000 + flip(1 / 2)"
    assert run("solve", game, "--json").json["value"]["exact"] == "2" + "0" * 4999 + "1/2"
    assert "20000000…00000001/2 (5,001/1 digits)" in run("solve", game).stdout


def test_every_public_name_resolves():
    assert all(callable(getattr(symbolic, name)) for name in symbolic.__all__)
