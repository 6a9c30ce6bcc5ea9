"""Look for a counterexample to a claim, from the small sizes up to the largest in reach."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction

from symbolic.algebra.balls import rational
from symbolic.core.budget import Allowance, attempting, counting
from symbolic.core.errors import Declined, LimitReached, NoAnswer
from symbolic.engine import allowances
from symbolic.methods.hazard.solution import CounterSolved
from symbolic.methods.hazard.solver import is_long
from symbolic.model import progress
from symbolic.verification.arithmetic import Undefined
from symbolic.verification.decision import SPARE_DIGITS, Outcome, Solver, judge
from symbolic.verification.parsing import Claim

RUN = 100
"""This many sizes in a row come first, as far as their allowance goes."""
LARGE_SIZES = (
    *(2**power for power in range(3, 10)),
    *(10**3, 10**4 + 1, 10**5, 10**6 + 3, 10**9, 10**15 + 7, 10**30, 10**100),
)
GRID = 12
"""A parameter that is not whole takes the fractions with denominators up to this."""
PAYOFFS = 40
QUANTILES = (Fraction(1, 100), Fraction(1, 2), Fraction(99, 100))
LIMIT_POINTS = tuple(Fraction(half, 2) for half in (0, 1, 2, 3, 6))


@dataclass(frozen=True)
class Failure:
    point: Mapping[str, Fraction]
    outcome: Outcome


@dataclass
class Search:
    """`exact` and `close` list the sizes that passed, in exact arithmetic and to the digits asked.

    `undefined` and `undecided` list those with a point that had no meaning, or was too near a tie.
    """

    claim: Claim
    values: Mapping[str, Fraction]
    solver: Solver
    digits: int
    exact: list[Fraction] = field(default_factory=list)
    close: list[Fraction] = field(default_factory=list)
    undefined: list[Fraction] = field(default_factory=list)
    undecided: list[Fraction] = field(default_factory=list)
    last: Outcome | None = None

    def run(self, start: Fraction | None, whole: bool) -> Failure | None:
        """The first failure among the sizes from `start`, which are whole numbers if `whole`."""
        given = self.values[self.claim.symbol]
        if not self.claim.varies:
            return self.test(given)
        with counting() as work:
            return self.among(
                _whole_sizes(start, work) if whole else _fractions(given, start), whole
            )

    def among(self, sizes: Iterable[Fraction], whole: bool) -> Failure | None:
        passed = None
        for size in sizes:
            try:
                with attempting(allowances.CLAIM_SIZE) if self.exact or self.close else counting():
                    failure = self.test(size)
            except (Declined, LimitReached):
                break
            if failure is not None:
                return (
                    self.earliest(passed, size, failure)
                    if whole and passed is not None
                    else failure
                )
            passed = size
        return None

    def earliest(self, low: Fraction, high: Fraction, failure: Failure) -> Failure:
        """By bisection, a failure that comes straight after a size that does not fail."""
        # If that is out of reach, the failure in hand is still a counterexample.
        with suppress(Declined, LimitReached), attempting(allowances.CLAIM_SIZE):
            while high - low > 1:
                wide = low > 0 and high > 4 * low
                size = Fraction(math.isqrt(int(low * high)) if wide else (low + high) // 2)
                found = self.test(size)
                low, high, failure = (low, size, found) if found else (size, high, failure)
        return failure

    def test(self, size: Fraction) -> Failure | None:
        progress.report("testing sizes", len(self.exact) + len(self.close))
        outcomes = []
        for point, outcome in self.outcomes(size):
            if outcome is None:
                _note(self.undefined, size)
                continue
            self.last = outcome
            if outcome.holds is False:
                return Failure(point, outcome)
            if outcome.holds is None:
                _note(self.undecided, size)
            else:
                outcomes.append(outcome)
        if outcomes:
            (self.exact if all(each.exact for each in outcomes) else self.close).append(size)
        return None

    def outcomes(self, size: Fraction) -> Iterator[tuple[dict[str, Fraction], Outcome | None]]:
        """Each point at this size, with None where the claim or the game has no meaning."""
        claim = self.claim
        place = {claim.symbol: size} if claim.varies else {}
        points = [place]
        if claim.point is not None:
            points = [place | {claim.point: x} for x in self.payoffs(size)]
        if not points:
            yield place, None
        for point in points:
            names = {name: rational(value) for name, value in {**self.values, **point}.items()}
            try:
                yield point, judge(claim, names, self.solver, self.digits)
            except (Declined, LimitReached):
                raise
            except (Undefined, NoAnswer):
                yield point, None

    def payoffs(self, size: Fraction) -> list[Fraction]:
        """Those that the claim's point runs over: the first, and in a long law some quantiles."""
        if self.claim.has_limit:
            return list(LIMIT_POINTS)
        try:
            solved = self.solver(size, self.digits + SPARE_DIGITS)
            if isinstance(solved, CounterSolved) and is_long(solved.play):
                first = {x for x, _ in solved.law(len(QUANTILES)).chances}
                return sorted(first | set(map(solved.quantile, QUANTILES)))
            return [x for x, _ in solved.law(PAYOFFS).chances]
        except (Declined, LimitReached):
            raise
        except (Undefined, NoAnswer):
            return []


def _note(sizes: list[Fraction], size: Fraction) -> None:
    if size not in sizes:
        sizes.append(size)


def _whole_sizes(start: Fraction | None, work: Allowance) -> Iterator[Fraction]:
    first = 1 if start is None else math.ceil(start)
    for size in range(first, first + RUN):
        yield Fraction(size)
        if work.spent > allowances.CLAIM_RUN:
            break
    yield from (Fraction(large) for large in LARGE_SIZES if large > size)


def _fractions(given: Fraction, start: Fraction | None) -> list[Fraction]:
    """Those between 0 and the whole number above the given value, the simplest first."""
    low = Fraction(0) if start is None else start
    width = max(math.ceil(given - low), 1)
    shares = {Fraction(top, bottom) for bottom in range(2, GRID + 1) for top in range(1, bottom)}
    ordered = sorted(shares, key=lambda share: (share.denominator, share))
    sizes = [low + width * share for share in (*ordered, Fraction(1, 1000), Fraction(999, 1000))]
    return list(dict.fromkeys([*sizes, given] if given >= low else sizes))
