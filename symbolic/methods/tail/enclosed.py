"""An infinite game held between two finite ones.

Both are cut off at the same states. There one pays the least that any play could go on to earn
on average, and the other the most. If optimal play never gets that far, the bounds meet.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property
from math import ceil, floor, lcm

from symbolic.algebra.bounds import Amount, Bounds
from symbolic.core.errors import Declined, NoAnswer
from symbolic.core.ir import Value
from symbolic.core.limits import limits
from symbolic.engine.solved import Law, Solved, Strategy
from symbolic.methods.finite.solver import FiniteSolved, solve_finite
from symbolic.methods.finite.table import ends, is_tight
from symbolic.methods.situations import choice_titles
from symbolic.methods.strategy_rules import BestOptions, word_strategy
from symbolic.methods.tail.drift import DriftBounds
from symbolic.methods.tail.forward_law import Spread
from symbolic.methods.tail.quotient import Fold
from symbolic.methods.tail.steps import Step, edges_of, forced, mapped, narrowed, settled
from symbolic.methods.tail.tail_domain import Stepper
from symbolic.methods.tail.tail_values import Side
from symbolic.methods.tail.truncation import Cut, Envelope, Nearby, find_envelope
from symbolic.methods.tail.unknowns import listed
from symbolic.model.machine import Chance, Choice, Edge, Machine, State

FIRST_STATES = 200
SHARE_OF_LIMIT = 25
"""The part that is kept has at most the limit on states, over this."""
MOST_STATES_FOR_TIES = 5000
"""How far to go on, once the value is known, in the hope of deciding every choice."""
MOVES_PER_STATE = 8
GUARD_DIGITS = 4

Interval = tuple[Fraction, Fraction]


def enclose(
    stepper: Stepper, sides: Collection[Side], fold: Fold | None, digits: int
) -> "EnclosedGame":
    """Cut the game off ever later, until the bounds are tight or the states are too many."""
    names = {name for name, _ in sides}
    envelope = find_envelope(stepper.machine, names, fold)
    nearby, most = Nearby(stepper.machine), 1 + limits().states // SHARE_OF_LIMIT
    states = min(FIRST_STATES, most)
    while True:
        nearby.grow(states, MOVES_PER_STATE * most)
        game = EnclosedGame(stepper.machine, nearby.steps, envelope, digits, listed(names))
        has_met = isinstance(game.value, Fraction) and states > MOST_STATES_FOR_TIES
        if game.closed or game.is_tight or has_met or len(nearby.steps) < states or states == most:
            break
        states = min(3 * states, most)
    if isinstance(envelope, DriftBounds) and (value := envelope.exact_value()) is not None:
        game.value = value
        game.method = (
            f"Bellman's equation, solved exactly by a formula that is affine in {listed(names)}."
        )
    return game


class EnclosedGame(Solved):
    def __init__(
        self,
        machine: Machine,
        steps: Mapping[State, Step],
        envelope: Envelope | DriftBounds,
        digits: int,
        growing: str,
    ) -> None:
        self.machine, self.steps, self.envelope, self.digits = machine, steps, envelope, digits
        self.sense = 1 if machine.program.goal == "max" else -1
        self.size = cache(envelope.size)
        self.below, self.above = self.cut_off(-1), self.cut_off(1)
        self.value = self.rounded(ends(self.below.value)[0], ends(self.above.value)[1])
        self.play = self.possible_play()
        met = "which meet" if isinstance(self.value, Fraction) else "with outward rounding"
        self.method = (
            f"Upper and lower bounds, {met}: Bellman's equation on {len(steps):,} states, and a "
            f"bound on all that larger {growing} can add."
        )

    def cut_off(self, sign: int) -> FiniteSolved:
        def expand(state: State) -> Step:
            return self.steps.get(state) or settled(sign * self.size(state))

        cut = Cut(self.machine, self.machine.start, expand)
        return solve_finite(cut, self.machine.program.goal, self.digits + GUARD_DIGITS)

    def rounded(self, lower: Fraction, upper: Fraction) -> Amount:
        """Outwards, to short decimals that are hardly wider."""
        if lower == upper:
            return lower
        inverse = 1 / max(upper - lower, abs(lower) / 10 ** (self.digits + GUARD_DIGITS))
        bits = inverse.numerator.bit_length() - inverse.denominator.bit_length()
        unit = 10 ** max(0, bits * 3 // 10 + GUARD_DIGITS)
        return Bounds(Fraction(floor(lower * unit), unit), Fraction(ceil(upper * unit), unit))

    @property
    def is_tight(self) -> bool:
        """Bounds that straddle 0 have no significant digits, so they count when they are tiny."""
        lower, upper = ends(self.value)
        if lower < 0 < upper:
            return bool((upper - lower) * 10 ** (2 * self.digits) < 1)
        return lower < upper and is_tight(self.value, self.digits)

    def interval(self, edge: Edge) -> Interval:
        reward, state = edge
        if state is None:
            return Fraction(reward), Fraction(reward)
        lower, upper = self.below.value_at(state), self.above.value_at(state)
        return reward + ends(lower)[0], reward + ends(upper)[1]

    def candidates(self, state: State, choice: Choice) -> Choice:
        """The options that the bounds do not rule out."""
        lower, upper = self.interval((0, state))
        if (self.sense > 0) != choice.opponent:
            return narrowed(choice, lambda edge: self.interval(edge)[1] >= lower)
        return narrowed(choice, lambda edge: self.interval(edge)[0] <= upper)

    def possible_play(self) -> dict[State, Step | None]:
        """The states that optimal play may reach, each with its step if that is certain."""
        play: dict[State, Step | None] = {}
        queue = [self.machine.start[1]]
        for state in queue:
            if state is not None and state not in play:
                step = self.steps.get(state)
                if isinstance(step, Choice):
                    step = self.candidates(state, step)
                play[state] = step if step and self.is_certain(step) else None
                queue += [after for _, after in edges_of(step)] if step else []
        return play

    def is_certain(self, step: Step) -> bool:
        if isinstance(step, Chance) or len(set(step.edges)) == 1:
            return True
        return len({end for edge in step.edges for end in self.interval(edge)}) == 1

    @cached_property
    def closed(self) -> FiniteSolved | None:
        """The game of the optimal options alone, if they are all known and never leave the part."""
        steps = {state: step for state, step in self.play.items() if step}
        if len(steps) < len(self.play):
            return None
        cut = Cut(self.machine, self.machine.start, steps.__getitem__)
        return solve_finite(cut, self.machine.program.goal, self.digits)

    def best(self, state: State) -> tuple[Value, ...]:
        if self.closed and state in self.play:
            return self.closed.best(state)
        step = self.steps.get(state)
        step = self.candidates(state, step) if isinstance(step, Choice) else None
        if step is None or not self.is_certain(step):
            where = self.machine.describe(state)
            raise NoAnswer(f"the bounds do not show which option is best at {where}")
        ranked = sorted(zip(step.options, step.edges, strict=True), key=lambda p: bool(p[1][1]))
        return tuple(option for option, _ in ranked)

    def strategy(self) -> Strategy | None:
        choices = {s: step for s in self.play if isinstance(step := self.steps.get(s), Choice)}
        decisions = [
            BestOptions(s[0], step.opponent, self.machine.variables(s), step.options, best)
            for s, step in choices.items()
            for best in [self.best(s) if self.play[s] else ()]
        ]
        if not choices:
            return None
        titles = choice_titles(self.machine.program)
        decided = sum(bool(decision.best) for decision in decisions)
        worded = word_strategy(decisions, titles) if decided else Strategy()
        scope = "that optimal play reaches" if self.closed else "that the bounds decide"
        note = f"this is shown for the {decided:,} choices {scope}"
        return replace(worded, rules=(*worded.rules, note))

    def roll_at(self, state: State) -> Chance | None:
        """The step of the optimal play that ends soonest, where that is known."""
        step = self.play.get(state)
        if not isinstance(step, Choice):
            return step
        roll = forced(step, self.best(state)[0])
        is_soonest = len(set(step.edges)) == 1 or next(iter(roll.weights))[1] is None
        return roll if is_soonest else None

    def variance(self) -> Amount:
        if self.closed:
            return self.closed.variance()
        try:
            lower, upper = self.surprises(0), self.surprises(1)
        except Declined as reason:
            raise NoAnswer(f"the variance is beyond the methods: {reason}") from None
        return self.rounded(lower, upper)

    def surprises(self, side: int) -> Fraction:
        """A lower (0) or upper (1) bound on the mean sum of the steps' squared surprises."""
        lower, upper = ends(self.value)
        unit = lcm(lower.denominator, upper.denominator, 10**self.digits)

        @cache
        def scaled(edge: Edge) -> tuple[int, int]:
            least, most = self.interval(edge)
            return floor(least * unit), ceil(most * unit)

        def expand(state: State) -> Step:
            roll = self.roll_at(state)
            if roll is None:
                return settled(ceil(self.envelope.square(state) * unit**2) if side else 0)
            low, high = scaled((0, state))

            def squared(edge: Edge) -> Edge:
                least, most = scaled(edge)[0] - high, scaled(edge)[1] - low
                return (max(most, -least) if side else max(least, -most, 0)) ** 2, edge[1]

            return mapped(roll, squared)

        cut = Cut(self.machine, (0, self.machine.start[1]), expand)
        return ends(solve_finite(cut, "max", self.digits).value)[side] / unit**2

    @cached_property
    def spread(self) -> Spread:
        return Spread(self.machine.start, self.roll_at, self.digits)

    def law(self, most: int) -> Law:
        return (self.closed or self.spread).law(most)

    def at(self, x: Fraction) -> tuple[Amount, Amount]:
        return (self.closed or self.spread).at(x)
