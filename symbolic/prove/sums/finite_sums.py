"""Finite sums and products: termwise comparison, telescoping, splitting and shifting."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import Any

from symbolic.algebra.laurent import Number, Poly, powers
from symbolic.core.errors import BadInput
from symbolic.engine.term_text import shown
from symbolic.kernel import algebra, rules
from symbolic.kernel.terms import (
    ONE,
    ZERO,
    Like,
    Term,
    add,
    all_of,
    equal,
    fun,
    implies,
    integer,
    make,
    substitute,
    term,
)
from symbolic.prove.arithmetic.arith import arith, linear
from symbolic.prove.arithmetic.combinations import added_up
from symbolic.prove.arithmetic.definitions import atoms
from symbolic.prove.arithmetic.polynomials import Ring
from symbolic.prove.failure import Unproved
from symbolic.prove.logic.schemas import Schema
from symbolic.prove.logic.steps import (
    Fact,
    Proof,
    by_induction,
    congruence,
    discharged,
    guarded,
    guards,
    instance,
    new_index,
    proofs_of,
    same_value,
)
from symbolic.prove.logic.structure import induct, use
from symbolic.prove.outline import Algebra, Display, Part, Show, Suppose, explain, say

MOST_SPARE = 3
"""By how many terms the ends of two sums may differ, for them to be compared term by term."""
Why = Callable[[Term, Proof], Iterable[Fact]]
"""Given an index and the fact that it is in range, gives facts about the terms at that index."""
_LOW, _HIGH = integer("low"), integer("high")
_EMPTY_OR_NOT = Schema((_LOW, _HIGH), (_LOW - 1 <= _HIGH) | (_HIGH < _LOW))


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
    of 0. If none is given and one is needed, it is sought as in `telescope`. A quantity that a fact
    equates with sums counts as those sums. Ranges may differ by a few terms. A sum over quite
    another range than the first, or one that H has parts of, is a constant.

    >>> sum_arith(sum_over(k, 1, n, k) <= sum_over(k, 1, n, n))
    |- sum(k, k = 1 .. n) <= sum(n, k = 1 .. n)
    >>> sum_arith(equal(sum_over(k, 1, n, k), n * (n + 1) / 2), assume(n >= 0))
    0 <= n |- sum(k, k = 1 .. n) = n*(n + 1)/2
    """
    proofs = proofs_of(facts)
    if antidifference:
        within = atoms(term(antidifference(new_index("k", proofs, goal))))
        partial = [atom.args[0] for atom in within if atom.op == "sum"]
        return Termwise(goal, proofs, constant=partial).prove(antidifference, why, **hints)
    sums = Termwise(goal, proofs)
    try:
        return sums.prove(None, why, **hints)
    except Unproved as failure:
        from symbolic.prove.sums.telescoping import NoAntidifference, telescoped

        try:
            return telescoped(sums, why, **hints)
        except NoAntidifference as none:
            raise failure.because(f"{none.cure}, so it was compared term by term") from None


def termwise(goal: Term, *facts: Fact, why: Why | None = None, **hints: Any) -> Proof:
    """`sum_arith`, for a search that has no use for an antidifference."""
    return Termwise(goal, proofs_of(facts)).prove(None, why, **hints)


class Termwise:
    """The sums of a goal, as one sum of `summand` over the range that they share.

    `spare` leaves that many more terms out at the start and at the end. The sums of the
    functions in `constant` take no part.
    """

    def __init__(
        self,
        goal: Term,
        facts: Sequence[Proof],
        spare: tuple[int, int] = (0, 0),
        constant: Container[Term] = (),
    ) -> None:
        self.goal, self.facts = goal, facts
        found = {
            each: w for each, w in _weights(goal, facts).items() if each.args[0] not in constant
        }
        if not found:
            raise Unproved(goal, _lack_of_sums(goal, facts))
        _, low, high = parts_of(next(iter(found)))
        ends = {each: _offsets(each, low, high) for each in found}
        self.near = {each: offsets for each, offsets in ends.items() if offsets is not None}
        self.low = max(self.near, key=lambda each: self.near[each][0]).args[1]
        self.high = min(self.near, key=lambda each: self.near[each][1]).args[2]
        self.low = self.low + spare[0] if spare[0] else self.low
        self.high = self.high - spare[1] if spare[1] else self.high
        self.weights = [(found[each], each.args[0]) for each in self.near]
        self.k = new_index("k", facts, goal, *found, *found.values())
        self.summand = add(*(_times(weight, f(self.k)) for weight, f in self.weights))

    @property
    def in_range(self) -> Term:
        return (self.low <= self.k) & (self.k <= self.high)

    def prove(
        self, antidifference: Callable[[Term], Like] | None, why: Why | None, **hints: Any
    ) -> Proof:
        k, relation = self.k, "=" if self.goal.op == "=" else "<="
        bound = fun(k, antidifference(k) if antidifference else ZERO)
        in_range = rules.assume(self.in_range)
        reasons = (
            [guarded(p, k, [in_range.conclusion]) for p in proofs_of(why(k, in_range))]
            if why
            else []
        )
        claim = make(relation, self.summand, bound(k) - bound(k + 1) if antidifference else ZERO)
        each = arith(claim, in_range, *self.facts, *reasons, **hints)
        general = discharged(each, [in_range.conclusion])
        total = _summed(self.weights, (k, self.low, self.high), relation, bound, general)
        proof = arith(self.goal, total, *self._first_terms(), *self.facts, **hints)
        if proof in self.facts:
            return proof
        telescopes = bool(algebra.polynomial(bound(k)))
        told = self._telescoping(bound(k), each) if telescopes else self._comparing(each)
        return explain(
            proof, Suppose((in_range.conclusion,)), *told, Algebra((*self.facts, each), each)
        )

    def _comparing(self, each: Proof) -> Iterator[Part]:
        yield say("Compare the sums term by term. Let {}.", self.in_range)
        yield Show(each)
        yield say("Now sum over {}.", self.k)

    def _telescoping(self, antidifference: Term, each: Proof) -> Iterator[Part]:
        k, is_equation = self.k.data[0].rstrip("_"), each.conclusion.op == "="
        yield say("Put")
        yield Display(antidifference, f"H({k})")
        yield say(".")
        related = f"{'equals' if is_equation else 'is at most'} $H({k}) - H({k} + 1)$."
        yield say("For {}, the term {} " + related, self.in_range, self.summand)
        yield Show(each, stated=False)
        yield say("Summed over {}, these differences telescope.", self.k)

    def _first_terms(self) -> Iterator[Proof]:
        """Each sum that starts early, split where the shared range starts."""
        for each in self.near:
            if each.args[1] is not self.low:
                yield (halves := split(each, self.low - 1, *self.facts))
                later = halves.conclusion.args[1].args[1]
                yield congruence(later, {1: linear(equal(later.args[1], self.low))})


def _lack_of_sums(goal: Term, facts: Sequence[Proof]) -> str:
    present = [atom for atom in atoms(goal) if atom.op in ("game", "sum")]
    meanings = _meanings(facts)
    if lacking := [atom for atom in present if atom.op == "game" and atom not in meanings]:
        return (
            f"No fact writes {shown(lacking[0])} as a sum. Give one, such as the `mean` or the "
            "`variance` of the game's `Rounds`, or use `arith` if no sum is needed"
        )
    if present:
        return "It is not linear in any sum: prove a fact about each sum first"
    return "It holds no sum: use `arith`"


def _times(weight: Term, value: Term) -> Term:
    return value if weight is ONE else weight * value


def _offsets(whole: Term, low: Term, high: Term) -> tuple[Number, Number] | None:
    """How far the ends of a sum lie from these, if they are near."""
    first, last = (
        Ring().read(a - b).constant() for a, b in zip(whole.args[1:], (low, high), strict=True)
    )
    if (
        first is None
        or last is None
        or not all(-MOST_SPARE <= end <= MOST_SPARE for end in (first, last))
    ):
        return None
    return first, last


def _meanings(facts: Sequence[Proof]) -> dict[Term, Term]:
    """Each quantity of a game that a fact equates with sums."""
    claims = (guards(fact.conclusion)[1] for fact in facts)
    return {
        claim.args[0]: claim.args[1]
        for claim in claims
        if claim.op == "=" and claim.args[0].op == "game"
        if any(atom.op == "sum" for atom in atoms(claim.args[1]))
    }


def _weights(goal: Term, facts: Sequence[Proof]) -> dict[Term, Term]:
    """Each sum, and its coefficient in the left side less the right."""
    sides = algebra.comparison(goal) if isinstance(goal, Term) else None
    if sides is None:
        raise BadInput(f"{goal} is not an equation or an inequality")
    ring, meanings = Ring(), _meanings(facts)
    difference = ring.read(sides[0] - sides[1])
    for quantity in list(meanings) * 2:
        weight = _linear_parts(ring, difference, meanings).get(quantity, Poly())
        difference += weight * ring.read(meanings[quantity] - quantity)
    parts = _linear_parts(ring, difference, meanings)
    return {each: ring.write(weight) for each, weight in parts.items() if each.op == "sum"}


def _linear_parts(ring: Ring, poly: Poly, quantities: Container[Term]) -> dict[Term, Poly]:
    """The coefficient of each sum or quantity, in the terms that hold no other and it just once."""
    wanted = {s for s in poly.symbols() if ring.terms[s].op == "sum" or ring.terms[s] in quantities}
    parts = {}
    for symbol in sorted(wanted):
        items = poly.by_power(symbol).get(1, Poly()).items()
        if alone := Poly((key, value) for key, value in items if wanted.isdisjoint(powers(key))):
            parts[ring.terms[symbol]] = alone
    return parts


def cancelling(weighted: Sequence[tuple[Term, Term]], k: Term, each: Proof) -> Proof:
    """`Σ weight·sum = 0`, for sums over one range, with no search.

    `each` says the same of their terms at k, and may suppose `low ≤ k` and `k ≤ high`.
    """
    _, low, high = parts_of(weighted[0][1])
    goal, bounds = equal(add(*(w * whole for w, whole in weighted)), 0), [low <= k, k <= high]
    general = rules.tautology(implies(all_of(*bounds), each.conclusion), discharged(each, bounds))
    weights = [(weight, whole.args[0]) for weight, whole in weighted]
    total = _summed(weights, (k, low, high), "=", fun(k, ZERO), general)
    some, none = rules.assume(low - 1 <= high), rules.assume(high < low)
    usual = added_up(goal, [(1, rules.modus_ponens(total, some, linear(high <= high)))])
    empty = ((w, rules.modus_ponens(rules.cite("sum_empty", *x.args), none)) for w, x in weighted)
    cases = discharged(usual, [some.conclusion]), discharged(added_up(goal, empty), [high < low])
    return rules.tautology(goal, *cases, _EMPTY_OR_NOT.at(low, high))


def collapsed(whole: Term, k: Term, falling: Term, each: Proof, facts: Sequence[Proof]) -> Proof:
    """`sum = H(low) − H(high + 1)`, where `each` says that a term in range is H(k) − H(k + 1)."""
    function, low, high = parts_of(whole)
    total = _summed([(ONE, function)], (k, low, high), "=", falling, each)
    return rules.modus_ponens(total, arith(low - 1 <= high, *facts), linear(high <= high))


def _summed(
    weights: Sequence[tuple[Term, Term]],
    limits: tuple[Term, Term, Term],
    relation: str,
    bound: Term,
    each: Proof,
) -> Proof:
    """The induction that adds up a termwise fact. It is guarded by `low − 1 ≤ high`."""
    k, low, high = limits

    def upto(last: Term) -> Term:
        total = add(*(_times(weight, make("sum", f, low, last)) for weight, f in weights))
        return make(relation, total, bound(low) - bound(last + 1))

    def unfolded(name: str, last: Term, *known: Proof) -> list[Proof]:
        lemmas = [rules.cite(name, f, low, last) for _, f in weights]
        guard = linear(lemmas[0].conclusion.args[0], *known)
        return [rules.modus_ponens(lemma, guard) for lemma in lemmas]

    start, claim = low - 1, implies(k <= high, upto(k))
    base = linear(upto(start), same_value(bound, low, start + 1), *unfolded("sum_empty", start))
    known = [rules.assume(start <= k), rules.assume(k + 1 <= high)]
    before = rules.modus_ponens(rules.assume(claim), linear(k <= high, *known))
    following = instance(each, {k: k + 1})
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
    proof = arith(goal, step, same_value(function, high - 1 + 1, high))
    return explain(proof, say("Set the last term apart."))


def split(whole: Term, middle: Like, *facts: Fact) -> Proof:
    """The terms up to `middle`, and those after it.

    >>> split(sum_over(k, 1, n, k), 2, assume(n >= 2))
    2 <= n |- sum(k, k = 1 .. n) = sum(k, k = 1 .. 2) + sum(k, k = 2 + 1 .. n)
    """
    _, low, high = parts_of(whole)
    cut = term(middle)
    k = new_index("k", proofs_of(facts), whole, cut)
    both = _joined(whole, over(whole, low, cut), over(whole, cut + 1, k))
    claim, some = equal(over(whole, low, k), both), arith(low - 1 <= cut, *facts)
    general = _two_sums(claim, k, some) if whole.op == "sum" else induct(claim, k, cut, some)
    proof = use(instance(general, {k: high}), given=facts)
    return explain(proof, say("Split the range after {}.", cut))


def _two_sums(claim: Term, k: Term, some: Proof) -> Proof:
    """The induction behind `split`, with no search."""
    whole, (_, rest) = claim.args[0], claim.args[1].args
    cut = some.conclusion.args[1]

    def cited(name: str, part: Term, last: Term) -> Proof:
        lemma = rules.cite(name, *part.args[:2], last)
        known = (some, rules.assume(cut <= k)) if last is k else ()
        return rules.modus_ponens(lemma, linear(lemma.conclusion.args[0], *known))

    base = added_up(substitute(claim, {k: cut}), [(-1, cited("sum_empty", rest, cut))])
    longer = [(1, cited("sum_step", whole, k)), (-1, cited("sum_step", rest, k))]
    step = added_up(substitute(claim, {k: k + 1}), [(1, rules.assume(claim)), *longer])
    return by_induction(claim, k, cut, base, step)


def reflected(whole: Term, around: Term, *facts: Fact) -> Proof:
    """The same terms from the last to the first: the new index is `around` less the old."""
    function, low, high = parts_of(whole)
    proofs = proofs_of(facts)
    n = new_index("n", proofs, whole, around)
    mirror = fun(n, function(around - n))

    def back(last: Term) -> Term:
        return make("sum", mirror, around - last, around - low)

    begun, first = rules.assume(low - 1 <= n), around - (n + 1)
    halves = split(back(n + 1), first, begun)
    alone, rest = halves.conclusion.args[1].args
    known = (
        congruence(rest, {1: linear(equal(first + 1, around - n))}),
        arith(equal(alone, mirror(first)), *_single(alone)),
        same_value(function, around - first, n + 1),
    )
    step = linear(equal(back(n + 1), back(n) + function(n + 1)), halves, *known)
    general = induct(equal(over(whole, low, n), back(n)), n, low - 1, step)
    return use(instance(general, {n: high}), given=proofs)


def _single(whole: Term) -> list[Proof]:
    function, index, _ = parts_of(whole)
    steps = (rules.cite(name, function, index, index - 1) for name in ("sum_empty", "sum_step"))
    return [*map(use, steps), same_value(function, index - 1 + 1, index)]


def shift(whole: Term, by: Like, *facts: Fact) -> Proof:
    """The same terms, with their indices raised by `by`.

    >>> shift(sum_over(k, 1, n, k), 1, assume(n >= 0))
    0 <= n |- sum(k, k = 1 .. n) = sum(k - 1, k = 1 + 1 .. n + 1)
    """
    function, low, high = parts_of(whole)
    k = new_index("k", proofs_of(facts), whole, term(by))
    moved = make(whole.op, fun(k, function(k - by)), low + by, k + by)
    same = same_value(function, k + by + 1 - by, k + 1)
    general = induct(equal(over(whole, low, k), moved), k, low - 1, same)
    proof = use(instance(general, {k: high}), given=facts)
    return explain(proof, say("Shift the index by {}.", term(by)))
