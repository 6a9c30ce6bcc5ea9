"""A finite part of an infinite game, with rigorous bounds for all that lies outside it."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from heapq import heappop, heappush
from itertools import count, product
from math import log

from symbolic.algebra.polynomials import Poly
from symbolic.core.errors import Declined
from symbolic.core.ir import Value
from symbolic.methods.tail import polynomials
from symbolic.methods.tail.drift import DriftBounds
from symbolic.methods.tail.lyapunov import Moves, Way, weigh
from symbolic.methods.tail.majorant import ANY, WHOLE, Sketch
from symbolic.methods.tail.polynomials import magnitude, substituted
from symbolic.methods.tail.quotient import Fold, image
from symbolic.methods.tail.steps import Step
from symbolic.model.machine import Chance, Edge, Machine, State
from symbolic.model.progress import report

Place = Callable[[State], tuple[State | None, tuple[Poly, ...]]]

CHOICE_COST = 0.01


class Envelope:
    """Bounds on the mean size of what any strategy earns from a state, and on its mean square."""

    def __init__(self, moves: Moves, place: Place) -> None:
        self.moves, self.place = moves, place
        ways = (w for options in moves.values() for o in options for _, ws in o for w in ws)
        self.degree = max((polynomials.degree(way.reward) for way in ways), default=0)
        weights = weigh(moves, range(self.degree + 1), lambda way: magnitude(way.reward))
        if weights is None:
            raise Declined("play is not sure to die out faster than the payoff grows")
        self.weights = weights

    def size(self, state: State) -> Fraction:
        return self.evaluate(self.weights, state)

    def square(self, state: State) -> Fraction:
        return self.evaluate(self.square_weights, state)

    @cached_property
    def square_weights(self) -> dict[State, Poly]:
        """The square of a sum is the sum of each term times itself and twice all later terms."""

        def cost(way: Way) -> Poly:
            sizes, now = [magnitude(poly) for poly in way.image], magnitude(way.reward)
            later = substituted(self.weights[way.target], sizes) if way.target else 0
            return now * (now + 2 * later)

        weights = weigh(self.moves, range(2 * self.degree + 1), cost)
        if weights is None:
            raise Declined("play is not sure to die out faster than the square of the payoff grows")
        return weights

    def evaluate(self, weights: dict[State, Poly], state: State) -> Fraction:
        """A node for whole numbers may be missing where one for all numbers covers the state."""
        node, sizes = self.place(state)
        covers = product(*((v, ANY) if v == WHOLE else (v,) for v in node or ()))
        weight = next(weights[cover] for cover in covers if cover in weights)
        poly = substituted(weight, [magnitude(size) for size in sizes])
        return Fraction(polynomials.constant_term(poly))


def find_envelope(
    machine: Machine, names: Collection[str], fold: Fold | None
) -> Envelope | DriftBounds:
    """The sketch is small. A fold is larger, but knows how the tests in the rules come out."""
    try:
        sketch = Sketch(machine, names)
        return Envelope(sketch.moves(), sketch.place)
    except Declined:
        if fold is None:
            raise

    def place(state: State) -> tuple[State | None, tuple[Poly, ...]]:
        node = fold.locate(state)
        return node, image(node, state) if node else ()

    try:
        return Envelope(fold.moves(fold.steps), place)
    except Declined:
        return DriftBounds(fold)


class Nearby:
    """The states that are easiest to reach. Floats only decide the order in which they come."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.steps: dict[State, Step] = {}
        self.moves = 0
        self.order = count()
        self.queue = [(0.0, next(self.order), machine.start[1])]

    def grow(self, states: int, moves: int) -> None:
        while self.queue and len(self.steps) < states and self.moves < moves:
            distance, _, state = heappop(self.queue)
            if state is not None and state not in self.steps:
                self.steps[state] = step = self.machine.expand(state)
                for (_, after), further in _distances(step):
                    self.moves += 1
                    if after is not None and after not in self.steps:
                        heappush(self.queue, (distance + further, next(self.order), after))
        report("enclosing", len(self.steps))


def _distances(step: Step) -> Iterator[tuple[Edge, float]]:
    if isinstance(step, Chance):
        return ((edge, log(step.total) - log(weight)) for edge, weight in step.weights.items())
    return ((edge, CHOICE_COST) for edge in step.edges)


@dataclass(frozen=True)
class Cut:
    """A machine with other steps, as the finite solver takes it."""

    machine: Machine
    start: Edge
    expand: Callable[[State], Step]

    def variables(self, state: State) -> dict[str, Value]:
        return self.machine.variables(state)

    def describe(self, state: State) -> str:
        return self.machine.describe(state)
