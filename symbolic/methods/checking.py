"""Holding every formula against the exact solver at small sizes, before anyone sees it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import islice, product

import sympy
from sympy import Expr

from symbolic.algebra.bounds import Amount
from symbolic.core.budget import attempting
from symbolic.core.errors import BadInput, Declined, InternalError, NoAnswer
from symbolic.engine import allowances
from symbolic.engine.facts import Answer, Fact, Support
from symbolic.engine.orders import order_of
from symbolic.engine.witnesses import NumberedPolicies, Survival
from symbolic.equations.assumptions import Setting
from symbolic.equations.values import lowered
from symbolic.methods.checking_choices import at_choices, by_policies
from symbolic.methods.reference import (
    Point,
    around,
    evaluate,
    matches,
    played,
    settled_law,
    solved_small,
)
from symbolic.model.machine import Machine

SIZES = 3
MOST_CANDIDATES = 3000
PAYOFFS = 6
MOST_ROUNDS = 400
FRACTIONS = tuple(sympy.Rational(*pair) for pair in ((1, 5), (1, 2), (2, 3), (5, 2)))


def checked(derivation: Answer) -> Answer:
    """The derivation with the sizes that were checked. A mismatch is a bug, unless of a guess."""
    setting, formulas = derivation.setting, derivation.facts.values()
    conditions = list(dict.fromkeys(formula.where for formula in formulas))
    points = {tuple(p.items()): p for each in conditions for p in _points(setting, each)}
    checks = []
    use_solver = not _outruns_the_solver(derivation.witness)
    for point in points.values():
        trial = Trial(derivation, point, use_solver)
        use_solver = trial.solved is not None
        verdicts = {f.quantity: trial.verdict(f) for f in formulas if holds(f.where, point)}
        size = ", ".join(f"{symbol} = {value}" for symbol, value in point.items())
        size = size or "the given values"
        if wrong := [name for name, verdict in verdicts.items() if verdict is False]:
            failure = Declined if derivation.facts[wrong[0]].guessed else InternalError
            raise failure(f"the formula found for the {wrong[0]} is wrong at {size}")
        if any(verdicts.values()):
            checks.append(size)
    return replace(derivation, checks=tuple(checks))


def _outruns_the_solver(structure: object) -> bool:
    """Every round of such a game is a new state, with no end to them."""
    if not isinstance(structure, Survival):
        return False
    return structure.last is None and bool(structure.hazard.has(structure.round))


def holds(conditions: tuple[sympy.Basic, ...], point: Point) -> bool:
    """A condition on the game's own variables is left for the states at which it is tried."""
    return all(
        evaluate(c, point) is sympy.true for c in conditions if c.free_symbols <= point.keys()
    )


def _points(setting: Setting, conditions: tuple[sympy.Basic, ...]) -> Sequence[Point]:
    """The smallest size that meets the conditions, and a few more spread over the small ones."""
    choices = [
        sorted(
            {*map(sympy.S, range(1, 9)), value, value + 1}
            if symbol.is_integer
            else {*FRACTIONS, value}
        )
        for symbol, value in setting.witness.items()
    ]
    grid = (
        dict(zip(setting.witness, row, strict=True))
        for row in islice(product(*choices), MOST_CANDIDATES)
    )
    points = sorted((p for p in grid if holds(conditions, p)), key=lambda p: sum(p.values()))
    return points[:: max(1, len(points) // SIZES)][:SIZES] or [setting.witness]


class Trial:
    """The game at one size. A verdict is None where the solver has nothing to compare with."""

    def __init__(self, derivation: Answer, point: Point, use_solver: bool = True) -> None:
        self.derivation, self.setting, self.point = derivation, derivation.setting, point
        self.values = self.setting.values | {s.name: lowered(v) for s, v in point.items()}
        self.solved = solved_small(self.setting.program, self.values) if use_solver else None

    @cached_property
    def machine(self) -> Machine:
        return Machine(self.setting.program, self.values)

    @cached_property
    def moments(self) -> tuple[Amount, Amount] | None:
        """The mean and the variance: the solver's, or else those of long play if they settle."""
        with suppress(BadInput, NoAnswer), attempting(allowances.SMALL_GAME):
            if self.solved:
                return self.solved.value, self.solved.variance()
        if self.long_play is None:
            return None
        mean = self.mean_of(lambda x: x)
        return around(mean), around(self.mean_of(lambda x: (x - mean) ** 2))

    @cached_property
    def long_play(self) -> dict[Fraction, Fraction] | None:
        with suppress(BadInput, NoAnswer), attempting(allowances.LONG_PLAY):
            return settled_law(self.machine, self.setting.wanted.moments)
        return None

    def mean_of(self, function: Callable[[Fraction], Fraction]) -> Fraction:
        return sum((function(x) * mass for x, mass in (self.long_play or {}).items()), Fraction())

    def verdict(self, formula: Fact) -> bool | None:
        try:
            with attempting(allowances.COMPARISON):
                results = list(self._comparisons(formula))
        except (BadInput, NoAnswer):
            return None
        return all(results) if results else None

    def _comparisons(self, formula: Fact) -> Iterator[bool]:
        name, expr = formula.quantity, formula.everywhere
        if formula.at:
            yield from at_choices(formula, formula.at, self.point, self.machine, self.solved)
        elif isinstance(formula.witness, NumberedPolicies) and self.solved:
            yield from by_policies(formula, formula.witness, self.point, self.machine, self.solved)
        elif name in ("mean", "mean_sum"):
            mean = self.solved.value if self.solved else self.moments and self.moments[0]
            if mean is not None:
                yield matches(evaluate(expr, self.point), mean)
        elif name.startswith("variance"):
            named = sympy.Symbol(self.setting.unused("mean"), real=True)
            if self.moments:
                mean, variance = self.moments
                exact = isinstance(mean, Fraction)
                known = sympy.S(mean) if exact else self.derivation.facts["mean"].everywhere
                yield matches(evaluate(expr.xreplace({named: known}), self.point), variance)
        elif name.startswith(("moment_", "skewness", "kurtosis", "pgf")):
            yield from self._by_long_play(name, expr) if self.long_play else ()
        elif name.startswith(("pmf", "cdf")) or name in ("mode", "two_modes"):
            yield from self._law(name, expr, formula.support)

    def _by_long_play(self, name: str, expr: sympy.Basic) -> Iterator[bool]:
        """The generating function is tried at a half, and the shape by its square."""
        order, mean = order_of(name), self.mean_of(lambda x: x)
        named = sympy.Symbol(self.setting.unused("mean"), real=True)
        if name.endswith("_by_mean"):
            expr = expr.xreplace({named: self.derivation.facts["mean"].everywhere})
        value = evaluate(expr, {**self.point, self.setting.mark: sympy.S.Half})
        if name.startswith(("skewness", "kurtosis")):
            spread = self.mean_of(lambda x: (x - mean) ** 2)
            central = self.mean_of(lambda x: (x - mean) ** order)
            yield matches(value * abs(value), around(central * abs(central) / spread**order))
        else:
            truth = self.mean_of(lambda x: x**order if order else Fraction(1, 2) ** int(x))
            yield matches(value, around(truth))

    @cached_property
    def law(self) -> tuple[dict[Fraction, Fraction], Fraction]:
        """The chance of each payoff, and the mass still in play, after some rounds."""
        steps = MOST_ROUNDS if self.is_bounded else 4 * PAYOFFS
        return deque(islice(played(self.machine), steps), maxlen=1)[0]

    @property
    def is_bounded(self) -> bool:
        structure = self.derivation.witness
        return isinstance(structure, Survival) and structure.last is not None

    def _law(self, name: str, expr: sympy.Basic, support: Support | None) -> Iterator[bool]:
        law, unplayed = self.law
        payoffs = list(law)[:PAYOFFS] + ([] if unplayed else list(law)[PAYOFFS:][-2:])
        if unplayed and self.is_bounded:
            return

        def at(x: Fraction) -> Expr:
            return evaluate(expr, {**self.point, self.setting.argument: sympy.S(x)})

        between = [x + side for x in payoffs for side in (Fraction(-1, 1000), Fraction(1, 1000))]
        if name == "pmf":
            yield from (matches(at(x), law.get(x, Fraction(0))) for x in payoffs + between)
        elif name == "cdf":
            for x in payoffs + between:
                below = sum((mass for y, mass in law.items() if y <= x), Fraction(0))
                yield matches(at(x), below) or matches(at(x), below + unplayed)
        elif name in ("mode", "two_modes"):
            yield from self._mode(name, evaluate(expr, self.point))
        elif support is not None:
            excluded = [lowered(evaluate(each, self.point)) for each in support.excluded]
            usual = [x for x in list(law)[:PAYOFFS] if x not in excluded]
            stride = lowered(evaluate(support.step, self.point))
            if name == "pmf_ratio":
                later = (x for x in usual if x - stride in law)
                yield from (matches(at(x), law[x] / law[x - stride]) for x in later)
            else:
                yield from (matches(at(x), law[x]) for x in usual)

    def _mode(self, name: str, value: sympy.Basic) -> Iterator[bool]:
        law, unplayed = self.law
        most = max(law.values(), default=Fraction(0))
        if most > unplayed:
            modes = [x for x, mass in law.items() if mass == most]
            yield lowered(value) in modes if name == "mode" else bool(value) == (len(modes) > 1)
