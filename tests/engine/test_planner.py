"""The planner keeps every reason, and a refusal shows the most useful one."""

import pytest

from symbolic import derive, load_game
from symbolic.core.errors import Declined
from symbolic.engine.facts import Answer, Fact
from symbolic.engine.planner import Method, Problem, answer
from symbolic.methods.table import ONE_INDEX
from tests.formulas.variants import rising, written
from tests.support import run

TANGLED, _ = written(
    "n=6",
    """
    apples, pears = 1, 2
    while apples + pears < n * n and flip(9 / 10):
        apples, pears = pears * roll(d(2)), apples + pears
    return apples
    """,
    "n",
)


def problem():
    game = load_game(rising("n=6", "roll(d(n)) > k", "n")[0])
    return Problem(game.compile(), game.bind({}), ("n",))


def declining(reason):
    def solve(_):
        raise Declined(reason)

    return solve


def answering(reading):
    return Answer.of(reading.setting, "by fiat", [Fact("mean", 1)])


def test_what_several_methods_need_is_found_once_and_so_is_its_refusal():
    asked = []

    def rate(problem):
        asked.append(problem)
        return Answer({"hazard": Fact("hazard", 7)}, "by fiat")

    users = [
        Method("shy", "expansions", declining("not today"), needs="hazard"),
        Method("bold", "expansions", lambda given: given, needs="hazard"),
    ]
    found = answer(problem(), "expansions", [Method("rate", "hazard", rate), *users])
    assert (found.facts["hazard"].value, len(asked)) == (7, 1)
    with pytest.raises(Declined) as refusal:
        answer(problem(), "expansions", [Method("rate", "hazard", declining("none")), *users])
    assert refusal.value.reasons == {"shy": "none", "bold": "none"}


def test_the_first_method_that_answers_is_taken_and_earlier_reasons_are_kept():
    methods = [
        Method("for values", "value", lambda _: 1 / 0),
        Method("for two symbols", "formulas", lambda _: 1 / 0, symbols=2),
        Method("shy", "formulas", declining("not today"), ONE_INDEX),
        Method("bold", "formulas", answering, ONE_INDEX),
        Method("late", "formulas", lambda _: 1 / 0),
    ]
    found = answer(problem(), "formulas", methods)
    assert (found.method, found.declined) == ("by fiat", {"shy": "not today"})


def test_a_method_whose_shape_fits_gives_the_reason():
    methods = [
        Method("fitting", "formulas", declining("the sum is hard"), ONE_INDEX),
        Method("shapeless", "formulas", declining("no")),
    ]
    with pytest.raises(Declined) as refusal:
        answer(problem(), "formulas", methods)
    assert refusal.value.cause == "the sum is hard"
    assert refusal.value.reasons == {"fitting": "the sum is hard", "shapeless": "no"}


def test_a_refusal_names_the_users_variables_and_the_rest_is_under_a_flag(tmp_path):
    (path := tmp_path / "tangled.py").write_text(TANGLED)
    short = run("derive", path, "--symbol", "n")
    assert short.exit_code == 3
    assert "`apples`" in short.stderr
    assert "not by" not in short.stderr
    long = run("derive", path, "--symbol", "n", "--explain", "--json")
    reasons = long.json["error"]["reasons"]
    assert len(reasons) > 3
    assert all(f"not by {method}: {why}" in long.stderr for method, why in reasons.items())


def test_explain_says_why_a_formula_is_not_proved():
    found = derive("coupons", "n", prove=False)
    assert "mean is not proved: no proof was asked for" in found.explanation()
    assert "not by a hazard rate" in run("derive", "coupons", "--symbol", "n", "--explain").stdout
