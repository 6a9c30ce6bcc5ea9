"""Collects instructions in order, with labels for the jumps between them."""

from collections.abc import Callable
from dataclasses import replace

from symbolic.core import ir
from symbolic.core.limits import exceeded, limits

NOTHING = ir.Const(None)
KEPT = "#"
"""An assignment to this name is never removed: it checks its value, or marks a loop's head."""


def retarget(instruction: ir.Instruction, new: Callable[[int], int]) -> ir.Instruction:
    match instruction:
        case ir.Return() | ir.Fail():
            return instruction
        case ir.Branch():
            return replace(
                instruction, next=new(instruction.next), otherwise=new(instruction.otherwise)
            )
    return replace(instruction, next=new(instruction.next))


def with_operands(here: ir.Instruction, change: Callable[[ir.Expr], ir.Expr]) -> ir.Instruction:
    match here:
        case ir.Branch():
            return replace(here, test=change(here.test))
        case ir.Draw():
            return replace(here, args=tuple(map(change, here.args)))
        case ir.Choose():
            return replace(here, options=change(here.options), opponent=change(here.opponent))
        case ir.Fail():
            return here
    return replace(here, value=change(here.value))


class Builder:
    """Until `finish`, the targets inside instructions are labels, not points."""

    def __init__(self) -> None:
        self.line = 0
        self._code: list[ir.Instruction] = []
        self._points: list[int] = []
        self._names = 0

    def fresh(self, stem: str) -> str:
        self._names += 1
        return f"{stem.partition('#')[0]}#{self._names}"

    def label(self) -> int:
        self._points.append(-1)
        return len(self._points) - 1

    def place(self, label: int) -> None:
        self._points[label] = len(self._code)

    def _onward(self) -> int:
        self._points.append(len(self._code) + 1)
        return len(self._points) - 1

    def _add(self, instruction: ir.Instruction) -> None:
        if len(self._code) * 50 > limits().file_bytes:
            raise exceeded("file_bytes", "the game is too long, with its helpers written out")
        self._code.append(instruction)

    def assign(self, name: str, value: ir.Expr) -> None:
        self._add(ir.Assign(self.line, name, value, self._onward()))

    def draw(self, name: str, kind: ir.DrawKind, args: tuple[ir.Expr, ...]) -> None:
        self._add(ir.Draw(self.line, name, kind, args, self._onward()))

    def choose(self, name: str, options: ir.Expr, opponent: ir.Expr) -> None:
        self._add(ir.Choose(self.line, name, options, opponent, self._onward()))

    def jump(self, label: int) -> None:
        """An assignment that nothing reads, so that the analysis removes it."""
        self._add(ir.Assign(self.line, "jump#", NOTHING, label))

    def branch(self, test: ir.Expr, then: int, otherwise: int) -> None:
        if isinstance(test, ir.Const):
            self.jump(then if test.value else otherwise)
        else:
            self._add(ir.Branch(self.line, test, then, otherwise))

    def head(self) -> int:
        """Start a loop here, and return the label to jump back to."""
        label = self.label()
        self.place(label)
        self.assign(KEPT, NOTHING)
        return label

    def end(self, value: ir.Expr) -> None:
        self._add(ir.Return(self.line, value))

    def fail(self, message: str) -> None:
        self._add(ir.Fail(self.line, message))

    def held(self, value: ir.Expr, stem: str = "value") -> ir.Expr:
        """`value` as it is now, whatever is assigned later."""
        if not ir.free_names(value):
            return value
        name = self.fresh(stem)
        self.assign(name, value)
        return ir.Var(name)

    def finish(self) -> list[ir.Instruction]:
        return [retarget(instruction, self._points.__getitem__) for instruction in self._code]
