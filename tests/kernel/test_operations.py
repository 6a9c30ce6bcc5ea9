"""Every operation, on every kind of value, gives what Python gives or is refused.

Three executors are held against Python itself: the kernel's exact values, the kernel's terms and
the solvers' generated code. The exceptions are those that docs/reference/language.md lists.
"""

import copy
import itertools
from collections import Counter
from collections.abc import Iterator, MappingView
from dataclasses import dataclass, replace
from fractions import Fraction

import pytest

from symbolic import Game, solve
from symbolic.core import ir, rounds
from symbolic.core.errors import BadInput, NoAnswer
from symbolic.core.exact import Exact
from symbolic.core.interpreter import Place, unfold
from symbolic.core.operations import OPERATIONS
from symbolic.core.values import Row, Table
from symbolic.kernel.games.expressions import Span, Terms, lift
from symbolic.kernel.terms import Term
from symbolic.model.machine import Machine
from tests.kernel.games_support import source
from tests.kernel.meaning import meaning

HEAD = """
from collections import Counter
from fractions import Fraction
from itertools import accumulate, chain, combinations, combinations_with_replacement
from itertools import pairwise, permutations, product
from math import ceil, comb, factorial, floor, gcd, isqrt, lcm, perm, prod
"""
VALUES = [
    *(0, 1, 2, -3, True, False, Fraction(-5, 2), None, "", "a", "aba", "ab", "12"),
    *((), (2, 0, 2), ("a", "b"), ((1, 2), (1, 3)), (Fraction(1, 2), True), (None, "a")),
    *([], [2, 0, 2], [[1], [0]], range(0), range(3), range(4, 0, -2), set(), {0, 2}),
    *({}, {2: 1, 0: 5}, {"a": 2}, Counter([2, 2, 0]), Counter({0: 0, 2: -1})),
]
FEW = [0, 2, -1, Fraction(1, 2), None, "ab", (2, 0, 2), [2, 0, 1], range(3), {0, 2}, {2: 1}]

ONE = (
    "abs int str floor ceil round Fraction isqrt factorial min max sum prod len range sorted "
    "reversed enumerate tuple list set dict Counter pairwise accumulate permutations any all bool"
)
TWO = (
    "round Fraction gcd lcm comb perm divmod min max sum range enumerate zip chain product "
    "permutations combinations combinations_with_replacement"
)
ASKING = (
    "count index union intersection difference issubset issuperset isdisjoint get most_common "
    "join startswith endswith"
)
OPERATORS = "+ - * / // % ** | & ^ << >> < <= > >= == != in and or"
EXPRESSIONS = [
    *(f"a {operator} b" for operator in OPERATORS.split()),
    *(f"{function}(a)" for function in ONE.split()),
    *(f"{function}(a, b)" for function in TWO.split()),
    *(f"a.{method}(b)" for method in ASKING.split()),
    *(f"a.{method}()" for method in ("copy", "keys", "values", "items", "most_common")),
    *("-a", "+a", "~a", "not a", "a[b]", "a[b:c]", "a[::b]", "(a, b)", "[a, b]", "{a, b}"),
    *("{a: b}", "a.get(b, c)", "range(a, b, c)", "b if a else c", "sorted(a, reverse=True)"),
    *("[y for y in a if y]", "[z for y in a for z in y]", "product(a, repeat=b)", "[*a, b]"),
    *(f"{pick}(a, key=lambda y: -y)" for pick in ("min", "max", "sorted")),
    *("max(a, default=b)", "a in {b, c}"),
]
CHANGES = [
    *(f"a.{method}(b)" for method in ("append", "extend", "remove", "add", "discard", "update")),
    *(f"a.{method}()" for method in ("reverse", "sort", "clear", "pop")),
    *("a.insert(b, c)", "a.pop(b)", "a[b] = c", "del a[b]", "a += b", "a -= b", "a *= b"),
]
BODIES = [
    *(f"x = {expression}" for expression in EXPRESSIONS),
    *CHANGES,
    *("y, z = a; x = (y, z)", "y, *x = a"),
]
RANDOM = {"d", "uniform", "option", "population"}
"""Python has no value for these. The tests of dice and of policies have them."""
REFUSED = object()


def result_of(body):
    return "a" if body in CHANGES else "x"


def compiled(body):
    lines = ["def trial(a=0, b=0, c=0):", body, "flip(0.5)", f"return len([{result_of(body)}])"]
    head = f"{HEAD}from symbolic import flip, game\n@game\n"
    return Game.from_source(head + "\n    ".join(lines)).compile()


def held(value):
    """A value of Python's as a game holds it. Floats and lazy results are as the manual says."""
    match value:
        case float():
            return Fraction(value).limit_denominator(10**6)
        case dict():
            pairs = tuple((held(key), held(item)) for key, item in value.items())
            return Table(pairs, isinstance(value, Counter))
        case set() | frozenset():
            return frozenset(map(held, value))
        case list() | Iterator() | MappingView():
            return Row(map(held, value))
        case tuple():
            return tuple(map(held, value))
    return value


def by_python(code, library, values, result):
    """A game has one kind of set, so a set that is not changed is frozen."""
    scope = {**library, **{name: copy.deepcopy(value) for name, value in values.items()}}
    scope |= {n: frozenset(v) for n, v in values.items() if type(v) is set and n != result}
    try:
        exec(code, scope)
        return held(scope[result])
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        return REFUSED


def by_interpreter(program, values):
    leaf = unfold(Place(0, values), Exact(program))
    return REFUSED if isinstance(leaf, rounds.Stuck) else leaf.values[-1]


def by_generated_code(program, values):
    try:
        return Machine(program, values).start[1][-1]
    except BadInput:
        return REFUSED


@dataclass(frozen=True)
class Forking(Terms):
    def knowing(self, test, answer):
        return replace(self, answers=(*self.answers, answer))

    def arrive(self, place):
        return Terms.arrive(replace(self, answers=()), place)


def by_terms(program, values):
    scope = {name: lift(value) for name, value in values.items()}
    try:
        tree = unfold(Place(0, scope, ()), Forking(program))
    except NoAnswer:
        return REFUSED
    while isinstance(tree, rounds.Test):
        tree = tree.then if meaning(tree.test, {}) else tree.otherwise
    return REFUSED if isinstance(tree, rounds.Stuck) else ground(tree.values[-1])


def ground(value):
    """Terms make no difference between a list and a tuple, and refuse whatever would show one."""
    if isinstance(value, Span):
        return range(int(ground(value.start)), int(ground(value.stop)), value.step)
    if isinstance(value, tuple):
        return tuple(map(ground, value))
    return meaning(value, {}) if isinstance(value, Term) else value


def cases(body):
    names = [name for name in "abc" if name in compile(body, "", "exec").co_names]
    for chosen in itertools.product(FEW if len(names) == 3 else VALUES, repeat=len(names)):
        yield dict(zip(names, chosen, strict=True))


def is_excepted(body, values):
    """Where Python fails and a game goes on, as docs/reference/language.md says."""
    a, b = values["a"], values.get("b")
    if body == "x = a + b":
        return (type(a), type(b)) == (list, tuple)
    if body.startswith("a.pop"):
        return type(a) is Counter
    return body == "x = max(a, default=b)" and a in (0, None)


@pytest.mark.parametrize("body", BODIES)
def test_an_operation_agrees_with_python_or_is_refused(body):
    program, code, library = compiled(body), compile(body, "", "exec"), {}
    exec(HEAD, library)
    wrong, answered = [], 0
    for values in cases(body):
        given = {name: held(value) for name, value in values.items()}
        ours, python = (
            by_interpreter(program, given),
            by_python(code, library, values, result_of(body)),
        )
        if ours is not REFUSED and ours != python and not is_excepted(body, values):
            wrong.append(("Python", values, python, ours))
        if (generated := by_generated_code(program, given)) != ours:
            wrong.append(("generated code", values, generated, ours))
        if (as_terms := by_terms(program, given)) not in (REFUSED, ground(ours)):
            wrong.append(("terms", values, as_terms, ours))
        answered += ours is not REFUSED
    assert wrong == []
    assert answered


def test_no_operation_is_left_out():
    code = [here for body in BODIES for here in compiled(body).code]
    parts = [part for here in code for expr in ir.operands(here) for part in ir.walk(expr)]
    assert OPERATIONS.keys() - {part.op for part in parts if isinstance(part, ir.Op)} == RANDOM


@pytest.mark.parametrize("first", ["True if flip(0.5) else 1", "1 if flip(0.5) else True"])
def test_true_is_not_proved_to_have_the_text_of_1(first):
    try:
        solution = solve(source(f"x = {first}\ny = roll(d(2))\nflip(0.5)\nreturn len(str(x)) + y"))
        assert "cannot be made into text" in solution.unproved
    except BadInput as error:
        assert "cannot be made into text" in error.cause
    harmless = solve(source(f"x = {first}\ny = roll(d(2))\nreturn len(str(y)) + x"))
    assert (harmless.value, str(harmless["value"].status)) == (2, "proved")
