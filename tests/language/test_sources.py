"""The same game from a file however it was saved, from a string, and from a function."""

import math
import random
from fractions import Fraction
from functools import cache

import pytest

from symbolic import BadInput, Game, choose, d, flip, game, load_game, roll
from symbolic.core.numbers import number_text, parse_number
from tests.language.twin import compiled_value
from tests.support import bundled

CLEAN = bundled("mlynar").source
MAIN = '\nif __name__ == "__main__":\n    print(sys.argv, mlynar)\n'


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        ("# coding: cp1250\n" + CLEAN).encode("cp1250"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("    ", "\t").encode(),
        CLEAN.replace(" k", " počet").replace("= 1\n", "= 1.0  # é\n").encode(),
        CLEAN.replace("(n=6)", "(n: int = 6) -> int").replace("k = 1", "k: int = 1").encode(),
        CLEAN.replace("k += 1", "k = k + 1").encode(),
        ("import math\nimport sys\n" + CLEAN + MAIN).encode(),
        CLEAN.replace("import d, game, roll", "import *").encode(),
        CLEAN.replace("import d,", "import d as die,").replace("d(n)", "die(n)").encode(),
        CLEAN.replace("@game", "import symbolic as s\n@s.game()").encode(),
    ],
    ids=range(14),
)
def test_files_as_people_save_them(saved, tmp_path):
    path = tmp_path / "můj game.py"
    path.write_bytes(saved)
    assert compiled_value(load_game(path).source) == Fraction(899, 324)


def test_an_unknown_encoding_is_refused(tmp_path):
    (tmp_path / "g.py").write_bytes(CLEAN.encode("cp1250"))
    with pytest.raises(BadInput, match="Save it as UTF-8"):
        load_game(tmp_path / "g.py")


def test_a_misspelt_game_gets_a_suggestion():
    with pytest.raises(BadInput, match="Did you mean `mlynar`"):
        load_game("mlinar")


THIRD = 1 / 3
DIE = d({1: 1, 4: 3})


def halved(x):
    return math.floor(x / 2)


def test_a_decorated_function_brings_its_helpers_and_constants():
    bonus = 0.1

    @game(goal="min")
    def mine(n: int = 2):
        """Its rules."""
        if flip(THIRD):
            return bonus + later(random.randint(1, n))
        return halved(roll(DIE)) + choose([1, 2])

    def later(x):
        return 10 * x

    assert (mine.name, mine.goal, mine.doc) == ("mine", "min", "Its rules.")
    assert compiled_value(mine.source) == Fraction(151, 30) + Fraction(5, 3)
    bonus = 3.1
    assert compiled_value(mine.source) == Fraction(181, 30) + Fraction(5, 3)


def test_a_fault_in_a_decorated_function_names_its_real_line():
    def noisy():
        return input(1)

    with pytest.raises(BadInput) as error:
        game(noisy).compile()
    assert (error.value.file, error.value.line) == (__file__, noisy.__code__.co_firstlineno + 1)


def test_an_indented_string_is_a_game():
    assert Game.from_source("\n    @game\n    def g(n=2):\n        return n\n").defaults == {"n": 2}


@pytest.mark.parametrize(
    ("given", "value"),
    [
        ("12", 12),
        ("0.1", Fraction(1, 10)),
        ("-1/3", Fraction(-1, 3)),
        ("10**100", 10**100),
        ("10^100", 10**100),
        ("1e100", 10**100),
        ("2*10^6+1", 2_000_001),
        ("1_000", 1000),
        (0.1, Fraction(1, 10)),
        (1 / 3, Fraction(1, 3)),
        (1e100, 10**100),
        (Fraction(4, 2), 2),
    ],
)
def test_settings_are_exact(given, value):
    found = bundled("mlynar").bind({"n": given})["n"]
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize("given", ["six", "", "1/0", "1,000", "2**0.5", "n", math.pi, math.inf])
def test_bad_settings_are_refused(given):
    with pytest.raises(BadInput, match="cannot set `n`"):
        bundled("mlynar").bind({"n": given})


def test_long_numbers_are_read_and_printed():
    number = Fraction(-(10**9000) - 1, 10**5000)
    text = "-1" + "0" * 8999 + "1/1" + "0" * 5000
    assert (number_text(number), parse_number(text)) == (text, number)


def test_one_name_with_two_meanings_is_refused():
    def adder(amount):
        def add(x):
            return x + amount

        return add

    one, also_one, two = adder(1), adder(1), adder(2)

    @game
    def alike():
        return one(0) + also_one(0)

    @game
    def unlike():
        return one(0) + two(0)

    assert compiled_value(alike.source) == 2
    with pytest.raises(BadInput, match="`amount` means two different things"):
        unlike.compile()


def test_a_cached_helper_keeps_its_mark():
    @cache
    def once():
        return roll(DIE)

    @game
    def repeated():
        return once() - once()

    with pytest.raises(BadInput, match="`once` is cached"):
        repeated.compile()
