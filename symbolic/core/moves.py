"""The states of a game whose parameters have values, and the moves between them."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from symbolic.core.budget import spend
from symbolic.core.dice import Die, Outcomes, flips, pools
from symbolic.core.errors import BadInput
from symbolic.core.ir import Value
from symbolic.core.numbers import Number
from symbolic.core.operations import make_die
from symbolic.core.values import Unset, show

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
