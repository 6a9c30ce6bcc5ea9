"""Finding the closed forms of a game: each method in turn, by the game's structure."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction

from symbolic.core.budget import attempting
from symbolic.core.errors import Declined, NoAnswer
from symbolic.core.ir import Program, Value
from symbolic.engine import allowances
from symbolic.engine.formula import Derivation
from symbolic.equations.assumptions import Setting
from symbolic.methods.checking import checked
from symbolic.methods.guess import derive_fit
from symbolic.methods.hazard.counter import Endless, counter_of
from symbolic.methods.hazard.law import counter_law
from symbolic.methods.hazard.mode import counter_mode
from symbolic.methods.hazard.moments import counter_moments
from symbolic.methods.horizon import derive_horizon
from symbolic.methods.ladder import derive_ladder
from symbolic.methods.luck_formulas import derive_luck
from symbolic.methods.markov import derive_markov
from symbolic.methods.walk import derive_walk
from symbolic.model import progress
from symbolic.model.machine import Machine

Method = Callable[[Setting], Derivation]
MOST_ROUNDS = 3000
SMALL = 4


def derive_formulas(
    program: Program, values: Mapping[str, Value], symbols: Iterable[str] = ()
) -> Derivation:
    """The formulas of the first method that applies, checked against the exact solver."""
    symbols = tuple(dict.fromkeys(symbols))
    _try_first_round(program, values)
    reasons: dict[str, Declined] = {}
    for kind, method in METHODS if symbols else METHODS[:2]:
        progress.report("looking for formulas", len(reasons), len(METHODS))
        try:
            with attempting(allowances.METHOD):
                found = _general(method, program, values, symbols)
            return checked(found)
        except Endless as reason:
            cure = "Give the loop a last round, or a chance of stopping that falls more slowly."
            raise NoAnswer(f"the game may go on for ever: {reason}", cure) from None
        except Declined as reason:
            reasons[kind] = reason
    tried = "; ".join(f"as {kind}, {reason}" for kind, reason in reasons.items())
    raise NoAnswer(
        f"no closed form was found{' in ' * bool(symbols)}{', '.join(symbols)} ({tried})",
        "Leave fewer parameters symbolic, or use `solve` for one size at a time.",
    )


def _try_first_round(program: Program, values: Mapping[str, Value]) -> None:
    """A game that is faulty from the start gets the language's own message, with its line."""
    with suppress(NoAnswer):
        machine = Machine(program, values)
        if machine.start[1] is not None:
            machine.expand(machine.start[1])


def _counter(setting: Setting) -> Derivation:
    if (found := counter_of(setting)) is None:
        raise Declined("the chance of stopping is not one rational function of the round")
    counter = found.simplest()
    if counter.last is not None and counter.last.is_number and counter.last > MOST_ROUNDS:
        raise Declined("there are too many rounds to write out: leave their number symbolic")
    formulas = counter_law(counter)
    with suppress(Declined):
        formulas += counter_mode(counter)
    formulas += counter_moments(counter)
    if not formulas:
        raise Declined("the payoff is too intricate a function of the round")
    method = f"Round {counter.round} ends the game with chance {counter.chance}."
    return Derivation.of(setting, method, formulas, found)


METHODS: tuple[tuple[str, Method], ...] = (
    ("a push-your-luck game", derive_luck),
    ("a counter game", _counter),
    ("a ladder", derive_ladder),
    ("a walk", derive_walk),
    ("a fixed number of rounds", derive_horizon),
    ("a Markov chain", derive_markov),
    ("a guess", derive_fit),
)


def _general(
    method: Method, program: Program, values: Mapping[str, Value], symbols: tuple[str, ...]
) -> Derivation:
    """A derivation that holds for more than a sliver of the parameters' values."""
    for last_try, witness in _witnesses(values, symbols):
        try:
            found = method(Setting(program, witness, symbols))
        except Endless:
            raise
        except Declined:
            if last_try or method is derive_fit or not _is_degenerate(witness, symbols):
                raise
        else:
            if not found.setting.is_sliver():
                return found
    raise Declined("each size has a formula of its own")


def _witnesses(
    values: Mapping[str, Value], symbols: tuple[str, ...]
) -> Iterator[tuple[bool, Mapping[str, Value]]]:
    """The given values, and then some in general position."""
    yield not symbols, values
    moved = dict(values)
    for place, name in enumerate(symbols):
        value = values[name]
        moved[name] = (
            3 * value + 4 + place
            if isinstance(value, int)
            else value * Fraction(7 + place, 11 + place)
        )
    yield True, moved


def _is_degenerate(values: Mapping[str, Value], symbols: tuple[str, ...]) -> bool:
    return any(isinstance(values[name], int) and values[name] <= SMALL for name in symbols)
