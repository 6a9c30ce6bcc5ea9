"""Kernel theorems that show that the quantities in a statement exist.

Coq gives a missing mean the value 0, so `mean = value` could hold because both are missing. A
replayed proof holds whatever stands in for a missing quantity, so any bound on one shows that it
exists. A proof about a game has such bounds among its steps.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from symbolic.kernel import rules
from symbolic.kernel.terms import About, Term, fits, fresh, if_else, subterms
from symbolic.kernel.theorem import Theorem, steps
from symbolic.prove.arithmetic.arith import attempt, linear
from symbolic.prove.logic.steps import discharged, guards, instance

MOST_CASES = 4


class Occurrence(NamedTuple):
    """A quantity of a game, inside binders of these variables, whose ranges are `within`."""

    quantity: Term
    variables: tuple[Term, ...] = ()
    within: tuple[Term, ...] = ()


class Shown(NamedTuple):
    """`bound` is `hypotheses → within → quantity ≤ a term without games`."""

    occurrence: Occurrence
    bound: Theorem


def has_games(*terms: Term) -> bool:
    return any(part.op == "game" for part in subterms(*terms))


def is_formula(statement: Term) -> bool:
    """Whether it is `hypotheses → quantity = formula`, and speaks of no other quantity."""
    needed, claim = guards(statement)
    if claim.op != "=" or claim.args[0].op != "game":
        return False
    return not has_games(*needed, claim.args[1], *claim.args[0].args)


class BoundingSteps:
    """The steps of some proofs that bound a quantity from above."""

    def __init__(self, proofs: Sequence[Theorem]) -> None:
        self.known: dict[About, list[tuple[Term, Theorem]]] = defaultdict(list)
        for step in steps(*proofs):
            claim = step.conclusion
            upper = claim.args[-1] if claim.op == "and" else claim
            is_bound = upper.op in ("=", "<=") and upper.args[0].op == "game"
            if is_bound and not has_games(upper.args[1]):
                self.known[upper.args[0].data].append((upper, step))

    def for_claim(self, statement: Term) -> list[Shown] | None:
        """A bound for each quantity in the conclusion, or None if one has none."""
        needed, claim = guards(statement)
        plain = [each for each in needed if not has_games(each)]  # The stand-in changes the rest.
        found = []
        for each in dict.fromkeys(_occurrences(Occurrence(claim), statement)):
            bound = self._bound(each, (*plain, *each.within), statement)
            if bound is None:
                return None
            found.append(Shown(each, bound))
        return found

    def _bound(self, at: Occurrence, given: Sequence[Term], whole: Term) -> Theorem | None:
        """By one step whose hypotheses follow from `given`, or else by a few, case by case."""
        facts = list(map(rules.assume, given))
        cases: dict[Term, Theorem] = {}
        for proof in self._instances(at.quantity, {*whole.free, *at.variables}):
            needed, claim = guards(proof.conclusion)
            met = [attempt(guard, *facts, unfold=False) for guard in needed]
            if all(met):
                proof = rules.modus_ponens(proof, *filter(None, met)) if met else proof
                return discharged(linear(at.quantity <= claim.args[1], proof), given)
            cases.setdefault(claim.args[1], proof)
        if not 2 <= len(cases) <= MOST_CASES:
            return None
        highest = reduce(lambda a, b: if_else(a <= b, b, a), cases)
        found = attempt(at.quantity <= highest, *cases.values(), *facts, unfold=False)
        return discharged(found, given) if found else None

    def _instances(self, quantity: Term, variables: set[Term]) -> Iterator[Theorem]:
        """Each `hypotheses → quantity ≤ high`, or `= high`, that is in these variables alone."""
        for upper, step in self.known[quantity.data]:
            pairs = zip(upper.args[0].args, quantity.args, strict=True)
            values = {a: b for a, b in pairs if a.op == "variable" and fits(b.sort, a.sort)}
            proof = instance(discharged(rules.tautology(upper, step), step.hypotheses), values)
            claim = guards(proof.conclusion)[1]
            if claim.args[0] is quantity and claim.free <= variables:
                yield proof


def _occurrences(at: Occurrence, statement: Term) -> Iterator[Occurrence]:
    """The quantities inside `at.quantity`, which may be any term. A limit starts from 1."""
    whole, variables, within = at
    if not has_games(whole):
        return
    parts = [arg for arg in whole.args if arg.op != "fun"]
    for function in (arg for arg in whole.args if arg.op == "fun"):
        index = fresh("n" if whole.op == "tends_to" else "k", function.data, statement, *variables)
        ends = [index >= 1] if whole.op == "tends_to" else []
        if whole.op in ("sum", "product"):
            ends = [parts[0] <= index, index <= parts[1]]
        inside = Occurrence(function(index), (*variables, index), (*within, *ends))
        yield from _occurrences(inside, statement)
    for part in parts:
        yield from _occurrences(Occurrence(part, variables, within), statement)
    if whole.op == "game":
        yield at
