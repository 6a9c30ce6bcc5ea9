"""A game that changes a list, a set or a dict is read as Python reads it, or is refused."""

import re

import pytest

from symbolic.core.errors import BadInput
from symbolic.frontend.loading import program_of
from tests.language.twin import brute_force, compiled_value, source

HEAD = """
from functools import cache
def same(xs): return xs
def either(xs): return xs or [0]
def through(xs): return same(xs)
def boxed(xs): return {0: xs}
def first(xs, ys): return xs
def unless(xs):
    if not xs:
        xs = []
    return xs
def back(xs, n): return back(xs, n - 1) if n else xs
def empty(): return []
def dealt(): return 0, [1]
def grown(xs, n):
    if n == 0:
        return []
    xs = xs.copy()
    xs.append(n)
    return xs
def longer(hand, more):
    hand += more
    return hand
@cache
def kept(): return [1]
"""

ALIASES = [
    "b = a",
    "b = same(a)",
    "b = same(xs=a)",
    "b = either(a)",
    "b = through(a)",
    "b = boxed(a)[0]",
    "b = back(a, 2)",
    "b = unless(a)",
    "b = {}.get(0, a)",
    "b = max([], default=a)",
    "b = sum([], a)",
    "b = [x for x in [a]][0]",
    "b = [*[a]][0]",
    "b = [a].copy()[0]",
    "b = list(map(lambda _: a, [0]))[0]",
    "b = ([a] if a else [])[0]",
    "b = (a := [1])",
    "c = []\nc.extend([a])\nb = c[0]",
    "for b in [a]:\n    pass",
    "match a:\n    case b:\n        pass",
]


def assert_refused_or_read_as(text, in_python):
    """The compiler refuses it. A rewriting that is accepted has the value that Python gives."""
    with pytest.raises(BadInput, match=r"in place|its argument|cached"):
        program_of((text, ()), None)
    try:
        value = compiled_value(text)
    except BadInput as error:
        assert re.search("in place|its argument|cached|lambda", str(error))
    else:
        assert value == in_python


@pytest.mark.parametrize("alias", ALIASES)
@pytest.mark.parametrize("changed", "ab")
def test_a_second_name_is_never_lost(alias, changed):
    text = source(f"a = [1]\n{alias}\n{changed}.append(2)\nreturn len(a) + len(b)", HEAD)
    assert brute_force(text) == 4
    assert_refused_or_read_as(text, 4)


@pytest.mark.parametrize(
    ("body", "head", "in_python"),
    [
        ("a = empty()\nb = a\na += same([1])\nreturn len(b)", "", 1),
        ("_, a = dealt()\nb = a\na *= 2\nreturn len(b)", "", 2),
        ("a = [[1]]\nfor b in a:\n    b += (2,)\nreturn len(a[0])", "", 2),
        ("a = [[]] * 2\na[0] += [1]\nreturn len(a[1])", "", 1),
        ("a = [1]\nlonger(a, (2,))\nreturn len(a)", "", 2),
        ("a = [1]\nf(a)\nreturn len(a)", "def f(xs):\n    xs.append(2)\n    xs = []", 2),
        ("a = kept()\na.append(2)\nreturn len(kept())", "", 2),
        ("a = [1, 2]\nreturn len(a + [a.pop()])", "", 2),
        ("a = [1, 1]\nreturn a.count(a.pop())", "", 1),
        ("a = [1, 2]\na += [a.pop()]\nreturn len(a)", "", 2),
        ("a = [1, 5]\na[-1] += a.pop()\nreturn a[0]", "", 10),
        ("a = [1, 2]\nreturn len(first(a, a.pop()))", "", 1),
        ("a = [1, 2, 3, 4]\nreturn len([a.pop() for _ in a])", "", 2),
        ("a, n = [1, 2, 3, 4], 0\nfor _ in a or []:\n    n += a.pop()\nreturn n", "", 7),
        ("a, n = [1, 2, 3, 4], 0\nfor _ in filter(bool, a):\n    n += a.pop()\nreturn n", "", 7),
        ("a = [[1], [2]]\nreturn sum([x.pop() for x in a]) + len(a[0])", "", 3),
        ("a = dict([(0, [1])])\nb = a[0]\nb *= 2\nreturn len(a[0])", "", 2),
        ("a = list(map(list, [(1,)]))\nb = a[0]\nb *= 2\nreturn len(a[0])", "", 2),
        ("a = [[1]]\nsum(map(f, a))\nreturn len(a[0])", "def f(x):\n    x *= 2\n    return 0", 2),
        ("a = [[1]]\nmax(a, key=f)\nreturn len(a[0])", "def f(x):\n    x *= 2\n    return 0", 2),
        ("return once() == once()", "@cache\ndef once(): return roll(d(2))", None),
    ],
)
def test_a_change_that_python_would_see_elsewhere_is_never_lost(body, head, in_python):
    text = source(body, HEAD + head)
    assert in_python is None or brute_force(text) == in_python
    assert_refused_or_read_as(text, in_python)


@pytest.mark.parametrize(
    "body",
    [
        "a = [1]\na.append(2)\na = grown(a, roll(d(2)) - 1)\na.append(3)\nreturn sum(a)",
        "a = [1]\nb = first([5], a)\na.append(2)\nreturn sum(a + b)",
        "a = [1, 2, 3]\na.append(a.pop(0))\nreturn a[0] + len(a) * a.pop() + a.pop() + len(a)",
        "a = [1, 2, 3]\nb = [a.pop(), a.pop()]\nreturn b[0] - b[1] + a.pop(len(a) - 1)",
        "a = [1, 2, 3]\nreturn sum([a.pop() for _ in range(len(a) - 1)])",
        "a = [1, 2]\nfor x in list(a):\n    a.remove(x)\nreturn len(a)",
        "a = [1, 2]\nfor i, x in enumerate(sorted(a)):\n    a[i] += x\nreturn sum(a)",
        "a, b = [1], [2]\na.append(1)\nn = max(len(x) for x in (a, b))\nreturn n",
        "a = [1, 2]\na.append(1)\nb = max(a, key=lambda x: a.count(x))\nreturn b",
        "n, a = dealt()\nm, _ = dealt()\nn += m\nn *= 2\nreturn n + len(a)",
        "a = (1,)\nb = longer(a, pool(1, d(2)))\nreturn len(a) + sum(b)",
        "a = {1: 0}\nb = a.get(1, 0)\nb += 2\na[1] += b\nreturn a[1]",
        "a = empty()\na += [1]\nb = a[:]\na += b\nreturn len(a) + len(b)",
    ],
)
def test_a_change_through_the_only_name_is_accepted(body):
    text = source(body, HEAD)
    assert compiled_value(text) == brute_force(text)
