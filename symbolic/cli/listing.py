"""`diceproof list`."""

from textwrap import shorten
from typing import Any

from symbolic.cli.common import JsonOption, emit


def command(as_json: JsonOption = False) -> None:
    """List the bundled games and theorems."""
    from symbolic.api.libraries import bundled_games, libraries
    from symbolic.core.values import literal
    from symbolic.reading.game import Game
    from symbolic.render.columns import aligned

    games: list[dict[str, Any]] = []
    theorems, found = [], libraries()
    for name, (library, path) in bundled_games().items():
        game = Game.from_file(path)
        parameters = {key: literal(value) for key, value in game.defaults.items()}
        source = getattr(found[library], "SOURCES", {}).get(path.stem)
        entry = {"name": name, "library": library, "doc": game.doc, "source": source}
        games.append(entry | {"parameters": parameters})
    for library, module in found.items():
        for name in getattr(module, "THEOREMS", ()):
            doc = getattr(module, name).doc
            theorems.append(
                {"name": name, "library": library, "module": module.__name__, "doc": doc}
            )
    game_rows = [(f"  {game['name']}", _summary(game["doc"])) for game in games]
    theorem_rows = [(f"  {t['module']}.{t['name']}", _summary(t["doc"])) for t in theorems]
    text = f"Games\n{aligned(game_rows)}\n\nTheorems\n{aligned(theorem_rows)}"
    emit(as_json, {"games": games, "theorems": theorems}, text)


def _summary(doc: object) -> str:
    return shorten(str(doc).split("\n\n")[0], 80, placeholder=" …")
