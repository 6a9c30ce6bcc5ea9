"""A formula's sums of binomial terms are the running totals with which its proof works."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import sympy

from symbolic.algebra.renewal import Visits, with_sums
from symbolic.engine.binomials import binomial
from symbolic.engine.translate import Names, from_sympy, whole_from_sympy
from symbolic.kernel import rules
from symbolic.kernel.terms import (
    ONE,
    ZERO,
    Term,
    equal,
    floor,
    implies,
    real,
    subterms,
    sum_over,
    term,
)
from symbolic.prove.arithmetic.arith import arith
from symbolic.prove.arithmetic.combinations import added_up
from symbolic.prove.arithmetic.definitions import atoms
from symbolic.prove.logic.schemas import Schema
from symbolic.prove.logic.steps import (
    Proof,
    discharged,
    equal_at,
    new_index,
    reflexivity,
    replaced,
    rewritten_right,
)
from symbolic.prove.sums.closed_sums import closed_sum, right_side
from symbolic.prove.sums.finite_sums import cancelling
from symbolic.prove.sums.renewal_sums import by_renewal, in_order, series_of, total, totalled
from symbolic.prove.sums.running_totals import (
    last_term,
)
from symbolic.prove.sums.series import END, InverseSeries, M, R, lemmas
from symbolic.prove.sums.spelling import respelled, within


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
    for count in in_order(*counts):
        written = with_sums(count.xreplace(values), lambda *wishes: f"{wishes[0]}#")
        if not written.has(sympy.Sum):
            continue
        (whole,) = (from_sympy(x) for x in sympy.Mul.make_args(written) if isinstance(x, sympy.Sum))
        if whole in subterms(right_side(proof)):
            proof = rewritten_right(proof, _as_total(whole, count, names, facts))
    return proof


def _as_total(whole: Term, count: Visits, names: Names, facts: Sequence[Proof]) -> Proof:
    series, end = series_of(count, names), whole_from_sympy(count.total, names)

    def coefficient(inner: Term, m: Term, known: Sequence[Proof]) -> Proof:
        same = _matched(inner, ONE, series, term(count.power - 1), m, known)
        rise = last_term(total(series, 1, count.power, m))
        return added_up(equal(inner, totalled(series, 0, count.power, m)), [(1, same), (-1, rise)])

    if count.order == 1:
        return coefficient(whole, end, facts)
    i, last = new_index("i", facts, whole), whole.args[2]
    (inner,) = (atom for atom in atoms(whole.args[0](i)) if atom.op == "sum")
    weight, known = replaced(whole.args[0](i), {inner: ONE}), within(i, ZERO, last, facts)
    each = coefficient(inner, last - i, known)
    plain = sum_over(i, 0, last, weight * right_side(each))
    each = added_up(equal(whole.args[0](i) - plain.args[0](i), 0), [(weight, each)])
    same = cancelling([(ONE, whole), (-ONE, plain)], i, each)
    counted = partial(totalled, series, count.order - 1, count.power)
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
    whole: Term, weight: Term, series: InverseSeries, r: Term, m: Term, facts: Sequence[Proof]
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
