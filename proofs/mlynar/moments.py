"""The mean g(n) of the gain, which is Ramanujan's Q function, and the variance.

Summing by parts gives g as the sum of S(k). Read from its far end, that is the exponential series
cut short, so an incomplete gamma function. The second moment needs no new sum, because
(k² + k − 2n)·p(k) telescopes.

Source: R. Frühwirth, R. Malina and W. Mitaroff, arXiv:2102.03030.
"""

from proofs.mlynar.law import G, k, n, size, survival, survival_eq_factorial, survival_last, throws
from symbolic.proving import (
    Proof,
    Term,
    arith,
    cite,
    equal,
    exp,
    factorial,
    implies,
    induct,
    integer,
    sum_arith,
    sum_over,
    theorem,
    upper_gamma,
)


@theorem
def mean_eq_sum_survival() -> Proof:
    """The mean is the sum of the chances to reach each throw."""
    claim = equal(G.mean, sum_over(k, 1, n, survival(k)))
    return sum_arith(
        claim, throws.mean, survival_last, size, antidifference=lambda k: (k - 1) * survival(k)
    )


@theorem
def mean_eq_sum() -> Proof:
    """The mean as a sum of closed terms."""
    claim = equal(G.mean, sum_over(k, 1, n, factorial(n) / (factorial(n - k) * n**k)))
    return sum_arith(claim, mean_eq_sum_survival, survival_eq_factorial, size)


def _series(last: Term) -> Term:
    j = integer("j")
    return sum_over(j, 0, last, n**j / factorial(j))


@theorem
def mean_eq_upper_gamma() -> Proof:
    """The mean by the incomplete gamma function."""
    powers = induct(implies(k <= n, equal(n ** (n - k) * n**k, n**n)), k, 0, size)
    scale = factorial(n) / n**n
    reversed_sum = sum_arith(
        equal(G.mean, scale * _series(n - 1)),
        mean_eq_sum,
        powers,
        size,
        antidifference=lambda k: scale * _series(n - k),
    )
    claim = equal(G.mean, exp(n) * upper_gamma(n, n) / n ** (n - 1))
    return arith(claim, reversed_sum, cite("upper_gamma_sum", n, n), cite("exp_add", n, -n), size)


@theorem
def variance_eq() -> Proof:
    """The variance in terms of the mean."""
    return sum_arith(
        equal(G.variance, 2 * n - G.mean - G.mean**2),
        throws.mean,
        throws.variance,
        survival_last,
        size,
        antidifference=lambda k: (k * (k - 1) + 2 * n) * survival(k),
    )
