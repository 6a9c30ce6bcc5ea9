"""Prove the formulas that `derive` finds for a game of pushing your luck."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

import sympy

from symbolic.formulas import luck as recognised
from symbolic.formulas.formula import Derivation, Formula
from symbolic.kernel import rules
from symbolic.kernel.terms import Term, equal, implies
from symbolic.language.errors import NoAnswer
from symbolic.solvers import unbounded
from symbolic.tactics.arithmetic import arith, attempt
from symbolic.tactics.luck import DEGREE, Luck
from symbolic.tactics.solving import numeric_arguments, prove_solved
from symbolic.tactics.steps import Proof, discharged
from symbolic.tactics.translate import from_sympy


def prove_luck(derivation: Derivation) -> dict[str, Proof]:
    """A theorem for each formula that can be proved, under that formula's own conditions."""
    structure, proved = derivation.structure, {}
    if isinstance(structure, recognised.Luck):
        for name, formula in derivation.formulas.items():
            with suppress(NoAnswer):
                proved[name] = prove_luck_formula(structure, formula)
    return proved


def prove_luck_formula(structure: recognised.Luck, formula: Formula) -> Proof:
    if formula.name == "mean":
        return _mean(structure, formula)
    if formula.name not in _TACTICS:
        raise NoAnswer(f"there is no tactic for the {formula.name} of such a game")
    setting, total = structure.setting, from_sympy(structure.total)
    symbols = {name: from_sympy(symbol) for name, symbol in setting.symbols.items()}
    arguments = {**numeric_arguments(setting.program, setting.values), **symbols}
    conditions = [from_sympy(condition) for condition in formula.conditions]
    facts = [rules.assume(condition) for condition in conditions]
    for least in (structure.minimum, (structure.start or 0) if structure.rising else None):
        offered = None if least is None else total >= from_sympy(sympy.S(least))
        if offered is not None and attempt(offered, *facts) is None:
            facts.append(rules.assume(offered))
    luck = Luck(setting.program, arguments, total, structure.stop, facts, structure.rising)
    proof = _TACTICS[formula.name](luck, structure, from_sympy(formula.expr))
    return discharged(proof, (f.conclusion for f in facts if f.conclusion in proof.hypotheses))


def _gain(luck: Luck, structure: recognised.Luck, formula: Term) -> Proof:
    payoff = from_sympy(structure.payoff)
    pays = arith(equal(luck.payoff, payoff), *luck.facts)
    step = luck.step_is(from_sympy(structure.step))
    return arith(equal(luck.one_more - payoff, formula), step, pays, *luck.facts)


def _threshold(luck: Luck, structure: recognised.Luck, formula: Term) -> Proof:
    """The choice is offered at the threshold, and from there on, and only then, to stop is best."""
    if not structure.rising:
        raise NoAnswer("the total can fall")
    optimal = luck.stopping_is_optimal(formula)
    if structure.least is None:
        return optimal
    general = [fact for fact in luck.facts if luck.total not in fact.conclusion.free]
    offered = arith(from_sympy(sympy.S(structure.least)) <= formula, *general, degree=DEGREE)
    ranges = [fact.conclusion for fact in luck.facts if fact not in general]
    goal = offered.conclusion & implies(*ranges, optimal.conclusion)
    return rules.tautology(goal, offered, discharged(optimal, ranges))


def _mean(structure: recognised.Luck, formula: Formula) -> Proof:
    program, values = structure.setting.program, structure.setting.values
    solved = None if structure.setting.symbols else unbounded.attempt(program, values, None)
    if solved is None or not isinstance(solved.value, Fraction) or formula.expr != solved.value:
        raise NoAnswer("the value is proved only as the number that the solver finds")
    return prove_solved(program, values, solved)


_TACTICS: dict[str, Callable[[Luck, recognised.Luck, Term], Proof]] = {
    "step": lambda luck, _, formula: luck.step_is(formula),
    "gain": _gain,
    "threshold": _threshold,
    "random_value": lambda luck, _, formula: luck.random_value_is(formula),
}
