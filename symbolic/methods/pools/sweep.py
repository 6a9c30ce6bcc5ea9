"""The losses of a freeze game, by taking the dice of a roll from worst to best.

Let W be the least loss on the c worst dice when any number of them may be rerolled. One more die
gives W ← min(W + its loss, L(c + 1)), with no minimum at the last die, since one must be kept. So W
is always some L(m) plus a whole number, and counting the rolls by (face, c, W) serves every n.
"""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from functools import cache

from gmpy2 import mpq, mpz

from symbolic.algebra.bounds import Amount, Bounds
from symbolic.algebra.rationals import Rational, fraction
from symbolic.core.budget import spend
from symbolic.core.limits import exceeded, limits
from symbolic.methods.pools.freeze_game import Freeze
from symbolic.model.progress import report

Counts = dict[int, int]
"""Numbers of weighted rolls by their W = L(m) + extra, under the key `extra * stride + m`."""


class Losses:
    """L(0), …, L(dice): exact, or with a `precision`, each at most n·2^-precision too low.

    The error bound holds because L(n) is monotone in the earlier values, moves by no more than they
    do, and is rounded down once.
    """

    def __init__(self, game: Freeze, dice: int, precision: int | None = None) -> None:
        self.game, self.dice, self.precision = game, dice, precision
        self.stride = dice + 1
        self.unit = mpz(1) << (precision or 0)
        self.scaled = [mpz(0)]
        """Each L(n), times `unit`."""
        self.endings: list[Counts] = [{}]
        """For each n, the rolls of n dice by the W that optimal play makes of them."""
        self.duration = cache(self._duration)
        worst_first = list(zip(game.losses, game.weights, strict=True))[::-1]
        piles = [_Pile(loss * self.stride, weight) for loss, weight in worst_first]
        for n in range(1, dice + 1):
            report("solving for each number of dice", n, dice)
            self.endings.append(_sum(pile.add_die(n) for pile in piles))
            self.record(n)
            if n < dice:
                self.allow_reroll(n, piles)

    def record(self, n: int) -> None:
        rerolls: dict[int, int] = defaultdict(int)
        rolls = self.game.total**n
        whole = self.game.fee(n) * rolls
        for key, count in self.endings[n].items():
            extra, m = divmod(key, self.stride)
            rerolls[m] += count
            whole += extra * count
        loss = whole * self.unit + sum(self.scaled[m] * count for m, count in rerolls.items())
        if self.precision is None:
            factor = mpz(rolls)
            self.unit *= factor
            self.scaled = [*(earlier * factor for earlier in self.scaled), loss]
        else:
            self.scaled.append(loss // rolls)

    def allow_reroll(self, n: int, piles: list["_Pile"]) -> None:
        """Apply W ← min(W, L(n)), and let each face start a run above n dice of worse faces."""
        largest_keys = []
        for m in range(n):
            extra, remainder = divmod(self.scaled[n] - self.scaled[m], self.unit)
            if not remainder and not self.precision and self.duration(n) < self.duration(m):
                extra -= 1
            largest_keys.append(int(extra) * self.stride + m)
        below: Counts = {}
        held = sum(map(len, self.endings))
        for pile in piles:
            tops = pile.cap(largest_keys, self.stride, n)
            pile.runs.append(below)
            below = _sum([below, tops])
            counts = sum(map(len, pile.runs))
            spend("arithmetic", 2 * n + counts * (1 + n / 500))
            held += counts
            if held > limits().states:
                raise exceeded("states", f"the rolls of {n} such dice have too many different sums")

    def _duration(self, n: int) -> Rational:
        """The mean number of rounds with n dice, which breaks ties."""
        later = sum(c * self.duration(key % self.stride) for key, c in self.endings[n].items())
        return mpq(later, self.game.total**n) + (n > 0)

    def lower(self, n: int) -> Fraction:
        return fraction(mpq(self.scaled[n], self.unit))

    def upper(self, n: int) -> Fraction:
        return fraction(mpq(self.scaled[n] + (n if self.precision else 0), self.unit))

    def value(self, n: int) -> Amount:
        """The optimal mean payoff with n dice."""
        if not (self.precision and n):
            return self.game.payoff(n, self.lower(n))
        return Bounds(*sorted(self.game.payoff(n, end) for end in (self.lower(n), self.upper(n))))

    def variance(self, dice: int) -> Fraction:
        """The variance of the payoff, from exact losses."""
        squares = [mpz(0)]
        for n in range(1, dice + 1):
            square = mpz(0)
            for key, count in self.endings[n].items():
                extra, m = divmod(key, self.stride)
                extra += self.game.fee(n)
                square += count * (extra * (extra * self.unit + 2 * self.scaled[m]) + squares[m])
            squares.append(square // self.game.total**n)
        spread = squares[dice] * self.unit - self.scaled[dice] ** 2
        return fraction(mpq(spread, (self.unit * self.game.scale) ** 2))


class _Pile:
    """The partial rolls whose best dice show one face. `runs[c]` has those with c worse dice."""

    def __init__(self, step: int, weight: int) -> None:
        self.step, self.weight = step, weight
        self.runs: list[Counts] = [{0: 1}]
        self.ways: list[int] = []
        """For each run, the weighted ways to place the dice of this face among the others."""
        self.merged: Counts = {}

    def add_die(self, n: int) -> Counts:
        """Add a die of this face to each partial roll, making n dice, and count them together."""
        factor, step = n * self.weight, self.step
        self.ways = [ways * factor // (n - c) for c, ways in enumerate([*self.ways, 1])]
        merged: Counts = defaultdict(int)
        for run, ways in zip(self.runs, self.ways, strict=True):
            for key, count in run.items():
                merged[key + step] += count * ways
        self.merged = merged
        return merged

    def cap(self, largest_keys: list[int], stride: int, n: int) -> Counts:
        """Replace each W that is above L(n) by L(n), in the runs and in their merged counts."""
        step = self.step
        moved = {key - step: key for key in self.merged if key <= largest_keys[key % stride]}
        for c, run in enumerate(self.runs):
            kept = {moved[key]: count for key, count in run.items() if key in moved}
            if len(kept) < len(run):
                kept[n] = sum(run.values()) - sum(kept.values())
            self.runs[c] = kept
        tops = {key: self.merged[key] for key in moved.values()}
        if len(tops) < len(self.merged):
            tops[n] = sum(self.merged.values()) - sum(tops.values())
        return tops


def _sum(several: Iterable[Counts]) -> Counts:
    total: Counts = defaultdict(int)
    for counts in several:
        for key, count in counts.items():
            total[key] += count
    return total
