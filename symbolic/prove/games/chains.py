"""The mean of a game without choices that has a few states, however its chances depend on symbols.

The kernel's `drift_mean` is applied to unknowns: each state's mean V and mean number of rounds T,
and one K above every 1 + |V| + |reward|, so that K·T is a weight. What it needs of them is the
linear system, whose solution is put in last.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

import sympy

from symbolic.core.errors import NoAnswer
from symbolic.kernel import games, rules
from symbolic.kernel.games.expressions import size_of
from symbolic.kernel.games.plays import variables_at
from symbolic.kernel.games.rounds import End, Go, Round, mean, round_at
from symbolic.kernel.terms import (
    INTEGER,
    REAL,
    ZERO,
    Term,
    add,
    all_of,
    any_of,
    equal,
    fun,
    if_else,
    implies,
    make,
    real,
    substitute,
    term,
    variable,
)
from symbolic.prove.arithmetic.arith import arith, linear
from symbolic.prove.arithmetic.signs import by_factors, product_of, signs_of_denominators
from symbolic.prove.games.cases import heads_after
from symbolic.prove.games.rounds import holds, settle
from symbolic.prove.logic.steps import Proof, discharged, guards, instance
from symbolic.prove.sums.closed_sums import right_side, simplified
from symbolic.prove.translate import from_sympy, to_sympy

MOST_STATES = 12
State = tuple[int, tuple[Fraction, ...]]
START: State = (0, ())
_CAP = real("cap#")


def paid(leaf: Go | End) -> Term:
    return leaf.reward if isinstance(leaf, Go) else leaf.payoff


def paid_size(leaf: Go | End) -> Term:
    return size_of(paid(leaf))


def average(tree: Round, leaf: Callable[[Go | End], Term], facts: Sequence[Proof]) -> Term:
    """The mean over a round, in closed form."""
    return right_side(simplified(right_side(settle(mean(tree, leaf), *facts)), *facts))


class Chain:
    """The states are those that play reaches when the symbols have the values in `witness`."""

    def __init__(
        self, game: Term, witness: Mapping[Term, Fraction], given: Sequence[Proof]
    ) -> None:
        self.game, self.given, self.play = game, given, games.Play.of(game)
        self.rounds: dict[State, Round] = {}
        self.targets: dict[State, list[State]] = {}
        larger = {name: value + (name.sort is INTEGER) for name, value in witness.items()}
        states = [START]
        for state in states:
            tree = self.rounds[state] = round_at(self.play, state[0], list(map(term, state[1])))
            self.targets[state] = list(dict.fromkeys(heads_after(tree, dict(witness))))
            states += [target for target in self.targets[state] if target not in states]
            if not set(heads_after(tree, larger)) <= set(self.targets[state]):
                raise NoAnswer("the game has more states as its symbols grow")
            if len(states) > MOST_STATES:
                raise NoAnswer(f"the game has more than {MOST_STATES} states")
        self.means = {state: real(f"mean#{i}") for i, state in enumerate(states)}
        self.times = {state: real(f"time#{i}") for i, state in enumerate(states)}
        self.needs = {state: self._needs(state) for state in states}

    def prove(self, formula: Term) -> Proof:
        """`game = formula`."""
        points = dict.fromkeys(point for point, _ in self.rounds)
        claims = [self._claim(point) for point in points]
        law = games.drift_mean(self.game, tuple(claims))
        *obligations, start = guards(law.conclusion)[0]
        met = [self._meet(each, claims[i // 3], i % 3) for i, each in enumerate(obligations)]
        general = rules.modus_ponens(law, *met, holds(start))
        values = {**self._solution(0, self.means), **self._solution(1, self.times)}
        known = [*self.given, *signs_of_denominators(add(formula, *values.values()), *self.given)]
        proof = instance(self._capped(general), values)
        for need in guards(proof.conclusion)[0]:
            solves = arith(need, *known) if need.op == "=" else by_factors(need, *self.given)
            proof = rules.modus_ponens(proof, solves)
        return arith(equal(self.game, formula), proof, *known)

    def _needs(self, state: State) -> list[Term]:
        """The equations for V and for T, the sign of T, and the bound that K must exceed."""
        tree, own = self.rounds[state], (self.means[state], self.times[state])
        chances = {t: average(tree, _arrival(t), self.given) for t in self.targets[state]}
        means, times = (
            [chance * table[target] for target, chance in chances.items()]
            for table in (self.means, self.times)
        )
        return [
            equal(own[0], add(average(tree, paid, self.given), *means)),
            equal(own[1], add(1, *times)),
            own[1] >= 0,
            add(1, size_of(own[0]), average(tree, paid_size, self.given)) <= _CAP,
        ]

    def _claim(self, point: int) -> games.Attained:
        states = [state for state in self.rounds if state[0] == point]
        variables = tuple(
            variable(f"state#{point}#{i}", INTEGER if _whole(states, i) else REAL)
            for i in range(len(variables_at(self.play.program, point)))
        )
        tests = [all_of(*map(equal, values, variables)) for _, values in states]
        worth, time = (
            _table(tests, [each[s] for s in states]) for each in (self.means, self.times)
        )
        return games.Attained(point, variables, any_of(*tests), worth, _CAP * time)

    def _meet(self, obligation: Term, claim: games.Attained, kind: int) -> Proof:
        """An obligation about all the states of a point, proved for one after another."""
        for name in claim.variables:
            obligation = obligation.args[0](name)
        states = (state for state in self.rounds if state[0] == claim.point)
        cases = (
            self._meet_at(state, obligation.args[1], claim.variables, kind) for state in states
        )
        proof = rules.tautology(obligation, *cases)
        for name in reversed(claim.variables):
            proof = rules.generalise(name, proof)
        return proof

    def _meet_at(self, state: State, goal: Term, variables: Sequence[Term], kind: int) -> Proof:
        values = dict(zip(variables, map(term, state[1]), strict=True))
        proof = self._holds(substitute(goal, values), self.needs[state], kind)
        equations = [equal(value, name) for name, value in values.items()]
        for name, equation in zip(variables, equations, strict=True):
            del values[name]
            proof = rules.rewrite(
                rules.assume(equation), fun(name, substitute(goal, values)), proof
            )
        return rules.tautology(implies(all_of(*equations), goal), discharged(proof, equations))

    def _holds(self, goal: Term, needs: Sequence[Term], kind: int) -> Proof:
        """By kind: that play keeps to the states, that V is right, or that K·T is a weight."""
        if kind == 0:
            return holds(goal, *self.given)
        means, times, signed, capped = map(rules.assume, needs)
        weighed = product_of(rules.assume(_CAP >= 0), signed)
        proofs = []
        for part in goal.args if kind == 2 else [goal]:
            sides = [settle(side, *self.given) for side in part.args]
            known = [means] if kind == 1 else [times, capped, weighed]
            simple = make(part.op, *(side.conclusion.args[1] for side in sides))
            proofs.append(linear(part, arith(simple, *known, *self.given), *sides))
        return rules.tautology(goal, *proofs)

    def _capped(self, general: Proof) -> Proof:
        """With the sum of all the bounds for K."""
        bounds = [needs[3].args[0] for needs in self.needs.values()]
        signed = [arith(bound >= 0, *self.given, degree=3) for bound in bounds]
        proof = instance(general, {_CAP: add(*bounds)})
        return rules.modus_ponens(proof, *(linear(g, *signed) for g in guards(proof.conclusion)[0]))

    def _solution(self, place: int, unknowns: Mapping[State, Term]) -> dict[Term, Term]:
        sides = (needs[place].args for needs in self.needs.values())
        system = [to_sympy(left - right) for left, right in sides]
        names = {each.data[0]: each for each in self.game.free}
        for row in sympy.linsolve(system, list(map(to_sympy, unknowns.values()))):
            found = (from_sympy(sympy.factor(value), names) for value in row)
            return dict(zip(unknowns.values(), found, strict=True))
        raise NoAnswer("the game may never end")


def _arrival(target: State) -> Callable[[Go | End], Term]:
    def leaf(node: Go | End) -> Term:
        if isinstance(node, End) or node.point != target[0]:
            return ZERO
        return if_else(all_of(*map(equal, node.values, target[1])), 1, 0)

    return leaf


def _whole(states: Sequence[State], place: int) -> bool:
    return all(values[place].denominator == 1 for _, values in states)


def _table(tests: Sequence[Term], values: Sequence[Term]) -> Term:
    """The value whose test holds, given that one does."""
    table = values[-1]
    for test, value in zip(tests[-2::-1], values[-2::-1], strict=True):
        table = if_else(test, value, table)
    return table
