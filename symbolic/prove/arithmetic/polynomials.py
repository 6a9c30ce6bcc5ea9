"""Terms as polynomials in their atoms, with negative powers of what is known not to vanish."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction

from symbolic.algebra.laurent import Number, Poly, monomial, powers, product
from symbolic.kernel import algebra, rules
from symbolic.kernel.algebra import gap
from symbolic.kernel.terms import FALSE, ONE, Term, add, equal, multiply, nonzero, term
from symbolic.prove.logic.steps import Proof, by_contradiction


class MayVanish(Exception):
    """Nothing shows that this denominator is not 0."""


class Ring:
    """Numbers the atoms of terms, and takes terms to polynomials and back.

    `sign_of(u)` gives a proof of `0 < u`, `0 < -u` or `u ≠ 0`, if it can. Without it nothing
    cancels and `1 / u` is an atom. A denominator of several terms is a symbol of its own, which
    has negative powers only.
    """

    def __init__(self, sign_of: Callable[[Term], Proof | None] | None = None) -> None:
        self.sign_of = sign_of
        self.terms: list[Term] = []
        self.numbers: dict[object, int] = {}
        self.expansions: dict[int, Poly] = {}
        self.signs: dict[int, Proof | None] = {}
        self.readings: dict[Term, Poly] = {}
        self.guards: dict[Term, Proof] = {}

    def continued(self, sign_of: Callable[[Term], Proof | None]) -> Ring:
        """The ring for more facts. One that cancels is copied, and forgets the signs it missed."""
        if self.sign_of is None:
            return self
        ring = Ring(sign_of)
        ring.terms, ring.numbers, ring.expansions = self.terms, self.numbers, self.expansions
        ring.signs = {symbol: sign for symbol, sign in self.signs.items() if sign}
        ring.readings, ring.guards = dict(self.readings), dict(self.guards)
        return ring

    def symbol(self, key: object, written: Term) -> int:
        if key not in self.numbers:
            self.numbers[key] = len(self.terms)
            self.terms.append(written)
        return self.numbers[key]

    def read(self, whole: Term) -> Poly:
        if whole not in self.readings:
            self.readings[whole] = self._read(whole)
        return self.readings[whole]

    def _read(self, whole: Term) -> Poly:
        match whole.op if algebra.is_arithmetic(whole) else "atom", whole.args:
            case "number", _:
                return Poly.number(whole.data)
            case "+", args:
                return Poly.collect(item for arg in args for item in self.read(arg).items())
            case "*", args:
                return product(map(self.read, args))
            case "-", (left, right):
                return self.read(left) - self.read(right)
            case "neg", (inside,):
                return self.read(inside).scaled(-1)
            case "^", (base, power):
                return self.read(base) ** int(power.data)
            case "/", (left, right):
                return self.read(left) * self.inverse(right)
        return self.atom(whole)

    def atom(self, whole: Term) -> Poly:
        return Poly({monomial(self.symbol(whole, whole)): 1})

    def inverse(self, divisor: Term) -> Poly:
        if value := algebra.constant(divisor):
            return Poly.number(1 / value)
        if self.sign_of is None:
            return self.atom(ONE / divisor)
        match divisor.op if algebra.is_arithmetic(divisor) else "atom", divisor.args:
            case "*", args:
                return product(map(self.inverse, args))
            case "/", (left, right):
                self.inverse(right)
                return self.inverse(left) * self.read(right)
            case "^", (base, power):
                return self.inverse(base) ** int(power.data)
        found = self.invert(self.read(divisor), None if algebra.denominators(divisor) else divisor)
        if found is None:
            raise MayVanish(divisor)
        return found

    def invert(self, poly: Poly, written: Term | None = None) -> Poly | None:
        """The inverse, if each factor is known not to vanish."""
        [above], below = self.cleared([poly])
        if not above:
            return None
        least = {s: min(powers(key).get(s, 0) for key in above) for s in above.symbols()}
        common = sum(monomial(symbol, power) for symbol, power in least.items())
        if not all(self.is_unit(symbol) for symbol, power in least.items() if power):
            return None
        rest = above.scaled(1, -common)
        inverse = self._invert_factor(rest, None if common else written)
        return inverse and self.expanded(inverse.scaled(1, below - common))

    def _invert_factor(self, factor: Poly, written: Term | None) -> Poly | None:
        if value := factor.constant():
            return Poly.number(1 / Fraction(value))
        lead = max(factor)
        key = factor.scaled(factor[lead]).direction()
        symbol = self.symbol(key, written or self.write(factor))
        expansion = self.expansions.setdefault(symbol, factor)
        if not self.is_unit(symbol):
            return None
        return Poly({monomial(symbol, -1): Fraction(expansion[lead]) / factor[lead]})

    def is_unit(self, symbol: int) -> bool:
        if symbol not in self.signs:
            self.signs[symbol] = self.sign_of(self.terms[symbol]) if self.sign_of else None
        return self.signs[symbol] is not None

    def cleared(self, polys: Sequence[Poly]) -> tuple[list[Poly], int]:
        """All multiplied by one monomial that removes the denominators of several terms."""
        if not self.expansions:
            return list(polys), 0
        keys = {key for poly in polys for key in poly}
        common = -sum(
            monomial(symbol, min((powers(key).get(symbol, 0) for key in keys | {0}), default=0))
            for symbol in self.expansions
        )
        return [self.expanded(poly.scaled(1, common)) for poly in polys], common

    def expanded(self, poly: Poly) -> Poly:
        for symbol in poly.symbols() & self.expansions.keys():
            parts = poly.by_power(symbol)
            poly = Poly()
            for power, part in parts.items():
                if power > 0:
                    poly += part * self.expansions[symbol] ** power
                else:
                    poly += part.scaled(1, monomial(symbol, power))
        return poly

    def vanishes(self, poly: Poly) -> bool:
        return not self.cleared([poly])[0][0]

    def write(self, poly: Poly) -> Term:
        return add(*(self._write_monomial(key, value) for key, value in sorted(poly.items())))

    def _write_monomial(self, key: int, value: Number) -> Term:
        above = [term(value)] if value != 1 else []
        below = []
        for symbol, power in powers(key).items():
            if power > 0:
                above.append(self.terms[symbol] ** power if power > 1 else self.terms[symbol])
            else:
                below += [self.terms[symbol]] * -power
        whole = multiply(*above)
        for divisor in below:
            whole /= divisor
        return whole

    def identity(self, equation: Term) -> Proof:
        """An identity of rational functions whose denominators this ring can invert."""
        return rules.field(equation, *map(self.guard, algebra.denominators(equation)))

    def guard(self, divisor: Term) -> Proof:
        if divisor not in self.guards:
            self.guards[divisor] = self._guard(divisor)
        return self.guards[divisor]

    def _guard(self, divisor: Term) -> Proof:
        inverse = self.inverse(divisor)
        zero = rules.assume(equal(divisor, 0))
        symbols = (symbol for symbol in inverse.symbols() if self.terms[symbol] is divisor)
        if (sign := self.signs.get(next(symbols, -1))) is None:
            sign = self.identity(equal(divisor * self.write(inverse), 1))
            witness = add(1, -1 * gap(sign.conclusion), gap(zero.conclusion) * self.write(inverse))
        elif sign.conclusion is nonzero(divisor):
            return sign
        else:
            positive = sign.conclusion.args[1]
            witness = positive + gap(zero.conclusion) * (1 if positive is divisor else -1)
        return by_contradiction(nonzero(divisor), rules.combine(FALSE, witness, sign, zero))

    def conclude(self, goal: Term, witness: Term, premises: Iterable[Proof]) -> Proof:
        """A comparison, from a witness that equals its gap once denominators cancel."""
        used, difference = list(dict.fromkeys(premises)), gap(goal) - witness
        if self.sign_of and algebra.denominators(difference) and algebra.polynomial(difference):
            if not used and goal.op == "=":
                return self.identity(goal)
            same = self.identity(equal(witness, gap(goal)))
            return rules.combine(goal, witness + gap(same.conclusion), same, *used)
        return rules.combine(goal, witness, *used)
