"""The states of a game at the heads of its loops, as finitely many cases.

One variable grows without bound. From `least` on, a case fixes the other variables and this one's
remainder, so that it is `base + period * u` for any u ≥ 0. A round then acts on polynomials in u.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq_poly

from symbolic.algebra.polynomials import Poly, from_flint, to_flint
from symbolic.algebra.univariate import ROUND, interpolated
from symbolic.core.budget import spend
from symbolic.core.errors import NoAnswer
from symbolic.core.rounds import Coin, End, Go, Pick, Round, Test, Throw, nodes
from symbolic.kernel.games import Play
from symbolic.kernel.games.plays import variables_at
from symbolic.kernel.games.rounds import count_picks, round_at
from symbolic.kernel.terms import INTEGER, REAL, Term, add, all_of, equal, floor, variable
from symbolic.prove.evaluation import evaluate

FAR = 997
"""A value of u at which to see whether what was found for small ones still holds."""
NOTHING = fmpq_poly()

Point = dict[Term, Fraction]
Head = tuple[int, tuple[Fraction, ...]]
"""The point at which a round starts, and the values of its variables."""


class Uneven(NoAnswer):
    """The states of a case do not all behave alike."""


class Stage(NamedTuple):
    variables: tuple[Term, ...]
    tree: Round[Term]


def stages(play: Play, alias: str | None = None) -> dict[int, Stage]:
    """The rounds that play can reach. A variable is an integer unless it is given a real.

    Variables are named as in the game, or else by the alias with one more underscore each.
    """
    reals: set[tuple[int, str]] = set()
    while True:
        found: dict[int, Stage] = {}
        queue, before = [play.start], len(reals)
        for point in queue:
            names = variables_at(play.program, point)
            if point == play.start:
                reals |= _reals(play, point, play.values)
            variables = tuple(
                variable(
                    alias + "_" * i if alias else name, REAL if (point, name) in reals else INTEGER
                )
                for i, name in enumerate(names)
            )
            found[point] = Stage(variables, round_at(play, point, variables))
            for node in nodes(found[point].tree):
                if isinstance(node, Go):
                    reals |= _reals(play, node.point, node.values)
                    queue += [node.point] * (node.point not in queue)
        if len(reals) == before:
            return found


def _reals(play: Play, point: int, values: Sequence[Term]) -> set[tuple[int, str]]:
    named = zip(variables_at(play.program, point), values, strict=True)
    return {(point, name) for name, value in named if value.sort is not INTEGER}


class Case(NamedTuple):
    """One state or, if `place` is that of the unbounded variable, all those from it onwards."""

    point: int
    values: tuple[Fraction, ...]
    place: int | None


class Leaf(NamedTuple):
    """The reward, and the next case with its u, all as polynomials in the present u."""

    reward: Poly
    case: Case | None
    moved: Poly


class Fork(NamedTuple):
    """A `Pick` by its number in the round, with the faces that were thrown before it."""

    number: int
    faces: Term
    then: Lottery
    otherwise: Lottery


Lottery = list[tuple[Fraction, Leaf | Fork]]


@dataclass(frozen=True)
class Cases:
    stages: dict[int, Stage]
    name: str
    least: int
    period: int
    degree: int

    def of(self, point: int, values: Sequence[Fraction]) -> Case:
        for place, each in enumerate(self.stages[point].variables):
            if each.data[0] == self.name and values[place] >= self.least:
                base = self.least + (values[place] - self.least) // 1 % self.period
                return Case(point, (*values[:place], Fraction(base), *values[place + 1 :]), place)
        return Case(point, tuple(values), None)

    def samples(self, case: Case) -> list[tuple[Fraction, ...]]:
        """Enough states of the case to fit a polynomial, and then a far one."""
        if (place := case.place) is None:
            return [case.values]
        return [
            (*case.values[:place], case.values[place] + self.period * u, *case.values[place + 1 :])
            for u in (*range(self.degree + 1), FAR)
        ]

    def condition(self, case: Case) -> Term:
        parts = []
        for place, name in enumerate(self.stages[case.point].variables):
            if place != case.place:
                parts.append(equal(case.values[place], name))
            elif self.period > 1:
                whole = self.period * floor(name / self.period)
                parts.append(equal(whole + case.values[place] % self.period, name))
        if case.place is not None:
            parts.append(self.stages[case.point].variables[case.place] >= case.values[case.place])
        return all_of(*parts)

    def formula(self, case: Case, poly: Poly) -> Term:
        """A polynomial in u as a term in the unbounded variable."""
        if case.place is None:
            return add(from_flint(poly[0]))
        name = self.stages[case.point].variables[case.place]
        powers = enumerate(poly((ROUND - to_flint(case.values[case.place])) / self.period).coeffs())
        return add(*(_monomial(from_flint(c), name, power) for power, c in powers if c))

    def lottery(self, case: Case) -> Lottery:
        """What one round does from the states of this case."""
        variables, tree = self.stages[case.point]
        points = [dict(zip(variables, state, strict=True)) for state in self.samples(case)]
        return list(self._outcomes(tree, points, Fraction(1), 0, ()))

    def _outcomes(
        self,
        tree: Round[Term],
        points: list[Point],
        chance: Fraction,
        picks: int,
        faces: tuple[Term, ...],
    ) -> Iterator[tuple[Fraction, Leaf | Fork]]:
        def sides(node: Test[Term] | Coin[Term] | Pick[Term], *chances: Fraction) -> list[Lottery]:
            first = picks + isinstance(node, Pick)
            ways = zip(
                (node.then, node.otherwise), chances, (0, count_picks(node.then)), strict=True
            )
            return [
                list(self._outcomes(t, points, p, first + n, faces)) if p else []
                for t, p, n in ways
            ]

        match tree:
            case Test(test) | Coin(test):
                share = Fraction(_throughout(test, points))
                for side in sides(tree, chance * share, chance * (1 - share)):
                    yield from side
            case Pick():
                yield chance, Fork(picks, all_of(*faces), *sides(tree, Fraction(1), Fraction(1)))
            case Throw(face, size, then):
                count = int(_throughout(size, points))
                for shown in range(1, count + 1):
                    later = [{**point, face: Fraction(shown)} for point in points]
                    seen = (*faces, equal(face, shown))
                    yield from self._outcomes(then, later, chance / count, picks, seen)
            case End(payoff):
                yield chance, Leaf(fitted([evaluate(payoff, at) for at in points]), None, NOTHING)
            case Go():
                yield chance, self._leaf(tree, points)
            case _:
                raise NoAnswer("the game can fail")

    def _leaf(self, leaf: Go[Term], points: list[Point]) -> Leaf:
        states = [[evaluate(value, point) for value in leaf.values] for point in points]
        case, *others = (self.of(leaf.point, state) for state in states)
        if any(other != case for other in others):
            raise Uneven(f"where a round leads depends on the size of `{self.name}`")
        reward = fitted([evaluate(leaf.reward, point) for point in points])
        if (place := case.place) is None:
            return Leaf(reward, case, NOTHING)
        moved = fitted([(state[place] - case.values[place]) / self.period for state in states])
        return Leaf(reward, case, moved)


def heads_after(tree: Round[Term], point: Point) -> Iterator[Head]:
    """The state at each loop head to which one round can lead."""
    match tree:
        case Go(target, values):
            yield target, tuple(evaluate(value, point) for value in values)
        case Throw(face, size, then):
            for shown in range(1, int(evaluate(size, point)) + 1):
                yield from heads_after(then, {**point, face: Fraction(shown)})
        case Test() | Coin() | Pick():
            share = Fraction(1, 2)
            if not isinstance(tree, Pick):
                share = evaluate(tree.test if isinstance(tree, Test) else tree.chance, point)
            yield from heads_after(tree.then, point) if share > 0 else ()
            yield from heads_after(tree.otherwise, point) if share < 1 else ()


def leaves(lottery: Lottery) -> Iterator[Leaf]:
    for _, outcome in lottery:
        if isinstance(outcome, Fork):
            yield from leaves(outcome.then + outcome.otherwise)
        else:
            yield outcome


def average(lottery: Lottery, leaf: Callable[[Leaf], Poly], fork: Callable[[Fork], Poly]) -> Poly:
    spend("proof", 3 * len(lottery))
    worths = (to_flint(p) * (fork(to) if isinstance(to, Fork) else leaf(to)) for p, to in lottery)
    return sum(worths, NOTHING)


def fitted(values: Sequence[Fraction]) -> Poly:
    """The polynomial with these values at the u of `Cases.samples`."""
    spend("proof", 3 * len(values))
    found = interpolated(list(map(to_flint, values[:-1] or values)))
    if found(FAR) != to_flint(values[-1]):
        raise Uneven("the values are not a polynomial in the unbounded variable")
    return found


def _throughout(part: Term, points: list[Point]) -> Fraction:
    first, *others = (evaluate(part, point) for point in points)
    if any(other != first for other in others):
        raise Uneven(f"{part} changes as the game goes on")
    return Fraction(first)


def _monomial(coefficient: Fraction | int, name: Term, power: int) -> Term:
    if not power:
        return add(coefficient)
    raised = name if power == 1 else name**power
    return raised if coefficient == 1 else coefficient * raised
