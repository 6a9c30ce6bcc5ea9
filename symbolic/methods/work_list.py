"""The mean of a game that works through a list, from the mean that one number of it earns."""

import sympy

from symbolic.algebra.rational_functions import gathered, replaced
from symbolic.algebra.renewal import with_sums
from symbolic.algebra.summation import aligned
from symbolic.core.errors import Declined
from symbolic.engine.facts import Answer
from symbolic.engine.working import MEAN, chain
from symbolic.equations.flow import Flow
from symbolic.equations.ranks import descent
from symbolic.equations.system import START
from symbolic.equations.work_list import ITEM
from symbolic.methods.moments import fact_of
from symbolic.methods.templates.guessed import Guessing
from symbolic.methods.templates.moments import Moments
from symbolic.methods.templates.validity import vanishing

METHOD = "Each number on the list earns on its own. Its equation was solved, and substituted."


def _short(value: sympy.Expr) -> sympy.Expr:
    return gathered(aligned(value))


def solve(reading: Flow) -> Answer:
    flow = reading.fork()
    if (ending := descent(flow)) is None:
        raise Declined("the numbers on the list may not fall")
    moments = Moments(flow, Guessing)
    moments.reach(1)
    for factor in vanishing(moments, ending):
        flow.setting.assume_sign(factor)
    table, setting = moments.written(), flow.plain_setting()
    x = setting.index("x", "y")
    ((*others, last),) = (pieces for at, pieces in table.items() if at != START)
    cases = [(_short(p[1]), sympy.And(*(g.relation() for g in p.region.guards))) for p in others]
    each, value = (
        with_sums(replaced(part, {ITEM: x, **flow.stand_ins}), setting.unused)
        for part in (
            sympy.Piecewise(*cases, (_short(last[1]), True)),
            _short(table[START][0][1]),
        )
    )
    own = sympy.Function(setting.unused("V", "W"))(x)
    lead = (
        f"Let {own} be the mean that a number {x} on the list earns, with all that it adds to the"
        " list. Those are smaller, so the equation of one round has only one solution."
    )
    working = [
        chain(lead, own, (each, "as substitution shows")),
        chain("So", MEAN(setting.payoff), (value, "summing over the first list")),
    ]
    return Answer.of(setting, METHOD, [fact_of("mean", value, setting.conditions, None, working)])
