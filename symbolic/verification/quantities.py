"""The mean, the variance and the chances of one game at any size, by the planner's methods."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Protocol, TypeVar, runtime_checkable

from flint import arb

from symbolic.algebra.ball_arithmetic import Undefined
from symbolic.algebra.balls import Number, ball, rational
from symbolic.algebra.bounds import Amount, Bounds
from symbolic.core.budget import attempting
from symbolic.core.errors import BadInput, Declined, LimitReached, NoAnswer
from symbolic.core.ir import Program, Value
from symbolic.core.limits import limits, using
from symbolic.core.numbers import whole_if_possible
from symbolic.engine import allowances
from symbolic.engine.solved import Infinite, Solved
from symbolic.methods.values import solve_program
from symbolic.model.constants import constants, whole_marks
from symbolic.verification.closed_forms import ClosedForms

MOST_STATES = 100_000
PAYOFFS, LONGEST_LAW = 40, 400
QUANTILES = (Fraction(1, 100), Fraction(1, 2), Fraction(99, 100))
FAR = 10**6
"""A method that does not list the states does as well at this size as at any other."""
T = TypeVar("T")


@runtime_checkable
class _LongLaw(Protocol):
    def quantile(self, chance: Fraction) -> Fraction: ...


class Quantities:
    """The solver comes first, and closed forms where it is slow or out of reach.

    Each method raises `Undefined` if the game has no value, or else `Declined`.
    """

    def __init__(self, program: Program, values: Mapping[str, Value], symbol: str) -> None:
        self.program, self.values, self.symbol = program, values, symbol
        self.constants = constants(program, values, symbol)
        self.forms = ClosedForms(program, values, symbol, whole_marks(self.constants))
        self._solved = lru_cache(maxsize=64)(self._solve)
        self._any_solved = False
        self._slow_from: Fraction | None = None
        self._too_hard: dict[str, list[Fraction]] = {}
        """The sizes at which the solver gave up on each quantity."""

    def number(
        self, name: str, size: Fraction, digits: int, payoff: Fraction | None = None
    ) -> Number:
        """One of `mean` and `variance`, or of `pmf` and `cdf` at a payoff."""

        def read(solved: Solved) -> Number:
            if payoff is not None:
                return _number(solved.at(payoff)[name == "cdf"])
            if name == "mean":
                return _number(solved.value)
            try:
                return _number(solved.variance())
            except Infinite:
                return arb.pos_inf()

        if self._slow_from is not None and size > self._slow_from:
            with suppress(Declined):
                return self.forms.value(name, size, payoff)
        try:
            return self._ask(name, size, digits, read)
        except Declined:
            return self.forms.value(name, size, payoff)

    def moment(self, order: int, size: Fraction, digits: int) -> Number:
        """The mean of a power. Past the second, only a law with few payoffs gives it."""
        if order <= 2:
            mean = self.number("mean", size, digits)
            return self.number("variance", size, digits) + mean**2 if order == 2 else mean**order

        def read(solved: Solved) -> Number:
            law = solved.law(LONGEST_LAW)
            if law.rest != 0:
                raise Declined("the law has too many payoffs")
            return sum((rational(x) ** order * _number(p) for x, p in law.chances), rational(0))

        return self._ask("moment", size, digits, read)

    def payoffs(self, size: Fraction, digits: int, wished: Iterable[Fraction]) -> list[Fraction]:
        """Some that have a chance: the first, a long law's quantiles, and any that are `wished`."""

        def read(solved: Solved) -> list[Fraction]:
            is_long = isinstance(solved, _LongLaw)
            law = solved.law(len(QUANTILES) if is_long else PAYOFFS)
            found = {x for x, _ in law.chances}
            if isinstance(solved, _LongLaw):
                found |= set(map(solved.quantile, QUANTILES))
            if law.rest != 0:
                found |= {x for x in set(wished) - found if _number(solved.at(x)[0]) > 0}
            return sorted(found)

        return self._ask("payoffs", size, digits, read)

    def _ask(self, name: str, size: Fraction, digits: int, read: Callable[[Solved], T]) -> T:
        too_hard = self._too_hard.setdefault(name, [])
        if self._is_hopeless(size, too_hard):
            raise Declined("a smaller size was too hard")
        most = min(MOST_STATES, limits().states)
        modest = replace(limits(), states=most, items=min(MOST_STATES, limits().items))
        work = allowances.CLAIM_SIZE if self._any_solved else allowances.CLAIM_FIRST_SIZE
        try:
            with using(modest), attempting(work) as allowance:
                found = read(self._solved(size, digits))
        except (LimitReached, Declined):
            too_hard.append(size)
            raise Declined("the size is too hard") from None
        except (BadInput, NoAnswer):
            raise Undefined from None
        self._any_solved = True
        if allowance.spent > allowances.CLAIM_SLOW_SIZE and self._slow_from is None:
            self._slow_from = size
        return found

    def _is_hopeless(self, size: Fraction, too_hard: list[Fraction]) -> bool:
        """Past a size that was too hard, only a far larger one may suit another method."""
        if not isinstance(self.values[self.symbol], int):
            return size in too_hard
        return any(hard <= size and (size < FAR or hard >= FAR) for hard in too_hard)

    def _solve(self, size: Fraction, digits: int) -> Solved:
        values = {**self.values, self.symbol: whole_if_possible(size)}
        return solve_program(self.program, values, digits)


def _number(value: Amount) -> Number:
    return ball(value) if isinstance(value, Bounds) else rational(value)
