"""Exact values on infinitely many states: a table near the start, and polynomials beyond it.

The growing part of each polynomial is found first. What is left is a finite game, whose states
are the near states and one constant for each tail node. The result is then checked at every far
value at once, and the table is made longer until the check passes.
"""

from collections.abc import Mapping
from functools import cached_property

from symbolic.algebra.bounds import Bounds
from symbolic.algebra.polynomials import Poly
from symbolic.core.errors import Declined, LimitReached, NoAnswer
from symbolic.core.ir import Goal, Value
from symbolic.engine.solved import Infinite
from symbolic.methods.finite.solver import FiniteSolved, solve_finite
from symbolic.methods.tail import polynomials
from symbolic.methods.tail.divergence import can_wait_for_any_prize, outgrows_its_risk
from symbolic.methods.tail.growth_rates import find_growth, worth
from symbolic.methods.tail.polynomials import constant, constant_term, growing_part
from symbolic.methods.tail.quotient import ROOT, Fold, Node, image, marks_of
from symbolic.methods.tail.steps import Rules, Step, edges_of, forced, mapped, narrowed
from symbolic.methods.tail.tail_values import Far, Layout, Widen, lift
from symbolic.methods.tail.uniqueness import always_ends, justify
from symbolic.methods.tail.unknowns import listed
from symbolic.model.machine import Chance, Choice, Edge, State

MOST_LAYOUTS = 80
MOST_SOLUTIONS = 14
MOST_MISMATCHES = 4


class Mismatch(Widen):
    """The polynomial of a tail does not fit a state that a far step can fall back to."""


class Values:
    """A solution of Bellman's equation on a fold. `check` shows that it is the value."""

    def __init__(self, fold: Fold, goal: Goal, digits: int) -> None:
        self.fold, self.goal, self.digits = fold, goal, digits
        self.sense = 1 if goal == "max" else -1
        self.growth = find_growth(fold, self.sense)
        self.far_states = {state for state, (node, *_) in fold.places.items() if node in fold.tails}
        self.steps = {node: self.constant_step(node) for node in fold.steps}
        after = (state for node in fold.tails for _, state in edges_of(fold.steps[node]) if state)
        nodes = [*fold.tails, *(node for state in after for node in fold.places[state])]
        roots: dict[Edge, int] = {(0, node): 1 for node in nodes} or {(0, None): 1}
        self.steps[ROOT] = Chance(len(roots), roots)
        self.far = self.solve_from((0, ROOT))
        """The tails and all that they lead to: enough for the check, and often small."""

    @cached_property
    def whole(self) -> FiniteSolved:
        return self.solve_from(self.constant_edge(self.fold.rules.start))

    def solve_from(self, start: Edge) -> FiniteSolved:
        try:
            solved = solve_finite(self.fold.system(start, self.steps), self.goal, self.digits)
        except LimitReached:
            raise
        except NoAnswer as error:
            raise Declined("play may go on for ever, or gain without end") from error
        if len(solved.states) < len(solved.graph.states) - 1:
            raise Declined("some options lead to play that never ends")
        return solved

    def solver_of(self, node: Node) -> FiniteSolved:
        return self.far if node in self.far.graph.numbers else self.whole

    def options(self, node: Node) -> tuple[Value, ...]:
        """The optimal options, the one that ends the game soonest first."""
        return self.solver_of(node).best(node)

    def constant_step(self, node: Node) -> Step:
        """The step of the finite game: constant terms, and no option whose growth is worse."""
        fold, step = self.fold, self.fold.steps[node]
        if node not in fold.tails and self.far_states.isdisjoint(to for _, to in edges_of(step)):
            return step
        if node in fold.tails and isinstance(step, Choice):
            step = narrowed(step, lambda edge: self.keeps_up(node, edge))
        return mapped(step, self.constant_edge)

    def constant_edge(self, edge: Edge) -> Edge:
        reward, state = edge
        node = state and self.fold.places[state][0]
        if node in self.growth or isinstance(reward, Far):
            return constant_term(worth(self.fold, self.growth, edge)), node
        return reward, node

    def keeps_up(self, node: Node, edge: Edge) -> bool:
        return bool(growing_part(worth(self.fold, self.growth, edge)) == self.growth[node])

    def formula(self, node: Node) -> Poly:
        value = self.solver_of(node).value_at(node)
        if isinstance(value, Bounds):
            raise Declined("the exact values are too large")
        return self.growth.get(node, 0) + constant(value)

    def check(self) -> None:
        self.argument = justify(self.fold, self.sense, self.growth, self.play)
        self.check_options()
        self.check_overlaps()
        self.value = self.whole.value

    def check_options(self) -> None:
        """Each option that was left out is strictly worse, at every far value."""
        reach = 0
        for node, region in self.fold.tails.items():
            step = self.fold.steps[node]
            for edge in step.edges if isinstance(step, Choice) else ():
                loss = self.formula(node) - self.through(edge)
                if not loss.is_constant() and not region.settled_sign(loss, region.reach):
                    reach = max(reach, region.reach_to_settle(loss))
        if reach:
            raise Widen(reach=reach)

    def through(self, edge: Edge) -> Poly:
        reward, state = edge
        return lift(reward) + (self.at(self.fold.places[state][0], state) if state else 0)

    def at(self, node: Node, state: State) -> Poly:
        return polynomials.substituted(self.formula(node), image(node, state))

    def check_overlaps(self) -> None:
        fold, layout = self.fold, self.fold.layout
        wrong = [
            len(marks_of(first)) == len(marks_of(other))
            for first, other in fold.overlaps
            if self.at(first, fold.generic(other)) != self.formula(other)
        ]
        if wrong:
            finer = _least_factor(layout.period) if any(wrong) else 1
            raise Mismatch(reach=2 * layout.reach, period=layout.period * finer)

    def play(self) -> Mapping[Node, Step]:
        """The steps when the optimal option that ends the game soonest is always taken."""
        return {
            node: forced(step, self.options(node)[0]) if isinstance(step, Choice) else step
            for node, step in self.fold.steps.items()
        }

    def locate(self, state: State) -> Node:
        node = self.fold.locate(state)
        if node is None:
            raise NoAnswer("no play of this game reaches this state")
        return node

    def value_at(self, state: State) -> Value:
        """What is still to be earned: a number, or a `Far` at a far state."""
        poly = self.at(self.locate(state), state)
        far = next((value for value in state if isinstance(value, Far)), None)
        return far.region.number(poly) if far is not None else constant_term(poly)

    def best(self, state: State) -> tuple[Value, ...]:
        return self.options(self.locate(state))


def fold_game(rules: Rules, layout: Layout) -> Fold:
    """Widen the layout until every test in the rules has one answer on each tail node."""
    for _ in range(MOST_LAYOUTS):
        try:
            return Fold(rules, layout)
        except Widen as need:
            layout = layout.widened(need)
    raise Declined("the rules treat ever larger values differently")


def solve_fold(fold: Fold, goal: Goal, digits: int, subject: str = "mean") -> Values:
    """Raises `Infinite` if the `subject` is shown to be so, and otherwise `Declined` on failure."""
    if can_wait_for_any_prize(fold, 1 if goal == "max" else -1):
        raise Infinite(
            f"the best mean is infinite: nothing but stopping ends this game, so the player can "
            f"wait until {listed(name for name, _ in fold.layout.sides)} is as large as they like",
            "Let a bust end the game, charge for each roll, or limit the number of rounds.",
        )
    mismatches = 0
    for _ in range(MOST_SOLUTIONS):
        try:
            values = Values(fold, goal, digits)
            values.check()
        except Declined:
            _refuse_if_infinite(fold, goal, subject)
            raise
        except Widen as need:
            mismatches += isinstance(need, Mismatch)
            if mismatches > MOST_MISMATCHES:
                raise Declined("it moves both ways, and the value is no polynomial in it") from None
            fold = fold_game(fold.rules, fold.layout.widened(need))
        else:
            return values
    if always_ends(fold, fold.steps):
        raise Declined("no point was found beyond which the best play stays the same")
    raise Declined("the player can go on for ever and gains by it, so the value may be infinite")


def _refuse_if_infinite(fold: Fold, goal: Goal, subject: str) -> None:
    senses = (1 if goal == "max" else -1,) if fold.has_choices else (1, -1)
    for sense in senses:
        if outgrows_its_risk(fold, sense):
            names = listed(name for name, _ in fold.layout.sides)
            whose = "best " * fold.has_choices
            raise Infinite(
                f"the {whose}{subject} is infinite{' (negative)' * (sense < 0)}: what is paid for "
                f"{names} grows at least as fast as the chance of going on falls",
                "Cap the payoff with min(...), or limit the number of rounds.",
            )


def _least_factor(number: int) -> int:
    return next((factor for factor in range(2, number + 1) if number % factor == 0), 2)
