"""Other ways in which people write games mean what they do in Python."""

from fractions import Fraction

import pytest

from symbolic import simulate, solve
from symbolic.core.errors import BadInput
from symbolic.frontend.loading import program_of
from symbolic.reading.game import Game
from tests.language.test_meaning import check_agreement
from tests.language.twin import compiled_value, source

HEAD = "import itertools, math, random\ntwice = lambda x: 2 * x"


@pytest.mark.parametrize(
    "body",
    [
        "return int(str(roll(d(3))) + str(roll(d(2))))",
        "a = roll(d(3))\nreturn int(f'-{a}0{roll(d(2))}')",
        "return 'HH' in ''.join(roll(d(['H', 'T'])) for _ in range(3))",
        "s = '-'.join(map(str, pool(2, d(3))))\nreturn s.startswith('1-') + 2 * s.endswith('3')",
        "a, *rest = pool(3, d(3))\nreturn max(*rest, 2) + twice(a)",
        "return int(roll(d(9)) ** 0.5) + math.floor(math.sqrt(roll(d(5)) / 2))",
        "for n in itertools.count(3):\n    if n < 6 and flip(1 / 2):\n        continue\n"
        "    break\nreturn n",
        "def hit(more=1):\n    return roll(d(3)) + k + more\nk = 1\na = hit()\nk = 5\n"
        "return a * hit(2)",
        "k = roll(d(3))\nfar = lambda x: abs(x - k)\ndef best(xs):\n    return max(xs, key=far)\n"
        "return best(pool(2, d(4)))",
        "def total():\n    return sum(x * x for x in (1, 2))\nx = total()\nreturn x + roll(d(2))",
    ],
)
def test_each_spelling_means_what_it_does_in_python(body):
    check_agreement(source(body, HEAD))


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("return random.sample([1] * 4 + [0] * 48, 2) == [1, 1]", Fraction(1, 221)),
        ("return sum(random.choices([1, 2, 3], weights=[1, 1, 2], k=3))", Fraction(27, 4)),
        ("return random.choices(range(4))[0]", Fraction(3, 2)),
        ("for n in itertools.count(start=1):\n    if roll(d(6)) == 6:\n        return n", 6),
        ("n = roll(d(2))\nreturn roll(f'{n}d6')", Fraction(21, 4)),
    ],
)
def test_other_ways_to_roll(body, value):
    text = source(body, HEAD)
    assert solve(text).value == value
    assert abs(simulate(text, games=1000, seed=1).mean - value) < 0.5


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("k = 1\ndef h():\n    return k\nreturn sum(h() for k in (1, 2))", "another hides"),
        ("k = 1\ndef h(x=k):\n    return x\nreturn h()", "variables in its defaults"),
        ("def twice():\n    return 1\nreturn twice()", "another name"),
        ("s = []\ndef h():\n    s.append(1)\nh()\nreturn len(s)", "cannot change"),
        ("k = 1\ndef h():\n    nonlocal k\n    k += 1\nh()\nreturn k", "`nonlocal`"),
        ("if flip(1 / 2):\n    def h():\n        return 1\nreturn 1", "top level"),
        ("for n in itertools.count():\n    n += 1\n    return n", "leave n alone"),
        ("return len(str(1 / roll(d(2))))", "must be a whole number"),
        ("return int('1/2')", "must be a number"),
    ],
)
def test_what_the_compiler_could_misread_it_refuses(body, words):
    with pytest.raises(BadInput, match=words):
        compiled_value(program_of((source(body, HEAD), ()), None).source)


DRAWING = "import random\nfrom collections import Counter\nPRIZE = {1: 20, 0: 10}\nBAG = {1, 2}"


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("return random.choice(PRIZE)", 15),
        ("return random.choices(PRIZE, [1, 3])[0]", Fraction(35, 2)),
        ("return random.choice(Counter([0, 0, 0, 5]))", Fraction(3, 2)),
        ("held = [4] if flip(1 / 2) else PRIZE\nreturn random.choice(held)", Fraction(19, 2)),
        ("def pick(xs):\n    return random.choice(xs)\nreturn pick(PRIZE) + pick([1, 3])", 17),
        ("for held in [PRIZE]:\n    return random.choice(held)", 15),
        ("return random.choice(list(PRIZE))", Fraction(1, 2)),
    ],
)
def test_a_dict_is_drawn_from_by_position(body, value):
    text = source(body, DRAWING)
    assert solve(text).value == value
    assert abs(simulate(text, games=2000, seed=1).mean - value) < 0.6


@pytest.mark.parametrize(
    "draw",
    [
        "choice(BAG)",
        "choice({1: 10, 2: 20})",
        "choice(PRIZE.values())",
        "choices(BAG | {roll(d(2))})[0]",
        "sample(PRIZE, 1)[0]",
        "sample(population=BAG, k=1)[0]",
    ],
)
@pytest.mark.parametrize("run", [solve, simulate])
def test_a_draw_that_fails_in_python_is_refused(draw, run):
    with pytest.raises(BadInput, match="draws by position"):
        run(source(f"return random.{draw}", DRAWING))


def test_a_parameter_that_is_drawn_from():
    assert solve(source("return random.choice(xs)", DRAWING, "xs={0: 3}"), xs=[1, 3]).value == 2
    with pytest.raises(BadInput, match="draws by position"):
        solve(source("return random.choice(xs)", DRAWING, "xs=[1]"), xs={0: 3})


def test_a_draw_from_a_list_is_a_plain_roll():
    body = "deck = [1, 2]\ndeck.remove(roll(d(BAG)))\nreturn {}"
    drawn, rolled = (
        Game.from_source(source(body.format(draw), DRAWING)).compile().code
        for draw in ("random.choice(deck)", "roll(d(list(deck)))")
    )
    assert drawn == rolled
