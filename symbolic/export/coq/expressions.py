"""A game's expressions as the operations of prelude/Values.v."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction

from symbolic.core import ir
from symbolic.core.dice import Die
from symbolic.core.operations import make_die
from symbolic.core.values import Row, Table, Unset, items
from symbolic.export.coq import syntax
from symbolic.export.coq.syntax import BINDER, Text, call, infix, numeral, rational, refuse

_INFIX = {
    **dict.fromkeys(("+", "-"), (syntax.SUM, "left")),
    **dict.fromkeys(("*", "/", "//", "%"), (syntax.PRODUCT, "left")),
    **dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), (syntax.COMPARISON, "none")),
    "**": (syntax.POWER, "none"),
    "and": (syntax.PRODUCT, "left"),
    "or": (syntax.SUM, "left"),
}
_SYMBOLS = {"%": "mod", "**": "^", "and": "&&", "or": "||"}

_UNCHANGED = {
    1: "not any all d abs int floor ceil factorial min max sum prod len sorted reversed flatten "
    "uniform isqrt pairwise accumulate .clear",
    2: "gcd comb divmod range combinations index delete_item min_by max_by .count .union "
    "lcm perm permutations combinations_with_replacement cartesian_power .most_common "
    ".intersection .difference .issubset .issuperset .isdisjoint .append .extend .remove .discard",
    3: "set_item .get .insert",
}
FUNCTIONS: Mapping[tuple[str, int], str] = {
    **{(op, count): op.lstrip(".") for count, ops in _UNCHANGED.items() for op in ops.split()},
    **{
        (kind, 1): f"to_{kind.lower()}"
        for kind in ("bool", "tuple", "list", "set", "dict", "Counter")
    },
    ("round", 2): "round_to",
    ("neg", 1): "negate",
    ("~", 1): "bit_not",
    ("|", 2): "bit_or",
    ("&", 2): "bit_and",
    ("^", 2): "bit_xor",
    ("<<", 2): "shift_left",
    (">>", 2): "shift_right",
    ("Fraction", 2): "divide",
    ("sum", 2): "sum_from",
    ("range", 1): "range 0",
    ("range", 3): "range_by",
    ("sorted", 3): "sorted_by",
    ("enumerate", 2): "enumerate_from",
    ("slice", 4): "slice_by",
    ("option", 2): "offered",
    (".index", 2): "index_of",
    (".keys", 1): "to_list",
    (".values", 1): "values_of",
    (".items", 1): "pairs_of",
    (".reverse", 1): "reversed",
    (".sort", 1): "sorted",
    (".sort", 3): "sorted_by",
    (".add", 2): "append",
    (".update", 2): "union",
}
"""The function for each operation and number of arguments."""

_OF_A_LIST = {"()": "to_tuple", "{}": "to_set", "min": "min", "max": "max", "zip": "zip"}
_OF_A_LIST |= {"chain": "flatten", "product": "product"}
_OMITTED = {("enumerate", 1): 0, (".get", 2): None, ("sorted", 2): False, (".sort", 2): False}
_OMITTED |= {
    ("Fraction", 1): 1,
    ("round", 1): 0,
    (".most_common", 1): None,
    ("permutations", 1): None,
}
_EMPTY = ("tuple", "list", "set", "dict", "Counter")
_SAME = (".copy", "unpack")

_ALSO_USED = "each truth slice contains number roll pool flip choose choose_by earn finish patience"
WORDS = frozenset([*FUNCTIONS.values(), *_OF_A_LIST.values(), *_ALSO_USED.split()])
"""The names that a game's variables must not hide."""

Names = Mapping[str, str]


def _listed(parts: list[Text]) -> Text:
    return Text(f"[{', '.join(part.text for part in parts) or ' '}]")


def constant(value: ir.Value) -> Text:
    match value:
        case int() | Fraction():
            whole = value.denominator == 1
            return numeral(int(value)) if whole else call("number", rational(value))
        case str():
            if not value.isprintable():
                refuse(f"the string {value!a}")
            return Text('"' + value.replace('"', '""') + '"')
        case None:
            return Text("Nothing")
        case Unset():
            return Text("Error")
        case range():
            ends = (value.start, value.stop, value.step)[: 2 + (value.step != 1)]
            return call("range" if value.step == 1 else "range_by", *map(constant, ends))
        case Die() if value.uneven is None and value.faces[0] == 1:
            return call("d", constant(value.total))
        case Die():
            return call("d", constant(Table(value.outcomes())))
        case Table():
            pairs = call("to_dict", constant(Row(value.pairs)))
            return call("to_counter", pairs) if value.counts else pairs
    members = _listed([constant(each) for each in items(value)])
    if isinstance(value, Row):
        return members
    return call("to_set" if isinstance(value, frozenset) else "to_tuple", members)


def held(value: ir.Value) -> Text:
    """A value in a state. Coq must arrive at this very term, and it keeps a die as it was made."""
    if isinstance(value, Die) and (value.uneven or value.faces[0] != 1):
        refuse("a game that keeps a listed die in a variable", "Write the die inside roll(…).")
    return constant(value)


def bind(name: str, names: Names) -> dict[str, str]:
    """The names, with an identifier for one more variable."""
    others = {key: text for key, text in names.items() if key != name}
    return {**others, name: syntax.identifier(name, {*others.values(), *WORDS})}


class CoqExpressions:
    """`helper` gives the start of a call to a helper that was not written out in place."""

    def __init__(self, helper: Callable[[str], str]) -> None:
        self.helper = helper

    def __call__(self, expr: ir.Expr, names: Names) -> Text:
        match expr:
            case ir.Const(value):
                return constant(value)
            case ir.Var(name):
                return Text(names.get(name, "Error"))
            case ir.Apply(name, args):
                return call(self.helper(name), *(self(arg, names) for arg in args))
            case ir.Each(name, source, test, item):
                inner = bind(name, names)
                parts = (
                    Text(f"fun {inner[name]} => {self(e, inner)}", BINDER) for e in (test, item)
                )
                return call("each", self(source, names), *parts)
            case ir.Op("d", (ir.Const(str(notation)),)):
                return constant(make_die(notation))
            case ir.Op("slice", (*args, ir.Const(None))):
                return call("slice", *(self(arg, names) for arg in args))
        return _operation(expr.op, [self(arg, names) for arg in expr.args])


def _operation(op: str, args: list[Text]) -> Text:
    if (op, len(args)) in _OMITTED:
        args = [*args, constant(_OMITTED[op, len(args)])]
    match op, args:
        case "if", [test, yes, no]:
            return Text(f"if truth {test.bracketed} then {yes} else {no}", BINDER)
        case "in", [item, collection]:
            return call("contains", collection, item)
        case "[]", _:
            return _listed(args)
        case _, [] if op in _EMPTY:
            return call(FUNCTIONS[op, 1], _listed([]))
        case _, [first, *_] if op in _SAME:
            return first
        case _ if op in _INFIX:
            level, grouping = _INFIX[op]
            return infix(_SYMBOLS.get(op, op), level, args, grouping)
        case _ if (op, len(args)) in FUNCTIONS:
            return call(FUNCTIONS[op, len(args)], *args)
        case _ if op in _OF_A_LIST:
            return call(_OF_A_LIST[op], _listed(args))
    refuse(
        f"a game that uses `{op.lstrip('.')}` in this way", "docs/guides/coq.md lists what can be."
    )
