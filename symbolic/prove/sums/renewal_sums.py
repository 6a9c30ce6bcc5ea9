"""Renewal sums in proofs: as running totals of a series' coefficients, with their recurrence.

An equation that is linear in them holds if the series' denominator divides it. The division takes
the total with the highest end first, and leaves polynomials.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import partial

import sympy

from symbolic.algebra.renewal import Visits
from symbolic.core.budget import remembered
from symbolic.core.errors import Declined
from symbolic.engine.translate import Names, from_sympy, whole_from_sympy
from symbolic.kernel import rules
from symbolic.kernel.terms import (
    ONE,
    Like,
    Term,
    add,
    any_of,
    equal,
    if_else,
    implies,
    integer,
    nonzero,
    sum_over,
    term,
)
from symbolic.prove.arithmetic.arith import arith, attempt, linear
from symbolic.prove.arithmetic.combinations import Multiple, added_up, same_at
from symbolic.prove.arithmetic.polynomials import MayVanish, Ring
from symbolic.prove.arithmetic.power_identities import identity
from symbolic.prove.evaluation import evaluate
from symbolic.prove.failure import Unproved
from symbolic.prove.logic.steps import (
    Proof,
    discharged,
    instance,
)
from symbolic.prove.logic.structure import induct, use
from symbolic.prove.matching import values_for
from symbolic.prove.outline import define
from symbolic.prove.sums.binomials import ways
from symbolic.prove.sums.running_totals import (
    Totals,
    depth,
    last_term,
    nothing,
    sequence_of,
)
from symbolic.prove.sums.series import InverseSeries, M, R, lemmas, spike

MOST_DIVISIONS = 400
MOST_SPLITS = 4
FAR = 1000
"""Ends are ordered as they are where each symbol of a stride is this large."""
_INDEX = integer("index#")


def total(series: InverseSeries, times: int, power: int, end: Like) -> Term:
    """The coefficient of the series to this power, summed so many times."""
    if not times:
        return series.at(power - 1, end)
    return sum_over(_INDEX, 0, end, total(series, times - 1, power, _INDEX))


def with_totals(expr: sympy.Basic, names: Names | None = None) -> Term:
    """`from_sympy`, with running totals for `Visits`."""
    if not expr.has(Visits):
        return from_sympy(expr, names)
    counts = {count: sympy.Symbol(f"visits#{n}") for n, count in enumerate(in_order(expr))}
    terms = {name.name: _count(count, names or {}) for count, name in counts.items()}
    return from_sympy(expr.xreplace(counts), {**(names or {}), **terms})


def in_order(*parts: sympy.Basic) -> list[Visits]:
    return sorted({x for part in parts for x in part.atoms(Visits)}, key=sympy.default_sort_key)


def series_of(count: Visits, names: Names) -> InverseSeries:
    terms = count.steps.denominator()[1]
    return InverseSeries(
        tuple((from_sympy(a, names), whole_from_sympy(e, names)) for a, e in terms)
    )


def _count(count: Visits, names: Names) -> Term:
    end, scale = whole_from_sympy(count.total, names), count.steps.denominator()[0] ** count.power
    found = totalled(series_of(count, names), count.order - 1, count.power, end)
    return found if scale == 1 else from_sympy(scale, names) * found


def totalled(series: InverseSeries, times: int, power: int, end: Term) -> Term:
    if times:
        return total(series, times, power, end)
    return total(series, 1, power, end) - total(series, 1, power, end - 1)


@remembered
def read(whole: Term) -> tuple[InverseSeries, int]:
    """The series of a running total, and its power."""
    for count in (2, 3):
        general = lemmas(count).series
        names = [part for pair in general.terms for part in pair if part.free]
        pattern = define("F", R, *names, general.at(R, M))
        if found := values_for(pattern, sequence_of(whole, M)):
            terms = tuple((found[a], found.get(e, e)) for a, e in general.terms)
            return InverseSeries(terms), int(found[R].data) + 1
    raise Declined("a sum is not that of a walk's visits")


def _unit(times: int, m: Term) -> Term:
    """The series 1, summed so many times."""
    return if_else(m >= 0, ways(m, times - 1), 0) if times else spike(m)


@remembered
def _unit_is_polynomial(times: int) -> Proof:
    goal = equal(_unit(times, M), ways(M, times - 1))
    cases = [M >= 0, *(equal(M, -j) for j in range(1, times))]
    proofs = (discharged(arith(goal, rules.assume(case)), [case]) for case in cases)
    cover = arith(implies(1 - times <= M, any_of(*cases)))
    return rules.tautology(implies(1 - times <= M, goal), cover, *proofs)


@remembered
def _recurrence(count: int, times: int, power: int) -> Proof:
    """That of the series' coefficients holds for their running totals too."""
    general = lemmas(count)
    series, own = general.series, partial(total, general.series, times, power)

    def lower(m: Term) -> Term:
        return total(series, times, power - 1, m) if power > 1 else _unit(times, m)

    def claim(m: Term) -> Term:
        return equal(own(m), add(*(a * own(m - e) for a, e in series.terms)) + lower(m))

    if not times:
        same = same_at(series.at, (term(power - 1) - 1, M), (power - 2, M))
        parts = [instance(general.recurrence, {R: power - 1}), same, *[general.unit] * (power == 1)]
        return added_up(claim(M), ((1, each) for each in parts))
    early = rules.assume(M < 0)
    places = [(ONE, M), *((-a, M - e) for a, e in series.terms)]
    none = [(a, nothing(own(m), linear(m < 0, early, *general.known))) for a, m in places]
    before = added_up(claim(M), [*none, (-1, arith(equal(lower(M), 0), early))])
    steps: list[Multiple] = [
        (1, rules.assume(claim(M))),
        (1, instance(_recurrence(count, times - 1, power), {M: M + 1})),
    ]
    for a, e in ((ONE, None), *((-a, e) for a, e in series.terms)):
        later, now = (M + 1, M) if e is None else (M + 1 - e, M - e)
        steps += [(a, last_term(own(later))), (a, same_at(own, [later - 1], [now]))]
    if power > 1:
        steps += [(-1, last_term(lower(M + 1))), (-1, same_at(lower, [M + 1 - 1], [M]))]
    else:
        rise = equal(lower(M + 1), lower(M) + _unit(times - 1, M + 1))
        steps.append((-1, _unit_step(rise)))
    start = use(instance(before, {M: -1}))
    begun = induct(claim(M), M, -1, start, added_up(claim(M + 1), steps), unfold=False)
    cover = arith((M < 0) | (M >= -1))
    return rules.tautology(claim(M), cover, discharged(before, [M < 0]), begun)


def _unit_step(goal: Term) -> Proof:
    cases = [M >= 0, equal(M, -1), M < -1]
    proofs = (discharged(arith(goal, rules.assume(case)), [case]) for case in cases)
    return rules.tautology(goal, arith(any_of(*cases)), *proofs)


def recurrence(whole: Term, facts: Sequence[Proof]) -> Proof:
    """`total = ` the earlier ones, and one of a lower power or a polynomial."""
    series, power = read(whole)
    general = _recurrence(len(series.terms), depth(whole), power)
    return series.instance(general, {M: whole.args[2]}, facts)


class _Undecided(Exception):
    """The facts leave open whether an end is negative."""


def by_renewal(goal: Term, facts: Sequence[Proof], splits: int = MOST_SPLITS) -> Proof:
    """Prove an equation whose only sums are running totals."""
    ring = Ring(lambda divisor: attempt(nonzero(divisor), *facts))
    try:
        return _Division(facts, ring).balanced(goal)
    except MayVanish as divisor:
        raise Unproved(nonzero(divisor.args[0])) from None
    except _Undecided as open_test:
        cases = (open_test.args[0], ~open_test.args[0])
    if not splits:
        raise Unproved(goal, "The renewal sums do not cancel")
    proofs = (by_renewal(goal, [*facts, rules.assume(case)], splits - 1) for case in cases)
    return rules.tautology(goal, *map(rules.discharge, cases, proofs))


class _Division(Totals):
    def reduce(self) -> None:
        totals, negative = self.present(), dict[Term, Proof | None]()
        self.raise_to(max(map(depth, totals), default=0))
        for _ in range(MOST_DIVISIONS):
            if not (totals := self.present()):
                return
            whole = max(totals, key=_priority)
            end = whole.args[2]
            if end not in negative:
                negative[end] = attempt(end < 0, *self.facts, unfold=False)
            if (proof := negative[end]) is not None:
                self.put(whole, nothing(whole, proof))
            else:
                self.divide(whole)
        raise Unproved(equal(self.ring.write(self.left), 0), "The renewal sums do not cancel")

    def divide(self, whole: Term) -> None:
        times, end = depth(whole), whole.args[2]
        if read(whole)[1] > 1:
            return self.put(whole, recurrence(whole, self.facts))
        if (begun := attempt(end >= 1 - times, *self.facts, unfold=False)) is None:
            raise _Undecided(end < 0)
        plain = rules.modus_ponens(instance(_unit_is_polynomial(times), {M: end}), begun)
        self.put(whole, recurrence(whole, self.facts))
        self.put(_unit(times, end), plain)

    def remainder(self, goal: Term) -> Proof:
        return identity(goal, *self.facts)


@remembered
def _priority(whole: Term) -> tuple[int, object]:
    series, power = read(whole)
    far = frozenset().union(*(stride.free for _, stride in series.terms))
    return power, evaluate(
        whole.args[2], {x: Fraction(FAR * (x in far)) for x in whole.args[2].free}
    )
