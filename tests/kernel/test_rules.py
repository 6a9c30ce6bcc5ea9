"""Each general rule: what it concludes, each guard, and random steps against brute force."""

import itertools
import random
from fractions import Fraction

import pytest
import sympy

from symbolic.core.errors import LimitReached
from symbolic.kernel import algebra
from symbolic.kernel.algebra import Sign, gap
from symbolic.kernel.rules import (
    assume,
    cite,
    combine,
    discharge,
    field,
    generalise,
    modus_ponens,
    rewrite,
    specialise,
    tautology,
)
from symbolic.kernel.terms import (
    FALSE,
    INTEGER,
    ONE,
    TRUE,
    ZERO,
    IllFormed,
    add,
    all_of,
    any_of,
    equal,
    exp,
    forall,
    fun,
    iff,
    implies,
    integer,
    make,
    nonzero,
    real,
    sum_over,
    term,
)
from symbolic.kernel.theorem import RULES, Rejected, Theorem, require, rule, steps
from tests.kernel.meaning import Unspecified, meaning, random_arithmetic, random_values

n, k, x, y = integer("n"), integer("k"), real("x"), real("y")
p, q, r = x < 0, y < 0, n < 0
LOOSE = make("bound", data=(0, INTEGER))


def test_hypotheses_are_passed_on_until_discharged():
    both = modus_ponens(assume(implies(p, q, r)), assume(p), assume(q))
    assert (both.conclusion, both.hypotheses) == (r, (implies(p, q, r), p, q))
    rest = discharge(p, both)
    assert (rest.conclusion, rest.hypotheses) == (implies(p, r), (implies(p, q, r), q))


def test_citations_are_passed_on_and_definitions_are_not_citations():
    theorem = discharge(p, tautology(TRUE, cite("exp_tangent", x), cite("exp_zero")))
    assert theorem.cites == {"exp_tangent"}


def test_generalise_then_specialise():
    square = generalise(x, combine(x**2 >= 0, x**2))
    assert specialise(square, n + 1).conclusion is ((n + 1) ** 2 >= 0)


def test_rewrite_replaces_the_chosen_places_even_under_a_binder():
    context = fun(y, x < sum_over(k, 1, n, y))
    theorem = rewrite(assume(equal(x, k)), context, assume(context(x)))
    assert theorem.conclusion is context(k)
    assert theorem.hypotheses == (equal(x, k), context(x))


def test_field_keeps_the_hypotheses_of_its_guards():
    guards = [assume(nonzero(k)), assume(nonzero(k + 1))]
    theorem = field(equal(1 / k - 1 / (k + 1), 1 / k / (k + 1)), *guards)
    assert theorem.hypotheses == (nonzero(k), nonzero(k + 1))
    assert not field(equal(x / (term(2) * 3), x * Fraction(1, 6))).hypotheses


def test_combine_concludes_each_kind_of_comparison():
    low, high, same = assume(x <= y), assume(~(x <= y)), assume(equal(x, y))
    assert combine(2 * x * y <= x**2 + y**2, (x - y) ** 2).hypotheses == ()
    assert combine(x < y + 1, gap(x <= y) + 1, low).hypotheses == (x <= y,)
    assert combine(equal(n * x, n * y), n * gap(same.conclusion), same).rule == "combine"
    assert combine(FALSE, (y - x) + (x - y), low, high).conclusion is FALSE


def positive(part):
    return assume(part > 0)


def weakly(part):
    return assume(part >= 0)


REJECTED = {
    "modus ponens needs an implication": lambda: modus_ponens(assume(p & q), assume(p)),
    "modus ponens needs the antecedent": lambda: modus_ponens(assume(implies(p, q)), assume(q)),
    "generalise spares hypotheses": lambda: generalise(x, assume(p)),
    "specialise needs for all": lambda: specialise(assume(p), x),
    "specialise keeps the sort": lambda: specialise(assume(forall(k, k < n)), x),
    "tautology needs a proposition": lambda: tautology(x, assume(FALSE)),
    "tautology needs a consequence": lambda: tautology(p, assume(implies(p, q)), assume(q)),
    "tautology knows no arithmetic": lambda: tautology(equal(x, x)),
    "rewrite needs an equation": lambda: rewrite(assume(x <= y), fun(x, p), assume(p)),
    "rewrite needs a function": lambda: rewrite(assume(equal(x, y)), p, assume(p)),
    "rewrite needs the left side": lambda: rewrite(assume(equal(x, y)), fun(x, p), assume(r)),
    "rewrite keeps the sort": lambda: rewrite(assume(equal(n, x)), fun(n, r), assume(r)),
    "field needs an equation": lambda: field(x < x),
    "field needs an identity": lambda: field(equal(x + y, x * y)),
    "field needs each guard": lambda: field(equal(x / x, y / y), assume(nonzero(x))),
    "field needs an inner guard": lambda: field(equal(1 / (1 / x), x), assume(nonzero(1 / x))),
    "field needs the guard of a pole that cancels": lambda: field(equal(k * (1 / k), 1)),
    "field does not divide by 0": lambda: field(equal(ZERO / 0, 1)),
    "field does not divide by a hidden 0": lambda: field(equal((ONE - 1) / (ONE - 1), 1)),
    "field does not cancel a negative power": lambda: field(equal(x * x**-1, 1)),
    "field does not look inside atoms": lambda: field(equal(exp(x + y), exp(y + x))),
    "combine needs a comparison": lambda: combine(nonzero(x), ONE),
    "combine needs the identity": lambda: combine(x <= y, ONE),
    "combine does not cancel": lambda: combine(x / x > 0, ONE),
    "combine needs the premise": lambda: combine(x <= y, y - x),
    "combine needs the premise's direction": lambda: combine(x <= y, y - x, assume(y <= x)),
    "a weak premise is not strict": lambda: combine(x < y, y - x, assume(x <= y)),
    "a negated strict premise is weak": lambda: combine(x < y, y - x, assume(~(y < x))),
    "a disequality has no sign": lambda: combine(x <= y, y - x, assume(~equal(x, y))),
    "an inequality is no equation": lambda: combine(equal(x, y), y - x, assume(x <= y)),
    "falsehood needs a strict gap": lambda: combine(FALSE, ZERO),
    "a side is signed only against 0": lambda: combine(x >= 0, x, assume(y <= x)),
    "a multiplier cannot be negative": lambda: combine(x <= 0, -1 * x, positive(x)),
    "a multiplier needs a sign": lambda: combine(x * y >= 0, x * y, positive(x)),
    "each summand needs a sign": lambda: combine(x + y >= 0, x + y, positive(x)),
    "a difference has no sign": lambda: combine(x - y >= 0, x - y, positive(x), positive(y)),
    "a weak factor makes a weak product": lambda: combine(x * y > 0, x * y, positive(x), weakly(y)),
    "a square may vanish": lambda: combine(x**2 > 0, x**2),
    "a cube may be negative": lambda: combine(x**3 >= 0, x**3),
    "a variable power has no evident sign": lambda: combine(x**k >= 0, x**k, weakly(x)),
    "0 to the power 0 is not 0": lambda: combine(equal(0, x**0), x**0, assume(equal(0, x))),
    "a divisor must be positive": lambda: combine(1 / x >= 0, 1 / x, weakly(x)),
    "cite counts its arguments": lambda: cite("exp_add", x),
    "cite needs an integer": lambda: cite("integer_gap", x, n),
    "cite needs a number": lambda: cite("exp_tangent", p),
    "cite needs a proposition": lambda: cite("if_true", x, x, x),
    "cite needs a sequence": lambda: cite("sum_empty", fun(k, p), n, n),
    "induction is over the integers": lambda: cite("induction", fun(x, p), n),
    "induction starts at an integer": lambda: cite("induction", fun(n, r), x),
}


@pytest.mark.parametrize("case", REJECTED)
def test_each_guard_rejects(case):
    with pytest.raises(Rejected, match=r"^\w+: \S"):
        REJECTED[case]()


ILL_FORMED = {
    "assuming a number": lambda: assume(x),
    "assuming a loose term": lambda: assume(LOOSE < 0),
    "discharging a number": lambda: discharge(x, assume(p)),
    "generalising a sum": lambda: generalise(y + 1, assume(p)),
    "a loose value": lambda: specialise(assume(forall(k, k < n)), LOOSE),
    "a context that is a number": lambda: combine(x <= x, p),
    "a term for a theorem": lambda: modus_ponens(implies(p, q), p),
    "too few arguments": lambda: discharge(p),
    "too many arguments": lambda: assume(p, q),
    "a named argument": lambda: assume(proposition=p),
    "a lemma outside the table": lambda: cite("stirling"),
}


@pytest.mark.parametrize("case", ILL_FORMED)
def test_ill_formed_steps_are_refused(case):
    with pytest.raises(IllFormed):
        ILL_FORMED[case]()


def test_only_the_kernel_makes_theorems_and_rules():
    with pytest.raises(TypeError):
        Theorem()
    with pytest.raises(AttributeError):
        assume(p).hypotheses = ()
    with pytest.raises(TypeError):
        RULES["anything"] = assume
    with pytest.raises(TypeError, match="closed"):
        rule(lambda: FALSE)


def test_a_rejection_can_name_a_number_of_any_length():
    with pytest.raises(Rejected, match=r"^there is no point 10+\.\.\.$"):
        require(False, "there is no point {}", 10**5000)


def test_a_long_proof_is_walked_in_order_without_recursion():
    chain = [assume(p)]
    for _ in range(5000):
        chain.append(tautology(p, chain[-1], chain[0]))
    assert steps(chain[-1]) == chain


@pytest.mark.parametrize("power", [term(9) ** 9**9, (x + 9**999) ** 9**9, x**9**9999])
def test_a_huge_power_passes_the_limit_on_work(power):
    with pytest.raises(LimitReached):
        combine(power >= 0, ONE)


def random_proposition(chance, atoms, depth):
    if depth == 0:
        return chance.choice([*atoms, *atoms, TRUE, FALSE])
    a, b, c = (random_proposition(chance, atoms, chance.randrange(depth)) for _ in range(3))
    return chance.choice([~a, a & b, a | b, implies(a, b), iff(a, b), any_of(a, b, c)])


def accepts(step, *args):
    try:
        step(*args)
    except Rejected:
        return False
    return True


def test_tautology_agrees_with_truth_tables():
    chance, names = random.Random(2), (n, k, x, y)
    rows = [dict(zip(names, row, strict=True)) for row in itertools.product([-1, 1], repeat=4)]
    verdicts = []
    for _ in range(600):
        goal, *given = (random_proposition(chance, [v < 0 for v in names], 3) for _ in range(3))
        verdicts.append(all(meaning(implies(all_of(*given), goal), row) for row in rows))
        assert accepts(tautology, goal, *map(assume, given)) == verdicts[-1]
    assert 100 < sum(verdicts) < 500


def test_tautology_follows_a_long_chain_of_clauses():
    atoms = [x < place for place in range(200)]
    links = [assume(~a | b) for a, b in itertools.pairwise(atoms)]
    random.Random(3).shuffle(links)
    assert tautology(implies(atoms[0], atoms[-1]), *links).rule == "tautology"


def from_polynomial(value):
    symbols = {name.data[0]: name for name in (n, k, x, y)}
    total = []
    for powers, factor in sympy.Poly(value, *sympy.symbols(list(symbols))).terms():
        total.append(term(Fraction(int(factor.p), int(factor.q))))
        for name, power in zip(symbols.values(), powers, strict=True):
            total[-1] *= name**power
    return add(*total)


def test_field_accepts_a_cancelled_form_and_refuses_a_near_miss():
    chance, tried = random.Random(4), 0
    for _ in range(120):
        whole = random_arithmetic(chance, 3)
        try:
            meaning(whole, random_values(chance))
        except Unspecified:
            continue
        top, bottom = map(from_polynomial, sympy.fraction(sympy.cancel(sympy.S(repr(whole)))))
        guards = [assume(nonzero(part)) for part in algebra.denominators(whole / bottom)]
        assert accepts(field, equal(whole, top / bottom), *guards)
        assert not accepts(field, equal(whole, (top + Fraction(1, 10**30)) / bottom), *guards)
        tried += 1
    assert tried > 60


def test_polynomials_and_signs_agree_with_evaluation():
    chance, signed = random.Random(5), 0
    holds = {Sign.ZERO: {0}, Sign.POSITIVE: {1}, Sign.NONNEGATIVE: {0, 1}}
    for _ in range(500):
        whole, values = random_arithmetic(chance, 3), random_values(chance)
        try:
            expected = meaning(whole, values)
        except Unspecified:
            continue
        total = 0
        for monomial, factor in algebra.polynomial(whole).items():
            for atom, power in monomial:
                factor *= meaning(atom, values) ** power
            total += factor
        assert total == expected
        facts = [f for v in values for f in (v > 0, v >= 0, equal(0, v), ~(v < 0), ~(k <= v))]
        true = [fact for fact in chance.sample(facts, 10) if meaning(fact, values)]
        for part, sign in algebra.signs(whole, true).items():
            value = meaning(part, values)
            assert (value > 0) - (value < 0) in holds[sign]
            signed += bool(part.args)
    assert signed > 1000
