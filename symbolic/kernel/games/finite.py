"""Rules that check a table of values against the states that the kernel itself explores."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from symbolic.core.budget import spend
from symbolic.core.limits import METER
from symbolic.kernel.games.bellman import Means, Region
from symbolic.kernel.games.plays import Play
from symbolic.kernel.terms import Term, equal, implies, term
from symbolic.kernel.theorem import require, rule
from symbolic.model.machine import Chance, Choice, Edge, Machine, State

Number = int | Fraction
Table = tuple[tuple[Number, int, int], ...]
Exits = tuple[tuple[int, tuple[Number, ...], Number], ...]
"""Heads of loops at which a table stops: the point, the values of its variables, and its worth."""

Graph = Mapping[State, Chance | Choice]


class Row(NamedTuple):
    """What a table says of one state."""

    value: Number
    level: int
    """Falls with some chance on every move, but those that keep it and do not help the player."""
    rank: int
    """Falls with some chance on every move of some optimal strategy."""


@rule
def finite_game(game: Term, table: Table) -> Term:
    """A table that solves Bellman's equation, and is attained, gives the value."""
    play = Play.of(game, "value")
    return equal(game, _checked_value(play, machine_of(play), table, {}))


@rule
def finite_with_tail(
    game: Term, table: Table, exits: Exits, means: Means, ceilings: tuple[Term, ...], floor: Term
) -> Term:
    """The same, where the table stops at states whose values formulas give."""
    play = Play.of(game, "value")
    region, machine = Region(play, means), machine_of(play)
    obligations = region.attainment()
    if region.has_choices:
        obligations += region.upper_bound(region.means, ceilings, floor)
    known: dict[State, Number] = {}
    for point, numbers, worth in exits:
        require(point != 0, "the beginning of the game is not the head of a loop")
        values = tuple(map(term, numbers))
        inside = region.at(region.invariants, point, values)
        obligations.append(inside & equal(region.at(region.means, point, values), worth))
        reward, state = machine.enter(point, tuple(map(as_held, numbers)))
        spend("proof", METER.used)
        if state is not None:
            known[state] = worth - reward
    return implies(*obligations, equal(game, _checked_value(play, machine, table, known)))


def machine_of(play: Play) -> Machine:
    require(play.start == 0, "a table starts at the beginning of the game")
    values = dict(play.program.defaults)
    for name, argument in play.arguments.items():
        require(argument.op == "number", "a table needs a number for `{}`", name)
        values[name] = as_held(argument.data)
    return Machine(play.program, values)


def as_held(number: Number) -> Number:
    """A number as a game holds it: a whole one is an `int`."""
    return number if number.denominator > 1 else int(number)


def edges_of(step: Chance | Choice) -> Collection[Edge]:
    return step.weights if isinstance(step, Chance) else step.edges


def explore(machine: Machine, most: int, known: Collection[State] = ()) -> Graph | None:
    """Every state that any play reaches before a known one, breadth first. None if too many."""
    graph: dict[State, Chance | Choice] = {}
    seen = {None, *known}
    queue = [state for state in [machine.start[1]] if state is not None and state not in seen]
    seen.update(queue)
    for state in queue:
        if len(queue) > most:
            return None
        graph[state] = machine.expand(state)
        spend("proof", 10 + len(edges_of(graph[state])) * (1 + METER.used))
        for _, target in edges_of(graph[state]):
            if target is not None and target not in seen:
                seen.add(target)
                queue.append(target)
    return graph


def _checked_value(
    play: Play, machine: Machine, table: Table, known: Mapping[State, Number]
) -> Number:
    graph = explore(machine, len(table), known) or {}
    reward, start = machine.start
    complete = len(graph) == len(table) and (start is None or start in graph or start in known)
    require(complete, "the table does not have one row for each state")
    require(all(level >= 0 and rank >= 0 for _, level, rank in table), "a rank is negative")
    rows: dict[State | None, Row] = {None: Row(0, -1, -1)}
    rows.update((state, Row(worth, -1, -1)) for state, worth in known.items())
    rows.update(zip(graph, map(Row._make, table), strict=True))
    duel = any(isinstance(step, Choice) and step.opponent for step in graph.values())
    require(not (duel and known), "a game with an opponent must be finite")
    for state, step in graph.items():
        fault = _fault(rows[state], step, rows, play.sign, duel)
        require(fault is None, "{} at {}", fault, fault and machine.describe(state))
    return reward + rows[start].value


def _fault(
    here: Row, step: Chance | Choice, rows: Mapping[State | None, Row], sign: int, duel: bool
) -> str | None:
    """What is wrong with the row of one state, if anything."""
    outcomes = [(reward, rows[target]) for reward, target in edges_of(step)]
    spend("proof", len(outcomes) * (1 + (here.value.denominator.bit_length() >> 9) ** 2))
    worths = [reward + row.value for reward, row in outcomes]
    if isinstance(step, Chance):
        weighted = zip(step.weights.values(), worths, strict=True)
        solved = sum(weight * worth for weight, worth in weighted) == here.value * step.total
        taken, moves = [row for _, row in outcomes], [outcomes]
    else:
        solved = here.value == (max if (sign == 1) != step.opponent else min)(worths)
        taken = [row for (_, row), w in zip(outcomes, worths, strict=True) if w == here.value]
        moves = [[outcome] for outcome in outcomes]
    if not solved:
        return "Bellman's equation fails"
    if all(row.rank >= here.rank for row in taken):
        return "optimal play is not shown to end the game"
    level = [move for move in moves if all(row.level >= here.level for _, row in move)]
    if duel and level:
        return "a game with an opponent is not shown to end whatever both do"
    if not all(_idle(move, here.level, sign) for move in level):
        return "the player may be able to stay for ever on a cycle with a step that helps"
    return None


def _idle(move: Sequence[tuple[Number, Row]], level: int, sign: int) -> bool:
    return all(row.level == level and sign * reward <= 0 for reward, row in move)
