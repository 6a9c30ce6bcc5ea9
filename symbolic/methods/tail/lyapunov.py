"""Weights that shrink on average whatever is chosen: the certificates of geometric decay.

A weight gives each node a polynomial, with positive coefficients, in the sizes of its unbounded
variables. Each coefficient is at least 1 more than what one step makes of it.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeVar

from symbolic.algebra.elimination import Linear
from symbolic.algebra.polynomials import Monomial, Poly, terms
from symbolic.algebra.rationals import exact_allowance, fraction, rational
from symbolic.core.errors import Declined
from symbolic.methods.tail import polynomials
from symbolic.methods.tail.polynomials import magnitude, monomials
from symbolic.methods.tail.tail_values import Mark
from symbolic.methods.tail.unknowns import Number
from symbolic.model.machine import State

Key = TypeVar("Key", bound=Hashable)
Row = Mapping[Hashable, Number]
"""A linear form. Its constant term has the key None."""


class Way(NamedTuple):
    """One thing that an outcome may do. `image` gives the target's unbounded variables."""

    reward: Poly
    target: State | None
    image: tuple[Poly, ...]


Option = list[tuple[Fraction, list[Way]]]
"""Outcomes with their chances. Which of an outcome's ways is taken is not known."""
Moves = Mapping[State, list[Option]]


def solve_rows(rows: Mapping[Key, Row]) -> dict[Key, Fraction] | None:
    """The numbers x with x[key] = rows[key] at x, or None if elimination finds them singular."""
    number: dict[Hashable, int] = {key: i for i, key in enumerate(rows)}
    matrix = {
        number[key]: {number[k]: rational(c) for k, c in row.items() if k is not None and c}
        for key, row in rows.items()
    }
    constants = {number[key]: rational(row.get(None, 0)) for key, row in rows.items()}
    try:
        solution = Linear(matrix, exact_allowance()).solve(constants)
    except ZeroDivisionError:
        return None
    except Declined as error:
        raise Declined("the equations of its tail are too large to solve exactly") from error
    return {key: fraction(solution[number[key]]) for key in rows}


def least_cover(choices: Mapping[Key, Sequence[Row]]) -> dict[Key, Fraction] | None:
    """The least positive x with x[key] >= 1 + row for each of its rows, if there is any.

    If no entry is negative, x exists just if every pick of rows has spectral radius below 1.
    """
    picks = {key: rows[0] for key, rows in choices.items()}
    while True:
        x = solve_rows({key: {**row, None: 1 + row.get(None, 0)} for key, row in picks.items()})
        if x is None or min(x.values(), default=1) <= 0:
            return None
        known: dict[Hashable, Number] = {None: 1, **x}  # type: ignore[dict-item]
        improved = False
        for key, rows in choices.items():
            for row in rows if len(rows) > 1 else ():
                worth = 1 + sum(c * known[k] for k, c in row.items())
                if worth > x[key]:
                    picks[key], x[key], improved = row, Fraction(worth), True
        if not improved:
            return x


def weigh(
    moves: Moves, degrees: range, cost: Callable[[Way], Poly] | None = None
) -> dict[State, Poly] | None:
    """A weight with terms of these degrees that also pays for `cost`, if there is one."""
    choices: dict[Hashable, list[Row]] = {}
    for node, options in moves.items():
        own = monomials(sum(isinstance(value, Mark) for value in node), degrees)
        for option in options if own else ():
            rows: dict[Monomial, dict[Hashable, Number]] = {m: defaultdict(int) for m in own}
            for chance, ways in option:
                forms = [_forms(way, degrees, cost) for way in ways]
                for monomial, row in rows.items():
                    rivals = [form.get(monomial, {}) for form in forms]
                    for key, factor in worst(rivals, choices).items():
                        row[key] += chance * factor
            for monomial, row in rows.items():
                choices.setdefault((node, monomial), []).append(row)
    cover = least_cover(choices)
    if cover is None:
        return None
    counts = {node: sum(isinstance(value, Mark) for value in node) for node in moves}
    return {
        node: polynomials.from_terms((m, cover[node, m]) for m in monomials(count, degrees))
        for node, count in counts.items()
    }


def _forms(way: Way, degrees: range, cost: Callable[[Way], Poly] | None) -> dict[Monomial, Row]:
    """For each monomial, its coefficient after this way, in terms of the target's coefficients."""
    forms: dict[Monomial, dict[Hashable, Number]] = defaultdict(dict)
    for monomial, size in terms(cost(way)) if cost else ():
        forms[monomial][None] = size
    if way.target is not None:
        sizes = [magnitude(poly) for poly in way.image]
        for theirs in monomials(len(sizes), degrees):
            for ours, factor in terms(polynomials.power(sizes, theirs)):
                forms[ours][way.target, theirs] = factor
    return dict(forms)


def worst(rows: list[Row], choices: dict[Hashable, list[Row]]) -> Row:
    """A form that is at least each of `rows`: a new unknown, unless there is only one."""
    distinct = {frozenset(row.items()): row for row in rows if row}
    if len(distinct) <= 1:
        return next(iter(distinct.values()), {})
    key = frozenset(distinct)
    choices[key] = list(distinct.values())
    return {key: 1}
