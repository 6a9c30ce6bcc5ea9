"""The written proof behind a rule that takes a formula for each round.

The rule's obligations are shown as they read for this game, with the tests that the invariant
decides left out. A first round to which play never returns needs no formula, and is worked out
last.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from symbolic.core.rounds import Coin, End, Go, Pick, Round, Test, Throw, nodes
from symbolic.kernel import games, rules
from symbolic.kernel.games.plays import variables_at
from symbolic.kernel.games.rounds import FACE, count_picks, decided, mean, round_at
from symbolic.kernel.terms import TRUE, Term, integer, real, substitute, variable
from symbolic.prove.games import principles
from symbolic.prove.games.written_formulas import (
    Formula,
    as_formula,
    collected,
    either,
    onward,
    pruned,
    settled,
    substituted,
)
from symbolic.prove.games.written_renewal import Sums
from symbolic.prove.logic.steps import Proof
from symbolic.prove.outline import Lines, Part, say


class Rounds:
    """The claims of a rule, in variables that a reader can tell from those of the statement."""

    def __init__(
        self,
        game: Term,
        claims: Sequence[games.Attained],
        given: Iterable[Term],
        higher: Iterable[Term] = (),
    ) -> None:
        self.play, self.given = games.Play.of(game), list(map(rules.assume, given))
        around = (game, *(fact.conclusion for fact in self.given))
        self.taken = {each.data[0] for part in around for each in part.free}
        self.renamed: dict[str, str] = {}
        self.claims = {claim.point: claim for claim in claims}
        self.sums = Sums([*(claim.mean for claim in claims), *higher])
        self.variables = {claim.point: self._variables(claim) for claim in claims}
        self.trees = {point: pruned(self._round(point), self.facts(point)) for point in self.claims}
        targets = {leaf.point for tree in self.trees.values() for leaf in onward(tree)}
        self.entered = self.play.start in self.claims and self.play.start not in targets
        self.points = [at for at in self.claims if not (self.entered and at == self.play.start)]

    def _variables(self, claim: games.Attained) -> dict[Term, Term]:
        found = {}
        names = variables_at(self.play.program, claim.point)
        for old, name in zip(claim.variables, names, strict=True):
            if name in self.taken or not name.strip("_").isidentifier():
                name = self.renamed.setdefault(name, self.spare("xyzuw", self.renamed.values()))
            found[old] = variable(name, old.sort)
        return found

    def spare(self, wishes: str, but: Iterable[str] = ()) -> str:
        live = (name for names in self.play.program.live for name in names)
        used = {*self.taken, *live, *but}
        letters = (*wishes, *(f"{wishes[0]}{n}" for n in range(1, len(used) + 2)))
        return next(letter for letter in letters if letter not in used)

    def _round(self, point: int) -> Round[Term]:
        return round_at(self.play, point, list(self.variables[point].values()))

    def own(self, point: int, part: Term) -> Term:
        return substitute(part, self.variables[point])

    def facts(self, point: int) -> list[Proof]:
        return [*self.given, rules.assume(self.own(point, self.claims[point].invariant))]

    def played(self, point: int) -> Round[Term]:
        """The round under the strategy of the claims, or with its choices if they have none."""
        if not self.claims[point].choices:
            return self.trees[point]
        choices = (self.own(point, each) for each in self.claims[point].choices)
        return pruned(decided(self._round(point), choices), self.facts(point))

    @property
    def ends_at_once(self) -> bool:
        return not any(onward(self.played(point)) for point in self.points)

    @property
    def has_choices(self) -> bool:
        return any(count_picks(tree) for tree in self.trees.values())

    # Formulas.

    def applied(self, letter: str, point: int, values: Iterable[Term] | None = None) -> Formula:
        name = f"{letter}_{self.points.index(point) + 1}" if len(self.points) > 1 else letter
        given = self.variables[point].values() if values is None else values
        arguments = [self.expression(value) for value in given]
        return sympy.Function(name)(*arguments) if arguments else sympy.Function(name)()

    def expression(self, part: Term) -> Formula:
        faces = (each for each in part.free if each.data[0].startswith(FACE))
        plain = substitute(part, {k: integer(self.index(k).name) for k in faces})
        return self.sums.shortened(as_formula(plain, self.sums.special))

    def index(self, face: Term) -> Formula:
        earlier: list[str] = []
        for _ in range(int(face.data[0].removeprefix(FACE)) + 1):
            earlier.append(self.spare("kjil", earlier))
        return sympy.Symbol(earlier[-1])

    def plain(self, point: int, part: Term) -> Formula:
        """A formula of the claim at this point, collected in the point's variables."""
        whole = self.expression(settled(self.own(point, part), self.facts(point)))
        return collected(whole, *map(self.expression, self.variables[point].values()))

    def definitions(self, letter: str, formulas: Mapping[int, Term]) -> list[tuple[Any, str, Any]]:
        return [(self.applied(letter, at), "=", self.plain(at, formulas[at])) for at in self.points]

    def step(
        self,
        point: int,
        tree: Round[Term],
        letter: str,
        count: Callable[[Term], Term] = lambda x: x,
    ) -> Formula:
        """The mean of what the round earns, as `count` counts it, plus the function after it."""
        best = sympy.Max if self.play.sign == 1 or letter == "B" else sympy.Min

        def later(leaf: Go[Term] | End[Term]) -> Formula:
            goes = isinstance(leaf, Go) and leaf.point in self.points
            return self.applied(letter, leaf.point, leaf.values) if goes else sympy.S.Zero  # type: ignore[union-attr]

        def earned(leaf: Go[Term] | End[Term]) -> Term:
            return count(leaf.reward if isinstance(leaf, Go) else leaf.payoff)

        def visit(node: Round[Term], facts: list[Proof]) -> Formula:
            match node:
                case Go() | End():
                    return self.expression(settled(earned(node), facts)) + later(node)
                case Pick(then, otherwise):
                    return best(visit(then, facts), visit(otherwise, facts), evaluate=False)
                case Coin(chance, then, otherwise):
                    p = self.expression(chance)
                    return p * visit(then, facts) + (1 - p) * visit(otherwise, facts)
                case Test(test, then, otherwise):
                    first = visit(then, [*facts, rules.assume(test)])
                    second = visit(otherwise, [*facts, rules.assume(~test)])
                    return either(self.expression(test), first, second)
                case Throw():
                    return closed(node, facts) or summed(node, facts)
            return sympy.S.Zero

        def closed(node: Throw[Term], facts: list[Proof]) -> Formula:
            """Where the faces decide only which of a few states comes next."""
            leaves = onward(node)
            faces = {each.face for each in nodes(node) if isinstance(each, Throw)}
            if (
                count_picks(node)
                or not leaves
                or any(v.free & faces for x in leaves for v in x.values)
            ):
                return None
            names = {later(leaf): real(f"later#{n}") for n, leaf in enumerate(leaves)}
            whole = mean(node, lambda x: earned(x) + (names[later(x)] if isinstance(x, Go) else 0))
            back = {self.expression(name): function for function, name in names.items()}
            return collected(self.expression(settled(whole, facts)), *back).xreplace(back)

        def summed(node: Throw[Term], facts: list[Proof]) -> Formula:
            """A first or last face that is tested for stands outside the sum."""
            face, then, size = node.face, node.then, self.expression(node.size)
            k, low, high, apart = self.index(face), sympy.S.One, size, sympy.S.Zero
            inside = [*facts, rules.assume(face >= 1), rules.assume(face <= node.size)]
            if isinstance(then, Test) and then.test.op == "=" and face in then.test.args:
                at = self.expression(then.test.args[then.test.args[0] is face])
                if at in (low, high):
                    apart, then = visit(then.then, inside).xreplace({k: at}), then.otherwise
                    low, high = (low + 1, high) if at == low else (low, high - 1)
            total = apart + sympy.Sum(visit(then, inside), (k, low, high))
            return sympy.Mul(1 / size, total, evaluate=False)

        return visit(tree, self.facts(point))

    # Sentences.

    def states(self) -> Iterator[Part]:
        program = self.play.program
        used = {name for at in self.points for name in variables_at(program, at)}
        for name, letter in self.renamed.items():
            if name in used:
                stem = name.partition("#")[0]
                what = f"`{stem}`" if stem.strip("_").isidentifier() else "the loop's own counter"
                yield say("Let {} be the value of {} when a round starts.", real(letter), what)
        for number, point in enumerate(self.points, 1):
            place = f"line {program.code[point].line}" + f" (index {number})" * (
                len(self.points) > 1
            )
            invariant = self.own(point, self.claims[point].invariant)
            if invariant is TRUE:
                yield say("A round starts at {}.", place)
            else:
                yield say("Consider the rounds that start at {} with {}.", place, invariant)
        if any(self.claims[point].invariant is not TRUE for point in self.points):
            yield say("Play never leaves these states.")

    def means(self, optimal: bool = False) -> Iterator[Part]:
        """V, with Bellman's equation for the strategy or, if it is `optimal`, for the best."""
        formulas = self.definitions("V", {at: self.claims[at].mean for at in self.points})
        yield from self.sums.introduced()
        if self.ends_at_once and not optimal:
            yield say("Such a round ends the game, with the mean payoff")
            yield from (Lines(formulas), say("."))
            return
        trees = {at: self.trees[at] if optimal else self.played(at) for at in self.points}
        yield say("Bellman's equation reads")
        yield Lines([(self.applied("V", at), "=", self.step(at, trees[at], "V")) for at in trees])
        yield from (say(", and substitution shows that it is solved by"), Lines(formulas), say("."))

    def weights(self) -> Iterator[Part]:
        rows = []
        for at in self.points:
            now = 1 + sympy.Abs(self.applied("V", at))
            later = self.step(at, self.played(at), "W", abs)
            rows.append((self.applied("W", at), ">=", sympy.Add(now, later)))
        yield say("The Lyapunov function")
        yield Lines(self.definitions("W", {at: self.claims[at].weight for at in self.points}))
        yield from (say("is not negative, and satisfies"), Lines(rows))
        yield say(". By {}, the game ends and $V$ is its mean payoff.", principles.MEAN)

    def caps(self, caps: Mapping[int, Term]) -> Iterator[Part]:
        yield from (say("For every strategy, take the cap"), Lines(self.definitions("U", caps)))
        yield say(". It satisfies Bellman's inequality,")
        sign = ">=" if self.play.sign == 1 else "<="
        yield Lines(
            [
                (self.applied("U", at), sign, self.step(at, self.trees[at], "U"))
                for at in self.points
            ]
        )

    def ceilings(self, letter: str, ceilings: Mapping[int, Term], floor: Term) -> Iterator[Part]:
        """Why the function of this letter, which satisfies Bellman's inequality, is a bound."""
        side = "at least" if self.play.sign == 1 else "at most"
        least = self.play.sign * self.expression(settled(floor, self.given))
        yield say("Also {} is {} {}, and", f"${letter}$", side, collected(least))
        yield Lines(self.definitions("B", ceilings))
        yield say(
            "bounds the mean of what a round earns in the player's favour plus $B$ after it,"
            " whatever is chosen. By {}, no strategy does better than {}.",
            principles.CAP,
            f"${letter}$",
        )

    def from_start(self, letter: str, formulas: Mapping[int, Term]) -> tuple[Formula, Formula]:
        """A function at the start of play: in terms of the later rounds, and worked out."""
        start = self.play.start
        pairs = list(zip(self.variables[start].values(), self.play.values, strict=True))
        values = {self.expression(name): self.expression(value) for name, value in pairs}
        whole = substitute(self.own(start, formulas[start]), dict(pairs))
        result = collected(self.expression(settled(whole, self.given)), *values.values())
        if not self.entered:
            return self.applied(letter, start, self.play.values), result
        tree = self.played(start) if letter == "V" else self.trees[start]
        return substituted(self.step(start, tree, letter), values), result

    def start(self) -> Iterator[Part]:
        first, result = self.from_start("V", {at: c.mean for at, c in self.claims.items()})
        if not first.has(AppliedUndef):
            yield say("So the mean payoff is {}.", result)
            return
        yield say("From the start of play, the mean is therefore")
        yield from (Lines([(first, "=", result)]), say("."))


def by_weight(rule: Proof, given: Iterable[Term]) -> Iterator[Part]:
    """For `drift_mean`."""
    rounds = Rounds(*rule.args, given)  # type: ignore[call-arg]
    if rounds.points:
        yield from (*rounds.states(), *rounds.means())
        yield from () if rounds.ends_at_once else rounds.weights()
    yield from rounds.start()


def by_bounds(rule: Proof, given: Iterable[Term], *lemmas: Proof) -> Iterator[Part]:
    """For `value_bounds`, where the strategy stops at once. The lemmas give the inequality."""
    game, claims, bounds, floor = rule.args
    rounds = Rounds(game, claims, given)
    caps, ceilings = (
        dict(zip(rounds.claims, each, strict=True)) for each in zip(*bounds, strict=True)
    )
    yield from rounds.states()
    yield say("For one bound, let the player stop at the first chance.")
    yield from (*rounds.means(), *(() if rounds.ends_at_once else rounds.weights()))
    yield from rounds.caps(caps)
    cited = " and ".join(["{}"] * len(lemmas))
    yield say(f", by {cited}.", *lemmas) if lemmas else say(", as working out the mean shows.")
    yield from rounds.ceilings("U", ceilings, floor)
    means = {at: claim.mean for at, claim in rounds.claims.items()}
    for lead, letter, formulas in (("stopping", "V", means), ("the cap", "U", caps)):
        first, result = rounds.from_start(letter, formulas)
        yield say(f"From the position in hand, {lead} gives the bound")
        if first == result:
            yield say("{}.", result)
        else:
            yield from (Lines([(first, "=", result)]), say("."))


def slack(total: Term, gain: Term, survival: Term, margin: Term) -> Iterator[Part]:
    """What comes before `by_bounds`, where the cap is the payoff plus a margin."""
    gained, lasts = (collected(as_formula(x), as_formula(total)) for x in (gain, survival))
    yield say(
        "One more roll and then stopping gains {} over stopping at once, and the roll leads back to"
        " the choice with chance {}. Take any {} with {}.",
        gained,
        lasts,
        margin > 0,
        sympy.Le(gained, collected(1 - lasts) * as_formula(margin), evaluate=False),
    )


def threshold(reached: Term) -> Iterator[Part]:
    yield say(
        "If the gain of one roll is positive, the first bound shows that going on beats stopping."
        " If it is not, the margin may be as small as we like, and the second shows that going on"
        " is no better than stopping. That is so just when {}.",
        reached,
    )


def beyond_exits(rule: Proof) -> Iterator[Part]:
    """For the formulas of `finite_with_tail`."""
    game, _, _, claims, ceilings, floor = rule.args
    rounds = Rounds(game, claims, ())
    has_choices = any(claim.choices for claim in claims)
    yield from (*rounds.states(), *rounds.means(optimal=has_choices))
    if has_choices and rounds.ends_at_once:
        yield say("The player attains this by ending the game in the first of these rounds.")
    elif has_choices:
        yield from (say("Let the player take a best option in each round."), *rounds.weights())
    elif not rounds.ends_at_once:
        yield from rounds.weights()
    if has_choices:
        yield from rounds.ceilings("V", dict(zip(rounds.claims, ceilings, strict=True)), floor)
