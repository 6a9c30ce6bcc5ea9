"""The last resort: solve the game at many sizes, and guess the formula."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from symbolic.algebra.sequences import SPARE, Terms, guess
from symbolic.core import ir
from symbolic.core.errors import Declined, NoAnswer
from symbolic.engine.formula import MEAN, VARIANCE, Derivation, Formula, chain, payoff_symbol
from symbolic.engine.solved import Solved
from symbolic.equations.assumptions import Setting
from symbolic.methods.reference import solved_small
from symbolic.model import progress

METHOD = "The game was solved exactly at many sizes, and a formula was fitted to the values."
ATTEMPTS_AT = (16, 28, 48, 80, 140)
LATE_STARTS = (0, 2, 6)
SECONDS = 5


def derive_fit(setting: Setting) -> Derivation:
    if [symbol.is_integer for symbol in setting.witness] != [True]:
        raise Declined("a formula is only guessed in one whole-numbered parameter")
    choices = any(isinstance(here, ir.Choose) for here in setting.program.code)
    for games in _batches(setting):
        means = {
            size: game.value for size, game in games.items() if isinstance(game.value, Fraction)
        }
        if mean := _fitted("mean", means, setting):
            variance = None if choices else _fitted("variance", _variances(games), setting)
            return Derivation.of(setting, METHOD, [mean, variance] if variance else [mean])
    raise Declined("no formula fits the exact values")


def _batches(setting: Setting) -> Iterator[dict[int, Solved]]:
    """The exactly solved games of consecutive sizes, more each time, until the time is spent."""
    (name,) = setting.symbols
    games: dict[int, Solved] = {}
    deadline = time.process_time() + SECONDS
    for size in range(1, ATTEMPTS_AT[-1] + 1):
        progress.report("solving small sizes", size)
        game = solved_small(setting.program, {**setting.values, name: size})
        exact = game is not None and isinstance(game.value, Fraction)
        if game is not None and exact:
            games[size] = game
        if (not exact and (games or size > ATTEMPTS_AT[0])) or time.process_time() > deadline:
            break
        if size in ATTEMPTS_AT[:-1]:
            yield games
    yield games


def _variances(games: dict[int, Solved]) -> Terms:
    with suppress(NoAnswer):
        found = {size: game.variance() for size, game in games.items()}
        exact = {size: value for size, value in found.items() if isinstance(value, Fraction)}
        if len(exact) == len(found):
            return exact
    return {}


def _fitted(name: str, terms: Terms, setting: Setting) -> Formula | None:
    (n,) = setting.witness
    for skipped in LATE_STARTS:
        tail = dict(list(terms.items())[skipped:])
        if len(tail) > 2 * SPARE and (found := guess(tail, n)) is not None:
            sizes = f"{n} = {min(tail)}, …, {max(tail)}"
            left = (MEAN if name == "mean" else VARIANCE)(payoff_symbol(setting))
            lead = f"This formula matches the exact values at {sizes}. It has not been proved."
            working = chain(lead, left, (found, "a guess"))
            meaning = f"the {name}, fitted to the exact values at {sizes}"
            return Formula(name, found, (n >= min(tail),), meaning, (working,), guessed=True)
    return None
