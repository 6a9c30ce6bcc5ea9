"""A claim as a sympy relation, for the tactics. Only the part that they can prove is translated."""

import ast
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import sympy
from sympy import Expr

from symbolic.core.errors import Declined
from symbolic.verification.parsing import CHANCES, MOMENTS, Claim

MOST_POWER = 16
MOST_BITS = 1 << 12
RELATIONS = {
    ast.Eq: sympy.Eq,
    ast.Lt: sympy.Lt,
    ast.LtE: sympy.Le,
    ast.Gt: sympy.Gt,
    ast.GtE: sympy.Ge,
}
FUNCTIONS = ("factorial", "floor", "exp", "sqrt", "gamma", "uppergamma", "binomial", "harmonic")
CONSTANTS = {"pi": sympy.pi, "E": sympy.E, "e": sympy.E}


def as_relations(claim: Claim, parameters: Mapping[str, Any], whole: bool) -> list[sympy.Basic]:
    """The relations that together make the claim.

    `parameters` has each one's symbol or value, and `whole` says that every payoff is an integer.
    """
    if claim.symbol in (*MOMENTS, *CHANCES):
        raise Declined("the symbol has the name of one of the game's quantities")
    kind = {"integer": True} if whole else {"real": True}
    point = {claim.point: sympy.Symbol(claim.point, **kind)} if claim.point else {}
    return _Translator(claim.symbol, {**parameters, **point}).relations(claim.tree)


class _Translator:
    def __init__(self, symbol: str, names: Mapping[str, Any]) -> None:
        self.symbol, self.names = symbol, names

    def relations(self, node: ast.expr) -> list[sympy.Basic]:
        match node:
            case ast.BoolOp(ast.And(), values):
                return [relation for value in values for relation in self.relations(value)]
            case ast.Compare(left, ops, rights) if all(type(op) in RELATIONS for op in ops):
                sides = [self.number(side) for side in (left, *rights)]
                pairs = zip(ops, sides, sides[1:], strict=False)
                return [RELATIONS[type(op)](a, b, evaluate=False) for op, a, b in pairs]
        raise Declined("the tactics take only equations and inequalities, joined by `and`")

    def number(self, node: ast.expr) -> Expr:
        match node:
            case ast.Constant(value) if isinstance(value, int | Fraction):
                return sympy.Rational(value)
            case ast.Name(name) if name in self.names:
                return sympy.S(self.names[name])
            case ast.UnaryOp(op, operand):
                value = self.number(operand)
                return _negated(value) if isinstance(op, ast.USub) else value
            case ast.BinOp(left, op, right):
                return self.operation(op, self.number(left), self.number(right))
            case ast.Name(name) if name in CONSTANTS:
                return CONSTANTS[name]
            case ast.Call(ast.Name(name), args):
                return self.call(name, args)
        raise Declined("the claim has a part that the tactics do not take")

    def call(self, name: str, args: list[ast.expr]) -> Expr:
        match name, args:
            case "mean" | "variance", [ast.Name(size)] if size == self.symbol:
                return sympy.Symbol(name)
            case "pmf" | "cdf", [point, ast.Name(size)] if size == self.symbol:
                return sympy.Function(name)(self.number(point))
            case "sum" | "prod", [ast.Name(index), first, end, term]:
                bound = sympy.Symbol(index, integer=True)
                body = _Translator(self.symbol, {**self.names, index: bound}).number(term)
                ends = (bound, self.number(first), self.number(end) - 1)
                return (sympy.Sum if name == "sum" else sympy.Product)(body, ends)
            case _ if name in FUNCTIONS:
                return getattr(sympy, name)(*map(self.number, args), evaluate=False)
        raise Declined("the claim uses a function that the tactics do not take")

    def operation(self, op: ast.operator, left: Expr, right: Expr) -> Expr:
        """Only numbers are combined. What else sympy would simplify is for the kernel to check."""
        numbers = left.is_Rational and right.is_Rational
        match op:
            case ast.Add():
                return sympy.Add(left, right, evaluate=numbers)
            case ast.Sub():
                return self.operation(ast.Add(), left, _negated(right))
            case ast.Mult():
                return sympy.Mul(left, right, evaluate=numbers)
            case ast.Div():
                return self.operation(ast.Mult(), left, self.inverse(right))
            case ast.Pow() if _is_modest_power(left, right):
                return sympy.Pow(left, right, evaluate=numbers)
        raise Declined("the claim uses an operation that the tactics do not take")

    def inverse(self, expr: Expr) -> Expr:
        """Factor by factor, which is how the formulas are written."""
        if expr.is_Mul:
            return sympy.Mul(*map(self.inverse, expr.args), evaluate=False)
        if expr.is_Pow:
            return sympy.Pow(expr.base, -expr.exp, evaluate=False)
        return self.operation(ast.Pow(), expr, sympy.S.NegativeOne)


def _negated(expr: Expr) -> Expr:
    return sympy.Mul(-1, expr, evaluate=expr.is_Rational)


def _is_modest_power(base: Expr, exponent: Expr) -> bool:
    if not exponent.is_number:
        return bool(exponent.is_integer)
    if not exponent.is_Integer or (base == 0 and exponent < 0):
        return False
    if base.is_Rational:
        return bool(max(base.p.bit_length(), base.q.bit_length()) * abs(exponent) <= MOST_BITS)
    return bool(abs(exponent) <= MOST_POWER)
