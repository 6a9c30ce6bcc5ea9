"""That a polynomial with fractions in it, such as n·(n − 1)/2, is whole: by remainders."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from symbolic.kernel import rules
from symbolic.kernel.terms import (
    INTEGER,
    Term,
    any_of,
    equal,
    floor,
    implies,
    integer,
    real,
    substitute,
    subterms,
)
from symbolic.prove.arithmetic.arith import arith
from symbolic.prove.arithmetic.definitions import atoms
from symbolic.prove.arithmetic.polynomials import Ring
from symbolic.prove.logic.schemas import Schema
from symbolic.prove.logic.steps import Proof, discharged, replaced
from symbolic.prove.outline import standard

MOST_CASES = 64
_X, _N = real("x"), integer("n")
_WHOLE = Schema((_X, _N), implies(equal(_X, _N), equal(floor(_X), _X)))


def needless_floors(*wholes: Term) -> Iterator[Proof]:
    """`floor(x) = x`, for each floor in these terms of which that can be shown."""
    for part in subterms(*wholes):
        if part.op == "floor" and not part.loose and (proof := _whole(part.args[0])):
            yield standard(proof, "the remainders of whole numbers")


def _whole(number: Term) -> Proof | None:
    goal, ring = equal(floor(number), number), Ring()
    if choice := next((atom for atom in atoms(number) if atom.op == "if"), None):
        sides = [_whole(replaced(number, {choice: side})) for side in choice.args[1:]]
        return None if None in sides else arith(goal, *filter(None, sides), degree=1)
    poly = ring.read(number)
    names = [ring.terms[symbol] for symbol in sorted(poly.symbols())]
    modulus = math.lcm(*(Fraction(share).denominator for share in poly.values()))
    plain = all(name.op == "variable" and name.sort is INTEGER for name in names)
    if not plain or modulus ** len(names) > MOST_CASES:
        return None
    forms = [[modulus * floor(x / modulus) + rest for rest in range(modulus)] for x in names]
    proofs = [
        arith(any_of(*(equal(x, y) for y in each))) for x, each in zip(names, forms, strict=True)
    ]
    for values in product(*forms):
        pairs = dict(zip(names, values, strict=True))
        if (count := ring.write(ring.read(substitute(number, pairs)))).sort is not INTEGER:
            return None
        case = [equal(x, value) for x, value in pairs.items()]
        same = arith(equal(number, count), *map(rules.assume, case), unfold=False)
        proofs.append(discharged(_WHOLE.at(number, count, given=(same,)), case))
    return rules.tautology(goal, *proofs)
