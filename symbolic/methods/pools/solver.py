"""Solve a freeze game, if the program is one."""

from collections.abc import Mapping

from symbolic.core.ir import Program, Value
from symbolic.methods.pools.recognise import recognise
from symbolic.methods.pools.solution import FreezeSolved
from symbolic.model.machine import Machine


def attempt(
    program: Program, values: Mapping[str, Value], digits: int | None = None
) -> FreezeSolved | None:
    """The solved game, or None if it is not a freeze game."""
    machine = Machine(program, values)
    rounds = recognise(machine)
    if rounds is None:
        return None
    solved = FreezeSolved(machine, rounds, digits)
    solved.confirm()
    return solved
