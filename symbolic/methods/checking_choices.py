"""Holding a formula about a choice against the machine, in the states that play really reaches."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice

import sympy
from sympy import Expr

from symbolic.core.budget import spend
from symbolic.core.ir import Value
from symbolic.engine.facts import Decision, Fact
from symbolic.engine.solved import Solved
from symbolic.engine.witnesses import NumberedPolicies
from symbolic.equations.system import symbols_of
from symbolic.equations.transitions import ROLL
from symbolic.equations.transitions import State as Location
from symbolic.equations.values import is_symbolic, lifted, lowered
from symbolic.methods.reference import Point, best_at, evaluate, state_at, stops_at
from symbolic.model.machine import Choice, Edge, Machine, State

MOST_STATES = 300
MOST_KINDS = 3
MOST_CHOICES = 40


def at_choices(
    fact: Fact, at: Decision, point: Point, machine: Machine, solved: Solved | None
) -> Iterator[bool]:
    """The fact must cover each choice that play meets, and be right at some totals of each kind."""
    reached = list(_choices(machine))
    if not all(_covers(fact, at, state, point) for state in reached):
        yield False
        return
    place = 1 + list(at.state.values()).index(at.total)

    def holding(state: State, total: Expr) -> State:
        return (*state[:place], lowered(total), *state[place + 1 :])

    samples = reached or [state_at(at, point)]  # The first choice may lie beyond the search.
    kinds = dict.fromkeys(holding(state, sympy.S.Zero) for state in samples)
    for kind in [each for each in kinds if not is_symbolic(each)][:MOST_KINDS]:
        here = _read(at, kind, point)
        least = max((evaluate(each, here) for each in at.least), default=sympy.S.Zero)
        if fact.quantity != "threshold":
            for total in (least, least + 1, least + 17):
                yield _solves(fact, at, holding(kind, total), point, machine)
        elif solved:
            threshold = evaluate(fact.everywhere, here)
            for total in (threshold + by for by in range(-2, 3) if threshold + by >= least):
                stops = stops_at(solved, at, holding(kind, total))
                yield from () if stops is None else (stops == bool(total >= threshold),)


def by_policies(
    fact: Fact, policies: NumberedPolicies, point: Point, machine: Machine, solved: Solved
) -> Iterator[bool]:
    """The option that the policy names must be among the solver's best, wherever play meets it."""
    number = fact.everywhere.xreplace(policies.reading)
    for state in islice(_choices(machine), MOST_CHOICES):
        for at in policies.options[0]:
            if (
                here := _placed(at, state, point)
            ) is None or not number.free_symbols <= here.keys():
                continue
            option = policies.options[int(evaluate(number, here)) - 1].get(at, ROLL)
            if option is not ROLL and (best := best_at(solved, state)) is not None:
                yield option in best


def _placed(at: Location, state: State, point: Point) -> Point | None:
    """The values of the symbols, if the state is one of the location's."""
    if at.point != state[0]:
        return None
    pairs = list(zip(at.values, state[1:], strict=True))
    here = {**point, **{x: lifted(y) for x, y in pairs if x in symbols_of(at)}}
    for claimed, found in pairs:
        if isinstance(claimed, Expr):
            claimed = lowered(claimed.xreplace(here))
        if not is_symbolic(claimed) and claimed != found:
            return None
    return here


def _covers(fact: Fact, at: Decision, state: State, point: Point) -> bool:
    here = _read(at, state, point)
    pairs = zip(state_at(at, here), state, strict=True)
    alike = all(is_symbolic(claimed) or claimed == found for claimed, found in pairs)
    return alike and all(condition.xreplace(here) for condition in (*fact.where, *at.offered))


def _choices(machine: Machine) -> Iterator[State]:
    """Those among the first states of the game."""
    waiting = [machine.start[1]] if machine.start[1] else []
    for state in waiting:
        node = machine.expand(state)
        edges = node.edges if isinstance(node, Choice) else node.weights
        spend("arithmetic", len(edges))
        if isinstance(node, Choice):
            yield state
        for _, target in edges:
            if target and len(waiting) < MOST_STATES and target not in waiting:
                waiting.append(target)


def _read(at: Decision, state: State, point: Point) -> Point:
    """The values of the symbols in this state."""
    pairs = zip(at.state.values(), state[1:], strict=True)
    return {**{symbol: lifted(x) for symbol, x in pairs if symbol in at.symbols}, **point}


def _solves(fact: Fact, at: Decision, start: State, point: Point, machine: Machine) -> bool:
    """Whether the formula satisfies the equation that defines its quantity."""

    def formula(state: State) -> Expr:
        return evaluate(fact.everywhere, _read(at, state, point))

    def choosing(state: State, option: Value, worth: Callable[[State], Expr]) -> Expr:
        def mean(edge: Edge) -> Expr:
            reward, target = edge
            if target is None:
                return sympy.S(reward)
            if isinstance(node := machine.expand(target), Choice):
                return reward + worth(target)
            return reward + sum(mean(e) * weight for e, weight in node.weights.items()) / node.total

        return mean(machine.follow(state, option))

    def stopping(state: State) -> Expr:
        return choosing(state, at.stop, formula)

    if fact.quantity == "random_value":
        return bool(2 * formula(start) == stopping(start) + choosing(start, at.go, formula))
    step = choosing(start, at.go, stopping)
    return bool(formula(start) == step - (stopping(start) if fact.quantity == "gain" else 0))
