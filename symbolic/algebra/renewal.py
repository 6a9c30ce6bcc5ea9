"""Renewal sums, for a walk whose steps are the whole numbers of a range, each with one chance.

The steps' generating function is c·(zᵃ − zᵇ⁺¹)/(1 − z). So the expected number of visits to the
totals up to m is the coefficient of zᵐ in 1/(1 − z − c·zᵃ + c·zᵇ⁺¹), which has few terms however
long the range is.
"""

from __future__ import annotations

from dataclasses import dataclass

import sympy
from sympy import Expr, Symbol, binomial, floor

from symbolic.algebra.rational_functions import tidy


@dataclass(frozen=True)
class Steps:
    """Each step from `low` to `high` has this chance. With what is left, the walk ends.

    `low` is a number that is not negative.
    """

    chance: Expr
    low: int
    high: Expr

    def visits(self, total: Expr, most: Expr, k: Symbol, r: Symbol) -> Expr:
        """How often the walk from 0 stands at or below the total, on average.

        The sums over `k` and `r` run far enough for any total up to `most`. Their later terms have
        a binomial coefficient with a negative lower index, which is 0.

        >>> k, r = sympy.symbols("k r", integer=True)
        >>> Steps(sympy.S.Half, 1, sympy.S(2)).visits(sympy.S(2), sympy.S(9), k, r).doit()
        9/4
        """
        c, span = self.chance, self.high + 1
        wraps = (k, 0, floor(sympy.together(most / span)))
        if self.low > 1:
            rest = total - self.low * r - (span - self.low) * k
            term = c**r * (-1) ** k * binomial(r, k) * binomial(rest + r, rest)
            return sympy.Sum(sympy.Sum(term, wraps), (r, 0, floor(most / self.low)))
        (scale, growth), rest = self.first_terms(), total - k * span
        term = tidy(-c * scale) ** k * growth**rest * binomial(total - k * self.high, rest)
        return scale * sympy.Sum(term, wraps)

    def early_visits(self, total: Expr) -> Expr | None:
        """The same in closed form, if there is one, for totals up to `high`."""
        if self.low > 1:
            return None
        scale, growth = self.first_terms()
        return scale * growth**total

    def first_terms(self) -> tuple[Expr, Expr]:
        """The s and g for which the early visits are s·g^total, if `low` is at most 1."""
        stay = tidy(1 / (1 - self.chance))
        return (sympy.S.One, tidy(1 + self.chance)) if self.low else (stay, stay)
