"""A freeze game solved by its fast path, behind the interface that all methods share."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import combinations, groupby
from math import ceil, floor

from symbolic.algebra.bounds import Amount, Bounds
from symbolic.algebra.rationals import exact_allowance
from symbolic.core.errors import InternalError, NoAnswer
from symbolic.core.ir import Value
from symbolic.core.numbers import Number
from symbolic.engine.solved import Law, Solved, Strategy
from symbolic.methods.finite.graph import MAX
from symbolic.methods.finite.solver import FiniteSolved, solve_finite
from symbolic.methods.finite.table import DEFAULT_DIGITS, GUARD_BITS, between, ends, is_tight
from symbolic.methods.pools.recognise import FreezeRounds
from symbolic.methods.pools.sweep import Losses
from symbolic.methods.strategy_rules import value_text
from symbolic.model.machine import Chance, Choice, Edge, Machine, State

SHOWN_DECIMALS = 6
SMALL = 120
CONFIRMED_ROLLS = 500


class FreezeSolved(Solved):
    def __init__(self, machine: Machine, rounds: FreezeRounds, digits: int | None) -> None:
        self.machine, self.rounds, self.digits = machine, rounds, digits
        self.game, self.dice = rounds.game, rounds.dice
        roll_bits = self.dice * self.game.total.bit_length()
        is_affordable = (
            self.dice**3 * roll_bits * (1 + roll_bits / 64) / 40_000 < exact_allowance().left
        )
        precision = (digits or DEFAULT_DIGITS) * 10 // 3 + GUARD_BITS + roll_bits
        self.losses = Losses(self.game, self.dice, None if is_affordable else precision)
        self.is_small = self.dice * len(self.game.faces) <= SMALL
        opening, start = machine.start
        value = between(*(end + opening for end in ends(self.value_at(start))))
        self.value = _trimmed(value, digits or DEFAULT_DIGITS)
        self.method = f"A freeze game: rolls of up to {self.dice} dice, counted from worst to best."

    def value_at(self, state: State | None) -> Amount:
        """The optimal mean of what is still to be earned."""
        if state is None:
            return Fraction(0)
        if state in self.rounds.counts:
            dice = self.rounds.counts[state]
            earned = self.rounds.on_entry[dice]
            return between(*(end - earned for end in ends(self.losses.value(dice))))
        return self.backed_up(state)

    def confirm(self) -> None:
        """Bellman's equation must hold of the game as written, in each round with few rolls."""
        for state, dice in self.rounds.counts.items():
            if state is not None and (len(self.game.faces) + 1) ** dice <= CONFIRMED_ROLLS:
                (low, high), (least, most) = ends(self.value_at(state)), ends(self.backed_up(state))
                if high < least or most < low:
                    name = self.machine.program.name
                    raise InternalError(f"`{name}` is misread as a freeze game, with {dice} dice")

    def backed_up(self, state: State) -> Amount:
        node = self.machine.expand(state)
        if isinstance(node, Choice):
            pick = max if self.game.sense == MAX else min
            return between(*map(pick, zip(*map(self.worth, node.edges), strict=True)))
        sums = [[weight * end for end in self.worth(edge)] for edge, weight in node.weights.items()]
        return between(*(Fraction(sum(side), node.total) for side in zip(*sums, strict=True)))

    def worth(self, edge: Edge) -> tuple[Fraction, Fraction]:
        lower, upper = ends(self.value_at(edge[1]))
        return edge[0] + lower, edge[0] + upper

    def best(self, state: State) -> tuple[Value, ...]:
        node = self.machine.expand(state)
        if not isinstance(node, Choice):
            return ()
        worths = [sorted(self.game.sense * end for end in self.worth(edge)) for edge in node.edges]
        sure = max(low for low, _ in worths)
        tied = [i for i, (_, high) in enumerate(worths) if high >= sure]
        if len(tied) > 1:
            self.require_exact("the choice between options this close")
            tied.sort(key=lambda i: self.losses.duration(self.rounds.counts[node.edges[i][1]]))
        return tuple(node.options[i] for i in tied)

    def require_exact(self, what: str) -> None:
        if self.losses.precision:
            cause = f"{what} needs exact values, and with {self.dice} dice they are too large"
            raise NoAnswer(cause, "Try fewer dice, or raise the limit on states.")

    def strategy(self) -> Strategy:
        sense, factor = self.game.sense, self.rounds.factor
        kept, best = ("highest" if sign > 0 else "lowest" for sign in (sense * factor, sense))
        score = "their sum" if factor == 1 else f"{value_text(factor)} times their sum"
        rule = f"keep the {kept} dice, so that {score} plus the worth of the rest is {best}"
        rows = tuple((str(n), _decimal(self.losses.value(n))) for n in range(self.dice))
        return Strategy(
            (rule, *self.habits(), *self.ties()), ("dice rerolled", "their worth"), rows
        )

    def shown(self, score: Number) -> str:
        """What dice show when they score so much."""
        return value_text(Fraction(score, self.rounds.factor))

    def habits(self) -> Iterator[str]:
        """What the rule comes to for each face."""
        losses, top = self.losses, self.shown(self.game.faces[0])
        error = self.dice if losses.precision else 0
        rises = [losses.scaled[m + 1] - losses.scaled[m] for m in range(self.dice - 1)]
        falls = [m + 1 for m, rise in enumerate(rises) if rise < error]
        if falls:
            yield f"keep every {top} with up to {falls[0]} dice; with more, that can be a mistake"
        else:
            yield f"keep every {top}"

        def most_rerolled(index: int) -> int:
            needed = self.game.losses[index] * losses.unit - error
            return max((m for m, rise in enumerate(rises) if rise >= needed), default=-1)

        for most, indices in groupby(range(1, len(self.game.faces)), key=most_rerolled):
            faces = [self.shown(self.game.faces[index]) for index in indices]
            named = " or ".join(faces) if len(faces) < 3 else f"{faces[0]} to {faces[-1]}"
            left = "nothing" if most == 0 else f"at most {most} {'die' if most == 1 else 'dice'}"
            unless = f", or if that leaves {left} to reroll" if most >= 0 else ""
            yield f"keep {named} only as the one die that must be kept{unless}"

    def ties(self) -> Iterator[str]:
        """Two options can tie only where the losses of their rerolls differ by a whole number."""
        losses, game = self.losses, self.game
        if losses.precision:
            return
        alike: dict[int, list[int]] = defaultdict(list)
        for rerolled in range(self.dice):
            alike[losses.scaled[rerolled] % losses.unit].append(rerolled)
        pairs = [
            (few, many)
            for group in alike.values()
            for few, many in combinations(group, 2)
            if 0 <= losses.lower(many) - losses.lower(few) <= (many - few) * game.losses[-1]
        ]
        if not pairs:
            yield "no two options ever tie"
        if len(pairs) > self.dice:
            yield "options whose totals are equal tie, and many do"
            return
        for few, many in pairs:
            gap = game.payoff(many - few, losses.lower(many) - losses.lower(few))
            dice = "the die at issue is" if many == few + 1 else "the dice at issue sum to"
            yield f"rerolling {few} ties with rerolling {many} when {dice} {self.shown(gap)}"

    @cached_property
    def chain(self) -> FiniteSolved:
        self.require_exact("the law")
        return solve_finite(_Play(self), "max", self.digits)

    def variance(self) -> Amount:
        self.require_exact("the variance")
        return self.losses.variance(self.dice)

    def law(self, most: int) -> Law:
        return self.chain.law(most)

    def at(self, x: Fraction) -> tuple[Amount, Amount]:
        return self.chain.at(x)


class _Play:
    """The game under the optimal strategy that ends soonest. A state is the number of dice."""

    def __init__(self, solved: FreezeSolved) -> None:
        self.game, self.losses = solved.game, solved.losses
        opening = solved.machine.start[0] - solved.rounds.on_entry[solved.dice]
        self.start: Edge = opening, (solved.dice,)

    def expand(self, state: State) -> Chance:
        (dice,) = state
        weights: dict[Edge, int] = {}
        for key, count in self.losses.endings[dice].items():
            loss, rerolled = divmod(key, self.losses.stride)
            reward = self.game.payoff(dice - rerolled, loss + self.game.fee(dice))
            whole = reward.numerator if reward.denominator == 1 else reward
            weights[whole, (rerolled,) if rerolled else None] = count
        return Chance(self.game.total**dice, weights)

    def variables(self, state: State) -> dict[str, Value]:
        return {"dice": state[0]}

    def describe(self, state: State) -> str:
        return f"{state[0]} dice"


def _trimmed(amount: Amount, digits: int) -> Amount:
    """Bounds without the hundreds of digits that only served to compare options."""
    if not isinstance(amount, Bounds):
        return amount
    (lower, upper), unit = ends(amount), 10 ** (2 * digits)
    short = Bounds(Fraction(floor(lower * unit), unit), Fraction(ceil(upper * unit), unit))
    return short if is_tight(short, digits) else amount


def _decimal(amount: Amount) -> str:
    value = ends(amount)[0]
    whole, part = divmod(round(abs(value) * 10**SHOWN_DECIMALS), 10**SHOWN_DECIMALS)
    return f"{'-' if value < 0 else ''}{whole}.{part:0{SHOWN_DECIMALS}}"
