"""The certificate format: round trips, malformed files, false ones, and limits."""

import copy
import json
import random
from fractions import Fraction

import pytest

from symbolic.core.errors import BadInput, DiceproofError, FalseClaim, LimitReached
from symbolic.core.limits import Limits, using
from symbolic.kernel.algebra import gap
from symbolic.kernel.certificate import replay
from symbolic.kernel.rules import assume, cite, combine, discharge, field, generalise, tautology
from symbolic.kernel.terms import ONE, TRUE, add, equal, integer, nonzero, real, sum_over, term
from symbolic.kernel.writing import dumps
from tests.kernel.mutation import JUNK, places

n, k, x = integer("n"), integer("k"), real("x")
POSITIVE = combine(n > Fraction(1, 2), gap(n >= 1) + Fraction(1, 2), assume(n >= 1))
TOTAL = sum_over(k, 1, n, k * x)
CLAIMS = {
    "positive": POSITIVE,
    "always": generalise(n, discharge(n >= 1, POSITIVE)),
    "cancels": field(equal(TOTAL / TOTAL, 1), assume(nonzero(TOTAL))),
    "tangent": cite("exp_tangent", x),
}
TEXT = dumps(CLAIMS)


def edited(*path, to):
    document = place = json.loads(TEXT)
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = to
    return json.dumps(document)


def test_a_round_trip_proves_the_same_theorems_and_writes_the_same_text():
    again = replay(TEXT)
    assert list(again) == list(CLAIMS)
    for name, theorem in CLAIMS.items():
        assert again[name] is not theorem
        for part in ("hypotheses", "conclusion", "cites"):
            assert getattr(again[name], part) == getattr(theorem, part)
    assert dumps(again) == TEXT


def test_a_claim_can_be_read_in_the_file():
    claim = json.loads(TEXT)["claims"]["positive"]
    assert claim["hypotheses"] == [["<=", "1", ["variable", "n", "integer"]]]
    assert claim["conclusion"] == ["<", "1/2", ["variable", "n", "integer"]]


def test_a_large_claim_is_written_by_index():
    doubled = x
    for _ in range(60):
        doubled = doubled + doubled
    text = dumps({"large": field(equal(doubled, 2**60 * x))})
    assert len(text) < 3000
    assert replay(text)["large"].conclusion is equal(doubled, 2**60 * x)


def test_a_theorem_proved_twice_is_written_once():
    twice = tautology(TRUE, assume(x < 0), tautology(x < 0, assume(x < 0)))
    assert len(json.loads(dumps({"twice": twice}))["steps"]) == 2


def test_numbers_of_twenty_thousand_digits_pass_through():
    huge = Fraction(10**20000 + 1, 3**40000)
    claim = term(huge) < huge + 1
    theorem = replay(dumps({"huge": combine(claim, ONE)}))["huge"]
    assert theorem.conclusion is claim
    assert repr(claim).startswith("1000")


@pytest.mark.parametrize("claims", [{}, {"two\nlines": POSITIVE}])
def test_claims_need_plain_names(claims):
    with pytest.raises(BadInput):
        dumps(claims)


MALFORMED = {
    "is not JSON": TEXT[:-20],
    "whose `format`": "[]",
    "its version is 3": edited("version", to=3),
    "its version is 0": edited("version", to=0),
    "its version is true": edited("version", to=True),
    "0.5 is a float": edited("terms", 0, to=0.5),
    "NaN is a float": edited("terms", 0, to=float("nan")),
    "a number must be a string": TEXT.replace('"version": 2', '"version": ' + "1" * 5000),
    '"0.5" is not a rational': edited("terms", 0, to="0.5"),
    '"1/0" is not a rational': edited("terms", 0, to="1/0"),
    '"9\\*\\*9" is not a rational': edited("terms", 0, to="9**9"),
    '"version" occurs twice': TEXT.replace('"version": 2', '"version": 2, "version": 2'),
    '"step" occurs twice': TEXT.replace('{"step":0}', '{"step":0,"step":0}'),
    "must be an object with the keys": edited("axioms", to=[]),
    "1 is not the index of an earlier term": edited("terms", 0, to=["neg", 1]),
    "-1 is not the index of an earlier term": edited("terms", 1, to=["neg", -1]),
    "true is not the index of an earlier term": edited("terms", 2, to=["neg", True]),
    "1 is not the index of an earlier step": edited("steps", 1, 3, to={"step": 1}),
    "99 is not the index of an earlier step": edited("claims", "tangent", "step", to=99),
    'unknown rule "admit"': edited("steps", 0, 0, to="admit"),
    "the rule `assume` takes": edited("steps", 0, to=["assume", "1"]),
    "has no lemma": TEXT.replace("exp_tangent", "riemann"),
    "no term 'log'": edited("terms", 2, to=["log", 0]),
    "cannot take an object": edited("steps", 0, 1, to={"term": 0, "step": 0}),
    "claims nothing": edited("claims", to={}),
    "not made of propositions": edited("claims", "tangent", "conclusion", to="1"),
    "cannot be the name": TEXT.replace('"tangent"', '"\\u001b[2J"'),
    "is not text": edited("games", to=["\ud800"]),
    "nested more than": "[" * 100_000,
    "more than 250 deep": edited("steps", 0, 1, to=json.loads("[" * 300 + "]" * 300)),
}


@pytest.mark.parametrize("cause", MALFORMED)
def test_a_malformed_certificate_is_bad_input(cause):
    with pytest.raises(BadInput, match=cause):
        replay(MALFORMED[cause])


FALSE_ONES = {
    "step 1: combine": TEXT.replace('"1/2"', '"3/2"'),
    "claims 1/3 < n, but proves 1/2 < n": edited("claims", "positive", "conclusion", 1, to="1/3"),
    "`tangent` claims": edited("claims", "tangent", "step", to=0),
    "lists the hypotheses": edited("claims", "positive", "hypotheses", to=[]),
}


@pytest.mark.parametrize("cause", FALSE_ONES)
def test_a_false_certificate_is_a_false_claim(cause):
    with pytest.raises(FalseClaim, match=cause):
        replay(FALSE_ONES[cause])


@pytest.mark.parametrize("limit", ["certificate_bytes", "proof_work"])
def test_size_and_work_are_limited(limit):
    with using(Limits(**{limit: 100})), pytest.raises(LimitReached, match=limit):
        replay(TEXT)


def test_work_adds_up_over_steps():
    wide = add(*(x**power for power in range(20)))
    document = json.loads(dumps({"square": combine(wide**2 >= 0, wide**2)}))
    with using(Limits(proof_work=100_000)):
        assert list(replay(json.dumps(document))) == ["square"]
        with pytest.raises(LimitReached, match="the certificate"):
            replay(json.dumps({**document, "steps": document["steps"] * 100}))


def outcome(text):
    """The exit status of a replay. Any exception but a reported one fails the test."""
    try:
        replay(text)
    except DiceproofError as error:
        assert str(error).encode()
        return error.exit_status
    return 0


def test_junk_in_any_place_is_reported_and_never_crashes():
    document, statuses = json.loads(TEXT), set()
    for holder, key in places(document):
        kept = holder[key]
        for junk in JUNK:
            holder[key] = copy.deepcopy(junk)
            statuses.add(outcome(json.dumps(document)))
        holder[key] = kept
    assert statuses == {0, 1, 2}


def test_damaged_text_is_reported_and_never_crashes():
    chance, statuses = random.Random(7), set()
    for _ in range(1500):
        start = chance.randrange(len(TEXT))
        other = chance.randrange(len(TEXT))
        patch = chance.choice(["", TEXT[other : other + 3], *'0-9/"[]{},.e\0é'])
        statuses.add(outcome(TEXT[:start] + patch + TEXT[start + chance.randrange(4) :]))
    assert statuses == {0, 1, 2}
