"""Two ways to show that the value of a game is infinite."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction

from symbolic.algebra.polynomials import terms
from symbolic.methods.tail import polynomials
from symbolic.methods.tail.growth_rates import leading
from symbolic.methods.tail.lyapunov import Option, Row, Way, least_cover
from symbolic.methods.tail.polynomials import CONSTANT
from symbolic.methods.tail.quotient import Fold, Node
from symbolic.methods.tail.steps import edges_of
from symbolic.methods.tail.tail_values import Far
from symbolic.methods.tail.uniqueness import always_ends, is_bounded_below, never_negative
from symbolic.methods.tail.unknowns import Number
from symbolic.model.machine import Chance, Choice, Edge

MARGIN = 1 - Fraction(1, 10**12)
MOST_GOALS = 50


def outgrows_its_risk(fold: Fold, sense: int) -> bool:
    """Whether some power of one variable is paid, and grows at least as fast as play dies out.

    A player has to cash in at some time, so with choices it must grow strictly faster.
    """
    if fold.has_opponent or not is_bounded_below(fold, sense, {}):
        return False
    if not always_ends(fold, fold.steps):
        return False
    moves = fold.moves({node: fold.steps[node] for node in _surely_reached(fold)})
    scale = MARGIN if fold.has_choices else Fraction(1)
    for degree in range(1, fold.degree + 1):
        rows = {
            node: [_stretches(fold, node, option, degree, scale) for option in options]
            for node, options in moves.items()
        }
        paying = [
            node
            for node, options in moves.items()
            if any(polynomials.degree(w[0].reward) >= degree for o in options for _, w in o)
        ]
        if least_cover(_leading_to(paying, rows)) is None:
            return True
    return False


def _surely_reached(fold: Fold) -> list[Node]:
    """Tail nodes with one mark that hold a state which play can really reach."""
    start = fold.rules.start[1]
    reached = list(fold.places[start]) if start else []
    seen = set(reached)
    for node in reached:
        for _, state in edges_of(fold.steps[node]):
            places = fold.places[state] if state else ()
            if len(places) == 1 and places[0] not in seen:
                seen.add(places[0])
                reached.append(places[0])
    return [node for node in reached if node in fold.tails and len(fold.tails[node].marks) == 1]


def _stretches(fold: Fold, node: Node, option: Option, degree: int, scale: Fraction) -> Row:
    row: dict[Hashable, Number] = defaultdict(int)
    for chance, ways in option:
        if len(ways) == 1 and len(ways[0].image) == 1:
            row[ways[0].target] += scale * chance * _least_stretch(fold, node, ways[0]) ** degree
    return row


def _least_stretch(fold: Fold, node: Node, way: Way) -> Number:
    """A factor by which the size of the variable is multiplied at the least."""
    reach = fold.layout.reach
    shifted = fold.tails[node].from_corner(way.image[0], reach)
    sizes = dict(terms(polynomials.magnitude(shifted)))
    return min(Fraction(sizes.pop(CONSTANT, 0), reach), Fraction(sum(sizes.values())))


def _leading_to(goals: Iterable[Node], rows: Mapping[Node, list[Row]]) -> dict[Node, list[Row]]:
    """The rows, restricted to the nodes from which they lead to one of `goals`."""
    links = {n: [k for row in options for k, c in row.items() if c] for n, options in rows.items()}
    kept = _ancestors(goals, links)
    return {n: [{k: c for k, c in row.items() if k in kept} for row in rows[n]] for n in kept}


def _ancestors(goals: Iterable[Node], links: Mapping[Node, Iterable[Hashable]]) -> dict[Node, None]:
    """The nodes that lead to one of `goals`, with the goals themselves, as an ordered set."""
    sources: dict[Hashable, list[Node]] = defaultdict(list)
    for node, targets in links.items():
        for target in targets:
            sources[target].append(node)
    found = dict.fromkeys(goals)
    queue = list(found)
    for target in queue:
        fresh = dict.fromkeys(node for node in sources[target] if node not in found)
        found.update(fresh)
        queue += fresh
    return found


def can_wait_for_any_prize(fold: Fold, sense: int) -> bool:
    """Whether the player can play on, free of risk and cost, until the payoff is as high as wished.

    From everywhere there must be a path to a choice that can cash in an unbounded amount, and a
    round from that choice back to itself that makes the amount larger.
    """
    if fold.has_opponent or not fold.has_choices:
        return False
    safe: dict[Node, list[Edge]] = {}
    for node, step in fold.steps.items():
        safe[node] = [(r, to) for r, to in edges_of(step) if to and never_negative(sense * r)]
        if not safe[node] or (isinstance(step, Chance) and len(safe[node]) < len(step.weights)):
            return False
    sure = {
        node: [ways[0] for ways in map(fold.ways, edges) if len(ways) == 1]
        for node, edges in safe.items()
    }
    cashing = [node for node in fold.tails if _cashes_in(fold, node, sense)]
    goals = [node for node in cashing[:MOST_GOALS] if _can_climb(fold, node, sure)]
    links = {node: [way.target for way in ways] for node, ways in sure.items()}
    return len(_ancestors(goals, links)) == len(safe)


def _cashes_in(fold: Fold, node: Node, sense: int) -> bool:
    step, region = fold.steps[node], fold.tails[node]
    prizes = [reward for reward, to in step.edges if to is None] if isinstance(step, Choice) else []
    return len(region.marks) == 1 and any(
        isinstance(prize, Far) and sense * leading(prize.poly, region) > 0 for prize in prizes
    )


def _can_climb(fold: Fold, home: Node, sure: Mapping[Node, list[Way]]) -> bool:
    """Whether a round from `home` back to it never brings the variable in, and moves it out."""
    queue = [(home, False)]
    for node, has_risen in queue:
        for way in sure[node]:
            if way.target and len(way.image) == 1 and _least_stretch(fold, node, way) >= 1:
                corner = fold.tails[node].from_corner(way.image[0], fold.layout.reach)
                rises = polynomials.constant_term(corner) ** 2 > fold.layout.reach**2
                if (way.target, has_risen or rises) not in queue:
                    queue.append((way.target, has_risen or rises))
    return (home, True) in queue
