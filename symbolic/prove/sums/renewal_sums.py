"""Renewal sums in proofs: as running totals of a series' coefficients, with their recurrence.

An equation that is linear in them holds if the series' denominator divides it. The division takes
the total with the highest end first, and leaves polynomials.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial

import sympy

from symbolic.algebra.renewal import Visits, with_sums
from symbolic.core.budget import remembered
from symbolic.core.errors import Declined
from symbolic.engine.binomials import binomial
from symbolic.engine.translate import Names, from_sympy, whole_from_sympy
from symbolic.kernel import rules
from symbolic.kernel.terms import (
    ONE,
    ZERO,
    Like,
    Term,
    add,
    any_of,
    equal,
    floor,
    if_else,
    implies,
    integer,
    nonzero,
    real,
    subterms,
    sum_over,
    term,
)
from symbolic.prove.arithmetic.arith import arith, attempt, linear
from symbolic.prove.arithmetic.combinations import Multiple, added_up, equal_at, same_at
from symbolic.prove.arithmetic.definitions import atoms
from symbolic.prove.arithmetic.polynomials import MayVanish, Ring
from symbolic.prove.arithmetic.power_identities import identity
from symbolic.prove.evaluation import evaluate
from symbolic.prove.failure import Unproved
from symbolic.prove.logic.schemas import Schema
from symbolic.prove.logic.steps import (
    Proof,
    discharged,
    instance,
    new_index,
    reflexivity,
    replaced,
    rewritten_right,
)
from symbolic.prove.logic.structure import induct, use
from symbolic.prove.matching import values_for
from symbolic.prove.outline import define
from symbolic.prove.sums.binomials import ways
from symbolic.prove.sums.closed_sums import closed_sum, right_side
from symbolic.prove.sums.finite_sums import cancelling
from symbolic.prove.sums.running_totals import (
    Totals,
    depth,
    last_term,
    nothing,
    sequence_of,
)
from symbolic.prove.sums.series import END, M, R, Series, lemmas, spike
from symbolic.prove.sums.spelling import respelled, within

MOST_DIVISIONS = 400
MOST_SPLITS = 4
FAR = 1000
"""Ends are ordered as they are where each symbol of a stride is this large."""
_INDEX = integer("index#")


def total(series: Series, times: int, power: int, end: Like) -> Term:
    """The coefficient of the series to this power, summed so many times."""
    if not times:
        return series.at(power - 1, end)
    return sum_over(_INDEX, 0, end, total(series, times - 1, power, _INDEX))


def with_totals(expr: sympy.Basic, names: Names | None = None) -> Term:
    """`from_sympy`, with running totals for `Visits`."""
    if not expr.has(Visits):
        return from_sympy(expr, names)
    counts = {count: sympy.Symbol(f"visits#{n}") for n, count in enumerate(_ordered(expr))}
    terms = {name.name: _count(count, names or {}) for count, name in counts.items()}
    return from_sympy(expr.xreplace(counts), {**(names or {}), **terms})


def _ordered(*parts: sympy.Basic) -> list[Visits]:
    return sorted({x for part in parts for x in part.atoms(Visits)}, key=sympy.default_sort_key)


def _series(count: Visits, names: Names) -> Series:
    terms = count.steps.denominator()[1]
    return Series(tuple((from_sympy(a, names), whole_from_sympy(e, names)) for a, e in terms))


def _count(count: Visits, names: Names) -> Term:
    end, scale = whole_from_sympy(count.total, names), count.steps.denominator()[0] ** count.power
    found = _totalled(_series(count, names), count.order - 1, count.power, end)
    return found if scale == 1 else from_sympy(scale, names) * found


def _totalled(series: Series, times: int, power: int, end: Term) -> Term:
    if times:
        return total(series, times, power, end)
    return total(series, 1, power, end) - total(series, 1, power, end - 1)


@remembered
def read(whole: Term) -> tuple[Series, int]:
    """The series of a running total, and its power."""
    for count in (2, 3):
        general = lemmas(count).series
        names = [part for pair in general.terms for part in pair if part.free]
        pattern = define("F", R, *names, general.at(R, M))
        if found := values_for(pattern, sequence_of(whole, M)):
            terms = tuple((found[a], found.get(e, e)) for a, e in general.terms)
            return Series(terms), int(found[R].data) + 1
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


# The sums as a formula has them.


def as_totals(
    formula: Term,
    counts: Iterable[Visits],
    facts: Sequence[Proof],
    values: Mapping[sympy.Symbol, sympy.Expr] = {},
) -> Proof:
    """`formula = ` the same, with running totals for the sums that `with_sums` gave these counts.

    The formula has these `values` for some of their symbols.
    """
    proof, names = (
        reflexivity(formula),
        {x.name: whole_from_sympy(y, {}) for x, y in values.items()},
    )
    for count in _ordered(*counts):
        written = with_sums(count.xreplace(values), lambda *wishes: f"{wishes[0]}#")
        if not written.has(sympy.Sum):
            continue
        (whole,) = (from_sympy(x) for x in sympy.Mul.make_args(written) if isinstance(x, sympy.Sum))
        if whole in subterms(right_side(proof)):
            proof = rewritten_right(proof, _as_total(whole, count, names, facts))
    return proof


def _as_total(whole: Term, count: Visits, names: Names, facts: Sequence[Proof]) -> Proof:
    series, end = _series(count, names), whole_from_sympy(count.total, names)

    def coefficient(inner: Term, m: Term, known: Sequence[Proof]) -> Proof:
        same = _matched(inner, ONE, series, term(count.power - 1), m, known)
        rise = last_term(total(series, 1, count.power, m))
        return added_up(equal(inner, _totalled(series, 0, count.power, m)), [(1, same), (-1, rise)])

    if count.order == 1:
        return coefficient(whole, end, facts)
    i, last = new_index("i", facts, whole), whole.args[2]
    (inner,) = (atom for atom in atoms(whole.args[0](i)) if atom.op == "sum")
    weight, known = replaced(whole.args[0](i), {inner: ONE}), within(i, ZERO, last, facts)
    each = coefficient(inner, last - i, known)
    plain = sum_over(i, 0, last, weight * right_side(each))
    each = added_up(equal(whole.args[0](i) - plain.args[0](i), 0), [(weight, each)])
    same = cancelling([(ONE, whole), (-ONE, plain)], i, each)
    counted = partial(_totalled, series, count.order - 1, count.power)
    goal, cases = equal(whole, counted(last)), []
    for case in (last >= 0, last < 0):
        closed = closed_sum(plain, *(known := [*facts, rules.assume(case)]))
        rest = by_renewal(equal(right_side(closed), goal.args[1]), known)
        cases.append(discharged(added_up(goal, [(1, same), (1, closed), (1, rest)]), [case]))
    found = rules.tautology(goal, *cases, arith((last >= 0) | (last < 0), unfold=False))
    moved = equal_at(counted, [arith(equal(last, end), *facts, unfold=False)])
    return added_up(equal(whole, counted(end)), [(1, found), (1, moved)])


_X, _Y, _STRIDE = real("x"), real("y"), real("stride")
_ROUNDED = Schema(
    (_X, _Y, _STRIDE), implies(_STRIDE >= 1, _X <= _Y * _STRIDE, (floor(_Y) + 1) * _STRIDE > _X)
)


def _matched(
    whole: Term, weight: Term, series: Series, r: Term, m: Term, facts: Sequence[Proof]
) -> Proof:
    """`whole = weight·coefficient`, for sums that have the same terms but for their spelling."""
    goal = equal(whole, weight * series.at(r, m))
    if len(series.terms) == 1:
        return respelled(goal, facts)
    (factor, stride), last = series.terms[-1], whole.args[2]
    k = new_index("k", facts, goal)
    each = _matched(
        whole.args[0](k),
        weight * binomial(k + r, k) * factor**k,
        series.earlier,
        r + k,
        m - stride * k,
        within(k, ZERO, last, facts),
    )
    each = added_up(equal(whole.args[0](k) - weight * series.summand(r, m, k), 0), [(1, each)])
    same = cancelling([(ONE, whole), (-weight, series.upto(r, m, last))], k, each)
    rounded = (atom.args[0] for atom in atoms(last)[-1:] if atom.op == "floor")
    bounds = [_ROUNDED.at(m - (last - floor(y)) * stride, y, stride) for y in rounded]
    general = lemmas(len(series.terms)).cut
    cut = series.instance(general, {R: r, M: m, END: last}, [*facts, *bounds])
    return added_up(goal, [(1, same), (weight, cut)])
