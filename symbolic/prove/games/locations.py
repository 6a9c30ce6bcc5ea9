"""The locations of a witness as the kernel sees them, and proofs that go through them cell by cell.

In a cell every round follows one rule and every formula has one case, but for what the faces
decide. A cell that is only a few lines thick is taken line by line.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import sympy
from sympy import Expr

from symbolic.algebra.polyhedra import Inequality, Region
from symbolic.algebra.renewal import Visits
from symbolic.core.errors import Declined
from symbolic.engine.translate import from_sympy
from symbolic.equations.flow import Flow, variables_of
from symbolic.equations.piecewise import Piece, slices, sum_out
from symbolic.equations.ranks import instances
from symbolic.equations.transitions import State
from symbolic.kernel import rules
from symbolic.kernel.terms import (
    INTEGER,
    Term,
    all_of,
    any_of,
    equal,
    fits,
    fun,
    if_else,
    implies,
    substitute,
    term,
)
from symbolic.prove.arithmetic.arith import arith
from symbolic.prove.logic.steps import Proof, discharged, guards
from symbolic.prove.sums.renewal_sums import with_totals

Tactic = Callable[[Term, Sequence[Proof]], Proof]
Table = Mapping[State, Sequence[Piece]]


def supposing(
    goal: Term, known: Sequence[Term], conditions: Sequence[Term], tactic: Tactic
) -> Proof:
    """`conditions → goal`, from what is known. An equation that gives a variable is substituted."""
    if not conditions:
        return tactic(goal, list(map(rules.assume, known)))
    first, *others = conditions
    if first.op != "=" or (name := first.args[1]).op != "variable":
        return rules.discharge(first, supposing(goal, [*known, first], others, tactic))

    def put(parts: Sequence[Term]) -> list[Term]:
        return [substitute(part, {name: first.args[0]}) for part in parts]

    changed = [each for each in known if name in each.free]
    inner = discharged(supposing(put([goal])[0], put(known), put(others), tactic), put(changed))
    proof = rules.rewrite(rules.assume(first), fun(name, implies(*changed, *others, goal)), inner)
    if changed:
        proof = rules.modus_ponens(proof, *map(rules.assume, changed))
    return rules.discharge(first, proof)


@dataclass(frozen=True)
class Cases:
    """One of the conditions holds. Under each there are further cases, or None at a cell."""

    branches: tuple[tuple[Term, Cases | None], ...]

    def tactic(self, in_a_cell: Tactic) -> Tactic:
        def prove(goal: Term, facts: Sequence[Proof]) -> Proof:
            known, conditions = [each.conclusion for each in facts], [c for c, _ in self.branches]
            cover = arith(any_of(*conditions), *facts, unfold=False)
            proofs = (
                supposing(goal, known, [condition], more.tactic(in_a_cell) if more else in_a_cell)
                for condition, more in self.branches
            )
            return rules.tautology(goal, cover, *proofs)

        return prove


class Location:
    """Its own symbols are named by the round's variables. Each other variable has an equation."""

    def __init__(self, at: State, variables: Sequence[Term], flow: Flow, table: Table) -> None:
        self.at, self.flow, self.pieces = at, flow, table[at]
        self.names = {s.name: from_sympy(number) for s, number in flow.stand_ins.items()}
        pairs, own = list(zip(at.values, variables, strict=True)), variables_of(at)
        self.names |= {value.name: name for value, name in reversed(pairs) if value in own}
        values = [(self.term(value), name) for value, name in pairs]
        if not all(fits(value.sort, name.sort) for value, name in values) or any(
            bool(s.is_integer) != (self.names[s.name].sort is INTEGER) for s in own
        ):
            raise Declined("a variable of the loop is not plainly whole")
        self.values = {name: value for value, name in values}
        self.equations = [equal(value, name) for value, name in values if value is not name]
        self.conditions = [*self.equations, *self.guards(flow.invariants[at])]
        self.cases = self._cases(flow.known(at), list(dict.fromkeys(self._knives(table))))

    def term(self, value: object) -> Term:
        if isinstance(value, int | Fraction):
            return term(Fraction(value))
        if not isinstance(value, sympy.Basic):
            raise Declined("the game rules take loops whose variables are all numbers")
        return with_totals(value, self.names)

    def guards(self, region: Region) -> list[Term]:
        return [self.term(guard.relation()) for guard in region.guards]

    def formula(self, order: int) -> Term:
        tests = [all_of(*map(self.term, _relations(piece.region))) for piece in self.pieces]
        return by_cases(tests, [self.term(piece[order]) for piece in self.pieces])

    def tactic(self, in_a_cell: Tactic) -> Tactic:
        """For goals of the form `conditions → claim`."""
        whole = self.cases.tactic(in_a_cell) if self.cases else in_a_cell

        def prove(goal: Term, facts: Sequence[Proof]) -> Proof:
            (supposed, claim), count = guards(goal), len(self.conditions)
            known = [each.conclusion for each in facts]
            return supposing(implies(*supposed[count:], claim), known, supposed[:count], whole)

        return prove

    def _knives(self, table: Table) -> Iterator[Inequality]:
        """Renewal sums are summed over all the faces at once, which needs no cell for each."""
        yield from (guard for piece in self.pieces for guard in piece.region.guards)
        known = self.flow.known(self.at)
        renews = any(piece.has(Visits) for piece in self.pieces)
        for move in () if renews else self.flow.out_of(self.at):
            yield from (guard for each in instances(move) for guard in each.region.guards)
            for piece in table[move.target] if move.target else [Piece(Region(), {})]:
                there = known & move.region & piece.region.replace(move.update)
                for part in sum_out(Piece(there, {0: sympy.S.One}), move.faces):
                    yield from part.region.guards

    def _cases(self, region: Region, knives: Sequence[Inequality]) -> Cases | None:
        if region.empty:
            return Cases(())
        for knife in knives:
            if not (region.implies(knife) or region.implies(knife.negated)):
                sides = (knife, knife.negated)
                return self._split([(g.relation(), region.where(g), knives) for g in sides])
        symbols: set[Expr] = {*variables_of(self.at), *self.flow.setting.witness}
        if (thin := slices(region, symbols)) is None or thin[0] in self.flow.stand_ins:
            return None
        lines = []
        for value in thin[1]:
            put = {thin[0]: value}
            line = sympy.Eq(value, thin[0], evaluate=False)
            lines.append((line, region.replace(put), [knife.replace(put) for knife in knives]))
        return self._split(lines)

    def _split(self, parts: Sequence[tuple[sympy.Basic, Region, Sequence[Inequality]]]) -> Cases:
        return Cases(tuple((self.term(test), self._cases(*rest)) for test, *rest in parts))  # type: ignore[arg-type]


def _relations(region: Region) -> Iterator[sympy.Basic]:
    """Two opposite guards are one equation."""
    for place, guard in enumerate(region.guards):
        opposite = Inequality.of(-guard.expr)
        if opposite not in region.guards:
            yield guard.relation()
        elif opposite not in region.guards[:place]:
            yield sympy.Eq(*guard.relation().args, evaluate=False)


def by_cases(tests: Sequence[Term], values: Sequence[Term]) -> Term:
    """The value whose test holds, given that one does."""
    found = values[-1] if values else term(0)
    for test, value in zip(tests[-2::-1], values[-2::-1], strict=True):
        found = found if value is found else if_else(test, value, found)
    return found
