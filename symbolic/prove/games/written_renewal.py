"""The written proofs in which a value is a renewal sum."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

import sympy
from sympy.core.function import AppliedUndef

from symbolic.algebra.rational_functions import gathered
from symbolic.algebra.renewal import Visits
from symbolic.engine.witnesses import Surplus
from symbolic.kernel.terms import Term, subterms
from symbolic.prove.arithmetic.definitions import is_total
from symbolic.prove.games import principles
from symbolic.prove.games.written_formulas import Formula, as_formula
from symbolic.prove.outline import Lines, Part, say
from symbolic.prove.sums.renewal_sums import read
from symbolic.prove.sums.running_totals import depth


def _named(times: int, power: int, place: int = 0) -> Formula:
    return sympy.Function("h" + "'" * place + f"_{times}" + f",{power}" * (power > 1))


def _denominator(terms: Iterable[tuple[Formula, Formula]], place: int = 0) -> Iterator[Part]:
    w = sympy.Symbol("w")
    whole = sympy.Add(1, *(-factor * w**stride for factor, stride in terms), evaluate=False)
    yield say("Let {} be the renewal sums of {}, for", "$h" + "'" * place + "$", principles.RENEWAL)
    yield from (Lines([(sympy.Function("D")(w), "=", whole)]), say("."))


class Sums:
    """The notation for the running totals in some formulas."""

    def __init__(self, formulas: Iterable[Term]) -> None:
        found = subterms(*formulas, enter=lambda part: not is_total(part))
        self.series = list(dict.fromkeys(read(part)[0] for part in found if is_total(part)))

    def introduced(self) -> Iterator[Part]:
        for place, series in enumerate(self.series):
            yield from _denominator(
                ((as_formula(a), as_formula(e)) for a, e in series.terms), place
            )

    def special(self, part: Term) -> Formula:
        if not (self.series and is_total(part)):
            return None
        series, power = read(part)
        return _named(depth(part), power, self.series.index(series))(as_formula(part.args[2]))

    def shortened(self, whole: Formula) -> Formula:
        """The difference of two neighbouring totals is one term."""
        if not self.series:
            return whole
        if isinstance(whole, sympy.Piecewise):
            return sympy.Piecewise(*((self.shortened(x), test) for x, test in whole.args))
        firsts = [x for x in whole.atoms(AppliedUndef) if "_1" in x.name]
        changes = {
            x: y - sympy.Function(x.name.replace("_1", "_0", 1))(*y.args)
            for x in firsts
            for y in firsts
            if x.name == y.name and sympy.expand(y.args[0] - x.args[0]) == 1
        }
        return gathered(whole.xreplace(changes)) if changes else whole


def by_surplus(witness: Surplus, sign: int, taken: Collection[Term]) -> Iterator[Part]:
    used = {*(name.data[0] for name in taken), witness.at.total.name}
    limit, j = (_spare(wishes, used) for wishes in ("LNZ", "jik"))
    t, steps, look = witness.at.total, witness.steps, witness.look
    scale, terms = steps.denominator()
    surplus, gain = sympy.Function("W"), sympy.Function("g")
    formula = witness.surplus.replace(
        lambda x: isinstance(x, Visits), lambda x: scale * _named(x.order - 1, 1)(x.total)
    )
    window = steps.chance * sympy.Sum(surplus(t + j), (j, steps.low, steps.high))
    better, worse = ("\\ge", "\\le")[::sign]
    yield from _denominator(terms)
    yield say(
        "Let the player stop from {} on, and write {} for the gain of one more roll. Put",
        limit,
        gain(t),
    )
    yield Lines(
        [
            (limit, "=", witness.threshold),
            (gain(t), "=", look.gain),
            (surplus(t), "=", gathered(formula.xreplace({witness.limit: limit}))),
        ]
    )
    yield say(
        ". Then {} is 0 for {}. For {}, the recurrence of $h$ gives",
        surplus(t),
        t >= limit,
        t < limit,
    )
    yield from (Lines([(surplus(t), "=", gain(t) + window)]), say("."))
    yield say(
        "So, if the player rolls just while {}, then {} solves the equation of the mean at a"
        " choice. The totals below that limit are finitely many, and a roll may end the game."
        " Hence a large constant, added to the size of $V$ and of a round's reward,"
        " is a Lyapunov function, and by {} the strategy earns $V$.",
        t < limit,
        sympy.Eq(sympy.Function("V")(t), look.payoff + surplus(t), evaluate=False),
        principles.MEAN,
    )
    yield say(
        f"If the choice is offered below the limit, then $g {better} 0$ at every total below"
        f" it. So $W {better} 0$, by induction downwards, and stopping is no better than rolling."
        f" From the limit on, $g {worse} 0$ and $W = 0$, so rolling is no better than stopping."
        " Thus $V$ satisfies Bellman's equation. What the player can gain is at most the payoff and"
        " a constant, on average, so by {} no strategy does better. The formula is $V$ at {}.",
        principles.CAP,
        sympy.Eq(t, witness.first, evaluate=False),
    )


def _spare(wishes: Sequence[str], used: Collection[str]) -> Formula:
    return sympy.Symbol(next((x for x in wishes if x not in used), f"{wishes[0]}_0"))
