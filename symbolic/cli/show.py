"""`diceproof show`."""

from symbolic.cli.common import GameArgument, JsonOption, LimitOption, emit


def command(game: GameArgument, as_json: JsonOption = False, limit: LimitOption = None) -> None:
    """Print the game file that a script is rewritten to, which is what is solved and proved."""
    from symbolic.api.libraries import load_game

    loaded = load_game(game)
    found = {"source": loaded.source, "notes": loaded.notes, "results": loaded.results}
    emit(as_json, found, loaded.source.rstrip("\n"))
