"""Expansions, limit laws, digits and claims for games that have formulas."""

from fractions import Fraction

import mpmath
import pytest
from sympy import E, Rational, RootSum, erf, log, sqrt, symbols, sympify

from symbolic import NoAnswer, derive, expand, report, solve, verify
from symbolic.core.limits import Limits, using
from symbolic.engine.planner import Problem, answer
from symbolic.methods.table import WALK
from symbolic.render.formula import latex
from tests.asymptotics.games import game_of, reaching
from tests.asymptotics.literature import LIMITS

n, p, x, faces = symbols("n p x faces")
NORMAL = erf(sqrt(2) * x / 2) / 2 + Rational(1, 2)
TWO_DICE = reaching("roll(d(6)) + roll(d(6))")
BLACKJACK = """
total = 0
while choose(["roll", "stop"]) == "roll":
    total += roll(d(6))
    if total > n:
        return 0
return total
"""
STAGES = """
left, rolls = n, 0
while left > {}:
    rolls += 1
    if roll(d({})) <= left{}:
        left -= 1
return rolls
"""
HEADS = """
heads = 0
for _ in range(n):
    heads += flip({})
return heads
"""


def test_a_walk_has_its_poles_and_a_normal_law():
    found = expand(reaching("roll(d(6))"), "n")
    assert (found.mean, found.variance) == (
        2 * n / 7 + Rational(10, 21),
        10 * n / 147 + Rational(50, 441),
    )
    assert (found.centre, found.centred_scale**2, found.centred_cdf) == (
        2 * n / 7,
        10 * n / 147,
        NORMAL,
    )
    for size in range(found["mean"].start, 30):
        solved = solve(reaching("roll(d(6))"), n=size, prove=False)
        for name, truth in (("mean", solved.value), ("variance", solved.variance)):
            assert abs(found[name].exact - truth).subs(n, size) <= found[name].error.subs(n, size)


def test_a_walk_with_uneven_steps_has_formulas():
    found = derive(TWO_DICE, "n", prove=False)
    for size in (1, 2, 13, 40):
        solved = solve(TWO_DICE, n=size, prove=False)
        assert found.mean.subs(n, size) == solved.value
        assert found.variance.subs(n, size) == solved.variance
    assert "RootSum(6*x**5 + 5*x**4" in found.text()
    read_back = sympify(found["mean"].json()["exact"]).subs(n, 40).doit()
    assert read_back == solved.value
    assert r"\left(\sum_{" in latex(found.mean.atoms(RootSum).pop() ** 2)


def test_best_play_near_an_edge():
    game = game_of("n=21", BLACKJACK)
    found = derive(game, "n", prove=False)
    assert found["mean"].conditions == (n >= 20,)
    for size in (19, 20, 77):
        is_right = found.mean.subs(n, size) == solve(game, n=size, prove=False).value
        assert is_right == (size >= 20)
    assert expand(game, "n").mean == n - Rational(10, 3)


def test_a_choice_that_is_best_only_near_the_edge_is_not_kept():
    """The bonus is the better for 100 totals, which is longer than best play is followed."""
    body = """
    total = won = 0
    while total < n:
        if choose(["bonus", "grow"]) == "bonus":
            won += 100
        else:
            won += n - total
        total += roll(d(2))
    return won
    """
    game = game_of("n=5", body)
    with pytest.raises(NoAnswer, match="not shown to stay best"):
        answer(Problem(game.compile(None), game.bind({}), ("n",)), "formulas", [WALK])


def test_a_walk_on_a_lattice_is_expanded_for_each_remainder():
    game = reaching("3 * roll(d(2))")
    mean = expand(game, "n").mean
    for size in (300, 301, 302):
        assert abs(mean.subs(n, size) - solve(game, n=size, prove=False).value) < Rational(
            1, 10**25
        )
    assert "no limit" in verify(game, "n", "mean - 2*n/9 -> 2/9").note


def test_the_sequel_to_push_your_luck():
    found = expand("push_your_luck", "faces", terms=6)
    terms = [
        Rational(*each)
        for each in ((1, 2), (-1, 6), (-5, 18), (28, 405), (-509, 2430), (-1651, 51030))
    ]
    assert found["mean"].terms == tuple(c * faces ** (2 - i) / E for i, c in enumerate(terms))
    assert found.scale == faces**2 / 2
    assert [found.limit_cdf.subs(x, at) for at in (-1, Rational(1, 2), 1)] == [0, 1 - 1 / E, 1]
    value = solve("push_your_luck", faces=10**6, digits=100).value
    assert value.digits >= 100
    assert abs(found.mean.subs(faces, 10**6) - value.midpoint) < Rational(1, 10**23)


@pytest.mark.parametrize(
    ("body", "name", "centre", "scale"),
    [
        (STAGES.format(0, "n", ""), "Gumbel", n * log(n), n),
        (STAGES.format(2, "n", ""), "log-gamma", n * log(n), n),
        (
            STAGES.format(0, "2 * n", " + n"),
            "normal",
            2 * n * log(2),
            sqrt(n) * sqrt(2 - 2 * log(2)),
        ),
        (HEADS.format("2 / n"), "Poisson", None, 1),
        (LIMITS["a run of sixes"][0], "exponential", None, 6 * 6**n / 5),
    ],
)
def test_limit_laws(body, name, centre, scale):
    found = expand(game_of("n=6", body), "n")
    keys = ("limit_cdf", "scale") if centre is None else ("centred_cdf", "centred_scale")
    assert (found[keys[0]].json()["name"], found[keys[1]].exact) == (name, scale)
    assert centre is None or found.centre == centre


@pytest.mark.parametrize(
    "body",
    [
        LIMITS["electing a leader by pairs"][0],
        """
        fair, heads = flip(1 / 2), 0
        for _ in range(n):
            heads += 2 * flip(1 / 2) - 1 if fair else 4 * flip(1 / 2) - 2
        return heads
        """,
    ],
    ids=["a few waits of another pattern", "a mixture of two normal laws"],
)
def test_a_law_that_is_none_of_these_is_not_given(body):
    found = expand(game_of("n=6", body), "n")
    assert "variance" in found
    assert "limit_cdf" not in found


def test_other_symbols_stay_free():
    found = expand(game_of("n=6, p=1/3", HEADS.format("p")), ["n", "p"])
    assert (found.centre, found.centred_scale**2) == (n * p, n * p * (1 - p))
    covered = [all(c.subs(p, at) for c in found.conditions) for at in (0, Rational(1, 2), 1)]
    assert covered == [False, True, False]


def test_digits_at_a_vast_size():
    solved = solve(TWO_DICE, n=10**18, digits=40)
    assert Fraction(10**18, 7) + Fraction(41, 84) in solved.value
    assert Fraction(5 * 10**18, 294) + Fraction(641, 7056) in solved.variance
    assert mpmath.nstr(solved["value"].to_mpmath(), 25) == "142857142857142857.6309524"


def test_a_formula_answers_when_the_limit_on_states_is_reached():
    exact = solve(TWO_DICE, n=60, prove=False).value
    with using(Limits(states=150)):
        solved = solve(TWO_DICE, n=60)
    assert (solved.value, solved["value"].status) == (exact, "computed")


def test_a_guess_gives_no_digits():
    with using(Limits(states=300)), pytest.raises(NoAnswer, match="states"):
        solve(game_of("n=6", LIMITS["an epidemic by pairs"][0]), n=390)


@pytest.mark.parametrize(
    "name",
    [
        "tables in a Chinese restaurant",
        "a run of sixes",
        "an epidemic by pairs",
        "no two heads in a row",
    ],
)
def test_limits_from_the_literature(name):
    body, claim, twin = LIMITS[name]
    verdicts = [verify(game_of("n=6", body), "n", each, prove=False) for each in (claim, twin)]
    assert [verdict.holds for verdict in verdicts] == [True, False]
    assert all(verdict.note.startswith("Decided from the expansions") for verdict in verdicts)
    assert all((each.status == "conjectured") == ("guess" in each.note) for each in verdicts)


def test_a_limit_law_decides_a_claim_at_every_point():
    assert verify("coupons", "n", "cdf(n*log(n) + x*n) -> exp(-exp(-x))").status == "computed"
    verdict = verify("coupons", "n", "cdf(n*log(n) + x*n) -> exp(-exp(-2*x))")
    assert (verdict.holds, verdict.counterexample) == (False, {"x": Fraction(1, 2)})


def test_an_inequality_is_decided_at_every_size():
    verdict = verify(
        "coupons", "n", "n*log(n) < mean <= n*log(n) + EulerGamma*n + 1/2", prove=False
    )
    assert (verdict.holds, verdict.status, verdict.conditions) == (True, "computed", (n >= 1,))


def test_a_report_draws_the_law_beside_its_limit(tmp_path):
    report(reaching("roll(d(2)) + roll(d(2))"), "n").write(tmp_path / "walk.md")
    page = (tmp_path / "walk.md").read_text()
    assert (tmp_path / "walk-limit-figure.svg").exists()
    assert "beside its limit" in page
    assert r"\sum_{" in page
    assert "central limit theorem" in page
