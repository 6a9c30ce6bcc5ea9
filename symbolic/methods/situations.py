"""What a strategy is keyed on: the player's own variables, in the situations that are likeliest."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from symbolic.core import ir
from symbolic.core.moves import Chance, State
from symbolic.core.values import literal
from symbolic.frontend import liveness
from symbolic.model.machine import Machine

FOLLOWED = 5_000
"""Chances only order the rows of a table, so they are floats, and so many steps are enough."""


def plain_names(names: Sequence[str]) -> tuple[str, ...]:
    """Drop the compiler's suffixes, and number any names that then clash."""
    plain: list[str] = []
    for name in names:
        stem = name.partition("#")[0]
        stem = stem if stem.strip("_0123456789") else "loop index"
        clashes = stem in plain or (stem != name and stem in names)
        plain.append(f"{stem} {len(plain) + 1}" if clashes else stem)
    return tuple(plain)


def choice_titles(program: ir.Program) -> dict[int, str]:
    """What is chosen at each choice, in the words of its source. Those that are alike have none."""
    titles = {}
    for point, here in enumerate(program.code):
        match here:
            case ir.Choose(name=name) if "#" not in name:
                titles[point] = f"choosing {name}"
            case ir.Choose(options=ir.Var(name)) if "#" not in name:
                titles[point] = f"choosing among {name}"
            case ir.Choose(options=ir.Op("[]" | "()", parts)) if len(parts) < 5:
                words = [
                    part.name.partition("#")[0]
                    if isinstance(part, ir.Var)
                    else part.value
                    if isinstance(part, ir.Const) and isinstance(part.value, str)
                    else literal(part.value)
                    if isinstance(part, ir.Const)
                    else "…"
                    for part in parts
                ]
                titles[point] = f"choosing {' or '.join(words)}"
    return titles


def listed_options(program: ir.Program) -> dict[int, str]:
    """The choices whose options are kept in a variable that nothing reads afterwards."""
    choices = (
        (point, here) for point, here in enumerate(program.code) if isinstance(here, ir.Choose)
    )
    return {
        point: here.options.name
        for point, here in choices
        if isinstance(here.options, ir.Var)
        and here.options.name in set(program.live[point]) - set(program.live[here.next])
    }


def with_causes(program: ir.Program) -> ir.Program | None:
    """The same game, whose choices also remember what their lists of options were made from."""
    code = list(program.code)
    for point, name in listed_options(program).items():
        made = [here.value for here in code if isinstance(here, ir.Assign) and here.name == name]
        causes = sorted(each for each in ir.free_names(*made) - {name} if "#" not in each)
        here = code[point]
        assert isinstance(here, ir.Choose)
        code[point] = replace(here, options=ir.Op("()", (here.options, *map(ir.Var, causes))))
    live = liveness.live_names(code, program.parameters, constant=True)
    return (
        replace(program, live=live) if live != program.live and live[0] == program.live[0] else None
    )


def reachable(machine: Machine, most: int) -> list[State] | None:
    states = [state for state, _ in islice(machine.breadth_first(), most + 1)]
    return states if len(states) <= most else None


def visits(
    machine: Machine, best: Callable[[State], Sequence[ir.Value]]
) -> dict[tuple[tuple[int, bool], State], float]:
    """About how often optimal play meets each choice. The heaviest flow is followed first."""
    met = defaultdict[tuple[tuple[int, bool], State], float](float)
    waiting = defaultdict[State, float](float)
    heap: list[tuple[float, int, State]] = []

    def onward(state: State) -> Iterator[tuple[State | None, float]]:
        node = machine.expand(state)
        if isinstance(node, Chance):
            yield from (
                (target, weight / node.total) for (_, target), weight in node.weights.items()
            )
        else:
            if node.options[1:]:
                met[(state[0], node.opponent), state] += mass
            yield node.edges[node.options.index(best(state)[0])][1], 1

    moves, mass, pushes = [(machine.start[1], 1.0)], 1.0, 0
    for _ in range(FOLLOWED):
        for target, chance in moves:
            if target:
                waiting[target] += mass * chance
                heapq.heappush(heap, (-waiting[target], pushes := pushes + 1, target))
        while heap and heap[0][2] not in waiting:
            heapq.heappop(heap)
        if not heap or pushes > 20 * FOLLOWED:
            break
        mass = waiting.pop(state := heapq.heappop(heap)[2])
        moves = list(onward(state))
    return met
