"""Loops whose counter falls by a face, so that each value needs a window of the earlier ones.

Let V(m) = G(m) + c·Σ V(m − j) for m ≥ 0, over the steps j that stay at or above 0. Subtracting the
equation at m − 1 leaves two terms of the sum, and so V(m) = Σ (G(i) − G(i − 1))·h(m − i), where h
counts the walk's visits to the totals up to its argument.
"""

from __future__ import annotations

from collections.abc import Sequence

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.exponentials import coefficients, formal
from symbolic.algebra.linear_recurrences import of_first_order
from symbolic.algebra.polyhedra import Inequality, Region
from symbolic.algebra.rational_functions import tidy
from symbolic.algebra.renewal import Steps, Visits, at_one_total
from symbolic.core.errors import Declined
from symbolic.equations.assumptions import Setting
from symbolic.equations.flow import extremes
from symbolic.equations.piecewise import Piece, cells, joined, sum_out, vanishes
from symbolic.equations.transitions import Transition


def steps_of(moves: Sequence[Transition], counter: Expr, known: Region, setting: Setting) -> Steps:
    """The moves lower the counter by each number of one range, wherever it is not negative."""
    inside = known.at_least(counter, sympy.S.Zero)
    step = sympy.Dummy("step#", integer=True)
    pieces = []
    for move in moves:
        fall = sympy.expand(counter - counter.xreplace(move.update))
        region = move.region.pruned(inside).equal(step, fall)
        pieces += sum_out(Piece(region, {0: move.chance}), move.faces)
    law = [piece for piece in joined(cells(pieces, inside), inside) if piece[0] != 0]
    if any(
        counter.free_symbols & g.expr.free_symbols - setting.witness.keys()
        for p in law
        for g in p.region.guards
    ):
        raise Declined("the steps of a loop depend on the state")
    if len(law) != 1 or not setting.is_constant(law[0][0]):
        raise Declined("the steps of a loop are not equally likely")
    ends = extremes(step, Transition(law[0].region, faces=(step,)))
    low = [end for end in ends if end.is_Integer and (inside & law[0].region).shows(step - end)]
    high = [end for end in ends if (inside & law[0].region).shows(end - step)]
    plain = len(law[0].region.guards) == 2 and low and high and setting.is_constant(high[0])
    if not plain or low[0] < 0:
        raise Declined("the steps of a loop do not fill one range")
    setting.assume(high[0] - max(low[0], 1))
    return Steps(law[0][0], int(low[0]), high[0])


def by_all_earlier(
    forcing: Expr, chance: Expr, m: Symbol, stays: bool, known: Region, setting: Setting
) -> Expr:
    """V for m ≥ 0, if V(m) = forcing + chance·Σ V(j) over 0 ≤ j < m, or j ≤ m if play `stays`.

    Divided by the chance, the equations at m and at m − 1 differ by one term of the sum.
    """
    earlier = {m: m - 1}
    ratio, first = tidy(chance / chance.xreplace(earlier)), {m: sympy.S.Zero}
    own = tidy(1 - chance) if stays else sympy.S.One
    factor = tidy((ratio if stays else ratio + chance) / own)
    rest = tidy((forcing - ratio * forcing.xreplace(earlier)) / own)
    inside = known.at_least(m, sympy.S.Zero)
    found, free = of_first_order(factor, rest, m, sympy.S.One, inside, setting.witness)
    start = tidy((forcing / own - found).xreplace(first) / free.xreplace(first))
    if start.has(sympy.nan, sympy.zoo):
        raise Declined("play may never end")
    return found + start * free


def earlier_chance(
    moves: Sequence[Transition], counter: Expr, known: Region
) -> tuple[Expr, bool] | None:
    """If the moves lead alike to each lower counter that is not negative: the chance of each, and
    whether the same counter is among them."""
    later, pieces = sympy.Dummy("later#", integer=True), []
    inside = known.at_least(counter, sympy.S.Zero).at_least(later, sympy.S.Zero)
    for move in moves:
        region = move.region.equal(later, counter.xreplace(move.update))
        pieces += sum_out(Piece(region, {0: move.chance}), move.faces)
    law = [piece for piece in joined(cells(pieces, inside), inside) if piece[0] != 0]
    if len(law) == 1 and not law[0][0].has(later):
        for stays in (False, True):
            below = inside.at_least(counter - int(not stays), later)
            if below.includes(inside & law[0].region) and law[0].region.includes(below):
                return law[0][0], stays
    return None


def renewed(
    forcing: Sequence[Piece], m: Symbol, steps: Steps, known: Region, setting: Setting
) -> list[Piece]:
    """V for m ≥ 0, from the pieces of G. `known` bounds m from above, if anything does."""
    i, whole = Symbol(setting.unused("u", "t"), integer=True), known.at_least(m, sympy.S.Zero)
    own, counted = _without_visits(cells(forcing, whole), m, steps)
    own = [Piece(p.region.pruned(whole).at_least(m, sympy.S.Zero), p.amounts) for p in own]
    earlier = (Piece(p.region, {0: -p[0]}).replace({m: i - 1}) for p in own)
    reach = whole.at_least(i, sympy.S.Zero).at_least(m, i)
    rises = joined(cells([*(p.replace({m: i}) for p in own), *earlier], reach), reach)
    early = steps.early_visits(m - i) if whole.implies(Inequality.of(steps.high - m)) else None
    visits = steps.visits(m - i) if early is None else formal(early, setting.witness)
    summands = (Piece(reach & rise.region, {0: rise[0] * visits}) for rise in rises if rise[0] != 0)
    terms = [part for summand in summands for part in sum_out(summand, [i])]
    more = (x * (count.moved(power=1) - count.moved(-1, power=1)) for count, x in counted.items())
    parts = cells([*terms, Piece(whole, {0: sympy.Add(*more)})], whole)
    rules = (Piece(Region(), part.amounts) for part in parts if _fits(part[0], parts))
    found = [rule] if (rule := next(rules, None)) else joined(parts, whole)
    return [Piece(p.region.at_least(m, sympy.S.Zero), {0: at_one_total(p[0], m)}) for p in found]


def _fits(rule: Expr, parts: Sequence[Piece]) -> bool:
    """Whether the rule holds in every cell, where the visits to a negative total are none."""
    for part in parts:
        gap = part[0] - rule
        none = {x: sympy.S.Zero for x in gap.atoms(Visits) if part.region.shows(-1 - x.total)}
        if not vanishes(gap.xreplace(none), part.region):
            return False
    return True


def _without_visits(
    parts: Sequence[Piece], m: Symbol, steps: Steps
) -> tuple[list[Piece], dict[Visits, Expr]]:
    """Cells less the visits that a lower moment has left in all of them, and each one's weight.

    Those are 0 below m = 0, so their generating function is divided by 1 − P as a whole.
    """
    plain, counts = [], []
    for part in parts:
        found = coefficients(part[0], lambda atom: isinstance(atom, Visits) and atom.has(m))
        if found is None:
            raise Declined("a reward is divided by a renewal sum")
        plain.append(Piece(part.region, {0: found.pop(sympy.S.One, sympy.S.Zero)}))
        counts.append(found)
    rest = [Piece(p.region, {0: p[0] - own[0]}) for p, own in zip(parts, plain, strict=True)]
    for found, rule in zip(counts, rest, strict=True):
        if _fits(rule[0], rest) and all(
            isinstance(count, Visits)
            and count.steps == steps
            and not (x.has(m) or (short := m - count.total).has(m))
            and all(part.region.shows(short) for part in parts)
            for count, x in found.items()
        ):
            return plain, found
    raise Declined("a reward is a renewal sum that varies with the state")
