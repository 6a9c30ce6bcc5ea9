"""Decide whether a program is a freeze game, however it is spelt.

Every option of every round is run on dice whose faces are unknown. It is a freeze game if a round
of n dice offers just this, for each m < n: score the best n − m, and start the round of m dice.
"""

from dataclasses import dataclass
from typing import NamedTuple

from symbolic.core import ir
from symbolic.core.dice import Die, pool_size
from symbolic.core.errors import Declined, DiceproofError
from symbolic.core.ir import Value
from symbolic.core.limits import METER, limits
from symbolic.core.numbers import Number
from symbolic.core.operations import options
from symbolic.core.values import number
from symbolic.methods.pools.freeze_game import Freeze
from symbolic.methods.pools.order_statistics import Blind, Hand, Interpreter, Score, Thrown, plus
from symbolic.model.machine import Machine, State, rolled
from symbolic.model.progress import report


@dataclass(frozen=True)
class Rounds:
    game: Freeze
    dice: int
    counts: dict[State | None, int]
    """The number of dice in the round that each of these states starts."""
    on_entry: list[Number]
    """The part of each round's bonus that the program pays before that state."""
    factor: Number
    """What a point on a die pays. The faces of `game` are multiplied by it."""


class _Round(NamedTuple):
    dice: int
    die: Die
    outcomes: list[tuple[Score, State | None]]


def recognise(machine: Machine) -> Rounds | None:
    start = machine.start[1]
    try:
        return None if start is None else _rounds(machine, start)
    except DiceproofError:
        return None  # A fault in the game is for the general solver to report, with its state.


def _rounds(machine: Machine, start: State) -> Rounds:
    first = _play(machine, start)
    _require(first.dice > 1)
    factor = first.outcomes[0][0].factor
    sense = 1 if machine.program.goal == "max" else -1
    _require(factor != 0)
    states = {score.ranks.bit_count(): state for score, state in first.outcomes} | {0: start}
    counts = {state: first.dice - kept for kept, state in states.items()}
    _require(len(counts) == first.dice + 1 and counts.get(None) == 0)
    on_entry: list[Number] = [0]
    on_roll: list[Number] = []
    for dice in range(1, first.dice + 1):
        report("reading the rounds", dice, first.dice)
        _require(first.dice - dice in states)
        state = states[first.dice - dice]
        this = first if state == start or state is None else _play(machine, state)
        _require(this.dice == dice == len(this.outcomes) and this.die == first.die)
        extras = _extras(this, counts, factor, sense * factor > 0)
        on_roll.append(extras[0])
        if dice > 1:
            on_entry.append(extras[-1] - extras[0])
        _require(extras == [extras[0] + entry for entry in on_entry])
    on_entry.append(0)
    bonuses = [paid + entry for paid, entry in zip(on_roll, on_entry[1:], strict=True)]
    scored = [(number(face) * factor, weight) for face, weight in first.die.outcomes()]
    faces, weights = zip(*sorted(scored, reverse=sense > 0), strict=True)
    game = Freeze(faces, weights, sense, tuple(bonuses))
    return Rounds(game, first.dice, counts, on_entry, factor)


def _extras(
    this: _Round, counts: dict[State | None, int], factor: Number, keeps_highest: bool
) -> list[Number]:
    """What each option earns beside the best dice, by the number that it rerolls."""
    extras = {}
    for score, state in this.outcomes:
        _require(state in counts)
        rerolled = counts[state]
        best = (1 << this.dice - rerolled) - 1 << (rerolled if keeps_highest else 0)
        _require(score.ranks == best and score.factor == factor)
        extras[rerolled] = score.constant
    _require(extras.keys() >= set(range(this.dice)))
    return [extras[rerolled] for rerolled in range(this.dice)]


def _play(machine: Machine, state: State) -> _Round:
    """Roll the round that starts at `state`, and follow each option to the next."""
    program, interpreter = machine.program, Interpreter(machine.program)
    known = machine.values | machine.variables(state)
    METER.used = 0
    point, earned, dice, die = _roll(program, interpreter, state[0], known)
    _require(dice * dice <= 2 * limits().states)
    here = program.code[point]
    if not isinstance(here, ir.Choose):
        return _Round(dice, die, [_outcome(program, interpreter, point, known, earned)])
    _require(not interpreter.value(here.opponent, known))
    offered = options(interpreter.value(here.options, known))
    _require(len(offered) == dice)
    outcomes = [
        _outcome(program, interpreter, here.next, known | {here.name: option}, earned)
        for option in offered
    ]
    return _Round(dice, die, outcomes)


def _roll(
    program: ir.Program, interpreter: Interpreter, point: int, known: dict[str, Value]
) -> tuple[int, Value, int, Die]:
    """Run through one pool, or through single rolls of one die."""
    here = program.code[point]
    if not isinstance(here, ir.Draw) or here.kind == "flip":
        raise Declined("a round is not one roll of a pool, sorted and scored")
    die = rolled(interpreter.value(here.args[-1], known))
    if here.kind == "pool":
        dice = pool_size(interpreter.value(here.args[0], known))
        _require(dice * dice <= 2 * limits().states)
        known[here.name] = Hand(range(dice))
        return *interpreter.run(program, here.next, known), dice, die
    earned: Value = 0
    while isinstance(here := program.code[point], ir.Draw):
        _require(here.kind == "roll" and not interpreter.is_sorted)
        _require(rolled(interpreter.value(here.args[0], known)) == die)
        interpreter.thrown += 1
        _require(interpreter.thrown**2 <= 2 * limits().states)
        known[here.name] = Thrown(interpreter.thrown)
        point, gain = interpreter.run(program, here.next, known)
        earned = plus(earned, gain)
    _require(interpreter.is_sorted)
    return point, earned, interpreter.thrown, die


def _outcome(
    program: ir.Program,
    interpreter: Interpreter,
    point: int,
    known: dict[str, Value],
    earned: Value,
) -> tuple[Score, State | None]:
    METER.used = 0
    point, gain = interpreter.run(program, point, known)
    earned, here, state = plus(earned, gain), program.code[point], None
    if isinstance(here, ir.Return):
        earned = plus(earned, interpreter.value(here.value, known))
    else:
        state = (point, *[known[name] for name in program.live[point]])
        _require(isinstance(here, ir.Draw) and not any(isinstance(part, Blind) for part in state))
    _require(isinstance(earned, Score))
    return earned, state


def _require(condition: bool) -> None:
    if not condition:
        raise Declined("a round is not one roll of a pool, sorted and scored")
