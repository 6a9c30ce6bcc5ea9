"""Survival games: each round ends the game, with a chance rational in its number, or goes on."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.polyhedra import Region, signed_factors
from symbolic.algebra.rational_functions import is_zero, tidy
from symbolic.algebra.summation import closed_sum
from symbolic.core import ir
from symbolic.core.budget import attempting
from symbolic.core.errors import Declined, NoAnswer
from symbolic.core.ir import Value, loop_heads
from symbolic.engine import allowances
from symbolic.engine.witnesses import Ending, Survival
from symbolic.equations.assumptions import Setting
from symbolic.equations.boundary import Edge, Stretch, at_edge, rekeyed, rules, stretch
from symbolic.equations.hypergeometric import HypergeometricTerm
from symbolic.equations.piecewise import Piece, cells, substitute, vanishes
from symbolic.equations.recurrence import Recurrence, recurrences
from symbolic.equations.transitions import FAULT, Transition, tabulate
from symbolic.equations.values import is_number, lifted

ON, STOP = "on", "stop"


class Endless(NoAnswer):
    """The game is a counter that may never stop, so no other method need be tried."""


def simplest(counter: Survival) -> Survival:
    """The same law, without the regular endings that compete with another.

    The product of the chances of going on is zero past such a round, so needs no telling.
    """
    if len(counter.endings) < 2 or not counter.hazard.is_polynomial(counter.round):
        return counter
    kept = tuple(end for end in counter.endings if not end.regular) or counter.endings[:1]
    dropped = tuple(end.round for end in counter.endings if end not in kept)
    return replace(counter, endings=kept, certain=dropped)


def rounds_of(counter: Survival, spare: int) -> Region:
    """The rounds that are followed by at least `spare` more."""
    region = counter.setting.facts.at_least(counter.round, sympy.S.One)
    for last in (*counter.certain, *(end.round for end in counter.endings)):
        region = region.at_least(last - spare, counter.round)
    return region


def recognise_counter(
    program: ir.Program, values: Mapping[str, Value], symbols: Iterable[str] = ()
) -> Survival | None:
    """The game as a counter game, if it is one. No die is ever written out, however large."""
    with suppress(Declined, Endless), attempting(allowances.RECOGNITION):
        for reading in recurrences(Setting(program, values, symbols)):
            with suppress(Declined):
                return counter_of(reading)
    return None


def counter_of(reading: Recurrence) -> Survival:
    recurrence, k = reading.fork(), reading.position
    pieces, earned = _pieces(recurrence)
    _assume_paces(pieces, k, recurrence.setting)
    coarse = rekeyed(pieces, lambda key: key if key in (ON, FAULT) else STOP)
    parts = cells(coarse, recurrence.setting.facts.at_least(k, sympy.S.One))
    for rule in rules(parts, k, recurrence.setting):
        attempt, onward = recurrence.fork(), rule.get(ON, sympy.S.Zero)
        if FAULT not in rule and onward != 0 and onward.is_rational_function(k):
            with suppress(Declined):
                run = stretch(parts, rule, k, attempt.setting, onward)
                return _assembled(attempt, pieces, run, earned)
    raise Declined("the chance of stopping is not one rational function of the round")


def _assume_paces(pieces: list[Piece], k: Symbol, setting: Setting) -> None:
    """A bound on `pace * k` bounds the round only once the sign of the pace is fixed."""
    for pace in dict.fromkeys(g.expr.diff(k) for piece in pieces for g in piece.region.guards):
        if not pace.is_number and setting.is_constant(pace) and setting.at_witness(pace) != 0:
            setting.assume_sign(pace)


def _assume_slopes(ratio: Expr, k: Symbol, setting: Setting) -> None:
    """The closed form of a product divides each linear factor by its slope."""
    for factor, _ in signed_factors(tidy(ratio))[1]:
        slope = factor.diff(k)
        if not slope.is_number and setting.is_constant(slope) and setting.at_witness(slope) != 0:
            setting.assume_sign(slope)


def _pieces(recurrence: Recurrence) -> tuple[list[Piece], Expr]:
    """A round's chances of going on and of each whole payoff, and what was earned before it."""
    k, setting = recurrence.position, recurrence.setting
    first = sympy.S(2 if recurrence.peeled else 1)
    paths = recurrence.transitions(Region().at_least(k, first))
    going = [path for path in paths if path.target is not None]
    if not going or any(path.update[k] != k + 1 for path in going):
        raise Declined("the state does not move on in every round")
    arriving = [path for path in recurrence.entry if path.target is not None]
    j = sympy.Dummy(integer=True)
    earned = closed_sum(_same_reward(going).subs(k, j), j, first, k - 1, setting.facts)
    held = _same_reward(arriving) + earned
    pieces = tabulate(paths, lambda path: _outcome(path, held))
    if recurrence.peeled:
        opening = tabulate(recurrence.entry, lambda path: _outcome(path, sympy.S.Zero))
        pieces += [Piece(one.region.equal(k, sympy.S.One), one.amounts) for one in opening]
    return pieces, held


def _same_reward(paths: list[Transition]) -> Expr:
    reward = paths[0].reward
    if not all(path.is_settled(reward) and is_zero(path.reward - reward) for path in paths):
        raise Declined("the payoff is not a function of the round")
    return reward


def _outcome(path: Transition, held: Expr) -> dict[Hashable, Expr]:
    if path.target is not None:
        return {ON: sympy.S.One}
    if not path.is_settled(path.reward):
        raise Declined("the payoff is not a function of the round")
    return {sympy.expand(held + path.reward, power_exp=False): sympy.S.One}


def _assembled(recurrence: Recurrence, pieces: list[Piece], run: Stretch, earned: Expr) -> Survival:
    setting, k = recurrence.setting, recurrence.position
    chance = tidy(1 - run.rule[ON])
    _assume_slopes(1 - chance, k, setting)
    payoff = _payoff(cells(pieces, run.region & setting.facts), k, run.region)
    found: list[tuple[Edge, Ending]] = []
    for edge in run.edges:
        try:
            end = _ending(at_edge(pieces, edge, k, setting), edge, chance, payoff, recurrence)
            found.append((edge, end))
        except Declined:
            setting.exclude(edge.region)
    # Of two endings in one round, that whose edge comes first must count.
    found.sort(key=lambda pair: -_delay(*pair))
    _exclude_overtaking(found, pieces, recurrence)
    endings = [end for _, end in found]
    if not endings:
        margin = HypergeometricTerm(setting, k, 1 - chance, None).margin(-1)
        if chance != 0 and not run.edges and setting.at_witness(margin) == 0:
            raise Endless(
                f"the game may go on for ever: it stops in round {k} with chance {chance}, and "
                "these have a finite sum",
                "Give the loop a last round, or a chance of stopping that falls more slowly.",
            )
        setting.assume(margin, strict=True)
    paid = sympy.S.Zero if payoff is None else payoff
    return Survival(setting, k, chance, paid, tuple(endings), _state(recurrence), earned)


def _delay(edge: Edge, end: Ending) -> int:
    """How many rounds after its edge an ending is counted: -1, 0 or 1."""
    return int(sympy.expand(end.round - edge.at))


def _exclude_overtaking(
    found: list[tuple[Edge, Ending]], pieces: list[Piece], recurrence: Recurrence
) -> None:
    """The law takes the earliest ending, which need not be that of the first edge.

    Where it is not, all play at the first edge must pay what that ending does.
    """
    setting, k = recurrence.setting, recurrence.position
    for (edge, end), (other, sooner) in combinations(found, 2):
        if lead := _delay(edge, end) - _delay(other, sooner):
            overtaken = edge.region.where(other.guard.replace({k: k + lead - 1}))
            for cell in cells(pieces, overtaken & setting.facts):
                if not _fits(cell, sympy.S.One, None, 0, sooner.payoff):
                    setting.exclude(cell.region)


def _state(recurrence: Recurrence) -> dict[str, Expr] | None:
    """The variables at the head of the loop, if rounds start there and they are all numbers."""
    location = recurrence.location
    if recurrence.peeled or location.point not in loop_heads(recurrence.setting.program):
        return None
    variables = recurrence.equations.variables(location)
    if not all(isinstance(value, bool) or is_number(value) for value in variables.values()):
        return None
    return {name: lifted(value).xreplace(recurrence.numbers) for name, value in variables.items()}


def _paid(cell: Piece) -> dict[Expr, Expr]:
    """The payoffs that can come in a cell, with their chances."""
    paid: dict[Expr, Expr] = {}
    for key, chance in cell.amounts.items():
        if isinstance(key, Expr) and not vanishes(chance, cell.region):
            same = next((other for other in paid if vanishes(other - key, cell.region)), key)
            paid[same] = paid.get(same, 0) + chance
    return paid


def _payoff(parts: list[Piece], k: Symbol, whole: Region) -> Expr | None:
    """The payoff of stopping, as one function of the round if it can be, and else by cases."""
    cases = [(paid, cell.region) for cell in parts if (paid := _paid(cell))]
    if any(len(paid) > 1 for paid, _ in cases):
        raise Declined("the payoff is not a function of the round")
    known = [(next(iter(paid)), region) for paid, region in cases]
    for candidate, _ in sorted(known, key=lambda case: not case[0].has(k)):
        if all(vanishes(candidate - payoff, region) for payoff, region in known):
            return candidate
    if not known:
        return None
    tests = [sympy.And(*(g.relation() for g in region.pruned(whole).guards)) for _, region in known]
    return sympy.Piecewise(*zip((payoff for payoff, _ in known), [*tests[:-1], True], strict=True))


def _ending(
    parts: list[Piece], edge: Edge, chance: Expr, payoff: Expr | None, recurrence: Recurrence
) -> Ending:
    """What happens at an edge: the same in each of its cells, or the cell is assumed away."""
    k = recurrence.position
    if not parts:
        raise Declined("the edge is never reached")
    for late, final in _readings(parts[0], chance, payoff):
        if not _fits(parts[0], chance, payoff, late, final):
            continue
        for cell in parts[1:]:
            if not _fits(cell, chance, payoff, late, final):
                recurrence.setting.exclude(cell.region)
        usual = payoff is not None and not late and vanishes(final - payoff, edge.region)
        regular = usual and vanishes(chance - 1, edge.region)
        if (
            not (late or usual)
            and payoff is not None
            and _only_pays(edge, final, payoff, recurrence)
        ):
            earlier = substitute(chance, {k: edge.at - 1})
            return Ending(edge.at - 1, tidy(substitute(final, {k: edge.at})), is_zero(earlier - 1))
        clipped = usual and edge.region.shows(chance - 1)
        return Ending(edge.at + late, tidy(substitute(final, {k: edge.at})), regular, clipped)
    raise Declined("the last round does not end the game with one payoff")


def _only_pays(edge: Edge, final: Expr, payoff: Expr, recurrence: Recurrence) -> bool:
    """Whether the last round just pays what stopping in the round before would have."""
    k = recurrence.position
    same = vanishes(final - payoff.subs(k, k - 1), edge.region)
    if same and recurrence.setting.at_witness(edge.at) > 1:
        recurrence.setting.assume(edge.at - 2)
        return True
    return False


def _readings(cell: Piece, chance: Expr, payoff: Expr | None) -> list[tuple[int, Expr]]:
    """Either the edge pays one thing, or it is a usual round after which the rest are paid off."""
    keys = [key for key in cell.amounts if isinstance(key, Expr)]
    if payoff is None:
        return [(0, key) for key in keys]
    return [(0, key) for key in (payoff, *keys)] + [(1, key) for key in keys]


def _fits(cell: Piece, chance: Expr, payoff: Expr | None, late: int, final: Expr) -> bool:
    if not (vanishes(cell[ON], cell.region) and vanishes(cell[FAULT], cell.region)):
        return False
    wanted = [(payoff, chance), (final, 1 - chance)] if late else [(final, sympy.S.One)]
    return all(
        vanishes(
            sum(c for value, c in wanted if vanishes(value - paid, cell.region)) - mass, cell.region
        )
        for paid, mass in _paid(cell).items()
    )
