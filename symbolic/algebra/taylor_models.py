"""Taylor models: functions of e in (0, radius], as a series plus a remainder that is bounded."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add, mul

import sympy
from flint import arb, arb_poly, arb_series
from sympy import Expr, Symbol

from symbolic.algebra.balls import around_zero
from symbolic.algebra.polynomials import to_flint
from symbolic.core.errors import Declined


@dataclass(frozen=True)
class TaylorModel:
    """The sum of parts[i] * e^(low + i), where `span` is a ball around every value of e.

    Each part but the last is a ball around a constant. The last holds a function of e.
    """

    low: int
    parts: Sequence[arb]
    span: arb

    @property
    def order(self) -> int:
        """The power of e that the remainder multiplies."""
        return self.low + len(self.parts) - 1

    def over(self, power: int) -> arb:
        """A ball around the terms from e^power on, divided by e^power."""
        if power > self.order:
            raise Declined("the error is not known to so high an order")
        rest = arb_poly(list(self.parts[max(power - self.low, 0) :]))(self.span)
        return rest * self.span ** max(self.low - power, 0) if power < self.low else rest

    def cut(self, order: int) -> TaylorModel:
        kept = self.parts[: max(order - self.low, 0)]
        return TaylorModel(min(self.low, order), [*kept, self.over(order)], self.span)

    def constant(self, value: arb | int, order: int) -> TaylorModel:
        return TaylorModel(0, [arb(value), *[arb(0)] * max(order, 1)], self.span)

    def __add__(self, other: TaylorModel | int) -> TaylorModel:
        if not isinstance(other, TaylorModel):
            other = self.constant(other, max(self.order, len(self.parts)))
        order = min(self.order, other.order)
        low = min(self.low, other.low, order)
        left, right = (each.cut(order) for each in (self, other))
        first, second = (arb_poly(list(m.parts)).left_shift(m.low - low) for m in (left, right))
        total = first + second
        while low < order and total[0].is_zero():
            low, total = low + 1, total.right_shift(1)
        return TaylorModel(low, [total[i] for i in range(order - low + 1)], self.span)

    def __sub__(self, other: TaylorModel | int) -> TaylorModel:
        return self + other * -1

    def __mul__(self, other: TaylorModel | arb | int) -> TaylorModel:
        if not isinstance(other, TaylorModel):
            return TaylorModel(self.low, [part * other for part in self.parts], self.span)
        product = arb_poly(list(self.parts)) * arb_poly(list(other.parts))
        last = min(len(self.parts), len(other.parts)) - 1
        parts = [*(product[i] for i in range(last)), product.right_shift(last)(self.span)]
        return TaylorModel(self.low + other.low, parts, self.span)

    def __pow__(self, power: int) -> TaylorModel:
        base = self if power > 0 else self.inverse()
        return reduce(mul, [base] * abs(power))

    def inverse(self) -> TaylorModel:
        """1/f = p + (1 - f p)/f, where p is the Taylor polynomial of 1/f."""
        guess = self._with(-self.low, self._series().inv())
        missed = (self * guess).over(len(self.parts) - 1)
        return guess._with_remainder(-missed / self.over(self.low))

    def sqrt(self) -> TaylorModel:
        """sqrt(f) = p + (f - p²)/(sqrt(f) + p), where p is the Taylor polynomial of sqrt(f)."""
        if self.low % 2:
            raise Declined("a square root is not a series in the same quantity")
        guess = self._with(self.low // 2, self._series().sqrt())
        missed = (self - guess * guess).over(self.order)
        return guess._with_remainder(missed / (self.over(self.low).sqrt() + guess.over(guess.low)))

    def size(self) -> TaylorModel:
        """A model of every function that is no larger than this one in absolute value."""
        return TaylorModel(self.low, [around_zero(self.over(self.low))], self.span)

    def _series(self) -> arb_series:
        if len(self.parts) < 2 or self.parts[0].contains(0):
            raise Declined("a leading coefficient may be zero")
        return arb_series(list(self.parts[:-1]), prec=len(self.parts) - 1)

    def _with(self, low: int, series: arb_series) -> TaylorModel:
        return TaylorModel(
            low, [*(series[i] for i in range(len(self.parts) - 1)), arb(0)], self.span
        )

    def _with_remainder(self, remainder: arb) -> TaylorModel:
        return TaylorModel(self.low, [*self.parts[:-1], remainder], self.span)


def model(expr: Expr, size: Symbol, span: arb, length: int) -> TaylorModel:
    """A model of an expression in the size, with e = 1/sqrt(size)."""
    if expr == size or expr.is_Rational:
        low, value = (-2, arb(1)) if expr == size else (0, arb(to_flint(expr)))
        return TaylorModel(low, [value, *[arb(0)] * length], span)
    if expr.is_Pow and (2 * expr.exp).is_Integer:
        base = model(expr.base, size, span, length)
        return (base if expr.exp.is_Integer else base.sqrt()) ** int(expr.exp.p)
    if not isinstance(expr, sympy.Add | sympy.Mul | sympy.floor | sympy.ceiling | sympy.Min):
        raise Declined(f"{expr} has no Taylor model")
    args = [model(arg, size, span, length) for arg in expr.args]
    if isinstance(expr, sympy.Add | sympy.Mul):
        return reduce(add if expr.is_Add else mul, args)
    if isinstance(expr, sympy.Min):
        return reduce(_least, args)
    return args[0] + TaylorModel(
        0, [arb(-0.5 if isinstance(expr, sympy.floor) else 0.5, 0.5)], span
    )


def _least(left: TaylorModel, right: TaylorModel) -> TaylorModel:
    gap = left - right
    sign = gap.over(gap.low)
    if sign <= 0 or sign >= 0:
        return left if sign <= 0 else right
    return left + gap.size()
