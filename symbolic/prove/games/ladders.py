"""The mean of a game whose one loop climbs one variable, by single steps, to a top that ends it.

Each rung is left with some chance, so what is earned there is the round's mean reward over that
chance. The mean V sums this over the rungs ahead. The weight that the kernel's `drift_mean` asks
for is the same sum, with 1 + |V| + |reward| for the reward.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from symbolic.core.errors import NoAnswer
from symbolic.kernel import games, rules
from symbolic.kernel.games.expressions import size_of
from symbolic.kernel.games.rounds import End, Go, Round, Test, mean, nodes, round_at
from symbolic.kernel.terms import (
    INTEGER,
    ONE,
    REAL,
    TRUE,
    ZERO,
    Term,
    all_of,
    equal,
    fresh,
    fun,
    implies,
    substitute,
    subterms,
    sum_over,
)
from symbolic.prove.arithmetic.arith import arith, attempt, linear
from symbolic.prove.arithmetic.polynomials import Ring
from symbolic.prove.arithmetic.signs import product_of
from symbolic.prove.games.chains import average, paid, paid_size
from symbolic.prove.games.rounds import holds
from symbolic.prove.logic.steps import Proof, discharged, guards, instance, replaced, same_value
from symbolic.prove.logic.structure import use
from symbolic.prove.sums.closed_sums import breakpoints, right_side, simplified
from symbolic.prove.sums.finite_sums import over, peel, sum_arith


def prove_ladder(game: Term, formula: Term, given: Sequence[Proof]) -> Proof:
    """`game = formula`, or `NoAnswer` if the game is not of this kind."""
    play = games.Play.of(game)
    entry = _entry(round_at(play, 0, ()), given)
    ladder = _ladder(play, entry, given)
    law = games.drift_mean(game, (ladder.entered(entry), ladder.claim))
    found = rules.modus_ponens(law, *map(ladder.meet, guards(law.conclusion)[0]))
    return _as_formula(found, formula, given)


def _as_formula(found: Proof, formula: Term, given: Sequence[Proof]) -> Proof:
    goal = equal(found.conclusion.args[0], formula)
    if any(part.op == "sum" for part in subterms(formula)):
        return sum_arith(goal, found, *given)
    return arith(goal, found, simplified(right_side(found), *given), *given)


def _entry(opening: Round, given: Sequence[Proof]) -> Go:
    while isinstance(opening, Test) and attempt(opening.test, *given):
        opening = opening.then
    if not isinstance(opening, Go):
        raise NoAnswer("the game does not go straight into its loop")
    return opening


def _ends(leaf: Go | End) -> Term:
    return ONE if isinstance(leaf, End) else ZERO


def _ladder(play: games.Play, entry: Go, given: Sequence[Proof]) -> _Ladder:
    if [value.sort for value in entry.values] != [INTEGER]:
        raise NoAnswer("the loop has more than one whole number for its state")
    rung = fresh("rung", INTEGER, *play.arguments.values())
    tree = round_at(play, entry.point, (rung,))
    moves = [node.values[0] - rung for node in nodes(tree) if isinstance(node, Go)]
    strides = {Ring().read(move).constant() for move in moves} - {0}
    if strides not in ({1}, {-1}):
        raise NoAnswer("the loop's variable does not move by single steps in one direction")
    up = strides == {1}
    tests = subterms(*(node.test for node in nodes(tree) if isinstance(node, Test)))
    for cut in (
        cut for test in tests for cut in breakpoints(test, rung) if cut.free <= _parameters(play)
    ):
        with suppress(NoAnswer):
            return _Ladder(entry, tree, rung, cut + 1 if up else cut, up, given)
    raise NoAnswer("the loop's variable has no top at which the game ends")


def _parameters(play: games.Play) -> set[Term]:
    return {each for argument in play.arguments.values() for each in argument.free}


class _Ladder:
    """`gain` and `cost` are what a rung below the top adds to the mean and to the weight."""

    def __init__(
        self, entry: Go, tree: Round, rung: Term, top: Term, up: bool, given: Sequence[Proof]
    ) -> None:
        self.rung, self.top, self.up, self.start = rung, top, up, entry.values[0]
        self.within = all_of(self.left(rung) >= 0, self.left(rung) <= self.left(self.start))
        self.given, self.inner = given, self.left(rung) >= 1
        known = [*given, rules.assume(self.within)]
        below, at_top = [*known, rules.assume(self.inner)], [*known, rules.assume(~self.inner)]
        holds(equal(mean(tree, _ends), 0), *below)
        holds(equal(mean(tree, _ends), 1), *at_top)
        final, final_size = (fun(rung, average(tree, f, at_top))(top) for f in (paid, paid_size))
        leaving = average(tree, lambda leaf: _moves(leaf, rung), below)
        self.gain = fun(rung, average(tree, paid, below) / leaving)
        worth = final + self.ahead(self.gain)
        spent = 1 + size_of(worth) + average(tree, paid_size, below)
        self.cost = fun(rung, spent / leaving)
        weight = 1 + size_of(final) + final_size + self.ahead(self.cost)
        self.claim = games.Attained(entry.point, (rung,), self.within, worth, weight)
        signs = (arith(p, *below, degree=3, unfold=False) for p in (spent >= 0, 1 / leaving > 0))
        self.weight_is_signed = self._summed(linear(self.cost(rung) >= 0, product_of(*signs)))

    def entered(self, entry: Go) -> games.Attained:
        """The claim for the start of the game, which leads straight here."""
        values = dict(zip(self.claim.variables, entry.values, strict=True))
        worth = entry.reward + substitute(self.claim.mean, values)
        weight = 1 + size_of(worth) + paid_size(entry) + substitute(self.claim.weight, values)
        return games.Attained(0, (), TRUE, worth, weight)

    def left(self, rung: Term) -> Term:
        """How many rungs lie between this one and the top."""
        return self.top - rung if self.up else rung - self.top

    def below_top(self, count: Term) -> Term:
        return self.top - count if self.up else self.top + count

    def ahead(self, each: Term) -> Term:
        j = fresh("j", INTEGER, self.rung, self.top, each)
        return sum_over(j, 1, self.left(self.rung), each(self.below_top(j)))

    def _summed(self, signed: Proof) -> Proof:
        """From `0 ≤ cost` below the top, `0 ≤ the cost ahead`, guarded by the invariant."""
        each = discharged(signed, [self.within, self.inner])
        total = sum_arith(
            self.ahead(self.cost) >= 0,
            rules.assume(self.within),
            *self.given,
            why=lambda j, _: [instance(each, {self.rung: self.below_top(j)})],
            unfold=False,
        )
        return rules.discharge(self.within, total)

    def meet(self, obligation: Term) -> Proof:
        rung = self.rung
        if obligation.op != "forall":
            signed = use(instance(self.weight_is_signed, {rung: self.start}), given=self.given)
            return _opaquely(
                obligation, [signed], self.given, self._sums(obligation, signed.conclusion)
            )
        claim, within = obligation.args[0](rung).args[1], rules.assume(self.within)
        signed, proofs = rules.modus_ponens(self.weight_is_signed, within), []
        for case in (self.inner, ~self.inner):
            known = [*self.given, within, rules.assume(case)]
            facts = [
                signed,
                *(
                    fact
                    for each in (self.gain, self.cost)
                    for fact in self._unfolded(each, claim, case, known)
                ),
            ]
            proofs.append(
                rules.discharge(
                    case,
                    _opaquely(
                        claim, facts, known, self._sums(claim, *(f.conclusion for f in facts))
                    ),
                )
            )
        return rules.generalise(rung, rules.discharge(self.within, rules.tautology(claim, *proofs)))

    def _sums(self, *wholes: Term) -> list[Term]:
        """The sums over rungs. Those over the faces of a die are for `holds` to close."""
        summands = [self.ahead(each).args[0] for each in (self.gain, self.cost)]
        closed = (part for part in subterms(*wholes) if part.op == "sum" and not part.loose)
        return [part for part in closed if part.args[0] in summands]

    def _unfolded(self, each: Term, claim: Term, case: Term, known: Sequence[Proof]) -> list[Proof]:
        """How the sum ahead of this rung compares with the others like it in the claim."""
        own, rung = self.ahead(each), self.rung
        if case is not self.inner:
            return [use(rules.cite("sum_empty", *own.args), given=known)]
        last, same = peel(own, *known), same_value(each, self.below_top(self.left(rung)), rung)
        shorter, facts = over(own, 1, self.left(rung) - 1), []
        for other in self._sums(claim):
            if other.args[0] is own.args[0] and other is not own:
                moved = Ring().read(own.args[2] - other.args[2]).constant()
                link = arith(equal(other, shorter if moved else own), unfold=False)
                facts.append(
                    linear(equal(own, other + each(rung) if moved else other), link, last, same)
                )
        return facts


def _moves(leaf: Go | End, rung: Term) -> Term:
    return ONE if isinstance(leaf, Go) and Ring().read(leaf.values[0] - rung) else ZERO


def _opaquely(
    goal: Term, facts: Sequence[Proof], known: Sequence[Proof], sums: Sequence[Term]
) -> Proof:
    """`holds`, with the sums taken for unknowns of which only these facts are known."""
    stated = implies(*(fact.conclusion for fact in facts), goal)
    names: dict[Term, Term] = {}
    for each in sums:
        names[each] = fresh("ahead", REAL, stated, *names.values())
    general = holds(replaced(stated, names), *known, degree=3)
    return rules.modus_ponens(
        instance(general, {name: each for each, name in names.items()}), *facts
    )
