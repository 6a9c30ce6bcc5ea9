"""Variables that steer nothing, and in which the payoff is affine, are left out of the states.

Their means and the means of their products are carried forward instead, which gives the mean and
the variance of the payoff. Such a variable may also be the number of rounds of a loop, if the
rounds are independent and only add to others. Wald's identities then stand for the loop.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from math import inf
from typing import Any, NamedTuple, Self

from symbolic.algebra.bounds import Amount
from symbolic.core import ir
from symbolic.core.budget import spend
from symbolic.core.errors import Declined
from symbolic.core.exact import Exact
from symbolic.core.interpreter import Place, enter, plainly, resume
from symbolic.core.ir import Value
from symbolic.core.limits import METER
from symbolic.core.moves import LAWS, State
from symbolic.core.numbers import Number
from symbolic.core.rounds import End, Go, Round
from symbolic.core.values import Unset, number
from symbolic.engine.solved import Solved, Strategy, ValueOnly
from symbolic.frontend.liveness import written
from symbolic.methods.faces.operations import Operations
from symbolic.methods.faces.readings import Reading, Readings, parts_of, range_of
from symbolic.model.control import reached

ONE, EARNED = "#one", "#earned"
_EDGE_WORK = 150

Form = dict[str, Number]
"""A linear form in `ONE`, `EARNED` and the affine variables."""
Moments = dict[tuple[str, str], Fraction]
"""The mean of the product of two of these, on the plays that come to some state."""


@dataclass(frozen=True)
class Blank:
    """In a state, in the place of an affine variable."""

    is_natural: bool


class Move(NamedTuple):
    """`noise` is the covariance of one round of a loop, and `rounds` their number."""

    chance: Fraction
    state: State | None
    forms: dict[str, Form]
    rounds: Form = {}  # noqa: RUF012  # Never changed.
    noise: Moments = {}  # noqa: RUF012


class _NotAffine(Exception):
    def __init__(self, *values: Value) -> None:
        self.names = {part.detail for part in parts_of(*values) if part.kind == "unknown"}


@dataclass(frozen=True, kw_only=True)
class _Linear(Exact):
    operations: Operations
    stops: frozenset[int]

    def operate(self, op: str, args: Sequence[Value]) -> Value:
        if not any(type(arg) is Reading for arg in args):
            return super().operate(op, args)
        if op == "range" and len(args) == 1 and _is_natural(args[0]):
            return Unset("a range")
        is_linear = op in ("+", "-", "neg") or (op == "*" and {*map(type, args)} != {Reading})
        if all(map(range_of, args)) and (is_linear or (op == "/" and _divides(args[1]))):
            return self.operations(op, args)
        raise _NotAffine(*args)

    def truth(self, value: Value) -> bool:
        if type(value) is Reading:
            raise _NotAffine(value)
        return bool(value)

    def members(self, collection: Value) -> Any:
        if isinstance(collection, Unset | Reading):
            raise Declined("a comprehension runs over a number of items that is not kept")
        return super().members(collection)

    def listed(self, values: Sequence[Value]) -> Value:
        if any(type(value) is Reading for value in values):
            raise _NotAffine(*values)
        return super().listed(values)

    def earn(self, earned: Value, reward: Value) -> Value:
        paid = reward if type(reward) is Reading else plainly(number, reward, "the payoff")
        return self.operate("+", (earned, paid))

    def arrive(self, place: Place) -> Round[Any] | Self:
        return self.leaf(place) if place.point in self.stops else super().arrive(place)


def _divides(value: Value) -> bool:
    return type(value) is not Reading and value != 0


def _is_natural(value: Value) -> bool:
    span = range_of(value)
    return span is not None and span[0] >= 0 and span[2]


class _Pass:
    """Carries the moments through the states, with `names` taken to be affine."""

    def __init__(self, program: ir.Program, values: Mapping[str, Value], names: set[str]) -> None:
        self.program, self.values, self.names = program, {**program.defaults, **values}, names
        self.readings = Readings()
        self.loops = dict(_counted_loops(program, names))
        self.domain = _Linear(
            program, operations=Operations(self.readings), stops=frozenset(self.loops)
        )
        self.states: set[State] = set()
        self.left_out: set[str] = set()
        self.has_used_wald = False

    def payoff(self) -> Moments:
        first = self.move(
            Fraction(1), enter(Place(0, self.values, self.symbol(EARNED)), self.domain)
        )
        return self.carried(first, None)[None]

    def symbol(self, name: str, is_natural: bool = False) -> Reading:
        return self.readings.unknown(name, (0 if is_natural else -inf, inf, is_natural))

    def place(self, state: State) -> Place:
        scope = dict(self.values)
        for name, value in zip(self.program.live[state[0]], state[1:], strict=True):
            scope[name] = self.symbol(name, value.is_natural) if type(value) is Blank else value
        METER.used = 0
        return Place(state[0], scope, self.symbol(EARNED))

    def move(self, chance: Fraction, leaf: Round[Any]) -> Move:
        spend("arithmetic", _EDGE_WORK)
        if isinstance(leaf, End):
            return Move(chance, None, {ONE: {ONE: 1}, EARNED: _form(leaf.payoff)})
        if not isinstance(leaf, Go):
            raise Declined("the game fails on some path")
        forms: dict[str, Form] = {ONE: {ONE: 1}, EARNED: _form(leaf.reward)}
        state = [leaf.point]
        for name, value in zip(self.program.live[leaf.point], leaf.values, strict=True):
            if name in self.names and range_of(value):
                forms[name], value = _form(value), Blank(_is_natural(value))
                self.left_out.add(name)
            elif type(value) is Reading:
                raise _NotAffine(value)
            state.append(value)
        return Move(chance, tuple(state), forms)

    def moves(self, state: State) -> list[Move]:
        here, place = self.program.code[state[0]], self.place(state)
        if isinstance(here, ir.Branch):
            return [self.whole_loop(state, here, place)]
        assert isinstance(here, ir.Draw), "the game has no choices"
        args = [self.domain.evaluate(arg, place.scope) for arg in here.args]
        if any(type(arg) is Reading for arg in args):
            raise _NotAffine(*args)
        total, outcomes = plainly(LAWS[here.kind], *args)
        return [
            self.move(Fraction(weight, total), resume(here, place, outcome, self.domain))
            for outcome, weight in outcomes
        ]

    def carried(
        self, first: Move, loop: int | None, kept: frozenset[str] = frozenset()
    ) -> dict[State | None, Moments]:
        """The moments at the end, or on coming to the test of a `loop`.

        On the way there each name in `kept` may only be added to, and may go into no other.
        """
        moves: dict[State | None, list[Move]] = {(): [first]}
        pending = [first]
        for move in pending:
            for name, form in move.forms.items():
                if {n: c for n, c in form.items() if n in kept} != (
                    {name: 1} if name in kept else {}
                ):
                    raise _NotAffine(*map(self.symbol, kept & {name, *form}))
            if move.state and move.state not in moves and move.state[0] != loop:
                moves[move.state] = self.moves(move.state)
                pending += moves[move.state]
                self.states.add(move.state)
        onward = {state: [move.state for move in each] for state, each in moves.items()}
        try:
            order = list(TopologicalSorter(onward).static_order())
        except CycleError:
            raise Declined("play can come back to a state") from None
        found: dict[State | None, Moments] = defaultdict(lambda: defaultdict(Fraction))
        found[()][ONE, ONE] = Fraction(1)
        for state in filter(moves.__contains__, reversed(order)):
            before = found.pop(state)
            for move in moves[state]:
                _add_moved(found[move.state], before, move)
        return found

    def whole_loop(self, state: State, test: ir.Branch, place: Place) -> Move:
        """One round is played from nothing, which gives the mean and covariance of what it adds."""
        counter, stop = self.loops[place.point]
        names, scope = self.program.live[place.point], place.scope
        rounds = self.domain.operate("-", (scope[stop], scope[counter]))
        if not _is_natural(rounds):
            raise _NotAffine(self.symbol(stop))
        kept = frozenset([EARNED, *(name for name in names if type(scope[name]) is Reading)])
        first = self.move(Fraction(1), enter(Place(test.next, scope, place.earned), self.domain))
        (after, one), *others = self.carried(first, place.point, kept).items()
        again = tuple(x + 1 if n == counter else x for n, x in zip(names, state[1:], strict=True))
        if others or after != (place.point, *again):
            raise _NotAffine(self.symbol(stop))
        self.has_used_wald = True
        last = self.move(
            Fraction(1), enter(Place(test.otherwise, scope, place.earned), self.domain)
        )
        if set(rounds_form := _form(rounds)) - {ONE, stop}:
            raise _NotAffine(rounds)
        forms = {name: _advanced(form, one, rounds_form, kept) for name, form in last.forms.items()}
        spread = {(a, b): one[a, b] - one[a, ONE] * one[b, ONE] for a in kept for b in kept}
        noise: Moments = defaultdict(Fraction)
        _add_moved(noise, spread, last)
        return Move(Fraction(1), last.state, forms, rounds_form, noise)


def _advanced(form: Form, one: Moments, rounds: Form, kept: frozenset[str]) -> Form:
    """The form, once each kept variable has gained its mean in each round."""
    gain = sum(times * one[name, ONE] for name, times in form.items() if name in kept)
    return {name: form.get(name, 0) + gain * rounds.get(name, 0) for name in {**form, **rounds}}


def _add_moved(after: Moments, before: Moments, move: Move) -> None:
    spend("arithmetic", 12 * len(move.forms) ** 2)
    for a, left in move.forms.items():
        for b, right in move.forms.items():
            pairs = ((x * y, before.get((i, j))) for i, x in left.items() for j, y in right.items())
            after[a, b] += move.chance * sum(times * mean for times, mean in pairs if mean)
    rounds = sum(times * before.get((name, ONE), 0) for name, times in move.rounds.items())
    for pair, covariance in move.noise.items():
        after[pair] += rounds * covariance


def _form(value: Value) -> Form:
    if type(value) is not Reading:
        return {ONE: value}
    if value.kind == "unknown":
        return {value.detail: 1}
    constant, coefficients = value.detail
    return {ONE: constant} | {x.detail: c for x, c in zip(value.args, coefficients, strict=True)}


def _counted_loops(program: ir.Program, names: set[str]) -> Iterator[tuple[int, tuple[str, str]]]:
    """The tests `counter < stop` of loops with an affine `stop`, whose rounds read neither."""
    code = program.code
    for point, here in enumerate(code):
        match here:
            case ir.Branch(_, ir.Op("<", (ir.Var(counter), ir.Var(stop))), inside, done):
                body = [code[at] for at in reached(code, inside, point)]
                step = (ir.Op("+", (ir.Var(counter), ir.Const(1))),)
                rest = [x for x in body if (written(x), ir.operands(x)) != (counter, step)]
                used = {
                    *map(written, rest),
                    *ir.free_names(*(e for x in rest for e in ir.operands(x))),
                }
                is_closed = not any(isinstance(x, ir.Return) for x in body)
                is_apart = counter not in {*names, *program.live[done]}
                if stop in names and is_closed and is_apart and not used & {counter, stop}:
                    yield point, (counter, stop)


class AffineSolved(ValueOnly):
    """The law is left to the `listed` game, and to its limits."""

    is_small = True

    def __init__(
        self, program: ir.Program, values: Mapping[str, Value], listed: Callable[[], Solved]
    ) -> None:
        names = {here.name for here in program.code if isinstance(here, ir.Assign)}
        names -= set(map(_counter, program.code))
        while True:
            if not any(_accumulates(here, names) for here in program.code):
                raise Declined("every variable that is added to bears on the course of play")
            try:
                moments = (solver := _Pass(program, values, names)).payoff()
                break
            except _NotAffine as found:
                assert found.names & names, "each failure rules out a variable"
                names = names - found.names
        if not solver.left_out:
            raise Declined("no variable is left out of the states")
        super().__init__(listed)
        self.value = moments[EARNED, ONE]
        self._variance = moments[EARNED, EARNED] - self.value**2
        shown = dict.fromkeys(name.partition("#")[0] for name in sorted(solver.left_out))
        wald = ", with Wald's identities for loops of random length" * solver.has_used_wald
        self.method = (
            f"The payoff is affine in {' and '.join(f'`{name}`' for name in shown)}, so moments "
            f"were carried through {len(solver.states):,} states{wald}."
        )

    def strategy(self) -> Strategy | None:
        return None

    def best(self, state: State) -> tuple[Value, ...]:
        return self.listed().best(state)

    def variance(self) -> Amount:
        return self._variance


def _counter(here: ir.Instruction) -> str | None:
    match here:
        case ir.Branch(test=ir.Op("<", (ir.Var(name), _))):
            return name
    return None


def _accumulates(here: ir.Instruction, names: set[str]) -> bool:
    match here:
        case ir.Assign(_, name, ir.Op("+" | "-" | "*" | "/") as value):
            return name in names & ir.free_names(value)
    return False
