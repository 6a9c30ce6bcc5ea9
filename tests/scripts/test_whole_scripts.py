"""Simulations are taken as they are."""

import json

import pytest

from symbolic import BadInput, Game, check, dice, solve
from symbolic.cli.main import run
from tests.generator.scripts import generate_script
from tests.scripts.python_law import python_law
from tests.scripts.whole_scripts import SCRIPTS

TWO_GAMES = """import random
def low(): return min(random.randint(1, 6), random.randint(1, 6))
def high(): return max(random.randint(1, 6), random.randint(1, 6))
"""


def script(title):
    return Game.from_source(SCRIPTS[title][0])


def trials(body, result):
    lines = "".join(f"    {line}\n" for line in body.split("\n"))
    return f"import random\na = b = last = 0\nfor i in range(200):\n{lines}print({result})\n"


@pytest.mark.parametrize("title", SCRIPTS)
def test_a_script_has_its_exact_results(title):
    _, expected, name = SCRIPTS[title]
    solution = solve(game := script(title), prove=False)
    found = [each.fraction for each in solution.results.values()] or [solution["value"].fraction]
    assert (found, game.name) == (expected, name)


def test_random_scripts_have_the_law_that_python_gives_them():
    compared = 0
    for seed in range(50):
        source = generate_script(seed)
        if source.count("first(") + source.count("second(") > 10:
            continue  # Written out, its helpers would take long.
        if (expected := python_law(source, most=300)) is None:
            continue
        try:
            game = Game.from_source(source, function="play")
        except BadInput as error:
            assert "changed in place" in error.cause, seed
            continue
        law = solve(game, law=2000, prove=False).law
        assert {x: p.fraction for x, p in law.results.items()} == expected, seed
        compared += 1
    assert compared >= 6


def test_the_reading_is_told():
    assert script("a question about a function's result").notes == (
        "the game is `estimate`",
        "one of the 100,000 trials of line 6 is played, which has the same mean",
    )
    assert "`np.std(results)` is left out" in " ".join(script("a list of results").notes).replace(
        "numpy", "np"
    )
    assert "hold=1 is the first" in script("a sweep of thresholds").notes[-1]


def test_what_a_script_passes_or_sets_is_a_parameter():
    assert script("a driver that passes the size").defaults == {"dice": 3, "sides": 6}
    assert solve(script("a class that plays"), length=1).value == 1
    assert solve(script("strategies by name"), again="never").value * 2 == 7
    source = "import random\nSIDES = 6\ndef play(): return random.randint(1, SIDES)\n"
    assert solve(source, SIDES=9).value == 5


def test_a_parameter_without_a_value_must_be_set():
    source = "import random\nn = int(input())\nprint(random.randint(1, n))\n"
    with pytest.raises(BadInput, match="--set n="):
        solve(source)
    assert solve(source, n=3).value == 2


def test_several_candidates_are_listed(tmp_path, capsys):
    (path := tmp_path / "two.py").write_text(TWO_GAMES)
    assert run(["solve", str(path)]) == 2
    assert "`low` and `high`. Name one: --function low" in capsys.readouterr().err
    assert run(["simulate", str(path), "--function", "hgih"]) == 2
    assert "Did you mean `high`?" in capsys.readouterr().err
    assert run(["solve", str(path), "--function", "high", "--json", "--no-proof"]) == 0
    assert json.loads(capsys.readouterr().out)["value"]["exact"] == "161/36"


@pytest.mark.parametrize(
    ("body", "result", "mean"),
    [
        ("face = random.randint(0, 1)\na += face * last\nlast = face", "a / 200", 199 / 800),
        ("a += random.randint(0, 1) * (i < 50)", "a / 200", 1 / 8),
        ("a += random.randint(0, 1)", "a * a / 200", 201 / 4),
        ("a += 1\nif random.randint(0, 1): break", "a / 200", 1 / 100),
    ],
)
def test_trials_that_are_not_independent_or_not_averaged_are_all_played(body, result, mean):
    game = Game.from_source(trials(body, result))
    assert not any("trials" in note for note in game.notes)
    assert float(solve(game, prove=False).value) == pytest.approx(mean)


def test_a_ratio_of_totals_is_refused_with_advice_that_works():
    body = "x = random.randint(1, 6)\nif x > 2:\n    a += x\n    b += 1"
    with pytest.raises(BadInput, match="repeats one trial until the event happens"):
        Game.from_source(trials(body, "a / b"))
    advised = "import random\ndef f():\n while (x := random.randint(1, 6)) <= 2: pass\n return x\n"
    assert solve(advised).value * 2 == 9


def test_many_rounds_of_a_marked_game_keep_their_variance():
    source = (
        "@game\ndef g(n=10**9):\n t = 5\n"
        " for _ in range(n): t += choose([1, roll(d(3))])\n return t\n"
    )
    solution = solve(source, prove=False)
    assert (solution.value, solution.variance * 3) == (5 + 2 * 10**9, 2 * 10**9)
    assert "independent rounds" in solution.method


def test_all_refusals_come_in_one_run(tmp_path, capsys):
    (path := tmp_path / "bad.py").write_text(
        "import math, random\n"
        "def play():\n"
        "    a = math.sin(random.randint(1, 6))\n"
        "    b = random.gauss(0, 1)\n"
        "    try:\n"
        "        c = 1 // a\n"
        "    except ZeroDivisionError:\n"
        "        c = 0\n"
        "    return a + b + c + totl\n"
    )
    assert run(["solve", str(path), "--json"]) == 2
    printed = capsys.readouterr()
    error = json.loads(printed.out)["error"]
    assert [each["line"] for each in (error, *error["others"])] == [3, 4, 5, 9]
    assert all(word in printed.err for word in ("math.sin", "random.gauss", "`try`", "`totl`"))


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("r = random.random()\ns = r\nr -= 0.5\nreturn (r < 0) + (s < 0.5)", "infinitely many"),
        ("g = [[0]] * 2\ng[0].append(1)\nreturn len(g[1])", "may share its value"),
        ("a = np.arange(3)\nb = a[1:]\nb[0] = 7\nreturn a[1]", "part of an array"),
        ("return 1 if np.arange(2) > 0 else 0", "neither true nor false"),
        ("c = [1, 2]\nrandom.shuffle(c)\nreturn c[choose([0, 1])]", "would know the order"),
        ("c = {1: 1, 2: 2}\nunused = c.popitem()\nreturn len(c)", "popitem"),
        ("x = 0\ntry: 1 // 0\nexcept ZeroDivisionError: x = 1\nreturn x", "`try`"),
        ("class A: n = 1\na = A()\nA.n = 2\nreturn a.n", "changes in its class"),
        ("class A: pass\nreturn len(str(A()))", "cannot become text"),
        ("k = 1\nf = lambda k=k: k\nk = 2\nreturn f()", "default of a lambda"),
        ("def g(): yield 'a'\nreturn 'a' in g()", "cannot take a generator"),
        ("c = [2, 1]\nheapq.heapify(c)\nreturn c[0]", "line 6: `heapq.heapify` is not part[^\n]*$"),
    ],
)
def test_what_would_be_misread_is_refused(body, words):
    lines = "".join(f"    {line}\n" for line in body.split("\n"))
    with pytest.raises(BadInput, match=words):
        Game.from_source(f"import heapq, random\nimport numpy as np\n@game\ndef play():\n{lines}")


def test_the_advice_on_keeping_exploding_dice_works():
    with pytest.raises(BadInput, match="sorted") as error:
        dice("2d2!kh1")
    advised = 'sum(sorted(roll("1d10!") for _ in range(6))[-3:])'
    assert advised in str(error.value)
    among_all = (
        "@game\ndef g():\n best, left = [], 2\n while left:\n  x = roll(d(2))\n"
        "  best, left = sorted(best + [x])[-1:], left - (x < 2)\n return sum(best)\n"
    )
    among_totals = solve(f"@game\ndef g():\n return {advised}\n")
    assert (solve(among_all).value * 4, among_totals.value * 2615873841) == (7, 69430057745)


def test_the_player_does_not_see_the_cards_still_to_be_dealt():
    source = (
        "import random\n@game\ndef g():\n c = [0, 1]\n"
        " random.shuffle(c)\n return choose([0, 1]) == c.pop()\n"
    )
    assert solve(source).value * 2 == 1


def test_a_script_is_never_run(tmp_path):
    mark = tmp_path / "mark"
    source = f"import random\nopen({str(mark)!r}, 'w')\nprint(random.randint(1, 3))\n"
    assert solve(source).value == 2
    assert not mark.exists()


def test_a_fault_in_play_names_the_line_of_the_script():
    source = (
        "import random\nn = 0\ndef f():\n global n\n n = 1 // random.randint(0, 1)\n"
        "def play():\n f()\n return n\n"
    )
    with pytest.raises(BadInput) as error:
        solve(source)
    assert error.value.line == 5


def test_a_certificate_holds_the_rewritten_game(tmp_path):
    game = script("a class that plays")
    solve(game, certificate=tmp_path / "proof.json")
    assert "race_square" in (tmp_path / "proof.json").read_text()
    assert "16807/7776" in repr(check(tmp_path / "proof.json"))
    assert Game.from_source(game.source).source == game.source


class Pawn:
    def __init__(self):
        self.square = 0


def test_a_plain_function_brings_its_classes_and_its_generator():
    import numpy as np

    rng = np.random.default_rng()

    def play():
        pawn = Pawn()
        pawn.square += rng.integers(1, 4)
        print(pawn)
        return pawn.square

    assert solve(play).value == 2
