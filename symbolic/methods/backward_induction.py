"""Games that last a symbolic number of rounds, with choices or without: guess, then prove.

Backward induction gives the first values, a sum of powers is fitted to each state's, and Bellman's
equation is shown to hold for those sums at every later size. By induction, the guess is then right.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import sympy
from sympy import Basic, Expr, S

from symbolic.algebra.polyhedra import Region
from symbolic.algebra.sequences import exponential
from symbolic.algebra.summation import geometric_parts
from symbolic.core.budget import spend
from symbolic.core.errors import Declined
from symbolic.engine.facts import Answer, Fact
from symbolic.engine.witnesses import Martingale
from symbolic.engine.working import chain
from symbolic.equations.flow import Edge, Flow
from symbolic.equations.horizon import Horizon, Move
from symbolic.equations.invariants import invariants_of
from symbolic.equations.piecewise import Piece
from symbolic.equations.ranks import descent
from symbolic.equations.system import START
from symbolic.equations.transitions import ROLL, State
from symbolic.methods.strategies import policy_fact

METHOD = "A formula was fitted to backward induction, and shown to solve Bellman's equation."
MOST_EXCEPTIONS = 60
WINDOWS = ((12, 24), (30, 60), (90, 60), (400, 60))
"""Where the fitted values begin, and how many there are."""


def solve(horizon: Horizon) -> Answer:
    return _Induction(horizon).derivation()


class _Induction:
    def __init__(self, horizon: Horizon) -> None:
        self.setting, self.size, self.options = horizon.setting, horizon.size, horizon.options
        self.horizon, self.eventually = horizon, dict[State, int]()
        every = [move for options in self.options.values() for moves in options for move in moves]
        self.steady = int(max((abs(at) for move in every for _, at in move.guards), default=0)) + 1
        """With more rounds left than this, the same moves are always open."""
        self.values: dict[tuple[State, int], Fraction] = {}

    def value(self, location: State, left: int) -> Fraction:
        """With so many rounds left. `path` has the values that wait, each for the next."""
        path = [] if (location, left) in self.values else [(location, left)]
        while path:
            at, rounds = path[-1]
            options = [[m for m in moves if m.is_open(rounds)] for moves in self.options[at]]
            spend("arithmetic", sum(map(len, options)))
            later = ((m.target, rounds - m.elapsed) for ms in options for m in ms if m.target)
            if (wanted := next((key for key in later if key not in self.values), None)) is None:
                worths = (sum((self.worth(m, rounds) for m in ms), Fraction(0)) for ms in options)
                self.values[path.pop()] = (max if self.setting.program.goal == "max" else min)(
                    worths
                )
            elif wanted in path or wanted[1] < -self.steady - len(self.options):
                raise Declined("play can go on for more than a fixed number of rounds")
            else:
                path.append(wanted)
        return self.values[location, left]

    def worth(self, move: Move, left: int) -> Fraction:
        if move.reward is None:
            raise Declined("an error in the game can be reached")
        then = 0 if move.target is None else self.values[move.target, left - move.elapsed]
        return move.chance * (move.reward + then)

    def derivation(self) -> Answer:
        steady = self.steady
        if steady > MOST_EXCEPTIONS:
            raise Declined("the rounds settle down too late")
        for first, count in WINDOWS:
            sizes = range(steady + first, steady + first + count)
            fits = {
                node: exponential({left: self.value(node, left) for left in sizes}, self.size)
                for node in self.options
            }
            known = {node: fit for node, fit in fits.items() if fit is not None}
            if len(known) == len(fits) and all(self.solves(n, known, sizes[-1]) for n in known):
                mean = self.formula(known[START], sizes[-1])
                with suppress(Declined):
                    mean = replace(mean, witness=self.witness(known, sizes[-1], mean.where))
                return Answer.of(self.setting, METHOD, [mean, *self.policy(sizes[-1], mean.where)])
        raise Declined("the values settle into no sum of powers")

    def solves(self, node: State, fits: dict[State, Expr], start: int) -> bool:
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
        self.eventually[node] = margins.index({}) if {} in margins else 0
        return {} in margins and all(_never_negative(margin, n) for margin in margins)

    def formula(self, fit: Expr, proved_from: int) -> Fact:
        n, known = self.size, {}
        for size in range(proved_from, 0, -1):
            try:
                known[size] = sympy.S(self.value(START, size))
            except Declined:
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

    def witness(self, fits: dict[State, Expr], last: int, where: tuple[Basic, ...]) -> Martingale:
        """Each fit from where it holds, and the values before that, as far as play can go."""
        setting, rows = self.setting.fork(), self.horizon.equations.rows
        setting.facts &= Region.meeting(where)
        moves = ((at, move) for at, row in rows.items() for each in row.values() for move in each)
        edges = [Edge(at, move) for at, move in moves if not move.fails]
        flow = Flow(setting, tuple(edges), invariants_of(edges, setting))
        if (ending := descent(flow)) is None:
            raise Declined("no rank falls in every round")
        table = {}
        for node, fit in fits.items():
            left = self.size if node == START else self.horizon.left
            sizes = range(last, -self.steady - len(self.options), -1)
            possible = [k for k in sizes if not flow.known(node).equal(left, S(k)).empty]
            wrong = (k for k in possible if fit.subs(self.size, k) != self.value(node, k))
            first = 2 + next(
                wrong, min(possible, default=0) - 1
            )  # Options may tie where a fit starts.
            early = [
                Piece(Region().equal(left, S(k)), {1: S(self.value(node, k))})
                for k in possible
                if k < first
            ]
            usual = Piece(Region().at_least(left, S(first)), {1: fit.xreplace({self.size: left})})
            table[node] = [*early, usual]
        return Martingale(flow, table, ending)

    def policy(self, last: int, where: tuple[Basic, ...]) -> Iterator[Fact]:
        """For a game with one choice in each round. It is told as in a game's first round."""
        rows, n = self.horizon.equations.rows, self.size
        choices = [at for at, options in self.options.items() if ROLL not in rows[at]]
        if len({at.point for at in choices}) != 1:
            return
        gone: dict[State | None, int] = {START: 0}
        for at in self.options:
            for move in (m for each in self.options[at] for m in each if m.target):
                gone[move.target] = min(
                    gone.get(move.target, last), gone.get(at, last) + move.elapsed
                )
        before, policies, ends = (
            min(gone[at] for at in choices),
            list[dict[State, int]](),
            list[int](),
        )
        for size in range(last + before, 0, -1):
            known = [at for at in choices if (at, size - before) in self.values]
            later = policies[-1] if policies else self.eventually
            policy = {
                at: self.best(at, size - before, later[at]) if at in known else later[at]
                for at in choices
            }
            if not policies or policy != later:
                policies, ends = [*policies, policy], [*ends, size]
        named = [{at: list(rows[at])[i] for at, i in each.items()} for each in reversed(policies)]
        meaning = (
            f"the number of the best policy in the first round; after k rounds, read it at {n} - k"
        )
        tests, reading = [n <= end for end in ends[:0:-1]], {n: self.horizon.left + before}
        yield policy_fact(self.setting, tests, named, where, meaning, reading)

    def best(self, at: State, left: int, preferred: int) -> int:
        worths = [
            sum((self.worth(move, left) for move in moves if move.is_open(left)), Fraction(0))
            for moves in self.options[at]
        ]
        value = self.values[at, left]
        return preferred if worths[preferred] == value else worths.index(value)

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
