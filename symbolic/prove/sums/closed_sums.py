"""Sums in closed form, where the summand is a polynomial in the index between breakpoints."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from symbolic.algebra.gosper import running_sum
from symbolic.algebra.laurent import Poly, monomial
from symbolic.algebra.polynomials import from_flint
from symbolic.algebra.univariate import ROUND
from symbolic.core.errors import BadInput, Declined
from symbolic.kernel import algebra, rules
from symbolic.kernel.propositions import CONNECTIVES
from symbolic.kernel.terms import (
    INTEGER,
    Term,
    add,
    equal,
    floor,
    fun,
    if_else,
    subterms,
    term,
)
from symbolic.prove.arithmetic.arith import arith, attempt, decision, linear
from symbolic.prove.arithmetic.combinations import added_up
from symbolic.prove.arithmetic.definitions import atoms, is_total
from symbolic.prove.arithmetic.polynomials import Ring
from symbolic.prove.logic.steps import (
    Fact,
    Proof,
    congruence,
    hole_for,
    instance,
    new_index,
    proofs_of,
    reflexivity,
    replaced,
)
from symbolic.prove.outline import explain, say
from symbolic.prove.sums.finite_sums import collapsed, over, parts_of, split, sum_arith
from symbolic.prove.sums.running_totals import Totals, by_parts

Facts = Sequence[Proof]
Solver = Callable[[Term, Facts], Proof]
"""Gives `number = some form`, from the facts."""


def right_side(equation: Proof) -> Term:
    return equation.conclusion.args[1]


def simplified(number: Term, *facts: Fact) -> Proof:
    """`number = form`, with the tests that the facts decide gone and every sum closed."""
    return _simplified(number, proofs_of(facts))


def closed_sum(whole: Term, *facts: Fact) -> Proof:
    """`sum = form`. Tests in the summand must be linear in the index, and the rest polynomial
    or geometric.

    Where the facts do not place a breakpoint within the range, the form has a case for each place.

    >>> closed_sum(sum_over(k, 1, n, 2 * k - 1), assume(n >= 0))
    0 <= n |- sum(2*k - 1, k = 1 .. n) = n^2
    """
    parts_of(whole)
    is_plain = not any(part.op == "if" for part in subterms(whole))
    proof = _closed(whole, proofs_of(facts), told=is_plain)
    if is_plain:
        return proof
    told = "Split the range where a test changes. On each part the summand is a polynomial."
    return explain(proof, say(told + " Sum these."))


def expand_sum(whole: Term) -> Proof:
    """A sum between two numbers, written out."""
    function, low, high = parts_of(whole)
    first, last = algebra.constant(low), algebra.constant(high)
    if first is None or last is None or whole.op != "sum":
        raise BadInput(f"{whole} is not a sum between two numbers")
    indices = [term(i) for i in range(int(first), int(last) + 1)]
    ends = [*(term(i) for i in range(int(first) - 1, int(last))), high]
    empty = rules.cite("sum_empty", function, low, ends[0])
    known = [rules.modus_ponens(empty, linear(ends[0] < low))]
    for before, index in zip(ends, indices, strict=False):
        step = rules.cite("sum_step", function, low, before)
        step = rules.modus_ponens(step, linear(low <= before + 1))
        same = linear(equal(before + 1, index))
        hole = hole_for(same, whole)
        context = equal(over(whole, low, hole), over(whole, low, before) + function(hole))
        known.append(rules.rewrite(same, fun(hole, context), step))
    if indices and indices[-1] is not high:
        known.append(congruence(whole, {2: linear(equal(high, indices[-1]))}))
    proof = linear(equal(whole, add(*map(function, indices))), *known)
    return explain(proof, say("Write the sum out."))


def _simplified(number: Term, facts: Facts) -> Proof:
    ring = Ring()
    poly = ring.read(number)
    solvers: dict[str, Solver] = {"if": _decided, "sum": _closed}
    present = (ring.terms[s] for s in sorted(poly.symbols()) if not is_total(ring.terms[s]))
    equations = [solvers[atom.op](atom, facts) for atom in present if atom.op in solvers]
    return _collected(number, [e for e in equations if e.conclusion.args[0] is not right_side(e)])


def _collected(number: Term, equations: Facts) -> Proof:
    """`number = form`, with each atom on the left of an equation replaced, and multiplied out."""
    ring = Ring()
    ring.readings = {each.conclusion.args[0]: ring.read(right_side(each)) for each in equations}
    return linear(equal(number, ring.write(ring.read(number))), *equations)


def _decided(choice: Term, facts: Facts) -> Proof:
    test, then, otherwise = choice.args

    def taken(name: str, branch: Term, why: Proof, known: Facts) -> Proof:
        step = rules.modus_ponens(rules.cite(name, *choice.args), why)
        return _chained(step, _simplified(branch, known))

    if why := decision(test, facts):
        name, branch = ("if_true", then) if why.conclusion is test else ("if_false", otherwise)
        return taken(name, branch, why, facts)
    if not any(atom.op in ("if", "sum") for atom in atoms(then, otherwise)):
        return reflexivity(choice)
    yes, no = rules.assume(test), rules.assume(~test)
    return _joined(
        test,
        taken("if_true", then, yes, [*facts, yes]),
        taken("if_false", otherwise, no, [*facts, no]),
    )


def _chained(first: Proof, second: Proof) -> Proof:
    if second.conclusion.args[0] is right_side(second):
        return first
    return linear(equal(first.conclusion.args[0], right_side(second)), first, second)


def _joined(test: Term, then: Proof, otherwise: Proof) -> Proof:
    """One equation from two for the same number, which suppose a test and its negation."""
    forms = right_side(then), right_side(otherwise)
    goal = equal(
        then.conclusion.args[0], forms[0] if len(set(forms)) == 1 else if_else(test, *forms)
    )
    proofs = []
    for name, case, proof in (("if_true", test, then), ("if_false", ~test, otherwise)):
        choice = rules.modus_ponens(rules.cite(name, test, *forms), rules.assume(case))
        proofs.append(rules.discharge(case, linear(goal, proof, choice)))
    return rules.tautology(goal, *proofs)


def _by_cases(test: Term, whole: Term, facts: Facts) -> Proof:
    return _joined(test, *(_closed(whole, [*facts, rules.assume(t)]) for t in (test, ~test)))


def _closed(whole: Term, facts: Facts, told: bool = False) -> Proof:
    """A proof that is to be `told` shows its antidifference. Any other needs no search."""
    function, low, high = parts_of(whole)
    if attempt(low - 1 <= high, *facts) is None:
        if empty := attempt(high < low, *facts):
            return rules.modus_ponens(rules.cite("sum_empty", *whole.args), empty)
        return _by_cases(high < low, whole, facts)
    k = new_index("k", facts, whole, *(fact.conclusion for fact in facts))
    in_range = rules.assume((low <= k) & (k <= high))
    summand = _simplified(function(k), [*facts, in_range])
    form = right_side(summand)
    varying = [each for each in (*algebra.denominators(form), *atoms(form)) if k in each.free]
    varying = [each for each in varying if each is not k or k in algebra.denominators(form)]
    if told and not varying:
        return _polynomial(whole, k, rules.discharge(in_range.conclusion, summand), facts)
    if all(map(is_total, varying)):
        return _by_parts(whole, k, rules.discharge(in_range.conclusion, summand), facts)
    if all(atom.op == "^" and k not in atom.args[0].free for atom in varying):
        from symbolic.prove.sums.geometric_sums import geometric_sum  # It needs sympy.

        return geometric_sum(whole, k, rules.discharge(in_range.conclusion, summand), facts)
    tests = (atom.args[0] for atom in reversed(varying) if atom.op == "if")
    for test in (part for each in tests for part in _comparisons(each, k)):
        if k not in test.free and not (attempt(test, *facts) or attempt(~test, *facts)):
            return _by_cases(test, whole, facts)
        for cut in breakpoints(test, k):
            if attempt((cut < low) | (high <= cut), *facts) is None:
                return _parted(whole, cut, facts)
    raise Declined(f"found no closed form for {whole}: {form} is not a polynomial in {k}")


def _comparisons(test: Term, k: Term) -> Iterator[Term]:
    """The comparisons that settle a test, with each choice that depends on k made both ways."""
    inner = next((atom for atom in atoms(test) if atom.op == "if" and k in atom.free), None)
    if inner is not None:
        for part in (inner.args[0], *(replaced(test, {inner: each}) for each in inner.args[1:])):
            yield from _comparisons(part, k)
    elif k not in test.free or test.op in ("=", "<=", "<"):
        yield test
    else:
        for part in test.args if test.op in CONNECTIVES else ():
            yield from _comparisons(part, k)


def breakpoints(test: Term, k: Term) -> Iterator[Term]:
    """The indices after which a comparison that is linear in k may change its truth."""
    if k not in test.free or test.op not in ("=", "<=", "<"):
        return
    ring = Ring()
    parts = ring.read(algebra.gap(test)).by_power(ring.symbol(k, k))
    slope = parts[1].constant() if parts.keys() <= {0, 1} and 1 in parts else None
    root = parts.get(0, Poly()).scaled(-1 / Fraction(slope or 1))
    if slope is None or k in ring.write(root).free:
        return
    if test.op == "=" or (test.op == "<=") == (slope > 0):
        yield _below(ring, root)
    if test.op == "=" or (test.op == "<=") != (slope > 0):
        yield _whole_part(ring.write(root))


def _whole_part(number: Term) -> Term:
    if (value := algebra.constant(number)) is not None:
        return term(value // 1)
    return number if number.sort is INTEGER else floor(number)


def _below(ring: Ring, root: Poly) -> Term:
    """The greatest whole number that is less than the root."""
    opposite = ring.read(_whole_part(ring.write(root.scaled(-1))))
    return ring.write(Poly.number(-1) - opposite)


def _parted(whole: Term, cut: Term, facts: Facts) -> Proof:
    _, low, high = parts_of(whole)
    for inside, outside in ((low - 1 <= cut, cut < low), (cut <= high, high <= cut)):
        if attempt(inside, *facts) is None:
            return _by_cases(outside, whole, facts)
    halves = split(whole, cut, *facts)
    closed = [_closed(half, facts) for half in right_side(halves).args]
    return _chained(halves, _collected(right_side(halves), closed))


def _polynomial(whole: Term, k: Term, summand: Proof, facts: Facts) -> Proof:
    """`summand` says that, within the range, the term at k is a polynomial."""
    _, low, high = parts_of(whole)
    ring = Ring()
    poly = ring.read(summand.conclusion.args[1].args[1])
    rising = fun(k, ring.write(_antidifference(poly, ring.symbol(k, k))))
    form = ring.write(ring.read(rising(high + 1) - rising(low)))
    return sum_arith(
        equal(whole, form),
        arith(low - 1 <= high, *facts),
        why=lambda index, _: [instance(summand, {k: index})],
        antidifference=lambda index: -rising(index),
    )


def _by_parts(whole: Term, k: Term, summand: Proof, facts: Facts) -> Proof:
    """The same, where the term may also be linear in running totals."""
    ring, form = Ring(), summand.conclusion.args[1].args[1]
    plain, falling = by_parts(form, k, ring)
    falling = fun(k, falling - ring.write(_antidifference(plain, ring.symbol(k, k))))
    step = Totals([], Ring()).balanced(equal(form, falling(k) - falling(k + 1)))
    inside = summand.conclusion.args[0]
    plain_term = rules.modus_ponens(summand, rules.assume(inside))
    each = added_up(equal(whole.args[0](k), right_side(step)), [(1, plain_term), (1, step)])
    found = collapsed(whole, k, falling, rules.discharge(inside, each), facts)
    return added_up(equal(whole, ring.write(ring.read(right_side(found)))), [(1, found)])


def _antidifference(poly: Poly, symbol: int) -> Poly:
    """G with G(k + 1) − G(k) = poly."""
    return Poly.collect(
        item
        for degree, part in poly.by_power(symbol).items()
        for power, share in enumerate(running_sum(ROUND**degree).coeffs())
        for item in part.scaled(from_flint(share), monomial(symbol, power)).items()
    )
