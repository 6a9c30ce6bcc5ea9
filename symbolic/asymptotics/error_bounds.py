"""Explicit constants for the error of an expansion, valid at every size from some point on.

The steps of `linear_rate` run on Taylor models in 1/√n: polynomials with a remainder that is
enclosed, in ball arithmetic, for every n ≥ n₀. The part of the model from the first omitted power
on bounds the constant. n₀ is the first of 100, 300, 1,000, 10⁴, … that brings the constant within
three times the omitted coefficient. If n₀ ≤ 1,000, the smaller sizes are then computed one by one,
and taken in while the constant grows no more than tenfold.

A rational closed form gets its bound from a Taylor model directly.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction

import sympy
from flint import arb, fmpq
from sympy import Expr, Symbol

from symbolic.algebra.balls import Number, around_zero, cached_property, precision
from symbolic.algebra.evaluation import enclose
from symbolic.algebra.summation import reduce_sum
from symbolic.algebra.taylor_models import TaylorModel, model
from symbolic.asymptotics.linear_rate import gaussian_sums
from symbolic.asymptotics.series import Series
from symbolic.core.errors import Declined
from symbolic.engine.witnesses import Survival

STARTS = (100, 300, 1000, *(10**power for power in (4, 6, 9, 15, 30, 100)))
MOST_TRIED = 1000
"""Sizes below the start are tried one by one if there are no more than this many."""
CONDITION_TERMS = 12
SLACK = 3
"""A start is good enough once its constant is within this factor of the best possible."""
SMALL_SIZE_SLACK = 10
"""The constant may grow by this factor to take in small sizes."""

Modelling = Callable[[arb, int], TaylorModel]
"""From a ball around every 1/sqrt(size), and a number of terms, to a model of a quantity."""
Truth = Callable[[int, int], Number | None]
"""From a size and a precision to the quantity, or None if the formulas do not cover that size."""


def with_constant(
    series: Series, modelling: Modelling, conditions: tuple[sympy.Basic, ...], truth: Truth | None
) -> Series:
    """The series with a constant for its error, or unchanged if none is found."""
    if series.omitted is None or series.omitted.free_symbols or not (2 * series.order).is_Integer:
        return series
    order = int(-2 * series.order)
    length = 4 * (order + max(0, int(2 * series.terms[0][1]))) + 12
    bits = 128 + 8 * length
    with precision(bits, length + 2):
        for start in STARTS:
            try:
                best = abs(enclose(series.omitted))
                span = arb(0).union(arb(start).rsqrt())
                constant = modelling(span, length).over(order).abs_upper()
                covered = all(_holds(each, series.symbol, span) for each in conditions)
            except Declined:
                continue
            if covered and constant <= SLACK * best:
                series = replace(series, enclosed_from=start)
                if truth is not None and start <= MOST_TRIED:
                    constant, start = _take_in_small_sizes(series, truth, constant, start, bits)
                return replace(series, constant=rounded_up(constant), start=start)
    return series


def _holds(condition: sympy.Basic, size: Symbol, span: arb) -> bool:
    """Whether the condition can be seen to hold at every size that the span covers."""
    if not isinstance(condition, sympy.Ge | sympy.Gt | sympy.Le | sympy.Lt):
        return False
    gap = model(condition.gts - condition.lts, size, span, CONDITION_TERMS)
    return bool(gap.over(gap.low) > 0)


def _take_in_small_sizes(
    series: Series, truth: Truth, constant: arb, start: int, bits: int
) -> tuple[arb, int]:
    terms = [(enclose(coefficient), int(2 * power)) for coefficient, power in series.terms]
    most = SMALL_SIZE_SLACK * constant
    while start > 1 and (value := truth(start - 1, bits)) is not None:
        root = arb(start - 1).sqrt()
        error = value - sum(coefficient * root**power for coefficient, power in terms)
        needed = (error / root ** int(2 * series.order)).abs_upper()
        if not needed <= most:
            break
        constant, start = max(constant, needed), start - 1
    return constant, start


def rounded_up(constant: arb) -> sympy.Rational:
    """To two significant digits."""
    unit = Fraction(10) ** (int(constant.log_base(10).mid().floor().unique_fmpz()) - 1)
    units = (constant.upper().fmpq() / fmpq(unit.numerator, unit.denominator)).ceil()
    return sympy.Rational(int(units) * unit)


@dataclass(frozen=True)
class LinearModels:
    """Models of the mean and variance, for a chance of (j + offset)/size in round j = 0, 1, ..."""

    witness: Survival
    symbol: Symbol

    @cached_property
    def line(self) -> tuple[Expr, Expr]:
        """The offset and the size."""
        witness, k = self.witness, self.witness.round
        slope = sympy.cancel(witness.hazard.diff(k))
        if (
            slope == 0
            or slope.has(k)
            or witness.last is None
            or not witness.payoff.is_polynomial(k)
        ):
            raise Declined("the chance of stopping is not linear in the round")
        return sympy.cancel(witness.hazard.subs(k, 1) / slope), sympy.factor(1 / slope)

    @cached_property
    def reductions(self) -> list[tuple[Expr, Expr, Expr]]:
        """For each moment (a, b, c): it is a + b (sum of S before the last round) + c S(last)."""
        witness, k, found = self.witness, self.witness.round, []
        for order in (1, 2):
            weight = sympy.expand(witness.payoff**order * witness.hazard)
            certificate, rest = reduce_sum(weight, 1 - witness.hazard, k)
            ending = sympy.S(witness.last_payoff) ** order - certificate.subs(k, witness.last)
            found.append((sympy.cancel(certificate.subs(k, 1)), sympy.cancel(rest), ending))
        return found

    def mean(self, span: arb, length: int) -> TaylorModel:
        return self.moments(span, length)[0]

    def variance(self, span: arb, length: int) -> TaylorModel:
        mean, square = self.moments(span, length)
        return square - mean * mean

    def moments(self, span: arb, length: int) -> list[TaylorModel]:
        def of(expr: Expr) -> TaylorModel:
            return model(sympy.S(expr), self.symbol, span, length)

        offset, size = (of(part) for part in self.line)
        room = size - offset
        if not (size.low < 0 and offset.over(offset.low) >= 0 and room.over(room.low) > 0):
            raise Declined("the chance of stopping does not rise slowly from a small value")
        whole = _survival_integral(offset, size, length)
        last = _last_survival(of(self.witness.last) - 1, size, length)
        plain = whole + (whole * last).size()
        return [of(a) + of(b) * plain + (of(c) * last).size() for a, b, c in self.reductions]


def _survival_integral(offset: TaylorModel, size: TaylorModel, length: int) -> TaylorModel:
    """G, from the degree whose residual is least, as far as the models' terms reach."""
    root = size.sqrt()
    for degree, (total, residual) in enumerate(gaussian_sums(offset, root.inverse())):
        order = min(part.low for part in residual)
        if order >= length - 2:
            error = sum(part.over(order).abs_upper() for part in residual)
            relative = around_zero(error / (1 - error * size.span**order))
            if not error * size.span**order < 1:
                break
            whole: TaylorModel = total + total * TaylorModel(order, [relative], size.span)
            return whole * root
        if degree > 3 * length:
            break
    raise Declined("the series for the integral does not settle")


def _last_survival(rounds: TaylorModel, size: TaylorModel, order: int) -> TaylorModel:
    """S(rounds) is at most exp(-rounds (rounds - 1)/(2 size)), which is below any power of e."""
    exponent = rounds * (rounds - 1) * (size * 2).inverse()
    power, rate = -exponent.low, exponent.over(exponent.low).lower()
    if power <= 0 or not rate > 0:
        raise Declined("the game is cut off too soon")
    peak = (order / (rate * power)).root(power).max(1 / size.span.upper())
    return TaylorModel(order, [around_zero(peak**order * (-rate * peak**power).exp())], size.span)
