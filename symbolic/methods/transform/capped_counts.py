"""Counts in a list or a dict that only rise, and are only compared with constants, stop rising.

Past the largest of those constants, no test can tell one count from another.
"""

from dataclasses import replace
from math import floor

from symbolic.core import ir
from symbolic.core.ir import Const, Expr, Op, Value, Var
from symbolic.core.numbers import Number
from symbolic.core.values import Row, Table
from symbolic.engine.solved import Solved, Strategy
from symbolic.frontend.liveness import written
from symbolic.methods.transform.change_of_variables import Rewriting, Translated, rewriting_of
from symbolic.methods.transform.passes import Editor
from symbolic.model.fast_machine import COMPARISONS
from symbolic.model.machine import Machine, State


def capped(machine: Machine) -> tuple[Rewriting, dict[str, int]] | None:
    """The game with its counts capped, and the cap on each variable."""
    editor, caps = Editor(machine), {}
    raised = (here.name for here in editor.code if isinstance(here, ir.Assign) and _rise(here))
    for name in dict.fromkeys(raised):
        if name not in machine.program.parameters and (cap := _Counts(editor, name).cap()):
            caps[name] = cap
    rewriting = rewriting_of(editor) if caps else None
    return (rewriting, caps) if rewriting else None


class CappedSolved(Translated):
    is_reduced = True

    def __init__(self, solved: Solved, rewriting: Rewriting, caps: dict[str, int]) -> None:
        super().__init__(solved, rewriting)
        self.caps = caps
        self.remark = " and ".join(
            f"in `{name}`, {cap} stands for {cap} or more" for name, cap in caps.items()
        )
        self.method += f" Counts are only compared with constants: {self.remark}."

    def strategy(self) -> Strategy | None:
        found = self.solved.strategy()
        return found and replace(found, rules=(*found.rules, self.remark))

    def best(self, state: State) -> tuple[Value, ...]:
        held = self.rewriting.original.variables(state)
        for name, cap in self.caps.items():
            if isinstance(counts := held.get(name), Table):
                held[name] = replace(counts, pairs=tuple((k, min(n, cap)) for k, n in counts.pairs))
            elif isinstance(counts, Row):
                held[name] = Row(min(count, cap) for count in counts)
        return super().best((state[0], *held.values()))


def _rise(here: ir.Assign) -> tuple[Expr, Expr] | None:
    """The key and the step, if this is `counts[key] += step`."""
    match here.value:
        case Op("set_item", (Var(here.name) as counts, key, Op("+", (old, step)))):
            if old in (Op("index", (counts, key)), Op(".get", (counts, key, Const(0)))):
                return key, step
    return None


class _Counts:
    def __init__(self, editor: Editor, name: str) -> None:
        self.editor, self.name, self.counts = editor, name, Var(name)
        self.thresholds: list[Number] = [0]

    def cap(self) -> int | None:
        code, rises = self.editor.code, []
        for point, here in enumerate(code):
            read = ir.operands(here)
            if written(here) == self.name:
                if not isinstance(here, ir.Assign):
                    return None
                if rise := _rise(here):
                    if (step := self.editor.number(rise[1])) is None or step < 0:
                        return None
                    read = (rise[0],)
                    rises.append((point, here))
                elif not self.is_start(here.value):
                    return None
            if not all(self.only_compares(expr, frozenset()) for expr in read):
                return None
        cap = floor(max(self.thresholds)) + 1
        for point, here in rises:
            *start, count = ir.children(here.value)
            code[point] = replace(
                here, value=Op("set_item", (*start, Op("min", (count, Const(cap)))))
            )
        return cap

    def is_start(self, expr: Expr) -> bool:
        """Whether it is a constant with no count above 0."""
        start = self.editor.constant(expr)
        counts = [count for _, count in start.pairs] if isinstance(start, Table) else start
        return isinstance(counts, Row | list) and all(count == 0 for count in counts)

    def is_all(self, expr: Expr) -> bool:
        return expr in (self.counts, Op(".values", (self.counts,)))

    def is_count(self, expr: Expr, items: frozenset[str]) -> bool:
        match expr:
            case Var(name):
                return name in items
            case Op("min" | "max", (counts,)):
                return self.is_all(counts)
            case Op("index", (self.counts, key)) | Op(".get", (self.counts, key, Const(0))):
                return self.only_compares(key, items)
        return False

    def is_threshold(self, expr: Expr) -> bool:
        if (found := self.editor.number(expr)) is not None:
            self.thresholds.append(found)
        return found is not None

    def only_compares(self, expr: Expr, items: frozenset[str]) -> bool:
        """`items` are the names that a comprehension has given to single counts."""
        match expr:
            case Var(name):
                return name != self.name and name not in items
            case Op(op, (a, b)) if op in COMPARISONS:
                for count, other in ((a, b), (b, a)):
                    if self.is_count(count, items) and self.is_threshold(other):
                        return True
            case Op(".count", (counts, wanted)) | Op("in", (wanted, counts)) if self.is_all(counts):
                return self.is_threshold(wanted)
            case Op("len" | "all" | "any", (counts,)) if self.is_all(counts):
                return True
            case ir.Each(name, source, test, item) if self.is_all(source):
                return all(self.only_compares(each, items | {name}) for each in (test, item))
        return all(self.only_compares(child, items) for child in ir.children(expr))
