"""The part of the value that grows with the unbounded variables, at each tail node.

It does not depend on what happens at near values, and options are ranked by it before all else,
so it is found first, by policy iteration on polynomials. Nothing here is trusted: the result is
checked against Bellman's equation afterwards.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from math import prod

from symbolic.algebra.polynomials import Poly, terms
from symbolic.core.budget import spend
from symbolic.core.errors import Declined
from symbolic.methods.tail import polynomials
from symbolic.methods.tail.lyapunov import solve_rows
from symbolic.methods.tail.polynomials import CONSTANT, monomials
from symbolic.methods.tail.quotient import Fold, Node, image
from symbolic.methods.tail.steps import edges_of
from symbolic.methods.tail.tail_values import Orthant, lift
from symbolic.methods.tail.unknowns import Number
from symbolic.model.machine import Choice, Edge

MOST_IMPROVEMENTS = 60
UNSETTLED = "its mean does not settle to a polynomial as it grows"

Growth = Mapping[Node, Poly]


def find_growth(fold: Fold, sense: int) -> Growth:
    """`sense` is 1 if the player maximises, and -1 if they minimise."""
    picks = _ways_out(fold)
    for _ in range(MOST_IMPROVEMENTS):
        growth = _evaluate(fold, picks)
        better = _improvements(fold, growth, -sense, opponent=True)
        better = better or _improvements(fold, growth, sense, opponent=False)
        if not better:
            return growth
        picks.update(better)
    raise Declined(UNSETTLED)


def worth(fold: Fold, growth: Growth, edge: Edge) -> Poly:
    """An edge's reward, plus the growing part of the value where it leads."""
    reward, state = edge
    spend("algebra", 25)
    if state is None or (node := fold.places[state][0]) not in growth:
        return lift(reward)
    return lift(reward) + polynomials.substituted(growth[node], image(node, state))


def _ways_out(fold: Fold) -> dict[Node, int]:
    """At each tail node, an edge on a shortest path out of the tail."""
    sources: dict[Node | None, list[tuple[Node, int]]] = defaultdict(list)
    for node in fold.tails:
        for index, (_, state) in enumerate(edges_of(fold.steps[node])):
            target = state and fold.places[state][0]
            sources[target if target in fold.tails else None].append((node, index))
    picks: dict[Node, int] = {}
    queue: list[Node | None] = [None]
    for target in queue:
        for node, index in sources[target]:
            if node not in picks:
                picks[node] = index
                queue.append(node)
    if len(picks) < len(fold.tails):
        raise Declined("nothing ends the game at once when it is large, so the game may never end")
    return picks


def _evaluate(fold: Fold, picks: Mapping[Node, int]) -> Growth:
    degrees = range(1, fold.degree + 1)
    rows: dict[Hashable, dict[Hashable, Number]] = {}
    for node, region in fold.tails.items():
        rows.update({(node, m): defaultdict(int) for m in monomials(len(region.marks), degrees)})
        step = fold.steps[node]
        for chance, (way, *_) in list(fold.options(step))[picks[node] * isinstance(step, Choice)]:
            parts: list[tuple[Hashable, Poly]] = [(None, way.reward)]
            for theirs in monomials(len(way.image), degrees):
                parts.append(((way.target, theirs), polynomials.power(way.image, theirs)))
            spend("algebra", 30 * len(parts))
            for key, poly in parts:
                for ours, factor in terms(poly):
                    if ours != CONSTANT:
                        rows[node, ours][key] += chance * factor
    solution = solve_rows(rows)
    if solution is None:
        raise Declined(UNSETTLED)
    return {
        node: polynomials.from_terms(
            (m, solution[node, m]) for m in monomials(len(region.marks), degrees)
        )
        for node, region in fold.tails.items()
    }


def _improvements(fold: Fold, growth: Growth, sense: int, opponent: bool) -> dict[Node, int]:
    better = {}
    for node, region in fold.tails.items():
        step, best = fold.steps[node], growth[node]
        if isinstance(step, Choice) and step.opponent == opponent:
            for index, edge in enumerate(step.edges):
                offered = polynomials.growing_part(worth(fold, growth, edge))
                if sense * leading(offered - best, region) > 0:
                    better[node], best = index, offered
    return better


def leading(poly: Poly, region: Orthant) -> Number:
    """The coefficient that decides the sign far out."""
    for monomial, coefficient in terms(poly):
        signs = (mark.sign**k for mark, k in zip(region.marks, monomial, strict=False))
        return coefficient * prod(signs)
    return 0
