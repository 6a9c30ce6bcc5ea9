"""Finite sums and products: termwise comparison, telescoping, splitting and shifting."""

from collections.abc import Callable, Iterable
from typing import Any

from symbolic.kernel import algebra, rules
from symbolic.kernel.terms import ONE, ZERO, Like, Term, add, equal, fun, implies, make, term
from symbolic.language.errors import BadInput
from symbolic.tactics.arithmetic import arith, linear
from symbolic.tactics.failure import Unproved
from symbolic.tactics.logic import induct, use
from symbolic.tactics.polynomials import Ring
from symbolic.tactics.steps import (
    Fact,
    Proof,
    by_induction,
    discharged,
    instance,
    new_index,
    proofs_of,
    same_value,
)

Why = Callable[[Term, Proof], Iterable[Fact]]
"""Given an index and the fact that it is in range, gives facts about the terms at that index."""


def parts_of(whole: Term) -> tuple[Term, Term, Term]:
    """The function, the first index and the last."""
    if not isinstance(whole, Term) or whole.op not in ("sum", "product"):
        raise BadInput(f"{whole} is not a sum or a product")
    return whole.args[0], whole.args[1], whole.args[2]


def over(whole: Term, low: Like, high: Like) -> Term:
    """The same sum or product over another range."""
    return make(whole.op, whole.args[0], low, high)


def _joined(whole: Term, left: Term, right: Term) -> Term:
    return left + right if whole.op == "sum" else left * right


def sum_arith(
    goal: Term,
    *facts: Fact,
    why: Why | None = None,
    antidifference: Callable[[Term], Like] | None = None,
    **hints: Any,
) -> Proof:
    """Prove a comparison that is linear in sums over one range, term by term.

    What the sums of the left side less those of the right have at index k must be `= 0` for an
    equation and `≤ 0` for an inequality; or, given an antidifference H, `H(k) − H(k + 1)` in place
    of 0. Sums over a range other than the first sum's count as constants.
    """
    proofs = proofs_of(facts)
    weights = _weights(goal)
    _, low, high = parts_of(next(iter(weights)))
    k = new_index("k", proofs, goal)
    bound = fun(k, antidifference(k) if antidifference else ZERO)
    relation = "=" if goal.op == "=" else "<="
    summand = add(*(_times(weight, each.args[0](k)) for each, weight in weights.items()))
    in_range = rules.assume((low <= k) & (k <= high))
    termwise = make(relation, summand, bound(k) - bound(k + 1) if antidifference else ZERO)
    proof = arith(termwise, in_range, *proofs, *(why(k, in_range) if why else ()), **hints)
    total = _summed(weights, relation, bound, k, discharged(proof, [in_range.conclusion]))
    return arith(goal, total, *proofs, **hints)


def _times(weight: Term, value: Term) -> Term:
    return value if weight is ONE else weight * value


def _weights(goal: Term) -> dict[Term, Term]:
    """Each sum over the range, and its coefficient in the left side less the right."""
    sides = algebra.comparison(goal) if isinstance(goal, Term) else None
    if sides is None:
        raise BadInput(f"{goal} is not an equation or an inequality")
    ring = Ring()
    difference = ring.read(sides[0] - sides[1])
    sums = {s: ring.terms[s] for s in sorted(difference.symbols()) if ring.terms[s].op == "sum"}
    if not sums:
        raise Unproved(goal, "It has no sum to compare term by term: use `arith`")
    span = next(iter(sums.values())).args[1:]
    sums = {symbol: each for symbol, each in sums.items() if each.args[1:] == span}
    weights = {}
    for symbol, each in sums.items():
        parts = difference.by_power(symbol)
        if max(parts) > 1 or parts[1].symbols() & sums.keys():
            raise Unproved(goal, "It multiplies sums: prove a fact about each sum first")
        weights[each] = ring.write(parts[1])
    return weights


def _summed(
    weights: dict[Term, Term], relation: str, bound: Term, k: Term, termwise: Proof
) -> Proof:
    """The induction that adds up a termwise fact. It is guarded by `low − 1 ≤ high`."""
    _, low, high = parts_of(next(iter(weights)))

    def upto(last: Term) -> Term:
        total = add(*(_times(weight, over(each, low, last)) for each, weight in weights.items()))
        return make(relation, total, bound(low) - bound(last + 1))

    def unfolded(name: str, last: Term, *known: Proof) -> list[Proof]:
        lemmas = [rules.cite(name, each.args[0], low, last) for each in weights]
        guard = linear(lemmas[0].conclusion.args[0], *known)
        return [rules.modus_ponens(lemma, guard) for lemma in lemmas]

    start, claim = low - 1, implies(k <= high, upto(k))
    base = linear(upto(start), same_value(bound, low, start + 1), *unfolded("sum_empty", start))
    known = [rules.assume(start <= k), rules.assume(k + 1 <= high)]
    before = rules.modus_ponens(rules.assume(claim), linear(k <= high, *known))
    following = instance(termwise, {k: k + 1})
    following = rules.modus_ponens(following, arith(following.conclusion.args[0], *known))
    step = linear(upto(k + 1), before, following, *unfolded("sum_step", k, *known))
    proof = by_induction(
        claim, k, start, rules.discharge(start <= high, base), rules.discharge(k + 1 <= high, step)
    )
    return instance(proof, {k: high})


def peel(whole: Term, *facts: Fact) -> Proof:
    """The last term, split off."""
    function, low, high = parts_of(whole)
    goal = equal(whole, _joined(whole, over(whole, low, high - 1), function(high)))
    step = use(rules.cite(f"{whole.op}_step", function, low, high - 1), given=facts)
    return arith(goal, step, same_value(function, high - 1 + 1, high))


def peel_first(whole: Term, *facts: Fact) -> Proof:
    """The first term, split off."""
    function, low, high = parts_of(whole)
    goal = equal(whole, _joined(whole, function(low), over(whole, low + 1, high)))
    return arith(goal, split(whole, low, *facts), peel(over(whole, low, low)))


def split(whole: Term, middle: Like, *facts: Fact) -> Proof:
    """The terms up to `middle`, and those after it."""
    _, low, high = parts_of(whole)
    cut = term(middle)
    k = new_index("k", proofs_of(facts), whole, cut)
    both = _joined(whole, over(whole, low, cut), over(whole, cut + 1, k))
    general = induct(equal(over(whole, low, k), both), k, cut, arith(low - 1 <= cut, *facts))
    return use(instance(general, {k: high}), given=facts)


def shift(whole: Term, by: Like, *facts: Fact) -> Proof:
    """The same terms, with their indices raised by `by`."""
    function, low, high = parts_of(whole)
    k = new_index("k", proofs_of(facts), whole, term(by))
    moved = make(whole.op, fun(k, function(k - by)), low + by, k + by)
    same = same_value(function, k + by + 1 - by, k + 1)
    general = induct(equal(over(whole, low, k), moved), k, low - 1, same)
    return use(instance(general, {k: high}), given=facts)
