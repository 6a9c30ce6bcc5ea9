"""Solutions of linear recurrences, held against substituting them term by term."""

import pytest
import sympy
from sympy import Rational, S

from symbolic.algebra.linear_recurrences import LinearRecurrence
from symbolic.core.errors import Declined, InternalError

k, p = sympy.Symbol("k", integer=True), sympy.Symbol("p")
THIRD = Rational(1, 3)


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
def test_every_solution_obeys_the_recurrence(steps, forcing):
    linear = LinearRecurrence(steps, k)
    basis = [each.xreplace(linear.powers).subs(p, THIRD) for each in linear.basis()]
    order = max(steps) - min(steps)
    assert sympy.Matrix(order, order, lambda i, j: basis[j].subs(k, i)).det() != 0
    for each in basis:
        u = linear.particular(forcing).subs(p, THIRD) + each
        gap = u - forcing - sum(c.subs(p, THIRD) * u.subs(k, k + s) for s, c in steps.items())
        assert all(sympy.expand(gap.subs(k, at)) == 0 for at in range(1, 8))


@pytest.mark.parametrize(
    "steps", [{2: p, -1: 1 - p}, dict.fromkeys((1, 2, 3), THIRD), {3: S.Half, -1: S.Half}], ids=str
)
def test_other_roots_are_declined(steps):
    with pytest.raises(Declined, match="characteristic roots"):
        LinearRecurrence(steps, k)


def test_a_wrong_root_is_caught(monkeypatch):
    monkeypatch.setattr(sympy, "roots", lambda poly: {S(7): 1})
    with pytest.raises(InternalError, match="not the roots"):
        LinearRecurrence({1: p, -1: 1 - p}, k)
