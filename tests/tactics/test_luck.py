"""The formulas of push-your-luck games are proved with their parameters symbolic."""

from dataclasses import replace
from fractions import Fraction

import pytest

from symbolic import derive
from symbolic.core.errors import NoAnswer
from symbolic.kernel import games
from symbolic.kernel.terms import subterms
from symbolic.methods.formulas import derive_formulas
from symbolic.prove.certify import Certifier, game_term
from symbolic.prove.evaluation import evaluate
from symbolic.prove.failure import Unproved
from symbolic.prove.logic.steps import guards
from symbolic.reading.game import Game
from tests.formulas.test_luck import opening_with
from tests.formulas.variants import LUCK, pushing
from tests.tactics.solver_oracle import by_solver


def derived(text, symbols):
    game = Game.from_source(text)
    return derive_formulas(game.compile(), game.bind({}), symbols)


def holds_by_the_solver(theorem, total):
    """The theorem's hypotheses hold at the defaults and this total, and so does its conclusion."""
    about = next(part for part in subterms(theorem.conclusion) if part.op == "game")
    defaults = games.Play.of(about).program.defaults
    point = {v: Fraction(defaults.get(v.data[0], total)) for v in theorem.conclusion.free}
    needed, conclusion = guards(theorem.conclusion)
    return all(
        evaluate(claim, point, by_solver) for claim in (*theorem.hypotheses, *needed, conclusion)
    )


@pytest.mark.parametrize(
    ("name", "formulas"),
    [
        ("choice_last", "step gain threshold"),
        ("coin", "step gain threshold random_value"),
        ("flag", "step gain"),
        ("losses", "threshold"),
        ("fee", "threshold"),
        ("penalty", "step"),
        ("two_dice", "step"),
        ("setback", "step gain"),
    ],
)
def test_formulas_are_proved_and_agree_with_the_solver(no_guess, name, formulas):
    derivation = derived(*LUCK[name])
    prover = Certifier(derivation)
    for formula in formulas.split():
        theorem = prover.certify(derivation.facts[formula])
        conditions, _ = derivation.facts[formula].statement(game_term(derivation.problem))
        assert set(theorem.hypotheses) <= set(conditions)
        assert holds_by_the_solver(theorem, 13) and holds_by_the_solver(theorem, 40)


def test_a_wrong_formula_is_not_proved():
    derivation = derived(*LUCK["loaded"])
    prover = Certifier(derivation)
    assert prover.all()[0].keys() == derivation.facts.keys()
    for name in ("step", "gain", "threshold", "random_value"):
        for error in (-1, 1):
            formula = derivation.facts[name]
            with pytest.raises(Unproved):
                prover.certify(replace(formula, value=formula.value + error))


def test_a_threshold_below_the_minimum_is_not_proved():
    body = "if flip(1 / 2):\n    return 0\ntotal += 3"
    derivation = derived(*pushing("", body, "", "total < 9 or choose([0, 1])"))
    prover, formula = Certifier(derivation), derivation.facts["threshold"]
    assert formula.value == 9
    assert holds_by_the_solver(prover.certify(formula), 9)
    with pytest.raises(Unproved):
        prover.certify(replace(formula, value=formula.value - 6))


def test_a_sum_without_a_closed_form_is_left_unproved():
    derivation = derived(*LUCK["odd_faces"])
    with pytest.raises(NoAnswer, match="no closed form"):
        Certifier(derivation).certify(derivation.facts["step"])


def test_a_threshold_is_proved_for_every_multiplier():
    found = derive(opening_with("mult = roll(d(2))"))
    assert {str(result.status) for result in found.values()} == {"proved"}
    derivation = found.derivation
    fact = derivation.facts["threshold"]
    with pytest.raises(Unproved):
        Certifier(derivation).certify(
            replace(fact, value=fact.value.subs(fact.at.state["mult"], 1))
        )
