"""From a game's source to its model. Only "this model is this source" rests on this file."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import zip_longest
from typing import Any

from symbolic.core import ir
from symbolic.core.dice import Die
from symbolic.core.errors import FalseClaim, InternalError, NoAnswer
from symbolic.core.numbers import number_text
from symbolic.core.values import Row, Table, Unset, ascending
from symbolic.frontend.loading import clean_source, program_of
from symbolic.kernel.documents import Malformed
from symbolic.kernel.models import Model
from symbolic.kernel.terms import About, Like, Term, make

LOWERING = 1
"""Numbers the way in which sources become models. tests/release/lowering.json freezes it."""


def value(
    source: str, arguments: Mapping[str, Like], policy: str | None = None, start: int = 0
) -> Term:
    """The value of a game. A parameter that is not among the arguments has its default.

    To start from a later point of the program, give every variable that is live there too.
    """
    about = About("value", model_of(source, policy), tuple(arguments), start)
    return make("game", *arguments.values(), data=about)


@lru_cache(maxsize=256)
def model_of(source: str, policy: str | None = None) -> Model:
    program = program_of((clean_source(source), ()), policy)
    try:
        return Model.of(model_entry(program), program.source)
    except Malformed as error:
        raise InternalError(f"the kernel refuses the compiler's model: {error.cause}") from None


def compare_with_source(model: Model) -> Model:
    """The model of a stored model's source, which must be the same but for its error messages."""
    stored = json.loads(model.text)
    if (lowering := stored.pop("lowering")) != LOWERING:
        raise NoAnswer(
            f"it was compiled by lowering {lowering}, and this release has lowering {LOWERING}",
            "Check it with the release that wrote it.",
        )
    compiled = model_of(model.source, model.program.policy)
    ours = json.loads(compiled.text)
    for key, kept in stored.items():
        if _meaning(kept) != _meaning(ours[key]):
            rows = zip_longest(kept, ours[key]) if key == "code" else ()
            place = next(((a or b)[0] for a, b in rows if _meaning(a) != _meaning(b)), key)
            raise FalseClaim(f"its source compiles to another model, which differs at `{place}`")
    return compiled


def _meaning(entry: Any) -> Any:
    match entry:
        case [str(), int(), list(), "fail", str()]:
            return entry[:-1]
        case list():
            return list(map(_meaning, entry))
        case dict():
            return {key: _meaning(part) for key, part in entry.items()}
    return entry


def model_entry(program: ir.Program) -> dict[str, Any]:
    """The JSON of a compiled game."""
    return {
        **_routine(program),
        "goal": program.goal,
        "policy": program.policy,
        "lowering": LOWERING,
        "defaults": [value_entry(program.defaults[name]) for name in program.parameters],
        "helpers": [_routine(helper) for helper in program.helpers.values()],
    }


def value_entry(held: ir.Value) -> Any:
    match held:
        case None | bool():
            return held
        case int() | Fraction():
            return number_text(held)
        case str():
            return ["text", held]
        case Unset(name):
            return ["unset", name]
        case tuple():
            return ["list" if isinstance(held, Row) else "tuple", *map(value_entry, held)]
        case frozenset():
            return ["set", *map(value_entry, ascending(held))]
        case Table(pairs, counts):
            parts = (value_entry(part) for pair in pairs for part in pair)
            return ["counter" if counts else "dict", *parts]
        case range():
            return ["range", *map(number_text, (held.start, held.stop, held.step))]
        case Die():
            return ["die", value_entry(Table(held.outcomes()) if held.uneven else held.faces)]
    raise TypeError(f"a game cannot hold a {type(held).__name__}")


def _routine(routine: ir.Routine) -> dict[str, Any]:
    locations, rows = _locations(routine), []
    for location, here, live in zip(locations, routine.code, routine.live, strict=True):
        parts = [getattr(here, part) for part in ("name", "message") if hasattr(here, part)]
        parts += map(_expr, ir.operands(here))
        onward = [locations[after] for after in ir.successors(here)]
        rows.append([location, here.line, list(live), _kind(here), *parts, *onward])
    return {"name": routine.name, "parameters": list(routine.parameters), "code": rows}


_KINDS: Mapping[type, str] = {
    ir.Assign: "set",
    ir.Earn: "earn",
    ir.Branch: "test",
    ir.Choose: "choice",
    ir.Return: "return",
    ir.Fail: "fail",
}


def _kind(here: ir.Instruction) -> str:
    return here.kind if isinstance(here, ir.Draw) else _KINDS[type(here)]


def _locations(routine: ir.Routine) -> list[str]:
    """`start`, then names such as `line8_loop`, `line9_roll` and, for a second, `line9_roll2`."""
    names, seen, heads = ["start"], Counter[str](), ir.loop_heads(routine)
    for point, here in enumerate(routine.code[1:], 1):
        stem = f"line{here.line}_{'loop' if point in heads else _kind(here)}"
        seen[stem] += 1
        names.append(stem if seen[stem] == 1 else f"{stem}{seen[stem]}")
    return names


def _expr(expr: ir.Expr) -> Any:
    parts = map(_expr, ir.children(expr))
    match expr:
        case ir.Var(name):
            return name
        case ir.Const(held):
            return ["constant", value_entry(held)]
        case ir.Each(name):
            return ["each", name, *parts]
        case ir.Apply(helper):
            return ["call", helper, *parts]
    return [expr.op, *parts]
