"""The mean and the variance as facts, with the witness that a recurrence gives for the mean."""

import sympy
from sympy import Expr

from symbolic.algebra.sizes import expand
from symbolic.engine.facts import Fact
from symbolic.engine.witnesses import Case, Drift
from symbolic.engine.working import Chain
from symbolic.equations.assumptions import Setting
from symbolic.equations.piecewise import substitute
from symbolic.equations.recurrence import Recurrence
from symbolic.equations.system import START
from symbolic.equations.transitions import State
from symbolic.equations.values import is_number, lifted


def moment_facts(
    setting: Setting, mean: Expr, variance: Expr, witness: Drift | None, *working: Chain
) -> list[Fact]:
    """The last chain of the working is the variance's."""
    return [
        Fact("mean", mean, setting.conditions, "the mean payoff", working[:-1], witness=witness),
        Fact("variance", variance, setting.conditions, "the payoff's variance", working[-1:]),
    ]


def drift_along(
    recurrence: Recurrence, start: Expr, mean: Expr, edges: tuple[Expr, ...], rising: bool = True
) -> Drift | None:
    """The witness that the game is worth `start`, and each position between the edges `mean`.

    There is none unless some variable counts the positions, and all the variables are numbers.
    """
    k, location = recurrence.position, recurrence.location
    counting = [now for now, value in recurrence.numbers.items() if value.diff(k) in (1, -1)]
    numeric = all(is_number(value) or isinstance(value, bool) for value in location.values)
    if not (counting and counting[0].is_integer and numeric):
        return None
    index, value = counting[0], recurrence.numbers[counting[0]]
    slope = value.diff(k)
    position = {k: expand((index - value.subs(k, 0)) * slope)}
    numbers = {now: substitute(each, position) for now, each in recurrence.numbers.items()}
    values = tuple(lifted(each).xreplace(numbers) for each in location.values)
    ends = [expand(value.subs(k, edge) + (1 if slope < 0 else 0)) for edge in edges]
    height = expand((k - edges[0] + 1 if rising else edges[-1] - k).xreplace(position))
    mean = mean.xreplace(position).replace(sympy.Pow, lambda a, b: a ** expand(b))
    loop = Case(State(location.point, values), mean, height, index, tuple(ends[::slope]))
    return Drift((Case(START, start, sympy.S.Zero), loop), expand(edges[-1] - edges[0]))
