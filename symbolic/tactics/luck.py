"""Theorems about pushing your luck, with parameters left symbolic: one more roll, and when to stop.

The game has one choice, to stop or to go on, and one variable, its total. The theorems speak of the
game played from the middle: from the choice, or from the line that follows the choice to go on.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain

from symbolic.kernel import games, rules
from symbolic.kernel.games.expressions import size_of
from symbolic.kernel.games.rounds import (
    Coin,
    End,
    Go,
    Pick,
    Round,
    Test,
    Throw,
    count_picks,
    decided,
    mean,
    nodes,
)
from symbolic.kernel.terms import (
    FALSE,
    REAL,
    TRUE,
    ZERO,
    Like,
    Term,
    add,
    equal,
    fresh,
    if_else,
    iff,
    real,
    substitute,
    term,
)
from symbolic.language import ir
from symbolic.language.errors import NoAnswer
from symbolic.language.machine import Machine
from symbolic.language.operations import options
from symbolic.language.values import literal
from symbolic.tactics.arithmetic import arith
from symbolic.tactics.cases import Stage, stages
from symbolic.tactics.closed_sums import right_side
from symbolic.tactics.logic import use
from symbolic.tactics.rounds import discharge_obligations, settle
from symbolic.tactics.steps import Fact, Proof, discharged, instance, proofs_of

DEGREE = 3
"""How many facts a proof may multiply: a bound on the total, and two on the die."""


class Luck:
    """A game of pushing your luck. The facts are about its arguments and its total.

    If the total is `rising`, no roll that goes on may lower it. The theorems about optimal play
    need that, and so does any theorem about a game that forces the player on at a low total.
    """

    def __init__(
        self,
        program: ir.Program,
        arguments: Mapping[str, Like],
        total: Term,
        stop: ir.Value,
        facts: Iterable[Fact],
        rising: bool = True,
    ) -> None:
        self.program, self.arguments, self.total, self.stop = program, arguments, total, stop
        self.facts, self.rising = proofs_of(facts), rising
        points = [at for at, here in enumerate(program.code) if isinstance(here, ir.Choose)]
        if len(points) != 1 or len(program.live[points[0]]) != 1:
            raise NoAnswer("the game must have one choice, with only its total in play")
        self.choice = points[0]
        [self.name] = program.live[self.choice]
        self.roll, self.stops_first = _after_going_on(program, self.choice, stop)
        self.sign = 1 if program.goal == "max" else -1

    def value_from(self, point: int, policy: str | None = None) -> Term:
        """The value of the game played from a point, with the total in hand."""
        if policy is not None:
            played = games.Play.of(games.value(self.program.source, {}, policy)).program
            point = _counterpart(self.program, point, played)
        arguments = {**self.arguments, self.name: self.total}
        return games.value(self.program.source, arguments, policy, point)

    @property
    def at_choice(self) -> Term:
        """What the game is worth when the choice is offered."""
        return self.value_from(self.choice)

    @property
    def going_on(self) -> Term:
        """What it is worth to roll again, and then to play as well as possible."""
        return self.value_from(self.roll)

    @property
    def one_more(self) -> Term:
        """The mean payoff of rolling once more and then stopping."""
        return self.value_from(self.roll, literal(self.stop))

    @property
    def at_random(self) -> Term:
        """The mean payoff from the choice on, if a fair coin makes every choice."""
        return self.value_from(self.choice, "uniform")

    def step_is(self, formula: Like) -> Proof:
        """`one_more = formula`."""
        claims = _Rounds(self, self.one_more).stopping_claims()
        return self.mean_is(self.one_more, formula, claims)

    def random_value_is(self, formula: Like) -> Proof:
        """`at_random = formula`."""
        rounds = _Rounds(self, self.at_random)
        sizes = {point: 1 + each for point, each in rounds.affine(size_of).items()}
        claims = rounds.claims(rounds.affine(_itself), rounds.affine(size_of, sizes))
        return self.mean_is(self.at_random, formula, claims)

    def mean_is(self, game: Term, formula: Like, claims: tuple[games.Attained, ...]) -> Proof:
        found = self.met(games.drift_mean(game, claims))
        return arith(equal(game, formula), found, *self.facts, degree=DEGREE)

    def stopping_is_optimal(self, threshold: Like) -> Proof:
        """Rolling again is worth no more than stopping exactly when the total reaches the threshold."""
        beaten = self.ordered(self.payoff, self.going_on, strictly=True)
        low, high = rules.assume(self.gain <= 0), rules.assume(~(self.gain <= 0))
        stops = arith(~beaten, self.enclosed(self.going_on, ZERO, low))
        slack = self.gain / (1 - self.survival)
        rolls = arith(beaten, self.enclosed(self.going_on, slack, high), high, *self.facts)
        reached = threshold <= self.total
        same = arith(iff(reached, self.gain <= 0), *self.facts, degree=DEGREE)
        optimal = self.ordered(self.going_on, self.payoff)
        cases = discharged(stops, [low.conclusion]), discharged(rolls, [high.conclusion])
        return rules.tautology(iff(reached, optimal), same, *cases, arith(iff(optimal, ~beaten)))

    def value_is(self, game: Term, formula: Like, *facts: Fact) -> Proof:
        """`game = formula`, where the facts show that one more roll gains nothing."""
        known = [*self.facts, *proofs_of(facts)]
        bounds = self.enclosed(game, ZERO, arith(self.gain <= 0, *known, degree=DEGREE))
        return arith(equal(game, formula), bounds, *known, degree=DEGREE)

    def ordered(self, worse: Term, better: Term, strictly: bool = False) -> Term:
        low, high = (worse, better)[:: self.sign]
        return low < high if strictly else low <= high

    def signed(self, amount: Term) -> Term:
        return amount if self.sign == 1 else -amount

    def met(self, rule: Proof, *facts: Proof) -> Proof:
        return discharge_obligations(rule, *self.facts, *facts, degree=DEGREE)

    @cached_property
    def payoff(self) -> Term:
        return _Rounds(self, self.at_choice).stopping_mean()

    @cached_property
    def gain(self) -> Term:
        """What one more roll gains for the player."""
        return self.signed(_Rounds(self, self.going_on).stopping_mean() - self.payoff)

    @cached_property
    def survival(self) -> Term:
        """The chance that one more roll leads back to the choice."""
        rounds = _Rounds(self, self.going_on)
        return rounds.at_start(rounds.unrolled(_until_choice, _itself))

    def enclosed(self, game: Term, slack: Term, *facts: Proof) -> Proof:
        """The game is worth what stopping next time is, and at most `slack` more than stopping now."""
        spare = fresh("slack", REAL, game, *(fact.conclusion for fact in self.facts))
        enough = rules.assume(spare >= 0), rules.assume(self.gain <= (1 - self.survival) * spare)
        rounds = _Rounds(self, game)
        claims, losses = rounds.stopping_claims(), rounds.losses()
        caps = [self.payoff_at(claim.variables[0]) + self.signed(spare) for claim in claims]
        bounds = tuple((cap, self.signed(cap) + losses) for cap in caps)
        rule = games.value_bounds(game, claims, bounds, self.signed(self.payoff))
        general = instance(self.met(rule, *enough), {spare: slack})
        return use(general, given=[*self.facts, *facts])

    def payoff_at(self, total: Term) -> Term:
        return substitute(self.payoff, {self.total: total})


class _Rounds:
    """The rounds that can follow a start. Each has one variable: the total at that time."""

    def __init__(self, luck: Luck, game: Term) -> None:
        self.luck, self.play = luck, games.Play.of(game)
        self.stages = stages(self.play, "#now")
        if any(self.play.program.live[point] != (luck.name,) for point in self.stages):
            raise NoAnswer("each round must start with only the total in play")

    def invariant(self, stage: Stage) -> Term:
        return stage.variables[0] >= self.luck.total if self.luck.rising else TRUE

    def choices(self, tree: Round) -> tuple[Term, ...]:
        return (TRUE if self.luck.stops_first else FALSE,) * count_picks(tree)

    def stopped(self, tree: Round) -> Round:
        return decided(tree, iter(self.choices(tree)))

    def simplified(self, stage: Stage, amount: Term) -> Term:
        known = [*self.luck.facts, rules.assume(self.invariant(stage))]
        return right_side(settle(amount, *known, degree=DEGREE))

    def at(self, formulas: Mapping[int, Term], leaf: Go) -> Term:
        [now] = self.stages[leaf.point].variables
        return substitute(formulas.get(leaf.point, ZERO), {now: leaf.values[0]})

    def at_start(self, formulas: Mapping[int, Term]) -> Term:
        return self.at(formulas, Go(self.play.start, self.play.values, ZERO))

    def step(
        self, tree: Round, formulas: Mapping[int, Term], count: Callable[[Term], Term]
    ) -> Term:
        def worth(leaf: Go | End) -> Term:
            if isinstance(leaf, End):
                return count(leaf.payoff)
            return count(leaf.reward) + self.at(formulas, leaf)

        return mean(tree, worth)

    def unrolled(
        self,
        played: Callable[[Round], Round],
        count: Callable[[Term], Term],
        extra: Mapping[int, Term] | None = None,
    ) -> dict[int, Term]:
        """The mean sum of what is earned from each stage, if play never comes back to one."""
        found: dict[int, Term] = {}
        for point, stage in reversed(self.stages.items()):
            total = self.step(played(stage.tree), found, count)
            found[point] = self.simplified(stage, extra[point] + total if extra else total)
        return found

    def affine(
        self, count: Callable[[Term], Term], extra: Mapping[int, Term] | None = None
    ) -> dict[int, Term]:
        """The same for a game without choices that does come back, as affine formulas."""
        import sympy

        from symbolic.tactics.translate import from_sympy, to_sympy

        unknowns = {
            point: (real(f"slope#{point}"), real(f"offset#{point}")) for point in self.stages
        }
        guesses = {at: a * self.stages[at].variables[0] + b for at, (a, b) in unknowns.items()}
        equations, names = [], {}
        for point, stage in self.stages.items():
            total = self.step(stage.tree, guesses, count) + (extra[point] if extra else 0)
            error = self.simplified(stage, total - guesses[point])
            names |= {each.data[0]: each for each in error.free}
            equations += [to_sympy(substitute(error, {stage.variables[0]: at})) for at in (0, 1)]
        wanted = [to_sympy(each) for pair in unknowns.values() for each in pair]
        if any(each.has(sympy.Piecewise) for each in equations):
            raise NoAnswer("the mean is not one affine function of the total")
        found = next(iter(sympy.linsolve(equations, wanted)), None)
        if found is None:
            raise NoAnswer("no affine function of the total solves the game's equations")
        solution = (from_sympy(sympy.factor(each), names) for each in found)
        values = dict(zip(chain.from_iterable(unknowns.values()), solution, strict=True))
        return {point: substitute(guess, values) for point, guess in guesses.items()}

    def stopping_mean(self) -> Term:
        return self.at_start(self.unrolled(self.stopped, _itself))

    def stopping_claims(self) -> tuple[games.Attained, ...]:
        means = self.unrolled(self.stopped, _itself)
        sizes = {point: 1 + size_of(each) for point, each in means.items()}
        return self.claims(means, self.unrolled(self.stopped, size_of, sizes))

    def claims(
        self, means: Mapping[int, Term], weights: Mapping[int, Term]
    ) -> tuple[games.Attained, ...]:
        return tuple(
            games.Attained(
                point,
                stage.variables,
                self.invariant(stage),
                means[point],
                weights[point],
                self.choices(stage.tree),
            )
            for point, stage in self.stages.items()
        )

    def losses(self) -> Term:
        """At least as much as the player loses by any ending that pays a fixed amount."""
        fixed = set().union(*(argument.free for argument in self.play.arguments.values()))
        leaves = (node for stage in self.stages.values() for node in nodes(stage.tree))
        paid = dict.fromkeys(self.luck.signed(n.payoff) for n in leaves if isinstance(n, End))
        return add(*(if_else(each < 0, -each, 0) for each in paid if each.free <= fixed))


def _itself(earned: Term) -> Term:
    return earned


def _counterpart(program: ir.Program, point: int, played: ir.Program) -> int:
    """The same place in the program that has a policy built in. A choice may be a draw there."""
    here = program.code[point]
    kind = ir.Draw if isinstance(here, ir.Choose) else type(here)
    found = [
        other
        for other, there in enumerate(played.code)
        if (type(there), there.line, played.live[other]) == (kind, here.line, program.live[point])
    ]
    if len(found) != 1:
        raise NoAnswer(f"line {here.line} does too much for play to start there")
    return found[0]


def _until_choice(tree: Round) -> Round:
    """The round that pays 1 as soon as the choice is offered, and nothing else."""
    if isinstance(tree, Pick | End):
        return End(term(int(isinstance(tree, Pick))))
    if isinstance(tree, Test | Coin):
        return replace(tree, then=_until_choice(tree.then), otherwise=_until_choice(tree.otherwise))
    if isinstance(tree, Throw):
        return replace(tree, then=_until_choice(tree.then))
    return replace(tree, reward=ZERO) if isinstance(tree, Go) else tree


def _after_going_on(program: ir.Program, choice: int, stop: ir.Value) -> tuple[int, bool]:
    """The first point at which the choice to go on is behind, and whether stopping is listed first."""
    here, machine = program.code[choice], Machine(program, {})
    assert isinstance(here, ir.Choose), "the caller found it as a choice"
    if (
        ir.free_names(here.options)
        or len(offered := options(machine.evaluate(here.options, {}))) != 2
    ):
        raise NoAnswer("the choice must be between two fixed options")
    known, point = {here.name: offered[offered[0] == stop]}, here.next
    while program.live[point] != program.live[choice]:
        step = program.code[point]
        if not isinstance(step, ir.Assign | ir.Branch) or not (
            ir.free_names(*ir.operands(step)) <= known.keys()
        ):
            raise NoAnswer("what follows the choice to go on must depend on that choice alone")
        result = machine.evaluate(ir.operands(step)[0], known)
        if isinstance(step, ir.Assign):
            known[step.name] = result
        point = ir.successors(step)[isinstance(step, ir.Branch) and not result]
    return point, offered[0] == stop
