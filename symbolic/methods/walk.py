"""Walks between two barriers, by steps of one with fixed chances: the gambler's ruin and its kin.

The mean obeys a second-order recurrence, whose differences obey a first-order one.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import sympy
from sympy import Expr

from symbolic.algebra.polyhedra import Region
from symbolic.algebra.rational_functions import tidy
from symbolic.algebra.summation import closed_sum
from symbolic.core.errors import Declined
from symbolic.engine.formula import (
    MEAN,
    VARIANCE,
    Derivation,
    chain,
    moment_formulas,
    payoff_symbol,
)
from symbolic.engine.working import Chain
from symbolic.equations.assumptions import Setting
from symbolic.equations.piecewise import Piece, cells
from symbolic.equations.weights import END, Moments, moves_of
from symbolic.methods.boundary import rules, stretch
from symbolic.methods.induction_variable import Track, tracks
from symbolic.methods.ladder import DOWN, STAY, STEPS, UP, move_pieces, only_edge

METHOD = "The state walks between two barriers, and the recurrence for its mean is solved."
NARROW = 12
_ODDS = sympy.Dummy("odds", positive=True)


def derive_walk(setting: Setting) -> Derivation:
    for track in tracks(setting):
        facts = setting.facts
        for inside in (1, 2, 0):
            try:
                return _walk(track, inside).derivation()
            except Declined:
                setting.facts = facts
    raise Declined("the state does not walk between two barriers")


def _walk(track: Track, inside: int) -> _Walk:
    """`inside` is a position taken to be off the barriers: play may start on one that reflects."""
    setting, k = track.setting, track.position
    pieces = move_pieces(track, Region(), restarts=False)
    found = []
    for sign in (-1, 1):
        outward = [piece.replace({k: inside + sign * (k - 1)}) for piece in pieces]
        parts = cells(outward, setting.facts.at_least(k, sympy.S.One))
        rule = next(rules(parts, k, setting, probes=(1,)))
        usual = Piece(Region(), rule).replace({k: 1 + sign * (k - inside)})
        if not {UP, DOWN} <= moves_of(usual) <= set(STEPS):
            raise Declined("the state does not walk both ways")
        edge = only_edge(outward, stretch(parts, rule, k, setting), track)
        if edge is None or not moves_of(edge[1]) <= {END, STAY, DOWN if sign > 0 else UP}:
            raise Declined("the walk has no barrier on one side")
        found.append((inside + sign * (edge[0] - 1), edge[1]))
    (low, bottom), (high, top) = found
    if any(usual[move, 0].has(k) for move in STEPS):
        raise Declined("the chances of the steps vary")
    for chance in (usual[UP, 0], usual[DOWN, 0], bottom[END, 0] + top[END, 0]):
        setting.assume(chance, strict=True)
    for barrier in (bottom, top):
        setting.assume(1 - barrier[STAY, 0], strict=True)
    return _Walk(track, usual.replace({k: k + low}), bottom, top, high - low, 1 - low)


@dataclass(frozen=True)
class _Walk:
    """Positions run from 0, the `bottom`, to `width`, the `top`."""

    track: Track
    usual: Piece
    bottom: Piece
    top: Piece
    width: Expr
    start: Expr

    @property
    def is_wide(self) -> bool:
        """Whether powers of the odds are better left as powers than multiplied out."""
        return bool(self.width.is_number and self.width > NARROW)

    def derivation(self) -> Derivation:
        setting, up, down = self.track.setting, self.usual[UP, 0], self.usual[DOWN, 0]
        signs = {sign for _, sign in setting.facts.signs(up - down)}
        odds = sympy.S.One if signs == {0} else tidy(down / up)
        mean, variance, general = self.moments(odds)
        payoff = payoff_symbol(setting)
        working = (
            *self.chains(general, mean),
            chain(
                "The second moment obeys a recurrence of the same form.",
                VARIANCE(payoff),
                (variance, "less the square of the mean"),
            ),
        )
        formulas = moment_formulas(setting, mean, variance, *working)
        continuous = not self.is_wide and _is_finite_at(mean, variance, up - down)
        if len(signs) > 1 and 0 in signs and not continuous:
            fair = sympy.Eq(tidy(up - down), 0)
            formulas = [
                replace(formula, exceptions=((fair, _given(value, up - down)),))
                for formula, value in zip(formulas, self.moments(sympy.S.One), strict=False)
            ]
        return Derivation.of(setting, METHOD, formulas)

    def moments(self, odds: Expr) -> tuple[Expr, Expr, Expr]:
        """The mean and the variance from the start, and the mean from any position."""
        k, ratio = self.track.position, _ODDS if odds != 1 else odds
        if self.is_wide:
            width, start = sympy.Dummy(integer=True), sympy.Dummy(integer=True)
            general = replace(self, width=width, start=start).moments(odds)
            a, b, c = (one.xreplace({width: self.width, start: self.start}) for one in general)
            return a, b, c
        first = self.solved(ratio, lambda step, _: step.first)
        second = self.solved(ratio, lambda step, then: step.second + 2 * step.first * then, first)
        mean = first.subs(k, self.start)
        variance = second.subs(k, self.start) - mean**2
        opening = self.track.entry[0].reward
        return _finished(opening + mean, odds), _finished(variance, odds), _finished(first, odds)

    def solved(
        self, ratio: Expr, source: Callable[[Moments, Expr], Expr], mean: Expr = sympy.S.Zero
    ) -> Expr:
        """The V with V(k) = sum over moves of source + chance * V(next), the barriers included."""
        k, j = self.track.position, sympy.Dummy(integer=True)
        level, rise = sympy.Dummy(), sympy.Dummy()

        def owed(piece: Piece, at: Expr, value: Expr) -> Expr:
            moves = [(Moments.of(piece, move), at + step) for move, step in STEPS.items()]
            onward = (source(m, mean.subs(k, to)) + m.chance * value.subs(k, to) for m, to in moves)
            return source(Moments.of(piece, END), sympy.S.Zero) + sum(onward)

        formal = Region().at_least(_ODDS, sympy.S(2))
        pushed = owed(self.usual, k, sympy.S.Zero).subs(k, j) / self.usual[UP, 0]
        drift = closed_sum(pushed * ratio**-j, j, sympy.S.One, k, formal)
        gap = ((rise - drift) * ratio**k).subs(k, j)
        value = level + closed_sum(gap, j, sympy.S.Zero, k - 1, formal)
        ends = ((self.bottom, sympy.S.Zero), (self.top, self.width))
        (a, b, c), (d, e, f) = (
            _linear(value.subs(k, at) - owed(piece, at, value), level, rise) for piece, at in ends
        )
        known = {level: (b * f - c * e) / (a * e - b * d), rise: (c * d - a * f) / (a * e - b * d)}
        return value.xreplace({name: _plain(expr) for name, expr in known.items()})

    def chains(self, general: Expr, mean: Expr) -> list[Chain]:
        setting, k = self.track.setting, self.track.position
        value = sympy.Function(setting.unused("V", "W"))
        steps = [(Moments.of(self.usual, move), step) for move, step in STEPS.items()]
        recurrence = sum(m.first + m.chance * value(k + step) for m, step in steps)
        lead = (
            f"Number the positions from 0 to {self.width}, the barriers. Let {value(k)} be the "
            f"mean still to be earned from position {k}. Between the barriers,"
        )
        lines = (
            (recurrence, "by the first step"),
            (general, "solving for the differences, and fitting the two barriers"),
        )
        at_start = (self.track.entry[0].reward + value(self.start), "where play starts")
        return [
            chain(lead, value(k), *lines),
            chain("So the mean is", MEAN(payoff_symbol(setting)), at_start, (mean, "substituting")),
        ]


def _is_finite_at(mean: Expr, variance: Expr, zero: Expr) -> bool:
    """Whether the formulas are rational and have no pole there, and so hold by continuity."""
    bottom = sympy.denom(mean) * sympy.denom(variance)
    rational = mean.is_rational_function() and variance.is_rational_function()
    return bool(rational and sympy.gcd(bottom, sympy.numer(tidy(zero))).is_number)


def _given(expr: Expr, zero: Expr) -> Expr:
    """The expression, simplified by knowing that `zero` is zero, if that is linear in a symbol."""
    top = sympy.numer(tidy(zero))
    for symbol in sorted(top.free_symbols, key=str):
        if (slope := top.diff(symbol)).is_number:
            return tidy(expr.subs(symbol, sympy.expand(symbol - top / slope)))
    return expr


def _linear(expr: Expr, *unknowns: Expr) -> list[Expr]:
    """The coefficients of the unknowns, and the constant term."""
    rest = expr.xreplace(dict.fromkeys(unknowns, sympy.S.Zero))
    return [_plain(part) for part in (*(expr.diff(unknown) for unknown in unknowns), rest)]


def _plain(expr: Expr) -> Expr:
    return tidy(expr, lambda base: base == _ODDS)


def _finished(expr: Expr, odds: Expr) -> Expr:
    """Put the odds back. Their symbolic powers stay powers."""
    return tidy(_plain(expr).xreplace({_ODDS: odds}))
