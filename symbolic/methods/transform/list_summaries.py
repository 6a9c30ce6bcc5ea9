"""Keep only what a game reads of a growing list or text: its sum, its last items, and so on.

A list of n rolls takes 6**n values, and its sum only 5n + 1. Each summary is a variable of its own,
brought up to date whenever an item is added.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

from symbolic.core import ir
from symbolic.core.ir import Const, Expr, Op, Var
from symbolic.core.values import literal
from symbolic.frontend.builder import KEPT, NOTHING, retarget, with_operands
from symbolic.frontend.liveness import Code, liveness, written
from symbolic.methods.transform.change_of_variables import Rewriting, rewriting_of
from symbolic.methods.transform.passes import ZERO, Editor
from symbolic.model.fast_machine import addend
from symbolic.model.int_inference import is_integer
from symbolic.model.machine import Machine

_ADDED = Var("added#")
_COMPARING = frozenset({"sorted", "min", "max"})
_JOINED_BY = {"len": "+", "sum": "+", "any": "or", "all": "and"}
_UNORDERED = frozenset({"sum", "prod", "len", "set", "any", "all"})


class Summary(NamedTuple):
    """`of(items)`, which for a longer list is `grown(summary so far, the new items)`."""

    label: str
    of: Callable[[Expr], Expr]
    grown: Callable[[Expr, Expr], Expr]

    def variable(self, name: str) -> Var:
        stem, mark, number = name.partition("#")
        return Var(self.label.replace("@", stem, 1) + mark + number)


def _total(label: str, of: Callable[[Expr], Expr], op: str = "+") -> Summary:
    return Summary(label, of, lambda old, more: Op(op, (old, of(more))))


def _shorter(label: str, of: Callable[[Expr], Expr]) -> Summary:
    """A summary that is itself a list or a text, and is read in place of the whole."""
    return Summary(label, of, lambda old, more: of(Op("+", (old, more))))


def _ascending(items: Expr) -> Expr:
    """Only numbers are sure to have one order, and adding 0 to anything else is a fault."""
    each = Var("each#")
    return Op("sorted", (ir.Each(each.name, items, Const(True), Op("+", (ZERO, each))),))


def _cut(items: Expr, start: int | None, stop: int | None = None) -> Expr:
    return Op("slice", (items, Const(start), Const(stop), NOTHING))


def _last(count: int) -> Summary:
    return _shorter(f"@[-{count}:]", lambda items: _cut(items, -count))


_SORTED = _shorter("sorted(@)", _ascending)
_TOTALS = {
    "len": _total("len(@)", lambda items: Op("len", (items,))),
    "sum": _total("sum(@)", lambda items: Op("sum", (items,))),
}
_SHORTER = {
    "max": _shorter("sorted(@)[-1:]", lambda items: _cut(_ascending(items), -1)),
    "min": _shorter("sorted(@)[:1]", lambda items: _cut(_ascending(items), None, 1)),
    "set": _shorter("sorted(set(@))", lambda items: Op("list", (Op("set", (items,)),))),
}


def summarised(machine: Machine) -> Rewriting | None:
    """None if the game has no list or text of which it reads only summaries."""
    editor = Editor(machine)
    for point, here in enumerate(machine.program.code):
        if isinstance(here, ir.Assign) and _sorts_itself(here):
            _rename_from(editor, point, here.name)
    renamed = len(editor.meanings)
    for point, here in enumerate(editor.code[:]):
        if isinstance(here, ir.Assign) and _is_start(here.value) and editor.code[point] == here:
            _summarise(editor, _copies(editor, here.name))
    if len(editor.meanings) == renamed:
        return None
    editor.pay_tallies()
    return rewriting_of(editor)


def _sorts_itself(here: ir.Assign) -> bool:
    sorts = isinstance(here.value, Op) and here.value.op in (".sort", "sorted")
    return sorts and here.name in ir.free_names(here.value)


def _rename_from(editor: Editor, point: int, name: str) -> None:
    """Give what is assigned here a name of its own, if it never meets another value of `name`."""
    code, live = editor.code, liveness(editor.code)

    def reached(starts: list[int]) -> set[int]:
        seen: set[int] = set()
        while starts:
            onward = {after for after in ir.successors(code[starts.pop()]) if name in live[after]}
            starts += [after for after in onward - seen if written(code[after]) != name]
            seen |= onward
        return seen

    own = reached([point])
    others = [p for p, here in enumerate(code) if p != point and (written(here) == name or not p)]
    if own.isdisjoint(reached(others)) and isinstance(here := code[point], ir.Assign):
        new = Var(f"{name}#sorted{point}")
        code[point] = replace(here, name=new.name)
        for later in own:
            code[later] = with_operands(code[later], lambda e: ir.substitute(e, {name: new}))
        editor.meanings[new.name] = Var(name)


def _is_start(value: Expr) -> bool:
    return value == Const("") or (isinstance(value, Op) and value.op == "[]")


def _copies(editor: Editor, name: str) -> set[str]:
    """A variable, and those that it is copied to."""
    names = {name}
    copies = [(i.name, i.value) for i in editor.code if isinstance(i, ir.Assign)]
    while more := {to for to, value in copies if value in set(map(Var, names))} - names:
        names |= more
    return names


def _parts(here: ir.Instruction, names: set[str]) -> tuple[str | None, Expr | None] | None:
    """An assignment to one of `names`, as the one that it starts from and the items it adds."""
    match ir.operands(here)[0] if isinstance(here, ir.Assign) else None:
        case Var(old) if old in names:
            return old, None
        case Op(".append", (Var(old), item)) if old in names:
            return old, Op("[]", (item,))
        case Op("+", (Var(old), more)) if old in names:
            return old, more
        case Op() | Const() as value if _is_start(value):
            return None, value
    return None


def _summarise(editor: Editor, names: set[str]) -> None:
    code = editor.code[:]
    found = {p: _parts(here, names) for p, here in enumerate(code) if written(here) in names}
    updates = {point: parts for point, parts in found.items() if parts}
    starts = {type(more) for old, more in updates.values() if old is None}
    if updates != found or len(starts) != 1 or names & set(editor.machine.program.parameters):
        return
    if not any(old and more for old, more in updates.values()):
        return
    for point, (_, more) in updates.items():
        after = ir.successors(code[point])[0]
        code[point] = ir.Assign(code[point].line, _ADDED.name, more or ZERO, after)
    reader = _Reader(editor, names, is_text=starts == {Const})
    meanings = _forget_order(reader, code)
    code = [with_operands(here, reader.rewritten) for here in code]
    if any(names & ir.free_names(*ir.operands(here)) for here in code):
        return
    for point, (old, more) in updates.items():
        name = written(editor.code[point]) or KEPT
        for summary in reader.summaries.values():
            value = summary.variable(old) if old else summary.of(_ADDED)
            value = summary.grown(value, _ADDED) if old and more else value
            new, first = summary.variable(name).name, code[point]
            code.append(ir.Assign(first.line, new, value, ir.successors(first)[0]))
            code[point] = retarget(first, lambda _: len(code) - 1)
            meanings[new] = summary.of(Var(name))
    editor.code = code
    editor.meanings |= meanings


def _forget_order(reader: "_Reader", code: Code) -> dict[str, Expr]:
    """Sort the lists that go into loops and Counters that cannot tell. Gives the new meanings."""
    original, meanings = reader.editor.code, dict[str, Expr]()
    for point, here in enumerate(code):
        match here:
            case ir.Assign(_, name, Op(op, [items])) if items in reader.lists:
                counts = op == "Counter" and _is_only_looked_up(original, name)
                if counts or (op == "tuple" and _only_counts(original, point)):
                    code[point] = replace(here, value=Op(op, (reader.sorted(items, False),)))
                if counts:
                    pairs = Op("sorted", (Op(".items", (Var(name),)),))
                    meanings[name] = Op("Counter", (Op("dict", (pairs,)),))
    return meanings


def _only_counts(code: Code, point: int) -> bool:
    """Whether a `for` loop starts here that only adds up numbers, in an order of no account."""
    rest, (head,) = Var(written(code[point]) or KEPT), ir.successors(code[point])
    test = code[ir.successors(code[head])[0]] if written(code[head]) == KEPT else None
    if not rest.name.startswith("remaining#") or getattr(test, "test", None) != rest:
        return False
    points = [ir.successors(test)[0]] if test else []
    for inside in points:
        points += set(ir.successors(code[inside])) - {head, *points}
    body = [code[inside] for inside in points]
    taking = Op("index", (rest, ZERO))
    items = {written(here) or KEPT for here in body if taking in ir.operands(here)}
    counters = {written(here) for here in body if addend(here)}
    for here in body:
        amount = addend(here)
        if counters & ir.free_names(*([amount] if amount else ir.operands(here))):
            return False
        adds = isinstance(here, ir.Branch | ir.Earn) or (amount and is_integer(amount, items))
        if not adds and ir.operands(here) not in ((taking,), (_cut(rest, 1),)):
            return False
    return items.isdisjoint(counters | liveness(code)[head])


def _is_only_looked_up(code: Code, name: str) -> bool:
    """Whether a Counter is made in one place, and the order of its keys is never seen."""

    def sees_order(expr: Expr) -> bool:
        match expr:
            case Op("index" | ".get" | "len", (Var(), *rest)) | Op("in", (*rest, Var())):
                return any(map(sees_order, rest))
            case Op(op, [Op(".values", [Var()])]) if op in _UNORDERED | _COMPARING:
                return False
            case Op("in", [item, Op(".values", [Var()])]):
                return sees_order(item)
            case Op("index", [Op("index", [Op(".most_common", [Var(), *rest]), place]), Const(1)]):
                return any(map(sees_order, [*rest, place]))
        return expr == Var(name) or any(map(sees_order, ir.children(expr)))

    reads = (expr for here in code for expr in ir.operands(here))
    return list(map(written, code)).count(name) == 1 and not any(map(sees_order, reads))


class _Reader:
    """Rewrites expressions to read summaries. A name that is left in is needed whole."""

    def __init__(self, editor: Editor, names: Collection[str], is_text: bool = False) -> None:
        self.editor, self.is_text = editor, is_text
        self.lists = set(map(Var, names))
        self.summaries: dict[str, Summary] = {}
        self.open_helpers: frozenset[str] = frozenset()

    def read(self, summary: Summary, items: Expr) -> Expr:
        assert isinstance(items, Var), "only variables are summarised"
        self.summaries[summary.label] = summary
        return summary.variable(items.name)

    def rewritten(self, expr: Expr) -> Expr:
        if isinstance(expr, Op):
            expr = self.from_the_end(expr) or self.in_any_order(expr) or expr
        match expr:
            case ir.Each(name):
                return ir.Each(name, *map(self.rewritten, ir.children(expr)))
            case ir.Apply(helper, args):
                args = tuple(self.argument(helper, i, arg) for i, arg in enumerate(args))
                return ir.Apply(helper, tuple(map(self.rewritten, args)))
            case Op(op, args):
                return Op(op, tuple(map(self.rewritten, args)))
        return expr

    def from_the_end(self, expr: Op) -> Expr | None:
        if not expr.args or expr.args[0] not in self.lists:
            return None
        items, *others = expr.args
        match expr.op, [self.editor.constant(other) for other in others]:
            case "len", _:
                return self.read(_TOTALS["len"], items)
            case "not" | "and", _:
                count = 1
            case "index", [int(place)] if place < 0:
                count = -place
            case "slice", [int(place), *_] if place < 0 and others[1:] == [NOTHING, NOTHING]:
                count = -place
            case ".endswith", [str(ending)] if ending:
                count = len(ending)
            case _:
                return None
        return Op(expr.op, (self.read(_last(count), items), *others))

    def in_any_order(self, expr: Op) -> Expr | None:
        match expr.op, expr.args:
            case _ if self.is_text:
                return None
            case "sum", [items] if items in self.lists:
                return self.read(_TOTALS["sum"], items)
            case op, [items] if items in self.lists and op in _SHORTER:
                return Op(op, (self.read(_SHORTER[op], items),))
            case (".count", [items, item]) | ("in", [item, items]) if items in self.lists:
                return self.matches(expr, items, item)
            case ("sorted" | ".sort", [items, Const(None), _]) | (".sort", [items]):
                return Op(expr.op, (self.sorted(items, compared=True), *expr.args[1:]))
            case op, [ir.Each() as each] if op in _JOINED_BY and self.is_fixed(each):
                return self.tallied(op, each)
            case op, [items] if op in _UNORDERED | _COMPARING:
                return Op(op, (self.sorted(items, compared=op in _COMPARING),))
        return None

    def is_fixed(self, each: ir.Each) -> bool:
        """Whether a comprehension over a list treats an item the same whenever it is run."""
        others = ir.free_names(each.test, each.item) - {each.name}
        return each.source in self.lists and others <= self.editor.constants

    def tallied(self, op: str, each: ir.Each) -> Expr:
        constants = {
            name: Const(self.editor.machine.values[name]) for name in self.editor.constants
        }
        test, item = (ir.substitute(part, constants) for part in (each.test, each.item))

        def of(these: Expr) -> Expr:
            return Op(op, (ir.Each(each.name, these, test, item),))

        label = f"{op} {len(self.summaries) + 1} over @"
        return self.read(_total(label, of, _JOINED_BY[op]), each.source)

    def matches(self, expr: Op, items: Expr, item: Expr) -> Expr:
        def of(these: Expr) -> Expr:
            return Op(expr.op, (item, these) if expr.op == "in" else (these, item))

        if (face := self.editor.constant(item)) is None:
            return of(self.read(_SORTED, items))
        item = Const(face)
        if expr.op == "in":
            return self.read(_total(f"(@ has {literal(face)})", of, "or"), items)
        return self.read(_total(f"@.count({literal(face)})", of), items)

    def sorted(self, expr: Expr, compared: bool) -> Expr:
        """A collection with the same items as `expr`, which must be numbers if `compared`."""
        match expr:
            case Var() if expr in self.lists and not self.is_text:
                return self.read(_SORTED, expr)
            case ir.Each(name, source, _, item) if not compared or is_integer(item, [name]):
                return replace(expr, source=self.sorted(source, compared))
            case Op(".values", (Op("Counter", (items,)),)):
                return Op(".values", (Op("Counter", (self.sorted(items, compared=False),)),))
        return expr

    def argument(self, name: str, position: int, arg: Expr) -> Expr:
        """A list is passed in ascending order to a helper that cannot tell."""
        if self.is_text or arg not in self.lists or name in self.open_helpers:
            return arg
        helper = self.editor.machine.program.helpers[name]
        parameter = helper.parameters[position]
        inner = _Reader(self.editor, [parameter])
        inner.open_helpers = self.open_helpers | {name}
        reads = [inner.rewritten(expr) for here in helper.code for expr in ir.operands(here)]
        sees_order = any(label.startswith("@[") for label in inner.summaries)
        if sees_order or parameter in ir.free_names(*reads):
            return arg
        return self.read(_SORTED, arg)
