"""Look for a counterexample to a claim, from the small sizes up to the largest in reach.

The sizes include each constant's inverse and neighbours, and up to 60 in a row after each. After a
failure at a large size, bisection finds a failing size that follows one that passes. A strict
inequality that stays too close to decide at four times the precision is skipped, and so is a point
where the claim or the game has no finite value.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain

import sympy

from symbolic.algebra.ball_arithmetic import Undefined
from symbolic.asymptotics.conditions import boundaries
from symbolic.core.budget import attempting
from symbolic.core.errors import Declined
from symbolic.engine import allowances
from symbolic.model import progress
from symbolic.model.constants import whole_marks
from symbolic.verification.decision import SPARE_DIGITS, Comparison, Judge
from symbolic.verification.landmarks import BEYOND, period

RUN = 100
"""This many sizes in a row come first, as far as their allowance goes."""
LARGE_SIZES = (
    *(2**power for power in range(3, 10)),
    *(10**3, 10**4 + 1, 10**5, 10**6 + 3, 10**9, 10**15 + 7, 10**30, 10**100),
)
GRID = 12
"""A parameter that is not whole takes the fractions with denominators up to this."""
NEAR = Fraction(1, 10**6)
LIMIT_POINTS = tuple(Fraction(half, 2) for half in (0, 1, 2, 3, 6))
MOST_WISHES = 12
"""Of the numbers in the claim and the rules, this many of the largest are tried as payoffs."""
OVERHEAD = 2000
"""The work of testing a size at all."""


@dataclass(frozen=True)
class Failure:
    point: Mapping[str, Fraction]
    outcome: Comparison


@dataclass(frozen=True)
class Sizes:
    """What a claim is about: the whole numbers from `low` on, or else those from it to `high`."""

    low: Fraction
    high: Fraction | None = None
    has_low: bool = True

    @staticmethod
    def of(given: int | Fraction, start: Fraction | None) -> Sizes:
        if isinstance(given, int):
            return Sizes(Fraction(1 if start is None else math.ceil(start)))
        low = Fraction(min(0, math.floor(given))) if start is None else start
        return Sizes(low, low + max(math.floor(given - low), 0) + 1, start is not None)

    def __contains__(self, size: Fraction) -> bool:
        above = size > self.low or (size == self.low and self.has_low)
        return above and size < (BEYOND if self.high is None else self.high)

    def around(self, number: Fraction) -> list[Fraction]:
        """The number and its neighbours on each side."""
        if self.high is None:
            return [Fraction(round(number) + step) for step in (-1, 0, 1)]
        return [number * (1 - NEAR), number, number * (1 + NEAR)]


class Search:
    """`exact` and `close` list the sizes that passed, in exact arithmetic and to the digits asked.

    `undefined` and `undecided` list those with a point that had no meaning, or was too near a tie.
    `doubts` has the outcomes of the latter.
    """

    def __init__(self, judge: Judge, given: int | Fraction, start: Fraction | None) -> None:
        self.judge, self.claim = judge, judge.claim
        self.given, self.sizes = Fraction(given), Sizes.of(given, start)
        self.constants = judge.constants(self.claim.tree)
        self.marks = whole_marks(self.constants)
        self.exact: list[Fraction] = []
        self.close: list[Fraction] = []
        self.undefined: list[Fraction] = []
        self.undecided: list[Fraction] = []
        self.doubts: list[Comparison] = []
        self._tried: set[Fraction] = set()
        self._spent = 0.0
        self._too_costly = BEYOND

    @property
    def passed(self) -> list[Fraction]:
        return sorted((*self.exact, *self.close))

    def run(self) -> Failure | None:
        if not self.claim.varies:
            return self.test(self.given)
        sizes = self._whole_sizes() if self.sizes.high is None else self._fractions(self.sizes.high)
        return self._first_failure(sizes) or self.past_formulas()

    def past_formulas(self) -> Failure | None:
        """Test on both sides of wherever a formula found so far begins or ends."""
        forms, seen = self.judge.game.forms, 0
        while self.claim.varies and len(found := forms.conditions()) > seen:
            seen = len(found)
            if failure := self._first_failure(self._edges(found)):
                return failure
        return None

    def _edges(self, conditions: Iterable[sympy.Basic]) -> list[Fraction]:
        roots = (root for c in conditions for n in c.free_symbols for root in boundaries(c, n))
        near = (r if r.is_Rational else sympy.Rational(r.evalf(60)) for r in roots)
        edges = {Fraction(int(each.p), int(each.q)) for each in near}
        if self.sizes.high is None:
            self.marks = sorted({*self.marks, *(round(edge) for edge in edges if edge > 0)})
        return sorted({size for edge in edges for size in self.sizes.around(edge)})

    def _whole_sizes(self) -> Iterator[Fraction]:
        low = int(self.sizes.low)
        yield from self._while_cheap(range(low, low + RUN), allowances.CLAIM_RUN)
        chief = {self.given, *LARGE_SIZES, *(mark + 1 for mark in self.marks), 10 * low + 1}
        yield from map(Fraction, sorted({*chief, *self.marks}))
        reached = max(self.passed, default=0)
        marks, length = [mark for mark in self.marks if mark <= reached], period(self.marks)
        after = (range(int(each), int(each) + length + 1) for each in (reached, *marks[::-1]))
        below = (mark - 1 for mark in marks)
        yield from self._while_cheap(chain(below, *after), allowances.CLAIM_REMAINDERS)

    def _while_cheap(self, sizes: Iterable[int], work: int) -> Iterator[Fraction]:
        most = self._spent + work
        for size in sizes:
            if self._spent > most:
                return
            yield Fraction(size)

    def _fractions(self, high: Fraction) -> Iterator[Fraction]:
        """The simplest first, and then those beside the ends and the constants."""
        low = self.sizes.low
        shares = [
            Fraction(top, bottom) for bottom in range(2, GRID + 1) for top in range(1, bottom)
        ]
        yield from (low + (high - low) * share for share in shares)
        yield from (self.given, low, low + (high - low) / 1000, high - (high - low) / 1000)
        for number in sorted(self.constants - {low, high}):
            for each in (number, 1 - number, 1 / number) if number else ():
                yield from self.sizes.around(each) if each not in (low, high) else ()

    def _first_failure(self, sizes: Iterable[Fraction]) -> Failure | None:
        for size in sizes:
            is_new = size in self.sizes and size not in self._tried and size < self._too_costly
            if is_new and (failure := self.test(size)):
                return self._earliest(size, failure) if self.sizes.high is None else failure
        return None

    def _earliest(self, high: Fraction, failure: Failure) -> Failure:
        """By bisection, a failure that comes straight after a size that does not fail."""
        low = max((size for size in self._tried if size < high), default=high)
        most = self._spent + allowances.CLAIM_BISECTION
        while high - low > 1 and self._spent < most:
            wide = low > 0 and high > 4 * low
            size = Fraction(math.isqrt(int(low * high)) if wide else (low + high) // 2)
            found = self.test(size)
            low, high, failure = (low, size, found) if found else (size, high, failure)
        return failure

    def test(self, size: Fraction) -> Failure | None:
        """A size that is out of reach is passed over, and is noted nowhere."""
        progress.report("testing sizes", len(self.exact) + len(self.close))
        self._tried.add(size)
        try:
            with attempting(allowances.CLAIM_TEST) as work:
                return self._failure_at(size)
        except Declined:
            if work.left <= 0 and self.sizes.high is None:
                self._too_costly = size
            return None
        finally:
            self._spent += OVERHEAD + work.spent

    def _failure_at(self, size: Fraction) -> Failure | None:
        passes = []
        for point, outcome in self._outcomes(size):
            if outcome is None:
                _note(self.undefined, size)
            elif outcome.holds is None:
                _note(self.undecided, size)
                self.doubts.append(outcome)
            elif outcome.holds:
                passes.append(outcome)
            else:
                return Failure(point, outcome)
        if passes:
            (self.exact if all(each.exact for each in passes) else self.close).append(size)
        return None

    def _outcomes(self, size: Fraction) -> Iterator[tuple[dict[str, Fraction], Comparison | None]]:
        """Each point at this size, with None where the claim or the game has no meaning."""
        claim = self.claim
        place = {claim.symbol: size} if claim.varies else {}
        points = [place]
        if claim.point is not None:
            points = [place | {claim.point: x} for x in self._payoffs(size)]
        if not points:
            yield place, None
        for point in points:
            try:
                yield point, self.judge(point)
            except Undefined:
                yield point, None

    def _payoffs(self, size: Fraction) -> list[Fraction]:
        numbers = sorted(each for each in self.constants if abs(each) < BEYOND)[-MOST_WISHES:]
        if self.claim.has_limit:
            past = (Fraction(math.floor(each) + 1) for each in numbers if each >= LIMIT_POINTS[-1])
            return sorted({*LIMIT_POINTS, *past})
        wished = {each + step for each in numbers for step in (0, 1)}
        try:
            return self.judge.game.payoffs(size, self.judge.digits + SPARE_DIGITS, wished)
        except Undefined:
            return []


def _note(sizes: list[Fraction], size: Fraction) -> None:
    if size not in sizes:
        sizes.append(size)
