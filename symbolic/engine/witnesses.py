"""What a method hands to a tactic: one kind of witness for each of the kernel's game rules."""

from __future__ import annotations

from dataclasses import dataclass

from sympy import Expr, Symbol

from symbolic.equations.transitions import State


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
