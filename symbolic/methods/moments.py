"""What the moments of the payoff give, as facts, with the working of a solution by substitution."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from math import comb

import sympy
from sympy import Basic, Expr

from symbolic.algebra.rational_functions import replaced
from symbolic.algebra.renewal import with_sums
from symbolic.engine.facts import Fact
from symbolic.engine.orders import name_of, order_of
from symbolic.engine.witnesses import Martingale
from symbolic.engine.working import MEAN, VARIANCE, Chain, chain
from symbolic.equations.assumptions import Setting
from symbolic.equations.flow import variables_of
from symbolic.equations.system import START, described, user_name
from symbolic.equations.transitions import State

MOST_SHOWN = 8
_MEANINGS = {"mean": "the mean payoff", "variance": "the payoff's variance"}
_ENDINGS = {
    "descent": "Every round lowers a rank, so there are finitely many plays.",
    "finiteness": "The states are finitely many, and the game can end from each.",
    "drift": "A rank falls on average, by bounded steps, and the solution grows like a polynomial.",
}


def quantities(moments: Mapping[int, Expr], order: int) -> dict[str, Expr]:
    """Those that are new at this order, from the raw moments."""
    if order == 2:
        return {"variance": moments[2] - moments[1] ** 2}
    return {name_of(order): moments[order]}


def from_lower_cumulants(moments: Mapping[Hashable, Expr], order: int) -> Expr:
    """The moment of this order, less the cumulant of the same order."""
    terms = (
        comb(order - 1, j - 1)
        * (moments[j] - from_lower_cumulants(moments, j))
        * moments[order - j]
        for j in range(1, order)
    )
    return sympy.Add(*terms)


def fact_of(
    quantity: str,
    value: Expr,
    where: tuple[Basic, ...],
    witness: object = None,
    working: Sequence[Chain] = (),
    exceptions: Mapping[Basic, Expr] | None = None,
) -> Fact:
    order = order_of(quantity)
    meaning = _MEANINGS.get(quantity) or (
        f"the mean of the payoff to the power {order}" if order else "the generating function"
    )
    cases = tuple((exceptions or {}).items())
    return Fact(quantity, value, where, meaning, tuple(working), exceptions=cases, witness=witness)


def subject(quantity: str, setting: Setting) -> Expr:
    """The quantity as the working names it."""
    payoff, order = setting.payoff, order_of(quantity)
    if quantity == "variance":
        return VARIANCE(payoff)
    return MEAN(payoff**order if order else setting.mark**payoff)


def told(witness: Martingale, order: int) -> list[Chain]:
    """The solution at the first few locations, and why it is the moment."""
    flow, setting = witness.flow, witness.flow.setting
    what = {0: f"mean of {setting.mark} to the power", 1: "mean", 2: "mean square"}
    places = [at for at in witness.table if at != START]
    chains = []
    for place, at in enumerate(places[:MOST_SHOWN], 1):
        names = dict(_letters(at, setting))
        letter = setting.unused(*{0: "FH", 1: "VW"}.get(order, "QR"))
        function = sympy.Function(letter + f"_{place}" * (len(places) > 1))(*names.values())
        lead = (
            f"Let {function} be the {what.get(order, f'moment of order {order}')} of what is still "
            f"to be earned {described(setting.program, at)}."
        )
        *others, last = witness.table[at]
        cases = [(p[order], sympy.And(*(g.relation() for g in p.region.guards))) for p in others]
        value = replaced(sympy.Piecewise(*cases, (last[order], True)), {**names, **flow.stand_ins})
        value = with_sums(value, setting.unused)
        chains.append(chain(lead, function, (value, "which solves the equation of one round")))
    start = with_sums(replaced(witness.table[START][0][order], flow.stand_ins), setting.unused)
    lead = f"{_ENDINGS[witness.ending.reason]} So the solution is the one that we want, and"
    return [*chains, chain(lead, subject(name_of(order), setting), (start, "where play starts"))]


def _letters(location: State, setting: Setting) -> Iterator[tuple[Expr, Expr]]:
    """A variable with no name of its own, or with that of a parameter, gets a letter."""
    taken = {*setting.values, *map(user_name, variables_of(location))}
    spare = (letter for letter in "ijlmuvwxy" if letter not in taken)
    for symbol in variables_of(location):
        name = user_name(symbol)
        own = symbol.name == f"{name}#now" and name != "_" and name not in setting.values
        yield symbol, sympy.Symbol(name if own else next(spare, f"{name}_"))
