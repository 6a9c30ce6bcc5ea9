"""The value of a closed form at a point: exact while that is affordable, and otherwise a ball."""

from collections.abc import Mapping
from functools import reduce
from typing import Any

import sympy
from flint import acb, arb, fmpq

from symbolic.algebra.ball_arithmetic import (
    FUNCTIONS,
    MOST_TERMS,
    Undefined,
    charged,
    power,
    whole,
)
from symbolic.algebra.balls import Number
from symbolic.algebra.conversion import as_rational, as_sympy
from symbolic.algebra.renewal import Visits
from symbolic.algebra.root_sums import MOST_EXACT_POWER, Summand, at_root, period_of
from symbolic.algebra.visits import as_visits, enclosed_visits
from symbolic.core.errors import Declined

Point = Mapping[sympy.Basic, Number]
CONSTANTS = {
    sympy.pi: arb.pi,
    sympy.E: arb.const_e,
    sympy.EulerGamma: arb.const_euler,
    sympy.oo: arb.pos_inf,
    -sympy.oo: arb.neg_inf,
}


def enclose(expr: sympy.Expr, point: Point | None = None) -> arb:
    """At FLINT's current precision."""
    return arb(value_at(expr, point or {}))


def truth_at(test: Any, point: Point) -> bool:
    if test in (sympy.true, sympy.false):
        return bool(test)
    if isinstance(test, sympy.And | sympy.Or):
        combine = all if isinstance(test, sympy.And) else any
        return combine(truth_at(part, point) for part in test.args)
    if not isinstance(test, sympy.Rel):
        return bool(test.func(*(truth_at(part, point) for part in test.args)))
    gap = value_at(test.lhs, point) - value_at(test.rhs, point)
    if not (gap < 0 or gap > 0 or gap == 0):
        raise Declined("a condition is too close to decide")
    return bool(test.func(int(gap > 0) - int(gap < 0), 0))


def value_at(expr: Any, point: Point) -> Number:
    """It is `Undefined` at a pole. Balls stand for long fractions, which sympy's `subs` lacks."""
    if expr in point:
        return point[expr]
    if expr.is_Rational:
        return as_rational(expr)
    if expr in CONSTANTS:
        return CONSTANTS[expr]()
    if expr is sympy.nan:
        raise Undefined
    if isinstance(expr, sympy.Piecewise):
        case = next((value for value, test in expr.args if truth_at(test, point)), sympy.nan)
        return value_at(case, point)
    if isinstance(expr, sympy.Sum | sympy.Product):
        return (
            _repeated(expr, point) if (read := as_visits(expr)) == expr else value_at(read, point)
        )
    if isinstance(expr, sympy.RootSum):
        return _over_roots(expr, point)
    if isinstance(expr, sympy.CRootOf) and expr.is_real:
        roots = Summand.of_root(expr).roots()
        return sorted((x.real for x in roots if x.imag == 0), key=arb.mid)[expr.index]
    return _applied(expr.func, [value_at(arg, point) for arg in expr.args])


def _applied(function: type, args: list[Number]) -> Number:
    match name := function.__name__.lower(), args:
        case "add" | "mul", _:
            return reduce(lambda a, b: charged(a + b if name == "add" else a * b), args)
        case "pow", [base, exponent]:
            return charged(power(base, exponent))
        case "mod", [top, bottom]:
            return top - bottom * FUNCTIONS["floor"](FUNCTIONS["rational"](top, bottom))
        case "harmonic", [last, order] if order != 1:
            return arb(order).zeta() - arb(order).zeta(arb(last + 1))
        case "polygamma", [order, x]:
            return acb(arb(x)).polygamma(arb(order)).real
        case "risingfactorial", [first, count]:
            return arb(first).rising(arb(count))
        case "visits", [order, total, fmpq() as chance, low, high, 1] if function is Visits:
            return enclosed_visits(_count(order), _count(total), chance, _count(low), _count(high))
        case _, [_, *_] if name in FUNCTIONS:
            return charged(FUNCTIONS[name](*args))
    raise Declined(f"`{name}` cannot be worked out in balls")


def _count(number: Number) -> int:
    if (found := whole(number)) is None:
        raise Declined("a count is not known exactly")
    return found


def _repeated(expr: Any, point: Point) -> Number:
    *inner, (index, low, high) = expr.limits
    body = expr.func(expr.function, *inner) if inner else expr.function
    first, last = _count(value_at(low, point)), _count(value_at(high, point))
    if not -1 <= last - first < MOST_TERMS:
        raise Declined("a sum has too many terms")
    adds = isinstance(expr, sympy.Sum)
    parts = (value_at(body, {**point, index: fmpq(at)}) for at in range(first, last + 1))
    return reduce(lambda a, b: charged(a + b if adds else a * b), parts, fmpq(int(not adds)))


def _over_roots(total: sympy.RootSum, point: Point) -> Number:
    known = {s: as_sympy(x) for s, x in point.items() if isinstance(x, fmpq)}
    summand = Summand.of(total)
    times = _count(value_at(summand.exponent, point))
    summand = summand._replace(factor=summand.factor.xreplace(known))
    ((_, weight),) = summand.weights()
    times = times % period if (period := period_of(summand.poly)) else times
    if abs(times) <= MOST_EXACT_POWER // 10:
        return summand.traced(weight, times)
    found = arb(0)
    for root in summand.roots():
        size, factor = abs(root) ** times, at_root(weight, root)
        turn = (
            acb(0, root.arg() * times).exp()
            if root.imag != 0
            else (1 if root.real > 0 else (-1) ** (times % 2))
        )
        found += size * (factor * turn).real
    return found
