"""Rules derived from the kernel's in a few steps each, with no search."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import cache
from typing import Protocol

from symbolic.core.errors import BadInput
from symbolic.kernel import rules
from symbolic.kernel.terms import (
    FALSE,
    INTEGER,
    REAL,
    ZERO,
    Like,
    Term,
    equal,
    fresh,
    fun,
    implies,
    make,
    term,
)
from symbolic.kernel.theorem import Theorem
from symbolic.prove.outline import Induction, Instance, explain

Proof = Theorem
"""A theorem of the kernel. The name `Theorem` is kept for the value that users hold."""


class Proved(Protocol):
    @property
    def proof(self) -> Proof: ...


Fact = Proof | Proved


def proof_of(fact: Fact) -> Proof:
    proof = fact if isinstance(fact, Proof) else getattr(fact, "proof", None)
    if not isinstance(proof, Proof):
        cure = "Prove it first, or suppose it with `assume`" if isinstance(fact, Term) else ""
        raise BadInput(f"{fact!r} is not a proved fact", cure)
    return proof


def proofs_of(facts: Iterable[Fact]) -> list[Proof]:
    return [proof_of(fact) for fact in facts]


def negation(proposition: Term) -> Term:
    return proposition.args[0] if proposition.op == "not" else ~proposition


def shape(proposition: Term) -> tuple[bool, tuple[Term, ...]] | None:
    """A connective as `(True, parts)` if it needs all its parts, `(False, parts)` if any one."""
    match proposition.op, proposition.args:
        case "and" | "true", parts:
            return True, parts
        case "or" | "false", parts:
            return False, parts
        case "implies", (guard, claim):
            return False, (negation(guard), claim)
        case "iff", (left, right):
            return True, (implies(left, right), implies(right, left))
        case "not", (inside,) if inside.op == "not":
            return True, inside.args
        case "not", (inside,) if (inner := shape(inside)) is not None:
            return not inner[0], tuple(map(negation, inner[1]))
    return None


def guards(proposition: Term) -> tuple[tuple[Term, ...], Term]:
    """`a → b → c` as `((a, b), c)`."""
    found = []
    while proposition.op == "implies":
        guard, proposition = proposition.args
        found.append(guard)
    return tuple(found), proposition


def discharged(proof: Proof, hypotheses: Iterable[Term]) -> Proof:
    """The same fact with these hypotheses as guards, in this order."""
    for hypothesis in reversed(list(hypotheses)):
        proof = rules.discharge(hypothesis, proof)
    return proof


def guarded(proof: Proof, index: Term, kept: Container[Term]) -> Proof:
    """The same fact with its hypotheses on the index as guards, but for those that are kept."""
    return discharged(proof, (h for h in proof.hypotheses if index in h.free and h not in kept))


def instance(proof: Proof, values: Mapping[Term, Like]) -> Proof:
    """Put terms for free variables, all at once. A hypothesis on them becomes a guard."""
    changed = {name: term(value) for name, value in values.items() if value is not name}
    general = proof
    proof = discharged(proof, (h for h in proof.hypotheses if not h.free.isdisjoint(changed)))
    names = [name for name in changed if name in proof.conclusion.free]
    for name in reversed(names):
        proof = rules.generalise(name, proof)
    if not names:
        return proof
    put = tuple((name, changed[name]) for name in names)
    return explain(rules.specialise(proof, *(value for _, value in put)), Instance(general, put))


def by_contradiction(goal: Term, absurd: Proof) -> Proof:
    """The goal, from a proof of FALSE that may suppose its negation."""
    if goal is FALSE:
        return absurd
    return rules.tautology(goal, rules.discharge(negation(goal), absurd))


def by_induction(claim: Term, index: Term, start: Term, base: Proof, step: Proof) -> Proof:
    """`start ≤ index → claim`. The step proves the claim at index + 1 from these two."""
    general = rules.generalise(index, discharged(step, [start <= index, claim]))
    principle = rules.cite("induction", fun(index, claim), start)
    proof = rules.specialise(rules.modus_ponens(principle, base, general), index)
    return explain(proof, Induction(claim, index, start, base, step))


def replaced(whole: Term, changes: Mapping[Term, Term]) -> Term:
    """The term with these parts, none of which may mention a bound variable, exchanged."""

    @cache
    def visit(part: Term) -> Term:
        if part in changes or not part.args:
            return changes.get(part, part)
        return make(part.op, *map(visit, part.args), data=part.data)

    return visit(whole)


def hole_for(equation: Proof, *around: Term) -> Term:
    """A new variable that either side of the equation can take the place of."""
    whole = all(side.sort is INTEGER for side in equation.conclusion.args)
    return fresh("hole", INTEGER if whole else REAL, equation.conclusion, *around)


def reflexivity(number: Term) -> Proof:
    return rules.combine(equal(number, number), ZERO)


def symmetry(equation: Proof) -> Proof:
    left = equation.conclusion.args[0]
    hole = hole_for(equation)
    return rules.rewrite(equation, fun(hole, equal(hole, left)), reflexivity(left))


def rewritten(proof: Proof, equation: Proof) -> Proof:
    """The fact with the equation's right side wherever its left side stood."""
    hole = hole_for(equation, proof.conclusion)
    context = replaced(proof.conclusion, {equation.conclusion.args[0]: hole})
    return rules.rewrite(equation, fun(hole, context), proof)


def rewritten_right(proof: Proof, equation: Proof) -> Proof:
    """The same for an equation, of which only the right side changes."""
    (left, right), hole = proof.conclusion.args, hole_for(equation, proof.conclusion)
    context = equal(left, replaced(right, {equation.conclusion.args[0]: hole}))
    return rules.rewrite(equation, fun(hole, context), proof)


def congruence(atom: Term, equations: Mapping[int, Proof]) -> Proof:
    """`atom = atom'`, where `equations[i]` turns argument i of the one into that of the other."""
    proof, args = reflexivity(atom), list(atom.args)
    for i, equation in equations.items():
        args[i] = hole_for(equation, atom, *args)
        context = fun(args[i], equal(atom, make(atom.op, *args, data=atom.data)))
        proof = rules.rewrite(equation, context, proof)
        args[i] = equation.conclusion.args[1]
    return proof


def taken(choice: Term, verdict: Proof) -> Proof:
    """An `if`, as the side that a proof or a refutation of its test picks."""
    test = choice.args[0]
    if verdict.conclusion is test:
        return rules.modus_ponens(rules.cite("if_true", *choice.args), verdict)
    if verdict.conclusion is not ~test:
        verdict = rules.tautology(~test, verdict)
    return rules.modus_ponens(rules.cite("if_false", *choice.args), verdict)


def equal_at(build: Callable[..., Term], equations: Sequence[Proof]) -> Proof:
    """`build(*left sides) = build(*right sides)`."""
    values = [each.conclusion.args[0] for each in equations]
    proof = reflexivity(left := build(*values))
    for place, equation in enumerate(equations):
        if values[place] is not equation.conclusion.args[1]:
            values[place] = hole = hole_for(equation, left, *values)
            proof = rules.rewrite(equation, fun(hole, equal(left, build(*values))), proof)
            values[place] = equation.conclusion.args[1]
    return proof


def same_value(function: Term, first: Term, second: Term) -> Proof:
    """`function(first) = function(second)`, for arguments that are equal as polynomials."""
    return equal_at(function, [rules.combine(equal(first, second), ZERO)])


def new_index(name: str, facts: Iterable[Proof], *terms: Term) -> Term:
    """An integer variable that can be generalised in a proof about these terms from these facts."""
    return fresh(name, INTEGER, *terms, *(each for fact in facts for each in fact.hypotheses))
