"""A payoff that is a function of a record: a variable that only rises, or only falls.

The record ends at or below a level just when no round takes it past that level. The chance of that
solves equations in which the record has no part, and the moments are sums over the levels.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

import sympy
from sympy import Expr, Symbol

from symbolic.algebra.exponentials import written
from symbolic.algebra.polyhedra import Region
from symbolic.algebra.rational_functions import replaced, tidy
from symbolic.algebra.renewal import Visits, with_sums
from symbolic.core.errors import Declined
from symbolic.engine.facts import Answer, Fact
from symbolic.engine.witnesses import Martingale, Record
from symbolic.engine.working import chain
from symbolic.equations.flow import Edge, Flow, variables_of
from symbolic.equations.piecewise import Piece
from symbolic.equations.ranks import ceilings_of, termination
from symbolic.equations.system import START
from symbolic.methods.moments import fact_of, quantities, subject
from symbolic.methods.templates.moments import Moments, has_sums
from symbolic.methods.templates.validity import vanishing

METHOD = "The payoff is a record. The chance that it stays within each level was found, and summed."


def solve(reading: Flow) -> Answer:
    paid = {move.reward for _, move in reading.edges if not move.target}
    names = [
        x for at in reading.invariants for x in variables_of(at) if any(p.has(x) for p in paid)
    ]
    if (
        len(paid) != 1
        or len(set(names)) != 1
        or any(m.target and m.reward for _, m in reading.edges)
    ):
        raise Declined("the payoff is not a function of one variable at the end")
    record = _Record(reading.fork(), names[0])
    return Answer.of(record.setting, METHOD, record.facts(paid.pop()))


class _Record:
    """`sign` times the variable rises, from `low` to at most `high`."""

    def __init__(self, flow: Flow, name: Symbol) -> None:
        self.name, self.level = name, Symbol(flow.setting.unused("t", "j"), integer=True)
        inner = [edge for edge in flow.edges if edge.source != START]
        firsts = {move.update.get(name) for at, move in flow.edges if at == START}
        signs = [
            sign
            for sign in (1, -1)
            if all(
                (flow.known(e.source) & e.move.region).shows(sign * e.change(name)) for e in inner
            )
        ]
        first = firsts.pop()
        if (
            firsts
            or first is None
            or not (signs and name.is_integer and flow.setting.is_constant(first))
        ):
            raise Declined("the payoff is not a record that starts at one whole number")
        self.sign, self.low = signs[0], signs[0] * first
        self.high = self._highest(flow)
        self.ending = termination(flow)
        self.within, self.by_levels = self._chance_within(flow)
        self.flow, self.setting = flow, flow.plain_setting()

    def _highest(self, flow: Flow) -> Expr:
        """The first value, or else what some move can raise it to."""
        raising = (e for e in flow.edges if e.source != START and e.change(self.name) != 0)
        bounds = [
            ceilings_of(self.sign * move.update[self.name], flow.known(at) & move.region, flow)
            for at, move in raising
        ]
        facts = flow.setting.facts
        for top in (bound for each in bounds for bound in each):
            if all(any(facts.shows(top - bound) for bound in each) for each in bounds):
                flow.setting.assume(top - self.low)
                return top
        raise Declined("the record has no bound")

    def _chance_within(self, flow: Flow) -> tuple[Expr, Martingale]:
        """For every level from `low` to below `high`, so nothing may be assumed of the level."""
        killed, level, value = flow.fork(), self.level, self.sign * self.name
        setting = killed.setting
        setting.witness = {**setting.witness, level: setting.at_witness(self.high - 1)}
        before = setting.facts = setting.facts.at_least(level, self.low).at_least(
            self.high - 1, level
        )
        edges = []
        for at, move in flow.edges:
            kept = sympy.expand(level - value.xreplace(move.update)) if move.target else 0
            region = move.region.at_least(sympy.S(kept), sympy.S.Zero)
            edges.append(
                Edge(at, replace(move, region=region, reward=sympy.S(int(not move.target))))
            )
        invariants = {
            at: region if at == START else region.at_least(level, value)
            for at, region in flow.invariants.items()
        }
        moments = Moments(replace(killed, edges=tuple(edges), invariants=invariants))
        moments.reach(1)
        if vanishing(moments, self.ending) or self.ending.reason == "drift":
            raise Declined("the chance of a level has special cases")
        added = [guard for guard in setting.facts.guards if not before.implies(guard)]
        if any(guard.expr.has(level) for guard in added):
            raise Declined("the chance of a level has special cases")
        flow.setting.facts = flow.setting.facts.where(*added)
        chance = replaced(written(moments.start[1], setting.facts), flow.stand_ins)
        within = with_sums(chance, setting.unused)
        below, table = Region().at_least(level, value), moments.written()
        for at in table.keys() - {START}:
            pieces = [Piece(piece.region & below, piece.amounts) for piece in table[at]]
            table[at] = [*pieces, Piece(Region().at_least(value, level + 1), {})]
        return within, Martingale(self._bounded(killed), table, self.ending)

    def _bounded(self, flow: Flow) -> Flow:
        value = self.sign * self.name
        bounds = Region().at_least(value, self.low).at_least(self.high, value)
        invariants = {at: x if at == START else x & bounds for at, x in flow.invariants.items()}
        return replace(flow, invariants=invariants)

    def _witness(self, paid: Expr, sums: Mapping[int, Expr]) -> Record | None:
        if has_sums(self.by_levels.table, Visits):
            return None
        table = {at: [Piece(Region(), {})] for at in self.by_levels.table}
        ranked, ends = (
            Martingale(self._bounded(self.flow), table, self.ending),
            (self.low, self.high),
        )
        return Record(
            ranked,
            self.by_levels,
            self.sign * self.name,
            self.level,
            ends,
            paid,
            sums,
            self.sign < 0,
        )

    def facts(self, paid: Expr) -> Iterator[Fact]:
        level, setting, moments = self.level, self.setting, dict[int, Expr]()
        side = "above" if self.sign == 1 else "down to"
        turned = {level: level if self.sign == 1 else -1 - level}
        within = self.within.xreplace(turned)
        paid, sums = paid.xreplace({self.name: self.sign * level}), dict[int, Expr]()
        low, high = (replaced(end, self.flow.stand_ins) for end in (self.low, self.high))
        witness = self._witness(paid, sums)
        for order in range(1, setting.wanted.moments + 1):
            power = replaced(paid, self.flow.stand_ins) ** order
            rise = tidy(power.xreplace({level: level + 1}) - power)
            ends = (low, high - 1) if self.sign == 1 else (-high, -1 - low)
            sums[order] = sympy.Sum(
                tidy(self.sign * rise.xreplace(turned)) * within, (level, *ends)
            )
            moments[order] = power.xreplace({level: high}) - self.sign * sums[order]
            lead = (
                f"No round takes the record {side} {level} with chance {within}."
                " Summing by parts over the levels gives"
            )
            for name, value in quantities(moments, order).items():
                working = chain(lead, subject(name, setting), (value, "by the levels"))
                yield fact_of(name, value, setting.conditions, witness, [working])
