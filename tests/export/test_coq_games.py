"""Users' games, in many styles, build in Coq with the values that are known for them."""

from fractions import Fraction

import pytest

from symbolic import derive, solve, to_coq
from symbolic.api.theorem import Theorem
from tests.export.coq_support import stated, succeeds
from tests.kernel.games_support import source
from tests.support import run

HELPERS = """
from symbolic import d, game, pool

def longest_run(shown):
    best = run = 0
    for place in range(len(shown)):
        run = run + 1 if place and shown[place] == shown[place - 1] else 1
        best = max(best, run)
    return best

def triangle(n):
    return n + triangle(n - 1) if n else 0

@game
def match(sum=3):
    '''A docstring with *) and "an open string.'''
    return triangle(longest_run(pool(sum, d(2))))
"""
PATTERN = """
    last, tosses = "", 0
    while last != "HH":
        last = last[-1:] + roll(d(["H", "T"]))
        tosses += 1
    return tosses
"""
CLASHING_NAMES = """
    left, S, stuck = 2, None, ()
    while left:
        é = roll(d({1: 1, 2: 3}))
        if choose(["keep", 0, None]) == "keep" and S is None:
            S = é
        left -= 1
        stuck += (é,)
    return (S or 0) + len(stuck) - end
"""
SIGNED_WALK = """
    place, balance = 1, 0
    while 0 < place < 3:
        if flip(1 / 3):
            place += 1
            balance += 5
        else:
            place -= 1
            balance -= 1
    return balance
"""
TRUTHS_AS_NUMBERS = """
    pot = 0
    while choose([True, False]):
        if "skull" in (shown := pool(2, d(["skull", "gold"]))):
            return 0
        pot += shown.count("gold") + flip(1 / 2)
    return pot
"""
VALUES = [
    (source(TRUTHS_AS_NUMBERS), {}, None, Fraction(5, 8)),
    (HELPERS, {}, None, Fraction(15, 4)),
    (source(PATTERN), {}, None, 6),
    (source(CLASHING_NAMES, "end=0.5"), {"end": "-1/3"}, None, Fraction(205, 48)),
    (source(SIGNED_WALK), {}, None, Fraction(12, 7)),
    (source('return roll("2d6") - choose({1, 2})', goal="min"), {}, None, 5),
    (source("return choose([1, 5]) * choose([-1, 2], opponent=True) * roll(d(3))"), {}, None, -2),
    ("pig", {"target": 3}, None, None),
    ("gambler", {"target": 4, "capital": 2}, None, Fraction(2, 5)),
    ("no_repeat", {"faces": 3}, "uniform", None),
    ("craps", {}, None, Fraction(244, 495)),
    ("risk", {"attackers": 1, "defenders": 1}, None, Fraction(5, 12)),
    ("last_roll", {}, '"take" if face > 4 else "discard"', Fraction(83, 18)),
    ("exploding", {}, None, Fraction(21, 5)),
    ("twice_running", {}, None, None),
]


def test_values(coq, tmp_path):
    theorems = []
    for game, parameters, policy, expected in VALUES:
        solution = solve(game, parameters, policy=policy)
        assert expected is None or solution["value"].fraction == expected
        theorems.append(Theorem.of(solution.theorem, "value_eq"))
    written = to_coq(theorems, tmp_path / "project")
    assert len(set(written.theorems)) == len(VALUES)
    coq.proves(written.folder, tmp_path)


SYMBOLIC = [
    ("for i in range(1, N + 1):\n    if flip(i / N):\n        return i\nreturn 0", "N=6"),
    ("safe, k = n, 1\nwhile roll(d(n)) <= safe:\n    safe -= 1\n    k += 1\nreturn k", "n=6"),
    ("k = 1\nwhile not flip(p):\n    k += 1\nreturn k", "p=0.25"),
]


@pytest.mark.parametrize(("body", "parameter"), SYMBOLIC)
def test_formulas(coq, tmp_path, body, parameter):
    game, symbol = source(body, parameter), parameter.partition("=")[0]
    proved = [name for name, result in derive(game, symbol).items() if result.status == "proved"]
    written = to_coq(game, tmp_path / "project", symbol)
    assert "mean_eq" in written.theorems and len(written.theorems) == len(proved)
    coq.proves(written.folder, tmp_path)


def test_an_infinite_game_from_the_command_line(coq, tmp_path):
    body = """
        pot = 0
        while choose(["stop", "go"]) == "go":
            face = roll(d(sides))
            if face == 1:
                return 0
            pot += face
        return pot
    """
    (tmp_path / "mine.py").write_text(source(body, "sides=4").replace("trial", "region"))
    project = tmp_path / "project"
    done = run("export", tmp_path / "mine.py", "--set", "sides=6", "--to", "coq", "-o", project)
    assert done.exit_code == 0 and "From Region Require Import Theorems." in done.stdout
    coq.proves(project, tmp_path)
    assert stated(project) == ["value_eq", "value_eq_spec"]
    claim = "Check (value_eq : value (region 6) = 492303203 / 60466176)%R."
    succeeds(coq.compile(f"From Region Require Import Theorems. {claim}", tmp_path, project))
