"""Turn IR into Python functions, so that a step costs no walk over a tree.

The generated text holds only numbered names and the operators of this file. Every constant and
operation is reached through the namespace, so nothing that a user wrote is ever run as code.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from traceback import walk_tb
from typing import Any

from symbolic.core import ir
from symbolic.core.errors import BadInput, DiceproofError, InternalError
from symbolic.core.ir import Const, Expr, Op, Value, Var
from symbolic.core.limits import METER, exceeded, limits, spend
from symbolic.core.operations import OPERATIONS
from symbolic.core.values import Row, Unset, items, number, size, spelling, stored
from symbolic.model.int_inference import integer_names, is_integer

FAULTS = (DiceproofError, ArithmeticError, TypeError, ValueError, LookupError, RecursionError)
"""What running a game's step can raise. A handler must pass it to `explained`."""

_GENERATED = "<game>"
_LANGUAGE = (_GENERATED, "symbolic.core.", "symbolic.model.simulator")
_ON_INTEGERS = frozenset({"+", "-", "//", "%", "==", "!="})
_ON_ANYTHING = frozenset({"<", "<=", ">", ">=", "and", "or"})
_INLINED = 150
"""Instructions written into one function, before it hands over to another."""
_CHECK_EVERY = 256
_ENTRY_WORDS = 20

Step = Callable[..., Any]


def explained(error: Exception) -> DiceproofError:
    """A fault in the game as a message, with the line where it arose. A bug is raised instead."""
    if isinstance(error, TypeError | ValueError | LookupError | AttributeError | NameError):
        _require_the_games(error)
    if isinstance(error, DiceproofError):
        found = error
    elif isinstance(error, RecursionError):
        found = exceeded("nesting", "helpers or collections are nested too deeply")
    elif isinstance(error, ZeroDivisionError):
        found = BadInput("this divides by zero")
    else:
        found = BadInput(str(error).replace("'Row'", "'list'").replace("'Table'", "'dict'"))
    line, trace = None, error.__traceback__
    while trace:
        if trace.tb_frame.f_code.co_filename == _GENERATED:
            line = trace.tb_frame.f_globals["lines"][trace.tb_lineno - 1] or line
        trace = trace.tb_next
    found.line = found.line or line
    return found


def _require_the_games(error: Exception) -> None:
    """Python's own errors are the game's fault only in its code or in the language's operations."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__))
    ours = [name for name in modules if name.startswith((_GENERATED, "symbolic."))]
    if ours and not ours[-1].startswith(_LANGUAGE):
        raise InternalError(f"{type(error).__name__} in {ours[-1]}: {error}") from error


def _assigned(value: Value) -> Value:
    if isinstance(value, Unset):
        raise BadInput(f"`{value.name}` is read before it has a value", "Assign it earlier.")
    return value


def _visited(source: Value) -> Value:
    found = items(source)
    spend(len(found))
    return found


def _fail(message: str) -> None:
    raise BadInput(message)


_CONSTANT_TIME = (_assigned, _fail, number, OPERATIONS["neg"], OPERATIONS["/"])


class Evaluator:
    """Evaluates expressions, and runs the pure helpers that they call."""

    def __init__(self, helpers: Mapping[str, ir.Routine]) -> None:
        self.helpers = helpers
        self._runners: dict[str, Runner] = {}
        self._expressions: dict[tuple[int, tuple[str, ...]], tuple[Expr, Step]] = {}
        self._results: dict[tuple[Value, ...], Value] = {}
        self._sites: dict[tuple[str, ...], int] = {}
        self._held = 0
        self._depth = 0

    def evaluate(self, expr: Expr, variables: Mapping[str, Value]) -> Value:
        key = (id(expr), tuple(variables))
        METER.used = 0
        try:
            if key not in self._expressions:
                if len(self._expressions) > 10_000:
                    self._expressions.clear()
                self._expressions[key] = (expr, Writer(self).expression(expr, key[1]))
            return self._expressions[key][1](*variables.values())
        except FAULTS as error:
            raise explained(error) from None

    def call(self, name: str, *args: Value) -> Value:
        """A helper is pure, so its results are remembered, up to a total size."""
        return self.recall(name, partial(self._run, name), *args)

    def site(self, expr: Expr, names: Sequence[str]) -> int:
        """One number for an expression, wherever its code is written."""
        return self._sites.setdefault((repr(expr), *names), len(self._sites))

    def recall(self, name: object, work: Step, *args: Value) -> Value:
        key, weight = (name, args, spelling(args)), sum(map(size, args))
        spend(1)
        if key in self._results:
            return self._results[key]
        result = work(*args)
        self._held += weight + size(result) + _ENTRY_WORDS
        if self._held > 4 * limits().items:
            self._results, self._held = {}, 0
        self._results[key] = result
        return result

    def _run(self, name: str, *args: Value) -> Value:
        if name not in self.helpers:
            raise BadInput(f"a constant that `{name}` uses is itself defined by `{name}`")
        if self._depth > limits().nesting:
            raise exceeded("nesting", f"the calls of `{name}` are nested too deeply")
        if name not in self._runners:
            self._runners[name] = Runner(self, self.helpers[name], {})
        runner = self._runners[name]
        given = dict(zip(runner.routine.parameters, args, strict=True))
        self._depth += 1
        try:
            return runner.settle(0, (0, *(given[name] for name in runner.routine.live[0])))[0]
        finally:
            self._depth -= 1


class Runner:
    """The generated functions of one routine. Each returns what it earned, and where it stopped."""

    def __init__(
        self, evaluator: Evaluator, routine: ir.Routine, given: Mapping[str, Value]
    ) -> None:
        self.evaluator = evaluator
        self.routine = routine
        assigned = {i.name for i in routine.code if isinstance(i, ir.Assign | ir.Draw | ir.Choose)}
        self.constants = {name: value for name, value in given.items() if name not in assigned}
        self.integers = integer_names(routine, given)
        self.unset = {
            i.name
            for i in routine.code
            if isinstance(i, ir.Assign) and isinstance(getattr(i.value, "value", None), Unset)
        }
        self.waits = [isinstance(i, ir.Draw | ir.Choose) for i in routine.code]
        self._blocks: dict[int, Step] = {}

    def writer(self) -> Writer:
        return Writer(self.evaluator, self.constants, self.integers, self.unset)

    def settle(self, reward: Value, state: Any) -> tuple[Value, Any]:
        """Run on from `state` to the next roll or choice, or to the end."""
        rounds = 0
        while state is not None and not self.waits[point := state[0]]:
            if point not in self._blocks:
                self._blocks[point] = self.writer().block(self.routine, point)
            rounds += 1
            try:
                spend(1 if rounds % _CHECK_EVERY else 8 * size(state))
            except DiceproofError as error:
                error.line = self.routine.code[point].line
                raise
            reward, state = self._blocks[point](state, reward)
        return reward, state


class Writer:
    """Writes one function."""

    def __init__(
        self,
        evaluator: Evaluator,
        constants: Mapping[str, Value] | None = None,
        integers: Collection[str] = (),
        unset: Collection[str] = (),
    ) -> None:
        self.evaluator = evaluator
        self.constants = constants or {}
        self.integers = integers
        self.unset = unset
        self.quick = True
        """Whether the function reaches a roll, a choice or the end with no work worth metering."""
        self._names: dict[str, str] = {}
        self._text: list[str] = []
        self._lines: list[int] = []
        self._namespace: dict[str, Any] = {"__builtins__": {}, "lines": self._lines}
        self._namespace["__name__"] = _GENERATED

    def expression(self, expr: Expr, variables: tuple[str, ...]) -> Step:
        self._write(0, 0, f"def step({', '.join(map(self._name, variables))}):")
        self._write(1, 0, f"return {self._code(expr, fold=False)}")
        return self._finish()

    def arguments(self, routine: ir.Routine, point: int) -> Step:
        """state -> the values of the operands of the roll or choice at `point`."""
        return self.reader(routine, point, ir.operands(routine.code[point]))

    def reader(self, routine: ir.Routine, point: int, exprs: tuple[Expr, ...]) -> Step:
        """state at `point` -> the values of these expressions."""
        self._open(routine, point, "")
        self._write(1, routine.code[point].line, f"return ({self._listed(exprs)})")
        return self._finish()

    def block(self, routine: ir.Routine, point: int) -> Step:
        """(state, reward so far) -> (reward, state)."""
        self._open(routine, point, ", earned")
        self._path(routine, point, 1, "earned", frozenset())
        return self._finish()

    def resumption(self, routine: ir.Routine, point: int, here: ir.Draw | ir.Choose) -> Step:
        """(state at the roll or choice, its outcome) -> (reward, state)."""
        self._open(routine, point, ", outcome")
        self._write(1, here.line, f"{self._name(here.name)} = outcome")
        self._path(routine, here.next, 1, "0", frozenset())
        return self._finish()

    def _open(self, routine: ir.Routine, point: int, more: str) -> None:
        self._write(0, 0, f"def step(state{more}):")
        self._write(1, 0, f"_, {self._variables(routine, point)} = state")

    def _variables(self, routine: ir.Routine, point: int) -> str:
        return "".join(f"{self._name(name)}, " for name in routine.live[point])

    def _path(
        self, routine: ir.Routine, point: int, depth: int, earned: str, seen: frozenset[int]
    ) -> None:
        while True:
            here = routine.code[point]
            waits = isinstance(here, ir.Draw | ir.Choose)
            if waits or point in seen or len(self._text) > _INLINED or depth > 40:
                self.quick &= waits
                self._write(
                    depth, 0, f"return {earned}, ({point}, {self._variables(routine, point)})"
                )
                return
            seen |= {point}
            match here:
                case ir.Assign(line, name, value):
                    code = self._code(value)
                    if not isinstance(value, Var | Const) and not is_integer(value, self.integers):
                        code = self._call(stored, code)
                    self._write(depth, line, f"{self._name(name)} = {code}")
                case ir.Earn(line, value):
                    self._write(depth, line, f"earned = {self._paid(earned, value)}")
                    earned = "earned"
                case ir.Branch(line, test):
                    self._write(depth, line, f"if {self._code(test)}:")
                    self._path(routine, here.next, depth + 1, earned, seen)
                case ir.Return(line, value):
                    is_game = isinstance(routine, ir.Program)
                    result = self._paid(earned, value) if is_game else self._code(value)
                    self._write(depth, line, f"return {result}, None")
                    return
                case ir.Fail(line, message):
                    self._write(depth, line, self._call(_fail, self._held(message)))
                    return
            point = ir.successors(here)[-1]

    def _paid(self, earned: str, value: Expr) -> str:
        code = self._code(value)
        if is_integer(value, self.integers):
            return f"{earned} + {code}"
        return self._call(
            OPERATIONS["+"], earned, self._call(number, code, self._held("the payoff"))
        )

    def _code(self, expr: Expr, fold: bool = True) -> str:
        match expr:
            case Const(value):
                return self._held(value)
            case Var(name) if name in self.constants:
                return self._held(self.constants[name])
            case Var(name):
                plain = self._name(name)
                return self._call(_assigned, plain) if name in self.unset else plain
        if fold and ir.free_names(expr) <= self.constants.keys():
            used = METER.used
            try:
                return self._held(stored(self.evaluator.evaluate(expr, self.constants)))
            except DiceproofError:
                fold = False  # The fault is the game's only if play comes here.
            finally:
                METER.used = used
        parts = [self._code(child, fold) for child in ir.children(expr)]
        match expr:
            case ir.Each(name):
                source = self._call(_visited, parts[0])
                loop = f"for {self._name(name)} in {source} if {parts[1]}"
                code = self._call(Row, f"[{parts[2]} {loop}]")
                names = [name for name in ir.nested_reads(expr) if name not in self.constants]
                if not names:
                    return code
                read = list(map(self._name, names))
                work = f"lambda {', '.join(read)}: {code}"
                return self._call(
                    self.evaluator.recall, self._held(self.evaluator.site(expr, names)), work, *read
                )
            case ir.Apply(name):
                return self._call(self.evaluator.call, self._held(name), *parts)
        return self._operation(expr, parts)

    def _operation(self, expr: Op, parts: list[str]) -> str:
        if expr.op == "if":
            return f"({parts[1]} if {parts[0]} else {parts[2]})"
        if expr.op == "not":
            return f"(not {parts[0]})"
        integers = all(is_integer(arg, self.integers) for arg in expr.args)
        text = any(isinstance(arg, Const) and isinstance(arg.value, str) for arg in expr.args)
        native = _ON_INTEGERS if integers else ("==", "!=") if text else ()
        if expr.op in _ON_ANYTHING or expr.op in native:
            return f"({parts[0]} {expr.op} {parts[1]})"
        return self._call(OPERATIONS[expr.op], *parts)

    def _listed(self, exprs: tuple[Expr, ...]) -> str:
        return "".join(f"{self._code(expr)}, " for expr in exprs)

    def _call(self, function: Step, *args: str) -> str:
        self.quick &= function in _CONSTANT_TIME
        return f"{self._held(function)}({', '.join(args)})"

    def _held(self, value: Value) -> str:
        name = f"k{len(self._namespace)}"
        self._namespace[name] = value
        return name

    def _name(self, name: str) -> str:
        return self._names.setdefault(name, f"v{len(self._names)}")

    def _write(self, depth: int, line: int, text: str) -> None:
        self._text.append(" " * depth + text)
        self._lines.append(line)

    def _finish(self) -> Step:
        try:
            code = compile("\n".join(self._text), _GENERATED, "exec")
        except (SyntaxError, MemoryError):
            raise exceeded("nesting", "an expression is nested too deeply") from None
        exec(code, self._namespace)
        step: Step = self._namespace["step"]
        return step
