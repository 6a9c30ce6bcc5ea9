"""Quotients and series, held against their values at points and against sympy."""

import doctest
import operator
import random
from fractions import Fraction
from importlib import import_module
from itertools import product, starmap
from math import prod
from pkgutil import iter_modules

import pytest
import sympy
from flint import fmpq, fmpq_mpoly_ctx, fmpq_poly, fmpz_mpoly_ctx

from symbolic import algebra
from symbolic.algebra.conversion import as_sympy
from symbolic.algebra.laurent import Poly, monomial, powers
from symbolic.algebra.polynomials import (
    RationalFunction,
    evident_sign,
    from_flint,
    is_evidently_nonnegative,
)
from symbolic.algebra.power_series import PowerSeries
from symbolic.algebra.univariate import ROUND, Ratio, interpolated

WHOLE, RATIONAL = (ring.get(("x", "y")) for ring in (fmpz_mpoly_ctx, fmpq_mpoly_ctx))
RINGS = [(Ratio, [ROUND]), (RationalFunction, WHOLE.gens()), (RationalFunction, RATIONAL.gens())]
e, x = sympy.symbols("e x")


@pytest.mark.parametrize(("kind", "variables"), RINGS)
@pytest.mark.parametrize("seed", range(10))
def test_arithmetic_commutes_with_evaluation_and_stays_in_lowest_terms(kind, variables, seed):
    pick, point = random.Random(seed), (1009, 7919)[: len(variables)]
    known = [(kind(each, each**0), Fraction(at)) for each, at in zip(variables, point, strict=True)]
    for _ in range(12):
        act = pick.choice([operator.add, operator.sub, operator.mul, operator.truediv])
        pair = [pick.choice(known), pick.choice([*known, (-2, -2), (6, 6)])]
        (a, at_a), (b, at_b) = pick.sample(pair, 2)
        if act is operator.truediv and not at_b:
            with pytest.raises(ZeroDivisionError):
                act(a, b)
            continue
        found = act(a, b)
        value = Fraction(from_flint(found.top(*point))) / from_flint(found.bottom(*point))
        assert value == act(at_a, at_b) and isinstance(found, kind)
        assert found.top.gcd(found.bottom).is_one() and found.bottom.leading_coefficient() > 0
        assert all((found == other) == (value == at) for other, at in [*known, (0, 0), (1, 1)])
        known.append((found, value))


def test_an_evident_sign_is_the_sign_on_the_orthant():
    u, v = RATIONAL.gens()
    for a, b, c in product((-1, 0, 2), repeat=3):
        poly = a * u * v + b * v + c
        values = [poly(*point) for point in product((0, 1, 9), repeat=2)]
        assert evident_sign(poly) == (min(values) > 0) - (max(values) < 0)
        assert is_evidently_nonnegative(poly) == (min(values) >= 0)


@pytest.mark.parametrize("count", range(7))
def test_an_interpolated_polynomial_has_the_values(count):
    pick = random.Random(count)
    values = [fmpq(pick.randint(-9, 9), pick.randint(1, 4)) for _ in range(count)]
    poly = interpolated(values)
    assert list(map(poly, range(count))) == values and poly.degree() < count


@pytest.mark.parametrize("seed", range(10))
def test_laurent_arithmetic_commutes_with_evaluation(seed):
    pick, point = random.Random(seed), {0: Fraction(2, 3), 1: Fraction(-5), 40: Fraction(7, 2)}

    def at_point(poly):
        return sum(c * prod(point[s] ** p for s, p in powers(m).items()) for m, c in poly.items())

    def drawn():
        shares = [Fraction(pick.randint(-3, 3), pick.randint(1, 3)) for _ in range(4)]
        parts = [(c, {symbol: pick.randint(-2, 2) for symbol in point}) for c in shares]
        poly = Poly.collect((sum(starmap(monomial, m.items())), c) for c, m in parts)
        return poly, sum(c * prod(point[s] ** p for s, p in m.items()) for c, m in parts)

    (a, at_a), (b, at_b) = drawn(), drawn()
    assert at_point(a * b - a**3 + b) == at_a * at_b - at_a**3 + at_b
    assert at_point(a.primitive()) * a.content() == at_a
    assert sum(at_point(part) * point[1] ** p for p, part in a.by_power(1).items()) == at_a
    assert not (a + b) * (a - b) - (a**2 - b**2)


def written(series):
    return sum(as_sympy(part, x) * e**i for i, part in enumerate(series.parts, series.low))


SMALL = PowerSeries(1, [fmpq_poly([2]), ROUND, ROUND**2 - 1, fmpq_poly([])])
LARGE = PowerSeries(-2, [ROUND + 1, fmpq_poly([3]), ROUND])


@pytest.mark.parametrize(
    ("series", "twin", "end"),
    [
        (SMALL + LARGE, lambda small, large: small + large, 1),
        (SMALL * LARGE, lambda small, large: small * large, 2),
        (SMALL.from_power(-1).stripped() * SMALL, lambda small, _: small**2, 6),
        (SMALL.inverse(), lambda small, _: 1 / small, 3),
        (SMALL.exp(), lambda small, _: sympy.exp(small), 5),
        (SMALL.log_of_one_plus(), lambda small, _: sympy.log(1 + small), 5),
    ],
)
def test_a_series_is_sympys_and_no_unknown_term_reaches_it(series, twin, end):
    small, large = (written(each) + 7 * e**each.end for each in (SMALL, LARGE))
    expected = sympy.series(twin(small, large), e, 0, end).removeO()
    assert series.end == end and sympy.expand(written(series) - expected) == 0


@pytest.mark.parametrize("name", [each.name for each in iter_modules(algebra.__path__)])
def test_the_examples_in_the_docstrings_run(name):
    assert not doctest.testmod(import_module(f"symbolic.algebra.{name}")).failed
