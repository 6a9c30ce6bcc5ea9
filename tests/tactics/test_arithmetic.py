"""`arith` proves what is true, says what is left of what is false, and agrees with brute force."""

import operator
import subprocess
import sys
from fractions import Fraction
from itertools import product
from random import Random

import pytest

from symbolic.core.errors import BadInput
from symbolic.kernel.rules import assume, cite
from symbolic.kernel.terms import (
    FALSE,
    add,
    any_of,
    equal,
    exp,
    factorial,
    floor,
    forall,
    if_else,
    iff,
    implies,
    integer,
    nonzero,
    product_over,
    real,
    sqrt,
    sum_over,
    term,
)
from symbolic.kernel.theorem import steps
from symbolic.prove.arithmetic.arith import arith, attempt
from symbolic.prove.evaluation import evaluate
from symbolic.prove.failure import Unproved

j, k, m, n = map(integer, "jkmn")
x, y, z = map(real, "xyz")


def falling(top):
    return product_over(j, 0, top - 1, 1 - j / n)


TRUE_GOALS = {
    "transitive": (x < z, [x < y, y <= z]),
    "ground": (term(1) / 3 + term(1) / 6 <= Fraction(1, 2), []),
    "rounding": (k <= n, [2 * k <= 2 * n + 1]),
    "rounding by an equation": (k <= m, [equal(n, 2 * m), 2 * k <= n + 1]),
    "even": (2 * floor((n + 1) / 2) <= n, [equal(n - 2 * floor(n / 2), 0)]),
    "strict integers": (k + 2 <= n, [k < m, m < n]),
    "antisymmetry": (equal(k, n), [k <= n, n < k + 1]),
    "product": (x * y >= 1, [x >= 1, y >= 1]),
    "cancel": (x >= 0, [n * x >= 0, n > 0]),
    "square": (x * x + y**2 >= 0, []),
    "fraction": (k / n <= 1, [k <= n, n >= 1]),
    "negative denominator": (1 / x < 0, [x < 0]),
    "inverses": (1 / (n + 1) < 1 / n, [n >= 1]),
    "partial fractions": (equal(1 / n - 1 / (n + 1), 1 / (n * (n + 1))), [n >= 1]),
    "nested fraction": (equal(1 / (1 - 1 / n), n / (n - 1)), [n >= 2]),
    "hidden constant": (equal(x * y / (n + 2 - n), z), [equal(x * y, 2 * z)]),
    "only distinct": (equal((x * x - y * y) / (x - y), x + y), [~equal(y, x)]),
    "equal denominators": (equal(1 / (m + 1), 1 / (n + 2)), [equal(m, n + 1), n >= 0]),
    "opaque denominator": (1 / x <= z, [1 / x <= y, y <= z]),
    "unsolvable equation": (equal(x**4, y**6), [equal(x**2, y**3)]),
    "if": (if_else(x < 0, -x, x) >= 0, []),
    "nested if": (if_else(x <= y, if_else(y <= z, z, y), if_else(x <= z, z, x)) >= x, []),
    "floor": (2 * floor((n + 1) / 2) >= n, []),
    "floor of a number": (equal(floor(term(7) / 2), 3), []),
    "floors": (equal(floor(n / 2) + floor((n + 1) / 2), n), []),
    "guard": (y >= 2, [implies(n > 0, k >= 0, y >= 2), n >= 3, k >= n]),
    "disjunction": (x * x >= 1, [(x >= 1) | (x <= -1)]),
    "distinct": (k * k >= 1, [nonzero(k)]),
    "iff": (iff(k < n, k + 1 <= n), []),
    "for all": (forall(k, implies(k >= n, k + 1 > n)), []),
    "false numbers": (x < 0, [term(1) + 1 < 2]),
    "unequal numbers": (x < 0, [equal(0, 1)]),
    "two signs": (z < 0, [x < y, equal(x, y)]),
    "absurd": (FALSE, [k > 0, k < 1]),
    "congruence": (equal(exp(x + y), exp(y + x)), []),
    "derived congruence": (equal(exp(k), exp(n)), [k <= m, m <= n, n <= k]),
    "exp": (exp(x) > 0, []),
    "roots": (equal(n / sqrt(n), sqrt(n)), [n >= 1]),
    "root bound": (sqrt(x) <= 3, [x >= 0, x <= 9]),
    "factorials": (equal(factorial(n + 1) / factorial(n - 1), n * n + n), [n >= 1]),
    "small factorial": (equal(factorial(5), 120), []),
    "powers": (equal(x ** (k + 2) / x**k, x * x), [x > 0, k >= 0]),
    "negative power": (equal(x**-2 * x**2, 1), [x > 0]),
    "small sum": (equal(sum_over(j, 1, 4, j * x), 10 * x), []),
    "recurrence": (equal(falling(k) - falling(k + 1), k / n * falling(k)), [k >= 0, n >= 1]),
    "decrease": (falling(k + 1) <= falling(k), [k >= 0, n >= 1, falling(k) >= 0]),
}


@pytest.mark.parametrize("name", TRUE_GOALS)
def test_true_goal_is_proved_from_its_facts_alone(name):
    goal, facts = TRUE_GOALS[name]
    proof = arith(goal, *map(assume, facts))
    assert proof.conclusion is goal
    assert set(proof.hypotheses) <= set(facts)


def test_hints_reach_harder_inequalities():
    assert attempt(2 * x * y <= x * x + y * y) is None
    assert not arith(2 * x * y <= x * x + y * y, squares=[x - y]).hypotheses
    facts = [assume(each >= 1) for each in (x, y, z)]
    assert attempt(x * y * z >= 1, *facts) is None
    assert len(arith(x * y * z >= 1, *facts, degree=3).hypotheses) == 3


def test_a_linear_consequence_takes_one_step_and_only_the_facts_it_needs():
    proof = arith(x <= z, assume(x <= y), assume(n >= 1), assume(y <= z))
    assert [step.rule for step in steps(proof)] == ["assume", "assume", "combine"]


def test_only_lemmas_that_are_used_are_cited():
    assert not arith(exp(x) <= y + 1, assume(exp(x) <= y), cite("exp_tangent", y)).cites
    assert arith(exp(x) > 0).cites == {"exp_add"}


@pytest.mark.parametrize(
    ("goal", "facts"),
    [
        (k <= 1000, [k >= 3, k <= 1001]),
        (x * y >= x, [x >= 0, y >= 0]),
        (equal(sum_over(j, 1, n, j), n * n), [n >= 1]),
        (nonzero(x - 2 * y), [x >= 1]),
        (equal(y, 2 * x), [equal(y, x * x), x > 0]),
    ],
)
def test_a_false_goal_comes_with_a_counterexample(goal, facts):
    with pytest.raises(Unproved) as caught:
        arith(goal, *map(assume, facts))
    point = caught.value.counterexample
    assert caught.value.goal is goal
    assert all(evaluate(fact, point) for fact in facts)
    assert not evaluate(goal, point)
    assert "It fails at" in str(caught.value)


def test_a_failure_names_the_part_that_is_left_and_the_unguarded_denominator():
    with pytest.raises(Unproved, match="Nothing shows") as caught:
        arith((x <= x) & equal(x / x, 1))
    assert caught.value.goal is equal(x / x, 1)
    assert caught.value.counterexample is None


def test_common_slips_are_explained():
    with pytest.raises(BadInput, match="equal"):
        arith(x == y)
    with pytest.raises(BadInput, match="assume"):
        arith(x >= 0, x >= 1)


def random_comparison(random):
    parts = [random.randint(-3, 3) * each for each in (k, n)]
    extra = random.choice([term(0), floor(k / 2), if_else(k <= n, k, 1)])
    left, right = add(*parts, extra), term(random.randint(-4, 4))
    return random.choice([left <= right, left < right, ~equal(left, right)])


@pytest.mark.parametrize("seed", range(40))
def test_bounded_integer_problems_agree_with_enumeration(seed):
    random = Random(seed)
    facts = [k >= 0, k <= 3, n >= 0, n <= 3, random_comparison(random)]
    goal = any_of(random_comparison(random), random_comparison(random))
    points = [{k: Fraction(a), n: Fraction(b)} for a, b in product(range(4), repeat=2)]
    true = all(evaluate(implies(*facts, goal), point) for point in points)
    assert (attempt(goal, *map(assume, facts)) is not None) == true


@pytest.mark.parametrize("relation", [operator.lt, operator.le, equal])
@pytest.mark.parametrize("other", [-2, 0, 2])
def test_a_comparison_of_numbers_is_absurd_just_when_it_is_false(relation, other):
    fact = relation(term(0), term(other))
    assert (attempt(FALSE, assume(fact)) is None) == bool(evaluate(fact, {}))


def test_arithmetic_does_not_import_sympy():
    code = "import sys, symbolic.proving; sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
