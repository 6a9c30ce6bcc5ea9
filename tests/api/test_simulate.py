"""Simulation is seeded, and its intervals mean what they say."""

from fractions import Fraction

import pytest

from symbolic import BadInput, LimitReached, Limits, NoAnswer, simulate, using
from tests.support import run


def test_a_seed_repeats_a_run_and_a_drawn_seed_is_named():
    first = simulate("craps", games=200)
    assert simulate("craps", games=200, seed=first.seed).json() == first.json()
    assert (
        simulate("coupons", games=200, seed=1).mean != simulate("coupons", games=200, seed=2).mean
    )


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("push_your_luck", {}),
        ("push_your_luck", {"policy": "uniform"}),
        ("maximum_dice", {}),
        ("gambler", {"capital": 7, "target": 20}),
        ("pig", {"target": 8}),
        ("no_repeat", {}),
        ("yahtzee", {"rerolls": 1}),
        ("twice_running", {}),
        ("last_roll", {}),
        ("exploding", {}),
    ],
)
def test_the_exact_value_is_inside_a_wide_interval(name, options):
    found = simulate(name, games=1500, seed=3, level=0.9999, **options)
    assert found["value"].fraction in found.interval
    assert found["mean"].status == found["interval"].status == "conjectured"


def test_intervals_cover_the_value_at_about_their_level():
    runs = [simulate("mlynar", games=100, seed=seed, level="80%") for seed in range(100)]
    assert 68 <= sum(Fraction(899, 324) in found.interval for found in runs) <= 90


def test_the_expected_range_is_from_the_exact_moments():
    found = run("simulate", "push_your_luck", "--seed", 1, "--json").json
    assert [round(float(found["expected"][end]), 3) for end in ("lower", "upper")] == [
        17.229,
        18.132,
    ]


def test_batches_give_quantiles_of_their_means():
    found = simulate("mlynar", games=20, batches=5, level=0.5, seed=0)
    means = sorted(found.batch_means)
    assert (found.interval.lower, found.interval.upper) == (means[1], means[3])
    assert found["mean"].fraction == sum(means) / 5


def test_a_game_without_a_value_is_played_with_a_warning():
    assert "infinite" in simulate("st_petersburg", games=50, seed=0).json()["unsolved"]


def test_a_play_that_does_not_end_is_stopped():
    with using(Limits(steps=5000)), pytest.raises(LimitReached, match="did not end"):
        simulate("endless", seed=0)


def test_choices_without_an_optimum_need_a_policy():
    walk = "@game\ndef walk():\n x = 0\n while choose([0, 1]):\n  x += 1\n return x"
    with pytest.raises(NoAnswer, match="--policy"):
        simulate(walk)
    assert simulate(walk, policy="int(x < 3)", games=2).mean == 3


@pytest.mark.parametrize("bad", [{"games": 1}, {"batches": 0}, {"level": 95}, {"seed": -1}])
def test_bad_options_are_refused(bad):
    with pytest.raises(BadInput):
        simulate("craps", **bad)
