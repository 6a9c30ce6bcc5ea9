"""A rewritten script has the law that Python gives the script."""

import pytest

from symbolic import Game, solve
from tests.scripts.constructs import CONSTRUCTS
from tests.scripts.python_law import python_law


@pytest.mark.parametrize("name", CONSTRUCTS)
def test_the_law_is_pythons(name):
    game = Game.from_source(CONSTRUCTS[name], function="play")
    law = solve(game, law=True, prove=False).law
    assert {x: p.fraction for x, p in law.results.items()} == python_law(CONSTRUCTS[name])
