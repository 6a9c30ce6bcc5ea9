"""What every method of solving a game hands back."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction

from symbolic.algebra.bounds import Amount
from symbolic.core.errors import NoAnswer
from symbolic.core.ir import Value
from symbolic.model.machine import State


class Infinite(NoAnswer):
    """The value of the game has been shown to be infinite."""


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
    rule = "finite_game"
    """The kernel's rule that may prove the value."""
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
