"""The same game with other variables, chosen so that its payoff is a polynomial or a tally.

No roll or choice moves to another point, so a state of the original can be translated.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from symbolic.language import ir
from symbolic.language.analysis import Code, live_names, liveness, with_rewards, written
from symbolic.language.builder import KEPT
from symbolic.language.errors import DiceproofError
from symbolic.language.ir import Const, Expr, Op, Value, Var
from symbolic.language.machine import Machine, State
from symbolic.language.numbers import number_text
from symbolic.solvers.solved import Amount, Law, Solved, Strategy
from symbolic.solvers.unbounded.probe import accumulators
from symbolic.solvers.unbounded.symbols import Number

ZERO = Const(0)


@dataclass(frozen=True)
class Rewriting:
    original: Machine
    machine: Machine
    meanings: Mapping[str, Expr]
    """Each new variable, in terms of the old ones."""

    def translated(self, state: State) -> State:
        old = self.original.variables(state)
        names = self.machine.program.live[state[0]]
        meanings = (self.meanings.get(name, Var(name)) for name in names)
        return (state[0], *(self.original.evaluate(expr, old) for expr in meanings))


class Translated(Solved):
    """The solution of a rewritten game, as a solution of the original."""

    def __init__(self, solved: Solved, rewriting: Rewriting) -> None:
        self.solved, self.rewriting = solved, rewriting
        self.value, self.method = solved.value, solved.method

    def strategy(self) -> Strategy | None:
        return self.solved.strategy()

    def best(self, state: State) -> tuple[Value, ...]:
        return self.solved.best(self.rewriting.translated(state))

    def variance(self) -> Amount:
        return self.solved.variance()

    def law(self, most: int) -> Law:
        return self.solved.law(most)

    def at(self, x: Fraction) -> tuple[Amount, Amount]:
        return self.solved.at(x)


def rewritten(machine: Machine) -> Rewriting | None:
    """None if the game has no power of a counter, and no counter that is paid at a fixed rate."""
    editor, program = Editor(machine), machine.program
    for name in accumulators(program):
        if name not in program.parameters:
            editor.track_powers(name)
            editor.make_tally(name)
    if editor.code == list(program.code):
        return None
    code = _without_dead_assignments(editor.code)
    live = live_names(code, program.parameters, constant=True)
    changed = replace(program, code=tuple(code), live=live)
    return Rewriting(machine, Machine(changed, machine.values), editor.meanings)


class Editor:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.code: Code = list(machine.program.code)
        self.constants = set(machine.program.parameters) - set(map(written, self.code))
        self.meanings: dict[str, Expr] = {}

    def number(self, expr: Expr) -> Number | None:
        """The value of an expression in the constant parameters alone."""
        if not ir.free_names(expr) <= self.constants:
            return None
        try:
            value = self.machine.evaluate(expr, {})
        except DiceproofError:
            return None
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
                if factor and slope is not None:
                    return slope * factor if expr.op == "*" else Fraction(slope, factor)
            case Op("if", (test, a, b)) if name not in ir.free_names(test):
                return self.slope(a, name) if self.slope(a, name) == self.slope(b, name) else None
        return None

    def updates(self, name: str) -> dict[int, tuple[ir.Assign, bool]] | None:
        """Where a variable is set, and whether it is added to. None if it is changed otherwise."""
        found = {}
        for point, here in enumerate(self.code):
            if written(here) == name:
                if not isinstance(here, ir.Assign) or self.slope(here.value, name) not in (0, 1):
                    return None
                found[point] = here, name in ir.free_names(here.value)
        return found

    def make_tally(self, name: str) -> None:
        """Scale a variable that is always paid at one rate, so that it is paid as itself."""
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
                self.code[point] = ir.Assign(assign.line, ghost, value, len(self.code))
                self.code.append(assign)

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


def _without_dead_assignments(code: Code) -> Code:
    """They are emptied rather than removed, so that no point moves."""
    live = liveness(code)
    return [
        replace(here, value=ZERO)
        if isinstance(here, ir.Assign) and here.name not in live[here.next] and here.name != KEPT
        else here
        for here in code
    ]


def _at_zero(expr: Expr, name: str) -> Expr:
    return ir.substitute(expr, {name: ZERO})
