"""Identities and inequalities between a game's formulas, decided for every size at once."""

import ast
from collections.abc import Iterator
from fractions import Fraction
from functools import cache

import sympy
from sympy import Basic, Expr

from symbolic.algebra.conditions import follows, region_of
from symbolic.algebra.rational_functions import is_zero
from symbolic.algebra.summation import aligned
from symbolic.asymptotics import expansion
from symbolic.asymptotics.conditions import holds_from
from symbolic.asymptotics.inequalities import first_negative
from symbolic.core.errors import Declined, NoAnswer
from symbolic.engine.facts import Answer
from symbolic.engine.orders import name_of
from symbolic.methods.formulas import derive_formulas
from symbolic.verification.counterexamples import Failure, Search
from symbolic.verification.evidence import claimed
from symbolic.verification.formula import Reader

MOST_TRIED = 200
GAPS = {ast.GtE: (1, False), ast.Gt: (1, True), ast.LtE: (-1, False), ast.Lt: (-1, True)}
"""The sign of left − right, and whether it is strict."""


def failure_or_none(search: Search) -> Failure | None:
    """None if the claim is shown to hold at every size that it is about. It may be `Declined`.

    Sizes before the formulas hold are tried one by one, and must pass exactly.
    """
    claim, formulas = search.claim, _Formulas(search)
    if claim.has_limit or claim.point is not None or not claim.varies:
        raise Declined("it is no claim about moments at each size")
    size, reader = formulas.size, Reader(formulas.names, formulas.quantity, _no_limit)
    parts = [each for node in _conjuncts(claim.tree) for each in reader.comparisons(node)]
    sizes = [c.xreplace({sympy.Symbol(claim.symbol): size}) for c in claimed(search)]
    domain = [test for test in dict.fromkeys(reader.domain) if test is not sympy.true]
    if search.sizes.high is not None:
        if not all(follows(c, sizes) for c in (*formulas.needs, *domain)) or not all(
            _holds_between(*p, sizes) for p in parts
        ):
            raise Declined("the algebra does not decide it")
        return None
    low, start = holds_from(sizes, size), holds_from([*sizes, *formulas.needs], size)
    if start - low > MOST_TRIED:
        raise Declined("the formulas hold only from a large size")
    if not all(_always(test, size, start) for test in domain):
        raise Declined("the claim may have no value at some size")
    wrong = [at for part in parts if (at := _first_wrong(*part, size, start)) is not None]
    for each in map(Fraction, (*range(low, start), *sorted(wrong))):
        if each not in search.exact and (failure := search.test(each)):
            return failure
        if each in wrong or each not in search.exact:
            raise Declined("a size could not be tried exactly")
    return None


def _conjuncts(node: ast.expr) -> Iterator[ast.expr]:
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        yield from (each for value in node.values for each in _conjuncts(value))
    elif isinstance(node, ast.Compare):
        yield node
    else:
        raise Declined("it has alternatives")


def _are_equal(left: Expr, right: Expr) -> bool:
    gap = aligned(left - right)
    return is_zero(gap) or is_zero(
        sympy.expand_power_exp(
            sympy.expand_func(gap.replace(sympy.Pow, lambda b, x: b ** sympy.expand(x)))
        )
    )


def _first_wrong(
    relation: type, left: Expr, right: Expr, size: sympy.Symbol, low: int
) -> int | None:
    if relation is ast.NotEq:
        raise Declined("it has alternatives")
    if _are_equal(left, right):
        return low if relation in GAPS and GAPS[relation][1] else None
    for sign, strict in [GAPS[relation]] if relation in GAPS else [(1, False), (-1, False)]:
        if (at := first_negative(sign * (left - right), size, low, strict)) is not None:
            return at
    return None


def _always(test: Basic, size: sympy.Symbol, low: int) -> bool:
    if not isinstance(test, sympy.Rel) or test.free_symbols - {size}:
        return False
    gap, signs = test.lhs - test.rhs, (1, -1) if isinstance(test, sympy.Ne) else (1,)
    strict = not isinstance(test, sympy.GreaterThan)
    return any(first_negative(sign * gap, size, low, strict) is None for sign in signs)


def _holds_between(relation: type, left: Expr, right: Expr, sizes: list[Basic]) -> bool:
    if relation in GAPS:
        sign, strict = GAPS[relation]
        return region_of(sizes).shows(sign * (left - right), strict)
    return relation is ast.Eq and _are_equal(left, right)


def _no_limit(_: ast.expr) -> Expr:
    raise TypeError("the claim was seen to have no limit")


class _Formulas:
    """`needs` gathers the conditions of each formula that is used, at the size it is used at."""

    def __init__(self, search: Search) -> None:
        self.game, self.given = search.judge.game, search.given
        is_whole = search.sizes.high is None
        self.size = sympy.Symbol(search.claim.symbol, **{"integer" if is_whole else "real": True})
        numbers = search.judge.names.items()
        self.names = {name: sympy.Rational(int(x.p), int(x.q)) for name, x in numbers}
        self.names[search.claim.symbol] = self.size
        self.needs: list[Basic] = []
        self.found = cache(self._found)

    def _found(self, order: int) -> Answer | None:
        game = self.game
        if order <= 2:
            return game.forms.around(self.given)
        try:
            return derive_formulas(game.program, game.values, (game.symbol,), order)
        except NoAnswer:
            return None

    def quantity(self, name: str, args: list[Expr]) -> Expr:
        *point, at = args
        order = int(point[0]) if name == "moment" else 2
        if name == "moment" and order <= 2:
            spread = self.quantity("variance", [at]) if order == 2 else 0
            return self.quantity("mean", [at]) ** order + spread
        found = self.found(order) if name == "moment" or not point else None
        fact = found and found.facts.get(name_of(order) if name == "moment" else name)
        if not (found and fact) or fact.guessed or (self.size.is_integer and not at.is_integer):
            raise Declined(f"the {name} has no formula")
        own = {expansion.size_of(found.setting): at}
        self.needs += [c.xreplace(own) for c in (*fact.where, *(~c for c, _ in fact.exceptions))]
        return sympy.S(fact.value).xreplace(own)
