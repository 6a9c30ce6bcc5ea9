"""Find what a state must remember: drop what nothing reads, and turn tallies into rewards."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from symbolic.language import ir
from symbolic.language.builder import KEPT, retarget
from symbolic.language.ir import Const, Expr, Op, Var
from symbolic.language.values import Unset

Code = list[ir.Instruction]
ZERO = Const(0)


def written(instruction: ir.Instruction) -> str | None:
    return instruction.name if isinstance(instruction, ir.Assign | ir.Draw | ir.Choose) else None


def _is_dead(instruction: ir.Instruction, live: list[frozenset[str]]) -> bool:
    if not isinstance(instruction, ir.Assign) or instruction.name == KEPT:
        return False
    return instruction.name not in live[instruction.next]


def liveness(code: Code) -> list[frozenset[str]]:
    """The names whose values at each point can still affect the game."""
    reads = [ir.free_names(*ir.operands(instruction)) for instruction in code]
    live: list[frozenset[str]] = [frozenset()] * len(code)
    changed = True
    while changed:
        changed = False
        for point in reversed(range(len(code))):
            here = code[point]
            names = frozenset[str]().union(*(live[after] for after in ir.successors(here)))
            if not _is_dead(here, live):
                names = (names - {written(here)}) | reads[point]
            changed |= names != live[point]
            live[point] = names
    return live


def tidy(code: Code) -> Code:
    """The code without its dead assignments and unreachable instructions, in the same order."""
    live = liveness(code)

    def past_dead(point: int) -> int:
        while _is_dead(code[point], live):
            point = ir.successors(code[point])[0]
        return point

    reached, pending = {0}, [0]
    while pending:
        new = {past_dead(after) for after in ir.successors(code[pending.pop()])} - reached
        reached |= new
        pending += new
    points = {old: new for new, old in enumerate(sorted(reached))}
    return [retarget(code[old], lambda after: points[past_dead(after)]) for old in points]


def _prepend(code: Code, name: str, value: Expr) -> Code:
    """The code with one more assignment, just after the marker at point 0."""
    first, *rest = (retarget(instruction, lambda after: after + 1) for instruction in code)
    added = ir.Assign(first.line, name, value, ir.successors(first)[0])
    return [retarget(first, lambda _: 1), added, *rest]


def with_unset(code: Code, parameters: Collection[str]) -> Code:
    """Give a marker to each variable that might be read before it is assigned."""
    for name in sorted(liveness(code)[0] - set(parameters)):
        code = _prepend(code, name, Const(Unset(name.partition("#")[0])))
    return code


def live_names(
    code: Code, parameters: Iterable[str], constant: bool
) -> tuple[tuple[str, ...], ...]:
    """`Routine.live`. With `constant`, parameters that are never assigned are left out."""
    assigned = [name for name in map(written, code) if name]
    given = [name for name in parameters if name in assigned or not constant]
    order = dict.fromkeys(given + assigned)
    return tuple(tuple(name for name in order if name in names) for names in liveness(code))


def with_rewards(code: Code, parameters: Collection[str]) -> tuple[Code, tuple[str, ...]]:
    """Replace every tally by `Earn` instructions. Returns the new code and the tallies' names."""
    tallies: list[str] = []
    searching = True
    while searching:
        searching = False
        for name in dict.fromkeys(filter(None, map(written, code))):
            if rewritten := _as_rewards(code, name, name in parameters):
                code, searching = rewritten, True
                tallies.append(name)
    return code, tuple(name for name in tallies if "#" not in name)


def _as_rewards(code: Code, name: str, given: bool) -> Code | None:
    """The code with `name` turned into rewards, or None if it is no tally.

    A tally is opened by an assignment, then added to, and paid exactly once on every path: in a
    `return`, or into another tally. So each addition can be paid as soon as it is made.
    """
    if not any(_adds_to(instruction, name) for instruction in code):
        return None
    rewritten, is_open, pending = list(code), {0: given}, [0]
    while pending:
        point = pending.pop()
        step = _tally_step(code[point], name, is_open[point])
        if step is None:
            return None
        rewritten[point], open_after = step
        for after in ir.successors(code[point]):
            if after not in is_open:
                pending.append(after)
            if is_open.setdefault(after, open_after) != open_after:
                return None
    if given:
        rewritten = _prepend(rewritten, KEPT, ZERO)
        first = rewritten[1]
        rewritten[1] = ir.Earn(first.line, Var(name), ir.successors(first)[0])
    return rewritten


def _adds_to(instruction: ir.Instruction, name: str) -> bool:
    return written(instruction) == name and name in ir.free_names(*ir.operands(instruction))


def _tally_step(
    here: ir.Instruction, name: str, is_open: bool
) -> tuple[ir.Instruction, bool] | None:
    """An instruction without the tally, and whether the tally is open after it."""
    if name not in ir.free_names(*ir.operands(here)):
        if written(here) == name:
            opens = isinstance(here, ir.Assign) and not is_open
            return (_earn(here, ir.operands(here)[0]), True) if opens else None
        return None if is_open and isinstance(here, ir.Return) else (here, is_open)
    if not is_open or not isinstance(here, ir.Assign | ir.Earn | ir.Return):
        return None
    rest = _without(here.value, name)
    if rest is None:
        return None
    if isinstance(here, ir.Assign):
        return (_earn(here, rest), True) if here.name == name else None
    return replace(here, value=rest), False


def _earn(instruction: ir.Instruction, value: Expr) -> ir.Instruction:
    after = ir.successors(instruction)[0]
    if value == ZERO:
        return ir.Assign(instruction.line, "jump#", ZERO, after)
    return ir.Earn(instruction.line, value, after)


def _without(expr: Expr, name: str) -> Expr | None:
    """The term t, free of `name`, for which `expr` is `name + t`."""
    match expr:
        case Var() if expr.name == name:
            return ZERO
        case Op("+" | "-" as sign, (a, b)) if name not in ir.free_names(b):
            rest = _without(a, name)
            if rest == ZERO:
                return b if sign == "+" else Op("neg", (b,))
            return rest and Op(sign, (rest, b))
        case Op("+", (a, b)) if name not in ir.free_names(a):
            return _without(Op("+", (b, a)), name)
        case Op("if", (test, a, b)) if name not in ir.free_names(test):
            then, otherwise = _without(a, name), _without(b, name)
            return then and otherwise and Op("if", (test, then, otherwise))
    return None
