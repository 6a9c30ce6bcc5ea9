"""A helper starts each call with no locals, though it is written out where it is called."""

import pytest

from symbolic import BadInput
from tests.language.twin import brute_force, compiled_value, source

HELPERS = {
    "assigned under a test": "if first:\n        y = roll(d(2))\n    return y",
    "a loop's variable": "for y in range(first):\n        roll(d(2))\n    return y",
    "assigned in a loop": "while first:\n        y, first = roll(d(2)), False\n    return y",
    "a tally": "if first:\n        y = 0\n    y += roll(d(2))\n    return y",
    "a list": "if first:\n        y = []\n    y.append(roll(d(2)))\n    return len(y)",
    "an assignment expression": "if first and (y := roll(d(2))):\n        pass\n    return y",
    "assigned after it is read": "z = 0 if first else y\n    y = roll(d(2))\n    return y + z",
}
CALLS = {
    "a for loop": "total = 0\nfor k in range(2):\n    total += bonus({})\nreturn total",
    "a comprehension": "return sum(bonus({}) for k in range(2))",
    "a loop's test": "k = 0\nwhile k < 2 and bonus({}) < 9:\n    k += 1\nreturn k",
    "another helper": "return sum([relay({}) for k in range(2)])",
}


def game(helper, call, first):
    head = f"def bonus(first):\n    {HELPERS[helper]}\ndef relay(first): return bonus(first)"
    return source(CALLS[call].format(first), head)


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("helper", HELPERS)
def test_a_local_of_an_earlier_call_cannot_be_read(helper, call):
    text = game(helper, call, "k == 0")
    with pytest.raises(UnboundLocalError):
        brute_force(text)
    with pytest.raises(BadInput, match="`y` is read before it has a value"):
        compiled_value(text)


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("helper", HELPERS)
def test_a_local_that_each_call_assigns_can_be_read(helper, call):
    text = game(helper, call, "k >= 0")
    assert compiled_value(text) == brute_force(text)
