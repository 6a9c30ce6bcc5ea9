"""One case of a proof: the facts known in it, and what follows from them with no further split."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import product
from typing import NamedTuple

from symbolic.algebra.laurent import Poly
from symbolic.kernel import algebra, rules
from symbolic.kernel.terms import FALSE, ZERO, Term, equal, nonzero
from symbolic.prove.arithmetic import definitions
from symbolic.prove.arithmetic.polynomials import MayVanish, Ring
from symbolic.prove.arithmetic.positivstellensatz import Constraints
from symbolic.prove.logic.steps import Proof, by_contradiction, negation, shape

MOST_ROUNDS = 60


class Knowledge(NamedTuple):
    """What is known with no fact given. Unless it `unfolds`, no recurrence is among that."""

    about: Callable[[Term], Iterable[Proof]] = definitions.defining_facts
    unfolds: bool = True


class Branch:
    def __init__(
        self, knowledge: Knowledge, squares: Sequence[Term], thorough: bool = False
    ) -> None:
        self.knowledge, self.squares = knowledge, squares
        self.known: dict[Term, Proof] = {}
        self.comparisons: list[Proof] = []
        self.distinct: list[Proof] = []
        self.guarded: list[Proof] = []
        """Implications, to be used as soon as their guard is evident."""
        self.choices: list[Proof] = []
        """The disjunctions and implications on which the proof may split."""
        self.atoms: dict[Term, bool] = {}
        """Whether the knowledge about each atom has been added."""
        self.steps_taken: set[tuple[definitions.Family, Term]] = set()
        self.searches: dict[bool, Constraints] = {}
        self.rings = {False: Ring(), True: Ring(self.sign_of)}
        self.absurd: Proof | None = None
        self.thorough = thorough
        """Until it is, a plain guard is sought from the plain facts alone, which is much faster."""
        self.plain_facts: list[Proof] = []
        self.plain_branch: Branch | None = None
        self.not_evident: set[Term] = set()

    def supposing(self, *facts: Proof) -> Branch:
        branch = copy(self)
        for name, value in vars(self).items():
            if isinstance(value, list | dict | set):
                setattr(branch, name, copy(value))
        branch.searches.pop(True, None)
        branch.thorough = False
        branch.not_evident.clear()
        for fact in facts:
            branch.add(fact)
        return branch

    def add(self, fact: Proof, *, may_split: bool = True) -> None:
        claim = fact.conclusion
        self.known.setdefault(claim, fact)
        if (opposite := self.known.get(negation(claim))) is not None:
            self.absurd = rules.tautology(FALSE, fact, opposite)
        match shape(claim):
            case True, parts:
                for part in parts:
                    self.add(rules.tautology(part, fact), may_split=may_split)
            case False, parts:
                self._add_choice(fact, parts, may_split)
            case _:
                self._add_literal(fact)

    def _add_choice(self, fact: Proof, parts: Sequence[Term], may_split: bool) -> None:
        if not parts:
            self.absurd = rules.tautology(FALSE, fact)
        elif may_split:
            self.choices.append(fact)
        if fact.conclusion.op == "implies":
            self.guarded.append(fact)
            self.notice(fact.conclusion.args[0])

    def _add_literal(self, fact: Proof) -> None:
        self.notice(fact.conclusion)
        self.not_evident.clear()
        if definitions.is_plain(fact.conclusion):
            self.plain_facts.append(fact)
            self.plain_branch = None
        if algebra.comparison(fact.conclusion):
            self.comparisons.append(fact)
            self.searches = {}
        elif fact.conclusion.op == "not" and fact.conclusion.args[0].op == "=":
            self.distinct.append(fact)
            self.searches.pop(True, None)

    def notice(self, whole: Term) -> None:
        for atom in definitions.atoms(whole):
            self.atoms.setdefault(atom, False)

    def search(self, cancelling: bool) -> Constraints:
        if cancelling not in self.searches:
            ring = self.rings[cancelling] = self.rings[cancelling].continued(self.sign_of)
            self.searches[cancelling] = Constraints(ring, self.comparisons, self.squares)
        return self.searches[cancelling]

    def plain(self) -> Branch:
        if self.plain_branch is None:
            self.plain_branch = Branch(self.knowledge, self.squares, thorough=True)
            self.plain_branch.rings[False] = self.rings[False]
            for fact in self.plain_facts:
                self.plain_branch.add(fact)
        return self.plain_branch

    def deepen(self) -> None:
        self.thorough = True
        self.not_evident.clear()
        self.searches.pop(True, None)

    def sign_of(self, number: Term) -> Proof | None:
        """`0 < number`, `0 < -number` or `number ≠ 0`, by a search that cancels nothing."""
        goals = (number > ZERO, -number > ZERO)
        if known := next(filter(None, map(self.known.get, goals)), None):
            return known
        if not self.thorough and definitions.is_plain(number):
            return self.plain().sign_of(number)
        if number not in self.not_evident and self.search(False).mentions(number):
            for degree, goal in product((1, 2) if self.thorough else (1,), goals):
                if proof := self.search(False).prove(goal, degree):
                    return self.known.setdefault(goal, proof)
            self.not_evident.add(number)
        return self.known.get(nonzero(number)) or self._differs(equal(number, 0))

    def _differs(self, equation: Term) -> Proof | None:
        """The negation of an equation that implies one known to be false."""
        if not self.distinct:
            return None
        search = Constraints(self.rings[False], [*self.comparisons, rules.assume(equation)])
        for fact in self.distinct:
            if proof := search.identity(fact.conclusion.args[0]):
                return by_contradiction(~equation, rules.tautology(FALSE, proof, fact))
        return None

    def compare(self, goal: Term, degree: int) -> Proof | None:
        """A comparison or FALSE. Only if a denominator may vanish is it tried as an atom."""
        with suppress(MayVanish):
            search = self.search(True)
            if (proof := search.prove(goal, degree)) or not search.unread:
                return proof
        return self.search(False).prove(goal, degree)

    def evident(self, goal: Term) -> Proof | None:
        if goal not in self.known and goal not in self.not_evident:
            if proof := self._evident(goal):
                self.known[goal] = proof
            else:
                self.not_evident.add(goal)
        return self.known.get(goal)

    def _evident(self, goal: Term) -> Proof | None:
        if negation(goal) in self.known:
            return None
        match shape(goal):
            case True, parts:
                proofs = _all(map(self.evident, parts))
                return None if proofs is None else rules.tautology(goal, *proofs)
            case False, parts:
                proof = next(filter(None, map(self.evident, parts)), None)
                return proof and rules.tautology(goal, proof)
        if not self.thorough and definitions.is_plain(goal):
            return self.plain().evident(goal)
        if algebra.comparison(goal):
            linear = self.rings[False].read(
                algebra.gap(goal)
            ).is_linear() and not algebra.denominators(goal)
            return self.compare(goal, 1 if linear else 2)
        if goal.op == "not" and goal.args[0].op == "=":
            left, right = goal.args[0].args
            for other in (~(left <= right), ~(right <= left)):
                if proof := self.evident(other):
                    return rules.tautology(goal, rules.cite("order", left, right), proof)
            return self._differs(goal.args[0])
        return None

    def saturate(self) -> None:
        """Add what the definitions and the guarded facts give, for as long as that is new."""
        for _ in range(MOST_ROUNDS):
            self._learn()
            found = [*self._fire()] or [*self._relate()]
            if not found or self.absurd:
                return
            for fact, may_split in found:
                self.add(fact, may_split=may_split)

    def _learn(self) -> None:
        while new := [atom for atom, learnt in self.atoms.items() if not learnt]:
            self.atoms |= dict.fromkeys(new, True)
            for fact in (fact for atom in new for fact in self.knowledge.about(atom)):
                if fact.conclusion not in self.known:
                    self.add(fact, may_split=False)

    def _fire(self) -> Iterator[tuple[Proof, bool]]:
        for fact in list(self.guarded):
            proof = fact
            while proof.conclusion.op == "implies":
                self.notice(proof.conclusion.args[0])
                if (guard := self.evident(proof.conclusion.args[0])) is None:
                    break
                proof = rules.modus_ponens(proof, guard)
            if proof is not fact:
                may_split = fact in self.choices
                self.drop(fact)
                yield proof, may_split

    def drop(self, fact: Proof) -> None:
        for facts in (self.guarded, self.choices, self.distinct):
            if fact in facts:
                facts.remove(fact)

    def _relate(self) -> Iterator[tuple[Proof, bool]]:
        search = self.search(False)
        unfolded = [atom for atom in self.atoms if self.knowledge.unfolds]
        found = [*search.pinned()] or [
            *definitions.steps_between(unfolded, search.normal, self.steps_taken),
            *self.identify(self._same),
        ]
        return ((fact, False) for fact in found)

    def identify(self, prove: Callable[[Term], Proof | None]) -> Iterator[Proof]:
        """Equations, not yet known, between atoms whose arguments `prove` shows to be equal."""
        joined = set()
        for first, second in definitions.alike(self.atoms):
            if second in joined or not self._gap(equal(first, second)):
                continue
            if proof := definitions.identified(first, second, prove):
                joined.add(second)
                if proof.conclusion not in self.known:
                    yield proof

    def _gap(self, equation: Term) -> Poly:
        return self.search(False).normal(algebra.gap(equation))

    def _same(self, equation: Term) -> Proof | None:
        if not self._gap(equation):
            return self.search(False).identity(equation)
        with suppress(MayVanish):
            return self.search(True).identity(equation) if algebra.denominators(equation) else None
        return None


def _all(proofs: Iterable[Proof | None]) -> list[Proof] | None:
    found = []
    for proof in proofs:
        if proof is None:
            return None
        found.append(proof)
    return found
