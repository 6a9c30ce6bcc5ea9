"""That a quantity rises at every large size, from an expansion with an explicit error."""

from dataclasses import dataclass

import sympy
from flint import arb
from sympy import Rational

from symbolic.algebra.balls import precision
from symbolic.asymptotics.enclosing import enclose
from symbolic.asymptotics.series import Series
from symbolic.asymptotics.taylor import Model
from symbolic.core.errors import NoAnswer

MOST_START = 10**4
SLOPE_PLACES = 1000


@dataclass(frozen=True)
class Rise:
    """From `start` on, the terms have a derivative of at least slope * n^power, with power < 0.

    So from n to n + 1 they rise by at least slope * (n + 1)^power, which is over twice the error.
    """

    start: int
    slope: Rational
    power: Rational


def rises_from(series: Series) -> Rise:
    """The least size from which the expansion shows that the quantity rises."""
    slopes = {int(2 - 2 * power): c * power for c, power in series.terms if power != 0}
    if series.start is None or series.constant is None or not slopes:
        raise NoAnswer("the expansion has no explicit bound on its error")
    low = min(slopes)
    power = Rational(-low, 2)
    if not series.order <= power < 0:
        raise NoAnswer("the expansion needs more terms, or does not tend to a limit")
    with precision(128):
        parts = [enclose(slopes.get(i, sympy.S.Zero)) for i in range(low, max(slopes) + 1)]
        for start in range(series.start, MOST_START):
            least = Model(low, parts, arb(0).union(arb(start).rsqrt())).over(low).lower()
            slope = Rational(int((least.fmpq() * SLOPE_PLACES).floor()), SLOPE_PLACES)
            rise = slope * sympy.Integer(start + 1) ** power
            if enclose(rise) > 2 * enclose(series.error.subs(series.symbol, start)):
                return Rise(start, slope, power)
    raise NoAnswer("the expansion does not show that the quantity rises")
