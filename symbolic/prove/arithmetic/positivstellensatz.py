"""The search for witnesses: combinations of products of known comparisons, found by simplex."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import combinations_with_replacement
from math import comb

from symbolic.algebra import simplex
from symbolic.algebra.bounds import least_whole
from symbolic.algebra.laurent import Poly, monomial, powers, product
from symbolic.core.budget import spend
from symbolic.kernel import rules
from symbolic.kernel.algebra import Sign, comparison, constant, gap
from symbolic.kernel.terms import FALSE, INTEGER, ONE, ZERO, Term, add, equal, multiply, term
from symbolic.prove.arithmetic.equations import Combination, Substitutions, Zero, combined
from symbolic.prove.arithmetic.polynomials import MayVanish, Ring
from symbolic.prove.logic.steps import Proof, by_contradiction, negation

MOST_PRODUCTS = 12_000
FEW_ATOMS = 3
"""With no more atoms than this, the square of each is tried."""


@dataclass(frozen=True, eq=False)
class Row:
    """`poly`, which is `written` reduced by the equations, is positive or at least not negative.

    `evidence()` gives a term whose sign is evident and which reads as `written`, with its premises.
    """

    written: Poly
    poly: Poly
    strict: bool
    evidence: Callable[[], tuple[Term, tuple[Proof, ...]]]
    rounds: Row | None = None
    """The weaker row that this one comes from, by rounding to a whole number."""


Product = tuple[Row, ...]
Column = dict[int | None, Fraction | int]
_ONE_STRICT: Column = {None: 1}
Found = tuple[list[tuple[Fraction, Product]], Combination]


class Constraints:
    """What a set of proved comparisons implies, without splitting into cases."""

    def __init__(self, ring: Ring, facts: Sequence[Proof], squares: Sequence[Term] = ()) -> None:
        self.ring, self.squares = ring, squares
        self.unread: list[Term] = []
        self.absurd = _clash(facts)
        read = []
        for fact in (fact for fact in facts if not _is_numeric(fact.conclusion)):
            try:
                read.append((fact, ring.read(gap(fact.conclusion))))
            except MayVanish as error:
                self.unread.append(error.args[0])
        self.equations = Substitutions(
            ring, (pair for pair in read if pair[0].conclusion.op == "=")
        )
        rows = [self._given(fact) for fact, _ in read if fact.conclusion.op != "="]
        self.rows = _strongest(rows)
        self.rounded = _strongest(self._roundings(rows))

    def normal(self, number: Term) -> Poly:
        return self.equations.reduced(self.ring.read(number))

    def mentions(self, number: Term) -> bool:
        """Whether the facts bound every atom of the number in which it is linear."""
        polys = [*(row.poly for row in self.rows), *(z.poly for z in self.equations.unsolved)]
        bounded = {symbol for poly in polys for symbol in poly.symbols()}
        poly = self.normal(number)
        return all(max(poly.by_power(symbol)) > 1 for symbol in poly.symbols() - bounded)

    def prove(self, goal: Term, degree: int) -> Proof | None:
        """A comparison or FALSE, from products of up to `degree` facts. May raise MayVanish."""
        if self.absurd:
            return rules.tautology(goal, self.absurd)
        if goal is not FALSE and _is_numeric(goal):
            return _by_numbers(goal) or self._from_absurdity(goal, degree)
        if goal.op == "=":
            return self._prove_equation(goal, degree)
        contrary = [] if goal is FALSE else [self._given(rules.assume(negation(goal)))]
        for products in self._attempts(contrary, degree):
            if found := self._refute(products):
                return self._conclude(goal, contrary, found)
        return None

    def _from_absurdity(self, goal: Term, degree: int) -> Proof | None:
        absurd = self.prove(FALSE, degree)
        return absurd and rules.tautology(goal, absurd)

    def identity(self, goal: Term) -> Proof | None:
        """An equation, from the equations alone."""
        written = self.ring.read(gap(goal))
        [rest], common = self.ring.cleared([self.equations.reduced(written)])
        for rounds in (1, 3):
            zeros = _both_signs(self.equations.multiples([rest], rounds)) if rest else []
            weights = simplex.multipliers([zero.poly for zero in zeros], rest)
            if weights is not None:
                parts = [(Poly({-common: w}), zeros[j].origin) for j, w in weights.items()]
                total = combined([*parts, (Poly.number(-1), self.equations.difference(written))])
                return self.ring.conclude(goal, self.equations.write(total), total)
        return None

    def _prove_equation(self, goal: Term, degree: int) -> Proof | None:
        if proof := self.identity(goal):
            return proof
        left, right = goal.args
        below = self.prove(left <= right, degree)
        above = below and self.prove(right <= left, degree)
        if below is None or above is None:
            return None
        return rules.tautology(goal, rules.cite("order", left, right), below, above)

    def pinned(self) -> Iterator[Proof]:
        """The equations that two opposite inequalities amount to."""
        rows = [row for row in [*self.rows, *self.rounded] if not row.strict and any(row.poly)]
        seen = set()
        for row in rows:
            if row.poly.scaled(-1).direction() in seen:
                goal = equal(self.ring.write(row.poly), 0)
                if not self.identity(goal) and (proof := self.prove(goal, 1)):
                    yield proof
            seen.add(row.poly.direction())

    def point(self, goal: Term) -> dict[Term, Fraction]:
        """Values against the goal that meet the inequalities, if products were new unknowns."""
        contrary = [] if goal is FALSE else [self._given(rules.assume(negation(goal)))]
        rows = [*self.rows, *self.rounded, *contrary, *self._roundings(contrary)]
        columns = [_column(row.poly, row.strict) for row in rows]
        found = simplex.decide([*columns, _column(Poly.number(1), True)], _ONE_STRICT)
        if isinstance(found, simplex.Multipliers):
            return {}
        return {
            atom: found.point[monomial(symbol)] / found.point[0]
            for symbol, atom in enumerate(self.ring.terms)
            if monomial(symbol) in found.point
        }

    def _row(self, evident: Term, strict: bool, *premises: Proof) -> Row:
        written = self.ring.read(evident)
        return Row(written, self.equations.reduced(written), strict, lambda: (evident, premises))

    def _given(self, fact: Proof) -> Row:
        sides = comparison(fact.conclusion)
        strict = sides is not None and sides[2] is Sign.POSITIVE
        return self._row(gap(fact.conclusion), strict, fact)

    def _roundings(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Each row is rounded as it is written and as the equations reduce it."""
        for row in rows:
            for poly in (row.written, row.poly) if row.poly != row.written else (row.written,):
                if self._is_whole(poly) and (rounded := self._rounded(row, poly)):
                    yield rounded

    def _rounded(self, row: Row, poly: Poly) -> Row | None:
        """From q > c or q ≥ c, where q is whole, q ≥ the next whole number."""
        whole = poly.varying().primitive()
        if not row.strict and whole == poly.varying() and poly.get(0, 0).denominator == 1:
            return None
        scale = 1 / poly.varying().content()
        bound = -poly.get(0, 0) * scale
        least = least_whole(bound, row.strict)
        if least == bound:
            return None

        @cache
        def evidence() -> tuple[Term, tuple[Proof, ...]]:
            witness, premises = row.evidence() if poly is row.written else self._evidence(row)
            goal = term(least - 1) < self.ring.write(whole)
            less = self.ring.conclude(goal, witness * scale + (bound - least + 1), premises)
            proof = rules.modus_ponens(rules.cite("integer_gap", *goal.args), less)
            return gap(proof.conclusion), (proof,)

        written = whole - Poly.number(least)
        return Row(written, self.equations.reduced(written), False, evidence, row)

    def _is_whole(self, poly: Poly) -> bool:
        return any(poly) and all(
            power > 0 and self.ring.terms[symbol].sort is INTEGER
            for key in poly
            for symbol, power in powers(key).items()
        )

    def _attempts(self, contrary: list[Row], degree: int) -> Iterator[list[Product]]:
        """Ever larger sets of products, so that the first witness found is a simple one."""
        rows = [*contrary, *self.rows]
        yield [(row,) for row in rows]
        rounded = [*self._roundings(contrary), *self.rounded]
        singles: list[Product] = [(row,) for row in [*rows, *rounded]]
        if rounded:
            yield singles
        polys = [*(row.poly for row in rows), *(zero.poly for zero in self.equations.unsolved)]
        if degree < 2 or all(poly.is_linear() for poly in polys):
            return
        replaced = {row.rounds for row in rounded}
        factors = _strongest([*rounded, *(row for row in rows if row not in replaced)])
        factors = [row for row in [*factors, *self._evident(polys)] if any(row.poly)]
        products = [*singles, *((row,) for row in factors)]
        for size in range(2, degree + 1):
            if size == 3:
                factors = _independent(factors)
            if comb(len(factors) + size - 1, size) > MOST_PRODUCTS:
                return
            products = [*products, *combinations_with_replacement(factors, size)]
            yield products

    def _evident(self, polys: Sequence[Poly]) -> Iterator[Row]:
        """Squares, and the inverses of the denominators whose sign is known."""
        used = {pair for poly in polys for key in poly for pair in powers(key).items()}
        few = len({symbol for symbol, _ in used}) <= FEW_ATOMS
        for symbol in sorted({symbol for symbol, power in used if power > (0 if few else 1)}):
            yield self._row(self.ring.terms[symbol] ** 2, False)
        for base in self.squares:
            with suppress(MayVanish):
                yield self._row(base**2, False)
        for symbol in sorted({symbol for symbol, power in used if power < 0}):
            sign = self.ring.signs[symbol]
            if sign is not None and sign.conclusion.op == "<":
                yield self._row(ONE / sign.conclusion.args[1], True, sign)
                yield self._row(sign.conclusion.args[1], True, sign)

    def _refute(self, products: Sequence[Product]) -> Found | None:
        """Weights under which positive and non-negative products add up to 0."""
        products = [(), *products]
        values = [product(row.poly for row in rows) for rows in products]
        polys, common = self.ring.cleared(values)
        spend("proof", sum(map(len, polys)))
        singles = [poly for poly, rows in zip(polys, products, strict=True) if len(rows) < 2]
        zeros = _both_signs(self.equations.multiples(singles, 1 if len(products[-1]) < 2 else 2))
        columns = [
            _column(poly, all(row.strict for row in rows))
            for poly, rows in zip(polys, products, strict=True)
        ]
        weights = simplex.multipliers([*columns, *(_column(z.poly) for z in zeros)], _ONE_STRICT)
        if weights is None:
            return None
        count = len(products)
        return [(w, products[j]) for j, w in weights.items() if j < count], combined(
            (Poly({-common: w}), zeros[j - count].origin) for j, w in weights.items() if j >= count
        )

    def _conclude(self, goal: Term, contrary: list[Row], found: Found) -> Proof:
        """Where the negated goal was used once and as it stands, the proof can be direct."""
        parts, zero = found
        uses = [p for p in parts if any(r in contrary or r.rounds in contrary for r in p[1])]
        if len(uses) != 1 or list(uses[0][1]) != contrary:
            return by_contradiction(goal, self._witnessed(FALSE, parts, zero))
        scale = 1 / uses[0][0]
        others = [(weight * scale, rows) for weight, rows in parts if rows != uses[0][1]]
        own = self.equations.difference(contrary[0].written)
        return self._witnessed(
            goal, others, combined([(Poly.number(scale), zero), (Poly.number(1), own)])
        )

    def _witnessed(
        self, goal: Term, parts: Sequence[tuple[Fraction, Product]], zero: Combination
    ) -> Proof:
        summands, premises = [self.equations.write(zero)] if zero else [], list(zero)
        for weight, rows in parts:
            factors = [self._evidence(row) for row in rows]
            numbers = [weight] if weight != 1 else []
            summands.append(multiply(*numbers, *(witness for witness, _ in factors)))
            premises += [premise for _, used in factors for premise in used]
        return self.ring.conclude(goal, add(*summands), premises)

    def _evidence(self, row: Row) -> tuple[Term, tuple[Proof, ...]]:
        """A term of evident sign that reads as the reduced row."""
        witness, premises = row.evidence()
        zero = self.equations.difference(row.written)
        return (witness + self.equations.write(zero) if zero else witness), (*premises, *zero)

    @cached_property
    def solved(self) -> list[tuple[Term, Term]]:
        """Atoms and their values, each in terms of the unsolved atoms and those before it."""
        solutions = reversed(self.equations.solutions)
        return [(self.ring.terms[each.symbol], self.ring.write(each.value)) for each in solutions]


def _clash(facts: Sequence[Proof]) -> Proof | None:
    """FALSE, if one gap has two signs. A witness cannot show that: the kernel reads only one."""
    signed: dict[Term, tuple[Sign, Proof]] = {}
    for fact in facts:
        low, high, sign = comparison(fact.conclusion) or (ZERO, ZERO, Sign.ZERO)
        value, other = None if fact.conclusion.free else constant(high - low), None
        if value is not None and not _has_sign(value, sign):
            truth = high < low if value < 0 else low < high if value else equal(low, high)
            truth = high <= low if sign is Sign.POSITIVE else truth
            other = rules.combine(truth, term(abs(value)))
        elif sign is not Sign.NONNEGATIVE:
            earlier, first = signed.setdefault(high - low, (sign, fact))
            other = None if earlier is sign else first
        if other is not None:
            orders = rules.cite("order", low, high), rules.cite("order", high, low)
            return rules.tautology(FALSE, fact, other, *orders)
    return None


def _is_numeric(proposition: Term) -> bool:
    return not proposition.free and constant(gap(proposition)) is not None


def _by_numbers(goal: Term) -> Proof | None:
    low, high, sign = comparison(goal) or (ZERO, ZERO, Sign.POSITIVE)
    value = constant(high - low)
    return (
        rules.combine(goal, term(value)) if value is not None and _has_sign(value, sign) else None
    )


def _has_sign(value: Fraction, sign: Sign) -> bool:
    return {Sign.ZERO: value == 0, Sign.POSITIVE: value > 0, Sign.NONNEGATIVE: value >= 0}[sign]


def _column(poly: Poly, strict: bool = False) -> Column:
    """The entry under None adds up the weights of the positive products, which must make 1."""
    return dict([*poly.items(), *([(None, 1)] if strict else [])])


def _both_signs(zeros: Sequence[Zero]) -> list[Zero]:
    return [*zeros, *(zero.times(Poly.number(-1)) for zero in zeros)]


def _strongest(rows: Iterable[Row]) -> list[Row]:
    """One row for each that differ by a constant or a positive factor alone."""
    alike: dict[object, list[Row]] = defaultdict(list)
    for row in rows:
        alike[row.poly.varying().direction()].append(row)
    return [group[0] if len(group) == 1 else min(group, key=_slack) for group in alike.values()]


def _slack(row: Row) -> tuple[Fraction, bool]:
    return row.poly.get(0, 0) / row.poly.varying().content(), not row.strict


def _independent(rows: Sequence[Row]) -> list[Row]:
    """Without the rows that are sums of the others, whose products add nothing."""
    kept = list(rows)
    for row in rows:
        others = [each for each in kept if each is not row]
        columns = [_column(each.poly, each.strict) for each in others]
        spare: Column = {None: -1}
        columns += [_column(Poly.number(1), True), spare]
        tiny = _column(row.poly) | ({None: Fraction(1, 10**9)} if row.strict else {})
        if simplex.multipliers(columns, tiny) is not None:
            kept = others
    return kept
