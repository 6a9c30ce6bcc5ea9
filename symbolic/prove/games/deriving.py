"""Proofs of what `derive` finds. A formula that cannot be proved is simply left out."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cached_property, partial

import sympy

from symbolic.core.errors import NoAnswer
from symbolic.core.ir import Choose
from symbolic.core.limits import metered
from symbolic.engine.formula import Derivation, Formula
from symbolic.kernel import rules
from symbolic.kernel.terms import Term, equal, implies
from symbolic.methods.hazard.counter import Counter
from symbolic.methods.luck import Luck
from symbolic.prove.arithmetic.arith import arith, attempt
from symbolic.prove.arithmetic.definitions import atoms
from symbolic.prove.arithmetic.power_laws import exponent_laws
from symbolic.prove.failure import searching
from symbolic.prove.games.chains import Chain
from symbolic.prove.games.counter_law import Law
from symbolic.prove.games.counter_mode import Mode
from symbolic.prove.games.counter_sums import Moments
from symbolic.prove.games.counters import Counted, payoff_of
from symbolic.prove.games.endless import Endless
from symbolic.prove.games.ladders import prove_ladder
from symbolic.prove.games.luck_formulas import prove_luck
from symbolic.prove.logic.steps import Proof, instance
from symbolic.prove.translate import Names, from_sympy

MOST_WORK = 700_000
"""The work allowed for one formula, in the kernel's units. The search is metered too."""
MOST_WORK_IN_ALL = 1_500_000


def prove_formulas(derivation: Derivation) -> dict[str, Proof]:
    """For each formula that can be proved, the theorem that states it under its conditions."""
    if isinstance(derivation.structure, Luck):
        return prove_luck(derivation)
    proved: dict[str, Proof] = {}
    with suppress(NoAnswer), metered("the search for proofs", MOST_WORK_IN_ALL):
        prover = prover_of(derivation)
        for name in sorted(
            derivation.formulas, key=lambda name: not name.startswith(("mean", "var"))
        ):
            with suppress(NoAnswer):
                proved[name] = prover(name)
    return proved


def prove_claim(derivation: Derivation, claim: sympy.Basic) -> Proof:
    """Prove a relation in `mean`, `variance`, `pmf` and `cdf`, or raise `NoAnswer`.

    A symbol that is no parameter ranges over the payoffs that have a chance.
    """
    with metered("the search for a proof", MOST_WORK_IN_ALL):
        prover, payoff = prover_of(derivation), payoff_of(derivation.setting)
        names: Names = {
            "mean": payoff.mean,
            "variance": payoff.variance,
            "pmf": payoff.pmf,
            "cdf": payoff.cdf,
        }
        own = {name: from_sympy(symbol) for name, symbol in derivation.setting.symbols.items()}
        with _bounded():
            goal = from_sympy(claim, {**names, **own})
        ranging = sorted(goal.free - set(own.values()), key=str)
        goal = implies(*(payoff.pmf(each) > 0 for each in ranging), goal)
        conditions = next(iter(derivation.formulas.values())).conditions
        known = [rules.assume(from_sympy(each)) for each in conditions]
        for name, values in _relevant(goal, derivation):
            with suppress(NoAnswer):
                known.append(instance(prover(name), values))
                with _bounded():
                    laws = exponent_laws(goal, *(fact.conclusion for fact in known))
                    if proof := attempt(goal, *known, *laws):
                        return proof
        with _bounded():
            return arith(goal, *known)


def _relevant(goal: Term, derivation: Derivation) -> Iterator[tuple[str, dict[Term, Term]]]:
    """The formulas for the goal's quantities, the simplest first, and where to use them."""
    x, found = from_sympy(derivation.setting.argument), [a for a in atoms(goal) if a.op == "game"]
    quantities = {atom.data.quantity for atom in found}
    wanted = [
        (a.data.quantity, {x: a.args[-1]}) for a in found if a.data.quantity in ("pmf", "cdf")
    ]
    wanted += [("variance_by_mean", {})] * ("variance" in quantities)
    wanted += [("mean", {})] * ("value" in quantities)
    wanted += [("variance", {})] * ("variance" in quantities)
    return (pair for pair in wanted if pair[0] in derivation.formulas)


def prover_of(derivation: Derivation) -> Callable[[str], Proof]:
    """A function that proves a formula by its name, or raises `NoAnswer` with the reason."""
    if not isinstance(derivation.structure, Counter):
        return partial(_by_drift, derivation)
    with _bounded():
        return _CounterProver(derivation, derivation.structure.simplest()).prove


def _by_drift(derivation: Derivation, name: str) -> Proof:
    formula = derivation.formulas[name]
    if name != "mean" or formula.exceptions:
        raise NoAnswer(f"there is no tactic for the {name} of such a game")
    setting = derivation.setting
    if any(isinstance(here, Choose) for here in setting.program.code):
        raise NoAnswer("there is no tactic for the formula of a game with such choices")
    with _bounded():
        game, expr = payoff_of(setting).mean, from_sympy(formula.expr)
        given = [rules.assume(from_sympy(each)) for each in formula.conditions]
        with suppress(NoAnswer):
            return prove_ladder(game, expr, given)
        witness = {from_sympy(s): Fraction(v.p, v.q) for s, v in setting.witness.items()}
        return Chain(game, witness, given).prove(expr)


@contextmanager
def _bounded() -> Iterator[None]:
    """The search for one proof, within its allowances."""
    with searching(), metered("the search for this proof", MOST_WORK):
        yield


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
