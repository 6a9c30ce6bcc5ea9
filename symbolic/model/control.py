"""Where control can go in compiled code."""

from collections.abc import Sequence

from symbolic.core import ir


def reached(code: Sequence[ir.Instruction], start: int, stop: int | None = None) -> list[int]:
    """The points that can come after `start`, itself included, before `stop` does."""
    found, pending = set[int](), [start]
    while pending:
        if (point := pending.pop()) != stop and point not in found:
            found.add(point)
            pending += ir.successors(code[point])
    return sorted(found)
