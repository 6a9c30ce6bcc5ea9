"""Pascal's rule, and the binomial coefficients that are polynomials or single ones."""

from fractions import Fraction

from symbolic.core.budget import once, remembered
from symbolic.engine.binomials import binomial, factors
from symbolic.kernel import rules
from symbolic.kernel.terms import (
    ONE,
    Like,
    Term,
    equal,
    factorial,
    if_else,
    implies,
    integer,
    multiply,
)
from symbolic.prove.arithmetic.arith import arith, linear
from symbolic.prove.arithmetic.combinations import same_at
from symbolic.prove.logic.steps import Proof, discharged, instance
from symbolic.prove.logic.structure import induct, use
from symbolic.prove.outline import standard

_N, _K = integer("n#"), integer("k#")
_MEANING = "the meaning of a binomial coefficient"


def pascal(top: Like, chosen: Like) -> Proof:
    """C(n, k) = C(n − 1, k − 1) + C(n − 1, k), for all integers."""
    return instance(_pascal(), {_N: top, _K: chosen})


def none_chosen(top: Like, chosen: Like) -> Proof:
    """k ≤ 0 → C(n, k) = [k = 0]."""
    return instance(_none_chosen(), {_N: top, _K: chosen})


def one_too_many(chosen: Like) -> Proof:
    """C(k − 1, k) = [k = 0]."""
    return instance(_one_too_many(), {_K: chosen})


def as_polynomial(chosen: Like, more: int) -> Proof:
    """0 ≤ k → C(k + more, k) = (k + 1)···(k + more)/more!."""
    return instance(_as_polynomial(more), {_K: chosen})


def ways(count: Term, more: int) -> Term:
    return multiply(*((count + j) * Fraction(1, j) for j in range(1, more + 1))) if more else ONE


def _falling(top: Term, count: Term) -> Term:
    return factors(top, count, -1)


@once
def _none_chosen() -> Proof:
    goal = implies(_K <= 0, equal(binomial(_N, _K), if_else(equal(_K, 0), 1, 0)))
    return standard(arith(goal), _MEANING)


@once
def _pascal() -> Proof:
    n, k = _N, _K
    first_apart = induct(equal(_falling(n, k + 1), n * _falling(n - 1, k)), k, 0)
    some = rules.assume(k >= 1)
    goal = equal(binomial(n, k), binomial(n - 1, k - 1) + binomial(n - 1, k))
    apart = use(instance(first_apart, {k: k - 1}), given=[some])
    last = use(rules.cite("factorial_step", k - 1), given=[some])
    same = same_at(_falling, (n, k - 1 + 1), (n, k)), same_at(factorial, [k - 1 + 1], [k])
    usual = arith(goal, some, apart, last, *same)
    few = (none_chosen(*each) for each in ((n, k), (n - 1, k - 1), (n - 1, k)))
    early = arith(goal, rules.assume(k <= 0), *few)
    cases = discharged(usual, [k >= 1]), discharged(early, [k <= 0])
    return standard(rules.tautology(goal, *cases, arith((k >= 1) | (k <= 0))), "Pascal's rule")


@once
def _one_too_many() -> Proof:
    k = _K
    goal = equal(binomial(k - 1, k), if_else(equal(k, 0), 1, 0))
    last = rules.cite("product_step", *_falling(k - 1, k).args[:2], k - 2)
    return standard(arith(goal, last, none_chosen(k - 1, k)), _MEANING)


@remembered
def _as_polynomial(more: int) -> Proof:
    k, later = _K, rules.assume(_K >= 0)
    if more:
        fewer = use(as_polynomial(k + 1, more - 1), given=[later])
    else:
        fewer = arith(equal(binomial(k + 1 - 1, k + 1), 0), one_too_many(k + 1), later)
    top = k + 1 + more
    moved = (
        same_at(binomial, (top - 1, k + 1 - 1), (k + more, k)),
        same_at(binomial, (top - 1, k + 1), (k + 1 + (more - 1) if more else k + 1 - 1, k + 1)),
    )
    longer = equal(binomial(top, k + 1), binomial(k + more, k) + fewer.conclusion.args[1])
    step = linear(longer, pascal(top, k + 1), fewer, *moved)
    claim = equal(binomial(k + more, k), ways(k, more))
    return standard(induct(claim, k, 0, step), _MEANING)
