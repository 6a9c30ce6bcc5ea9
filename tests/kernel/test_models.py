"""The model that a certificate stores: its replay, and its comparison with the source."""

import copy
import json
import random
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from symbolic import Game, check, solve
from symbolic.core.dice import die
from symbolic.core.errors import BadInput, DiceproofError, FalseClaim, NoAnswer
from symbolic.core.values import Row, Table, Unset
from symbolic.kernel.certificate import replay
from symbolic.kernel.games.sources import model_of, value_entry
from symbolic.kernel.models import read_value
from symbolic.methods.values import solve_program
from tests.kernel.games_support import source
from tests.kernel.mutation import JUNK, mutant, places
from tests.release.lowering import GAMES

STORED = Path(__file__).parent / "certificates" / "version2"
SMALL = "def twice(y):\n    return 2 * y\n" + source(
    """
    total = 0
    while flip(0.5):
        face = roll(d(n))
        if choose(["keep", "drop"]) == "keep":
            total += sum([twice(each) for each in (face, -1)])
        assert face <= n
    return total
    """,
    "n=2",
)


@pytest.fixture
def document(tmp_path):
    solve(SMALL, certificate=tmp_path / "small.json")
    return json.loads((tmp_path / "small.json").read_text())


@pytest.fixture
def checked(tmp_path):
    def run(document):
        (tmp_path / "edited.json").write_text(json.dumps(document))
        return check(tmp_path / "edited.json")

    return run


def model(document):
    return document["models"][0]["model"]


def row(document, kind):
    return next(each for each in model(document)["code"][1:] if each[3] == kind)


def test_a_stored_model_is_the_compiled_program():
    def parts(routine):
        return repr((routine.name, routine.parameters, routine.code, routine.live))

    for text in GAMES.values():
        ours, stored = Game.from_source(text).compile(), model_of(text).program
        assert parts(stored) == parts(ours)
        assert list(map(parts, stored.helpers.values())) == list(map(parts, ours.helpers.values()))
        assert (stored.goal, stored.defaults) == (ours.goal, ours.defaults)


@pytest.mark.parametrize(
    "value",
    [
        *(None, True, 1, Fraction(-7, 2), 10**5000, "1", "\ud800", Unset("x"), range(9, 0, -2)),
        *((1, Row([True, ()])), frozenset([2, "a"]), Table(((2, 1), (0, 5)))),
        *(Table(((2, 1),), counts=True), die(10**30), die(("a", "a", "b"))),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_value_is_read_as_it_was_written(value):
    again = read_value(json.loads(json.dumps(value_entry(value))))
    assert (type(again), again) == (type(value), value)


def test_the_proof_and_the_source_are_reported_apart(document, checked):
    found = checked(document)
    assert found.statement == "value[trial(n=2)] = 1"
    assert found.json()["version"] == 2
    assert "proof: the claims hold of the stored model" in found.text()
    assert "source: the stored model is what the source above compiles to" in found.text()
    assert "rests on the compiler too" in check(STORED.parent / "cycles.json").checked["source"]


def test_rows_may_come_in_any_order_but_not_under_another_state(document, checked):
    table = document["steps"][0][2]
    table.reverse()
    assert checked(document).statement == "value[trial(n=2)] = 1"
    for key in (table[1][0], {"state": [table[0][0]["state"][0], "99"]}):
        table[0][0] = key
        with pytest.raises(FalseClaim, match="one row for each state"):
            checked(document)


@pytest.mark.parametrize("kind", ["threshold", "strategy", "formulas"])
def test_a_proof_outlasts_a_change_in_the_numbering_of_instructions(kind):
    document = json.loads((STORED / f"{kind}.json").read_text())
    before = [str(each) for each in replay(json.dumps(document)).values()]
    for entry in document["models"]:
        entry["model"]["code"].insert(1, ["unreached", 1, [], "fail", "never"])
    assert [str(each) for each in replay(json.dumps(document)).values()] == before


@pytest.mark.parametrize(
    ("old", "new", "error", "cause"),
    [
        ("0.5", "0.6", FalseClaim, "another model, which differs at `line7_flip`"),
        ("2 * y", "3 * y", FalseClaim, "differs at `helpers`"),
        ("n=2", "n=3", FalseClaim, "differs at `defaults`"),
        ('"max"', '"min"', FalseClaim, "differs at `goal`"),
        ("while", "whilst", BadInput, "line 7 of its source"),
    ],
)
def test_a_true_proof_beside_another_source_is_refused(document, checked, old, new, error, cause):
    document["games"] = [SMALL.replace(old, new)]
    assert replay(json.dumps(document))
    with pytest.raises(error, match=f"hold of the stored model of 'trial', but .*{cause}"):
        checked(document)


def test_a_location_cannot_be_given_a_misleading_name(document, checked):
    renamed = json.loads(json.dumps(document).replace("line8_roll", "line1_choice"))
    with pytest.raises(FalseClaim, match="another model"):
        checked(renamed)


def test_the_words_of_an_error_are_no_part_of_the_comparison(document, checked):
    row(document, "fail")[4] = "in other words"
    assert checked(document).statement == "value[trial(n=2)] = 1"


def test_what_a_later_release_wrote_is_never_called_false(document, checked):
    later = copy.deepcopy(document)
    model(later)["lowering"] = 2
    row(later, "roll")[1] = 99
    with pytest.raises(NoAnswer, match=r"hold of the stored model .* lowering 2"):
        checked(later)
    with pytest.raises(BadInput, match="its version is 3, and this release reads versions 1 to 2"):
        checked({**document, "version": 3, "steps": [["later_rule"]], "more": {}})
    with pytest.raises(BadInput, match='no quantity "median"'):
        checked(json.loads(json.dumps(document).replace('y": "value"', 'y": "median"')))
    row(document, "earn")[4] = ["later_operation"]
    with pytest.raises(BadInput, match='no operation "later_operation"'):
        checked(document)


FLAWS = {
    "does not list the variables": [
        lambda it: row(it, "earn")[2].clear(),
        lambda it: row(it, "choice")[2].clear(),
        lambda it: row(it, "roll")[2].append("n"),
    ],
    "goes back to the first": [lambda it: row(it, "roll").__setitem__(-1, "start")],
    "must be parameters": [lambda it: model(it)["code"][0][2].append("face")],
    "has no location": [lambda it: row(it, "roll").__setitem__(-1, "nowhere")],
    "have one name": [
        lambda it: model(it)["code"].append(row(it, "roll")),
        lambda it: row(it, "choice")[2].append("face"),
    ],
    "may not roll, choose or earn": [
        lambda it: model(it)["helpers"][0]["code"].append(["more", 1, [], "earn", "y", "start"]),
        lambda it: model(it)["helpers"].append(model(it)["helpers"][0]),
    ],
    "no operation": [
        lambda it: row(it, "earn").__setitem__(4, ["call", "twice"]),
        lambda it: row(it, "earn").__setitem__(4, ["if", "n", "n"]),
        lambda it: row(it, "earn").__setitem__(4, ["and"]),
    ],
    "is not a value": [
        lambda it: row(it, "earn").__setitem__(4, ["constant", ["dict", "1"]]),
        lambda it: model(it).update(defaults=[["range", "1", "2", "0"]]),
    ],
    "holds no instruction": [lambda it: row(it, "roll").__setitem__(3, "pool")],
}


@pytest.mark.parametrize("cause", FLAWS)
def test_a_model_that_the_rules_could_misread_is_malformed(document, cause):
    for damage in FLAWS[cause]:
        damage(damaged := copy.deepcopy(document))
        with pytest.raises(BadInput, match=cause):
            replay(json.dumps(damaged))


def test_junk_in_any_place_of_a_model_is_reported_and_never_crashes(document):
    statuses, chance = set(), random.Random(0)
    for holder, key in [*places(document["models"]), *places(document["steps"][0][2][:3])]:
        kept = holder[key]
        for holder[key] in chance.sample([*JUNK, "n", "start", ["tuple"], ["die", ["dict"]]], 8):
            try:
                replay(json.dumps(document))
            except DiceproofError as error:
                statuses.add(error.exit_status)
        holder[key] = kept
    assert statuses == {1, 2}


def test_what_a_mutant_proves_is_true_of_its_model(document):
    """The judge is the solver, on generated code."""
    text, chance, passed = json.dumps(document, separators=",:"), random.Random(1), 0
    for _ in range(400):
        try:
            [theorem] = replay(mutant(text, chance)).values()
        except DiceproofError:
            continue
        game, value = theorem.conclusion.args
        values = {"n": int(game.args[0].data)}
        assert solve_program(game.data.model.program, values, None).value == value.data
        passed += 1
    assert 0 < passed < 200


def test_a_replay_loads_no_compiler_and_runs_no_text():
    """The first replay lets `inspect` read the annotations of the rules."""
    script = (
        "import sys\n"
        "from symbolic.kernel.certificate import replay\n"
        "texts, events = [open(name).read() for name in sys.argv[1:]], set()\n"
        "list(map(replay, texts))\n"
        "sys.addaudithook(lambda event, _: events.add(event))\n"
        "list(map(replay, texts))\n"
        "print(*events, *sys.modules)"
    )
    command = [sys.executable, "-c", script, *STORED.glob("*.json")]
    words = set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
    assert not words & {"exec", "compile"}
    layers = {word.split(".")[1] for word in words if word.startswith("symbolic.")}
    assert layers == {"core", "kernel", "lazy"}
