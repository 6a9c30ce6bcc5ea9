"""Which expressions are surely integers, so that generated code can use Python's own operators."""

from collections.abc import Collection, Mapping

from symbolic.core import ir
from symbolic.core.ir import Const, Expr, Op, Value, Var
from symbolic.core.operations import TESTS

_ALWAYS = frozenset({*TESTS, "len", "int", "floor", "ceil", "//", ".count", ".index"})
_CLOSED = frozenset({"+", "-", "*", "%", "neg", "abs", "and", "or"})


def is_integer(expr: Expr, integers: Collection[str]) -> bool:
    """Whether `expr` is an int or a bool whenever the names in `integers` are."""
    match expr:
        case Const(value):
            return isinstance(value, int)
        case Var(name):
            return name in integers
        case Op("if", (_, *results)):
            return all(is_integer(result, integers) for result in results)
        case Op(op, args) if op in _CLOSED or (op in ("min", "max") and len(args) > 1):
            return all(is_integer(arg, integers) for arg in args)
    return isinstance(expr, Op) and expr.op in _ALWAYS


def integer_names(routine: ir.Routine, given: Mapping[str, Value]) -> set[str]:
    """The largest set of names that only ever get integers, from these parameter values on."""
    setters = [i for i in routine.code if isinstance(i, ir.Assign | ir.Draw | ir.Choose)]
    integers = {setter.name for setter in setters} - set(routine.parameters)
    integers |= {name for name, value in given.items() if isinstance(value, int)}
    while lost := {s.name for s in setters if s.name in integers and not _sets(s, integers)}:
        integers -= lost
    return integers


def _sets(setter: ir.Assign | ir.Draw | ir.Choose, integers: set[str]) -> bool:
    match setter:
        case ir.Assign(value=value) | ir.Draw(kind="roll", args=(Op("d", (value,)),)):
            return is_integer(value, integers)
        case ir.Draw(kind="flip") | ir.Choose(options=Op("range")):
            return True
    return False
