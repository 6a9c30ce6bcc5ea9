"""A verdict claims no more than its evidence covers, and no true claim is called false."""

from fractions import Fraction

import pytest
import sympy

from symbolic import NoAnswer, verify
from symbolic.api.libraries import load_game
from symbolic.kernel import games, terms
from symbolic.verification import counterexamples
from tests.formulas.variants import COUNTERS
from tests.support import bundled, run

n, p = sympy.symbols("n p")
IDENTITY = "variance == 2*n - mean - mean**2"
GEOMETRIC = COUNTERS["constant"][0]


@pytest.fixture(autouse=True)
def few_sizes(monkeypatch):
    monkeypatch.setattr(counterexamples, "RUN", 6)
    monkeypatch.setattr(counterexamples, "LARGE_SIZES", (10**30,))


def game(body, parameters="n=6"):
    lines = "".join(f"    {line}\n" for line in body.splitlines())
    return load_game(f"from symbolic import *\n\n@game\ndef rules({parameters}):\n{lines}")


def summed(bonus, parameters="n=6"):
    body = f"total = 0\nfor i in range(n):\n    total += roll(d(2))\nreturn total + {bonus}"
    return game(body, parameters)


@pytest.mark.parametrize(
    ("bonus", "parameters", "first"),
    [
        ("min(n, 300000)", "n=6", 300_001),
        ("min(n, 3 * 10**5)", "n=6", 300_001),
        ("min(n, cap)", "n=6, cap=7_000_000", 7_000_001),
        ("(n if 7 * n < 2_100_000 else 0)", "n=6", 300_000),
    ],
)
def test_a_rule_that_begins_beyond_the_solver_is_found(bonus, parameters, first):
    verdict = verify(summed(bonus, parameters), "n", "mean == 5*n/2")
    assert (verdict.holds, verdict.counterexample) == (False, {"n": first})


@pytest.mark.parametrize(
    ("test", "parameters", "size"),
    [
        ("n == 54321", "n=6", 54321),
        ("n == 54320 + 1", "n=6", 54321),
        ("n in (777, 54321)", "n=6", 777),
        ("n * n == 603729", "n=777", 777),
        ("n > 5000 and n % 7 == 3", "n=6", None),
        ("5000 < n < 6000 and n % 7 == 3", "n=6", 5001),
    ],
)
def test_the_games_own_size_and_its_constants_are_tested(test, parameters, size):
    verdict = verify(game(f"return roll(d(2)) + ({test})", parameters), "n", "mean == 3/2")
    assert not verdict.holds
    found = verdict.counterexample["n"]
    assert found == size or (size is None and found > 5000 and found % 7 == 3)


@pytest.mark.parametrize(
    ("claim", "point"),
    [
        ("n != 5000", {"n": 5000}),
        ("n != 2**40 + 3", {"n": 2**40 + 3}),
        ("7*n != 35007", {"n": 5001}),
        ("(n*n - 25010001)**2 > 0", {"n": 5001}),
        ("floor(1 / (1 + (n - 5000)**2)) == 0", {"n": 5000}),
        ("n < 10**200", {"n": 10**200}),
        ("n < exp(20)", {"n": 485165196}),
        ("k != 77", {"n": 77, "k": 77}),
    ],
)
def test_the_constants_of_the_claim_are_tested(claim, point):
    assert verify("mlynar", "n", claim, prove=False).counterexample == point


def test_a_fraction_is_tested_beside_the_constants():
    assert verify(GEOMETRIC, "p", "mean != 101/17").counterexample == {"p": Fraction(17, 101)}
    assert not verify(GEOMETRIC, "p", "p > 1e-9")


def test_a_proved_verdict_shows_the_theorems_own_statement():
    verdict = verify("mlynar", "n", IDENTITY, start=3)
    size = terms.integer("n")
    mean = games.value(bundled("mlynar").source, {"n": size})
    (theorem,) = verdict.theorems
    assert (verdict.status, verdict.conditions, verdict.integers) == ("proved", (n >= 3,), ("n",))
    assert theorem.hypotheses == (size >= 3,)
    assert theorem.conclusion is terms.equal(games.variance(mean), 2 * size - mean - mean**2)


def test_the_conditions_are_in_the_json_and_on_screen():
    arguments = ("verify", "mlynar", "--symbol", "n", "--claim", "k <= n")
    found = run(*arguments, "--json").json
    assert (found["status"], found["conditions"]) == ("proved", ["n >= 1", "pmf(k) > 0"])
    assert "n is whole, k is whole, n >= 1, pmf(k) > 0" in run(*arguments).stdout
    assert verify(GEOMETRIC, "p", "mean == 1/p").conditions == (p > 0, p < 1)
    assert verify(game("return n + m", "n=6, m=2"), "n", "mean > n").parameters == {"m": "2"}


def test_a_proof_on_part_of_the_range_does_not_make_the_claim_proved():
    verdict = verify(summed("min(n, 300000)"), "n", "mean <= 5*n/2")
    assert (verdict.holds, verdict.status) == (True, "conjectured")
    assert "Proved only where n <= 300000." in verdict.note


def test_the_conditions_end_where_the_tests_do():
    verdict = verify("mlynar", "n", "sum(1 for i in range(n)) < 10**7", prove=False)
    assert verdict.holds
    assert not all(each.subs(n, 10**7) for each in verdict.conditions)
    assert "No size past 10^7" in verdict.note


@pytest.mark.parametrize(
    "claim",
    [
        "1/(1/(n-150)) == n-150",
        "(n-150)/(n-150) == 1",
        "0 * (1/(n-150)) == 0",
        "1/(n-150) == 1/(n-150)",
        "((n-150)**-1)**-1 == n-150",
        "(n*n - 22500)/(n-150) == n + 150",
        "n % (n-150) - n % (n-150) == 0",
        "sqrt(149-n)**2 == 149-n",
        "factorial(149-n) == factorial(149-n)",
        "sum(0/(i-150) for i in range(n+1)) == sum(0/(i-150) for i in range(n+1))",
    ],
)
def test_a_claim_is_not_proved_where_it_has_no_value(claim):
    verdict = verify("mlynar", "n", claim)
    assert (verdict.holds, verdict.status) == (True, "conjectured")
    assert not all(each.subs(n, 150) for each in verdict.conditions)


@pytest.mark.parametrize(
    "claim", ["n == 150 or (n-150)/(n-150) == 1", "(0 if n == 150 else 0/(n-150)) == 0"]
)
def test_a_division_that_is_guarded_needs_no_condition(claim):
    assert verify("mlynar", "n", claim).status == "proved"


def test_a_claim_about_whole_payoffs_is_not_proved_of_others():
    halves = game("k = 1\nwhile not flip(1/n):\n    k += 1\nreturn k / 2")
    assert not verify(halves, "n", "x == floor(x)")
    assert "x" not in verify(halves, "n", "x > 0", start=2).integers


@pytest.mark.parametrize(
    "claim",
    [
        "mean/sqrt(n) + (-1)^n -> sqrt(pi/2) + 1",
        "mean/sqrt(n) + n % 2 -> sqrt(pi/2)",
        "mean/sqrt(n) + (1 if n % 7 == 3 else 0) -> sqrt(pi/2)",
        "mean/sqrt(n) + (1 if n % 1009 == 500 else 0) -> sqrt(pi/2)",
        "sqrt(n)*pmf(sqrt(n)) -> exp(-1/2)",
        "sqrt(n)*(cdf(sqrt(n)) - 1 + exp(-1/2)) -> 2/3*exp(-1/2)",
        "sqrt(n) - floor(sqrt(n)) -> 0",
        "n/3 - floor(n/3) -> 1/3",
        "limit((-1)**n) <= 1",
        "n * (-1)**n -> oo",
        "min(n, 10**500) / n -> 1",
        "mean/sqrt(n) -> sqrt(pi/2) + 1e-70",
    ],
)
def test_a_false_limit_is_called_false(claim):
    assert not verify("mlynar", "n", claim).holds


@pytest.mark.parametrize(
    "claim",
    [
        "mean/sqrt(n)/log(log(n)) -> 0",
        "1/log(log(log(n))) -> 0",
        "1/harmonic(n) -> 0",
        "log(mean)/log(n) -> 1/2",
        "n**(-1/10**6) -> 0",
        "1/n + 1e-200/log(log(n)) -> 0",
        "min(1, 10**4/log(n)) -> 0",
        "floor(10/log(log(n))) -> 0",
        "floor(10/n**0.001) -> 0",
        "1/(1 + n/10**1000) -> 0",
        "1/(1 + n/10**300/10**300) -> 0",
        "exp(-n/exp(10**4)) -> 0",
        "log(log(n)) -> oo",
        "n**5 * exp(-n/10**900) -> 0",
        "not 1 + exp(-n*n*n) == 1",
        "(1 if 1 + exp(-n*n*n) <= 1 else 0) == 0",
    ],
)
def test_a_true_claim_is_never_called_false(claim):
    try:
        holds = verify("mlynar", "n", claim, prove=False).holds
    except NoAnswer:
        holds = None
    assert holds is not False


@pytest.mark.parametrize(
    "claim",
    [
        "sqrt(n)**2 / n -> 1",
        "(variance + mean**2) / n -> 2",
        "(1 + 1/n)**n -> E",
        "(-1)**n / n -> 0",
        "n**(-1/3) -> 0",
    ],
)
def test_a_true_limit_holds_at_any_rate_that_is_a_power(claim):
    assert verify("mlynar", "n", claim)


def test_a_limit_is_read_past_the_constants_in_the_rules():
    capped = game("return roll(d(2)) + (n > 10**400) + (n % 5 == 2) / n")
    assert verify(capped, "n", "mean -> 5/2")
    assert not verify(capped, "n", "mean -> 3/2")
    assert not verify(game("return roll(d(2)) + (n % 5 == 2)"), "n", "mean -> 3/2")


def test_a_limit_that_is_read_to_few_digits_says_how_many():
    claim = "sum(1 / (i*i + 1) for i in range(n)) -> 1/2 + pi/2 * (E**(2*pi) + 1) / (E**(2*pi) - 1)"
    with pytest.raises(NoAnswer, match=r"agrees with the claim to [12]\d digits"):
        verify("mlynar", "n", claim)
    assert verify("mlynar", "n", claim, digits=12).note == "Tested to 12 digits."
    assert not verify("mlynar", "n", f"{claim} + 10**-11", digits=12)


def test_closed_forms_carry_a_limit_beyond_the_solver():
    assert verify("coupons", "n", "variance/n^2 -> pi^2/6")
    assert not verify("coupons", "n", "variance/n^2 -> pi^2/6 + 1e-40")
