"""Prove the formulas that `derive` finds for a game of pushing your luck."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import cast

import sympy

from symbolic.core.errors import NoAnswer
from symbolic.engine.facts import Fact
from symbolic.engine.translate import from_sympy
from symbolic.kernel import rules
from symbolic.kernel.terms import Like, Term, implies
from symbolic.methods import luck as recognised
from symbolic.methods.tail.attempt import attempt as solve_tail
from symbolic.prove.arithmetic.arith import arith, attempt
from symbolic.prove.games.luck import DEGREE, Luck
from symbolic.prove.games.solving import numeric_arguments, prove_solved
from symbolic.prove.logic.steps import Proof, discharged


def prover(game: Term, facts: Mapping[str, Fact]) -> Callable[[Fact], Proof]:
    return LuckProver(game, cast(recognised.Luck, next(iter(facts.values())).witness)).prove


class LuckProver:
    """Proves one game's formulas. Those with the same conditions share their lemmas."""

    def __init__(self, game: Term, structure: recognised.Luck) -> None:
        self.game, self.structure = game, structure
        self.games: dict[tuple[sympy.Basic, ...], Luck] = {}

    def prove(self, formula: Fact) -> Proof:
        """The theorem, or `NoAnswer` with the goal that is left."""
        if formula.quantity == "mean":
            return _mean(self.game, self.structure, formula)
        if formula.quantity not in _TACTICS:
            raise NoAnswer(f"there is no tactic for the {formula.quantity} of such a game")
        if formula.where not in self.games:
            self.games[formula.where] = _luck(self.structure, formula.where)
        luck = self.games[formula.where]
        proof = _TACTICS[formula.quantity](luck, self.structure, from_sympy(formula.value))
        supposed = (fact.conclusion for fact in luck.facts)
        return discharged(proof, (each for each in supposed if each in proof.hypotheses))


def _luck(structure: recognised.Luck, conditions: Iterable[sympy.Basic]) -> Luck:
    """The game, under the conditions and at a total at which the choice can be offered."""
    setting, total = structure.setting, from_sympy(structure.total)
    arguments: dict[str, Like] = {**numeric_arguments(setting.program, setting.values)}
    arguments.update((name, from_sympy(symbol)) for name, symbol in setting.symbols.items())
    facts = [rules.assume(from_sympy(condition)) for condition in conditions]
    for least in (structure.minimum, (structure.start or 0) if structure.rising else None):
        offered = None if least is None else total >= from_sympy(sympy.S(least))
        if offered is not None and attempt(offered, *facts) is None:
            facts.append(rules.assume(offered))
    state = {
        name: Fraction(value.p, value.q) if isinstance(value, sympy.Rational) else value
        for name, value in structure.state.items()
        if name != structure.total.name
    }
    return Luck(setting.program, arguments, total, structure.stop, facts, structure.rising, state)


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


def _mean(game: Term, structure: recognised.Luck, formula: Fact) -> Proof:
    program, values = structure.setting.program, structure.setting.values
    solved = None if structure.setting.symbols else solve_tail(program, values, None)
    if solved is None or not isinstance(solved.value, Fraction) or formula.value != solved.value:
        raise NoAnswer("the value is proved only as the number that the solver finds")
    return prove_solved(game, solved)


_TACTICS: dict[str, Callable[[Luck, recognised.Luck, Term], Proof]] = {
    "step": lambda luck, _, formula: luck.step_is(formula),
    "gain": lambda luck, found, formula: luck.gain_is(formula, from_sympy(found.payoff)),
    "threshold": _threshold,
    "random_value": lambda luck, _, formula: luck.random_value_is(formula),
}
