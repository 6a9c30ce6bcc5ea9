"""A bound for a walk that nothing ends from afar, but that drifts back towards its end.

If W >= 0 falls by at least 1 a step on average, whatever is chosen, then at most W steps are
left on average. W is sought as a multiple of the distance out, plus a constant for each node.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from fractions import Fraction

from symbolic.algebra.elimination import dependence
from symbolic.algebra.polynomials import Monomial, Poly, is_evidently_nonnegative, terms
from symbolic.core.errors import Declined
from symbolic.methods.tail import polynomials
from symbolic.methods.tail.lyapunov import Option, Row, Way, least_cover, worst
from symbolic.methods.tail.polynomials import (
    CONSTANT,
    ONE,
    VARIABLES,
    ZERO,
    constant,
    constant_term,
)
from symbolic.methods.tail.quotient import Fold, Node, image, marks_of
from symbolic.methods.tail.uniqueness import all_edges
from symbolic.methods.tail.unknowns import Number
from symbolic.model.machine import State

SLOPES = (64, 64**2, 64**3)
MOST_NODES = 2000
MOST_EXACT_NODES = 400

Sum = list[tuple[Hashable, Poly]]
"""Unknowns, or None for 1, each with the polynomial that multiplies it."""


class DriftBounds:
    """Bounds on what can be earned, for a game whose rewards are bounded."""

    def __init__(self, fold: Fold) -> None:
        self.fold = fold
        if fold.degree or len(fold.steps) > MOST_NODES:
            raise Declined("play is not sure to die out faster than the payoff grows")
        self.reward = max(abs(Fraction(reward)) for reward, _ in all_edges(fold))
        for self.slope in SLOPES:
            if (constants := least_cover(self.rows())) is not None:
                self.constants = constants
                return
        raise Declined("play is not sure to die out, or to drift back to where it can end")

    def rows(self) -> dict[Hashable, list[Row]]:
        """Each unknown starts from the empty row, so that it is at least 1."""
        rows: dict[Hashable, list[Row]] = {}
        for node, options in self.fold.moves(self.fold.steps).items():
            rows[node] = [self.row(node, option, rows) for option in options]
        return {key: [{}, *others] for key, others in rows.items()}

    def row(self, node: Node, option: Option, rows: dict[Hashable, list[Row]]) -> Row:
        row: dict[Hashable, Number] = defaultdict(int)
        for chance, ways in option:
            forms: list[Row] = [
                {None: self.slope * self.rise(node, way), **({way.target: 1} if way.target else {})}
                for way in ways
            ]
            for key, factor in worst(forms, rows).items():
                row[key] += chance * factor
        return row

    def rise(self, node: Node, way: Way) -> Number:
        """The most by which this way can lengthen the distance out."""
        change = _distance(way.target or (), way.image) - _distance(node, VARIABLES)
        if node in self.fold.tails:
            change = self.fold.tails[node].from_corner(change, self.fold.layout.reach)
        if not is_evidently_nonnegative(-polynomials.growing_part(change)):
            raise Declined("play is not sure to die out faster than it grows")
        return constant_term(change)

    def size(self, state: State) -> Fraction:
        node = self.fold.locate(state) or ()
        distance = constant_term(_distance(node, image(node, state)))
        return Fraction(self.reward * (self.slope * distance + self.constants[node]))

    def exact_value(self) -> Fraction | None:
        """The value of a game without choices, if it is affine on the tails.

        No step moves far outwards, and the mean number of steps is finite. So what an affine
        solution promises after n steps tends to 0, and any such solution is the value.
        """
        fold = self.fold
        if fold.has_choices or len(fold.steps) > MOST_EXACT_NODES:
            return None
        rows = [row for equation in self.equations() for row in _by_monomial(equation)]
        start = _promise(Fraction(1), fold.ways(fold.rules.start)[0])
        return _implied(rows, _by_monomial(start)[0])

    def equations(self) -> Iterator[Sum]:
        """Sums that vanish if Bellman's equation holds, wherever each step lands."""
        fold = self.fold
        for node, (option,) in fold.moves(fold.steps).items():
            here = Way(ZERO, node, image(node, fold.generic(node)))
            steps = [term for chance, ways in option for term in _promise(chance, ways[0])]
            yield steps + _promise(Fraction(-1), here)
        for pair in fold.overlaps:
            first, other = (Way(ZERO, node, image(node, fold.generic(pair[1]))) for node in pair)
            yield _promise(Fraction(1), first) + _promise(Fraction(-1), other)

    def square(self, state: State) -> Fraction:
        raise Declined("only the mean length of this walk has been bounded")


def _distance(node: Node, values: tuple[Poly, ...]) -> Poly:
    marks = marks_of(node)
    return sum((mark.sign * value for mark, value in zip(marks, values, strict=False)), ZERO)


def _promise(factor: Fraction, way: Way) -> Sum:
    """A multiple of a way's reward plus an unknown affine function at its target."""
    parts = enumerate((ONE, *way.image)) if way.target else ()
    terms: Sum = [(None, way.reward), *(((way.target, i), poly) for i, poly in parts)]
    return [(unknown, constant(factor) * poly) for unknown, poly in terms]


def _by_monomial(total: Sum) -> list[Row]:
    """The coefficient of each monomial, that of 1 first."""
    rows: dict[Monomial, dict[Hashable, Number]] = {CONSTANT: defaultdict(int)}
    for unknown, poly in total:
        for monomial, coefficient in terms(poly):
            rows.setdefault(monomial, defaultdict(int))[unknown] += coefficient
    return list(rows.values())


def _implied(rows: list[Row], wanted: Row) -> Fraction | None:
    """The value of `wanted` at a solution of rows = 0, if they have one."""
    unknowns = [*dict.fromkeys(key for row in rows for key in row if key is not None), None]
    weights = dependence([[row.get(key, 0) for key in unknowns] for row in rows], len(unknowns) - 1)
    if weights is None:
        return None
    solution = dict(zip(unknowns, weights, strict=True))
    return Fraction(sum(c * solution.get(key, 0) for key, c in wanted.items()))
