"""Renewal sums, for a walk whose steps are the whole numbers of a range, each with one chance.

The steps' generating function is P = c·(wᵃ − wᵇ⁺¹)/(1 − w). So the expected number of visits to the
totals up to m is the coefficient of wᵐ in 1/D, where D = (1 − w)·(1 − P) = 1 − w − c·wᵃ + c·wᵇ⁺¹
has few terms however long the range is. Higher moments bring higher powers of D.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import sympy
from sympy import Expr, Symbol, binomial, floor

from symbolic.algebra.exponentials import coefficients
from symbolic.algebra.rational_functions import tidy

NEAR = 12
"""Visits to a total so little short of m are written in those to m."""


class Visits(sympy.Function):  # type: ignore[misc]
    """`Visits(j, m, c, a, b, r)` is the coefficient of wᵐ in 1/((1 − w)ʲ⁻¹·Dʳ), for j, r ≥ 1.

    So each further order j sums the last one up to m.
    """

    nargs = 6
    is_number = False

    @classmethod
    def eval(cls, order: Expr, total: Expr, *rest: Expr) -> Expr | None:
        if (plain := sympy.expand(total)).is_negative:
            return sympy.S.Zero
        return None if plain == total else cls(order, plain, *rest)

    @property
    def order(self) -> int:
        return int(self.args[0])

    @property
    def total(self) -> Expr:
        return self.args[1]

    @property
    def steps(self) -> Steps:
        return Steps(self.args[2], int(self.args[3]), self.args[4])

    @property
    def power(self) -> int:
        return int(self.args[5])

    def moved(self, by: Expr | int = 0, order: int = 0, power: int = 0) -> Expr:
        return self.steps.visits(self.total + by, self.order + order, self.power + power)


@dataclass(frozen=True)
class Steps:
    """Each step from `low` to `high` has this chance. With what is left, the walk ends.

    `low` is a number that is not negative.
    """

    chance: Expr
    low: int
    high: Expr

    def visits(self, total: Expr, order: int = 1, power: int = 1) -> Expr:
        """At first, how often the walk from 0 stands at or below the total, on average."""
        return Visits(order, total, self.chance, self.low, self.high, power)

    def denominator(self) -> tuple[Expr, list[tuple[Expr, Expr]]]:
        """The s, and each pair (a, e), for which s·D = 1 − Σ a·wᵉ. No e is 0."""
        scale, growth = self.first_terms() if self.low < 2 else (sympy.S.One, sympy.S.One)
        terms = [(growth, sympy.S.One), (tidy(-self.chance * scale), self.high + 1)]
        return scale, terms + [(self.chance, sympy.S(self.low))] * (self.low > 1)

    def as_sum(self, total: Expr, most: Expr, k: Symbol, r: Symbol, power: int = 1) -> Expr:
        """The visits of the first order, by the binomial theorem.

        The sums over `k` and `r` run far enough for any total up to `most`. Their later terms have
        a binomial coefficient with a negative lower index, which is 0.

        >>> k, r = sympy.symbols("k r", integer=True)
        >>> Steps(sympy.S.Half, 1, sympy.S(2)).as_sum(sympy.S(2), sympy.S(9), k, r).doit()
        9/4
        """
        scale, ((growth, _), *others) = self.denominator()
        term, rest, chosen = sympy.S.One, total, sympy.S(power - 1)
        limits: list[tuple[Symbol, int, Expr]] = []
        for index, (factor, stride) in reversed(list(zip((k, r), others, strict=False))):
            ways = binomial(index + chosen, index) if limits else _ways(index, power - 1)
            term, rest, chosen = term * ways * factor**index, rest - stride * index, chosen + index
            limits.insert(0, (index, 0, floor(sympy.together(most / stride))))
        top = total - k * self.high + power - 1 if self.low < 2 else rest + chosen
        return scale**power * sympy.Sum(term * growth**rest * binomial(top, rest), *limits)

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


def _ways(count: Expr, more: int) -> Expr:
    """The binomial coefficient C(count + more, more), as a polynomial."""
    return sympy.Mul(*((count + j) / j for j in range(1, more + 1)))


def with_sums(expr: Expr, unused: Callable[..., str], firsts: Sequence[Expr] = ()) -> Expr:
    """With the sum that each `Visits` stands for. `unused` gives the letters of the indices.

    No inner sum's range depends on an outer index, which would keep sympy from working it out.
    `firsts` are the limits of the sums that the expression stands in.
    """
    if not expr.has(Visits):
        return expr
    if not isinstance(expr, Visits):
        limits = [*getattr(expr, "limits", ()), *firsts]
        return expr.func(*(with_sums(part, unused, limits) for part in expr.args))
    i, k, r = (Symbol(unused(*names), integer=True) for names in ("iv", "kj", "rl"))
    most = expr.total
    for index, *ends in firsts:
        most = most.xreplace({index: ends[bool(most.diff(index).is_positive)]})
    if expr.order == 1:
        return expr.steps.as_sum(expr.total, most, k, r, expr.power)
    each = expr.steps.as_sum(expr.total - i, most, k, r, expr.power)
    return sympy.Sum(_ways(i, expr.order - 2) * each, (i, 0, expr.total))


def summed_visits(term: Expr, index: Symbol, first: Expr, last: Expr) -> Expr | None:
    """A sum of polynomials times visits, by parts. None if the term is of another kind.

    From i = a on, Σ g(i)·H_j(M − i) is Σ_t Δ^t g(a)·H_(j+t+1)(M − a − t).
    """
    parts = coefficients(term, lambda atom: isinstance(atom, Visits) and atom.has(index))
    if parts is None or not all(isinstance(count, Visits) for count in parts):
        return None
    found = sympy.S.Zero
    for count, weight in parts.items():
        slope = count.total.diff(index)
        if slope not in (1, -1) or not weight.is_polynomial(index):
            return None
        weight, count = (part.xreplace({index: -slope * index}) for part in (weight, count))
        ends = (first, last + 1) if slope == -1 else (-last, 1 - first)
        for t in range(sympy.degree(weight, index) + 1):
            rest = weight * count.moved(-t, order=t + 1)
            found += rest.xreplace({index: ends[0]}) - rest.xreplace({index: ends[1]})
            weight = tidy(weight.xreplace({index: index + 1}) - weight)
    return found


def at_one_total(expr: Expr, m: Symbol) -> Expr:
    """The same for m ≥ 0, with visits up to m itself in place of those a whole step short of it.

    Times D, the visits are those of a lower power, and at last a polynomial.
    """
    while True:
        shorter = ((count, _nearer(count, m)) for count in expr.atoms(Visits))
        if not (changes := {count: other for count, other in shorter if other is not None}):
            return expr
        expr = tidy(expr.xreplace(changes))


def _nearer(count: Visits, m: Symbol) -> Expr | None:
    steps, short = count.steps, sympy.expand(m - count.total)
    span = steps.high + 1
    if (past := sympy.expand(short - span)).is_Integer and past >= 0:
        there = count.moved(span)
        rest = there - there.moved(-1) - steps.chance * there.moved(-steps.low)
        if count.power > 1:
            return (there.moved(power=-1) - rest) / steps.chance
        if past < count.order - 1:
            return (_ways(there.total, count.order - 2) - rest) / steps.chance
    if count.order > 1 and short.is_Integer and 0 < short <= NEAR:
        return count.moved(1) - count.moved(1, order=-1)
    return None
