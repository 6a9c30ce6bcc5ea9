"""Antidifferences and closed sums, held against adding the terms up."""

import random

import pytest
import sympy
from flint import fmpq, fmpq_poly
from sympy import Rational, S

from symbolic.algebra.gosper import running_sum, telescope
from symbolic.algebra.polyhedra import Region
from symbolic.algebra.summation import closed_sum, gosper_multiplier, reduce_sum, without_pole
from symbolic.algebra.univariate import ROUND, Ratio
from symbolic.core.errors import Declined

k, n = sympy.symbols("k n", integer=True)
RATIOS = [S.One, S(2), 1 - k / n, k / (k + 3), n / (k + 1), 1 - k**2 / n**2, sympy.sqrt(2) / k]


def random_poly(pick, degree):
    return fmpq_poly([fmpq(pick.randint(-4, 4), pick.randint(1, 3)) for _ in range(degree + 1)])


def assert_sums_agree(weight, ratio, certificate, remainder):
    """Over k = 1 .. 5 at n = 9, where the term starts at 1."""
    term, total = S.One, S.Zero
    for i in range(1, 6):
        total += (weight - remainder).subs({k: i, n: 9}) * term
        term *= ratio.subs({k: i, n: 9})
    ends = certificate.subs({k: 1, n: 9}) - certificate.subs({k: 6, n: 9}) * term
    assert sympy.expand(total - ends) == 0


@pytest.mark.parametrize("degree", range(8))
def test_a_running_sum_adds_up_the_earlier_values(degree):
    poly = random_poly(random.Random(degree), degree)
    assert all(running_sum(poly)(x) == sum(map(poly, range(x))) for x in range(12))


@pytest.mark.parametrize("seed", range(30))
def test_all_but_the_rest_telescopes(seed):
    pick = random.Random(seed)
    bottom = (ROUND + pick.randint(1, 5)) ** pick.randint(0, 2)
    going = Ratio.of(pick.choice([random_poly(pick, 2), ROUND ** bottom.degree()]), bottom)
    weight = Ratio.of(random_poly(pick, pick.randint(0, 5)), pick.choice([1, bottom, ROUND + 7]))
    potential, rest = telescope(going, weight)
    for j in range(10):
        assert weight(j) == potential(j) - going(j) * potential(j + 1) + rest(j)


@pytest.mark.parametrize("ratio", RATIOS, ids=str)
@pytest.mark.parametrize("poly", [S.Zero, S.One, k**3 / n - 2**n * k], ids=str)
def test_a_reduced_sum_is_its_ends_and_its_remainder(poly, ratio):
    assert_sums_agree(poly, ratio, *reduce_sum(poly, ratio, k))


def test_a_leading_coefficient_that_is_zero_in_disguise_is_not_divided_by():
    ratio = (1 + sympy.sqrt(2)) * (sympy.sqrt(2) - 1)
    assert_sums_agree(k, ratio, *reduce_sum(k, ratio, k))


@pytest.mark.parametrize("weight", [1 / k, 2**k, sympy.floor(k / 2)], ids=str)
def test_only_polynomials_are_reduced(weight):
    with pytest.raises(Declined, match="no closed form"):
        reduce_sum(weight, S(2), k)


def test_a_pole_of_the_ratio_is_telescoped_away():
    weight, ratio = k**2 / (k + 3), k / (k + 3)
    certificate, rest = without_pole(weight, ratio, k)
    assert rest.is_polynomial(k)
    assert_sums_agree(weight, ratio, certificate, rest)


@pytest.mark.parametrize(
    ("factor", "ratio"), [(1 / (k * (k + 1)), S.One), (k, k + 1), ((k - 1) / (k * (k + 1)), S(2))]
)
def test_gospers_multiplier_gives_the_whole_sum(factor, ratio):
    assert_sums_agree(factor, ratio, gosper_multiplier(factor, ratio, k), 0)


def test_the_harmonic_numbers_are_not_hypergeometric():
    assert gosper_multiplier(1 / k, S.One, k) is None


@pytest.mark.parametrize(
    "term", [n, k + 1, n * k**5 - k, k**2 * Rational(2, 3) ** k + k, (k**2 + n) / (k + 1)], ids=str
)
def test_a_closed_sum_is_the_terms_added_up(term):
    closed = closed_sum(term, k, S(2), n, Region().at_least(n, S.One))
    for size in range(1, 7):
        assert closed.subs(n, size) == sum(term.subs({k: i, n: size}) for i in range(2, size + 1))
