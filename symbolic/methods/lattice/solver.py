"""The moments of a race between two counters, as sums along the lines where something is earned.

In one whole-numbered symbol, a closed form is then guessed from the sums' values. It takes their
place if the recurrence that they obey shows it to be right at every size.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

import sympy
from sympy import Expr

from symbolic.algebra.gamma_terms import aligned, from_binomials, with_factorials
from symbolic.algebra.polyhedra import Region
from symbolic.algebra.rational_functions import tidy
from symbolic.algebra.telescoping import always_zero_if_once
from symbolic.core.errors import Declined
from symbolic.core.ir import Value
from symbolic.engine.facts import Answer, Fact
from symbolic.engine.working import MEAN, Chain, chain
from symbolic.equations.lattice import Lattice, Step
from symbolic.equations.piecewise import Piece, cells, settle
from symbolic.equations.system import user_name
from symbolic.equations.transitions import tabulate
from symbolic.methods.guess import formula_for
from symbolic.methods.lattice.paths import FIRST, SECOND, Paths
from symbolic.methods.moments import fact_of, quantities
from symbolic.methods.reference import evaluate
from symbolic.methods.strategies import policy_fact

METHOD = "Two counters race. The paths to each state were counted, and summed along the edges."
SIZES = 24
_TALLY = sympy.Dummy("tally")


def solve(lattice: Lattice) -> Answer:
    race, moments, facts = _Race(lattice), dict[int, Expr](), list[Fact]()
    for order in range(1, race.setting.wanted.moments + 1 if lattice.choice is None else 2):
        before = race.setting.facts
        try:
            moments[order], working = race.moment(order)
        except Declined:
            if not facts:
                raise
            race.setting.facts = before
            break
        for name, value in quantities(moments, order).items():
            facts.append(fact_of(name, value, race.setting.conditions, None, working))
    return Answer.of(race.setting, METHOD, [*facts, *race.policy(facts[0])])


class _Race:
    def __init__(self, lattice: Lattice) -> None:
        self.lattice, self.setting = lattice, lattice.setting.fork()
        self.start: Mapping[Expr, Expr] = dict(lattice.entry.update.items())
        self.sense = 1 if self.setting.program.goal == "max" else -1
        if not self.holds(lattice.playing, self.start):
            raise Declined("no round is played")
        self.is_inside = self.holds(lattice.inside, self.start)
        firsts = {None: sympy.S.One} if self.is_inside else dict(self.first_steps())
        if not firsts:
            raise Declined("the game ends in its first round")
        self.origins = [
            (step, chance, Paths(lattice, self.setting, self.after(step)))
            for step, chance in firsts.items()
        ]

    def holds(self, region: Region, state: Mapping[Expr, Expr]) -> bool:
        """At the sample, and then it is assumed either way."""
        there = region.replace(state)
        if not there.holds(self.setting.witness):
            self.setting.exclude(there)
            return False
        self.setting.facts &= there
        return True

    def after(self, step: Step | None) -> Mapping[Expr, Expr]:
        moved = self.lattice.moved(step) if step else {}
        return {name: moved.get(name, name).xreplace(self.start) for name in self.start}

    def first_steps(self) -> Iterator[tuple[Step | None, Expr]]:
        """Play may start where it can never come again, such as on a diagonal that ends it."""
        moves = next(iter(self.lattice.onward.values()))
        law = tabulate(moves, lambda move: {self.lattice.step_of(move): sympy.S.One})
        first = settle((piece.replace(self.start) for piece in law), self.setting)
        for step in self.lattice.steps:
            if first[step] != 0 and self.holds(self.lattice.inside, self.after(step)):
                yield step, first[step]

    def rewards(self) -> dict[Step, Expr] | None:
        """What each step earns, if that is fixed and staying earns nothing."""
        found: dict[Step, Expr] = {}
        for move in (move for moves in self.lattice.onward.values() for move in moves):
            step, paid = self.lattice.step_of(move), sympy.S(move.reward)
            fixed = self.setting.is_constant(paid) and found.setdefault(step, paid) == paid
            if not fixed or (paid != 0 and not any(step)):
                return None
        return found

    def by_option(self) -> list[Piece]:
        """What a round earns on average, with what the end pays if that follows."""
        lattice, pieces = self.lattice, list[Piece]()
        for option, onward in lattice.onward.items():
            earned = tabulate([*onward, *lattice.closing[option]], lambda move: {0: move.reward})
            pieces += [Piece(piece.region, {option: piece[0]}) for piece in earned]
        return cells(pieces, self.setting.facts & lattice.playing)

    @cached_property
    def best(self) -> list[tuple[Value, Piece]]:
        return list(self.by_best_option())

    def by_best_option(self) -> Iterator[tuple[Value, Piece]]:
        for cell in self.by_option():
            first, *others = self.lattice.onward
            parts = [(first, cell.region)]
            for other in others:
                parts = [
                    (option if stays else other, part)
                    for option, region in parts
                    for part, stays in region.split(tidy(self.sense * (cell[option] - cell[other])))
                ]
            yield from ((option, Piece(part, {0: cell[option]})) for option, part in parts)

    def moment(self, order: int) -> tuple[Expr, list[Chain]]:
        """If the tally is a function of the state, only the ends of the game count."""
        lattice, rewards = self.lattice, self.rewards()
        if rewards is not None and lattice.choice is None:
            earned = tabulate(lattice.last, lambda move: {0: (_TALLY + move.reward) ** order})
            found, tally = list[Piece](), sympy.S(lattice.entry.reward)
        elif order == 1:
            earned, rewards = [piece for _, piece in self.best], {}
            found, tally = [Piece(Region(), {0: lattice.entry.reward})], sympy.S.Zero
        else:
            raise Declined("what a step earns is not fixed")
        if not self.is_inside:
            found += [piece.replace({**self.start, _TALLY: tally}) for piece in earned]
        u, v = (rewards.get(step, 0) for step in lattice.steps)
        for step, chance, paths in self.origins:
            so_far = tally + (rewards.get(step, 0) if step else 0) + u * FIRST + v * SECOND
            parts = paths.total([piece.replace({_TALLY: so_far}) for piece in earned])
            found += [Piece(part.region, {0: aligned(chance * part[0])}) for part in parts]
        return self.told(aligned(settle(found, self.setting)[0]), order)

    def shown(self, value: Expr) -> Expr:
        known, sums = self.setting.facts, {}
        for whole in value.atoms(sympy.Sum):
            ((k, low, high),) = whole.limits
            term = with_factorials(whole.function, known.at_least(k, low).at_least(high, k))
            sums[whole] = sympy.Dummy(), sympy.Sum(term, *whole.limits)
        plain = with_factorials(value.xreplace({x: name for x, (name, _) in sums.items()}), known)
        plain = (
            sympy.collect(sympy.expand_mul(plain), [x for x, _ in sums.values()], tidy)
            if sums
            else plain
        )
        return plain.xreplace(dict(sums.values()))

    def told(self, value: Expr, order: int) -> tuple[Expr, list[Chain]]:
        shown, left = self.shown(value), MEAN(self.setting.payoff**order)
        self.setting.assume_no_pole(shown)
        working = [self.visits(), chain(_SUMMED, left, (shown, "summing along those lines"))]
        if (closed := self.confirmed(value, shown)) is None:
            return shown, working
        return closed, [*working, chain(_CONFIRMED, left, (closed, "by induction"))]

    def visits(self) -> Chain:
        i, j = (self.setting.index(*wishes) for wishes in ("ix", "jy"))
        paths, names = self.origins[0][2], {FIRST: i, SECOND: j}
        every, *crossing = (with_factorials(x[0], paths.known & x.region) for x in paths.visits)
        tests = [guard.relation() for piece in paths.visits for guard in piece.region.guards]
        chance = sympy.Piecewise(*((every + x, *tests) for x in crossing), (every, True))
        state = ", ".join(
            f"{user_name(name)} = {value.xreplace(names)}" for name, value in paths.place.items()
        )
        since = "" if self.is_inside else " from the state that the first round leads to"
        lead = (
            f"After {i} steps of one kind and {j} of the other{since}, {state}. Every path there"
            " has the same chance, so play comes there with the chance"
        )
        count = sympy.Function(self.setting.unused("h", "u"))(i, j)
        return chain(lead, count, (chance.xreplace(names), "counting the paths"))

    def confirmed(self, value: Expr, shown: Expr) -> Expr | None:
        symbols, facts = list(self.setting.witness), self.setting.facts
        if not (value.has(sympy.Sum) and len(symbols) == 1 and symbols[0].is_integer):
            return None
        (n,) = symbols
        lows = [-g.constant for g in facts.guards if g.terms == ((n, 1),)]
        if not lows or len(lows) < len(facts.guards):
            return None
        sizes = range(int(max(lows)), int(max(lows)) + SIZES)
        values = {size: evaluate(shown, {n: sympy.S(size)}) for size in sizes}
        if not all(x.is_Rational for x in values.values()):
            return None
        with suppress(Declined):
            guessed = formula_for({at: Fraction(x.p, x.q) for at, x in values.items()}, n)
            if guessed is not None and not guessed.has(sympy.Piecewise, sympy.harmonic):
                gap = value - from_binomials(guessed, self.setting.witness)
                beyond = Region().at_least(n, sympy.S(sizes[-1] + 1))
                return guessed if always_zero_if_once(gap, n, beyond) else None
        return None

    def policy(self, mean: Fact) -> Iterator[Fact]:
        """Where one test tells which option earns more."""
        lattice = self.lattice
        if lattice.choice is None:
            return
        parts = self.best
        for guard in dict.fromkeys(guard for _, part in parts for guard in part.region.guards):
            sides = [
                {x for x, part in parts if not part.region.where(side).empty}
                for side in (guard, guard.negated)
            ]
            if len(sides[0]) == len(sides[1]) == 1:
                names = {x: sympy.Symbol(user_name(x), integer=True) for x in lattice.variables}
                policies = [{lattice.choice: side.pop()} for side in sides]
                test = guard.relation().xreplace(names)
                yield policy_fact(self.setting, [test], policies, mean.where)
                return


_SUMMED = (
    "Weigh what is earned in each state by that chance. Where a polynomial solves the equation of"
    " a round, its terms telescope, and only a few lines of states are left. So"
)
_CONFIRMED = (
    "Zeilberger's algorithm gives a recurrence of the first order in the size, which this sum"
    " obeys. The formula below obeys it too, and agrees with it at the first sizes. Hence"
)
