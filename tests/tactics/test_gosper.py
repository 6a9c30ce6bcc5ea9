"""Telescoping finds its own antidifference, and never passes over a pole."""

import pytest

from symbolic.proving import (
    Unproved,
    assume,
    equal,
    factorial,
    integer,
    product_over,
    real,
    sum_over,
    telescope,
    term,
)
from tests.tactics.oracle import check_instances

j, k, n, x = integer("j"), integer("k"), integer("n"), real("x")
facts = assume(n >= 1), assume(x > 1)
two = term(2)


def rising(count):
    return product_over(j, 1, count, x + j)


@pytest.mark.parametrize(
    ("summand", "total"),
    [
        (k**3, (n * (n + 1) / 2) ** 2),
        (1 / (k * (k + 1)), n / (n + 1)),
        (k * factorial(k), factorial(n + 1) - 1),
        (k / factorial(k + 1), 1 - 1 / factorial(n + 1)),
        (k * two**k + 1, (n - 1) * two ** (n + 1) + 2 + n),
        (x**k, (x ** (n + 1) - x) / (x - 1)),
        ((x + k) * rising(k), rising(n + 1) - x - 1),
        (k * factorial(n) / (factorial(n - k) * n ** (k + 1)), term(1)),
    ],
    ids=str,
)
def test_a_hypergeometric_sum_telescopes(summand, total):
    goal = equal(sum_over(k, 1, n, summand), total)
    proof = telescope(goal, *facts)
    assert proof.conclusion is goal
    check_instances(proof, x=[2, 3])


def test_a_wrong_total_is_refuted():
    with pytest.raises(Unproved) as caught:
        telescope(equal(sum_over(k, 1, n, k), n * n), *facts)
    assert caught.value.counterexample[n] > 1


def test_a_pole_within_the_range_is_refused():
    goal = equal(sum_over(k, -3, n, 1 / (k * (k + 1))), term(-1) / 3 - 1 / (n + 1))
    with pytest.raises(Unproved, match="Nothing shows"):
        telescope(goal, *facts)


def test_a_sum_with_no_antidifference_says_so():
    with pytest.raises(Unproved, match="does not telescope"):
        telescope(equal(sum_over(k, 1, n, 1 / k), n), *facts)
