"""An infinite game as a finite graph, with the far values of its unbounded variables merged.

A node is a state that may hold `Mark`s in place of values. One with a mark is a tail node: it
stands for infinitely many states, and its step is worked out once for all of them.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product

from symbolic.algebra.polynomials import Poly
from symbolic.core.budget import spend
from symbolic.core.errors import BadInput, Declined
from symbolic.core.ir import Value
from symbolic.core.limits import limits
from symbolic.methods.tail import polynomials
from symbolic.methods.tail.lyapunov import Moves, Option, Way
from symbolic.methods.tail.polynomials import MOST_VARIABLES, VARIABLES
from symbolic.methods.tail.steps import Rules, Step, edges_of
from symbolic.methods.tail.tail_values import Far, Layout, Mark, Orthant, lift
from symbolic.model.machine import Chance, Choice, Edge, State
from symbolic.model.progress import report

Node = State

STATES_PER_NODE = 15
"""The limit on states is shared out so, as a fold is built several times and kept whole."""
MOVES_PER_NODE = 25
MOST_TAILS = 20_000
MOST_FRACTION_BITS = 100_000
ROOT: Node = (-1,)


class Words(str):
    """A description that stands where a value would, and so is shown without quotes."""

    def __repr__(self) -> str:
        return str(self)


class Fold:
    """All the nodes that any play can reach. Raises `Widen` if the layout is too coarse."""

    def __init__(self, rules: Rules, layout: Layout) -> None:
        self.rules, self.layout = rules, layout
        self.steps: dict[Node, Step] = {}
        self.tails: dict[Node, Orthant] = {}
        self.places: dict[State, tuple[Node, ...]] = {}
        """The nodes that a successor may belong to. The first is the one that is solved for."""
        self.explore()

    def explore(self) -> None:
        near: deque[Node] = deque()
        far: deque[Node] = deque()
        seen: set[Node] = set()
        fractions = moves = 0
        edges = [self.rules.start]
        while True:
            for _, state in edges:
                if state is not None and state not in self.places:
                    self.places[state] = self.classify(state)
                    for node in self.places[state]:
                        if node not in seen:
                            seen.add(node)
                            (far if marks_of(node) else near).append(node)
                            fractions += sum(map(_fineness, node))
            if not near and not far:
                return
            moves += len(edges)
            spend("arithmetic", 10 + 3 * len(edges))
            self.require_room(max(len(seen), moves // MOVES_PER_NODE), fractions)
            edges = edges_of(self.expand((near or far).popleft()))

    def require_room(self, nodes: int, fractions: int) -> None:
        if len(self.steps) % 1024 == 0:
            report("folding the tail", nodes)
        if fractions > MOST_FRACTION_BITS:
            raise Declined("it takes too many values within a bounded range")
        if nodes * STATES_PER_NODE > limits().states or len(self.tails) > MOST_TAILS:
            raise Declined("too many states come before its play settles")

    def expand(self, node: Node) -> Step:
        if marks := marks_of(node):
            if len(marks) > MOST_VARIABLES:
                raise Declined(f"more than {MOST_VARIABLES} variables are unbounded at once")
            self.tails[node] = Orthant(marks, self.layout.reach, self.layout.period)
        try:
            self.steps[node] = self.rules.expand(self.generic(node))
        except BadInput as error:
            if not self.tails:
                raise
            # A state that is reached through the tail may not be one that play can really reach.
            raise Declined(f"the rules may fail once it is large ({error.cause})") from error
        return self.steps[node]

    def generic(self, node: Node) -> State:
        """The state that has a variable of the polynomial ring in place of each mark."""
        if node not in self.tails:
            return node
        fresh, region = iter(VARIABLES), self.tails[node]
        return tuple(Far(next(fresh), region) if isinstance(v, Mark) else v for v in node)

    def classify(self, state: State) -> tuple[Node, ...]:
        layout = self.layout
        classes = (
            value.classes(name, layout) if isinstance(value, Far) else (layout.mark(name, value),)
            for name, value in zip(self.rules.names(state), state[1:], strict=True)
        )
        return tuple(product(state[:1], *classes))

    def locate(self, state: State) -> Node | None:
        """The node that covers a state, which may be the far state of a finer layout."""
        covers = (
            (value, Mark(value.sign, None)) if isinstance(value, Mark) else (value,)
            for value in self.classify(state)[0]
        )
        return next((node for node in product(*covers) if node in self.steps), None)

    @cached_property
    def overlaps(self) -> list[tuple[Node, Node]]:
        """Pairs of nodes that one successor may belong to, and whose values must thus agree."""
        pairs = ((first, other) for first, *others in self.places.values() for other in others)
        return list(dict.fromkeys(pairs))

    @cached_property
    def degree(self) -> int:
        rewards = (reward for node in self.tails for reward, _ in edges_of(self.steps[node]))
        return max((polynomials.degree(lift(reward)) for reward in rewards), default=0)

    @cached_property
    def has_opponent(self) -> bool:
        return any(isinstance(step, Choice) and step.opponent for step in self.steps.values())

    @cached_property
    def has_choices(self) -> bool:
        return any(isinstance(s, Choice) and len(s.edges) > 1 for s in self.steps.values())

    def moves(self, steps: Mapping[Node, Step]) -> Moves:
        """These steps, with every node that each of their edges may lead to."""
        return {node: list(self.options(step)) for node, step in steps.items()}

    def options(self, step: Step) -> Iterator[Option]:
        if isinstance(step, Choice):
            yield from ([(Fraction(1), self.ways(edge))] for edge in step.edges)
        else:
            yield [(Fraction(w, step.total), self.ways(edge)) for edge, w in step.weights.items()]

    def ways(self, edge: Edge) -> list[Way]:
        spend("algebra", 10)
        reward, state = edge
        if state is None:
            return [Way(lift(reward), None, ())]
        return [Way(lift(reward), node, image(node, state)) for node in self.places[state]]

    def system(self, start: Edge, steps: Mapping[Node, Step]) -> FoldedGraph:
        return FoldedGraph(start, steps, self)

    def variables(self, node: Node) -> dict[str, Value]:
        """The variables of a node, with its marks in words."""
        if node not in self.steps:
            return {}
        values = (self.in_words(v) if isinstance(v, Mark) else v for v in node[1:])
        return dict(zip(self.rules.names(node), values, strict=True))

    def in_words(self, mark: Mark) -> str:
        size, period = self.layout.reach, self.layout.period
        if not mark.sign:
            return Words("any size")
        words = f"{size} or more" if mark.sign > 0 else f"-{size} or less"
        if period > 1 and mark.remainder is not None:
            words += f" ({mark.remainder} mod {period})"
        return Words(words)


@dataclass(frozen=True)
class FoldedGraph:
    """A finite game on the nodes of a fold, as the finite solver takes it."""

    start: Edge
    steps: Mapping[Node, Chance | Choice]
    fold: Fold

    def expand(self, state: Node) -> Chance | Choice:
        return self.steps[state]

    def variables(self, state: Node) -> dict[str, Value]:
        return self.fold.variables(state)

    def describe(self, state: Node) -> str:
        pairs = self.variables(state).items()
        return ", ".join(f"{name.partition('#')[0]} = {v}" for name, v in pairs) or "the start"


def _fineness(value: Value) -> int:
    return value.denominator.bit_length() if type(value) is Fraction else 0


def marks_of(node: Node) -> tuple[Mark, ...]:
    return tuple(value for value in node if isinstance(value, Mark))


def image(node: Node, state: State) -> tuple[Poly, ...]:
    """What a state holds where its node has marks."""
    return tuple(lift(v) for mark, v in zip(node, state, strict=True) if isinstance(mark, Mark))
