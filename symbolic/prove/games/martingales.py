"""The tactic for the rules with ranks: a table that solves the equations gives the moments."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial, reduce
from math import comb
from typing import cast

from symbolic.core.errors import Declined
from symbolic.engine.facts import Fact
from symbolic.engine.orders import order_of
from symbolic.engine.witnesses import Martingale
from symbolic.equations.ranks import bounds_of, change_of
from symbolic.kernel import games, rules
from symbolic.kernel.terms import (
    FALSE,
    INTEGER,
    ONE,
    Term,
    all_of,
    equal,
    fun,
    implies,
    real,
    term,
)
from symbolic.prove.arithmetic.arith import arith, attempt, linear
from symbolic.prove.arithmetic.power_identities import identity, lowest_terms
from symbolic.prove.failure import Unproved
from symbolic.prove.games.best_values import best_value
from symbolic.prove.games.growth import CAP, CLOCK, TWO, capped
from symbolic.prove.games.locations import Location
from symbolic.prove.games.obligations import Game, Group, Obligations, by_arithmetic, for_all
from symbolic.prove.games.rounds import holds, refuted, settle
from symbolic.prove.games.written import written
from symbolic.prove.logic.schemas import Schema
from symbolic.prove.logic.steps import Proof, discharged, rewritten, symmetry
from symbolic.prove.outline import Break, Part, explain, outline_of, say

_X, _C, TALLY = real("x"), real("c"), real("tally#")
_SINKS = Schema((_X, _C), implies(_X < 0, -1 / _X <= _C, _C * _X <= -1))


def prover(game: Term, _: Mapping[str, Fact]) -> Callable[[Fact], Proof]:
    return partial(_by_cases, Game(game))


def _by_cases(game: Game, fact: Fact) -> Proof:
    """Each exception has a witness of its own, and supposes that the earlier ones do not apply."""
    witness, (given, goal) = cast(Martingale, fact.witness), fact.statement(game.term)
    formula = goal.args[1]
    earlier: list[Term] = []
    passed: list[Proof] = []
    cases = []
    outline: list[Part] = []

    def case(table: Martingale, value: Term, supposed: list[Term], *chosen: Proof) -> Proof:
        known = [*given, *supposed]
        if game.play.program.has_choices:
            found = best_value(Obligations(game, table, known), value)
        else:
            found = MomentProofs(game, table, known).of(fact.quantity, value)
        if supposed:
            outline.extend([Break(), say("Suppose that {}.", all_of(*supposed))])
        outline.extend(outline_of(found) or ())
        return discharged(linear(goal, found, *passed, *chosen), supposed)

    for table in witness.exceptions:
        if formula.op != "if":
            raise Declined("the formula's exceptions run together")
        test = formula.args[0]
        then, otherwise = (
            rules.modus_ponens(rules.cite(lemma, *formula.args), rules.assume(known))
            for lemma, known in (("if_true", test), ("if_false", ~test))
        )
        cases.append(case(table, formula.args[1], [*earlier, test], then))
        earlier, passed, formula = [*earlier, ~test], [*passed, otherwise], formula.args[2]
    usual = case(witness, formula, earlier)
    return explain(rules.tautology(goal, *cases, usual) if cases else usual, *outline)


class MomentProofs(Obligations):
    def of(self, quantity: str, formula: Term) -> Proof:
        """That the quantity equals the formula."""
        order, game = order_of(quantity), self.game.term
        found = [self.moment(each) for each in ((1, 2) if quantity == "variance" else (order,))]
        exist = [rules.tautology(each.conclusion.args[0], each) for each in found]
        means = [rules.tautology(each.conclusion.args[1], each) for each in found]
        if order > 2:
            (proof,) = means
        else:
            law = games.as_expectation(games.variance(game) if order == 2 else game)
            proof = reduce(rewritten, means, rules.modus_ponens(law, *exist))
        proof, reason = self.restated(proof, formula), self.witness.ending.reason
        moments = [self.moments(each) for each in range(1, order + 1)]
        claims = self.claims(moments[:1])
        return explain(
            proof, written("moments:by_ranks", game, claims, moments, reason, self.given, proof)
        )

    def moment(self, order: int) -> Proof:
        """That the power of the payoff is integrable, with its mean."""
        lower = [
            {at: comb(order, j) * x if j else x for at, x in self.moments(order - j).items()}
            for j in range(order)
        ]
        coefficients = [*lower, dict.fromkeys(self.locations, ONE)]
        claims = self.claims(coefficients)
        game, power = self.game.term, term(order)
        groups = [self.everywhere(by_arithmetic), for_all(TALLY, self.solution(coefficients))]
        match self.witness.ending.reason:
            case "descent":
                law = games.moment_by_descent(game, claims, power)
                groups += [self.everywhere(by_arithmetic)]
            case "finiteness":
                law = games.moment_by_finiteness(game, claims, power, CAP, self.listed())
                groups += [self.everywhere(by_arithmetic, self.ends), self.everywhere(_progress)]
            case "drift":
                known = {claim.point: (*self.given, claim.invariant) for claim in claims}
                growth = self.game.growth(known)
                degree = term(growth.degree({c.point: c.coefficients for c in claims}))
                small = tuple(map(growth.small, self.locations))
                law = games.moment_by_drift(game, claims, power, CAP, degree, CLOCK, small)
                groups += [
                    self.everywhere(_drifts, self.steps),
                    for_all(CLOCK, self.each(growth.prove)),
                ]
        return self.concluded(law, *([group] for group in groups))

    def solution(self, coefficients: Sequence[Mapping[int, Term]]) -> Group:
        return self.everywhere(self.solves)

    def listed(self) -> tuple[Term, ...]:
        """The values of the variables that are not whole."""
        pairs = (p for here in self.locations.values() for at in here for p in at.values.items())
        return tuple(dict.fromkeys(value for name, value in pairs if name.sort is not INTEGER))

    def ends(self, location: Location) -> Iterator[Term]:
        flow = self.witness.flow
        for value in location.at.values:
            yield from map(location.term, bounds_of(value, flow.known(location.at), flow))

    def steps(self, location: Location) -> Iterator[Term]:
        flow, at = self.witness.flow, location.at
        yield TWO
        for rank in self.witness.ending.ranks:
            for move in flow.out_of(at):
                bounds = bounds_of(change_of(rank, at, move), flow.known(at) & move.region, flow)
                yield from map(location.term, bounds)


def _progress(goal: Term, facts: Sequence[Proof]) -> Proof:
    return refuted(goal.args[0], *facts)


def _drifts(goal: Term, facts: Sequence[Proof]) -> Proof:
    *steady, sinks = goal.args
    return rules.tautology(goal, *(holds(each, *facts) for each in steady), _sinks(sinks, facts))


def _sinks(goal: Term, facts: Sequence[Proof]) -> Proof:
    if goal is FALSE:
        raise Unproved(goal, "No rank falls on average")
    level, later = goal.args[1].args
    settled = settle(level.args[0], *facts)
    change = lowest_terms(settled.conclusion.args[1])
    same = linear(
        equal(level.args[0], change),
        settled,
        identity(equal(settled.conclusion.args[1], change), *facts),
    )
    if negative := attempt(change < 0, *facts):
        below = _SINKS.at(change, CAP, given=(negative, capped(-1 / change)))
        hole = real("hole#")
        return rules.tautology(
            goal, rules.rewrite(symmetry(same), fun(hole, CAP * hole <= -1), below)
        )
    return rules.tautology(
        goal, linear(level, same, arith(change <= 0, *facts)), _sinks(later, facts)
    )
