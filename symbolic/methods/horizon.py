"""Games that last a symbolic number of rounds, with choices or without: guess, then prove.

The rounds must depend only on how many are left. Backward induction gives the first values, a sum
of powers is fitted to each state's, and Bellman's equation is shown to hold for those sums at
every later size. By induction on the size, the guess is then right.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import sympy
from sympy import Expr

from symbolic.algebra.polyhedra import Region
from symbolic.algebra.sequences import exponential
from symbolic.algebra.summation import geometric_parts
from symbolic.core import ir
from symbolic.core.errors import Declined
from symbolic.core.ir import loop_heads
from symbolic.engine.facts import Answer, Fact
from symbolic.engine.working import chain
from symbolic.equations.assumptions import Setting
from symbolic.equations.operators import is_symbolic, lifted, lowered
from symbolic.equations.paths import Path, Walker

METHOD = "A formula was fitted to backward induction, and shown to solve Bellman's equation."
MOST_NODES = 400
MOST_EXCEPTIONS = 60
WINDOWS = ((12, 24), (30, 60), (90, 60), (400, 60))
"""Where the fitted values begin, and how many there are."""
Node = tuple[int, tuple[ir.Value, ...]]
START: Node = (0, ())
_GONE = sympy.Symbol("rounds#", integer=True)


@dataclass(frozen=True)
class Move:
    """Open where each guard, a pair (slope, offset), is at least zero at the rounds left."""

    guards: tuple[tuple[int, Fraction], ...]
    chance: Fraction
    reward: Fraction | None
    target: Node | None
    elapsed: int

    def is_open(self, left: int) -> bool:
        return all(slope * left + offset >= 0 for slope, offset in self.guards)


def node_of(walker: Walker, path: Path) -> Node:
    values = walker.state(path).values()
    plain = (lowered(sympy.expand(v)) if isinstance(v, Expr) else v for v in values)
    return path.point or 0, tuple(plain)


def derive_horizon(setting: Setting) -> Answer:
    setting = setting.fork()
    if [symbol.is_integer for symbol in setting.witness] != [True]:
        raise Declined("the number of rounds is not the one symbol")
    for name, step in _clocks(setting.program):
        try:
            return _Horizon(setting, name, step).derivation()
        except (Declined, RecursionError):
            continue
    raise Declined("the symbol is not a number of rounds")


def _clocks(program: ir.Program) -> Iterator[tuple[str, int]]:
    """The variables that some line moves by one, with the direction."""
    for here in program.code:
        match here:
            case ir.Assign(_, name, ir.Op("+" | "-" as op, (ir.Var(same), ir.Const(1 | -1 as by)))):
                if name == same:
                    yield name, by if op == "+" else -by


class _Horizon:
    def __init__(self, setting: Setting, clock: str, step: int) -> None:
        self.setting, self.clock, self.step = setting, clock, step
        (self.size,) = setting.witness
        self.walker = Walker(setting, loop_heads(setting.program), listing=True)
        self.origin: Expr | None = None
        self.options: dict[Node, list[list[Move]]] = {}
        self.values: dict[tuple[Node, int], Fraction] = {}
        waiting = [START]
        for node in waiting:
            self.options[node] = [list(map(self.move, paths)) for paths in self.paths(node)]
            targets = (move.target for moves in self.options[node] for move in moves)
            waiting += [t for t in dict.fromkeys(targets) if t is not None and t not in waiting]
            if len(waiting) > MOST_NODES:
                raise Declined("a round has too many states")

    def paths(self, node: Node) -> list[list[Path]]:
        """For each option, its paths, after `_GONE` rounds. A node leaves out the clock."""
        walker, (point, values) = self.walker, node
        if node == START:
            return [walker.start()]
        scope = dict(zip(walker.program.live[point], values, strict=True))
        if self.clock in scope:
            scope[self.clock] = self.origin + self.step * _GONE
        here = Path(point, {**self.setting.parameters, **scope}, Region())
        if isinstance(walker.program.code[point], ir.Choose):
            return [walker.choosing(here, option) for option in walker.options(here)]
        return [walker.onward(here)]

    def move(self, path: Path) -> Move:
        started = START in self.options
        guards = []
        for guard in path.region.guards:
            slopes = dict(guard.terms)
            slope = slopes.pop(self.size, 0)
            if slopes != ({_GONE: -slope} if started else {}):
                raise Declined("a round depends on more than the number of rounds left")
            guards.append((slope, guard.constant))
        reward = None if path.failed else lowered(path.reward)
        if is_symbolic((reward, lowered(path.chance))):
            raise Declined("a chance or a reward depends on the number of rounds")
        target, elapsed = (None, 0) if path.point is None else self.target(path, started)
        return Move(tuple(guards), Fraction(lowered(path.chance)), reward, target, elapsed)

    def target(self, path: Path, started: bool) -> tuple[Node, int]:
        state = dict(zip(self.walker.state(path), node_of(self.walker, path)[1], strict=True))
        elapsed = 0
        if self.clock in state:
            reading, state[self.clock] = lifted(state[self.clock]), None
            if self.origin is None:
                if started:
                    raise Declined("the clock starts late")
                self.origin = reading
            elapsed = lowered(
                sympy.expand((reading - self.origin) * self.step - (_GONE if started else 0))
            )
        if elapsed not in (0, 1) or is_symbolic(tuple(state.values())):
            raise Declined("the clock does not move by single rounds")
        return (path.point or 0, tuple(state.values())), elapsed

    def value(self, node: Node, left: int) -> Fraction:
        """By backward induction. Sizes must be asked for in rising order, to keep this shallow."""
        if (node, left) not in self.values:
            worths = []
            for moves in self.options[node]:
                open_moves = [move for move in moves if move.is_open(left)]
                worths.append(sum((self.worth(move, left) for move in open_moves), Fraction(0)))
            self.values[node, left] = (max if self.setting.program.goal == "max" else min)(worths)
        return self.values[node, left]

    def worth(self, move: Move, left: int) -> Fraction:
        if move.reward is None:
            raise Declined("an error in the game can be reached")
        then = 0 if move.target is None else self.value(move.target, left - move.elapsed)
        return move.chance * (move.reward + then)

    def derivation(self) -> Answer:
        every = [move for options in self.options.values() for moves in options for move in moves]
        steady = int(max((abs(offset) for m in every for _, offset in m.guards), default=0)) + 1
        if steady > MOST_EXCEPTIONS:
            raise Declined("the rounds settle down too late")
        for first, count in WINDOWS:
            sizes = range(steady + first, steady + first + count)
            for left in range(steady, sizes.stop):
                for node in self.options:
                    self.value(node, left)
            fits = {
                node: exponential({left: self.value(node, left) for left in sizes}, self.size)
                for node in self.options
            }
            known = {node: fit for node, fit in fits.items() if fit is not None}
            if len(known) == len(fits) and all(self.solves(n, known, sizes[-1]) for n in known):
                return Answer.of(self.setting, METHOD, [self.formula(known[START], sizes[-1])])
        raise Declined("the values settle into no sum of powers")

    def solves(self, node: Node, fits: dict[Node, Expr], start: int) -> bool:
        """Whether the fits obey Bellman's equation at this node, at every size from `start` on."""
        n, sense = self.size, 1 if self.setting.program.goal == "max" else -1
        margins = []
        for moves in self.options[node]:
            worth = sympy.S.Zero
            for move in (move for move in moves if move.is_open(start)):
                then = 0 if move.target is None else fits[move.target].subs(n, n - move.elapsed)
                worth += sympy.S(move.chance) * (sympy.S(move.reward) + then)
            parts = geometric_parts((sense * (fits[node] - worth)).subs(n, n + start), n)
            margins.append({b: p for b, f in parts.items() if (p := sympy.expand(f)) != 0})
        return {} in margins and all(_never_negative(margin, n) for margin in margins)

    def formula(self, fit: Expr, proved_from: int) -> Fact:
        n, known = self.size, {}
        for size in range(proved_from, 0, -1):
            try:
                known[size] = sympy.S(self.value(START, size))
            except (Declined, RecursionError):
                break
        holds_from = 1 + max(
            (s for s, v in known.items() if fit.subs(n, s) != v), default=min(known) - 1
        )
        early = sorted(size for size in known if size < holds_from)
        if len(early) > MOST_EXCEPTIONS:
            early = []
        lead = (
            f"From {n} = {holds_from} on, the values follow one formula. It was fitted to the "
            "first of them, and holds for the rest by induction: put into Bellman's equation, it "
            "gives equality for one option in each state, and no other option does better."
        )
        value = sympy.Function(self.setting.unused("V", "W"))
        working = chain(lead, value(n), (fit, "by induction on the rounds left"))
        conditions = (n >= min(early, default=holds_from),)
        meaning = "the mean payoff" + (", under best play" if self.has_choices else "")
        exceptions = tuple((sympy.Eq(n, size), known[size]) for size in early)
        return Fact("mean", fit, conditions, meaning, (working,), exceptions=exceptions)

    @property
    def has_choices(self) -> bool:
        return any(len(options) > 1 for options in self.options.values())


def _never_negative(parts: dict[Expr, Expr], n: sympy.Symbol) -> bool:
    """For all n >= 0, by Abel's summation: no partial sum from the largest base is negative."""
    partial = sympy.S.Zero
    for base in sorted(parts, reverse=True):
        partial += parts[base]
        if base < 0 or any(factor < 0 for factor in sympy.Poly(partial, n).coeffs()):
            return False
    return True
