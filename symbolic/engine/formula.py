"""A closed form with the conditions under which it holds, and the set of them for one game."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import sympy

from symbolic.engine.working import Chain, Step
from symbolic.equations.assumptions import Setting

if TYPE_CHECKING:
    from symbolic.methods.hazard.counter import Counter
    from symbolic.methods.luck import Luck

MEAN = sympy.Function("E")
VARIANCE = sympy.Function("Var")


@dataclass(frozen=True)
class Formula:
    """`expr` holds under `conditions`, but for the `exceptions`: pairs (condition, value)."""

    name: str
    expr: sympy.Basic
    conditions: tuple[sympy.Basic, ...]
    meaning: str
    chains: tuple[Chain, ...] = ()
    valid: str = ""
    guessed: bool = False
    exceptions: tuple[tuple[sympy.Basic, sympy.Basic], ...] = ()

    @property
    def everywhere(self) -> sympy.Basic:
        """One expression that holds under the conditions, exceptions included."""
        if not self.exceptions:
            return self.expr
        cases = ((value, condition) for condition, value in self.exceptions)
        return sympy.Piecewise(*cases, (self.expr, True))


@dataclass(frozen=True)
class Derivation:
    setting: Setting
    method: str
    formulas: Mapping[str, Formula]
    structure: Counter | Luck | None = None
    checks: tuple[str, ...] = ()

    @staticmethod
    def of(
        setting: Setting,
        method: str,
        formulas: list[Formula],
        structure: Counter | Luck | None = None,
    ) -> Derivation:
        return Derivation(setting, method, {f.name: f for f in formulas}, structure)


def payoff_symbol(setting: Setting) -> sympy.Symbol:
    """What the working calls the game's payoff."""
    return sympy.Symbol(setting.unused("G", "X"))


def chain(lead: str, left: sympy.Basic, *lines: tuple[sympy.Basic, str]) -> Chain:
    """A chain of equalities, without the lines that only repeat the one before."""
    steps: list[Step] = []
    for expr, reason in lines:
        if expr != (steps[-1].expr if steps else left):
            steps.append(Step(sympy.S(expr), reason))
    return Chain(lead, left, tuple(steps))


def moment_formulas(
    setting: Setting, mean: sympy.Expr, variance: sympy.Expr | None, *working: Chain
) -> list[Formula]:
    """The mean and the variance. The last chain of the working is the variance's, if it has one."""
    split = len(working) - (variance is not None)
    found = [Formula("mean", mean, setting.conditions, "the mean payoff", working[:split])]
    if variance is not None:
        meaning = "the payoff's variance"
        found.append(Formula("variance", variance, setting.conditions, meaning, working[split:]))
    return found
