"""Sparse Laurent polynomials in numbered symbols, for the search for proofs.

FLINT's rings have a fixed list of variables and no negative powers. Here symbols keep arriving,
and a polynomial is also the column that `simplex` reads.
"""

from __future__ import annotations

import operator
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache, reduce
from math import gcd, lcm

from symbolic.core.budget import spend

Number = Fraction | int
BITS = 24


def monomial(symbol: int, power: int = 1) -> int:
    """Powers are the signed digits of one integer, so adding two monomials multiplies them."""
    return power << (BITS * symbol)


@lru_cache(maxsize=1 << 16)
def powers(packed: int) -> dict[int, int]:
    found, symbol, half = {}, 0, 1 << (BITS - 1)
    while packed:
        if power := ((packed + half) & (2 * half - 1)) - half:
            found[symbol] = power
        packed, symbol = (packed - power) >> BITS, symbol + 1
    return found


class Poly(dict[int, Number]):
    """Coefficients, none of them 0, by monomial. The constant term is at 0."""

    @classmethod
    def collect(cls, items: Iterable[tuple[int, Number]]) -> Poly:
        total: dict[int, Number] = {}
        for key, value in items:
            total[key] = total[key] + value if key in total else value
        spend("proof", 1 + len(total))
        return cls((k, v.numerator if v.denominator == 1 else v) for k, v in total.items() if v)

    @classmethod
    def number(cls, value: Number) -> Poly:
        return cls.collect([(0, value)])

    def __add__(self, other: Poly) -> Poly:
        return Poly.collect([*self.items(), *other.items()])

    def __sub__(self, other: Poly) -> Poly:
        return self + other.scaled(-1)

    def __mul__(self, other: Poly) -> Poly:
        return Poly.collect((i + j, a * b) for i, a in self.items() for j, b in other.items())

    def __pow__(self, power: int) -> Poly:
        if power < 2:
            return self if power else Poly.number(1)
        half = self ** (power // 2)
        return half * half * self if power % 2 else half * half

    def scaled(self, factor: Number, shift: int = 0) -> Poly:
        if factor in (1, -1):
            return Poly((key + shift, v if factor == 1 else -v) for key, v in self.items())
        return Poly.collect((key + shift, value * factor) for key, value in self.items())

    def constant(self) -> Number | None:
        return None if any(self) else self.get(0, 0)

    def varying(self) -> Poly:
        return Poly((key, value) for key, value in self.items() if key)

    def content(self) -> Fraction:
        """The positive number that leaves whole coefficients with no common factor."""
        above = gcd(*(value.numerator for value in self.values()))
        return Fraction(above or 1, lcm(*(value.denominator for value in self.values())))

    def primitive(self) -> Poly:
        """This, divided by its content."""
        below = lcm(*(value.denominator for value in self.values()))
        whole = {key: v.numerator * (below // v.denominator) for key, v in self.items()}
        common = gcd(*whole.values())
        return Poly((key, value // common) for key, value in whole.items())

    def direction(self) -> frozenset[tuple[int, Number]]:
        """What this has in common with its positive multiples."""
        return frozenset(self.primitive().items())

    def symbols(self) -> set[int]:
        return {symbol for key in self for symbol in powers(key)}

    def is_linear(self) -> bool:
        return all(list(powers(key).values()) == [1] for key in self if key)

    def by_power(self, symbol: int) -> dict[int, Poly]:
        parts: dict[int, Poly] = {}
        for key, value in self.items():
            power = powers(key).get(symbol, 0)
            parts.setdefault(power, Poly())[key - monomial(symbol, power)] = value
        return parts


def product(factors: Iterable[Poly]) -> Poly:
    return reduce(operator.mul, list(factors) or [Poly.number(1)])
