"""Linear recurrences with constant coefficients, of any order, between two boundaries.

Each moment of what is still to be earned is a particular solution, found by undetermined
coefficients, plus the combination of the characteristic roots' powers that meets the boundary
conditions. A restart is one more unknown. The roots must be rational in the parameters, or real
quadratic numbers.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.linear_recurrences import LinearRecurrence
from symbolic.algebra.polyhedra import Region, signed_factors
from symbolic.algebra.rational_functions import solve_linear, tidy
from symbolic.algebra.sizes import expand
from symbolic.core.errors import Declined
from symbolic.engine.facts import Answer, Fact
from symbolic.engine.witnesses import Drift
from symbolic.engine.working import MEAN, VARIANCE, Chain, chain
from symbolic.equations.boundary import first_edge, rules, stretch
from symbolic.equations.piecewise import Piece, cells, pinned, settle
from symbolic.equations.recurrence import JUMP, RESTART, Recurrence
from symbolic.equations.weights import END, ORDER, Weight, moves_of
from symbolic.methods.moments import drift_along, moment_facts

METHOD = "The mean obeys a linear recurrence with constant coefficients between two boundaries."
NARROW = 12
"""So few positions are better listed, which leaves no special value of a parameter."""


def solve(reading: Recurrence) -> Answer:
    reasons = []
    for pieces in _weights(reading):
        for inside in (1, 2, 0):  # Play may start on a boundary, one that reflects say.
            try:
                return _answer(_bounded(reading.fork(), pieces, inside))
            except Declined as reason:
                reasons.append(reason)
    raise reasons[0]


def _weights(reading: Recurrence) -> Iterator[list[Piece]]:
    """A jump to the start may be a short step from wherever play can be, or else a restart."""
    yield (pieces := reading.weights(Region(), restarts=False))
    if any(JUMP in moves_of(piece) for piece in pieces):
        yield reading.weights(Region(), restarts=True)


def _shifts(row: Piece) -> list[int]:
    return sorted(move for move in moves_of(row) if isinstance(move, int))


def _bounded(recurrence: Recurrence, pieces: list[Piece], inside: int) -> _Problem:
    """Follow the rule of the position `inside` outwards, to the boundaries."""
    setting, k = recurrence.setting, recurrence.position
    rule = next(rules(cells(pieces, setting.facts), k, setting, probes=(inside,)))
    usual = Piece(Region(), rule)
    shifts = _shifts(usual)
    if not shifts or shifts[-1] < 1 or not moves_of(usual) <= {*shifts, END, RESTART}:
        raise Declined(f"the steps of {recurrence.names} are not bounded")
    if any(usual[move, 0].has(k) for move in moves_of(usual)):
        raise Declined(f"the chances of the steps vary with {recurrence.names}")
    ends: dict[int, list[Expr]] = {-1: [], 1: []}
    for sign, reach in ((-1, -shifts[0]), (1, shifts[-1])):
        if reach > 0:
            turn = {k: inside + sign * (k - 1)}
            parts = cells([p.replace(turn) for p in pieces], setting.facts.at_least(k, sympy.S.One))
            edge = first_edge(stretch(parts, usual.replace(turn).amounts, k, setting), setting)
            if edge is None:
                raise Declined(f"{recurrence.names} can go on for ever in one direction")
            ends[sign] = [inside + sign * (edge.at - 1 + i) for i in range(reach)][::sign]
            setting.assume(usual[sign * reach, 0], strict=True)
    low, high = (ends[-1] or [sympy.S(inside)])[0], ends[1][-1]
    rows = {at: settle([p.replace({k: at}) for p in pieces], setting) for at in ends[-1] + ends[1]}
    for at, row in rows.items():
        if not moves_of(row) <= {*_shifts(row), END, RESTART}:
            raise Declined("the game can fail, or jump, at a boundary")
        for reached in (sympy.S.One, *(at + shift for shift in _shifts(row))):
            setting.assume(reached - low)
            setting.assume(high - reached)
    setting.assume(ends[1][0] - (ends[-1] or [low - 1])[-1] - 1)
    usual = pinned(usual, setting.facts)
    rows = {at: pinned(row, setting.facts) for at, row in rows.items()}
    inner = [*ends[-1], (ends[-1] or [low - 1])[-1] + 1, *ends[1], high + 1]
    shifted = {expand(at - low): row for at, row in rows.items()}
    rising = _progress(recurrence, list(rows.values()), falls=shifts[0] < 0)
    usual, start = usual.replace({k: k + low}), expand(1 - low)
    return _Problem(recurrence, usual, shifted, start, tuple(map(expand, inner)), rising)


def _progress(recurrence: Recurrence, rows: list[Piece], falls: bool) -> bool:
    """Whether it is upwards that every boundary can be left, if not by the end of the game."""
    for sign in (1, -1) if falls else (1,):
        onward = [
            row[END, 0] + sum(row[shift, 0] for shift in _shifts(row) if shift * sign > 0)
            for row in rows
        ]
        if all(recurrence.setting.at_witness(chance) > 0 for chance in onward):
            for chance in onward:
                recurrence.setting.assume(chance, strict=True)
            return sign > 0
    raise Declined("play may never end")


@dataclass(frozen=True)
class _Solution:
    mean: Expr
    variance: Expr
    general: Expr
    """The mean from any position."""
    divisors: frozenset[Expr]
    """The formulas hold where none of these is zero."""


@dataclass(frozen=True)
class _Problem:
    """A boundary value problem. Positions count from 0 here, but not in `edges`."""

    recurrence: Recurrence
    usual: Piece
    boundary: Mapping[Expr, Piece]
    start: Expr
    edges: tuple[Expr, ...]
    rising: bool

    @property
    def width(self) -> Expr:
        return list(self.boundary)[-1]

    def at(self, point: Mapping[Expr, Expr]) -> _Problem:
        rows = {at.xreplace(point): row.replace(point) for at, row in self.boundary.items()}
        usual, start = self.usual.replace(point), self.start.xreplace(point)
        return replace(self, usual=usual, boundary=rows, start=start)

    def solution(self) -> _Solution:
        k, shifts = self.recurrence.position, _shifts(self.usual)
        linear = LinearRecurrence({shift: self.usual[shift, 0] for shift in shifts}, k)
        if not (self.width.is_number and linear.powers):
            return self._solved(linear)
        if self.width <= NARROW:
            raise Declined("there are few enough states to list")
        if linear.has_surds and self.start.is_number:
            raise Declined("the formula would hide a rational function behind square roots")
        width, start = sympy.Dummy(integer=True), sympy.Dummy(integer=True)
        rows = {
            at + (width - self.width) * int(bool(2 * at > self.width)): row
            for at, row in self.boundary.items()
        }
        found = replace(self, boundary=rows, start=start)._solved(linear)  # Keeps powers as powers.
        known = {width: self.width, start: self.start}
        mean, variance, general = (
            e.xreplace(known) for e in (found.mean, found.variance, found.general)
        )
        return _Solution(mean, variance, general, found.divisors)

    def _solved(self, linear: LinearRecurrence) -> _Solution:
        k, known = self.recurrence.position, dict[Symbol, Expr]()
        moments: tuple[Expr, ...] = (sympy.S.One,)
        for order in range(1, ORDER + 1):
            restart, basis = sympy.Dummy(), linear.basis()
            unknowns = [sympy.Dummy() for _ in basis]
            forcing = self._owed(self.usual, k, (*moments, sympy.S.Zero), order)
            value = linear.particular(forcing + self.usual[RESTART, 0] * restart)
            value += sympy.Add(*(c * each for c, each in zip(unknowns, basis, strict=True)))
            moments += (value,)
            gaps = [
                value.subs(k, at) - self._owed(row, at, moments, order)
                for at, row in self.boundary.items()
            ]
            gaps.append(value.subs(k, self.start) - restart)
            gaps = [gap.xreplace(known) for gap in gaps]
            known |= solve_linear(gaps, [*unknowns, restart], linear.is_root)
        mean, square = (each.subs(k, self.start).xreplace(known) for each in moments[1:3])
        opening = self.recurrence.entry[0].reward
        formulas = (opening + mean, square - mean**2, moments[1].xreplace(known))
        mean, variance, general = map(linear.written, formulas)
        return _Solution(mean, variance, general, frozenset(linear.divisors))

    def _owed(self, row: Piece, at: Expr, moments: tuple[Expr, ...], order: int) -> Expr:
        """The moment of this order after one round, given each moment at every position."""
        k = self.recurrence.position

        def after(move: Hashable) -> Expr:
            if move == END:
                return row[END, order]
            reached = self.start if move == RESTART else at + move
            later = tuple(moment.subs(k, reached) for moment in moments)
            weight = Weight.of(row, move)
            return weight.carried(later, order) + weight.chance * later[order]

        return sympy.Add(*map(after, moves_of(row)))

    def facts(self, found: _Solution) -> list[Fact]:
        recurrence, k = self.recurrence, self.recurrence.position
        mean, witness = found.general.subs(k, k - self.edges[0]), None
        if not (self.width.is_number and found.general.has(k) and not mean.is_polynomial(k)):
            witness = drift_along(recurrence, found.mean, mean, self.edges, self.rising)
        working = self._working(found)
        return moment_facts(recurrence.setting, found.mean, found.variance, witness, *working)

    def _working(self, found: _Solution) -> tuple[Chain, ...]:
        setting, k = self.recurrence.setting, self.recurrence.position
        value, payoff = sympy.Function(setting.unused("V", "W")), setting.payoff
        recurrence = self._owed(self.usual, k, (sympy.S.One, value(k)), 1)
        lead = (
            f"Number the states from 0 to {self.width}. Let {value(k)} be the mean still to be "
            f"earned from state {k}. Away from the boundaries,"
        )
        lines = (
            (recurrence, "by the first step"),
            (found.general, "by the characteristic roots, and the boundary conditions"),
        )
        at_start = (self.recurrence.entry[0].reward + value(self.start), "where play starts")
        second = "The second moment obeys a recurrence of the same form."
        return (
            chain(lead, value(k), *lines),
            chain("So the mean is", MEAN(payoff), at_start, (found.mean, "substituting")),
            chain(second, VARIANCE(payoff), (found.variance, "less the square of the mean")),
        )


def _answer(problem: _Problem) -> Answer:
    """Where two roots meet, or the forcing resonates, the problem is solved again."""
    setting, general = problem.recurrence.setting, problem.solution()
    special = {}
    for factor in _vanishing(general.divisors, setting.facts):
        point = _root_of(factor)
        found = problem.at(point).solution() if point else None
        if found is None or _vanishing(found.divisors, setting.facts.replace(point)):
            setting.assume_sign(factor)
        else:
            special[factor] = found
    facts = problem.facts(general)
    for factor, found in special.items():
        if not setting.facts.is_nonzero(factor):
            pairs = zip(facts, problem.facts(found), strict=True)
            facts = [_but_if(fact, sympy.Eq(factor, 0), case) for fact, case in pairs]
    return Answer.of(setting, METHOD, facts)


def _but_if(fact: Fact, condition: sympy.Basic, case: Fact) -> Fact:
    witness = None
    if isinstance(fact.witness, Drift) and isinstance(case.witness, Drift):
        witness = replace(fact.witness, exceptions=(*fact.witness.exceptions, case.witness))
    return replace(fact, exceptions=(*fact.exceptions, (condition, case.value)), witness=witness)


def _vanishing(divisors: frozenset[Expr], region: Region) -> list[Expr]:
    factors = {f for each in divisors for f, power in signed_factors(tidy(each))[1] if power > 0}
    plain = {-f if f.could_extract_minus_sign() else f for f in factors}
    return sorted((f for f in plain if not region.is_nonzero(f)), key=sympy.default_sort_key)


def _root_of(factor: Expr) -> dict[Symbol, Expr]:
    """Where the factor is zero, if it is linear in some symbol."""
    for symbol in sorted(factor.free_symbols, key=lambda each: (bool(each.is_integer), each.name)):
        if (slope := factor.diff(symbol)).is_number:
            return {symbol: expand(symbol - factor / slope)}
    return {}
