"""Why a solution of Bellman's equation is the value, or why the value is infinite.

On infinitely many states the equation has many solutions. docs/infinite-games.md gives the
arguments that single out the right one; this module checks their hypotheses.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Literal

from symbolic.language.ir import Value
from symbolic.language.machine import Chance, Choice, Edge
from symbolic.solvers.ending import staying
from symbolic.solvers.graph import explore
from symbolic.solvers.unbounded import polynomials
from symbolic.solvers.unbounded.far import Far, lift
from symbolic.solvers.unbounded.fold import ROOT, Fold, Node
from symbolic.solvers.unbounded.growth import Growth
from symbolic.solvers.unbounded.polynomials import CONSTANT, Poly, terms
from symbolic.solvers.unbounded.rules import Step, edges_of
from symbolic.solvers.unbounded.symbols import Beyond, Number
from symbolic.solvers.unbounded.weights import Option, Row, Way, least_cover, weigh

Argument = Literal["contraction", "finite", "bounded below", "costs"]

MARGIN = 1 - Fraction(1, 10**12)


def always_ends(
    fold: Fold, steps: Mapping[Node, Step], stops: Callable[[Value], bool] = lambda _: False
) -> bool:
    """Whether no choices can avoid for ever both the end and the rewards that `stops` picks."""
    skeleton: dict[Node, Step] = {ROOT: Choice(False, (), [(0, node) for node in steps])}

    def bare(edge: Edge) -> Edge:
        reward, state = edge
        if state is None or stops(reward):
            return 0, None
        places = fold.places[state]
        if len(places) == 1:
            return 0, places[0]
        skeleton[places] = Choice(False, (), [(0, node) for node in places])
        return 0, places

    for node, step in steps.items():
        edges = list(map(bare, edges_of(step)))
        is_chance = isinstance(step, Chance)
        skeleton[node] = (
            Chance(1, dict.fromkeys(edges, 1)) if is_chance else Choice(False, (), edges)
        )
    graph = explore(fold.system((0, ROOT), skeleton), "max")
    return graph is not None and not staying(graph, range(1, len(graph.states)))


def tail_weight(fold: Fold, steps: Mapping[Node, Step], degree: int) -> dict[Node, Poly] | None:
    """Shows that this power of the unbounded variables dies out geometrically in the tail."""
    if not degree:
        return dict.fromkeys(fold.tails, polynomials.ONE)
    return weigh(fold.moves({node: steps[node] for node in fold.tails}), range(degree, degree + 1))


def contracts(fold: Fold, steps: Mapping[Node, Step]) -> bool:
    return tail_weight(fold, steps, fold.degree) is not None and always_ends(fold, steps)


def justify(
    fold: Fold, sense: int, growth: Growth, play: Callable[[], Mapping[Node, Step]]
) -> Argument:
    """Show that no strategy beats the solution, and that `play()` attains it."""
    if contracts(fold, fold.steps):
        return "contraction"
    if not fold.degree and not fold.overlaps:
        return "finite"
    if fold.has_opponent:
        raise Beyond("the two players may be able to keep it growing for ever")
    if not contracts(fold, play()):
        raise Beyond("under the best play that was found it grows as fast as the game dies out")
    onward = [sense * reward for reward, state in _edges(fold) if state is not None]
    if all(map(_never_negative, onward)) and _is_bounded_below(fold, sense, growth):
        return "bounded below"
    if all(_never_negative(-reward) for reward in onward) and _costs_dominate(fold):
        return "costs"
    raise Beyond("the player can go on for ever, and no bound was found on what that can gain")


def _costs_dominate(fold: Fold) -> bool:
    """Its third moments stay bounded, and going on for long is sure to cost in proportion."""
    if not fold.degree:
        return True
    if tail_weight(fold, fold.steps, 3 * fold.degree) is None:
        return False
    is_free = all(reward == 0 for reward, state in _edges(fold) if state is not None)
    return is_free or always_ends(fold, fold.steps, lambda reward: _corner(reward)[CONSTANT] != 0)


def _is_bounded_below(fold: Fold, sense: int, growth: Growth) -> bool:
    amounts = [fold.tails[node].number(poly) for node, poly in growth.items()]
    amounts += [reward for reward, _ in _edges(fold)]
    grown = (polynomials.growing_part(_corner(sense * amount)) for amount in amounts)
    return all(c > 0 for poly in grown for c in poly.coeffs())


def _never_negative(amount: Value) -> bool:
    if isinstance(amount, Far):
        return all(c > 0 for c in _corner(amount).coeffs())
    return bool(amount >= 0)


def _corner(amount: Value) -> Poly:
    if isinstance(amount, Far):
        return amount.region.from_corner(amount.poly, amount.region.reach)
    return lift(amount)


def _edges(fold: Fold) -> Iterator[Edge]:
    return (edge for step in fold.steps.values() for edge in edges_of(step))


def is_infinite(fold: Fold, sense: int) -> bool:
    """Whether some power of one variable is paid, and grows at least as fast as play dies out.

    A player has to cash in at some time, so with choices it must grow strictly faster.
    """
    if fold.has_opponent or not _is_bounded_below(fold, sense, {}):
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
    parts = {m: abs(c) for m, c in terms(fold.tails[node].from_corner(way.image[0], reach))}
    at_corner = Fraction(parts.pop(CONSTANT, 0), reach)
    return min(at_corner, sum(parts.values()))


def _leading_to(goals: Iterable[Node], rows: Mapping[Node, list[Row]]) -> dict[Node, list[Row]]:
    """The rows, restricted to the nodes from which they lead to one of `goals`."""
    sources: dict[Hashable, list[Node]] = defaultdict(list)
    for node, options in rows.items():
        for target in {target for row in options for target, factor in row.items() if factor}:
            sources[target].append(node)
    queue = list(goals)
    kept = set(queue)
    for target in queue:
        fresh = [node for node in sources[target] if node not in kept]
        kept.update(fresh)
        queue += fresh
    return {n: [{k: c for k, c in row.items() if k in kept} for row in rows[n]] for n in queue}
