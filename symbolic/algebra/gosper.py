"""Gosper's telescoping, extended to sums that do not telescope: what cannot, is left over.

Every antidifference comes from `reduced`. `summation` applies it to formulas with parameters.
"""

from collections.abc import Callable
from functools import cache

from flint import fmpq_poly

from symbolic.algebra.polynomials import Poly
from symbolic.algebra.univariate import ROUND, Ratio

Leading = Callable[[Poly], tuple[int, Poly]]
"""The degree in the index, which is -1 for zero, and the leading coefficient."""


def reduced(
    poly: Poly, falling: Poly, rising: Poly, k: Poly, leading: Leading
) -> tuple[Poly, Poly]:
    """Polynomials u and r, r of least degree, with poly = falling·u(k) − rising·u(k + 1) + r.

    The coefficients may lie in any field. The degree of u is at most one above that of `poly`.
    """
    images: dict[int, tuple[Poly, Poly, Poly]] = {}
    source, left, right = k**0, falling, rising
    for _ in range(max(leading(poly)[0], 0) + 2):
        image, u = left - right, source
        while (top := leading(image))[0] in images:
            lead, lower, lower_u = images[top[0]]
            image, u = image - lower * (top[1] / lead), u - lower_u * (top[1] / lead)
        if top[0] >= 0:
            images[top[0]] = top[1], image, u
        source, left, right = source * k, left * k, right * (k + 1)
    u = rest = 0 * k
    while (top := leading(poly))[0] >= 0:
        if top[0] in images:
            lead, image, source = images[top[0]]
            poly, u = poly - image * (top[1] / lead), u + source * (top[1] / lead)
        else:
            left_over = k ** top[0] * top[1]
            poly, rest = poly - left_over, rest + left_over
    return u, rest


def telescope(going: Ratio, weight: Ratio) -> tuple[fmpq_poly, Ratio]:
    """A polynomial u, and the rest r, with weight(j) = u(j) - going(j) u(j + 1) + r(j).

    Multiplied by the chance of reaching round j, all but the rest cancels in a sum over j.
    """
    numerator, left = divmod(weight.top * going.bottom, weight.bottom)
    if not left.is_zero():
        return fmpq_poly([]), weight
    potential, rest = reduced(numerator, going.bottom, going.top, ROUND, _leading)
    return potential, Ratio.of(rest, going.bottom)


def running_sum(poly: fmpq_poly) -> fmpq_poly:
    """poly(0) + ... + poly(x - 1).

    >>> running_sum(2 * ROUND + 1)
    x^2
    """
    return sum((c * _faulhaber(power) for power, c in enumerate(poly.coeffs()) if c), 0 * ROUND)


@cache
def _faulhaber(power: int) -> fmpq_poly:
    return -reduced(ROUND**power, ROUND**0, ROUND**0, ROUND, _leading)[0]


def _leading(poly: fmpq_poly) -> tuple[int, Poly]:
    return poly.degree(), poly.leading_coefficient()
