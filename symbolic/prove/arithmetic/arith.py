"""`arith`: proofs by linear and polynomial arithmetic, by cases and by the definitions."""

from collections.abc import Iterator, Sequence

from symbolic.core.budget import once, remembered
from symbolic.core.errors import BadInput
from symbolic.kernel import rules
from symbolic.kernel.terms import (
    PROPOSITION,
    ZERO,
    Like,
    Term,
    exp,
    factorial,
    implies,
    integer,
    nonzero,
    real,
    substitute,
    term,
)
from symbolic.prove.arithmetic.definitions import defining_facts
from symbolic.prove.arithmetic.polynomials import Ring
from symbolic.prove.arithmetic.positivstellensatz import Constraints
from symbolic.prove.failure import Unproved, explained
from symbolic.prove.logic import tableau
from symbolic.prove.logic.branches import Knowledge
from symbolic.prove.logic.steps import Fact, Proof, by_induction, instance, proofs_of
from symbolic.prove.outline import Algebra, explain, outline_of, standard

_K, _X = integer("k"), real("x")


def arith(
    goal: Term, *facts: Fact, squares: Sequence[Like] = (), degree: int = 2, unfold: bool = True
) -> Proof:
    """Prove the goal from the facts, or raise `Unproved`.

    An inequality is sought as a sum of products of up to `degree` facts, among which are the
    squares of `squares`. A fact `guard → claim` is used wherever its guard can be proved. With
    `unfold=False` nothing is known of sums, products, powers and factorials, which saves time.

    >>> arith(x < 2, assume(2 * x <= 3))
    2*x <= 3 |- x < 2
    """
    proofs = proofs_of(facts)
    try:
        return _search(goal, proofs, squares, degree, unfold)
    except tableau.OpenCase as case:
        raise explained(case, [proof.conclusion for proof in proofs]) from None


def attempt(
    goal: Term, *facts: Fact, squares: Sequence[Like] = (), degree: int = 2, unfold: bool = True
) -> Proof | None:
    """Like `arith`, but gives None where that fails, and spends no time on a counterexample."""
    try:
        return _search(goal, proofs_of(facts), squares, degree, unfold)
    except tableau.OpenCase:
        return None


def decision(test: Term, facts: Sequence[Proof], degree: int = 2) -> Proof | None:
    """A proof of the test or of its negation. Mere suppositions give the same one every time."""
    if all(fact.rule == "assume" for fact in facts):
        return _decision_supposing(test, tuple(dict.fromkeys(x.conclusion for x in facts)), degree)
    return _decision(test, facts, degree)


@remembered
def _decision_supposing(test: Term, suppositions: tuple[Term, ...], degree: int) -> Proof | None:
    return _decision(test, list(map(rules.assume, suppositions)), degree)


def _decision(test: Term, facts: Sequence[Proof], degree: int) -> Proof | None:
    claims = ((claim, most) for most in range(1, degree + 1) for claim in (test, ~test))
    return next(filter(None, (attempt(x, *facts, degree=most) for x, most in claims)), None)


def linear(goal: Term, *facts: Proof) -> Proof:
    """A comparison from comparisons, with no cases, products, definitions or cancelling."""
    proof = Constraints(Ring(), facts).prove(goal, 1)
    if proof is None:
        raise Unproved(goal)
    return _told(proof, facts)


def _search(
    goal: Term, facts: Sequence[Proof], squares: Sequence[Like], degree: int, unfold: bool
) -> Proof:
    if not isinstance(goal, Term) or goal.sort is not PROPOSITION:
        cure = "Write an equation as equal(a, b), not as a == b"
        raise BadInput(f"the goal {goal!r} is not a proposition", cure)
    bases = [term(base) for base in squares]
    knowledge = Knowledge(_knowledge) if unfold else Knowledge(_plain_knowledge, unfolds=False)
    proof = tableau.prove(goal, facts, squares=bases, degree=degree, knowledge=knowledge)
    return _told(proof, facts)


def _told(proof: Proof, facts: Sequence[Proof]) -> Proof:
    """A goal that is one of the facts keeps that fact's outline."""
    return proof if proof in facts or outline_of(proof) else explain(proof, Algebra(tuple(facts)))


def _plain_knowledge(atom: Term) -> Iterator[Proof]:
    if atom.op in ("if", "floor", "sqrt"):
        yield from defining_facts(atom)


def _knowledge(atom: Term) -> Iterator[Proof]:
    yield from defining_facts(atom)
    if atom.op == "factorial":
        yield instance(_factorial_positive(), {_K: atom.args[0]})
    elif atom.op == "^":
        yield instance(_power_positive(), {_X: atom.args[0], _K: atom.args[1]})
    elif atom.op == "exp":
        yield instance(_exp_positive(), {_X: atom.args[0]})


def _from_zero_on(claim: Term) -> Proof:
    base = tableau.prove(substitute(claim, {_K: 0}), [])
    known = [rules.assume(_K >= ZERO), rules.assume(claim)]
    step = tableau.prove(substitute(claim, {_K: _K + 1}), known)
    return standard(by_induction(claim, _K, ZERO, base, step))


@once
def _factorial_positive() -> Proof:
    return _from_zero_on(factorial(_K) > 0)


@once
def _power_positive() -> Proof:
    return _from_zero_on(implies(_X > 0, _X**_K > 0) & implies(_X >= 0, _X**_K >= 0))


@once
def _exp_positive() -> Proof:
    """exp(x) is a square, and has an inverse."""
    halves, opposite = rules.cite("exp_add", _X / 2, _X / 2), rules.cite("exp_add", _X, -_X)
    weak = tableau.prove(exp(_X) >= 0, [halves])
    apart = tableau.prove(nonzero(exp(_X)), [opposite])
    return standard(tableau.prove(exp(_X) > 0, [weak, apart]))
