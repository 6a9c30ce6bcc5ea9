"""What a method hands to a tactic: one kind of witness for each of the kernel's game rules."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from sympy import Eq, Expr, Min, Piecewise, Symbol

from symbolic.algebra.rational_functions import tidy
from symbolic.equations.assumptions import Setting
from symbolic.equations.hypergeometric import HypergeometricTerm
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
class Case:
    """One state or, with an `index`, those at which it runs from the first edge to below the last.

    The index is one of the state's own values, and the others are functions of it. Between two
    edges the rounds follow one rule. `mean` is what is still to be earned.
    """

    state: State
    mean: Expr
    height: Expr
    index: Symbol | None = None
    edges: tuple[Expr, ...] = ()


@dataclass(frozen=True)
class Drift:
    """For `drift_mean`: a solution of the equations on finitely many states, and why play ends.

    Play never leaves the cases. The height is a whole number from 0 to `top`, and every round has
    some chance to raise it or to end the game.
    """

    cases: tuple[Case, ...]
    top: Expr
    exceptions: tuple[Drift, ...] = ()
    """The witness for each exception of the fact."""
    rule = "drift_mean"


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
