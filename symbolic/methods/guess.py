"""The last resort: solve the game at many sizes, and guess the formula."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cache

from sympy import Basic, Expr, S, Symbol

from symbolic.algebra.bounds import Amount
from symbolic.algebra.exponentials import plain, written
from symbolic.algebra.linear_recurrences import of_first_order
from symbolic.algebra.polyhedra import Region
from symbolic.algebra.sequences import SPARE, first_order, guess, with_binomials
from symbolic.core.budget import attempting
from symbolic.core.errors import Declined, NoAnswer
from symbolic.engine import allowances
from symbolic.engine.facts import Answer, Fact
from symbolic.engine.planner import Problem
from symbolic.engine.solved import Solved
from symbolic.engine.working import MEAN, VARIANCE, chain
from symbolic.equations.assumptions import Setting
from symbolic.methods.guess_several import fit_in_several
from symbolic.methods.reference import evaluate, matches, solved_small
from symbolic.model import progress
from symbolic.model.constants import constants, whole_marks

METHOD = "The game was solved exactly at many sizes, and a formula was fitted to the values."
ATTEMPTS_AT = (16, 28, 48, 80, 140)
LATE_STARTS = (0, 2, 6)
NO_FIT = "no formula fits the exact values"
Solver = Callable[[int], Solved | None]


def derive_fit(problem: Problem) -> Answer:
    setting = problem.setting()
    if not all(symbol.is_integer for symbol in setting.witness):
        raise Declined("a formula is only guessed in whole-numbered parameters")
    if len(setting.witness) > 1:
        return fit_in_several(setting)
    choices = setting.program.has_choices
    (name,) = setting.symbols
    solved = cache(lambda size: solved_small(setting.program, {**setting.values, name: size}))
    reason = NO_FIT
    with suppress(Declined), attempting(allowances.GUESS):
        for games in _batches(solved):
            try:
                found = [_fitted("mean", games, setting, solved)]
            except Declined as failure:
                reason = failure.cause if reason == NO_FIT else reason
                continue
            with suppress(Declined):
                found += [] if choices else [_fitted("variance", games, setting, solved)]
            return Answer.of(setting, METHOD, found)
    raise Declined(reason)


def _batches(solved: Solver) -> Iterator[dict[int, Solved]]:
    """The exactly solved games of consecutive sizes, more each time, until the work is spent."""
    games: dict[int, Solved] = {}
    left = float(allowances.GUESS_SIZES)
    for size in range(1, ATTEMPTS_AT[-1] + 1):
        progress.report("solving small sizes", size)
        try:
            with attempting(left) as allowance:
                game = solved(size)
        except Declined:
            break
        left = allowance.left
        if game is not None and isinstance(game.value, Fraction):
            games[size] = game
        elif games or size > ATTEMPTS_AT[0]:
            break
        if size in ATTEMPTS_AT[:-1]:
            yield games
    yield games


def _quantity(name: str, game: Solved | None) -> Amount | None:
    if game is not None:
        with suppress(NoAnswer), attempting(allowances.SMALL_GAME):
            return game.value if name == "mean" else game.variance()
    return None


def _reach(name: str, formula: Expr, last: int, setting: Setting, solved: Solver) -> Basic:
    """The condition under which the evidence supports a formula that fits up to size `last`.

    It is tried at the given size, and past every constant in the rules and the other parameters.
    If a constant is out of reach, the formula is claimed only up to the largest size tried.
    """
    ((n, witness),) = setting.witness.items()
    given, marks = int(witness), whole_marks(constants(setting.program, setting.values, n.name))
    past = max(marks, default=0) + 2
    sizes = {given, given + 1, *(mark + step for mark in marks for step in (0, 1, 2))}
    sizes |= {2 * past, math.prod(mark + 1 for mark in marks[-2:]) + 1}
    for size in sorted(size for size in sizes if size > last):
        if (value := _quantity(name, solved(size))) is None:
            break
        if not matches(evaluate(formula, {n: S(size)}), value):
            raise Declined(f"the formula that fits small sizes fails at {n} = {size}")
        last = size
    if last >= past:
        return S.true
    if given > last:
        raise Declined(f"the rules hold {marks[-1]}, and no size past {last} could be solved")
    return n <= last


def formula_for(terms: dict[int, Fraction], n: Symbol) -> Expr | None:
    """One of the kinds that `guess` knows, or else the solution of a recurrence that fits."""
    first = min(terms)
    if (found := guess(terms, n)) is not None or (rule := first_order(terms, n)) is None:
        return found
    known = Region().at_least(n, S(first))
    particular, free = of_first_order(rule[0], rule[1], n, S(first + 1), known, {n: S(first)})
    at_first = [evaluate(plain(part), {n: S(first)}) for part in (particular, free)]
    found = written(particular + (S(terms[first]) - at_first[0]) / at_first[1] * free, known)
    found = with_binomials(found)
    return (
        found if all(matches(evaluate(found, {n: S(at)}), x) for at, x in terms.items()) else None
    )


def _fitted(name: str, games: dict[int, Solved], setting: Setting, solved: Solver) -> Fact:
    (n,) = setting.witness
    values = {size: _quantity(name, game) for size, game in games.items()}
    terms = {size: value for size, value in values.items() if isinstance(value, Fraction)}
    for skipped in LATE_STARTS if len(terms) == len(games) else ():
        tail = dict(list(terms.items())[skipped:])
        if len(tail) > 2 * SPARE and (found := formula_for(tail, n)) is not None:
            reach = _reach(name, found, max(tail), setting, solved)
            where = (n >= min(tail),) if reach is S.true else (n >= min(tail), reach)
            sizes = f"{n} = {min(tail)}, …, {max(tail)}"
            left = (MEAN if name == "mean" else VARIANCE)(setting.payoff)
            lead = f"This formula matches the exact values at {sizes}. It has not been proved."
            working = chain(lead, left, (found, "a guess"))
            meaning = f"the {name}, fitted to the exact values at {sizes}"
            return Fact(name, found, where, meaning, (working,), guessed=True)
    raise Declined(NO_FIT)
