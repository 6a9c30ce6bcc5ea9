"""The best strategy as a fact: which of a few policies to follow, by the parameter's value."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import sympy
from sympy import Basic, Expr

from symbolic.core.ir import Value
from symbolic.engine.facts import Fact
from symbolic.engine.witnesses import NumberedPolicies
from symbolic.equations.assumptions import Setting
from symbolic.equations.system import described, symbols_of, user_name
from symbolic.equations.transitions import ROLL, State


def policy_fact(
    setting: Setting,
    tests: Sequence[Basic],
    policies: Sequence[Mapping[State, Value]],
    where: tuple[Basic, ...],
    meaning: str = "the number of the best policy",
    reading: Mapping[Expr, Expr] | None = None,
) -> Fact:
    """The first policy whose test holds is the best, or else the last. They are numbered from 1.

    A test may name the variables of the state, and any symbol to which `reading` gives a meaning.
    """
    listed = tuple(
        {described(setting.program, at): x for at, x in policy.items() if x is not ROLL}
        for policy in policies
    )
    cases = tuple((test, sympy.S(number)) for number, test in enumerate(tests, 1))
    states = (name for policy in policies for at in policy for name in symbols_of(at))
    named = {user_name(name): name for name in states if user_name(name) not in setting.symbols}
    used = (symbol for test in tests for symbol in test.free_symbols if symbol.name in named)
    witness = NumberedPolicies(policies, {**{x: named[x.name] for x in used}, **(reading or {})})
    last = sympy.S(len(listed))
    return Fact("policy", last, where, meaning, exceptions=cases, witness=witness, policies=listed)
