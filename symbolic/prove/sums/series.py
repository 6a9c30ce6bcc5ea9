"""The coefficients of 1/(1 − Σ a·wᵉ)^(r + 1) as sums of binomial terms, and their recurrence.

With one term they are aᵐ·C(m + r, m). Each further term a·wᵉ joins by the binomial series: if F is
for the earlier terms, the coefficient is Σ_k C(k + r, k)·aᵏ·F(r + k, m − e·k). Pascal's rule then
carries the recurrence over. The lemmas are proved once, for variables in place of the terms.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from symbolic.core.budget import free, remembered
from symbolic.engine.binomials import binomial
from symbolic.kernel import rules
from symbolic.kernel.terms import (
    INTEGER,
    ONE,
    ZERO,
    Like,
    Term,
    add,
    any_of,
    equal,
    fresh,
    if_else,
    implies,
    integer,
    real,
    sum_over,
    term,
)
from symbolic.prove.arithmetic.arith import arith, linear
from symbolic.prove.arithmetic.combinations import Multiple, added_up, same_at
from symbolic.prove.logic.steps import Proof, discharged, instance
from symbolic.prove.logic.structure import induct, use
from symbolic.prove.sums.binomials import none_chosen, one_too_many, pascal
from symbolic.prove.sums.finite_sums import sum_arith

R, M, END = integer("r#"), integer("m#"), integer("end#")
_LAST = integer("last#")


def spike(m: Like) -> Term:
    return if_else(equal(m, 0), 1, 0)


@dataclass(frozen=True)
class InverseSeries:
    """`terms` has each (a, e). The first e is 1, and the others must be at least 1."""

    terms: tuple[tuple[Term, Term], ...]

    @property
    def earlier(self) -> InverseSeries:
        return InverseSeries(self.terms[:-1])

    def at(self, r: Like, m: Like) -> Term:
        if len(self.terms) > 1:
            return self.upto(r, m, m)
        return self.terms[0][0] ** term(m) * binomial(term(m) + r, m)

    def upto(self, r: Like, m: Like, end: Like) -> Term:
        k = fresh("k", INTEGER, term(r), term(m), *(part for each in self.terms for part in each))
        return sum_over(k, 0, end, self.summand(r, m, k))

    def summand(self, r: Like, m: Like, k: Term) -> Term:
        factor, stride = self.terms[-1]
        return binomial(k + r, k) * factor**k * self.earlier.at(r + k, m - stride * k)

    def before(self, r: Like, m: Term) -> Term:
        return add(*(factor * self.at(r, m - stride) for factor, stride in self.terms))

    def instance(self, lemma: Proof, values: dict[Term, Like], facts: Sequence[Proof]) -> Proof:
        """A general lemma for these terms, with its guards met by the facts."""
        pairs = zip(lemmas(len(self.terms)).series.terms, self.terms, strict=True)
        own = {a: b for names, parts in pairs for a, b in zip(names, parts, strict=True) if a.free}
        return use(instance(lemma, own | values), given=facts)


@remembered
def lemmas(count: int) -> Lemmas:
    strides = [ONE, *(integer(f"stride{place}#") for place in range(1, count))]
    series = InverseSeries(
        tuple((real(f"factor{at}#"), stride) for at, stride in enumerate(strides))
    )
    return (Lemmas if count == 1 else _Joined)(series)


class Lemmas:
    """In the variables `R`, `M` and `END`. The hypotheses are that each stride is at least 1."""

    def __init__(self, series: InverseSeries) -> None:
        self.series, self.factor = series, series.terms[-1][0]
        self.known = [rules.assume(stride >= 1) for _, stride in series.terms[1:]]

    @cached_property
    @free()
    def none(self) -> Proof:
        """No power is negative."""
        return arith(implies(M < 0, equal(self.series.at(R, M), 0)))

    @cached_property
    def cut(self) -> Proof:
        raise TypeError("with one term there is no sum")

    @cached_property
    @free()
    def unit(self) -> Proof:
        """For r = −1 the series is 1."""
        same = same_at(binomial, (M + -1, M), (M - 1, M))
        return arith(equal(self.series.at(-1, M), spike(M)), one_too_many(M), same)

    @cached_property
    @free()
    def recurrence(self) -> Proof:
        """Times the denominator, the series is that of r − 1."""
        series, a = self.series, self.factor
        lower = binomial(M - 1 + R, M - 1)
        moved = linear(
            equal(binomial(M + R, M), lower + binomial(M + (R - 1), M)),
            pascal(M + R, M),
            same_at(binomial, (M + R - 1, M - 1), (M - 1 + R, M - 1)),
            same_at(binomial, (M + R - 1, M), (M + (R - 1), M)),
        )
        raised = arith(equal(a**M * lower, a * a ** (M - 1) * lower))
        goal = equal(series.at(R, M), series.before(R, M) + series.at(R - 1, M))
        return added_up(goal, [(a**M, moved), (1, raised)])


class _Joined(Lemmas):
    def __init__(self, series: InverseSeries) -> None:
        super().__init__(series)
        self.stride, self.earlier = series.terms[-1][1], lemmas(len(series.terms) - 1)

    @cached_property
    @free()
    def none(self) -> Proof:
        return rules.cite("sum_empty", *self.series.at(R, M).args)

    @cached_property
    @free()
    def cut(self) -> Proof:
        """The sum may stop at any `END` from which on the terms have a negative power."""
        series, stride = self.series, self.stride
        start, short = rules.assume(END >= -1), rules.assume((END + 1) * stride > M)
        later = rules.assume(END <= _LAST)
        past = arith(M - stride * (_LAST + 1) < 0, short, later, *self.known)
        values = {R: R + (_LAST + 1), M: M - stride * (_LAST + 1)}
        nothing = rules.modus_ponens(instance(self.earlier.none, values), past)
        step = rules.cite("sum_step", *series.upto(R, M, END).args[:2], _LAST)
        step = rules.modus_ponens(step, linear(step.conclusion.args[0], start, later))
        weight = binomial(_LAST + 1 + R, _LAST + 1) * self.factor ** (_LAST + 1)
        longer = equal(series.upto(R, M, _LAST + 1), series.upto(R, M, _LAST))
        level = added_up(longer, [(1, step), (weight, nothing)])
        claim = equal(series.upto(R, M, _LAST), series.upto(R, M, END))
        same = discharged(induct(claim, _LAST, END, level), [start.conclusion, short.conclusion])
        goal, cases = equal(series.upto(R, M, END), series.at(R, M)), []
        for case, first, last in (
            ((M >= 0) & (END <= M), END, M),
            ((M >= 0) & (M <= END), M, END),
            ((M < 0) & (END >= 0), term(-1), END),
            ((M < 0) & (END < 0), None, END),
        ):
            known = [rules.assume(case), short, *self.known]
            ends = [] if first is None else [instance(same, {END: first, _LAST: last})]
            proof = arith(goal, *(use(each, given=known) for each in ends), known[0])
            cases.append(rules.discharge(case, proof))
        cover = arith(any_of(*(each.conclusion.args[0] for each in cases)))
        return discharged(rules.tautology(goal, cover, *cases), [short.conclusion])

    @cached_property
    @free()
    def unit(self) -> Proof:
        """Only the first term is not 0."""
        series, begun, k = self.series, rules.assume(M >= 0), _LAST + 1
        later, function = rules.assume(_LAST >= 0), series.at(-1, M).args[0]
        moved = same_at(binomial, (k + -1, k), (k - 1, k))
        zero = arith(equal(binomial(k + -1, k), 0), one_too_many(k), moved, later)
        step = use(rules.cite("sum_step", function, ZERO, _LAST), given=[later])
        weight = self.factor**k * series.earlier.at(-1 + k, M - self.stride * k)
        longer = equal(series.upto(-1, M, k), series.upto(-1, M, _LAST))
        level = added_up(longer, [(1, step), (weight, zero)])
        claim = equal(series.upto(-1, M, _LAST), spike(M))
        whole = instance(induct(claim, _LAST, 0, self.first_term(), level), {_LAST: M})
        return arith(
            equal(series.at(-1, M), spike(M)), discharged(use(whole, given=[begun]), [M >= 0])
        )

    def first_term(self) -> Proof:
        series, o = self.series, term(-1) + 1
        ways, power = binomial(o + -1, o), self.factor**o
        parts: list[Multiple] = [
            (1, use(rules.cite("sum_step", *series.upto(-1, M, -1).args))),
            (1, use(rules.cite("sum_empty", *series.upto(-1, M, -1).args))),
            (-1, same_at(series.upto, (-1, M, o), (-1, M, 0))),
            (ways * power, same_at(series.earlier.at, (-1 + o, M - self.stride * o), (-1, M))),
            (ways * power, self.earlier.unit),
            (ways * spike(M), same_at(lambda x: self.factor**x, [o], [0])),
            (ways * spike(M), rules.cite("power_zero", self.factor)),
            (spike(M), arith(equal(ways, 1), none_chosen(o + -1, o))),
        ]
        return added_up(equal(series.upto(-1, M, 0), spike(M)), parts)

    @cached_property
    @free()
    def recurrence(self) -> Proof:
        series, begun = self.series, rules.assume(M >= 0)
        known = [*self.known, begun]
        totals = [M - stride for _, stride in series.terms]
        parts = (a * series.upto(R, m, M) for (a, _), m in zip(series.terms, totals, strict=True))
        long = equal(series.at(R, M), add(*parts) + series.at(R - 1, M))
        first = arith(equal(self.carried(term(0)), 0))
        past = M - self.stride - self.stride * (M + 1 - 1)
        values = {R: R + (M + 1 - 1), M: past}
        nothing = use(instance(self.earlier.none, values), given=known)
        weight = self.factor * binomial(M + 1 - 1 + R, M + 1 - 1) * self.factor ** (M + 1 - 1)
        last = added_up(equal(self.carried(M + 1), 0), [(weight, nothing)])
        summed = sum_arith(
            long, begun, first, last, why=self.termwise, antidifference=self.carried, unfold=False
        )
        goal = equal(series.at(R, M), series.before(R, M) + series.at(R - 1, M))
        cuts = [use(instance(self.cut, {M: m, END: M}), given=known) for m in totals]
        factors = (factor for factor, _ in series.terms)
        usual = added_up(goal, [(1, summed), *zip(factors, cuts, strict=True)])
        known = [*self.known, rules.assume(M < 0)]
        places = [(R, M), (R - 1, M), *((R, m) for m in totals)]
        empty = [use(instance(self.none, {R: r, M: m}), given=known) for r, m in places]
        weights = [ONE, -ONE, *(-factor for factor, _ in series.terms)]
        early = added_up(goal, zip(weights, empty, strict=True))
        cases = discharged(usual, [M >= 0]), discharged(early, [M < 0])
        return rules.tautology(goal, *cases, arith((M >= 0) | (M < 0)))

    def carried(self, k: Term) -> Term:
        return self.factor * self.series.summand(R, M - self.stride, k - 1)

    def termwise(self, k: Term, in_range: Proof) -> list[Proof]:
        series, a, stride = self.series, self.factor, self.stride
        inner, there = series.earlier, M - stride * k
        ways, fewer = binomial(k + R, k), binomial(k - 1 + R, k - 1)
        lower = inner.at(R + k - 1, there)
        parts = [(ways * a**k, instance(self.earlier.recurrence, {R: R + k, M: there}))]
        for factor, step in inner.terms:
            moved = same_at(inner.at, (R + k, there - step), (R + k, M - step - stride * k))
            parts.append((factor * ways * a**k, moved))
        parts += [
            (a**k * lower, pascal(k + R, k)),
            (a**k * lower, same_at(binomial, (k + R - 1, k - 1), (k - 1 + R, k - 1))),
            (a**k * lower, same_at(binomial, (k + R - 1, k), (k + (R - 1), k))),
            (
                a**k * binomial(k + (R - 1), k),
                same_at(inner.at, (R + k - 1, there), (R - 1 + k, there)),
            ),
            (lower, arith(equal(a**k * fewer, a * a ** (k - 1) * fewer), in_range)),
            (
                a * a ** (k - 1) * fewer,
                same_at(inner.at, (R + k - 1, there), (R + (k - 1), M - stride - stride * (k - 1))),
            ),
            (a, same_at(lambda j: series.summand(R, M - stride, j), [k + 1 - 1], [k])),
        ]
        before = (x * series.summand(R, M - step, k) for x, step in series.terms)
        left = series.summand(R, M, k) - add(*before) - series.summand(R - 1, M, k)
        return [added_up(equal(left, self.carried(k) - self.carried(k + 1)), parts)]
