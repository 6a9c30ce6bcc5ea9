"""What a proof needs to know of a game with one variable that has no upper bound."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from symbolic.algebra.polynomials import Poly, terms
from symbolic.core.ir import Value
from symbolic.methods.tail import polynomials
from symbolic.methods.tail.quotient import Node
from symbolic.methods.tail.tail_formulas import Values
from symbolic.methods.tail.tail_values import Mark
from symbolic.methods.tail.uniqueness import Argument, tail_weight
from symbolic.model.machine import Choice, State


@dataclass(frozen=True)
class Tail:
    """All the far states with one finite part and one remainder."""

    state: State
    """The state, with None in place of the unbounded variable."""
    remainder: int
    value: tuple[Fraction, ...]
    """The coefficients of the value as a polynomial in the variable, constant first."""
    best: tuple[Value, ...]
    """The optimal options, the one that ends the game soonest first. Empty at a roll."""
    weight: Fraction
    """At least 1 more than the mean of |slope|^degree times the next weight, under `best[0]`."""


@dataclass(frozen=True)
class Witness:
    variable: str
    start: int
    """Each state at which the variable is at least this follows its tail."""
    period: int
    degree: int
    table: Mapping[State, Fraction]
    """The value of every other state that any play reaches."""
    tails: tuple[Tail, ...]
    argument: Argument


def witness_of(values: Values) -> Witness | None:
    fold, layout = values.fold, values.fold.layout
    weights = tail_weight(fold, values.play(), fold.degree)
    (variable, sign), *others = layout.sides
    if others or sign < 1 or weights is None:
        return None
    near = (node for node in fold.steps if node not in fold.tails)
    table = {node: Fraction(polynomials.constant_term(values.formula(node))) for node in near}
    tails = tuple(_tail(values, node, weights[node]) for node in fold.tails)
    return Witness(
        variable, layout.reach, layout.period, fold.degree, table, tails, values.argument
    )


def _tail(values: Values, node: Node, weight: Poly) -> Tail:
    powers = {sum(m): Fraction(c) for m, c in terms(values.formula(node))}
    return Tail(
        state=tuple(None if isinstance(value, Mark) else value for value in node),
        remainder=values.fold.tails[node].marks[0].remainder or 0,
        value=tuple(powers.get(k, Fraction(0)) for k in range(max(powers, default=0) + 1)),
        best=values.options(node) if isinstance(values.fold.steps[node], Choice) else (),
        weight=Fraction(next(terms(weight))[1]),
    )
