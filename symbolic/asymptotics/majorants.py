"""Explicit bounds on sums of polynomials times powers, and on sums over roots."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import product

import sympy
from flint import arb
from sympy import Expr, Symbol

from symbolic.algebra.balls import rational
from symbolic.algebra.evaluation import enclose
from symbolic.algebra.renewal import Visits
from symbolic.algebra.visits import as_visits
from symbolic.asymptotics.poles import Majorant, dominance, over_roots
from symbolic.asymptotics.signs import normal
from symbolic.core.errors import Declined


def majorants(expr: Expr, size: Symbol) -> list[Majorant]:
    """Their sum is at least |expr| at each size from 1 on at which no renewal sum is empty."""
    expr = as_visits(expr)
    counts = (x for x in expr.atoms(Visits) if x.args[2].is_Rational and x.args[4].is_Integer)
    expr = expr.xreplace({count: over_roots(count) for count in counts})
    found = {total: (sympy.Dummy(), dominance(total, size)) for total in expr.atoms(sympy.RootSum)}
    expr = expr.xreplace({total: name + each.main for total, (name, each) in found.items()})
    lesser = {name: each.rest for name, each in found.values()}
    parts: dict[tuple[Expr, Expr, Expr], Expr] = {}
    for term in sympy.Add.make_args(_spread(expr, size)):
        constant, *shape = _read(term, size, lesser)
        parts[tuple(shape)] = parts.get(tuple(shape), 0) + constant
    return [
        each
        for (power, base, rest), constant in parts.items()
        if normal(constant) != 0
        for each in _products(
            [Majorant(abs(enclose(constant)), Fraction(str(power)), abs(enclose(base)))],
            *(
                lesser[x]
                for x, times in rest.as_powers_dict().items()
                if x != 1
                for _ in range(times)
            ),
        )
    ]


def _spread(expr: Expr, size: Symbol) -> Expr:
    """Multiplied out, but for its constants."""
    names: dict[Expr, Symbol] = {}

    def hidden(part: Expr) -> Expr:
        if part.is_number:
            return part if part.is_Rational else names.setdefault(part, sympy.Dummy())
        if part.is_Pow and part.exp.has(size):
            return names.setdefault(part, sympy.Dummy())
        return (
            part.func(*map(hidden, part.args))
            if part.is_Add or part.is_Mul or part.is_Pow
            else part
        )

    spread, back = sympy.expand(hidden(expr)), {name: part for part, name in names.items()}
    terms = (term.xreplace(back) for term in sympy.Add.make_args(spread))
    return sympy.Add(*terms, evaluate=False)


def _read(term: Expr, size: Symbol, lesser: Iterable[Symbol]) -> tuple[Expr, Expr, Expr, Expr]:
    """The constant, the power of the size, the base, and the product of lesser roots' sums."""
    constant, power, base, rest = sympy.S.One, sympy.S.Zero, sympy.S.One, sympy.S.One
    for factor in sympy.Mul.make_args(term):
        below, above = factor.as_base_exp()
        if factor.is_number:
            constant *= factor
        elif below == size and above.is_Rational:
            power += above
        elif below in lesser and above.is_Integer and above > 0:
            rest *= factor
        elif below.is_number and above.free_symbols == {size} and above.diff(size).is_Integer:
            constant, base = (
                constant * below ** above.subs(size, 0),
                base * below ** above.diff(size),
            )
        else:
            raise Declined(f"{factor} is not a power")
    return constant, power, normal(base), rest


def _products(*factors: list[Majorant]) -> Iterable[Majorant]:
    for chosen in product(*factors):
        constant, power, base = arb(1), Fraction(0), arb(1)
        for each in chosen:
            constant, power, base = constant * each.constant, power + each.power, base * each.base
        yield Majorant(constant, power, base)


def largest_ratio(expr: Expr, unit: Expr, size: Symbol, start: int) -> arb:
    """A bound on |expr/unit| from `start` on, where the unit is n^p·bⁿ times a constant."""
    total = arb(0)
    for constant, power, base in majorants(expr / unit, size):
        if base < 1 and power > 0:
            peak = (rational(power) / -base.log()).max(start)
        elif base <= 1 and power <= 0:
            peak = arb(start)
        else:
            raise Declined("a term is not shown to be the smaller")
        total += constant * peak ** arb(rational(power)) * base**peak
    return total.upper()
