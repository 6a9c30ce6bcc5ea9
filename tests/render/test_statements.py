"""A statement says the same after it is printed, typeset or handed to sympy."""

import re
from fractions import Fraction
from importlib import import_module

import pytest
import sympy
from sympy.core.function import AppliedUndef

from symbolic import derive, report, solve
from symbolic.kernel.terms import INTEGER, ZERO, subterms
from symbolic.proving import Theorem, arith, assume, iff, implies, integer, real
from symbolic.render.formula import text_latex
from symbolic.render.html import mathml
from tests.formulas.reader import brute_law, derived, same, value
from tests.formulas.variants import rising

LIBRARIES = [import_module(f"proofs.{n}") for n in ("mlynar", "push_your_luck", "maximum_dice")]
WORDS = r"\\text\{([^{}]*)\}|\{([<>])\}"


def test_two_games_with_one_name_stay_two():
    first, second = (
        Theorem.of(solve(f"@game\ndef twin():\n return roll(d({n}))").theorem) for n in (3, 5)
    )
    assert first.to_sympy().lhs != second.to_sympy().lhs
    assert first.to_sympy() == Theorem.of(first.proof).to_sympy()
    less = Theorem.of(arith(first.conclusion.args[0] < second.conclusion.args[0], first, second))
    assert len(less.to_sympy().atoms(AppliedUndef)) == 2
    for text in (less.latex(), str(less)):
        left, right = map(str.strip, text.split("<"))
        assert left != right and "twin (2)" in right


def test_two_variables_with_one_name_stay_two():
    whole, part = integer("x"), real("x")
    claim = Theorem.of(arith(whole < part + 1, assume(whole <= part)))
    assert len(claim.to_sympy().free_symbols) == 2
    assert str(claim) == "x < x' + 1  (if x <= x')"


def test_a_theorem_about_integers_says_so():
    n = integer("n")
    assert Theorem.of(arith(implies(n > 0, n >= 1))).latex().endswith(r"n \in \mathbb{Z})")


def test_an_equivalence_inside_a_conjunction_has_brackets():
    x = real("x")
    both = Theorem.of(arith(iff(x < 1, 2 * x < 2) & iff(x < 2, 2 * x < 4))).latex()
    assert re.fullmatch(r"\\left\(.*\\right\) \\text\{ and \} \\left\(.*\\right\)", both)


@pytest.mark.parametrize("library", LIBRARIES, ids=lambda library: library.__name__)
def test_each_library_theorem_is_typeset_whole(library):
    for theorem in (getattr(library, name) for name in library.THEOREMS):
        typeset, parts = theorem.latex(), list(subterms(theorem.statement))
        words = "".join(map("".join, re.findall(WORDS, typeset)))
        games = [part for part in parts if part.op == "game"]
        assert all(game.data.policy in words for game in games if game.data.policy), typeset
        assert len(theorem.to_sympy().atoms(AppliedUndef)) == len(games), typeset
        ranges = r"_\{\w=|0 \\leq \w \\leq"
        signs = re.findall(r"[<>=]|\\[lg]eq?\b", re.sub(rf"{WORDS}|{ranges}", "", typeset))
        binomials = {part.args[0] for part in parts if part.op == "if" and part.args[1] is ZERO}
        relations = [part for part in parts if part.op in ("=", "<", "<=", "tends_to")]
        relations = [each for each in relations if not (each in binomials and "binom" in typeset)]
        assert len(signs) == len(relations), typeset
        has_integers = any(each.sort is INTEGER for each in theorem.statement.free)
        assert (r"\mathbb{Z}" in typeset) == has_integers, typeset


def test_no_sign_is_dropped_from_words():
    texts = [f"a {sign} b" for sign in "<>%&#$_{}^~\\|`*[]'\"≤"]
    assert len({mathml(text_latex(text)) for text in texts}) == len(texts)


def test_a_condition_is_not_stated_as_an_identity(tmp_path):
    source = rising("n=6", "roll(d(n)) > k", "n", "2 * k")[0]
    markdown = report(source, "n").write(tmp_path / "g.md")[-1].read_text("utf-8")
    assert re.search(r"Two modes.*\n\nFor .*\n\n```math[^`]*\\iff", markdown)
    found = derive(source, "n", prove=False)
    assert r"\text{two modes} &\iff" in found.latex()
    assert "just when" in found["two_modes"]._repr_latex_()

    assert r"\operatorname" not in markdown and "$$" not in markdown
    outside = re.sub(r"```.*?```|\$`[^`]+`\$", "", markdown, flags=re.DOTALL)
    assert "$" not in outside and r"\mathrm{Var}" in markdown


@pytest.mark.parametrize(
    ("payoff", "pole"),
    [
        ("z**k", 0),
        ("z**(k - 1)", 0),
        ("k * z**(k - 1)", 0),
        ("k * (z - 1)**k", 1),
        ("(2 * z + 1)**k + k", Fraction(-1, 2)),
    ],
)
def test_a_moment_is_defined_where_a_power_has_the_base_0(payoff, pole):
    source = rising("n=6, z=1/3", "roll(d(n)) > k", "n", payoff)[0]
    found = derived(source, "n", "z")
    for size in ({"n": n, "z": Fraction(z)} for n, z in ((1, pole), (4, pole), (4, 2))):
        law = brute_law(source, size)[0]
        mean = sum(x * mass for x, mass in law.items())
        variance = sum((x - mean) ** 2 * mass for x, mass in law.items())
        for name, truth in {"mean": mean, "mean_sum": mean, "variance": variance}.items():
            assert value(found[name], **size) is not sympy.nan
            assert same(value(found[name], **size), truth), (name, size)
