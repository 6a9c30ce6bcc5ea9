"""Play on from a roll with the faces left open, until the game is done with its lists of dice.

Where a test depends on the dice both ways are taken, and paths that meet again are joined.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import comb, inf, prod
from typing import NamedTuple

from symbolic.core import ir
from symbolic.core.budget import spend
from symbolic.core.dice import Die, Outcomes, pool_size
from symbolic.core.errors import Declined
from symbolic.core.exact import Exact
from symbolic.core.interpreter import Domain, Scope, plainly
from symbolic.core.ir import Value
from symbolic.core.limits import METER
from symbolic.core.moves import LAWS, State, rolled
from symbolic.methods.faces.operations import Operations, Some, entries, is_known, leaves, listed
from symbolic.methods.faces.readings import (
    Reading,
    Readings,
    Substitution,
    is_truth,
    parts_of,
    pools_of,
    range_of,
)
from symbolic.methods.faces.sweep import law_of
from symbolic.model.machine import Machine

MOST_DICE = 400
MOST_FACES = 2000
MOST_CALLS = 8
MOST_OPEN_ROUNDS = 40
"""The rounds of a loop whose end depends on the dice."""
_STEP_WORK = 30


class Path(NamedTuple):
    """It is taken when `guard` is 1."""

    guard: Value
    scope: Scope
    earned: Value = 0


class Throw(NamedTuple):
    reward: Value
    state: Value
    fault: Value
    width: float
    """About how many states or outcomes the game has here, as it is written."""


@dataclass(frozen=True)
class OpenFaces(Domain):
    """`faults` gathers the truths that say that the game fails."""

    operations: Operations
    faults: list[Value]
    guard: Value = 1
    depth: int = 0

    def operate(self, op: str, args: Sequence[Value]) -> Value:
        found, new = self.operations(op, args), self.operations.readings
        self.faults.extend(new.all([self.guard, risk]) for risk in self.operations.risks)
        self.operations.risks.clear()
        return found

    def given(self, truth: Value) -> OpenFaces:
        return replace(self, guard=self.operations.readings.all([self.guard, truth]))

    def evaluate(self, expr: ir.Expr, scope: Scope) -> Value:
        if not (isinstance(expr, ir.Op) and expr.op in ("if", "and", "or")):
            return super().evaluate(expr, scope)
        first, new = self.evaluate(expr.args[0], scope), self.operations.readings
        test = self.operations.truth(first)
        if expr.op == "if":
            sides = expr.args[1:]
        else:
            rest = ir.Op(expr.op, expr.args[1:]) if expr.args[2:] else expr.args[1]
            sides = (rest, ir.Const(first))[:: 1 if expr.op == "and" else -1]
        if type(test) is not Reading:
            return self.evaluate(sides[not test], scope)
        then = self.given(test).evaluate(sides[0], scope)
        otherwise = self.given(new.negation(test)).evaluate(sides[1], scope)
        if expr.op != "if" and is_truth(then) and is_truth(otherwise):
            return (new.all if expr.op == "and" else new.any)([then, otherwise])
        return self.operations.either(test, then, otherwise)

    def each(self, expr: ir.Each, source: Value, scope: Scope) -> Value:
        found, new = [], self.operations.readings
        for there, member in entries(source):
            spend("arithmetic", _STEP_WORK)
            inner = {**scope, expr.name: member}
            passes = self.operations.truth(self.given(there).evaluate(expr.test, inner))
            if (kept := new.all([there, passes])) != 0:
                found.append((kept, self.given(kept).evaluate(expr.item, inner)))
        return listed(found)

    def call(self, name: str, args: Sequence[Value]) -> Value:
        if all(map(is_known, args)):
            return Exact(self.program).call(name, args)
        if self.depth == MOST_CALLS:
            raise Declined("the dice decide how deep the calls go")
        helper = self.program.helpers[name]
        run = Run(helper, replace(self, depth=self.depth + 1))
        run.finish(0, Path(1, dict(zip(helper.parameters, args, strict=True))))
        return run.joined([(path.guard, value) for path, value in run.ends])


class Run:
    """Takes the waiting path that is earliest in the code, so that it can catch up with others."""

    def __init__(self, routine: ir.Routine, domain: OpenFaces) -> None:
        self.routine, self.domain = routine, domain
        self.operations, self.readings = domain.operations, domain.operations.readings
        self.ends: list[tuple[Path, Value]] = []
        self.waiting: dict[tuple[int, bool, int], Path] = {}
        self.forks = 0
        self.last = {
            target: point
            for point, here in enumerate(routine.code)
            for target in ir.successors(here)
            if target <= point
        }
        """The last point of each loop. A path that goes round again waits there."""

    def finish(self, point: int, path: Path) -> None:
        self.send(-1, point, path)
        while self.waiting:
            key = min(self.waiting)
            spend("arithmetic", _STEP_WORK)
            self.step(key[2], self.waiting.pop(key))

    def send(self, source: int, target: int, path: Path) -> None:
        if path.guard == 0:
            return
        key = (self.last[target], True, target) if target <= source else (target, False, target)
        if other := self.waiting.get(key):
            either, names = self.operations.either, self.routine.live[target]
            scope = {n: either(path.guard, path.scope[n], other.scope[n]) for n in names}
            guard = self.union(path.guard, other.guard)
            path = Path(
                guard, {**path.scope, **scope}, either(path.guard, path.earned, other.earned)
            )
        self.waiting[key] = path

    def union(self, first: Value, second: Value) -> Value:
        """Two guards never hold together. If they came from one test, it is dropped."""
        new = self.readings
        a, b = (
            {*g.args} if type(g) is Reading and g.kind == "min" else {g} for g in (first, second)
        )
        if new.negation(new.all(a - b)) == new.all(b - a):
            return new.all(a & b)
        return new.any([first, second])

    def joined(self, cases: Sequence[tuple[Value, Value]]) -> Value:
        if not cases:
            raise Declined("the game fails")
        found = cases[-1][1]
        for guard, value in reversed(cases[:-1]):
            found = self.operations.either(guard, value, found)
        return found

    def step(self, point: int, path: Path) -> None:
        here, new = self.routine.code[point], self.readings
        domain = self.domain.given(path.guard)
        match here:
            case ir.Assign(_, name, value, after):
                scope = {**path.scope, name: domain.evaluate(value, path.scope)}
                self.send(point, after, path._replace(scope=scope))
            case ir.Earn(_, value, after):
                earned = domain.operate("+", (path.earned, domain.evaluate(value, path.scope)))
                self.send(point, after, path._replace(earned=earned))
            case ir.Branch(_, test, then, otherwise):
                holds = self.operations.truth(domain.evaluate(test, path.scope))
                if type(holds) is Reading and self.leaves_a_loop(point, then, otherwise):
                    self.forks += 1
                    if self.forks > MOST_OPEN_ROUNDS:
                        raise Declined("the dice decide how long a loop runs")
                for after, truth in ((then, holds), (otherwise, new.negation(holds))):
                    self.send(point, after, path._replace(guard=new.all([path.guard, truth])))
            case ir.Return(_, value):
                self.ends.append((path, domain.evaluate(value, path.scope)))
            case _:
                domain.faults.append(path.guard)

    def leaves_a_loop(self, point: int, *targets: int) -> bool:
        return any(head <= point <= last < max(targets) for head, last in self.last.items())


class Throwing(Run):
    """A run of the game itself. It stops at a choice, and at a roll when no list gathers dice."""

    def __init__(self, machine: Machine, readings: Readings) -> None:
        super().__init__(machine.program, OpenFaces(machine.program, Operations(readings), []))
        self.machine, self.dice, self.width = machine, 0, 1.0
        self.stops: list[tuple[Path, State]] = []
        self.filled = {
            here.name
            for here in machine.program.code
            if isinstance(here, ir.Assign) and getattr(here.value, "op", None) == ".append"
        }
        self.widths: dict[Value, float] = {}

    def throw(self, state: State) -> Throw:
        METER.used = 0
        self.finish(state[0], Path(1, self.machine.values | self.machine.variables(state)))
        rewards = [(path.guard, path.earned) for path, _ in self.stops]
        for path, value in self.ends:
            paid = self.domain.given(path.guard).operate("+", (path.earned, value))
            rewards.append((path.guard, paid))
        states: list[tuple[Value, Value]] = [(path.guard, state) for path, state in self.stops]
        states += [(path.guard, None) for path, _ in self.ends]
        fault = self.readings.any(self.domain.faults)
        return Throw(
            self.joined(rewards), self.operations.whole(self.joined(states)), fault, self.width
        )

    def step(self, point: int, path: Path) -> None:
        here = self.routine.code[point]
        if not self.waiting and not self.stops and not self.ends and path.guard == 1:
            path = self.summarised(point, path)
        if not isinstance(here, ir.Draw | ir.Choose):
            return super().step(point, path)
        held = [path.scope[name] for name in self.routine.live[point]]
        has_lists = any(isinstance(x, tuple | Some) and not is_known(x) for x in held)
        if isinstance(here, ir.Draw):
            domain = self.domain.given(path.guard)
            args = tuple(domain.evaluate(arg, path.scope) for arg in here.args)
            is_endless = any(_is_endless(x) for x in held)
            is_filling = not self.filled.isdisjoint(self.routine.live[point])
            if is_known(args) and (has_lists or is_filling or is_endless or not self.dice):
                return self.draw(point, here, path, args)
        if has_lists or any(map(_is_endless, held)):
            raise Declined("the dice are still needed at a choice, or for the size of a roll")
        self.stops.append((path, (point, *held)))

    def draw(self, point: int, here: ir.Draw, path: Path, args: tuple[Value, ...]) -> None:
        if here.kind == "flip":
            size, outcomes = 1, plainly(LAWS["flip"], *args)[1]
        else:
            size = plainly(pool_size, args[0]) if here.kind == "pool" else 1
            die = plainly(rolled, args[-1])
            outcomes = die.outcomes() if not die.faces[MOST_FACES:] else ()
        self.dice += max(size, 1)
        if self.dice > MOST_DICE or not outcomes or not all(range_of(x) for x, _ in outcomes):
            raise Declined("the dice are too many or too large, or do not show numbers")
        held = {r for name in self.routine.live[point] for r in leaves(path.scope[name])}
        here_wide = comb(size + len(outcomes) - 1, size) if here.kind == "pool" else 1
        before = prod(self.widths.get(pool, len(pool.outcomes)) for pool in pools_of(*held))
        self.width = max(self.width, min(before * here_wide, 10**18))
        if here.kind == "roll" and self.explode(point, here, path, outcomes):
            return
        dice = self.readings.pool(size, outcomes)
        self.widths.update(dict.fromkeys(pools_of(*dice) if size > 1 else (), here_wide))
        value = tuple(dice) if here.kind == "pool" else dice[0]
        self.send(point, here.next, path._replace(scope={**path.scope, here.name: value}))

    def explode(self, point: int, here: ir.Draw, path: Path, outcomes: Outcomes) -> bool:
        """Take as one die a loop that adds faces to a variable, for as long as they are the top."""
        faces = [face for face, _ in outcomes]
        loops = [
            (last - head, head, last) for head, last in self.last.items() if head <= point <= last
        ]
        if not loops or len(faces) < 2 or not all(type(x) is int and x > 0 for x in faces):
            return False
        _, head, last = min(loops)
        added = {x.name for x in self.routine.code[head : last + 1] if isinstance(x, ir.Assign)}
        for name in sorted(added.intersection(self.routine.live[point])):
            if range_of(path.scope[name]) and (
                found := self.way_out(point, head, last, path, name, faces)
            ):
                source, target, scope = found
                (die,) = self.readings.pool(1, outcomes, faces[-1])
                total = self.readings.sum([(path.scope[name], 1), (die, 1)])
                self.send(source, target, path._replace(scope={**scope, name: total}))
                return True
        return False

    def way_out(
        self, point: int, head: int, last: int, path: Path, name: str, faces: Sequence[int]
    ) -> tuple[int, int, Scope] | None:
        """Where and how the loop is left, if each face does just what an exploding die's would."""
        here, found = self.routine.code[point], []
        assert isinstance(here, ir.Draw)
        anything = self.readings.unknown(name, (-inf, inf, False))
        for face in faces:
            run = Run(self.routine, replace(self.domain, faults=[]))
            source, at = point, here.next
            now = Path(1, {**path.scope, name: anything, here.name: face})
            for _ in range(2 * (last - head + 1)):
                if not head <= at <= last or not isinstance(
                    self.routine.code[at], ir.Assign | ir.Branch
                ):
                    break
                run.step(at, now)
                if len(run.waiting) != 1 or any(fault != 0 for fault in run.domain.faults):
                    return None
                source, ((_, _, at), now) = at, run.waiting.popitem()
            scope = {**now.scope, name: path.scope[name]}
            kept = [scope[each] for each in self.routine.live[at]]
            if now.scope[name] != self.readings.plus(anything, face) or anything in parts_of(
                *leaves(tuple(kept))
            ):
                return None
            found.append((at, kept, source, scope))
        *others, top = found
        if top[:2] != (point, [path.scope[each] for each in self.routine.live[point]]):
            return None
        is_one_way = all(each[:2] == others[0][:2] for each in others)
        target, _, source, scope = others[0]
        return (source, target, scope) if is_one_way and not head <= target <= last else None

    def summarised(self, point: int, path: Path) -> Path:
        """A number in a list, made from several dice that nothing else reads, is a die itself."""
        names = self.routine.live[point]
        held = [*leaves((path.earned, *self.domain.faults, *(path.scope[name] for name in names)))]
        seen = shared = 0
        for reading in held:
            shared |= seen & reading.pools
            seen |= reading.pools
        scope = dict(path.scope)
        for name in names:
            if isinstance(row := scope[name], tuple) and not is_known(row):
                scope[name] = type(row)(
                    self.as_die(x) if type(x) is Reading and not x.pools & shared else x
                    for x in row
                )
        return path._replace(scope=scope)

    def as_die(self, value: Reading) -> Value:
        if value.kind == "die" or value.range is None:
            return value
        pools = pools_of(value)
        if sum(pool.size for pool in pools) == 1:
            return value
        if not any(pool.period for pool in pools):
            return self.readings.pool(1, Die.weighted(law_of(self.readings, value)).outcomes())[0]
        return self.as_exploding_die(value) or value

    def as_exploding_die(self, value: Reading) -> Value:
        """A first roll, and an exploding die that is added to it if it shows the top face."""
        dice = sorted((x for x in parts_of(value) if x.kind == "die"), key=lambda die: die.number)
        pools = [die.detail[0] for die in dice]
        if len(dice) != 2 or pools[0].period or pools[0].size + pools[1].size != 2:
            return None
        outcomes, top = pools[1].outcomes, pools[1].period
        sums = (self.readings.sum([(dice[1], face == top)], face) for face, _ in outcomes)
        shown = (Substitution(self.readings, {dice[0]: face})(value) for face, _ in outcomes)
        if pools[0].outcomes == outcomes and list(sums) == list(shown):
            return self.readings.pool(1, outcomes, top)[0]
        return None


def _is_endless(value: Value) -> bool:
    return any(pool.period for pool in pools_of(*leaves(value)))
