"""A compiled game means what its source means in Python."""

import random
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbolic.model.machine import Machine
from symbolic.model.simulator import DirectGame
from symbolic.reading.game import Game
from tests.language.twin import brute_force, compiled_value, source

HEAD = """
import math
from collections import Counter
from fractions import Fraction
from itertools import combinations, product, accumulate, pairwise, permutations
SIDES, BONUS = 3, {1: 10, 2: 0, 3: 4}
DIE = d(SIDES)
def two(): return roll(DIE) + roll(DIE)
def best_of(n, floor=0):
    for _ in range(n):
        face = roll(DIE)
        if face == 3:
            return 9
        floor = max(floor, face)
    return floor
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
def runs(hand):
    found = []
    for a, b in zip(hand, hand[1:]):
        if b == a + 1:
            found.append(a)
    return found
"""

BODIES = [
    "return two() * two() - roll(DIE)",
    "return best_of(2) + best_of(floor=2, n=1)",
    "return fib(roll(d(7)))",
    "return range(4).count(roll(d(6))) + range(9, 0, -1).index(roll(DIE)) + range(3).count(None)",
    "r = runs(pool(3, DIE))\nr.append(5)\nreturn sum(r)",
    "return sum(roll(DIE) for _ in range(3))",
    "return max([roll(DIE) for _ in range(2)] + [2])",
    "return max(roll(DIE) * k for k in (1, 2) if flip(1 / 2) or k == 2)",
    "return any(roll(DIE) == 3 for _ in range(3)) + 2 * all(flip(2 / 3) for _ in 'ab')",
    "return 1 < roll(DIE) < roll(d(4)) <= choose([2, 3])",
    "return (flip(1 / 2) and roll(DIE)) or choose([5, 6]) - roll(DIE)",
    "x = 1\nreturn x + (x := roll(DIE)) * x",
    "t = 0\nwhile (f := roll(DIE)) != 1 and t < 4:\n    t += f\nreturn t - f",
    "a, b = 1, 2\nfor _ in range(roll(DIE)):\n    a, b = b, a + b\nreturn a * 10 + b",
    "low, *rest = pool(3, DIE)\n*_, top = rest\nreturn top * 10 + low + len(rest)",
    "(a, b), c = pool(2, DIE), roll(DIE)\nreturn a - b * c",
    "for k in range(1, 4):\n    if flip(1 / 3):\n        break\nelse:\n    k += 10\nreturn k",
    "for k in range(5, 0, -2):\n    if flip(1 / 2):\n        break\nreturn k",
    "n = 3\nt = 0\nfor k in range(n):\n    n -= 1\n    k += roll(DIE)\n    t += k\nreturn t + n",
    "t = 0\nfor i in range(2):\n    for i in range(i + 1):\n        t += roll(DIE)\nreturn t + i",
    "k = 2\nfor k in range(k, k + 2):\n    if flip(1 / 2):\n        continue\n    break\nreturn k",
    "t = 0\nfor i, f in enumerate(pool(2, DIE), start=1):\n    t += i * f\nreturn t",
    "deck = [1, 2, 2, 5]\ncard = roll(d(deck))\ndeck.remove(card)\nreturn deck.pop() + deck[0]",
    "s = [1, 2, 3]\nreturn s[-1] + s.pop() * s[-1] + s.pop(0) + len(s)",
    "c = [0] * 4\nfor _ in range(3):\n    c[roll(DIE)] += 1\nreturn max(c)",
    "c = {}\nfor f in pool(3, DIE):\n    c[f] = c.get(f, 0) + 1\nreturn max(c, key=c.get)",
    "c = Counter(pool(4, DIE))\nreturn c.most_common(1)[0][1] + c[7] + len(c.values())",
    "a = {roll(DIE): 1, roll(DIE): 1}\nreturn (a == {2: 1, 1: 1}) + 3 * list(a)[0]",
    "return sorted(pool(2, DIE)) == (1, 2) or 2 * (sorted(pool(2, DIE)) == [1, 2])",
    "h = pool(3, DIE)\nreturn sorted(h, key=lambda f: (h.count(f), -f), reverse=True)[0]",
    "return max(sum(p) % 4 for p in combinations(pool(3, DIE), 2)) + BONUS[roll(DIE)]",
    "return len([p for p in product(range(roll(DIE)), repeat=2) if p[0] != p[1]])",
    "return sum(a * b for a, b in pairwise(accumulate(pool(3, DIE))))",
    "return sum(map(abs, filter(lambda f: f != 1, (-roll(DIE), roll(DIE)))))",
    "s = {1, 2} | {roll(d(4))}\ns -= {roll(DIE)}\ns.discard(2)\nreturn sum(s) + (s <= {1})",
    "return next((f for f in pool(2, DIE) if f > 1), 7) + min([], default=2)",
    "return math.comb(4, roll(DIE)) + math.floor(roll(d(7)) / 2) + round(roll(d(7)) / 2)",
    "return Fraction(roll(DIE), 4) ** 2 + 0.25 + int(-7 / 2) + -7 // 2 + -7 % 3",
    "m = 1 << roll(DIE) | 1\nreturn (m & 5) ^ (m >> 1)",
    "match roll(d(4)):\n    case 1 | 2:\n        return 5\n    case f if f > 3:\n        return f"
    "\n    case _:\n        return 0",
    "match roll(DIE) / 2 - 1:\n    case -0.5:\n        return 1\n    case 0.5:\n        return 5"
    "\nreturn 0",
    "best = None\nif flip(1 / 2):\n    best = roll(DIE)\nreturn 7 if best is None else best",
    "if flip(1 / 2):\n    x = 1\nelse:\n    return 0\nreturn (*pool(2, DIE), x)[1]",
    "return roll(d({1: 2, 6: 1})) * choose((-1, 1), opponent=flip(1 / 3))",
    "return {'hit': 3, 'miss': -1}[roll(d(['hit', 'miss', 'miss']))]",
    "t = 5\nt = t + 1 if flip(1 / 2) else t - roll(DIE)\nreturn 2 + t if flip(1 / 3) else t",
    "t = 0\nfor _ in range(2):\n    r = 1\n    r += roll(DIE)\n    t += r\nreturn t",
    "t = 0\nfor _ in range(2):\n    r = 1\n    r += roll(DIE)\n    if flip(1 / 2):\n"
    "        t += r\nreturn t",
    "t = 1\nt += roll(DIE)\nif flip(1 / 2):\n    t = 0\nreturn t",
    "t = 1\nt += roll(DIE)\nreturn 3 - t",
]


class Dealer:
    """Plays at random, and walks the compiled game along the same outcomes."""

    def __init__(self, machine, seed):
        self.machine, self.random = machine, random.Random(seed)
        self.earned, self.state = machine.start

    def below(self, bound):
        return self.random.randrange(bound)

    def saw(self, outcome):
        reward, self.state = self.machine.follow(self.state, outcome)
        self.earned += reward

    def choose(self, options):
        self.saw(option := self.random.choice(options))
        return option


def check_agreement(text):
    assert compiled_value(text) == brute_force(text)
    game = Game.from_source(text)
    machine = Machine(game.compile(), game.defaults)
    for seed in range(5):
        dealer = Dealer(machine, seed)
        assert DirectGame(game, game.defaults, None, dealer).play() == dealer.earned
        assert dealer.state is None


@pytest.mark.parametrize("body", BODIES)
def test_each_construct_means_what_it_does_in_python(body):
    check_agreement(source(body, HEAD))


NAMES = st.sampled_from("abt")
PLAIN = st.one_of(NAMES, st.sampled_from(["0", "1", "2", "-1", "n"]))
EVENTS = st.sampled_from(["roll(d(2))", "flip(1 / 2)", "choose([0, 1])", "pool(2, d(2))[1]"])


def compound(parts):
    operators = st.sampled_from(["+", "-", "*", "<", "==", "and", "or"])
    return st.one_of(
        st.builds("({} {} {})".format, parts, operators, parts),
        st.builds("({} if {} else {})".format, parts, parts, parts),
        st.builds("({} <= {} < {})".format, parts, parts, parts),
        st.builds("(not {})".format, parts),
        st.builds("({} := {})".format, NAMES, parts),
    )


EXPRESSIONS = st.recursive(st.one_of(PLAIN, PLAIN, EVENTS), compound, max_leaves=3)


@st.composite
def blocks(draw, depth=0, looping=False):
    lines = []
    for _ in range(draw(st.integers(1, 3 - depth))):
        value, name = draw(EXPRESSIONS), draw(NAMES)
        kinds = ["=", "+=", "-=", "tally", "swap", "return"] + ["jump"] * looping
        kind = draw(st.sampled_from(kinds + ["if", "for"] * (2 - depth)))
        if kind in ("if", "for"):
            inner = draw(blocks(depth + 1, looping or kind == "for"))
            head = (
                f"if {value}:"
                if kind == "if"
                else f"for {draw(st.sampled_from('a_'))} in range(2):"
            )
            lines += [head, *(f"    {line}" for line in inner)]
        elif kind == "jump":
            lines += [f"if {value}:", f"    {draw(st.sampled_from(['break', 'continue']))}"]
        elif kind == "return":
            lines += [f"if {value}:", f"    return {draw(st.sampled_from(['s', 's + a', 'b']))}"]
        else:
            forms = {"tally": f"s += {value}", "swap": f"a, b = b, {value}"}
            lines.append(forms.get(kind, f"{name} {kind} {value}"))
    return lines


def events(lines):
    """At most how many rolls and choices one play of these lines has."""
    words = ("roll(", "flip(", "choose(", "pool(", "pool(")
    return sum(
        sum(map(line.count, words)) << (len(line) - len(line.lstrip())) // 4 for line in lines
    )


@settings(max_examples=200, deadline=None, derandomize=True)
@given(blocks().filter(lambda lines: events(lines) <= 8))
def test_random_games_mean_what_they_do_in_python(lines):
    body = "\n".join(["a, b, s = 0, 1, 0", *lines, "return s + t"])
    check_agreement(source(body, parameters="n=2, t=3"))


def test_decimals_and_quotients_are_exact():
    assert compiled_value(source("return 0.1 + 0.2 + 1 / 3 + 1e-30")) == (
        Fraction(19, 30) + Fraction(1, 10**30)
    )


def test_a_set_is_visited_in_ascending_order():
    assert compiled_value(source("return list({100, 8, -3})[0] * 10 + [*{9, 1}][1]")) == -21


@pytest.mark.parametrize(
    ("draw", "mean"),
    [
        ("random.randint(1, 6)", Fraction(7, 2)),
        ("random.randint(0, 9)", Fraction(9, 2)),
        ("random.randrange(0, 10, 3)", Fraction(9, 2)),
        ("random.choice([1, 1, 4])", 2),
        ("random.random() < 0.3", Fraction(3, 10)),
        ("0.3 < random.random()", Fraction(7, 10)),
    ],
)
def test_the_random_module_is_read_as_dice(draw, mean):
    assert compiled_value(source(f"return {draw}", "import random")) == mean


def test_a_counter_stays_one_as_a_parameter():
    check_agreement(source("return c[roll(DIE)]", HEAD, "c=Counter([1, 1])"))
