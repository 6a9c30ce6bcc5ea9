"""The theorem as users hold it, and terms to sympy and back."""

from fractions import Fraction

import pytest
import sympy

from proofs.mlynar import G, pmf_eq_factorial, sum_pmf_eq_one, variance_eq
from symbolic import BadInput, NoAnswer, check
from symbolic.prove.evaluation import evaluate
from symbolic.proving import (
    Rounds,
    Theorem,
    Unproved,
    arith,
    assume,
    equal,
    from_sympy,
    implies,
    integer,
    payoff,
    product_over,
    real,
    sum_over,
    theorem,
    to_sympy,
)

n, k, x = integer("n"), integer("k"), real("x")


def test_a_theorem_is_proved_once_and_only_when_needed():
    runs = []

    @theorem
    def square_ge():
        """A square is large."""
        runs.append(1)
        return arith(n * n >= n, assume(n >= 1))

    assert (square_ge.name, square_ge.doc, runs) == ("square_ge", "A square is large.", [])
    assert square_ge.statement is implies(n >= 1, n * n >= n)
    assert (square_ge.status, square_ge.proof.hypotheses, runs) == ("proved", (), [1])


def test_a_false_theorem_never_has_a_status():
    with pytest.raises(Unproved):
        _ = Theorem(lambda: arith(n >= 1)).status
    with pytest.raises(BadInput, match="not a proved fact"):
        _ = Theorem(lambda: n >= 1).status


def test_instances_keep_just_the_hypotheses_that_are_open():
    assert pmf_eq_factorial(n=6).hypotheses == (k >= 1, k <= 6)
    assert pmf_eq_factorial(n=sympy.Integer(6), k=4).to_sympy().rhs == sympy.Rational(5, 27)
    assert pmf_eq_factorial(n=k, k=n).hypotheses == (n >= 1, n <= k)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"n": 0}, "needs 1 <= 0"),
        ({"m": 1}, "no variable 'm'"),
        ({"n": 6.0}, "exact number"),
        ({"n": Fraction(1, 2)}, "sort"),
    ],
)
def test_a_bad_instance_is_refused(values, message):
    with pytest.raises(BadInput, match=message):
        variance_eq(**values)


def test_theorems_combine_and_certify(tmp_path):
    both = variance_eq & sum_pmf_eq_one
    assert both.statement is implies(n >= 1, variance_eq.conclusion & sum_pmf_eq_one.conclusion)
    both.save(tmp_path / "both.json")
    assert "variance[mlynar(n=n)] = 2*n" in check(tmp_path / "both.json").text()


def test_the_statement_converts_to_sympy_and_latex():
    size, mean = sympy.Symbol("n"), sympy.Function("value_mlynar")
    needed, claim = variance_eq.to_sympy().args
    assert needed.canonical == (size >= 1)
    assert claim.rhs == 2 * size - mean(size) - mean(size) ** 2
    assert variance_eq.to_sympy(hypotheses=False) == claim
    assert "mlynar" in variance_eq.latex()
    assert variance_eq.latex() in variance_eq._repr_latex_()


def test_different_game_terms_become_different_functions():
    terms = [
        payoff("push_your_luck", faces=n).mean,
        payoff("push_your_luck", minimum=n).mean,
        payoff("push_your_luck", "uniform", faces=n).mean,
    ]
    assert len({to_sympy(each) for each in terms}) == 3


def test_a_misdescribed_game_is_explained():
    with pytest.raises(BadInput, match="parameters are n"):
        payoff("mlynar", m=n)
    with pytest.raises(BadInput, match=r"each of \(k\)"):
        Rounds(G, k, 1, n, state={"throw": k}, reach=1, pays=k)


N, J, X = sympy.Symbol("n", integer=True), sympy.Symbol("j", integer=True), sympy.Symbol("x")


@pytest.mark.parametrize(
    "expr",
    [
        -3 * X**2 / (2 * N) - N + sympy.Rational(1, 3),
        N ** (1 - N) * sympy.factorial(N - 1),
        sympy.Sum(sympy.Product(X + J, (J, 1, N)) * J, (J, 0, N)),
        sympy.Piecewise((X, (X > 1) & sympy.Ne(N, 2)), (sympy.floor(X), X < 0), (7, True)),
        sympy.Max(X, N, 2) - sympy.Abs(X) + sympy.ceiling(X) + sympy.Mod(N, 2),
        sympy.harmonic(N) + sympy.rf(X, N) + sympy.ff(X, N) + sympy.binomial(N + 2, N),
        sympy.Heaviside(N - 2, 1) + sympy.Heaviside(N - 3),
    ],
    ids=str,
)
def test_conversion_keeps_the_value(expr):
    term = from_sympy(expr)
    for size in (1, 2, 3):
        for value in (Fraction(-3, 2), Fraction(5, 2)):
            expected = expr.subs({N: size, X: sympy.Rational(value)}).doit()
            assert evaluate(term, {n: Fraction(size), x: value}) == expected
            assert to_sympy(term).subs({"n": size, "x": sympy.Rational(value)}).doit() == expected


@pytest.mark.parametrize("expr", [sympy.log(X), 2**X, sympy.Float(0.5) * X, sympy.oo], ids=str)
def test_what_the_kernel_has_no_term_for_is_refused(expr):
    with pytest.raises(NoAnswer, match="no term"):
        from_sympy(expr)


@pytest.mark.parametrize(("over", "empty"), [(sum_over, 0), (product_over, 1)])
def test_a_range_whose_ends_cross_stays_empty_in_sympy(over, empty):
    index, size = integer("k"), integer("n")
    crossed = equal(over(index, 5, size, index), empty)
    claim = Theorem.of(arith(crossed, assume(size <= 2)))
    assert claim.to_sympy(hypotheses=False).subs("n", 1).doit() is sympy.true
    assert "cases" not in claim.latex()
    supposed = Theorem.of(assume(crossed)).to_sympy().args[0]
    assert supposed.subs("n", 1).doit() is sympy.true


def test_an_inner_range_is_guarded_only_if_its_ends_can_cross():
    index, inner, size = integer("k"), integer("j"), integer("n")

    def converted(first):
        whole = sum_over(index, 1, size, sum_over(inner, first, index, inner))
        return Theorem.of(arith(implies(size >= 1, equal(whole, whole)))).to_sympy()

    assert not converted(2).has(sympy.Piecewise)
    assert converted(4).args[1].lhs.subs("n", 5).doit() == 4 + (4 + 5)
