"""Find what a state must remember, and drop what nothing reads."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from symbolic.core import ir
from symbolic.core.ir import Const, Expr
from symbolic.core.values import Unset
from symbolic.frontend.builder import KEPT, retarget

Code = list[ir.Instruction]


def written(instruction: ir.Instruction) -> str | None:
    return instruction.name if isinstance(instruction, ir.Assign | ir.Draw | ir.Choose) else None


def _is_dead(instruction: ir.Instruction, live: list[frozenset[str]]) -> bool:
    if not isinstance(instruction, ir.Assign) or instruction.name == KEPT:
        return False
    return instruction.name not in live[instruction.next]


def liveness(code: Code) -> list[frozenset[str]]:
    """The names whose values at each point can still affect the game."""
    reads = [ir.free_names(*ir.operands(instruction)) for instruction in code]
    live: list[frozenset[str]] = [frozenset()] * len(code)
    changed = True
    while changed:
        changed = False
        for point in reversed(range(len(code))):
            here = code[point]
            names = frozenset[str]().union(*(live[after] for after in ir.successors(here)))
            if not _is_dead(here, live):
                names = (names - {written(here)}) | reads[point]
            changed |= names != live[point]
            live[point] = names
    return live


def tidy(code: Code) -> Code:
    """The code without its dead assignments and unreachable instructions, in the same order."""
    live = liveness(code)

    def past_dead(point: int) -> int:
        while _is_dead(code[point], live):
            point = ir.successors(code[point])[0]
        return point

    reached, pending = {0}, [0]
    while pending:
        new = {past_dead(after) for after in ir.successors(code[pending.pop()])} - reached
        reached |= new
        pending += new
    points = {old: new for new, old in enumerate(sorted(reached))}
    return [retarget(code[old], lambda after: points[past_dead(after)]) for old in points]


def prepend(code: Code, name: str, value: Expr) -> Code:
    """The code with one more assignment, just after the marker at point 0."""
    first, *rest = (retarget(instruction, lambda after: after + 1) for instruction in code)
    added = ir.Assign(first.line, name, value, ir.successors(first)[0])
    return [retarget(first, lambda _: 1), added, *rest]


def with_unset(code: Code, parameters: Collection[str]) -> Code:
    """Give a marker to each variable that might be read before it is assigned."""
    for name in sorted(liveness(code)[0] - set(parameters)):
        code = prepend(code, name, unset(name))
    return code


def unset(name: str) -> Expr:
    return Const(Unset(name.partition("#")[0]))


def without_idle_resets(code: Code) -> Code:
    """Tidy code, less the markers that no assignment can come before: `with_unset` does for them.

    What is left makes a helper that is written out in a loop forget its locals at each call.
    """

    def is_idle(point: int, name: str) -> bool:
        reached = [p for p, here in enumerate(code) if p != point and written(here) == name]
        for earlier in reached:
            reached += set(ir.successors(code[earlier])).difference(reached)
        return point not in reached

    return tidy(
        [
            replace(here, name="jump#")
            if isinstance(here, ir.Assign)
            and here.value == unset(here.name)
            and is_idle(point, here.name)
            else here
            for point, here in enumerate(code)
        ]
    )


def live_names(
    code: Code, parameters: Iterable[str], constant: bool
) -> tuple[tuple[str, ...], ...]:
    """`Routine.live`. With `constant`, parameters that are never assigned are left out."""
    assigned = [name for name in map(written, code) if name]
    given = [name for name in parameters if name in assigned or not constant]
    order = dict.fromkeys(given + assigned)
    return tuple(tuple(name for name in order if name in names) for names in liveness(code))
