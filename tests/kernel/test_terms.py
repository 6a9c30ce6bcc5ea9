import random
import re
from fractions import Fraction

import pytest

from symbolic.core.errors import LimitReached
from symbolic.kernel.games.sources import model_of
from symbolic.kernel.printing import text
from symbolic.kernel.terms import (
    INTEGER,
    MOST_DEPTH,
    PI,
    REAL,
    TRUE,
    About,
    IllFormed,
    Term,
    equal,
    exp,
    factorial,
    floor,
    forall,
    fresh,
    fun,
    if_else,
    iff,
    implies,
    integer,
    make,
    real,
    substitute,
    sum_over,
    tends_to,
    term,
)
from tests.kernel.games_support import source
from tests.kernel.meaning import Unspecified, meaning, random_arithmetic, random_values

n, k, j, x = integer("n"), integer("k"), integer("j"), real("x")
SOURCE = source("return choose([0, n])", "n=1")
MODEL = model_of(SOURCE)


def test_building_simplifies_nothing():
    assert (x / x).op == "/"
    assert term(1) + 1 is not term(2)
    assert substitute(n - x, {x: 3}) is n - 3


def test_bound_names_do_not_matter():
    assert sum_over(k, 1, n, k * x) is sum_over(j, 1, n, j * x)
    assert forall(k, k <= n).free == {n}


def test_substitution_captures_nothing():
    assert substitute(forall(k, k <= n), {n: k}) is forall(j, j <= k)
    assert fun(n, sum_over(k, 1, n, k * n))(k) is sum_over(j, 1, k, j * k)
    assert substitute(n - k, {n: k, k: n}) is k - n
    assert fresh("k", REAL, k + n) is real("k_")


@pytest.mark.parametrize("whole", [n * k - 3, -n, n**2, floor(x), if_else(x < 0, n, 1)], ids=text)
def test_terms_that_are_whole(whole):
    assert whole.sort is INTEGER


@pytest.mark.parametrize(
    "part", [n / 1, n**-1, n**k, x**2, n + Fraction(1, 2), if_else(TRUE, n, x), exp(0)], ids=text
)
def test_terms_that_need_not_be_whole(part):
    assert part.sort is REAL


ILL_FORMED = {
    "a float": lambda: x + 0.5,
    "a bool": lambda: x + True,
    "a float as data": lambda: make("number", data=0.5),
    "a real exponent": lambda: x**x,
    "a real factorial": lambda: factorial(x),
    "adding a proposition": lambda: x + TRUE,
    "negating a number": lambda: ~x,
    "one summand": lambda: make("+", x),
    "three sides": lambda: make("=", x, x, x),
    "data on an operator": lambda: make("+", x, x, data=1),
    "an unknown operator": lambda: make("log", x),
    "a real index": lambda: sum_over(x, 0, 1, x),
    "a real end": lambda: sum_over(k, 0, x, k),
    "a sum of propositions": lambda: sum_over(k, 0, 1, TRUE),
    "a limit along the reals": lambda: tends_to(x, x, 0),
    "for all of a number": lambda: forall(k, k),
    "binding a sum": lambda: fun(k + 1, k),
    "binding in a loose term": lambda: fun(k, make("bound", data=(0, INTEGER))),
    "a bound variable of another sort": lambda: make(
        "fun", make("bound", data=(0, INTEGER)), data=REAL
    ),
    "a negative index": lambda: make("bound", data=(-1, INTEGER)),
    "a real for an integer": lambda: fun(k, k)(x),
    "substituting a real for an integer": lambda: substitute(k, {k: x}),
    "substituting a loose term": lambda: substitute(k, {k: make("bound", data=(0, INTEGER))}),
    "a name that reads as a formula": lambda: real("1 + x"),
    "a quantity that reads as a formula": lambda: make("game", data=About("0*v", MODEL, ())),
    "a parameter without a value": lambda: make("game", data=About("value", MODEL, ("n",))),
    "a parameter set twice": lambda: make("game", 1, 2, data=About("value", MODEL, ("n", "n"))),
    "a start outside the model": lambda: make("game", data=About("value", MODEL, (), 99)),
    "a game without a model": lambda: make("game", data=About("value", "", ())),
}


@pytest.mark.parametrize("case", ILL_FORMED)
def test_ill_formed_terms_are_refused(case):
    with pytest.raises(IllFormed):
        ILL_FORMED[case]()


def test_a_term_is_sealed():
    with pytest.raises(AttributeError):
        x.sort = INTEGER
    with pytest.raises(TypeError):
        Term()


def test_a_chained_comparison_cannot_lose_its_first_half():
    with pytest.raises(TypeError, match="no truth value"):
        _ = 0 <= k <= n


def test_the_deepest_term_can_be_used_and_a_deeper_one_is_refused():
    deep = x
    for _ in range(MOST_DEPTH - 1):
        deep = exp(deep)
    assert text(substitute(deep, {x: 1}), 5000).count("exp(") == MOST_DEPTH - 1
    with pytest.raises(LimitReached):
        exp(deep)


def test_printed_arithmetic_reads_back_with_the_same_value():
    chance, compared = random.Random(1), 0
    for _ in range(400):
        whole, values = random_arithmetic(chance, 3), random_values(chance)
        try:
            expected = meaning(whole, values)
        except Unspecified:
            continue
        source = re.sub(r"\d+", r"Fraction(\g<0>)", text(whole, 10**6)).replace("^", "**")
        names = {name.data[0]: value for name, value in values.items()}
        assert eval(source, {"Fraction": Fraction, **names}) == expected
        compared += 1
    assert compared > 200


@pytest.mark.parametrize(
    ("whole", "printed"),
    [
        (implies(implies(n < 0, k < 0), x < 0), "(n < 0 -> k < 0) -> x < 0"),
        (implies(n < 0, iff(k < 0, x < 0)), "n < 0 -> (k < 0 <-> x < 0)"),
        ((n < 0) & (k < 0) | ~equal(x, 0), "(n < 0 and k < 0) or x != 0"),
        (implies(forall(k, k < n), x < 0), "(for all integer k: k < n) -> x < 0"),
        (
            sum_over(j, 1, n, j * k) + if_else(x < 0, 1, 2),
            "sum(j*k, j = 1 .. n) + (if x < 0 then 1 else 2)",
        ),
        (equal(real("pi"), PI), "pi' = pi"),
        (equal(n, real("n")), "n = n'"),
        (
            make("game", n, x, data=About("cdf", model_of(SOURCE, "uniform"), ("n",))),
            "cdf[game(n=n), policy 'uniform'](x)",
        ),
    ],
)
def test_printing_is_unambiguous(whole, printed):
    assert text(whole) == printed


def test_a_term_that_shares_its_parts_is_cut_short_in_print():
    huge = x
    for _ in range(100):
        huge = huge * huge
    assert len(repr(huge)) == 1003
    assert repr(huge).endswith("...")
