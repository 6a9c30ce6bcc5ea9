"""Proof by cases: take the goal apart, and split on the facts until arithmetic closes each case."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import floor

from symbolic.kernel import algebra, rules
from symbolic.kernel.terms import FALSE, INTEGER, Term, fresh
from symbolic.prove.logic.branches import Branch, Knowledge
from symbolic.prove.logic.steps import Proof, by_contradiction, discharged, negation, shape

DEFINITIONS = Knowledge()
MOST_CASES = 4000
MOST_CUTS = 5
"""How often one case may be cut between two whole numbers."""


@dataclass
class OpenCase(Exception):
    """The goal that was left, in the case in which all of `supposed` hold."""

    goal: Term
    supposed: tuple[Term, ...]
    branch: Branch


def prove(
    goal: Term,
    facts: Iterable[Proof],
    *,
    squares: Sequence[Term] = (),
    degree: int = 2,
    knowledge: Knowledge = DEFINITIONS,
) -> Proof:
    """Raises OpenCase if it cannot."""
    return _Tableau(degree).prove(goal, Branch(knowledge, squares).supposing(*facts))


class _Tableau:
    def __init__(self, degree: int) -> None:
        self.degree = degree
        self.supposed: list[Term] = []
        self.cases = 0

    def prove(self, goal: Term, branch: Branch, cuts: int = 0) -> Proof:
        if goal in branch.known:
            return branch.known[goal]
        if branch.absurd:
            return rules.tautology(goal, branch.absurd)
        if algebra.comparison(goal):
            return self.compare(goal, branch, cuts)
        if goal.op == "forall":
            return self.for_all(goal, branch)
        if goal.op == "implies":
            return rules.discharge(goal.args[0], self.under([goal.args[0]], goal.args[1], branch))
        match shape(goal):
            case True, parts:
                return rules.tautology(goal, *(self.prove(part, branch) for part in parts))
            case False, (*others, last):
                denied = [negation(other) for other in others]
                return rules.tautology(goal, discharged(self.under(denied, last, branch), denied))
        try:
            return by_contradiction(goal, self.under([negation(goal)], FALSE, branch))
        except OpenCase as case:
            supposed = tuple(each for each in case.supposed if each is not negation(goal))
            raise OpenCase(goal, supposed, case.branch) from None

    def for_all(self, goal: Term, branch: Branch) -> Proof:
        body = goal.args[0]
        taken = [
            part for fact in branch.known.values() for part in (fact.conclusion, *fact.hypotheses)
        ]
        name = fresh("k" if body.data is INTEGER else "x", body.data, goal, *taken)
        return rules.generalise(name, self.prove(body(name), branch))

    def under(self, suppositions: list[Term], goal: Term, branch: Branch, cuts: int = 0) -> Proof:
        self.cases += 1
        self.supposed += suppositions
        if self.cases > MOST_CASES:
            raise OpenCase(goal, tuple(self.supposed), branch)
        proof = self.prove(goal, branch.supposing(*map(rules.assume, suppositions)), cuts)
        del self.supposed[len(self.supposed) - len(suppositions) :]
        return proof

    def compare(self, goal: Term, branch: Branch, cuts: int) -> Proof:
        if proof := branch.compare(goal, 1):
            return proof
        branch = branch.supposing()
        branch.notice(goal)
        branch.saturate()
        if proof := self.closed(goal, branch, 1):
            return proof
        if (test := _open_test(branch)) is not None:
            return self.split(goal, [test, ~test], [], branch, cuts)
        if len(branch.plain_facts) < len(branch.comparisons) + len(branch.distinct):
            branch.deepen()
            branch.saturate()
        if proof := self.closed(goal, branch, self.degree):
            return proof
        return self.split_on_facts(goal, branch, cuts)

    def closed(self, goal: Term, branch: Branch, degree: int) -> Proof | None:
        if branch.absurd:
            return rules.tautology(goal, branch.absurd)
        return branch.known.get(goal) or branch.compare(goal, degree)

    def split_on_facts(self, goal: Term, branch: Branch, cuts: int) -> Proof:
        for fact in [*branch.choices[:1], *branch.distinct[:1]]:
            branch.drop(fact)
            if (choice := shape(fact.conclusion)) is not None:
                return self.split(goal, choice[1], [fact], branch, cuts)
            left, right = fact.conclusion.args[0].args
            order = rules.cite("order", left, right)
            cases = [~(left <= right), ~(right <= left)]
            return self.split(goal, cases, [fact, order], branch, cuts)
        if equations := list(branch.identify(branch.evident)):
            return self.prove(goal, branch.supposing(*equations), cuts)
        if cuts < MOST_CUTS and (cut := _cut(goal, branch)) is not None:
            return self.split(goal, [cut, ~cut], [], branch, cuts + 1)
        raise OpenCase(goal, tuple(self.supposed), branch)

    def split(
        self, goal: Term, cases: Sequence[Term], why: list[Proof], branch: Branch, cuts: int
    ) -> Proof:
        """One of the cases holds, by `why`. A proof that ignores its case serves for all."""
        proofs = []
        for case in cases:
            proof = self.under([case], goal, branch, cuts)
            if case not in proof.hypotheses:
                return proof
            proofs.append(rules.discharge(case, proof))
        return rules.tautology(goal, *why, *proofs)


def _open_test(branch: Branch) -> Term | None:
    tests = (atom.args[0] for atom in branch.atoms if atom.op == "if")
    return next((t for t in tests if t not in branch.known and ~t not in branch.known), None)


def _cut(goal: Term, branch: Branch) -> Term | None:
    """A test that parts two whole numbers between which the inequalities leave room."""
    sides = (
        [goal.args[0] <= goal.args[1], goal.args[1] <= goal.args[0]] if goal.op == "=" else [goal]
    )
    for side in sides:
        for atom, value in branch.search(False).point(side).items():
            if atom.sort is INTEGER and value.denominator > 1:
                return atom <= floor(value)
    return None
