"""The states of a game at given numbers, as the plain interpreter finds them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol, TypeVar

from symbolic.core import ir
from symbolic.core.budget import spend
from symbolic.core.errors import BadInput, DiceproofError
from symbolic.core.exact import Exact
from symbolic.core.interpreter import Place, enter, plainly, resume
from symbolic.core.ir import Value
from symbolic.core.limits import METER
from symbolic.core.moves import LAWS, Chance, Choice, Edge, Spellings, State, listing
from symbolic.core.numbers import Number, whole_if_possible
from symbolic.core.operations import options
from symbolic.core.rounds import End, Go, Round, Stuck
from symbolic.kernel.games.plays import Play
from symbolic.kernel.theorem import require

Graph = Mapping[State, Chance | Choice]
T = TypeVar("T")


class Moves(Protocol):
    start: Edge

    def expand(self, state: State) -> Chance | Choice: ...


def parameter_values(play: Play) -> dict[str, Value]:
    require(play.start == 0, "a table starts at the beginning of the game")
    values = dict(play.program.defaults)
    for name, argument in play.arguments.items():
        require(argument.op == "number", "a table needs a number for `{}`", name)
        values[name] = whole_if_possible(argument.data)
    return values


class StateSpace:
    """Gives the edges out of any state. An error that play reaches is raised as `BadInput`."""

    def __init__(self, play: Play) -> None:
        values, program = parameter_values(play), play.program
        fixed = {name: ir.Const(values[name]) for name in ir.constant_parameters(program)}
        code = tuple(_substituted(here, fixed) for here in program.code)
        self.program = replace(program, code=code)
        self.domain = Exact(self.program)
        self.spellings = Spellings(self.program)
        self.start = self.enter(0, [values[name] for name in program.live[0]])

    def enter(self, point: int, values: Sequence[Value]) -> Edge:
        """Play from any point to the next roll or choice, or to the end."""
        return self._at((point, *values), lambda place: self._edge(enter(place, self.domain)))

    def expand(self, state: State) -> Chance | Choice:
        return self.spellings.expand(state, lambda each: self._at(each, self._moves))

    def describe(self, state: State) -> str:
        return listing(self._variables(state)) or f"line {self.program.code[state[0]].line}"

    def _variables(self, state: State) -> dict[str, Value]:
        return dict(zip(self.program.live[state[0]], state[1:], strict=True))

    def _at(self, state: State, run: Callable[[Place], T]) -> T:
        METER.used = 0
        try:
            return run(Place(state[0], self._variables(state)))
        except DiceproofError as error:
            error.line = error.line or self.program.code[state[0]].line
            if known := listing(self._variables(state)):
                error.cause += f" (reached from {known})"
            raise

    def _moves(self, place: Place) -> Chance | Choice:
        here, domain = self.program.code[place.point], self.domain
        assert isinstance(here, ir.Draw | ir.Choose), "a state is at a roll or a choice"
        given = [domain.evaluate(operand, place.scope) for operand in ir.operands(here)]
        _pay()
        if isinstance(here, ir.Choose):
            offered = plainly(options, given[0])
            edges = [self._edge(resume(here, place, option, domain)) for option in offered]
            return Choice(bool(given[1]), offered, edges)
        total, outcomes = plainly(LAWS[here.kind], *given)
        weights: dict[Edge, int] = {}
        for outcome, weight in outcomes:
            edge = self._edge(resume(here, place, outcome, domain))
            weights[edge] = weights.get(edge, 0) + weight
        return Chance(total, weights)

    def _edge(self, leaf: Round[Number]) -> Edge:
        _pay()
        if isinstance(leaf, End):
            return leaf.payoff, None
        if isinstance(leaf, Stuck):
            raise BadInput(leaf.cause, line=leaf.line)
        assert isinstance(leaf, Go), "exact values decide every test"
        return self.spellings.met((leaf.reward, (leaf.point, *leaf.values)))


def _substituted(here: ir.Instruction, values: Mapping[str, ir.Expr]) -> ir.Instruction:
    if isinstance(here, ir.Draw):
        return replace(here, args=tuple(ir.substitute(arg, values) for arg in here.args))
    parts = {name: part for name, part in vars(here).items() if isinstance(part, ir.Expr)}
    changes: dict[str, Any] = {name: ir.substitute(part, values) for name, part in parts.items()}
    return replace(here, **changes)


def _pay() -> None:
    """The steps of a move are work of the proof, and the next move counts its own."""
    spend("proof", 1 + METER.used)
    METER.used = 0


def edges_of(step: Chance | Choice) -> Collection[Edge]:
    return step.weights if isinstance(step, Chance) else step.edges


def explore(moves: Moves, most: int, known: Collection[State] = ()) -> Graph | None:
    """Every state that any play reaches before a known one, breadth first. None if too many."""
    graph: dict[State, Chance | Choice] = {}
    seen = {None, *known}
    queue = [state for state in [moves.start[1]] if state is not None and state not in seen]
    seen.update(queue)
    for state in queue:
        if len(queue) > most:
            return None
        graph[state] = moves.expand(state)
        spend("proof", 10 + len(edges_of(graph[state])))
        for _, target in edges_of(graph[state]):
            if target is not None and target not in seen:
                seen.add(target)
                queue.append(target)
    return graph
