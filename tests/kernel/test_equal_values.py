"""States and caches merge equal values, so nothing but `str` may tell two of them apart.

Otherwise a table and a formula give one game two values, and from those any claim follows.
"""

import itertools

import pytest

from symbolic import solve
from symbolic.core.dice import Die
from symbolic.core.errors import BadInput
from symbolic.core.interpreter import Fault, plainly
from symbolic.core.moves import LAWS
from symbolic.core.operations import OPERATIONS
from symbolic.core.values import Row, Table
from symbolic.kernel import games
from symbolic.kernel.models import read_value
from symbolic.kernel.terms import equal


def alike(wrap, first, second, between):
    """Two equal collections, whose items would sort in two orders by their text."""
    return [wrap([each, between]) for each in (first, second)]


TWINS = [
    (1, True),
    (range(0), range(5, 5)),
    (range(1), range(0, 3, 7)),
    (frozenset([0, 8]), frozenset([8, 0])),
    alike(Row, frozenset([0, 8]), frozenset([8, 0]), (1, 2)),
    alike(frozenset, range(0), range(5, 5), range(3)),
    alike(frozenset, range(0, 9, 4), range(0, 12, 4), range(5)),
    alike(frozenset, *(Die.fair([face, 5]) for face in (1, True, 2))),
    alike(tuple, *(Table((("a", held),)) for held in (1, True, 2))),
    alike(tuple, *(Table((("a", held),)) for held in (range(0), range(5, 5), range(3)))),
    [tuple(frozenset(held) for held in ([(0,), (8,)], pair)) for pair in ([0, 8], [8, 0])],
    [(frozenset(pair),) for pair in ([(1, 0), (9, 2)], [(9, 2), (1, 0)])],
]
OTHERS = [0, 2, "ab", ("a", "b"), Row([3, 4]), Table(((0, 1),))]


def outcome(operation, args):
    try:
        return plainly(operation, *args)
    except Fault:
        return Fault


@pytest.mark.parametrize("name", sorted({*OPERATIONS, *LAWS} - {"str"}))
def test_an_operation_gives_equal_values_equal_results(name):
    operation = OPERATIONS.get(name) or LAWS[name]
    lists = [[], *([other] for other in OTHERS)]
    for twins, before, after in itertools.product(TWINS, lists, lists):
        assert twins[0] == twins[1]
        first, second = (outcome(operation, [*before, twin, *after]) for twin in twins)
        assert first == second or Fault in (first, second), (before, twins, after)


def twice(helper, first, second):
    calls = f"a = h({first})\n    b = h({second})\n    return a + b"
    return f"def h(x):\n    return {helper}\n@game\ndef g():\n    {calls}\n"


@pytest.mark.parametrize(
    ("helper", "first", "second"),
    [
        ("list(dict([x]))[0]", "{8, 0}", "{0, 8}"),
        ("len(list({x, range(3)})[0])", "range(5, 5)", "range(0)"),
        ("len({d(x), d(range(1))})", "range(0, 1, 2)", "range(1)"),
    ],
)
def test_a_game_has_one_value_whichever_call_is_remembered(helper, first, second):
    one, other = (games.value(twice(helper, *x), {}) for x in ((first, second), (second, first)))
    worth = games.finite_game(one, ()).conclusion.args[1]
    assert games.finite_game(other, ()).conclusion is equal(other, worth)


@pytest.mark.parametrize(
    "source",
    [
        twice("len(str(x[0]))", "(1,)", "(True,)"),
        twice("len(str(x['a'][0]))", "{'a': [0]}", "{'a': [False]}"),
        twice("len(str(min(x)))", "{1}", "{True}"),
        "@game\ndef g():\n    x = True if flip(0.5) else 1\n    return roll(d(2)) + len(str(x))\n",
        "@game\ndef g():\n    x = 1 if flip(0.5) else True\n    return roll(d(2)) + len(str(x))\n",
        "@game\ndef g():\n    a = d((0, 1))\n    b = d((False, True))\n"
        "    return roll(a) + len(str(roll(b)))\n",
        "@game\ndef g():\n    a = pool(2, d([0, 1, 7]))[0]\n"
        "    return a + len(str(pool(2, d([False, True, 7]))[0]))\n",
    ],
)
def test_no_cache_hides_that_true_has_no_text(source):
    with pytest.raises(BadInput, match="cannot be made into text"):
        solve(source, prove=False)
    with pytest.raises(BadInput, match="cannot be made into text"):
        games.finite_game(games.value(source, {}), ((0, 0, 0),) * 20)


@pytest.mark.parametrize("member", [["list"], ["dict"], ["tuple", ["list"]]])
def test_a_stored_set_holds_only_what_a_game_could_put_in_it(member):
    with pytest.raises(BadInput, match="member of a set"):
        read_value(["set", member])
