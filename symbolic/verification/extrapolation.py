"""A limit from terms at modest sizes, by Richardson's and Levin's transforms. It is no bound."""

from collections.abc import Callable, Sequence
from functools import reduce
from math import prod

from flint import arb, ctx

from symbolic.algebra.balls import around_zero, precision

POINTS = 18
FEWER = 3
SAFETY = 1000
"""The limit is taken to lie within this many times the spread of the estimates."""
Transform = Callable[[Sequence[int], Sequence[arb]], arb]


def extrapolated(terms: Callable[[int], arb], start: int, modulus: int) -> arb:
    """The narrowest ball in which one transform's estimates all lie.

    Each is run at two orders, on progressions with an odd step of no pattern. So parities and
    remainders are mixed, and a term that depends on them spoils the estimate rather than hides.
    """
    steps = [step for step in (3, 5, 7, 11, 13) if modulus % step][:2] or [1]
    rows = [range(start + i, start + i + step * POINTS, step) for i, step in enumerate(steps)]
    values = [[terms(size) for size in row] for row in rows]
    balls = []
    with precision(2 * ctx.prec):
        for transform in (_richardson(1), _richardson(2), _levin):
            estimates = (
                transform(row[cut:], each[cut:])
                for row, each in zip(rows, values, strict=True)
                for cut in (0, FEWER)
            )
            hull = reduce(arb.union, estimates)
            balls += [hull + around_zero(SAFETY * hull.rad())] if hull.is_finite() else []
    return min(balls, key=arb.rad, default=arb(0, arb.pos_inf()))


def _richardson(root: int) -> Transform:
    """For a series in 1/n, or in its square root."""

    def transform(sizes: Sequence[int], values: Sequence[arb]) -> arb:
        points = [arb(size).root(root) for size in sizes]
        return _generalised(points, values, [1 / point for point in points])

    return transform


def _levin(sizes: Sequence[int], values: Sequence[arb]) -> arb:
    """The u-transform: the error is n times the last step, times a series in 1/n."""
    errors = [n * (b - a) for n, a, b in zip(sizes[1:], values, values[1:], strict=False)]
    return _generalised(list(map(arb, sizes[1:])), values[1:], errors)


def _generalised(points: Sequence[arb], values: Sequence[arb], errors: Sequence[arb]) -> arb:
    """The L for which each value is L + error·(a polynomial in 1/point), by divided differences."""
    weights = [
        1 / (error * prod((1 / x - 1 / y for j, y in enumerate(points) if j != i), start=arb(1)))
        for i, (x, error) in enumerate(zip(points, errors, strict=True))
    ]
    return sum(w * value for w, value in zip(weights, values, strict=True)) / sum(weights, arb(0))
