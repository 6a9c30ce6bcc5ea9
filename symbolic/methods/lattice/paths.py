"""The chance that play visits a point of the lattice, and sums of it along lines.

Every path to a point must have the same chance. Their number is a binomial coefficient, less its
reflection if they must stay on one side of a diagonal.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import product

import sympy
from sympy import Expr, Symbol, gamma

from symbolic.algebra.exponentials import coefficients
from symbolic.algebra.gamma_terms import aligned, kinds, ratio, running_product
from symbolic.algebra.polyhedra import Region
from symbolic.algebra.rational_functions import is_zero, solve_linear, tidy
from symbolic.algebra.telescoping import is_finite, telescoped
from symbolic.core.errors import Declined
from symbolic.equations.assumptions import Setting
from symbolic.equations.lattice import Lattice
from symbolic.equations.piecewise import NARROW, Piece, cells, joined, slices, sum_out

FIRST, SECOND = Symbol("i#", integer=True), Symbol("j#", integer=True)
MOST_DEGREE = 3


class Paths:
    """From `origin`, play has taken `FIRST` steps of one kind and `SECOND` of the other."""

    def __init__(self, lattice: Lattice, setting: Setting, origin: Mapping[Expr, Expr]) -> None:
        self.setting, (u, v) = setting, lattice.steps
        self.place = {
            name: origin[name] + FIRST * a + SECOND * b
            for name, a, b in zip(lattice.variables, u, v, strict=True)
        }
        self.leaves = tidy(1 - lattice.stay.xreplace(self.place))
        self.chances = {
            index: tidy(chance.xreplace(self.place) / self.leaves)
            for index, chance in zip((FIRST, SECOND), lattice.steps.values(), strict=True)
        }
        quadrant = Region().at_least(FIRST, sympy.S.Zero).at_least(SECOND, sympy.S.Zero)
        self.region = quadrant & lattice.inside.replace(self.place).pruned(setting.facts & quadrant)
        bounds = (self.known.shadow([k, *setting.witness]).guards for k in self.chances)
        if not all(
            any(dict(g.terms).get(k, 0) < 0 for g in each)
            for k, each in zip(self.chances, bounds, strict=True)
        ):
            raise Declined("one of the two counters has no bound")
        setting.assume(self.leaves, strict=True, within=self.region)
        self.weight = self._weight()
        self.visits = [Piece(x.region, {0: aligned(x[0] * self.weight)}) for x in self._counts()]

    @property
    def known(self) -> Region:
        return self.setting.facts & self.region

    def _weight(self) -> Expr:
        """The chance of one path."""
        sample = self.setting.witness
        found = running_product(self.chances[FIRST].xreplace({SECOND: 0}), FIRST, sample)
        found = aligned(found * running_product(self.chances[SECOND], SECOND, sample))
        if not all(is_zero((ratio(found, k) or 0) - x) for k, x in self.chances.items()):
            raise Declined("two paths to one state may differ in their chances")
        for each in found.atoms(gamma):
            self.setting.assume(each.args[0], strict=True, within=self.region)
        return found

    def _counts(self) -> Iterator[Piece]:
        """A bound that only falls along a path cuts none off, nor does one that only rises."""
        every = gamma(FIRST + SECOND + 1) / (gamma(FIRST + 1) * gamma(SECOND + 1))
        gaps = [guard.expr for guard in self.region.guards]
        if not all(gap.diff(k).is_Rational for gap in gaps for k in self.chances):
            raise Declined("the loop's tests are not linear")
        match [gap for gap in gaps if gap.diff(FIRST) * gap.diff(SECOND) < 0]:
            case []:
                yield Piece(Region(), {0: every})
            case [gap] if abs(gap.diff(FIRST)) == abs(gap.diff(SECOND)) == 1 and gap.is_integer:
                away, near = (FIRST, SECOND)[:: gap.diff(FIRST)]
                lead = gap + 1 - away + near
                crossing = gamma(away + near + 1) / (
                    gamma(away + lead + 1) * gamma(near - lead + 1)
                )
                if lead.is_Integer:
                    yield Piece(Region(), {0: every * (1 - aligned(crossing / every))})
                else:
                    yield Piece(Region(), {0: every})
                    yield Piece(Region().at_least(near, lead), {0: -crossing})
            case _:
                raise Declined("the paths are bounded by more than one diagonal")

    def total(self, earned: Sequence[Piece]) -> list[Piece]:
        """The mean sum of what is earned at each state, in pieces by the parameters.

        A polynomial that solves the equations in a wide cell accounts for all but its edges.
        """
        parts = [piece.replace(self.place) for piece in earned]
        parts = self.cells([Piece(part.region, {0: part[0] / self.leaves}) for part in parts])
        wide = (part for part in parts if not slices(self.known & part.region, {FIRST, SECOND}))
        solved = [Piece(self.region & x.region, {0: self.solution(x[0])}) for x in wide]
        for piece in solved:
            parts.append(Piece(piece.region, {0: -piece[0]}))
            for index, chance in self.chances.items():
                later = piece.replace({index: index + 1})
                parts.append(Piece(later.region, {0: chance * later[0]}))
        found = [piece.replace(dict.fromkeys(self.chances, sympy.S.Zero)) for piece in solved]
        for part, visits in product(self.cells(parts), self.visits):
            found += self.along(
                Piece(self.known & part.region & visits.region, {0: part[0] * visits[0]})
            )
        return found

    def cells(self, pieces: Sequence[Piece]) -> list[Piece]:
        return [part for part in joined(cells(pieces, self.known), self.known) if part[0] != 0]

    def solution(self, earned: Expr) -> Expr:
        for degree in range(1, MOST_DEGREE + 1):
            powers = [(a, b) for a in range(degree + 1) for b in range(degree + 1 - a)]
            weights = {sympy.Dummy(): FIRST**a * SECOND**b for a, b in powers if a + b}
            trial = sympy.Add(*(weight * monomial for weight, monomial in weights.items()))
            later = (x * trial.xreplace({k: k + 1}) for k, x in self.chances.items())
            gap = sympy.numer(tidy(earned + sympy.Add(*later) - trial))
            gaps = coefficients(gap, lambda atom: atom.has(FIRST, SECOND)) or {}
            if (solved := solve_linear(list(gaps.values()), list(weights))) is not None:
                return tidy(trial.xreplace(solved).xreplace(dict.fromkeys(weights, sympy.S.Zero)))
        raise Declined("what the rounds earn is left as a double sum")

    def along(self, piece: Piece) -> Iterator[Piece]:
        if piece.region.empty:
            return
        thin = slices(piece.region, {FIRST, SECOND})
        if thin is None or thin[0] not in self.chances:
            raise Declined("what the rounds earn is left as a double sum")
        others = [index for index in self.chances if index != thin[0]]
        for value in thin[1]:
            line = piece.replace({thin[0]: value})
            for part in sum_out(line, others, partial(_summed, self.setting)):
                yield Piece(part.region, {0: aligned(part[0])})


def _summed(
    setting: Setting, term: Expr, index: Symbol, low: Expr, high: Expr, region: Region
) -> Expr:
    if (count := high - low + 1).is_Integer and count <= NARROW + 1:
        return sympy.Add(*(term.xreplace({index: low + j}) for j in range(count)))
    k, found = setting.index("k", "j"), sympy.S.Zero
    for key, factor in kinds(term.xreplace({index: k + low})).items():
        varying = (key * factor).as_independent(k, as_Add=False)[1]
        if not is_finite(varying, region.at_least(k, sympy.S.Zero).at_least(high - low, k)):
            raise Declined("a sum along an edge may cross a pole")
        closed = telescoped(key * factor, k, sympy.S.Zero, high - low, region)
        found += sympy.Sum(key * factor, (k, 0, high - low)) if closed is None else closed
    return found
