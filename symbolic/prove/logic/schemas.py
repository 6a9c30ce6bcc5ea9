"""Small lemmas about variables, proved once and applied to terms of any size with no search."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from symbolic.core.budget import once
from symbolic.kernel import rules
from symbolic.kernel.terms import Like, Term
from symbolic.prove.arithmetic.arith import arith
from symbolic.prove.logic.steps import Proof, instance


@dataclass(frozen=True)
class Schema:
    """`statement` holds for all values of the `variables`, by `tactic`."""

    variables: tuple[Term, ...]
    statement: Term
    tactic: Callable[[Term], Proof] = arith

    @cached_property
    def proof(self) -> Proof:
        return once(partial(self.tactic, self.statement))()

    def at(self, *values: Like, given: tuple[Proof, ...] = ()) -> Proof:
        """An instance, less its first guards, which `given` must prove as they are written."""
        found = instance(self.proof, dict(zip(self.variables, values, strict=True)))
        return rules.modus_ponens(found, *given) if given else found
