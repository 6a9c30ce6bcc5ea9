"""The tactic for a record: the equations are solved level by level, and the levels are added up."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import comb
from typing import cast

from symbolic.core.errors import Declined
from symbolic.core.rounds import End, Go
from symbolic.engine.facts import Fact
from symbolic.engine.translate import from_sympy
from symbolic.engine.witnesses import Record
from symbolic.equations.system import START
from symbolic.kernel import games, rules
from symbolic.kernel.games.bellman import throughout
from symbolic.kernel.games.moments import horner, powered
from symbolic.kernel.games.rounds import Leaf, mean
from symbolic.kernel.terms import (
    ONE,
    ZERO,
    Term,
    add,
    equal,
    if_else,
    implies,
    integer,
    substitute,
    sum_over,
    term,
)
from symbolic.prove.arithmetic.arith import arith, linear
from symbolic.prove.arithmetic.combinations import Multiple, added_up
from symbolic.prove.arithmetic.power_identities import identity
from symbolic.prove.games.martingales import TALLY, MomentProofs
from symbolic.prove.games.means import Facts, Linearity, shares_of
from symbolic.prove.games.obligations import Game, Group, Obligations, balances
from symbolic.prove.games.rounds import settle_closed
from symbolic.prove.games.written import written
from symbolic.prove.logic.steps import (
    Proof,
    by_induction,
    discharged,
    instance,
    reflexivity,
    rewritten_right,
)
from symbolic.prove.logic.structure import use
from symbolic.prove.outline import explain, outline_of
from symbolic.prove.sums.closed_sums import right_side
from symbolic.prove.sums.finite_sums import cancelling, reflected

_LAST = integer("level#last")
_balances = partial(balances, settling=settle_closed)


def prover(game: Term, _: Mapping[str, Fact]) -> Callable[[Fact], Proof]:
    shared, levels = Game(game), dict[tuple[Term, ...], _Levels]()

    def prove(fact: Fact) -> Proof:
        (given, goal), witness = fact.statement(game), cast(Record, fact.witness)
        if given not in levels:
            levels[given] = _Levels(shared, witness, given)
        proof = levels[given].of(fact.quantity, goal.args[1])
        return explain(proof, written("moments:by_levels", witness), *outline_of(proof) or ())

    return prove


class _Levels(MomentProofs):
    """A moment is that of the highest level, less each rise times the chance of staying below."""

    def __init__(self, game: Game, record: Record, given: Sequence[Term]) -> None:
        super().__init__(game, record.ranked, given)
        (self.start,), self.record = self.locations[START.point], record
        self.level, self.low, self.high = map(self.start.term, (record.level, *record.ends))
        self.range = [self.low <= self.level, self.level <= self.high - 1]
        self.below = Obligations(game, record.within, [*given, *self.range])
        self.chances = self.below.moments(1)
        self.invariants = {claim.point: claim.invariant for claim in self.claims([])}
        self.solved: dict[tuple[int, int], Proof] = {}

    def paid(self, level: Term, order: int) -> Term:
        return substitute(self.start.term(self.record.paid), {self.level: level}) ** order

    def rise(self, order: int) -> Term:
        return self.paid(self.level + 1, order) - self.paid(self.level, order)

    def sum(self, chance: Term, order: int, last: Term) -> Term:
        return sum_over(self.level, self.low, last, self.rise(order) * chance)

    def moments(self, order: int) -> dict[int, Term]:
        top = self.paid(self.high, order)
        return {at: top - self.sum(x, order, self.high - 1) for at, x in self.chances.items()}

    def record_at(self, point: int) -> Term:
        if point == START.point:
            raise Declined("the game may end before it has a record")
        return self.locations[point][0].term(self.record.value)

    def at(self, formulas: Mapping[int, Term], leaf: Go[Term]) -> Term:
        names = self.game.rounds[leaf.point].variables
        return substitute(formulas[leaf.point], dict(zip(names, leaf.values, strict=True)))

    def chance(self, point: int) -> Leaf:
        """That the record ends within the level."""
        return lambda leaf: (
            self.at(self.chances, leaf)
            if isinstance(leaf, Go)
            else if_else(self.record_at(point) <= self.level, 1, 0)
        )

    def sums(self, point: int, order: int, last: Term) -> Leaf:
        return lambda leaf: self.sum(self.chance(point)(leaf), order, last)

    def inside(self, point: int, claim: Term, group: Group) -> Proof:
        """What a group proves for all states, for one that meets the invariant."""
        names, invariant = self.game.rounds[point].variables, self.invariants[point]
        (goal,) = throughout(games.Attained(point, names, invariant, ZERO, ZERO), claim)
        proof = rules.specialise(group(point, goal), *names) if names else group(point, goal)
        return rules.modus_ponens(proof, rules.assume(invariant))

    def at_level(self, point: int) -> Proof:
        if (point, 0) not in self.solved:
            tree, below = self.game.rounds[point].tree, self.below
            claim = equal(self.chances[point], mean(tree, self.chance(point)))
            self.solved[point, 0] = self.inside(point, claim, below.everywhere(_balances))
        return self.solved[point, 0]

    def summed(self, point: int, order: int) -> Proof:
        """The equation of each level, times its rise, summed by induction on the last level."""
        if (point, order) in self.solved:
            return self.solved[point, order]
        tree, own, n = self.game.rounds[point].tree, self.chances[point], _LAST
        begun, up = rules.assume(self.low - 1 <= n), {self.level: n + 1}

        def claim(last: Term) -> Term:
            same = equal(self.sum(own, order, last), mean(tree, self.sums(point, order, last)))
            return implies(last <= self.high - 1, same)

        def empty(chance: Term) -> Proof:
            return use(rules.cite("sum_empty", *self.sum(chance, order, self.low - 1).args))

        def longer(chance: Term) -> Proof:
            return use(rules.cite("sum_step", *self.sum(chance, order, n).args), given=[begun])

        def by(law: Callable[[Term], Proof]) -> Linearity:
            return Linearity(lambda leaf, _: [(1, law(self.chance(point)(leaf)))])

        none = by(empty)(shares_of(tree, (1, self.sums(point, order, self.low - 1))), [])
        base = added_up(claim(self.low - 1).args[1], [(1, empty(own)), (-1, none)])
        rise, short = substitute(self.rise(order), up), rules.assume(n + 1 <= self.high - 1)
        parts = [(1, self.sums(point, order, n + 1)), (-1, self.sums(point, order, n))]
        more = (-rise, lambda leaf: substitute(self.chance(point)(leaf), up))
        steps: list[Multiple] = [
            (1, longer(own)),
            (-1, by(longer)(shares_of(tree, *parts, more), [])),
            (1, use(rules.assume(claim(n)), given=[short])),
            (rise, use(instance(self.at_level(point), up), given=[begun, short])),
        ]
        step = rules.discharge(short.conclusion, added_up(claim(n + 1).args[1], steps))
        base = rules.discharge(claim(self.low - 1).args[0], base)
        whole = instance(by_induction(claim(n), n, self.low - 1, base, step), {n: self.high - 1})
        self.solved[point, order] = use(whole, given=map(rules.assume, self.given))
        return self.solved[point, order]

    def solution(self, coefficients: Sequence[Mapping[int, Term]]) -> Group:
        return self.each(partial(self.solves_round, coefficients))

    def solves_round(
        self, coefficients: Sequence[Mapping[int, Term]], point: int, goal: Term
    ) -> Proof:
        order, tree = len(coefficients) - 1, self.game.rounds[point].tree
        shares = {j: comb(order, j) * TALLY ** (order - j) for j in range(1, order + 1)}
        top = add(TALLY**order, *(x * self.paid(self.high, j) for j, x in shares.items()))
        known = [*map(rules.assume, self.given), rules.assume(self.invariants[point])]

        def worth(leaf: Go[Term] | End[Term]) -> Term:
            if isinstance(leaf, End):
                return powered(TALLY + leaf.payoff, term(order))
            return horner([self.at(each, leaf) for each in coefficients], TALLY + leaf.reward)

        def at_leaf(leaf: Go[Term] | End[Term], facts: Facts) -> list[Multiple]:
            sums = (x * self.sums(point, j, self.high - 1)(leaf) for j, x in shares.items())
            same = equal(worth(leaf) + add(*sums) - top, 0)
            return [(1, _balances(same, facts) if isinstance(leaf, End) else identity(same))]

        sums = [(x, self.sums(point, j, self.high - 1)) for j, x in shares.items()]
        split = Linearity(at_leaf)(shares_of(tree, (1, worth), *sums, (-top, lambda _: ONE)), known)
        sure = self.inside(point, equal(mean(tree, lambda _: ONE), 1), self.everywhere(_balances))
        parts: list[Multiple] = [
            (-1, split),
            (-top, sure),
            *((-x, self.summed(point, j)) for j, x in shares.items()),
        ]
        return discharged(added_up(goal.args[1], parts), [goal.args[0]])

    def restated(self, proof: Proof, formula: Term) -> Proof:
        """The formula's sums have the same terms as those at the start."""
        known, plain = list(map(rules.assume, self.given)), reflexivity(formula)
        for order, shown in self.record.sums.items():
            plain = rewritten_right(plain, self.as_at_start(from_sympy(shown), order, known))
        left, value = proof.conclusion.args
        same = identity(equal(value, right_side(plain)), *known)
        return linear(equal(left, formula), proof, same, plain)

    def as_at_start(self, theirs: Term, order: int, known: Facts) -> Proof:
        own = self.sum(self.chances[START.point], order, self.high - 1)
        turned = [reflected(theirs, term(-1), *known)] if self.record.falls else []
        summand = (right_side(turned[0]) if turned else theirs).args[0](self.level)
        moved, sign = sum_over(self.level, self.low, self.high - 1, summand), (-1) ** len(turned)
        terms = equal(summand - sign * own.args[0](self.level), 0)
        each = identity(terms, *known, *map(rules.assume, self.range))
        same = cancelling([(ONE, moved), (term(-sign), own)], self.level, each)
        return arith(equal(theirs, sign * own), same, *turned)
