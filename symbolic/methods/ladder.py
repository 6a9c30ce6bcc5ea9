"""Games that climb a ladder: a round ends the game, stays, goes up one, or starts over.

Collecting coupons, playing a fixed number of rounds and waiting for a run are all of this kind.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import sympy
from sympy import Expr

from symbolic.algebra.polyhedra import Region
from symbolic.algebra.rational_functions import gathered, tidy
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
from symbolic.equations.assumptions import Setting
from symbolic.equations.paths import Path, tabulate
from symbolic.equations.piecewise import Piece, agrees, cells, substitute
from symbolic.equations.weights import END, Moments, earning, moves_of
from symbolic.methods.boundary import Stretch, at_edge, rules, stretch
from symbolic.methods.hazard.survival import Survival, close
from symbolic.methods.hazard.weighted_sums import total
from symbolic.methods.induction_variable import Track, tracks

UP, STAY, DOWN, RESTART, JUMP = "up", "stay", "down", "restart", "jump"
STEPS = {UP: 1, STAY: 0, DOWN: -1}
METHOD = "The game climbs a ladder of states, and the rungs' contributions are summed."


def derive_ladder(setting: Setting) -> Derivation:
    for track in tracks(setting):
        try:
            return _derive(track)
        except Declined:
            continue
    raise Declined("the state does not climb by single steps")


def move_pieces(track: Track, region: Region, restarts: bool) -> list[Piece]:
    """The moments of one round's reward, by the move that the round makes."""
    if not track.numbers or track.peeled:
        raise Declined("no variable moves along a line from the start")
    by_move: dict[str, list[Path]] = {}
    for path in track.paths(region):
        for move, part in _moves(track, path, restarts):
            by_move.setdefault(move, []).append(replace(path, region=part))
    return [piece for move, paths in by_move.items() for piece in _tabulated(paths, move)]


def _tabulated(paths: list[Path], move: str) -> list[Piece]:
    return tabulate(paths, lambda path: earning(path).amounts(move))


def _moves(track: Track, path: Path, restarts: bool) -> Iterator[tuple[str, Region]]:
    """A jump to a fixed position, as in `max(0, k - 1)`, is a single step from next to it."""
    if path.point is None or (restarts and track.target(path) == 1):
        yield END if path.point is None else RESTART, path.region
        return
    step = track.target(path) - track.position
    parts = {move: path.region.equal(step, sympy.S(by)) for move, by in STEPS.items()}
    yield from ((move, part) for move, part in parts.items() if not part.empty)
    if not step.is_integer:
        raise Declined("the state leaves the line")
    far = (path.region.at_least(sign * step, sympy.S(2)) for sign in (1, -1))
    yield from ((JUMP, part) for part in far if not part.empty)


def only_edge(pieces: list[Piece], run: Stretch, track: Track) -> tuple[Expr, Piece] | None:
    """The position of the edge that the witness meets, and its round. Others are assumed away."""
    setting, k = track.setting, track.position
    if not run.edges:
        return None
    edge = min(run.edges, key=lambda one: setting.at_witness(one.at))
    for other in run.edges:
        if other is not edge:
            setting.exclude(other.region)
    first, *rest = at_edge(pieces, edge, k, setting)
    for cell in rest:
        if not agrees(cell, first.amounts, setting.facts):
            setting.exclude(cell.region)
    return edge.at, first.replace({k: edge.at})


def _derive(track: Track) -> Derivation:
    setting, k = track.setting, track.position
    positions = setting.facts.at_least(k, sympy.S.One)
    pieces = move_pieces(track, positions, restarts=True)
    parts, facts = cells(pieces, positions & setting.facts), setting.facts
    for rule in rules(parts, k, setting):
        setting.facts, usual = facts, Piece(positions, rule)
        if UP in moves_of(usual) <= {UP, STAY, END, RESTART}:
            try:
                run = stretch(parts, rule, k, setting, usual[UP, 0])
                return _Ladder(
                    track, Piece(run.region, rule), only_edge(pieces, run, track)
                ).solve()
            except Declined:
                continue
    raise Declined("the rungs do not all follow one rule")


@dataclass
class _Ladder:
    track: Track
    usual: Piece
    top: tuple[Expr, Piece] | None

    def leaving(self, piece: Piece, move: str) -> Moments:
        """All that is earned on a rung, if it is left by this move."""
        stay = Moments.of(piece, STAY)
        self.track.setting.assume(1 - stay.chance, strict=True, within=piece.region)
        return (stay.repeated() * Moments.of(piece, move)).map(tidy)

    def solve(self) -> Derivation:
        if self.top and not moves_of(self.top[1]) <= {STAY, END, RESTART}:
            raise Declined("the ladder goes on past its top")
        if self.top and moves_of(self.usual) <= {UP, STAY} and RESTART not in moves_of(self.top[1]):
            return self.independent(*self.top)
        return self.by_attempts()

    def independent(self, height: Expr, top: Piece) -> Derivation:
        """Every rung is climbed, and what they earn is independent: means and variances add."""
        setting, k = self.track.setting, self.track.position
        rung, final = self.leaving(self.usual, UP), self.leaving(top, END)
        final = earning(self.track.entry[0]) * final
        payoff, earned = payoff_symbol(setting), sympy.Indexed(setting.unused("Y", "Z"), k)
        chains, values = [], []
        for name, each, rest in (
            (MEAN, rung.mean, final.mean),
            (VARIANCE, rung.variance, final.variance),
        ):
            values.append(
                gathered(closed_sum(each, k, sympy.S.One, height - 1, setting.facts) + rest)
            )
            lines = (
                (sympy.Sum(name(earned), (k, 1, height - 1)) + rest, "the rungs are independent"),
                (sympy.Sum(each, (k, 1, height - 1)) + rest, self.rung_reason),
                (values[-1], "summing"),
            )
            lead = (
                f"{self.introduction} Let {earned} be all that is earned on rung {k}."
                if name is MEAN
                else "In the same way, the variance is"
            )
            chains.append(chain(lead, name(payoff), *lines))
        return Derivation.of(
            setting, METHOD, moment_formulas(setting, values[0], values[1], *chains)
        )

    @property
    def rung_reason(self) -> str:
        if STAY in moves_of(self.usual):
            return f"a rung is left with chance {tidy(1 - self.usual[STAY, 0])} each round"
        return "averaging over one round"

    @property
    def introduction(self) -> str:
        track = self.track
        known = [
            f"{name} = {value}" for name, value in track.numbers.items() if name.isidentifier()
        ]
        where = f", where {' and '.join(known)}" if known else ""
        return f"Play climbs from rung 1, one rung {track.position} at a time{where}."

    def by_attempts(self) -> Derivation:
        """An attempt runs from the first rung until the game ends or starts over."""
        setting = self.track.setting
        ended, restarted = self.attempt(END), self.attempt(RESTART)
        if restarted.chance != 0:
            way_out = self.leaving(self.top[1] if self.top else self.usual, END).chance
            setting.assume(way_out, strict=True, within=self.usual.region)
            setting.assume(self.usual[UP, 0], strict=True, within=self.usual.region)
        whole = earning(self.track.entry[0]) * restarted.repeated() * ended
        nonzero = setting.facts.is_nonzero
        mean, variance = (
            gathered(x, nonzero) for x in (whole.first, whole.second - whole.first**2)
        )
        payoff, opening = payoff_symbol(setting), self.track.entry[0].reward
        once = gathered(ended.first + restarted.first, nonzero)
        if restarted.chance == 0:
            lines = [(mean, "weighting each rung by the chance of reaching it, and summing")]
        else:
            again = opening + once + gathered(restarted.chance, nonzero) * (MEAN(payoff) - opening)
            lines = [
                (again, "one attempt, and then perhaps the whole game again"),
                (mean, "solving"),
            ]
        working = (
            chain(f"{self.introduction} The mean is", MEAN(payoff), *lines),
            chain(
                "The second moment is found alike.",
                VARIANCE(payoff),
                (variance, "less the square of the mean"),
            ),
        )
        return Derivation.of(setting, METHOD, moment_formulas(setting, mean, variance, *working))

    def attempt(self, outcome: str) -> Moments:
        setting, k, j = self.track.setting, self.track.position, sympy.Dummy(integer=True)
        rung = self.leaving(self.usual, UP)
        below = setting.facts & self.usual.region
        mean, variance = (
            closed_sum(each.subs(k, j), j, sympy.S.One, k - 1, below)
            for each in (rung.mean, rung.variance)
        )
        climbed = Moments(sympy.S.One, mean, variance + mean**2)
        term = Survival(setting, k, rung.chance, self.top[0] - 1 if self.top else None)
        early = (climbed * self.leaving(self.usual, outcome)).map(lambda w: _summed(term, w))
        if self.top is None:
            setting.assume(term.margin(-1), strict=True)
            return early
        height, top = self.top
        reach = Survival(setting, k, rung.chance, height).at(height)
        there = climbed.map(lambda value: reach * substitute(value, {k: height}))
        return early + there * self.leaving(top, outcome)


def _summed(term: Survival, weight: Expr) -> Expr:
    setting = term.setting
    if term.last is not None and term.ratio.has(term.k):
        setting.assume(term.last - 1)
    found = total(term, weight)
    if found.diverges is not sympy.false:
        for part, poly in term.parts(weight):
            setting.assume(part.margin(sympy.degree(poly, term.k)), strict=True)
    for pole in found.singular.atoms(sympy.Eq):
        setting.assume_sign(pole.lhs - pole.rhs)
    return close(found.value, list(found.parts))[0]
