"""Games whose rounds never run out: sums over them are limits, each proved from a rate."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import sympy

from symbolic.kernel import games, rules
from symbolic.kernel.terms import (
    ONE,
    ZERO,
    Like,
    Term,
    add,
    equal,
    floor,
    fun,
    integer,
    multiply,
    real,
    sqrt,
)
from symbolic.tactics.analysis import converges, within
from symbolic.tactics.arithmetic import arith, attempt, linear
from symbolic.tactics.failure import Unproved
from symbolic.tactics.gosper import Hypergeometric
from symbolic.tactics.logic import induct, use
from symbolic.tactics.signs import by_factors, product_of
from symbolic.tactics.steps import Proof, discharged, guards, instance
from symbolic.tactics.stopping import Observe, Payoff, Rounds
from symbolic.tactics.sums import sum_arith

_N, _K, _U, _BOUND, _WEIGHT = integer("N"), integer("k"), real("u"), real("C"), real("c")


@dataclass(frozen=True)
class Tail:
    """A polynomial in k, by its coefficients from the constant up, times a falling `term` in k."""

    coefficients: Sequence[Term]
    term: Term

    def written(self, k: Term) -> Term:
        powers = enumerate(self.coefficients)
        return (
            add(*(weight * k**power if power else weight for power, weight in powers)) * self.term
        )


class Endless(Rounds):
    """Rounds 1, 2, … without end. `final` is a variable, at which the sums over them are cut."""

    def __init__(
        self,
        payoff: Payoff,
        k: Term,
        cut: Term,
        *,
        state: Mapping[str, Like],
        reach: Term,
        pays: Term,
        earned: Term,
        given: Sequence[Proof],
    ) -> None:
        super().__init__(
            payoff, k, 1, cut, state=state, reach=reach, pays=pays, earned=earned, given=given
        )

    def law(self, quantity: Term) -> Proof:
        described = (self.point, self.state, self.earned, self.pays(self.k), self.reach(self.k))
        proof = games.stopping_law(quantity, self.k, self.first, None, *described)
        return rules.modus_ponens(proof, *map(self.meet, guards(proof.conclusion)[0]))

    def meet(self, obligation: Term) -> Proof:
        if obligation.op == "tends_to":
            return self._vanishing
        if obligation.op != "or":
            return super().meet(obligation)
        for one_sign in obligation.args:
            if proof := attempt(one_sign, *self.given):
                return rules.tautology(obligation, proof)
        raise Unproved(obligation, "The payoff of a game without end must keep one sign")

    @cached_property
    def _vanishing(self) -> Proof:
        reach = self.reach(self.final)
        same = linear(equal(reach, reach))
        return self.limit(reach, ZERO, [same], [Tail([ONE], self.reach(self.k))], ahead=0)

    def by_limits(self, quantity: Term, *limits: Proof) -> Proof:
        """The quantity, from the limits of the sums that the law gives for it."""
        values = (limit.conclusion.args[1] for limit in limits)
        return rules.modus_ponens(rules.specialise(self.law(quantity), *values), *limits)

    def up_to_final(self, index: Term) -> list[Term]:
        return []

    @property
    def beyond(self) -> Term:
        return ZERO

    @cached_property
    def ends_known(self) -> list[Proof]:
        return [arith(equal(self.reach(self.first), 1), *self.given)]

    def telescoped(self, name: str, needed: list[Term], antidifference: Observe, to: Term) -> Proof:
        quantity = self.payoff.pmf(self.x) if name == "pmf" else self.payoff.cdf(self.x)
        convergence = self.law(quantity).conclusion.args[0](to).args[0]
        whole, late = convergence.args[0](self.final), rules.assume(self.m + 1 <= self.final)
        tails = [Tail([ONE], self.reach(self.k))] if name == "cdf" and self.direction < 0 else []
        known = [*self.given, *map(rules.assume, needed), late]
        goal = equal(whole, to - self.reach(self.final + 1) if tails else to)
        partial = sum_arith(
            goal,
            *known,
            *self.ends_known,
            why=self.order,
            antidifference=antidifference,
            unfold=False,
        )
        limit = self.limit(whole, to, [partial], tails, start=self.m + 1)
        return discharged(self.by_limits(quantity, limit), needed)

    def limit(
        self,
        whole: Term,
        value: Term,
        facts: Sequence[Proof],
        tails: Sequence[Tail],
        *,
        start: Term = ONE,
        ahead: int = 1,
    ) -> Proof:
        """`whole → value`, where the facts put them apart by the tails at `final + ahead`."""
        cut, starts, bounds, rates = self.final, [ONE, start], [], []
        for tail in tails:
            first, bound, fall = self._falling(tail)
            starts.append(first)
            for power, weight in enumerate(tail.coefficients):
                small = instance(fall[power], {self.k: cut + ahead if ahead else cut})
                k, size = (cut + ahead if ahead else cut), small.conclusion.args[1].args[0].args[1]
                named = {_N: cut, _K: k, _U: size, _BOUND: bound, _WEIGHT: weight}
                bounds += [small, instance(_small(), named)]
                rates.append((1 + weight**2) * bound)
        from_all = add(*(each**2 for each in dict.fromkeys(starts)))
        late = rules.assume(from_all <= cut)
        past = [arith(each <= cut, late, *self.given) for each in dict.fromkeys(starts)]
        near = [use(fact, given=[*past, *bounds[::2]]) for fact in bounds[1::2]]
        met = [_supposing_only(fact, cut, past) for fact in facts]
        sides = [rules.tautology(side, fact) for fact in near for side in fact.conclusion.args]
        claim = within(whole, value, add(*rates), cut)
        proof = rules.tautology(claim, *(linear(side, *met, *sides) for side in claim.args))
        return converges(proof, cut, from_all)

    def _falling(self, tail: Tail) -> tuple[Term, Term, list[Proof]]:
        """From some k on, k(k + 1)…(k + d)·term never grows. So k^i·term ≤ C/k for each i ≤ d."""
        k, size, degree = self.k, fun(self.k, tail.term), len(tail.coefficients)
        form = Hypergeometric(tail.term, k)
        ((unknown, _),) = form.classes().items()
        ratio = form.term(form.ratio(unknown))
        room = k - (k + degree) * ratio
        start = self._beyond_roots(room)
        known = [*self.given, rules.assume(k >= 1)]
        onward = by_factors(ratio >= 0, k, *known)
        signed = use(induct(size(k) >= 0, k, 1, onward, *self.given), given=known)
        rest = [linear(k + i >= 0, *known) for i in range(1, degree)]
        weighted = fun(k, multiply(k, *(each.conclusion.args[1] for each in rest), size(k)))
        late = [*self.given, rules.assume(start <= k)]
        positive = arith(k >= 1, *late)
        step = product_of(by_factors(room >= 0, k, *late, positive), signed, *rest)
        step = _supposing_only(step, k, [positive], start <= k)
        bounded = induct(weighted(k) <= weighted(start), k, start, step, positive, *self.given)
        facts = []
        for power in range(degree):
            spare = arith(
                weighted(k).args[0] * multiply(*weighted(k).args[1:-1]) - k ** (power + 1) >= 0,
                *known,
                degree=degree,
            )
            part = k**power * size(k)
            lower = product_of(arith(k**power >= 0, *known, degree=degree), signed)
            upper = linear(
                k * part <= weighted(start), use(bounded, given=late), product_of(spare, signed)
            )
            both = rules.tautology(lower.conclusion & upper.conclusion, lower, upper)
            facts.append(
                rules.discharge(start <= k, _supposing_only(both, k, [positive], start <= k))
            )
        return start, weighted(start), facts

    def _beyond_roots(self, rational: Term) -> Term:
        """A whole number, at least 1, past every root of the numerator, by Cauchy's bound."""
        form = Hypergeometric(rational, self.k)
        top = sympy.fraction(sympy.cancel(form.expr))[0]
        lead, *others = sympy.Poly(top, sympy.Symbol(self.k.data[0])).all_coeffs()
        sizes = []
        for ratio in (form.term(sympy.cancel(-other / lead)) for other in others):
            if not attempt(ratio <= 0, *self.given):
                sizes.append(ratio if attempt(ratio >= 0, *self.given) else 1 + ratio**2)
        return floor(add(*sizes)) + 1 if sizes else ONE


def _supposing_only(fact: Proof, index: Term, known: Sequence[Proof], *kept: Term) -> Proof:
    """The fact with its hypotheses on the index, but for those kept, proved from what is known."""
    for hypothesis in fact.hypotheses:
        if index in hypothesis.free and hypothesis not in kept:
            fact = rules.modus_ponens(rules.discharge(hypothesis, fact), arith(hypothesis, *known))
    return fact


@cache
def _small() -> Proof:
    """If u ≤ C/k and N ≤ k, then c·u is within (1 + c²)·C/√N of 0."""
    needed = [_N >= 1, _N <= _K, (_U >= 0) & (_K * _U <= _BOUND)]
    known = [rules.assume(each) for each in needed]
    root = arith((sqrt(_N) >= 1) & (sqrt(_N) <= _K), arith(sqrt(_N) >= 1, known[0]), *known[:2])
    below = arith(_BOUND / sqrt(_N) >= _U, arith(sqrt(_N) * _U <= _BOUND, root, known[2]), root)
    claim = within(_WEIGHT * _U, 0, (1 + _WEIGHT**2) * _BOUND, _N)
    spare = linear(_BOUND / sqrt(_N) - _U >= 0, below)
    square = arith(1 + _WEIGHT**2 >= 0)
    sizes = [arith(1 + _WEIGHT**2 + side >= 0, squares=[1 + side]) for side in (_WEIGHT, -_WEIGHT)]
    positive = rules.tautology(_U >= 0, known[2])
    products = [product_of(square, spare), *(product_of(size, positive) for size in sizes)]
    sides = (linear(side, *products) for side in claim.args)
    return discharged(rules.tautology(claim, *sides), needed)
