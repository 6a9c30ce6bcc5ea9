"""A loop that takes one number from a list in each round, and may put others on it.

If nothing else is kept, and a round never looks at the rest of the list, then each number earns on
its own. The mean from a list is the sum of the means from its numbers, so the flow has one location
for a number, and an edge for each number that a round adds.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import sympy

from symbolic.algebra.polyhedra import Region
from symbolic.core import ir
from symbolic.core.errors import Declined
from symbolic.equations.assumptions import Setting
from symbolic.equations.domain import SymbolicDomain
from symbolic.equations.flow import Flow
from symbolic.equations.loops import flow_of
from symbolic.equations.system import START, Equations
from symbolic.equations.transitions import ROLL, State, Transition, options_at
from symbolic.equations.values import is_number, lifted, listed

ITEM = sympy.Symbol("item#now", integer=True)
_NONE = "the game does not work through a list of numbers"


def work_lists(setting: Setting) -> Iterator[Flow]:
    program, setting = setting.program, setting.fork()
    heads = ir.loop_heads(program)
    if len(heads) != 1 or program.has_choices or len(program.live[min(heads)]) != 1:
        raise Declined(_NONE)
    (head,), (name,) = heads, program.live[min(heads)]
    taken = _after_taking(program, head, name)
    domain = SymbolicDomain(program, frozenset(heads), False, False, Region())
    entries = options_at(START, domain, setting)[ROLL]
    lists = [move.target.values[0] for move in entries if move.target]
    if not lists or not isinstance(lists[0], tuple):
        raise Declined(_NONE)
    empty, place = type(lists[0])(), State(head, (ITEM,))
    state = State(taken, tuple(empty if x == name else ITEM for x in program.live[taken]))
    rounds, ends = (options_at(at, domain, setting)[ROLL] for at in (state, State(head, (empty,))))
    last = ends[0]
    is_sure = len(ends) == 1 and last.chance == 1 and not (last.target or last.fails or last.faces)
    if not (is_sure and all(move.target or move.fails for move in rounds)):
        raise Declined("the game may end before the list is empty, or go on after it")
    entries = tuple(replace(x, reward=x.reward + last.reward * bool(x.target)) for x in entries)
    rows = {at: {ROLL: tuple(_apart(x, place))} for at, x in ((START, entries), (place, rounds))}
    yield flow_of(Equations(setting, domain.cuts, rows))


def _apart(moves: Sequence[Transition], place: State) -> Iterator[Transition]:
    for move in moves:
        yield replace(move, target=None)
        for item in listed(move.target.values[0]) if move.target else ():
            if not (is_number(item) and lifted(item).is_integer):
                raise Declined(_NONE)
            yield replace(move, reward=sympy.S.Zero, target=place, update={ITEM: lifted(item)})


def _after_taking(program: ir.Program, head: int, name: str) -> int:
    """The point at which a round has taken its number. From there on the list only grows."""
    code, row = program.code, ir.Var(name)
    length, zero = ir.Op("len", (row,)), ir.Const(0)
    tests = (row, length, ir.Op(">", (length, zero)), ir.Op("!=", (length, zero)))
    marker = code[head]
    test = code[marker.next] if isinstance(marker, ir.Assign) and marker.name != name else marker
    if not (isinstance(test, ir.Branch) and test.test in tests):
        raise Declined(_NONE)
    reads = code[test.next]
    drops = code[reads.next] if isinstance(reads, ir.Assign) else reads
    ends = [
        (ir.Op("index", (row, x)), ir.Op("delete_item", (row, x))) for x in (zero, ir.Const(-1))
    ]
    if not (isinstance(reads, ir.Assign) and isinstance(drops, ir.Assign) and drops.name == name):
        raise Declined(_NONE)
    if (reads.value, drops.value) not in ends:
        raise Declined(_NONE)
    waiting = [drops.next]
    for point in waiting:
        here = code[point]
        if point != head:
            if not _only_adds(here, row):
                raise Declined("a round looks at the rest of the list")
            waiting += [later for later in ir.successors(here) if later not in waiting]
    return drops.next


def _only_adds(here: ir.Instruction, row: ir.Var) -> bool:
    if getattr(here, "name", None) != row.name:
        return row.name not in ir.free_names(*ir.operands(here))
    match here:
        case ir.Assign(value=ir.Op(".append" | ".extend" | "+", (first, second))):
            return row in (first, second) and row.name not in ir.free_names(
                second if first == row else first
            )
    return False
