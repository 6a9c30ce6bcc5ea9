"""The general methods give the known answers, with the statuses that their witnesses earn."""

import json
from fractions import Fraction

import pytest
import sympy
from sympy import Rational

from symbolic import BadInput, NoAnswer, derive, solve
from symbolic.api.libraries import load_game
from symbolic.api.theorem import Theorem
from symbolic.cli.main import run
from symbolic.methods.transform.counted_sets import with_sets_counted
from tests.formulas.textbook import PROGRAMS
from tests.formulas.variants import written

STATUSES = {
    "computed": "occupied_boxes faces_still_missing range_of_a_pool ever_smaller_dice"
    " returns_to_zero",
}


def at(expr, point):
    return expr.subs({sympy.Symbol(name): sympy.S(x) for name, x in point.items()}).doit()


def agrees(result, point, truth):
    assert all(at(condition, point) for condition in result.conditions)
    return abs(sympy.N(at(result.exact, point) - truth, 40)) < 1e-25


def written_proof(result):
    return Theorem(lambda: result.theorem).latex(proof=True)


def game(parameters, body, goal="max"):
    return written(parameters, body, "", goal)[0]


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_textbook_program_gets_its_answer(name):
    known = PROGRAMS[name]
    found = derive(known.source, *known.symbols)
    status = next((key for key, names in STATUSES.items() if name in names.split()), "proved")
    for quantity, text in known.formulas.items():
        formula = sympy.sympify(text, {each: sympy.Symbol(each) for each in known.symbols})
        assert all(agrees(found[quantity], point, at(formula, point)) for point in known.points)
        assert str(found[quantity].status) == status
    if status == "proved":
        assert "\\begin{proof}" in written_proof(found["mean"])


HEADS = game("n=4, p=0.3", "heads = 0\nfor _ in range(n):\n    heads += flip(p)\nreturn heads")
WAITING = game("p=0.3", "k = 0\nwhile not flip(p):\n    k += 1\nreturn k")


def test_the_binomial_law_has_its_moments_its_shape_and_its_generating_function():
    found = derive(HEADS, "n", "p", moments=5, pgf=True)
    n, p, z = 7, Rational(1, 5), Rational(3)
    law = {k: sympy.binomial(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)}
    truths = {f"moment_{j}": sum(k**j * x for k, x in law.items()) for j in (3, 4, 5)}
    assert {str(found[name].status) for name in truths} == {"proved"}
    assert "\\begin{proof}" in written_proof(found["moment_3"])
    truths["skewness"] = (1 - 2 * p) / sympy.sqrt(n * p * (1 - p))
    truths["kurtosis"] = 3 + (1 - 6 * p * (1 - p)) / (n * p * (1 - p))
    truths["pgf"] = (1 - p + p * z) ** n
    assert all(agrees(found[name], {"n": n, "p": p, "z": z}, x) for name, x in truths.items())
    assert not all(at(each, {"n": 3, "p": 0}) for each in found["skewness"].conditions)


def test_a_counter_takes_from_the_templates_what_its_own_method_lacks():
    found = derive(WAITING, "p", moments=3, pgf=True)
    point = {"p": Rational(1, 2), "z": Rational(1, 3)}
    assert agrees(found["moment_3"], point, 13)
    assert agrees(found["pgf"], point, Rational(3, 5))
    assert str(found["moment_3"].status) == "proved"


def test_the_higher_moments_of_mlynar_are_linear_in_its_mean():
    found = derive("mlynar", "n", moments=3)
    n, mean = sympy.symbols("n mean")
    assert sympy.expand(found["moment_3_by_mean"].exact - (3 * n + 1) * mean + 3 * n) == 0
    assert str(found["moment_3_by_mean"].status) == str(found["moment_3"].status) == "proved"


def test_a_parameter_keeps_the_name_of_an_option():
    source = game("moments=2, z=3", "return roll(d(z)) + moments")
    found = derive(source, "z", moments=10, pgf=True, prove=False)
    assert agrees(found["mean"], {"z": 5}, 13)
    assert "moment_3" not in found
    assert agrees(found["pgf"], {"z": 2, "z_": 2}, 3 * 2**10)


@pytest.mark.parametrize("order", [0, 13, 2.5, "3", True])
def test_an_order_of_moments_is_a_small_whole_number(order):
    with pytest.raises(BadInput, match="order of moments"):
        derive(HEADS, "n", moments=order)


def test_what_was_asked_for_and_not_found_is_named(tmp_path, capsys):
    (path := tmp_path / "halves.py").write_text(game("n=3", "return roll(d(n)) / 2"))
    run(["derive", str(path), "--symbol", "n", "--moments", "3", "--pgf", "--json"])
    found = json.loads(capsys.readouterr().out)
    assert found["missing"] == ["pgf"]
    assert {"moment_3", "skewness"} <= found.keys()


TOTAL = """
total = rolls = 0
while total < T:
    total += roll(d(s)) + {}
    rolls += 1
return rolls
"""
BANKING = """
total = 0
while True:
    face = roll(d(faces))
    if face == 1:
        return 0
    total += face
    if choose(["bank", "roll"]) == "bank":
        return total
"""


@pytest.mark.parametrize(
    ("source", "symbols", "points"),
    [
        (game("T=20, s=6", TOTAL.format(0)), "T s", [(3, 7), (17, 4)]),
        (game("T=20, s=6", TOTAL.format(-1)), "T s", [(3, 7), (11, 3)]),
        (game("T=20, s=6", TOTAL.format(2)), "T s", [(9, 2), (14, 3)]),
        ("push_your_luck", "faces", [(3,), (7,)]),
        (game("faces=6", BANKING), "faces", [(3,), (5,)]),
        (game("n=4", "return sum(pool(n, d(3))[-2:])"), "n", [(2,), (6,)]),
        (game("n=4", "return sum(pool(n, d(3))[1:-1])"), "n", [(2,), (6,)]),
        (game("n=4", "return pool(n, d(4))[1]"), "n", [(2,), (5,)]),
    ],
    ids=lambda each: each[-40:] if isinstance(each, str) else "",
)
def test_a_formula_is_the_solvers_value(source, symbols, points):
    found = derive(source, symbols, prove=False)["mean"]
    assert str(found.status) == "computed"
    for point in (dict(zip(symbols.split(), each, strict=True)) for each in points):
        assert agrees(found, point, solve(source, point, prove=False).value)


@pytest.mark.parametrize(
    "line",
    [
        "seen.add(face)\n    total += face",
        "total += face\n    seen.add(face)",
        "seen.add(face)\n    total += face in seen",
        "seen.add(face)\n    total += 1 in seen",
        "seen.add(face)\n    seen.add(roll(d(2)))",
        "seen.add(face)\n    total += max(seen)",
    ],
)
def test_a_set_is_not_counted_if_its_faces_matter(line):
    body = f"seen, total = set(), 0\nfor _ in range(k):\n    face = roll(d(n))\n    {line}\n"
    source = game("n=3, k=3, p=0.5", body + "return total + len(seen) + flip(p)")
    with pytest.raises(NoAnswer) as refusal:
        derive(source, "n", "p", prove=False)
    assert "no counted set" in refusal.value.reasons["an equal game"]


COLLECTING = """
got, rolls = [], 0
while len(got) < n:
    face = roll(d(n))
    rolls += 1
    if {}:
        got.append(face)
return rolls
"""


def test_a_list_without_repeats_is_a_set():
    found = derive(game("n=4", COLLECTING.format("face not in got")), "n", prove=False)
    assert (found["mean"].status, found.mean.subs("n", 6)) == ("computed", Fraction(147, 10))


@pytest.mark.parametrize("test", ["face not in got or flip(1 / 2)", "face in got or not got"])
def test_a_list_that_may_repeat_is_no_set(test):
    program = load_game(game("n=4", COLLECTING.format(test))).compile(None)
    assert with_sets_counted(program, list(program.code), {"n"}) == list(program.code)


PAYING = """
paid = 0
while True:
    face = roll(d(3))
    paid += fee
    if choose(["keep", "again"]) == "keep":
        return face - paid
"""


def test_the_best_policy_changes_with_the_fee():
    found = derive(game("fee=0.4", PAYING), "fee")
    assert str(found["mean"].status) == "proved"
    assert "\\begin{proof}" in written_proof(found["mean"])
    policies = found.json()["policy"]["policies"]
    for fee, kept in ((Fraction(1, 9), 1), (Fraction(1, 2), 2), (Fraction(7), 3)):
        value = solve(game("fee=0.4", PAYING), fee=fee, prove=False).value
        assert agrees(found["mean"], {"fee": fee}, value)
        policy = policies[at(found["policy"].exact, {"fee": fee}) - 1]
        assert list(policy.values()).count("'keep'") == kept
    assert not all(at(each, {"fee": 0}) for each in found["mean"].conditions)


@pytest.mark.parametrize("cost", ["0 * fee", "-fee"])
def test_a_game_that_can_go_on_for_nothing_has_no_policy(cost):
    with pytest.raises(NoAnswer) as refusal:
        derive(game("fee=0.4", PAYING.replace("+= fee", f"+= {cost}")), "fee")
    assert "for ever" in refusal.value.reasons["policy iteration"]


def test_a_policy_may_change_at_an_irrational_value():
    source = game(
        "p=0.5",
        'if choose(["two", "one"]) == "two":\n    return flip(p) * flip(p)\nreturn flip(1 / 2)',
    )
    found = derive(source, "p", prove=False)
    assert found["policy"].exact.args[0].cond.rhs == sympy.sqrt(2) / 2
    assert [at(found.mean, {"p": p}) for p in (0, "9/10", 1)] == [
        Rational(1, 2),
        Rational(81, 100),
        1,
    ]


def test_the_policy_of_a_horizon_is_that_of_the_first_round():
    body = """
    for _ in range(n - 1):
        face = roll(d(4))
        if choose([0, 1]):
            return face
    return roll(d(4))
    """
    found = derive(game("n=4", body), "n")
    policies = found.json()["policy"]["policies"]
    numbers = (at(found["policy"].exact, {"n": n}) for n in (2, 4, 30))
    assert [list(policies[k - 1].values()).count("1") for k in numbers] == [2, 1, 1]
    assert str(found["mean"].status) == "proved"


def test_a_guess_in_two_sizes_keeps_to_their_order():
    body = """
    x, y = a, b
    while x > 0 and y > 0 and x != y:
        if flip(x / (x + y)):
            x -= 1
        else:
            y -= 1
    return x == y
    """
    found = derive(game("a=5, b=2", body), "a", "b")["mean"]
    assert str(found.status) == "conjectured"
    assert agrees(found, {"a": 30, "b": 7}, Rational(14, 37))
    assert not all(at(each, {"a": 2, "b": 5}) for each in found.conditions)
