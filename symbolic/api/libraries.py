"""Find games and theorems: in files, and in the libraries that register by entry point."""

import os
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from symbolic.core.errors import BadInput
from symbolic.frontend.syntax import suggestion
from symbolic.reading.capture import capture
from symbolic.reading.game import Game

GROUP = "diceproof.libraries"

GameLike = Game | str | os.PathLike[str] | Callable[..., Any]
"""A game, a path, the name of a bundled game, or the text of a game file."""


def library_modules() -> dict[str, str]:
    """Each registered library's name, and the name of its module."""
    from importlib.metadata import entry_points

    return dict(sorted((point.name, point.module) for point in entry_points(group=GROUP)))


def libraries() -> dict[str, ModuleType]:
    """Every registered library, imported. `THEOREMS` in each names its theorems."""
    return {name: load_library(name) for name in library_modules()}


def load_library(name: str) -> ModuleType:
    module = library_modules()[name]
    try:
        return import_module(module)
    except Exception as error:
        cause = f"the library `{name}` cannot be imported ({type(error).__name__}: {error})"
        raise BadInput(cause, f"Mend or uninstall the package that holds {module}.") from error


def bundled_games() -> dict[str, tuple[str, Path]]:
    """Each bundled game's library and file. A library keeps its games in its `games` folder."""
    found: dict[str, tuple[str, Path]] = {}
    ours_first = sorted(library_modules().items(), key=lambda p: not p[1].startswith("proofs."))
    for library, module in ours_first:
        try:
            spec = find_spec(module)
        except ImportError:
            continue  # `diceproof list` reports a broken library. It must not stop other games.
        for folder in (spec and spec.submodule_search_locations) or ():
            for path in sorted(Path(folder, "games").glob("[!_]*.py")):
                name = f"{library}.{path.stem}" if path.stem in found else path.stem
                found[name] = (library, path)
    return found


def library_of(game: Game) -> ModuleType | None:
    """The library that bundles this very game, if one does."""
    library, path = bundled_games().get(game.name, ("", None))
    if path is None or Game.from_file(path).source != game.source:
        return None
    return load_library(library)


def load_game(game: GameLike, *, function: str | None = None) -> Game:
    """A game from a path, from the name of a bundled game, or from the text of a file.

    `function` names the function that plays one game, in a script where that is unclear.

    >>> load_game("mlynar").defaults
    {'n': 6}
    """
    if isinstance(game, FunctionType):
        game = Game(partial(capture, game, "max"), game.__code__.co_filename)
    if isinstance(game, Game):
        return game if function is None else game.playing(function)
    if not isinstance(game, str | os.PathLike):
        cure = "Give a function, a path or a name."
        raise BadInput(f"a {type(game).__name__} is not a game", cure)
    name = os.fspath(game)
    if "\n" in name or "\r" in name:
        return Game.from_source(name, function=function)
    if os.path.exists(name) and not os.path.isdir(name):
        return Game.from_file(name, function=function)
    bundled = bundled_games()
    if name in bundled:
        return Game.from_file(bundled[name][1], function=function)
    hint = suggestion(Path(name).stem, bundled)
    if os.path.isfile(f"{name}.py"):
        hint = f"Did you mean `{name}.py`?"
    raise BadInput(
        f"`{name}` is neither a file nor a bundled game",
        hint or "Run `diceproof list` to see the bundled games.",
    )
