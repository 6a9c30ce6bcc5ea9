import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import Eq, Rational, Symbol
from sympy.stats import Die, E, P, cdf, density, variance

from symbolic import NoAnswer, random_variable, scipy_distribution
from tests.formulas.variants import COUNTERS, rising, written

MLYNAR = [
    Fraction(1, 6),
    *[Fraction(5, 18)] * 2,
    Fraction(5, 27),
    Fraction(25, 324),
    Fraction(5, 324),
]
THIRDS = written("", "return roll(d(4)) / 3", "")[0]


def test_a_short_law_in_scipy():
    law = scipy_distribution("mlynar")
    assert isinstance(law.dist, stats.rv_discrete)
    assert law.pmf([0, 1, 2, 2.5, 6, 7]).tolist() == [0, 1 / 6, 5 / 18, 0, 5 / 324, 0]
    assert (law.cdf(2.5), law.sf(5), law.support()) == (4 / 9, 5 / 324, (1, 6))
    assert (law.mean(), law.var()) == (899 / 324, 160235 / 104976)
    assert law.ppf(law.cdf(range(1, 7))).tolist() == [1, 2, 3, 4, 5, 6]
    assert law.isf(law.sf(range(1, 6))).tolist() == [1, 2, 3, 4, 5]
    twin = stats.rv_discrete(values=(range(1, 7), list(map(float, MLYNAR))))
    assert law.stats("mvsk") == pytest.approx(twin.stats(moments="mvsk"))
    assert (law.entropy(), law.moment(2)) == pytest.approx((twin.entropy(), twin.moment(2)))


def test_payoffs_that_are_not_whole():
    law = scipy_distribution(THIRDS)
    assert law.pmf([1 / 3, 2 / 3, 1, 0.5]).tolist() == [0.25, 0.25, 0.25, 0]
    assert (law.cdf(1 / 3), law.ppf(0.5), law.mean()) == (0.25, 2 / 3, 5 / 6)
    assert set(law.rvs(size=100, random_state=1)) == {1 / 3, 2 / 3, 1, 4 / 3}
    long = scipy_distribution(rising("n=10**6", "roll(d(n)) > k", "n", "k / 3")[0])
    assert (long.pmf(1 / 3), long.pmf(0.5), long.ppf(1e-6)) == (1e-6, 0, 1 / 3)


def test_an_endless_law_is_not_cut_off():
    law = scipy_distribution("exploding")
    assert law.support() == (1, math.inf)
    assert (law.pmf(6), law.pmf(601), law.sf(600)) == (0, 1 / 6**101, 1 / 6**100)
    assert (law.mean(), law.ppf(0.9)) == (4.2, 9)
    with pytest.raises(NoAnswer, match="too many to list"):
        law.entropy()


def test_an_infinite_moment_is_infinite():
    heavy = scipy_distribution(COUNTERS["heavy_tail"][0], a=2)
    assert (heavy.mean(), heavy.var()) == (2, math.inf)
    assert scipy_distribution(COUNTERS["no_mean"][0]).mean() == math.inf
    assert scipy_distribution(COUNTERS["no_mean"][0]).ppf(1 - 2**-20) == 2**20 - 1
    pot = scipy_distribution("st_petersburg")
    assert (pot.mean(), pot.pmf(8), pot.cdf(9), pot.ppf(0.9)) == (math.inf, 1 / 8, 7 / 8, 16)
    assert E(random_variable("st_petersburg")) == sympy.oo


def test_best_play_and_a_given_policy():
    assert scipy_distribution("push_your_luck").pmf(0) == pytest.approx(0.62868126, abs=1e-8)
    careful = scipy_distribution("push_your_luck", policy='"roll" if res < 44 else "stop"')
    assert careful.mean() == pytest.approx(17.6726117, abs=1e-7)


def test_a_trillion_faces():
    n = 10**12
    law = scipy_distribution("mlynar", n=n)
    assert law.mean() == pytest.approx(
        math.sqrt(math.pi * n / 2) * (1 + 1 / (12 * n)) - 1 / 3, rel=1e-14
    )
    assert law.var() == pytest.approx(2 * n - law.mean() - law.mean() ** 2, rel=1e-14)
    assert (law.pmf(1), law.support()) == (1e-12, (1, n))
    assert law.cdf(10**6) == pytest.approx(1 - math.exp(-0.5), rel=1e-5)
    assert math.log(law.sf(2 * 10**7)) == pytest.approx(-200, rel=1e-4)
    points = [1, 1000, 10**6, 3 * 10**6]
    assert law.ppf(law.cdf(points)).tolist() == points
    drawn = law.rvs(size=2000, random_state=5)
    assert drawn.dtype == np.int64
    assert stats.kstest(drawn / 10**6, "rayleigh").pvalue > 0.01


@pytest.mark.parametrize(
    ("game", "values"),
    [
        ("mlynar", {"n": 10**9}),
        ("mlynar", {"n": 6}),
        ("coupons", {"n": 3}),
        (COUNTERS["heavy_tail"][0], {"a": 1}),
        (COUNTERS["capped_rounds"][0], {"n": 10**6, "m": 900}),
    ],
    ids=["long", "short", "endless", "heavy", "capped"],
)
def test_a_sample_is_the_quantiles_of_its_uniform_numbers(game, values):
    law = scipy_distribution(game, values)
    uniforms = np.random.default_rng(3).random((4, 10))
    drawn = law.rvs(size=(4, 10), random_state=np.random.default_rng(3))
    assert drawn.tolist() == law.ppf(uniforms).tolist()
    assert law.rvs(random_state=np.random.default_rng(3)) == drawn[0, 0]


def test_a_short_law_in_sympy():
    gain = random_variable("mlynar")
    assert density(gain).dict == dict(enumerate(map(Rational, MLYNAR), 1))
    assert (E(gain), variance(gain)) == (Rational(899, 324), Rational(160235, 104976))
    assert P(gain > Die("D", 6)) == (E(gain) - 1) / 6
    assert P(Eq(random_variable(THIRDS), Rational(2, 3))) == Rational(1, 4)


def test_an_endless_law_in_sympy():
    total = random_variable("exploding")
    assert (E(total), E(2 * total + 1)) == (Rational(21, 5), Rational(47, 5))
    assert variance(total) == Rational(266, 25)
    assert P(total > 600) == P(-2 * total <= -1200) == Rational(1, 6**100)
    assert P((total > 2) & (total <= 7)) == Rational(19, 36)
    assert density(total)(7) == Rational(1, 36)
    assert cdf(total)(6) == Rational(5, 6)
    with pytest.raises(NoAnswer, match="needs a sum"):
        E(total**3)


def test_a_symbolic_size_in_sympy():
    gain, n = random_variable("mlynar", "n"), Symbol("n")
    assert E(gain) == sympy.exp(n) * n ** (1 - n) * sympy.uppergamma(n, n)
    assert variance(gain).subs(n, 6) == Rational(160235, 104976)
    assert P(Eq(gain, 4)).subs(n, 6) == Rational(5, 27)
    assert [P(gain < 3).subs(n, size) for size in (1, 2, 6)] == [1, 1, Rational(4, 9)]
    with pytest.raises(NoAnswer, match="no formula"):
        random_variable("coupons", "n")


def test_a_symbolic_law_keeps_its_conditions():
    body = "k = 1\nwhile roll(d(min(n, 20))) > 1:\n    k += 1\nreturn k"
    rules = "from symbolic import *\n@game\ndef capped(n=6):\n    " + body.replace("\n", "\n    ")
    rolls, n = random_variable(rules, "n"), Symbol("n")
    for quantity, at_7 in ((E(rolls), 7), (variance(rolls), 42), (P(rolls <= 1), Rational(1, 7))):
        assert (quantity.subs(n, 7), quantity.subs(n, 30)) == (at_7, sympy.nan)


def test_a_number_too_long_to_write_has_any_digits_asked():
    gain = random_variable("mlynar", n=10**10)
    assert str(E(gain).evalf(38)) == "125331.08039926111727225923663367990621"
    assert P(gain <= 1) == Rational(1, 10**10)
    assert abs(P(gain > 10**5).evalf() - math.exp(-0.5)) < 1e-5


@pytest.mark.parametrize("start", ["10**6", "-10**40"])
def test_the_shape_of_a_law_does_not_depend_on_where_it_lies(start):
    level, skewed = (
        scipy_distribution(written("", f"return {start} + {roll}", "")[0])
        for roll in ("roll(d(6))", "flip(3 / 4)")
    )
    assert level.stats("sk") == (0, -222 / 175)
    assert skewed.stats("sk") == pytest.approx(stats.bernoulli(0.75).stats("sk"), rel=1e-14)


def test_loc_shifts_a_law_as_it_does_in_scipy():
    family = scipy_distribution("mlynar").dist
    twins = stats.rv_discrete(values=(range(1, 7), list(map(float, MLYNAR))))
    for law, twin in ((family(3), twins(3)), (family(loc=-2), twins(loc=-2))):
        for ask in (
            lambda x: [x.expect(), x.expect(lambda y: y * y, lb=2, ub=5, conditional=True)],
            lambda x: [*x.pmf([1, 4]), x.cdf(4), x.sf(4), x.ppf(0.5), *x.stats("mvsk")],
            lambda x: [x.moment(order) for order in range(6)],
        ):
            assert ask(law) == pytest.approx(ask(twin))
    plain = family.rvs(size=9, random_state=1)
    assert family(loc=3).rvs(9, 1).tolist() == (plain + 3).tolist()
    assert family.rvs(loc=[0, 100], random_state=1).tolist() == [plain[0], plain[1] + 100]
    assert scipy_distribution(THIRDS).dist.pmf(4 / 3, loc=1) == 0.25


RICH = written("die=d(4), bonus={1: [2]}", "return roll(die) + bonus[1][0]", "")[0]


@pytest.mark.parametrize("game", ["exploding", RICH])
def test_a_distribution_pickles(game):
    law = scipy_distribution(game)
    copy = pickle.loads(pickle.dumps(law))
    assert (copy.mean(), copy.pmf(3), copy.support()) == (law.mean(), law.pmf(3), law.support())


def test_sympy_compares_an_endless_law_with_any_real_number():
    total, third = random_variable("exploding"), Rational(1, 3)
    assert P(total < 2.5) == P(0.1 * total <= 0.2) == P(total < sympy.E) == third
    assert P((total > 1.5) & (total < sympy.pi)) == cdf(total)(2.5) == third
    assert (density(total)(2.0), P(Eq(total, 2.5)), P(total < sympy.oo)) == (third / 2, 0, 1)
    assert P(random_variable("mlynar", "n") <= 2.0).subs("n", 6) == Rational(4, 9)
