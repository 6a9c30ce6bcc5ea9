"""Put the terms of a sum and the factors of a product as a person would write them."""

from dataclasses import dataclass

import sympy
from sympy import Expr

_BIG = (sympy.Sum, sympy.Product, sympy.RootSum, sympy.Integral, sympy.Piecewise)


def terms_in_order(total: sympy.Add) -> list[Expr]:
    """An expansion in falling powers. Any other sum starts with a positive term, if it has one."""
    if total.args != sympy.Add(*total.args).args and not total.has(sympy.Order):
        return list(total.args)  # It was built unevaluated, in an order that is meant.
    terms = [term for term in total.as_ordered_terms() if not term.is_Order]
    orders = [term for term in total.args if term.is_Order]
    for symbol in orders[0].variables if orders else sympy.ordered(total.free_symbols):
        powers = [term.as_coeff_exponent(symbol) for term in terms]
        plain = not any(coefficient.has(symbol) for coefficient, _ in powers)
        numeric = all(power.is_Rational for _, power in powers)
        if plain and numeric and (orders or any(not power.is_Integer for _, power in powers)):
            terms.sort(key=lambda term: -term.as_coeff_exponent(symbol)[1])
            break
    if terms and is_negative(terms[0]) and not orders:
        rising = (
            len(total.free_symbols) == 1 and total.is_polynomial() and not is_negative(terms[-1])
        )
        terms = terms[::-1] if rising else sorted(terms, key=is_negative)
    terms.sort(key=lambda term: bool(term.has(sympy.Sum, sympy.Product)))  # Else they run on.
    return terms + orders


def is_negative(term: Expr) -> bool:
    """Whether a term is written with a minus sign in front."""
    return bool(term.as_coeff_Mul()[0].is_negative)


@dataclass(frozen=True)
class Product:
    """±(top / bottom) · √root · big, where `big` holds sums and the like."""

    negative: bool
    top: list[Expr]
    bottom: list[Expr]
    root: tuple[Expr, Expr]
    big: list[Expr]


def arranged(product: sympy.Mul) -> Product:
    coefficient, rest = product.as_coeff_Mul(rational=True)
    factors = [factor for factor in rest.as_ordered_factors() if factor != 1]
    if coefficient < 0:
        for place, factor in enumerate(factors):
            if factor.is_Add and _takes_the_sign(factor):
                coefficient, factors[place] = -coefficient, -factor
                break
    roots = [factor for factor in factors if _is_root(factor)]
    above = below = sympy.S.One
    if len(roots) > 1 and sum(not root.is_number for root in roots) <= 1:
        factors = [factor for factor in factors if factor not in roots]
        for base, power in (root.args for root in roots):
            if base.is_Integer and coefficient.q % base == 0:
                coefficient, power = coefficient * base, -power
            above, below = (above * base, below) if power > 0 else (above, below * base)
    top, bottom, big = [sympy.Integer(abs(coefficient.p))], [sympy.Integer(coefficient.q)], []
    for factor in factors:
        base, power = factor.as_base_exp()
        if isinstance(factor, _BIG):
            big.append(factor)
        elif factor.is_Pow and is_negative(power):
            bottom.append(base if power == -1 else sympy.Pow(base, -power, evaluate=False))
        else:
            top.append(factor)
    top, bottom = ([factor for factor in side if factor != 1] for side in (top, bottom))
    return Product(bool(coefficient < 0), top, bottom, (above, below), big)


def _takes_the_sign(total: sympy.Add) -> bool:
    """−(a − b − c) and −(x − N) are turned round, but −(k − 1) stays."""
    excess = 2 * sum(map(is_negative, total.args)) - len(total.args)
    return excess > 0 or (excess == 0 and not any(term.is_number for term in total.args))


def _is_root(factor: Expr) -> bool:
    if not factor.is_Pow or abs(factor.exp) != sympy.S.Half:
        return False
    return bool(factor.base.is_Symbol or (factor.base.is_Atom and factor.base.is_positive))
