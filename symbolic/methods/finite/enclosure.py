"""Rigorous bounds on every value, in fixed-point arithmetic that rounds outwards.

Newton steps in floating point propose values x at the cuts of a part. They prove nothing: x is
accepted as a lower bound only when a pass that rounds down gives F(x) ≥ x, and as an upper bound
only when a pass that rounds up gives F(x) ≤ x, each with choices that end the game. Where the steps
do not get there, the part is solved exactly from the bounds that it leads to.
"""

from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from functools import cached_property, partial
from math import isfinite
from operator import mul

from gmpy2 import mpq

from symbolic.algebra.bounds import Bounds
from symbolic.algebra.elimination import Linear, Vector
from symbolic.algebra.rationals import exact_allowance
from symbolic.algebra.scc import Part
from symbolic.core.numbers import Number
from symbolic.methods.finite.bellman import BOTH, NOBODY, Bellman, Rule
from symbolic.methods.finite.end_components import staying
from symbolic.methods.finite.graph import MAX, Graph, Step
from symbolic.methods.finite.policy_iteration import PolicyIteration
from symbolic.model.progress import report

BELOW, ABOVE = -1, 1
MOST_ROUNDS = 60
FLOAT_BITS = 500


class FixedPointBounds:
    """Bounds in units of 2^-precision. `trapping` holds the first cut of each part with a trap."""

    def __init__(
        self,
        graph: Graph,
        parts: Sequence[Part],
        trapping: Collection[int],
        picks: list[int],
        precision: int,
    ) -> None:
        self.graph, self.picks, self.precision = graph, picks, precision
        self.tables = {
            side: Bellman(graph, picks, partial(_fixed_rule, precision, side), _fixed_mean)
            for side in (BELOW, ABOVE)
        }
        self.budget = exact_allowance()
        self.guess = 0
        self.factored: tuple[Part, int, Linear] | None = None
        for done, part in enumerate(parts):
            report("enclosing values", done, len(parts))
            if part.cuts:
                self.enclose_cycles(part, part.cuts[0] in trapping)
            else:
                self.tables[BELOW].sweep(part)
                self.tables[ABOVE].sweep(part)

    def bounds(self, node: int, plus: Number = 0) -> Bounds:
        lower, upper = (Fraction(t.values[node], 1 << self.precision) for t in self.tables.values())
        return Bounds(lower + plus, upper + plus)

    def candidates(self, node: int) -> tuple[int, ...]:
        """The options at a choice that the bounds do not show to be worse than another."""
        lower, upper = self.tables[BELOW].worth(node), self.tables[ABOVE].worth(node)
        if self.graph.step(node).sense == MAX:
            sure = max(lower)
            return tuple([i for i, worth in enumerate(upper) if worth >= sure])
        sure = min(upper)
        return tuple([i for i, worth in enumerate(lower) if worth <= sure])

    def enclose_cycles(self, part: Part, has_trap: bool) -> None:
        start = [self.guess] * len(part.cuts)
        for side in (-self.graph.sense, self.graph.sense):
            values = self.tables[side].values
            for cut, value in zip(part.cuts, start, strict=True):
                values[cut] = value
            ending = {node: self.picks[node] for node in part.nodes} if has_trap else {}
            if not self.approach(part, side, has_trap):
                for node, pick in ending.items():
                    self.picks[node] = pick
                self.round_exact(part, side)
                self.factored = None
            start = [values[cut] for cut in part.cuts]
        self.guess = start[-1]

    def approach(self, part: Part, side: int, has_trap: bool) -> bool:
        """Aim a little outside the solution, so that rounding cannot spoil the test."""
        table = self.tables[side]
        margin = len(part.inner) + 4
        for attempt in range(MOST_ROUNDS + self.precision // 16):
            free = NOBODY if has_trap and not attempt else BOTH
            gaps = table.sweep(part, free)
            if has_trap and staying(self.graph, part.nodes, self.picks):
                return False
            if free and all(0 <= -side * gap <= 2 * margin for gap in gaps.values()):
                return True
            try:
                self.newton(part, table, {cut: gap + side * margin for cut, gap in gaps.items()})
            except ArithmeticError:  # In floating point the system is singular, or overflows.
                return False
        return False

    def newton(self, part: Part, table: Bellman, gaps: Vector) -> None:
        switches = self.tables[BELOW].switches + self.tables[ABOVE].switches
        if not self.factored or self.factored[0] is not part or self.factored[1] != switches:
            self.factored = part, switches, Linear(table.returns(part, 1.0))
        shift = max(0, max(gap.bit_length() for gap in gaps.values()) - FLOAT_BITS)
        changes = self.factored[2].solve({cut: float(gap >> shift) for cut, gap in gaps.items()})
        if not all(map(isfinite, changes.values())):
            raise OverflowError
        for cut, change in changes.items():
            table.values[cut] += round(change) << shift

    @cached_property
    def exact(self) -> PolicyIteration:
        return PolicyIteration(self.graph, self.picks)

    def round_exact(self, part: Part, side: int) -> None:
        values, unit = self.tables[side].values, 1 << self.precision
        for target in {target for node in part.nodes for target in self.graph.targets[node]}:
            self.exact.values[target] = mpq(values[target], unit)
        self.exact.settle(part, self.budget)
        for node in part.nodes:
            values[node] = int(_fixed(self.exact.values[node], self.precision, side))


def _fixed(number: Number, precision: int, side: int) -> int:
    return -side * ((-side * number.numerator << precision) // number.denominator)


def _fixed_mean(weights: tuple[int, ...], values: Iterable[int], gain: int, total: int) -> int:
    weighted: int = sum(map(mul, weights, values), gain)
    return weighted // total


def _fixed_rule(precision: int, side: int, step: Step) -> Rule:
    if step.sense:
        gains = tuple(_fixed(reward, precision, side) for reward in step.rewards)
        return step.sense, (), 1, gains if any(gains) else None
    gain = _fixed(sum(map(mul, step.weights, step.rewards)), precision, side)
    round_up = step.total - 1 if side == ABOVE else 0
    return step.sense, step.weights, step.total, gain + round_up
