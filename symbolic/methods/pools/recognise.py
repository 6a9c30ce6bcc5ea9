"""Decide whether a program is a freeze game, however it is spelt.

Every option of every round is run on dice whose faces are unknown. It is a freeze game if a round
of n dice offers just this, for each m < n: score the best n − m, and start the round of m dice.
"""

from dataclasses import dataclass
from typing import NamedTuple

from symbolic.core import ir
from symbolic.core.dice import Die, pool_size
from symbolic.core.errors import Declined, DiceproofError
from symbolic.core.interpreter import Place, plainly, resume
from symbolic.core.ir import Value
from symbolic.core.limits import METER, limits
from symbolic.core.numbers import Number
from symbolic.core.operations import options
from symbolic.core.rounds import End, Go, Round
from symbolic.core.values import number
from symbolic.methods.pools.freeze_game import Freeze
from symbolic.methods.pools.order_statistics import Blind, Hand, OrderStatistics, Score, Thrown
from symbolic.model.machine import Machine, State, rolled
from symbolic.model.progress import report

_OTHER_GAME = "a round is not one roll of a pool, sorted and scored"


@dataclass(frozen=True)
class FreezeRounds:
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


def recognise(machine: Machine) -> FreezeRounds | None:
    start = machine.start[1]
    try:
        return None if start is None else _rounds(machine, start)
    except DiceproofError:
        return None  # A fault in the game is for the general solver to report, with its state.


def _rounds(machine: Machine, start: State) -> FreezeRounds:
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
    return FreezeRounds(game, first.dice, counts, on_entry, factor)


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
    domain = OrderStatistics(machine.program)
    METER.used = 0
    rolled_out, dice, die = _roll(machine, domain, Go(state[0], state[1:], 0))
    _require(dice * dice <= 2 * limits().states)
    here = _waiting(machine, rolled_out)
    if not isinstance(rolled_out, Go) or not isinstance(here, ir.Choose):
        return _Round(dice, die, [_outcome(machine, rolled_out)])
    place = _place(machine, rolled_out)
    _require(not domain.evaluate(here.opponent, place.scope))
    offered = plainly(options, domain.evaluate(here.options, place.scope))
    _require(len(offered) == dice)
    outcomes = []
    for option in offered:
        METER.used = 0
        outcomes.append(_outcome(machine, resume(here, place, option, domain)))
    return _Round(dice, die, outcomes)


def _roll(
    machine: Machine, domain: OrderStatistics, leaf: Round[Value]
) -> tuple[Round[Value], int, Die]:
    """Run through one pool, or through single rolls of one die."""
    throws, die = domain.throws, None
    while isinstance(leaf, Go) and isinstance(here := _waiting(machine, leaf), ir.Draw):
        _require(here.kind != "flip" and not throws.is_sorted)
        place = _place(machine, leaf)
        this = rolled(domain.evaluate(here.args[-1], place.scope))
        if here.kind == "pool":
            dice = pool_size(domain.evaluate(here.args[0], place.scope))
            _require(die is None and dice * dice <= 2 * limits().states)
            return resume(here, place, Hand(range(dice)), domain), dice, this
        throws.count += 1
        _require((die is None or this == die) and throws.count**2 <= 2 * limits().states)
        leaf, die = resume(here, place, Thrown(throws.count), domain), this
    if die is None or not throws.is_sorted:
        raise Declined(_OTHER_GAME)
    return leaf, throws.count, die


def _waiting(machine: Machine, leaf: Round[Value]) -> ir.Instruction | None:
    """The roll or the choice that play has come to."""
    return machine.program.code[leaf.point] if isinstance(leaf, Go) else None


def _place(machine: Machine, leaf: Go[Value]) -> Place:
    variables = machine.variables((leaf.point, *leaf.values))
    return Place(leaf.point, machine.values | variables, leaf.reward)


def _outcome(machine: Machine, leaf: Round[Value]) -> tuple[Score, State | None]:
    if isinstance(leaf, End) and isinstance(leaf.payoff, Score):
        return leaf.payoff, None
    if not isinstance(leaf, Go) or not isinstance(leaf.reward, Score):
        raise Declined(_OTHER_GAME)
    _require(isinstance(_waiting(machine, leaf), ir.Draw))
    _require(not any(isinstance(value, Blind) for value in leaf.values))
    return leaf.reward, (leaf.point, *leaf.values)


def _require(condition: bool) -> None:
    if not condition:
        raise Declined(_OTHER_GAME)
