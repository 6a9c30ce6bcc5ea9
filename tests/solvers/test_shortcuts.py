"""Shortcuts and summaries give what following every outcome of the written game gives."""

from fractions import Fraction

import pytest

from symbolic import simulate, solve
from symbolic.core.errors import BadInput, LimitReached
from symbolic.core.limits import Limits, using
from symbolic.methods.finite.solver import solve_finite
from symbolic.methods.finite.state_limit import Watch
from symbolic.methods.transform.list_summaries import summarised
from symbolic.model.fast_machine import QuickMachine
from symbolic.model.machine import Chance, Machine
from symbolic.reading.game import Game
from tests.language.twin import brute_force, source
from tests.support import bundled


def machine_of(text, kind=Machine, **options):
    game = Game.from_source(text)
    return kind(game.compile(), game.defaults, **options)


def chances(node):
    if not isinstance(node, Chance):
        return node
    return [(edge, Fraction(weight, node.total)) for edge, weight in node.weights.items()]


def loop(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    start = "a, b, t = 5, 4, 0\nfor _ in range(4):\n    if a <= 0 or b <= 0:\n        break\n"
    return source(f"{start}{body}return t + a * b")


ROUNDS = [
    ["if roll(d(40)) > a * 7:", "    a -= 1"],
    ["r = roll(d(range(-9, 30)))", "a -= r == b", "b -= a / 2 <= r < 20.5"],
    ["r = roll(d(30))", "if r < a:", "    a += 3", "if r < a:", "    b -= 1"],
    ["r = roll(d(30))", "t += r if r > 27 else 0"],
    ["r = roll(d(30))", "r = r > 9", "a -= r == 1"],
    ["r = roll(d(30))", "if flip(1 / 3) and r != a:", "    b -= 1"],
    ["t += roll(d(30)) == 'six'"],
    ["a -= pool(min(a, 3), d(3)).count(1)"],
    ["x = pool(2, d(3))", "a -= x[0]", "b += a > x[1]"],
    ["x = pool(2, d(3))", "a -= x[0] == 1", "t += x[1]", "b -= pool(max(a, 1), d(2))[0] - 1"],
    [
        "x, y = pool(min(a, 2), d(4)), pool(min(b, 2), d(3))",
        "for p, q in zip(x, y):",
        "    if p > q:",
        "        b -= 1",
        "    else:",
        "        a -= 1",
    ],
    ["if roll(d(3)) > roll(d(3)):", "    a -= 1", "elif flip(1 / b):", "    return 7"],
    ["x = roll(d(2))", "for _ in range(2):", "    a -= flip(x / 3)"],
    ["a -= roll(d(3)) > roll(d(2))", "b = a if flip(1 / 2) else b - 1"],
    ["a -= roll('2d2') / 2", "b -= roll('d3') > roll('d2')"],
    ["s = {1, 2}", "s -= set(pool(2, d(3)))", "s -= {roll(d(2))}", "a -= len(s)"],
    ["a -= flip(min(a, 4) / 4)", "b -= flip((b / 2) / 3)", "flip(b / 8)"],
    ["a -= roll(d(4))", "b -= roll(d(4))"],
    ["x = pool(2, d(3))", "a -= choose(x)", "b -= x[0] == x[1]"],
]


@pytest.mark.parametrize("lines", ROUNDS)
def test_shortcuts_change_no_edge_and_no_value(lines):
    text = loop(*lines)
    plain, quick = machine_of(text), machine_of(text, QuickMachine)
    solved = solve_finite(plain, "max")
    for state in solved.states:
        assert chances(quick.expand(state)) == chances(plain.expand(state))
    fused = solve_finite(machine_of(text, QuickMachine, fused=True), "max")
    assert (fused.value, fused.law(500)) == (solved.value, solved.law(500))


def test_a_fault_behind_a_shortcut_is_reported_once():
    text = loop("a -= 2 // pool(2, d(range(3)))[0]")
    with pytest.raises(BadInput, match="divides by zero") as error:
        solve_finite(machine_of(text, QuickMachine), "max")
    assert str(error.value).count("reached from") == 1


def test_a_die_that_is_only_compared_is_never_listed():
    text = source("t = choose([1, 2])\nreturn t * (roll(d(10**30)) <= 10**29 // t)")
    assert solve(text).value == Fraction(1, 10)


def test_collecting_many_coupons_takes_n_harmonic_n_rolls():
    n = 2000
    assert solve(bundled("coupons"), n=n).value == sum(Fraction(n, k) for k in range(1, n + 1))


def test_a_long_battle_agrees_with_a_recursion_on_its_rounds():
    """`wins` counts the rolls with which the attacker wins no, one or two comparisons."""
    wins = {(1, 1): [21, 15], (2, 1): [91, 125], (3, 1): [441, 855], (1, 2): [161, 55]}
    wins |= {(2, 2): [581, 420, 295], (3, 2): [2275, 2611, 2890]}
    value = {}
    for a in range(41):
        for b in range(41):
            ways = wins.get((min(a, 3), min(b, 2)), [])
            after = (w * value[a - len(ways) + 1 + k, b - k] for k, w in enumerate(ways))
            value[a, b] = Fraction(sum(after), sum(ways)) if ways else int(b == 0)
    assert solve(bundled("risk"), attackers=40, defenders=40).value == value[40, 40]


HELPERS = """
from collections import Counter
def pairs(dice):
    return sum(dice.count(face) == 2 for face in set(dice))
def latest(dice):
    return dice[-1]
def first(dice):
    return dice[0]
"""
SUMMARISED = [
    "sum(r) > 8",
    "0 if 1 in r else sum(r) - min(r)",
    "max(r) * len(r) + r.count(n)",
    "sorted(r, reverse=True)[1] + len(set(r))",
    "max(Counter(r).values()) + max(r.count(x) for x in r)",
    "sum(x * x for x in r if x != max(r))",
    "r[-2:] == [1, 2] or r[-3] == 3",
    "(r and r[-1]) + (not r)",
    "len([x for x in r if x >= n]) * sum(x % 2 for x in r) + all(x < 3 for x in r)",
    "any(x == 1 for x in r) + 2 * any(x == 3 for x in r)",
    "pairs(r) + (roll(d(3)) in r)",
]
WHOLE = ["r[0]", "r[-3:-1] == [1, 2]", "latest(r)", "first(r)", "Counter(r).most_common(1)[0][0]"]
WHOLE += ["max(r, key=lambda x: x % 2)", "r.index(max(r))", "[x for x in r if x][1]"]
BUILT = [
    "r = [roll(d(3)) for _ in range(4)]",
    "r = [2]\nfor _ in range(3):\n    r.append(roll(d(3)) + (r[-1] == 1))",
    "r = []\nfor _ in range(2):\n    r += [roll(d(3)), choose([1, 2])]",
]


@pytest.mark.parametrize("built", BUILT)
@pytest.mark.parametrize("payoff", SUMMARISED + WHOLE)
def test_summaries_keep_the_value_and_only_replace_what_they_can(built, payoff):
    text = source(f"{built}\nreturn {payoff}", HELPERS, "n=2")
    check_summaries(text, payoff in SUMMARISED)


@pytest.mark.parametrize("built", BUILT)
@pytest.mark.parametrize(
    ("sorting", "is_summarised"),
    [
        ("r.sort()", True),
        ("r.sort(reverse=True)", True),
        ("r.sort()\nr.append(roll(d(2)))", False),
        ("r = sorted(r)", True),
        ("r.sort(key=lambda x: x % 2)", False),
        ("if flip(1 / 2):\n    r.sort()", False),
    ],
)
def test_a_list_that_is_sorted_before_it_is_read(built, sorting, is_summarised):
    text = source(f"{built}\n{sorting}\nreturn r[0] * choose([r[1], 2]) + r[-1]")
    check_summaries(text, is_summarised)


@pytest.mark.parametrize(
    ("loop", "is_summarised"),
    [
        ("if x > 1:\n        t += 1\n    else:\n        u -= x", True),
        ("t += x * r.count(x)", True),
        ("t += x > t", False),
        ("t += x\n    u += t", False),
        ("t = 2 * t + x", False),
        ("if x == 1:\n        break\n    t += x", False),
        ("if x == 1:\n        return t\n    t += x", False),
        ("t += x\nu = x", False),
        ("if x == 1:\n        t = 0\n    t += x", False),
        ("t += x * choose([1, -1])", False),
    ],
)
def test_a_loop_that_only_adds_up_may_visit_a_list_in_any_order(loop, is_summarised):
    text = source(f"{BUILT[0]}\nt = u = 0\nfor x in r:\n    {loop}\nreturn t * t + u")
    check_summaries(text, is_summarised)


@pytest.mark.parametrize(
    ("payoff", "is_summarised"),
    [
        ("c.most_common(1)[0][1] + c[2] + len(c)", True),
        ("(sorted(c.values()) == [2, 2]) + (3 in c.values()) + (1 in c)", True),
        ("c.most_common(1)[0][0]", False),
        ("max(c, key=c.get)", False),
        ("list(c.values())[0]", False),
    ],
)
def test_a_counter_that_is_only_looked_up_may_count_in_any_order(payoff, is_summarised):
    text = source(f"{BUILT[0]}\nc = Counter(r)\nk = choose([2, 3])\nreturn ({payoff}) % k", HELPERS)
    check_summaries(text, is_summarised)


def check_summaries(text, is_summarised):
    rewriting = summarised(machine_of(text))
    assert (rewriting is not None) == is_summarised
    if rewriting:
        whole, short = (solve_finite(m, "max") for m in (rewriting.original, rewriting.machine))
        assert short.value == brute_force(text)
        for node in whole.table.choices:
            state = whole.graph.states[node]
            assert short.best(rewriting.translated(state)) == whole.best(state)


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("r = []\nwhile r[-2:] != [6, 6]:\n    r.append(roll(d(6)))\nreturn len(r)", 42),
        (
            "s = ''\nwhile not s.endswith('HTH'):\n    s += roll(d(['H', 'T']))\nreturn len(s)",
            10,
        ),
        (
            "r = [roll(d(6)) for _ in range(choose(range(1, 11)))]\nreturn 0 if 1 in r else sum(r)",
            20 * Fraction(5, 6) ** 5,
        ),
        (
            "r = [roll(d(['a', 'b'])) for _ in range(15)]\nreturn sorted(r)[0] == 'b'",
            Fraction(1, 2**15),
        ),
    ],
)
def test_long_lists_of_rolls_are_solved(body, value):
    assert solve(source(body)).value == value


def test_a_game_whose_states_explode_is_refused_from_a_sample():
    text = source("r = [roll(d(12)) for _ in range(12)]\nreturn r.index(max(r))")
    with pytest.raises(LimitReached, match=r"random sample.*a list of rolls"):
        solve(text)


def test_a_sample_does_not_refuse_a_game_within_the_limit():
    def leads(state):
        return [(state[0] * 10 % 10**6 + digit,) for digit in range(10)]

    states = [(n,) for n in range(1000)]
    for limit, is_refused in ((10**6, False), (10**3, True)):
        with using(Limits(states=limit)):
            assert Watch(dict, leads, states, None).is_surely_too_large(0, 10**7) == is_refused


def test_the_strategy_of_a_summarised_game_can_be_played():
    body = "r = []\nwhile len(r) < 9 and choose([1, 0]):\n    r.append(roll(d(6)))\n"
    played = simulate(source(f"{body}return 0 if 1 in r else sum(r)"), games=2000, seed=1)
    assert abs(played.mean - played.value) < 1
