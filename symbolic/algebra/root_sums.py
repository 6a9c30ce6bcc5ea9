"""Sequences with constant recurrences, as sums over the roots of irreducible polynomials."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import sympy
from flint import acb, acb_poly, arb, ctx, fmpq, fmpq_mat, fmpq_poly
from sympy import Expr, Symbol

from symbolic.algebra.balls import precision
from symbolic.algebra.conversion import as_ratio, as_rational, as_sympy
from symbolic.core.budget import spend
from symbolic.core.errors import Declined, InternalError

MOST_DEGREE = 160
MOST_EXACT_POWER = 20_000
X = fmpq_poly([0, 1])


class Roots(sympy.RootSum):  # type: ignore[misc]
    """A `RootSum` that works out a rational function from power sums.

    sympy's own goes through symmetric polynomials, which takes minutes at the fifth degree.

    >>> x, n = sympy.symbols("x n")
    >>> Roots(x**3 - x**2 - x - 1, sympy.Lambda(x, x**n)).subs(n, 10)
    443
    """

    def __new__(cls, expr: Expr, func: sympy.Lambda, x: Symbol | None = None) -> Any:
        (root,), body = func.variables, func.expr
        powers = [each.exp for each in body.atoms(sympy.Pow)]
        if all(each.is_Integer and abs(each) <= MOST_EXACT_POWER for each in powers):
            ratio = as_ratio(body, root)
            if ratio is not None:
                poly = _polynomial(expr, x or root)
                return as_sympy(_trace(ratio.top * _inverse(ratio.bottom, poly), poly))
        return cls._new(sympy.PurePoly(expr, x or root), func, False)


class Summand(NamedTuple):
    """The sum of factor(x)·x^exponent over the roots x of `poly`. The factor may hold symbols."""

    poly: fmpq_poly
    root: Symbol
    factor: Expr
    exponent: Expr

    @staticmethod
    def of(total: sympy.RootSum) -> "Summand":
        (root,), factor, exponent = total.fun.variables, sympy.S.One, sympy.S.Zero
        for part in sympy.Mul.make_args(total.fun.expr):
            if part.as_base_exp()[0] == root:
                exponent += part.as_base_exp()[1]
            else:
                factor *= part
        return Summand(_polynomial(total.expr, total.poly.gen), root, factor, exponent)

    @staticmethod
    def of_root(root: sympy.CRootOf) -> "Summand":
        x = root.poly.gen
        return Summand(_polynomial(root.expr, x), x, sympy.S.One, sympy.S.One)

    def traced(self, weight: fmpq_poly, times: int) -> fmpq:
        """The sum of weight(x)·x^times over the roots."""
        return _trace(weight * _raised(X, times, self.poly), self.poly)

    def multiplying(self, weight: fmpq_poly) -> list[list[fmpq]]:
        """The matrix that multiplies by the weight, modulo `poly`. Its trace is the sum."""
        places = range(self.poly.degree())
        return [[row[j] for j in places] for row in (weight * X**i % self.poly for i in places)]

    def roots(self) -> list[acb]:
        """At FLINT's current precision, the largest first."""
        return list(_roots(tuple(self.poly.coeffs()), ctx.prec))

    def weights(self, *symbols: Symbol) -> Iterator[tuple[tuple[int, ...], fmpq_poly]]:
        """The factor as a polynomial in the symbols. Each coefficient is reduced by `poly`."""
        top, bottom = sympy.fraction(sympy.together(self.factor))
        if not (top.is_polynomial(*symbols) and top.free_symbols <= {self.root, *symbols}):
            raise Declined(f"{self.factor} is not a polynomial with known coefficients")
        inverse = _inverse(_polynomial(bottom, self.root), self.poly)
        for powers, part in sympy.Poly(top, *symbols).terms() if symbols else [((), top)]:
            yield powers, _polynomial(part, self.root) * inverse % self.poly


@lru_cache(maxsize=64)
def _roots(coefficients: tuple[fmpq, ...], bits: int) -> tuple[acb, ...]:
    with precision(bits):
        roots = (x for x, _ in fmpq_poly(list(coefficients)).complex_roots())
        return tuple(sorted(roots, key=lambda x: -abs(x).mid()))


def at_root(poly: fmpq_poly, root: acb) -> acb:
    return acb_poly([acb(arb(c)) for c in poly.coeffs()])(root)


def sequence_formula(values: Sequence[fmpq], first: int, annihilator: fmpq_poly, m: Expr) -> Expr:
    """The m-th term of a sequence that obeys this recurrence from its term number `first` on.

    `values` start there, and are as many as the degree. That fixes the sequence, so this is no fit.

    >>> sequence_formula([fmpq(1), fmpq(3)], 1, fmpq_poly([2, -3, 1]), Symbol("m"))
    2**m - 1
    """
    if (degree := annihilator.degree()) > MOST_DEGREE:
        raise Declined("the recurrence is too long")
    spend("arithmetic", degree**3 / 10)
    factors = annihilator.factor()[1]
    columns = []
    for poly, times in factors:
        sums = _power_sums(poly, degree + poly.degree())
        columns += [
            [sums[t + shift] * (first + t) ** power for t in range(degree)]
            for power in range(times)
            for shift in range(poly.degree())
        ]
    solved = fmpq_mat(columns).transpose().solve(fmpq_mat([[v] for v in values[:degree]]))
    weights, found = iter(solved.entries()), sympy.S.Zero
    for poly, times in factors:
        parts = [fmpq_poly([next(weights) for _ in range(poly.degree())]) for _ in range(times)]
        shift = _raised(X, -first, poly)
        found += _written(poly, [part * shift % poly for part in parts], m)
    return found


def _written(poly: fmpq_poly, parts: Sequence[fmpq_poly], m: Expr) -> Expr:
    """Σ parts[i](x)·m^i·x^m over the roots, with radicals where they are real and short."""
    if not any(parts):
        return sympy.S.Zero
    x = Symbol("x_" if "x" in {each.name for each in m.free_symbols} else "x")
    if poly.degree() <= 2 and all(root.imag == 0 for root, _ in poly.complex_roots()):
        factor = sympy.Add(*(as_sympy(part, x) * m**i for i, part in enumerate(parts)))
        roots = sympy.roots(as_sympy(poly, x), x)
        return sympy.Add(*(sympy.expand(factor.subs(x, root)) * root**m for root in roots))
    poly = fmpq_poly(poly.numer())
    factor = sympy.Add(*(_shortest(part, poly, x) * m**i for i, part in enumerate(parts)))
    return Roots(as_sympy(poly, x), sympy.Lambda(x, factor * x ** sympy.expand(m)))


def _shortest(part: fmpq_poly, poly: fmpq_poly, x: Symbol) -> Expr:
    """A residue has the derivative below it, and is far shorter written so."""
    forms = []
    for slopes in range(4):
        for ones in range(4):
            top = part * poly.derivative() ** slopes * (X - 1) ** ones % poly
            bottom = sympy.factor_terms(as_sympy(poly.derivative(), x)) ** slopes * (x - 1) ** ones
            forms.append((len(str(top)) + 40 * bool(slopes) + 5 * ones, top, bottom))
    _, top, bottom = min(forms, key=lambda form: form[0])
    return sympy.factor_terms(as_sympy(top, x)) / bottom


def period_of(poly: fmpq_poly) -> int | None:
    """If the roots of an irreducible polynomial are roots of unity: their order."""
    return int(poly.numer().is_cyclotomic()) or None


def _polynomial(expr: Expr, x: Symbol) -> fmpq_poly:
    parts = sympy.Poly(expr, x).all_coeffs()
    if not all(part.is_Rational for part in parts):
        raise Declined(f"{expr} is not a polynomial with known coefficients")
    return fmpq_poly([as_rational(part) for part in reversed(parts)])


def _inverse(value: fmpq_poly, poly: fmpq_poly) -> fmpq_poly:
    common, inverse, _ = value.xgcd(poly)
    if common != 1:
        raise InternalError(f"{value} vanishes at a root of {poly}")
    return inverse


def _raised(value: fmpq_poly, times: int, poly: fmpq_poly) -> fmpq_poly:
    return (_inverse(value, poly) if times < 0 else value) ** abs(times) % poly


def _power_sums(poly: fmpq_poly, length: int) -> list[fmpq]:
    """By Newton's identities."""
    degree = poly.degree()
    c = [poly[degree - i] / poly[degree] for i in range(degree + 1)]
    sums = [fmpq(degree)]
    for k in range(1, length):
        own = k * c[k] if k <= degree else fmpq(0)
        sums.append(-own - sum(c[i] * sums[k - i] for i in range(1, min(k - 1, degree) + 1)))
    return sums


def _trace(value: fmpq_poly, poly: fmpq_poly) -> fmpq:
    pairs = zip((value % poly).coeffs(), _power_sums(poly, poly.degree()), strict=False)
    return sum((a * b for a, b in pairs), fmpq(0))
