"""Gamma functions by Stirling's series, and harmonic numbers by the Euler-Maclaurin formula."""

from __future__ import annotations

from typing import TYPE_CHECKING

import sympy
from sympy import Expr, bernoulli, factorial, gamma

from symbolic.asymptotics.transseries import ONE, UNIT, ZERO, Transseries
from symbolic.core.errors import Declined

if TYPE_CHECKING:
    from symbolic.asymptotics.expander import Expander

MOST_FACTORS = 200


def expanded(series: Expander, expr: Expr) -> Transseries:
    match expr:
        case gamma(args=(x,)):
            return _log_gamma(series(x)).exp()
        case factorial(args=(x,)):
            return series(gamma(x + 1))
        case sympy.RisingFactorial(args=(first, count)):
            return _falling(series, first + count - 1, count)
        case sympy.FallingFactorial(args=(top, count)):
            return _falling(series, top, count)
        case sympy.binomial(args=(top, chosen)):
            return _binomial(series, top, chosen)
        case sympy.harmonic(args=(last, *order)) if not any(r.free_symbols for r in order):
            return _harmonic(series(last), *order)
    raise Declined(f"it holds `{expr.func.__name__}`, which has no series here")


def _falling(series: Expander, top: Expr, count: Expr) -> Transseries:
    few = series.constant(count)
    if few is not None and few.is_Integer and 0 <= few <= MOST_FACTORS:
        return series(sympy.Mul(*(top - i for i in range(few))))
    return (_log_gamma(series(top + 1)) - _log_gamma(series(top - count + 1))).exp()


def _binomial(series: Expander, top: Expr, chosen: Expr) -> Transseries:
    if series(chosen).sign() < 0:
        return series.zero
    if series.constant(chosen) is None and series(top - chosen).sign() < 0 <= series(top).sign():
        return series.zero
    if series.constant(top - chosen) is not None:
        chosen = series.constant(top - chosen)
    return _falling(series, top, chosen) / series(factorial(chosen))


def _is_large(x: Transseries) -> bool:
    lead = x.lead()
    if lead and x.growth.compare(lead[0], UNIT) > 0 and x.sign() < 0:
        raise Declined("it has a gamma function far out among its poles")
    return bool(lead and x.growth.compare(lead[0], UNIT) > 0)


def _log_gamma(x: Transseries) -> Transseries:
    if not _is_large(x):
        large, small = x.split()
        start = large[0][1] if large else ZERO
        if start.has(x.growth.log) or x.growth.sign(start) <= 0:
            raise Declined("it has a gamma function that is near a pole, or that grows slowly")
        return small.composed(
            lambda k: sympy.polygamma(k - 1, start) / factorial(k) if k else sympy.log(gamma(start))
        )
    tail = (x**-1).composed(lambda k: bernoulli(k + 1) / (k * (k + 1)) if k else ZERO)
    half, constant = x.of(ONE / 2), x.of(sympy.log(2 * sympy.pi) / 2)
    return (x - half) * x.log() - x + constant + tail


def _harmonic(x: Transseries, order: Expr = ONE) -> Transseries:
    if not (_is_large(x) and order.is_Rational):
        raise Declined("it has a harmonic number whose end does not grow")

    def coefficient(k: int) -> Expr:
        slope = sympy.rf(order, k - 1) / factorial(k)
        return (-1) ** (k + 1) * bernoulli(k, 1) * slope if k else ZERO

    tail = (x**-1).composed(coefficient)
    if order == 1:
        return x.log() + x.of(sympy.EulerGamma) + tail
    power: Transseries = x ** (1 - order)
    return power * (tail + x.of(1 / (1 - order))) + x.of(sympy.zeta(order))
