"""Formulas for a game with a set, a pool or a list, from an equal game that has only numbers."""

from __future__ import annotations

from dataclasses import replace

from symbolic.core import ir
from symbolic.core.errors import Declined
from symbolic.engine.facts import Answer
from symbolic.engine.planner import Problem
from symbolic.frontend.liveness import Code, live_names, tidy
from symbolic.frontend.tallies import with_rewards
from symbolic.methods.formulas import found_formulas
from symbolic.methods.transform.counted_sets import with_sets_counted
from symbolic.methods.transform.passes import Editor
from symbolic.methods.transform.rolled_pools import with_pools_rolled
from symbolic.model.machine import Machine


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
        return _with_lists_spread(problem), ["Each item of a short list became a variable."]
    notes = ["A set of faces was replaced by its size."] * (counted != list(program.code))
    notes += ["A pool was rolled one die at a time."] * (code != counted)
    return _with_code(problem, code), notes


def _with_lists_spread(problem: Problem) -> Problem:
    """Only lists that are written out, or built from no symbol, have the same length always."""
    program = problem.program
    editor, heads = Editor(Machine(program, problem.values)), ir.loop_heads(program)
    firsts = [here for here in program.code if isinstance(here, ir.Assign)]
    sized = (x for x in firsts if getattr(x.value, "op", "") not in ("[]", "set_item"))
    varying = {here.name for here in sized if ir.free_names(here.value) & set(problem.symbols)}
    for name in dict.fromkeys(name for head in sorted(heads) for name in program.live[head]):
        if name not in varying:
            editor.spread_out(name)
    if editor.code == list(program.code):
        raise Declined("there is no counted set, pool of symbolic size or short list of numbers")
    return _with_code(problem, editor.code)


def _with_code(problem: Problem, code: Code) -> Problem:
    program = problem.program
    code = tidy(with_rewards(tidy(code), program.parameters)[0])
    live = live_names(code, program.parameters, constant=True)
    return replace(problem, program=replace(program, code=tuple(code), live=live))
