"""Find the variables that have no bound, without exploring the whole game.

The search pushes one variable as far as it will go. When a round of play has moved it, the round
is tried again with the variable a million times farther out, and then at every distance at once.
This only picks the method: no answer depends on it being right.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from heapq import heappop, heappush
from itertools import count, islice
from math import comb

from symbolic.core import ir
from symbolic.core.budget import attempting, spend
from symbolic.core.dice import pool_size
from symbolic.core.errors import Declined, DiceproofError, LimitReached
from symbolic.core.ir import Value
from symbolic.core.operations import options
from symbolic.core.values import length
from symbolic.engine import allowances
from symbolic.methods.tail.tail_domain import Stepper
from symbolic.methods.tail.unknowns import Number
from symbolic.model.codegen import FAULTS, explained
from symbolic.model.machine import LAWS, Machine, State, rolled

ARITHMETIC = frozenset(["+", "-", "*", "/", "**", "<<", "sum", "prod", "Fraction"])
MOST_OUTCOMES = 7000
WORK_PER_STATE = 30
"""The cost of expanding a state, in outcomes followed."""
PATIENCE = 8000
"""The work without a new record after which a variable is taken to be bounded."""
MOST_WORK = 200_000
FAR = 720_720
"""A multiple of every number up to 16, so that going this many rounds keeps small remainders."""
FAR_RECORDS = 12
FINEST = 2**100
"""A variable that reaches such a denominator is taken to be halved without end."""
LONGEST_ROUND = 400
ROUNDS_TRIED = 2
SHORTEST_LEAP = 200
MOST_LEAPS = 3

Sides = frozenset[tuple[str, int]]
Moves = Callable[[State], tuple[int, dict[State | None, Value]]]


@dataclass(frozen=True)
class Visit:
    state: State
    outcome: Value = None
    """That of the parent's roll or choice."""
    parent: "Visit | None" = None


def unbounded_sides(machine: Machine) -> Sides:
    """The variables that play can move without end, each with 1 or -1 for the direction."""
    start, stepper = machine.start[1], Stepper(machine)
    if start is None:
        return frozenset()
    sides = ((name, sign) for name in accumulators(machine.program) for sign in (1, -1))
    moves = cache(partial(_moves, stepper))
    return frozenset(side for side in sides if Push(stepper, moves, *side).is_endless(start))


def accumulators(program: ir.Program) -> list[str]:
    """The variables that are computed from themselves, by a chain of assignments."""
    sources: dict[str, set[str]] = {}
    computed = set()
    for here in program.code:
        if isinstance(here, ir.Assign | ir.Draw | ir.Choose):
            sources.setdefault(here.name, set()).update(ir.free_names(*ir.operands(here)))
            parts = (part for expr in ir.operands(here) for part in ir.walk(expr))
            if any(map(_computes, parts)):
                computed.add(here.name)
    for middle in sources:
        for reads in sources.values():
            reads |= sources[middle] if middle in reads else set()
    return [name for name, reads in sources.items() if name in reads and reads & computed]


def _computes(expr: ir.Expr) -> bool:
    return isinstance(expr, ir.Apply) or (isinstance(expr, ir.Op) and expr.op in ARITHMETIC)


def _moves(stepper: Stepper, state: State) -> tuple[int, dict[State | None, Value]]:
    """How many outcomes were followed, and one for each successor."""
    try:
        outcomes = _outcomes(stepper.program.code[state[0]], stepper.arguments(state))
    except FAULTS as error:
        raise explained(error) from None
    return len(outcomes), {stepper.machine.follow(state, one)[1]: one for one in outcomes}


def _outcomes(here: ir.Instruction, arguments: list[Value]) -> Sequence[Value]:
    """Those of a roll or a choice. Of a large die or range, only a few from each end."""
    first = arguments[0]
    if not isinstance(here, ir.Draw):
        return _ends(first) if isinstance(first, range) else options(first)
    if here.kind == "roll":
        return _ends(rolled(first).faces)
    if here.kind == "pool" and _is_large(pool_size(first), length(rolled(arguments[1]).faces)):
        return []
    return [outcome for outcome, _ in LAWS[here.kind](*arguments)[1]]


class Push:
    """A best-first search for large values of one variable, or of its negative."""

    def __init__(self, stepper: Stepper, moves: Moves, name: str, sign: int) -> None:
        self.stepper, self.machine, self.moves = stepper, stepper.machine, moves
        self.name, self.sign = name, sign
        self.leaps_left = MOST_LEAPS

    def is_endless(self, start: State) -> bool:
        with suppress(DiceproofError):
            for number, visit in enumerate(self.records(start), 1):
                if number > 2 and number & (number - 1) == 0 and self.can_repeat(visit):
                    return True
        return False

    def height(self, state: State) -> Number | None:
        value = self.machine.variables(state).get(self.name)
        return self.sign * value if isinstance(value, Number) else None

    def records(self, start: State) -> Iterator[Visit]:
        """Visits at which the variable is higher than ever before."""
        order, seen = count(), {start}
        queue: list[tuple[bool, Number, int, Visit]] = [(True, 0, next(order), Visit(start))]
        record: Number | None = None
        work = work_at_record = 0
        while queue and work < min(MOST_WORK, work_at_record + PATIENCE):
            unset, depth, _, visit = heappop(queue)
            if not unset and (record is None or -depth > record):
                record, work_at_record = -depth, work
                yield visit
            followed, successors = self.moves(visit.state)
            work += WORK_PER_STATE + followed
            spend("arithmetic", WORK_PER_STATE + 2 * followed)
            for state, outcome in successors.items():
                if state is not None and state not in seen:
                    seen.add(state)
                    height = self.height(state)
                    rank = (unset, depth) if height is None else (False, -height)
                    heappush(queue, (*rank, next(order), Visit(state, outcome, visit)))

    def can_repeat(self, last: Visit) -> bool:
        """Whether a round that ends at this visit can be played again and again.

        If it can only until a distant test changes its answer, the search leaps to just before.
        """
        height = self.height(last.state)
        if height is not None and height.denominator > FINEST:
            return True
        for state, moved, outcomes in islice(self.rounds(last), ROUNDS_TRIED):
            goes_on = self.goes_on(_shifted(state, moved, FAR))
            if goes_on is False:
                continue
            change = self.first_change(state, moved, outcomes)
            if change == 0 or (change is None and goes_on):
                return True
            if change and change > SHORTEST_LEAP and self.leaps_left:
                self.leaps_left -= 1
                if self.is_endless(_shifted(state, moved, change - 2)):
                    return True
        return False

    def rounds(self, last: Visit) -> Iterator[tuple[State, dict[int, Number], list[Value]]]:
        """Stretches of play that raised the variable, those that moved fewest others first."""
        path, found = [last], []
        while (earlier := path[-1].parent) and len(path) < LONGEST_ROUND:
            path.append(earlier)
            moved = _difference(earlier.state, last.state)
            before, after = self.height(earlier.state), self.height(last.state)
            if moved and before is not None and after is not None and before < after:
                found.append((len(moved), len(path), moved))
        for _, size, moved in sorted(found, key=lambda entry: entry[:2]):
            yield path[size - 1].state, moved, [v.outcome for v in reversed(path[: size - 1])]

    def goes_on(self, far: State) -> bool | None:
        """Whether play can raise the variable from there. None if it costs too much to see."""
        try:
            with attempting(allowances.FAR_PLAY):
                return len(list(islice(self.records(far), FAR_RECORDS))) == FAR_RECORDS
        except (Declined, LimitReached):
            return None
        except DiceproofError:
            return False

    def first_change(
        self, state: State, moved: dict[int, Number], outcomes: list[Value]
    ) -> int | None:
        """After how many repeats a test in this round has changed its answer.

        0 if never, and None if the round cannot be played at every distance at once.
        """
        from symbolic.methods.tail.polynomials import VARIABLES
        from symbolic.methods.tail.tail_values import Far, Mark, Orthant, Widen

        rounds = Far(VARIABLES[0], Orthant((Mark(1, 0),), 0, 1))
        current: State | None = _shifted(state, moved, rounds)
        try:
            for outcome in outcomes:
                current = current and self.stepper.follow(current, outcome)[1]
        except Widen as need:
            return need.reach or None
        except DiceproofError:
            return None
        return 0


def _difference(early: State, late: State) -> dict[int, Number] | None:
    """How the numbers of a state have moved, if nothing else about it has changed."""
    if early[0] != late[0]:
        return None
    changed = [(i, a, b) for i, (a, b) in enumerate(zip(early, late, strict=True)) if a != b]
    if not all(_is_amount(a) and _is_amount(b) for _, a, b in changed):
        return None
    return {i: b - a for i, a, b in changed}


def _is_amount(value: Value) -> bool:
    return isinstance(value, Number) and not isinstance(value, bool)


def _shifted(state: State, moved: dict[int, Number], times: Value) -> State:
    return tuple(v + times * moved[i] if i in moved else v for i, v in enumerate(state))


def _ends(faces: Value) -> list[Value]:
    return list(faces) if length(faces) <= 200 else [*faces[:100], *faces[-100:]]


def _is_large(dice: int, faces: int) -> bool:
    return dice > 100 or faces > MOST_OUTCOMES or comb(dice + faces, dice) > MOST_OUTCOMES
