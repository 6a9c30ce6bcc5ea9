"""`solve`, as a command and as a function."""

import gc
import os
import tomllib
from fractions import Fraction
from pathlib import Path

import pytest
import sympy

from symbolic import BadInput, check, solve
from symbolic.core.numbers import parse_number
from symbolic.methods.finite.policy_iteration import PolicyIteration
from tests.support import run

CASES = tomllib.loads(Path(__file__).with_name("answers.toml").read_text(encoding="utf-8"))["case"]
CLASHING = """
from symbolic import d, game, roll

@game
def clashing(digits=1, policy=0):
    return roll(d(10**digits)) + policy
"""


@pytest.mark.parametrize(
    "case",
    [case for case in CASES if not case.get("heavy") or os.environ.get("DICEPROOF_HEAVY")],
    ids=lambda case: f"{case['game']} {case.get('set', '')}{case.get('policy', '')}".strip(),
)
def test_known_answers(case):
    words = [f"--set={name}={value}" for name, value in case.get("set", {}).items()]
    words += [f"--policy={case['policy']}"] if "policy" in case else []
    words += [f"--digits={len(case['decimal'])}"] if "decimal" in case else []
    done = run("solve", case["game"], "--json", "--no-proof", *words)
    if "status" in case or ("contains" in case and done.exit_code):
        assert (done.exit_code, bool(done.json["error"]["cause"])) == (3, True)
        return
    value = done.json["value"]
    if "exact" in case:
        assert (value["status"], value["exact"]) == ("computed", case["exact"])
        return
    text = case.get("decimal") or case["contains"]
    unit = Fraction(1, 10 ** len(text.partition(".")[2])) if "." in text else 0
    lower, upper = (parse_number(value.get(end) or value["exact"]) for end in ("lower", "upper"))
    if "decimal" in case:
        assert Fraction(text) - unit <= lower <= upper <= Fraction(text) + unit
    else:
        assert lower - unit <= Fraction(text) <= upper + unit


def test_results_are_sympy_numbers_with_a_status():
    solution = solve("mlynar", n=3)
    assert (solution.value, solution["value"].status) == (sympy.Rational(17, 9), "proved")
    assert solution.variance == sympy.Rational(44, 81)
    assert dict(solution.law) == {1: Fraction(1, 3), 2: Fraction(4, 9), 3: Fraction(2, 9)}
    assert (solution.law.rest, solution.strategy, gc.isenabled()) == (0, None, True)


def test_ties_are_broken_by_ending_soonest_and_the_answer_says_so():
    found = run("solve", "push_your_luck", "--law", "--at=0", "--digits=10", "--json").json
    assert found["policy"]["rules"] == ["roll while res < 45; at 45 either; otherwise stop"]
    assert found["variance"]["lower"].startswith("531.0497279")
    assert found["pmf"]["lower"].startswith("0.6286812")
    assert found["law"]["values"][0]["chance"]["exact"] == found["cdf"]["exact"]
    assert "ends soonest" in found["law"]["note"]


def test_a_long_law_lists_the_first_payoffs_and_the_rest():
    law = run("solve", "exploding", "--payoffs=6", "--json").json["law"]
    assert [entry["value"] for entry in law["values"]] == ["1", "2", "3", "4", "5", "7"]
    assert law["rest"] == {"status": "computed", "exact": "5/36"}


def test_the_text_has_the_value_its_status_and_the_strategy():
    lines = run("solve", "paid_reroll", "--no-proof").stdout.splitlines()
    assert lines[0] == "value     87.3571428571 ≈ 1223/14  [computed]"
    assert "strategy  again while face < 87; otherwise take" in lines


def test_a_given_policy_is_evaluated_and_echoed():
    found = run("solve", "last_roll", "--policy='take'", "--json").json
    assert (found["value"]["exact"], found["policy"]) == ("7/2", {"given": "'take'"})


def test_a_policy_that_never_ends_has_no_value():
    done = run("solve", "gambler", "--policy=0")
    assert (done.exit_code, "never ends" in done.stderr) == (3, True)


def test_a_certificate_replays(tmp_path):
    assert run("solve", "craps", "--certificate", tmp_path / "c.json").exit_code == 0
    assert check(tmp_path / "c.json").statement.endswith("= 244/495")


def test_no_proof_means_no_certificate(tmp_path):
    path = tmp_path / "c.json"
    assert run("solve", "craps", "--no-proof", "--certificate", path).exit_code == 2
    done = run("solve", "maximum_dice", "--set=dice=40", "--certificate", path)
    assert (done.exit_code, path.exists()) == (3, False)


def test_an_unproved_value_says_why():
    found = run("solve", "maximum_dice", "--set=dice=40", "--json").json
    assert (found["value"]["status"], bool(found["unproved"])) == ("computed", True)


def test_bounds_that_fall_short_of_the_digits_say_so(monkeypatch):
    monkeypatch.setattr(PolicyIteration, "solve", lambda *_: False)
    zero = CLASHING.replace(
        "roll(d(10**digits)) + policy", "roll(d(2)) / 3 * roll(d([-1, 2])) - 1 / 4"
    )
    value = solve(zero, {"digits": 1}, digits=30)["value"]
    assert value.lower < 0 < value.upper
    assert "to 30 digits" in value.note
    assert solve("craps", digits=30)["value"].note == ""


def test_a_parameter_named_like_an_option(tmp_path):
    assert solve(CLASHING, {"digits": 2, "policy": 1}, digits=5).value == Fraction(103, 2)
    with pytest.raises(BadInput, match=r"both an option.*\{'digits': …\}"):
        solve(CLASHING, digits=2)
    (path := tmp_path / "clashing.py").write_text(CLASHING)
    assert run("solve", path, "--digits=3", "--json").json["value"]["exact"] == "11/2"


@pytest.mark.parametrize("flag", ["--digits=0", "--payoffs=0", "--at=x", "--set=m=3", "--policy=("])
def test_bad_options_exit_2(flag):
    assert run("solve", "blackjack", flag).exit_code == 2
