"""What a method hands to a tactic: one kind of witness for each of the kernel's game rules."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sympy import Eq, Expr, Min, Piecewise, Symbol

from symbolic.algebra.rational_functions import tidy
from symbolic.algebra.renewal import Steps, Visits
from symbolic.core.ir import Value
from symbolic.engine.facts import Decision
from symbolic.equations.assumptions import Setting
from symbolic.equations.flow import Flow
from symbolic.equations.hypergeometric import HypergeometricTerm
from symbolic.equations.piecewise import Piece
from symbolic.equations.ranks import Termination
from symbolic.equations.transitions import State


@dataclass(frozen=True)
class Ending:
    """A round that surely ends the game. It is `regular` if it does so by the common rule.

    It is `clipped` if it pays by the rule, and the rule's chance there is 1 or more.
    """

    round: Expr
    payoff: Expr
    regular: bool
    clipped: bool = False


@dataclass(frozen=True)
class Survival:
    """For `stopping_law`: each `round`, from 1 on, ends the game with the chance `hazard`.

    The game then pays `payoff`, unless the round is one of the `endings`, of which the first
    listed counts. A round starts with the loop's variables as in `state`, and with `earned`
    tallied. The state is None unless it is made of numbers and a round is one pass of the loop.
    """

    setting: Setting
    round: Symbol
    hazard: Expr
    payoff: Expr
    endings: tuple[Ending, ...]
    state: Mapping[str, Expr] | None
    earned: Expr
    certain: tuple[Expr, ...] = ()
    """Other rounds in which the hazard is 1."""
    rule = "stopping_law"

    @cached_property
    def last(self) -> Expr | None:
        """The round in which the game surely ends, if there is one."""
        return Min(*(end.round for end in self.endings)) if self.endings else None

    @cached_property
    def last_payoff(self) -> Expr | None:
        if not self.endings:
            return None
        *others, final = self.endings
        cases = ((end.payoff, Eq(end.round, self.last)) for end in others)
        return Piecewise(*cases, (final.payoff, True))

    @property
    def regular(self) -> bool:
        """Whether `hazard` and `payoff` hold in the last round too."""
        return all(end.regular for end in self.endings)

    @cached_property
    def term(self) -> HypergeometricTerm:
        """The survival function: the chance of reaching a round."""
        return HypergeometricTerm(self.setting, self.round, tidy(1 - self.hazard), self.last)


@dataclass(frozen=True)
class Martingale:
    """For the rules with ranks: a solution of the equations on a flow, and why play ends.

    The pieces of `table` fill each location's invariant. Their amounts are the moments, by order,
    of what is still to be earned.
    """

    flow: Flow
    table: Mapping[State, Sequence[Piece]]
    ending: Termination
    exceptions: tuple[Martingale, ...] = ()
    """The witness for each exception of the fact."""
    sample: Mapping[Expr, Expr] = field(default_factory=dict)
    """Values of the parameters at which the table's best options are the strategy."""

    @property
    def rule(self) -> str:
        pieces = (piece for each in self.table.values() for piece in each)
        return "renewal" if any(piece.has(Visits) for piece in pieces) else "martingale"


@dataclass(frozen=True)
class Record:
    """For the same rules, where the payoff is `paid` at the level that a `value` has risen to.

    The table of `within` has the chance that it ends at or below `level`, which runs from the first
    of the `ends` to just short of the second. `ranked` has the same flow without the level. `sums`
    are those over the levels in the formula, by the order of the moment. If the variable `falls`,
    the value is its negative, and those sums run the other way, over −1 less the level.
    """

    ranked: Martingale
    within: Martingale
    value: Expr
    level: Symbol
    ends: tuple[Expr, Expr]
    paid: Expr
    sums: Mapping[int, Expr]
    falls: bool
    rule = "record"


@dataclass(frozen=True)
class NumberedPolicies:
    """The option that each numbered policy takes at each location. No rule of the kernel takes it.

    `reading` says what the symbols in the number's formula stand for, in those of a location.
    """

    options: Sequence[Mapping[State, Value]]
    reading: Mapping[Expr, Expr]


@dataclass(frozen=True)
class LookAhead:
    """For `value_bounds`: what stopping pays, and what one more roll and then stopping gains.

    The roll leads back to the choice with the chance `survival`. If the total is `rising`, so that
    no roll lowers it, the payoff plus gain / (1 − survival), or 0 for that if it is negative,
    satisfies Bellman's inequality.
    """

    payoff: Expr
    gain: Expr
    survival: Expr
    rising: bool
    rule = "value_bounds"


@dataclass(frozen=True)
class Surplus:
    """For `value_bounds` from the start of play, where the total is `first` and rises by `steps`.

    `surplus` is what rolling on up to a `limit` earns beyond stopping at once, as a function of the
    total. The best limit is `threshold`.
    """

    look: LookAhead
    at: Decision
    steps: Steps
    first: Expr
    limit: Symbol
    threshold: Expr
    surplus: Expr
    rule = "surplus"
