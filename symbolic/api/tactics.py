"""Tactics that take a game as users give it: by the solver, a formula, or a choice to stop."""

from collections.abc import Callable, Iterable
from functools import lru_cache

from symbolic.api.libraries import GameLike, load_game
from symbolic.core import ir
from symbolic.core.errors import BadInput, NoAnswer
from symbolic.core.ir import Value
from symbolic.core.operations import options
from symbolic.engine.midgame import Midgame
from symbolic.kernel.games import Play, value
from symbolic.kernel.terms import Like, Term, equal, subterms
from symbolic.model.machine import Machine
from symbolic.prove.arithmetic.arith import arith
from symbolic.prove.arithmetic.definitions import atoms
from symbolic.prove.logic.steps import Fact, Proof, discharged, proof_of, proofs_of
from symbolic.prove.logic.structure import use
from symbolic.prove.outline import explain, outline_of
from symbolic.reading.game import Game


def by_solver(goal: Term, *facts: Fact) -> Proof:
    """`arith`, after `solve` has proved the mean of each game whose parameters are all numbers.

    >>> by_solver(payoff("craps", n=6).mean < term(1) / 2).hypotheses
    ()
    """
    games = (part for part in subterms(goal) if part.op == "game" and not part.free)
    return arith(goal, *map(_solved, games), *facts)


@lru_cache(maxsize=16)
def _solved(quantity: Term) -> Proof:
    from symbolic.api.solve import solve

    play, about = Play.of(quantity), quantity.data
    if about.quantity != "value" or play.start or any(a.op != "number" for a in quantity.args):
        raise BadInput("the solver proves the mean of a whole game, with numbers as its parameters")
    values = {name: number.data for name, number in play.arguments.items()}
    solution = solve(Game.from_source(about.source), values, policy=about.policy)
    if solution.theorem is None:
        raise NoAnswer(f"the value was found, but not proved: {solution.unproved}")
    proof = proof_of(solution.theorem)
    if proof.conclusion.args[0] is not quantity:
        raise BadInput("the solver's theorem names every numeric parameter", "Give each to payoff.")
    return proof


def by_formula(goal: Term, *facts: Fact) -> Proof:
    """`mean = formula`, from the formula that `derive` proves. The facts must meet its conditions.

    Each parameter is a number, or a variable of its own name. A sum need only have the same terms
    as one of `derive`'s, however they are written.

    >>> mean = payoff("exploding", faces=integer("faces")).mean
    >>> faces, given = integer("faces"), assume(integer("faces") >= 2)
    >>> print(*by_formula(equal(mean, faces * (faces + 1) / (2 * faces - 2)), given).hypotheses)
    2 <= faces
    """
    from symbolic.prove.arithmetic.wholeness import needless_floors
    from symbolic.prove.sums.spelling import alike

    if goal.op != "=" or goal.args[0].op != "game":
        raise BadInput("the goal must equate the mean of a game with a formula")
    general, known = _derived(goal.args[0]), proofs_of(facts)
    found = use(discharged(general, general.hypotheses), given=known)
    sums = [[x for x in atoms(each) if x.op == "sum"] for each in (goal, found.conclusion)]
    known += needless_floors(goal, found.conclusion) if sums[0] else ()
    same = [next(filter(None, (alike(x, y, known) for y in sums[1])), None) for x in sums[0]]
    proof = arith(goal, found, *filter(None, same), *known, unfold=not sums[0])
    return explain(proof, *outline_of(general) or ())


@lru_cache(maxsize=16)
def _derived(quantity: Term) -> Proof:
    from symbolic.api.derive import derive

    play, about = Play.of(quantity), quantity.data
    names = [name for name, x in play.arguments.items() if x.op == "variable" and x.data[0] == name]
    values = {name: x.data for name, x in play.arguments.items() if x.op == "number"}
    if about.quantity != "value" or play.start or len(names) + len(values) < len(play.arguments):
        raise BadInput("each parameter must be a number, or a variable of its own name")
    mean = derive(
        Game.from_source(about.source), *names, parameters=values, policy=about.policy
    ).get("mean")
    if mean is None or mean.theorem is None:
        raise NoAnswer("`derive` proves no formula for the mean", "See `derive --explain`.")
    proof = proof_of(mean.theorem)
    if proof.conclusion.args[0] is not quantity:
        raise BadInput(
            "`derive`'s theorem names every numeric parameter, each with its default's sort",
            "Give each to payoff.",
        )
    return proof


class OneChoice:
    """A game that repeats one choice, to `stop` or to go on, seen from the middle of play.

    `total` is a variable named like the game's one total, which no roll that goes on may lower.
    `given` are facts about it and about the parameters.

    >>> res, given = integer("res"), [assume(integer("res") >= 10)]
    >>> play = OneChoice("push_your_luck", res, stop="stop", given=given, faces=10, minimum=10)
    >>> print(*play.prove(iff(45 <= res, play.going_on <= res)).hypotheses)
    10 <= res
    """

    def __init__(
        self,
        game: GameLike,
        total: Term,
        /,
        *,
        stop: Value,
        given: Iterable[Fact] = (),
        **parameters: Like,
    ) -> None:
        from symbolic.prove.games.value_bounds import Policies

        loaded = load_game(game)
        loaded.bind(dict.fromkeys(parameters, 1))  # Refuses a name that is no parameter.
        program = loaded.compile()
        point, offered = _the_choice(program)
        if stop not in offered:
            raise BadInput(f"the game offers {offered[0]!r} and {offered[1]!r}, not {stop!r}")
        whole = value(program.source, parameters)
        self._play = Midgame(whole, point, {total.data[0]: total}, offered, stop)
        self._policies = Policies(self._play, total, given)

    @property
    def at_choice(self) -> Term:
        """What the game is worth when the choice is offered."""
        return self._play.at_choice

    @property
    def at_random(self) -> Term:
        """The mean payoff from there on, if a fair coin makes every choice."""
        return self._play.at_random

    @property
    def going_on(self) -> Term:
        """What it is worth to roll again, and then to play as well as possible."""
        return self._play.going_on

    @property
    def one_more(self) -> Term:
        """The mean payoff of rolling once more and then stopping."""
        return self._play.one_more

    def prove(self, goal: Term, *facts: Fact) -> Proof:
        """Prove `quantity = formula`, `one_more − payoff = formula`, or the rule for stopping:
        `threshold ≤ total ↔ going_on ≤ payoff`. For `at_choice` and `going_on`, the facts must show
        that one more roll gains nothing.
        """
        proof = self._proof(goal, facts)
        return proof if proof.conclusion is goal else arith(goal, proof, *facts)

    def verify(
        self,
        goal: Term,
        *lemmas: Fact,
        invariant: Callable[[Term], Like],
        cap: Callable[[Term], Like],
        weight: Callable[[Term], Like],
    ) -> Proof:
        """Bound `at_choice` or `going_on` by the verification theorem, from functions of the total.

        The `invariant` holds at every later choice. There, stopping at once gives one bound, with
        the Lyapunov function `weight`. The `cap` gives the other: neither stopping nor one more
        roll may improve on it. The `lemmas` are used at every total, to show that.

        >>> res, given = integer("res"), [assume(integer("res") >= 45)]
        >>> play = OneChoice("push_your_luck", res, stop="stop", given=given, faces=10, minimum=10)
        >>> far = dict(invariant=lambda x: x >= 45, cap=lambda x: x, weight=lambda x: 1 + 2 * x)
        >>> print(*play.verify(equal(play.at_choice, res), **far).hypotheses)
        45 <= res
        """
        named = [each for each in (self.at_choice, self.going_on) if each in subterms(goal)]
        if len(named) != 1:
            raise BadInput("the goal must speak of either `at_choice` or `going_on`")
        bounds, outline = self._policies.verified(
            named[0], invariant, cap, weight, proofs_of(lemmas)
        )
        return explain(self._policies.follows(goal, bounds), outline)

    def _proof(self, goal: Term, facts: tuple[Fact, ...]) -> Proof:
        policies = self._policies
        match goal.op, goal.args:
            case "iff", (Term(op="<=", args=(threshold, _)), _):
                return policies.optimality.threshold_is(threshold)
            case "=", (Term(op="-", args=(_, payoff)), formula):
                policies.follows(equal(policies.payoff, payoff))
                return policies.follows(equal(self.one_more - payoff, formula), policies.step)
            case "=", (left, _) if left is self.one_more:
                return policies.restated(goal, policies.step)
            case "=", (left, _) if left is self.at_random:
                return policies.restated(goal, policies.random_value)
            case "=", (left, formula) if left is self.at_choice or left is self.going_on:
                return policies.optimality.value_is(left, formula, *facts)
        raise BadInput(
            "this is none of the claims that OneChoice proves", "See docs/reference/tactics.md."
        )


def _the_choice(program: ir.Program) -> tuple[int, tuple[Value, ...]]:
    """The point of the game's one choice, and its two options."""
    found = [(at, here) for at, here in enumerate(program.code) if isinstance(here, ir.Choose)]
    if len(found) == 1 and not ir.free_names(found[0][1].options):
        offered = options(Machine(program, {}).evaluate(found[0][1].options, {}))
        if len(offered) == 2:
            return found[0][0], offered
    raise NoAnswer("the game must have one choice, between two fixed options")
