"""Maximum dice with many dice, against figures that were computed independently."""

from fractions import Fraction

import pytest

from proofs.maximum_dice import many_dice
from symbolic import BadInput

LIMIT = Fraction("6.59773656112670180603452200581562830800653100424922967486")
LOSSES = {
    20: "6.580697253223812160553808686643",
    100: "6.597736560921790401101442338488",
    200: "6.597736561126701806503029379224060178998804416",
}


def test_values_are_exact_up_to_200_dice():
    values, losses = many_dice.values(), many_dice.losses()
    assert {result.status for result in (*values, *losses)} == {"computed"}
    assert values[8].fraction == Fraction(9026399212157210195951, 215892499727278669824)
    for dice, digits in LOSSES.items():
        assert values[dice].fraction == 6 * dice - losses[dice].fraction
        assert abs(losses[dice].fraction - Fraction(digits)) < Fraction(1, 10 ** (len(digits) - 2))
    assert 10**15530 <= losses[200].fraction.denominator < 10**15531


def test_the_limit_is_enclosed_to_30_digits_with_its_argument():
    limit = many_dice.limit()
    assert limit.status == "enclosed"
    assert limit.lower < LIMIT < limit.upper < limit.lower + Fraction(1, 10**30)
    assert "L(n) ≤ L(n − 1) + 5·(5/6)^n" in limit.note


def test_freezing_every_six_first_fails_with_200_dice():
    found = many_dice.freezing_every_six()
    assert (found.dice, found.shown.count(6), found.gain.status) == (200, 2, "computed")
    assert abs(found.gain.fraction - Fraction("9.0320166e-21")) < Fraction(1, 10**28)
    assert many_dice.dice_to_freeze(found.shown) == (1,)
    assert many_dice.dice_to_freeze(found.shown[1:]) == (2,)
    assert many_dice.freezing_every_six(30) is None
    assert "keep every 6 with up to 199 dice" in many_dice.strategy().rules[1]


@pytest.mark.parametrize(("shown", "count"), [([4, 4], 2), ([3, 6], 1), ([5, 6, 1], 2), ([2], 1)])
def test_small_rolls(shown, count):
    assert many_dice.dice_to_freeze(shown) == (count,)


@pytest.mark.parametrize("shown", [[], [7, 1]])
def test_an_impossible_roll_is_refused(shown):
    with pytest.raises(BadInput, match="faces of the game's die"):
        many_dice.dice_to_freeze(shown)
