"""The tactic for a table that solves Bellman's equation in a game with choices."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial

from symbolic.core.rounds import End, Go, Pick, nodes
from symbolic.engine.translate import from_sympy
from symbolic.kernel import algebra, games, rules
from symbolic.kernel.games.rounds import mean
from symbolic.kernel.terms import ZERO, Term, equal, substitute, subterms
from symbolic.prove.arithmetic.arith import arith, linear
from symbolic.prove.arithmetic.definitions import atoms
from symbolic.prove.arithmetic.signs import by_factors
from symbolic.prove.failure import Unproved
from symbolic.prove.games.growth import CAP, capped
from symbolic.prove.games.obligations import Obligations, by_arithmetic
from symbolic.prove.games.rounds import holds, settle
from symbolic.prove.games.written import written
from symbolic.prove.logic.steps import Proof
from symbolic.prove.outline import explain
from symbolic.prove.sums.closed_sums import right_side


def best_value(known: Obligations, formula: Term) -> Proof:
    """That the game's value is the formula."""
    values, game = known.moments(1), known.game.term
    claims, reason = known.claims([values]), known.witness.ending.reason
    plain, solves = known.everywhere(by_arithmetic), known.everywhere(partial(_solves, known))
    if reason == "descent":
        proof = known.concluded(games.value_by_descent(game, claims), [plain], [solves], [plain])
    else:
        means = tuple(
            games.Attained(
                c.point, c.variables, c.invariant, values[c.point], CAP * c.ranks[0],
                tuple(_choices(known, c.point, values)),
            )
            for c in claims
        )  # fmt: skip
        bounds = tuple((values[c.point], CAP * c.ranks[1]) for c in claims)
        law, large = games.value_bounds(game, means, bounds, -CAP), known.everywhere(_if_large)
        both = known.concluded(law, [plain, solves, large], [large, large])
        sides = [rules.tautology(side, both) for side in both.conclusion.args]
        start = next(side for side in sides[0].conclusion.args if side is not game)
        proof = linear(equal(game, start), *sides)
    proof = known.restated(proof, formula)
    return explain(
        proof, written("moments:by_ranks", game, claims, [values], reason, known.given, proof)
    )


def _solves(known: Obligations, goal: Term, facts: Sequence[Proof]) -> Proof:
    """A margin between two options that is not linear in the parameter has its sign by factors."""
    best, signs = settle(goal.args[1], *facts), list[Proof]()
    for test in (atom.args[0] for atom in atoms(right_side(best)) if atom.op == "if"):
        if test.op == "<=" and len(test.free) == 1:
            sides = [settle(side, *facts) for side in test.args]
            signs += _ordered(right_side(sides[0]), right_side(sides[1]), facts, sides)
    if not signs:
        return linear(goal, known.solves(equal(goal.args[0], right_side(best)), facts), best)
    own = settle(goal.args[0], *facts)
    return linear(
        goal, arith(equal(right_side(own), right_side(best)), *signs, degree=1), own, best
    )


def _ordered(a: Term, b: Term, facts: Sequence[Proof], sides: list[Proof]) -> list[Proof]:
    if any(power > 1 for each in algebra.polynomial(a - b) for _, power in each):
        for claim in (a <= b, b <= a):
            with suppress(Unproved):
                return [by_factors(claim, *facts), *sides]
    return []


def _choices(known: Obligations, point: int, values: Mapping[int, Term]) -> Iterator[Term]:
    """At each choice, whether the first option is as good as the rest at the witness's sample."""
    rounds, sign = known.game.rounds, known.game.play.sign
    sample = {from_sympy(s): from_sympy(x) for s, x in known.witness.sample.items()}

    def worth(leaf: Go[Term] | End[Term]) -> Term:
        if isinstance(leaf, End):
            return sign * leaf.payoff
        there = dict(zip(rounds[leaf.point].variables, leaf.values, strict=True))
        return sign * (leaf.reward + substitute(values[leaf.point], there))

    for node in nodes(rounds[point].tree):
        if isinstance(node, Pick):
            yield substitute(mean(node.otherwise, worth) <= mean(node.then, worth), sample)


def _if_large(goal: Term, facts: Sequence[Proof]) -> Proof:
    """An inequality whose larger side holds the cap, which is to exceed all that is free of it."""
    if goal.op == "and":
        return rules.tautology(goal, *(_if_large(part, facts) for part in goal.args))
    if CAP not in goal.free:
        return holds(goal, *facts)
    rest = substitute(goal.args[0] - goal.args[1], {CAP: ZERO})
    sizes = [ZERO, settle(rest, *facts).conclusion.args[1], *_gains(goal.args[0], facts)]
    return holds(goal, *facts, *map(capped, dict.fromkeys(sizes)))


def _gains(whole: Term, facts: Sequence[Proof]) -> Iterator[Term]:
    """What the options earn, where they are compared with the cap in them."""
    plain = settle(whole, *facts).conclusion.args[1]
    for test in (part.args[0] for part in subterms(plain) if part.op == "if"):
        if CAP in test.free and test.op == "<=":
            yield from (substitute(side, {CAP: ZERO}) for side in test.args)
