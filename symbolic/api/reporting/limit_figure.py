"""A figure of the exact law of a game, at a few sizes, beside its limit."""

from contextlib import suppress
from itertools import accumulate

import sympy

from symbolic.api.plots import height
from symbolic.api.reporting.study import Study
from symbolic.asymptotics.laws import LimitLaw
from symbolic.core.budget import attempting
from symbolic.core.errors import BadInput, NoAnswer
from symbolic.engine import allowances
from symbolic.engine.facts import Fact
from symbolic.methods.values import solve_program
from symbolic.render import document as doc

GROWTH = (1, 3, 10)
"""The sizes are these multiples of the game's own. The last two that can be listed are drawn."""
MOST_PAYOFFS = 600
POINTS = 200
DEVIATIONS = 3.5
Window = tuple[float, float]


def limit_figure(study: Study, fact: Fact) -> list[doc.Block]:
    """Nothing, if the law can be listed at none of the sizes."""
    law: LimitLaw = fact.value.centred or fact.value
    low, high = _window(law)
    if not (curves := _exact_curves(study, fact, law, (low, high))):
        return []
    xs = [low + (high - low) * i / POINTS for i in range(POINTS + 1)]
    limit = doc.Series(xs, [_limit_at(law, x) for x in xs], "limit", "dashed")
    scaled = "payoff / scale" if law.centre == 0 else "(payoff − centre) / scale"
    panel = doc.Panel(scaled, "chance of at most this", [*curves, limit])
    return [
        doc.Figure("limit-figure", "The exact distribution function beside its limit.", [panel])
    ]


def _window(law: LimitLaw) -> Window:
    mean = float(law.mean)
    reach = DEVIATIONS * (float(law.variance) ** 0.5 if law.variance.is_finite else 2 * abs(mean))
    low, high = (float(end) for end in law.support)
    low, high = (low, high) if reach == 0 else (max(low, mean - reach), min(high, mean + reach))
    margin = (high - low) / 4 or 1.0
    return low - margin / 2, high + margin


def _limit_at(law: LimitLaw, x: float) -> float:
    if not float(law.support[0]) <= x <= float(law.support[1]):
        return float(x > float(law.support[1]))
    return float(law.cdf.xreplace({law.x: sympy.Float(x)}))


def _exact_curves(study: Study, fact: Fact, law: LimitLaw, window: Window) -> list[doc.Series]:
    name, found = study.symbols[0], []
    program, formulas = study.game.compile(study.policy), (law.centre, law.scale, *fact.where)
    with suppress(NoAnswer, BadInput), attempting(allowances.FIGURE):
        for size in (times * study.values[name] for times in GROWTH):
            centre, scale, *conditions = (
                each.xreplace(dict.fromkeys(each.free_symbols, sympy.S(size))) for each in formulas
            )
            if all(conditions) and scale.is_positive and centre.is_finite:
                solved = solve_program(program, {**study.values, name: size}, None)
                chances = solved.law(MOST_PAYOFFS).chances
                scaled = [
                    ((float(x) - float(centre)) / float(scale), height(p)) for x, p in chances
                ]
                found.append(_steps(scaled, window, f"{name} = {size}"))
    return found[-2:]


def _steps(chances: list[tuple[float, float]], window: Window, label: str) -> doc.Series:
    """A law that was cut short is drawn only as far as it is listed."""
    (low, high), (xs, masses) = window, zip(*chances, strict=True)
    steps = list(zip(xs, accumulate(masses), strict=True))
    first = max((y for x, y in steps if x <= low), default=0.0)
    shown = [(low, first), *((x, y) for x, y in steps if low < x <= high)]
    if len(chances) < MOST_PAYOFFS or xs[-1] > high:
        shown.append((high, shown[-1][1]))
    return doc.Series([x for x, _ in shown], [y for _, y in shown], label, "steps")
