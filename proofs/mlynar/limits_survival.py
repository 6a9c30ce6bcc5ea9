"""The chance S(k) of reaching throw k is close to a bell curve, and its sum to the curve's area.

Induction compares S(k) with B(k) = exp(−k(k − 1)/(2n)). Both their difference and the comparison
of B with the area telescope, so neither Stirling's formula nor dominated convergence is needed.
"""

from fractions import Fraction

from proofs.mlynar.law import k, n, size, survival, survival_nonneg, survival_succ
from symbolic.proving import (
    PI,
    Proof,
    Term,
    arith,
    assume,
    calc,
    cite,
    equal,
    exp,
    exp_monotone,
    gauss,
    implies,
    induct,
    sqrt,
    sum_arith,
    sum_over,
    theorem,
    use,
)

root, whole_area = sqrt(n), sqrt(PI / 2)
in_range = (size, assume(k >= 1), assume(k <= n))


def exponent(k: Term) -> Term:
    return -(k * (k - 1)) / (2 * n)


def majorant(k: Term) -> Term:
    """B(k)."""
    return exp(exponent(k))


def loss(k: Term) -> Term:
    """The share of B(k) by which S(k) may fall short."""
    return k**3 / (3 * n**2)


def reserve(k: Term) -> Term:
    """A bound on the sum of the shortfalls from k on."""
    return (2 * (k - 1) ** 2 / n + 8) * majorant(k) / 3


def height(k: Term) -> Term:
    """The bell curve exp(−t²/2), stretched by √n."""
    return exp(-((k / root) ** 2) / 2)


def area(k: Term) -> Term:
    """The area under the stretched curve from 0 to k."""
    return root * gauss(k / root)


S, B, chance = survival(k), majorant(k), k / n
decay = exp(-chance)


@theorem
def majorant_succ() -> Proof:
    """Where S falls by the factor 1 − k/n, B falls by exp(−k/n)."""
    return arith(equal(majorant(k + 1), B * decay), cite("exp_add", exponent(k), -chance), size)


@theorem
def decay_le_inverse() -> Proof:
    """The tangent to the exponential, read backwards."""
    return arith(
        decay * (1 + chance) <= 1,
        cite("exp_add", -chance, chance),
        cite("exp_tangent", chance),
        size,
    )


@theorem
def survival_le_exp() -> Proof:
    """S(k) is at most exp(−k(k − 1)/(2n)), as each factor 1 − j/n is at most exp(−j/n)."""
    facts = survival_nonneg, majorant_succ, cite("exp_tangent", -chance), size
    return induct(implies(k <= n + 1, S <= B), k, 1, *facts)


@theorem
def exp_le_survival() -> Proof:
    """Each factor 1 − k/n is at least exp(−k/n)·(1 − k²/n²), and the squares add up to a cube."""
    claim = B * (1 - loss(k)) <= S
    factor = arith(decay * (1 - chance**2) <= 1 - chance, decay_le_inverse, *in_range)
    square = arith(S * chance**2 <= B * chance**2, survival_le_exp, *in_range, squares=[chance])
    cube = arith(loss(k) + chance**2 <= loss(k + 1), *in_range)
    step = calc(
        majorant(k + 1) * (1 - loss(k + 1)),
        ("<=", majorant(k + 1) * (1 - loss(k) - chance**2), cube, size),
        ("=", decay * (B * (1 - loss(k)) - B * chance**2), majorant_succ, size),
        ("<=", decay * S * (1 - chance**2), assume(claim), square, size),
        ("<=", S * (1 - chance), factor, survival_nonneg, *in_range),
        ("=", survival(k + 1), survival_succ, *in_range),
    )
    return induct(implies(k <= n + 1, claim), k, 1, step, size)


@theorem
def shortfall_le_reserve() -> Proof:
    """The shortfalls B − S telescope."""
    claim = decay * (2 * k**2 / n + 8) <= 2 * (k - 1) ** 2 / n + 8 - k**3 / n**2
    falls = arith(claim, decay_le_inverse, *in_range, degree=4)
    facts = falls, use(exp_le_survival, given=in_range), majorant_succ, size
    return arith(reserve(k) - reserve(k + 1) >= B - S, *facts)


@theorem
def survival_near_strip() -> Proof:
    """B(k), and the strip of area from k − 1 to k, both lie between the heights at its ends."""
    strip, drop = area(k) - area(k - 1), height(k - 1) - height(k)
    rectangles = use(cite("gauss_increment", (k - 1) / root, k / root), given=in_range)
    return arith(
        (strip - drop - (reserve(k) - reserve(k + 1)) <= S) & (strip + drop >= S),
        arith((height(k) <= strip) & (strip <= height(k - 1)), rectangles, size),
        exp_monotone(height(k), B, *in_range),
        exp_monotone(B, height(k - 1), *in_range),
        survival_le_exp,
        shortfall_le_reserve,
        *in_range,
    )


@theorem
def area_near_whole() -> Proof:
    """The area beyond n is at most the height there."""
    beyond = whole_area * root - area(n)
    tail = use(cite("gauss_tail", n / root), given=[size])
    return arith((beyond >= 0) & (beyond <= height(n)), tail, size)


@theorem
def sum_survival_bounds() -> Proof:
    """Add up the strips: the sum of S is √(πn/2), to within a constant."""
    total, shortfall = sum_over(k, 1, n, S), Fraction(11, 3)
    upper = sum_arith(
        total <= area(n) + 1,
        survival_near_strip,
        size,
        antidifference=lambda k: height(k - 1) - area(k - 1),
    )
    lower = sum_arith(
        area(n) + height(n) - shortfall <= total,
        survival_near_strip,
        arith(reserve(n + 1) >= 0, size, degree=3),
        size,
        antidifference=lambda k: height(k - 1) + area(k - 1) + reserve(k),
    )
    error = total - whole_area * root
    return arith((-shortfall <= error) & (error <= 1), lower, upper, area_near_whole, size)
