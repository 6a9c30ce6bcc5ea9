"""Gosper's telescoping, extended to sums that do not telescope: what cannot, is left over."""

import sympy
from sympy import Expr, Poly, Symbol

from symbolic.algebra.sizes import cancel, charge, factor


def reduce_sum(poly: Expr, ratio: Expr, k: Symbol) -> tuple[Expr, Expr]:
    """Return polynomials (certificate, remainder) in k, the remainder of least degree.

    For any term t with t(k + 1) = ratio * t(k), and with H = certificate * t,

        poly * t = remainder * t + H(k) - H(k + 1).

    The certificate holds the ratio's denominator at k - 1 as a factor, so H has no pole that t has
    not. The remainders of all polynomials lie in one space of finite dimension, which is why
    every moment of a stopping time can be written in a few of them.
    """
    top, bottom = sympy.fraction(cancel(ratio))
    polys, _ = sympy.parallel_poly_from_expr([charge(poly, 30, 100), top, bottom], k, field=True)
    rest, rising, falling = polys[0], polys[1], polys[2].shift(-1)
    telescoping: dict[int, tuple[Poly, Poly]] = {}
    for power in range(max(rest.degree(), 0) + 2):
        seed = Poly(k**power, k, domain=rest.domain)
        image, certificate = _reduce(
            falling * seed - rising * seed.shift(1), falling * seed, telescoping
        )
        if not image.is_zero:
            telescoping[image.degree()] = image, certificate
    remainder, certificate = _reduce(rest, rest.zero, telescoping)
    return factor(-certificate.as_expr()), remainder.as_expr()


def _reduce(
    poly: Poly, certificate: Poly, telescoping: dict[int, tuple[Poly, Poly]]
) -> tuple[Poly, Poly]:
    for degree in sorted(telescoping, reverse=True):
        image, source = telescoping[degree]
        for each in (poly, image, certificate, source):
            charge(each.as_expr(), 30, 30)
        multiple = cancel(poly.nth(degree) / image.LC())
        poly, certificate = poly - image * multiple, certificate - source * multiple
    return poly, certificate
