"""The law of a counter game whose mean is infinite, which the solvers therefore turn away."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction

import sympy

from symbolic.algebra.bounds import Amount
from symbolic.core.errors import NoAnswer
from symbolic.core.ir import Program, Value
from symbolic.engine.solved import Infinite, Law, Solved
from symbolic.engine.witnesses import Survival
from symbolic.equations.values import lowered
from symbolic.methods.formulas import derive_formulas
from symbolic.methods.reference import evaluate
from symbolic.model.machine import State

MOST_ROUNDS = 4096


class Boundless(Solved):
    """Its pmf and cdf are those that `derive` finds. They exist only for a monotone payoff."""

    method = "The law is that of a counter game, in closed form."

    def __init__(self, program: Program, values: Mapping[str, Value], reason: Infinite) -> None:
        try:
            derivation = derive_formulas(program, values)
        except NoAnswer:
            raise reason from None
        if not isinstance(derivation.witness, Survival) or "pmf" not in derivation.facts:
            raise reason
        self.counter, self.formulas, self.reason = derivation.witness, derivation.facts, reason

    @property
    def value(self) -> Amount:  # type: ignore[override]
        raise self.reason

    def variance(self) -> Amount:
        raise self.reason

    def strategy(self) -> None:
        return None

    def best(self, state: State) -> tuple[Value, ...]:
        return ()

    def law(self, most: int) -> Law:
        counter, playing = self.counter, Fraction(1)
        chances = []
        for at in range(1, min(most, MOST_ROUNDS) + 1):
            point = {counter.round: sympy.S(at)}
            payoff, chance = (lowered(evaluate(f, point)) for f in (counter.payoff, counter.hazard))
            chances.append((Fraction(payoff), playing * chance))
            playing *= 1 - chance
        return Law(tuple(sorted(pair for pair in chances if pair[1])), playing)

    def at(self, x: Fraction) -> tuple[Amount, Amount]:
        point = {self.counter.setting.argument: sympy.S(x)}
        pmf, cdf = (lowered(evaluate(self.formulas[key].value, point)) for key in ("pmf", "cdf"))
        return Fraction(pmf), Fraction(cdf)
