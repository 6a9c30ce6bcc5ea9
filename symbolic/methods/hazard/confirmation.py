"""Hold a recognised counter against the first rounds of the game, played as written."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product

import sympy
from sympy import Expr, Symbol

from symbolic.core.budget import attempting
from symbolic.core.errors import BadInput, Declined, InternalError, LimitReached
from symbolic.core.ir import Draw, Program, Value, loop_heads
from symbolic.core.limits import limits, using
from symbolic.engine.witnesses import Survival
from symbolic.equations.values import lowered
from symbolic.methods.hazard.counter import recognise_counter
from symbolic.methods.reference import evaluate, played
from symbolic.model.constants import constants, whole_marks
from symbolic.model.machine import Machine

ROUNDS = 6
LEAST_ROUNDS = 2
SLACK = 2
"""A round before the loop, and a last one that only pays, shift the count by up to this."""
MOST_FACES = 2000
WORK = 50_000
SMALL_SIZES = (7, 8, 12, 3, 24, 60)
MOST_POINTS = 200
Point = Mapping[Symbol, Expr]
Masses = Mapping[Fraction, Fraction]


def confirmed_counter(
    program: Program, values: Mapping[str, Value], symbols: Iterable[str] = ()
) -> Survival | None:
    """The game as a counter, if it is one. Raises `InternalError` if playing it shows otherwise.

    It is played at these values or, if their dice are too large, at small ones in the same range.
    """
    counter = recognise_counter(program, values, symbols)
    if counter is None or _is_confirmed_at(counter, counter.setting.witness):
        return counter
    large = [name for name, v in values.items() if type(v) is int and v > max(SMALL_SIZES[:3])]
    general: Survival | None = counter
    if not set(large) <= set(symbols):
        general = recognise_counter(program, values, dict.fromkeys((*symbols, *large)))
    if general is not None:
        for point in islice(_small_points(general), 2):
            if _is_confirmed_at(general, point, given=False):
                break
    return counter


def _small_points(counter: Survival) -> Iterator[Point]:
    """Those that meet the conditions, which may ask for a size past a constant in the rules."""
    setting = counter.setting
    choices, conditions = [], setting.conditions
    for name, symbol in setting.symbols.items():
        marks = whole_marks(constants(setting.program, setting.values, name))
        sizes = (*SMALL_SIZES, *(m + step for m in marks if m < MOST_FACES for step in (2, 3)))
        choices.append(map(sympy.S, sizes) if symbol.is_integer else [setting.witness[symbol]])
    for row in islice(product(*choices), MOST_POINTS):
        point = dict(zip(setting.witness, row, strict=True))
        if all(condition.xreplace(point) for condition in conditions):
            yield point


def _is_confirmed_at(counter: Survival, point: Point, given: bool = True) -> bool:
    """Whether enough rounds could be played. A fault at the `given` values is the game's own."""
    program = counter.setting.program
    values = counter.setting.values | {s.name: lowered(value) for s, value in point.items()}
    draws = max(1, sum(isinstance(here, Draw) for here in program.code))
    try:
        rolls, ended, playing = _first_rolls(program, values, draws * (ROUNDS + SLACK))
    except BadInput as fault:
        if given:
            raise
        raise InternalError(
            f"`{program.name}` is read as a counter, but is faulty: {fault}"
        ) from fault
    if not rolls:
        return False
    complete = max(0, rolls // draws - SLACK) if len(loop_heads(program)) == 1 else 0
    rounds = list(islice(_rounds(counter, point), 2 * (rolls + SLACK)))
    least, most = _law(rounds[:complete]), _law(rounds)
    # A round that may go either way takes a roll, so play cannot have passed more of those.
    outlasts_play = sum(chance > 0 for _, chance in rounds) >= rolls + SLACK
    later = 0 if outlasts_play else 1 - sum(most.values())
    for payoff in {*ended, *most}:
        mass = ended.get(payoff, 0)
        if not max(least[payoff], most[payoff] - playing) <= mass <= most[payoff] + later:
            cause = f"`{program.name}` is read as a counter with another chance of paying {payoff}"
            raise InternalError(
                cause + "".join(f", {name} = {values[name]}" for name in map(str, point))
            )
    return not playing or rolls >= draws * (LEAST_ROUNDS + SLACK)


def _first_rolls(
    program: Program, values: Mapping[str, Value], most: int
) -> tuple[int, Masses, Fraction]:
    """How many rolls could be played, the law of the games ended by then, and the mass in play."""
    found: tuple[int, Masses, Fraction] = (0, {}, Fraction(1))
    few_faces = replace(limits(), items=min(MOST_FACES, limits().items))
    with suppress(Declined, LimitReached), using(few_faces), attempting(WORK):
        for ended, playing in islice(played(Machine(program, values)), most):
            found = (found[0] + 1, dict(ended), playing)
    return found


def _rounds(counter: Survival, point: Point) -> Iterator[tuple[Fraction, Fraction]]:
    """The payoff of each round in turn, with the chance that the game ends there."""
    last = None if counter.last is None else evaluate(sympy.S(counter.last), point)
    survival, k = Fraction(1), 1
    while survival:
        here = {**point, counter.round: sympy.S(k)}
        chance, payoff = (1, counter.last_payoff) if k == last else (counter.hazard, counter.payoff)
        ending = survival * lowered(evaluate(sympy.S(chance), here))
        yield Fraction(lowered(evaluate(sympy.S(payoff), here)) if ending else 0), ending
        survival, k = survival - ending, k + 1


def _law(rounds: Iterable[tuple[Fraction, Fraction]]) -> defaultdict[Fraction, Fraction]:
    law: defaultdict[Fraction, Fraction] = defaultdict(Fraction)
    for payoff, chance in rounds:
        law[payoff] += chance
    return law
