"""A number in a claim as a sympy formula, node for node."""

import ast
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise

import sympy
from sympy import Basic, Expr

from symbolic.core.errors import Declined
from symbolic.verification.parsing import CHANCES, MOMENTS

MOST_BITS = 1 << 17
RELATIONS: Mapping[type, Callable[..., Basic]] = {
    ast.Eq: sympy.Eq, ast.NotEq: sympy.Ne, ast.Lt: sympy.Lt, ast.LtE: sympy.Le, ast.Gt: sympy.Gt,
    ast.GtE: sympy.Ge,
}  # fmt: skip
OPERATIONS: Mapping[type, Callable[[Expr, Expr], Expr]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Pow: operator.pow,
    ast.Div: operator.truediv, ast.FloorDiv: lambda a, b: sympy.floor(a / b),
    ast.Mod: lambda a, b: a - b * sympy.floor(a / b),
}  # fmt: skip
FUNCTIONS: Mapping[str, Callable[..., Expr]] = {
    "sqrt": sympy.sqrt, "exp": sympy.exp, "log": sympy.log, "abs": sympy.Abs, "erf": sympy.erf,
    "floor": sympy.floor, "ceil": sympy.ceiling, "ceiling": sympy.ceiling, "min": sympy.Min,
    "max": sympy.Max, "rational": operator.truediv,
}  # fmt: skip
COUNTS: Mapping[str, Callable[..., Expr]] = {
    "factorial": sympy.factorial, "gamma": sympy.gamma, "harmonic": sympy.harmonic,
    "binomial": sympy.binomial, "uppergamma": sympy.uppergamma, "zeta": sympy.zeta,
}  # fmt: skip
"""sympy works these out in full at whole numbers, however large."""
MOST_COUNTED = 200
LEAST = dict.fromkeys(("sqrt", "factorial", "harmonic", "binomial"), False)
LEAST |= dict.fromkeys(("log", "gamma", "uppergamma", "zeta"), True)
"""The functions that are taken only from 0 on, and whether 0 itself is left out."""
CONSTANTS = {
    "pi": sympy.pi, "E": sympy.E, "e": sympy.E, "EulerGamma": sympy.EulerGamma, "oo": sympy.oo,
    "inf": sympy.oo,
}  # fmt: skip


@dataclass(frozen=True)
class Reader:
    """`quantity` takes a name such as `mean` and its arguments. `limit` takes its body's node.

    sympy cancels n/n, so the `domain` gathers what must hold for the claim to have a value.
    """

    names: Mapping[str, Expr]
    quantity: Callable[[str, list[Expr]], Expr]
    limit: Callable[[ast.expr], Expr]
    domain: list[Basic] = field(default_factory=list)

    def truth(self, node: ast.expr) -> Basic:
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return ~self.truth(operand)
            case ast.BoolOp(op, values):
                return (sympy.And if isinstance(op, ast.And) else sympy.Or)(
                    *map(self.truth, values)
                )
        return sympy.And(
            *(RELATIONS[op](left, right) for op, left, right in self.comparisons(node))
        )

    def comparisons(self, node: ast.expr) -> list[tuple[type[ast.cmpop], Expr, Expr]]:
        assert isinstance(node, ast.Compare), "a checked statement ends in comparisons"
        sides = pairwise(map(self.number, (node.left, *node.comparators)))
        return [(type(op), *two) for op, two in zip(node.ops, sides, strict=True)]

    def number(self, node: ast.expr) -> Expr:
        found = self._number(node)
        if found.has(sympy.nan, sympy.zoo, sympy.I, sympy.AccumBounds):
            raise Declined("a part of the claim has no value")
        return found

    def _number(self, node: ast.expr) -> Expr:
        match node:
            case ast.Constant(int() | Fraction() as value):
                return sympy.S(value)
            case ast.Name(name):
                return self.names[name] if name in self.names else CONSTANTS[name]
            case ast.UnaryOp(op, operand):
                return -self.number(operand) if isinstance(op, ast.USub) else self.number(operand)
            case ast.BinOp(left, op, right):
                sides = self.number(left), self.number(right)
                if isinstance(op, ast.Pow):
                    _check_power(*sides)
                self.domain.append(_defined(op, *sides))
                return OPERATIONS[type(op)](*sides)
            case ast.IfExp(test, then, otherwise):
                first = (self.number(then), self.truth(test))
                return sympy.Piecewise(first, (self.number(otherwise), True))
            case ast.Call(ast.Name("sum" | "prod" as kind), [ast.Name(name), first, end, body]):
                index = sympy.Dummy(name, integer=True)
                term = replace(self, names={**self.names, name: index}).number(body)
                limits = (index, self.number(first), self.number(end) - 1)
                return (sympy.Sum if kind == "sum" else sympy.Product)(term, limits)
            case ast.Call(ast.Name("limit"), [body]):
                return self.limit(body)
            case ast.Call(ast.Name(name), args):
                return self._call(name, list(map(self.number, args)))
        raise TypeError(f"a checked claim holds no {node}")

    def _call(self, name: str, args: list[Expr]) -> Expr:
        if name in (*MOMENTS, *CHANCES, "moment"):
            return self.quantity(name, args)
        if name in COUNTS and any(x.is_number and abs(x) > MOST_COUNTED for x in args):
            raise Declined("a number in the claim is too large")
        if name in LEAST:
            self.domain.extend(x > 0 if LEAST[name] else x >= 0 for x in args)
        self.domain.append(sympy.Ne(args[-1], 0) if name == "Rational" else sympy.true)
        return {**FUNCTIONS, **COUNTS}[name.lower()](*args)


def _defined(op: ast.operator, left: Expr, right: Expr) -> Basic:
    if isinstance(op, ast.Div | ast.FloorDiv | ast.Mod):
        return sympy.Ne(right, 0)
    if not isinstance(op, ast.Pow) or (right.is_Integer and right >= 0):
        return sympy.true
    return sympy.Ne(left, 0) if right.is_integer else left > 0


def _check_power(base: Expr, exponent: Expr) -> None:
    numbers = [max(abs(x.p), x.q) for x in base.atoms(sympy.Rational)]
    largest = max((abs(x) for x in exponent.atoms(sympy.Rational)), default=0)
    if largest * max(numbers, default=2).bit_length() > MOST_BITS:
        raise Declined("a number in the claim is too large")
