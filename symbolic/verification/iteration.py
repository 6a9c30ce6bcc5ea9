"""A game's value and law in mpmath's floating point, by plain iteration over its states.

This shares the compiled game with the solvers and the kernel, and nothing else.
"""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any

from symbolic.algebra.ball_arithmetic import Undefined
from symbolic.core.errors import Declined
from symbolic.model.machine import Chance, Choice, Edge, Machine, State

FIRST_STATES = 256
MOST_EDGES = 600_000
"""Of all the sweeps over one game."""

SPARE_DIGITS = 12
"""Of the working precision, which the states left out may disturb."""

Real = Any


class FloatingGame:
    def __init__(self, machine: Machine, start: Edge, context: Any) -> None:
        self.machine, self.start, self.context = machine, start, context
        self.steps: dict[State, Chance | Choice] = {}
        self.work = 0
        self.tolerance = context.eps * 10**SPARE_DIGITS

    def real(self, number: int | Fraction) -> Real:
        return self.context.mpf(number.numerator) / number.denominator

    def step(self, state: State) -> Chance | Choice:
        if state not in self.steps:
            self.steps[state] = self.machine.expand(state)
        step = self.steps[state]
        self.work += len(_edges(step))
        if self.work > MOST_EDGES:
            raise Declined("the game has too many moves")
        return step

    @cached_property
    def value(self) -> Real:
        """From more and more of the nearest states, counting the others as 0, until it settles."""
        count, earlier = FIRST_STATES, None
        while True:
            states = self.nearest(count)
            value = self.iterate(states)
            if len(states) < count or (
                earlier and self.context.almosteq(value, earlier, self.tolerance)
            ):
                return value
            count, earlier = 2 * count, value

    def nearest(self, count: int) -> list[State]:
        states = [] if self.start[1] is None else [self.start[1]]
        seen = set(states)
        for state in states:
            for _, target in _edges(self.step(state)):
                if target is not None and target not in seen and len(states) < count:
                    seen.add(target)
                    states.append(target)
        return states

    def iterate(self, states: list[State]) -> Real:
        """Bellman's equation: once from the end back, or with cycles until no value moves."""
        values: dict[State | None, Real] = defaultdict(self.context.mpf)
        inside = set(states)
        later = {s: [t for _, t in _edges(self.steps[s]) if t in inside] for s in states}
        try:
            order, cyclic = list(TopologicalSorter(later).static_order()), False
        except CycleError:
            order, cyclic = states[::-1], True
        moved = True
        while moved:
            moved = False
            for state in order:
                new = self.backed_up(self.step(state), values)
                moved |= cyclic and not self.context.almosteq(new, values[state])
                values[state] = new
        return self.real(self.start[0]) + values[self.start[1]]

    def backed_up(self, step: Chance | Choice, values: dict[State | None, Real]) -> Real:
        if isinstance(step, Chance):
            earned = sum(weight * reward for (reward, _), weight in step.weights.items())
            later = ((weight, values[target]) for (_, target), weight in step.weights.items())
            return (self.real(earned) + self.context.fdot(later)) / step.total
        best = max if (self.machine.program.goal == "max") != step.opponent else min
        return best(self.real(reward) + values[target] for reward, target in step.edges)

    @cached_property
    def law(self) -> dict[Fraction, Real]:
        """By pushing the chances forwards until next to nothing is left in play."""
        ended: dict[Fraction, Real] = defaultdict(self.context.mpf)
        playing = {self.start: self.context.one}
        while self.context.fsum(playing.values()) > self.context.eps**2:
            following: dict[Edge, Real] = defaultdict(self.context.mpf)
            for (earned, state), chance in playing.items():
                if state is None:
                    ended[Fraction(earned)] += chance
                    continue
                step = self.step(state)
                if isinstance(step, Choice):
                    raise Undefined
                for (reward, target), weight in step.weights.items():
                    following[earned + reward, target] += chance * weight / step.total
            playing = following
        return ended

    @cached_property
    def variance(self) -> Real:
        law = [(self.real(payoff), chance) for payoff, chance in self.law.items()]
        mean = self.context.fdot(law)
        return self.context.fsum((payoff - mean) ** 2 * chance for payoff, chance in law)


def _edges(step: Chance | Choice) -> Any:
    return step.weights if isinstance(step, Chance) else step.edges
