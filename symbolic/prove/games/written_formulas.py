"""The terms and the trees of a round, tidied for a written proof."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import sympy

from symbolic.core.errors import NoAnswer
from symbolic.core.rounds import Go, Round, Stuck, Test, Throw, nodes
from symbolic.engine.translate import Special, with_notation
from symbolic.kernel import rules
from symbolic.kernel.terms import Term
from symbolic.prove.arithmetic.arith import attempt
from symbolic.prove.games.rounds import settle
from symbolic.prove.games.unrolling import mapped
from symbolic.prove.logic.steps import Proof

Formula = Any
"""An expression of sympy."""


def collected(whole: Formula, *names: Formula) -> Formula:
    """A polynomial in the names, with each coefficient factored. Anything else stays as it is."""
    if isinstance(whole, sympy.Piecewise):
        return sympy.Piecewise(*((collected(value, *names), test) for value, test in whole.args))
    symbols = [name for name in names if name.is_Symbol and name in whole.free_symbols]
    if (
        whole.has(sympy.Sum, sympy.Piecewise, sympy.Max, sympy.Min)
        or not whole.is_rational_function()
    ):
        return whole
    if not symbols or not whole.is_polynomial(*symbols):
        return sympy.factor(whole)
    return sympy.collect(sympy.expand(whole), symbols, sympy.factor)


def as_formula(whole: Term, named: Special = lambda _: None) -> Formula:
    def special(part: Term) -> Formula:
        if (letter := named(part)) is not None:
            return letter
        if part.op == "variable":
            return sympy.Symbol(part.data[0])
        if part.op != "if":
            return None
        test, then, otherwise = part.args
        if test.op in ("<", "<=") and set(test.args) == {then, otherwise}:
            return (sympy.Min if then is test.args[0] else sympy.Max)(
                *(as_formula(side, named) for side in test.args)
            )
        return None

    return with_notation(whole, special)


def either(test: Formula, first: Formula, second: Formula) -> Formula:
    """One list of cases, and not one inside another."""
    inner, rest = (
        each.args if isinstance(each, sympy.Piecewise) else ((each, True),)
        for each in (first, second)
    )
    if inner[1:] and inner[-1][0] == second:
        inner = inner[:-1]
    return sympy.Piecewise(*((value, sympy.And(test, also)) for value, also in inner), *rest)


def substituted(whole: Formula, values: Mapping[Formula, Formula]) -> Formula:
    """`xreplace` would multiply out what was left as a product on purpose."""
    if whole.is_Mul:
        return sympy.Mul(*(substituted(each, values) for each in whole.args), evaluate=False)
    return whole.xreplace(values)


def settled(whole: Term, facts: Sequence[Proof]) -> Term:
    try:
        return settle(whole, *facts).conclusion.args[1]
    except NoAnswer:
        return whole


def onward(tree: Round[Term]) -> list[Go[Term]]:
    return [leaf for leaf in nodes(tree) if isinstance(leaf, Go)]


def pruned(tree: Round[Term], facts: Sequence[Proof]) -> Round[Term]:
    """The round without the branches that the facts rule out. The rule has ruled out errors."""
    if isinstance(tree, Throw):
        facts = [*facts, rules.assume(tree.face >= 1), rules.assume(tree.face <= tree.size)]
    if not isinstance(tree, Test):
        return mapped(tree, lambda branch: pruned(branch, facts))
    for test, side, other in (
        (tree.test, tree.then, tree.otherwise),
        (~tree.test, tree.otherwise, tree.then),
    ):
        if isinstance(other, Stuck) or attempt(test, *facts):
            return pruned(side, facts)
    return replace(
        tree,
        then=pruned(tree.then, [*facts, rules.assume(tree.test)]),
        otherwise=pruned(tree.otherwise, [*facts, rules.assume(~tree.test)]),
    )
