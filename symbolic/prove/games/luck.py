"""Theorems about pushing your luck, with parameters left symbolic: one more roll, and when to stop.

The game has one choice, to stop or to go on, and one total. The theorems speak of the game played
from the middle: from the choice, or from the roll that follows the choice to go on.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import repeat
from typing import TypeVar

from symbolic.core import ir
from symbolic.core.errors import BadInput, NoAnswer
from symbolic.core.operations import options
from symbolic.core.rounds import End, Go, Pick, Round, nodes
from symbolic.core.values import literal
from symbolic.kernel import games, rules
from symbolic.kernel.games.expressions import size_of
from symbolic.kernel.games.rounds import count_picks, decided
from symbolic.kernel.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Like,
    Term,
    add,
    equal,
    if_else,
    iff,
    real,
    substitute,
)
from symbolic.model.machine import Machine
from symbolic.prove.arithmetic.arith import arith
from symbolic.prove.games.rounds import discharge_obligations
from symbolic.prove.games.unrolling import Positions, mapped
from symbolic.prove.logic.steps import Fact, Proof, discharged, instance, proofs_of
from symbolic.prove.logic.structure import use
from symbolic.prove.sums.closed_sums import right_side, simplified

DEGREE = 3
"""How many facts a proof may multiply: a bound on the total, and two on the die."""

SLACK = real("slack#")
Constants = Mapping[str, ir.Value]
_T = TypeVar("_T")


class Luck:
    """A game of pushing your luck. The facts are about its arguments and its total.

    `total` is a variable named as in the game, and `state` gives any other variable at the choice.
    If the total is `rising`, no roll that goes on may lower it. The theorems about optimal play
    need that, and so does any theorem about a game that forces the player on at a low total.
    """

    def __init__(
        self,
        program: ir.Program,
        arguments: Mapping[str, Like],
        total: Term,
        stop: ir.Value,
        facts: Iterable[Fact],
        rising: bool = True,
        state: Constants | None = None,
    ) -> None:
        self.program, self.arguments, self.total, self.stop = program, arguments, total, stop
        self.facts, self.rising, self.state = proofs_of(facts), rising, state or {}
        self.choice, offered = _the_choice(program)
        if stop not in offered:
            raise BadInput(f"the game offers {offered[0]!r} and {offered[1]!r}, not {stop!r}")
        self.stops = TRUE if offered[0] == stop else FALSE
        self.go = offered[offered[0] == stop]

    def value_from(self, point: int, known: Constants, policy: str | None = None) -> Term:
        """The value of the game played from a point, with the total in hand."""
        values: list[Like] = []
        for name in self.program.live[point]:
            if name != self.total.data[0] and not isinstance(known.get(name), int | Fraction):
                raise NoAnswer(f"`{name}` is in play besides the total, and is not a fixed number")
            values.append(self.total if name == self.total.data[0] else Fraction(known[name]))
        played = games.Play.of(games.value(self.program.source, {}, policy)).program
        start = _counterpart(self.program, point, played) if policy else point
        arguments = {**self.arguments, **dict(zip(played.live[start], values, strict=True))}
        return games.value(self.program.source, arguments, policy, start)

    @cached_property
    def at_choice(self) -> Term:
        """What the game is worth when the choice is offered."""
        return self.value_from(self.choice, self.state)

    @cached_property
    def at_random(self) -> Term:
        """The mean payoff from the choice on, if a fair coin makes every choice."""
        return self.value_from(self.choice, self.state, "uniform")

    @cached_property
    def going_on(self) -> Term:
        """What it is worth to roll again, and then to play as well as possible."""
        return self.value_from(*_after(self.program, self.choice, self.state, self.go))

    @cached_property
    def one_more(self) -> Term:
        """The mean payoff of rolling once more and then stopping."""
        roll = _after(self.program, self.choice, self.state, self.go)
        return self.value_from(*roll, literal(self.stop))

    def step_is(self, formula: Like) -> Proof:
        """`one_more = formula`."""
        return self.follows(equal(self.one_more, formula), self.step)

    def gain_is(self, formula: Like, payoff: Like) -> Proof:
        """`one_more − payoff = formula`, where `payoff` is what stopping pays."""
        self.follows(equal(self.payoff, payoff))
        return self.follows(equal(self.one_more - payoff, formula), self.step)

    def random_value_is(self, formula: Like) -> Proof:
        """`at_random = formula`."""
        ahead = self.positions(self.at_random)
        sizes = {position: 1 + size for position, size in ahead.affine(size_of).items()}
        claims = ahead.claims(ahead.affine(_itself), ahead.affine(size_of, sizes), self.stops)
        found = self.met(games.drift_mean(self.at_random, claims))
        return self.follows(equal(self.at_random, formula), found)

    def stopping_is_optimal(self, threshold: Like) -> Proof:
        """Going on is worth no more than stopping just when the total has reached the threshold."""
        optimal, gains = self.no_better(self.going_on), rules.assume(~(self.gain <= 0))
        bounds = self.within(self.going_on_enclosed, self.gain / (1 - self.survival), gains)
        rolls = discharged(arith(~optimal, bounds, gains), [gains.conclusion])
        stops = self.capped(self.going_on, self.going_on_enclosed)
        same = self.follows(iff(threshold <= self.total, self.gain <= 0))
        return rules.tautology(iff(threshold <= self.total, optimal), same, stops, rolls)

    def value_is(self, game: Term, formula: Like, *facts: Fact) -> Proof:
        """`game = formula`, where the facts show that one more roll gains nothing."""
        enclosed = self.going_on_enclosed if game is self.going_on else self.enclosed(game)
        idle = self.follows(self.gain <= 0, *facts)
        capped = rules.modus_ponens(self.capped(game, enclosed), idle)
        return self.follows(equal(game, formula), capped, self.within(enclosed, ONE, idle), *facts)

    def follows(self, goal: Term, *facts: Fact) -> Proof:
        return arith(goal, *facts, *self.facts, degree=DEGREE)

    def met(self, rule: Proof, *facts: Proof) -> Proof:
        return discharge_obligations(rule, *self.facts, *facts, degree=DEGREE)

    def signed(self, amount: Term) -> Term:
        return amount if self.program.goal == "max" else -amount

    def no_better(self, game: Term) -> Term:
        """That the game is worth no more to the player than stopping now."""
        return game <= self.payoff if self.program.goal == "max" else game >= self.payoff

    def positions(self, game: Term, *facts: Proof) -> Positions:
        return Positions(game, self.total, [*self.facts, *facts], self.rising)

    def stopped(self, tree: Round[Term]) -> Round[Term]:
        return decided(tree, repeat(self.stops))

    def stopping_mean(self, game: Term) -> Term:
        ahead = self.positions(game)
        return ahead.at(ahead.unrolled(self.stopped, _itself), ahead.start)

    def stopping_claims(self, ahead: Positions) -> tuple[games.Attained, ...]:
        means = ahead.unrolled(self.stopped, _itself)
        sizes = {position: 1 + size_of(each) for position, each in means.items()}
        return ahead.claims(means, ahead.unrolled(self.stopped, size_of, sizes), self.stops)

    @cached_property
    def step(self) -> Proof:
        claims = self.stopping_claims(self.positions(self.one_more))
        return self.met(games.drift_mean(self.one_more, claims))

    @cached_property
    def payoff(self) -> Term:
        """What stopping pays."""
        return right_side(simplified(self.stopping_mean(self.at_choice), *self.facts))

    @cached_property
    def gain(self) -> Term:
        """What one more roll gains for the player."""
        return self.signed(self.stopping_mean(self.going_on) - self.payoff)

    @cached_property
    def survival(self) -> Term:
        """The chance that one more roll leads back to the choice."""
        ahead = self.positions(self.going_on)
        return ahead.at(ahead.unrolled(_until_choice, _itself), ahead.start)

    @cached_property
    def going_on_enclosed(self) -> Proof:
        return self.enclosed(self.going_on)

    def enclosed(self, game: Term) -> Proof:
        """Bounds on the game, if a slack covers the gain of one roll for as long as play lasts.

        Stopping at the next choice attains one bound. The other puts each choice at the payoff of
        stopping plus the slack, and each other position at its mean of those.
        """
        enough = SLACK > 0, self.gain <= (1 - self.survival) * SLACK
        ahead = self.positions(game, *map(rules.assume, enough))
        choices = [position for position, tree in ahead.trees.items() if count_picks(tree)]
        paid = {
            at: self.signed(substitute(self.payoff, {self.total: ahead.now(at)})) for at in choices
        }
        caps = ahead.unrolled(_itself, self.signed, None, {at: paid[at] + SLACK for at in choices})
        losses = self.losses(ahead)
        ceilings = {at: paid[at] + SLACK + losses for at in choices}
        bounds = zip(
            ahead.joined({position: self.signed(cap) for position, cap in caps.items()}),
            ahead.joined(ahead.unrolled(_itself, self.help, None, ceilings)),
            strict=True,
        )
        rule = games.value_bounds(game, self.stopping_claims(ahead), tuple(bounds), -losses)
        return discharged(self.met(rule, *map(rules.assume, enough)), enough)

    def within(self, enclosed: Proof, slack: Term, *facts: Proof) -> Proof:
        return use(instance(enclosed, {SLACK: slack}), given=[*self.facts, *facts])

    def capped(self, game: Term, enclosed: Proof) -> Proof:
        """If a roll gains nothing, the game is no better than stopping: any slack will do."""
        idle, beaten = rules.assume(self.gain <= 0), rules.assume(~self.no_better(game))
        bounds = self.within(enclosed, self.signed(game - self.payoff) / 2, idle, beaten)
        absurd = self.follows(FALSE, bounds, idle, beaten)
        claim = rules.tautology(self.no_better(game), discharged(absurd, [beaten.conclusion]))
        return discharged(claim, [idle.conclusion])

    def help(self, earned: Term) -> Term:
        return if_else(self.signed(earned) < 0, 0, self.signed(earned))

    def losses(self, ahead: Positions) -> Term:
        """At least the mean that the player loses by stopping, by fixed payoffs and by fees."""
        fixed = set().union(*(argument.free for argument in ahead.play.arguments.values()))
        leaves = [node for tree in ahead.trees.values() for node in nodes(tree)]

        def lost(amounts: Iterable[Term]) -> Term:
            parts = (self.help(-each) for each in dict.fromkeys(amounts) if each.free <= fixed)
            return right_side(simplified(add(*parts), *self.facts))

        lowest = self.help(-self.payoff)
        once = lowest + lost(leaf.payoff for leaf in leaves if isinstance(leaf, End))
        fees = lost(leaf.reward for leaf in leaves if isinstance(leaf, Go))
        whole = once if fees is ZERO else once + fees / (1 - self.survival)
        return right_side(simplified(whole, *self.facts))


def _itself(anything: _T) -> _T:
    return anything


def _until_choice(tree: Round[Term]) -> Round[Term]:
    """The round that pays 1 as soon as the choice is offered, and nothing else."""
    if isinstance(tree, Pick | End):
        return End(ONE if isinstance(tree, Pick) else ZERO)
    return replace(tree, reward=ZERO) if isinstance(tree, Go) else mapped(tree, _until_choice)


def _the_choice(program: ir.Program) -> tuple[int, tuple[ir.Value, ...]]:
    """The point of the game's one choice, and its two options."""
    found = [(at, here) for at, here in enumerate(program.code) if isinstance(here, ir.Choose)]
    if len(found) == 1 and not ir.free_names(found[0][1].options):
        offered = options(Machine(program, {}).evaluate(found[0][1].options, {}))
        if len(offered) == 2:
            return found[0][0], offered
    raise NoAnswer("the game must have one choice, between two fixed options")


def _after(
    program: ir.Program, point: int, state: Constants, option: ir.Value
) -> tuple[int, Constants]:
    """Where an option leads before chance or the total matter, and the constants there."""
    machine, known, seen = Machine(program, {}), dict(state), set()
    here = program.code[point]
    result = option
    while point not in seen:
        seen.add(point)
        if isinstance(here, ir.Assign | ir.Choose):
            known[here.name] = result
        point = ir.successors(here)[isinstance(here, ir.Branch) and not result]
        here = program.code[point]
        if not isinstance(here, ir.Assign | ir.Branch):
            break
        [operand] = ir.operands(here)
        if not ir.free_names(operand) <= known.keys():
            break
        result = machine.evaluate(operand, known)
    return point, known


def _counterpart(program: ir.Program, point: int, played: ir.Program) -> int:
    """The same place in the program that has a policy built in. A choice may be a draw there."""

    def described(routine: ir.Program, at: int) -> tuple[object, ...]:
        kind = type(routine.code[at])
        names = [name.partition("#")[0] for name in routine.live[at]]
        return ir.Draw if kind is ir.Choose else kind, routine.code[at].line, names

    wanted = described(program, point)
    found = [at for at in range(len(played.code)) if described(played, at) == wanted]
    if len(found) != 1:
        raise NoAnswer(f"line {program.code[point].line} does too much for play to start there")
    return found[0]
