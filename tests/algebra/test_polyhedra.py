"""Linear inequalities, held against enumerating the points of a box."""

import operator
from fractions import Fraction
from itertools import product
from random import Random

import pytest
import sympy
from sympy import S

from symbolic.algebra import simplex
from symbolic.algebra.bounds import least_whole
from symbolic.algebra.polyhedra import Inequality, Region

x, y = sympy.symbols("x y", integer=True)
SIDE = range(-3, 4)
BOX = Region.meeting([x >= -3, x <= 3, y >= -3, y <= 3])


def random_region(random):
    """A region in the box, and its points by plain arithmetic."""
    region, points = BOX, set(product(SIDE, SIDE))
    for _ in range(random.randint(1, 4)):
        a, b, c = (random.randint(-4, 4) for _ in range(3))
        above = random.choice([operator.gt, operator.ge])
        region = region.where(Inequality.of(a * x + b * y + S(c) / 2, above is operator.gt))
        points = {(i, j) for i, j in points if above(2 * (a * i + b * j) + c, 0)}
    return region, points


def points_of(region):
    return {(i, j) for i, j in product(SIDE, SIDE) if region.holds({x: S(i), y: S(j)})}


@pytest.mark.parametrize("seed", range(25))
def test_a_region_keeps_its_points_when_rounded_pruned_or_projected(seed):
    region, points = random_region(Random(seed))
    assert points_of(region) == points_of(region.pruned()) == points
    shadow = region.shadow([x])
    assert all(shadow.holds({x: S(i)}) for i, _ in points)
    assert not (region.empty and points)


def test_emptiness_is_rarely_missed():
    cases = [random_region(Random(seed)) for seed in range(200)]
    verdicts = [(region.empty, not points) for region, points in cases]
    assert (True, False) not in verdicts
    assert verdicts.count((True, True)) > 10 * verdicts.count((False, True))


@pytest.mark.parametrize("seed", range(8))
def test_the_parts_by_sign_cover_all_but_the_poles(seed):
    region, points = random_region(Random(seed))
    found = [(at, s) for part, s in region.signs((x - y) / (x + 1)) for at in points_of(part)]
    assert sorted(found) == sorted(
        ((i, j), sympy.sign((i - j) * (i + 1))) for i, j in points if i != -1
    )


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    "expr",
    [x**3 - y**3, (x**3 - y**2) / (x + y), (y**3 - x**3 - 1) / (1 - x * y - x), x**3 - 2 * y**3],
    ids=str,
)
def test_a_sign_is_shown_just_when_it_holds(expr, strict):
    values = [expr.subs({x: i, y: j}) for i in range(1, 6) for j in range(1, i + 1)]
    true = min(values) > 0 if strict else min(values) >= 0
    assert Region.meeting([x >= y, y >= 1]).shows(expr, strict) == true


@pytest.mark.parametrize("above", [operator.gt, operator.ge])
def test_a_bound_is_rounded_to_the_first_whole_number_that_meets_it(above):
    for bound in (Fraction(thirds, 3) for thirds in range(-7, 8)):
        first = next(whole for whole in range(-9, 9) if above(whole, bound))
        assert least_whole(bound, above is operator.gt) == first


@pytest.mark.parametrize("seed", range(60))
def test_simplex_gives_a_valid_witness_of_one_alternative(seed):
    random = Random(seed)

    def vector():
        entries = {key: Fraction(random.randint(-3, 3), random.randint(1, 3)) for key in "abcd"}
        return {key: value for key, value in entries.items() if value}

    columns, target = [vector() for _ in range(7)], vector()
    found = simplex.decide(columns, target)
    if isinstance(found, simplex.Multipliers):
        assert all(weight > 0 for weight in found.weights.values())
        for key in "abcd":
            total = sum(w * columns[i].get(key, 0) for i, w in found.weights.items())
            assert total == target.get(key, 0)
    else:
        *products, last = (sum(found.point[i] * v[i] for i in v) for v in [*columns, target])
        assert min(products) >= 0 > last
    assert (simplex.multipliers(columns, target) is None) == isinstance(found, simplex.Separation)
