"""The moments and the generating function of a flow, with the values at which they are special."""

from __future__ import annotations

from dataclasses import replace

import sympy
from sympy import Expr

from symbolic.algebra.exponentials import power, rationalised
from symbolic.algebra.rational_functions import replaced
from symbolic.algebra.renewal import with_sums
from symbolic.algebra.summation import aligned
from symbolic.core.errors import Declined
from symbolic.engine.facts import Answer, Fact
from symbolic.engine.witnesses import Martingale
from symbolic.equations.flow import Edge, Flow
from symbolic.equations.ranks import Termination, termination
from symbolic.methods.moments import fact_of, quantities, told
from symbolic.methods.templates.elimination import Elimination
from symbolic.methods.templates.guessed import Guessing
from symbolic.methods.templates.moments import Moments, has_sums, shown
from symbolic.methods.templates.validity import vanishing

METHOD = "Each loop was solved for a template in its variables, and the solution was substituted."
GUESSED = (
    "A formula was fitted to each loop's values, and shown by substitution to be the solution."
)


def by_guessing(reading: Flow) -> Answer:
    if not all(symbol.is_integer for symbol in reading.setting.witness):
        raise Declined("a formula is only guessed in whole-numbered parameters")
    chances = (move.chance for _, move in reading.edges)
    if all(map(reading.setting.is_constant, chances)):
        raise Declined("no chance varies with the state, so the templates leave nothing to guess")
    return replace(solve(reading, Guessing), method=GUESSED)


def solve(reading: Flow, solver: type[Elimination] = Elimination) -> Answer:
    """The order 0 stands for the generating function. A later order may fail alone."""
    flow = reading.fork()
    ending, wanted = termination(flow), flow.setting.wanted
    facts, setting, general = list[Fact](), None, _Solution(flow.fork(), ending, solver)
    for order in (*range(1, wanted.moments + 1), *[0] * wanted.pgf):
        try:
            if order == 0:
                general = _Solution(_marked(flow, ending), ending, solver)
            if order <= general.moments.order + 1:
                facts += general.facts(order)
        except Declined:
            if not facts:
                raise
        setting = setting or general.flow.plain_setting()
    assert setting is not None, "some quantity is always wanted"
    return Answer.of(setting, METHOD, facts)


def _marked(flow: Flow, ending: Termination) -> Flow:
    """Each chance is multiplied by z to the reward."""
    flow = flow.fork()
    setting, z = flow.setting, flow.setting.mark
    setting.witness = {**setting.witness, z: sympy.S.Half}
    setting.assume(z, strict=True)
    for source, move in flow.edges:
        if not move.reward.is_integer:
            raise Declined("a payoff may not be whole")
        if ending.reason != "descent":
            setting.assume(1 - z)
            setting.assume(move.reward, within=flow.invariants[source] & move.region)
    edges = (
        Edge(at, replace(move, chance=move.chance * power(z, move.reward, setting.witness)))
        for at, move in flow.edges
    )
    return replace(flow, edges=tuple(edges))


class _Solution:
    """Where a denominator vanishes inside the conditions, the flow is solved again."""

    def __init__(self, flow: Flow, ending: Termination, solver: type[Elimination]) -> None:
        self.flow, self.ending, self.moments = flow, ending, Moments(flow, solver)
        self.special: dict[Expr, _Solution] = {}

    def facts(self, order: int) -> list[Fact]:
        setting = self.flow.setting
        self.moments.reach(order)
        for factor in vanishing(self.moments, self.ending):
            if not self.is_solved_where_zero(factor, order):
                self.special.pop(factor, None)
                setting.assume_sign(factor)
        cases = {f: s for f, s in self.special.items() if not setting.facts.is_nonzero(f)}
        witness = replace(self.witness(), exceptions=tuple(s.witness() for s in cases.values()))
        others = {sympy.Eq(factor, 0): each.values(order) for factor, each in cases.items()}
        where, working = self.flow.plain_setting().conditions, told(witness, order)
        checkable = None if has_sums(self.moments.table) else witness
        return [
            fact_of(name, value, where, checkable, working, {c: v[name] for c, v in others.items()})
            for name, value in self.values(order).items()
        ]

    def is_solved_where_zero(self, factor: Expr, order: int) -> bool:
        facts = self.flow.setting.facts
        if facts.shows(factor) or facts.shows(-factor) or not (point := _root_of(factor)):
            return False
        if factor not in self.special:
            solver = type(self.moments.solver)
            self.special[factor] = _Solution(self.flow.replace(point), self.ending, solver)
        there = self.special[factor]
        try:
            there.moments.reach(order)
            poles = vanishing(there.moments, self.ending)
        except Declined:
            return False
        return not poles and there.flow.setting.facts.includes(facts.replace(point))

    def values(self, order: int) -> dict[str, Expr]:
        facts, numbers = self.flow.setting.facts, self.flow.stand_ins
        found = {name: aligned(x) for name, x in quantities(self.moments.start, order).items()}
        plain = {name: replaced(shown(x, facts), numbers) for name, x in found.items()}
        plain = {name: rationalised(x) if _hides_a_fraction(x) else x for name, x in plain.items()}
        return {name: with_sums(x, self.flow.setting.unused) for name, x in plain.items()}

    def witness(self) -> Martingale:
        return Martingale(self.flow.fork(), self.moments.written(), self.ending)


def _hides_a_fraction(value: Expr) -> bool:
    exponents = {each.exp for each in value.atoms(sympy.Pow)}
    return sympy.S.Half in exponents and all(each.is_number for each in exponents)


def _root_of(factor: Expr) -> dict[Expr, Expr]:
    """Where the factor is zero, if it is linear in some real symbol."""
    for symbol in sorted(factor.free_symbols, key=str):
        if not symbol.is_integer and (slope := factor.diff(symbol)).is_number:
            return {symbol: sympy.expand(symbol - factor / slope)}
    return {}
