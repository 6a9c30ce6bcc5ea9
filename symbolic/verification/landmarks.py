"""The sizes at which a claim may change: its constants, and the roots of its polynomials."""

import ast
import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import combinations

from flint import arb, fmpq, fmpq_poly

from symbolic.algebra.ball_arithmetic import whole
from symbolic.algebra.balls import Number, bits_for, fraction, magnitude, precision

MOST_BITS = 4000
BEYOND = Fraction(2**MOST_BITS)
"""Stands for every number that is larger, or too long to work out. No size is tested there."""
MOST_DEGREE = 12
MOST_PERIOD = 60
Constant = Callable[[ast.AST], Number | None]
"""The value of a part of the claim, or None if it is not constant."""


def claim_constants(tree: ast.AST, symbol: str, constant: Constant) -> set[Fraction]:
    """Any that is irrational is given by a fraction close to it."""
    found = {_near(value) for node in ast.walk(tree) if (value := constant(node)) is not None}
    for node in ast.walk(tree):
        parts = [_polynomial(part, symbol, constant) for part in _compared(node)]
        known = [part for part in parts if part is not None]
        for poly in (*known, *(a - b for a, b in combinations(known[:MOST_DEGREE], 2))):
            found.update(_roots(poly))
    return found


def _compared(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Compare(left, _, rights):
            return [left, *rights]
        case ast.Call(_, args):
            return args
        case ast.BinOp(left, ast.Div() | ast.FloorDiv() | ast.Mod() | ast.Pow(), right):
            return [left, right]
    return []


def _polynomial(node: ast.AST, symbol: str, constant: Constant) -> fmpq_poly | None:
    if isinstance(value := constant(node), fmpq):
        return fmpq_poly([value]) if value.height_bits() <= MOST_BITS else None
    match node:
        case ast.Name(name) if name == symbol:
            return fmpq_poly([0, 1])
        case ast.UnaryOp(ast.USub(), operand):
            inside = _polynomial(operand, symbol, constant)
            return None if inside is None else -inside
        case ast.BinOp(left, op, right):
            a, b = (_polynomial(side, symbol, constant) for side in (left, right))
            found = None if a is None or b is None else _combined(op, a, b)
            return found if found is None or found.degree() <= MOST_DEGREE else None
    return None


def _combined(op: ast.operator, a: fmpq_poly, b: fmpq_poly) -> fmpq_poly | None:
    match op:
        case ast.Add():
            return a + b
        case ast.Sub():
            return a - b
        case ast.Mult():
            return a * b
        case ast.Div() if b.degree() == 0:
            return a / b[0]
        case ast.Pow() if b.degree() == 0 and whole(b[0]) in range(MOST_DEGREE + 1):
            return a ** int(b[0].p)
    return None


def _roots(poly: fmpq_poly) -> Iterator[Fraction]:
    for factor, _ in poly.factor()[1] if poly.degree() > 0 else ():
        if factor.degree() == 1:
            yield _near(-factor[0] / factor[1])
        else:
            with precision(bits_for(20) + factor.numer().height_bits()):
                roots = [root.real for root, _ in factor.numer().complex_roots()]
            yield from map(_near, roots)


def _near(number: Number) -> Fraction:
    if isinstance(number, fmpq) and number.height_bits() <= MOST_BITS:
        return fraction(number)
    ball = arb(number)
    if not ball.is_finite() or ball.contains(0):
        return Fraction(0)
    return BEYOND if abs(magnitude(ball)) >= MOST_BITS else fraction(ball.mid().fmpq())


def period(marks: Iterable[int]) -> int:
    """So many sizes in a row take every remainder by each small mark, and by most together."""
    small = sorted(mark for mark in {2, *marks} if 2 <= mark <= MOST_PERIOD)
    common = 1
    for mark in small:
        common = math.lcm(common, mark) if math.lcm(common, mark) <= MOST_PERIOD else common
    return max(common, small[-1])


def onset(body: ast.AST, symbol: str, constant: Constant) -> int | None:
    """A size at which all that grows in `body` has passed its constants, or None if it is vast.

    A logarithm passes a constant only at the exponential of it, and a root at a power.
    """

    def product(node: ast.AST) -> arb:
        if (value := constant(node)) is None:
            return math.prod(map(product, ast.iter_child_nodes(node)), start=arb(1))
        near = _near(value)
        if isinstance(value, fmpq):
            return arb(max(abs(near.numerator), near.denominator))
        return arb(math.ceil(max(abs(near), 1 / abs(near)))) if near else arb(1)

    def passing(node: ast.AST, level: arb) -> arb:
        if constant(node) is not None:
            return arb(1)
        match node:
            case ast.Name(name):
                return level if name == symbol else arb(1)
            case ast.Call(ast.Name("log" | "harmonic"), _):
                level = level.min(MOST_BITS).exp()
            case ast.Call(ast.Name("sqrt"), _):
                level = level**2
            case ast.BinOp(_, ast.Pow(), exponent) if (value := constant(exponent)) is not None:
                if 0 < abs(value) < 1:
                    level = (level.log() / abs(value)).min(MOST_BITS).exp()
        inside = [passing(part, level) for part in ast.iter_child_nodes(node)]
        return max(inside, key=lambda each: each.upper(), default=arb(1))

    size = _near(passing(body, product(body)).upper())
    return None if size >= BEYOND else math.ceil(size)
