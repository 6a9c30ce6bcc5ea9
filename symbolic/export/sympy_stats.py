"""A payoff as a sympy.stats random variable.

A short law becomes a `FiniteRV`. Any other answers from its own pmf, cdf, mean and variance, and
never by sympy's `summation`, which can hang or be wrong on such sums.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any

import sympy
from sympy import Expr, Lambda
from sympy.stats import FiniteRV
from sympy.stats.drv import SingleDiscreteDistribution, SingleDiscretePSpace
from sympy.stats.rv import random_symbols

from symbolic.algebra.bounds import Bounds
from symbolic.core.errors import NoAnswer
from symbolic.export.payoffs import Moment, Payoff, simplest

MOST_LISTED = 5000
FIRST_DIGITS = 20
SPARE_DIGITS = 5


def numeric_variable(name: str, payoff_to: Callable[[int], Payoff]) -> Any:
    """`payoff_to(digits)` gives the law, with whatever is not exact enclosed that tightly."""
    payoff_to = cache(payoff_to)
    law = payoff_to(FIRST_DIGITS).whole_law()
    listable = law is not None and len(law.chances) <= MOST_LISTED
    if law and listable and not any(isinstance(chance, Bounds) for _, chance in law.chances):
        return FiniteRV(name, {sympy.S(x): sympy.S(chance) for x, chance in law.chances})
    x = sympy.Dummy("x")
    pmf, cdf, mean, variance = (
        _quantity(name, key, payoff_to) for key in ("pmf", "cdf", "mean", "variance")
    )
    return formula_variable(name, Lambda(x, pmf(x)), Lambda(x, cdf(x)), mean(), variance())


def formula_variable(name: str, pmf: Lambda, cdf: Lambda, mean: Expr, variance: Expr) -> Any:
    return _Space(sympy.Symbol(name), GameDistribution(pmf, cdf, mean, variance)).value


def _quantity(name: str, key: str, payoff_to: Callable[[int], Payoff]) -> Any:
    """A sympy function that is a rational where that is in reach, and else has any digits asked."""

    def amount(args: tuple[Expr, ...], digits: int) -> Moment:
        points = (Fraction(int(arg.p), int(arg.q)) for arg in args)
        found: Moment = getattr(payoff_to(digits), key)(*points)
        return found

    def evaluate(_: type, *args: Expr) -> Expr | None:
        if args and args[0].is_Float:
            return function(_exact(args[0]))
        if key != "variance" and all(arg.is_Rational for arg in args):
            found = amount(args, FIRST_DIGITS)
            return None if isinstance(found, Bounds) else sympy.S(found)
        if args and args[0].is_number and args[0].is_irrational:
            return sympy.S.Zero if key == "pmf" else between_payoffs(args[0])
        return None

    def between_payoffs(x: Expr) -> Expr | None:
        """The cdf at an irrational number, if it is the same just below and just above."""
        near = sympy.floor(x * 10**FIRST_DIGITS)
        low, high = (function((near + by) / 10**FIRST_DIGITS) for by in (0, 1))
        return low if low == high else None

    def doit(self: Expr, **_: Any) -> Expr:
        """The variance is left until it is needed, as it may be costly or out of reach."""
        found = None if self.args else amount((), FIRST_DIGITS)
        return self if found is None or isinstance(found, Bounds) else sympy.S(found)

    def evalf(self: Expr, bits: int) -> Expr | None:
        if not all(arg.is_Rational for arg in self.args):
            return None
        found = amount(self.args, bits * 3 // 10 + SPARE_DIGITS)
        if isinstance(found, Bounds):
            low, high = found.lower, found.upper
            if low is None or high is None or (high - low) * 2**bits > abs(high):
                raise NoAnswer(
                    f"{self} is not known to so many digits", "See its bounds by solve()."
                )
            found = (low + high) / 2
        return sympy.Float(sympy.S(found), precision=bits)

    members = {"eval": classmethod(evaluate), "doit": doit, "_eval_evalf": evalf, "is_real": True}
    function = type(f"{key}_{name}", (sympy.Function,), members)
    return function


def _exact(expr: Any) -> Any:
    """With each float replaced by the fraction that it stands for."""
    floats = sympy.S(expr).atoms(sympy.Float)
    doubles = {x: sympy.S(simplest(float(x))) for x in floats if x == sympy.Float(float(x))}
    return sympy.S(expr).xreplace({x: sympy.Rational(x) for x in floats} | doubles)


class GameDistribution(SingleDiscreteDistribution):  # type: ignore[misc]
    _argnames = ("chance_at", "chance_up_to", "mean", "variance")
    set = sympy.S.Rationals

    def pdf(self, x: Expr) -> Expr:
        x = _exact(x)
        return sympy.S.Zero if x.is_infinite else self.chance_at(x).doit(deep=x.is_number)

    def cdf(self, x: Expr, **_: Any) -> Expr:
        x = _exact(x)
        return sympy.S(int(x is sympy.oo)) if x.is_infinite else self.chance_up_to(x)

    def expectation(self, expr: Expr, var: sympy.Symbol, **_: Any) -> Expr:
        if not expr.is_polynomial(var) or sympy.degree(expr, var) > 2:
            raise _beyond(f"the mean of {expr}")
        constant, linear, square = (sympy.Poly(expr, var).nth(power) for power in range(3))
        if square == 0:
            return constant + linear * self.mean
        if (
            variance := self.variance.doit(deep=False)
            if self.variance.is_Function
            else self.variance
        ).is_infinite:
            return square * variance
        mean = sympy.Dummy()
        rest = sympy.expand((constant + linear * mean + square * mean**2).subs(self.mean, mean))
        return square * variance + rest.xreplace({mean: self.mean})


class _Space(SingleDiscretePSpace):  # type: ignore[misc]
    def probability(self, condition: sympy.Basic) -> Expr:
        x = sympy.Dummy(real=True)
        test = _exact(condition.xreplace(dict.fromkeys(random_symbols(condition), x)))
        if isinstance(test, sympy.Rel) and (slope := (test.lhs - test.rhs).diff(x)).is_Rational:
            return self._compared(
                test.rel_op, slope, sympy.expand(x - (test.lhs - test.rhs) / slope)
            )
        try:
            return self._measure(test.as_set())
        except NotImplementedError:
            raise _beyond(f"the chance that {condition}") from None

    def _compared(self, relation: str, slope: Expr, point: Expr) -> Expr:
        at, upto = self.distribution.pdf(point), self.distribution.cdf(point)
        below, above = (upto - at, 1 - upto)[:: 1 if slope > 0 else -1]
        sides = {"<": below, "<=": below + at, ">": above, ">=": above + at}
        return {**sides, "==": at, "!=": 1 - at}[relation]

    def _measure(self, points: sympy.Set) -> Expr:
        pdf, cdf = self.distribution.pdf, self.distribution.cdf
        if isinstance(points, sympy.Union):
            return sympy.Add(*map(self._measure, points.args))
        if isinstance(points, sympy.FiniteSet) or points.is_empty:
            return sympy.Add(*map(pdf, points))
        if points is sympy.S.UniversalSet:
            return sympy.S.One
        if not isinstance(points, sympy.Interval):
            raise NotImplementedError
        first = 0 if points.left_open else pdf(points.start)
        last = pdf(points.end) if points.right_open and points.end.is_finite else 0
        return cdf(points.end) - cdf(points.start) + first - last

    def conditional_space(self, condition: sympy.Basic, **_: Any) -> None:
        raise _beyond(f"conditioning on {condition}")

    def sample(self, *_: Any, **__: Any) -> None:
        raise NoAnswer("sympy cannot sample this law", "Use rvs() of scipy_distribution(game).")


def _beyond(wanted: str) -> NoAnswer:
    return NoAnswer(
        f"{wanted} needs a sum over an endless, symbolic or very long law",
        "The mean, the variance and the chances of intervals can still be had.",
    )
