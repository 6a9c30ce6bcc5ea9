"""The worth of each option in one position of a game."""

import ast
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from symbolic.algebra.bounds import Amount
from symbolic.api.results import Result
from symbolic.core import ir
from symbolic.core.errors import BadInput, NoAnswer
from symbolic.core.moves import Choice, Edge, State
from symbolic.core.operations import equal
from symbolic.core.values import Row, Unset, literal
from symbolic.engine.planner import Problem, answer
from symbolic.engine.solved import Solved, Tabled
from symbolic.frontend import liveness
from symbolic.frontend.builder import retarget
from symbolic.frontend.importing import exact_value
from symbolic.frontend.syntax import parse_expression, suggestion
from symbolic.methods.finite.table import between, ends
from symbolic.methods.situations import plain_names
from symbolic.methods.strategy_rules import value_text
from symbolic.methods.table import METHODS
from symbolic.model.machine import Machine
from symbolic.reading.game import written_value
from symbolic.render.columns import aligned

SEARCHED = 100_000
"""Where the states of a game were not listed to solve it, so many are looked through."""

Position = Mapping[str, Any] | str


class Option(NamedTuple):
    """`value` is the mean of what is still to be earned, with optimal play after this option."""

    option: ir.Value
    value: Result
    best: bool

    def json(self) -> dict[str, Any]:
        return {"option": value_text(self.option), "value": self.value.json(), "best": self.best}


def options_text(options: list[Option], tallies: tuple[str, ...]) -> str:
    rows = [(value_text(each.option), each.value.text(), "best" * each.best) for each in options]
    held = " and ".join(f"`{name}`" for name in tallies)
    return aligned(rows) + f"\nbeside what has been earned so far in {held}" * bool(tallies)


def read_position(position: Position) -> dict[str, ir.Value]:
    if isinstance(position, Mapping):
        return {name: exact_value(value, f"`{name}`") for name, value in position.items()}
    cure = 'Write it like "total=12, hand=[1, 4]".'
    call = parse_expression(f"f({position})", "position") if isinstance(position, str) else None
    if not isinstance(call, ast.Call) or call.args or not all(each.arg for each in call.keywords):
        raise BadInput("a position gives values to variables", cure)
    words = {each.arg: each.value.id for each in call.keywords if isinstance(each.value, ast.Name)}
    return {
        str(each.arg): words.get(each.arg) or written_value(each.value) for each in call.keywords
    }


def worths(problem: Problem, solved: Solved, wanted: Mapping[str, ir.Value]) -> list[Option]:
    program = problem.program
    machine = Machine(program, problem.values)
    state = _matching(machine, solved, wanted)
    choice = machine.expand(state)
    assert isinstance(choice, Choice)
    amounts = [_worth(problem, solved, edge) for edge in choice.edges]
    sign = -1 if (program.goal == "min") != choice.opponent else 1
    spans = [sorted(sign * end for end in ends(amount)) for amount in amounts]
    bar = max(low for low, _ in spans)
    results = [Result.of(amount).with_digits(problem.digits) for amount in amounts]
    return list(map(Option, choice.options, results, (high >= bar for _, high in spans)))


def _names(program: ir.Program, point: int) -> list[str]:
    return [name.replace(" ", "_") for name in plain_names(program.live[point])]


def _matching(machine: Machine, solved: Solved, wanted: Mapping[str, ir.Value]) -> State:
    program = machine.program
    points = [point for point, here in enumerate(program.code) if isinstance(here, ir.Choose)]
    if not points:
        raise BadInput("this game has no choices, so a position has no options")
    known = {point: _names(program, point) for point in points}
    every = list(dict.fromkeys(name for names in known.values() for name in names))
    for name in wanted.keys() - set(every):
        listed = f"A position here is given by {', '.join(every) or 'nothing'}."
        cause = f"no choice depends on `{name}`" + ", which is only paid" * (
            name in program.tallies
        )
        raise BadInput(cause, f"{suggestion(name, every)} {listed}".strip())
    known = {point: names for point, names in known.items() if wanted.keys() <= set(names)}
    exact = {point: names for point, names in known.items() if wanted.keys() == set(names)}
    found: list[tuple[State, dict[str, ir.Value]]] = []
    is_whole = True
    listed_states = None
    if isinstance(solved, Tabled) and _has_table(solved, program):
        listed_states = solved.every_state()
    for count, state in enumerate(listed_states or (x for x, _ in machine.breadth_first())):
        variables = dict(zip(known.get(state[0], ()), state[1:], strict=False))
        if state[0] in known and all(_same(variables[name], wanted[name]) for name in wanted):
            found.append((state, variables))
        if len(exact) == 1 and found and found[-1][0][0] in exact:
            return found[-1][0]
        if count == SEARCHED and listed_states is None:
            is_whole = False
            break
    written = ", ".join(f"{name} = {literal(value)}" for name, value in wanted.items())
    if len(found) == 1 and is_whole:
        return found[0][0]
    if not found and is_whole:
        raise BadInput(f"no choice is ever made with {written}", "Check the values.")
    if not found:
        raise NoAnswer(f"no choice with {written} is among the first {SEARCHED:,} states")
    values = {
        name: list(dict.fromkeys(each.get(name, Unset(name)) for _, each in found))
        for name in every
    }
    differing = [
        name for name in every if name not in wanted and (len(values[name]) > 1 or not is_whole)
    ]
    if not differing:
        raise BadInput(f"the game has several choices with {written}, at different places")
    example = ", ".join(f"{name}={literal(value)}" for name, value in found[0][1].items())
    cause = f"{len(found):,} positions match, which differ in {', '.join(differing)}"
    raise BadInput(cause, f'Give those too, as in "{example}".')


def _same(held: ir.Value, given: ir.Value) -> bool:
    """Brackets are not told apart."""
    if isinstance(held, tuple | frozenset) and isinstance(given, tuple | frozenset):
        return equal(held, (Row if isinstance(held, Row) else type(held))(given))
    return not isinstance(held, Unset) and bool(equal(held, given))


def _has_table(solved: Solved, program: ir.Program) -> bool:
    machine = solved.machine if isinstance(solved, Tabled) else None
    return machine is not None and machine.program == program


def _worth(problem: Problem, solved: Solved, edge: Edge) -> Amount:
    reward, state = edge
    if state is None:
        return Fraction(reward)
    if isinstance(solved, Tabled) and _has_table(solved, problem.program):
        rest = solved.value_at(state)
    else:
        later = replace(problem, program=_starting_at(problem.program, state), may_derive=False)
        rest = answer(later, "value", METHODS).game.value
    return between(*(reward + end for end in ends(rest)))


def _starting_at(program: ir.Program, state: State) -> ir.Program:
    point = state[0]
    assert isinstance(point, int)
    line, names = program.code[point].line, program.live[point]
    given = [*zip(names, state[1:], strict=True), ("#start", 0)]
    code: list[ir.Instruction] = [
        ir.Assign(line, name, ir.Const(value), place + 1 + point * (place == len(names)))
        for place, (name, value) in enumerate(given)
    ]
    code = liveness.tidy(
        code + [retarget(here, lambda to: to + len(given)) for here in program.code]
    )
    return replace(
        program, code=tuple(code), live=liveness.live_names(code, program.parameters, constant=True)
    )
