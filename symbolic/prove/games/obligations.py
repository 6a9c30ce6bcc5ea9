"""The obligations of a rule that takes a formula for each round, from a witness's table.

Each is proved at one location after another. Where a rule needs a large constant, the proof
supposes that a cap exceeds whatever it meets, and the cap is chosen at the end.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from symbolic.algebra.rational_functions import replaced
from symbolic.algebra.renewal import Visits
from symbolic.core.errors import Declined
from symbolic.engine.translate import from_sympy
from symbolic.engine.witnesses import Martingale
from symbolic.equations.ranks import Rank
from symbolic.equations.system import START
from symbolic.kernel import algebra, games, rules
from symbolic.kernel.terms import (
    Term,
    add,
    all_of,
    any_of,
    equal,
    implies,
    real,
    subterms,
)
from symbolic.prove.arithmetic.arith import arith, attempt, linear
from symbolic.prove.arithmetic.definitions import atoms, is_total
from symbolic.prove.arithmetic.power_identities import identity
from symbolic.prove.arithmetic.power_lemmas import power_at_most
from symbolic.prove.games.cases import stages
from symbolic.prove.games.growth import CAP, TWO, Growth, capped
from symbolic.prove.games.locations import Location, Tactic, by_cases, supposing
from symbolic.prove.games.rounds import holds, settle
from symbolic.prove.logic.schemas import Schema
from symbolic.prove.logic.steps import Proof, discharged, guards, instance
from symbolic.prove.sums.partial_sums import with_partial_sums
from symbolic.prove.sums.renewal_formulas import as_totals
from symbolic.prove.sums.renewal_sums import by_renewal

Group = Callable[[int, Term], Proof]
"""Proves one kind of obligation, for the round at a point."""
MOST_LOCATIONS = 60
MOST_EXPONENT = 64
_X = real("x")
_SIZE = Schema((_X,), all_of(abs(_X) >= 0, abs(_X) >= _X, abs(_X) >= -_X))


class Game:
    """What the facts about one game share."""

    def __init__(self, game: Term) -> None:
        self.term, self.play = game, games.Play.of(game)
        self.rounds = stages(self.play, "state#")
        self.proved: dict[Term, list[Proof]] = {}
        self.growths: dict[object, Growth] = {}

    def growth(self, known: Mapping[int, tuple[Term, ...]]) -> Growth:
        if (key := tuple(known.values())) not in self.growths:
            self.growths[key] = Growth(self.play, self.rounds, known)
        return self.growths[key]


class Obligations:
    def __init__(self, game: Game, witness: Martingale, given: Sequence[Term]) -> None:
        if len(witness.table) > MOST_LOCATIONS:
            raise Declined(f"the game has more than {MOST_LOCATIONS} states")
        self.game, self.witness, self.given = game, witness, given
        self.fixed = [equal(from_sympy(x), from_sympy(s)) for s, x in witness.flow.fixed.items()]
        self.locations = {
            point: [
                Location(at, stage.variables, witness.flow, witness.table)
                for at, pieces in witness.table.items()
                if at.point == point and pieces
            ]
            for point, stage in game.rounds.items()
        }

    def formulas(self, formula: Callable[[Location], Term]) -> dict[int, Term]:
        return {
            point: by_cases([all_of(*at.equations) for at in here], list(map(formula, here)))
            for point, here in self.locations.items()
        }

    def moments(self, order: int) -> dict[int, Term]:
        return self.formulas(lambda at: at.formula(order))

    def rank(self, rank: Rank) -> dict[int, Term]:
        return self.formulas(lambda at: at.term(rank.get(at.at, 0)))

    def claims(self, coefficients: Sequence[Mapping[int, Term]]) -> tuple[games.Ranked, ...]:
        ranks = list(map(self.rank, self.witness.ending.ranks))
        return tuple(
            games.Ranked(
                point,
                self.game.rounds[point].variables,
                any_of(*(all_of(*at.conditions) for at in here)),
                tuple(each[point] for each in coefficients),
                tuple(rank[point] for rank in ranks),
            )
            for point, here in self.locations.items()
        )

    def restated(self, proof: Proof, formula: Term) -> Proof:
        """An equation, with the formula for its right side, which is the table's at the start."""
        (left, value), (start,) = proof.conclusion.args, self.locations[START.point]
        plain = self.in_totals(formula, start)
        goal = implies(*start.conditions, equal(value, plain.conclusion.args[1]))
        same = self.suppose(goal, start.tactic(self.solves))
        return linear(equal(left, formula), proof, self.under(start, same), plain)

    def in_totals(self, formula: Term, start: Location) -> Proof:
        """The formula with each renewal sum as the table has it."""
        flow, known = self.witness.flow, list(map(rules.assume, self.given))
        amounts = (x for piece in start.pieces for x in piece.amounts.values())
        counts = {replaced(c, flow.stand_ins) for x in amounts for c in x.atoms(Visits)}
        return as_totals(formula, counts, known)

    def under(self, location: Location, proof: Proof) -> Proof:
        met = [self.suppose(each, by_arithmetic) for each in location.conditions]
        return rules.modus_ponens(proof, *met) if met else proof

    def concluded(self, law: Proof, *batches: Sequence[Group]) -> Proof:
        """The obligations come batch by batch, round by round. The last are those at the start."""
        obligations, met = iter(guards(law.conclusion)[0]), []
        for group, point in ((g, p) for batch in batches for p in self.locations for g in batch):
            earlier = self.game.proved.setdefault(goal := next(obligations), [])
            if (proof := next(filter(self.may_use, earlier), None)) is None:
                earlier.append(proof := group(point, goal))
            met.append(proof)
        for goal in obligations:
            large = CAP in goal.free
            met.append(
                rules.tautology(goal, capped(TWO)) if large else self.suppose(goal, by_arithmetic)
            )
        return with_cap_chosen(rules.modus_ponens(law, *met))

    def may_use(self, proof: Proof) -> bool:
        return all(each in self.given or CAP in each.free for each in proof.hypotheses)

    def each(self, group: Group) -> Group:
        """For all values of a round's variables."""

        def opened(point: int, goal: Term) -> Proof:
            whole = group
            for name in reversed(self.game.rounds[point].variables):
                whole = for_all(name, whole)
            return whole(point, goal)

        return opened

    def everywhere(
        self, tactic: Tactic, sizes: Callable[[Location], Iterable[Term]] = lambda _: ()
    ) -> Group:
        """`sizes` are the constants that the cap must exceed, for the tactic to succeed."""

        def at(location: Location, goal: Term) -> Proof:
            caps = [size <= CAP for size in dict.fromkeys(sizes(location))]
            return self.suppose(implies(*location.conditions, goal), location.tactic(tactic), caps)

        def in_one_of(point: int, goal: Term) -> Proof:
            """With each location's conditions as one, no search goes through their combinations."""
            claim = goal.args[1]
            cases = (
                rules.tautology(implies(all_of(*each.conditions), claim), at(each, claim))
                for each in self.locations[point]
            )
            return rules.tautology(goal, *cases)

        return self.each(in_one_of)

    def suppose(self, goal: Term, tactic: Tactic, caps: Sequence[Term] = ()) -> Proof:
        """The goal, with the witness's particular values put for the parameters."""
        proof = supposing(goal, [*self.given, *caps], self.fixed, tactic)
        known = list(map(rules.assume, self.given))
        values = [arith(equation, *known) for equation in self.fixed]
        return rules.modus_ponens(proof, *values) if values else proof

    def solves(self, goal: Term, facts: Sequence[Proof]) -> Proof:
        """The sums over faces are closed. Those in the table stay, and are only stepped along."""
        faces = {part.args[0] for part in subterms(goal) if part.op == "sum"}
        return with_partial_sums(goal, faces & self.summands, facts, balances)

    @cached_property
    def summands(self) -> set[Term]:
        here = [at for locations in self.locations.values() for at in locations]
        formulas = (at.term(x) for at in here for p in at.pieces for x in p.amounts.values())
        return {
            part.args[0]
            for part in subterms(*formulas, enter=lambda x: not is_total(x))
            if part.op == "sum" and not is_total(part)
        }


def for_all(name: Term, group: Group) -> Group:
    return lambda point, goal: rules.generalise(name, group(point, goal.args[0](name)))


def by_arithmetic(goal: Term, facts: Sequence[Proof]) -> Proof:
    return holds(goal, *facts)


def _falling_powers(goal: Term, facts: Sequence[Proof]) -> Iterator[Proof]:
    """A power of a proper fraction in a test is at most what it is at its least exponent."""
    tests = (part.args[0] for part in subterms(goal) if part.op == "if")
    for power in (part for part in subterms(*tests) if part.op == "^" and not part.loose):
        base, exponent = power.args
        if exponent.free and 0 < (algebra.constant(base) or 0) < 1:
            span = range(-MOST_EXPONENT, MOST_EXPONENT)
            count = bisect(span, 0, key=lambda k: not attempt(exponent >= k, *facts, unfold=False))
            if count:
                yield power_at_most(base, exponent, span[count - 1], *facts)


def balances(goal: Term, facts: Sequence[Proof], settling: Callable[..., Proof] = settle) -> Proof:
    facts = [*facts, *_falling_powers(goal, facts)]
    sides = [settling(side, *facts) for side in goal.args]
    plain = equal(*(side.conclusion.args[1] for side in sides))
    renews = any(map(is_total, subterms(plain)))
    return linear(goal, _renews(plain, facts) if renews else identity(plain, *facts), *sides)


def _renews(goal: Term, facts: Sequence[Proof]) -> Proof:
    """The division must see every total, so none may stay under a test."""
    choices = (x for x in atoms(goal) if x.op == "if" and any(map(is_total, subterms(x))))
    if (choice := next(choices, None)) is None:
        return by_renewal(goal, facts)
    cases = (choice.args[0], ~choice.args[0])
    proofs = (rules.discharge(x, balances(goal, [*facts, rules.assume(x)])) for x in cases)
    return rules.tautology(goal, *proofs)


def size_bounds(number: Term) -> list[Proof]:
    """Its size is at least 0, the number and its negative."""
    every = _SIZE.at(number)
    return [rules.tautology(part, every) for part in every.conclusion.args]


def with_cap_chosen(proof: Proof) -> Proof:
    bounds = [each.args[0] for each in proof.hypotheses if CAP in each.free]
    general = discharged(proof, [bound <= CAP for bound in bounds])
    cap = add(*map(abs, bounds))
    sizes = [each for bound in bounds for each in size_bounds(bound)]
    met = [linear(bound <= cap, *sizes) for bound in bounds]
    return rules.modus_ponens(instance(general, {CAP: cap}), *met) if met else proof
