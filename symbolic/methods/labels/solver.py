"""Solve a game on its orbits."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

from symbolic.core import ir
from symbolic.core.errors import Declined
from symbolic.core.ir import Value
from symbolic.engine.solved import Strategy
from symbolic.methods.finite.graph import Graph
from symbolic.methods.finite.solver import FiniteSolved, doubt, solve_finite
from symbolic.methods.labels.orbits import Orbits, is_unordered, renamed
from symbolic.methods.situations import choice_titles
from symbolic.methods.strategy_rules import list_decisions
from symbolic.methods.transform.change_of_variables import Rewriting, Translated
from symbolic.methods.transform.gathered_rolls import with_rolls_gathered
from symbolic.model.fast_machine import QuickMachine
from symbolic.model.machine import Choice, Machine, State

SAMPLE = 300
LEAST_GAIN = 1.5
"""Finding a state's orbit takes time, so the first states must fall into fewer by this factor."""


def orbits_of(machine: Machine) -> Orbits:
    program = machine.program
    if not program.has_choices:
        machine = QuickMachine(with_rolls_gathered(machine), machine.values)
    if machine.start[1] is None:
        raise Declined("the game is over at once")
    orbits = Orbits(machine, machine.start)
    if not (orbits.groups or _unordered(orbits)):
        raise Declined("every value is read as a number, and every list in its order")
    states = [state for state, _ in islice(machine.breadth_first(), SAMPLE)]
    if len(states) < LEAST_GAIN * len(set(map(orbits.representative, states))):
        raise Declined("few states differ only by a renaming")
    return orbits


def _unordered(orbits: Orbits) -> list[str]:
    """The variables that hold lists, at a roll or a choice, whose order is never read."""
    program, sort_of = orbits.machine.program, orbits.inference.variable
    waits = (p for p, here in enumerate(program.code) if isinstance(here, ir.Draw | ir.Choose))
    sorts = {name: sort_of(name) for point in waits for name in program.live[point]}
    return [n for n, s in sorts.items() if s.has("list") and is_unordered(s) and not s.shifts]


class SymmetricSolved(Translated):
    solved: FiniteSolved
    is_reduced = True

    def __init__(self, orbits: Orbits, graph: Graph, digits: int | None) -> None:
        machine = orbits.machine
        solved = FiniteSolved(graph, digits)
        super().__init__(solved, Rewriting(machine, machine, {}))
        self.orbits, self.digits, self.reasons = orbits, digits, []
        groups = [group for each in orbits.groups.values() for group in each]
        if groups:
            count = sum(map(len, groups))
            self.reasons.append(f"a renaming of {count} labels that are only told apart")
        if names := list(dict.fromkeys(name.partition("#")[0] for name in _unordered(orbits))):
            self.reasons.append("the order of " + " and ".join(f"`{name}`" for name in names))
        self.method += (
            f" By symmetry, states are one if they differ by {' or '.join(self.reasons)}."
        )

    def strategy(self) -> Strategy | None:
        """A rule that fits the listed states need not fit their renamings, so there is none."""
        decisions = self.solved.decisions()
        if not decisions:
            return None
        titles = choice_titles(self.orbits.machine.program)
        found = list_decisions(decisions, titles, self.solved.can_stall)
        remark = f"a state is listed once for all that differ by {' or '.join(self.reasons)}"
        return replace(found, rules=(*found.rules, remark, *doubt(len(self.solved.table.unsure))))

    def best(self, state: State) -> tuple[Value, ...]:
        """Where labels are nested, an orbit may have several states, not all in the table."""
        orbits, here = self.orbits, self.orbits.machine.program.code[state[0]]
        assert isinstance(here, ir.Choose)
        standing, solved = orbits.representative(state), self.solved
        if standing not in solved.graph.numbers:
            orbits = Orbits(orbits.machine, (0, state))
            standing = orbits.representative(state)
            solved = solve_finite(orbits, orbits.machine.program.goal, self.digits)
        sort, renaming = orbits.inference.variable(here.name), orbits.renaming(state)
        offered = orbits.machine.expand(state)
        assert isinstance(offered, Choice)
        own = {renamed(option, sort, renaming): option for option in offered.options}
        return tuple(own[option] for option in solved.best(standing))
