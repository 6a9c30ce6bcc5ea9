"""The fast path for games that roll a pool, keep some of the best dice, and roll the rest."""

from collections.abc import Mapping

from symbolic.language.ir import Program, Value
from symbolic.language.machine import Machine
from symbolic.solvers.freeze.recognise import recognise
from symbolic.solvers.freeze.solved import FreezeSolved


def attempt(
    program: Program, values: Mapping[str, Value], digits: int | None = None
) -> FreezeSolved | None:
    """The solved game, or None if it is not a freeze game."""
    machine = Machine(program, values)
    rounds = recognise(machine)
    return None if rounds is None else FreezeSolved(machine, rounds, digits)
