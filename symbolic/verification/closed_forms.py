"""A game's closed forms, for the sizes that its solver cannot reach."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

import sympy
from flint import arb

from symbolic.algebra.ball_arithmetic import (
    Undefined,
)
from symbolic.algebra.balls import Number, rational
from symbolic.algebra.evaluation import truth_at, value_at
from symbolic.core.budget import attempting
from symbolic.core.errors import BadInput, Declined, NoAnswer
from symbolic.core.ir import Program, Value
from symbolic.core.numbers import whole_if_possible
from symbolic.engine import allowances
from symbolic.engine.facts import Answer
from symbolic.methods.formulas import derive_formulas

MOST_DERIVATIONS = 6


class ClosedForms:
    """Each derivation covers a range of sizes around one. `marks` are the numbers in the rules."""

    def __init__(
        self, program: Program, values: Mapping[str, Value], symbol: str, marks: Sequence[int]
    ) -> None:
        self.program, self.values, self.symbol, self.marks = program, values, symbol, marks
        self.found: list[Answer] = []
        self._tried: set[Fraction] = set()
        self._barren: set[int] = set()
        """The stretches between marks in which no formula was found."""

    def around(self, size: Fraction) -> Answer | None:
        """A derivation whose conditions this size meets. A guess is none."""
        given = self.values[self.symbol]
        if isinstance(given, int) and size.denominator != 1:
            return None
        for sample in (Fraction(given), size):
            if not any(_covers(each, size) for each in self.found):
                self._derive(sample)
        return next((each for each in self.found if _covers(each, size)), None)

    def _derive(self, size: Fraction) -> None:
        stretch = bisect_left(self.marks, size)
        if size in self._tried or stretch in self._barren or len(self._tried) == MOST_DERIVATIONS:
            return
        self._tried.add(size)
        values = {**self.values, self.symbol: whole_if_possible(size)}
        with suppress(NoAnswer, BadInput), attempting(allowances.CLAIM_FORMULAS):
            found = derive_formulas(self.program, values, (self.symbol,))
            is_guess = any(fact.guessed for fact in found.facts.values())
            same_sort = isinstance(values[self.symbol], int) == isinstance(
                self.values[self.symbol], int
            )
            if same_sort and not is_guess:
                self.found.append(found)
                return
        self._barren.add(stretch)

    def value(self, quantity: str, size: Fraction, payoff: Fraction | None) -> Number:
        found = self.around(size)
        fact = found.facts.get(quantity) if found else None
        if found is None or fact is None or not _are_met(fact.where, found, size):
            raise Declined("no formula covers this size")
        point = _point(found, size)
        if payoff is not None:
            point[found.setting.argument] = rational(payoff)
        number = value_at(sympy.S(fact.everywhere), point)
        if quantity == "mean" and isinstance(number, arb) and abs(number) == arb.pos_inf():
            raise Undefined
        return number

    def conditions(self) -> list[sympy.Basic]:
        """All that the formulas found so far suppose, or make an exception for."""
        facts = [fact for each in self.found for fact in each.facts.values()]
        return list(dict.fromkeys(c for f in facts for c in (*f.where, *dict(f.exceptions))))


def _point(found: Answer, size: Fraction) -> dict[sympy.Basic, Number]:
    return dict.fromkeys(found.setting.witness, rational(size))


def _covers(found: Answer, size: Fraction) -> bool:
    return _are_met(next(iter(found.facts.values())).where, found, size)


def _are_met(conditions: Sequence[sympy.Basic], found: Answer, size: Fraction) -> bool:
    try:
        return all(truth_at(each, _point(found, size)) for each in conditions)
    except (Declined, Undefined):
        return False
