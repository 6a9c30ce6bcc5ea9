"""The mean over a round is linear in what its leaves are worth, whatever those are."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from symbolic.core.errors import Declined
from symbolic.core.rounds import Coin, End, Go, Pick, Round, Test, Throw
from symbolic.kernel import rules
from symbolic.kernel.games.rounds import Leaf, mean
from symbolic.kernel.terms import ZERO, Like, Term, add, equal, term
from symbolic.prove.arithmetic.combinations import Multiple, added_up
from symbolic.prove.logic.steps import Proof, taken
from symbolic.prove.sums.finite_sums import cancelling

Facts = Sequence[Proof]


class Share(NamedTuple):
    """A multiple of the mean of a round, with its leaves valued by `worth`."""

    weight: Like
    tree: Any
    worth: Leaf

    @property
    def mean(self) -> Term:
        return mean(self.tree, self.worth)


class Linearity:
    """Proves that shares of one round add up to 0, from the same at each leaf.

    `at_leaf` gives the multiples of equations that make a leaf's sum vanish. The rounds may differ
    in that one has a choice where another has a test, and `at_choice` then gives that sum's proof.
    """

    def __init__(
        self,
        at_leaf: Callable[[Go[Term] | End[Term], Facts], Sequence[Multiple]] = lambda *_: (),
        at_choice: Callable[[Sequence[Share], Facts], Proof] | None = None,
    ) -> None:
        self.at_leaf, self.at_choice = at_leaf, at_choice

    def __call__(self, shares: Sequence[Share], facts: Facts) -> Proof:
        goal, tree = balance(shares), shares[0].tree
        if any(isinstance(share.tree, Pick) for share in shares):
            if self.at_choice is None:
                raise Declined("a round has one choice after another")
            return self.at_choice(shares, facts)
        match tree:
            case Go() | End():
                return added_up(goal, self.at_leaf(tree, facts))
            case Coin(chance, _, _):
                sides = (self(branch(shares, side), facts) for side in ("then", "otherwise"))
                return added_up(goal, zip((chance, 1 - chance), sides, strict=True))
            case Throw(face, size, _):
                inside = [*facts, rules.assume(face >= 1), rules.assume(face <= size)]
                sums = [(term(share.weight), share.mean.args[0]) for share in shares]
                each = self(branch(shares, "then"), inside)
                return added_up(goal, [(1 / size, cancelling(sums, face, each))])
            case Test(test, _, _):
                cases = (self.supposing(shares, case, facts) for case in (test, ~test))
                return rules.tautology(goal, *cases)
        return rules.combine(goal, ZERO)

    def supposing(self, shares: Sequence[Share], case: Term, facts: Facts) -> Proof:
        passes, known = case is shares[0].tree.test, rules.assume(case)
        inner = self(branch(shares, "then" if passes else "otherwise"), [*facts, known])
        chosen = ((share.weight, taken(share.mean, known)) for share in shares)
        return rules.discharge(case, added_up(balance(shares), [(1, inner), *chosen]))


def balance(shares: Sequence[Share]) -> Term:
    return equal(add(*(share.weight * share.mean for share in shares)), 0)


def branch(shares: Sequence[Share], side: str) -> list[Share]:
    return [share._replace(tree=getattr(share.tree, side)) for share in shares]


def onward_only(worth: Callable[[Go[Term]], Like]) -> Leaf:
    return lambda leaf: term(worth(leaf)) if isinstance(leaf, Go) else ZERO


def shares_of(tree: Round[Term], *parts: tuple[Like, Leaf]) -> list[Share]:
    return [Share(weight, tree, worth) for weight, worth in parts]
