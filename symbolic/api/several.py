"""The results of a game beside its first, and the chances of the words that it returns."""

import random
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from symbolic.algebra.bounds import Amount
from symbolic.api.laws import Chances, chance_rows, save_chart
from symbolic.api.plots import height, plot
from symbolic.api.results import Result, Results, Status
from symbolic.core import ir
from symbolic.core.errors import BadInput, NoAnswer
from symbolic.core.moves import Chance, State
from symbolic.engine.planner import Problem, answer
from symbolic.frontend.loading import program_of
from symbolic.methods.finite.graph import explore
from symbolic.methods.finite.solver import FiniteSolved
from symbolic.methods.finite.table import between, ends
from symbolic.methods.table import METHODS
from symbolic.model.machine import Machine
from symbolic.reading.game import Game
from symbolic.render.columns import aligned, labelled

FOLLOWED = 200_000
"""The most states on which a strategy is followed for another result."""
PLAYS, MOST_WORDS = 2000, 100
"""Words that a game puts together are found by playing it so often. The rest are `others`."""

Solver = Callable[[Game], Result]


def under_best_play(game: Game, label: str, problem: Problem) -> Amount:
    """The mean of another result, when the first is optimised.

    The game that pays the first result plus w times this one has the same states for every w. It
    is solved for w = 0, and that strategy is followed for w = 1.
    """
    from symbolic.methods.tail.truncation import Cut

    reading = game.reading
    assert reading.translation
    text = reading.translation.weighted(reading.parts[0], reading.part(label)).text
    program = program_of(text, problem.program.policy, game.file)
    weight = program.parameters[-1]
    guide = answer(
        Problem(program, {**problem.values, weight: 0}, digits=problem.digits), "value", METHODS
    ).game
    machine = Machine(program, {**problem.values, weight: 1})

    def expand(state: State) -> Chance:
        node = machine.expand(state)
        if isinstance(node, Chance):
            return node
        return Chance(1, {node.edges[node.options.index(guide.best(state)[0])]: 1})

    following = Cut(machine, machine.start, expand)
    if (graph := explore(following, program.goal, FOLLOWED)) is None:
        raise NoAnswer(f"the optimal strategy reaches more than {FOLLOWED:,} states")
    (low, high), (least, most) = ends(FiniteSolved(graph, problem.digits).value), ends(guide.value)
    return between(low - most, high - least)


class _Blind:
    def __init__(self) -> None:
        self.below = random.Random(0).randrange

    def saw(self, outcome: Any) -> None:
        pass

    def choose(self, options: list[Any]) -> Any:
        return options[0]


def _words(game: Game, values: Mapping[str, ir.Value], policy: str | None) -> list[str]:
    if not any(slot.is_open and slot.key is None for slot in game.reading.slots):
        return list(game.results)
    from symbolic.model.simulator import DirectGame

    direct = DirectGame(game, values, policy, _Blind())
    met = {word for _ in range(PLAYS) if isinstance(word := direct.result(), str)}
    return [*game.results, *sorted(met - set(game.results))][:MOST_WORDS]


class WordLaw(Chances[str]):
    """Each word's chance. `rest` is that of anything else, and `results` has their statuses."""

    def __init__(self, results: Mapping[str, Result]) -> None:
        self.results = {word: each for word, each in results.items() if each.fraction != 0}
        least, most = (
            sum((each.span[k] for each in results.values()), Fraction(0)) for k in (0, 1)
        )
        self._rest = Result.of(between(max(1 - most, Fraction(0)), 1 - least))

    def __getitem__(self, word: str) -> Any:
        return self.results[word].plain

    @property
    def status(self) -> Status:
        return max(
            (each.status for each in self.results.values()),
            key=list(Status).index,
            default=Status.COMPUTED,
        )

    def json(self) -> dict[str, Any]:
        values = [{"value": word, "chance": each.json()} for word, each in self.results.items()]
        return {"status": str(self.status), "values": values, "rest": self._rest.json()}

    def text(self) -> str:
        listed = [*self.results.items(), *[("others", self._rest)] * (self._rest.fraction != 0)]
        return aligned([("result", "chance", "", ""), *chance_rows(listed)])

    def panel(self) -> Any:
        from symbolic.render.document import Panel, Series

        chances = [height(each.middle) for each in self.results.values()]
        return Panel(
            "chance", "", [Series(chances, range(len(self)), style="dots")], y_names=list(self)
        )

    def plot(self, axes: Any = None) -> Any:
        return plot(self.panel(), axes)

    def save(self, path: str) -> None:
        save_chart(path, self.panel())

    def __repr__(self) -> str:
        return self.text()


class Words(Results):
    """The `law` of a game that returns words and, with `at`, one word's `pmf`.

    `results` has the chance of each word, and the mean of any number that comes with it.
    """

    def __init__(
        self,
        game: Game,
        values: Mapping[str, ir.Value],
        policy: str | None,
        at: Any,
        solver: Solver,
    ) -> None:
        whole = program_of(game.reading.text, policy, game.file)
        if whole.has_choices:
            cure = f"Name the word to play for: --result {(*game.results, 'WORD')[0]!r}."
            raise BadInput(
                "a game with choices must return a number, for the player to optimise",
                cure,
                file=game.file,
            )
        self.game, self.results = (
            game,
            {label: solver(game.paying(label)) for label in _words(game, values, policy)},
        )
        reading = game.reading
        own = {
            part.word: each
            for label, each in self.results.items()
            if (part := reading.part(label)).slot == reading.slots[0]
        }
        self.law = WordLaw({str(word): each for word, each in own.items()})
        if at is not None and at not in own and not reading.slots[0].is_open:
            raise BadInput(
                f"the game never returns `{at}`", f"Its words are {', '.join(map(str, own))}."
            )
        asked = {} if at is None else {"pmf": own.get(at) or solver(game.paying(at))}
        super().__init__(asked or self.results)
        self._at = at

    def json(self) -> dict[str, Any]:
        found: dict[str, Any] = {"law": self.law.json()} | reading_json(self.game)
        if self._at is not None:
            found["pmf"] = self["pmf"].json() | {"at": self._at}
        return found | (
            {"values": values_json(self.results)} if self.game.reading.slots[1:] else {}
        )

    def text(self) -> str:
        lines = {"pmf": repr(self["pmf"])} if self._at is not None else {}
        lines["law"] = f"[{self.law.status}]\n{self.law.text()}"
        if self.game.reading.slots[1:]:
            lines["values"] = values_text(self.results)
        return labelled(lines | {"read as": "; ".join(self.game.notes)})


def reading_json(game: Game) -> dict[str, Any]:
    return {"reading": list(game.notes)} if game.notes else {}


def values_json(results: Mapping[str, Result | str]) -> list[dict[str, Any]]:
    """A result that is not known is the reason why."""
    return [
        {"name": label} | ({"unknown": each} if isinstance(each, str) else each.json())
        for label, each in results.items()
    ]


def values_text(results: Mapping[str, Result | str]) -> str:
    return aligned(
        [
            (label, f"not known: {each}" if isinstance(each, str) else repr(each))
            for label, each in results.items()
        ]
    )
