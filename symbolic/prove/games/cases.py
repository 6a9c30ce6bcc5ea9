"""The states of a game at the heads of its loops, as finitely many cases.

One variable grows without bound. From `least` on, a case fixes the other variables and this one's
remainder, so that it is `base + period * u` for any u ≥ 0. The cases are thus the points of a
game whose one variable is u, and whose rounds hold polynomials in u.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq_poly

from symbolic.algebra.polynomials import Poly, from_flint, to_flint
from symbolic.algebra.univariate import ROUND, interpolated
from symbolic.core.budget import spend
from symbolic.core.errors import Declined
from symbolic.core.rounds import Coin, End, Go, Mix, Pick, Round, Test, Throw, nodes
from symbolic.kernel.games import Play
from symbolic.kernel.games.plays import variables_at
from symbolic.kernel.games.rounds import count_picks, round_at
from symbolic.kernel.terms import INTEGER, REAL, Term, add, all_of, equal, floor, if_else, variable
from symbolic.prove.evaluation import evaluate

FAR = 997
"""A value of u at which to see whether what was found for small ones still holds."""
NOTHING = fmpq_poly()

Point = dict[Term, Fraction]
Head = tuple[int, tuple[Fraction, ...]]
"""The point at which a round starts, and the values of its variables."""


class Uneven(Declined):
    """The states of a case do not all behave alike."""


class CaseRound(NamedTuple):
    variables: tuple[Term, ...]
    tree: Round[Term]


def stages(play: Play, alias: str | None = None) -> dict[int, CaseRound]:
    """The rounds that play can reach. A variable is an integer unless it is given a real.

    Variables are named as in the game, or else by the alias with one more underscore each.
    """
    reals: set[tuple[int, str]] = set()
    while True:
        found: dict[int, CaseRound] = {}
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
            found[point] = CaseRound(variables, round_at(play, point, variables))
            for node in nodes(found[point].tree):
                if isinstance(node, Go):
                    reals |= _reals(play, node.point, node.values)
                    queue += [node.point] * (node.point not in queue)
        if len(reals) == before:
            return found


def _reals(play: Play, point: int, values: Sequence[Term]) -> set[tuple[int, str]]:
    named = zip(variables_at(play.program, point), values, strict=True)
    return {(point, name) for name, value in named if value.sort is not INTEGER}


class TailCase(NamedTuple):
    """One state or, if `place` is that of the unbounded variable, all those from it onwards."""

    point: int
    values: tuple[Fraction, ...]
    place: int | None


class Origin(NamedTuple):
    """Where a `Pick` of a case comes from: its number in the stage, and the faces thrown before."""

    number: int
    faces: Term


@dataclass(frozen=True)
class Cases:
    stages: dict[int, CaseRound]
    name: str
    least: int
    period: int
    degree: int
    met: list[TailCase] = field(default_factory=list)
    """Each case that a round has led to. Its place here is the point of a `Go` to it."""

    def number(self, case: TailCase) -> int:
        if case not in self.met:
            self.met.append(case)
        return self.met.index(case)

    def of(self, point: int, values: Sequence[Fraction]) -> TailCase:
        for place, each in enumerate(self.stages[point].variables):
            if each.data[0] == self.name and values[place] >= self.least:
                base = self.least + (values[place] - self.least) // 1 % self.period
                return TailCase(
                    point, (*values[:place], Fraction(base), *values[place + 1 :]), place
                )
        return TailCase(point, tuple(values), None)

    def samples(self, case: TailCase) -> list[tuple[Fraction, ...]]:
        """Enough states of the case to fit a polynomial, and then a far one."""
        if (place := case.place) is None:
            return [case.values]
        return [
            (*case.values[:place], case.values[place] + self.period * u, *case.values[place + 1 :])
            for u in (*range(self.degree + 1), FAR)
        ]

    def condition(self, case: TailCase) -> Term:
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

    def formula(self, case: TailCase, poly: Poly) -> Term:
        """A polynomial in u as a term in the unbounded variable."""
        if case.place is None:
            return add(from_flint(poly[0]))
        name = self.stages[case.point].variables[case.place]
        powers = enumerate(poly((ROUND - to_flint(case.values[case.place])) / self.period).coeffs())
        return add(*(_monomial(from_flint(c), name, power) for power, c in powers if c))

    def by_halves(self, cases: Sequence[TailCase], polys: Mapping[TailCase, Poly]) -> Term | None:
        """One term that finds a case by bisection, if the cases differ only in their remainders."""
        place = cases[0].place
        if (
            place is None
            or len({(c.place, c.values[:place], c.values[place + 1 :]) for c in cases}) > 1
        ):
            return None
        name = self.stages[cases[0].point].variables[place]
        remainders = {case.values[place] % self.period: case for case in cases}

        def found(among: Sequence[Fraction]) -> Term:
            if not (half := len(among) // 2):
                return self.formula(remainders[among[0]], polys[remainders[among[0]]])
            is_low = name <= self.period * floor(name / self.period) + among[half - 1]
            return if_else(is_low, found(among[:half]), found(among[half:]))

        return found(sorted(remainders))

    def round(self, case: TailCase) -> tuple[Round[Any], list[tuple[Origin, Pick[Any]]]]:
        """What one round does from the states of this case, and the choices in it."""
        choices: list[tuple[Origin, Pick[Any]]] = []

        def visit(
            node: Round[Term], points: list[Point], picks: int, faces: tuple[Term, ...]
        ) -> Round[Any]:
            match node:
                case Test(test, then, otherwise) | Coin(test, then, otherwise):
                    share = _throughout(test, points)
                    ways = ((share, then, picks), (1 - share, otherwise, picks + count_picks(then)))
                    sides = tuple((p, visit(t, points, n, faces)) for p, t, n in ways if p)
                    return sides[0][1] if len(sides) == 1 else Mix(sides)
                case Pick(then, otherwise):
                    earlier = len(choices)
                    first = visit(then, points, picks + 1, faces)
                    second = visit(otherwise, points, picks + 1 + count_picks(then), faces)
                    pick = Pick(first, second)
                    choices.insert(earlier, (Origin(picks, all_of(*faces)), pick))
                    return pick
                case Throw(face, size, then):
                    count, branches = int(_throughout(size, points)), []
                    for shown in range(1, count + 1):
                        later = [{**point, face: Fraction(shown)} for point in points]
                        seen = (*faces, equal(face, shown))
                        branches.append((Fraction(1, count), visit(then, later, picks, seen)))
                    return Mix(tuple(branches))
                case End(payoff):
                    return End(fitted([evaluate(payoff, point) for point in points]))
                case Go():
                    return self._onward(node, points)
            raise Declined("the game can fail")

        variables, tree = self.stages[case.point]
        points = [dict(zip(variables, state, strict=True)) for state in self.samples(case)]
        return visit(tree, points, 0, ()), choices

    def _onward(self, leaf: Go[Term], points: list[Point]) -> Go[Poly]:
        states = [[evaluate(value, point) for value in leaf.values] for point in points]
        case, *others = (self.of(leaf.point, state) for state in states)
        if any(other != case for other in others):
            raise Uneven(f"where a round leads depends on the size of `{self.name}`")
        reward, u = fitted([evaluate(leaf.reward, point) for point in points]), NOTHING
        if (place := case.place) is not None:
            u = fitted([(state[place] - case.values[place]) / self.period for state in states])
        return Go(self.number(case), (u,), reward)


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


def average(
    tree: Round[Any],
    leaf: Callable[[Poly, Go[Poly] | None], Poly],
    pick: Callable[[Pick[Any]], Poly],
) -> Poly:
    """The mean over chance of what `leaf` makes of each reward and of the way on, if any."""
    match tree:
        case Mix(branches):
            spend("proof", 3 * len(branches))
            return sum((to_flint(p) * average(to, leaf, pick) for p, to in branches), NOTHING)
        case Pick():
            return pick(tree)
        case Go():
            return leaf(tree.reward, tree)
    assert isinstance(tree, End), "the round of a case has no test left"
    return leaf(tree.payoff, None)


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
