"""Formulas for a game with a set or a pool of symbolic size, from an equal game with neither."""

from __future__ import annotations

from dataclasses import replace

from symbolic.core.errors import Declined
from symbolic.engine.facts import Answer
from symbolic.engine.planner import Problem
from symbolic.frontend.liveness import live_names, tidy
from symbolic.frontend.tallies import with_rewards
from symbolic.methods.formulas import found_formulas
from symbolic.methods.transform.counted_sets import with_sets_counted
from symbolic.methods.transform.rolled_pools import with_pools_rolled


def solve(problem: Problem) -> Answer:
    """A witness would speak of the other game, so none is kept."""
    other, notes = equal_game(problem)
    found = found_formulas(other)
    setting = found.setting.fork()
    setting.program = problem.program
    facts = (replace(fact, witness=None) for fact in found.facts.values() if fact.at is None)
    return Answer.of(setting, " ".join([*notes, found.method]), facts)


def equal_game(problem: Problem) -> tuple[Problem, list[str]]:
    """One whose payoff has the same law, and a sentence on each change."""
    program, symbols = problem.program, set(problem.symbols)
    counted = with_sets_counted(program, list(program.code), symbols)
    code = with_pools_rolled(program, counted, symbols)
    if code == list(program.code):
        raise Declined("no set of faces is only counted, and no pool has a symbolic size")
    notes = ["A set of faces was replaced by its size."] * (counted != list(program.code))
    notes += ["A pool was rolled one die at a time."] * (code != counted)
    code = tidy(with_rewards(tidy(code), program.parameters)[0])
    live = live_names(code, program.parameters, constant=True)
    return replace(problem, program=replace(program, code=tuple(code), live=live)), notes
