"""A model as a certificate stores it: a program whose locations have names.

The rules speak of the model alone. It need not have come from the compiler, so all that they
assume of a program is checked here. docs/reference/certificates.md has the format.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from symbolic.core import ir
from symbolic.core.dice import Die, die
from symbolic.core.ir import Value
from symbolic.core.numbers import check_bits, whole_if_possible
from symbolic.core.operations import OPERATIONS
from symbolic.core.values import Table, Unset
from symbolic.kernel.documents import Malformed, brief, fields, rational, words

_COLLECTIONS = {"tuple": "()", "list": "[]", "set": "{}"}


@dataclass(frozen=True)
class Model:
    """The model that this JSON text describes. No rule reads `source`, which is for people."""

    text: str
    source: str
    program: ir.Program = field(init=False, compare=False)
    points: Mapping[str, int] = field(init=False, compare=False)
    """The index of each location in the program's code, in order."""

    def __post_init__(self) -> None:
        program, points = _program(json.loads(self.text), self.source)
        _check_flow(program, points)
        object.__setattr__(self, "program", program)
        object.__setattr__(self, "points", points)

    @staticmethod
    def of(entry: Any, source: str) -> Model:
        return Model(json.dumps(entry, sort_keys=True), source)

    def location(self, point: int) -> str:
        return list(self.points)[point]


def point_of(location: Any, points: Mapping[str, int]) -> int:
    if not isinstance(location, str) or location not in points:
        raise Malformed(f"its model has no location {brief(location)}")
    return points[location]


def read_value(entry: Any) -> Value:
    match entry:
        case None | bool():
            return entry
        case str():
            check_bits(len(entry))
            return whole_if_possible(rational(entry))
        case ["text", str(text)]:
            return text
        case ["unset", str(name)]:
            return Unset(name)
        case [str(kind), *parts] if kind in _COLLECTIONS:
            return OPERATIONS[_COLLECTIONS[kind]](*map(read_value, parts))
        case ["dict" | "counter" as kind, *parts] if len(parts) % 2 == 0:
            pairs = zip(map(read_value, parts[::2]), map(read_value, parts[1::2]), strict=True)
            return Table(tuple(dict(pairs).items()), kind == "counter")
        case ["range", start, stop, step]:
            ends = read_value(start), read_value(stop), read_value(step)
            if all(type(end) is int for end in ends) and ends[2]:
                return range(*ends)
        case ["die", ["range" | "dict", *_] as described]:
            faces = read_value(described)
            return Die.weighted(faces.plain()) if isinstance(faces, Table) else die(faces)
    raise Malformed(f"{brief(entry)} is not a value of a game")


def _program(entry: Any, source: str) -> tuple[ir.Program, dict[str, int]]:
    kinds = {"name": str, "goal": str, "policy": str | None, "lowering": int}
    name, goal, policy, _, parameters, defaults, code, helpers = fields(
        entry, "a model", **kinds, parameters=list, defaults=list, code=list, helpers=list
    )
    if goal not in ("max", "min") or len(defaults) != len(parameters):
        raise Malformed('a model needs the goal "max" or "min", and a default for each parameter')
    listed = [fields(each, "a helper", name=str, parameters=list, code=list) for each in helpers]
    arities = {called: len(names) for called, names, _ in listed}
    routines = {each[0]: _Code(each[2], arities).routine(*each[:2]) for each in listed}
    inside = [here for routine in routines.values() for here in routine.code]
    if len(routines) < len(listed) or any(isinstance(each, _EFFECTS) for each in inside):
        raise Malformed("each helper needs a name of its own, and may not roll, choose or earn")
    game = _Code(code, arities)
    program = ir.Program(
        **vars(game.routine(name, parameters)),
        goal=goal,
        defaults=dict(zip(parameters, map(read_value, defaults), strict=True)),
        helpers=routines,
        tallies=(),
        policy=policy and words(policy),
        source=source,
        file="<string>",
    )
    return program, game.points


_EFFECTS = (ir.Draw, ir.Choose, ir.Earn)


def _check_flow(program: ir.Program, points: Mapping[str, int]) -> None:
    """A location and the values of its variables settle all that follows, and play starts once."""
    constants = ir.constant_parameters(program)
    for location, here, live in zip(points, program.code, program.live, strict=True):
        needed = {name for after in ir.successors(here) for name in program.live[after]}
        if isinstance(here, ir.Assign | ir.Draw | ir.Choose):
            needed.discard(here.name)
        needed |= ir.free_names(*ir.operands(here)) - constants
        if not needed <= set(live) or constants.intersection(live):
            raise Malformed(f"`{location}` does not list the variables that are needed there")
        if 0 in ir.successors(here):
            raise Malformed(f"`{location}` goes back to the first location")
    if not set(program.live[0]) <= set(program.parameters):
        raise Malformed("the variables of the first location must be parameters")


def _names(entries: list[Any], what: str) -> tuple[str, ...]:
    if len(set(map(words, entries))) < len(entries):
        raise Malformed(f"two {what} of a model have one name")
    return tuple(entries)


class _Code:
    """Reads rows of the form [location, line, variables, kind, part, ...]."""

    def __init__(self, rows: list[Any], arities: Mapping[str, int]) -> None:
        if not rows or not all(map(_is_row, rows)):
            raise Malformed("code is a list of rows [location, line, variables, kind, ...]")
        locations = _names([row[0] for row in rows], "locations")
        self.points = {location: point for point, location in enumerate(locations)}
        self.rows, self.arities = rows, arities

    def routine(self, name: str, parameters: list[Any]) -> ir.Routine:
        code = tuple(self.instruction(row[0], row[1], row[3:]) for row in self.rows)
        live = tuple(_names(row[2], "variables") for row in self.rows)
        return ir.Routine(words(name), _names(parameters, "parameters"), code, live)

    def instruction(self, location: str, line: int, entry: list[Any]) -> ir.Instruction:
        def at(target: Any) -> int:
            return point_of(target, self.points)

        match entry:
            case ["set", str(name), value, onward]:
                return ir.Assign(line, name, self.expr(value), at(onward))
            case ["earn", value, onward]:
                return ir.Earn(line, self.expr(value), at(onward))
            case ["test", test, onward, otherwise]:
                return ir.Branch(line, self.expr(test), at(onward), at(otherwise))
            case ["roll" | "flip", str(name), _, onward] | ["pool", str(name), _, _, onward]:
                args = tuple(map(self.expr, entry[2:-1]))
                return ir.Draw(line, name, entry[0], args, at(onward))
            case ["choice", str(name), options, opponent, onward]:
                return ir.Choose(line, name, self.expr(options), self.expr(opponent), at(onward))
            case ["return", value]:
                return ir.Return(line, self.expr(value))
            case ["fail", str(message)]:
                return ir.Fail(line, message)
        raise Malformed(f"`{location}` holds no instruction")

    def expr(self, entry: Any) -> ir.Expr:
        match entry:
            case str():
                return ir.Var(entry)
            case ["constant", value]:
                return ir.Const(read_value(value))
            case ["each", str(name), source, test, item]:
                return ir.Each(name, self.expr(source), self.expr(test), self.expr(item))
            case ["call", str(helper), *args] if self.arities.get(helper) == len(args):
                return ir.Apply(helper, tuple(map(self.expr, args)))
            case ["if", _, _, _] | ["and" | "or", _, *_]:
                return ir.Op(entry[0], tuple(map(self.expr, entry[1:])))
            case [str(op), *args] if op in OPERATIONS:
                return ir.Op(op, tuple(map(self.expr, args)))
            case [op, *_]:
                raise Malformed(f"a model has no operation {brief(op)} with such parts")
        raise Malformed(f"{brief(entry)} is not an expression")


def _is_row(row: Any) -> bool:
    match row:
        case [str(location), line, list(), *_]:
            return location.isidentifier() and type(line) is int
    return False
