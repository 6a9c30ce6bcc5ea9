"""What every method of solving a game hands back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from symbolic.algebra.bounds import Amount
from symbolic.core.errors import NoAnswer
from symbolic.core.ir import Value
from symbolic.model.machine import Machine, State


class Infinite(NoAnswer):
    """The value of the game has been shown to be infinite."""


class Unbounded(NoAnswer):
    """The game has infinitely many states, and no bound is known on what the far ones pay."""


@dataclass(frozen=True)
class Law:
    """Payoffs in ascending order with their chances, and the mass of those that are not listed."""

    chances: tuple[tuple[Fraction, Amount], ...]
    rest: Amount = Fraction(0)


@dataclass(frozen=True)
class Strategy:
    """Optimal play with all its ties: sentences where a rule fits, and a table for the rest."""

    rules: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()


class Solved(ABC):
    """A solved game. All but the value is worked out on demand, and may raise `NoAnswer`.

    The variance and the law are those of the optimal strategy that ends soonest on average.
    """

    value: Amount
    method: str
    """A plain sentence on how the value was found."""
    rule: str | None = "finite_game"
    """The kernel's rule that may prove the value."""
    is_reduced = False
    """Whether the game as it is written, which a proof must follow, was too large to list."""
    is_small = False
    """Whether the variance costs so little that it is given without being asked for."""

    @abstractmethod
    def strategy(self) -> Strategy | None:
        """None if the game has no choices."""

    @abstractmethod
    def best(self, state: State) -> tuple[Value, ...]:
        """Every optimal option at a choice. Always taking the first one ends the game soonest."""

    @abstractmethod
    def variance(self) -> Amount: ...

    @abstractmethod
    def law(self, most: int) -> Law:
        """The law of the payoff, listing at most `most` values."""

    @abstractmethod
    def at(self, x: Fraction) -> tuple[Amount, Amount]:
        """The chances that the payoff is x, and that it is at most x."""


class ValueOnly(Solved):
    """A method that leaves the variance and the law to the `listed` game, and to its limits."""

    is_reduced = True

    def __init__(self, listed: Callable[[], Solved]) -> None:
        self.listed = cache(listed)

    def variance(self) -> Amount:
        return self.listed().variance()

    def law(self, most: int) -> Law:
        return self.listed().law(most)

    def at(self, x: Fraction) -> tuple[Amount, Amount]:
        return self.listed().at(x)


class Tabled(ABC):
    """A solution that knows the value of each state of its `machine`, if it has one."""

    machine: Machine | None

    @abstractmethod
    def every_state(self) -> Iterator[State] | None:
        """None if they are too many to list."""

    @abstractmethod
    def value_at(self, state: State) -> Amount:
        """The optimal mean of what is still to be earned."""


class Analytic(Solved):
    """A solved game whose chances come from a formula, so that its law is never listed in full."""

    @abstractmethod
    def mass(self, x: Fraction) -> Amount:
        """The chance that the payoff is x."""

    @abstractmethod
    def up_to(self, x: Fraction) -> Amount:
        """The chance that the payoff is at most x."""

    @abstractmethod
    def beyond(self, x: Fraction) -> Amount:
        """The chance of more than x, with all its digits even if it is tiny."""

    @abstractmethod
    def support(self) -> tuple[Fraction | None, Fraction | None]:
        """Bounds on the payoff, with None on a side where it has none."""

    @abstractmethod
    def quantile(self, chance: Fraction) -> Fraction:
        """The least payoff whose cdf is at least `chance`."""

    @abstractmethod
    def is_whole(self) -> bool:
        """Whether every payoff is an integer."""

    @abstractmethod
    def sample(self, uniforms: Any) -> Any:
        """An array of payoffs, one for each of an array of numbers drawn from [0, 1)."""
