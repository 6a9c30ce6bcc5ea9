"""The three studies build in Coq, say what they should, and stop building when they are altered."""

import shutil
from importlib import import_module
from pathlib import Path

import pytest

from proofs.push_your_luck import threshold_optimal
from symbolic import to_coq
from tests.export.coq_support import STANDARD_AXIOMS, assumed, library_name, stated, succeeds

VALUE = "17680409149260396893692813128926718104440139451"
G = "(mlynar (IZR n))"
LUCK, CAREFUL = "(push_your_luck 10 10)", "(push_your_luck_roll_if_res_lt_45_else_stop 10 10)"
STATEMENTS = {
    "maximum_dice": {
        "value_eq_4": "value (maximum_dice 4 6) = 989065 / 52488",
        "value_eq_4_spec": "is_value (maximum_dice 4 6) (989065 / 52488)",
    },
    "push_your_luck": {
        "value_eq": f"value (push_your_luck 10 10) = {VALUE} / {10**45}",
        "threshold_optimal": "mean (push_your_luck_roll_if_res_lt_45_else_stop 10 10)"
        " = value (push_your_luck 10 10)",
        "threshold_optimal_spec": f"is_value {CAREFUL} (mean {CAREFUL})"
        f" /\\ is_value {LUCK} (value {LUCK}) /\\ mean {CAREFUL} = value {LUCK}",
        "step_eq": "forall f m res : Z, (0 <= res)%Z -> (1 <= f)%Z -> (m <= res)%Z ->"
        " mean (starting_at (push_your_luck_stop (IZR f) (IZR m))"
        " (PushYourLuckStopRules.Line10 (IZR res)))"
        " = (IZR f - 1) / IZR f * IZR res + (IZR f - 1) / 2",
    },
    "mlynar": {
        "sum_pmf_eq_one": f"forall n, (1 <= n)%Z -> Sum 1 n (fun k => pmf {G} (IZR k)) = 1",
        "variance_eq": f"forall n, (1 <= n)%Z -> variance {G}"
        f" = 2 * IZR n - mean {G} - mean {G} ^ 2",
        "pmf_le_pmf_mode": f"forall n x, (1 <= n)%Z -> pmf {G} x"
        f" <= pmf {G} (IZR (Int_part ((1 + sqrt (1 + 4 * IZR n)) / 2)))",
        "mean_limit": f"tends_to (fun n => mean {G} / sqrt (IZR n)) (sqrt (PI / 2))",
        "mean_limit_spec": f"(forall n, (1 <= n)%Z -> is_value {G} (mean {G}))"
        f" /\\ tends_to (fun n => mean {G} / sqrt (IZR n)) (sqrt (PI / 2))",
        "variance_limit": f"tends_to (fun n => variance {G} / IZR n) (2 - PI / 2)",
        "rayleigh_limit": f"forall x, 0 <= x -> tends_to (fun n => cdf {G} (x * sqrt (IZR n)))"
        " (1 - exp (- x ^ 2 / 2))",
    },
}


@pytest.mark.parametrize("name", STATEMENTS)
def test_a_library_builds_on_the_standard_axioms_alone(coq, tmp_path, name):
    project = coq.library(name)
    assert set(import_module(f"proofs.{name}").THEOREMS) <= set(stated(project))
    assert "no `_spec`" not in (project / "theories" / "Theorems.v").read_text("utf-8")
    assert coq.assumptions(project, tmp_path) <= STANDARD_AXIOMS


@pytest.mark.parametrize("name", STATEMENTS)
def test_the_theorems_say_what_a_user_would_write(coq, tmp_path, name):
    project = coq.library(name)
    opening = f"From {library_name(project)} Require Import Theorems. Open Scope R_scope.\n"
    checks = [f"Check ({theorem} : {claim}).\n" for theorem, claim in STATEMENTS[name].items()]
    succeeds(coq.compile(opening + "".join(checks), tmp_path, project))


def test_the_gamma_function_is_the_integral(coq, tmp_path):
    text = """
        From Coq Require Import ZArith Reals. From Diceproof Require Import Numbers Gamma.
        Goal forall n x, (1 <= n)%Z ->
          is_integral_from (fun t => powerRZ t (n - 1) * exp (- t))%R x (upper_gamma n x).
        Proof. intros. rewrite upper_gamma_finite by trivial. now apply upper_gamma_integral. Qed.
    """
    succeeds(coq.compile(text, tmp_path))


def test_a_users_file_proves_corollaries(coq, tmp_path):
    example = Path(__file__).parents[2] / "docs" / "coq" / "Corollaries.v"
    text = example.read_text("utf-8")
    text += "Definition both := (mean_square_lt, no_strategy_reaches). Print Assumptions both."
    done = succeeds(coq.compile(text, tmp_path, *map(coq.library, ("mlynar", "push_your_luck"))))
    assert assumed(done.stdout) <= STANDARD_AXIOMS


def altered(project, folder, old, new, files="*.v"):
    copy = shutil.copytree(project, folder / "altered")
    changed = [path for path in (copy / "theories").glob(files) if old in path.read_text("utf-8")]
    assert changed
    for path in changed:
        path.write_text(path.read_text("utf-8").replace(old, new), encoding="utf-8")
    return copy


def exported(coq, name, subject, **options):
    def prepare(folder):
        to_coq(subject, folder, **options)
        succeeds(coq.make(folder))

    return coq.once(name, prepare)


@pytest.fixture
def four_dice(coq):
    return exported(coq, "four_dice", "maximum_dice", parameters={"dice": 4})


@pytest.mark.parametrize(
    ("old", "new", "files", "fails"),
    [
        ("989065", "989066", "Theorems.v", "Theorems.v"),
        ("989065", "989066", "*.v", "Steps.v"),
        ("(593 # 72) ", "(594 # 72) ", "Tables.v", "Steps.v"),
        ("range 1 (dice + 1)", "range 1 dice", "Game.v", "Steps.v"),
        ("Maximise", "Minimise", "Game.v", "Steps.v"),
    ],
)
def test_a_table_fails_with_one_thing_altered(coq, four_dice, tmp_path, old, new, files, fails):
    done = coq.make(altered(four_dice, tmp_path, old, new, files))
    assert done.returncode != 0
    assert f'theories/{fails}", line' in done.stderr and "Error" in done.stderr


@pytest.mark.parametrize(
    ("old", "new"), [("res < 45", "res < 44"), ("(Pay res)", "(Pay (res + 1))")]
)
def test_the_threshold_fails_with_the_game_altered(coq, tmp_path, old, new):
    project = exported(coq, "threshold", threshold_optimal)
    done = coq.make(altered(project, tmp_path, old, new, "Game.v"))
    assert done.returncode != 0 and "COQC theories/Tables.v" in done.stdout
    assert "Error" in done.stderr


def test_coq_refutes_threshold_44(coq, tmp_path):
    text = """
        From Coq Require Import Lra. From PushYourLuck Require Import Theorems. Open Scope R_scope.
        Goal mean (push_your_luck_roll_if_res_lt_44_else_stop 10 10)
            <> value (push_your_luck 10 10).
        Proof. pose proof other_thresholds_lt. lra. Qed.
    """
    succeeds(coq.compile(text, tmp_path, coq.library("push_your_luck")))


def test_an_admitted_step_builds_but_shows_among_the_assumptions(coq, four_dice, tmp_path):
    copy = altered(four_dice, tmp_path, "- exact_number. Qed.", "- admit. Admitted.", "Steps.v")
    succeeds(coq.make(copy))
    assert [name for name in coq.assumptions(copy, tmp_path) - STANDARD_AXIOMS if "finite" in name]
