"""Someone else's library is found by its entry point."""

import sys
from importlib import import_module

import pytest

from tests.support import run

GAME = """
from symbolic import d, game, roll

@game
def first_one(tries=3):
    k = 1
    while k < tries and roll(d(2)) > 1:
        k += 1
    return k
"""
LIBRARY = '''
from symbolic.proving import *

n, k = integer("n"), integer("k")
THEOREMS = ("mean_first_one",)

@theorem
def mean_first_one():
    """The mean falls short of 2 by twice the chance of no success."""
    size, G, half = assume(n >= 1), payoff("first_one", tries=n), 1 / term(2)
    reach = half ** (k - 1)
    tries = Rounds(G, k, 1, n, state={"k": k}, reach=reach, pays=k, last_pays=n, given=[size])
    return telescope(equal(G.mean, 2 - 2 * half**n), tries.mean, size)
'''


@pytest.fixture
def installed(tmp_path, monkeypatch):
    files = {
        "waiting_times/__init__.py": LIBRARY,
        "waiting_times/games/first_one.py": GAME,
        "waiting_times-1.0.dist-info/METADATA": "Name: waiting-times\nVersion: 1.0\n",
        "waiting_times-1.0.dist-info/entry_points.txt": (
            "[diceproof.libraries]\nwaiting = waiting_times\n"
        ),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("waiting_times", None)


def test_an_installed_library_is_listed_solved_and_proved(installed):
    listed = run("list", "--json").json
    assert ("waiting_times", "mean_first_one") in {
        (t["module"], t["name"]) for t in listed["theorems"]
    }
    assert run("solve", "first_one", "--json").json["value"]["exact"] == "7/4"
    theorem = import_module("waiting_times").mean_first_one(n=3)
    assert theorem.status == "proved"
    assert str(theorem.to_sympy().rhs) == "7/4"
