"""Quotients and series, held against their values at points and against sympy."""

import operator
import random
from fractions import Fraction
from itertools import product

import pytest
import sympy
from flint import fmpq_mpoly_ctx, fmpq_poly, fmpz_mpoly_ctx

from symbolic.algebra.polynomials import RationalFunction, evident_sign, from_flint
from symbolic.algebra.power_series import PowerSeries
from symbolic.algebra.univariate import ROUND, Ratio
from symbolic.methods.hazard.specialise import as_sympy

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


@pytest.mark.parametrize("strict", [False, True])
def test_an_evident_sign_is_the_sign_on_the_orthant(strict):
    u, v = RATIONAL.gens()
    seen = set()
    for a, b, c in product((-1, 0, 2), repeat=3):
        poly = a * u * v + b * v + c
        seen.add(sign := evident_sign(poly, strict))
        values = [sign * poly(*point) for point in product(range(4), repeat=2)]
        assert not sign or (min(values) > 0 if strict else min(values) >= 0)
    assert seen == {-1, 0, 1}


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
