"""Games that are far too large as they are written. Each reduction also meets the generator."""

from fractions import Fraction
from math import comb
from pathlib import Path
from textwrap import indent

import pytest

from symbolic import BadInput, LimitReached, Limits, solve, using
from symbolic.api.solve import load_game
from symbolic.methods.labels.orbits import Orbits
from symbolic.model.machine import Machine

GAMES = Path(__file__).parents[2] / "docs" / "benchmark" / "games"


def source(body):
    return f"import random\n@game\ndef g():\n{indent(body, '    ')}\n"


def solved(body, **options):
    return solve(source(body), prove=False, **options)


@pytest.mark.parametrize(
    ("body", "value"),
    [
        (  # Project Euler 240 counts these throws.
            "hand = sorted(roll(d(12)) for _ in range(20))\nreturn sum(hand[-10:]) == 70",
            Fraction(7448717393364181966, 12**20),
        ),
        ("return sorted([roll('1d6!'), roll('1d6!')])[-1]", Fraction(29, 5)),
        ("return len(set(pool(12, d(30))))", 30 * (1 - Fraction(29, 30) ** 12)),
        (
            "a, b = pool(7, d(20)), [roll(d(20)) for _ in range(5)]\nwins = 0\n"
            "for x in a:\n    if x > max(b):\n        wins += 1\nreturn wins",
            7 * sum(Fraction(k, 20) ** 5 for k in range(20)) / 20,
        ),
        (
            "best = [max(roll(d(6)), roll(d(6))) for _ in range(9)]\nreturn sorted(best)[0]",
            sum((1 - Fraction(k, 6) ** 2) ** 9 for k in range(6)),
        ),
    ],
)
def test_pools_are_taken_face_by_face(body, value):
    solution = solved(body)
    assert (solution.value, "face by face" in solution.method) == (value, True)


def test_opposed_pools_are_compared_rank_by_rank():
    wins = 4696617436843743365666704597889926627
    assert solve(GAMES / "better_scores.py").value == Fraction(wins, 6**48)


def test_a_pool_has_its_law():
    solution = solved("return sorted(pool(15, d(40)))[7]", at=20)
    assert solution["cdf"].fraction == Fraction(1, 2)


def test_a_fault_on_a_rare_throw_is_not_lost():
    with pytest.raises(BadInput, match="divides by zero"):
        solved("hand = [roll(d(4)) for _ in range(8)]\nreturn 0 * (1 // (max(hand) - 1))")


def test_labels_that_are_only_told_apart_are_renamed():
    body = "seen, throws = set(), 0\nwhile len(seen) < 40:\n    seen |= {roll(d(40))}\n"
    solution = solved(body + "    throws += 1\nreturn throws")
    assert solution.value == sum(Fraction(40, k) for k in range(1, 41))
    assert "a renaming of 40 labels" in solution.method


def test_a_hand_that_is_kept_sorted_still_has_labels(monkeypatch):
    monkeypatch.setattr("symbolic.methods.values.PROVABLE_STATES", 500)
    body = (
        "deck = list(range(13)) * 4\nrandom.shuffle(deck)\nhand = [deck.pop() for _ in range(6)]\n"
    )
    solution = solved(body + "return max(hand.count(x) for x in hand) == 4")
    assert (solution.value, "renaming" in solution.method) == (
        Fraction(13 * comb(48, 2), comb(52, 6)),
        True,
    )


def test_a_deck_that_is_only_drawn_from_has_no_order():
    body = "urn = list(range(6)) * 4\nreturn len(set(random.sample(urn, 9)))"
    assert solved(body).value == 6 * (1 - Fraction(comb(20, 9), comb(24, 9)))


@pytest.mark.parametrize(
    ("use", "groups"),
    [
        ("face == last", [[1, 2, 3, 4]]),
        ("face == 2", [[1, 3, 4]]),
        ("face in (1, 2)", [[1, 2], [3, 4]]),
        ("counts[face - 1]", [[1, 2, 3, 4]]),
        ("counts[face - 2]", []),
        ("counts[face - 1] + counts[0]", []),
        ("face > last", []),
        ("list({face, last})[0] == face", []),
        ("len({face, last})", [[1, 2, 3, 4]]),
    ],
)
def test_only_what_the_game_cannot_tell_apart_is_interchangeable(use, groups):
    body = "last, total, counts = 9, 0, [0] * 4\nfor _ in range(3):\n    face = roll(d(4))\n"
    body += f"    total += {use}\n    last = face\nreturn total"
    machine = Machine(load_game(source(body)).compile(None), {})
    found = Orbits(machine, machine.start).groups.values()
    assert [group for each in found for group in each] == groups


def test_counts_that_are_only_compared_are_capped():
    body = "counts, rolls = [0] * 4, 0\nwhile min(counts) < 1:\n"
    solution = solved(body + "    counts[roll(d(4)) - 1] += 1\n    rolls += 1\nreturn rolls")
    assert (solution.value, "2 stands for 2 or more" in solution.method) == (Fraction(25, 3), True)


def test_a_chain_of_random_counts_has_its_variance():
    """Project Euler 389 asks for the variance."""
    body = "count = 1\nfor faces in (4, 6, 8, 12, 20):\n"
    solution = solved(body + "    count = sum(roll(d(faces)) for _ in range(count))\nreturn count")
    assert (solution.value, "Wald" in solution.method) == (Fraction(85995, 32), True)
    assert round(solution["variance"].fraction, 4) == Fraction("2406376.3623")


def test_a_stake_that_is_multiplied_is_no_part_of_the_state():
    solution = solved("x = 1\nfor _ in range(30):\n    x = x * roll(d(6)) + 1\nreturn x")
    assert solution.value == sum(Fraction(7, 2) ** k for k in range(31))


def test_a_refusal_names_the_variable_and_a_rewriting():
    body = (
        "hand = []\nwhile len(hand) < 9 and choose([0, 1]):\n    hand = {}(hand + [roll(d(4))])\n"
    )
    body += "return len(hand) > 3 and hand[2] == hand[3]"
    with using(Limits(states=3000)):
        with pytest.raises(LimitReached, match=r"`hand = sorted\(hand \+ \[face\]\)`"):
            solved(body.format("list"))
        assert solved(body.format("sorted")).value > Fraction(1, 2)


def test_a_number_is_not_looked_for_among_dice_that_are_not_rolled():
    with pytest.raises(BadInput, match="compared before it is rolled"):
        solved("return [1, d(6)].index(roll(d(1)))")
