"""A bound for a walk that nothing ends from afar, but that drifts back towards its end.

If W >= 0 falls by at least 1 a step on average, whatever is chosen, then at most W steps are
left on average. W is sought as a multiple of the distance out, plus a constant for each node.
"""

from collections import defaultdict
from collections.abc import Hashable
from fractions import Fraction

from symbolic.language.machine import State
from symbolic.solvers.unbounded import polynomials
from symbolic.solvers.unbounded.arguments import all_edges
from symbolic.solvers.unbounded.fold import Fold, Node, image, marks_of
from symbolic.solvers.unbounded.polynomials import VARIABLES, ZERO, Poly, constant_term
from symbolic.solvers.unbounded.symbols import Beyond, Number
from symbolic.solvers.unbounded.weights import Option, Row, Way, least_cover, worst

SLOPES = (64, 64**2, 64**3)
MOST_NODES = 2000


class Drift:
    """Bounds on what can be earned, for a game whose rewards are bounded."""

    def __init__(self, fold: Fold) -> None:
        self.fold = fold
        if fold.degree or len(fold.steps) > MOST_NODES:
            raise Beyond("play is not sure to die out faster than the payoff grows")
        self.reward = max(abs(Fraction(reward)) for reward, _ in all_edges(fold))
        for self.slope in SLOPES:
            if (constants := least_cover(self.rows())) is not None:
                self.constants = constants
                return
        raise Beyond("play is not sure to die out, or to drift back to where it can end")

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
        if any(c > 0 for c in polynomials.growing_part(change).coeffs()):
            raise Beyond("play is not sure to die out faster than it grows")
        return constant_term(change)

    def size(self, state: State) -> Fraction:
        node = self.fold.locate(state) or ()
        distance = constant_term(_distance(node, image(node, state)))
        return Fraction(self.reward * (self.slope * distance + self.constants[node]))

    def square(self, state: State) -> Fraction:
        raise Beyond("only the mean length of this walk has been bounded")


def _distance(node: Node, values: tuple[Poly, ...]) -> Poly:
    marks = marks_of(node)
    return sum((mark.sign * value for mark, value in zip(marks, values, strict=False)), ZERO)
