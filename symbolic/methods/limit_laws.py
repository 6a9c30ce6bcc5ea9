"""The limit law of a payoff whose moments have formulas, by the shape of its equations."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from symbolic.asymptotics import expansion, law_shapes, stages, transforms
from symbolic.asymptotics.law_shapes import Argued
from symbolic.asymptotics.laws import Spread
from symbolic.core.budget import attempting
from symbolic.core.errors import Declined
from symbolic.engine import allowances
from symbolic.engine.facts import Answer, Fact
from symbolic.engine.planner import Method, Problem, answer
from symbolic.methods.rewriting import equal_game
from symbolic.methods.table import LOOPS, METHODS, ONE_CHOICE, WALKS

WITH_PGF = ("a hazard rate", "templates", "a finite system")


def limit_law(formulas: Answer) -> Fact:
    problem = formulas.asked
    with suppress(Declined):
        problem = equal_game(problem)[0]
    ways: list[tuple[str, Callable[[Spread, Any], Argued], str]]
    if problem.program.has_choices:
        ways = [("a threshold", partial(law_shapes.of_threshold, formulas.facts), ONE_CHOICE)]
    else:
        ways = [
            ("a walk", law_shapes.of_walk, WALKS),
            ("independent stages", stages.of_stages, LOOPS),
            ("the generating function", _of_transform, ""),
        ]
    methods = [
        Method(name, "limit_law", partial(_law, formulas, way), shape) for name, way, shape in ways
    ]
    try:
        return answer(problem, "limit_law", methods).facts["limit_law"]
    except Declined as refusal:
        raise Declined([*refusal.reasons.values()][-1]) from None


def _law(formulas: Answer, way: Callable[[Spread, Any], Argued], reading: Any) -> Answer:
    setting, facts = formulas.setting, formulas.facts
    used = [facts[name] for name in ("mean", "variance") if name in facts]
    moments = [expansion.for_large(fact, setting) for fact in used]
    mean, variance, *_ = *(value for value, _ in moments), None
    signs = expansion.signs_of(setting)
    spread = Spread(expansion.size_of(setting), signs, mean, variance)
    law, working, assumed = way(spread, reading)
    where = (
        *(c for _, each in moments for c in each),
        *expansion.lasting(assumed, spread.size, signs.sample),
    )
    where = expansion.with_signs(tuple(dict.fromkeys(where)), signs)
    guessed = any(fact.guessed for fact in used)
    return Answer.of(
        setting, "", [Fact("limit_law", law, where, "the limit law", working, guessed=guessed)]
    )


def _of_transform(spread: Spread, problem: Problem) -> Argued:
    """Only whole payoffs have one, and those need a growing variance or Poisson's law."""
    deviation, variance, found = spread.deviation, spread.limit(spread.variance), None
    if not variance.is_infinite and (variance == 0 or variance != spread.limit(spread.mean)):
        raise Declined("the variance stays bounded, and the law is not Poisson's")
    with suppress(Declined), attempting(allowances.METHOD / 3):
        methods = [method for method in METHODS if method.name in WITH_PGF]
        found = answer(replace(problem, moments=1, pgf=True), "formulas", methods)
    if found is None or "pgf" not in found.facts:
        raise Declined("its generating function has no closed form")
    return transforms.of_transform(spread, deviation, found.facts["pgf"], found.setting)
