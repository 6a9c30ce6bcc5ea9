"""Sums and products that are equal term by term, and differ only in how those are written."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from symbolic.engine.binomials import as_binomial, binomial
from symbolic.kernel import algebra, rules
from symbolic.kernel.terms import ONE, ZERO, Term, equal, make, real
from symbolic.prove.arithmetic.arith import attempt
from symbolic.prove.arithmetic.combinations import added_up
from symbolic.prove.arithmetic.definitions import atoms
from symbolic.prove.arithmetic.power_identities import identity
from symbolic.prove.evaluation import NoValue, evaluate
from symbolic.prove.failure import Unproved
from symbolic.prove.logic.steps import (
    Proof,
    equal_at,
    instance,
    new_index,
    reflexivity,
    replaced,
    rewritten_right,
)
from symbolic.prove.logic.structure import use
from symbolic.prove.sums.binomials import as_polynomial
from symbolic.prove.sums.finite_sums import cancelling, over

Facts = Sequence[Proof]


def respelled(goal: Term, facts: Facts) -> Proof:
    """Prove an equation, once the sums, powers and binomials on its right are as on its left."""
    theirs, stated = atoms(goal.args[0]), reflexivity(goal.args[1])
    for atom in reversed(atoms(goal.args[1])):
        if (atom.op in ("^", "sum") or as_binomial(atom)) and atom not in theirs:
            found = (alike(atom, other, facts) for other in theirs)
            if equation := next(filter(None, found), None) or _as_polynomial(atom, facts):
                stated = rewritten_right(stated, equation)
    whole = equal(goal.args[0], stated.conclusion.args[1])
    opaque = (x for x in reversed(atoms(whole)) if x.op == "sum" or as_binomial(x))
    names = {atom: real(f"part#{place}") for place, atom in enumerate(opaque)}
    plain = replaced(whole, names)
    bases = [x.args[0] for x in atoms(plain) if x.op == "^"]
    needed = frozenset().union(*(x.free for x in (*bases, *algebra.denominators(plain))))
    general = identity(plain, *(fact for fact in facts if fact.conclusion.free <= needed))
    proof = instance(general, {name: atom for atom, name in names.items()})
    return added_up(goal, [(1, proof), (-1, stated)])


def alike(atom: Term, other: Term, facts: Facts) -> Proof | None:
    """`atom = other`, for two sums, powers or binomial coefficients with equal parts."""
    if atom.op != other.op:
        return None
    build, first, second = partial(make, "^"), atom.args, other.args
    if atom.op == "sum":
        build, first, second = partial(over, atom), first[1:], second[1:]
    elif atom.op != "^":
        build, first, second = partial(binomial), as_binomial(atom) or (), as_binomial(other) or ()
    equations = []
    for pair in reversed(list(zip(first, second, strict=False))):
        if (same := _equal(*pair, facts)) is None:
            return None
        equations.append(same)
    if not equations:
        return None
    moved = equal_at(build, equations[::-1])
    return _termwise(moved, other, facts) if atom.op == "sum" else moved


def within(index: Term, low: Term, high: Term, facts: Facts) -> list[Proof]:
    return [*facts, rules.assume(low <= index), rules.assume(index <= high)]


def _termwise(moved: Proof, other: Term, facts: Facts) -> Proof | None:
    whole, near = moved.conclusion.args
    k = new_index("k", facts, near, other)
    first, second = near.args[0](k), other.args[0](k)
    try:
        each = respelled(equal(first, second), within(k, other.args[1], other.args[2], facts))
    except Unproved:
        return None
    same = cancelling(
        [(ONE, near), (-ONE, other)], k, added_up(equal(first - second, 0), [(1, each)])
    )
    return added_up(equal(whole, other), [(1, moved), (1, same)])


def _equal(first: Term, second: Term, facts: Facts) -> Proof | None:
    """As polynomials, or else by the facts if an equation is supposed or they agree at a point."""
    goal = equal(first, second)
    if not algebra.polynomial(algebra.gap(goal)):
        return rules.combine(goal, ZERO)
    names = enumerate(sorted(goal.free, key=str), 1)
    try:
        agree = evaluate(goal, {name: Fraction(10**place + 7) for place, name in names})
    except NoValue:
        agree = True
    supposed = any(fact.rule == "assume" and fact.conclusion.op == "=" for fact in facts)
    return attempt(goal, *facts, unfold=False) if agree or supposed else None


def _as_polynomial(atom: Term, facts: Facts) -> Proof | None:
    """A binomial coefficient with a number between its indices."""
    match as_binomial(atom):
        case Term(op="+", args=(_, more)), chosen if more.op == "number":
            return use(as_polynomial(chosen, int(more.data)), given=facts)
    return None
