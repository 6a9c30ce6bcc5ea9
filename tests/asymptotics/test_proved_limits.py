"""The three limits are proved for any linear chance of stopping, and their rates are true."""

from fractions import Fraction

import pytest
import sympy

from proofs.mlynar import throws
from symbolic import Game, expand, solve, verify
from symbolic.core.errors import BadInput, NoAnswer
from symbolic.proving import PI, Rayleigh, Unproved, integer, limit, payoff, tends_to
from tests.kernel.games_support import source

LINEAR = {
    "birthday": ("roll(d(n)) > k - 1", "k"),
    "affine": ("roll(d(n)) > k", "3 * k + 2"),
    "falling": ("roll(d(n)) > k", "5 - 2 * k"),
    "clipped": ("roll(d(2 * n - 1)) > 3 * k - 1", "k"),
    "offset": ("roll(d(3 * n)) > k + 2", "k"),
    "square": ("roll(d(n * n)) > k", "k"),
    "scaled": ("not flip(min(1, k / n))", "k / n"),
    "centred": ("roll(d(n)) > k", "n - k"),
}


def counter(test, paid):
    return Game.from_source(source(f"k = 1\nwhile {test}:\n    k += 1\nreturn {paid}", "n=20"))


@pytest.mark.parametrize("name", LINEAR)
def test_the_limits_are_proved_and_the_rates_hold_of_the_exact_values(name):
    game = counter(*LINEAR[name])
    found, is_centred = expand(game, "n"), name == "centred"
    names = ["limit_mean", "limit_variance", "centred_cdf" if is_centred else "limit_cdf"]
    assert [found[each].status for each in names] == ["proved"] * 3
    assert all(found[each].theorem for each in [*names, "mean_rate", "variance_rate", "cdf_rate"])
    for size in (3, 10, 50) * (not is_centred):
        exact, scale = solve(game, n=size, prove=False), found.scale.subs("n", size)
        gaps = {"mean": exact.value / scale, "variance": exact.variance / scale**2}
        for moment, value in gaps.items():
            rate = found[f"{moment}_rate"].exact.subs("n", size)
            assert abs(value - found[f"limit_{moment}"].exact) <= rate


def test_the_birthday_problem_has_the_limits_of_rayleigh_and_tactics_take_them():
    found, n = expand("birthday", "n"), integer("n")
    assert (found.limit_mean, found.limit_variance) == (sympy.sqrt(sympy.pi / 2), 2 - sympy.pi / 2)
    game, facts = (
        payoff("birthday", n=n),
        (found[k].theorem for k in ("limit_mean", "limit_variance")),
    )
    goal = tends_to(n, game.variance / game.mean**2, 4 / PI - 1)
    assert limit(goal, *facts).conclusion is goal


@pytest.mark.parametrize(
    ("test", "paid"),
    [("roll(d(n)) > k * k", "k"), ("roll(d(n)) > k", "k * k"), ("roll(d(n)) > 1", "k")],
)
def test_other_limits_stay_computed(test, paid):
    found = expand(counter(test, paid), "n")
    assert {each.status for each in found.values()} == {"computed"}


def test_the_proofs_can_be_skipped():
    assert expand("mlynar", "n", prove=False)["limit_mean"].status == "computed"


def test_a_wrong_chance_or_name_proves_nothing():
    k, n = integer("k"), integer("n")
    with pytest.raises(Unproved):
        Rayleigh(throws, (k + 1) / n).theorem("mean_limit")
    with pytest.raises(NoAnswer, match="not linear"):
        Rayleigh(throws, k**2 / n).theorem("mean_limit")
    with pytest.raises(BadInput, match="mean_limit"):
        Rayleigh(throws, k / n).theorem("mean_limt")


@pytest.mark.parametrize(
    ("claim", "twin"),
    [
        ("mean/sqrt(n) -> sqrt(pi/2)", "mean/sqrt(n) -> sqrt(pi/2) + 1/10**20"),
        ("variance/mean^2 -> 4/pi - 1", "variance/mean^2 -> 4/pi"),
        ("cdf(x*sqrt(n)) -> 1 - exp(-x^2/2)", "cdf(x*sqrt(n)) -> 1 - exp(-x^2)"),
        ("variance <= n", "variance <= 2*n/5"),
        ("moment(3) == (3*n + 1)*mean - 3*n", "moment(3) == 3*n*mean - 2*n"),
        ("1 - cdf(x) <= mean/x", "1 - cdf(x) <= mean/x^2"),
    ],
)
def test_verify_proves_a_claim_and_refutes_its_twin(claim, twin):
    verdict, other = verify("mlynar", "n", claim), verify("mlynar", "n", twin)
    assert (verdict.status, verdict.theorem.status) == ("proved", "proved")
    assert not other.holds and other.theorem is None


def test_a_limit_that_the_digits_cannot_refute_is_refuted_exactly():
    claim = f"mean/sqrt(n) -> sqrt(pi/2) + {Fraction(1, 10**80)}"
    verdict = verify("mlynar", "n", claim, digits=20)
    assert (verdict.holds, verdict.status) == (False, "computed")
    assert verdict.sides["difference"].fraction == -Fraction(1, 10**80)


@pytest.mark.parametrize("claim", ["moment(n) >= 1", "moment(21) >= 1", "moment(1, 2) >= 1"])
def test_a_moment_needs_one_small_order(claim):
    with pytest.raises(BadInput, match="one order"):
        verify("mlynar", "n", claim)
