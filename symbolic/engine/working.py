"""The working behind a formula, at a human's grain, for reports to typeset."""

from dataclasses import dataclass
from typing import Literal

import sympy

from symbolic.equations.assumptions import Setting

Relation = Literal["=", "<", "<=", ">", ">=", "~", "->", "<=>"]


@dataclass(frozen=True)
class Step:
    """One line of a chain: `relation expr`, and a few plain words on why it holds."""

    expr: sympy.Basic
    reason: str = ""
    relation: Relation = "="


@dataclass(frozen=True)
class Chain:
    """`left` followed by its steps. `lead` is the plain sentence that introduces the chain."""

    lead: str
    left: sympy.Basic
    steps: tuple[Step, ...]


MEAN = sympy.Function("E")
VARIANCE = sympy.Function("Var")
CHANCE = sympy.Function("P")


def chance_names(setting: Setting) -> tuple[sympy.FunctionClass, sympy.FunctionClass]:
    """What the working calls the chances of ending in a round, and of reaching it."""
    return sympy.Function(setting.unused("p", "f")), sympy.Function(setting.unused("S", "T"))


def chain(lead: str, left: sympy.Basic, *lines: tuple[sympy.Basic, str]) -> Chain:
    """A chain of equalities, without the lines that only repeat the one before."""
    steps: list[Step] = []
    for expr, reason in lines:
        if expr != (steps[-1].expr if steps else left):
            steps.append(Step(sympy.S(expr), reason))
    return Chain(lead, left, tuple(steps))
