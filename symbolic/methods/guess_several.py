"""A guessed formula in several whole-numbered parameters: a quotient of polynomials.

A game often changes its nature where one parameter passes another. So the formula is fitted, and
claimed, only where they stand in the same order as the values that were given.
"""

from __future__ import annotations

from fractions import Fraction
from itertools import combinations, product

import sympy

from symbolic.algebra.polyhedra import Region
from symbolic.algebra.sequences import rational
from symbolic.core.budget import attempting
from symbolic.core.errors import Declined
from symbolic.engine import allowances
from symbolic.engine.facts import Answer, Fact
from symbolic.engine.working import MEAN, chain
from symbolic.equations.assumptions import Setting, as_conditions
from symbolic.methods.reference import solved_small
from symbolic.model.constants import constants, whole_marks

METHOD = "The game was solved exactly on a grid of sizes, and a formula was fitted to the values."
WIDEST = {2: 12, 3: 9}
"""The largest size on the grid, by the number of symbols."""
MOST_BITS = 48


def fit_in_several(setting: Setting) -> Answer:
    symbols, given = list(setting.witness), tuple(map(int, setting.witness.values()))
    if (widest := WIDEST.get(len(symbols))) is None:
        raise Declined(f"a formula is guessed in at most {max(WIDEST)} parameters")
    blank = {**setting.values, **dict.fromkeys(setting.symbols, 0)}
    marks = whole_marks(constants(setting.program, blank, symbols[0].name))
    if max(marks, default=0) + 2 > widest:
        raise Declined(f"the rules hold {max(marks)}, which a grid of small sizes does not pass")
    region = Region()
    for symbol in symbols:
        region = region.at_least(symbol, sympy.S.One)
    for low, high in combinations(sorted(symbols, key=setting.witness.__getitem__), 2):
        region = region.at_least(high, low + int(setting.witness[low] != setting.witness[high]))
    values = {}
    with attempting(allowances.GUESS):
        for at in dict.fromkeys([given, *product(range(1, widest + 1), repeat=len(symbols))]):
            if at == given or region.holds(dict(zip(symbols, map(sympy.S, at), strict=True))):
                sizes = {symbol.name: size for symbol, size in zip(symbols, at, strict=True)}
                game = solved_small(setting.program, {**setting.values, **sizes})
                if game is None or not isinstance(game.value, Fraction):
                    raise Declined("the game has no exact value at one of the small sizes")
                if game.value.denominator.bit_length() > MOST_BITS:
                    raise Declined("the exact values are too long to be those of a short formula")
                values[at] = game.value
        if (found := rational(values, symbols)) is None:
            raise Declined("no formula fits the exact values")
    sizes_tried = f"{len(values)} sizes, with each parameter up to {widest}"
    lead = f"This formula matches the exact values at {sizes_tried}. It has not been proved."
    working = chain(lead, MEAN(setting.payoff), (found, "a guess"))
    meaning = f"the mean, fitted to the exact values at {sizes_tried}"
    fact = Fact("mean", found, as_conditions(region.pruned()), meaning, (working,), guessed=True)
    return Answer.of(setting, METHOD, [fact])
