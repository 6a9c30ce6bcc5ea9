"""A game, from a file, a string or a decorated function."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any, ClassVar, NoReturn

from symbolic.core import ir
from symbolic.core.errors import BadInput, DiceproofError
from symbolic.core.limits import limits
from symbolic.core.numbers import parse_number
from symbolic.frontend.compiler import Compiler
from symbolic.frontend.desugar import POPULATION
from symbolic.frontend.importing import exact_value
from symbolic.frontend.loading import Text, clean_source, inside, program_of, script_of
from symbolic.frontend.names import resolve
from symbolic.frontend.populations import has_dict_or_set
from symbolic.frontend.script import Script
from symbolic.frontend.syntax import parse_expression, read_source, suggestion
from symbolic.reading.readings import Reading, read, text_of


class Game:
    """A validated game. Its source is parsed and compiled, and never imported.

    `function` names the game in a script that has several. `result` picks one of the numbers, or
    one of the words, that it returns.
    """

    display: ClassVar[Callable[[Game], str] | None] = None
    """How a notebook shows a game. Typesetting is for a higher layer: `api.writing` sets it."""

    def __init__(
        self,
        text: Text | Callable[[], Text],
        file: str,
        function: str | None = None,
        result: str | None = None,
    ) -> None:
        self._given, self.file, self.function, self.result = text, file, function, result

    @staticmethod
    def from_source(text: str, file: str = "<string>", *, function: str | None = None) -> Game:
        game = Game((clean_source(text), ()), file, function)
        game._program()
        return game

    @staticmethod
    def from_file(path: str | Path, *, function: str | None = None) -> Game:
        return Game.from_source(read_source(Path(path)), str(path), function=function)

    def __reduce__(self) -> tuple[Any, ...]:
        return Game, (self._original(), self.file, self.function, self.result)

    def _original(self) -> Text:
        return self._given() if callable(self._given) else self._given

    @property
    def reading(self) -> Reading:
        """For other parts of the package."""
        with inside(self.file):
            return read(self._original(), self.function, self.file, limits())

    def _text(self) -> Text:
        reading = self.reading
        if self.result is not None:
            return text_of(reading, reading.part(self.result))
        return text_of(reading, reading.parts[0]) if self._pays_its_first() else reading.text

    def _pays_its_first(self) -> bool:
        return any(slot.words is None for slot in self.reading.slots[:1])

    @property
    def results(self) -> tuple[str, ...]:
        """The names of the results, if the game returns several, or the words that it returns."""
        return () if self.result is not None else tuple(part.label for part in self.reading.parts)

    @property
    def returns_words(self) -> bool:
        return self.result is None and bool(self.reading.slots) and not self._pays_its_first()

    def playing(self, function: str) -> Game:
        """Another function of the same file, as the game."""
        return Game(self._given, self.file, function)

    def paying(self, result: str | int) -> Game:
        """The game that pays one of these results. A word pays 1 if it is returned, and else 0."""
        with inside(self.file):
            label = self.reading.part(str(result)).label
        return Game(self._given, self.file, self.function, label)

    @property
    def notes(self) -> tuple[str, ...]:
        """How a script was read, where there was more than one way."""
        translation = self.reading.translation
        return translation.notes if translation else ()

    @property
    def source(self) -> str:
        """A complete game file. For a script, it is what the script is rewritten to."""
        return self._text()[0]

    @property
    def name(self) -> str:
        return self._program().name

    @property
    def goal(self) -> ir.Goal:
        return self._program().goal

    @property
    def defaults(self) -> Mapping[str, ir.Value]:
        return dict(self._program().defaults)

    @property
    def doc(self) -> str:
        return script_of(self._text(), None).doc

    def script(self, policy: str | None = None) -> Script:
        """The validated syntax tree, which the caller is free to change."""
        program_of(self._text(), policy, self.file)
        return script_of(self._text(), policy)

    def _program(self) -> ir.Program:
        return program_of(self._text(), None, self.file)

    def compile(self, policy: str | None = None) -> ir.Program:
        """The program, with the player's choices made by `policy` if there is one."""
        if policy is not None and not isinstance(policy, str):
            raise BadInput("a policy is text", 'Write "uniform", or an expression in quotes.')
        if self.returns_words:
            word = (*self.results, "WORD")[0]
            cure = f"Ask for the chance of one: --result {word!r}, or game.paying({word!r})."
            raise BadInput(f"{self.name} returns words, not numbers", cure, file=self.file)
        return program_of(self._text(), policy, self.file)

    def bind(self, overrides: Mapping[str, Any]) -> dict[str, ir.Value]:
        """The exact value of every parameter. Text is read as `--set` reads it."""
        values = dict(self._program().defaults)
        for name, given in overrides.items():
            self.check_parameter(name)
            try:
                values[name] = _setting(given, default := values[name])
                if has_dict_or_set(values[name]) > has_dict_or_set(default) and self._draws():
                    cause = "its default has no dict or set, and `random` draws by position"
                    raise BadInput(cause, "Give a list, or change the default.")
            except DiceproofError as error:
                error.cause, error.line = f"cannot set `{name}`: {error.cause}", None
                raise
        translation = self.reading.translation
        required = translation.required if translation else ()
        if missing := [name for name in required if name not in overrides]:
            cause = " and ".join(f"the parameter `{name}` has no default" for name in missing)
            flags = " ".join(f"--set {name}=6" for name in missing)
            raise BadInput(cause, f"Give a value: {flags}, say.", file=self.file)
        return values

    def _draws(self) -> bool:
        """Whether it calls `random.choice`, `choices` or `sample`."""
        parts = (
            part
            for root in script_of(self._text(), None).functions.values()
            for part in ast.walk(root)
        )
        return any(isinstance(part, ast.Name) and part.id == POPULATION for part in parts)

    def check_parameter(self, name: str) -> None:
        known = self._program().parameters
        if name not in known:
            listed = f"Its parameters are {', '.join(known)}." if known else "It has none."
            cause = f"{self.name} has no parameter `{name}`"
            raise BadInput(cause, f"{suggestion(name, known)} {listed}".strip())

    def __call__(self, *args: object, **keywords: object) -> NoReturn:
        raise BadInput("a game is not called", "Pass it to solve(), derive() or simulate().")

    def __repr__(self) -> str:
        return f"<game {self.name}>"

    def _repr_html_(self) -> str | None:
        return Game.display(self) if Game.display else None


def written_value(node: ast.expr) -> ir.Value:
    script = resolve(Script(constants={"#": node}))
    return Compiler(script).evaluate(script.constants["#"])[1]


def _setting(given: Any, default: ir.Value) -> ir.Value:
    """A parameter's new value, which is a number if its default is one."""
    numeric = isinstance(default, int | Fraction) and not isinstance(default, bool)
    if not isinstance(given, str) or isinstance(default, str):
        value = exact_value(given, "the value")
    elif numeric and given.strip().isalnum():
        value = parse_number(given)
    elif given.strip().lower() in ("true", "false"):
        value = given.strip().lower() == "true"
    else:
        text = given.replace("^", "**").replace("−", "-")
        value = written_value(parse_expression(text, "value"))
    if numeric and not isinstance(value, int | Fraction):
        raise BadInput("it must be a number", "Write it like 12, 0.1, 1/3, 10**100 or 1e100.")
    return value
