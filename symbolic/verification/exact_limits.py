"""Claims about limits, decided from the game's formulas, expansions and limit law."""

import ast
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from typing import Any

import sympy
from sympy import Expr, Symbol

from symbolic.asymptotics import expansion
from symbolic.asymptotics.expander import Expander, Rest, Vanishing, classes
from symbolic.asymptotics.laws import DEPTHS, LimitLaw
from symbolic.asymptotics.signs import Signs
from symbolic.core.errors import Declined, NoAnswer
from symbolic.engine.facts import Answer, Fact
from symbolic.engine.orders import name_of
from symbolic.engine.planner import Problem
from symbolic.methods.expansions import moment_expansions, with_limit_law
from symbolic.methods.formulas import large_formulas
from symbolic.verification.counterexamples import LIMIT_POINTS
from symbolic.verification.decision import SIGNS, Judge
from symbolic.verification.formula import Reader
from symbolic.verification.limits import NoLimit


@dataclass(frozen=True)
class Decided:
    """`sides` are those of the last comparison, or else the limits of two subsequences.

    A claim about every point fails at the `point`. One that rests on a guess is `guessed`.
    """

    holds: bool
    sides: tuple[Expr, Expr]
    guessed: bool
    point: Fraction | None = None
    no_limit: bool = False


def decided(judge: Judge) -> Decided:
    """For a claim that has the size only inside its limits. Otherwise this is `Declined`."""
    claim, game = judge.claim, judge.game
    if claim.varies or not claim.has_limit or not isinstance(game.values[claim.symbol], int):
        raise Declined("it is no claim about limits alone")
    limits = _Limits(judge)
    if claim.point is None:
        return limits.verdict({})
    try:
        return limits.verdict({claim.point: Symbol(claim.point, nonnegative=True)})
    except Declined:
        for point in LIMIT_POINTS:
            if not (found := limits.verdict({claim.point: sympy.S(point)})).holds:
                return replace(found, point=point)
        raise


class _Limits:
    def __init__(self, judge: Judge) -> None:
        self.claim, game = judge.claim, judge.game
        self.problem = Problem(game.program, game.values, (game.symbol,), bounds=False)
        self.size = self.problem.setting().symbols[game.symbol]
        self.names = {name: sympy.Rational(int(x.p), int(x.q)) for name, x in judge.names.items()}
        self.guessed, self.sides = False, (sympy.S.Zero, sympy.S.Zero)
        self.expansions, self.formulas = cache(self._expansions), cache(self._formulas)
        self.law = cache(self._law)

    def verdict(self, point: dict[str, Expr]) -> Decided:
        names = {**self.names, **point, self.claim.symbol: self.size}
        reader = Reader(names, _at_one_size, lambda body: self.limit(names, body))
        try:
            return Decided(self.holds(reader, self.claim.tree), self.sides, self.guessed)
        except NoLimit as split:
            return Decided(False, (split.args[0], split.args[1]), self.guessed, no_limit=True)

    def holds(self, reader: Reader, node: Any) -> bool:
        if isinstance(node, ast.UnaryOp):
            return not self.holds(reader, node.operand)
        if isinstance(node, ast.BoolOp):
            combine = all if isinstance(node.op, ast.And) else any
            return combine(self.holds(reader, value) for value in node.values)
        return all(self.order(*two) in SIGNS[op] for op, *two in reader.comparisons(node))

    def order(self, left: Expr, right: Expr) -> int:
        self.sides = left, right
        if left == right or (gap := left - right).is_infinite:
            return 0 if left == right else int(sympy.sign(gap))
        return 0 if gap.free_symbols and sympy.expand(gap) == 0 else Signs().of(gap)

    def limit(self, names: dict[str, Expr], body: ast.expr) -> Expr:
        def work(series: Expander) -> Expr:
            reader = Reader(names, lambda *asked: self.quantity(series, *asked), _no_inner_limit)
            formula = reader.number(body)
            if not all(map(series.holds, reader.domain)):
                raise Declined("the claim has no value at large sizes")
            return series.limit(series(formula))

        first, *others = (found for _, found in classes(work, self.size, Signs(), DEPTHS))
        for other in others:
            if self.order(first, other):
                raise NoLimit(first, other)
        return first

    def quantity(self, series: Expander, name: str, args: list[Expr]) -> Expr:
        *point, at = args
        if not at.is_integer or series.limit(series(at)) != sympy.oo or name == "pmf":
            raise Declined("the claim has a quantity at a size that does not grow, or a pmf")
        if name == "cdf":
            return _chance(self.law(), series, point[0], {self.size: at})
        if name != "moment":
            return self.moment(name, series.depth).xreplace({self.size: at})
        if (order := int(point[0])) > 2:
            found = self.formulas(order)
            return self.lasting(found.facts.get(name_of(order)), found).xreplace({self.size: at})
        mean = self.quantity(series, "mean", [at])
        return mean**order + (self.quantity(series, "variance", [at]) if order == 2 else 0)

    def moment(self, name: str, terms: int) -> Expr:
        formulas = self.expansions(DEPTHS[0]).facts["mean_series"].witness
        if isinstance(formulas, Answer):
            return self.lasting(formulas.facts.get(name), formulas)
        fact = self.expansions(terms).facts.get(f"{name}_series")
        if fact is None or fact.where:
            raise Declined(f"the {name} has no expansion for all large sizes")
        return fact.value.expr + (
            0 if fact.value.is_exact else Rest(fact.value.unit, self.size, sympy.Dummy())
        )

    def lasting(self, fact: Fact | None, found: Answer) -> Expr:
        if fact is None or (large := expansion.for_large(fact, found.setting))[1]:
            raise Declined("a moment has no formula for all large sizes")
        self.guessed |= fact.guessed
        return large[0]

    def _expansions(self, terms: int) -> Answer:
        try:
            return moment_expansions(replace(self.problem, terms=terms))
        except NoAnswer as error:
            raise Declined(error.cause) from None

    def _formulas(self, order: int) -> Answer:
        return large_formulas(replace(self.problem, moments=order))

    def _law(self) -> LimitLaw:
        fact = with_limit_law(self.expansions(DEPTHS[0])).facts.get("limit_law")
        if fact is None or fact.where:
            raise Declined("no limit law is known for all large sizes")
        self.guessed |= fact.guessed
        law: LimitLaw = fact.value
        return law.centred or law


def _chance(law: LimitLaw, series: Expander, payoff: Expr, size: dict[Symbol, Expr]) -> Expr:
    """Where the limit's cdf is continuous, the game's tends to it, at no known rate."""
    x = series.limit(series((payoff - law.centre.xreplace(size)) / law.scale.xreplace(size)))
    low, high = law.support
    if x.is_infinite or (x - low).is_extended_negative or (x - high).is_extended_positive:
        value = sympy.S(int(x == sympy.oo or bool((x - high).is_extended_positive)))
    else:
        jumps = [test.lhs - test.rhs for test in law.cdf.atoms(sympy.Rel)]
        jumps += [each - each.args[0] for each in law.cdf.atoms(sympy.floor)]
        is_inside = low.is_infinite or (x - low).is_nonnegative
        if not (is_inside and all(gap.xreplace({law.x: x}).is_nonzero for gap in jumps)):
            raise Declined("the limit law may jump at that point")
        value = law.cdf.xreplace({law.x: x})
    return value + Vanishing("above") - Vanishing("below")


def _at_one_size(*_: object) -> Expr:
    raise Declined("the claim has a quantity outside its limits")


def _no_inner_limit(_: ast.expr) -> Expr:
    raise TypeError("a checked claim has no limit inside a limit")
