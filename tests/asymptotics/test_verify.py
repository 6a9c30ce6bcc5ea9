import random
from fractions import Fraction
from types import SimpleNamespace

import pytest

from symbolic import BadInput, DiceproofError, NoAnswer, verify
from symbolic.api import agreement as library_check
from symbolic.kernel import games, terms
from symbolic.verification import counterexamples
from symbolic.verification.instances import agreement
from symbolic.verification.parsing import ARITIES
from symbolic.verification.term_values import Meaning
from tests.asymptotics.games import counting
from tests.formulas.variants import COUNTERS
from tests.support import bundled, run

IDENTITY = "variance == 2*n - mean - mean**2"


@pytest.fixture
def few_sizes(monkeypatch):
    monkeypatch.setattr(counterexamples, "RUN", 8)
    monkeypatch.setattr(counterexamples, "LARGE_SIZES", (10**5, 10**100))


def tried(claim, game="mlynar", symbol="n", **options):
    return verify(game, symbol, claim, prove=False, **options)


@pytest.mark.parametrize(
    ("game", "claim"),
    [
        ("mlynar", IDENTITY),
        ("birthday", "variance + mean**2 - mean = 2*n"),
        ("mlynar", "pmf(k) == k * factorial(n - 1) / (factorial(n - k) * n**k)"),
    ],
)
def test_an_identity_that_the_tactics_prove_is_proved(few_sizes, game, claim):
    done = run("verify", game, "--symbol", "n", "--claim", claim, "--json")
    assert done.exit_code == 0
    assert [done.json[key] for key in ("holds", "status", "counterexample")] == [
        True,
        "proved",
        None,
    ]


def test_a_claim_that_fails_only_between_the_sizes_tried_is_not_proved(few_sizes):
    verdict = verify("mlynar", "n", f"{IDENTITY} + (1 if floor(sqrt(n)) == 70 else 0)")
    assert (verdict.holds, verdict.status) == (True, "conjectured")


@pytest.mark.parametrize(
    "claim",
    [
        "mean == exp(n) * n**(1 - n) * uppergamma(n, n)",
        "pmf(k) == k * factorial(n - 1) / (factorial(n - k) * n^k)",
        "pmf(k) / pmf(k - 1) == k * (n - k + 1) / ((k - 1) * n)",
        "cdf == 1 - prod(1 - j/n for j in range(x + 1))",
        "Sum(k * pmf(k), (k, 1, n)) == mean",
        "mean(n + 1) / sqrt(n + 1) > mean / sqrt(n)",
        "sqrt(pi*n/2) - 1/3 < mean ≤ n and not variance < 0",
        "n < 2 or pmf(1, n - 1) == 1 / (n - 1)",
        "pmf(sqrt(2)) == 0",
        "mean / sqrt(n) -> sqrt(pi / 2)",
        "limit(mean - sqrt(pi * n / 2), n, oo) == -1/3",
        "cdf(x * sqrt(n)) -> 1 - exp(-x**2 / 2)",
        "0.42 < limit(variance / n) < 0.43",
        "mean -> oo",
    ],
)
def test_true_claims_survive(few_sizes, claim):
    verdict = tried(claim, digits=40)
    assert verdict
    is_decided = "->" in claim or "limit" in claim or "uppergamma" in claim
    assert verdict.status == ("computed" if is_decided else "conjectured")
    assert verdict.counterexample is None


@pytest.mark.parametrize(
    ("claim", "counterexample"),
    [
        (f"{IDENTITY} + 10**-60", {"n": 1}),
        ("mean == exp(n) * n**(1 - n) * uppergamma(n, n) * (1 + 1e-60)", {"n": 1}),
        (f"{IDENTITY} + (1e-60 if n > 70_000 else 0)", {"n": 70_001}),
        ("mean < 1000", {"n": 637_045}),
        ("pmf(k) <= pmf(1)", {"n": 3, "k": 2}),
        ("mean < mean", {"n": 1}),
        ("mean / sqrt(n) -> sqrt(pi / 2) + 1e-60", {}),
        ("mean -> 5", {}),
        ("cdf(x * sqrt(n)) -> 1 - exp(-x**2)", {"x": Fraction(1, 2)}),
    ],
)
def test_the_first_counterexample_is_found(few_sizes, claim, counterexample):
    verdict = tried(claim, digits=100)
    assert not verdict
    assert verdict.counterexample == counterexample


def test_a_false_claim_exits_with_status_1():
    done = run("verify", "mlynar", "--symbol", "n", "--claim", "mean <= 2", "--json")
    assert (done.exit_code, done.json["holds"], done.json["counterexample"]) == (
        1,
        False,
        {"n": "4"},
    )
    assert (done.json["left"]["exact"], done.json["difference"]["exact"]) == ("71/32", "7/32")


def test_games_of_other_kinds(few_sizes, monkeypatch):
    monkeypatch.setattr(counterexamples, "LARGE_SIZES", (16, 10**100))
    assert tried("mean == n * harmonic(n)", "coupons")
    assert tried("mean > 6*dice - 6.5", "maximum_dice", "dice").counterexample == {"dice": 14}
    assert tried("variance == (1 - p) / p**2", COUNTERS["constant"][0], "p")
    assert tried("mean == 2", COUNTERS["constant"][0], "p").counterexample == {"p": Fraction(1, 3)}


def test_sizes_start_where_asked_and_skip_those_with_no_value(few_sizes):
    assert tried("mean > 2", start=4)
    assert tried("mean > 2", start=3).counterexample == {"n": 3}
    verdict = tried("mean == (n + 1) / (n - 1)", counting("roll(d(n + 1)) <= 2"), start=0)
    assert verdict
    assert "No value at some point for n = 0, 1." in verdict.note


@pytest.mark.parametrize(
    "claim",
    ["mean / 0 == 1", "sqrt(2) < sqrt(2)", "9**9**9**9 > mean", "pmf(1) + 1 / log(n + 1) -> 0"],
)
def test_what_cannot_be_tested_gets_no_verdict(few_sizes, claim):
    with pytest.raises(NoAnswer):
        tried(claim)


@pytest.mark.parametrize(
    "claim",
    [
        *("", "mean", "mean ==", "meen == 1", "mean.real == 1", "mean is 1", "'a' == mean"),
        *("open('f') == 1", "(lambda: 1)() == 1", "[n][0] == n", "sqrt(x=1) == 1", "True == 1"),
        *("sqrt(*n) == 1", "pmf() == 1", "x == k", "1j == n", "(m := 1) == 1", "sum(n) == 1"),
        *("limit(limit(mean)) == 1", "sum(n for n in range(3)) == 3", "mean -> 1 -> 2"),
    ],
)
def test_malformed_claims_are_bad_input(claim):
    with pytest.raises(BadInput):
        tried(claim)


def test_options_that_do_not_go_together():
    assert run("verify", "mlynar", "--claim", "mean > 0").exit_code == 2
    assert run("verify", "--symbol", "n").exit_code == 2
    assert run("verify", "--digits", 0).exit_code == 2


ATOMS = [
    *("n", "mean", "variance", "pmf", "cdf", "x", "0", "1", "2", "-1", "0.5", "pi", "oo"),
    *("10**100", "1e-60", "sqrt(2)", "10**10**10"),
]
FORMS = [
    *(f"({{}} {op} {{}})" for op in ("+", "-", "*", "/", "**", "//", "%")),
    *(f"{name}({{}})" for name, (least, _) in ARITIES.items() if least == 1),
    *(f"{name}({{}}, {{}})" for name, (_, most) in ARITIES.items() if most > 1),
    "sum({} for i in range({}))",
    "({} if {} < 1 else 2)",
]


def random_claim(chance):
    def side(depth):
        if depth == 0 or chance.random() < 0.2:
            return chance.choice(ATOMS)
        return chance.choice(FORMS).format(side(depth - 1), side(depth - 1))

    text = f"{side(3)} {chance.choice(['==', '<', '>=', '!=', '->'])} {side(2)}"
    if chance.random() < 0.2:
        at = chance.randrange(len(text))
        text = text[:at] + chance.choice("()[],.*:=\\'\0é \n") + text[at + chance.randint(0, 2) :]
    return text


def test_random_claims_give_a_verdict_or_one_clear_error(monkeypatch):
    monkeypatch.setattr(counterexamples, "RUN", 2)
    monkeypatch.setattr(counterexamples, "LARGE_SIZES", ())
    chance, game, outcomes = random.Random(1), bundled("mlynar"), set()
    for _ in range(120):
        try:
            verdict = tried(random_claim(chance), game, digits=10)
        except DiceproofError as error:
            outcomes.add(error.exit_status)
        else:
            assert verdict.json()["holds"] == verdict.text().startswith("holds")
            outcomes.add(int(not verdict))
    assert outcomes == {0, 1, 2, 3}


n = terms.integer("n")
GAIN = games.value(bundled("mlynar").source, {"n": n})


def test_a_theorem_is_evaluated_without_the_solvers():
    meaning = Meaning(40)
    right = terms.equal(games.variance(GAIN), 2 * n - GAIN - GAIN**2)
    wrong = terms.equal(games.variance(GAIN), 2 * n - GAIN - GAIN**2 + Fraction(1, 10**35))
    assert agreement([n >= 1], right, meaning).digits == 40
    assert agreement([n >= 1], wrong, meaning).counterexample is not None
    assert agreement([n < n], wrong, meaning).instances == 0


def test_a_limit_is_extrapolated():
    meaning, ratio = Meaning(30), GAIN / terms.sqrt(n)
    right = agreement([], terms.tends_to(n, ratio, terms.sqrt(terms.PI / 2)), meaning)
    wrong = agreement([], terms.tends_to(n, ratio, Fraction(125331413, 10**8)), meaning)
    assert right.digits >= 12
    assert wrong.counterexample == {}


def test_an_unbounded_game_is_valued_by_iteration():
    value = games.value(bundled("push_your_luck").source, {})
    known = Fraction(17680409149260396893692813128926718104440139451, 10**45)
    assert agreement([], terms.equal(value, known), Meaning(60)).digits == 60


def test_a_library_with_a_false_statement_exits_with_status_1(monkeypatch):
    library = SimpleNamespace(
        THEOREMS=("good", "bad"),
        good=SimpleNamespace(hypotheses=(n >= 1,), conclusion=n >= GAIN),
        bad=SimpleNamespace(hypotheses=(n >= 1,), conclusion=n > GAIN),
    )
    monkeypatch.setattr(library_check, "libraries", lambda: {"theirs": library})
    done = run("verify", "--json")
    assert [each["holds"] for each in done.json["theorems"]] == [True, False]
    assert (done.exit_code, done.json["counterexample"]["at"]) == (1, {"n": "1"})


def test_every_library_theorem_agrees_with_mpmath():
    done = run("verify", "--digits", 30, "--json")
    found = {(each["library"], each["name"]): each for each in done.json["theorems"]}
    assert done.exit_code == 0
    assert [key for key, each in found.items() if not each["holds"]] == []
    assert found["mlynar", "variance_eq"]["digits"] == 30


def test_a_counter_that_is_slow_to_list_is_still_tested_at_large_sizes(monkeypatch):
    monkeypatch.setattr(counterexamples, "RUN", 8)
    game = counting("min(roll(d(n)), roll(d(n)), roll(d(n))) > k")
    verdict = verify(game, "n", "mean < 1000", digits=10)
    assert not verdict.holds
    assert verdict.counterexample["n"] > 10**6
