"""A list with a mark or a count for each face of a die, as the set of the faces that have shown.

It starts as zeros, and may have one spare place in front. Of a count, the game may only ask whether
it is 0.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from symbolic.core import ir
from symbolic.core.ir import Const, Each, Expr, Op, Var
from symbolic.frontend.builder import with_operands
from symbolic.frontend.liveness import Code, written

ZERO, ONE = Const(0), Const(1)


def with_marks_as_sets(program: ir.Program, code: Code) -> Code:
    """Unchanged, if there is no such list."""
    plain = found = _with_plain_faces(program, code)
    for point, here in enumerate(plain):
        length = _zeros(here.value) if isinstance(here, ir.Assign) else None
        if length is not None and ir.free_names(length) <= set(ir.constant_parameters(program)):
            found = _Marks(found, point, length).changed() or found
    return code if found is plain else found


def _zeros(value: Expr) -> Expr | None:
    match value:
        case Op("*", (Op("[]", (Const(0 | False),)), length)):
            return length
        case Each(_, Op("range", (length,)), Const(True), Const(0 | False)):
            return length
    return None


def _offset(expr: Expr) -> tuple[Expr, int]:
    match expr:
        case Op("+" | "-" as sign, (rest, Const(int() as by))):
            base, offset = _offset(rest)
            return base, offset + (by if sign == "+" else -by)
    return expr, 0


def _with_plain_faces(program: ir.Program, code: Code) -> Code:
    """Each roll is of d(n), and what only stands for a face plus a number is written so."""
    code, meanings = list(code), dict[str, Expr]()
    writes = Counter([*program.parameters, *map(written, code)])
    entries = Counter(point for here in code for point in ir.successors(here))
    for point, here in enumerate(code):
        if not (isinstance(here, ir.Draw) and here.kind == "roll" and writes[here.name] == 1):
            continue
        match here.args[0]:
            case Op("d", (Op("range", (size,) | (Const(0), size)),)):
                code[point] = replace(here, args=(Op("d", (size,)),))
                meanings[here.name] = Op("-", (Var(here.name), ONE))
        later = code[here.next]
        if not (isinstance(later, ir.Assign) and _offset(later.value)[0] == Var(here.name)):
            continue
        if writes[later.name] == entries[here.next] == 1:
            meanings[later.name] = ir.substitute(later.value, meanings)
            code[here.next] = replace(later, value=ZERO)
    return [with_operands(here, lambda x: ir.substitute(x, meanings)) for here in code]


class _Marks:
    def __init__(self, code: Code, point: int, length: Expr) -> None:
        self.code, self.first, self.fits = code, code[point], True
        self.row = Var(str(written(self.first)))
        self.size, self.spare = _offset(length)
        rolled = (h for h in code if isinstance(h, ir.Draw) and h.args == (Op("d", (self.size,)),))
        writes = Counter(map(written, code))
        self.faces = {Var(h.name) for h in rolled if h.kind == "roll" and writes[h.name] == 1}
        self.sets = [h for h in code if written(h) == self.row.name and h is not self.first]
        self.counts = any(self.is_count(value) for h in self.sets for value in ir.operands(h))

    def is_count(self, value: Expr) -> bool:
        match value:
            case Op("set_item", (self.row, place, item)):
                return item == Op("+", (Op("index", (self.row, place)), ONE))
        return False

    def changed(self) -> Code | None:
        found = list(map(self.instruction, self.code))
        return found if self.fits and self.sets and self.spare in (0, 1) else None

    def instruction(self, here: ir.Instruction) -> ir.Instruction:
        match here:
            case ir.Assign() if here is self.first:
                return replace(here, value=Op("set", ()))
            case ir.Assign(name=self.row.name, value=Op("set_item", (self.row, place, item))):
                self.fits &= self.is_count(here.value) or item in (ONE, Const(True))
                return replace(here, value=Op(".add", (self.row, self.face(place))))
            case ir.Branch():
                return replace(here, test=self.mark(here.test) or self.read(here.test))
        self.fits &= written(here) != self.row.name
        return with_operands(here, self.read)

    def face(self, place: Expr) -> Expr:
        face, offset = _offset(place)
        self.fits &= face in self.faces and offset == self.spare - 1
        return face

    def mark(self, expr: Expr) -> Expr | None:
        """Whether an item, or the least of them, is not 0."""
        match expr:
            case Op("index", (self.row, place)):
                return Op("in", (self.face(place), self.row))
            case Op("min", (self.row,)) if not self.spare:
                is_empty = Op("<", (self.size, ONE))  # Then `min` fails, and so does the index.
                return Op("index", (Op("[]", (self.full(),)), is_empty))
        return None

    def full(self) -> Expr:
        return Op(">=", (Op("len", (self.row,)), self.size))

    def read(self, expr: Expr) -> Expr:
        marked = Op("len", (self.row,))
        match expr:
            case Op("not", (item,)) | Op("==", (item, Const(0))) if mark := self.mark(item):
                return Op("not", (mark,))
            case Op(">" | "!=", (item, Const(0))) if mark := self.mark(item):
                return mark
            case Op("index" | "min") if not self.counts and (mark := self.mark(expr)):
                return mark
            case Op("all", (self.row,)) if not self.spare:
                return self.full()
            case Op("in", (Const(0 | False), self.row)) if not self.spare:
                return Op("not", (self.full(),))
            case Op("sum", (self.row,)) | Op(".count", (self.row, Const(1))) if not self.counts:
                return marked
            case Op(".count", (self.row, Const(0 | False))):
                return Op("-", (Op("max", (Op("+", (self.size, Const(self.spare))), ZERO)), marked))
            case Op(op, args):
                return Op(op, tuple(map(self.read, args)))
        self.fits &= self.row.name not in ir.free_names(expr)
        return expr
