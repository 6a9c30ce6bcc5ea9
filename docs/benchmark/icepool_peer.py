"""Print the exact value of maximum dice, by icepool: icepool_peer.py DICE FACES plain|tuned.

Both take the dice from worst to best with one evaluator, and so one cache, for all pool sizes. The
plain one keeps the worth of the best split as a fraction. The tuned one keeps it as two small
integers: that is the method of diceproof's own fast path, written for this one game.
"""

import sys
from fractions import Fraction
from math import ceil

import icepool


class Plain(icepool.MultisetEvaluator):
    """Takes the dice from worst to best, keeping the worth of the best split of those seen."""

    def __init__(self) -> None:
        self.values = [Fraction(0)]

    def initial_state(self, order, outcomes, *sizes):
        if order != icepool.Order.Ascending:
            raise icepool.UnsupportedOrder
        return 0, 0

    def next_state(self, state, order, outcome, count):
        first, worth = state
        for seen in range(first, first + count):
            worth = max(worth, self.values[seen]) + outcome
        return first + count, worth

    def final_outcome(self, state, order, outcomes, *sizes):
        return state[1]

    def add_a_die(self, die: icepool.Die) -> None:
        self.values.append(self.evaluate(die.pool(len(self.values))).mean())


class Tuned(icepool.MultisetEvaluator):
    """The same recursion, with no fraction in a state.

    A state (seen, rerolled, kept) is worth `values[rerolled] + kept`. As in `Plain`, it does not
    depend on the size of the pool, so icepool's cache serves every size.
    """

    def __init__(self) -> None:
        self.values = [Fraction(0)]
        self.gains = [[0]]
        """`gains[n][m]` is `values[n] - values[m]`, rounded up."""

    def initial_state(self, order, outcomes, *sizes):
        if order != icepool.Order.Ascending:
            raise icepool.UnsupportedOrder
        return 0, 0, 0

    def next_state(self, state, order, outcome, count):
        first, rerolled, kept = state
        for seen in range(first, first + count):
            if kept < self.gains[seen][rerolled]:
                rerolled, kept = seen, 0
            kept += outcome
        return first + count, rerolled, kept

    def add_a_die(self, die: icepool.Die) -> None:
        ends = self.evaluate(die.pool(len(self.values)))
        weights, sums = [0] * len(self.values), 0
        for (_, rerolled, kept), weight in ends.items():
            weights[rerolled] += weight
            sums += kept * weight
        rest = sum(weight * value for weight, value in zip(weights, self.values, strict=True))
        value = (rest + sums) / ends.denominator()
        self.values.append(value)
        self.gains.append([ceil(value - earlier) for earlier in self.values])


def main(dice: int, faces: int, style: str) -> None:
    evaluator = Tuned() if style == "tuned" else Plain()
    for _ in range(dice):
        evaluator.add_a_die(icepool.d(faces))
    sys.set_int_max_str_digits(0)
    print(evaluator.values[-1])


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3])
