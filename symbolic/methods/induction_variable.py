"""A loop whose state runs along a line: every variable is a function of one position.

Position 1 is where play starts. A round ends the game, stays put, or moves to another position.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.polyhedra import Region
from symbolic.algebra.rational_functions import is_zero, tidy
from symbolic.algebra.summation import closed_sum
from symbolic.core import ir
from symbolic.core.errors import Declined
from symbolic.core.ir import Value, loop_heads
from symbolic.equations.assumptions import Setting, is_number, symbol_like
from symbolic.equations.operators import Span, lifted, lowered
from symbolic.equations.paths import Path, Walker

MOST_CUTS = 4
Numbers = dict[str, Expr]


@dataclass(frozen=True)
class Track:
    """`numbers` gives the moving parts of the state at `point`, in terms of `position`.

    `entry` has the paths from the start of the game. If they roll dice before they come to the
    loop, the track is `peeled`: they are a round of their own, and lead to position 2.
    """

    walker: Walker
    point: int
    position: Symbol
    numbers: Mapping[str, Expr]
    shape: Mapping[str, Value]
    entry: tuple[Path, ...]
    peeled: bool

    @property
    def setting(self) -> Setting:
        return self.walker.setting

    @property
    def counter(self) -> tuple[str, Expr, int] | None:
        """The name, the first value and the direction of a variable that moves by one."""
        for name, value in sorted(self.numbers.items(), key=lambda pair: "#" in pair[0]):
            if name in self.shape and (slope := value.diff(self.position)) in (1, -1):
                return name, value.subs(self.position, 1), int(slope)
        return None

    def paths(self, region: Region) -> list[Path]:
        return self.walker.paths(self.point, _state(self.shape, self.numbers), region)

    def target(self, path: Path) -> Expr:
        """The position to which a path leads."""
        if path.point != self.point:
            raise Declined("the game has a choice")
        state, k = self.walker.state(path), self.position
        reached = _numbers(state, self.numbers)
        linear = [
            sympy.expand((reached[name] - value.subs(k, 0)) / value.diff(k))
            for name, value in self.numbers.items()
            if value.diff(k).is_Rational and value.has(k)
        ]
        if _state(state, self.numbers) == _state(self.shape, self.numbers):
            for target in linear[:1] or (k + 1, k, k - 1, sympy.S.One):
                if all(is_zero(v.subs(k, target) - reached[n]) for n, v in self.numbers.items()):
                    return target
        raise Declined("the state leaves the line")


def tracks(setting: Setting) -> Iterator[Track]:
    """Each way to read the game as a track. What one reading assumes, the next does not."""
    facts = setting.facts
    for point in cut_points(setting.program)[:MOST_CUTS]:
        for listing in (False, True):
            setting.facts = facts
            try:
                found = _track(Walker(setting, {point}, listing), point)
            except Declined:
                continue
            yield found
    setting.facts = facts


def cut_points(program: ir.Program) -> list[int]:
    """Where a round may be taken to begin: the first loop's head, its first roll, other heads."""
    heads = sorted(loop_heads(program))
    draws = [at for at, here in enumerate(program.code) if isinstance(here, ir.Draw)]
    inside = [at for at in draws if heads and at > heads[0]]
    return list(dict.fromkeys([*heads[:1], *inside[:1], *heads[1:]]))


def _track(walker: Walker, point: int) -> Track:
    setting, entry = walker.setting, walker.start()
    peeled = any(path.faces or path.chance != 1 for path in entry)
    if not peeled:
        entry = [only_path(entry, setting)]
    arriving = [path for path in entry if path.point is not None]
    if not arriving or any(path.point != point for path in arriving):
        raise Declined("play does not come to the loop")
    shape = walker.state(arriving[0])
    first = _numbers(shape)
    if any(walker.state(path) != shape for path in arriving) or not all(
        map(setting.is_constant, first.values())
    ):
        raise Declined("the loop does not always start from the same state")
    position = setting.index("k", "r")
    numbers = _closed_forms(walker, point, shape, position, 2 if peeled else 1)
    if position.name in shape and numbers.get(position.name) != position:
        renamed = setting.index(*(n for n in ("r", "t", "m", "round") if n not in shape))
        numbers = {name: value.subs(position, renamed) for name, value in numbers.items()}
        position = renamed
    return Track(walker, point, position, numbers, shape, tuple(entry), peeled)


def only_path(paths: list[Path], setting: Setting) -> Path:
    """Of paths that roll nothing, the one that the witness takes. The others are assumed away."""
    taken = next(path for path in paths if path.region.holds(setting.witness))
    for path in paths:
        if path is not taken:
            setting.exclude(path.region)
    return taken


def _closed_forms(
    walker: Walker, point: int, shape: Mapping[str, Value], k: Symbol, at: int
) -> Numbers:
    """Solve for the variables that change, from one round that moves them on."""
    first, setting = _numbers(shape), walker.setting
    unknown = {name: symbol_like(f"{name}#now", value) for name, value in first.items()}
    paths = walker.paths(point, _state(shape, unknown), Region())
    moves = [
        {unknown[name]: value for name, value in _numbers(walker.state(path), first).items()}
        for path in paths
        if path.point == point
    ]
    changing = [name for name, now in unknown.items() if any(m[now] != now for m in moves)]
    if not changing:
        return {}
    start = {unknown[name]: value for name, value in first.items()}
    onward = [m for m in moves if any(m[now] != now and m[now].has(now) for now in m)]
    if not onward:
        raise Declined("no variable counts the rounds")
    lead = unknown[changing[0]]
    move = max(onward, key=lambda m: bool((m[lead] - lead).is_positive))
    known = {now: value for now, value in start.items() if move[now] == now}
    while len(known) < len(start):
        ready = [
            u
            for u in start
            if u not in known and not (move[u].free_symbols & start.keys()) - {u, *known}
        ]
        if not ready:
            raise Declined("the variables depend on each other")
        now = ready[0]
        known[now] = _solved(now, move[now].xreplace(known), start[now], k, at, setting)
    return {name: known[unknown[name]] for name in changing}


def _solved(now: Symbol, later: Expr, first: Expr, k: Symbol, at: int, setting: Setting) -> Expr:
    """The sequence that is `first` at position `at`, and goes from `now` to `later`."""
    factor = sympy.expand(later).coeff(now)
    added = sympy.expand(later - factor * now)
    if not (setting.is_constant(factor) and setting.is_constant(added.subs(k, 0))):
        raise Declined("a variable changes by what is rolled")
    if factor == 1:
        j = sympy.Dummy(integer=True)
        steps = closed_sum(added.subs(k, j), j, sympy.S(at), k - 1, setting.facts)
        return sympy.expand(first + steps)
    if factor == 0 and is_zero(added.subs(k, at - 1) - first):
        return sympy.expand(added.subs(k, k - 1))
    if added.has(k) or setting.at_witness(factor) in (0, 1):
        raise Declined("a variable follows no simple sequence")
    setting.assume_sign(factor * (factor - 1) if added != 0 else factor)
    fixed = tidy(added / (1 - factor))
    return fixed + tidy(first - fixed) * factor ** (k - at)


def _numbers(state: Mapping[str, Value], wanted: Mapping[str, Expr] | None = None) -> Numbers:
    """The numbers in a state. What is left of a range counts as two."""
    found: Numbers = {}
    for name, value in state.items():
        if isinstance(value, Span):
            found |= {f"{name}.first": lifted(value.first), f"{name}.count": lifted(value.count)}
        elif is_number(value):
            found[name] = lifted(value)
    if wanted is not None and not wanted.keys() <= found.keys():
        raise Declined("a variable is not always a number")
    return found if wanted is None else {name: found[name] for name in wanted}


def _state(shape: Mapping[str, Value], numbers: Mapping[str, Expr]) -> dict[str, Value]:
    state = {name: lowered(numbers.get(name, value)) for name, value in shape.items()}
    for name, value in shape.items():
        if isinstance(value, Span):
            parts = {
                p: numbers[key] for p in ("first", "count") if (key := f"{name}.{p}") in numbers
            }
            state[name] = replace(value, **parts)
    return state
