"""A counter game at given sizes with its payoff: moments and chances, as exact numbers or balls."""

from __future__ import annotations

from dataclasses import dataclass

from flint import fmpq

from symbolic.algebra.balls import Number
from symbolic.algebra.univariate import Ratio
from symbolic.core.errors import NoAnswer
from symbolic.engine.solved import Infinite
from symbolic.methods.hazard import tail_bounds
from symbolic.methods.hazard.rate import Hazard
from symbolic.methods.hazard.survival_sums import survival_sum


@dataclass(frozen=True, eq=False)
class SizedCounter:
    """Stopping in round j pays `payoff(j)`. Getting through every round pays `final`."""

    hazard: Hazard
    payoff: Ratio
    final: fmpq

    @staticmethod
    def of(hazard: Hazard, payoff: Ratio, final: fmpq) -> SizedCounter:
        """End the rounds at the first that surely stops, if the formulas cover one."""
        last = hazard.rounds
        sure = (Ratio.of(1) / hazard.going).first_pole(last) if not hazard.going.is_zero else 0
        if sure is not None and last != 0:
            return SizedCounter(Hazard(hazard.stop, sure + 1), payoff, payoff(sure))
        if last is not None and hazard.stop.bottom(last) != 0 and payoff.bottom(last) != 0:
            covered = hazard.stop(last) == 1 and payoff(last) == final
            hazard = Hazard(hazard.stop, last + 1) if covered else hazard
        return SizedCounter(hazard, payoff, final)

    def moment(self, power: int, bits: int) -> tuple[Number, str]:
        """The mean of the payoff (1) or of its square (2), and the method that gave it."""
        weight = self.hazard.stop * self.payoff
        weight = weight * self.payoff if power == 2 else weight
        self.require_finite(weight, "mean" if power == 1 else "variance")
        total, method = survival_sum(self.hazard, weight, bits)
        if self.hazard.rounds is not None and self.final != 0:
            total += self.final**power * self.hazard.survival(self.hazard.rounds)
        return total, method

    def mean(self, bits: int) -> Number:
        return self.moment(1, bits)[0]

    def variance(self, bits: int) -> Number:
        mean = self.mean(bits)
        return self.moment(2, bits)[0] - mean * mean

    def require_finite(self, weight: Ratio, quantity: str) -> None:
        if not tail_bounds.ends_surely(self.hazard):
            raise NoAnswer(
                "the game may go on for ever, so it has no value: its chances of stopping in "
                "each round add up to a finite number",
                "Give the loop a last round, or a chance of stopping that falls more slowly.",
            )
        if not tail_bounds.converges(self.hazard, weight):
            sign = "" if weight.lead > 0 else "minus "
            raise Infinite(
                f"the {quantity} is {sign}infinite: the chance of lasting k rounds falls only "
                f"like 1/k^({self.hazard.stop.lead}), which is too slowly for the sum to converge"
            )

    def rounds_paying(self, payoff: fmpq) -> list[tuple[int, int | None]]:
        """The stretches [first, end) of rounds in which stopping pays exactly this."""
        gap, rounds = (self.payoff - Ratio.of(payoff)).top, self.hazard.rounds
        if gap.is_zero():
            return [(0, rounds)]
        roots = sorted(int(root) for root, _ in gap.roots() if root.q == 1 and root >= 0)
        return [(root, root + 1) for root in roots if rounds is None or root < rounds]

    def rounds_paying_up_to(self, payoff: fmpq) -> list[tuple[int, int | None]]:
        return (self.payoff - Ratio.of(payoff)).not_positive(self.hazard.rounds)

    def chance(
        self, stretches: list[tuple[int, int | None]], final: bool, exact_bits: int
    ) -> Number:
        """The chance of stopping in these rounds or, if `final`, of getting through them all."""
        hazard, total = self.hazard, fmpq(0)
        if final and hazard.rounds is not None:
            if stretches and stretches[-1][1] == hazard.rounds:
                stretches = [*stretches[:-1], (stretches[-1][0], None)]
            else:
                stretches = [*stretches, (hazard.rounds, None)]
        for first, end in stretches:
            reached = hazard.survival(first, exact_bits)
            if end == first + 1:
                total += reached * hazard.stop(first)
            else:
                total += reached if end is None else reached - hazard.survival(end, exact_bits)
        return total
