import math
import random
from fractions import Fraction

import mpmath
import pytest
from flint import arb, ctx, fmpq, fmpq_poly

from symbolic import NoAnswer, solve
from symbolic.algebra.balls import amount, bits_for, precision
from symbolic.algebra.bounds import Bounds
from symbolic.algebra.univariate import ONE, ROUND, Ratio, first_negative
from symbolic.asymptotics.linear_rate import survival_integral
from symbolic.engine.solved import Infinite
from symbolic.methods.finite.solver import solve_finite
from symbolic.methods.hazard import survival_sums
from symbolic.methods.hazard.block_summation import march
from symbolic.methods.hazard.evaluation import SizedCounter
from symbolic.methods.hazard.rate import Hazard
from symbolic.methods.hazard.solver import FEW_ROUNDS, attempt, counter_law
from symbolic.model.machine import Machine
from tests.asymptotics.games import assert_encloses, brute_moments, context, counting, exact
from tests.formulas.variants import COUNTERS, written
from tests.support import bundled, run

MLYNAR = bundled("mlynar")


def solved(game, n, digits):
    return attempt(game.compile(), game.bind({"n": n}), digits)


@pytest.mark.parametrize(
    ("n", "digits", "method"),
    [
        (FEW_ROUNDS + 1, 30, survival_sums.EXACT),
        (11_428, 30, survival_sums.EXACT),
        (11_429, 30, survival_sums.EXPANDED),
        (11_429, 200, survival_sums.MARCHED),
        (23_103, 200, survival_sums.MARCHED),
        (23_104, 200, survival_sums.EXPANDED),
        (108_447, 1000, survival_sums.MARCHED),
        (108_448, 1000, survival_sums.EXPANDED),
        (10**7 + 1, 5, survival_sums.EXPANDED),
    ],
)
def test_the_moments_are_enclosed_on_both_sides_of_each_switch(n, digits, method):
    found = solved(MLYNAR, n, digits)
    mean, variance = brute_moments(lambda k: Fraction(k, n), digits)
    assert method in found.method
    assert isinstance(found.value, Fraction) == (method == survival_sums.EXACT)
    assert_encloses(found.value, mean, digits)
    assert_encloses(found.variance(), variance, digits)


@pytest.mark.parametrize(
    ("n", "decimal"),
    [
        (10**10, "125331.0803992611172722592366336799062091"),
        (10**15, "39633272.64272678010288967269324818275532"),
        (10**100, "125331413731550025120788264240552262650349337030496.5825"),
    ],
)
def test_huge_dice_give_the_known_means(n, decimal):
    value = solved(MLYNAR, n, 1000).value
    unit = Fraction(1, 10 ** len(decimal.partition(".")[2]))
    assert abs(value.lower - Fraction(decimal)) < unit
    assert value.upper - value.lower < value.lower / 10**1000


@pytest.mark.parametrize("n", [10**9, 10**40, 10**300])
def test_blocks_and_the_integral_agree(n):
    with precision(400):
        marched = march(Hazard(Ratio.of(ROUND + 3, n), n - 2), ONE, 400)
        expanded = survival_integral(arb(3), arb(n), 400)
    assert marched.overlaps(expanded)
    assert min(marched.rel_accuracy_bits(), expanded.rel_accuracy_bits()) > 380


@pytest.mark.parametrize("bits", [8, 16, 24, 40])
def test_the_bound_on_the_integral_holds_where_it_is_all_of_the_radius(bits):
    mp = context(50)
    truth = mp.quad(lambda t: mp.exp(-t) * (1 + t / 900) ** (900 - 7.5), [0, 30, 100, 400, mp.inf])
    with precision(300):
        found = amount(survival_integral(arb(7.5), arb(900), bits))
    assert found.lower < exact(truth) < found.upper < found.lower * (1 + Fraction(4, 2**bits))


@pytest.mark.parametrize(
    ("going_on", "chance", "n"),
    [
        ("roll(d(n + k)) > k", lambda k, n: Fraction(k, n + k), 3),
        ("roll(d(n + k)) > k", lambda k, n: Fraction(k, n + k), 4 * 10**6),
        ("roll(d(n)) > k * k", lambda k, n: Fraction(k * k, n), 10**11),
        ("not flip((k / n) ** 2)", lambda k, n: Fraction(k, n) ** 2, 10**5),
        ("roll(d(n)) > 3 * k + 500", lambda k, n: Fraction(3 * k + 500, n), 10**6 + 1),
        ("roll(d(n)) > k + 50_000", lambda k, n: Fraction(k + 50_000, n), 10**6),
        ("k < 9000 and roll(d(n)) > k", lambda k, n: Fraction(k, n) + (k == 9000), 10**8),
    ],
)
def test_other_counters_are_enclosed(going_on, chance, n):
    found = solved(counting(going_on), n, 25)
    mean, variance = brute_moments(lambda k: chance(k, n), 25)
    assert_encloses(found.value, mean, 25)
    assert_encloses(found.variance(), variance, 25)


def test_a_tail_that_falls_like_a_power_is_summed_to_many_digits():
    # The chance of reaching round k is 1/k^3, so the mean is zeta(3).
    found = solved(counting("flip(k**3 / (k + 1) ** 3)"), 1, 300)
    mp = context(340)
    assert_encloses(found.value, exact(mp.zeta(3)), 300)
    assert_encloses(found.variance(), exact(2 * mp.zeta(2) - mp.zeta(3) - mp.zeta(3) ** 2), 300)


def test_sums_that_telescope_stay_exact_at_any_size():
    n = 10**100
    assert solved(counting("roll(d(n)) > 1"), n, 5).variance() == n * n - n
    assert solved(counting("roll(d(n + 1 - k)) > 1"), n, 5).value == Fraction(n + 1, 2)


def test_infinite_moments_are_reported_as_infinite():
    with pytest.raises(Infinite, match="the mean is infinite"):
        solve(counting("roll(d(k + 1)) > 1"))
    heavy = solved(counting("roll(d(k + 2)) > 2"), 1, 10)
    assert heavy.value == 2
    with pytest.raises(Infinite, match="the variance is infinite"):
        heavy.variance()


def test_a_game_that_may_never_end_has_no_value():
    rare = SizedCounter.of(Hazard(Ratio.of(1, (ROUND + 2) ** 2), None), Ratio.of(ROUND), fmpq(0))
    with pytest.raises(NoAnswer, match="for ever"):
        rare.mean(64)


def test_the_pmf_and_cdf_of_a_huge_die():
    n, k, mp = 10**100, 10**50, context(450)
    reach = mp.exp(mp.loggamma(n + 1) - mp.loggamma(n - k + 1) - k * mp.log(n))
    pmf, cdf = solved(MLYNAR, n, 300).at(Fraction(k))
    assert_encloses(pmf, exact(reach * k / n), 300)
    assert_encloses(cdf, exact(1 - reach * (n - k) / n), 300)


def test_chances_at_the_edges_of_a_huge_law():
    found = solved(MLYNAR, 10**100, 40)
    assert found.at(Fraction(1, 2)) == (0, 0)
    assert found.at(Fraction(3, 2)) == (0, Fraction(1, 10**100))
    assert found.at(Fraction(10**100 + 1)) == (0, 1)
    assert_encloses(found.at(Fraction(1000))[1], 1 - _product(10**100, 1000), 40)
    far, _ = found.at(Fraction(10**90))
    assert far.lower == 0 < far.upper < Fraction(1, 10**1000)


def _product(n, k):
    return Fraction(math.prod(range(n - k, n)), n**k)


@pytest.mark.parametrize(
    "name", ["plain", "for", "countdown", "double_pace", "pool", "share_payoff", "ten_tries", "urn"]
)
def test_the_law_is_that_of_the_finite_solver(name):
    assert_same_law(bundled(COUNTERS[name][0]), {})


@pytest.mark.parametrize("payoff", ["(k - 4) ** 2", "k * (7 - k)", "5", "-k"])
def test_payoffs_that_repeat_or_fall(payoff):
    assert_same_law(counting("roll(d(n)) > k", payoff), {"n": 9})


def assert_same_law(game, settings):
    program, values = game.compile(), game.bind(settings)
    twin, found = solve_finite(Machine(program, values), "max"), counter_law(program, values)
    chances = dict(twin.law(100).chances)
    assert (found.value, found.variance()) == (twin.value, twin.variance())
    assert found.law(100) == twin.law(100)
    start = found.law(2)
    assert all(chances[x] == chance for x, chance in start.chances)
    assert start.rest == 1 - sum(chance for _, chance in start.chances)
    low, high = found.support()
    assert low <= min(chances) <= max(chances) <= high
    for x in chances:
        assert found.at(x) == twin.at(x)
        assert found.at(x + Fraction(1, 1000)) == twin.at(x + Fraction(1, 1000))
        assert found.quantile(twin.at(x)[1]) == x


def test_the_median_of_a_huge_law():
    found = counter_law(MLYNAR.compile(), {"n": 10**12})
    median = found.quantile(Fraction(1, 2))
    assert found.at(median - 1)[1].upper < Fraction(1, 2) < found.at(median)[1].lower
    assert found.support() == (1, 10**12)


def test_short_games_and_other_games_are_left_alone():
    assert solved(MLYNAR, FEW_ROUNDS, 10) is None
    for game in map(bundled, ("coupons", "push_your_luck", "st_petersburg")):
        assert attempt(game.compile(), game.bind({}), 10) is None


def test_the_command_encloses_and_lists_a_huge_law():
    found = run("solve", "mlynar", "--set", "n=10**100", "--digits", 1000, "--law", "--json").json
    for name in ("value", "variance"):
        low, high = (Fraction(found[name][end]) for end in ("lower", "upper"))
        assert found[name]["status"] == "enclosed"
        assert 0 < high - low < low / 10**1000
    assert found["law"]["values"][0]["chance"]["exact"] == f"1/{10**100}"


def test_no_global_precision_changes():
    before = ctx.prec, ctx.cap, mpmath.mp.prec
    solve(counting("roll(d(n + k)) > k"), n=10**20, digits=60, at=10**10, law=True)
    with pytest.raises(Infinite):
        solve(counting("roll(d(k + 1)) > 1"))
    assert (ctx.prec, ctx.cap, mpmath.mp.prec) == before


def test_the_first_negative_value_is_found():
    chance = random.Random(4)
    for _ in range(300):
        roots = [fmpq(chance.randint(-20, 90), chance.choice([1, 1, 2, 3])) for _ in range(4)]
        poly = math.prod((ROUND - root for root in roots[: chance.randint(0, 4)]), start=ROUND**0)
        poly = poly * chance.choice([-1, 1]) + fmpq_poly([chance.randint(-2, 2)])
        start, end = chance.randint(0, 40), chance.choice([None, 30, 70])
        expected = next((j for j in range(start, end or 200) if poly(j) < 0), None)
        assert first_negative(poly, start, end) == expected


def test_random_games_by_blocks_contain_the_exact_sum():
    chance = random.Random(7)
    for _ in range(12):
        rounds = chance.randint(3000, 9000)
        top = (ROUND + chance.randint(0, 50)) ** chance.randint(0, 2)
        stop = Ratio.of(top, top(rounds) * chance.randint(200, 2000) + ROUND * chance.randint(0, 3))
        weight = Ratio.of(ROUND ** chance.randint(0, 3) + 1, ROUND * chance.randint(0, 1) + 5000)
        hazard = Hazard(stop, rounds)
        _, total, bottom = hazard.run(0, rounds, weight)
        with precision(64):
            found = amount(march(hazard, weight, 64))
        assert isinstance(found, Bounds)
        assert found.lower * int(bottom) <= int(total) <= found.upper * int(bottom)
        assert found.upper - found.lower < found.lower / 2 ** bits_for(12)


def test_a_round_with_a_loop_of_its_own_is_solved_at_any_size():
    looped = solve(counting("all(roll(d(n)) > k for _ in range(2))"), n=10**30)["value"]
    plain = solve(counting("roll(d(n)) > k and roll(d(n)) > k"), n=10**30)["value"]
    assert (looped.lower, looped.upper) == (plain.lower, plain.upper)
    assert float(looped.lower) == pytest.approx(math.sqrt(math.pi * 1e30) / 2)


def test_a_doubling_payoff_over_too_many_rounds_is_refused_before_it_fills_the_memory():
    with pytest.raises(NoAnswer, match="grows too fast"):
        solve(counting("roll(d(n)) > k", "2**k"), n=10**30)


@pytest.mark.parametrize("digits", [30, 200])
def test_a_value_next_to_a_round_number_has_all_its_digits(digits):
    body = "for k in range(1, n + 1):\n    if flip(1 / 4):\n        return k\nreturn 0"
    variance = solve(written("n=5", body, "")[0], n=10**30, digits=digits)["variance"]
    assert variance.lower <= 12 <= variance.upper
    assert variance.upper - variance.lower < Fraction(1, 10**digits)
