import math
from fractions import Fraction

import pytest
import sympy
from sympy import Rational, exp, pi, sqrt

from proofs.mlynar import numerics
from proofs.mlynar.numerics_values import SIZE, Powers
from symbolic import BadInput, NoAnswer


def test_each_finding_has_its_status():
    statuses = [finding.status for finding in numerics.findings()]
    assert statuses == [
        *("computed", "computed", "conjectured", "enclosed"),
        *("computed", "enclosed", "conjectured"),
    ]


def test_h_increases_by_the_bound_and_by_exact_arithmetic():
    values = numerics.ratio_increases().values
    assert values["start"] <= values["exact_to"]
    assert numerics.ratio(10**20).upper < numerics.ratio(10**20 + 10**6).lower


def test_a_falling_series_is_not_shown_to_rise():
    with pytest.raises(NoAnswer):
        numerics.rises_from(Powers(((sympy.S.One, Rational(-1, 2)),), SIZE**-2, 1))


def test_the_expansion_of_the_deficit():
    series = numerics.deficit_expansion().values["series"]
    assert series.terms[:2] == ((Rational(1, 3), Rational(-1, 2)), (-sqrt(pi / 2) / 12, -1))
    for n in (1, 2, 10, 1000):
        low, high = numerics.deficit_bounds(n)
        assert low < numerics.deficit(n).lower < numerics.deficit(n).upper < high


def test_the_constant_of_the_distance():
    values, place = numerics.distance_constant().values, 3 ** Rational(1, 4)
    assert values["place"] == place
    assert sympy.expand(values["constant"] - place * (3 + sqrt(3)) / 6 * exp(-sqrt(3) / 2)) == 0


@pytest.mark.parametrize("n", [1, 2, 3, 6, 25, 100, 777, 10**4, 10**6])
def test_the_distance_is_that_of_a_full_scan(n):
    survival, largest = 1.0, 0.0
    for k in range(1, min(n, 12 * math.isqrt(n)) + 1):
        rayleigh, after = math.exp(-k * k / (2 * n)), survival * (1 - k / n)
        largest, survival = max(largest, abs(survival - rayleigh), abs(after - rayleigh)), after
    found = numerics.distance(n)
    assert found.lower - 1e-13 <= largest <= found.upper + 1e-13
    assert found.upper - found.lower < found.lower * Fraction(2, 10**6)


def test_the_distance_of_a_huge_die_is_at_its_limit():
    found = numerics.distance(10**40, 4)
    assert found.lower * 10**20 < 0.4365845958 < found.upper * 10**20 < 0.4367


def test_the_papers_fits_are_reproduced():
    fit = {name: round(value, 5) for name, value in numerics.regression().values.items()}
    assert (fit["intercept"], fit["intercept_error"]) == (-0.49959, 0.00684)
    assert (fit["slope"], fit["slope_error"], round(fit["sigmas"], 1)) == (-0.49702, 0.0011, 2.7)
    assert round(numerics.distance_fit().values["constant"], 2) == 0.44


def test_the_cut_off_loses_less_than_a_double_can_hold():
    values = numerics.cutoff().values
    assert round(float(values["reach"]), 1) == 8.5
    assert all(share.lower > 0 and share.upper < 2**-53 for share in values["shares"].values())
    assert float(values["shares"][15].lower) == pytest.approx(math.erfc(8.5 / 2**0.5), 1e-4, 0)
    assert max(values["last_terms"].values()) < 8.5


@pytest.mark.parametrize("n", [0, -3, 2.5])
def test_a_bad_size_is_refused(n):
    with pytest.raises(BadInput):
        numerics.distance(n)
