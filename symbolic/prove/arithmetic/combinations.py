"""An equation as a given combination of others, with no search."""

from collections.abc import Callable, Iterable, Sequence

from symbolic.kernel import rules
from symbolic.kernel.algebra import gap
from symbolic.kernel.terms import ZERO, Like, Term, add, equal, term
from symbolic.prove.logic.steps import Proof, equal_at

Multiple = tuple[Like, Proof]


def added_up(goal: Term, multiples: Iterable[Multiple]) -> Proof:
    """The goal's left side less its right is the sum of the same for each multiple."""
    parts = list(multiples)
    witness = add(*(term(weight) * gap(each.conclusion) for weight, each in parts))
    return rules.combine(goal, witness, *dict.fromkeys(each for _, each in parts))


def same_at(build: Callable[..., Term], first: Sequence[Like], second: Sequence[Like]) -> Proof:
    """`build(*first) = build(*second)`, for arguments that are equal as polynomials."""
    pairs = zip(map(term, first), map(term, second), strict=True)
    return equal_at(build, [rules.combine(equal(a, b), ZERO) for a, b in pairs])
