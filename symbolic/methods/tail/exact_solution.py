"""An infinite game that has been solved exactly."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from symbolic.algebra.bounds import Amount
from symbolic.core.errors import Declined, NoAnswer
from symbolic.core.ir import Value
from symbolic.engine.solved import Law, Solved, Strategy
from symbolic.methods.finite.solver import FiniteSolved, solve_finite
from symbolic.methods.finite.table import between, ends
from symbolic.methods.situations import choice_titles
from symbolic.methods.tail.derived_games import EARNED, Clipped, Played, Squares, Surprises
from symbolic.methods.tail.enclosed import enclose
from symbolic.methods.tail.forward_law import Spread
from symbolic.methods.tail.quotient import Fold
from symbolic.methods.tail.steps import edges_of, mapped
from symbolic.methods.tail.tail_domain import Stepper
from symbolic.methods.tail.tail_formulas import Values, fold_game, solve_fold
from symbolic.methods.tail.tail_values import Mark
from symbolic.methods.tail.thresholds import tell
from symbolic.methods.tail.uniqueness import all_edges
from symbolic.methods.tail.unknowns import listed
from symbolic.methods.tail.witness import Witness, witness_of
from symbolic.model.machine import Chance, Choice, Edge, State

SCOUTING_MOVES = 40_000
SMALL = 400


class FoldedGame(Solved):
    def __init__(self, stepper: Stepper, values: Values, digits: int) -> None:
        self.stepper, self.values, self.digits = stepper, values, digits
        self.fold, self.played = values.fold, Played(values)
        self.value = values.value
        self.is_small = len(self.fold.steps) <= SMALL and not self.fold.overlaps
        sides, near = self.fold.layout.sides, len(self.fold.steps) - len(self.fold.tails)
        far = " or ".join(sorted({self.fold.in_words(Mark(sign, None)) for _, sign in sides}))
        how = "solved exactly" if isinstance(self.value, Fraction) else "enclosed"
        self.method = (
            f"Bellman's equation, {how} on {near:,} states, and by formula wherever "
            f"{listed(name for name, _ in sides).replace(' and ', ' or ')} is {far}."
        )

    @cached_property
    def witness(self) -> Witness | None:
        with suppress(Declined):
            return witness_of(self.values)
        return None

    def value_at(self, state: State) -> Fraction:
        """The optimal mean of what is still to be earned, however large the state."""
        try:
            return Fraction(self.values.value_at(state))
        except Declined as reason:
            raise NoAnswer(str(reason)) from None

    def best(self, state: State) -> tuple[Value, ...]:
        return self.values.best(state)

    def strategy(self) -> Strategy | None:
        return tell(self.values, choice_titles(self.stepper.program))

    def variance(self) -> Amount:
        self.require_known_play()
        with suppress(Declined):
            if any(state and reward != 0 for reward, state in all_edges(self.fold)):
                return self.mean_of(Surprises(self.values))
            least, most = ends(self.mean_of(Squares(self.values)))
            low, high = (end - self.fold.rules.start[0] for end in ends(self.value))
            squares = sorted([low**2, high**2])
            return between(least - squares[1], most - (0 if low < 0 < high else squares[0]))
        try:
            return enclose(self.stepper, self.fold.layout.sides, self.fold, self.digits).variance()
        except Declined as reason:
            raise NoAnswer(f"the variance is beyond the methods: {reason}") from None

    def mean_of(self, rules: Played) -> Amount:
        return solve_fold(fold_game(rules, self.fold.layout), "max", self.digits, "variance").value

    def law(self, most: int) -> Law:
        self.require_known_play()
        scout = Spread(self.played.start, self.roll_at, self.digits, SCOUTING_MOVES + 400 * most)
        window = scout.first(most + 1)
        clipped = self.clipped(window[0], window[-1]) if window else None
        if clipped is None:
            return self.spread.law(most)
        found = clipped.law(most + 3).chances
        chances = tuple(pair for pair in found if window[0] <= pair[0] <= window[-1])[:most]
        low, high = (sum((ends(c)[side] for _, c in chances), Fraction(0)) for side in (0, 1))
        return Law(chances, between(max(Fraction(0), 1 - high), 1 - low))

    def at(self, x: Fraction) -> tuple[Amount, Amount]:
        self.require_known_play()
        return (self.clipped(x, x) or self.spread).at(x)

    def clipped(self, low: Fraction, high: Fraction) -> FiniteSolved | None:
        """A finite game whose payoff has the same law between these two, if one is found."""
        sides = self.fold.layout.sides | {(EARNED, 1), (EARNED, -1)}
        try:
            fold = fold_game(
                Clipped(self.played, low, high), replace(self.fold.layout, sides=sides)
            )
        except Declined:
            return None
        if fold.overlaps:
            return None

        def placed(edge: Edge) -> Edge:
            return edge[0], edge[1] and fold.places[edge[1]][0]

        steps = {node: mapped(step, placed) for node, step in fold.steps.items()}
        return solve_finite(fold.system(placed(fold.rules.start), steps), "max", self.digits)

    @cached_property
    def spread(self) -> Spread:
        return Spread(self.played.start, self.roll_at, self.digits)

    def roll_at(self, state: State) -> Chance | None:
        step = self.played.expand(state)
        return step if isinstance(step, Chance) else None

    def require_known_play(self) -> None:
        if self.fold.overlaps and _ties_may_be_misordered(self.fold, self.values):
            raise NoAnswer(
                "it is not known which of the tied options ends this game soonest",
                "Give a policy.",
            )


def _ties_may_be_misordered(fold: Fold, values: Values) -> bool:
    """The finite game times optimal play exactly, unless that play can fall out of a tail."""
    start = fold.rules.start[1]
    queue = list(fold.places[start]) if start else []
    seen, falls, ties = set(queue), False, False
    for node in queue:
        step = fold.steps[node]
        edges = edges_of(step)
        if isinstance(step, Choice):
            edges = [edges[step.options.index(option)] for option in values.options(node)]
            edges = edges if edges[0][1] else edges[:1]
            ties |= len(set(edges)) > 1
        for _, state in edges:
            places = fold.places[state] if state else ()
            falls |= len(places) > 1
            queue += [place for place in places if place not in seen]
            seen.update(places)
    return falls and ties
