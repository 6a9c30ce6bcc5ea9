"""Known equations, solved for their atoms so that they can be substituted away."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from symbolic.algebra.laurent import Poly, monomial, powers
from symbolic.kernel.algebra import gap
from symbolic.kernel.terms import INTEGER, Term, add
from symbolic.prove.arithmetic.polynomials import Ring
from symbolic.prove.logic.steps import Proof

MOST_MULTIPLES = 600

Combination = dict[Proof, Poly]
"""A sum of the gaps of equations, each with its multiplier: a way of writing 0."""


@dataclass(frozen=True)
class Zero:
    """A polynomial that equals a combination of the equations."""

    poly: Poly
    origin: Combination

    def times(self, factor: Poly) -> Zero:
        return Zero(self.poly * factor, {eq: each * factor for eq, each in self.origin.items()})


@dataclass(frozen=True)
class Substitution:
    """`zero` is the symbol less its value."""

    symbol: int
    value: Poly
    zero: Zero


def combined(parts: Iterable[tuple[Poly, Combination]]) -> Combination:
    total: Combination = {}
    for factor, combination in parts:
        for equation, multiplier in combination.items():
            total[equation] = total.get(equation, Poly()) + factor * multiplier
    return {equation: multiplier for equation, multiplier in total.items() if multiplier}


class Substitutions:
    def __init__(self, ring: Ring, equations: Iterable[tuple[Proof, Poly]]) -> None:
        self.ring = ring
        self.solutions: list[Substitution] = []
        self.unsolved: list[Zero] = []
        pending = [Zero(poly, {proof: Poly.number(1)}) for proof, poly in equations]
        while pending:
            solved, self.unsolved = len(self.solutions), []
            for zero in pending:
                rest = self.reduced(zero.poly)
                if not ring.vanishes(rest):
                    origins = (zero.origin, self.difference(zero.poly))
                    self._solve(Zero(rest, combined((Poly.number(1), each) for each in origins)))
            pending = self.unsolved if len(self.solutions) > solved else []

    def _solve(self, zero: Zero) -> None:
        for symbol, coefficient in sorted(self._pivots(zero.poly), key=self._awkwardness):
            if (inverse := self.ring.invert(coefficient)) is not None:
                value = (zero.poly.by_power(symbol).get(0, Poly()) * inverse).scaled(-1)
                solved = Zero(Poly({monomial(symbol): 1}) - value, zero.times(inverse).origin)
                self.solutions.append(Substitution(symbol, value, solved))
                return
        self.unsolved.append(zero)

    def _pivots(self, poly: Poly) -> Iterator[tuple[int, Poly]]:
        for symbol in sorted(poly.symbols() - self.ring.expansions.keys()):
            parts = poly.by_power(symbol)
            if parts.keys() <= {0, 1}:
                yield symbol, parts[1]

    def _awkwardness(self, pivot: tuple[int, Poly]) -> tuple[object, ...]:
        """It is best to lose a complicated real atom, and worst to forget that one is whole."""
        atom, coefficient = self.ring.terms[pivot[0]], pivot[1].constant()
        size = abs(Fraction(coefficient or 0)) if atom.sort is INTEGER else 0
        whole = atom.sort is INTEGER and (atom.op == "variable" or size > 1)
        return whole, coefficient is None, size, -atom.depth, -pivot[0]

    def reduced(self, poly: Poly) -> Poly:
        for solution in self.solutions:
            poly = self._substituted(poly, solution)
        return poly

    def difference(self, poly: Poly) -> Combination:
        """What must be added to a polynomial to reduce it."""
        parts = []
        for solution in self.solutions:
            parts.append((self._quotient(poly, solution).scaled(-1), solution.zero.origin))
            poly = self._substituted(poly, solution)
        return combined(part for part in parts if part[0])

    def _substituted(self, poly: Poly, solution: Substitution) -> Poly:
        if not any(solution.symbol in powers(key) for key in poly):
            return poly
        total = Poly()
        for power, part in poly.by_power(solution.symbol).items():
            total += part * self._power(solution, power)
        return total

    def _power(self, solution: Substitution, power: int) -> Poly:
        if power >= 0:
            return solution.value**power
        inverse = self.ring.invert(solution.value)
        return inverse**-power if inverse else Poly({monomial(solution.symbol, power): 1})

    def _quotient(self, poly: Poly, solution: Substitution) -> Poly:
        """What substituting takes away, divided by the symbol less its value."""
        total = Poly()
        for power, part in poly.by_power(solution.symbol).items():
            if power < 0 and not self.ring.invert(solution.value):
                continue
            for i in range(min(power, 0), max(power, 0)):
                rest = part * self._power(solution, power - 1 - i)
                total += rest.scaled(1 if power > 0 else -1, monomial(solution.symbol, i))
        return total

    def multiples(self, polys: Sequence[Poly], rounds: int) -> list[Zero]:
        """Multiples, that meet these polynomials, of the equations that substitution missed."""
        keys = dict.fromkeys(key for poly in polys for key in poly)
        present = {symbol for key in keys for symbol in powers(key)}
        missed = [*self.unsolved, *(s.zero for s in self.solutions if s.symbol in present)]
        zeros = [self._cleared(zero) for zero in missed]
        found: dict[tuple[int, int], Zero] = {}
        for _ in range(rounds):
            for i, zero in enumerate(zeros):
                for shift in dict.fromkeys([0, *(a - b for a in keys for b in zero.poly)]):
                    wanted = (i, shift) not in found and len(found) < MOST_MULTIPLES
                    if wanted and self._allowed(shift):
                        found[i, shift] = zero.times(Poly({shift: 1}))
            keys = dict.fromkeys(key for zero in found.values() for key in zero.poly)
        return list(found.values())

    def _cleared(self, zero: Zero) -> Zero:
        [poly], common = self.ring.cleared([zero.poly])
        return Zero(poly, zero.times(self.ring.expanded(Poly({common: 1}))).origin)

    def _allowed(self, shift: int) -> bool:
        return all(power > 0 or self.ring.signs.get(s) for s, power in powers(shift).items())

    def write(self, combination: Combination) -> Term:
        return add(
            *(
                gap(equation.conclusion) * self.ring.write(multiplier)
                for equation, multiplier in combination.items()
            )
        )
