"""Rolls that the game only reads through one number, such as their sum, as one uneven die."""

from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from symbolic.core import ir
from symbolic.core.budget import attempting
from symbolic.core.dice import Die
from symbolic.core.errors import BadInput, NoAnswer
from symbolic.core.ir import Const, Expr, Op, Var
from symbolic.core.numbers import whole_if_possible
from symbolic.frontend.builder import with_operands
from symbolic.frontend.liveness import live_names, written
from symbolic.methods.finite.solver import solve_finite
from symbolic.model.machine import Machine

MOST_FACES = 400
LONGEST = 24
_WORK = 200_000


def with_rolls_gathered(machine: Machine) -> ir.Program:
    """No point moves. A truth becomes 0 or 1, so a game that makes text is left as it is."""
    program, start = machine.program, 1
    while not machine.makes_text and start < len(program.code):
        for end in _closed_blocks(program, start):
            if gathered := _gathered(program, machine, start, end):
                program, start = gathered, end - 1
                break
        start += 1
    return program


def _closed_blocks(program: ir.Program, start: int) -> Iterator[int]:
    """The ends of stretches with several rolls, one way in and one way out, that read no state."""
    code = program.code
    for end in range(start + 1, min(len(code), start + LONGEST)):
        last = code[end - 1]
        if not isinstance(last, ir.Assign | ir.Branch | ir.Draw):
            return
        if ir.free_names(*ir.operands(last)) & set(program.live[start]):
            return
        jumps = [(at, to) for at, here in enumerate(code) for to in ir.successors(here)]
        if all((start <= at < end) == (start < to <= end) for at, to in jumps):
            rolls = sum(isinstance(here, ir.Draw) for here in code[start:end])
            if rolls > 1 or (rolls and any(start < to <= at < end for at, to in jumps)):
                yield end


def _gathered(program: ir.Program, machine: Machine, start: int, end: int) -> ir.Program | None:
    code, reader = list(program.code), program.code[end]
    made = set(map(written, code[start:end])).intersection(program.live[end])
    if made & set(program.live[start]):
        return None
    if len(made) == 1:
        name = str(*made)
        read: Expr = Var(name)
    else:
        known = made | ir.constant_parameters(program)
        parts = {part for expr in ir.operands(reader) for part in _largest(expr, made, known)}
        later = {name for after in ir.successors(reader) for name in program.live[after]}
        if len(parts) != 1 or made & later:
            return None
        name, read = f"throw#{start}", parts.pop()
        code[end] = with_operands(reader, lambda expr: _swapped(expr, read, Var(name)))
    if (die := _die(program, machine, start, end, read)) is None:
        return None
    code[start] = ir.Draw(code[start].line, name, "roll", (Const(die),), end)
    return _with(program, code)


def _largest(expr: Expr, made: Set[str | None], known: Set[str | None]) -> Iterator[Expr]:
    names = ir.free_names(expr)
    if names & made and names <= known:
        yield expr
    elif isinstance(expr, Op):
        for arg in expr.args:
            yield from _largest(arg, made, known)
    elif names & made:  # It cannot be swapped, and two parts are too many.
        yield from (expr, Const(None))


def _swapped(expr: Expr, old: Expr, new: Expr) -> Expr:
    if expr != old and isinstance(expr, Op):
        return Op(expr.op, tuple(_swapped(arg, old, new) for arg in expr.args))
    return new if expr == old else expr


def _with(program: ir.Program, code: list[ir.Instruction]) -> ir.Program:
    live = live_names(code, program.parameters, constant=True)
    return replace(program, code=tuple(code), live=live)


def _die(program: ir.Program, machine: Machine, start: int, end: int, read: Expr) -> Die | None:
    """None unless the block always gives one of a few numbers."""
    code = list(program.code)
    code[0], code[end] = ir.Assign(0, "#", Const(None), start), ir.Return(code[end].line, read)
    with suppress(BadInput, NoAnswer), attempting(_WORK):
        law = solve_finite(Machine(_with(program, code), machine.values), "max").law(MOST_FACES)
        chances = {
            whole_if_possible(x): chance
            for x, chance in law.chances
            if isinstance(chance, Fraction)
        }
        if sum(chances.values()) == 1:
            return Die.weighted(chances)
    return None
