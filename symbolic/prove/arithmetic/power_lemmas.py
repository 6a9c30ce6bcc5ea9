"""Lemmas on powers with any whole exponent, and on what is not 0."""

from __future__ import annotations

from symbolic.kernel import algebra, rules
from symbolic.kernel.terms import (
    ONE,
    Term,
    equal,
    implies,
    integer,
    nonzero,
    real,
    term,
)
from symbolic.prove.arithmetic.arith import arith
from symbolic.prove.arithmetic.definitions import atoms
from symbolic.prove.arithmetic.power_laws import power_add
from symbolic.prove.logic.schemas import Schema
from symbolic.prove.logic.steps import (
    Proof,
    instance,
)
from symbolic.prove.logic.structure import induct

_X, _Y, _Z, _A = real("x"), real("y"), real("z"), integer("a")


def _for_all_exponents(claim: Term) -> Proof:
    """By induction upward, and then by taking inverses."""
    upward = induct(claim, _A, 0)
    bases = dict.fromkeys(atom.args[0] for atom in atoms(claim) if atom.op == "^")
    inverses = (power_add(base, _A, -_A) for base in bases)
    return arith(claim, upward, instance(upward, {_A: -_A}), *inverses, degree=3)


OF_ONE = Schema((_A,), equal(ONE**_A, 1), _for_all_exponents)
APART = Schema(
    (_X, _A), implies(nonzero(_X), nonzero(_X**_A)), lambda c: arith(c, power_add(_X, _A, -_A))
)
UNITS = Schema((_X, _Y, _Z), implies(nonzero(_X), nonzero(_Y), equal(_Z, _X * _Y), nonzero(_Z)))
RATIO = Schema((_X, _Y), implies(nonzero(_X), nonzero(_Y), nonzero(_X / _Y)))
DIVIDED = Schema((_X, _Y, _Z), implies(nonzero(_Y), equal(_Z, _X * _Y), equal(_X, _Z / _Y)))
POSITIVE = Schema(
    (_X, _A),
    implies(_X > 0, _X**_A > 0),
    lambda claim: arith(
        claim,
        arith(implies(_X > 0, _A <= 0, _X**-_A > 0)),
        arith(implies(_X > 0, equal(_X**_A * _X**-_A, 1)), power_add(_X, _A, -_A)),
    ),
)
OF_ZERO = Schema(
    (_X, _A),
    implies(equal(_X, 0), _A >= 1, equal(_X**_A, 0)),
    lambda c: arith(c, rules.cite("power_step", _X, _A - 1)),
)
PRODUCT = Schema(
    (_X, _Y, _Z, _A),
    implies(nonzero(_X), nonzero(_Y), equal(_Z, _X * _Y), equal(_Z**_A, _X**_A * _Y**_A)),
    _for_all_exponents,
)
ORDER = Schema(
    (_X, _Y, _A),
    implies(_A >= 1, _Y >= 0, _Y < _X, _Y**_A < _X**_A),
    lambda claim: induct(claim.args[1], _A, 1),
)


INVERSE = Schema(
    (_X, _A),
    implies(_X > 0, _X <= 1, _A <= 0, _X**_A >= 1),
    lambda claim: arith(
        claim,
        instance(induct(implies(_X > 0, _X <= 1, _X**-_A >= 1), _A, 0), {_A: -_A}),
    ),
)
_SHRINKS = Schema(
    (_X, _A),
    implies(_A >= 0, abs(_X) <= 1, abs(_X**_A) <= 1),
    lambda claim: induct(claim.args[1], _A, 0),
)
FIRST = Schema(
    (_X, _A),
    implies(_A >= 1, _X >= 0, _X <= 1, _X**_A <= _X),
    lambda claim: induct(claim.args[1], _A, 1),
)
_INVERSE = Schema(
    (_X, _A),
    implies(_A <= 0, abs(_X) >= 1, abs(_X**_A) <= 1),
    lambda claim: arith(
        claim,
        _SHRINKS.at(1 / _X, -_A),
        PRODUCT.at(_X, 1 / _X, 1, -_A),
        OF_ONE.at(-_A),
        power_add(_X, _A, -_A),
    ),
)


def power_at_most(base: Term, exponent: Term, least: int, *facts: Proof) -> Proof:
    """For a base between 0 and 1, that the power is positive and at most that to `least`."""
    rest = exponent - least
    known = (
        _SHRINKS.at(base, rest),
        power_add(base, rest, term(least)),
        POSITIVE.at(base, exponent),
    )
    top = term((algebra.constant(base) or 0) ** least)
    return arith((base**exponent > 0) & (base**exponent <= top), *known, *facts)


def power_bounds(base: Term, exponent: Term) -> list[Proof]:
    """That the power is at most 1 in size, under either of two sets of guards."""
    return [law.at(base, exponent) for law in (_SHRINKS, _INVERSE)]
