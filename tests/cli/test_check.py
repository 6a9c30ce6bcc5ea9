"""`diceproof check`: what it prints, its exit statuses, and what it does not import."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import symbolic
from symbolic.api.check import write_certificate
from symbolic.api.files import write_atomically
from symbolic.core import ir
from symbolic.core.errors import BadInput
from symbolic.kernel import games
from symbolic.kernel.rules import assume, cite
from symbolic.kernel.terms import equal, integer, real
from tests.support import bundled, run

STORED = Path(__file__).parents[1] / "kernel" / "certificates"
COIN = (
    "from symbolic import flip, game\n\n@game\ndef coin(prize=1):\n    return prize * flip(0.5)\n"
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "proof.json"


def test_a_solved_game_is_checked_and_shown(path):
    assert run("solve", "maximum_dice", "--set", "dice=2", "--certificate", path).exit_code == 0
    printed = run("check", path).stdout
    assert "| def maximum_dice(dice=4, faces=6):" in printed
    assert "statement   value[maximum_dice(dice=2, faces=6)] = 593/72" in printed
    assert "hypotheses  none" in printed
    checked = run("check", path, "--json").json
    assert checked["statement"] == "value[maximum_dice(dice=2, faces=6)] = 593/72"
    assert checked["cites"] == []
    assert checked["games"] == {"maximum_dice": bundled("maximum_dice").source}


def test_cited_lemmas_are_listed_with_their_sources():
    printed = run("check", STORED / "limits.json").stdout
    assert "gauss_tail: the Gaussian integral" in printed
    assert symbolic.check(STORED / "limits.json").claims["mean_bounds"].cites == (
        "exp_add",
        "exp_tangent",
        "gauss_increment",
        "gauss_tail",
    )


def test_a_claim_that_is_only_assumed_shows_its_hypothesis(path):
    claim = equal(games.value(COIN, {"prize": integer("n")}), 7)
    write_certificate(path, {"value": assume(claim)})
    assert "hypothesis  value[coin(prize=n)] = 7" in run("check", path).stdout
    assert run("check", path, "--json").json["statement"] == (
        "for all integer n: value[coin(prize=n)] = 7 -> value[coin(prize=n)] = 7"
    )


def test_the_guards_of_a_statement_are_shown_as_hypotheses():
    claim = symbolic.check(STORED / "formulas.json").claims["pmf_eq_factorial"]
    assert claim.hypotheses == ("1 <= k", "k <= n")
    assert claim.conclusion.startswith("pmf[mlynar(n=n)](k) = ")


def test_a_claim_about_no_game_says_so(path):
    write_certificate(path, {"value": cite("exp_tangent", real("x"))})
    assert "No claim here is about a game." in run("check", path).stdout


def test_two_games_of_one_name_are_told_apart(path):
    first, second = games.value(COIN, {}), games.value(COIN.replace("0.5", "0.6"), {})
    write_certificate(path, {"same": assume(equal(first, second))})
    checked = symbolic.check(path)
    assert checked.claims["same"].conclusion == "value[coin()] = value[coin#2()]"
    assert "flip(0.6)" in checked.games["coin#2"]


def test_play_from_the_middle_is_explained(path):
    game = bundled("mlynar")
    point = [type(each) for each in game.compile().code].index(ir.Draw)
    later = games.value(game.source, {"k": 3}, start=point)
    write_certificate(path, {"later": assume(later >= 3)})
    assert "value[mlynar(k=3) from line9_roll]" in (printed := run("check", path).stdout)
    assert "mlynar from line9_roll: played from the roll on line 9" in printed


def test_a_source_cannot_act_on_the_terminal(path):
    symbolic.solve(COIN + "# \x1b[2J\u202e\n", certificate=path)
    assert r"# \x1b[2J\u202e" in run("check", path).stdout


@pytest.mark.parametrize(
    ("old", "new", "status", "cause"),
    [
        ('"244/495"]', '"245/495"]', 1, "but proves"),
        ("return 1", "return 2", 1, "step 0: finite_game"),
        ("def craps", "def craps(", 2, "game 0: line"),
        ('"244/495"]', "0.49]", 2, "0.49 is a float"),
        ("finite_game", "trust_me", 2, "unknown rule"),
    ],
)
def test_an_altered_certificate_fails_with_one_message(path, old, new, status, cause):
    text = (STORED / "cycles.json").read_text()
    assert old in text
    path.write_text(text.replace(old, new))
    outcome = run("check", path)
    assert (outcome.exit_code, outcome.stdout) == (status, "")
    assert outcome.stderr.startswith(f"diceproof: {path}: ")
    assert cause in outcome.stderr


@pytest.mark.parametrize("content", [None, b"", b"\xff\x00\x80", COIN.encode()])
def test_a_file_that_is_no_certificate_is_bad_input(path, content):
    if content is not None:
        path.write_bytes(content)
    assert run("check", path).exit_code == 2
    assert run("check", path.parent).exit_code == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_certificate_survives_being_saved_by_another_program(path, encoding):
    document = json.loads((STORED / "cycles.json").read_text())
    path.write_text(json.dumps(document, indent=4, sort_keys=True), encoding, newline="\r\n")
    assert symbolic.check(path).statement == "value[craps(n=6)] = 244/495"


def test_a_fresh_process_checks_every_kind_with_the_kernel_alone():
    script = (
        "import sys; from symbolic.cli.main import run\n"
        "print([run(['check', name]) for name in sys.argv[1:]], *sys.modules, file=sys.stderr)"
    )
    stored = sorted(STORED.rglob("*.json"))
    done = subprocess.run([sys.executable, "-c", script, *stored], capture_output=True, text=True)
    assert done.stderr.startswith(str([0] * len(stored)))
    loaded = {".".join(name.split(".")[:2]) for name in done.stderr.split()}
    assert not loaded & {"sympy", "mpmath", "flint", "gmpy2", "numpy", "scipy", "proofs"}
    assert not loaded & {"symbolic.methods", "symbolic.prove", "symbolic.equations"}


def test_a_failed_write_keeps_the_old_file_and_leaves_no_other(path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(BadInput, match="No space left"):
        write_atomically(path, "new")
    assert [each.read_text() for each in path.parent.iterdir()] == ["old"]


def test_a_write_keeps_links_and_permissions(path):
    path.write_text("old")
    path.chmod(0o640)
    link = path.with_name("link.json")
    link.symlink_to(path)
    write_atomically(link, "new")
    assert (link.is_symlink(), path.read_text()) == (True, "new")
    assert path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("place", [".", "missing/proof.json", "nul\0"])
def test_a_place_that_cannot_be_written_is_bad_input(tmp_path, place):
    with pytest.raises(BadInput, match="cannot write"):
        write_atomically(f"{tmp_path}/{place}", "text")
