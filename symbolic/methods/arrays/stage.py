"""A stage: the play from one turn to the next, built once for all the states that it starts from.

The variables at its start stay as expressions, and what is rolled and chosen within it is known.
So most of its nodes, and all their chances, are the same for every start. The rest are tests of
an expression, and exits to the next stage. A node is built when some start first comes to it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from symbolic.core import ir
from symbolic.core.errors import Declined
from symbolic.core.exact import Exact
from symbolic.core.interpreter import Place, Scope, Undecided, plainly, resume
from symbolic.core.ir import Const, Expr, Op, Value, Var
from symbolic.core.limits import METER
from symbolic.core.moves import LAWS
from symbolic.core.operations import options
from symbolic.core.rounds import End, Go, Round, Test
from symbolic.core.values import number, spelling
from symbolic.model.control import reached
from symbolic.model.machine import Machine

MOST_FORKS = 24
MOST_NODES = 30_000
SHORT_LOOP = 12


@dataclass(frozen=True)
class Open:
    """A value that depends on the start. `spelt` keeps True apart from 1."""

    expr: Expr
    spelt: Value = field(default=None, repr=False)


def _open(make: Any, values: Sequence[Value]) -> Open:
    exprs = [value.expr if type(value) is Open else Const(value) for value in values]
    return Open(make(*exprs), tuple(x.spelt if type(x) is Open else spelling(x) for x in values))


def expression(value: Value) -> Expr:
    return value.expr if type(value) is Open else Const(value)


class Earned(NamedTuple):
    """What a path has earned, and the open values that it has assigned, which might be faults."""

    amount: Value = 0
    assigned: tuple[Open, ...] = ()


@dataclass(frozen=True)
class _Partly(Exact):
    known: Mapping[Open, bool] = field(default_factory=dict)
    assigned: list[Open] = field(default_factory=list)

    def operate(self, op: str, args: Sequence[Value]) -> Value:
        if Open in map(type, args):
            return _open(lambda *exprs: Op(op, exprs), args)
        return super().operate(op, args)

    def call(self, name: str, args: Sequence[Value]) -> Value:
        if Open in map(type, args):
            return _open(lambda *exprs: ir.Apply(name, exprs), args)
        return super().call(name, args)

    def evaluate(self, expr: Expr, scope: Scope) -> Value:
        if isinstance(expr, ir.Each):
            names = sorted(ir.free_names(expr))
            if any(type(scope[name]) is Open for name in names):
                values = [scope[name] for name in names]
                return _open(
                    lambda *x: ir.substitute(expr, dict(zip(names, x, strict=True))), values
                )
        return super().evaluate(expr, scope)

    def truth(self, value: Value) -> bool:
        if type(value) is not Open:
            return bool(value)
        if value not in self.known:
            raise Undecided(value)
        return self.known[value]

    def knowing(self, test: Value, answer: bool) -> Self:
        if len(self.known) == MOST_FORKS:
            raise Declined("too much of a turn depends on the state at its start")
        return replace(self, known={**self.known, test: answer}, assigned=self.assigned[:])

    def keep(self, value: Value) -> Value:
        if type(value) is Open and not isinstance(value.expr, Var):
            self.assigned.append(value)
        return super().keep(value)

    def earn(self, earned: Value, reward: Value) -> Value:
        paid = reward if type(reward) is Open else plainly(number, reward, "the payoff")
        return self.operate("+", (earned, paid))

    def total(self, earned: Value) -> Value:
        return Earned(earned, tuple(self.assigned))


@dataclass(eq=False)
class Node:
    """`kind` is one of these, and `detail` what follows it:

    wait: its loops so far, its point and its values. When built it becomes one of the next two.
    roll: those, and the weights. choice: those, and whether it is the opponent's.
    test: the test. It leads to its first child if that holds, and else to its second.
    gain: an `Earned`. exit: a point and its values. barred: whether the opponent chooses.
    end and fault: nothing.
    """

    kind: str
    detail: Any = None
    children: tuple[Node, ...] = ()
    order: tuple[int, ...] = ()
    """A node comes before its children."""
    offered: Open | None = None
    """The options of a choice, if they depend on the start."""


def cuts_of(machine: Machine) -> frozenset[int]:
    """Stages start at the first roll or choice of each loop, unless it is a short inner one."""
    code, start = machine.program.code, machine.start[1]
    assert start is not None, "a game that is over has no stages"
    heads, cuts = sorted(ir.loop_heads(machine.program)), {start[0]}
    for head in heads:
        is_inner = any(outer in reached(code, head) for outer in heads if outer < head)
        if not (is_inner and _is_short(machine, head)):
            points = [head]
            for point in points:
                if isinstance(code[point], ir.Draw | ir.Choose):
                    cuts.add(point)
                else:
                    points += [after for after in ir.successors(code[point]) if after not in points]
    return frozenset(cuts)


def _is_short(machine: Machine, head: int) -> bool:
    match machine.program.code[head + 1]:
        case ir.Branch(test=Op("<", (Var(), Const(int(rounds))))):
            return rounds <= SHORT_LOOP
        case ir.Branch(test=Op("<", (Var(), Var(name)))):
            is_constant = name in ir.constant_parameters(machine.program)
            return is_constant and machine.values[name] in range(SHORT_LOOP + 1)
    return False


class Stage:
    def __init__(self, machine: Machine, point: int, cuts: frozenset[int]) -> None:
        self.machine, self.program, self.cuts = machine, machine.program, cuts
        self.nodes: dict[tuple[Any, ...], Node] = {}
        self.choices: dict[Node, dict[Value, Node]] = {}
        """For each choice with open options, where those that have been offered lead."""
        values = tuple(Open(Var(name)) for name in self.program.live[point])
        self.root = self.node("wait", (0, point, values), order=(0, point, 0))

    def node(self, kind: str, detail: Any = None, *children: Node, order: Any = None) -> Node:
        if (key := (kind, detail, spelling(detail), children)) not in self.nodes:
            if len(self.nodes) == MOST_NODES:
                raise Declined("a turn has too many states of its own")
            if order is None:
                *first, depth = min((child.order for child in children), default=(2**62, 0, 0))
                order = (*first, depth - 1)
            self.nodes[key] = Node(kind, detail, children, order)
        return self.nodes[key]

    def _place(self, point: int, values: Sequence[Value]) -> Place:
        METER.used = 0
        names = self.program.live[point]
        return Place(point, self.machine.values | dict(zip(names, values, strict=True)))

    def build(self, node: Node) -> None:
        loops, point, values = node.detail
        here, place = self.program.code[point], self._place(point, values)
        try:
            args = [_Partly(self.program).evaluate(arg, place.scope) for arg in ir.operands(here)]
        except Undecided:
            raise Declined("a roll or a choice depends on a test of the start of a turn") from None
        if type(args[-1]) is Open or (isinstance(here, ir.Draw) and type(args[0]) is Open):
            raise Declined("a chance, or who chooses, depends on the start of a turn")
        if isinstance(here, ir.Draw):
            outcomes, weights = zip(*plainly(LAWS[here.kind], *args)[1], strict=True)
            node.kind, node.children = "roll", tuple(self.after(node, x) for x in outcomes)
            node.detail = (loops, point, values, weights)
            return
        node.kind, node.detail = "choice", (loops, point, values, bool(args[1]))
        if type(args[0]) is Open:
            node.offered, self.choices[node] = args[0], {}
        else:
            node.children = tuple(self.after(node, x) for x in plainly(options, args[0]))

    def offer(self, node: Node, option: Value) -> None:
        """Add an option that some starts have. For the others it is barred."""
        if option not in self.choices[node]:
            has = _open(lambda *exprs: Op("in", exprs), (option, node.offered))
            barred = self.node("barred", node.detail[3])
            self.choices[node][option] = self.node("test", has, self.after(node, option), barred)
            node.children = tuple(self.choices[node].values())

    def after(self, node: Node, outcome: Value) -> Node:
        loops, point, values = node.detail[:3]
        here = self.program.code[point]
        assert isinstance(here, ir.Draw | ir.Choose)
        found = resume(here, self._place(point, values), outcome, _Partly(self.program))
        return self._of_round(found, loops, point)

    def _of_round(self, found: Round[Any], loops: int, source: int) -> Node:
        if isinstance(found, Test):
            sides = (self._of_round(side, loops, source) for side in (found.then, found.otherwise))
            return self.node("test", found.test, *sides)
        if isinstance(found, End):
            return self._gain(found.payoff, self.node("end"))
        if not isinstance(found, Go):
            return self.node("fault")
        if found.point in self.cuts:
            return self._gain(found.reward, self.node("exit", (found.point, found.values)))
        loops += found.point <= source
        wait = (loops, found.point, found.values)
        return self._gain(found.reward, self.node("wait", wait, order=(loops, found.point, 0)))

    def _gain(self, earned: Earned, child: Node) -> Node:
        return child if earned == Earned() else self.node("gain", earned, child)


def constant_gain(node: Node) -> Value:
    amount = node.detail.amount
    return 0 if type(amount) is Open else amount
