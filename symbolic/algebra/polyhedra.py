"""Sets of parameter values and states, cut out by inequalities.

An inequality is linear in its atoms: symbols, floors and products of symbols. Emptiness is shown by
Fourier-Motzkin elimination with integer rounding. That is sound but not complete, so a region that
is called empty is empty, and one that is not may still be. A proof needs the multipliers too, and
gets them from `simplex`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import TypeVar

import sympy
from sympy import Expr

from symbolic.algebra.bounds import least_whole
from symbolic.algebra.polynomials import evident_sign, is_evidently_nonnegative
from symbolic.algebra.rational_functions import Field, replaced, tidy
from symbolic.algebra.sizes import expand
from symbolic.core.budget import remembered, spend

T = TypeVar("T")
MOST_ROWS = 150
_order = lru_cache(maxsize=4096)(sympy.default_sort_key)


@dataclass(frozen=True)
class Inequality:
    """`sum(factor * atom) + constant` is at least zero, or above it if `strict`."""

    terms: tuple[tuple[Expr, int], ...]
    constant: Fraction
    strict: bool

    @staticmethod
    def of(expr: Expr, strict: bool = False) -> Inequality:
        return _read(sympy.S(expr), strict)

    @cached_property
    def expr(self) -> Expr:
        return sympy.Add(*(factor * atom for atom, factor in self.terms), self.constant)

    @cached_property
    def negated(self) -> Inequality:
        return _scaled({atom: -f for atom, f in self.terms}, -self.constant, not self.strict)

    def holds(self, point: Mapping[Expr, Expr]) -> bool:
        """It does not at a pole."""
        if (value := replaced(self.expr, point)).has(sympy.nan, sympy.zoo):
            return False
        return bool(value > 0 if self.strict else value >= 0)

    def replace(self, changes: Mapping[Expr, Expr]) -> Inequality:
        return Inequality.of(replaced(self.expr, changes), self.strict)

    def relation(self) -> sympy.Basic:
        """The inequality as a person would write it, with no minus signs."""
        if len(self.terms) == 1:
            ((atom, sign),) = self.terms
            symbol = (">" if sign > 0 else "<") + ("" if self.strict else "=")
            return sympy.Rel(atom, sympy.S(-self.constant / sign), symbol)
        larger = sympy.Add(*(t for t in self.expr.args if not t.could_extract_minus_sign()))
        return sympy.Rel(larger, larger - self.expr, ">" if self.strict else ">=")


@dataclass(frozen=True)
class Region:
    guards: tuple[Inequality, ...] = ()

    @staticmethod
    def meeting(relations: Iterable[sympy.Basic]) -> Region:
        """The region where sympy's inequalities hold."""
        guards = (
            Inequality.of(one.gts - one.lts, one.rel_op in ("<", ">"))
            for one in relations
            if one is not sympy.true
        )
        return Region().where(*guards)

    def where(self, *guards: Inequality) -> Region:
        spend("algebra", 5 + 3 * len(self.guards))
        return Region(_tightest((*self.guards, *guards)))

    def at_least(self, larger: Expr, smaller: Expr) -> Region:
        return self.where(Inequality.of(larger - smaller))

    def equal(self, left: Expr, right: Expr) -> Region:
        return self.at_least(left, right).at_least(right, left)

    def __and__(self, other: Region) -> Region:
        return self.where(*other.guards)

    @cached_property
    def empty(self) -> bool:
        return _is_empty(self.guards)

    def implies(self, guard: Inequality) -> bool:
        return guard in self.guards or self.where(guard.negated).empty

    def includes(self, other: Region) -> bool:
        return all(map(other.implies, self.guards))

    def holds(self, point: Mapping[Expr, Expr]) -> bool:
        return all(guard.holds(point) for guard in self.guards)

    def replace(self, changes: Mapping[Expr, Expr]) -> Region:
        return Region().where(*(guard.replace(changes) for guard in self.guards))

    def shadow(self, symbols: Iterable[Expr]) -> Region:
        """What the region implies about these symbols alone."""
        kept = set(symbols)
        return Region(_eliminate(self.guards, lambda atom: not atom.free_symbols <= kept))

    def pruned(self, given: Region | None = None) -> Region:
        """The same set, within `given`, without the guards that follow from the others."""
        guards = list(self.guards)
        for guard in sorted(guards, key=lambda g: -sympy.count_ops(g.expr)):
            rest = [other for other in guards if other != guard]
            if (given or Region()).where(*rest).implies(guard):
                guards = rest
        return Region(tuple(guards))

    def split(self, expr: Expr, strict: bool = False) -> list[tuple[Region, bool]]:
        """The parts where the rational function `expr` is at least zero, and where it is not."""
        if len(factors := signed_factors(expr)[1]) > 1 or any(p != 1 for _, p in factors):
            return [
                (part, sign > 0 or (sign == 0 and not strict)) for part, sign in self.signs(expr)
            ]
        guard = Inequality.of(expr, strict)
        parts = [(self.where(guard), True), (self.where(guard.negated), False)]
        return _unchanged_if_alone(self, [part for part in parts if not part[0].empty])

    def signs(self, expr: Expr) -> list[tuple[Region, int]]:
        """The parts where the rational function `expr` has each sign. Poles are left out."""
        number, factors = signed_factors(expr)
        parts = [(self, int(sympy.sign(number)))]
        for factor, power in factors:
            parts = [
                (smaller, sign * side ** abs(power))
                for part, sign in parts
                for smaller, side in part._sides(factor)
                if side or power > 0
            ]
        return parts

    def _sides(self, expr: Expr) -> list[tuple[Region, int]]:
        above, below = Inequality.of(expr, strict=True), Inequality.of(-expr, strict=True)
        level = self.where(above.negated, below.negated)
        sides = [(self.where(above), 1), (level, 0), (self.where(below), -1)]
        return _unchanged_if_alone(self, [side for side in sides if not side[0].empty])

    def shows(self, expr: Expr, strict: bool = False) -> bool:
        """Whether `expr` is certainly at least zero, or above it if `strict`."""
        return all(true for _, true in self.split(expr, strict)) or self._is_evident(expr, strict)

    def is_nonzero(self, expr: Expr) -> bool:
        return all(sign for _, sign in self.signs(expr))

    def _is_evident(self, expr: Expr, strict: bool) -> bool:
        """Whether no minus sign is left, once the symbols are written in the guards' slacks."""
        slacks: list[Expr] = []
        guards = [g.expr for g in self.pruned().guards if all(a.is_Symbol for a, _ in g.terms)]
        guards.sort(key=lambda guard: len(guard.free_symbols))
        while guards:
            guard = guards.pop(0)
            if pivots := sorted(guard.free_symbols - set(slacks), key=_order):
                slacks.append(sympy.Dummy())
                change = {pivots[0]: pivots[0] + (slacks[-1] - guard) / guard.coeff(pivots[0])}
                expr = sympy.S(expr).xreplace(change)
                guards = [expand(other.xreplace(change)) for other in guards]
        if not slacks or not expr.free_symbols <= set(slacks):
            return False
        field = Field([expr])
        if not all(atom in slacks or atom.is_positive for atom in field.atoms):
            return False
        quotient = field.read(expr)
        sign = evident_sign(quotient.bottom)
        top = sign * quotient.top
        return sign != 0 and (evident_sign(top) > 0 if strict else is_evidently_nonnegative(top))


def _unchanged_if_alone(whole: Region, parts: list[tuple[Region, T]]) -> list[tuple[Region, T]]:
    return [(whole, parts[0][1])] if len(parts) == 1 else parts


def floors_hidden(expr: Expr) -> Expr:
    """The expression with a symbol for each floor, as a region sees it."""
    return expr.xreplace({each: sympy.Dummy() for each in expr.atoms(sympy.floor)})


@remembered
def signed_factors(expr: Expr) -> tuple[Expr, tuple[tuple[Expr, int], ...]]:
    """A number, and factors with their powers, which are negative in the denominator."""
    expr = sympy.S(expr)
    if expr.is_number:
        return expr, ()
    if all(not (atom.is_Mul or atom.is_Pow) for atom in expr.as_coefficients_dict()):
        return sympy.S.One, ((expr, 1),)
    number, factors = sympy.S.One, []
    for part in sympy.Mul.make_args(tidy(expr)):
        base, power = part.as_base_exp()
        if part.is_number:
            number *= part
        else:
            factors.append((base, int(power)) if power.is_Integer else (part, 1))
    return number, tuple(factors)


def floor(expr: Expr) -> Expr:
    """The floor, with every whole part taken outside, so that equal floors are one atom."""
    outside, inside = [], []
    for atom, factor in expand(expr).as_coefficients_dict().items():
        whole = factor // 1 if atom.is_integer else 0
        outside.append(whole * atom)
        inside.append((factor - whole) * atom)
    return sympy.Add(*outside) + sympy.floor(sympy.Add(*inside))


def ceiling(expr: Expr) -> Expr:
    top, bottom = sympy.fraction(sympy.together(expr))
    if top.is_integer and bottom.is_Integer and bottom > 0:
        return floor((top + bottom - 1) / bottom)
    return -floor(-expr)


@remembered
def _read(expr: Expr, strict: bool) -> Inequality:
    parts = {
        atom: Fraction(int(factor.p), int(factor.q))
        for atom, factor in expand(expr).as_coefficients_dict().items()
    }
    constant = parts.pop(sympy.S.One, Fraction(0))
    common = math.lcm(*(factor.denominator for factor in parts.values()))
    return _scaled({atom: int(f * common) for atom, f in parts.items()}, constant * common, strict)


def _scaled(factors: Mapping[Expr, int], constant: Fraction, strict: bool) -> Inequality:
    divisor = math.gcd(*factors.values()) or 1
    atoms = sorted((atom for atom, factor in factors.items() if factor), key=_order)
    terms, constant = tuple((atom, factors[atom] // divisor) for atom in atoms), constant / divisor
    if all(atom.is_integer for atom in atoms):
        return Inequality(terms, Fraction(-least_whole(-constant, strict)), False)
    return Inequality(terms, constant, strict)


def _tightest(guards: Iterable[Inequality]) -> tuple[Inequality, ...]:
    best: dict[object, Inequality] = {}
    for guard in guards:
        if not guard.terms and guard.constant >= 0:
            continue
        rival = best.get(guard.terms)
        if rival is None or (guard.constant, not guard.strict) < (rival.constant, not rival.strict):
            best[guard.terms] = guard
    return tuple(best.values())


@remembered
def _is_empty(guards: tuple[Inequality, ...]) -> bool:
    return bool(_eliminate(guards, lambda _: True))


def _eliminate(
    guards: tuple[Inequality, ...], unwanted: Callable[[Expr], bool]
) -> tuple[Inequality, ...]:
    rows = _tightest((*guards, *_facts_about_atoms(guards)))
    while all(row.terms for row in rows):
        sides: dict[Expr, tuple[list[Inequality], list[Inequality]]] = {}
        for row in rows:
            for atom, factor in row.terms:
                sides.setdefault(atom, ([], []))[factor < 0].append(row)
        atoms = [atom for atom in sides if unwanted(atom)]
        if not atoms:
            return rows
        atom = min(atoms, key=lambda a: (not a.is_Symbol, len(sides[a][0]) * len(sides[a][1])))
        lower, upper = sides[atom]
        used = {id(row) for row in lower + upper}
        if len(lower) * len(upper) > MOST_ROWS:
            lower = []  # Forgetting inequalities only makes the region look larger.
        spend("algebra", 3 * len(rows) + 25 * len(lower) * len(upper))
        others = (row for row in rows if id(row) not in used)
        rows = _tightest((*others, *(_combine(a, b, atom) for a in lower for b in upper)))
    return tuple(row for row in rows if not row.terms)


def _combine(lower: Inequality, upper: Inequality, atom: Expr) -> Inequality:
    first, second = dict(lower.terms), dict(upper.terms)
    a, b = -second[atom], first[atom]
    factors = {key: a * first.get(key, 0) + b * second.get(key, 0) for key in first | second}
    return _scaled(factors, a * lower.constant + b * upper.constant, lower.strict or upper.strict)


def _facts_about_atoms(guards: tuple[Inequality, ...]) -> Iterator[Inequality]:
    least = tuple(g for g in guards if len(g.terms) == 1 and g.terms[0][1] > 0)
    waiting = [atom for guard in guards for atom, _ in guard.terms if not atom.is_Symbol]
    seen = set()
    while waiting:
        atom = waiting.pop()
        if atom not in seen:
            seen.add(atom)
            for fact in _facts_about(atom, least):
                waiting.extend(inner for inner, _ in fact.terms if not inner.is_Symbol)
                yield fact


@remembered
def _facts_about(atom: Expr, least: tuple[Inequality, ...]) -> tuple[Inequality, ...]:
    """What ties a floor to its argument, or a product to the lower bounds of its factors."""
    if isinstance(atom, sympy.floor):
        gap = atom.args[0] - atom
        return Inequality.of(gap), Inequality.of(1 - gap, strict=True)
    if atom.is_Pow and atom.base.is_positive:
        return (Inequality.of(atom, strict=True),)
    bounds = {guard.terms[0][0]: guard for guard in least}
    powers = atom.as_powers_dict()
    if all(
        base in bounds and power.is_positive and power.is_Integer
        for base, power in ((base, sympy.S(power)) for base, power in powers.items())
    ):
        product = sympy.Mul(*(bounds[base].expr ** power for base, power in powers.items()))
        return (Inequality.of(product, all(bounds[base].strict for base in powers)),)
    return ()
