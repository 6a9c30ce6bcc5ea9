"""Equations between rational functions of powers, whose exponents are polynomials.

Each power of a base that is not 0 becomes a product of powers of its irreducible factors, each to
one monomial. What is left is an identity of rational functions.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, permutations

import sympy

from symbolic.algebra.laurent import Poly
from symbolic.core.budget import remembered
from symbolic.engine.translate import to_sympy
from symbolic.kernel import algebra, rules
from symbolic.kernel.terms import (
    INTEGER,
    ONE,
    ZERO,
    Term,
    equal,
    fresh,
    fun,
    implies,
    multiply,
    nonzero,
    term,
)
from symbolic.prove.arithmetic import power_lemmas as laws
from symbolic.prove.arithmetic.arith import arith, attempt, linear
from symbolic.prove.arithmetic.definitions import atoms
from symbolic.prove.arithmetic.polynomials import Ring
from symbolic.prove.arithmetic.power_laws import power_add
from symbolic.prove.logic.steps import (
    Proof,
    congruence,
    discharged,
    guards,
    hole_for,
    replaced,
    symmetry,
)
from symbolic.prove.sums.telescoping import Hypergeometric


def identity(goal: Term, *facts: Proof) -> Proof:
    """Prove the equation, or raise `Unproved`. The facts must show that no denominator is 0."""
    divisors = algebra.denominators(goal)
    if not divisors and algebra.vanishes(algebra.gap(goal)):
        return rules.field(goal)
    powers = _Powers(goal, facts)
    units = list(map(powers.apart, divisors))
    stated, steps = implies(*(unit.conclusion for unit in units), goal), []
    while law := next(filter(None, map(powers.normal, atoms(stated))), None):
        atom, hole = law.conclusion.args[0], hole_for(law, stated)
        steps.append((law, fun(hole, replaced(stated, {atom: hole}))))
        stated = replaced(stated, {atom: law.conclusion.args[1]})
    supposed, plain = guards(stated)
    proof = discharged(powers.by_algebra(plain, list(map(rules.assume, supposed))), supposed)
    for law, context in reversed(steps):
        proof = rules.rewrite(symmetry(law), context, proof)
    return rules.modus_ponens(proof, *units) if units else proof


class _Powers:
    def __init__(self, goal: Term, facts: Sequence[Proof]) -> None:
        self.facts, self.units = facts, dict[Term, Proof | None]()
        self.normals: dict[Term, Proof | None] = {}
        bases = (atom.args[0] for atom in atoms(goal) if atom.op == "^")
        self.surds = {x: to_sympy(x) for x in bases if not x.free and algebra.constant(x) is None}

    def unit(self, base: Term) -> Proof | None:
        if base not in self.units:
            self.units[base] = attempt(nonzero(base), *self.facts, unfold=False)
        return self.units[base]

    def apart(self, number: Term) -> Proof:
        """That it is not 0, factor by factor."""
        goal = nonzero(number)
        if number.op == "^" and (algebra.is_arithmetic(number) or self.unit(number.args[0])):
            return laws.APART.at(*number.args, given=(self.apart(number.args[0]),))
        if number.op == "/":
            return laws.RATIO.at(*number.args, given=tuple(map(self.apart, number.args)))
        if number.op == "*":
            first, rest = number.args[0], multiply(*number.args[1:])
            same = rules.combine(equal(number, first * rest), ZERO)
            return laws.UNITS.at(
                first, rest, number, given=(self.apart(first), self.apart(rest), same)
            )
        if self.units.get(number) is None:
            near = (f.conclusion for f in self.facts if f.rule == "assume")
            found = _apart(number, tuple(each for each in near if each.free <= number.free))
            self.units[number] = found or arith(goal, *self.facts, *self.comparisons(number))
        return self.units[number]  # type: ignore[return-value]

    def comparisons(self, number: Term) -> Iterator[Proof]:
        found = [atom.args for atom in atoms(number) if atom.op == "^"]
        for exponent in dict.fromkeys(exponent for _, exponent in found):
            bases = [base for base, each in found if each is exponent]
            if attempt(exponent < 0, *self.facts, unfold=False):
                yield from (power_add(base, exponent, -exponent) for base in bases)
                pairs = permutations([*bases, ONE], 2)
                yield from (
                    laws.OF_ONE.at(-exponent),
                    *(laws.ORDER.at(*p, -exponent) for p in pairs),
                )
            elif attempt(exponent <= 0, *self.facts, unfold=False):
                yield from (laws.INVERSE.at(base, exponent) for base in bases)
            facts = [laws.ORDER.at(x, y, exponent) for x, y in permutations([*bases, ONE], 2)]
            facts += [law.at(x, exponent) for x in bases for law in (laws.POSITIVE, laws.FIRST)]
            yield from (laws.OF_ONE.at(exponent), *facts)

    def by_algebra(self, goal: Term, supposed: Sequence[Proof]) -> Proof:
        if algebra.vanishes(algebra.gap(goal)):
            known = {each.conclusion: each for each in supposed}
            units = (known.get(nonzero(x)) or self.apart(x) for x in algebra.denominators(goal))
            return rules.field(goal, *units)
        found = [atom for atom in atoms(goal) if atom.op == "^"]
        powers = [atom for atom in found if self.unit(atom.args[0])]
        zeros, facts = [], [*self.facts, *supposed]
        for base, exponent in (atom.args for atom in found if atom not in powers):
            if (zero := attempt(equal(base, 0), *facts)) is None:
                cases = (equal(base, 0), nonzero(base))
                proofs = (
                    rules.discharge(c, identity(goal, *facts, rules.assume(c))) for c in cases
                )
                return rules.tautology(goal, *proofs)
            zeros += [laws.OF_ZERO.at(base, exponent, given=(zero,))]
        signs = [atom.args[1] for atom in powers if algebra.constant(atom.args[0]) == -1]
        squares = [
            fact for a in signs for fact in (laws.PRODUCT.at(-1, -1, 1, a), laws.OF_ONE.at(a))
        ]
        return arith(goal, *facts, *map(self.apart, powers), *squares, *zeros)

    def normal(self, atom: Term) -> Proof | None:
        """`atom = ` its normal form, unless it is in that form."""
        if atom not in self.normals:
            if atom.op == "^" and self.facts and algebra.constant(atom.args[0]):
                return _of_a_number(atom)
            law = self.law(atom)
            while law and (more := next(filter(None, map(self.normal, _right_atoms(law))), None)):
                hole = hole_for(more, law.conclusion)
                later = replaced(law.conclusion.args[1], {more.conclusion.args[0]: hole})
                law = rules.rewrite(more, fun(hole, equal(atom, later)), law)
            self.normals[atom] = law
        return self.normals[atom]

    def law(self, atom: Term) -> Proof | None:
        """An equation that takes a power a step towards its normal form."""
        if atom.op != "^":
            return None
        if atom.args[0] is ONE:
            return laws.OF_ONE.at(atom.args[1])
        if (unit := self.unit(atom.args[0])) is None:
            return None
        return self.by_exponent(atom, unit) or self.by_surds(atom) or self.by_base(atom)

    def by_exponent(self, atom: Term, unit: Proof) -> Proof | None:
        (base, exponent), ring = atom.args, Ring()
        poly = ring.read(exponent)
        if any(times != int(times) for times in poly.values()):
            return None
        if (number := poly.constant()) is not None and number >= 0:
            return _with_exponent(atom, term(int(number)))
        key = 0 if 0 in poly else max(poly)
        part = ring.write(Poly({key: 1})) if key else term(abs(int(poly[0])))
        if poly[key] < 0:
            law = rules.modus_ponens(power_add(base, exponent, part), unit)
            whole = ring.write(ring.read(exponent + part))
            moved = _with_exponent(base ** (exponent + part), whole)
            return _quotient(atom, base**whole, base**part, self.apart(base**part), law, moved)
        if part is exponent:
            return None
        rest = ring.write(ring.read(exponent - part))
        law = rules.modus_ponens(power_add(base, rest, part), unit)
        moved = _with_exponent(atom, rest + part)
        return linear(equal(atom, law.conclusion.args[1]), law, moved)

    def by_surds(self, atom: Term) -> Proof | None:
        """Factoring does not see that one irrational base is the product of two nearer to 1."""
        base, exponent = atom.args
        if (z := self.surds.get(base)) is None:
            return None
        nearer = [x for x, value in self.surds.items() if (z**2 - value**2) * (z**2 - 1) > 0]
        for x, y in combinations_with_replacement(nearer, 2):
            if sympy.expand(self.surds[x] * self.surds[y] - z) == 0:
                given = (self.apart(x), self.apart(y), arith(equal(base, x * y)))
                return laws.PRODUCT.at(x, y, base, exponent, given=given)
        return None

    def by_base(self, atom: Term) -> Proof | None:
        base, exponent = atom.args
        factor, divides = self.first_factor(base)
        if factor is base:
            return None
        rest = lowest_terms(base / factor if divides else base * factor)
        if rest is ONE and divides:
            return congruence(atom, {0: arith(equal(base, factor), *self.facts)})
        x, y, z = (factor, rest, base) if divides else (factor, base, rest)
        given = (self.apart(x), self.apart(y), arith(equal(z, x * y), *self.facts))
        law = laws.PRODUCT.at(x, y, z, exponent, given=given)
        below = factor**exponent
        return law if divides else _quotient(atom, rest**exponent, below, self.apart(below), law)

    def first_factor(self, base: Term) -> tuple[Term, bool]:
        """An irreducible factor, positive if it has a sign, and whether it is the numerator's."""
        factor, divides = _first_factor(base)
        if algebra.constant(factor) is None and attempt(factor < 0, *self.facts, unfold=False):
            return lowest_terms(-factor), divides
        return factor, divides


@remembered
def _of_a_number(atom: Term) -> Proof | None:
    return _Powers(atom, ()).normal(atom)


@remembered
def _apart(number: Term, supposed: tuple[Term, ...]) -> Proof | None:
    facts = list(map(rules.assume, supposed))
    return attempt(nonzero(number), *facts, *_Powers(number, facts).comparisons(number))


@remembered
def _first_factor(base: Term) -> tuple[Term, bool]:
    form = Hypergeometric(base, fresh("k", INTEGER, base))
    top, bottom = sympy.fraction(sympy.cancel(form.expr))
    for side, divides in ((bottom, False), (top, True)):
        number, factors = sympy.factor_list(side)
        if factors:
            return form.term(factors[0][0]), divides
        if number.is_Integer and abs(number) > 1:
            return term(int(min(sympy.factorint(abs(number), limit=1000)))), divides
    return form.term(top / bottom), True


@remembered
def lowest_terms(number: Term) -> Term:
    form = Hypergeometric(number, fresh("k", INTEGER, number))
    return form.term(sympy.cancel(form.expr))


def _right_atoms(law: Proof) -> list[Term]:
    return atoms(law.conclusion.args[1])


def _with_exponent(atom: Term, same: Term) -> Proof:
    return congruence(atom, {1: rules.combine(equal(atom.args[1], same), ZERO)})


def _quotient(atom: Term, top: Term, bottom: Term, unit: Proof, *equations: Proof) -> Proof:
    return laws.DIVIDED.at(
        atom, bottom, top, given=(unit, linear(equal(top, atom * bottom), *equations))
    )
