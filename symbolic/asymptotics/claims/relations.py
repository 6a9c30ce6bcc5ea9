"""A claim as a sympy relation, for the tactics. Only the part that they can prove is translated."""

import ast
import operator
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import sympy
from sympy import Expr

from symbolic.asymptotics.claims.parsing import CHANCES, MOMENTS, Claim
from symbolic.formulas.effort import Unsupported

MOST_POWER = 16
MOST_BITS = 1 << 12
RELATIONS = {
    ast.Eq: sympy.Eq,
    ast.Lt: sympy.Lt,
    ast.LtE: sympy.Le,
    ast.Gt: sympy.Gt,
    ast.GtE: sympy.Ge,
}
ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}


def as_relations(claim: Claim, parameters: Mapping[str, Any]) -> list[sympy.Basic]:
    """The relations that together make the claim. `parameters` has each one's symbol or value."""
    point = {claim.point: sympy.Symbol(claim.point, integer=True)} if claim.point else {}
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
        raise Unsupported("the tactics take only equations and inequalities, joined by `and`")

    def number(self, node: ast.expr) -> Expr:
        match node:
            case ast.Constant(value) if isinstance(value, int | Fraction):
                return sympy.Rational(value)
            case ast.Name(name) if name in self.names:
                return sympy.S(self.names[name])
            case ast.UnaryOp(op, operand):
                return self.number(operand) * (-1 if isinstance(op, ast.USub) else 1)
            case ast.BinOp(left, op, right):
                return self.operation(op, self.number(left), self.number(right))
            case ast.Call(ast.Name(name), [*args, ast.Name(size)]) if size == self.symbol:
                if name in MOMENTS:
                    return sympy.Symbol(name)
                if name in CHANCES:
                    return sympy.Function(name)(self.number(args[0]))
        match node:
            case ast.Call(ast.Name("factorial" | "floor" as name), [arg]):
                return getattr(sympy, name)(self.number(arg), evaluate=False)
        raise Unsupported("the claim uses a function that the tactics do not take")

    def operation(self, op: ast.operator, left: Expr, right: Expr) -> Expr:
        if type(op) in ARITHMETIC:
            return ARITHMETIC[type(op)](left, right)
        if isinstance(op, ast.Div) and right != 0:
            return left / right
        small = right.is_Integer and abs(right) <= MOST_POWER
        if isinstance(op, ast.Pow) and left.is_Rational and right.is_Integer:
            small = max(left.p.bit_length(), left.q.bit_length()) * abs(right) <= MOST_BITS
        if isinstance(op, ast.Pow) and (small or (right.is_integer and not right.is_number)):
            return left**right
        raise Unsupported("the claim uses an operation that the tactics do not take")
