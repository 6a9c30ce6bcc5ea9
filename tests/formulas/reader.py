"""A reader of `derive --json` who has only plain sympy, and brute force to compare with."""

from fractions import Fraction
from functools import cache

import sympy

from symbolic import Game, derive
from symbolic.model.machine import Machine


@cache
def derived(source, *symbols):
    return derive(source, *symbols, prove=False).json()


@cache
def _parsed(text, names):
    return sympy.sympify(text, locals={name: sympy.Symbol(name) for name in names})


def read(entry, text=None):
    return _parsed(text or entry["exact"], tuple(entry["symbols"]))


def _substituted(expr, numbers):
    return expr.subs({sympy.Symbol(name): sympy.S(value) for name, value in numbers.items()})


def value(entry, **numbers):
    return _substituted(read(entry), numbers).doit()


def applies(entry, **numbers):
    return all(_substituted(read(entry, text), numbers) for text in entry["conditions"])


def same(found, expected):
    """Exactly if the reader got a rational, and to 30 digits if special functions are left."""
    if found.is_Rational:
        return found == sympy.S(expected)
    return abs(sympy.N(found, 45, maxn=600) - sympy.S(expected)) < sympy.S(10) ** -30


def brute_law(source, numbers, rolls=60):
    """The chance of each payoff reached within so many rolls, and the mass that is left."""
    game = Game.from_source(source)
    machine = Machine(game.compile(), game.bind(numbers))
    law, playing = {}, {machine.start: Fraction(1)}
    for _ in range(rolls):
        now, playing = playing, {}
        for (held, state), mass in now.items():
            if state is None:
                law[held] = law.get(held, 0) + mass
                continue
            total, weights = machine.expand(state)
            for (reward, target), weight in weights.items():
                edge = held + reward, target
                playing[edge] = playing.get(edge, 0) + mass * weight / total
    return law, sum(playing.values())
