"""Expansions of closed forms, signs at every size, and renewal sums, with no game in sight."""

import pytest
from flint import arb, fmpq
from sympy import (
    E,
    EulerGamma,
    Mod,
    Rational,
    S,
    Symbol,
    binomial,
    exp,
    factorial,
    floor,
    harmonic,
    log,
    oo,
    pi,
    sqrt,
    symbols,
)  # fmt: skip

from symbolic.algebra import visits
from symbolic.algebra.balls import precision
from symbolic.algebra.evaluation import enclose, value_at
from symbolic.algebra.renewal import Steps
from symbolic.asymptotics.checking import checked_against
from symbolic.asymptotics.closed_forms import expand_closed_form
from symbolic.asymptotics.inequalities import first_negative
from symbolic.asymptotics.laws import Spread
from symbolic.asymptotics.series import Series
from symbolic.asymptotics.signs import Signs
from symbolic.core.errors import Declined

n, k, r = symbols("n k r", integer=True)
p = Symbol("p", real=True)
HALF = S.Half


def limit(expr):
    return Spread(n, Signs(), expr, None).limit(expr)


@pytest.mark.parametrize(
    ("expr", "terms", "unit"),
    [
        ((1 + 1 / n) ** n, E - E / (2 * n) + 11 * E / (24 * n**2), n**-3),
        (harmonic(n), log(n) + EulerGamma + 1 / (2 * n) - 1 / (12 * n**2), n**-4),
        (
            binomial(2 * n, n) / 4**n,
            (1 - 1 / (8 * n) + 1 / (128 * n**2)) / sqrt(pi * n),
            n ** -Rational(7, 2),
        ),
        (1 / (1 - HALF**n), 1 + HALF**n + Rational(1, 4) ** n, Rational(1, 8) ** n),
        (log(n) / (n - 1), log(n) * (1 / n + n**-2 + n**-3), log(n) / n**4),
    ],
)
def test_known_expansions(expr, terms, unit):
    series = expand_closed_form(expr, n, 3, Signs())
    assert (series.expr - terms).subs(n, 7).simplify() == 0
    assert (series.unit / unit).subs(n, 7).simplify() == 1
    assert series.checks


@pytest.mark.parametrize(
    ("expr", "value"),
    [
        (factorial(n) * exp(n) / (n**n * sqrt(n)), sqrt(2) * sqrt(pi)),
        (n * factorial(n) / factorial(n + 2), 0),
        (n**12 * ((1 + 1 / n) ** n - (1 + 1 / n) ** (n + 1) * n / (n + 1) + n**-12), 1),
        (harmonic(n) / log(n), 1),
        (log(log(n)) - log(log(n**2)), -log(2)),
        (log(log(log(n))), oo),
        (floor(sqrt(n)) / sqrt(n), 1),
        (Rational(1000001, 1000000) ** n / n**100, oo),
    ],
)
def test_known_limits(expr, value):
    assert (limit(expr) == value) or (limit(expr) - value).simplify() == 0


@pytest.mark.parametrize(
    "expr", [(-1) ** n, Mod(n, 3), n - 7 * floor(n / 7), sqrt(n) - floor(sqrt(n)), Mod(n, 1009)]
)
def test_what_oscillates_gets_no_limit(expr):
    with pytest.raises(Declined, match=r"oscillates|rounds away"):
        limit(expr)


def test_an_expansion_for_each_remainder():
    series = expand_closed_form(floor(n / 3), n, 3, Signs())
    assert series.is_exact
    assert [series.expr.subs(n, size) for size in range(9, 13)] == [3, 3, 3, 4]


@pytest.mark.parametrize(("sample", "first"), [(Rational(1, 3), HALF**n), (Rational(2, 3), p**n)])
def test_a_free_symbol_forks_on_a_condition(sample, first):
    signs = Signs({p: sample})
    assert expand_closed_form(p**n + HALF**n, n, 1, signs).expr == first
    assert all(test.subs(p, sample) for test in signs.conditions)
    assert not all(test.subs(p, 1 - sample) for test in signs.conditions)


def test_a_wrong_coefficient_fails_the_check():
    wrong = Series(n, ((E, S.Zero), (-E / 3, S.NegativeOne)), S(-2), 11 * E / 24)
    with pytest.raises(Declined, match="numerical check"):
        checked_against(wrong, (1 + 1 / n) ** n, {}, ())


def test_a_geometric_bound_holds_at_every_size():
    expr = 5 + n**3 * Rational(-4, 5) ** n + 40 * Rational(3, 4) ** n - n * Rational(5, 6) ** n
    series = expand_closed_form(expr, n, 1, Signs())
    ratios = [abs((expr - 5) / series.error).subs(n, size) for size in range(1, 300)]
    assert series.start == 1
    assert HALF < max(ratios) <= 1


@pytest.mark.parametrize(
    ("expr", "failure"),
    [
        (harmonic(n) - log(n), None),
        (log(n) + EulerGamma + 1 / (2 * n) - harmonic(n), None),
        (4**n / (2 * n) - binomial(2 * n, n) / 2 + 4**n / 4, None),
        (2**n - n**2, 3),
        (n**2 - 2001 * n + 1001000 - HALF, 1000),
        (1 + 3 * n**2 * Rational(-9, 10) ** n / 100, 11),
    ],
)
def test_signs_at_every_size(expr, failure):
    assert first_negative(expr, n, 1) == failure


@pytest.mark.parametrize("low", [0, 1, 2, 3])
def test_a_renewal_sum_is_read_back(low):
    written = Steps(Rational(1, 9), low, S(7)).as_sum(n, n, k, r)
    assert visits.as_visits(written).has(visits.Visits)
    assert S(str(value_at(written, {n: fmpq(23)}))) == written.subs(n, 23).doit()


def test_a_sum_that_stops_short_is_no_renewal_sum():
    short = Steps(Rational(1, 9), 1, S(7)).as_sum(n, n - 20, k, r)
    assert not visits.as_visits(short).has(visits.Visits)


@pytest.mark.parametrize(("chance", "low"), [(fmpq(1, 12), 1), (fmpq(1, 11), 1), (fmpq(1, 11), 2)])
@pytest.mark.parametrize("order", [1, 2])
def test_poles_and_rounding_enclose_the_exact_count(chance, low, order, monkeypatch):
    def count(total):
        return visits.enclosed_visits(order, total, chance, low, 11)

    exact = {total: count(total) for total in (300, 9000)}
    monkeypatch.setattr(visits, "MOST_EXACT_WORK", 0)
    with precision(64):
        assert visits._by_poles(order, 300, chance, low, 11) is None
        assert visits._by_poles(order, 9000, chance, low, 11) is not None
        found = {total: count(total) for total in exact}
    with precision(200):
        assert all(found[total].contains(arb(value)) for total, value in exact.items())
    assert all(ball.rel_accuracy_bits() > 40 for ball in found.values())


def test_a_ball_is_taken_at_the_current_precision():
    with precision(300):
        assert enclose(harmonic(n, 2) - pi**2 / 6, {n: fmpq(10**30)}).rel_accuracy_bits() > 150
