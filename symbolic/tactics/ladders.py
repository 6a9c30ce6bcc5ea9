"""The mean of a game whose one loop repeats a round, or climbs one variable towards a top.

Each state is left with some chance, so what is earned there is the round's mean reward over that
chance. The mean V sums this over the states ahead. The weight that the kernel's `drift_mean` asks
for is the same sum, with 1 + |V| + |reward| for the reward.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from symbolic.kernel import games, rules
from symbolic.kernel.games.expressions import size_of
from symbolic.kernel.games.rounds import End, Go, Round, Test, count_picks, mean, nodes, round_at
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
from symbolic.language.errors import NoAnswer
from symbolic.language.tree import loop_heads
from symbolic.tactics.arithmetic import arith, attempt, linear
from symbolic.tactics.closed_sums import breakpoints, right_side, simplified
from symbolic.tactics.logic import use
from symbolic.tactics.polynomials import Ring
from symbolic.tactics.rounds import holds, settle
from symbolic.tactics.signs import product_of
from symbolic.tactics.steps import Proof, discharged, guards, instance, replaced, same_value
from symbolic.tactics.sums import over, peel, sum_arith

Leaf = Callable[[Go | End], Term]


def prove_mean(game: Term, formula: Term, given: Sequence[Proof]) -> Proof:
    """`game = formula`, or `NoAnswer` if the game is not of this kind."""
    play = games.Play.of(game)
    opening, heads = round_at(play, 0, ()), loop_heads(play.program)
    if (
        count_picks(opening)
        or len(heads) > 1
        or (heads and not isinstance(_past_tests(opening, given), Go))
    ):
        raise NoAnswer("the game does not go straight into one loop without choices")
    entry = _past_tests(opening, given)
    loop = _loop(play, entry, given) if isinstance(entry, Go) else None
    if loop is None or not isinstance(entry, Go):
        first = _repeated(0, opening, given)
    else:
        worth = entry.reward + loop.at(loop.claim.mean, entry.values)
        weight = (
            1 + size_of(worth) + size_of(entry.reward) + loop.at(loop.claim.weight, entry.values)
        )
        first = games.Attained(0, (), TRUE, worth, weight)
    stages = [first, *([loop.claim] if loop else [])]
    law = games.drift_mean(game, tuple(stages))
    meet = loop.meet if loop else lambda obligation: holds(obligation, *given, degree=3)
    found = rules.modus_ponens(law, *map(meet, guards(law.conclusion)[0]))
    return _as_formula(found, formula, given)


def _as_formula(found: Proof, formula: Term, given: Sequence[Proof]) -> Proof:
    goal = equal(found.conclusion.args[0], formula)
    if any(part.op == "sum" for part in subterms(formula)):
        return sum_arith(goal, found, *given)
    return arith(goal, found, simplified(right_side(found), *given), *given)


def _past_tests(tree: Round, given: Sequence[Proof]) -> Round:
    while isinstance(tree, Test) and attempt(tree.test, *given):
        tree = tree.then
    return tree


def _paid(leaf: Go | End) -> Term:
    return leaf.reward if isinstance(leaf, Go) else leaf.payoff


def _average(tree: Round, leaf: Leaf, facts: Sequence[Proof]) -> Term:
    ring = Ring()
    return ring.write(ring.read(right_side(settle(mean(tree, leaf), *facts))))


def _repeated(point: int, tree: Round, given: Sequence[Proof]) -> games.Attained:
    """The claim for a round that is played, unchanged, until it ends the game."""
    leaving = _average(tree, lambda leaf: ONE if isinstance(leaf, End) else ZERO, given)
    worth = _average(tree, _paid, given) / leaving
    size = _average(tree, lambda leaf: size_of(_paid(leaf)), given)
    return games.Attained(point, (), TRUE, worth, (1 + size_of(worth) + size) / leaving)


def _loop(play: games.Play, entry: Go, given: Sequence[Proof]) -> _Loop:
    if not entry.values:
        return _Loop(_repeated(entry.point, round_at(play, entry.point, ()), given), given)
    if [value.sort for value in entry.values] != [INTEGER]:
        raise NoAnswer("the loop has more than one whole number for its state")
    rung = fresh("rung", INTEGER, *play.arguments.values())
    tree = round_at(play, entry.point, (rung,))
    moves = [node.values[0] - rung for node in nodes(tree) if isinstance(node, Go)]
    strides = {Ring().read(move).constant() for move in moves} - {0}
    if strides not in ({1}, {-1}) or count_picks(tree):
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


class _Loop:
    def __init__(self, claim: games.Attained, given: Sequence[Proof]) -> None:
        self.claim, self.given = claim, given

    def at(self, formula: Term, values: Sequence[Term]) -> Term:
        return substitute(formula, dict(zip(self.claim.variables, values, strict=True)))

    def meet(self, obligation: Term) -> Proof:
        return holds(obligation, *self.given, degree=3)


class _Ladder(_Loop):
    def __init__(
        self, entry: Go, tree: Round, rung: Term, top: Term, up: bool, given: Sequence[Proof]
    ) -> None:
        self.rung, self.top, self.up, self.start = rung, top, up, entry.values[0]
        within = all_of(self.left(rung) >= 0, self.left(rung) <= self.left(self.start))
        self.within, self.inner = within, self.left(rung) >= 1
        below, at_top = (
            [*given, *map(rules.assume, (within, case))] for case in (self.inner, ~self.inner)
        )
        ends = fun(rung, mean(tree, lambda leaf: ONE if isinstance(leaf, End) else ZERO))
        holds(equal(ends(rung), 0), *below)
        holds(equal(ends(rung), 1), *at_top)
        leaving = _average(tree, lambda leaf: _moves(leaf, rung), below)
        final, final_size = (
            fun(rung, _average(tree, leaf, at_top))(top)
            for leaf in (_paid, lambda leaf: size_of(_paid(leaf)))
        )
        self.gain = fun(rung, _average(tree, _paid, below) / leaving)
        worth = final + self.ahead(self.gain)
        size = _average(tree, lambda leaf: size_of(_paid(leaf)), below)
        self.spent, self.leaving = fun(rung, 1 + size_of(worth) + size), fun(rung, leaving)
        self.cost = fun(rung, self.spent(rung) / leaving)
        weight = 1 + size_of(final) + final_size + self.ahead(self.cost)
        super().__init__(games.Attained(entry.point, (rung,), within, worth, weight), given)
        self.weight_is_signed = self._weight_is_signed(below)

    def left(self, rung: Term) -> Term:
        """How many rungs lie between this one and the top."""
        return self.top - rung if self.up else rung - self.top

    def below_top(self, count: Term) -> Term:
        return self.top - count if self.up else self.top + count

    def ahead(self, each: Term) -> Term:
        j = fresh("j", INTEGER, self.rung, self.top, each)
        return sum_over(j, 1, self.left(self.rung), each(self.below_top(j)))

    def _weight_is_signed(self, below: Sequence[Proof]) -> Proof:
        """`0 ≤ the sum in the weight`, guarded by the invariant."""
        rung, whole = self.rung, self.ahead(self.cost)
        parts = (self.spent(rung) >= 0, 1 / self.leaving(rung) > 0)
        signed = product_of(*(arith(part, *below, degree=3, unfold=False) for part in parts))
        each = discharged(linear(self.cost(rung) >= 0, signed), [self.within, self.inner])
        return discharged(
            sum_arith(
                whole >= 0,
                rules.assume(self.within),
                *self.given,
                why=lambda j, _: [instance(each, {rung: self.below_top(j)})],
                unfold=False,
            ),
            [self.within],
        )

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
