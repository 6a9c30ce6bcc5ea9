"""Prove what the game rules ask about a round: settle its tests and its sums, then use `arith`.

`arith` alone would try every combination of the tests. Here each is decided once, where it stands.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction

from symbolic.core.budget import remembered
from symbolic.core.errors import NoAnswer
from symbolic.kernel import algebra, rules
from symbolic.kernel.algebra import gap
from symbolic.kernel.terms import (
    INTEGER,
    REAL,
    Term,
    add,
    any_of,
    equal,
    fresh,
    fun,
    if_else,
    implies,
    integer,
    make,
    multiply,
    substitute,
    subterms,
    sum_over,
    term,
)
from symbolic.prove.arithmetic.arith import arith, attempt, decision
from symbolic.prove.arithmetic.definitions import atoms, is_total
from symbolic.prove.failure import Unproved
from symbolic.prove.logic.steps import (
    Fact,
    Proof,
    congruence,
    discharged,
    instance,
    negation,
    new_index,
    proofs_of,
    reflexivity,
    shape,
    symmetry,
    taken,
)
from symbolic.prove.sums.closed_sums import closed_sum, expand_sum, right_side
from symbolic.prove.sums.finite_sums import termwise

STATE = "state#"
"""The name under which a quantifier is opened. The next one has an underscore more."""

FIRST_FACES = 4
MOST_FACES = 200
"""A die with more faces is summed in closed form, not face by face."""


def settle(whole: Term, *facts: Fact) -> Proof:
    """`whole = simpler`, without the sums over faces, or the tests that the facts decide."""
    return _Setting(proofs_of(facts)).settle(whole) or reflexivity(whole)


def settle_closed(whole: Term, *facts: Fact) -> Proof:
    """The same, where no sum is written out: its tests would then be too many to decide."""
    return _Closing(proofs_of(facts)).settle(whole) or reflexivity(whole)


def holds(goal: Term, *facts: Fact, degree: int = 2) -> Proof:
    """Prove an obligation of a game rule, or raise `Unproved`."""
    return _Setting(proofs_of(facts), degree).prove(goal)


def refuted(claim: Term, *facts: Fact) -> Proof:
    """That something does not hold in every play of a round, by one of its faces."""
    if (proof := _Setting(proofs_of(facts)).refute(claim)) is None:
        raise Unproved(~claim)
    return proof


def discharge_obligations(theorem: Proof, *facts: Fact, degree: int = 2) -> Proof:
    """The conclusion of a game rule, once all its obligations are proved from the facts."""
    setting = _Setting(proofs_of(facts), degree)
    while theorem.conclusion.op == "implies":
        theorem = rules.modus_ponens(theorem, setting.prove(theorem.conclusion.args[0]))
    return theorem


class _Setting:
    """Facts, and what has been worked out from them."""

    def __init__(self, facts: Sequence[Proof], degree: int = 2) -> None:
        self.facts = facts
        self.degree = degree
        self.verdicts: dict[Term, Proof | None] = {}
        self.equations: dict[Term, Proof | None] = {}
        for fact in facts:
            self.verdicts[fact.conclusion] = self.verdicts[negation(fact.conclusion)] = fact

    def supposing(self, *suppositions: Term) -> _Setting:
        return type(self)([*self.facts, *map(rules.assume, suppositions)], self.degree)

    def prove(self, goal: Term) -> Proof:
        match goal.op, goal.args:
            case "forall", (function,):
                supposed = (each for fact in self.facts for each in fact.hypotheses)
                name = fresh(STATE, function.data, function, *supposed)
                return rules.generalise(name, self.prove_for(name, function(name)))
            case "and", parts:
                return rules.tautology(goal, *map(self.prove, parts))
            case "implies", (guard, claim):
                verdict = self.decide(guard)
                if verdict is None:
                    return self.prove_if([guard], claim)
                if verdict.conclusion is guard:
                    return rules.discharge(guard, self.prove(claim))
                return rules.tautology(goal, verdict)
        if (verdict := self.decide(goal)) is not None and verdict.conclusion is goal:
            return verdict
        if goal.op in ("=", "<=", "<"):
            simple, equations = self.settled(goal)
            return _restored(arith(simple, *self.facts, degree=self.degree), equations)
        return arith(goal, *self.facts, degree=self.degree)

    def refute(self, claim: Term) -> Proof | None:
        match claim.op, claim.args:
            case "forall", (function,):
                size = function(_FACE).args[1].args[0].args[1]
                inner = range(2, _small(size) or FIRST_FACES)
                for face in (term(1), size, *map(term, inner)):
                    if wrong := self.refute(function(face)):
                        there = rules.discharge(claim, rules.specialise(rules.assume(claim), face))
                        return rules.tautology(~claim, there, wrong)
                return None
            case "and", parts:
                wrong = next(filter(None, map(self.refute, parts)), None)
                return rules.tautology(~claim, wrong) if wrong else self.refute_both(claim)
            case "implies", (guard, part):
                verdict = self.decide(guard) or attempt(guard, *self.facts)
                wrong = self.refute(part) if verdict and verdict.conclusion is guard else None
                return rules.tautology(~claim, verdict, wrong) if verdict and wrong else None
        verdict = self.decide(claim)
        return (
            rules.tautology(~claim, verdict)
            if verdict and verdict.conclusion is not claim
            else None
        )

    def refute_both(self, claim: Term) -> Proof | None:
        """Where the claim goes by a test that the facts leave open, and fails either way."""
        cases = [part.args[0] for part in claim.args if part.op == "implies"]
        if len(cases) != 2 or cases[1] is not ~cases[0] or self.decide(cases[0]):
            return None
        wrong = [self.supposing(case).refute(claim) for case in cases]
        if not all(wrong):
            return None
        return rules.tautology(~claim, *map(rules.discharge, cases, filter(None, wrong)))

    def prove_for(self, name: Term, goal: Term) -> Proof:
        """A goal about each face of a small die is proved for one face after another."""
        if goal.op == "implies" and goal.args[0] is (name >= 1) and goal.args[1].op == "implies":
            highest, claim = goal.args[1].args
            size = _small(highest.args[1]) if highest.op == "<=" else None
            if size and highest.args[0] is name:
                faces = instance(_faces(highest.args[1], size), {_FACE: name})
                cases = faces.conclusion.args[1].args[1]
                return rules.tautology(goal, faces, self.prove_if([cases], claim))
        return self.prove(goal)

    def prove_if(self, guards: Sequence[Term], claim: Term) -> Proof:
        """`guards → claim`, by cases. An equation that gives a variable is substituted."""
        if not guards:
            return self.prove(claim)
        guard, *others = guards
        goal, rest = implies(*guards, claim), implies(*others, claim)
        if guard.op == "or":
            return rules.tautology(goal, *(self.prove_if([g, *others], claim) for g in guard.args))
        if guard.op == "and":
            return rules.tautology(goal, self.prove_if([*guard.args, *others], claim))
        if guard.op == "=" and (name := guard.args[1]).op == "variable":
            value = guard.args[0]
            if value.sort is INTEGER or name.sort is REAL:
                inner = self.supposing(guard) if self.mentions(name) else self
                changed = [substitute(each, {name: value}) for each in (*others, claim)]
                proof = inner.prove_if(changed[:-1], changed[-1])
                proof = rules.rewrite(rules.assume(guard), fun(name, rest), proof)
                return rules.discharge(guard, proof)
        return rules.discharge(guard, self.supposing(guard).prove_if(others, claim))

    def mentions(self, name: Term) -> bool:
        return any(name in fact.conclusion.free for fact in self.facts)

    def decide(self, test: Term) -> Proof | None:
        """A proof of the test or of its negation, if there is an easy one."""
        if test not in self.verdicts:
            self.verdicts[test] = self._decided(test)
        return self.verdicts[test]

    def _decided(self, test: Term) -> Proof | None:
        if (connective := shape(test)) is not None:
            needs_all, parts = connective
            found = []
            for part in parts:
                if (verdict := self.decide(part)) is None:
                    continue
                if (verdict.conclusion is part) != needs_all:
                    return rules.tautology(negation(test) if needs_all else test, verdict)
                found.append(verdict)
            if len(found) < len(parts):
                return None
            return rules.tautology(test if needs_all else negation(test), *found)
        if test.op == "not":
            return self.decide(test.args[0])
        if test.op not in ("=", "<=", "<"):
            return None
        simple, equations = self.settled(test)
        verdict = self.verdicts.get(simple) or _by_numbers(simple) or self.by_facts(simple)
        return verdict and _restored(verdict, equations)

    def by_facts(self, test: Term) -> Proof | None:
        if self.facts and test.free:
            highest = 1 if algebra.denominators(test) else min(self.degree, 2)
            return decision(test, self.facts, highest)
        return None

    def settled(self, whole: Term) -> tuple[Term, dict[int, Proof]]:
        """The term with its arguments settled, and the equation for each one that changed."""
        found = {i: proof for i, arg in enumerate(whole.args) if (proof := self.settle(arg))}
        args = [right_side(found[i]) if i in found else arg for i, arg in enumerate(whole.args)]
        return make(whole.op, *args), found

    def settle(self, whole: Term) -> Proof | None:
        """`whole = simpler`, or None if there is nothing to settle."""
        if whole not in self.equations:
            self.equations[whole] = self._settled(whole)
        return self.equations[whole]

    def _settled(self, whole: Term) -> Proof | None:
        if whole.op == "if":
            return self.settle_if(whole)
        if whole.op == "sum":
            return None if is_total(whole) else self.settle_sum(whole)
        if not whole.args or not (algebra.is_arithmetic(whole) or whole.op == "floor"):
            return None
        simple, equations = self.settled(whole)
        proof = congruence(whole, equations) if equations else None
        if whole.op == "floor" and (rounded := _rounded(simple)):
            return _chain(proof, rounded) if proof else rounded
        return proof

    def further(self, equation: Proof) -> Proof:
        return _chain(equation, self.settle(right_side(equation)))

    def pivot(self, test: Term) -> Term:
        """What to take cases on, when the facts leave this test open."""
        return test

    def settle_if(self, whole: Term) -> Proof | None:
        if (verdict := self.decide(whole.args[0])) is not None:
            return self.further(taken(whole, verdict))
        test = self.pivot(whole.args[0])
        cases = [rules.assume(test), rules.assume(~test)]
        found = [self.supposing(c.conclusion).settle(whole) or reflexivity(whole) for c in cases]
        simple = if_else(test, *map(right_side, found))
        if simple is whole:
            return None
        proofs = (
            rules.discharge(case.conclusion, _chain(proof, symmetry(taken(simple, case))))
            for case, proof in zip(cases, found, strict=True)
        )
        return rules.tautology(equal(whole, simple), *proofs)

    def writes_out(self, whole: Term) -> bool:
        """Running totals are summed by parts, however few the faces are."""
        few = _small(whole.args[2] - whole.args[1] + 1)
        return bool(few) and not any(map(is_total, subterms(whole.args[0](_FACE))))

    def settle_sum(self, whole: Term) -> Proof:
        if self.writes_out(whole):
            return self.further(expand_sum(whole))
        try:
            return _closed(whole, self.facts)
        except NoAnswer:
            if (plainer := self.with_plain_tests(whole)) is None:
                raise
        return _chain(plainer, _closed(right_side(plainer), self.facts))

    def with_plain_tests(self, whole: Term) -> Proof | None:
        """The same sum, with cases in place of any test within a test, as a sorted pool has."""
        function, low, high = whole.args
        k = new_index("k", self.facts, whole)
        inside = _Untangling(self.supposing(low <= k, k <= high).facts, self.degree)
        if (summand := inside.settle(function(k))) is None:
            return None
        general = discharged(summand, [low <= k, k <= high])
        goal = equal(whole, sum_over(k, low, high, right_side(summand)))
        return termwise(goal, *self.facts, why=lambda at, _: [instance(general, {k: at})])


class _Closing(_Setting):
    def writes_out(self, whole: Term) -> bool:
        return False


class _Untangling(_Setting):
    def pivot(self, test: Term) -> Term:
        if test.op not in ("=", "<=", "<"):
            return test
        simple = self.settled(test)[0]
        return next((atom.args[0] for atom in atoms(simple) if atom.op == "if"), simple)


def _closed(whole: Term, facts: Sequence[Proof]) -> Proof:
    """A formula is found by closing a sum, and the same sum comes back in its obligation."""
    if all(fact.rule == "assume" for fact in facts):
        return _closed_supposing(whole, tuple(fact.conclusion for fact in facts))
    return closed_sum(whole, *facts)


@remembered
def _closed_supposing(whole: Term, suppositions: tuple[Term, ...]) -> Proof:
    return closed_sum(whole, *map(rules.assume, suppositions))


_FACE = integer("face#any")


def _small(size: Term) -> int | None:
    known = algebra.constant(size)
    return int(known) if known is not None and 1 <= known <= MOST_FACES else None


@remembered
def _faces(size: Term, count: int) -> Proof:
    """A whole number from 1 to `size` is one of them."""
    cases = [equal(each, _FACE) for each in range(1, count + 1)]
    onward = [
        implies(each <= _FACE, case | (each + 1 <= _FACE)) for each, case in enumerate(cases, 1)
    ]
    beyond = ~((count + 1 <= _FACE) & (size >= _FACE))
    goal = implies(_FACE >= 1, size >= _FACE, any_of(*cases))
    return rules.tautology(goal, *map(arith, (*onward, beyond)))


@remembered
def _by_numbers(test: Term) -> Proof | None:
    """The verdict on a comparison whose sides differ by a number."""
    polynomial = algebra.polynomial(gap(test))
    if any(polynomial):
        return None
    difference = sum(polynomial.values(), Fraction())
    if {"=": difference == 0, "<=": difference >= 0, "<": difference > 0}[test.op]:
        return rules.combine(test, term(difference))
    if test.op != "=":
        return rules.combine(~test, term(-difference))
    low, high = test.args if difference > 0 else test.args[::-1]
    apart = rules.combine(~(high <= low), term(abs(difference)))
    return rules.tautology(~test, apart, rules.cite("order", *test.args))


@remembered
def _rounded(whole: Term) -> Proof | None:
    """The floor of a whole number plus a constant."""
    parts = []
    for monomial, coefficient in algebra.polynomial(whole.args[0]).items():
        factors = sorted((atom**power for atom, power in monomial), key=str)
        parts.append(multiply(coefficient if monomial else math.floor(coefficient), *factors))
    rounded = add(*parts)
    return arith(equal(whole, rounded)) if rounded.sort is INTEGER else None


def _hole(*avoid: Term) -> Term:
    return fresh("hole", REAL, *avoid)


def _chain(first: Proof, second: Proof | None) -> Proof:
    if second is None:
        return first
    left = first.conclusion.args[0]
    return rules.rewrite(second, fun(hole := _hole(left), equal(left, hole)), first)


def _restored(verdict: Proof, equations: Mapping[int, Proof]) -> Proof:
    """The verdict on a comparison, from that on the comparison of its settled sides."""
    denied = verdict.conclusion.op == "not"
    simple = verdict.conclusion.args[0] if denied else verdict.conclusion
    args = list(simple.args)
    for side, equation in equations.items():
        args[side] = hole = _hole(simple, equation.conclusion, *args)
        context = make(simple.op, *args)
        verdict = rules.rewrite(
            symmetry(equation), fun(hole, ~context if denied else context), verdict
        )
        args[side] = equation.conclusion.args[0]
    return verdict
