"""A round as terms means what the machine does, errors included."""

import random
from fractions import Fraction

import pytest

from symbolic.core.errors import BadInput, NoAnswer
from symbolic.core.rounds import Coin, End, Go, Throw, nodes
from symbolic.kernel import games
from symbolic.kernel.games.rounds import always, mean, round_at
from symbolic.kernel.terms import TRUE, integer, make, real
from symbolic.kernel.theorem import Rejected
from symbolic.model.machine import Chance, Machine
from symbolic.prove.evaluation import evaluate
from symbolic.reading.game import Game
from tests.kernel.games_support import game_of, head_of, source, true_on_samples


def brute_force(machine, edge):
    reward, state = edge
    if state is None:
        return reward
    step = machine.expand(state)
    if isinstance(step, Chance):
        total = sum(weight * brute_force(machine, each) for each, weight in step.weights.items())
        return reward + Fraction(total, step.total)
    return reward + max(brute_force(machine, each) for each in step.edges)


def by_machine(text, values, policy):
    try:
        machine = Machine(Game.from_source(text).compile(policy), values)
        return brute_force(machine, machine.start)
    except BadInput:
        return "fails"


def by_terms(text, values, policy):
    tree = round_at(games.Play.of(games.value(text, values, policy)), 0, ())
    if not true_on_samples(always(tree, lambda _: TRUE)):
        return "fails"
    return evaluate(mean(tree, lambda leaf: leaf.payoff), {})


def agree(text, policy=None):
    seen = set()
    for a, b in [(3, 2), (0, 1), (-2, 3), (1, 0), (2, -3)]:
        expected = by_machine(text, {"a": a, "b": b}, policy)
        assert by_terms(text, {"a": a, "b": b}, policy) == expected, (text, a, b)
        seen.add(expected == "fails")
    return seen


@pytest.mark.parametrize(
    "body",
    [
        "return roll(d(a))",
        "return roll(d(range(b, a + 1)))",
        "return roll(d(range(4, 7))) * a",
        "return roll(d(range(a))) + sum(range(5, 0, -2)) + range(1, 4)[a]",
        "return roll(d([a, a, b]))",
        "return roll(d({1: 2, 6: 1})) + roll('2d4') * a",
        "return flip(b / a) + flip(1)",
        "return 1 / (a - 3) if flip(0) else 1 / a",
        "x = 1 / a\nreturn x if a > 0 else b",
        "if a > 0:\n    x = 1\nreturn x",
        "if a > 0:\n    return 1",
        "low, high = pool(2, d(4))\nreturn 10 * high + low * a",
        "shown = pool(3, d(3))\nreturn shown[1] + shown.count(a) + sum(x for x in shown if x > b)",
        "shown = pool(2, d([0, 0, 5]))\nreturn shown[-1] * len(shown) + all(shown) - any(shown)",
        "shown = pool(3, d({'x': 1, 'hit': 2, 'Z': 4}))\nreturn a * shown.count('x') + "
        "(shown[0] == 'Z') + 3 * (sorted(['y', shown[2]])[1] == 'y') + (shown[1] == 'hit')",
        "return (5, 6, 7)[a] + sorted([a, b, 1])[0]",
        "return {0: 4, 3: 9}[a]",
        "return (roll(d(4)) in {a, b}) + (a not in (0, 1)) + (b in range(2))",
        "return choose([a, b]) * roll(d(2)) - choose(range(2))",
        "return a if choose({'x', 'y'}) == 'x' else b",
        "return (a or b) + (a and 7) + (not b) + bool(a) + (0 < a <= b)",
        "return a ** b + (-7) // b + a % -2",
    ],
)
def test_a_construct_agrees_with_the_machine(body):
    assert False in agree(source(body, "a=1, b=1"))


def test_helpers_and_policies_agree_with_the_machine():
    helper = "def half(x):\n    if x < 0:\n        return 0\n    y = x // 2\n    return y\n"
    body = "face = roll(d(4))\nreturn half(a + face) if choose(['go', 'no']) == 'go' else b"
    text = helper + source(body, "a=1, b=1")
    assert agree(text) == agree(text, "uniform") == {False}
    assert agree(text, "'go' if face > a else 'no'") == {False}
    assert agree(text, "'go' if face > a else 'not on offer'") == {False, True}


def random_expression(rng, depth):
    if not depth:
        return rng.choice(["a", "b", "x", "1", "2", "-3", "True"])
    parts = [random_expression(rng, depth - 1) for _ in range(3)]
    forms = [f"({{}} {op} {{}})" for op in ["+", "-", "*", "/", "//", "%", "<", "==", "and", "or"]]
    forms += ["min({}, {})", "max({}, {})", "abs({})", "(not {})", "({} if {} else {})"]
    return rng.choice(forms).format(*parts)


def test_random_expressions_agree_with_the_machine():
    rng, seen = random.Random(3), set()
    for _ in range(60):
        seen |= agree(source(f"x = roll(d(3))\nreturn {random_expression(rng, 3)}", "a=1, b=1"))
    assert seen == {False, True}


@pytest.mark.parametrize(
    ("body", "argument"),
    [
        ("return roll(d(a))", real("a")),
        ("return roll(d(a / 2))", integer("a")),
        ("return 2 ** a", real("a")),
        ("return sum(pool(a, d(6)))", integer("a")),
        ("return sum(pool(9, d(a)))", integer("a")),
        ("return pool(2, d(['x', a])).count('x')", integer("a")),
        ("return choose(range(a))", integer("a")),
        ("return choose([0, a], opponent=True)", integer("a")),
        ("return [a] == (a,)", integer("a")),
        ("return len({a, 1})", integer("a")),
        ("return round(a)", real("a")),
    ],
)
def test_what_terms_cannot_say_is_refused(body, argument):
    with pytest.raises(NoAnswer, match="cannot reason symbolically"):
        round_at(games.Play.of(game_of(body, "a=1", a=argument)), 0, ())


def test_a_round_follows_a_counter_over_any_range():
    game = game_of(
        "for i in range(n, 0, -1):\n    if flip(1 / i):\n        return i\nreturn 0",
        "n=3",
        n=integer("n"),
    )
    opening = round_at(games.Play.of(game), 0, ())
    assert isinstance(opening, Go) and integer("n") in opening.values


def test_a_round_goes_past_a_flag_only_to_the_end():
    body = """
        k, done = 1, False
        while not done:
            if flip(1 / 2):
                done = True
            else:
                k *= 2
        return {}
    """
    for payoff, first in [("k", End), ("k + roll(d(2))", Go), ("1 / k", Go)]:
        game = game_of(body.format(payoff))
        tree = round_at(games.Play.of(game), head_of(game), (integer("a"), integer("b")))
        [coin] = [node for node in nodes(tree) if isinstance(node, Coin)]
        assert (type(coin.then), type(coin.otherwise)) == (first, Go)


def test_a_flag_that_a_roll_sets_is_tested_at_the_head():
    game = game_of("""
        k, done = 0, False
        while not done:
            k += 1
            done = roll(d(6)) <= k
        return k
    """)
    tree = round_at(games.Play.of(game), head_of(game), (integer("a"), integer("b")))
    [throw] = [node for node in nodes(tree) if isinstance(node, Throw)]
    assert throw.face in throw.then.test.free
    assert (type(throw.then.then), type(throw.then.otherwise)) == (End, Go)


def test_a_throw_cannot_capture_a_parameter():
    game = game_of("return roll(d(6)) - a", "a=1", a=integer("face#0"))
    with pytest.raises(Rejected, match="reserved"):
        round_at(games.Play.of(game), 0, ())


def test_a_term_must_fit_its_game():
    text = source("x = a\nwhile flip(1 / 2):\n    x *= 2\nreturn x", "a=1")
    game = games.value(text, {"a": 1})
    for term, cause in [
        (integer("n"), "not a quantity"),
        (games.value(text, {"b": 1}), "unknown parameter"),
        (games.value(text, {}, None, head_of(game)), "needs values"),
        (make("game", 1, 2, data=game.data), "wrong arguments"),
    ]:
        with pytest.raises(Rejected, match=cause):
            games.Play.of(term)
    with pytest.raises(Rejected, match="does not apply"):
        games.Play.of(games.variance(game), "value")
    with pytest.raises(Rejected, match="no point"):
        round_at(games.Play.of(game), -1, ())
    with pytest.raises(Rejected, match="has the variables"):
        round_at(games.Play.of(game), head_of(game), ())
