"""Solutions of linear recurrences, held against substituting them term by term."""

import pytest
import sympy
from sympy import Rational, S

from symbolic.algebra.exponentials import formal, plain
from symbolic.algebra.linear_recurrences import Row, of_first_order, with_constant_coefficients
from symbolic.algebra.polyhedra import Region
from symbolic.algebra.renewal import Steps
from symbolic.core.errors import Declined

k, r, p = *sympy.symbols("k r", integer=True), sympy.Symbol("p", real=True)
THIRD = Rational(1, 3)
SAMPLE = {p: THIRD}


def solved(steps, forcing):
    row = Row({("u", shift): chance for shift, chance in steps.items()}, formal(forcing, SAMPLE))
    return with_constant_coefficients({"u": row}, k, SAMPLE)


@pytest.mark.parametrize("forcing", [S.One, k**2 + k * S(-2) ** k], ids=str)
@pytest.mark.parametrize(
    "steps",
    [
        {1: p, -1: 1 - p},
        {1: S.Half, -1: S.Half},
        {2: THIRD, -1: 2 * THIRD},
        {2: S.Half, -1: S.Half},
    ],
    ids=str,
)
def test_the_general_solution_obeys_the_recurrence(steps, forcing):
    found = solved(steps, forcing)
    u, order = plain(found.formulas["u"]).subs(p, Rational(1, 5)), max(steps) - min(steps)
    basis = sympy.Matrix(order, order, lambda i, j: u.diff(found.constants[j]).subs(k, i))
    assert len(found.constants) == order
    assert sympy.expand(basis.det()) != 0
    later = sum(c.subs(p, Rational(1, 5)) * u.subs(k, k + s) for s, c in steps.items())
    assert all(sympy.simplify((u - forcing - later).subs(k, at)) == 0 for at in range(1, 6))


@pytest.mark.parametrize(
    "steps", [{2: p, -1: 1 - p}, dict.fromkeys((1, 2, 3), THIRD), {3: S.Half, -1: S.Half}], ids=str
)
def test_other_roots_are_declined(steps):
    with pytest.raises(Declined, match="characteristic roots"):
        solved(steps, S.One)


@pytest.mark.parametrize(
    ("factor", "forcing"), [(S.One, 1 / k), ((k + 1) / k, S(2)), (1 + 1 / (k + 3), k), (S(2), k)]
)
def test_a_first_order_solution_obeys_the_recurrence(factor, forcing):
    found, free = of_first_order(factor, forcing, k, S.One, Region().at_least(k, S.One), SAMPLE)
    u = plain(found + 5 * free)
    assert plain(free).subs(k, 1) != 0
    assert all((u - factor * u.subs(k, k - 1) - forcing).subs(k, at) == 0 for at in range(2, 8))


@pytest.mark.parametrize(("low", "high"), [(0, 3), (1, 1), (1, 6), (2, 6), (3, 3)])
def test_the_visits_of_a_walk_are_those_of_its_recurrence(low, high):
    steps, arrivals = Steps(Rational(1, 7), low, S(high)), []
    for total in range(16):
        earlier = sum(arrivals[total - j] for j in range(max(low, 1), min(high, total) + 1))
        arrivals.append(
            (int(total == 0) + earlier * steps.chance) / (1 - steps.chance * int(low == 0))
        )
        assert steps.as_sum(S(total), S(15), k, r).doit() == sum(arrivals)
        if low < 2 and total <= high:
            assert steps.early_visits(S(total)) == sum(arrivals)
