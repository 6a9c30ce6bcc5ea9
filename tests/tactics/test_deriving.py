"""What `derive` finds is proved, for games in many styles; a wrong formula or claim is not."""

from dataclasses import replace
from fractions import Fraction
from functools import cache

import pytest
import sympy

from symbolic import load_game
from symbolic.core.errors import NoAnswer
from symbolic.engine.translate import from_sympy
from symbolic.methods.formulas import derive_formulas
from symbolic.prove.certify import Certifier, game_term
from symbolic.prove.claims import ClaimProver
from symbolic.prove.games.stopping import Payoff
from tests.formulas.variants import COUNTERS, OTHERS, written
from tests.tactics.oracle import check_instances

GAMES = {
    **OTHERS,
    **COUNTERS,
    "capped_tries": written(
        "p=0.3", "for k in range(1, 5):\n    if flip(p):\n        return k\nreturn 2", "p"
    ),
    "birthday": ("birthday", ["n"]),
    "coupons": ("coupons", ["n"]),
    "exploding": ("exploding", ["faces"]),
}
CHANCES = [Fraction(1, 3), Fraction(3, 4)]
SIZES = range(1, 5)
RANGES = {"n": SIZES, "m": SIZES, "gamma": SIZES, "faces": SIZES, "p": CHANCES, "q": CHANCES}


@cache
def derived(name):
    source, symbols = GAMES[name][:2]
    game = load_game(source)
    return derive_formulas(game.compile(), game.bind({}), symbols)


def prove_formulas(derivation):
    return Certifier(derivation).all()[0]


def check(proof, formula):
    assert set(proof.hypotheses) <= set(map(from_sympy, formula.where))
    if not (formula.value.has(sympy.uppergamma) or proof.conclusion.op == "tends_to"):
        check_instances(proof, **RANGES)


@pytest.mark.parametrize("name", ["birthday", "constant"])
def test_every_formula_of_a_counter_game_is_proved(name):
    derivation = derived(name)
    proved = prove_formulas(derivation)
    assert proved.keys() == derivation.facts.keys()
    for key, proof in proved.items():
        check(proof, derivation.facts[key])


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("capped_rounds", "cdf"),
        ("for_break", "variance_by_mean"),
        ("flag", "variance_by_mean"),
        ("countdown", "cdf"),
        ("higher_of_two", "mode"),
        ("urn", "mean"),
        ("run_of_three", "mean"),
        ("power_payoff", "variance"),
        ("running_sum", "mean"),
        ("odd_payoff", "pmf"),
        ("coupons", "mean"),
        ("coupons_left", "mean"),
        ("exploding", "mean"),
        ("duel", "mean"),
    ],
)
def test_formulas_of_other_shapes_are_proved(name, key):
    fact = derived(name).facts[key]
    check(Certifier(derived(name)).certify(fact), fact)


@pytest.mark.parametrize(
    ("name", "key"),
    [("birthday", "mean"), ("birthday", "mode"), ("birthday", "pmf_factorial"), ("duel", "mean")],
)
def test_a_wrong_formula_is_left_unproved(name, key):
    derivation = derived(name)
    wrong = replace(derivation.facts[key], value=derivation.facts[key].value + 1)
    assert prove_formulas(replace(derivation, facts={key: wrong})) == {}


@pytest.mark.parametrize(
    ("name", "key", "change"),
    [
        ("plain", "pmf_factorial", {"last": None}),
        ("plain", "pmf_ratio", {"step": sympy.S(2)}),
        ("plain", "mode", {"rises": False}),
        ("plain", "two_modes", {"step": sympy.S(-1)}),
        ("capped_tries", "pmf_product", {"excluded": ()}),
    ],
)
def test_a_formula_is_not_proved_on_a_support_where_it_fails(name, key, change):
    certifier, fact = Certifier(derived(name)), derived(name).facts[key]
    check(certifier.certify(fact), fact)
    with pytest.raises(NoAnswer):
        certifier.certify(replace(fact, support=replace(fact.support, **change)))


def test_the_range_shown_is_that_of_the_theorem():
    facts = derived("capped_tries").facts
    assert facts["pmf_product"].valid.startswith("x = 1, 2, …, 4 except x = 2,")
    assert facts["pmf_ratio"].valid.startswith("x = 2, 3, …, 4 except x = 2 and x = 3,")


@pytest.mark.parametrize("name", ["plain", "constant"])
def test_every_formula_of_a_hazard_rate_has_a_statement(name):
    derivation = derived(name)
    for key, proof in prove_formulas(derivation).items():
        hypotheses, conclusion = derivation.facts[key].statement(game_term(derivation.problem))
        assert proof.conclusion is conclusion
        assert set(proof.hypotheses) <= set(hypotheses)


def test_a_game_that_the_kernel_cannot_follow_is_left_unproved():
    assert prove_formulas(derived("pattern")) == {}


n, k = sympy.symbols("n k", integer=True)
mean, variance = sympy.symbols("mean variance")
pmf, cdf = sympy.symbols("pmf cdf", cls=sympy.Function)


def prove_claim(derivation, claim):
    payoff = Payoff(game_term(derivation.problem))
    names = {name: getattr(payoff, name) for name in ("mean", "variance", "pmf", "cdf")}
    supposed = [payoff.pmf(from_sympy(k)) > 0] if claim.has(k) else []
    prover = ClaimProver(payoff.mean, [from_sympy(n >= 1)], lambda: derivation)
    return prover.prove(from_sympy(claim, names), [], supposed)[0]


@pytest.mark.parametrize(
    "claim",
    [
        sympy.Eq(variance + mean * (mean + 1), 2 * n),
        sympy.Eq(cdf(n), 1),
        sympy.Eq(pmf(k), k * sympy.factorial(n - 1) / (sympy.factorial(n - k) * n**k)),
    ],
    ids=str,
)
def test_a_true_claim_is_proved(claim):
    check_instances(prove_claim(derived("plain"), claim), **RANGES)


def test_a_false_claim_is_not():
    with pytest.raises(NoAnswer):
        prove_claim(derived("plain"), sympy.Eq(variance, 2 * n - mean**2))
