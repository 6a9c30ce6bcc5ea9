"""Where `random.choice`, `choices` or `sample` may be given a dict or a set.

They draw by position, which the operation `population` does too. On a list, a tuple, a text or a
range that operation changes nothing, so it is dropped wherever no other value can come.
"""

from collections.abc import Collection, Iterable, Mapping

from symbolic.core import ir
from symbolic.core.ir import Const, Expr, Op, Value, Var
from symbolic.core.values import Table
from symbolic.frontend.builder import with_operands
from symbolic.frontend.liveness import Code, written

_UNORDERED = frozenset({"dict", "Counter", "set", "{}"})
_SEQUENCES = frozenset(
    {"[]", "()", "list", "tuple", "sorted", "range", "slice", "+", "*", ".append", ".extend"}
    | {".insert", ".reverse", ".sort", "flatten"}
)
_LIKE_THE_FIRST = frozenset({".copy", ".remove", ".clear", "set_item", "delete_item"})


def has_dict_or_set(value: Value) -> bool:
    if isinstance(value, tuple):
        return any(map(has_dict_or_set, value))
    return isinstance(value, Table | frozenset)


def without_needless_checks(
    code: Code, defaults: Mapping[str, Value], helpers: Iterable[ir.Routine]
) -> Code:
    """A parameter is taken to have a dict or a set in it only if its default has."""
    if not any(isinstance(part, Op) and part.op == "population" for part in _parts(code)):
        return code
    unordered = {name for name, value in defaults.items() if has_dict_or_set(value)}
    everywhere = [*code, *(here for helper in helpers for here in helper.code)]
    has_none = not unordered and not any(map(_makes_dict_or_set, _parts(everywhere)))
    names = {*defaults, *filter(None, map(written, code))} - unordered
    while lost := {written(here) for here in code if not _sets_sequence(here, names)} & names:
        names -= lost

    def plain(expr: Expr) -> Expr:
        match expr:
            case Op("population", (source, _)) if has_none or _is_sequence(source, names):
                return plain(source)
            case Op(op, args):
                return Op(op, tuple(map(plain, args)))
        return expr

    return [with_operands(here, plain) for here in code]


def _parts(code: Code) -> Iterable[Expr]:
    return (part for here in code for expr in ir.operands(here) for part in ir.walk(expr))


def _makes_dict_or_set(expr: Expr) -> bool:
    if isinstance(expr, Const):
        return has_dict_or_set(expr.value)
    return isinstance(expr, Op) and expr.op in _UNORDERED


def _sets_sequence(here: ir.Instruction, names: Collection[str]) -> bool:
    if isinstance(here, ir.Assign):
        return _is_sequence(here.value, names)
    return isinstance(here, ir.Draw) and here.kind == "pool"


def _is_sequence(expr: Expr, names: Collection[str]) -> bool:
    """Whether `expr` is neither a dict nor a set, if none of `names` is."""
    match expr:
        case Const(value):
            return not isinstance(value, Table | frozenset)
        case Var(name):
            return name in names
        case Op("if", (_, *results)):
            return all(_is_sequence(result, names) for result in results)
        case Op(op, args):
            return op in _SEQUENCES or (op in _LIKE_THE_FIRST and _is_sequence(args[0], names))
    return isinstance(expr, ir.Each)
