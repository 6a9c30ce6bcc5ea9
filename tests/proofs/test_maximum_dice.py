"""Each theorem about maximum dice, against the published values."""

from fractions import Fraction

import pytest

import proofs.maximum_dice as library
from symbolic import NoAnswer, load_game
from symbolic.kernel import certificate, games
from symbolic.model.machine import Machine
from tests.tactics.solver_oracle import by_solver

VALUES = [
    "7/2",
    "593/72",
    "13049/972",
    "989065/52488",
    "1108166095/45349632",
    "332273594663/11019960576",
    "4621176159903031/128536820158464",
    "9026399212157210195951/215892499727278669824",
    "51897773343582111932203623017/1087849490465798670885322752",
]


@pytest.mark.parametrize(("dice", "value"), list(enumerate(VALUES, 1)))
def test_the_value(dice, value):
    theorem = getattr(library, f"value_eq_{dice}")
    game, number = theorem.statement.args
    assert theorem.name == f"value_eq_{dice}"
    assert game is games.value(load_game("maximum_dice").source, {"dice": dice, "faces": 6})
    assert number.data == Fraction(value)


@pytest.mark.parametrize("dice", [1, 2, 3, 4])
def test_freezing_any_subset_is_worth_no_more(dice):
    theorem = getattr(library, f"any_subset_eq_{dice}")
    free, bound = theorem.statement.args
    assert free.data.source == load_game("maximum_dice_any_subset").source
    assert bound is library.value_eq(dice).statement.args[0]
    assert by_solver(free) == Fraction(VALUES[dice - 1])
    assert certificate.replay(theorem.certificate())[theorem.name].conclusion is theorem.statement


def test_the_second_game_offers_every_subset():
    machine = Machine(load_game("maximum_dice_any_subset").compile(), {"dice": 3})
    _, choice = machine.follow(machine.start[1], (1, 4, 6))
    subsets = {(1,), (4,), (6,), (1, 4), (1, 6), (4, 6), (1, 4, 6)}
    assert set(machine.expand(choice).options) == subsets


def test_too_many_dice_have_no_theorem():
    with pytest.raises(NoAnswer, match="too large to prove"):
        _ = library.value_eq(40).statement
