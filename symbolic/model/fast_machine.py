"""A machine that finds the edges of a roll without following every outcome at every state.

A shortcut gives what `Machine.expand` would, or None to leave the state to it. The kernel never
uses one, so a proof does not rest on them.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from math import ceil, floor, gcd, lcm

from symbolic.core import ir
from symbolic.core.ir import Expr, Op, Value, Var
from symbolic.core.limits import METER
from symbolic.core.numbers import Number
from symbolic.core.operations import add
from symbolic.core.values import length, number
from symbolic.frontend.builder import KEPT, NOTHING, retarget
from symbolic.frontend.liveness import written
from symbolic.model.codegen import FAULTS, Runner, Step, explained
from symbolic.model.machine import Chance, Choice, Edge, Machine, State, rolled

COMPARISONS = frozenset({"<", "<=", ">", ">=", "==", "!="})
FEW_FACES = 24
PATIENCE = 500
"""How many more times a stretch may be traced than replayed."""
MOST_PATHS = 5000

Shortcut = Callable[[State], Chance | None]
Move = tuple[Number, State, tuple[tuple[int, int, Number], ...], int]
"""A reward, the state reached, its counters (place, place at the start, change), and a weight."""


class QuickMachine(Machine):
    """With `fused`, rolls that follow each other may be one step, so some states are left out."""

    def __init__(
        self, program: ir.Program, values: Mapping[str, Value], fused: bool = False
    ) -> None:
        super().__init__(program, values)
        self.fused = fused
        self.faces_passed = 0
        """The faces that were dealt with in runs, and that a proof would have to follow."""

    def can_fuse(self) -> bool:
        starts = (p for p, here in enumerate(self.program.code) if isinstance(here, ir.Draw))
        blocks = (Hyperblock(self.program, p, self._runner.integers, fused=True) for p in starts)
        return any(block.counters and block.draws > 1 for block in blocks)

    def _compile(self, point: int) -> tuple[Callable[[State], Chance | Choice], Step]:
        plain, resume = super()._compile(point)
        if shortcut := self._shortcut(point, resume):

            def expand(state: State) -> Chance | Choice:
                try:
                    found = shortcut(state)
                except FAULTS as error:  # If the fault is the game's, the plain way meets it too.
                    explained(error)
                    found = None
                return found or plain(state)

            self._steps[point] = (expand, resume)
        return self._steps[point]

    def _shortcut(self, point: int, resume: Step) -> Shortcut | None:
        here = self.program.code[point]
        if not isinstance(here, ir.Draw):
            return None
        block = Hyperblock(self.program, point, self._runner.integers, self.fused)
        if block.counters and (here.kind == "pool" or block.draws > 1):
            return ReplayedBlock(self, self._runner, block).expand
        match here:
            case ir.Draw(kind="flip", args=[Op("/", odds)]):
                return _by_odds(self._read(point, odds), resume)
        if here.kind == "roll" and (cuts := _cuts(self.program, here)) is not None:
            return self._by_runs(self._read(point, (*here.args, *cuts)), resume)
        return None

    def _read(self, point: int, exprs: tuple[Expr, ...]) -> Step:
        return self._runner.writer().reader(self.program, point, exprs)

    def _by_runs(self, read: Step, resume: Step) -> Shortcut:
        """Faces that lie between the same two cuts compare alike, so one stands for them all."""

        def expand(state: State) -> Chance | None:
            die, *cuts = read(state)
            faces = rolled(die).faces
            if not isinstance(faces, range) or length(faces) <= FEW_FACES:
                return None
            ends = {end for cut in map(number, cuts) for end in (ceil(cut), floor(cut) + 1)}
            ends = {faces.start, faces.stop, *(end for end in ends if end in faces)}
            weights: dict[Edge, int] = {}
            for face, stop in pairwise(sorted(ends)):
                edge = resume(state, face)
                weights[edge] = weights.get(edge, 0) + stop - face
            self.faces_passed += length(faces)
            return Chance(length(faces), weights)

        return expand


def _by_odds(read: Step, resume: Step) -> Shortcut:
    """A flip of one whole number in another needs no fraction."""

    def expand(state: State) -> Chance | None:
        heads, total = read(state)
        if not (isinstance(heads, int) and isinstance(total, int) and 0 < heads < total):
            return None
        common = gcd(heads, total)
        heads, total = heads // common, total // common
        weights = {resume(state, False): total - heads}
        edge = resume(state, True)
        weights[edge] = weights.get(edge, 0) + heads
        return Chance(total, weights)

    return expand


def _cuts(program: ir.Program, draw: ir.Draw) -> list[Expr] | None:
    """What a face is compared with, if that is known before the roll and is all it is used for."""
    cuts: list[Expr] = []
    pending = [(draw.next, frozenset([draw.name]))]
    seen = set(pending)
    for point, changed in pending:
        if draw.name not in program.live[point]:
            continue
        here = program.code[point]
        found = [cut for expr in ir.operands(here) for cut in _compared(expr, draw.name)]
        if isinstance(here, ir.Draw | ir.Choose) or changed & ir.free_names(*found):
            return None
        if written(here) == draw.name or len(seen) > MOST_PATHS:
            return None
        cuts += found
        changed |= {written(here) or draw.name}
        onward = {(after, changed) for after in ir.successors(here)} - seen
        seen |= onward
        pending += onward
    return list(dict.fromkeys(cuts))


def _compared(expr: Expr, name: str) -> Iterator[Expr]:
    """What `name` is compared with. Any other use gives an expression that holds `name`."""
    if isinstance(expr, Op) and expr.op in COMPARISONS and Var(name) in expr.args:
        yield expr.args[1 - expr.args.index(Var(name))]
    elif isinstance(expr, Op | ir.Apply):
        for arg in expr.args:
            yield from _compared(arg, name)
    elif name in ir.free_names(expr):
        yield expr


class Hyperblock:
    """The instructions from a roll onwards that only add to some variables, the counters.

    The size of a die or a pool may depend on a counter that has not changed yet. Such operands are
    the `probes`.
    """

    def __init__(self, program: ir.Program, start: int, integers: set[str], fused: bool) -> None:
        self.code, self.start, self.fused = program.code, start, fused
        self.counters: set[str] = set()
        widest = [self.code[point] for point in self.reached()]
        numbers = integers | {written(here) for here in self.code if addend(here)}
        self.counters = {n for n in program.live[start] if n in numbers and _counts(n, widest)}
        self.points = self.reached()
        draws = [here for point in self.points if isinstance(here := self.code[point], ir.Draw)]
        self.draws = len(draws)
        self.probes = tuple(arg for here in draws for arg in here.args if self.reads_counter(arg))

    def reached(self) -> list[int]:
        points = [self.start]
        for point in points:
            onward = set(ir.successors(self.code[point])) - set(points)
            points += [after for after in sorted(onward) if after > self.start and self.fits(after)]
        return points

    def reads_counter(self, *exprs: Expr) -> bool:
        return bool(self.counters & ir.free_names(*exprs))

    def fits(self, point: int) -> bool:
        here = self.code[point]
        if isinstance(here, ir.Draw):
            changed = set(map(written, self.code[self.start : point]))
            probed = ir.free_names(*filter(self.reads_counter, here.args))
            return self.fused and not changed & probed and not self.is_jumped_back_over(point)
        if isinstance(here, ir.Assign) and here.name in self.counters:
            return not self.reads_counter(addend(here) or Var(here.name))
        is_plain = isinstance(here, ir.Assign | ir.Earn | ir.Branch)
        return is_plain and not self.reads_counter(*ir.operands(here))

    def is_jumped_back_over(self, point: int) -> bool:
        targets = (after for here in self.code[point:] for after in ir.successors(here))
        return any(self.start < after <= point for after in targets)

    def fenced(self, program: ir.Program) -> ir.Program:
        """The program in which leaving the block for point p stops at p + len(code)."""
        size, inside = len(self.code), set(self.points) - {self.start}
        code = list(self.code)
        for point in self.points:
            code[point] = retarget(code[point], lambda after: after + size * (after not in inside))
        stops = [ir.Choose(here.line, KEPT, NOTHING, NOTHING, 0) for here in code]
        return replace(program, code=(*code, *stops), live=program.live * 2)


def addend(here: ir.Instruction) -> Expr | None:
    """What an instruction adds to its variable or takes from it, if that is all it does."""
    match here:
        case ir.Assign(_, name, Op("+" | "-", (Var(same), amount))) if same == name:
            return amount
    return None


def _counts(name: str, code: list[ir.Instruction]) -> bool:
    """Whether this code adds to a variable and changes it in no other way, or else ignores it."""
    if changes := [here for here in code if written(here) == name]:
        return all(map(addend, changes))
    steps = (here for here in code if not isinstance(here, ir.Draw))
    return all(name not in ir.free_names(*ir.operands(here)) for here in steps)


class ReplayedBlock:
    """Plays a block once, and replays it for the states that differ only in their counters."""

    def __init__(self, machine: Machine, runner: Runner, block: Hyperblock) -> None:
        self.program, self.settle = machine.program, runner.settle
        self.fenced = Machine(block.fenced(machine.program), machine.values)
        names = machine.program.live[block.start]
        self.places = {name: i for i, name in enumerate(names, 1) if name in block.counters}
        others = (Var(name) for name in names if name not in block.counters)
        self.key = runner.writer().reader(machine.program, block.start, (*others, *block.probes))
        self.known: dict[Value, tuple[int, list[Move]]] = {}
        self.patience = PATIENCE

    def expand(self, state: State) -> Chance | None:
        if not self.patience:
            return None
        key = self.key(state)
        if key in self.known:
            self.patience += 1
        else:
            patience, self.patience = self.patience, 0  # A trace that fails is the last.
            if (traced := self.trace(state)) is None:
                return None
            self.known[key], self.patience = traced, patience - 1
        total, moves = self.known[key]
        weights: dict[Edge, int] = {}
        for reward, reached, counters, weight in moves:
            after = list(reached)
            for place, origin, change in counters:
                after[place] = add(state[origin], change)
            METER.used = 0
            edge = self.settle(reward, tuple(after))
            weights[edge] = weights.get(edge, 0) + weight
        return Chance(total, weights)

    def trace(self, state: State) -> tuple[int, list[Move]] | None:
        """None if the later rolls spread the outcomes out, rather than gather them."""
        size, widest = len(self.program.code), 0
        paths: dict[Edge, Fraction] = {(0, state): Fraction(1)}
        while (point := min(at[0] for _, at in paths if at)) < size:
            for earned, at in [(earned, at) for earned, at in paths if at and at[0] == point]:
                step, chance = self.fenced.expand(at), paths.pop((earned, at))
                assert isinstance(step, Chance), "a block has no choices"
                for (reward, after), weight in step.weights.items():
                    edge = (earned + reward, after)
                    paths[edge] = paths.get(edge, 0) + chance * Fraction(weight, step.total)
                widest = max(widest, len(step.weights))
                if len(paths) > MOST_PATHS:
                    return None
        if len(paths) > 2 * widest:
            return None
        total = lcm(*(chance.denominator for chance in paths.values()))
        ends = ((reward, at, int(chance * total)) for (reward, at), chance in paths.items() if at)
        return total, [self.move(state, *end) for end in ends]

    def move(self, start: State, reward: Number, stop: State, weight: int) -> Move:
        point = stop[0] - len(self.program.code)
        counters = tuple(
            (place, origin, number(stop[place]) - number(start[origin]))
            for place, name in enumerate(self.program.live[point], 1)
            if (origin := self.places.get(name))
        )
        return reward, (point, *stop[1:]), counters, weight
