"""The working behind a formula, at a human's grain, for reports to typeset."""

from dataclasses import dataclass
from typing import Literal

import sympy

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
