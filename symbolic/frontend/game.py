"""A game, from a file, a string or a decorated function."""

from __future__ import annotations

import ast
import textwrap
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, NoReturn

from symbolic.core import ir
from symbolic.core.errors import BadInput, DiceproofError
from symbolic.core.limits import Limits, exceeded, limits
from symbolic.core.numbers import parse_number
from symbolic.frontend.compiler import Compiler, compile_script
from symbolic.frontend.desugar import POPULATION
from symbolic.frontend.importing import exact_value
from symbolic.frontend.names import resolve
from symbolic.frontend.populations import has_dict_or_set
from symbolic.frontend.script import Script, read_script
from symbolic.frontend.syntax import parse_expression, plain_text, read_source, suggestion

Text = tuple[str, tuple[int, ...]]
"""A game's source and, if it was put together from pieces, the line that each line came from."""


class Game:
    """A validated game. Its source is parsed and compiled, and never imported."""

    display: ClassVar[Callable[[Game], str] | None] = None
    """How a notebook shows a game. Typesetting is for a higher layer: `api.writing` sets it."""

    def __init__(self, text: Callable[[], Text], file: str) -> None:
        self._text = text
        self.file = file

    @staticmethod
    def from_source(text: str, file: str = "<string>") -> Game:
        source = plain_text(text)
        first = next((line for line in source.split("\n") if line.strip()), "")
        source = textwrap.dedent(source) if first[:1].isspace() else source
        game = Game(lambda: (source, ()), file)
        game.compile()
        return game

    @staticmethod
    def from_file(path: str | Path) -> Game:
        return Game.from_source(read_source(Path(path)), str(path))

    @property
    def source(self) -> str:
        """A complete game file."""
        return self._text()[0]

    @property
    def name(self) -> str:
        return self.compile().name

    @property
    def goal(self) -> ir.Goal:
        return self.compile().goal

    @property
    def defaults(self) -> Mapping[str, ir.Value]:
        return dict(self.compile().defaults)

    @property
    def doc(self) -> str:
        return self.script().doc

    def script(self, policy: str | None = None) -> Script:
        """The validated syntax tree, which the caller is free to change."""
        self.compile(policy)
        return resolve(read_script(*self._text()), policy)

    def compile(self, policy: str | None = None) -> ir.Program:
        """The program, with the player's choices made by `policy` if there is one."""
        if policy is not None and not isinstance(policy, str):
            raise BadInput("a policy is text", 'Write "uniform", or an expression in quotes.')
        with _inside(self.file):
            return _compiled(self._text(), policy, self.file, limits())

    def bind(self, overrides: Mapping[str, Any]) -> dict[str, ir.Value]:
        """The exact value of every parameter. Text is read as `--set` reads it."""
        values = dict(self.compile().defaults)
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
        return values

    def _draws(self) -> bool:
        """Whether it calls `random.choice`, `choices` or `sample`."""
        parts = (part for root in self.script().functions.values() for part in ast.walk(root))
        return any(isinstance(part, ast.Name) and part.id == POPULATION for part in parts)

    def check_parameter(self, name: str) -> None:
        known = self.compile().parameters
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


@contextmanager
def _inside(file: str) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise exceeded("nesting", f"{file} is nested too deeply") from None
    except DiceproofError as error:
        error.file = error.file or file
        raise


@lru_cache(maxsize=256)
def _compiled(text: Text, policy: str | None, file: str, _: Limits) -> ir.Program:
    return compile_script(resolve(read_script(*text), policy), policy, text[0], file)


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
        script = resolve(Script(constants={"#": parse_expression(text, "value")}))
        value = Compiler(script).evaluate(script.constants["#"])[1]
    if numeric and not isinstance(value, int | Fraction):
        raise BadInput("it must be a number", "Write it like 12, 0.1, 1/3, 10**100 or 1e100.")
    return value
