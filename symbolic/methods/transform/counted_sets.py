"""A set of the faces of one fair die, of which only the size matters.

The faces can be renamed before each roll, so that those in the set are the lowest. The set is then
its size, and a face is in it if it is no larger. That is sound if a face is only ever looked up in
the set, put in or taken out, and if no face is remembered past a change of the set. A list is
such a set if a face is appended only where it has just been found missing.
"""

from __future__ import annotations

from collections.abc import Iterator, Set
from dataclasses import replace

from symbolic.core import ir
from symbolic.core.ir import Const, Expr, Op, Var
from symbolic.frontend.builder import with_operands
from symbolic.frontend.liveness import Code, liveness, written
from symbolic.methods.transform.marked_lists import with_marks_as_sets


def with_sets_counted(program: ir.Program, code: Code, symbols: Set[str]) -> Code:
    """Only the sets of a die whose size holds a symbol are changed."""
    fixed = ir.constant_parameters(program)
    found = with_sets = with_marks_as_sets(program, code)
    for name, die in dict.fromkeys(_candidates(with_sets)):
        if ir.free_names(die) <= set(fixed) and ir.free_names(die) & symbols:
            found = _Counting(_as_set(found, name), name, die).changed() or found
    return code if found is with_sets else found


def _as_set(code: Code, name: str) -> Code:
    """Unchanged, unless the variable is a list that starts empty and never repeats an item."""
    held, found = Var(name), list(code)
    for at, here in enumerate(code):
        match here:
            case ir.Assign(name=held.name, value=Op("[]", ())):
                found[at] = replace(here, value=Op("set", ()))
            case ir.Assign(name=held.name, value=Op(".append", (first, item))) if first == held:
                test = Op("in", (item, held))
                before = (each for each in code if at in ir.successors(each))
                if not all(_leads_if_false(each, test, at) for each in before):
                    return code
                found[at] = replace(here, value=Op(".add", (held, item)))
            case _ if written(here) == name:
                return code
    return found


def _leads_if_false(here: ir.Instruction, test: Expr, to: int) -> bool:
    """Whether it goes there only if the test fails."""
    if not isinstance(here, ir.Branch):
        return False
    is_denied = here.test == Op("not", (test,))
    return here.otherwise != to if is_denied else here.test == test and here.next != to


def _candidates(code: Code) -> Iterator[tuple[str, Op]]:
    rolls = (here.args[0] for here in code if isinstance(here, ir.Draw) and here.kind == "roll")
    dice = [die for die in rolls if isinstance(die, Op) and die.op == "d" and len(die.args) == 1]
    for here in code:
        if isinstance(here, ir.Assign) and getattr(here.value, "op", "") in ("set", "[]"):
            yield from ((here.name, die) for die in dice)


class _Counting:
    def __init__(self, code: Code, name: str, die: Op) -> None:
        self.code, self.held, self.size = code, Var(name), die.args[0]
        rolled = [
            h for h in code if isinstance(h, ir.Draw) and (h.kind, h.args) == ("roll", (die,))
        ]
        others = {written(here) for here in code if here not in rolled}
        touching = (e for h in code for x in ir.operands(h) for e in ir.walk(x))
        near = ir.free_names(*(e for e in touching if self.held in ir.children(e)))
        self.faces = {here.name for here in rolled if here.name in near} - others
        self.fits = True

    def changed(self) -> Code | None:
        live, found = liveness(self.code), []
        for here in self.code:
            if written(here) != self.held.name:
                tested = isinstance(here, ir.Branch) and here.test == self.held
                found.append(here if tested else with_operands(here, self.read))
            elif isinstance(here, ir.Assign) and not live[here.next] & self.faces:
                found.append(with_operands(here, self.update))
            else:
                return None
        return found if self.fits else None

    def update(self, value: Expr) -> Expr:
        match value:
            case Op("set", ()):
                return Const(0)
            case Op("set", (Op("range", (Const(1), Op("+", (size, Const(1))))),)) if (
                size == self.size
            ):
                return size
            case Op(".add", (self.held, face)) | Op("|", (self.held, Op("{}", (face,)))):
                return Op("+", (self.held, Op(">", (self.face(face), self.held))))
            case Op(".discard", (self.held, face)) | Op("-", (self.held, Op("{}", (face,)))):
                return Op("-", (self.held, Op("<=", (self.face(face), self.held))))
        self.fits = False
        return value

    def read(self, expr: Expr) -> Expr:
        match expr:
            case Op("len", (self.held,)):
                return self.held
            case Op("not", (self.held,)):
                return expr
            case Op("in", (face, self.held)):
                return Op("<=", (self.face(face), self.held))
            case Op(op, args):
                return Op(op, tuple(map(self.read, args)))
        self.fits &= ir.free_names(expr).isdisjoint({self.held.name, *self.faces})
        return expr

    def face(self, expr: Expr) -> Expr:
        self.fits &= isinstance(expr, Var) and expr.name in self.faces
        return expr
