"""Proofs of a user's claims about a game, from the theorems of its formulas."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import sympy

from symbolic.core.errors import NoAnswer
from symbolic.core.limits import metered
from symbolic.engine.facts import Answer
from symbolic.engine.translate import Names, from_sympy
from symbolic.kernel import rules
from symbolic.kernel.terms import Term, implies
from symbolic.prove.arithmetic.arith import arith, attempt
from symbolic.prove.arithmetic.definitions import atoms
from symbolic.prove.arithmetic.power_laws import exponent_laws
from symbolic.prove.certify import Certifier
from symbolic.prove.failure import searching
from symbolic.prove.games.counters import payoff_of
from symbolic.prove.logic.steps import Proof, instance

MOST_WORK = 700_000
"""The work allowed for one step from the formulas to the claim, in the kernel's units."""
MOST_WORK_IN_ALL = 3_000_000


def prove_claim(derivation: Answer, claim: sympy.Basic) -> Proof:
    """Prove a relation in `mean`, `variance`, `pmf` and `cdf`, or raise `NoAnswer`.

    A symbol that is no parameter ranges over the payoffs that have a chance.
    """
    with metered("the search for a proof", MOST_WORK_IN_ALL):
        certifier, payoff = Certifier(derivation), payoff_of(derivation.setting)
        names: Names = {
            "mean": payoff.mean,
            "variance": payoff.variance,
            "pmf": payoff.pmf,
            "cdf": payoff.cdf,
        }
        own = {name: from_sympy(symbol) for name, symbol in derivation.setting.symbols.items()}
        with _bounded():
            goal = from_sympy(claim, {**names, **own})
        ranging = sorted(goal.free - set(own.values()), key=str)
        goal = implies(*(payoff.pmf(each) > 0 for each in ranging), goal)
        conditions = next(iter(derivation.facts.values())).where
        known = [rules.assume(from_sympy(each)) for each in conditions]
        for name, values in _relevant(goal, derivation):
            with suppress(NoAnswer):
                known.append(instance(certifier.certify(derivation.facts[name]), values))
                with _bounded():
                    laws = exponent_laws(goal, *(fact.conclusion for fact in known))
                    if proof := attempt(goal, *known, *laws):
                        return proof
        with _bounded():
            return arith(goal, *known)


def _relevant(goal: Term, derivation: Answer) -> Iterator[tuple[str, dict[Term, Term]]]:
    """The formulas for the goal's quantities, the simplest first, and where to use them."""
    x, found = from_sympy(derivation.setting.argument), [a for a in atoms(goal) if a.op == "game"]
    quantities = {atom.data.quantity for atom in found}
    wanted = [
        (a.data.quantity, {x: a.args[-1]}) for a in found if a.data.quantity in ("pmf", "cdf")
    ]
    wanted += [("variance_by_mean", {})] * ("variance" in quantities)
    wanted += [("mean", {})] * ("value" in quantities)
    wanted += [("variance", {})] * ("variance" in quantities)
    return (pair for pair in wanted if pair[0] in derivation.facts)


@contextmanager
def _bounded() -> Iterator[None]:
    with searching(), metered("the search for this proof", MOST_WORK):
        yield
