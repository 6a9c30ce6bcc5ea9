"""A ball around the value of a closed form."""

from collections.abc import Callable, Mapping
from functools import reduce
from operator import add, mul

import sympy
from flint import arb
from sympy import Expr, Symbol

from symbolic.algebra.conversion import as_rational
from symbolic.core.errors import Declined

FUNCTIONS: Mapping[type, Callable[..., arb]] = {
    sympy.Add: lambda *parts: reduce(add, parts),
    sympy.Mul: lambda *parts: reduce(mul, parts),
    sympy.Pow: pow,
    sympy.exp: arb.exp,
    sympy.log: arb.log,
    sympy.gamma: arb.gamma,
    type(sympy.pi): arb.pi,
    type(sympy.E): arb.const_e,
}


def enclose(expr: Expr, point: Mapping[Symbol, arb] | None = None) -> arb:
    """The value at FLINT's current precision, with `point` giving the symbols."""
    if expr.is_Rational:
        return arb(as_rational(expr))
    if point is not None and expr in point:
        return point[expr]
    if type(expr) not in FUNCTIONS:
        raise Declined(f"{expr} cannot be enclosed")
    return FUNCTIONS[type(expr)](*(enclose(arg, point) for arg in expr.args))
