"""The freeze fast path against the general solver, its second method, and icepool."""

from fractions import Fraction
from textwrap import dedent, indent

import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbolic import Game, NoAnswer
from symbolic.algebra import rationals
from symbolic.methods.finite.solver import solve_finite
from symbolic.methods.pools import solver
from symbolic.methods.pools.conditioning import losses_by_conditioning
from symbolic.methods.pools.freeze_game import Freeze
from symbolic.methods.pools.limit_of_loss import limit_from, limiting_loss
from symbolic.methods.pools.sweep import Losses
from symbolic.model.machine import Machine
from tests.support import bundled

seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)
dice_faces = st.dictionaries(st.integers(-3, 6), st.integers(1, 3), min_size=1, max_size=4)

PLAIN = """
total = 0
while n > 0:
    shown = pool(n, DIE)
    k = choose(range(1, n + 1))
    total += sum(shown[-k:])
    n -= k
return total
"""
SPELLINGS = {
    "counts the rerolled": """
        score = 0
        while True:
            hand = pool(n, DIE)
            again = choose(range(len(hand)))
            score = score + sum(hand) - sum(hand[:again])
            if again == 0:
                return score
            n = again
    """,
    "counts up, and rolls one by one": """
        held, score = 0, 0
        while held != n:
            rolls = sorted([roll(DIE) for _ in range(n - held)], reverse=True)
            k = 1 + choose(range(n - held))
            for face in rolls[:k]:
                score += face
            held += k
        return score
    """,
    "uses a helper, and does not choose with one die": """
        score = 0
        while n:
            hand = list(pool(n, DIE))
            hand.reverse()
            k = choose(range(n, 0, -1)) if n > 1 else 1
            score += first(hand, k)
            n -= k
        return score
    """,
    "pays fees": PLAIN.replace("n -= k", "n -= k\n    total -= 1 / 3 + (n > 1)") + " ",
    "divides each score": PLAIN.replace("sum(shown[-k:])", "sum(shown[-k:]) / 3"),
    "pays the total at a rate": PLAIN.replace("return total", "return 1 + total / 4"),
    "scores the lowest negatively": PLAIN.replace(
        "+= sum(shown[-k:])", "-= 2 * sum(shown[:k]) - k"
    ),
}
NEAR_MISSES = [
    ("shown[-k:]", "shown[:k]"),
    ("range(1, n + 1)", "range(1, min(n, 2) + 1)"),
    ("range(1, n + 1)", "range(n + 1)"),
    ("range(1, n + 1)", "range(1, n + 1), opponent=n == 2"),
    ("sum(shown[-k:])", "sum(shown[-k:]) + (shown[0] == 4 and n == 3)"),
    ("sum(shown[-k:])", "sum(shown[-k:]) + k * k * n"),
    ("sum(shown[-k:])", "sum(shown[-k:]) * n"),
    ("sum(shown[-k:])", "sum(shown[-k:]) + shown[-1]"),
    ("sum(shown[-k:])", "sum(set(shown[-k:]))"),
    ("sum(shown[-k:])", "sum(x for x in shown[-k:] if x > 1)"),
    ("pool(n, DIE)", "pool(n, DIE if n > 1 else d(9))"),
    ("pool(n, DIE)", "[roll(DIE) for _ in range(n)]"),
    ("n -= k", "n -= k + (k == 2)"),
    ("return total", "return max(total, 9)"),
]


def written(body, die="d(4)", goal="max", dice=4):
    return Game.from_source(
        f"from symbolic import choose, d, game, pool, roll\nDIE = {die}\n"
        "def first(hand, k):\n    return sum(hand[i] for i in range(k))\n"
        f'@game(goal="{goal}")\ndef g(n={dice}):' + indent(dedent(body), "    ")
    ).compile()


def assert_agrees_with_the_general_solver(program):
    fast, slow = solver.attempt(program, {}), solve_finite(Machine(program, {}), program.goal)
    assert fast.value == slow.value
    assert fast.variance() == slow.variance()
    assert fast.law(1000) == slow.law(1000)
    for state in slow.states:
        assert fast.value_at(state) == slow.value_at(state)
        assert set(fast.best(state)) == set(slow.best(state))


@seeded
@given(dice_faces, st.sampled_from(["max", "min"]), st.integers(2, 5))
def test_any_die_and_goal(faces, goal, dice):
    body = PLAIN if goal == "max" else PLAIN.replace("[-k:]", "[:k]")
    assert_agrees_with_the_general_solver(written(body, f"d({faces})", goal, dice))


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_other_spellings(spelling):
    assert_agrees_with_the_general_solver(written(SPELLINGS[spelling], "d([1, 2.5, 4])"))


@pytest.mark.parametrize(("old", "new"), NEAR_MISSES)
def test_near_misses_are_left_to_the_general_solver(old, new):
    assert solver.attempt(written(PLAIN.replace(old, new)), {}) is None


@seeded
@given(dice_faces, st.lists(st.integers(-1, 1), max_size=5))
def test_the_two_methods_agree_and_rounding_encloses_them(faces, bonuses):
    best_first = sorted(faces, reverse=True)
    game = Freeze(tuple(best_first), tuple(map(faces.get, best_first)), 1, tuple(bonuses))
    exact, rounded = Losses(game, 14), Losses(game, 14, precision=20)
    for n, loss in enumerate(losses_by_conditioning(game, 14)):
        assert rounded.lower(n) <= exact.lower(n) == loss <= rounded.upper(n)


def test_icepool_agrees():
    values = [Fraction(0)]
    for n in range(1, 7):
        rolls = icepool.d(5).pool(n).expand()
        best = rolls.map(lambda r, n=n: max(values[m] + sum(r[m:]) for m in range(n)), star=False)
        values.append(best.mean())
    assert solver.attempt(written(PLAIN, "d(5)", dice=6), {}).value == values[6]


@seeded
@given(dice_faces.filter(lambda faces: len(faces) > 1))
def test_the_tail_bounds_hold_every_later_loss_and_narrow(faces):
    game = Freeze(tuple(sorted(faces)), tuple(faces[face] for face in sorted(faces)), -1)
    later = Losses(game, 60)
    early, late = limit_from(Losses(game, 25)).bounds, limit_from(later).bounds
    assert all(early.lower <= later.lower(n) <= early.upper for n in range(25, 61))
    assert early.lower <= late.upper <= early.upper


def test_a_limit_needs_a_die_that_can_miss():
    with pytest.raises(NoAnswer, match="two faces"):
        limiting_loss(Freeze((1,), (1,), 1), 5)


def test_too_many_dice_for_exact_values_are_enclosed(monkeypatch):
    program = written(PLAIN, dice=30)
    truth = solver.attempt(program, {}).value
    monkeypatch.setattr(rationals, "WORK_PER_STATE", 0)
    monkeypatch.setattr(rationals, "LEAST_WORK", 1)
    answer = solver.attempt(program, {}, 30)
    assert answer.value.lower <= truth <= answer.value.upper < truth + Fraction(1, 10**30)
    with pytest.raises(NoAnswer, match="needs exact values"):
        answer.variance()


def test_the_strategy_names_faces_and_ties():
    rules = solver.attempt(bundled("threes").compile(), {}).strategy().rules
    assert rules[1:] == (
        "keep every 0",
        "keep 1 only as the one die that must be kept, or if that leaves at most 1 die to reroll",
        "keep 2 only as the one die that must be kept, or if that leaves nothing to reroll",
        "keep 4 to 6 only as the one die that must be kept",
        "rerolling 0 ties with rerolling 1 when the die at issue is 3",
    )


def test_the_strategy_names_faces_as_shown_whatever_they_pay():
    lowest = PLAIN.replace("[-k:]", "[:k]")
    plain = solver.attempt(written(lowest, "d(5)", "min"), {}).strategy().rules
    paid = lowest.replace("return total", "return 100 - 5 * total")
    rules = solver.attempt(written(paid, "d(5)", "max"), {}).strategy().rules
    assert rules[0] == (
        "keep the lowest dice, so that -5 times their sum plus the worth of the rest is highest"
    )
    assert rules[1:] == plain[1:]
    assert rules[1] == "keep every 1"
    assert "rerolling 0 ties with rerolling 1 when the die at issue is 3" in rules
