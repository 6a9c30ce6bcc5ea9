"""The tactic for `stopping_law`: the law of a game whose rounds each end it or go on."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import cast

from symbolic.core.errors import NoAnswer
from symbolic.engine.facts import Fact
from symbolic.engine.translate import from_sympy
from symbolic.kernel import rules
from symbolic.kernel.terms import Term, equal
from symbolic.methods.hazard.counter import Counter
from symbolic.prove.arithmetic.arith import arith
from symbolic.prove.arithmetic.power_laws import exponent_laws
from symbolic.prove.games.counter_law import Law
from symbolic.prove.games.counter_mode import Mode
from symbolic.prove.games.counter_sums import Moments
from symbolic.prove.games.counters import Counted
from symbolic.prove.games.endless import Endless
from symbolic.prove.logic.steps import Proof


def prover(_: Term, facts: Mapping[str, Fact]) -> Callable[[Fact], Proof]:
    counter = cast(Counter, next(iter(facts.values())).witness)
    proofs = _CounterProver(facts, counter.simplest())
    return lambda fact: proofs.prove(fact.quantity)


class _CounterProver:
    def __init__(self, facts: Mapping[str, Fact], counter: Counter) -> None:
        self.formulas = facts
        self.mean_name = counter.setting.unused("mean")
        conditions = next(iter(self.formulas.values())).where
        self.game = Counted(counter, [rules.assume(from_sympy(each)) for each in conditions])
        self.law, self.moments = Law(self.game), Moments(self.game)
        self.proved: dict[str, Proof] = {}

    def prove(self, name: str) -> Proof:
        if name not in self.proved:
            formula = self.formulas[name]
            self.proved[name] = _under(formula, self._prove(formula))
        return self.proved[name]

    def _prove(self, formula: Fact) -> Proof:
        expr = formula.value
        match formula.quantity:
            case "pmf":
                return self.law.pmf(expr)
            case "cdf":
                return self.law.cdf(expr)
            case "pmf_product" | "pmf_factorial":
                return self.law.form(expr)
            case "pmf_ratio":
                return self.law.ratio(expr)
            case "mode":
                return self.mode.prove()
            case "two_modes":
                return self.mode.prove_tie(expr)
            case "mean_sum" if isinstance(self.game.rounds, Endless) and not formula.exceptions:
                return self.moments.series(self.game.rounds, expr)
            case "mean" | "mean_sum":
                return self._moment(1, formula)
            case "variance" if "variance_by_mean" in self.formulas and not formula.exceptions:
                goal = equal(self.game.payoff.variance, from_sympy(expr))
                known = [self.prove("mean"), self.prove("variance_by_mean"), *self.game.given]
                return arith(goal, *known, *exponent_laws(goal, known[0].conclusion))
            case "variance" | "variance_by_mean":
                return self._moment(2, formula)
        raise NoAnswer(f"there is no tactic for the {formula.quantity} of a counter game")

    @cached_property
    def mode(self) -> Mode:
        return Mode(self.law, self.formulas["mode"].value)

    def _moment(self, power: int, formula: Fact) -> Proof:
        if formula.exceptions:
            raise NoAnswer("the formula has exceptions")
        return self.moments.prove(power, formula.value, mean=self.mean_name)


def _under(formula: Fact, proof: Proof) -> Proof:
    """The proof, supposing no more than the formula's own conditions."""
    stated = [from_sympy(condition) for condition in formula.where]
    for hypothesis in proof.hypotheses:
        if hypothesis not in stated:
            met = arith(hypothesis, *map(rules.assume, stated))
            proof = rules.modus_ponens(rules.discharge(hypothesis, proof), met)
    return proof
