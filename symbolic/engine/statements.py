"""What a fact says, as a term of the kernel. A fact is `proved` if a theorem says just that."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from symbolic.core.errors import Declined
from symbolic.engine.facts import Fact
from symbolic.kernel import games
from symbolic.kernel.terms import Term, equal, term

Conclusion = Callable[[Fact, Term], Term]


def statement(fact: Fact, game: Term) -> tuple[tuple[Term, ...], Term]:
    if fact.quantity not in CONCLUSIONS:
        raise Declined(f"the kernel has no term for the {fact.quantity}")
    return tuple(map(_term, fact.where)), CONCLUSIONS[fact.quantity](fact, game)


def _term(value: Any) -> Term:
    if isinstance(value, int | Fraction):
        return term(value)
    from symbolic.engine.translate import from_sympy  # A number is proved without sympy.

    return from_sympy(value)


def _mean(fact: Fact, game: Term) -> Term:
    return equal(game, _term(fact.everywhere))


def _variance(fact: Fact, game: Term) -> Term:
    return equal(games.variance(game), _term(fact.everywhere))


CONCLUSIONS: Mapping[str, Conclusion] = {
    "value": _mean,
    "mean": _mean,
    "variance": _variance,
}
