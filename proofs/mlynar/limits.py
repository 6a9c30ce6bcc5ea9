"""As the die grows, G/√n tends to Rayleigh's law, and its mean and variance to those of that law.

Each limit comes from a bound, with an explicit constant, that falls like 1/√n. The bounds rest on
the comparison of S(k) with a bell curve in `limits_survival`.

Source of the three limits: R. Frühwirth, R. Malina and W. Mitaroff, arXiv:2102.03030.
"""

from fractions import Fraction

from proofs.mlynar.law import G, cdf_eq_one_sub_survival, n, size, survival, x
from proofs.mlynar.limits_survival import (
    exp_le_survival,
    loss,
    majorant,
    root,
    sum_survival_bounds,
    survival_le_exp,
    whole_area,
)
from proofs.mlynar.moments import mean_eq_sum_survival, variance_eq
from symbolic.proving import (
    PI,
    Proof,
    arith,
    assume,
    cite,
    converges,
    equal,
    exp,
    exp_lipschitz,
    exp_monotone,
    floor,
    tends_to,
    theorem,
    use,
    within,
)

error = G.mean - whole_area * root


@theorem
def mean_bounds() -> Proof:
    """The mean is √(πn/2), to within a constant."""
    claim = (error >= Fraction(-11, 3)) & (error <= 1)
    return arith(claim, mean_eq_sum_survival, sum_survival_bounds, size)


@theorem
def mean_rate() -> Proof:
    """How near g(n)/√n is to √(π/2)."""
    return arith(within(G.mean / root, whole_area, 4, n), mean_bounds, size)


@theorem
def mean_limit() -> Proof:
    """The limit of g(n)/√n is the mean of Rayleigh's law."""
    return arith(tends_to(n, G.mean / root, whole_area), converges(mean_rate, n, 1))


@theorem
def variance_rate() -> Proof:
    """How near Var(G)/n is to 2 − π/2: put the bounds on g into 2n − g − g²."""
    pi, excess = cite("pi_bounds"), G.variance - (2 - PI / 2) * n
    expanded = -(whole_area * root * (1 + 2 * error) + error + error**2)
    bounded = arith(
        (-14 * root <= excess) & (excess <= 14 * root),
        arith(equal(excess, expanded), variance_eq, pi, size),
        arith((whole_area >= 0) & (whole_area <= Fraction(63, 50)), pi),
        arith(root >= 1, size),
        use(mean_bounds, given=[size]),
        degree=3,
    )
    return arith(within(G.variance / n, 2 - PI / 2, 14, n), bounded, size)


@theorem
def variance_limit() -> Proof:
    """The limit of Var(G)/n is the variance of Rayleigh's law."""
    return arith(tends_to(n, G.variance / n, 2 - PI / 2), converges(variance_rate, n, 1))


# G/√n exceeds x just when this throw is reached. There is such a throw once n ≥ x².
throw, tail = floor(x * root) + 1, exp(-(x**2) / 2)
given = (size, assume(x >= 0), assume(x**2 <= n))
rounding, shortfall = x / (2 * root), (x + 1) ** 3 / (3 * root)


@theorem
def throw_in_range() -> Proof:
    """The point x√n lies among the faces of the die, so the throw is one that the bounds cover."""
    point = arith((x * root >= 0) & (x * root <= n), arith(x <= root, *given), *given)
    return arith(point.conclusion & (throw >= 1) & (throw <= n + 1), point)


@theorem
def majorant_near_tail() -> Proof:
    """Rounding x√n to a throw moves the exponent of B, and so B itself, by little."""
    facts = use(throw_in_range, given=given), arith(rounding >= 0, *given), size
    above = exp_lipschitz(majorant(throw), tail, rounding, *facts)
    below = exp_lipschitz(tail, majorant(throw), rounding, *facts)
    return arith(above.conclusion & below.conclusion, above, below)


@theorem
def survival_near_majorant() -> Proof:
    """At that throw B is at most 1, so S falls short of it by at most the loss."""
    S, B = survival(throw), majorant(throw)
    placed = use(throw_in_range, given=given), size
    scaled = arith((throw / root >= 0) & (throw / root <= x + 1), arith(root >= 1, size), *placed)
    return arith(
        (B - shortfall <= S) & (S <= B),
        use(survival_le_exp, k=throw, given=placed),
        use(exp_le_survival, k=throw, given=placed),
        exp_monotone(B, exp(0), *placed),
        arith((loss(throw) >= 0) & (loss(throw) <= shortfall), scaled, size, degree=4),
        size,
    )


@theorem
def rayleigh_rate() -> Proof:
    """How near P(G/√n ≤ x) is to 1 − exp(−x²/2)."""
    return arith(
        within(G.cdf(x * root), 1 - tail, x / 2 + (x + 1) ** 3 / 3, n),
        use(cdf_eq_one_sub_survival, x=x * root, given=[throw_in_range, *given]),
        majorant_near_tail,
        survival_near_majorant,
        *given,
    )


@theorem
def rayleigh_limit() -> Proof:
    """G/√n tends in distribution to Rayleigh's law."""
    return arith(tends_to(n, G.cdf(x * root), 1 - tail), converges(rayleigh_rate, n, x**2 + 1))
