"""The brute-force twin: value iteration in floats, with play cut off where it is very unlikely.

It shares the compiler with the solver for infinite games, and nothing else.
"""

from collections import defaultdict

import numpy as np

from symbolic.model.machine import Chance, Machine


class FarCap:
    """States in which a number passes `cap`, or beyond `depth` steps, pay nothing more."""

    def __init__(self, program, values, cap, depth=10**9):
        self.machine = Machine(program, values)
        self.opening, first = self.machine.start
        self.states, self.number, self.steps = [None, first], {None: 0, first: 1}, {}
        depths = {first: 0}
        for state in self.states:
            if state and depths[state] < depth and not passes(state, cap):
                self.steps[state] = step = self.machine.expand(state)
                for _, after in step.weights if isinstance(step, Chance) else step.edges:
                    if after not in self.number:
                        self.number[after], depths[after] = len(self.states), depths[state] + 1
                        self.states.append(after)
        self.sense = 1 if program.goal == "max" else -1
        self.worth = self.iterate()
        self.value = self.opening + self.worth[1]

    def iterate(self):
        owners, senses, edges = [], np.ones(len(self.states)), []
        for state, step in self.steps.items():
            if isinstance(step, Chance):
                options = [[(w / step.total, e) for e, w in step.weights.items()]]
            else:
                options = [[(1, edge)] for edge in step.edges]
                senses[self.number[state]] = -self.sense if step.opponent else self.sense
            for option in options:
                edges += [(len(owners), p, float(r), self.number[to]) for p, (r, to) in option]
                owners.append(self.number[state])
        option, chance, reward, target = map(np.array, zip(*edges, strict=True))
        owners = np.array(owners)
        choosers, starts = np.unique(owners, return_index=True)
        worth = np.zeros(len(self.states))
        for _ in range(20_000):
            offered = np.bincount(option, chance * (reward + worth[target])) * senses[owners]
            before, worth = worth, np.zeros(len(self.states))
            worth[choosers] = np.maximum.reduceat(offered, starts) * senses[choosers]
            if np.allclose(before, worth, rtol=1e-14, atol=1e-14):
                return worth
        raise AssertionError("value iteration did not settle")

    def best(self, state):
        step, here = self.steps[state], self.worth[self.number[state]]
        return {
            option
            for option, (reward, to) in zip(step.options, step.edges, strict=True)
            if abs(reward + self.worth[self.number[to]] - here) < 1e-9 * (1 + abs(here))
        }

    def law(self, pick):
        """The chance of each payoff, when `pick(state)` is the option taken."""
        found, moving = defaultdict(float), {self.machine.start: 1.0}
        while moving:
            moved = defaultdict(float)
            for (earned, state), mass in moving.items():
                if state is None:
                    found[earned] += mass
                elif mass > 1e-18 and state in self.steps:
                    for (reward, after), chance in self.chances(state, pick):
                        moved[earned + reward, after] += mass * chance
            moving = moved
        return found

    def chances(self, state, pick):
        step = self.steps[state]
        if isinstance(step, Chance):
            return [(edge, weight / step.total) for edge, weight in step.weights.items()]
        return [(step.edges[step.options.index(pick(state))], 1)]


def passes(state, cap):
    return any(hasattr(value, "denominator") and abs(value) > cap for value in state[1:])
