"""Games compile as they did when their certificates were written."""

import json

from tests.release.lowering import BUNDLED, GAMES, HASHES, digest


def test_every_frozen_game_compiles_to_the_same_model():
    """An optimisation belongs in methods/transform, where it is not trusted."""
    assert {name: digest(source) for name, source in GAMES.items()} == json.loads(
        HASHES.read_text()
    )


def test_every_bundled_game_is_frozen():
    assert BUNDLED.keys() <= GAMES.keys(), "add it with `python -m tests.release.lowering`"
