"""The kernel's rules about games. Each step applies the prelude's theorem for its rule.

The kernel's obligations are the hypotheses of that theorem once Coq unfolds the game's definition.
So Coq builds them again for itself, and a step holds only if the two agree.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from symbolic.export.coq.arithmetic_games import ArithmeticGame
from symbolic.export.coq.games import Games
from symbolic.export.coq.syntax import BINDER, Text, call, cases, refuse
from symbolic.export.coq.terms import Replayed
from symbolic.kernel.games import Attained, Play
from symbolic.kernel.games.bellman import Means
from symbolic.kernel.games.rounds import count_picks, decided
from symbolic.kernel.terms import INTEGER, Term, fresh, substitute


def arithmetic(games: Games, term: Term) -> ArithmeticGame:
    definition = games.definition(term)
    if not isinstance(definition, ArithmeticGame):
        refuse("a symbolic proof about this game")
    return definition


def _introduced(count: int) -> str:
    return "intros " + " ".join(f"o{place}" for place in range(count)) + "."


class Region:
    """The claims of `drift_mean`, `value_bounds` or `finite_with_tail`, and their obligations.

    These are named `o0`, `o1`, ... in the kernel's order.
    """

    def __init__(self, games: Games, show: Replayed, term: Term, means: Means) -> None:
        self.show = show
        self.play = Play.of(term)
        self.game = arithmetic(games, term)
        self.stages = {stage[0]: Attained(*stage) for stage in means}
        self.rounds = {
            point: self.game.round_as_defined(self.play, point, stage.variables)
            for point, stage in self.stages.items()
        }
        self.has_choices = any(map(count_picks, self.rounds.values()))

    def by_state(self, text: Callable[[Attained], object], otherwise: str) -> str:
        branches = [
            (call(self.game.constructor(point), *map(self.show, stage.variables)).text, str(text(stage)))
            for point, stage in self.stages.items()
        ]
        complete = len(branches) == len(self.game.labels)
        return f"(fun x : {self.game.module}.state => {cases('x', branches, None if complete else otherwise)})"

    def formulas(self, terms: Sequence[Term]) -> str:
        by_point = dict(zip(self.stages, terms, strict=True))
        return self.by_state(lambda stage: self.show(by_point[stage.point]), "0")

    def opening(self, obligations: int) -> list[str]:
        """Name the game and the claims, check the rounds, and assume the obligations."""
        return [
            f"pose (g := {self.game.played(self.play, self.show)}).",
            f"pose (typed := {self.by_state(self._typed, 'True')}).",
            f"pose (claims := {self.by_state(self._claim, 'None')}).",
            "assert (tidy : forall x, region typed claims x -> well_formed g typed claims x).",
            self._each_state(lambda *_: "clear inside; split; [guarded | decided]."),
            _introduced(obligations) if obligations else "",
            "assert (attained : forall x, region typed claims x -> attainment g typed claims x).",
            "{ intros x there. split; [exact (tidy x there) | revert x there].",
            self._each_state(self._obligations(0, 3)) + " }",
        ]

    def enclosed(self, caps: str, ceilings: Sequence[Term], floor: Term) -> list[str]:
        """Prove `enclosed`, by the upper bound that follows the obligations of attainment."""
        bounds = f"{caps} {self.formulas(ceilings)} {self.show(floor).at(0)}"
        return [
            f"unshelve epose proof (region_with_choices g typed claims attained {bounds} _) as enclosed.",
            self._each_state(self._obligations(3 * len(self.stages), 2)),
        ]

    def enclosed_by_chance(self) -> list[str]:
        return [
            "unshelve epose proof (region_by_chance g typed claims attained _) as enclosed.",
            self._each_state(lambda *_: "split; [by_chance_alone | reflexivity]."),
        ]

    def _typed(self, stage: Attained) -> str:
        wholes = [f"whole {self.show(each)}" for each in stage.variables if each.sort is INTEGER]
        return " /\\ ".join([*wholes, "True"])

    def _claim(self, stage: Attained) -> Text:
        played = decided(self.rounds[stage.point], iter(stage.choices))
        parts = map(self.show, (stage.invariant, stage.mean, stage.weight))
        return call("Some", call("Build_claim _", *parts, self.game.round_text(played, self.show)))

    def _obligations(self, first: int, each: int) -> Callable[[int, Attained], str]:
        def proof(place: int, stage: Attained) -> str:
            values = [part for variable in stage.variables for part in self.show.supply(variable)]
            numbers = range(first + each * place, first + each * (place + 1))
            return f"exact ({_conjoined([call(f'o{n}', *values, Text('inside')) for n in numbers])})."

        return proof

    def _each_state(self, proof: Callable[[int, Attained], str]) -> str:
        """Prove `forall x, region typed claims x -> ...`, one constructor at a time."""
        patterns, proofs = [], []
        for point in self.game.labels:
            stage = self.stages.get(point)
            patterns.append(" ".join(self.show(v).text for v in stage.variables) if stage else "")
            if stage is None:
                proofs.append("{ destruct inside. }")
                continue
            wholes = [self.show.whole(v).text for v in stage.variables if v.sort is INTEGER]
            opening = f"destruct types as ({' & '.join(wholes)} & _). " if wholes else ""
            proofs.append(f"{{ {opening}{proof(list(self.stages).index(point), stage)} }}")
        split = f"intros x [types inside]; destruct x as [{' | '.join(patterns)}]."
        return "{ " + "\n    ".join([split, *proofs]) + " }"


def _conjoined(proofs: Sequence[Text]) -> Text:
    return proofs[0] if len(proofs) == 1 else call("conj", proofs[0], _conjoined(proofs[1:]))


def drift_mean(games: Games, show: Replayed, term: Term, means: Means) -> list[str]:
    region, start = Region(games, show, term, means), 3 * len(means)
    return [
        *region.opening(start + 1),
        *region.enclosed_by_chance(),
        "refine (exact_value g _ _ otherwise enclosed _).",
        f"split; [guarded | exact o{start}].",
    ]


def value_bounds(
    games: Games,
    show: Replayed,
    term: Term,
    means: Means,
    bounds: Sequence[tuple[Term, Term]],
    floor: Term,
) -> list[str]:
    region, start = Region(games, show, term, means), 5 * len(means)
    caps, ceilings = region.formulas([cap for cap, _ in bounds]), [each for _, each in bounds]
    return [
        *region.opening(start + 1),
        *region.enclosed(caps, ceilings, floor),
        f"refine (value_bounds g _ _ {caps} otherwise enclosed _).",
        f"split; [guarded | exact o{start}].",
    ]


def stopping_law(
    games: Games,
    show: Replayed,
    quantity: Term,
    k: Term,
    low: Term,
    last: Term | None,
    point: int,
    state: tuple[Term, ...],
    earned: Term,
    payoff: Term,
    survival: Term,
) -> list[str]:
    play, game = Play.of(quantity), arithmetic(games, quantity)
    game.round_as_defined(play, play.start, play.values)
    game.round_as_defined(play, point, state)

    def of_k(body: object) -> str:
        return f"(fun {show.bind(k)} => {body})"

    names = [f"v{place}" for place in range(len(state))]
    pairs = zip([*names, "tally"], [*state, earned], strict=True)
    same = " /\\ ".join(f"{name} = {show(claimed).at(69)}" for name, claimed in pairs)
    reached = cases("x", [(" ".join([game.constructor(point), *names]), same)], "False")
    sequence = " ".join([
        of_k(call(game.constructor(point), *map(show, state))),
        *(of_k(show(each)) for each in (earned, payoff, survival)),
        show(low).at(0),
        of_k(f"fun (tally : R) (x : {game.module}.state) => {reached}"),
    ])  # fmt: skip
    in_range = "forall k, whole k -> " + " -> ".join(
        [f"{show(low).at(69)} <= k", *([f"k <= {show(last).at(69)}"] if last else [])]
    )
    signs = last is None and quantity.data.quantity == "value"
    ends = "" if last is None else " below"
    return [
        f"pose (g := {game.played(play, show)}). pose (course := Build_course _ {sequence}).",
        "assert (tidy : by_chance (rules g (start g))) by (split; [guarded | by_chance_alone]).",
        "assert (each : forall k, whole k -> by_chance (rules g (state_in course k))).",
        "{ intros. split; [guarded | by_chance_alone]. }",
        "assert (exactly : pins course) by pinned.",
        _introduced(5 + signs),
        f"assert (opens : opening g course) by exact (conj {show.whole(low).at(0)} "
        "(conj exactly (conj tidy (conj o0 o1)))).",
        f"assert (claims : {in_range} -> as_claimed g course k).",
        f"{{ intros k w above{ends}.",
        f"  exact (conj (each k w) (conj (o2 k w above{ends}) (o3 k w above{ends}))). }}",
        f"exact ({_law(quantity, show, last)}).",
    ]


def _law(quantity: Term, show: Replayed, last: Term | None) -> Text:
    """The proof of the conclusion, from `opens`, `claims` and the last obligations."""
    kind = quantity.data.quantity
    relation = {"pmf": "=", "cdf": "<="}.get(kind)
    event = relation and f"fun y => y {relation} {show(quantity.args[-1]).at(69)}"
    if last is None:
        given = "g course opens claims o4"
        if kind == "variance":
            return Text(f"unbounded_variance {given} otherwise")
        if event:
            law = f"the_expectation g otherwise _ _ (unbounded_chance {given} ({event}) m limit)"
        else:
            law = f"the_mean g otherwise _ (unbounded_mean {given} m o5 limit)"
        return Text(f"fun m limit => {law}")

    def mean_of(function: str) -> str:
        return f"(bounded_law g course opens ({function}) _ {show.whole(last).at(0)} claims o4)"

    if event:
        indicator = f"fun y => If (y {relation} {show(quantity.args[-1]).at(69)}) 1 0"
        return Text(f"the_expectation g otherwise _ _ {mean_of(indicator)}")
    if kind == "variance":
        moments = f"{mean_of('fun y => y')} {mean_of('fun y => powerRZ y (Int_part 2)')}"
        return Text(f"the_variance g otherwise _ _ {moments}")
    return Text(f"the_mean g otherwise _ {mean_of('fun y => y')}")
