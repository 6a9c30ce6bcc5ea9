"""Read a claim into a checked syntax tree. Nothing here, or later, runs it as code."""

import ast
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import NoReturn

from symbolic.core.errors import BadInput
from symbolic.frontend.syntax import parse_expression, suggestion

MOMENTS = ("mean", "variance")
CHANCES = ("pmf", "cdf")
CONSTANTS = ("pi", "E", "e", "EulerGamma", "oo", "inf")
SHAPES = {
    "skewness": "(moment(3) - 3*mean*variance - mean**3) / sqrt(variance)**3",
    "kurtosis": "(moment(4) - 4*mean*moment(3) + 6*mean**2*variance + 3*mean**4) / variance**2",
}
POINT_NAMES = ("x", "x_", "k", "j")
"""One of these, if it is not a parameter, may stand for any payoff."""
MOST_ORDER = 20
REPEATS = ("sum", "prod")
ARITIES = {
    **dict.fromkeys(("sqrt", "exp", "log", "abs", "Abs", "floor", "ceil", "ceiling"), (1, 1)),
    **dict.fromkeys(("factorial", "gamma", "harmonic", "erf", "zeta", "limit", *MOMENTS), (1, 1)),
    **dict.fromkeys(("binomial", "uppergamma", "Rational"), (2, 2)),
    **dict.fromkeys(("min", "max", "Min", "Max"), (2, 100)),
    **dict.fromkeys(CHANCES, (1, 2)),
}
"""The least and the most arguments of each function."""
OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow, ast.FloorDiv, ast.Mod)
RELATIONS = (ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE)
SPELLINGS = {"^": "**", "−": "-", "≤": "<=", "≥": ">=", "≠": "!=", "→": "->", "×": "*", "π": "pi"}
EXAMPLE = "Write a claim like `variance == 2*n - mean - mean**2` or `mean/n -> 1`."


@dataclass(frozen=True)
class Claim:
    """`point` is the name that stands for any payoff, if one is used. `varies` says whether the
    claim depends on the symbol outside its limits, if only through the payoffs."""

    text: str
    tree: ast.expr
    symbol: str
    point: str | None
    varies: bool
    has_limit: bool


def parse_claim(text: str, symbol: str, parameters: Collection[str]) -> Claim:
    """`parameters` names those of the game that are numbers, `symbol` among them."""
    if not isinstance(text, str):
        raise BadInput("a claim is given as text", EXAMPLE)
    plain = re.sub("|".join(map(re.escape, SPELLINGS)), lambda m: SPELLINGS[m[0]], text)
    plain = re.sub(r"(?<![=!<>])=(?!=)", "==", plain)
    left, arrow, right = plain.partition("->")
    try:
        if arrow:
            limit = _call("limit", parse_expression(left, "claim"))
            tree: ast.expr = ast.Compare(limit, [ast.Eq()], [parse_expression(right, "claim")])
        else:
            tree = parse_expression(plain, "claim")
    except BadInput as error:
        raise BadInput(error.cause, error.cure or EXAMPLE) from None
    checker = _Checker(symbol, frozenset(parameters))
    tree = checker.statement(tree, frozenset())
    varies = checker.varies or (checker.point is not None and not checker.has_limit)
    return Claim(text, tree, symbol, checker.point, varies, checker.has_limit)


def _call(name: str, *args: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name), list(args), [])


def _refuse(node: ast.AST, cause: str, cure: str = EXAMPLE) -> NoReturn:
    try:
        shown = ast.unparse(node)
    except (ValueError, RecursionError):
        shown = "this part"
    shown = re.sub(r"Fraction\((\d+), (\d+)\)", r"\1/\2", shown)
    raise BadInput(f"in the claim, `{shown[:60]}` {cause}", cure)


class _Checker:
    """Builds a new tree from the permitted nodes alone, so nothing unchecked is ever evaluated.

    In that tree the game's quantities are calls, and a sum is `sum(name, first, end, term)`.
    """

    def __init__(self, symbol: str, parameters: frozenset[str]) -> None:
        self.symbol, self.parameters = symbol, parameters
        self.point: str | None = None
        self.varies = self.has_limit = self.in_limit = False

    def statement(self, node: ast.expr, bound: frozenset[str]) -> ast.expr:
        match node:
            case ast.Compare(left, ops, rights) if all(isinstance(op, RELATIONS) for op in ops):
                return ast.Compare(self.number(left, bound), ops, self.numbers(rights, bound))
            case ast.BoolOp(op, values):
                return ast.BoolOp(op, [self.statement(value, bound) for value in values])
            case ast.UnaryOp(ast.Not() as op, operand):
                return ast.UnaryOp(op, self.statement(operand, bound))
        _refuse(node, "is not an equation, an inequality or a limit")

    def numbers(self, nodes: Iterable[ast.expr], bound: frozenset[str]) -> list[ast.expr]:
        return [self.number(node, bound) for node in nodes]

    def number(self, node: ast.expr, bound: frozenset[str]) -> ast.expr:
        match node:
            case ast.Constant(value) if type(value) in (int, Fraction):
                return ast.Constant(value)
            case ast.Name(name):
                return self.name(name, bound)
            case ast.UnaryOp(ast.USub() | ast.UAdd() as op, operand):
                return ast.UnaryOp(op, self.number(operand, bound))
            case ast.BinOp(left, op, right) if isinstance(op, OPERATORS):
                return ast.BinOp(self.number(left, bound), op, self.number(right, bound))
            case ast.IfExp(test, then, otherwise):
                return ast.IfExp(
                    self.statement(test, bound), *self.numbers((then, otherwise), bound)
                )
            case ast.Call(ast.Name(name), args, []):
                return self.call(node, name, args, bound)
        _refuse(node, "is not allowed: only numbers, names, arithmetic and known functions are")

    def name(self, name: str, bound: frozenset[str]) -> ast.expr:
        if name == self.symbol and name not in bound and not self.in_limit:
            self.varies = True
        if name in bound or name in self.parameters or name in CONSTANTS:
            return ast.Name(name)
        if name in MOMENTS:
            return _call(name, self.size(bound))
        if name in SHAPES:
            return self.number(parse_expression(SHAPES[name], "claim"), bound)
        if name in CHANCES:
            point = self.point or ("x_" if "x" in self.parameters else "x")
            return _call(name, self.name(point, bound), self.size(bound))
        if name in POINT_NAMES and self.point in (None, name):
            self.point = name
            return ast.Name(name)
        known = sorted({*self.parameters, *MOMENTS, *SHAPES, *CHANCES, self.point or "x"})
        cure = suggestion(name, known) or f"A claim may use {', '.join(known)}."
        _refuse(ast.Name(name), "is not known", cure)

    def size(self, bound: frozenset[str]) -> ast.expr:
        return self.name(self.symbol, bound)

    def call(
        self, node: ast.expr, name: str, args: list[ast.expr], bound: frozenset[str]
    ) -> ast.expr:
        if name in (*REPEATS, "Sum", "Product"):
            return self.repeat(node, name, args, bound)
        if name == "moment":
            return self.moment(node, args, bound)
        if name not in ARITIES:
            known = sorted((*ARITIES, *REPEATS, "moment"), key=str.lower)
            cure = suggestion(name, known) or f"The functions are {', '.join(known)}."
            _refuse(ast.Name(name), "is not a known function", cure)
        if name == "limit":
            return self.limit(node, args, bound)
        least, most = ARITIES[name]
        if not least <= len(args) <= most:
            _refuse(node, "has the wrong number of arguments")
        sized = [self.size(bound)] if name in CHANCES and len(args) == 1 else []
        return _call(name, *self.numbers(args, bound), *sized)

    def moment(self, node: ast.expr, args: list[ast.expr], bound: frozenset[str]) -> ast.expr:
        match args:
            case [ast.Constant(order)] if type(order) is int and 0 <= order <= MOST_ORDER:
                return _call("moment", ast.Constant(order), self.size(bound))
        _refuse(node, f"needs one order, from 0 to {MOST_ORDER}", "Write moment(3).")

    def limit(self, node: ast.expr, args: list[ast.expr], bound: frozenset[str]) -> ast.expr:
        where = [getattr(arg, "id", None) for arg in args[1:]]
        if (
            self.in_limit
            or not args
            or where not in ([], [self.symbol, "oo"], [self.symbol, "inf"])
        ):
            _refuse(node, f"is not one limit as {self.symbol} grows", "Write limit(EXPRESSION).")
        self.has_limit = self.in_limit = True
        body = self.number(args[0], bound)
        self.in_limit = False
        return _call("limit", body)

    def repeat(
        self, node: ast.expr, name: str, args: list[ast.expr], bound: frozenset[str]
    ) -> ast.expr:
        """Python's `sum(term for i in range(a, b))`, or sympy's `Sum(term, (i, a, b))`."""
        match args:
            case [term, ast.Tuple([ast.Name(index), first, last])]:
                end: ast.expr = ast.BinOp(last, ast.Add(), ast.Constant(1))
            case [
                ast.GeneratorExp(
                    term,
                    [
                        ast.comprehension(
                            ast.Name(index), ast.Call(ast.Name("range"), ends, []), [], 0
                        )
                    ],
                )
            ] if len(ends) in (1, 2):
                first, end = [ast.Constant(0), *ends][-2:]
            case _:
                _refuse(node, "is not over a range", "Write sum(TERM for i in range(FIRST, END)).")
        if index in self.parameters:
            _refuse(
                node, f"runs over `{index}`, which is a parameter", "Give the index another name."
            )
        kind = "sum" if name.lower() == "sum" else "prod"
        ends = self.numbers((first, end), bound)
        return _call(kind, ast.Name(index), *ends, self.number(term, bound | {index}))
