"""The values of all the nodes of a graph: exact where that is affordable, and else enclosed.

A small game, or one without cycles, is solved exactly at once. Any other is enclosed first. That
rules out nearly every option, and exact arithmetic is spent only on what optimal play can reach.
"""

from fractions import Fraction
from functools import cached_property

from symbolic.algebra.bounds import Amount, Bounds
from symbolic.algebra.rationals import fraction
from symbolic.algebra.scc import Part, in_layers, split
from symbolic.core.budget import spend
from symbolic.core.errors import Declined
from symbolic.core.limits import exceeded
from symbolic.methods.finite.enclosure import FixedPointBounds
from symbolic.methods.finite.end_components import (
    ending_picks,
    require_ending,
    staying,
    sure_to_end,
)
from symbolic.methods.finite.graph import Graph
from symbolic.methods.finite.policy_iteration import PolicyIteration, refuse_helpful_cycles

SMALL = 2000
DEFAULT_DIGITS = 15
GUARD_BITS = 48
MOST_TABLE_BITS = 2**32
MOST_EXTRA_BITS = 2**16


class Table:
    """Solves `graph` from `roots`, or from its first node."""

    def __init__(self, graph: Graph, digits: int | None, roots: list[int] | None = None) -> None:
        self.digits = digits or DEFAULT_DIGITS
        self.roots = roots or [graph.first]
        self.enclosure: FixedPointBounds | None = None
        spend("arithmetic", 10 * len(graph.targets))
        self.adopt(graph)
        picks = self.check_ending()
        if len(self.nodes) <= SMALL or not self.cyclic:
            self.exact = PolicyIteration(self.graph, picks[:])
            if self.exact.solve(self.parts):
                return
        self.enclose(picks)

    def adopt(self, graph: Graph) -> None:
        self.graph = graph
        layers = in_layers(graph.targets) if graph.is_as_explored else None
        self.parts = layers or split(graph.targets, self.roots)
        self.nodes = [node for part in self.parts for node in part.nodes]
        self.choices = graph.choices(self.nodes)
        self.cyclic = any(part.cuts for part in self.parts)
        self.trapping: list[Part] = [p for p in self.parts if p.cuts and staying(graph, p.nodes)]

    def check_ending(self) -> list[int]:
        """Keep to strategies that end the game, refuse what has no optimum, and give one."""
        if not self.trapping:
            return [0] * len(self.graph.targets)
        if any(self.graph.step(node).sense != self.graph.sense for node in self.choices):
            require_ending(self.graph, self.trapping)
        ending = sure_to_end(self.graph, self.nodes)
        if ending is not self.graph:
            self.adopt(ending)
        picks = ending_picks(self.graph, self.nodes)
        refuse_helpful_cycles(self.graph, self.trapping, picks[:])
        return picks

    def enclose(self, picks: list[int]) -> None:
        precision = self.digits * 10 // 3 + GUARD_BITS
        most = min(precision + MOST_EXTRA_BITS, MOST_TABLE_BITS // len(self.nodes))
        if precision > most:
            raise exceeded("states", f"{len(self.nodes):,} states cannot be held to so many digits")
        self.enclosure = self.enclosed_to(precision, picks)
        likely = self.graph.narrowed(self.choices, self.enclosure.candidates)
        ending = ending_picks(likely, self.nodes) if self.trapping else [0] * len(picks)
        self.exact = PolicyIteration(likely, ending)
        if self.exact.reach(self.roots):
            return
        while 2 * precision <= most and not self.is_tight():
            precision *= 2
            self.enclosure = self.enclosed_to(precision, picks)

    def is_tight(self) -> bool:
        amount = self.value() if self.roots == [self.graph.first] else self.value_at(self.roots[0])
        return is_tight(amount, self.digits)

    def enclosed_to(self, precision: int, picks: list[int]) -> FixedPointBounds:
        trapping = {part.cuts[0] for part in self.trapping}
        try:
            return FixedPointBounds(self.graph, self.parts, trapping, picks, precision)
        except Declined:
            cause = "a cycle of this game is too large to solve exactly, and could not be enclosed"
            raise exceeded("states", cause) from None

    def value(self) -> Amount:
        """The value of the whole game."""
        first, opening = self.graph.first, self.graph.opening
        if self.enclosure and not self.exact.solved[first]:
            return self.enclosure.bounds(first, opening)
        return fraction(self.exact.values[first]) + opening

    def value_at(self, node: int) -> Amount:
        if self.enclosure and not (self.exact.solved[node] or self.is_all_exact):
            return self.enclosure.bounds(node)
        return fraction(self.exact.values[node])

    @cached_property
    def is_all_exact(self) -> bool:
        return bool(self.exact.solved[self.graph.first]) and self.exact.reach(self.nodes)

    @cached_property
    def optimal(self) -> Graph:
        """The game with only its optimal options, and any that `unsure` speaks of."""
        graph = self.exact.graph
        open_choices = [node for node in self.choices if len(graph.targets[node]) > 1]
        if self.enclosure:
            self.exact.reach(node for node in open_choices if _has_rivals(graph, node))
        return graph.narrowed(filter(self.exact.solved.__getitem__, open_choices), self.exact.ties)

    @cached_property
    def unsure(self) -> set[int]:
        """The choices at which the bounds leave several options and exact values are too large."""
        graph, solved = self.optimal, self.exact.solved
        return {node for node in self.choices if not solved[node] and _has_rivals(graph, node)}


def _has_rivals(graph: Graph, node: int) -> bool:
    targets = graph.targets[node]
    return len(targets) > 1 and len(set(zip(graph.step(node).rewards, targets, strict=True))) > 1


def is_tight(amount: Amount, digits: int) -> bool:
    if not isinstance(amount, Bounds):
        return True
    lower, upper = amount.lower, amount.upper
    if lower is None or upper is None:
        return False
    return bool((upper - lower) * 10 ** (digits + 1) <= min(abs(lower), abs(upper)))


def ends(amount: Amount) -> tuple[Fraction, Fraction]:
    """The least and the greatest that a finite amount can be."""
    if not isinstance(amount, Bounds):
        return amount, amount
    if amount.lower is None or amount.upper is None:
        raise ValueError("the amount is not bounded on both sides")
    return amount.lower, amount.upper


def between(lower: Fraction, upper: Fraction) -> Amount:
    return lower if lower == upper else Bounds(lower, upper)
