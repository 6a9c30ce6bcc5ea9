"""Why a solution of Bellman's equation is the value.

On infinitely many states the equation has many solutions. docs/theory/infinite-games.md gives the
arguments that single out the right one; this module checks their hypotheses.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal

from symbolic.algebra.polynomials import Poly, is_evidently_nonnegative
from symbolic.core.errors import Declined
from symbolic.core.ir import Value
from symbolic.methods.finite.end_components import staying
from symbolic.methods.finite.graph import explore
from symbolic.methods.tail import polynomials
from symbolic.methods.tail.growth_rates import Growth
from symbolic.methods.tail.lyapunov import weigh
from symbolic.methods.tail.polynomials import CONSTANT
from symbolic.methods.tail.quotient import ROOT, Fold, Node
from symbolic.methods.tail.steps import Step, edges_of
from symbolic.methods.tail.tail_values import Far, lift
from symbolic.model.machine import Chance, Choice, Edge

Argument = Literal["contraction", "finite", "bounded below", "costs"]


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
    assert graph is not None, "only `most_states` makes `explore` give up"
    return not staying(graph, range(1, len(graph.states)))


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
        raise Declined("the two players may be able to keep it growing for ever")
    if not contracts(fold, play()):
        raise Declined("under the best play that was found it grows as fast as the game dies out")
    onward = [sense * reward for reward, state in all_edges(fold) if state is not None]
    if all(map(never_negative, onward)) and is_bounded_below(fold, sense, growth):
        return "bounded below"
    if all(never_negative(-reward) for reward in onward) and _costs_dominate(fold):
        return "costs"
    raise Declined("the player can go on for ever, and no bound was found on what that can gain")


def _costs_dominate(fold: Fold) -> bool:
    """Its third moments stay bounded, and going on for long is sure to cost in proportion."""
    if not fold.degree:
        return True
    if tail_weight(fold, fold.steps, 3 * fold.degree) is None:
        return False
    is_free = all(reward == 0 for reward, state in all_edges(fold) if state is not None)
    return is_free or always_ends(fold, fold.steps, lambda reward: _corner(reward)[CONSTANT] != 0)


def is_bounded_below(fold: Fold, sense: int, growth: Growth) -> bool:
    amounts = [fold.tails[node].number(poly) for node, poly in growth.items()]
    amounts += [reward for reward, _ in all_edges(fold)]
    grown = (polynomials.growing_part(_corner(sense * amount)) for amount in amounts)
    return all(map(is_evidently_nonnegative, grown))


def never_negative(amount: Value) -> bool:
    if isinstance(amount, Far):
        return is_evidently_nonnegative(_corner(amount))
    return bool(amount >= 0)


def _corner(amount: Value) -> Poly:
    if isinstance(amount, Far):
        return amount.region.from_corner(amount.poly, amount.region.reach)
    return lift(amount)


def all_edges(fold: Fold) -> Iterator[Edge]:
    return (edge for step in fold.steps.values() for edge in edges_of(step))
