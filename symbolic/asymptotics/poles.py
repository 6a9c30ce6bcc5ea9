"""Coefficients of rational generating functions, from the poles that are nearest to 0."""

from __future__ import annotations

from fractions import Fraction
from math import inf
from typing import TYPE_CHECKING, NamedTuple

import sympy
from flint import arb, fmpq_poly
from sympy import Expr, Rational, Symbol

from symbolic.algebra.balls import fraction, precision
from symbolic.algebra.conversion import as_rational, as_sympy
from symbolic.algebra.rational_functions import tidy
from symbolic.algebra.renewal import Steps, Visits
from symbolic.algebra.root_sums import Summand, X, at_root, period_of, sequence_formula
from symbolic.algebra.visits import enclosed_visits, part_at_one
from symbolic.asymptotics.transseries import NEGLIGIBLE, ONE, UNIT, ZERO, Scale, Transseries
from symbolic.core.errors import Declined

if TYPE_CHECKING:
    from symbolic.asymptotics.expander import Expander

BITS = 256
MOST_WRAPS = 12


class Majorant(NamedTuple):
    """constant·n^power·baseⁿ"""

    constant: arb
    power: Fraction
    base: arb


class Dominance(NamedTuple):
    """A sum over roots is `main`, from its largest root if that is positive, plus at most `rest`.

    The bases of `rest` are all below `ratio`.
    """

    main: Expr
    rest: list[Majorant]
    ratio: Rational


def dominance(total: sympy.RootSum, size: Symbol) -> Dominance:
    summand = Summand.of(total)
    slope, offset = summand.exponent.diff(size), summand.exponent.subs(size, 0)
    if not (slope.is_Integer and slope > 0 and offset.is_Integer):
        raise Declined("the roots are raised to a power that is not linear in the size")
    weights, main = list(summand.weights(size)), ZERO
    with precision(BITS):
        roots = summand.roots()
        if roots[0].imag == 0 and roots[0].real > abs(roots[1]):
            real = sum(root.imag == 0 for root in roots)
            root = sympy.CRootOf(total.poly, real - 1)
            factor = sum(as_sympy(weight, root) * size**power for (power,), weight in weights)
            main, roots = factor * root**summand.exponent, roots[1:]
        rest = [
            Majorant(
                abs(at_root(weight, x) * x ** int(offset)), Fraction(power), abs(x) ** int(slope)
            )
            for (power,), weight in weights
            for x in roots
        ]
        return Dominance(main, rest, _just_above(abs(roots[0]) ** int(slope)))


def _just_above(ratio: arb) -> Rational:
    """A short decimal, on the same side of 1."""
    top = fraction(ratio.upper().fmpq())
    places = 3 + (len(str(int(1 / (1 - top)))) - 1 if top < 1 else 0)
    return Rational(int(top * 10**places) + 1, 10**places)


def of_root_sum(series: Expander, total: sympy.RootSum) -> Transseries:
    summand, size = Summand.of(total), series.size
    if period := period_of(summand.poly):
        times = int(summand.exponent.subs(size, series.residue(period)))
        parts = summand.weights(size)
        return series(sum(as_sympy(summand.traced(w, times)) * size**k for (k,), w in parts))
    found = dominance(total, size)
    return series(found.main) + series.zero.like((), Scale(-inf, found.ratio))


def of_visits(series: Expander, count: Visits) -> Transseries:
    """If the total is a power of the size times the longest step, then two poles tell all.

    The rest falls geometrically in that quotient, as `algebra.visits` shows.
    """
    order, total, steps = count.order, count.total, count.steps
    chance, low, high = count.args[2:5]
    if series(total).sign() < 0:
        return series.zero
    if chance.is_Rational and high.is_Integer and series(total).error is None:
        plain = sympy.Add(*map(series.written, series(total).terms))
        return series(over_roots(steps.visits(plain, order)))
    lead = series(total / high).lead()
    if not lead or series.compare(lead[0], UNIT) <= 0:
        return series(_by_wraps(series, order, total, steps))
    if low > 1 and series(high - low).sign() <= 0:
        raise Declined("the steps are all of one length")
    near_one, deficit = (
        series(part_at_one(order, total, steps)),
        series(1 - chance * (high - low + 1)),
    )
    if (lead := deficit.lead()) is None or series.compare(lead[0], UNIT) == 0:
        return near_one + series.zero.like((), NEGLIGIBLE)
    rate, slope = _moving_root(series, steps)
    residue = (-series(total) * rate).exp() / ((-rate.exp() + 1) ** order * slope)
    assert residue.bound is not None, "an exponential is not 0"
    return near_one + residue + series.zero.like((), residue.bound.times(NEGLIGIBLE))


def over_roots(count: Visits) -> Expr:
    """For steps that are numbers."""
    order, total, chance, low, high, _ = count.args
    c, order, low, high = as_rational(chance), int(order), int(low), int(high)
    poly = (X**high - c * fmpq_poly([1] * (high - low + 1))) * (X - 1) ** order
    values = [enclosed_visits(order, at, c, low, high) for at in range(poly.degree())]
    return sequence_formula(values, 0, poly, total)


def _moving_root(series: Expander, steps: Steps) -> tuple[Transseries, Transseries]:
    """The s with P(e^s) = 1, and the slope of log P(e^s) there, if P(1) tends to 1.

    With f(x) = log(sinh(x/2)/(x/2)), that logarithm is log P(1) + mean·s + f(width·s) − f(s). It is
    convex, so s is at most −log P(1)/mean. Each substitution into the equation then gains a term.
    """
    width, mean = series(steps.high - steps.low + 1), series((steps.high + steps.low) / 2)
    loss, inverse = -(series(steps.chance) * width).log(), mean**-1

    def f(k: int) -> Expr:
        return sympy.bernoulli(k) / (k * sympy.factorial(k)) if k > 1 else ZERO

    rate = series.zero.like((), (loss * inverse).bound)
    while True:
        before, rate = rate, (loss - (width * rate).composed(f) + rate.composed(f)) * inverse
        if rate.error is None or rate.error == before.error:
            break
    wide, narrow = (x.composed(lambda k: (k + 1) * f(k + 1)) for x in (width * rate, rate))
    return rate, mean + width * wide - narrow


def _by_wraps(series: Expander, order: int, total: Expr, steps: Steps) -> Expr:
    """For a total of a few longest steps: each power of w^(high + 1) has two poles of its own."""
    span = steps.high + 1
    wraps = series.constant(sympy.floor(total / span))
    if steps.low > 1 or wraps is None or not wraps.is_Integer or wraps > MOST_WRAPS:
        raise Declined("the total is only a few steps long, and their poles crowd together")
    scale, growth = steps.first_terms()
    found = ZERO
    for k in range(wraps + 1):
        left = total - k * span
        at_one = _pole(order - 1, k + 1, left, ONE, growth)
        found += (
            scale
            * (-steps.chance * scale) ** k
            * (at_one + _pole(k + 1, order - 1, left, growth, ONE))
        )
    return found


def _pole(times: int, others: int, total: Expr, own: Expr, other: Expr) -> Expr:
    """What w = 1/own adds to the coefficient in 1/((1 − own·w)^times·(1 − other·w)^others)."""
    ratio = tidy(other / own)
    parts = (
        sympy.binomial(-others, t) * ratio**t / (1 - ratio) ** (others + t)
        * sympy.expand_func(sympy.binomial(total + times - 1 - t, times - 1 - t))
        for t in range(times)
    )  # fmt: skip
    return tidy(sympy.Add(*parts)) * own**total
