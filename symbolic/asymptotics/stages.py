"""The limit law of a sum of independent stages, as when a counter stays put or moves on by one."""

from dataclasses import dataclass, replace

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.polyhedra import Region
from symbolic.algebra.power_series import PowerSeries
from symbolic.algebra.rational_functions import tidy
from symbolic.algebra.summation import closed_sum
from symbolic.asymptotics.law_shapes import Argued, argued
from symbolic.asymptotics.laws import LimitLaw, Spread, gamma_law, log_gamma_law, normal_law
from symbolic.asymptotics.signs import Signs
from symbolic.core.errors import Declined
from symbolic.equations.flow import Flow, extremes, variables_of
from symbolic.equations.piecewise import cells, joined
from symbolic.equations.system import START
from symbolic.equations.transitions import Transition, tabulate

ORDER = 4


@dataclass(frozen=True)
class Stages:
    """One for each `index` from `first` to `last`, in which rounds are played until one moves on.

    A round does so with the `chance`. `cumulants[j]` is that of what a stage earns. If `is_wait`,
    what a round earns is bounded, whatever the size and the stage.
    """

    index: Symbol
    first: Expr
    last: Expr
    known: Region
    chance: Expr
    cumulants: tuple[Expr, ...]
    is_wait: bool


def of_stages(spread: Spread, flow: Flow) -> Argued:
    flow = replace(flow.replace(flow.stand_ins), setting=flow.plain_setting())
    stages, setting = _stages(flow), flow.setting
    x, deviation = Symbol(setting.argument.name), spread.deviation
    for end, inwards in ((stages.last, -1), (stages.first, 1)) if stages.is_wait else ():
        if (law := _of_longest_waits(spread, stages, deviation, end, inwards, x)) is not None:
            why = (
                "The stages are independent. Divided by the deviation, each of the longest waits"
                " tends to an exponential variable, and the variances of those add up to 1, so the"
                " others count for nothing."
            )
            return argued(spread.fitted(law), setting, "by the product of their transforms", why)
    fourth = tidy(stages.cumulants[4] + 3 * stages.cumulants[2] ** 2)
    total = closed_sum(fourth, stages.index, stages.first, stages.last, stages.known)
    if spread.limit(total / deviation**4) != 0:
        raise Declined("a few of its stages count for much, and follow no known pattern")
    why = (
        "The stages are independent, and the sum of their fourth central moments is small beside"
        " the square of the variance."
    )
    return argued(spread.fitted(normal_law(x)), setting, "by Lyapunov's central limit theorem", why)


def _of_longest_waits(
    spread: Spread, stages: Stages, deviation: Expr, end: Expr, inwards: int, x: Symbol
) -> LimitLaw | None:
    """The sum of (E_i − 1)/(a + i), with exponential E_i, is a log-gamma variable less its mean."""
    i, signs = sympy.Dummy(integer=True, positive=True), spread.signs
    near = replace(spread, signs=Signs({**signs.sample, i: sympy.S.One}, signs.known))

    def share(place: Expr) -> Expr:
        """The mean of a wait over the deviation, in the limit, or 0 if it is no long wait."""
        at = {stages.index: end + inwards * place}
        if near.limit(tidy(stages.chance.xreplace(at))) != 0:
            return sympy.S.Zero
        return near.limit(tidy(stages.cumulants[1].xreplace(at)) / deviation)

    longest = share(sympy.S.Zero)
    if longest == 1:
        law = gamma_law(x, sympy.S.One)
    elif longest == 0 or signs.of(longest) < 0 or (later := share(i)) == 0:
        return None
    else:
        slope = tidy((1 / later).diff(i))
        shape = tidy(1 / (longest * slope))
        is_line = not slope.has(i) and tidy(1 / later - slope * (shape + i)) == 0
        if not is_line or near.signs.of(tidy(sympy.polygamma(1, shape) - slope**2)) != 0:
            return None
        law = log_gamma_law(x, shape)
    for test in near.signs.conditions:
        if test.has(i) and not Region().at_least(i, sympy.S.One).shows(test.lhs, strict=True):
            return None
        signs.conditions |= {} if test.has(i) else {test: None}
    return law


def _stages(flow: Flow) -> Stages:
    setting, places = flow.setting, [at for at in flow.invariants if at != START]
    entries = [move for move in flow.out_of(START) if move.target]
    if len(places) != 1 or len(variables_of(places[0])) != 1 or len(flow.out_of(START)) != 1:
        raise Declined("it is not one loop with one counter")
    (at,), (k,) = places, variables_of(places[0])
    rounds = [move for move in flow.out_of(at) if move.target]
    exits = [move for move in flow.out_of(at) if not move.target]
    steps = {sympy.expand(move.update[k] - k) for move in rounds} - {0}
    start = entries[0].update[k]
    if steps not in ({1}, {-1}) or len(exits) != 1 or exits[0].faces or entries[0].faces:
        raise Declined("its counter does not move on by one, to one end")
    step, known = steps.pop(), flow.known(at)
    edges = [g.expr for g in exits[0].region.guards]
    if len(edges) != 1 or edges[0].diff(k) != step:
        raise Declined("its counter does not move on by one, to one end")
    end = sympy.expand(k - step * edges[0] - step)
    inside = known.at_least(step * end, step * k)

    def amounts(move: Transition) -> dict[object, Expr]:
        return {(move.update[k] != k, j): move.reward**j for j in range(ORDER + 1)}

    cell, *others = joined(cells(tabulate(rounds, amounts), inside), inside)
    if others or tidy(cell[False, 0] + cell[True, 0]) != 1:
        raise Declined("its stages do not follow one rule")
    stays, moves = (
        PowerSeries(0, [cell[on, j] / sympy.factorial(j) for j in range(ORDER + 1)], sympy.S.Zero)
        for on in (False, True)
    )
    chance = tidy(cell[True, 0])
    logs = [
        each.times(sign / chance).from_power(1).log_of_one_plus()
        for each, sign in ((moves, 1), (stays, -1))
    ]
    cumulants = tuple(
        tidy((logs[0][j] - logs[1][j]) * sympy.factorial(j)) for j in range(ORDER + 1)
    )
    size = next(iter(setting.symbols.values()))
    earned = (x for move in rounds for x in extremes(move.reward, move) or [size])
    first, last = (start, end)[::step]
    return Stages(
        k, first, last, setting.facts, chance, cumulants, not any(x.has(k, size) for x in earned)
    )
