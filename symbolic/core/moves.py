"""The states of a game whose parameters have values, and the moves between them."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from symbolic.core import ir
from symbolic.core.budget import spend
from symbolic.core.dice import Die, Outcomes, flips, pools
from symbolic.core.errors import BadInput
from symbolic.core.ir import Value
from symbolic.core.numbers import Number
from symbolic.core.operations import make_die
from symbolic.core.values import Unset, show, spelling

State = tuple[Value, ...]
"""The point of a roll or a choice, then the values of `program.live[point]`."""

Edge = tuple[Number, State | None]
"""A reward and the next state. None is the end: the returned value is in that last reward."""


class Chance(NamedTuple):
    """Each edge is taken with probability `weight / total`."""

    total: int
    weights: dict[Edge, int]


class Choice(NamedTuple):
    """Distinct options, and the edge of each."""

    opponent: bool
    options: tuple[Value, ...]
    edges: list[Edge]


def rolled(value: Value) -> Die:
    """The die that `roll` or `pool` was given."""
    if isinstance(value, Die):
        return value
    if isinstance(value, str):
        return make_die(value)
    raise BadInput(f"{show(value)} is not a die", "Write d(…) around it.")


def _roll(die: Value) -> tuple[int, Outcomes]:
    die = rolled(die)
    return die.total, die.outcomes()


def _pool(count: Value, die: Value) -> tuple[int, Outcomes]:
    die = rolled(die)
    outcomes = pools(count, die)
    spend("arithmetic", len(outcomes) * count // 2)
    return die.total**count, outcomes


LAWS: Mapping[str, Callable[..., tuple[int, Outcomes]]] = {
    "roll": _roll,
    "pool": _pool,
    "flip": flips,
}


def listing(variables: Mapping[str, Value]) -> str:
    return ", ".join(
        f"{name.partition('#')[0]} = {show(value)}"
        for name, value in variables.items()
        if not isinstance(value, Unset)
    )


class Spellings:
    """True and 1 make one state, but `str` fails on True. So every spelling that is met is played.

    They `matter` only in a program that makes text.
    """

    def __init__(self, program: ir.Program) -> None:
        code = (here for each in (program, *program.helpers.values()) for here in each.code)
        parts = (part for here in code for expr in ir.operands(here) for part in ir.walk(expr))
        self.matter = any(isinstance(part, ir.Op) and part.op == "str" for part in parts)
        self._met: dict[State, dict[Value, State]] = defaultdict(dict)
        self._expanded: set[State] = set()
        self._waiting: list[State] = []

    def met(self, edge: Edge) -> Edge:
        state = edge[1]
        if self.matter and state is not None and (key := spelling(state)) not in self._met[state]:
            self._met[state][key] = state
            self._waiting += [state] if state in self._expanded else []
        return edge

    def expand(self, state: State, moves: Callable[[State], Chance | Choice]) -> Chance | Choice:
        if not self.matter:
            return moves(state)
        self._expanded.add(state)
        own = spelling(state)
        self._waiting += [other for key, other in self._met[state].items() if key != own]
        step = moves(state)
        while self._waiting:
            moves(self._waiting.pop())
        return step
