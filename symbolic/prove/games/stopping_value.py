"""The tactic for the value of stopping at a threshold, where that value is a renewal sum.

Below the threshold a total is worth its payoff and a surplus W, which is not negative wherever the
choice is offered. So the strategy's own mean satisfies Bellman's equation, and `value_bounds` takes
it for both bounds. The totals below the threshold are finitely many, which bounds all else there.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import repeat
from typing import cast

import sympy

from symbolic.algebra.renewal import Visits
from symbolic.core.errors import Declined
from symbolic.core.rounds import End, Go, Pick, Round, Throw, nodes
from symbolic.engine.facts import Fact
from symbolic.engine.statements import midgame
from symbolic.engine.translate import from_sympy, whole_from_sympy
from symbolic.engine.witnesses import Surplus
from symbolic.kernel import games, rules
from symbolic.kernel.games.rounds import Leaf, decided, mean
from symbolic.kernel.terms import (
    INTEGER,
    ONE,
    ZERO,
    Term,
    all_of,
    equal,
    forall,
    fun,
    if_else,
    implies,
    integer,
    real,
    substitute,
    sum_over,
)
from symbolic.prove.arithmetic.arith import arith, linear
from symbolic.prove.arithmetic.combinations import added_up
from symbolic.prove.arithmetic.wholeness import needless_floors
from symbolic.prove.games.growth import CAP, capped
from symbolic.prove.games.means import (
    Facts,
    Linearity,
    Share,
    balance,
    branch,
    onward_only,
    shares_of,
)
from symbolic.prove.games.obligations import Group, balances, for_all, size_bounds, with_cap_chosen
from symbolic.prove.games.rounds import holds, settle
from symbolic.prove.games.unrolling import Positions
from symbolic.prove.games.value_bounds import DEGREE, SLACK, Optimality, Policies
from symbolic.prove.games.written import written
from symbolic.prove.logic.schemas import Schema
from symbolic.prove.logic.steps import (
    Proof,
    by_induction,
    discharged,
    equal_at,
    guards,
    instance,
    taken,
)
from symbolic.prove.logic.structure import use
from symbolic.prove.outline import explain
from symbolic.prove.sums.closed_sums import right_side
from symbolic.prove.sums.finite_ranges import bounded
from symbolic.prove.sums.finite_sums import termwise
from symbolic.prove.sums.renewal_formulas import as_totals
from symbolic.prove.sums.renewal_sums import with_totals

LIMIT, _TOTAL, _N = integer("limit#"), integer("total#any"), integer("n#")
_A, _B, _C, _S, _W = map(real, "abcsw")
_LARGER = if_else(_A <= _B, _B, _A)
_FIRST = Schema((_A, _B), implies(_B <= _A, equal(_LARGER, _A)))
_SECOND = Schema((_A, _B), implies(_A <= _B, equal(_LARGER, _B)))
_SHARE = Schema(
    (_A, _B, _C, _S, _W),
    implies(equal(_A * _W, _B + _C * _S), _A > 0, _B >= 0, _C >= 0, _S >= 0, _W >= 0),
)
_ROOM = Schema(
    (_A, _B, _C, _S),
    implies(_S < 1, _C >= 0, _A <= _C, _B <= _S, _A + _C / (1 - _S) * _B <= _C / (1 - _S)),
)
_SPREAD = Schema((_C, _S), implies(_S < 1, _C >= 0, _C / (1 - _S) >= 0))


def prover(game: Term, _: Mapping[str, Fact]) -> Callable[[Fact], Proof]:
    return partial(_prove, game)


def _prove(game: Term, fact: Fact) -> Proof:
    """It is proved for any `LIMIT` that parts the gains from the losses, and then for this one."""
    witness, (conditions, goal) = cast(Surplus, fact.witness), fact.statement(game)
    given = list(map(rules.assume, conditions))
    play = midgame(replace(fact, at=witness.at), game)
    general = _Threshold(game, witness, Policies(play, from_sympy(witness.at.total), given))
    limit = whole_from_sympy(witness.threshold, {})
    known = [*given, *needless_floors(limit, goal)]
    found = instance(general.value(), {LIMIT: limit})
    while found.conclusion.op == "implies":
        found = rules.modus_ponens(found, arith(found.conclusion.args[0], *known, degree=DEGREE))
    counts = witness.surplus.xreplace({witness.at.total: witness.first}).atoms(Visits)
    plain = as_totals(goal.args[1], counts, known, {witness.limit: witness.threshold})
    same = arith(equal(right_side(found), right_side(plain)), *known, unfold=False)
    proof = added_up(goal, [(1, found), (1, same), (-1, plain)])
    return explain(proof, written("renewal:by_surplus", witness, play.sign, goal.free))


class _Threshold:
    """The functions are of the total at the head of the loop."""

    def __init__(self, game: Term, witness: Surplus, policies: Policies) -> None:
        self.game, self.witness, self.policies = game, witness, policies
        self.sign, self.signed = policies.play.sign, policies.signed
        self.first, self.survival = map(from_sympy, (witness.first, witness.look.survival))
        least = [from_sympy(each) for each in witness.at.least]
        self.gains = self.signed(self.gain(LIMIT - 1)) >= 0
        parting = [self.first < LIMIT, *(each <= LIMIT for each in least)]
        self.facts = [*policies.facts, *map(rules.assume, parting)]
        self.losing = rules.assume(self.signed(self.gain(LIMIT)) <= 0)
        self.gaining = rules.assume(implies(all_of(*(x < LIMIT for x in least)), self.gains))
        self.ahead = Positions(game, policies.total, policies.facts, lambda t: t >= self.first)
        _, *heads = self.ahead.trees
        if [self.ahead.now(head).sort for head in heads] != [INTEGER]:
            raise Declined("play goes through more than one loop, or its total is not whole")
        self.start, self.head = self.ahead.trees
        self.now, self.tree = self.ahead.now(self.head), self.ahead.stages[self.head.point].tree
        self.choices = tuple(map(self.choice, self.totals_at_choices(self.tree)))
        self.played = decided(self.tree, iter(self.choices))
        self.known = [*self.facts, *map(rules.assume, self.inside())]

    def inside(self) -> list[Term]:
        return [*self.ahead.constants(self.head), *self.ahead.bounds(self.head)]

    def at(self, formula: sympy.Expr, total: Term) -> Term:
        names = {self.witness.at.total.name: _TOTAL, self.witness.limit.name: LIMIT}
        return substitute(with_totals(formula, names), {_TOTAL: total})

    def payoff(self, total: Term) -> Term:
        return self.at(self.witness.look.payoff, total)

    def gain(self, total: Term) -> Term:
        return self.at(self.witness.look.gain, total)

    def surplus(self, total: Term) -> Term:
        return self.at(self.witness.surplus, total)

    def total_of(self, leaf: Go[Term]) -> Term:
        return leaf.values[self.head.constants.index(None)]

    def after(self, formula: Term) -> Callable[[Go[Term]], Term]:
        names = self.ahead.stages[self.head.point].variables
        return lambda leaf: substitute(formula, dict(zip(names, leaf.values, strict=True)))

    def worth(self, formula: Term, count: Callable[[Term], Term] = lambda x: x) -> Leaf:
        later = self.after(formula)
        return lambda x: count(x.payoff) if isinstance(x, End) else count(x.reward) + later(x)

    def sides(self) -> tuple[str, str]:
        """The branches of a choice that go on, and that stop."""
        return ("otherwise", "then") if self.policies.play.stop_is_first else ("then", "otherwise")

    def total_at(self, choice: Round[Term]) -> Term:
        """The choice comes before the roll of its round, or else after it."""
        onward = list(nodes(getattr(choice, self.sides()[0])))
        leaves = [node for node in onward if isinstance(node, Go)]
        rolls = any(isinstance(node, Throw) for node in onward) or len(leaves) != 1
        return self.now if rolls else self.total_of(leaves[0])

    def totals_at_choices(self, tree: Round[Term]) -> Iterator[Term]:
        return (self.total_at(node) for node in nodes(tree) if isinstance(node, Pick))

    def choice(self, total: Term) -> Term:
        return total >= LIMIT if self.policies.play.stop_is_first else total < LIMIT

    # The rule.

    @cached_property
    def mean(self) -> Term:
        stopped = decided(self.tree, repeat(self.policies.stops))
        late = settle(mean(stopped, self.worth(ZERO)), *self.known, rules.assume(self.now >= LIMIT))
        early = self.payoff(self.now) + self.surplus(self.now)
        constants = {each.args[1]: each.args[0] for each in self.ahead.constants(self.head)}
        return if_else(self.now < LIMIT, early, substitute(right_side(late), constants))

    def value(self) -> Proof:
        """`game = ` the payoff and the surplus at the first total."""
        entry, first = self.ahead.stages[self.start.point].tree, self.first
        look = Optimality(
            self.policies, self.payoff(first), self.signed(self.gain(first)), self.survival
        )
        losses = look.losses(self.ahead)
        enough = [SLACK > 0, look.gain <= (1 - self.survival) * SLACK]
        paid = mean(self.played, self.worth(ZERO, abs))
        own = 1 + abs(self.mean) + abs(paid)
        weight = own + CAP / (1 - self.survival)
        ceiling = self.signed(self.payoff(self.now)) + SLACK + losses
        whole = mean(entry, self.worth(self.mean))
        spent, helped = (
            mean(entry, self.worth(weight, abs)),
            mean(entry, self.worth(ceiling, look.help)),
        )
        claims = self.ahead.claims(
            {self.start: whole, self.head: self.mean},
            {self.start: 1 + abs(whole) + abs(spent), self.head: weight},
            self.policies.stops,
        )
        claims = (claims[0], claims[1]._replace(choices=self.choices))
        law = games.value_bounds(
            self.game, claims, ((whole, abs(helped)), (self.mean, ceiling)), -CAP
        )
        slack = [*self.policies.facts, *map(rules.assume, enough)]
        plain = partial(_by_search, self.policies.facts)
        solved = self.solves()
        best = partial(self.best, self.signed(self.mean))
        tactics: list[Callable[[Term], Proof]] = [
            plain,
            self.opened(claims[0], lambda goal: rules.combine(goal, ZERO)),
            self.opened(claims[0], partial(_by_sizes, [whole, spent], [])),
            plain,
            self.opened(claims[1], lambda _: solved),
            self.opened(claims[1], partial(self.weighs, own, paid)),
            self.opened(
                claims[0], partial(_by_sizes, [whole], [best(entry, entry), capped(abs(whole))])
            ),
            self.opened(claims[0], partial(_by_sizes, [helped], [])),
            self.opened(
                claims[1], partial(self.caps, losses, solved, best(self.tree, self.played))
            ),
            partial(_by_search, slack),
            plain,
        ]
        obligations = zip(tactics, guards(law.conclusion)[0], strict=True)
        both = rules.modus_ponens(law, *(tactic(goal) for tactic, goal in obligations))
        both = instance(with_cap_chosen(both), {SLACK: 1 + abs(look.gain) / (1 - self.survival)})
        both = use(both, given=self.policies.facts)
        start = self.witness.surplus.xreplace({self.witness.at.total: self.witness.first})
        formula = self.earned() + self.payoff(first) + self.at(start, first)
        sides = (rules.tautology(side, both) for side in both.conclusion.args)
        same = balances(equal(whole, formula), self.facts)
        return linear(equal(self.game, formula), same, *sides)

    def earned(self) -> Term:
        return mean(self.ahead.stages[self.start.point].tree, self.worth(ZERO))

    def opened(
        self, claim: games.Attained, tactic: Callable[[Term], Proof]
    ) -> Callable[[Term], Proof]:
        """For all values of the round's variables, where its invariant holds."""

        def supposing(_: int, goal: Term) -> Proof:
            inside = self.inside() if claim.variables else []
            return rules.tautology(goal, discharged(tactic(goal.args[1]), inside))

        whole: Group = supposing
        for name in reversed(claim.variables):
            whole = for_all(name, whole)
        return partial(whole, claim.point)

    def by_side(self, goal: Term, total: Term, tactic: Callable[[Proof, bool], Proof]) -> Proof:
        """Below the limit, and from it on."""
        cases = [(total < LIMIT, True), (total >= LIMIT, False)]
        proofs = (rules.discharge(case, tactic(rules.assume(case), early)) for case, early in cases)
        return rules.tautology(goal, arith((total < LIMIT) | (total >= LIMIT)), *proofs)

    def solves(self) -> Proof:
        goal = equal(self.mean, mean(self.played, self.worth(self.mean)))
        return self.by_side(goal, self.now, lambda case, _: balances(goal, [*self.known, case]))

    def small(self, formula: Term, early: Proof) -> list[Proof]:
        """Below the limit, the formula lies between minus the cap and the cap."""
        fixed = self.ahead.constants(self.head)

        def put(*values: Term) -> Term:
            return substitute(formula, {x.args[1]: y for x, y in zip(fixed, values, strict=True)})

        same = equal_at(put, list(map(rules.assume, fixed)))
        plain = same.conclusion.args[0]
        law = bounded(fun(self.now, plain), self.now, self.first, LIMIT - 1)
        law = use(law, given=[*self.known, early])
        return [same, law, capped(law.conclusion.args[1]), *size_bounds(plain)]

    def weighs(self, own: Term, paid: Term, goal: Term) -> Proof:
        extra, ends = CAP / (1 - self.survival), arith(self.survival < 1, *self.policies.facts)
        later, lasts = onward_only(self.after(own)), onward_only(lambda _: ONE)
        parts = [(1, self.worth(own + extra, abs)), (-1, self.worth(ZERO, abs))]
        split = Linearity()(shares_of(self.played, *parts, (-1, later), (-extra, lasts)), [])
        rest, chance = mean(self.played, later), mean(self.played, lasts)

        def room(case: Proof, early: bool) -> Proof:
            known = [*self.known, case]
            few = self.small(rest, case) if early else [holds(equal(rest, 0), *known)]
            given = (ends, capped(ZERO), linear(rest <= CAP, capped(ZERO), *few))
            likely = holds(chance <= self.survival, *known, degree=DEGREE)
            return _ROOM.at(rest, chance, CAP, self.survival, given=(*given, likely))

        fits = self.by_side(rest + extra * chance <= extra, self.now, room)
        spread = _SPREAD.at(CAP, self.survival, given=(ends, capped(ZERO)))
        return _by_sizes([self.mean, paid], [split, fits, spread], goal)

    def caps(self, losses: Term, solved: Proof, best: Proof, goal: Term) -> Proof:
        above, excessive = goal.args

        def floor(case: Proof, early: bool) -> Proof:
            if early:
                return linear(above, *self.small(self.mean, case))
            late = holds(-losses <= above.args[1], *self.known, case, degree=DEGREE)
            return linear(above, late, capped(losses))

        return rules.tautology(
            goal, self.by_side(above, self.now, floor), linear(excessive, solved, best)
        )

    # The strategy takes the best option.

    def best(self, gained: Term, tree: Round[Term], played: Round[Term]) -> Proof:
        shares = [
            Share(1, tree, self.worth(gained, self.signed)),
            Share(-self.sign, played, self.worth(self.mean)),
        ]
        return Linearity(at_choice=self.chooses)(shares, self.known)

    def chooses(self, shares: Sequence[Share], facts: Facts) -> Proof:
        total, (free, bound) = self.total_at(shares[0].tree), shares
        go, stop = (branch(shares, side) for side in self.sides())
        alike = [Linearity()(each, facts) for each in (go, stop)]
        stopped = balances(equal(stop[1].mean, self.payoff(total)), facts)

        def compared(case: Proof, early: bool) -> Proof:
            known, more = [*facts, case], (self.surplus if early else self.gain)(total)
            going = balances(equal(go[1].mean, self.payoff(total) + more), known)
            if early:
                gains = arith(self.gains, self.gaining, *known, degree=1)
                sign = rules.modus_ponens(instance(self.pays, {_TOTAL: total}), gains)
            else:
                sign = arith(self.signed(more) <= 0, self.losing, *known, degree=DEGREE)
            better, worse = (go, stop) if early else (stop, go)
            order = linear(worse[0].mean <= better[0].mean, sign, going, stopped, *alike)
            is_first = better[0].tree is free.tree.then
            sides = (branch(shares, side)[0].mean for side in ("then", "otherwise"))
            larger = (_FIRST if is_first else _SECOND).at(*sides, given=(order,))
            test = bound.tree.test if is_first else ~bound.tree.test
            chosen = taken(bound.mean, arith(test, case))
            parts = [(1, larger), (bound.weight, chosen), (1, alike[not early])]
            return added_up(balance(shares), parts)

        return self.by_side(balance(shares), total, compared)

    @cached_property
    def pays(self) -> Proof:
        """If the last roll below the limit gains, no surplus is a loss. By induction downwards."""
        steps, t, j = self.witness.steps, _TOTAL, integer("step#")
        chance, facts = from_sympy(steps.chance), self.policies.facts
        own = ONE if steps.low else 1 - chance

        def surplus(total: Term) -> Term:
            return self.signed(self.surplus(total))

        def claim(n: Term) -> Term:
            return forall(t, implies(LIMIT - n <= t, surplus(t) >= 0))

        late, before = rules.assume(t >= LIMIT - ZERO), rules.assume(claim(_N))
        none = linear(surplus(t) >= 0, balances(equal(self.surplus(t), 0), [*facts, late]))
        new = [rules.assume(each) for each in (t >= LIMIT - (_N + 1), t < LIMIT)]
        window = sum_over(j, max(steps.low, 1), from_sympy(steps.high), surplus(t + j))
        gain = self.signed(self.gain(t))
        renews = balances(equal(own * surplus(t), gain + chance * window), [*facts, new[1]])
        later = termwise(
            window >= 0,
            *facts,
            why=lambda k, inside: [use(before, t + k, given=[inside, new[0]])],
            unfold=False,
        )
        known = [*facts, rules.assume(self.gains), new[1]]
        signs = [arith(x, *known, degree=DEGREE) for x in (own > 0, gain >= 0, chance >= 0)]
        step = _SHARE.at(own, gain, chance, window, surplus(t), given=(renews, *signs, later))
        cases = (discharged(step, [t < LIMIT]), discharged(none, [late.conclusion]))
        step = rules.tautology(step.conclusion, arith((t < LIMIT) | late.conclusion), *cases)
        base, step = (
            rules.generalise(t, discharged(proof, [case.conclusion]))
            for proof, case in ((none, late), (step, new[0]))
        )
        every = instance(by_induction(claim(_N), _N, ZERO, base, step), {_N: abs(LIMIT - t)})
        return discharged(use(every, t), [self.gains])


def _by_sizes(numbers: Sequence[Term], facts: Facts, goal: Term) -> Proof:
    """Each part of the goal follows from the facts and the sizes of these numbers."""
    known = [*facts, *(each for number in numbers for each in size_bounds(number))]
    return rules.tautology(goal, *(linear(part, *known) for part in goal.args))


def _by_search(facts: Facts, goal: Term) -> Proof:
    return holds(goal, *facts, degree=DEGREE)
