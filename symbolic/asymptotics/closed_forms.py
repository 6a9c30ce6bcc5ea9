"""The expansion of a closed form, with the order of its error and, where it can be, a constant."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import inf

import sympy
from sympy import Basic, Expr, Rational, Symbol

from symbolic.algebra.balls import Number, precision
from symbolic.algebra.conversion import as_rational
from symbolic.algebra.rational_functions import tidy
from symbolic.algebra.renewal import Visits
from symbolic.algebra.taylor_models import model
from symbolic.algebra.visits import as_visits
from symbolic.asymptotics.checking import checked_against
from symbolic.asymptotics.conditions import holds_from
from symbolic.asymptotics.error_bounds import rounded_up, with_constant
from symbolic.asymptotics.expander import Expander, Unknown, classes
from symbolic.asymptotics.majorants import largest_ratio
from symbolic.asymptotics.series import Series
from symbolic.asymptotics.signs import Signs, normal
from symbolic.asymptotics.transseries import ZERO, Scale, Shallow, Term, Transseries
from symbolic.core.errors import Declined

BITS = 256
SPARE_TERMS = 3


def expand_closed_form(
    expr: Expr, size: Symbol, terms: int, signs: Signs, conditions: Sequence[Basic] = ()
) -> Series:
    """The formula holds under the conditions. A coefficient may depend on the size's remainder."""
    expr = as_visits(tidy(expr) if expr.is_rational_function(size) else expr)
    depths = [(terms + SPARE_TERMS) * times for times in (1, 2, 4)]

    def enough(expander: Expander) -> Transseries:
        found = expander(expr)
        is_final = found.error is None or found.error.power == -inf or expander.depth == depths[-1]
        if len(found.terms) <= terms and not is_final:
            raise Shallow
        return found

    series = _first(classes(enough, size, signs, depths), terms)
    series = checked_against(series, expr, signs.sample, conditions)
    if series.is_exact or expr.free_symbols - {size}:
        return series
    if series.factor != 1:
        return _with_geometric_constant(series, expr, conditions)
    truth = partial(_exactly, expr, conditions, size)
    return with_constant(series, partial(model, expr, size), tuple(conditions), truth)


def _first(cases: Sequence[tuple[Basic, Transseries]], count: int) -> Series:
    """One series for all the classes, which ends before the first term that some class lacks."""
    some = cases[0][1]
    expander, size = some.growth, some.growth.size
    assert isinstance(expander, Expander), "the classes are those of a closed form"
    rounded = (s for _, case in cases for s, c in case.terms if c.has(Unknown))
    scales = {scale: sympy.S.One for _, case in cases for scale, _ in case.terms}
    union = some.like(scales.items(), *(case.error for _, case in cases), *rounded)
    merged = [
        (scale, _periodic([(test, _coefficient(case, scale)) for test, case in cases], size))
        for scale, _ in union.terms
    ]
    merged = [term for term in merged if term[1] != 0]

    def plain(term: Term) -> tuple[Expr, Rational]:
        return expander.written((term[0]._replace(power=0), term[1])), sympy.S(term[0].power)

    shown = tuple(map(plain, merged[:count]))
    if len(merged) > count:
        scale = merged[count][0]
        slow = expander.dominant_part(sympy.Add(*(_coefficient(c, scale) ** 2 for _, c in cases)))
        slow = sympy.sqrt(slow.as_independent(expander.log, as_Add=False)[1])
        omitted, order = plain(merged[count])
        return Series(size, shown, order, omitted, factor=plain((scale, slow))[0])
    if union.error is None:
        return Series(size, shown, -sympy.oo)
    growth = union.error.growth(size)
    if union.error.power != -inf:
        return Series(size, shown, sympy.S(union.error.power) + 1, factor=growth)
    below = min([ZERO, *(power for _, power in shown)]) - count
    return Series(size, shown, ZERO if growth != 1 else below, factor=growth, is_complete=True)


def _coefficient(series: Transseries, scale: Scale) -> Expr:
    growth = series.growth
    found = next((c for s, c in series.terms if growth.compare(s, scale) == 0), ZERO)
    return ZERO if growth.is_zero(found) else found


def _periodic(cases: Sequence[tuple[Basic, Expr]], size: Symbol) -> Expr:
    """With the least period that the values have."""
    values = [value for _, value in cases]
    period = next(p for p in range(1, len(values) + 1) if values == values[:p] * (len(values) // p))
    if period == 2 and normal(values[0] + values[1]) == 0:
        return values[0] * (-1) ** size
    earlier = ((values[r], sympy.Eq(size % period, r)) for r in range(period - 1))
    return sympy.Piecewise(*earlier, (values[period - 1], True))


def _with_geometric_constant(series: Series, expr: Expr, conditions: Sequence[Basic]) -> Series:
    size = series.symbol
    conditions = [*conditions, *(count.args[1] >= 0 for count in expr.atoms(Visits))]
    with suppress(Declined), precision(BITS):
        start = max(1, holds_from(conditions, size))
        constant = largest_ratio(expr - series.expr, series.unit, size, start)
        return replace(series, constant=rounded_up(constant), start=start, enclosed_from=start)
    return series


def _exactly(
    expr: Expr, conditions: Sequence[Basic], size: Symbol, at: int, bits: int
) -> Number | None:
    point = {size: sympy.Integer(at)}
    value = expr.xreplace(point)
    holds = value.is_Rational and all(condition.xreplace(point) for condition in conditions)
    return as_rational(value) if holds else None
