"""A game with too many states, solved by putting its sizes into its formulas."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache

import sympy
from flint import arb, fmpq

from symbolic.algebra.ball_arithmetic import Undefined
from symbolic.algebra.balls import Number, amount, around_zero, precision, rational, refine
from symbolic.algebra.bounds import Amount
from symbolic.algebra.evaluation import truth_at, value_at
from symbolic.algebra.visits import as_visits
from symbolic.core.errors import BadInput, Declined, NoAnswer
from symbolic.core.ir import Value
from symbolic.core.moves import State
from symbolic.core.numbers import number_text
from symbolic.core.values import literal
from symbolic.engine.planner import Problem
from symbolic.engine.solved import Law, Solved, Strategy
from symbolic.equations.system import user_name
from symbolic.methods.formulas import large_formulas

DEFAULT_DIGITS = 30
STAND_IN = 10
"""The formulas are looked for around a small size, and then held to their conditions."""


class FormulaSolved(Solved):
    """No guess is used. What has no formula is left to the `listed` game, and to its limits."""

    rule = None

    def __init__(
        self, problem: Problem, sizes: tuple[str, ...], listed: Callable[[], Solved]
    ) -> None:
        self.listed = cache(listed)
        small = {name: STAND_IN + 3 * place for place, name in enumerate(reversed(sizes))}
        asked = replace(problem, values={**problem.values, **small}, symbols=sizes, digits=None)
        try:
            self.formulas = large_formulas(replace(asked, may_derive=False, may_guess=False))
        except BadInput as error:  # That says nothing of the size that was asked for.
            raise Declined(f"the game fails at a small size: {error.cause}") from None
        symbols = self.formulas.setting.symbols
        self.point = {symbols[name]: rational(problem.values[name]) for name in sizes}
        self.digits, self.has_choices = (
            problem.digits or DEFAULT_DIGITS,
            problem.program.has_choices,
        )
        self.value = self._worked_out("mean")
        self.method = (
            f"The states are too many, so a formula in {' and '.join(sizes)} was derived and"
            f" worked out. {self.formulas.method}"
        )

    def _worked_out(self, quantity: str, payoff: Fraction | None = None) -> Amount:
        fact, point = self.formulas.facts.get(quantity), dict(self.point)
        if payoff is not None:
            point[self.formulas.setting.argument] = rational(payoff)
        if fact is None:
            raise Declined(f"the states are too many, and the {quantity} has no formula")
        formula = as_visits(sympy.S(fact.everywhere))

        def at(bits: int) -> Number:
            with precision(bits + sum(x.height_bits() for x in point.values())):
                if not all(truth_at(test, point) for test in fact.where):
                    raise Undefined
                found = value_at(formula, point)
            if not isinstance(found, fmpq) and found.is_exact() and not found.is_finite():
                raise Undefined
            return (
                found if isinstance(found, fmpq) else found + around_zero(found * arb(2) ** -bits)
            )

        try:
            return amount(refine(at, self.digits))
        except Undefined:
            raise Declined(f"the formula for the {quantity} does not cover these sizes") from None

    def variance(self) -> Amount:
        with suppress(Declined):
            return self._worked_out("variance")
        return self.listed().variance()

    def at(self, x: Fraction) -> tuple[Amount, Amount]:
        with suppress(Declined):
            return self._worked_out("pmf", x), self._worked_out("cdf", x)
        return self.listed().at(x)

    def strategy(self) -> Strategy | None:
        if not self.has_choices:
            return None
        threshold = self.formulas.facts.get("threshold")
        if threshold is None or threshold.at is None:
            raise NoAnswer("the states are too many to list; `derive` tells best play")
        least, choice = self._worked_out("threshold"), threshold.at
        if not isinstance(least, Fraction):
            raise NoAnswer("the threshold is too long to write; `derive` gives its formula")
        stop, go, total = literal(choice.stop), literal(choice.go), user_name(choice.total)
        rule = f"Choose {stop} once {total} is at least {number_text(least)}, and {go} until then."
        return Strategy((rule,))

    def best(self, state: State) -> tuple[Value, ...]:
        return self.listed().best(state)

    def law(self, most: int) -> Law:
        return self.listed().law(most)
