"""What Coq needs to compute with a game at one size: keys for its states, and rows of a table."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping

from symbolic.core.numbers import Number
from symbolic.core.rounds import Round
from symbolic.export.coq.arithmetic_games import (
    ArithmeticGame,
    draft_text,
    explorer,
    state_variables,
)
from symbolic.export.coq.definitions import Definition
from symbolic.export.coq.expressions import held
from symbolic.export.coq.python_games import PYTHON_SCOPES, PythonGame
from symbolic.export.coq.syntax import Text, binders, call, cases, rational
from symbolic.export.coq.tables import Entry, Key
from symbolic.export.coq.terms import Reals
from symbolic.kernel.games import Play
from symbolic.kernel.games.plays import variables_at
from symbolic.model.machine import Machine

ROWS_IN_A_PART = 200


class Keys(ABC):
    """Writes a module that defines `computed`, for `computable` in Finite.v, and `rows`."""

    def __init__(self, game: Definition, play: Play) -> None:
        self.played = game.played(play, Reals()).bracketed
        self.variables = {
            point: [Text(f"v{place}") for place in range(len(variables_at(play.program, point)))]
            for point in game.labels
        }

    @abstractmethod
    def label(self, point: int) -> str:
        """The constructor of the keys at a point."""

    @abstractmethod
    def text(self, key: Key) -> Text: ...

    @abstractmethod
    def explorer(self, machine: Machine) -> Callable[[Key], Round[Number]]: ...

    @abstractmethod
    def definitions(self) -> list[str]: ...

    def by_key(self, result: Callable[[int], object], prefix: str = "") -> str:
        """A `match` on the key `x`, whose branches may use `variables`."""
        branches = [
            (call(prefix + self.label(point), *names).text, str(result(point)))
            for point, names in self.variables.items()
        ]
        return cases("x", branches)

    def comparisons(self, same: str, digest: str) -> list[str]:
        def digests(point: int) -> str:
            parts = (f"{digest} {name}" for name in self.variables[point])
            return " :: ".join([f"{point}%Z", *parts, "nil"])

        return [
            "Definition same (a b : key) : sumbool (a = b) (a <> b).",
            f"Proof. decide equality; apply {same}. Defined.",
            f"Definition hashed (x : key) : list Z := {self.by_key(digests)}.",
        ]

    def module(self, name: str, rows: Mapping[Key, Entry]) -> str:
        """The rows come in parts that are short enough for Coq's parser."""
        lines = [
            f"  ({self.text(key)}, Entry {rational(value)} {rational(ceiling)} {rank}) ::"
            for key, (value, ceiling, rank) in rows.items()
        ]
        starts = range(0, len(lines), ROWS_IN_A_PART)
        text = ["Definition rows0 : list (key * entry) := nil."]
        for place, first in enumerate(reversed(starts)):
            text.append(f"Definition rows{place + 1} : list (key * entry) :=")
            text += [*lines[first : first + ROWS_IN_A_PART], f"  rows{place}."]
        text.append(f"Definition rows := rows{len(starts)}.")
        return "\n".join([f"Module {name}.", *self.definitions(), *text, f"End {name}."])


class PythonKeys(Keys):
    """The states of a game over Python's values are their own keys."""

    def __init__(self, game: PythonGame, play: Play) -> None:
        super().__init__(game, play)
        self.game = game

    def label(self, point: int) -> str:
        return self.game.constructor(point)

    def text(self, key: Key) -> Text:
        return call(self.label(key[0]), *map(held, key[1]))

    def explorer(self, machine: Machine) -> Callable[[Key], Round[Number]]:
        return self.game.explorer(machine)

    def definitions(self) -> list[str]:
        return [
            f"Definition key := {self.game.module}.state.",
            *self.comparisons("Values.same_object", "Values.digest"),
            f"Definition computed : computable {self.played} key := exactly _ _ _ same hashed.",
            PYTHON_SCOPES,
        ]


class RationalKeys(Keys):
    """A game over R has keys and drafts with rationals in place of its reals."""

    def __init__(self, game: ArithmeticGame, play: Play) -> None:
        super().__init__(game, play)
        self.game, self.play = game, play
        self.rounds = {
            point: game.round_as_defined(play, point, state_variables(play, point))
            for point in game.labels
        }

    def label(self, point: int) -> str:
        return self.game.labels[point]

    def text(self, key: Key) -> Text:
        return call(self.label(key[0]), *(call("Q2Qc", rational(each)) for each in key[1]))

    def explorer(self, machine: Machine) -> Callable[[Key], Round[Number]]:
        return explorer(self.play, self.rounds)

    def rationals(self, point: int) -> list[Text]:
        return [call("this", name) for name in self.variables[point]]

    def reals(self, point: int) -> list[Text]:
        return [call("Q2R", number) for number in self.rationals(point)]

    def definitions(self) -> list[str]:
        def state(point: int) -> Text:
            return call(self.game.constructor(point), *self.reals(point))

        def draft(point: int) -> Text:
            names = zip(state_variables(self.play, point), self.rationals(point), strict=True)
            return draft_text(self.rounds[point], dict(names), self.label)

        constructors = (
            f"| {self.label(point)}{binders(map(str, names), 'Qc')}"
            for point, names in self.variables.items()
        )
        return [
            f"Inductive key := {' '.join(constructors)}.",
            *self.comparisons("Qc_eq_dec", "Qnum"),
            f"Definition state_of (x : key) := {self.by_key(state)}.",
            f"Definition drafted (x : key) : draft key :=\n  {self.by_key(draft)}.",
            "Lemma distinct a b : state_of a = state_of b -> a = b.",
            "Proof. destruct a, b; intros [=]; trivial; f_equal; now apply canonical_real. Qed.",
            f"Lemma alike x : shadows state_of (drafted x) (rules {self.played} (state_of x)).",
            "Proof. destruct x; lazy beta iota delta [drafted]; unfold state_of at 2;",
            f"  cbv beta iota delta [rules Game.{self.game.name} {self.game.module}.rules];",
            "  shadow ltac:(unfold state_of). Qed.",
            f"Definition computed := Build_computable _ {self.played} key",
            "  state_of drafted Start same hashed distinct eq_refl alike.",
        ]
