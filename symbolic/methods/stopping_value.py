"""The value of stopping at a threshold, when a roll adds a face to the total.

It is the payoff of stopping at once, plus the gain of each roll that is made. Those gains form a
renewal sum over the totals below the threshold.
"""

from __future__ import annotations

from collections.abc import Sequence

import sympy
from sympy import Expr

from symbolic.algebra.polyhedra import Region
from symbolic.algebra.rational_functions import gathered, is_zero
from symbolic.algebra.renewal import Steps, with_sums
from symbolic.core.errors import Declined
from symbolic.engine.facts import Decision, Fact
from symbolic.engine.witnesses import LookAhead, Surplus
from symbolic.engine.working import MEAN, Chain, chain
from symbolic.equations.assumptions import Setting
from symbolic.equations.piecewise import Piece, cells
from symbolic.equations.stopping_problem import StoppingProblem
from symbolic.equations.system import START
from symbolic.equations.transitions import Transition, tabulate
from symbolic.equations.windows import renewed, steps_of


def value_of(
    problem: StoppingProblem, threshold: Expr, setting: Setting, look: LookAhead, at: Decision
) -> Fact:
    """`threshold` is optimal, and the total never falls."""
    total, m = problem.total, sympy.Dummy("m", integer=True)
    entry, *others = problem.equations.transitions(START)
    if others or entry.faces or entry.target is None or not total.is_integer:
        raise Declined("the total does not start at one whole number")
    known, limit = setting.facts & problem.carried, sympy.Symbol("limit#", integer=True)
    steps = steps_of(problem.onward, limit - total, _offered(problem, known), setting)
    forced, where = _forced(problem, problem.equations.transitions(entry.target), known)
    earned = cells(tabulate(forced, lambda move: {0: move.reward}), where) if forced else []
    onward = [move for move in forced if move.target]
    if not all(is_zero(cell[0] - problem.banked) for cell in earned) or (
        onward and steps_of(onward, limit - total, where, setting) != steps
    ):
        raise Declined("the rolls before the first choice are unlike the later ones")
    gain = (problem.after(problem.payoff) - problem.payoff).xreplace({total: limit - m})
    pieces = renewed([Piece(Region(), {0: gain})], m, steps, setting.facts, setting)
    wide = max(pieces, key=lambda piece: not piece.region.at_least(m, sympy.S(2)).empty)
    start, first = {limit: threshold - 1, m: threshold - 1 - total}, entry.update[total]
    surplus = wide[0].xreplace({limit: limit - 1, m: limit - 1 - at.total})
    value = gathered(surplus.xreplace({at.total: first})).xreplace({limit: threshold})
    value = (entry.reward + problem.payoff + with_sums(value, setting.unused)).xreplace(
        entry.update
    )
    witness = Surplus(look, at, steps, first, limit, threshold, surplus)
    gaps = [g.expr.xreplace(start).xreplace(entry.update) for g in wide.region.guards]
    working = (
        *_working(steps, setting),
        chain("So the best play earns", MEAN(setting.payoff), (value, "at the first total")),
    )
    where_all = (*setting.conditions, *(gap >= 0 for gap in gaps if not _is_sure(gap, setting)))
    return Fact(
        "mean", value, where_all, "the mean payoff, under best play", working, witness=witness
    )


def _working(steps: Steps, setting: Setting) -> list[Chain]:
    m, i, j, k, r, z = (sympy.Symbol(setting.unused(name), integer=True) for name in "uijklz")
    extra, gain, visits = (sympy.Function(setting.unused(name)) for name in "Wgh")
    c, low, high = steps.chance, steps.low, steps.high
    window = gain(m) + c * sympy.Sum(extra(m - j), (j, low, high))
    series = sympy.Sum(visits(m) * z**m, (m, 0, sympy.oo))
    rises = sympy.Sum((gain(i) - gain(i - 1)) * visits(m - i), (i, 0, m))
    return [
        chain(
            f"Let the total be {m + 1} short of the threshold. Write {gain(m)} for the gain of one"
            f" more roll, and {extra(m)} for what the best play earns beyond stopping at once. Both"
            f" are taken to be 0 for negative {m}. Then",
            extra(m),
            (window, "by the next roll"),
        ),
        chain(
            "Subtracting the equation of the next total leaves two terms of the sum. So we define",
            series,
            (1 / (1 - z - c * z**low + c * z ** (high + 1)), "the inverse of what is left"),
        ),
        chain("and find", extra(m), (rises, "comparing coefficients")),
        chain("Here", visits(m), (steps.as_sum(m, m, k, r), "by the binomial theorem")),
    ]


def _offered(problem: StoppingProblem, known: Region) -> Region:
    for least in problem.least:
        known = known.at_least(problem.total, least)
    return known


def _forced(
    problem: StoppingProblem, moves: Sequence[Transition], known: Region
) -> tuple[list[Transition], Region]:
    """The moves from the loop's head that roll, and where they are made."""
    total = problem.total
    idle = [
        move
        for move in moves
        if move.target == problem.location
        and (move.chance, move.reward, move.update[total]) == (1, 0, total)
    ]
    if len(idle) > 1 or any(len(move.region.guards) > 1 for move in idle):
        raise Declined("the choice is offered on several conditions")
    if idle and not idle[0].region.guards:
        return [], Region().at_least(sympy.S.Zero, sympy.S.One)
    where = known.where(*(guard.negated for move in idle for guard in move.region.guards))
    return [move for move in moves if move not in idle], where


def _is_sure(gap: Expr, setting: Setting) -> bool:
    """A maximum is large enough if one of its arguments is."""
    choices = [{top: arg} for top in gap.atoms(sympy.Max) for arg in top.args] or [{}]
    return any(setting.facts.shows(sympy.expand(gap.xreplace(choice))) for choice in choices)
