"""The sum of the survival when the chance of stopping in round j is (j + offset) / size.

That sum is G, the integral of exp(-t) (1 + t/size)^(size - offset) over t > 0, up to a term
smaller than the survival at the last round. With t = z sqrt(size), the integrand is exp(-z²/2)
times a function that solves a first-order differential equation. Its Taylor polynomial leaves a
residual of three terms, whose integral bounds the relative error. docs/asymptotics.md says why.

The numbers may be balls, for one size, or Taylor models, for all large sizes at once.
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
