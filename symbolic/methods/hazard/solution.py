"""A solved counter game: its mean, variance and law, exact or to a given number of digits."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from itertools import count
from typing import Any

from flint import arb, fmpq

from symbolic.algebra.balls import (
    GUARD_BITS,
    Number,
    amount,
    bits_for,
    cached_property,
    fraction,
    precision,
    rational,
    refine,
)
from symbolic.algebra.bounds import Amount, Bounds
from symbolic.algebra.univariate import Ratio
from symbolic.core.errors import NoAnswer
from symbolic.core.ir import Value
from symbolic.engine.solved import Analytic, Law
from symbolic.methods.hazard.evaluation import SizedCounter
from symbolic.methods.hazard.rate import EXACT_BITS
from symbolic.methods.hazard.survival_sums import MARCHED
from symbolic.model.machine import State

LAW_EXACT_BITS = 1 << 15
"""The chances that a law lists stay exact up to about this size."""
BRIEF_BITS = 1 << 12
"""Where many chances are needed quickly, only those of this size stay exact."""
FEW_DIGITS = 100
FEW_FOR_BLOCKS = 10**6
MOST_ROUND_BITS = 1 << 14


class CounterSolved(Analytic):
    def __init__(self, play: SizedCounter, digits: int, exact_bits: int = EXACT_BITS) -> None:
        self.play = play
        self.digits = digits
        self.exact_bits = exact_bits
        self.moment = cache(play.moment)
        play.require_finite(Ratio.of(0), "law")

    @cached_property
    def value(self) -> Amount:  # type: ignore[override]
        return amount(refine(lambda bits: self.moment(1, bits)[0], self.digits))

    @cached_property
    def method(self) -> str:  # type: ignore[override]
        bits = bits_for(self.digits) + GUARD_BITS
        with precision(bits):
            return f"The game is a counter with a chance of stopping: {self.moment(1, bits)[1]}."

    @cached_property
    def is_small(self) -> bool:  # type: ignore[override]
        """Only many digits by long blocks take long."""
        rounds = self.play.hazard.rounds
        few_rounds = rounds is not None and rounds <= FEW_FOR_BLOCKS
        return self.digits <= FEW_DIGITS or few_rounds or MARCHED not in self.method

    def strategy(self) -> None:
        return None

    def best(self, state: State) -> tuple[Value, ...]:
        return ()

    def variance(self) -> Amount:
        def compute(bits: int) -> Number:
            mean = self.moment(1, bits)[0]
            return self.moment(2, bits)[0] - mean * mean

        return amount(refine(compute, self.digits))

    def at(self, x: Fraction) -> tuple[Amount, Amount]:
        point = rational(x)
        return _as_chance(self.pmf(point)), _as_chance(self.cdf(point))

    def pmf(self, x: fmpq) -> Number:
        return self._chance(self.play.rounds_paying(x), self.play.final == x)

    def cdf(self, x: fmpq) -> Number:
        return self._chance(self.play.rounds_paying_up_to(x), self.play.final <= x)

    def mass(self, x: Fraction) -> Amount:
        return amount(self.pmf(rational(x)))

    def up_to(self, x: Fraction) -> Amount:
        return amount(self.cdf(rational(x)))

    def beyond(self, x: Fraction) -> Amount:
        stretches = self.play.rounds_paying_up_to(point := rational(x))
        starts = [0, *(end for _, end in stretches)]
        ends = [*(first for first, _ in stretches), self.play.hazard.rounds]
        gaps = [(a, b) for a, b in zip(starts, ends, strict=True) if a is not None and a != b]
        return amount(self._chance(gaps, self.play.final > point))

    def is_whole(self) -> bool:
        payoff = self.play.payoff
        values = [self.play.final, *map(payoff, range(payoff.top.length() + 1))]
        return payoff.is_polynomial and all(value.q == 1 for value in values)

    def sample(self, uniforms: Any) -> Any:
        from symbolic.methods.hazard.inversion import by_inversion

        return by_inversion(self.play, self.exact_bits, uniforms)

    def _chance(self, stretches: list[tuple[int, int | None]], final: bool) -> Number:
        return refine(lambda _: self.play.chance(stretches, final, self.exact_bits), self.digits)

    def law(self, most: int) -> Law:
        """The payoffs of the first rounds. Each has its whole chance, from later rounds too."""
        with precision(bits_for(self.digits) + GUARD_BITS + most.bit_length()):
            chances, played, rest = self._first_rounds(most)
            if played == self.play.hazard.rounds and (rest == 0 or len(chances) < most):
                chances[self.play.final] = chances.get(self.play.final, fmpq(0)) + rest
                rest = fmpq(0)
            else:
                for payoff in chances:
                    later = [
                        (max(a, played), b)
                        for a, b in self.play.rounds_paying(payoff)
                        if b is None or b > played
                    ]
                    more = self.play.chance(later, self.play.final == payoff, self.exact_bits)
                    chances[payoff] += more
                    rest -= more
        listed = sorted(
            (payoff, chance) for payoff, chance in chances.items() if not _is_zero(chance)
        )
        return Law(
            tuple((fraction(x), _as_chance(chance)) for x, chance in listed), _as_chance(rest)
        )

    def _first_rounds(self, most: int) -> tuple[dict[fmpq, Number], int, Number]:
        """The chances of the first payoffs, the rounds that this takes, and the survival there."""
        hazard = self.play.hazard
        chances: dict[fmpq, Number] = {}
        survival: Number = fmpq(1)
        for played in count():
            repeats = played > most * (self.play.payoff.top.length() + 1) + hazard.stop.top.length()
            if played == hazard.rounds or len(chances) == most or repeats:
                break
            if hazard.stop(played) != 0:
                payoff = self.play.payoff(played)
                chances[payoff] = chances.get(payoff, fmpq(0)) + survival * hazard.stop(played)
            survival *= hazard.going(played)
            if isinstance(survival, fmpq) and survival.height_bits() > LAW_EXACT_BITS:
                survival = arb(survival)
        return chances, played, survival

    def support(self) -> tuple[Fraction | None, Fraction | None]:
        """Bounds on the payoff, with None on a side where it has none."""
        play, rounds = self.play, self.play.hazard.rounds
        turns = [at for stretch in self._monotone for at in (stretch[0], _before(stretch[1]))]
        payoffs = [play.payoff(at) for at in turns if at is not None]
        if rounds is not None:
            payoffs.append(play.final)
        elif play.payoff.degree <= 0:
            payoffs.append(play.payoff.lead if play.payoff.degree == 0 else fmpq(0))
        low, high = fraction(min(payoffs)), fraction(max(payoffs))
        if rounds is None and play.payoff.degree > 0:
            return (low, None) if play.payoff.lead > 0 else (None, high)
        return low, high

    def quantile(self, chance: Fraction) -> Fraction:
        """The least payoff whose cdf is at least `chance`, to within the digits asked for."""
        play, wanted = self.play, rational(chance)
        brief = CounterSolved(play, self.digits, BRIEF_BITS)

        def enough(payoff: fmpq) -> bool:
            return not brief.cdf(payoff) < wanted

        found = [play.final] if play.hazard.rounds is not None and enough(play.final) else []
        for first, end, rising in self._monotone:
            turn = _first(lambda at, up=rising: enough(play.payoff(at)) == up, first, end)  # type: ignore[misc]
            at = turn if rising else _before(end if turn is None else turn)
            if at is not None and at >= first:
                found.append(play.payoff(at))
        if not found:
            raise NoAnswer(f"no payoff is the least with a cdf of at least {chance}")
        return fraction(min(found))

    @cached_property
    def _monotone(self) -> list[tuple[int, int | None, bool]]:
        """The stretches [first, end) on which the payoff never falls (True) or never rises."""
        payoff, rounds = self.play.payoff, self.play.hazard.rounds
        stretches, start = [], 0
        for first, end in (payoff - payoff.shifted(1)).not_positive(rounds):
            stretches += [(start, first, False), (first, end, True)]
            if end is None:
                break
            start = end
        else:
            stretches.append((start, rounds, False))
        return [stretch for stretch in stretches if stretch[0] != stretch[1]]


def _as_chance(chance: Number) -> Amount:
    found = amount(chance)
    if not isinstance(found, Bounds):
        return found
    low, high = Fraction(0), Fraction(1)
    return Bounds(
        max(found.lower or low, low), high if found.upper is None else min(found.upper, high)
    )


def _is_zero(chance: Number) -> bool:
    return bool(chance == 0)  # for a ball, != would ask whether it is surely not 0


def _before(end: int | None) -> int | None:
    return None if end is None else end - 1


def _first(holds: Callable[[int], bool], start: int, end: int | None) -> int | None:
    """The least number in [start, end) from which a test holds, by doubling and then halving."""
    low, step = start, 1
    while True:
        high = start + step - 1 if end is None else min(start + step, end) - 1
        if holds(high):
            break
        if high + 1 == end or step.bit_length() > MOST_ROUND_BITS:
            return None
        low, step = high + 1, 2 * step
    while low < high:
        centre = (low + high) // 2
        low, high = (low, centre) if holds(centre) else (centre + 1, high)
    return low
