"""What every game that is defined in Coq has: a name, parameters, and a state for each loop."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from fractions import Fraction

from symbolic.core import ir
from symbolic.export.coq.syntax import Text, call, camel_case
from symbolic.export.coq.terms import Show
from symbolic.kernel.games import Play
from symbolic.kernel.terms import Term, term


class Definition(ABC):
    """A function `name` from the parameters to a game, whose states are in `module`."""

    def __init__(
        self, name: str, program: ir.Program, parameters: Sequence[str], points: Iterable[int]
    ) -> None:
        self.name = name
        self.module = camel_case(name) + "Rules" + "'" * name.count("'")
        self.program = program
        self.parameters = parameters
        self.aim = "Maximise" if program.goal == "max" else "Minimise"
        self.labels: dict[int, str] = {}
        for point in points:
            label = f"Line{program.code[point].line}" if point else "Start"
            while label in self.labels.values():
                label += "'"
            self.labels[point] = label

    @abstractmethod
    def source(self) -> str:
        """The module and the function."""

    @abstractmethod
    def argument(self, term: Term, show: Show) -> Text:
        """The value of a parameter."""

    def constructor(self, point: int) -> str:
        return f"{self.module}.{self.labels[point]}"

    def played(self, play: Play, show: Show, headline: bool = False) -> Text:
        """The game with these parameters, from this start.

        A proof names it in full, since it may share its name with something in the prelude.
        """
        given = [
            play.arguments.get(name) or term(self.program.defaults[name])
            for name in self.parameters
        ]
        name = self.name if headline else f"Game.{self.name}"
        game = call(name, *(self.argument(each, show) for each in given))
        if not play.start:
            return game
        return call(
            "starting_at", game, call(self.constructor(play.start), *map(show, play.values))
        )


def numeric_parameters(play: Play) -> tuple[str, ...]:
    """The parameters that a term can set. The others keep their defaults."""
    defaults = play.program.defaults
    return tuple(n for n in defaults if n in play.arguments or type(defaults[n]) in (int, Fraction))


def is_duel(program: ir.Program) -> bool:
    return any(
        isinstance(each, ir.Choose) and each.opponent != ir.Const(False) for each in program.code
    )
