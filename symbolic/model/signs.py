"""Whether a game only ever earns, and never loses, as far as its source shows."""

from collections.abc import Mapping, Set
from fractions import Fraction

from symbolic.core import ir
from symbolic.core.dice import Die
from symbolic.core.operations import make_die

_ALWAYS = {"<", "<=", ">", ">=", "==", "!=", "in", "not", "len", "abs", "bool", ".count"}
_FROM_ALL = {"+", "*", "/", "//", "%", "**", "min", "max", "sum", "and", "or", "d", "range"}
_FROM_ALL |= {"()", "[]", "{}", "list", "tuple", "set", ".append", ".add"}
_FROM_THE_FIRST = {"index", "slice", "sorted", "reversed", ".sort", ".remove"}


def never_loses(program: ir.Program, values: Mapping[str, ir.Value]) -> bool:
    """Each variable is taken to hold no negative number, until a setting says otherwise."""
    given = {**program.defaults, **values}
    settings = [here for here in program.code if isinstance(here, ir.Assign | ir.Draw | ir.Choose)]
    safe = {here.name for here in settings} | given.keys()
    safe -= {name for name, value in given.items() if not _holds_none(value)}
    while unsafe := {here.name for here in settings if not _sets_safely(here, safe)} & safe:
        safe -= unsafe
    paying = (here for here in program.code if isinstance(here, ir.Earn | ir.Return))
    return all(_is_safe(here.value, safe) for here in paying)


def _sets_safely(here: ir.Assign | ir.Draw | ir.Choose, safe: Set[str]) -> bool:
    if isinstance(here, ir.Draw):
        return here.kind == "flip" or _is_safe(here.args[-1], safe)
    return _is_safe(ir.operands(here)[0], safe)


def _holds_none(value: ir.Value) -> bool:
    if isinstance(value, Die):
        return _holds_none(value.faces)
    if isinstance(value, range):
        return not value or min(value[0], value[-1]) >= 0
    if isinstance(value, tuple | frozenset):
        return all(map(_holds_none, value))
    return isinstance(value, int | Fraction) and value >= 0


def _is_safe(expr: ir.Expr, safe: Set[str]) -> bool:
    match expr:
        case ir.Const(value):
            return _holds_none(value)
        case ir.Var(name):
            return name in safe
        case ir.Op("d", (ir.Const(str(notation)),)):
            return _holds_none(make_die(notation))
        case ir.Op("if", (_, *ways)):
            return all(_is_safe(way, safe) for way in ways)
        case ir.Op(op, args) if op in _FROM_ALL | _FROM_THE_FIRST:
            return all(_is_safe(arg, safe) for arg in (args if op in _FROM_ALL else args[:1]))
        case ir.Op(op):
            return op in _ALWAYS
        case ir.Each(name, source, _, item):
            return _is_safe(item, {*safe, name} if _is_safe(source, safe) else safe - {name})
    return False
