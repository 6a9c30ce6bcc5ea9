"""Changes of variable in a compiled game. New instructions go at the end, so no point moves."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from symbolic.core import ir
from symbolic.core.errors import DiceproofError
from symbolic.core.ir import Const, Expr, Op, Value, Var
from symbolic.core.numbers import number_text
from symbolic.core.values import Row
from symbolic.frontend.builder import retarget, with_operands
from symbolic.frontend.liveness import Code, liveness, written
from symbolic.frontend.tallies import with_rewards
from symbolic.methods.tail.unknowns import Number
from symbolic.model.machine import Machine

ZERO = Const(0)
LONGEST_LIST = 8


class Editor:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.code: Code = list(machine.program.code)
        self.constants = set(machine.program.parameters) - set(map(written, self.code))
        self.meanings: dict[str, Expr] = {}

    def constant(self, expr: Expr) -> Value:
        """The value of an expression in the constant parameters alone, or else None."""
        if not ir.free_names(expr) <= self.constants:
            return None
        try:
            return self.machine.evaluate(expr, {})
        except DiceproofError:
            return None

    def number(self, expr: Expr) -> Number | None:
        value = self.constant(expr)
        return value if isinstance(value, Number) else None

    def slope(self, expr: Expr, name: str) -> Number | None:
        """The constant c for which `expr` is c * name, plus what it is when `name` is 0."""
        if name not in ir.free_names(expr):
            return 0
        match expr:
            case Var():
                return 1
            case Op("neg", (a,)):
                return self.slope(Op("-", (ZERO, a)), name)
            case Op("+" | "-", (a, b)):
                left, right = self.slope(a, name), self.slope(b, name)
                if left is not None and right is not None:
                    return left + right if expr.op == "+" else left - right
            case Op("*", (a, b)) if name in ir.free_names(b):
                factor, slope = self.number(a), self.slope(b, name)
                return None if factor is None or slope is None else factor * slope
            case Op("*" | "/", (a, b)):
                factor, slope = self.number(b), self.slope(a, name)
                if factor is not None and slope is not None and (factor or expr.op == "*"):
                    return slope * factor if expr.op == "*" else Fraction(slope, factor)
            case Op("if", (test, a, b)) if name not in ir.free_names(test):
                return self.slope(a, name) if self.slope(a, name) == self.slope(b, name) else None
        return None

    def updates(self, name: str) -> dict[int, tuple[ir.Assign, bool]] | None:
        """Where a number is set, and whether it is added to. None if it is changed otherwise.

        The slope decides, not the spelling: `k = keep * k` is a reset if `keep` is 0.
        """
        found = {}
        for point, here in enumerate(self.code):
            if written(here) == name:
                if not isinstance(here, ir.Assign) or self.may_be_no_number(here.value):
                    return None
                if (slope := self.slope(here.value, name)) not in (0, 1):
                    return None
                found[point] = here, slope == 1
        return found

    def may_be_no_number(self, expr: Expr) -> bool:
        """Whether it is a placeholder such as None, which the game may hold but never add to."""
        if isinstance(expr, Op) and expr.op == "if":
            return any(map(self.may_be_no_number, expr.args[1:]))
        return ir.free_names(expr) <= self.constants and self.number(expr) is None

    def precede(self, point: int, name: str, value: Expr) -> None:
        """Put one more assignment before the one at this point."""
        self.code.append(self.code[point])
        self.code[point] = ir.Assign(self.code[point].line, name, value, len(self.code) - 1)

    def pay_tallies(self) -> None:
        """Turn into rewards the variables that other changes have left as tallies."""
        code, _ = with_rewards(self.code, self.machine.program.parameters)
        if len(code) == len(self.code):
            self.code = code

    def make_tally(self, name: str) -> None:
        """Scale a variable that is always paid at one rate, so that it is paid as itself.

        The compiler compares rates as written. Here the parameters are known, so values decide.
        """
        code, updates = self.code[:], self.updates(name)
        paying = {
            point: here
            for point, here in enumerate(code)
            if isinstance(here, ir.Return | ir.Earn) and name in ir.free_names(here.value)
        }
        rates = {self.slope(here.value, name) for here in paying.values()}
        if updates is None or len(rates) != 1 or not (rate := rates.pop()):
            return
        for point, here in paying.items():
            code[point] = replace(here, value=Op("+", (Var(name), _at_zero(here.value, name))))
        for point, (assign, adds) in updates.items():
            step = Op("*", (Const(rate), _at_zero(assign.value, name)))
            code[point] = replace(assign, value=Op("+", (Var(name), step)) if adds else step)
        code, _ = with_rewards(code, self.machine.program.parameters)
        is_gone = all(name not in ir.free_names(*ir.operands(here)) for here in code)
        if is_gone and len(code) == len(self.code):
            self.code = code

    def track_powers(self, name: str) -> None:
        """Keep c ** name in a variable of its own, which each addition multiplies."""
        for base in dict.fromkeys(self.bases(name)):
            updates = self.updates(name)
            if updates is None:
                return
            text = number_text(base)
            ghost = f"{text if text.isdigit() else f'({text})'}**{name}"
            self.meanings[ghost] = Op("**", (Const(base), Var(name)))
            self.code = [self.with_ghost(here, name, base, ghost) for here in self.code]
            for point, (assign, adds) in updates.items():
                factor = Op("**", (Const(base), _at_zero(assign.value, name)))
                value = Op("*", (Var(ghost), factor)) if adds else factor
                self.precede(point, ghost, value)

    def bases(self, name: str) -> Iterator[Number]:
        for here in self.code:
            for expr in ir.operands(here) if isinstance(here, ir.Return | ir.Earn) else ():
                yield from filter(None, (self.base(part, name) for part in ir.walk(expr)))

    def base(self, expr: Expr, name: str) -> Number | None:
        """The constant c for which `expr` is c ** name, times what it is when `name` is 0."""
        if isinstance(expr, Op) and expr.op == "**":
            base, slope = self.number(expr.args[0]), self.slope(expr.args[1], name)
            if base and slope and slope.denominator == 1:
                return self.number(Op("**", (Const(base), Const(int(slope)))))
        return None

    def with_ghost(
        self, here: ir.Instruction, name: str, base: Number, ghost: str
    ) -> ir.Instruction:
        def swapped(expr: Expr) -> Expr:
            if self.base(expr, name) == base:
                return Op("*", (Var(ghost), _at_zero(expr, name)))
            return Op(expr.op, tuple(map(swapped, expr.args))) if isinstance(expr, Op) else expr

        if isinstance(here, ir.Return | ir.Earn):
            return replace(here, value=swapped(here.value))
        return here

    def track_lead(self, name: str, base: str) -> None:
        """Keep `name - base` in place of `name`."""
        lead, live = f"{name}-{base}", liveness(self.code)
        if self.updates(name) is None or self.updates(base) is None:
            return
        self.meanings[lead] = Op("-", (Var(name), Var(base)))

        def changed(expr: Expr) -> Expr:
            return self.cancelled(
                ir.substitute(expr, {name: Op("+", (Var(base), Var(lead)))}), base
            )

        for point, here in enumerate(self.code[:]):
            self.code[point] = with_operands(here, changed)
            if isinstance(here, ir.Assign) and here.name == name:
                value = changed(Op("-", (here.value, Var(base))))
                self.code[point] = replace(here, name=lead, value=value)
            elif isinstance(here, ir.Assign) and here.name == base and name in live[here.next]:
                if name in ir.free_names(here.value):
                    self.code = list(self.machine.program.code)
                    return
                self.precede(point, lead, changed(Op("-", (Var(name), here.value))))

    def cancelled(self, expr: Expr, name: str) -> Expr:
        """The expression without `name` wherever that cancels."""
        if not isinstance(expr, Op):
            return expr
        is_comparison = expr.op in ("<", "<=", ">", ">=", "==", "!=")
        if self.slope(Op("-", expr.args) if is_comparison else expr, name) == 0:
            return _at_zero(expr, name)
        return Op(expr.op, tuple(self.cancelled(arg, name) for arg in expr.args))

    def spread_out(self, name: str) -> None:
        """Hold a short list of numbers as one variable for each item, but while it is set."""
        size = self.fixed_size(name)
        if not size or name in self.machine.program.parameters:
            return
        parts = {f"{name}[{i}]": Op("index", (Var(name), Const(i))) for i in range(size)}
        self.meanings.update(parts)
        whole = {name: Op("[]", tuple(map(Var, parts)))}
        self.code = [with_operands(x, lambda e: ir.substitute(e, whole)) for x in self.code]
        for point, here in enumerate(self.code[:]):
            if isinstance(here, ir.Assign) and here.name == name:
                end = len(self.code)
                for i, (part, value) in enumerate(parts.items(), 1):
                    after = end + i if i < size else here.next
                    self.code.append(ir.Assign(here.line, part, value, after))
                self.code[point] = replace(here, next=end)

    def fixed_size(self, name: str) -> int:
        """The length of a list that starts as constant numbers and only has items replaced."""
        sizes = set()
        for here in self.code:
            if written(here) != name:
                continue
            value = ir.operands(here)[0]
            if not isinstance(here, ir.Assign):
                return 0
            if not (
                isinstance(value, Op) and (value.op, *value.args[:1]) == ("set_item", Var(name))
            ):
                row = self.constant(value)
                is_plain = isinstance(row, Row) and all(type(item) is int for item in row)
                sizes.add(len(row) if is_plain and len(row) <= LONGEST_LIST else 0)
        return sizes.pop() if len(sizes) == 1 else 0


def _redirected(instruction: ir.Instruction, old: int, new: int) -> ir.Instruction:
    return retarget(instruction, lambda point: new if point == old else point)


def _at_zero(expr: Expr, name: str) -> Expr:
    return ir.substitute(expr, {name: ZERO})
