"""The losses of a freeze game by a second method, which shares no step with `sweep`.

Condition on j, the number of dice short of the best face. Once L has flattened, keeping one of
them by choice cannot pay, which is checked for each j, and then only j matters. For the few small
j where it can pay, the multisets of those dice are listed.
"""

from collections import Counter
from fractions import Fraction
from itertools import accumulate, combinations_with_replacement
from math import comb, factorial, prod

from gmpy2 import mpq, mpz

from symbolic.algebra.rationals import Rational, fraction
from symbolic.core.limits import exceeded, limits
from symbolic.methods.pools.freeze_game import Freeze

Plan = tuple[int, int]
"""The number of dice rerolled, and the loss on those kept."""


def losses_by_conditioning(game: Freeze, dice: int) -> list[Fraction]:
    """L(0), …, L(dice), exactly."""
    table = _Table(game)
    for n in range(1, dice + 1):
        table.extend(n)
    return [fraction(mpq(loss, table.unit)) for loss in table.scaled]


class _Table:
    def __init__(self, game: Freeze) -> None:
        self.game = game
        self.others = dict(zip(game.losses[1:], game.weights[1:], strict=True))
        self.short = sum(self.others.values())
        self.unit = mpz(1)
        self.scaled = [mpz(0)]
        self.keeping: list[Counter[Plan] | None] = [None]
        """For each j, the best plans that keep some of j short dice, or None if none can pay."""

    def cost(self, plan: Plan) -> Rational:
        return self.scaled[plan[0]] + plan[1] * self.unit

    def extend(self, n: int) -> None:
        forced = self.listed(n) if self.keeping[n - 1] is not None else self.best_of(n)
        plans = forced.copy()
        cheapest = n - 1
        for j in reversed(range(n)):
            cheapest = j if self.scaled[j] <= self.scaled[cheapest] else cheapest
            ways = comb(n, j) * self.game.weights[0] ** (n - j)
            for plan, count in (self.keeping[j] or {(cheapest, 0): self.short**j}).items():
                better = plan if self.cost(plan) < self.scaled[cheapest] else (cheapest, 0)
                plans[better] += ways * count
        rolls = mpz(self.game.total) ** n
        loss = sum(self.cost(plan) * count for plan, count in plans.items())
        self.unit *= rolls
        self.scaled = [*(old * rolls for old in self.scaled), loss + self.game.fee(n) * self.unit]
        least = min(self.others, default=0)
        may_pay = any(self.cost((m, (n - m) * least)) < self.scaled[n] for m in range(n))
        self.keeping.append(forced if may_pay else None)

    def best_of(self, j: int) -> Counter[Plan]:
        """The rolls of j short dice when just the best of them is kept."""
        plans: Counter[Plan] = Counter()
        no_better = self.short
        for loss, weight in self.others.items():
            plans[j - 1, loss] = no_better**j - (no_better - weight) ** j
            no_better -= weight
        return plans

    def listed(self, j: int) -> Counter[Plan]:
        """The rolls of j short dice, each with its best plan that keeps at least one."""
        if comb(j + len(self.others) - 1, j) > limits().states:
            raise exceeded("states", f"{j} such dice have too many rolls to list")
        plans: Counter[Plan] = Counter()
        for roll in combinations_with_replacement(self.others, j):
            orders = factorial(j) // prod(map(factorial, Counter(roll).values()))
            choices = ((j - kept, loss) for kept, loss in enumerate(accumulate(roll), 1))
            plans[min(choices, key=self.cost)] += orders * prod(map(self.others.__getitem__, roll))
        return plans
