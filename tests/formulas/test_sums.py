"""Formulas that are sums, and guesses that the equations bear out: renewals, records and races."""

from dataclasses import replace
from fractions import Fraction

import pytest
import sympy
from sympy import Rational, Sum, binomial, gamma

from symbolic import Game, NoAnswer, check, derive, solve
from symbolic.algebra.gamma_terms import from_binomials
from symbolic.algebra.polyhedra import Region
from symbolic.algebra.renewal import Steps, with_sums
from symbolic.algebra.telescoping import always_zero_if_once
from symbolic.core.errors import InternalError
from symbolic.engine.planner import Problem, answer
from symbolic.methods.checking import checked
from symbolic.methods.table import METHODS
from symbolic.methods.transform.counted_sets import with_sets_counted
from symbolic.prove.certify import Certifier
from symbolic.proving import Theorem, Unproved, assume, by_formula, equal, integer, payoff
from tests.formulas.variants import written

n, k = sympy.symbols("n k", integer=True)


def game(parameters, body, goal="max"):
    return written(parameters, body, "", goal)[0]


def at(expr, point):
    return expr.subs({sympy.Symbol(name): sympy.S(x) for name, x in point.items()}).doit()


def by(method, source, *symbols):
    loaded = Game.from_source(source)
    problem = Problem(loaded.compile(), loaded.bind({}), symbols)
    return answer(problem, "formulas", [each for each in METHODS if each.name == method])


def assert_as_solved(found, source, point, status, names=("mean", "variance")):
    truth = solve(source, point, prove=False)
    for name in names:
        assert all(at(condition, point) for condition in found[name].conditions)
        assert at(found[name].exact, point) == truth[name.replace("mean", "value")].exact
        assert str(found[name].status) == status


@pytest.mark.parametrize(("low", "order", "power"), [(0, 1, 2), (1, 3, 1), (1, 2, 2), (3, 1, 3)])
def test_the_sum_for_some_visits_is_the_coefficient_of_its_series(low, order, power):
    w, c = sympy.Symbol("w"), Rational(1, 7)
    below = (1 - w) ** (order - 1) * (1 - w - c * w**low + c * w**5) ** power
    series = sympy.invert(sympy.Poly(below, w), sympy.Poly(w**12, w))
    formula = with_sums(Steps(c, low, sympy.S(4)).visits(n, order, power), lambda name, *_: name)
    assert [formula.subs(n, m).doit() for m in (0, 4, 11)] == [series.nth(m) for m in (0, 4, 11)]


OVERSHOOT = game("T=9, s=4", "total = 0\nwhile total < T:\n    total += roll(d(s))\nreturn total")
TESTED_AFTER = """
left, rolls = T, 0
while True:
    left -= roll(d(s)) {}
    rolls += 1
    if left <= 0:
        return rolls
"""


def test_a_renewal_sum_is_proved_with_its_variance_and_its_certificate_is_checked(tmp_path):
    found = derive(OVERSHOOT, "T", "s", certificate=tmp_path / "proof.json")
    assert_as_solved(found, OVERSHOOT, {"T": 11, "s": 3}, "proved")
    assert len(found["mean"].exact.atoms(Sum)) == 1  # By Wald's identity.
    assert len(check(tmp_path / "proof.json").claims) == 2
    assert "Renewal sums" in Theorem(lambda: found["variance"].theorem).latex(proof=True)


@pytest.mark.parametrize(("shift", "symbols"), [("- 1", "T s"), ("+ 2", "T s"), ("", "T")])
def test_a_countdown_may_test_after_its_roll_and_step_from_any_number(shift, symbols):
    source = game("T=9, s=4", TESTED_AFTER.format(shift))
    assert_as_solved(derive(source, symbols), source, {"T": 13, "s": 4}, "proved")


BANKING = {
    "after the roll": ("max", """
        total = 0
        while True:
            face = roll(d(s))
            if face == 1:
                return 0
            total += face
            if choose(["hold", "roll"]) == "hold":
                return total
        """),
    "for a fee, by the other side": ("min", """
        total = paid = 0
        while choose(["roll", "stop"]) == "roll":
            paid += 1
            face = roll(d(s))
            if face == s:
                return paid
            total += face
        return paid - total
        """),
}  # fmt: skip


@pytest.mark.parametrize("name", BANKING)
def test_the_value_of_stopping_at_a_threshold_is_proved_for_every_die(name):
    source = game("s=6", BANKING[name][1], BANKING[name][0])
    assert_as_solved(derive(source, "s"), source, {"s": 5}, "proved", ["mean"])


def test_a_limit_that_is_not_the_best_gets_no_proof():
    found = by("optimal stopping", game("s=6", BANKING["after the roll"][1]), "s")
    mean = found.facts["mean"]
    late = replace(mean.witness, threshold=mean.witness.threshold + 2)
    with pytest.raises(Unproved):
        Certifier(found).certify(replace(mean, witness=late))


RECORD = "best = {}\nfor _ in range(n):\n    best = {}(best, roll(d(s)))\nreturn best"


@pytest.mark.parametrize(("first", "kept", "symbols"), [("s", "min", "n s"), ("1", "max", "n")])
def test_a_record_is_proved_level_by_level(first, kept, symbols):
    source = game("n=3, s=20", RECORD.format(first, kept))
    found = by("a record", source, *symbols.split())
    proved, unproved = Certifier(found).all()
    assert (list(proved), unproved) == (["mean", "variance"], {})
    point = {each: sympy.S({"n": 2, "s": 20}[each.name]) for each in found.setting.witness}
    truth = Rational(553, 40) if kept == "max" else Rational(287, 40)
    assert found.facts["mean"].value.subs(point).doit() == truth


RACE = """
mine = theirs = turns = 0
while {}:
    turns += 1
    if {}:
        mine += 1
    else:
        theirs += 1
    {}
return {}
"""
UNTIL_ONE, URN = "mine < a and theirs < b", "flip((a - mine) / (a + b - mine - theirs))"
RACES = {
    "the problem of points": (UNTIL_ONE, "flip(p)", "pass", "mine == a"),
    "a ballot": ("turns < a + b", URN, "if mine <= theirs: return 0", "1"),
    "a lead that is lost": (UNTIL_ONE, "flip(p)", "if theirs >= mine + 2: break", "turns"),
}


@pytest.mark.parametrize("name", RACES)
def test_a_race_is_summed_along_its_edges(name):
    source = game("a=5, b=3, p=0.4", RACE.format(*RACES[name]))
    found = by("paths on a lattice", source, "a", "b", "p")
    point = {"a": 7, "b": 4, "p": Fraction(1, 3)}
    values = {each: sympy.S(point[each.name]) for each in found.setting.witness}
    truth = solve(source, point, prove=False)
    for quantity, key in (("mean", "value"), ("variance", "variance")):
        assert all(condition.subs(values) for condition in found.facts[quantity].where)
        assert found.facts[quantity].value.subs(values).doit() == truth[key].exact


def test_sums_over_different_ranges_keep_their_own_factorials():
    body = "total = 0\nfor _ in range(n):\n    total += 1 + flip(1 / 2)\nreturn total % 3"
    mean = by("paths on a lattice", game("n=7", body), "n").facts["mean"]
    truth = solve(game("n=7", body), prove=False)["value"].exact
    assert mean.value.subs(n, 7).doit() == truth


def test_a_guard_does_not_hold_at_its_pole():
    assert not Region().at_least(n / (n + k), sympy.S.Zero).holds({n: sympy.S(0), k: sympy.S(0)})


def test_a_guess_that_obeys_the_recurrence_of_the_sum_is_computed():
    body = RACE.format("max(mine, theirs) < n", "flip(1 / 2)", "pass", "turns")
    mean = by("paths on a lattice", game("n=4", body), "n").facts["mean"]
    assert not mean.guessed
    assert sympy.simplify(mean.value - 2 * n * (1 - binomial(2 * n, n) / 4**n)) == 0


@pytest.mark.parametrize(("slip", "holds"), [(0, True), (1, False), (n, False)])
def test_only_the_right_guess_obeys_the_recurrence(slip, holds):
    term = (gamma(n + 1) / gamma(k + 1) / gamma(n - k + 1)) ** 2
    gap = Sum(term, (k, 0, n)) - from_binomials(binomial(2 * n, n) + slip, {n: 9})
    assert always_zero_if_once(gap, n, Region().at_least(n, sympy.S(9))) is holds


CALLING = """
red = black = n
hits = 0
while red + black > 0:
    call = choose([0, 1])
    if flip({}):
        red -= 1
        hits += call
    else:
        black -= 1
        hits += 1 - call
    {}
return hits
"""
GUESSING = game("n=3", CALLING.format("red / (red + black)", "pass"))


def test_a_choice_that_only_earns_gets_its_value_and_its_policy():
    found = derive(GUESSING, "n")
    assert_as_solved(found, GUESSING, {"n": 6}, "computed", ["mean"])
    assert at(found["policy"].exact, {"red": 1, "black": 3}) != at(
        found["policy"].exact, {"red": 3, "black": 1}
    )


def test_a_choice_that_moves_a_variable_is_no_race():
    source = game("n=4", CALLING.format("1 / 3", "if red >= black + 2: return 0"))
    with pytest.raises(NoAnswer, match="changes where play goes"):
        by("paths on a lattice", source, "n")


def test_a_policy_that_the_solver_would_not_play_is_found_out():
    found = by("paths on a lattice", GUESSING, "n")
    policy = found.facts["policy"]
    turned = replace(policy.witness, options=policy.witness.options[::-1])
    assert checked(found).checks
    with pytest.raises(InternalError, match="policy is wrong"):
        checked(replace(found, facts={"policy": replace(policy, witness=turned)}))


def test_a_guessed_template_is_proved():
    drawn = "random.randrange(a + b - mine - theirs) < a - mine"
    source = game("a=3, b=4", RACE.format("theirs < b", drawn, "pass", "a - mine"))
    found = derive("import random\n" + source, "a", "b")
    assert sympy.simplify(found["mean"].exact - sympy.sympify("a / (b + 1)")) == 0
    assert {str(found[name].status) for name in ("mean", "variance")} == {"proved"}


SPLITTING = """
sticks, cost = [n], 0
while sticks:
    stick = sticks.pop(0)
    if stick == 1:
        continue
    cut = roll(d(stick - 1))
    cost += {}
    sticks.append(cut)
    sticks.extend([stick - cut])
return cost
"""


def test_each_number_of_a_work_list_earns_on_its_own():
    mean = by("a work list", game("n=5", SPLITTING.format("stick")), "n").facts["mean"]
    assert sympy.expand(mean.value - 2 * n * (sympy.harmonic(n) - 1)) == 0
    with pytest.raises(NoAnswer, match="looks at the rest"):
        by("a work list", game("n=5", SPLITTING.format("len(sticks) > 50")), "n")


MARKING = """
seen, rolls = {}, 0
while {}:
    face = roll(d(n))
    seen[{}] {}
    rolls += 1
return rolls
"""


@pytest.mark.parametrize(
    "parts",
    [
        ("[False] * n", "not all(seen)", "face - 1", "= True"),
        ("[0] * n", "min(seen) == 0", "face - 1", "+= 1"),
        ("[0 for _ in range(n + 1)]", "sum(seen) < n", "face", "= 1"),
    ],
)
def test_a_list_of_marks_is_a_set(parts):
    found = derive(game("n=4", MARKING.format(*parts)), "n")
    assert str(found["mean"].status) == "computed"
    assert at(found["mean"].exact, {"n": 6}) == Rational(147, 10)


@pytest.mark.parametrize(
    "parts",
    [
        ("[0] * n", "sum(seen) < n", "face - 1", "+= 1"),
        ("[0] * n", "min(seen) < 2", "face - 1", "+= 1"),
        ("[0] * n", "not seen[0]", "face - 1", "= 1"),
        ("[0] * n", "not all(seen)", "face // 2", "= 1"),
        ("[0] * (n + 1)", "not all(seen)", "face", "= 1"),
    ],
)
def test_a_list_is_no_set_if_its_counts_or_its_places_matter(parts):
    program = Game.from_source(game("n=4", MARKING.format(*parts))).compile()
    assert with_sets_counted(program, list(program.code), {"n"}) == list(program.code)


def test_a_short_list_is_as_many_counters():
    body = "won = [0, 0]\nwhile max(won) < n:\n    won[flip(p)] += 1\nreturn won[1] == n"
    source = game("n=3, p=0.6", body)
    assert_as_solved(derive(source, "n p"), source, {"n": 4, "p": Fraction(1, 3)}, "computed")


LOOPS = game("n=4", "return sum(roll(d(2 * left - 1)) == 1 for left in range(1, n + 1))")


def test_a_sum_over_the_odd_numbers_is_proved():
    assert_as_solved(derive(LOOPS, "n"), LOOPS, {"n": 5}, "proved")


def test_a_users_formula_is_proved_only_if_it_is_the_derived_one():
    size, given = integer("n"), assume(integer("n") >= 1)
    mean = payoff(game("n=4", "return roll(d(n))"), n=size).mean
    assert by_formula(equal(mean, size / 2 + Fraction(1, 2)), given).conclusion.args[0] is mean
    with pytest.raises(Unproved):
        by_formula(equal(mean, size / 2), given)
