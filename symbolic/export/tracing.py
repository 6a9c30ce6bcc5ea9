"""Run one step of a game on a real state, and keep the formulas and the tests that it went by.

The result holds at every state that passes the same tests. Where an operation has no formula, its
variables are pinned to their present values, and the step is run again.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from flint import fmpz_mpoly_ctx

from symbolic.algebra.bounds import least_whole
from symbolic.algebra.polynomials import Poly, RationalFunction
from symbolic.core.ir import Value
from symbolic.core.numbers import number_text
from symbolic.methods.tail.unknowns import Number, Relation, Symbol

Test = Callable[[Sequence[int]], Hashable]

MOST_REMAINDERS = 12
LARGEST = 2**31 - 1


class Pin(Exception):
    """These variables, by number, must have known values."""

    def __init__(self, variables: Iterable[int]) -> None:
        self.variables = set(variables)


@dataclass
class WholeBounds:
    """What is known of a whole number."""

    low: int | None = None
    high: int | None = None
    excluded: set[int] = field(default_factory=set)

    def narrow(self, relation: Relation, bound: Fraction) -> None:
        """Take note that `relation(number, bound)`."""
        if relation is operator.ne:
            self.excluded |= {int(bound)} if bound.denominator == 1 else set()
            return
        strict = not relation(0, 0)
        if not relation(-1, 0):
            low = least_whole(bound, strict)
            self.low = low if self.low is None else max(low, self.low)
        if not relation(1, 0):
            high = -least_whole(-bound, strict)
            self.high = high if self.high is None else min(high, self.high)

    def conditions(self, text: str, limits: tuple[int, int] | None) -> list[str]:
        """Leaves out what the `limits` of a variable already say."""
        low, high = self.low, self.high
        if limits:
            low = limits[0] if low is None else max(low, limits[0])
            high = limits[1] if high is None else min(high, limits[1])
        while low is not None and low in self.excluded:
            low += 1
        while high is not None and high in self.excluded:
            high -= 1
        if low is not None and low == high:
            return [f"{text}={low}"]
        found = [f"{text}>={low}"] if low not in (None, limits and limits[0]) else []
        found += [f"{text}<={high}"] if high not in (None, limits and limits[1]) else []
        inside = (
            x for x in self.excluded if (low is None or low < x) and (high is None or x < high)
        )
        return found + [f"{text}!={x}" for x in sorted(inside)]


_OPPOSITES: Mapping[Relation, Relation] = {
    operator.lt: operator.ge,
    operator.le: operator.gt,
    operator.gt: operator.le,
    operator.ge: operator.lt,
    operator.eq: operator.ne,
    operator.ne: operator.eq,
}
_MIRRORS: Mapping[Relation, Relation] = {
    operator.lt: operator.gt,
    operator.le: operator.ge,
    operator.gt: operator.lt,
    operator.ge: operator.le,
}


class Trace:
    """One run. `values` has a number for each variable, and `tests` collects all that was asked."""

    def __init__(
        self, ranges: Mapping[str, tuple[int, int]], values: Sequence[int], tests: list[Test]
    ) -> None:
        self.ranges, self.values, self.tests = ranges, values, tests
        self.ring = fmpz_mpoly_ctx.get(tuple(ranges), "deglex")
        self.bounds: dict[str, WholeBounds] = {}

    def variable(self, number: int) -> Traced:
        return Traced(RationalFunction(self.ring.gen(number), self.ring.constant(1)), self)

    def pin(self, number: int) -> None:
        self.tests.append(operator.itemgetter(number))
        self.note(self.ring.names()[number], operator.eq, self.values[number])

    def note(self, text: str, relation: Relation, bound: Number) -> None:
        self.bounds.setdefault(text, WholeBounds()).narrow(relation, Fraction(bound))

    def ask(self, poly: Poly, relation: Relation) -> bool:
        """Whether `relation(poly, 0)`."""
        answer = relation(int(poly(*self.values)), 0)
        if not poly.is_constant():
            self.tests.append(lambda values: relation(int(poly(*values)), 0))
            known = relation if answer else _OPPOSITES[relation]
            shift = int(poly(*[0] * len(self.values)))
            scale, form = (poly - shift).primitive()
            if form.leading_coefficient() < 0:
                scale, form = -scale, -form
            known = _MIRRORS.get(known, known) if scale < 0 else known
            self.note(polynomial_text(form), known, Fraction(-shift, int(scale)))
        return answer

    def remainder(self, poly: Poly, modulus: int) -> int:
        shift = int(poly(*[0] * len(self.values)))
        form = poly - shift
        self.tests.append(lambda values: form(*values) % modulus)
        found = int(form(*self.values)) % modulus
        self.note(f"mod({polynomial_text(form)},{modulus})", operator.eq, found)
        return (found + shift) % modulus

    def is_never_negative(self, poly: Poly) -> bool:
        """Of its terms that are not constant. Model checkers differ on negative remainders."""
        used = (low for (low, _), k in zip(self.ranges.values(), poly.degrees(), strict=True) if k)
        return min(used) >= 0 and all(c > 0 for powers, c in poly.terms() if any(powers))

    def guard(self) -> list[str]:
        bounds = self.bounds.items()
        return [c for text, known in bounds for c in known.conditions(text, self.ranges.get(text))]


class Traced(Symbol):
    """A quotient of two polynomials, which also has a value at the traced state."""

    def __init__(self, formula: RationalFunction, trace: Trace) -> None:
        self.formula, self.trace = formula, trace
        self.top, self.bottom = formula.top, formula.bottom

    def formula_of(self, other: Value) -> RationalFunction:
        if isinstance(other, Traced):
            return other.formula
        return RationalFunction(
            *map(self.trace.ring.constant, (other.numerator, other.denominator))
        )

    def number(self, formula: RationalFunction) -> Value:
        found = Traced(formula, self.trace)
        if found.variables:
            return found
        return int(found.value) if found.value.denominator == 1 else found.value

    @property
    def value(self) -> Fraction:
        return Fraction(int(self.top(*self.trace.values)), int(self.bottom(*self.trace.values)))

    @property
    def variables(self) -> set[int]:
        return {
            i for poly in (self.top, self.bottom) for i, k in enumerate(poly.degrees()) if k > 0
        }

    def holds(self, relation: Relation) -> bool:
        keeps_sign = relation not in _MIRRORS or self.trace.ask(self.bottom, operator.gt)
        return self.trace.ask(self.top if keeps_sign else -self.top, relation)

    def opaque(self, operation: str) -> Value:
        raise Pin(self.variables)

    def __add__(self, other: Value) -> Value:
        return self.number(self.formula + self.formula_of(other))

    def __mul__(self, other: Value) -> Value:
        return self.number(self.formula * self.formula_of(other))

    def __truediv__(self, other: Value) -> Value:
        return self.number(self.formula / self.formula_of(other))

    def __rtruediv__(self, other: Value) -> Value:
        return self.number(self.formula_of(other) / self.formula)

    def __mod__(self, other: Value) -> Value:
        """A small modulus splits the states by remainder, and any other by quotient."""
        if isinstance(other, Traced):
            return other.opaque("%")
        is_small = isinstance(other, int) and 0 < other <= MOST_REMAINDERS
        if is_small and self.bottom.is_one() and self.trace.is_never_negative(self.top):
            return self.trace.remainder(self.top, other)
        ratio, whole = self / other, self.value // other
        self.trace.tests.append(lambda values: ratio.top(*values) // ratio.bottom(*values))
        if whole <= ratio < whole + 1:
            return self - whole * other
        raise AssertionError("a number lies between its floor and the next whole number")

    def __str__(self) -> str:
        top, bottom = polynomial_text(self.top), polynomial_text(self.bottom)
        if bottom == "1":
            return top
        top = top if len(self.top) == 1 else f"({top})"
        return f"{top}/{bottom if bottom.isidentifier() or bottom.isdigit() else f'({bottom})'}"


def polynomial_text(poly: Poly) -> str:
    text, names = "", poly.context().names()
    for powers, coefficient in sorted(poly.terms(), key=lambda term: term[1] < 0):
        factors = [name for name, k in zip(names, powers, strict=True) for _ in range(k)]
        size = [literal(abs(int(coefficient)))] if abs(coefficient) != 1 or not factors else []
        text += ("-" if coefficient < 0 else "+") + "*".join(size + factors)
    return text.removeprefix("+") or "0"


def literal(number: int) -> str:
    """PRISM's integers have 32 bits, so a longer one is written as a decimal."""
    return number_text(number) + ".0" * (abs(number) > LARGEST)
