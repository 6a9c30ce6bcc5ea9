"""Prove the value of a game with an unbounded total: a table below a point, formulas beyond it.

The solver gives the point and the values. The strategy, and the weights that show that it ends the
game and that no other does better, are found here.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_poly

from symbolic.algebra.bounds import Amount
from symbolic.algebra.polynomials import Poly, from_flint
from symbolic.algebra.univariate import ROUND
from symbolic.core.errors import Declined
from symbolic.core.numbers import whole_if_possible
from symbolic.core.rounds import End, Go, Mix, Pick, Round, nodes
from symbolic.kernel import games
from symbolic.kernel.games.finite import Exits
from symbolic.kernel.games.rounds import count_picks
from symbolic.kernel.terms import FALSE, TRUE, Term, any_of, if_else, term
from symbolic.methods.tail.witness import Witness
from symbolic.model.machine import Machine, State
from symbolic.prove.failure import Unproved
from symbolic.prove.games.cases import (
    NOTHING,
    Cases,
    Head,
    Origin,
    TailCase,
    Uneven,
    average,
    fitted,
    heads_after,
    stages,
)
from symbolic.prove.games.rounds import discharge_obligations
from symbolic.prove.games.tables import bellman_table, machine_of, require_bellman, too_large
from symbolic.prove.games.written import written
from symbolic.prove.logic.steps import Proof
from symbolic.prove.outline import explain

MOST_MOVES_BELOW = 40_000
MOST_MOVES_BEYOND = 600
MOST_CASES = 60
LONGEST_CHAIN = 6
MOST_SWEEPS = 2_000
MARGINS = (0, 1, 10, 100)
"""How far past the solver's point the formulas may start: a loop's head is not yet at its roll."""

Polys = Mapping[TailCase, Poly]


def prove_threshold(game: Term, witness: Witness, value_at: Callable[[State], Amount]) -> Proof:
    """`game = its value`, among all strategies."""
    play = games.Play.of(game)
    machine, rounds = machine_of(play), stages(play)
    for margin in MARGINS:
        least, degree = witness.start + margin, max(witness.degree, 1)
        cases = Cases(rounds, witness.variable, least, witness.period, degree)
        try:
            tail = _Tail(cases, machine, value_at, play.sign)
        except Uneven as error:
            failure = error
        else:
            return tail.prove(game)
    raise failure


class _Tail:
    """The cases beyond the threshold, with all that can be reached from them."""

    def __init__(
        self, cases: Cases, machine: Machine, value_at: Callable[[State], Amount], sign: int
    ) -> None:
        self.cases, self.machine, self.value_at, self.sign = cases, machine, value_at, sign
        exits = _exits(cases)
        self.exits: Exits = tuple(
            (point, tuple(map(whole_if_possible, values)), self.worth(point, values))
            for point, values in exits
        )
        self.rounds: dict[TailCase, Round[Any]] = {}
        self.picks: dict[TailCase, list[tuple[Origin, Pick[Any]]]] = {}
        self.explore(cases.of(*head) for head in exits)
        self.means = {
            case: fitted([self.worth(case.point, state) for state in cases.samples(case)])
            for case in self.rounds
        }
        self.points = sorted({case.point for case in self.rounds})

    def explore(self, first: Iterable[TailCase]) -> None:
        moves = 0
        for case in first:
            self.cases.number(case)
        for case in self.cases.met:
            self.rounds[case], self.picks[case] = self.cases.round(case)
            moves += sum(isinstance(node, Go | End) for node in nodes(self.rounds[case]))
            if len(self.cases.met) > MOST_CASES or moves > MOST_MOVES_BEYOND:
                limit = f"{MOST_CASES} cases, or {MOST_MOVES_BEYOND} moves,"
                raise too_large(f"{limit} that can be reached from beyond its threshold")

    def worth(self, point: int, values: Iterable[Fraction]) -> Fraction:
        reward, state = self.machine.enter(point, tuple(map(whole_if_possible, values)))
        rest = Fraction(0) if state is None else self.value_at(state)
        if not isinstance(rest, int | Fraction):
            raise Declined("only exact values are proved, and this game's are enclosed")
        return reward + Fraction(rest)

    def prove(self, game: Term) -> Proof:
        entered = (self.machine.enter(point, values)[1] for point, values, _ in self.exits)
        known = {state for state in entered if state}
        table = bellman_table(self.machine, self.value_at, known)
        weights = self.weights()
        means = tuple(self.claim(point, weights) for point in self.points)
        ceilings: tuple[Term, ...] = ()
        floor = term(0)
        if any(claim.choices for claim in means):
            floor, found = self.floor(), self.ceilings()
            ceilings = tuple(self.formula(point, found) for point in self.points)
        rule = games.finite_with_tail(game, table, self.exits, means, ceilings, floor)
        try:
            proof = discharge_obligations(rule, degree=self.cases.degree)
        except Unproved:
            require_bellman(self.machine, self.value_at, known, self.sign)
            raise
        if proof is rule:
            return explain(proof, written("tables:finite_game", game, table))
        below = written("tables:below_exits", game, table, self.exits)
        return explain(proof, written("rounds:beyond_exits", rule), below)

    def claim(self, point: int, weights: Polys) -> games.Attained:
        variables, tree = self.cases.stages[point]
        invariant = any_of(*(self.cases.condition(case) for case in self.at(point)))
        choices = tuple(self.choice(point, number) for number in range(count_picks(tree)))
        mean, weight = self.formula(point, self.means), self.formula(point, weights)
        return games.Attained(point, variables, invariant, mean, weight, choices)

    def at(self, point: int) -> list[TailCase]:
        return [case for case in self.rounds if case.point == point]

    def formula(self, point: int, polys: Polys) -> Term:
        """One term for all the cases of a stage. The commonest formula needs no test."""
        where: dict[Term, list[Term]] = {}
        for case in self.at(point):
            formula = self.cases.formula(case, polys[case])
            where.setdefault(formula, []).append(self.cases.condition(case))
        cases = self.at(point)
        if (
            len(where) > LONGEST_CHAIN
            and (halved := self.cases.by_halves(cases, polys)) is not None
        ):
            return halved
        *others, whole = sorted(where, key=lambda formula: len(where[formula]))
        for formula in others:
            whole = if_else(any_of(*where[formula]), formula, whole)
        return whole

    def choice(self, point: int, number: int) -> Term:
        """When the strategy takes the first branch of this `Pick`."""
        seen = [
            (self.cases.condition(case) & origin.faces, self.takes(pick) is pick.then)
            for case in self.at(point)
            for origin, pick in self.picks[case]
            if origin.number == number
        ]
        taken = [condition for condition, takes in seen if takes]
        return FALSE if not taken else TRUE if len(taken) == len(seen) else any_of(*taken)

    def takes(self, pick: Pick[Any]) -> Round[Any]:
        """The better branch for large u, or else the one more likely to end the game now."""

        def merit(branch: Round[Any]) -> tuple[list[fmpq], fmpq]:
            mean = self.played(branch, lambda reward, to: reward + self.after(to, self.means))
            ending = self.played(branch, lambda _, to: NOTHING + int(to is None))
            powers = range(self.cases.degree, -1, -1)
            return [self.sign * mean[power] for power in powers], ending[0]

        return max(pick.then, pick.otherwise, key=merit)

    def after(self, to: Go[Poly] | None, polys: Polys) -> Poly:
        return NOTHING if to is None else polys[self.cases.met[to.point]](*to.values)

    def played(self, tree: Round[Any], worth: Callable[[Poly, Go[Poly] | None], Poly]) -> Poly:
        return average(tree, worth, lambda pick: self.played(self.takes(pick), worth))

    def without_picks(self, tree: Round[Any]) -> Round[Any]:
        if isinstance(tree, Mix):
            return Mix(tuple((p, self.without_picks(branch)) for p, branch in tree.branches))
        return self.without_picks(self.takes(tree)) if isinstance(tree, Pick) else tree

    def weights(self) -> Polys:
        rounds = {case: self.without_picks(tree) for case, tree in self.rounds.items()}

        def needed(case: TailCase, weights: Polys) -> Poly:
            later = self.played(
                rounds[case], lambda paid, to: _size(paid) + self.after(to, weights)
            )
            return 1 + _size(self.means[case]) + later

        return _raised(dict.fromkeys(rounds, NOTHING), needed, "the best strategy ends the game")

    def ceilings(self) -> Polys:
        def most(tree: Round[Any], ceilings: Polys) -> Poly:
            return average(
                tree,
                lambda paid, to: _larger(self.sign * paid, NOTHING) + self.after(to, ceilings),
                lambda pick: _larger(most(pick.then, ceilings), most(pick.otherwise, ceilings)),
            )

        return _raised(
            {case: _larger(self.sign * mean, NOTHING) for case, mean in self.means.items()},
            lambda case, ceilings: most(self.rounds[case], ceilings),
            "what the player can gain has a finite mean",
        )

    def floor(self) -> Term:
        return term(min(0, *(self.sign * from_flint(mean[0]) for mean in self.means.values())))


def _exits(cases: Cases) -> list[Head]:
    """The first states beyond the threshold that play can reach at the head of a loop."""
    queue: list[Head] = [(0, ())]
    exits: list[Head] = []
    seen, moves = set(queue), 0
    for point, values in queue:
        variables, tree = cases.stages[point]
        for head in heads_after(tree, dict(zip(variables, values, strict=True))):
            if (moves := moves + 1) > MOST_MOVES_BELOW:
                raise too_large(f"{MOST_MOVES_BELOW:,} moves below its threshold")
            if head not in seen:
                seen.add(head)
                (queue if cases.of(*head).place is None else exits).append(head)
    return exits


def _raised(start: Polys, needed: Callable[[TailCase, Polys], Poly], shown: str) -> Polys:
    """Raise coefficients to whole numbers until each is at least what is needed of it."""
    polys = dict(start)
    for _ in range(MOST_SWEEPS):
        settled = True
        for case in polys:
            for power, least in enumerate(needed(case, polys).coeffs()):
                if least > polys[case][power]:
                    polys[case] = _larger(polys[case], least.ceil() * ROUND**power)
                    settled = False
        if settled:
            return polys
    raise Declined(f"no weight was found to show that {shown}")


def _larger(first: Poly, second: Poly) -> Poly:
    """At least both, wherever u ≥ 0."""
    return fmpq_poly([max(first[p], second[p]) for p in range(max(len(first), len(second)))])


def _size(poly: Poly) -> Poly:
    return _larger(poly, -poly)
