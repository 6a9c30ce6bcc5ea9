"""Letters for the parts of a formula: q for 1 − p, and a capital for what is long and repeated."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import sympy
from sympy import Basic, Expr, Symbol

from symbolic.algebra.forms import is_complement, length

LONG = 45
"""Parts are named only while the formula is longer than this."""
_WORTH_A_NAME = 14
_BINDERS = (sympy.Sum, sympy.Product, sympy.Integral, sympy.RootSum)


@dataclass(frozen=True)
class Named:
    """`expr` is the formula once each of the `names`, last first, is replaced by its meaning."""

    expr: Basic
    names: tuple[tuple[Symbol, Expr], ...] = ()


def named(expr: Basic, unused: Callable[[str], str | None]) -> Named:
    """`unused` gives the letter that is wished for, or another, or None to give no name.

    >>> p, r = sympy.symbols("p r")
    >>> named((1 - p**r) / ((1 - p) * p**r), str)
    Named(expr=(1 - p**r)/(p**r*q), names=((q, 1 - p),))
    """
    short = with_complements(expr, unused)
    expr, names, letters = short.expr, list(short.names), iter("ABCD")
    while length(expr) > LONG and (part := _most_saving(expr)) is not None:
        if (letter := next(filter(None, map(unused, letters)), None)) is None:
            break
        names.append((Symbol(letter), part))
        expr = expr.xreplace({part: Symbol(letter)})
    return Named(expr, tuple(names))


def with_complements(expr: Basic, unused: Callable[[str], str | None]) -> Named:
    names = []
    for p in sympy.ordered(expr.free_symbols):
        wanted = is_complement(1 - p) and expr != 1 - p and {1 - p, p - 1} & expr.atoms(sympy.Add)
        if wanted and (letter := unused("q" + p.name[1:])):
            names.append((q := Symbol(letter), 1 - p))
            expr = expr.xreplace({1 - p: q, p - 1: -q})
    return Named(expr, tuple(names))


def _most_saving(expr: Basic) -> Expr | None:
    counts = Counter(_parts(expr))
    savings = {part: (count - 1) * (length(part) - 1) for part, count in counts.items()}
    best = max(sympy.ordered(savings), key=savings.__getitem__, default=None)
    return best if best is not None and savings[best] >= _WORTH_A_NAME else None


def _parts(expr: Basic) -> Iterator[Expr]:
    """A part under a sum must be free of the index."""
    if isinstance(expr, Expr) and expr.args and not isinstance(expr, sympy.Piecewise):
        yield expr
    if isinstance(expr, sympy.Sum | sympy.Product):
        inner = (each for part in expr.args for each in _parts(part))
        yield from (
            each for each in inner if not each.has(*expr.variables) and each.count_ops() > 2
        )
    elif not isinstance(expr, _BINDERS):
        for part in expr.args:
            yield from _parts(part)
