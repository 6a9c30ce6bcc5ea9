"""Formulas that are whole at all whole values of their symbols, as n·(n − 1)/2 is."""

from itertools import product

import sympy
from sympy import Expr


def is_whole(expr: Expr) -> bool:
    """A polynomial that is whole on a box of degree + 1 integers a side is whole at all."""
    if ends := expr.atoms(sympy.Max, sympy.Min, sympy.floor, sympy.ceiling):
        extremes = (each for each in ends if isinstance(each, sympy.Max | sympy.Min))
        names = {each: sympy.Dummy(integer=True) for each in ends}
        inside = all(is_whole(part) for each in extremes for part in each.args)
        return inside and is_whole(expr.xreplace(names))
    symbols = sorted(expr.free_symbols, key=str)
    if not (all(symbol.is_integer for symbol in symbols) and expr.is_polynomial(*symbols)):
        return False
    box = product(*(range(sympy.degree(expr, symbol) + 1) for symbol in symbols))
    return all(expr.subs(zip(symbols, corner, strict=True)).is_integer for corner in box)
