"""Exact algebra on terms: polynomials, rational functions, and signs that can be read off.

Arithmetic is numbers, `+ - * /`, negation, and powers by a literal 0, 1, 2, ... Any other part of
a term is an atom: an unknown about which nothing is assumed.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from enum import Enum
from fractions import Fraction

from symbolic.core.budget import spend
from symbolic.kernel.terms import FALSE, ONE, ZERO, Term, is_natural, subterms

Monomial = frozenset[tuple[Term, int]]
Polynomial = dict[Monomial, Fraction]
"""No coefficient is 0, so equal polynomials are equal dictionaries."""
Factored = dict[frozenset[tuple[Monomial, Fraction]], int]
"""A product of polynomials to whole powers. One with a negative power is known not to vanish."""

UNIT: Monomial = frozenset()


def is_arithmetic(part: Term) -> bool:
    if part.op == "^":
        return is_natural(part.args[1])
    return part.op in ("number", "+", "-", "*", "/", "neg")


def _parts(*wholes: Term) -> list[Term]:
    parts = list(subterms(*wholes, enter=is_arithmetic))
    spend("proof", sum(1 + len(part.args) for part in parts))
    return parts


def _cost(*numbers: Fraction) -> int:
    bits = sum(each.numerator.bit_length() + each.denominator.bit_length() for each in numbers)
    return 1 + (bits // 1500) ** 2


def constants(*wholes: Term) -> dict[Term, Fraction]:
    """The value of each part that is arithmetic on numbers alone, and does not divide by 0."""
    known: dict[Term, Fraction] = {}
    for part in _parts(*wholes):
        if is_arithmetic(part) and all(arg in known for arg in part.args):
            values = [known[arg] for arg in part.args]
            if part.op != "/" or values[1]:
                known[part] = _calculate(part, values)
    return known


def _calculate(part: Term, values: list[Fraction]) -> Fraction:
    spend("proof", _cost(*values))
    match part.op, values:
        case "+", _:
            return sum(values, Fraction(0))
        case "*", _:
            return math.prod(values, start=Fraction(1))
        case "-", [left, right]:
            return left - right
        case "/", [left, right]:
            return left / right
        case "neg", [value]:
            return -value
        case "^", [base, power]:
            bits = base.numerator.bit_length() + base.denominator.bit_length()
            spend("proof", (bits * min(power.numerator, 2**64) // 1500) ** 2)
            return base**power.numerator
    return Fraction(part.data)


def constant(whole: Term) -> Fraction | None:
    return constants(whole).get(whole)


def denominators(whole: Term) -> tuple[Term, ...]:
    """The divisors, other than non-zero constants, in a term or in the sides of a comparison."""
    sides = whole.args if whole.op in ("=", "<=", "<") else (whole,)
    known = constants(*sides)
    divisors = (part.args[1] for part in _parts(*sides) if part.op == "/")
    return tuple(dict.fromkeys(divisor for divisor in divisors if not known.get(divisor)))


def _number(value: Fraction) -> Polynomial:
    return {UNIT: value} if value else {}


def _atom(part: Term) -> Polynomial:
    return {frozenset([(part, 1)]): Fraction(1)}


def _collect(items: Iterable[tuple[Monomial, Fraction]]) -> Polynomial:
    total: Polynomial = {}
    for monomial, value in items:
        total[monomial] = total[monomial] + value if monomial in total else value
        spend("proof", _cost(total[monomial], value) + len(monomial))
    return {monomial: value for monomial, value in total.items() if value}


def _merge(left: Monomial, right: Monomial) -> Monomial:
    if not left or not right:
        return left or right
    powers = dict(left)
    for atom, power in right:
        powers[atom] = powers.get(atom, 0) + power
    return frozenset(powers.items())


def _plus(summands: Iterable[Polynomial]) -> Polynomial:
    return _collect(item for summand in summands for item in summand.items())


def _times(first: Polynomial, *others: Polynomial) -> Polynomial:
    for other in others:
        first = _collect(
            (_merge(left, right), a * b) for left, a in first.items() for right, b in other.items()
        )
    return first


def _power(base: Polynomial, power: int) -> Polynomial:
    result = _number(Fraction(1))
    spend("proof", power.bit_length() ** 2)
    for digit in f"{power:b}":
        result = _times(result, result, base) if digit == "1" else _times(result, result)
    return result


def polynomial(whole: Term) -> Polynomial:
    """The term multiplied out. Nothing cancels: a division by `d` gives the atom `1 / d`."""
    known, minus = constants(whole), _number(Fraction(-1))
    done = {part: _number(value) for part, value in known.items()}
    for part in _parts(whole):
        if part in known:
            continue
        match part.op if is_arithmetic(part) else "atom", part.args:
            case "+", args:
                done[part] = _plus(done[arg] for arg in args)
            case "*", args:
                done[part] = _times(*(done[arg] for arg in args))
            case "-", (left, right):
                done[part] = _plus([done[left], _times(minus, done[right])])
            case "neg", (inside,):
                done[part] = _times(minus, done[inside])
            case "/", (left, right):
                inverse = _number(1 / known[right]) if known.get(right) else _atom(ONE / right)
                done[part] = _times(done[left], inverse)
            case "^", (base, power):
                done[part] = _power(done[base], power.data.numerator)
            case _:
                done[part] = _atom(part)
    return done[whole]


def _factor(value: Polynomial) -> Factored:
    return {frozenset(value.items()): 1}


def _product(*factors: tuple[Factored, int]) -> Factored:
    powers: Factored = {}
    for value, outer in factors:
        spend("proof", len(value) * (1 + outer.bit_length()))
        for factor, inner in value.items():
            powers[factor] = powers.get(factor, 0) + inner * outer
    return {factor: power for factor, power in powers.items() if power}


def _sum(summands: list[Factored]) -> Factored:
    """Take out the highest common factor, so that what is left has no negative power."""
    factors = dict.fromkeys(factor for summand in summands for factor in summand)
    spend("proof", len(factors) * len(summands))
    common = {factor: min(summand.get(factor, 0) for summand in summands) for factor in factors}
    rests = (_product((summand, 1), (common, -1)) for summand in summands)
    total = _plus(
        _times(_number(Fraction(1)), *(_power(dict(key), power) for key, power in rest.items()))
        for rest in rests
    )
    return _product((common, 1), (_factor(total), 1))


def vanishes(whole: Term) -> bool:
    """Whether the term is 0 as a rational function, given that no denominator is 0."""
    known, minus = constants(whole), _factor(_number(Fraction(-1)))
    done = {part: _factor(_number(value)) for part, value in known.items()}
    for part in _parts(whole):
        if part in known:
            continue
        match part.op if is_arithmetic(part) else "atom", part.args:
            case "+", args:
                done[part] = _sum([done[arg] for arg in args])
            case "*", args:
                done[part] = _product(*((done[arg], 1) for arg in args))
            case "-", (left, right):
                done[part] = _sum([done[left], _product((minus, 1), (done[right], 1))])
            case "neg", (inside,):
                done[part] = _product((minus, 1), (done[inside], 1))
            case "/", (left, right):
                if frozenset() in done[right]:
                    return False
                done[part] = _product((done[left], 1), (done[right], -1))
            case "^", (base, power):
                done[part] = _product((done[base], power.data.numerator))
            case _:
                done[part] = _factor(_atom(part))
    return frozenset() in done[whole]


class Sign(Enum):
    ZERO = "zero"
    POSITIVE = "positive"
    NONNEGATIVE = "non-negative"


_SIGN_OF_GAP = {"=": Sign.ZERO, "<": Sign.POSITIVE, "<=": Sign.NONNEGATIVE}


def comparison(proposition: Term) -> tuple[Term, Term, Sign] | None:
    """`(a, b, sign)`, if the proposition says just that `b - a` has this sign."""
    if proposition.op in _SIGN_OF_GAP:
        return proposition.args[0], proposition.args[1], _SIGN_OF_GAP[proposition.op]
    if proposition.op == "not" and proposition.args[0].op in ("<=", "<"):
        high, low = proposition.args[0].args
        return low, high, Sign.POSITIVE if proposition.args[0].op == "<=" else Sign.NONNEGATIVE
    return (ZERO, ZERO, Sign.POSITIVE) if proposition is FALSE else None


def gap(proposition: Term) -> Term:
    """The greater side of a comparison less the smaller."""
    sides = comparison(proposition)
    if sides is None:
        raise ValueError(f"{proposition} is not a comparison")
    return sides[1] - sides[0]


def signs(whole: Term, premises: Iterable[Term]) -> dict[Term, Sign]:
    """The sign of each part that has an evident one, given these comparisons."""
    known = {
        part: Sign.POSITIVE if value else Sign.ZERO
        for part, value in constants(whole).items()
        if value >= 0
    }
    for low, high, given in filter(None, map(comparison, premises)):
        for leaf in (high - low, high) if low is ZERO else (high - low,):
            if known.get(leaf, Sign.NONNEGATIVE) is Sign.NONNEGATIVE:
                known[leaf] = given
    for part in _parts(whole):
        weak = known.get(part, Sign.NONNEGATIVE) is Sign.NONNEGATIVE
        if weak and is_arithmetic(part) and (found := _sign_from_parts(part, known)):
            known[part] = found
    return known


def _sign_from_parts(part: Term, known: Mapping[Term, Sign]) -> Sign | None:
    inside = [known.get(arg) for arg in part.args]
    match part.op, inside:
        case "+", _ if None not in inside:
            order = (Sign.POSITIVE, Sign.NONNEGATIVE, Sign.ZERO)
            return next(each for each in order if each in inside)
        case "*", _ if Sign.ZERO in inside:
            return Sign.ZERO
        case "*", _ if None not in inside:
            return Sign.NONNEGATIVE if Sign.NONNEGATIVE in inside else Sign.POSITIVE
        case ("/", [Sign.ZERO, _]) | ("/", [_, Sign.POSITIVE]) | ("^", [Sign.POSITIVE, _]):
            return inside[0]
        case "^", [base, _] if base or part.args[1].data % 2 == 0:
            return Sign.NONNEGATIVE
    return None


def sign(whole: Term, premises: Iterable[Term]) -> Sign | None:
    return signs(whole, premises).get(whole)
