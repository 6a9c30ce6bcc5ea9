"""What becomes of a condition on one size: for all large sizes, and where its truth changes."""

from collections.abc import Sequence
from math import prod

import sympy
from sympy import Basic, Expr, Symbol

from symbolic.core.errors import Declined

MOST_PERIOD = 720
_ROUNDINGS = (sympy.floor, sympy.ceiling)


def eventually(condition: Basic, size: Symbol) -> bool | None:
    """Its truth at all large whole sizes, or None if that keeps changing or cannot be decided.

    On each residue class of its roundings, a comparison is the sign of a rational function.
    """
    if (classes := period(condition)) > MOST_PERIOD:
        return None
    m = sympy.Dummy(integer=True, positive=True)
    truths = {_in_the_end(condition, size, classes * m + r, m) for r in range(classes)}
    return truths.pop() if len(truths) == 1 else None


def period(condition: Basic) -> int:
    """A multiple of the period of its roundings and remainders, where they are linear."""
    divisors = {sympy.denom(sympy.together(part.args[0])) for part in condition.atoms(*_ROUNDINGS)}
    divisors |= {part.args[1] for part in condition.atoms(sympy.Mod)}
    return prod(abs(int(divisor)) for divisor in divisors if divisor.is_Integer)


def _in_the_end(condition: Basic, size: Symbol, value: Expr, m: Symbol) -> bool | None:
    decided = {}
    for test in condition.atoms(sympy.Rel):
        gap = _floored(test.lhs - test.rhs).xreplace({size: value})
        gap = gap.replace(sympy.floor, lambda inner: sympy.floor(sympy.expand(inner)))
        if not (gap.free_symbols <= {m} and gap.is_rational_function(m)):
            return None
        top, bottom = (sympy.Poly(part, m).LC() for part in sympy.fraction(sympy.cancel(gap)))
        decided[test] = test.func(top * bottom, 0)
    return bool(condition.xreplace(decided))


def _floored(expr: Expr) -> Expr:
    expr = expr.replace(sympy.Mod, lambda a, b: a - b * sympy.floor(a / b))
    return expr.replace(sympy.ceiling, lambda inner: -sympy.floor(-inner))


def boundaries(condition: Basic, size: Symbol) -> list[Expr]:
    """The real roots of its rational comparisons, with any rounding left out."""
    roots: list[Expr] = []
    for test in condition.atoms(sympy.Rel):
        gap = _floored(test.lhs - test.rhs).replace(sympy.floor, lambda inner: inner)
        if gap.free_symbols == {size} and gap.is_rational_function(size):
            for part in sympy.fraction(sympy.cancel(gap)):
                poly = sympy.Poly(part, size)
                roots += poly.real_roots() if poly.domain.is_QQ or poly.domain.is_ZZ else []
    return roots


def holds_from(conditions: Sequence[Basic], size: Symbol) -> int:
    """A whole size, not below 0, from which they all hold."""
    if not all(
        c.free_symbols <= {size} and period(c) == 1 and eventually(c, size) for c in conditions
    ):
        raise Declined("a condition is not shown to hold at all large sizes")
    start = 1 + max([0, *(int(root) for each in conditions for root in boundaries(each, size))])
    return start - all(each.subs(size, start - 1) is sympy.true for each in conditions)
