"""A loop of many rounds that hand nothing on to each other, and only earn.

The mean and the variance then grow by the same amount with each round, so they follow from the
games with no round and with one.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from symbolic.algebra.bounds import Amount
from symbolic.core import ir
from symbolic.core.errors import Declined
from symbolic.core.moves import State
from symbolic.engine.planner import Problem
from symbolic.engine.solved import Solved, Strategy, ValueOnly
from symbolic.frontend.builder import KEPT
from symbolic.frontend.liveness import written
from symbolic.methods.finite.table import between, ends
from symbolic.model.control import reached
from symbolic.model.machine import Machine


class CountedLoop(NamedTuple):
    test: int
    counter: str
    first: int
    number: int


def independent_rounds(problem: Problem) -> CountedLoop:
    program = problem.program
    for head in sorted(ir.loop_heads(program)):
        if found := _counted(program, head):
            test, counter, limits = found
            first, last = (Machine(program, problem.values).evaluate(each, {}) for each in limits)
            if type(first) is int and type(last) is int and last > first:
                return CountedLoop(test, counter, first, last - first)
    raise Declined("it is not one loop of rounds that are independent of each other")


def _counted(program: ir.Program, head: int) -> tuple[int, str, tuple[ir.Expr, ir.Expr]] | None:
    """The test, the counter and the ends of a loop that is run once, and keeps only its counter."""
    code, test = program.code, head
    while isinstance(here := code[test], ir.Assign) and here.name == KEPT and here.next > test:
        test = here.next
    match here:
        case ir.Branch(_, ir.Op("<", (ir.Var(name), stop)), inside, done):
            body, after, before = ({*reached(code, start, head)} for start in (inside, done, 0))
        case _:
            return None
    step = ir.Op("+", (ir.Var(name), ir.Const(1)))
    settings = {point for point, each in enumerate(code) if written(each) == name}
    steps = {point for point in settings if ir.operands(code[point]) == (step,)}
    starts = [ir.operands(code[point])[0] for point in settings & before]
    others = [code[point] for point in (body | after) - steps]
    is_plain = (
        program.live[head] == (name,)
        and len(starts) == 1
        and ir.free_names(stop, *starts) <= ir.constant_parameters(program)
        and all(isinstance(code[point], ir.Assign | ir.Earn) for point in before)
        and all(ir.successors(code[point]) == (head,) for point in steps)
        and not body & after
        and not any(isinstance(code[point], ir.Return) for point in body)
        and not any(written(each) == name or head in ir.successors(each) for each in others)
        and not any(name in ir.free_names(*ir.operands(each)) for each in others)
    )
    return (test, name, (starts[0], stop)) if is_plain else None


class RoundsSolved(ValueOnly):
    """`solve` takes a shorter game. The law is left to the `listed` game, and to its limits."""

    rule = None

    def __init__(
        self,
        problem: Problem,
        rounds: CountedLoop,
        solve: Callable[[Problem], Solved],
        listed: Callable[[], Solved],
    ) -> None:
        super().__init__(listed)
        self.problem, self.rounds = problem, rounds
        self.none, self.one = (solve(self._shortened(count)) for count in (0, 1))
        self.value = self._whole(self.none.value, self.one.value)
        self.is_small = self.none.is_small and self.one.is_small
        self.method = f"{rounds.number:,} independent rounds, from one. {self.one.method}"

    def _shortened(self, count: int) -> Problem:
        program, (test, counter, first, total) = self.problem.program, self.rounds
        code = list(program.code)
        branch = code[test]
        assert isinstance(branch, ir.Branch)
        code[test] = replace(branch, test=ir.Op("<", (ir.Var(counter), ir.Const(first + count))))
        digits = self.problem.digits and self.problem.digits + len(str(total))
        return replace(
            self.problem,
            program=replace(program, code=tuple(code)),
            digits=digits,
            may_derive=False,
        )

    def _whole(self, none: Amount, one: Amount) -> Amount:
        count, (least, most), (low, high) = self.rounds.number, ends(none), ends(one)
        return between(count * low - (count - 1) * most, count * high - (count - 1) * least)

    def strategy(self) -> Strategy | None:
        return self.one.strategy()

    @cached_property
    def _places(self) -> dict[int, int]:
        live = enumerate(self.problem.program.live)
        return {
            point: names.index(self.rounds.counter) + 1
            for point, names in live
            if self.rounds.counter in names
        }

    def best(self, state: State) -> tuple[ir.Value, ...]:
        place = self._places.get(state[0])
        return self.one.best(
            state if place is None else (*state[:place], self.rounds.first, *state[place + 1 :])
        )

    def variance(self) -> Amount:
        return self._whole(self.none.variance(), self.one.variance())
