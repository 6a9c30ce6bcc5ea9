"""Dice notation, against brute force and against icepool."""

from collections import Counter
from itertools import product

import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbolic import BadInput
from symbolic.core.dice import Die
from symbolic.core.dice_sums import keep_highest
from symbolic.core.notation import parse_notation

D = icepool.d
BEST_THREE = D(6).highest(4, 3)


@pytest.mark.parametrize(
    ("text", "oracle"),
    [
        ("d6", D(6)),
        ("D20+5+D6", D(20) + 5 + D(6)),
        ("9 + 2d6", 9 + 2 @ D(6)),
        ("4d6kh3", BEST_THREE),
        ("4 D 6 K 3", BEST_THREE),
        ("4d6dl1", BEST_THREE),
        ("4d6 drop lowest", BEST_THREE),
        ("4d6 Keep the highest 3", BEST_THREE),
        ("2d20kl1", D(20).lowest(2, 1)),
        ("5d4dh2", D(4).lowest(5, 3)),
        ("d%", D(100)),
        ("4dF", 4 @ (D(3) - 2)),
        ("4dfkh2", (D(3) - 2).highest(4, 2)),
        ("d{1,2,4,4}", icepool.Die([1, 2, 4, 4])),
        ("d{1..6}", D(6)),
        ("2d{-1, 3..4}", 2 @ icepool.Die([-1, 3, 4])),
        ("3W20", 3 @ D(20)),
        ("1d6−1", D(6) - 1),
        ("1d4–1", D(4) - 1),
        ("1d4-1d8", D(4) - D(8)),
        ("3d6×10", (3 @ D(6)) * 10),
        ("2x(d4+1)", (D(4) + 1) * 2),
        ("40d10", 40 @ D(10)),
        ("100d20kh10", D(20).highest(100, 10)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_notation_has_the_law_that_icepool_gives(text, oracle):
    assert parse_notation(text).die() == Die.weighted(dict(oracle.items()))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.integers(-3, 5), min_size=1, max_size=4), st.integers(1, 4), st.data())
def test_keep_highest_agrees_with_listing_every_roll(faces, count, data):
    keep = data.draw(st.integers(1, count))
    listed = Counter(sum(sorted(dice)[-keep:]) for dice in product(faces, repeat=count))
    assert keep_highest(Counter(faces), count, keep) == listed


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("4d6r<2", ["below", "up to"]),
        ("5d10>7", ["a count", "a comparison"]),
        ("2d6!!", ["without limit", "only once"]),
        ("D66", ["10*d6+d6", "d{1..66}"]),
        ("1d4–1d8", ["a difference", "a range"]),
        ("4d6!kh3", ["extra ones", "exploded totals"]),
        ("1d6/2", ["rounded down", "exact"]),
    ],
)
def test_ambiguous_notation_names_its_readings(text, readings):
    with pytest.raises(BadInput, match="ambiguous") as error:
        parse_notation(text)
    assert all(reading in str(error.value) for reading in readings)


@pytest.mark.parametrize("text", ["", "d", "d0", "1 0d6", "2d6kh3", "d1!", "d6*d6", "(d6", "d6²"])
def test_bad_notation_is_refused(text):
    with pytest.raises(BadInput):
        parse_notation(text)


def test_the_reading_is_in_words():
    assert parse_notation("4d6dl1 − 2×d{1,4} + 1").reading() == (
        "the sum of the 3 highest of 4 dice with faces 1 to 6; "
        "minus 2 times 1 die with faces 1, 4; plus 1"
    )
