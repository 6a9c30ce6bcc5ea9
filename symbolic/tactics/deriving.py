"""Proofs of what `derive` finds. A formula that cannot be proved is simply left out."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

from symbolic.formulas.counter import Counter
from symbolic.formulas.effort import Unsupported
from symbolic.formulas.formula import Derivation, Formula
from symbolic.formulas.luck import Luck
from symbolic.kernel import rules
from symbolic.kernel.terms import IllFormed, equal
from symbolic.kernel.work import metered
from symbolic.language.errors import NoAnswer
from symbolic.tactics.arithmetic import arith
from symbolic.tactics.counter_law import Law
from symbolic.tactics.counter_mode import Mode
from symbolic.tactics.counter_sums import Moments
from symbolic.tactics.counters import Counted
from symbolic.tactics.endless import Endless
from symbolic.tactics.luck_formulas import prove_luck
from symbolic.tactics.special import exponent_laws
from symbolic.tactics.steps import Proof
from symbolic.tactics.translate import from_sympy

MOST_WORK = 3_000_000
"""The work allowed for one formula, in the kernel's units. The search is metered too."""


def prove_formulas(derivation: Derivation) -> dict[str, Proof]:
    """For each formula that can be proved, the theorem that states it under its conditions."""
    if isinstance(derivation.structure, Luck):
        return prove_luck(derivation)
    proved: dict[str, Proof] = {}
    with suppress(NoAnswer):
        prover = prover_of(derivation)
        for name in derivation.formulas:
            with suppress(NoAnswer):
                proved[name] = prover(name)
    return proved


def prover_of(derivation: Derivation) -> Callable[[str], Proof]:
    """A function that proves a formula by its name, or raises `NoAnswer` with the reason."""
    if not isinstance(derivation.structure, Counter):
        raise NoAnswer("no tactic")
    with _bounded():
        return _CounterProver(derivation, derivation.structure).prove


@contextmanager
def _bounded() -> Iterator[None]:
    """Within a limit of work. A formula that the kernel cannot state is one it cannot prove."""
    try:
        with metered("the search for this proof", MOST_WORK):
            yield
    except (IllFormed, Unsupported) as error:
        raise NoAnswer(f"the formula is beyond the kernel's terms: {error}") from None


class _CounterProver:
    def __init__(self, derivation: Derivation, counter: Counter) -> None:
        self.formulas = derivation.formulas
        self.mean_name = counter.setting.unused("mean")
        conditions = next(iter(self.formulas.values())).conditions
        self.game = Counted(counter, [rules.assume(from_sympy(each)) for each in conditions])
        self.law, self.moments = Law(self.game), Moments(self.game)
        self.proved: dict[str, Proof] = {}

    def prove(self, name: str) -> Proof:
        if name not in self.proved:
            formula = self.formulas[name]
            with _bounded():
                proof = self._prove(formula)
                self.proved[name] = _under(formula, proof)
        return self.proved[name]

    def _prove(self, formula: Formula) -> Proof:
        expr = formula.expr
        match formula.name:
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
        raise NoAnswer(f"there is no tactic for the {formula.name} of a counter game")

    @cached_property
    def mode(self) -> Mode:
        return Mode(self.law, self.formulas["mode"].expr)

    def _moment(self, power: int, formula: Formula) -> Proof:
        if formula.exceptions:
            raise NoAnswer("the formula has exceptions")
        return self.moments.prove(power, formula.expr, mean=self.mean_name)


def _under(formula: Formula, proof: Proof) -> Proof:
    """The proof, supposing no more than the formula's own conditions."""
    stated = [from_sympy(condition) for condition in formula.conditions]
    for hypothesis in proof.hypotheses:
        if hypothesis not in stated:
            met = arith(hypothesis, *map(rules.assume, stated))
            proof = rules.modus_ponens(rules.discharge(hypothesis, proof), met)
    return proof
