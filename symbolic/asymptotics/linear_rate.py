"""The sum of the survival when the chance of stopping in round j is (j + offset) / size.

The numbers may be balls, for one size, or Taylor models, for all large sizes at once.

With s for the offset and m for the size, take q = (j + s)/m in round j = 0, 1, …, where s and m are
rational in n, m grows, s ≥ 0, and s grows more slowly than √m. By telescoping, each moment is A +
B·ΣS(j) + C·S(J), where J is the last round, the sum is over j < J, and A, B and C are known
exactly.

The sum is an integral. Let G(N) = ∫₀^∞ e^(−t)(1 + t/m)^N dt. By parts, G(N) = 1 + (N/m)·G(N − 1).
So with N = m − s, G(N) = ΣS(j) + S(J)·G(N − J), and 0 < G(N − J) ≤ G(N). Also S(J) ≤ exp(−J(J −
1)/(2m)), which is below any power of 1/n, with a constant found by calculus.

The integral is a Gaussian one, with a relative error. Put δ = 1/√m and t = z/δ. The integrand y(z)
solves y′ = −κy with y(0) = 1, where κ = (z + sδ)/(1 + δz). Write y = exp(−z²/2)·P. Then (1 + δz)P′
= δ(z² − s)P, which gives the Taylor coefficients of P by a recurrence. Cut P off at some degree,
call the result ỹ, and let ρ = ỹ′ + κỹ. It is exp(−z²/2)/(1 + δz) times a polynomial of three terms.
By variation of constants,

    ∫(ỹ − y) = ∫ρ(z)·V(z) dz,  where V(z) = ∫_z^∞ y / y(z).

κ rises, because s ≤ m, so V falls, and V(z) ≤ V(0) = δG. The relative error in G is therefore at
most ∫|ρ|, which is at most a sum of three Gaussian moments.
"""

from collections.abc import Iterator
from itertools import count
from typing import Any

from flint import arb

from symbolic.algebra.balls import around_zero

MOST_TERMS_PER_BIT = 6


def gaussian_sums(offset: Any, step: Any) -> Iterator[tuple[Any, list[Any]]]:
    """For each degree in turn: an estimate of step * G, and the residual's three integrals.

    `step` is 1/sqrt(size), and 0 <= offset <= size. The estimate differs from step * G by at most
    step * G times the sum of the absolute values of those integrals.
    """
    moments = [(arb.pi() / 2).sqrt(), arb(1)]  # of z^m exp(-z²/2), over z > 0
    nothing = step * 0
    before, previous, latest = nothing, nothing, nothing + 1
    total = nothing
    for degree in count():
        moments.append((degree + 1) * moments[degree])
        total = total + latest * moments[degree]
        following = step * (before - (offset + degree) * latest)
        residual = [following, step * previous, step * latest]
        yield total, [part * moments[degree + i] for i, part in enumerate(residual)]
        before, previous, latest = previous, latest, following * (1 / arb(degree + 1))


def survival_integral(offset: arb, size: arb, bits: int) -> arb | None:
    """G to about this many bits, or None if the size is too small for the series to get there."""
    step = size.rsqrt()
    small = arb(2) ** -bits
    for degree, (total, residual) in enumerate(gaussian_sums(offset, step)):
        error = sum(part.abs_upper() for part in residual)
        if error < small:
            return total / step / (1 + around_zero(error))
        if degree > MOST_TERMS_PER_BIT * bits:
            break
    return None
