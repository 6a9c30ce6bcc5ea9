from fractions import Fraction

import pytest
import sympy
from sympy import Rational, Symbol, exp, factorial, floor, sqrt, uppergamma

from symbolic import Game, NoAnswer, derive
from symbolic.algebra.summation import reduce_sum
from symbolic.methods.hazard.counter import recognise_counter
from tests.formulas.reader import applies, brute_law, derived, same, value
from tests.formulas.variants import COUNTERS, rising
from tests.support import bundled

n, x = Symbol("n"), Symbol("x")
SAME_LAW = ["plain", "break", "for", "for_break", "flag", "first_roll_outside", "reversed"]
NO_SINGLE_PEAK = {"capped_payoff", "odd_payoff"}


def sizes(source, symbols):
    """Values above and below the given ones."""
    given = Game.from_source(source).defaults
    moved = {s: given[s] + 4 if isinstance(given[s], int) else given[s] / 3 for s in symbols}
    small = {s: 2 + i if isinstance(given[s], int) else given[s] for i, s in enumerate(symbols)}
    return [moved, small] if symbols else [{}]


@pytest.mark.parametrize("name", COUNTERS)
def test_a_reader_gets_the_true_law_from_the_json(name):
    source, symbols = COUNTERS[name]
    found = derived(source, *symbols)
    argument = "x_" if "x" in symbols else "x"
    tried = [size for size in sizes(source, symbols) if applies(found["pmf"], **size)]
    assert tried
    assert ("mode" in found) == (name not in NO_SINGLE_PEAK)
    for size in tried:
        law, unplayed = brute_law(source, size)
        for payoff in [*sorted(law)[:2], sorted(law)[min(len(law) - 1, 6)]]:
            below = sum(mass for other, mass in law.items() if other <= payoff)
            assert same(value(found["pmf"], **size, **{argument: payoff}), law[payoff])
            assert same(value(found["cdf"], **size, **{argument: payoff}), below)
        assert value(found["pmf"], **size, **{argument: min(law) - Fraction(1, 99)}) == 0
        if "mode" in found:
            assert law[Fraction(str(value(found["mode"], **size)))] == max(law.values())
        if not unplayed:
            mean = sum(payoff * mass for payoff, mass in law.items())
            variance = sum((payoff - mean) ** 2 * mass for payoff, mass in law.items())
            assert same(value(found["mean"], **size), mean)
            assert same(value(found["variance"], **size), variance)


@pytest.mark.parametrize("name", SAME_LAW)
def test_the_style_of_the_loop_does_not_matter(name):
    source, (size,) = COUNTERS[name]
    game = Game.from_source(source)
    counter = recognise_counter(game.compile(), game.bind({}), [size])
    faces = counter.setting.symbols[size]
    assert (counter.hazard, counter.payoff) == (counter.round / faces, counter.round)
    assert (counter.last, counter.regular) == (faces, True)
    assert counter.setting.conditions == (faces >= 1,)


LINEAR = ["head_start", "double_pace", "half_pace", "constant", "falling", "falling_fast"]


@pytest.mark.parametrize("name", [*LINEAR, "capped_rounds", "countdown", "ten_tries"])
def test_a_linear_chance_leaves_no_sum_or_product(name):
    source, symbols = COUNTERS[name]
    found = derived(source, *symbols)
    for key in ("pmf", "cdf", "mode", "mean", "variance"):
        assert "Sum" not in found[key]["exact"]
        assert "Product" not in found[key]["exact"]


def test_the_published_forms_of_mlynar():
    found = derive("mlynar", "n", prove=False)
    mean = exp(n) * n ** (1 - n) * uppergamma(n, n)
    assert found.mean == mean
    assert sympy.expand(found.variance - (2 * n - mean - mean**2)) == 0
    assert found.variance_by_mean == 2 * n - Symbol("mean") - Symbol("mean") ** 2
    assert found.pmf_factorial == x * factorial(n - 1) / (factorial(n - x) * n**x)
    assert sympy.cancel(found.pmf_ratio - x * (n - x + 1) / ((x - 1) * n)) == 0
    assert found.pmf_product.subs({n: 6, x: 4}).doit() == Rational(5, 27)
    assert found.mode == floor((1 + sqrt(1 + 4 * n)) / 2)
    assert [size for size in range(1, 45) if found.two_modes.subs(n, size)] == [
        2,
        6,
        12,
        20,
        30,
        42,
    ]
    assert found.conditions == (n >= 1,)


def test_with_no_symbol_the_moments_are_rational():
    found = derive("mlynar", prove=False)
    assert (found.mean, found.variance) == (Rational(899, 324), Rational(160235, 104976))


def test_a_loop_that_runs_out_comes_before_a_sure_stop_in_the_same_round():
    game = Game.from_source(COUNTERS["ten_tries"][0])
    counter = recognise_counter(game.compile(), game.bind({}), ["n"])
    size = counter.setting.symbols["n"]
    assert [counter.last_payoff.subs(size, faces) for faces in (9, 10, 11, 12)] == [9, 10, 0, 0]


def test_a_huge_die_is_never_written_out():
    game = bundled("birthday")
    counter = recognise_counter(game.compile(), game.bind({"n": 10**100}))
    assert (counter.last, counter.hazard) == (10**100 + 1, (counter.round - 1) / 10**100)
    assert counter.state == {"distinct": counter.round - 1}


def test_a_payoff_too_large_to_hold_is_not_worked_out():
    game = Game.from_source(COUNTERS["power_payoff"][0])
    assert recognise_counter(game.compile(), game.bind({"n": 10**30})) is None


def test_moments_that_diverge_are_infinite():
    heavy = derived(COUNTERS["heavy_tail"][0], "a")
    assert [value(heavy["mean"], a=a) for a in (1, 2, 3)] == [sympy.oo, 2, Rational(3, 2)]
    assert [value(heavy["variance"], a=a) for a in (2, 3)] == [sympy.oo, Rational(9, 4)]
    pot = derived(COUNTERS["doubling_pot"][0], "p")
    assert [value(pot["mean"], p=Rational(1, q)) for q in (2, 3)] == [sympy.oo, 2]
    assert derive("st_petersburg", prove=False).mean == sympy.oo


def test_an_endless_counter_has_the_mean_of_long_play():
    source, _ = COUNTERS["growing_die"]
    law, _ = brute_law(source, {"n": 4}, rolls=80)
    assert same(value(derived(source, "n")["mean"], n=4), sum(k * p for k, p in law.items()))


def test_sizes_below_the_general_formula_are_exceptions():
    found = derived(COUNTERS["fixed_head_start"][0], "n")
    assert found["mean"]["conditions"] == ["n >= 1"]
    assert [value(found["mean"], n=size) for size in (2, 4, 5)] == [1, 1, Rational(6, 5)]


def test_a_flip_that_could_pass_one_needs_an_even_size():
    mean = derived(COUNTERS["even_flip"][0], "n")["mean"]
    assert [size for size in range(1, 8) if applies(mean, n=size)] == [2, 4, 6]


@pytest.mark.parametrize(
    "going_on",
    [
        "roll(d(n)) > k // 2",
        "flip(1 / 2) or roll(d(n)) > k",
        "roll(d(n)) + roll(d(n)) > k",
        "roll(d(n)) > 0",
        "not flip(1 / (k + n) ** 2)",
    ],
)
def test_other_chances_and_games_that_may_not_end_are_not_counters(going_on):
    game = Game.from_source(rising("n=6", going_on, "n")[0])
    assert recognise_counter(game.compile(), game.bind({}), ["n"]) is None


@pytest.mark.parametrize("ratio", ["(n - k)/n", "k/(k + n)", "1 - k**2/n**2", "1/3", "n/(k + 1)"])
@pytest.mark.parametrize("poly", ["1", "2*k - 1", "k**4 + n*k"])
def test_a_reduced_sum_differs_by_a_telescoping_term(ratio, poly):
    k, ratio, poly = Symbol("k"), sympy.S(ratio), sympy.S(poly)
    certificate, remainder = reduce_sum(poly, ratio, k)
    difference = certificate - ratio * certificate.subs(k, k + 1)
    assert sympy.cancel(poly - remainder - difference) == 0
    assert sympy.degree(remainder, k) <= 1


def test_a_game_that_may_not_end_is_refused_for_that_reason():
    with pytest.raises(NoAnswer, match="may go on for ever"):
        derive(rising("c=1", "not flip(c / (k + 1) ** 2)", "c")[0], "c")


def test_a_heavy_tail_that_is_never_reached_gives_no_infinite_moment():
    found = derived(rising("a=2, b=3", "flip((a + k - 1) / (a + b + k - 1))", "")[0], "a", "b")
    for key, at_once in (("mean_sum", 1), ("mean", 1), ("variance", 0)):
        assert value(found[key], a=0, b=1) == at_once
        assert value(found[key], a=1, b=1) == sympy.oo
    assert value(found["mean"], a=4, b=3) == 3


def test_a_squared_chance_has_a_plain_factorial_form():
    found = derive(rising("n=6", "not flip(k**2 / n**2)", "n")[0], "n", prove=False)
    assert found.pmf_factorial == x**2 * n ** (-2 * x - 1) * factorial(n + x - 1) / factorial(n - x)


@pytest.mark.parametrize(("size", "pace"), [(1, 5), (6, 2), (7, 2), (11, 3)])
def test_the_pace_of_the_chance_may_be_a_symbol(size, pace):
    source = rising("n=5, s=2", "roll(d(n)) > s * k", "")[0]
    mean = derived(source, "n", "s")["mean"]
    law, _ = brute_law(source, {"n": size, "s": pace})
    assert applies(mean, n=size, s=pace)
    assert same(value(mean, n=size, s=pace), sum(payoff * mass for payoff, mass in law.items()))


@pytest.mark.parametrize(("payoff", "first"), [("k if p < 0.9 else 2 * k", 2), ("5 / k", 5)])
def test_a_series_has_its_value_where_the_first_round_surely_ends_the_game(payoff, first):
    found = derived(rising("p=0.5", "not flip(p)", "p", payoff)[0], "p")
    assert applies(found["mean"], p=1)
    assert (value(found["mean"], p=1), value(found["variance"], p=1)) == (first, 0)
