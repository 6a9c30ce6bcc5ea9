"""Two ways to the value of a game without cycles: plain Python, and the compiled game."""

import itertools
from fractions import Fraction
from functools import cache

from symbolic.model.machine import Chance, Machine
from symbolic.reading.game import Game


class Fork(Exception):
    """Play has reached a roll or a choice that the replayed history does not cover."""


def brute_force(source, **parameters):
    """Run the source as Python once for every history, every die of a pool by itself."""
    history = iter(())

    def event(kind, outcomes):
        for outcome in history:
            return outcome
        raise Fork(kind, list(outcomes))

    def faces(die):
        if isinstance(die, dict):
            return [face for face, weight in die.items() for _ in range(weight)]
        return range(1, die + 1) if isinstance(die, int) else die

    def flip(p):
        p = Fraction(p).limit_denominator(1000)
        return event("mean", (i < p.numerator for i in range(p.denominator)))

    def pool(count, die):
        return event("mean", (tuple(sorted(r)) for r in itertools.product(die, repeat=count)))

    names = {
        "game": lambda rules=None, goal="max": games.append((rules, goal)) if rules else mark(goal),
        "d": faces,
        "roll": lambda die: event("mean", die),
        "pool": pool,
        "flip": flip,
        "choose": lambda options, opponent=False: event(bool(opponent), options),
    }
    games = []

    def mark(goal):
        return lambda rules: games.append((rules, goal))

    exec(source, names)
    rules, goal = games[0]

    def value(so_far):
        nonlocal history
        history = iter(so_far)
        try:
            return Fraction(rules(**parameters)).limit_denominator(10**6)
        except Fork as fork:
            kind, outcomes = fork.args
        values = [value((*so_far, outcome)) for outcome in outcomes]
        if kind == "mean":
            return sum(values) / len(values)
        return max(values) if (goal == "max") != kind else min(values)

    return value(())


def compiled_value(source, policy=None, **parameters):
    game = Game.from_source(source)
    machine = Machine(game.compile(policy), game.bind(parameters))

    def edge(reward, state):
        return Fraction(reward) + (0 if state is None else value(state))

    @cache
    def value(state):
        node = machine.expand(state)
        if isinstance(node, Chance):
            return sum(w * edge(*e) for e, w in node.weights.items()) / node.total
        values = [edge(*e) for e in node.edges]
        return max(values) if (game.goal == "max") != node.opponent else min(values)

    return edge(*machine.start)


def source(body, head="", parameters=""):
    """A game file around these lines."""
    lines = "".join(f"    {line}\n" for line in body.strip("\n").split("\n"))
    return f"{head}\n@game\ndef g({parameters}):\n{lines}"
