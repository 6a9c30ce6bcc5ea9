"""That nothing outgrows a power of the clock, as `moment_by_drift` asks.

The size of a term is bounded, part by part, by a polynomial in the clock with no negative
coefficient. A constant is supposed to be at most the rule's step, which is chosen last.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from symbolic.core.errors import Declined
from symbolic.core.rounds import End, Go, Throw, nodes
from symbolic.kernel import algebra, rules
from symbolic.kernel.games.plays import Play, variables_at
from symbolic.kernel.terms import (
    FALSE,
    INTEGER,
    ONE,
    ZERO,
    Term,
    add,
    all_of,
    equal,
    floor,
    fun,
    implies,
    integer,
    make,
    multiply,
    real,
    substitute,
    subterms,
    term,
)
from symbolic.prove.arithmetic.arith import arith, attempt, linear
from symbolic.prove.arithmetic.definitions import is_total
from symbolic.prove.arithmetic.polynomials import Ring
from symbolic.prove.arithmetic.power_laws import power_add
from symbolic.prove.arithmetic.power_lemmas import power_bounds
from symbolic.prove.games.cases import CaseRound
from symbolic.prove.logic.schemas import Schema
from symbolic.prove.logic.steps import Proof, discharged, guards
from symbolic.prove.sums.finite_ranges import bounded
from symbolic.prove.sums.running_totals import nothing, until

CAP, CLOCK = real("cap#"), real("clock#")
TWO = term(2)
MOST_DEGREE = 40
MOST_SHIFT = 3
_X, _Y, _Z, _A, _B, _K = *map(real, "xyzab"), integer("k")
_BOTH = (abs(_X) <= _A, abs(_Y) <= _B)
_SUM, _PRODUCT = (
    Schema((_X, _A, _Y, _B, _Z), implies(*_BOTH, equal(_Z, value), abs(_Z) <= bound))
    for value, bound in ((_X + _Y, _A + _B), (_X * _Y, _A * _B))
)
_FLOOR = Schema((_X, _A), implies(abs(_X) <= _A, abs(floor(_X)) <= _A + 1))
_FACE = Schema((_X, _A, _Y), implies(abs(_X) <= _A, _Y >= 1, _Y <= _X, abs(_Y) <= _A))
_SAME = Schema((_X, _A, _Z), implies(abs(_X) <= _A, equal(_Z, _X), abs(_Z) <= _A))
_TOTAL = Schema(
    (_X, _Y, _Z, _A),
    implies(
        implies(_Y >= 0, _Y <= _Z, abs(_X) <= _A),
        _Y <= _Z,
        implies(_Y < 0, equal(_X, 0)),
        *(_A <= CAP, TWO <= CAP, CAP <= CLOCK),
        abs(_X) <= CLOCK,
    ),
)


def capped(bound: Term) -> Proof:
    """A supposition that the final choice of the cap makes true."""
    return rules.assume(bound <= CAP)


class Growth:
    """`degrees` has, for each of the game's variables, a power of the clock that bounds it.

    `known` has what holds whenever a round starts, with the invariant last.
    """

    def __init__(
        self, play: Play, rounds: Mapping[int, CaseRound], known: Mapping[int, Sequence[Term]]
    ) -> None:
        self.rounds, self.known, self.kept = rounds, known, dict[tuple[object, ...], _Sizes]()
        self.names = {point: variables_at(play.program, point) for point in rounds}
        self.degrees = {name: 1 for names in self.names.values() for name in names}
        while name := next(self._outgrown(), None):
            self.degrees[name] += 1
            if self.degrees[name] > MOST_DEGREE:
                raise Declined("a variable may grow faster than every power of the rounds played")

    def small(self, point: int) -> Term:
        return all_of(*self._sizes(point).bounds.values())

    def degree(self, coefficients: Mapping[int, Sequence[Term]]) -> int:
        """A power of the clock that bounds every coefficient, reward and payoff."""
        bounds = [self._sizes(at).bound(x) for at, each in coefficients.items() for x in each]
        for leaf, sizes in self._leaves():
            bounds.append(sizes.bound(leaf.reward if isinstance(leaf, Go) else leaf.payoff))
        return next(d for d in count(1) if all(_excess(CLOCK**d - x) is not None for x in bounds))

    def prove(self, point: int, goal: Term) -> Proof:
        """`invariant → small → cap ≤ clock → claim`, supposing that the cap is at least 2."""
        (invariant, _, late), claim = guards(goal)
        if invariant is FALSE:
            return rules.tautology(goal)
        sizes = self._sizes(point)
        supposed = [invariant, *sizes.bounds.values(), late]
        return rules.tautology(goal, discharged(sizes.prove(claim), supposed))

    def _sizes(self, point: int) -> _Sizes:
        pairs = zip(self.rounds[point].variables, self.names[point], strict=True)
        bounds = {x: abs(x) <= CLOCK ** self.degrees[name] for x, name in pairs}
        fresh = _Sizes(bounds, {}, tuple(self.known[point]))
        return self.kept.setdefault((point, *bounds.values()), fresh)

    def _leaves(self) -> Iterator[tuple[Go[Term] | End[Term], _Sizes]]:
        for point, (_, tree) in self.rounds.items():
            sizes = self._sizes(point)
            for node in nodes(tree) if self.known[point][-1] is not FALSE else ():
                if isinstance(node, Throw):
                    sizes = sizes.rolling(node.face, node.size)
                elif isinstance(node, Go | End):
                    yield node, sizes

    def _outgrown(self) -> Iterator[str]:
        for leaf, sizes in self._leaves():
            if isinstance(leaf, Go):
                for name, value in zip(self.names[leaf.point], leaf.values, strict=True):
                    if _excess((CLOCK + CAP) ** self.degrees[name] - sizes.bound(value)) is None:
                        yield name


@dataclass(frozen=True)
class _Sizes:
    """`dice` has the size of each die that has been thrown, by its face."""

    bounds: Mapping[Term, Term]
    dice: Mapping[Term, Term]
    known: tuple[Term, ...]
    found: dict[Term, Proof] = field(default_factory=dict, init=False)
    cases: dict[Term, _Sizes] = field(default_factory=dict, init=False)

    def rolling(self, face: Term, size: Term) -> _Sizes:
        return replace(self, dice={**self.dice, face: size})

    def supposing(self, test: Term) -> _Sizes:
        return self.cases.setdefault(test, replace(self, known=(*self.known, test)))

    def prove(self, goal: Term) -> Proof:
        match goal.op, goal.args:
            case "and", parts:
                return rules.tautology(goal, *map(self.prove, parts))
            case "implies", (guard, claim):
                return rules.discharge(guard, self.supposing(guard).prove(claim))
            case "forall", (function,):
                face = integer(f"face#{len(self.dice)}#")
                size = function(face).args[1].args[0].args[1]
                return rules.generalise(face, self.rolling(face, size).prove(function(face)))
            case "<=", (size, target):
                return _at_most(self.size(size.args[2]), target)
        return arith(goal, *map(rules.assume, self.known))

    def bound(self, number: Term) -> Term:
        return self.size(number).conclusion.args[1]

    def size(self, number: Term) -> Proof:
        if number not in self.found:
            self.found[number] = self._size(number)
        return self.found[number]

    def _size(self, number: Term) -> Proof:
        if (value := algebra.constant(number)) is not None:
            return arith(abs(number) <= abs(value))
        if number.free.isdisjoint({*self.bounds, *self.dice}):
            return linear(abs(number) <= CLOCK, capped(abs(number)), rules.assume(CAP <= CLOCK))
        if number in self.bounds:
            return rules.assume(self.bounds[number])
        if number in self.dice:
            top = self.dice[number]
            given = self.size(top), rules.assume(number >= 1), rules.assume(number <= top)
            return _FACE.at(top, self.bound(top), number, given=given)
        match number.op, number.args:
            case "+" | "*", (first, *others):
                rest = (add if number.op == "+" else multiply)(*others)
                return self._of_two(_SUM if number.op == "+" else _PRODUCT, first, rest, number)
            case "-", (first, second):
                return self._of_two(_SUM, first, make("neg", second), number)
            case "neg", (first,):
                return self._of_two(_PRODUCT, -ONE, first, number)
            case "/", (first, second) if second.free.isdisjoint({*self.bounds, *self.dice}):
                return self._of_two(_PRODUCT, first, 1 / second, number)
            case "^", (base, power) if algebra.is_arithmetic(number) and power.data > 0:
                lower = base ** (power.data - 1) if power.data > 1 else ONE
                return self._of_two(_PRODUCT, base, lower, number)
            case "^", (base, power):
                return self._of_power(base, power)
            case "if", _:
                return self._of_choice(number)
            case "sum", (_, _, end) if is_total(number):
                return self._of_total(number, end)
            case "floor", (first,):
                return _FLOOR.at(first, self.bound(first), given=(self.size(first),))
        raise Declined("the solution is not plainly bounded by a polynomial")

    def _of_total(self, number: Term, end: Term) -> Proof:
        """It is 0 below its start, and the invariant keeps its end from growing."""
        ring, moving, known = Ring(), {*self.bounds, *self.dice}, [*map(rules.assume, self.known)]
        gaps = (algebra.gap(x) for x in subterms(*self.known) if x.op in ("<=", "<"))
        for top in (ring.write(ring.read(end + gap)) for gap in gaps if gap.sort is INTEGER):
            if top.free.isdisjoint(moving) and (below := attempt(end <= top, *known)):
                law = bounded(fun(_K, until(number, _K)), end, ZERO, top)
                cap, early = guards(law.conclusion)[1].args[1], rules.assume(end < 0)
                none = rules.discharge(end < 0, nothing(number, early))
                given = (law, below, none, capped(cap), capped(TWO), rules.assume(CAP <= CLOCK))
                return _TOTAL.at(number, end, top, cap, given=given)
        raise Declined("the solution is not plainly bounded by a polynomial")

    def _of_two(self, law: Schema, first: Term, second: Term, number: Term) -> Proof:
        values = (first, self.bound(first), second, self.bound(second), number)
        found = law.at(*values, given=(self.size(first), self.size(second)))
        return rules.modus_ponens(found, rules.combine(found.conclusion.args[0], ZERO))

    def _of_choice(self, number: Term) -> Proof:
        """The two bounds are added. Neither is negative, as the clock is not."""
        test, *sides = number.args
        cases = list(zip((test, ~test), ("if_true", "if_false"), sides, strict=True))
        sizes = [self.supposing(case).size(side) for case, _, side in cases]
        whole, proofs = add(*(size.conclusion.args[1] for size in sizes)), []
        for (case, lemma, side), size in zip(cases, sizes, strict=True):
            same = rules.modus_ponens(rules.cite(lemma, *number.args), rules.assume(case))
            moved = _SAME.at(side, size.conclusion.args[1], number, given=(size, same))
            proofs.append(rules.discharge(case, _at_most(moved, whole)))
        return rules.tautology(abs(number) <= whole, *proofs)

    def _of_power(self, base: Term, power: Term) -> Proof:
        """A power that does not grow is at most 1, after a small shift of its exponent."""
        known = list(map(rules.assume, self.known))
        for shift in sorted(range(-MOST_SHIFT, MOST_SHIFT + 1), key=abs):
            moved = power + shift if shift else power
            for law in power_bounds(base, moved):
                needs = [
                    attempt(guard, *known, unfold=False) for guard in guards(law.conclusion)[0]
                ]
                if None in needs:
                    continue
                self.found[base**moved] = small = rules.modus_ponens(law, *filter(None, needs))
                if not shift:
                    return small
                product = base**moved * base ** term(-shift)
                same = arith(
                    equal(base**power, product), power_add(base, moved, term(-shift)), *known
                )
                return _SAME.at(
                    product, self.bound(product), base**power, given=(self.size(product), same)
                )
        raise Declined("the solution is not plainly bounded by a polynomial")


def _at_most(size: Proof, bound: Term) -> Proof:
    excess = _excess(gap := bound - size.conclusion.args[1])
    assert excess is not None, "the degrees were chosen to make room"
    room = rules.combine(gap >= 0, excess, rules.assume(CAP <= CLOCK), capped(TWO))
    return linear(size.conclusion.args[0] <= bound, size, room)


def _excess(gap: Term) -> Term | None:
    """The gap as a sum of products of cap − 2 and clock − cap, if no coefficient is negative."""
    shifted = algebra.polynomial(substitute(gap, {CAP: _X + 2, CLOCK: _X + _Y + 2}))
    if any(coefficient < 0 for coefficient in shifted.values()):
        return None
    gaps = {_X: algebra.gap(TWO <= CAP), _Y: algebra.gap(CAP <= CLOCK)}
    parts = (
        multiply(coefficient, *(gaps[x] ** power for x, power in sorted(monomial, key=str)))
        for monomial, coefficient in shifted.items()
    )
    return add(*parts)
