from fractions import Fraction
from functools import cache

import pytest
import sympy
from flint import arb
from sympy import EulerGamma, Rational, exp, gamma, log, pi, sqrt

from symbolic import BadInput, NoAnswer, expand, solve
from symbolic.algebra.balls import precision
from symbolic.algebra.evaluation import enclose
from symbolic.algebra.taylor_models import model
from symbolic.asymptotics.checking import checked
from symbolic.asymptotics.series import Series
from symbolic.core.errors import Declined
from tests.asymptotics.games import brute_moments, counting
from tests.formulas.variants import COUNTERS
from tests.support import bundled, run

n, x = sympy.symbols("n x")


@cache
def mlynar(terms):
    return expand("mlynar", "n", terms=terms)


def is_zero(expr):
    return sympy.expand(expr) == 0


def test_the_mean_is_ramanujans_q():
    stirling = 1 + 1 / (12 * n) + 1 / (288 * n**2) - 139 / (51840 * n**3)
    rest = -Rational(1, 3) - 4 / (135 * n) + 8 / (2835 * n**2) + 16 / (8505 * n**3)
    assert is_zero(
        sympy.Add(*mlynar(20)["mean"].terms[:8]) - sqrt(pi / 2) * sqrt(n) * stirling - rest
    )


def test_the_variance_and_the_law():
    found = mlynar(3)
    known = (2 - pi / 2) * n - sqrt(pi / 2) * sqrt(n) / 3 + Rational(2, 9) - pi / 12
    assert is_zero(found.variance - known)
    assert (found.scale, found.limit_cdf) == (sqrt(n), 1 - exp(-(x**2) / 2))
    assert (found.limit_mean, found.limit_variance) == (sqrt(pi / 2), 2 - pi / 2)
    assert [found[name].status for name in ("variance", "limit_cdf")] == ["computed", "proved"]


def test_the_working_reaches_the_limit_law():
    logarithm, cdf, *_, mean, variance = mlynar(3)["limit_cdf"].chains
    (size,) = logarithm.left.free_symbols - {x}
    assert is_zero(logarithm.steps[2].expr.args[1] + (x / 2 + x**3 / 6) / sqrt(size))
    assert logarithm.steps[-1].expr == -(x**2) / 2
    assert cdf.steps[-1].expr == 1 - exp(-(x**2) / 2)
    assert [mean.steps[0].expr, variance.steps[0].expr] == [sqrt(pi / 2), 2 - pi / 2]


def assert_bound_holds(game, found, sizes):
    """The error is within the bound, and the bound is not idle."""
    for name in ("mean", "variance"):
        result, shares = found[name], []
        for size in (size for size in sizes if size >= result.start):
            solution = solve(game, n=size, digits=450, prove=False)
            truth = solution["value" if name == "mean" else name]
            miss = sympy.Rational(truth.lower) - result.exact.subs(n, size).evalf(450)
            shares.append(abs(miss) / result.error.subs(n, size).evalf(20))
        assert Rational(1, 40) < max(shares) <= 1


@pytest.mark.parametrize("terms", [1, 3, 20])
def test_the_explicit_constants_hold(terms):
    found = mlynar(terms)
    assert len(found["mean"].terms) == len(found["variance"].terms) == terms
    assert found["mean"].start <= (1 if terms < 20 else 10**4)
    sizes = (1, 2, 3, 7, 99, 100, 101, 1000, 10**4, 10**6 + 1, 10**30)
    assert_bound_holds("mlynar", found, sizes)


@pytest.mark.parametrize(
    ("going_on", "payoff"),
    [("roll(d(n)) > 2 * k + 1", "k"), ("roll(d(3 * n + 1)) > k", "n - k * k")],
)
def test_other_linear_chances_get_constants(going_on, payoff):
    game = counting(going_on, payoff)
    assert_bound_holds(game, expand(game, "n", terms=2), (4, 9, 50, 101, 301, 5000, 10**12 + 1))


@pytest.mark.parametrize(
    ("going_on", "chance", "scale", "cdf"),
    [
        ("roll(d(n + k)) > k", lambda k, m: Fraction(k, m + k), sqrt(n), 1 - exp(-(x**2) / 2)),
        (
            "not flip((k / n) ** 2)",
            lambda k, m: Fraction(k, m) ** 2,
            n ** Rational(2, 3),
            1 - exp(-(x**3) / 3),
        ),
        (
            "roll(d(n)) > k * k",
            lambda k, m: Fraction(k * k, m),
            n ** Rational(1, 3),
            1 - exp(-(x**3) / 3),
        ),
        (
            "roll(d(n)) > k and roll(d(n)) > k",
            lambda k, m: 1 - (1 - Fraction(k, m)) ** 2,
            sqrt(n),
            1 - exp(-(x**2)),
        ),
        (
            "roll(d(n * n)) > k + n",
            lambda k, m: Fraction(k + m, m * m),
            n,
            1 - exp(-(x**2) / 2 - x),
        ),
        (
            "k < n and roll(d(n)) > 1",
            lambda k, m: Fraction(1, m if k < m else 1),
            n,
            sympy.Piecewise((0, x < 0), (1 - exp(-x), x < 1), (1, True)),
        ),
        (
            "not flip(1 / 2 + k / (2 * n))",
            lambda k, m: Fraction(m + k, 2 * m),
            1,
            sympy.Piecewise((0, x < 1), (1 - Rational(1, 2) ** sympy.floor(x), True)),
        ),
    ],
)
def test_other_chances_against_brute_force(going_on, chance, scale, cdf):
    found, size = expand(counting(going_on), "n", terms=5), 1500
    assert (found.scale, found.limit_cdf) == (scale, cdf)
    truths = brute_moments(lambda k: chance(k, size), 10)
    for series, truth in zip(
        (found.expansions.facts[f"{name}_series"].value for name in ("mean", "variance")),
        truths,
        strict=True,
    ):
        miss = sympy.Rational(truth) - series.expr.subs(series.symbol, size).evalf(50)
        assert 0.4 < miss / (series.omitted * size**series.order).evalf() < 1.6
        assert series.start is None
        assert series.error.is_Order


def test_weibull_moments_are_gamma_values():
    found = expand(counting("roll(d(n)) > k**3"), "n", terms=1)
    assert is_zero(found.mean - sqrt(2) * gamma(Rational(1, 4)) / 4 * n ** Rational(1, 4))
    assert found.expansions.facts["limit_law"].value.name == "Weibull"


def test_a_counter_that_runs_down_has_a_centred_law():
    found = expand(COUNTERS["countdown"][0], "gamma", terms=2)
    size = sympy.Symbol("gamma")
    assert is_zero(found.mean - size + sqrt(pi / 2) * sqrt(size))
    assert (found.scale, found.limit_variance, found.centred_scale) == (size, 0, sqrt(size))
    assert found.centred_cdf.subs(x, -1) == exp(-Rational(1, 2))


def test_closed_forms_are_expanded():
    waiting = expand(counting("roll(d(n)) > 1"), "n")
    assert (waiting.mean, waiting["mean"].error, waiting.limit_cdf) == (n, 0, 1 - exp(-x))
    drawing = expand(counting("roll(d(n + 1 - k)) > 1"), "n")
    assert (drawing.mean, drawing.limit_variance) == (n / 2 + Rational(1, 2), Rational(1, 12))
    coupons = expand("coupons", "n")
    assert is_zero(coupons.mean - (n * log(n) + EulerGamma * n + Rational(1, 2) - 1 / (12 * n)))
    assert (coupons.centre, coupons.centred_cdf) == (n * log(n), exp(-exp(-x)))


def test_a_game_that_never_stops_by_chance_tends_to_a_point():
    found = expand(counting("k < n"), "n")
    assert (found.mean, found.variance, found.scale) == (n, 0, n)
    assert (found.limit_mean, found.limit_variance) == (1, 0)


def test_expansions_and_the_limit_law_are_facts_with_their_conditions():
    found = expand(COUNTERS["even_flip"][0], "n", terms=1).expansions
    even = sympy.Eq(sympy.Mod(found.setting.symbols["n"], 2), 0)
    assert list(found.facts) == ["mean_series", "variance_series", "limit_law"]
    assert {fact.where for fact in found.facts.values()} == {(even,)}
    assert "scaled rounds" in expand("coupons", "n").expansions.declined


def test_a_heavy_tail_has_a_mean_but_no_variance():
    found = expand(counting("roll(d(n + k)) > 2"), "n")
    assert (found.mean, found.limit_cdf) == (n, 1 - 1 / (1 + x) ** 2)
    assert found.notes == ("The variance is infinite.",)
    with pytest.raises(NoAnswer, match="no finite mean"):
        expand(counting("roll(d(n + k)) > 1"), "n")


@pytest.mark.parametrize("name", ["ten_tries", "falling"])
def test_games_that_stay_short(name):
    game, size = bundled(COUNTERS[name][0]), 10**5
    series = expand(game, "n", terms=4).expansions.facts["mean_series"].value
    miss = solve(game, n=size, digits=60, prove=False)["value"].lower - series.expr.subs(
        series.symbol, size
    )
    assert 0.99 < miss / (series.omitted * size**series.order) < 1.01


@pytest.mark.parametrize(
    ("going_on", "payoff"),
    [("roll(d(n)) > k", "k % 2"), ("not flip(k / (k + 1) / n)", "k"), ("roll(d(n)) > k", "1 / k")],
)
def test_what_is_beyond_the_method_is_refused(going_on, payoff):
    with pytest.raises(NoAnswer, match="No limit is fitted"):
        expand(counting(going_on, payoff), "n")


def test_the_numerical_check_rejects_a_wrong_series():
    def truth(size, bits):
        return arb(size).sqrt() + 2 + arb(3) / size

    terms = ((sympy.S.One, Rational(1, 2)), (sympy.S(2), sympy.S.Zero))
    assert checked(Series(n, terms, Rational(-1), sympy.S(3)), truth, 2).checks[-1][1] == 1
    with pytest.raises(Declined):
        checked(Series(n, terms, Rational(-1), sympy.S(4)), truth, 2)


@pytest.mark.parametrize(
    "expr",
    [(n + 3) / (2 * n - 7), sqrt(n**2 + 5 * n) - n, 1 / sqrt(n + 9) ** 3, sympy.floor(n / 3) / n],
)
def test_a_taylor_model_contains_its_function(expr):
    with precision(200):
        found = model(expr, n, arb(0).union(arb(1) / 10), 5)
        for size in (100, 101, 104, 999, 10**6):
            small = arb(size).rsqrt()
            value = sum(part * small**i for i, part in enumerate(found.parts, found.low))
            assert value.overlaps(enclose(expr.subs(n, size)))
            assert value.rad() < 0.02


def test_the_command_gives_formulas_that_sympy_reads():
    found = run("expand", "birthday", "--symbol", "n", "--terms", 2, "--json").json
    assert is_zero(sympy.sympify(found["mean"]["exact"]) - sqrt(pi / 2) * sqrt(n) - Rational(2, 3))
    assert 0.104 < sympy.sympify(found["mean"]["error"]).subs(n, 1) < 0.2
    assert (found["mean"]["error_from"], found["scale"]["exact"]) == ("1", "sqrt(n)")
    assert found["limit_cdf"]["symbols"] == ["x"]
    rough = expand(counting("roll(d(n + k)) > k"), "n", terms=2).json()["mean"]
    assert sympy.sympify(rough["error"]) == sympy.Order(1 / sqrt(n), (n, sympy.oo))


@pytest.mark.parametrize(
    "extra", [("--symbol", "m"), ("--symbol", "n", "--terms", 0), ("--symbol", "n", "--set", "n=3")]
)
def test_bad_options_exit_with_status_2(extra):
    assert run("expand", "mlynar", *extra).exit_code == BadInput.exit_status
