"""Limit laws that follow from the shape of a game's equations, and from its first two moments."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import sympy
from sympy import Symbol

from symbolic.algebra.scc import components
from symbolic.asymptotics.laws import LimitLaw, Spread, normal_law, two_point_law
from symbolic.core.errors import Declined
from symbolic.engine.facts import Fact
from symbolic.engine.working import CHANCE, Chain, Step
from symbolic.equations.assumptions import Setting
from symbolic.equations.flow import extremes
from symbolic.equations.stopping_problem import StoppingProblem
from symbolic.equations.system import START
from symbolic.equations.walks import Walk


class Argued(NamedTuple):
    law: LimitLaw
    working: tuple[Chain, ...]
    assumed: Sequence[sympy.Basic]


def argued(law: LimitLaw, setting: Setting, reason: str, *before: Chain | str) -> Argued:
    """What comes `before` is working, and then perhaps the sentences that lead to the law."""
    shown = law.centred or law
    left = CHANCE(
        setting.payoff <= sympy.Add(shown.centre, shown.x * shown.scale, evaluate=False)
        if shown.centre != 0
        else setting.payoff <= shown.x * shown.scale
    )
    lead = " ".join([*(each for each in before if isinstance(each, str)), "So"])
    last = Chain(lead, left, (Step(shown.cdf, reason, "->"),))
    return Argued(
        law, (*(each for each in before if isinstance(each, Chain)), last), setting.conditions
    )


def of_walk(spread: Spread, walk: Walk) -> Argued:
    """Far from the edge the steps and what they earn are a Markov additive process.

    What is earned nearer to it has one of finitely many laws, but for a part that the size fixes.
    """
    size, m, rows = walk.size, walk.distance, walk.far_rows()
    far = {at: [move for moves in row.values() for move in moves] for at, row in rows.items()}
    moves = [move for each in far.values() for move in each]
    if any(move.target is None or move.fails for move in moves):
        raise Declined("play can end far from the edge")
    every = [move for row in walk.rows.values() for each in row.values() for move in each]
    paid = {move.reward - move.reward.subs(size, 0) for move in every if not move.target}
    if (
        len(paid) > 1
        or any(x.has(m) for x in paid)
        or any(x.reward.has(m, size) for x in every if x.target)
    ):
        raise Declined("what a round earns grows with the total or the size")
    graph = {at: {move.target for move in each if move.target} for at, each in far.items()}
    closed = [b for b, _ in components(graph) if all(graph[at] <= set(b) for at in b)]
    if len(closed) > 1:
        raise Declined("the first rounds decide between several long runs")
    slope = spread.limit(spread.variance / size)
    if slope.is_infinite or spread.signs.of(slope) <= 0:
        raise Declined("the variance does not grow as the size does")
    for move in moves if len(far) > 2 else ():
        spread.signs.of(move.chance)
    why = (
        "Far from the edge, each round takes a bounded step and earns a bounded amount, by chances"
        " that depend only on a finite state with one recurrent class. What is earned near the edge"
        " varies by a bounded amount, while the variance grows with the size."
    )
    law = spread.fitted(normal_law(Symbol(walk.setting.argument.name)))
    return argued(law, walk.setting, "by the central limit theorem for Markov renewal rewards", why)


def of_threshold(facts: Mapping[str, Fact], spread: Spread, problem: StoppingProblem) -> Argued:
    """Play is lost, or stops just past the threshold. The mean gives the chance of each."""
    setting, total, rows = problem.setting, problem.total, problem.equations.rows
    moves = [
        (at, move)
        for at, row in rows.items()
        for option, each in row.items()
        for move in each
        if not (at == problem.location and option == problem.stop)
    ]
    lost = {move.reward for _, move in moves if not move.target}
    is_plain = len(lost) == 1 and all(move.reward == 0 for _, move in moves if move.target)
    if "threshold" not in facts or not is_plain or not setting.is_constant(loss := lost.pop()):
        raise Declined("the payoff is not either a fixed loss or the total at a threshold")
    threshold = sympy.Max(facts["threshold"].everywhere, *problem.least)
    won = problem.payoff.xreplace({total: threshold})
    for at, move in moves:
        rise = move.update.get(total, total) - (0 if at == START else total)
        ends = extremes(rise, move) if move.target else [sympy.S.Zero]
        if not (
            ends
            and setting.is_constant(won)
            and all(setting.is_constant(end) and spread.limit(end / threshold) == 0 for end in ends)
        ):
            raise Declined("a step is not small beside the threshold")
    scale = spread.dominant(won)
    low = spread.limit(loss / scale)
    if not (spread.holds(scale > 0) and not low.is_infinite and spread.signs.of(1 - low) > 0):
        raise Declined("the payoff at the threshold is not the larger")
    chance = spread.limit((spread.mean - loss) / (won - loss))
    law = two_point_law(Symbol(setting.argument.name), low, sympy.S.One, chance)
    why = (
        "Best play either loses, or stops within one step of the threshold, and a step is small"
        " beside that. The first term of the mean then gives the chance of each."
    )
    return argued(replace(law, scale=scale), setting, "at each point where that is continuous", why)
