"""Each theorem about push your luck, against the exact solver and the known figures."""

from fractions import Fraction

import pytest

import proofs.push_your_luck as library
from symbolic import BadInput
from symbolic.kernel import certificate, writing
from symbolic.prove.evaluation import evaluate
from tests.tactics.solver_oracle import by_solver


def is_true(theorem):
    assert not theorem.hypotheses
    return evaluate(theorem.conclusion, {}, by_solver)


@pytest.mark.parametrize("name", ["step_eq", "gain_eq", "stop_optimal_iff", "random_value_eq"])
@pytest.mark.parametrize(
    ("faces", "minimum", "res"), [(10, 10, 44), (10, 10, 45), (4, 0, 5), (2, 3, 3)]
)
def test_a_theorem_for_any_die_agrees_with_the_solver(name, faces, minimum, res):
    assert is_true(getattr(library, name)(faces=faces, minimum=minimum, res=res))


def test_from_the_threshold_on_the_game_is_worth_the_total():
    assert is_true(library.value_eq_res(faces=10, minimum=10, res=45))
    assert is_true(library.value_eq_res(faces=3, minimum=0, res=7))
    assert is_true(library.tie_at_threshold(faces=10, minimum=10, res=45))
    for theorem, res in [(library.value_eq_res, 44), (library.tie_at_threshold, 46)]:
        with pytest.raises(BadInput, match="says nothing"):
            theorem(faces=10, minimum=10, res=res)


def test_the_known_figures():
    def number(theorem):
        return evaluate(theorem.conclusion.args[1], {})

    assert number(library.step_eq(faces=10, minimum=10, res=10)) == Fraction(27, 2)
    assert number(library.random_value_eq(faces=10, minimum=10, res=11)) == 10 + Fraction(450, 121)
    assert number(library.value_eq) == Fraction(
        17680409149260396893692813128926718104440139451, 10**45
    )
    assert number(library.random_play_eq) == Fraction(1427013885551, 121000000000)


@pytest.mark.parametrize(
    ("name", "thresholds"),
    [
        ("value_eq", []),
        ("random_play_eq", []),
        ("threshold_optimal", [45]),
        ("next_threshold_optimal", [46]),
        ("other_thresholds_lt", [44, 47]),
    ],
)
def test_a_theorem_for_ten_faces_agrees_with_the_solver(name, thresholds):
    theorem = getattr(library, name)
    assert is_true(theorem)
    assert [n for n in range(40, 50) if f"res < {n}" in str(theorem)] == thresholds


def test_the_library_replays_and_cites_nothing():
    proofs = {name: getattr(library, name).proof for name in library.THEOREMS}
    replayed = certificate.replay(writing.dumps(proofs))
    assert all(replayed[name].conclusion is proof.conclusion for name, proof in proofs.items())
    assert not any(proof.cites for proof in replayed.values())
