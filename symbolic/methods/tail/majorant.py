"""A crude bound on all that any strategy can earn from any state, for games that do not fold.

Of an unbounded variable only a bound on its size is kept. A test on it may go either way, and
always goes the way that makes the bound largest.

The bound W is a polynomial in the sizes of the variables, with W ≥ 1 + the mean of |reward| + W
after one step, for every option.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from fractions import Fraction
from typing import TypeVar

from symbolic.algebra.polynomials import Poly
from symbolic.core import ir
from symbolic.core.errors import BadInput, Declined
from symbolic.core.ir import Value, loop_heads
from symbolic.core.operations import options
from symbolic.methods.tail import polynomials
from symbolic.methods.tail.lyapunov import Option, Way
from symbolic.methods.tail.polynomials import MOST_VARIABLES, VARIABLES, constant
from symbolic.methods.tail.tail_domain import Stepper, Symbols
from symbolic.methods.tail.tail_values import Mark
from symbolic.methods.tail.unknowns import Number, Relation, Symbol, has_symbol, symbol_in
from symbolic.model.machine import LAWS, Edge, Machine, State

Result = TypeVar("Result")

MOST_NODES = 5_000
MOST_FORKS = 256
WHOLE, ANY = Mark(0, 0), Mark(0, None)


class Forks:
    """Runs a computation once for each way in which its open questions can be answered."""

    def __init__(self) -> None:
        self.answers: list[bool] = []
        self.asked = 0

    def ask(self) -> bool:
        if self.asked == len(self.answers):
            self.answers.append(False)
        self.asked += 1
        if self.asked > MOST_FORKS:
            raise Declined("a loop runs for as long as it is large")
        return self.answers[self.asked - 1]

    def every(self, compute: Callable[[], Result]) -> Iterator[Result]:
        answers: list[bool] = []
        for _ in range(MOST_FORKS):
            self.answers, self.asked = answers, 0
            yield compute()
            while answers and answers[-1]:
                answers.pop()
            if not answers:
                return
            answers[-1] = True
        raise Declined("one step tests it in too many ways")


class Vague(Symbol):
    """A value whose size is at most `bound`. With no bound, it need not even be a number."""

    is_exact = False

    def __init__(self, bound: Poly | None, whole: bool, forks: Forks, why: str = "") -> None:
        self.bound, self.whole, self.forks, self.why = bound, whole, forks, why

    def holds(self, relation: Relation) -> bool:
        return self.forks.ask()

    def equals(self, other: Value) -> bool:
        return self.forks.ask() if self.bound is None else super().equals(other)

    def opaque(self, operation: str) -> Vague:
        return Vague(None, False, self.forks, self.why or operation)

    def __add__(self, other: Value) -> Value:
        return self.combined(other, lambda a, b: a + b)

    def __mul__(self, other: Value) -> Value:
        return self.combined(other, lambda a, b: a * b)

    def __truediv__(self, other: Value) -> Value:
        if isinstance(other, Vague):
            return other.__rtruediv__(self)
        return self * (1 / Fraction(other))

    def __rtruediv__(self, other: Value) -> Value:
        """A whole divisor that is not 0 can only make a number smaller."""
        if not self.whole or _bound(other) is None:
            return self.opaque("/")
        return Vague(_bound(other), False, self.forks)

    def __floordiv__(self, other: Value) -> Value:
        return (self / other).rounded()

    def __rfloordiv__(self, other: Value) -> Value:
        return (other / self).rounded()

    def __mod__(self, other: Value) -> Value:
        return self.combined(other, lambda _, modulus: modulus)

    def __rmod__(self, other: Value) -> Value:
        return self.combined(other, lambda modulus, _: modulus)

    def rounded(self) -> Vague:
        return self if self.bound is None else Vague(self.bound + 1, True, self.forks)

    def combined(self, other: Value, bound: Callable[[Poly, Poly], Poly]) -> Vague:
        if self.bound is None or _bound(other) is None:
            return self if self.bound is None else other
        return Vague(bound(self.bound, _bound(other)), self.whole and _is_whole(other), self.forks)


class _Sizes(Symbols):
    """A helper that loops on a vague value is not followed."""

    def call(self, name: str, args: Sequence[Value]) -> Value:
        symbol = symbol_in(args)
        if symbol is not None and loop_heads(self.program.helpers[name]):
            return symbol.opaque(name)
        return super().call(name, args)


class Sketch(Stepper):
    """The moves of a game whose variables `names` are known only by their sizes."""

    domain = _Sizes

    def __init__(self, machine: Machine, names: Collection[str]) -> None:
        super().__init__(machine)
        self.unbounded, self.forks = set(names), Forks()

    def moves(self) -> dict[State, list[Option]]:
        """Any variable that is given a vague value counts as unbounded from then on."""
        while True:
            known, moves = len(self.unbounded), self.explore()
            if len(self.unbounded) == known:
                return moves

    def explore(self) -> dict[State, list[Option]]:
        moves: dict[State, list[Option]] = {}
        queue = [self.way(self.start).target]
        for node in queue:
            if node is not None and node not in moves:
                if len(moves) == MOST_NODES:
                    raise Declined("the rest of the state takes too many values")
                try:
                    moves[node] = list(self.options(self.generic(node)))
                except BadInput as error:
                    raise Declined(
                        f"the rules may fail once it is large ({error.cause})"
                    ) from error
                queue += [w.target for option in moves[node] for _, ways in option for w in ways]
        return moves

    def generic(self, node: State) -> State:
        if sum(isinstance(value, Mark) for value in node) > MOST_VARIABLES:
            raise Declined(f"more than {MOST_VARIABLES} variables are unbounded at once")
        fresh = iter(VARIABLES)
        return tuple(
            Vague(next(fresh), v == WHOLE, self.forks) if isinstance(v, Mark) else v for v in node
        )

    def options(self, state: State) -> Iterator[Option]:
        here, sure = self.program.code[state[0]], Fraction(1)
        for arguments in list(self.forks.every(lambda: self.arguments(state))):
            if isinstance(here, ir.Draw) and not has_symbol(arguments):
                total, outcomes = LAWS[here.kind](*arguments)
                yield [(Fraction(w, total), self.ways(state, outcome)) for outcome, w in outcomes]
            else:
                yield from ([(sure, self.ways(state, one))] for one in _possible(here, arguments))

    def ways(self, state: State, outcome: Value) -> list[Way]:
        edges = list(self.forks.every(lambda: self.follow(state, outcome)))
        return list(map(self.way, edges))

    def way(self, edge: Edge) -> Way:
        reward, state = edge
        if state is None:
            return Way(_known_bound(reward), None, ())
        named = zip(self.names(state), state[1:], strict=True)
        self.unbounded.update(name for name, value in named if isinstance(value, Vague))
        node, image = self.place(state)
        if any(polynomials.degree(poly) > 1 for poly in image):
            raise Declined("it is multiplied by an unbounded amount from one roll to the next")
        return Way(_known_bound(reward), node, image)

    def place(self, state: State) -> tuple[State, tuple[Poly, ...]]:
        """The node of a state, and the sizes of its unbounded variables."""
        node, image = [state[0]], []
        for name, value in zip(self.names(state), state[1:], strict=True):
            if name in self.unbounded and isinstance(value, Number | Vague):
                image.append(_known_bound(value))
                value = WHOLE if _is_whole(value) else ANY
            node.append(value)
        return tuple(node), tuple(image)


def _possible(here: ir.Instruction, arguments: list[Value]) -> tuple[Value, ...]:
    """The options of a choice, or the outcomes of a flip whose chance is not known."""
    if isinstance(here, ir.Draw) and here.kind == "flip":
        return False, True
    if isinstance(here, ir.Draw) or has_symbol(arguments[:1]):
        raise Declined("the dice or the options depend on it")
    return options(arguments[0])


def _bound(value: Value) -> Poly | None:
    return value.bound if isinstance(value, Vague) else constant(abs(value))


def _known_bound(value: Value) -> Poly:
    if isinstance(value, Vague) and value.bound is None:
        raise Declined(f"no polynomial bound is known for what `{value.why}` makes of it")
    return _bound(value)


def _is_whole(value: Value) -> bool:
    return value.whole if isinstance(value, Vague) else bool(value.denominator == 1)
