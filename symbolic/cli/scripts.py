"""`--function` and `--result`, which every command with a GAME takes."""

import os
import sys
from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Annotated, Any

import typer

from symbolic.cli.options import with_options
from symbolic.core.errors import BadInput

_FUNCTION = Annotated[
    str | None, typer.Option(metavar="NAME", help="The function of a script that plays one game.")
]
_RESULT = Annotated[
    str | None, typer.Option(metavar="NAME", help="One of several results, or a word's chance.")
]


def with_script_options(command: Callable[..., None], says_how: bool) -> Callable[..., None]:
    """The command gets its games loaded. Unless it `says_how` they were read, this does."""
    if "game" not in signature(command).parameters:
        return command

    @wraps(command)
    def loading(function: str | None = None, result: str | None = None, **options: Any) -> None:
        def loaded(name: str | None) -> Any:
            if function is None and result is None and not os.path.exists(name or ""):
                return name
            if name is None:
                raise BadInput("`--function` and `--result` need a game")
            from symbolic.api.libraries import load_game

            game = load_game(name, function=function)
            game = game if result is None else game.paying(result)
            first = [f"the result is the first, `{each}`" for each in game.results[:1]]
            if not says_how and (notes := [*game.notes, *([] if game.returns_words else first)]):
                print(f"diceproof: {'; '.join(notes)}", file=sys.stderr)
            return game

        given = options["game"]
        if options.get("theorems"):  # The file is then a module of theorems.
            return command(**options)
        options["game"] = list(map(loaded, given)) if isinstance(given, list) else loaded(given)
        return command(**options)

    return with_options(loading, command, function=_FUNCTION, result=_RESULT)
