"""The transition system of a game, once its parameters have values."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from symbolic.core import ir
from symbolic.core.budget import spend
from symbolic.core.dice import Outcomes
from symbolic.core.errors import DiceproofError
from symbolic.core.ir import Value
from symbolic.core.limits import METER
from symbolic.core.moves import LAWS, Chance, Choice, Edge, Spellings, State, listing, rolled
from symbolic.core.operations import options
from symbolic.core.values import Unset, size, whole
from symbolic.model.codegen import FAULTS, Evaluator, Runner, Step, Writer, explained

__all__ = ["LAWS", "Chance", "Choice", "Edge", "Machine", "State", "rolled"]

_CHECK_EVERY = 128
_STATE_WORK = 8
"""The flat rate for a state. It covers `_FEW` moves."""
_FEW = 8
_SLOW_MOVE = 8
"""The work of a move that loops, calls or handles collections, beside its counted steps."""


_Expander = Callable[[State], Chance | Choice]
_record = tuple.__new__
"""Makes a Chance or a Choice three times as fast as calling the class."""


def _chances(
    law: Callable[..., tuple[int, Outcomes]], arguments: Step, resume: Step, rate: int
) -> _Expander:
    last: tuple[Value, ...] = (Unset(""),)
    total = 0
    outcomes: Outcomes = ()

    def expand(state: State) -> Chance:
        nonlocal last, total, outcomes
        given = arguments(state)
        if given[0] is not last[0] or given[-1] is not last[-1]:
            (total, outcomes), last = law(*given), given
        if (work := rate * len(outcomes)) > _FEW:
            spend("arithmetic", work)
        weights: dict[Edge, int] = {}
        for outcome, weight in outcomes:
            edge = resume(state, outcome)
            weights[edge] = weights.get(edge, 0) + weight
        return _record(Chance, (total, weights))

    return expand


def _choices(arguments: Step, resume: Step, rate: int) -> _Expander:
    last: Value = Unset("")
    distinct: tuple[Value, ...] = ()

    def expand(state: State) -> Choice:
        nonlocal last, distinct
        offered, opponent = arguments(state)
        if offered is not last:
            distinct, last = options(offered), offered
        if (work := rate * len(distinct)) > _FEW:
            spend("arithmetic", work)
        return _record(Choice, (bool(opponent), distinct, [resume(state, o) for o in distinct]))

    return expand


class Machine:
    """Gives the edges out of any state. Rolls that lead along the same edge are merged."""

    def __init__(
        self, program: ir.Program, values: Mapping[str, Value], like: "Machine | None" = None
    ) -> None:
        """It shares what has been worked out with a machine `like` it in helpers and values."""
        self.program = program
        self.values = {**program.defaults, **values}
        self._evaluator: Evaluator = like._evaluator if like else Evaluator(program.helpers)
        self._runner = Runner(self._evaluator, program, self.values)
        self._steps: dict[int, tuple[_Expander, Step]] = {}
        self._expanded = 0
        self._spellings = Spellings(program)
        self.makes_text = self._spellings.matter
        self.start = self.enter(0, [self.values[name] for name in program.live[0]])

    def expand(self, state: State) -> Chance | Choice:
        if self._spellings.matter:
            return self._spellings.expand(state, self._moves)
        return self._moves(state)

    def _moves(self, state: State) -> Chance | Choice:
        try:
            METER.used = 0
            self._expanded += 1
            if not self._expanded % _CHECK_EVERY:
                spend("arithmetic", _CHECK_EVERY * (_STATE_WORK + size(state)))
            return (self._steps.get(state[0]) or self._compile(state[0]))[0](state)
        except FAULTS as error:
            raise self._placed(error, state) from None

    def breadth_first(self) -> Iterator[tuple[State, Chance | Choice]]:
        """Every state that play can reach, with its edges, those nearest to the start first."""
        states = [self.start[1]] if self.start[1] else []
        seen = set(states)
        for state in states:
            yield state, (node := self.expand(state))
            for _, target in node.weights if isinstance(node, Chance) else node.edges:
                if target and target not in seen:
                    seen.add(target)
                    states.append(target)

    def follow(self, state: State, outcome: Value) -> Edge:
        """The edge of one outcome of the roll, or one option of the choice, at `state`."""
        try:
            edge: Edge = (self._steps.get(state[0]) or self._compile(state[0]))[1](state, outcome)
        except FAULTS as error:
            raise self._placed(error, state) from None
        return edge

    def enter(self, point: int, values: Sequence[Value]) -> Edge:
        """Run from any point, given the values of `program.live[point]`."""
        state = (point, *values)
        METER.used = 0
        try:
            for name, value in self.variables(state).items():
                if name in self._runner.integers:  # The generated code counts on it.
                    whole(value, f"`{name}`")
            return self._runner.settle(0, state)
        except FAULTS as error:
            raise self._placed(error, state) from None

    def evaluate(self, expr: ir.Expr, variables: Mapping[str, Value]) -> Value:
        """The value of an expression. `variables` hide parameters of the same name."""
        return self._evaluator.evaluate(expr, {**self.values, **variables})

    def function(self, expr: ir.Expr, names: tuple[str, ...]) -> Step:
        """The expression as a function of these variables. It raises Python's own `FAULTS`."""
        return Writer(self._evaluator, self._runner.constants).expression(expr, names)

    def variables(self, state: State) -> dict[str, Value]:
        return dict(zip(self.program.live[state[0]], state[1:], strict=True))

    def describe(self, state: State) -> str:
        """Such as `total = 12, last = 3`, or the line if the state has no variables."""
        return listing(self.variables(state)) or f"line {self.program.code[state[0]].line}"

    def _compile(self, point: int) -> tuple[_Expander, Step]:
        here, runner = self.program.code[point], self._runner
        if not isinstance(here, ir.Draw | ir.Choose):
            raise ValueError(f"point {point} is not a roll or a choice")
        writer = runner.writer()
        step = writer.resumption(self.program, point, here)

        def metered(state: State, outcome: Value) -> Edge:
            METER.used = 0
            return runner.settle(*step(state, outcome))

        def noted(state: State, outcome: Value) -> Edge:
            return self._spellings.met(plain(state, outcome))

        plain, rate = (step, 1) if writer.quick else (metered, _SLOW_MOVE)
        resume = noted if self._spellings.matter else plain
        arguments = runner.writer().arguments(self.program, point)
        if isinstance(here, ir.Draw):
            self._steps[point] = (_chances(LAWS[here.kind], arguments, resume, rate), resume)
        else:
            self._steps[point] = (_choices(arguments, resume, rate), resume)
        return self._steps[point]

    def _placed(self, error: Exception, state: State) -> DiceproofError:
        """The error, with its line and the state that reached it."""
        found = explained(error)
        found.file = self.program.file
        found.line = found.line or self.program.code[state[0]].line
        if known := listing(self._runner.constants | self.variables(state)):
            found.cause += f" (reached from {known})"
        return found
