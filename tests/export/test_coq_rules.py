"""Every rule, every cited lemma and every operation means the same in Coq as it does here."""

import re
from fractions import Fraction
from importlib.resources import files

from symbolic import derive, solve, to_coq
from symbolic.core import ir
from symbolic.core.rounds import End, nodes
from symbolic.export.coq import expressions
from symbolic.frontend.loading import program_of
from symbolic.kernel import games, rules, terms
from symbolic.kernel.algebra import denominators, gap
from symbolic.kernel.lemmas import LEMMAS
from symbolic.kernel.terms import FALSE, ONE, TRUE, ZERO, equal, fun, implies, integer, real, term
from symbolic.kernel.theorem import RULES, steps
from symbolic.model.machine import Machine
from symbolic.model.stages import stages
from symbolic.prove.arithmetic.arith import linear
from symbolic.proving import Payoff, Rounds, chebyshev, markov, payoff, variance_nonneg
from tests.export.coq_support import succeeds
from tests.kernel.games_support import game_of, head_of, source
from tests.kernel.test_game_ranks import ranked_steps

J, K, N = integer("j"), integer("k"), integer("N")
X, Y = real("x"), real("k")
ONE_ROLL = "k = 1\nwhile roll(d(2)) > k:\n    k += 1\nreturn k"
ONE_ROLL_ROUNDS = {"state": {"k": K}, "reach": (3 - K) / 2, "pays": K}


def cited():
    samples = {
        "real": [X / 2, -term(3), K, term(Fraction(-1, 3))],
        "integer": [terms.if_else(X < 0, K**2, -K) * 2 - terms.floor(X), term(-1)],
        "proposition": [(X < 1) | ~TRUE],
        "sequence": [fun(J, terms.factorial(J) * X ** (J - 1))],
        "property": [fun(J, terms.forall(Y, terms.iff(Y < J, FALSE)))],
    }
    for name, lemma in LEMMAS.items():
        values = [
            samples[kind][place % len(samples[kind])] for place, kind in enumerate(lemma.kinds)
        ]
        yield rules.cite(name, *values)


def by_field(left, right):
    goal = equal(left, right)
    return rules.field(goal, *(rules.assume(terms.nonzero(d)) for d in denominators(goal)))


def general_steps():
    p, q = X <= Y, Y < K
    below, strictly, same = rules.assume(p), rules.assume(q), rules.assume(equal(X, K + 1))
    yield by_field(1 / (1 + 1 / (X + 1 / Y)), (X * Y + 1) / (X * Y + 1 + Y))
    yield by_field(X / (2 * X**2 - 2 * X), 1 / (X - 1) / (term(4) - 2))
    yield by_field((X - Y) / (-((Y - X) ** 3) * K), X**0 / ((X - Y) ** 2 * K))
    yield rules.combine(X < K, gap(p) + gap(q), below, strictly)
    yield rules.combine(2 * X * Y <= X**2 + Y**2, (X - Y) ** 2)
    yield rules.combine(X / gap(q) <= Y / gap(q), gap(p) / gap(q), below, strictly)
    yield rules.combine(equal(X / Y, (K + 1) / Y), gap(same.conclusion) / Y, same)
    yield rules.combine(term(1) / 3 < term(2) ** 3 / 7, term(2) ** 3 / 7 - term(1) / 3)
    yield rules.combine(FALSE, gap(p) + gap(~p), below, rules.assume(~p))
    yield rules.combine(X**3 * Fraction(2, 3) >= ZERO, X**3 * Fraction(2, 3), rules.assume(X >= 0))
    yield rules.tautology(implies(implies(implies(p, q), p), p))
    faces = [equal(K, face) for face in range(24)]
    each = [rules.assume(implies(face, terms.iff(p, ~q) & (q | FALSE))) for face in faces]
    yield rules.tautology(implies(terms.any_of(*faces), ~p & TRUE), *each)
    yield rules.rewrite(same, fun(Y, terms.sum_over(J, 1, 3, Y * J) < 0), rules.assume(
        terms.sum_over(J, 1, 3, X * J) < 0
    ))  # fmt: skip
    closed = rules.generalise(K, rules.generalise(X, rules.discharge(p, below)))
    yield rules.specialise(closed, N + 1, K / 2)
    yield rules.tautology(TRUE, rules.specialise(closed, J))


def game_steps():
    """Each form of each symbolic rule. Its obligations are left as hypotheses."""
    p = real("p")
    endless = game_of("k = 1\nwhile flip(p):\n    k += 1\nreturn k", "p=0.5", p=p)
    course = (K, ONE, None, head_of(endless), (), K, K, p ** (K - 1))
    for quantity in (
        endless,
        games.variance(endless),
        games.pmf(endless, X),
        games.cdf(endless, X),
        games.expectation(endless, fun(Y, X * Y**2)),
    ):
        yield games.stopping_law(quantity, *course)
        yield games.as_expectation(quantity)
    chances = Rounds(Payoff(single := game_of(ONE_ROLL)), K, 1, 2, **ONE_ROLL_ROUNDS)
    for law in (chances.mean, chances.pmf(X), chances.cdf(X), chances.law(games.variance(single))):
        quantity, total = law.conclusion.args
        yield games.quantity_exists(quantity, linear(quantity <= total + Y**2 - Y**2, law))
    body = "x = 0\nwhile choose([0, 1, 2]):\n    x += roll(d([1, 1, 3])) / 2\nreturn x * x"
    costly = game_of(body, goal="min")
    claims = (
        (0, (), TRUE, ZERO, term(9), ()),
        (head_of(costly), (X,), X >= 0, X, 3 * X + 1, (TRUE, X < 1)),
    )
    midway = games.value(costly.data.source, {"x": X}, start=head_of(costly))
    yield games.value_bounds(midway, claims[1:], ((X + 1, X),), Y)
    yield games.value_bounds(costly, claims, ((ZERO, ONE), (X, X)), ZERO)


def probability_steps():
    """Over a table in Python's values, rounds as terms, and an invariant."""
    yield chebyshev(payoff("craps"), X)
    yield markov(payoff("drop_dead", dice=2), X)
    yield variance_nonneg(payoff("last_roll", "'take'"))
    yield variance_nonneg(Payoff(game_of("return roll(d(3)) - 2 * flip(0.25)")))
    yield markov(payoff("birthday", n=integer("n")), X)
    yield markov(payoff("coupons", n=integer("n")), X)


def test_every_rule_and_lemma_replays(coq, tmp_path):
    theorems = [*cited(), *general_steps(), *game_steps(), *probability_steps()]
    theorems += [solve(name).theorem for name in ("last_roll", "double_or_nothing")]
    theorems.append(derive("pig_turn", "faces")["step"].theorem)
    theorems += ranked_steps()
    assert {step.rule for step in steps(*theorems)} == set(RULES)
    to_coq(theorems, tmp_path / "project")
    coq.proves(tmp_path / "project", tmp_path)


def test_the_prelude_assumes_nothing():
    forbidden = r"\b(Admitted|admit|Axiom|Axioms|Parameter|Conjecture|Abort|bypass_check|Unset)\b"
    sources = list(files("symbolic.export.coq").joinpath("prelude").iterdir())
    assert (
        sources
        and [each.name for each in sources if re.search(forbidden, each.read_text("utf-8"))] == []
    )


EXPRESSIONS = """
    a + h, a - b, a * h, a / b, -a // 2, -a % 3, h % 1, a**-2, h**2, -h, abs(b), ~a, a << 2, a >> 1
    int(-h), math.floor(-h), math.ceil(h), Fraction(a, 4), a & 6, a | 8, a ^ 5, divmod(a, b)
    math.gcd(a, 14), math.comb(a, 3), math.comb(2, a), math.factorial(a), math.prod(t), bool(b)
    a < h, h <= a, a > a, a >= a, a == 7, h != a, not a, a and b, 0 * a or h, 1 if a > 9 else 2
    t[0], t[-1], t[1:], t[:-1], t[-9:9], t[::-1], t[3:0:-2], t[::2], t[a:], t + t, t * 2, 2 * t
    sorted(t), sorted(t, reverse=True), list(reversed(t)), min(t), max(t), min(a, h), max(a, b, h)
    sum(t), sum(t, a), len(t), t.count(1), t.index(4), a in t, 4 in t, t < (3, 2), t == list(t)
    any(x > 3 for x in t), all(x > 3 for x in t), [x * x for x in t if x % 2], tuple(range(a))
    list(range(a, b, -3)), list(range(2, a)), list(zip(t, w)), list(enumerate(t)), set()
    set(t) | {a}, set(t) & {1, a}, set(t) - {1}, set(t) ^ {1, a}, {1} <= set(t), set(t) < set(t)
    s.union(t), s.intersection(t), s.difference(t), list(enumerate(w, 1)), sorted({t, (3,), ()})
    s.issubset(t), s.issuperset({a}), s.isdisjoint(t), [x + y for x in t for y in s]
    max(t, key=lambda x: x % 3), min(t, key=lambda x: x % 3), sorted(t, key=lambda x: x % 3)
    sorted(t, key=lambda x: x % 3, reverse=True), Counter(t)[1], Counter(t)[a], list(Counter(t))
    list(Counter(t).values()), list(Counter(t).items()), len(m), dict(m), m == {"y": 2, "x": a}
    m["x"], m.get("z"), m.get("z", a), list(m.keys()), "y" in m, w == None, 'a"b' + w
    round(h), round(-h), round(h + 1), round(a / 3), round(a / 8, 2), math.lcm(a, 6), math.isqrt(a)
    math.perm(a, 2), Counter(t).most_common(), Counter(t).most_common(2), list(w + "é骰" + w)
    list(itertools.permutations(q)), list(itertools.permutations(t, 2)), list(itertools.pairwise(t))
    list(itertools.combinations_with_replacement(q, 2)), list(itertools.accumulate(t))
    list(itertools.product(s, repeat=2)), list(itertools.combinations(t, 5))
    w + "!", w[1:], w[-1], w.count("H"), "TH" in w, "TT" in w, w < "I", w * 2
    list(itertools.combinations(t, 2)), list(itertools.product(s, w)), list(itertools.chain(t, s))
"""
CHANGES = """
    r = list(q); r.append(a); r.extend(t); r.remove(1); r.sort(); r.reverse(); x = r[:]
    r = list(q); r[1] = h; del r[0]; r.sort(reverse=True); f, *g = t; x = (r.copy(), f, g)
    r = list(q); r.insert(-1, a); r.insert(9, b); u = set(s); u.clear(); x = (r[:], set(u))
    u = set(s); u.add(3); u.discard(a); u.update(t); u.remove(4); x = set(u)
    v = dict(m); v["z"] = 1; v["x"] += 1; del v["y"]; x = dict(v)
"""
IMPORTS = (
    "import itertools, math\nfrom collections import Counter\nfrom fractions import Fraction\n"
)
GIVEN = 'a=7, b=-2, h=2.5, t=(3, 1, 4, 1), w="HTH", s={1, 7}, q=[5, 1, 2], m={"x": 7, "y": 2}'


def compared(statements):
    """An expression's text and its value. The game returns it, though it is not a number."""
    program = program_of((IMPORTS + source(f"roll(d(1))\n{statements}\nreturn x", GIVEN), ()), None)
    [expr] = [node.payoff for node in nodes(stages(program)[0].tree) if isinstance(node, End)]
    names = {name: f"({expressions.constant(value)})" for name, value in program.defaults.items()}
    found = Machine(program, {}).evaluate(expr, {})
    operations = {(part.op, len(part.args)) for part in ir.walk(expr) if isinstance(part, ir.Op)}
    return expressions.CoqExpressions(str)(expr, names), expressions.constant(found), operations


def test_operations_agree_with_python(coq, tmp_path):
    lines = [f"x = {line.strip()}" for line in EXPRESSIONS.strip().split("\n")]
    cases = list(map(compared, [*lines, *map(str.strip, CHANGES.strip().split("\n"))]))
    tried = {expressions.FUNCTIONS.get(each) for *_, operations in cases for each in operations}
    assert set(expressions.FUNCTIONS.values()) - tried <= {"d", "uniform", "offered"}
    text = "From Coq Require Import String ZArith QArith. From Diceproof Require Import Values.\n"
    text += "Import Python. Open Scope Z_scope. Open Scope string_scope. Open Scope python_scope.\n"
    for written, expected, _ in cases:
        text += f"Goal @eq object ({written}) ({expected}). Proof. vm_compute. reflexivity. Qed.\n"
    succeeds(coq.compile(text, tmp_path))
