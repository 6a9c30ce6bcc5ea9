"""Between the kernel's terms and sympy's expressions. Neither direction proves anything."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy
from sympy.logic.boolalg import Boolean

from symbolic.algebra.rational_functions import tidy
from symbolic.algebra.wholeness import is_whole
from symbolic.core.errors import NoAnswer
from symbolic.engine.binomials import as_binomial, binomial, factors
from symbolic.engine.term_text import game_names
from symbolic.kernel import terms
from symbolic.kernel.games.plays import Play, expectation
from symbolic.kernel.printing import variable_names
from symbolic.kernel.terms import INTEGER, REAL, Term, if_else


class ForAll(Boolean):  # type: ignore[misc]
    """`ForAll(symbol, domain, statement)`, which sympy lacks."""

    def _latex(self, printer: Any) -> str:
        name, domain, statement = map(printer.doprint, self.args)
        return rf"\left(\forall {name} \in {domain}\colon {statement}\right)"


class Integrable(Boolean):  # type: ignore[misc]
    """`Integrable(expectation)`: the game surely ends, and this mean converges absolutely."""

    def _latex(self, printer: Any) -> str:
        return rf"{printer.doprint(self.args[0])} \text{{ exists}}"


_TO_SYMPY: Mapping[str, Callable[..., Any]] = {
    "+": sympy.Add,
    "*": sympy.Mul,
    "-": lambda a, b: a - b,
    "neg": lambda a: -a,
    "/": lambda a, b: a / b,
    "^": sympy.Pow,
    "if": lambda test, then, otherwise: sympy.Piecewise((then, test), (otherwise, True)),
    "floor": sympy.floor,
    "factorial": sympy.factorial,
    "exp": sympy.exp,
    "sqrt": sympy.sqrt,
    "pi": lambda: sympy.pi,
    "upper_gamma": lambda order, start: sympy.uppergamma(order, start, evaluate=False),
    "gauss": lambda end: sympy.sqrt(sympy.pi / 2) * sympy.erf(end / sympy.sqrt(2)),
    "=": lambda a, b: sympy.Eq(a, b, evaluate=bool(a.is_Rational and b.is_Rational)),
    "<=": lambda a, b: sympy.Le(a, b, evaluate=bool(a.is_Rational and b.is_Rational)),
    "<": lambda a, b: sympy.Lt(a, b, evaluate=bool(a.is_Rational and b.is_Rational)),
    "true": lambda: sympy.true,
    "false": lambda: sympy.false,
    "not": sympy.Not,
    "and": sympy.And,
    "or": sympy.Or,
    "implies": sympy.Implies,
    "iff": sympy.Equivalent,
}


def to_sympy(whole: Term, within: Term | None = None) -> sympy.Basic:
    """Variables become plain symbols, and a quantity of a game a function such as `value_pig`.

    Different games, or variables, that share a name in the statement `within` are told apart.

    >>> to_sympy(sum_over(k, 1, n, k**2))
    Sum(k**2, (k, 1, n))
    """
    statement = whole if within is None else within
    return _Translation(variable_names(statement), game_names(statement))(whole)


Special = Callable[[Term], sympy.Basic | None]


def with_notation(whole: Term, special: Special) -> sympy.Basic:
    """Like `to_sympy`, but a part for which `special` gives an expression is written so."""
    return _Translation({}, {}, special)(whole)


_FIRST_NAMED: dict[str, tuple[str, int]] = {}
"""For a function's name, the source and the start that first took it. See `_function`."""


def _function(name: str, source: str, start: int) -> Any:
    """sympy knows a function by its name and keywords. Only one game is known by its name alone.

    So `Function("value_pig")` finds that one, and two theorems never merge two games.
    """
    if _FIRST_NAMED.setdefault(name, (source, start)) == (source, start):
        return sympy.Function(name)
    return sympy.Function(name, game=(source, start))


@dataclass(frozen=True)
class _Translation:
    variables: Mapping[Term, str]
    games: Mapping[str, str]
    special: Special | None = None

    def __call__(self, whole: Term) -> sympy.Basic:
        if self.special and (written := self.special(whole)) is not None:
            return written
        match whole.op:
            case "number":
                return sympy.Rational(whole.data.numerator, whole.data.denominator)
            case "variable":
                return sympy.Symbol(self.variables.get(whole, whole.data[0]))
            case "game" if whole.data.quantity == "integrable":
                return Integrable(self.game(expectation(whole, whole.args[-1])))
            case "game":
                return self.game(whole)
            case "if" if (chosen := as_binomial(whole)) is not None:
                return sympy.binomial(*map(self, chosen))
            case "if" if whole is abs(whole.args[2]):
                return sympy.Abs(self(whole.args[2]))
            case "sum" | "product" | "forall" | "tends_to" | "fun":
                return self.binder(whole)
        return _TO_SYMPY[whole.op](*map(self, whole.args))

    def game(self, whole: Term) -> sympy.Basic:
        """The function's name holds what the arguments do not: policy, start and parameters."""
        play, about = Play.of(whole), whole.data
        program, own = play.program, whole.args[len(about.parameters) :]
        given = dict(zip(about.parameters, whole.args, strict=False))
        words = [f"{about.quantity}_{self.games[about.source]}"]
        if about.policy is not None:
            words.append(f"policy {about.policy}")
        if play.start:
            words.append(f"from line {program.code[play.start].line}")
        if list(given) != list(program.defaults)[: len(given)]:
            words.append(f"given {' '.join(given)}")
        function = _function(", ".join(words), about.source, play.start)
        return function(*map(self, [*given.values(), *own]))

    def binder(self, whole: Term) -> sympy.Basic:
        function, *others = (whole,) if whole.op == "fun" else whole.args
        taken = {each.data[0] for each in whole.free}
        names = "n" if whole.op == "tends_to" else "kjilm" if function.data is INTEGER else "xyz"
        name = next((letter for letter in names if letter not in taken), names[0])
        variable = terms.fresh(name, function.data, whole)
        inner = replace(self, variables={**self.variables, variable: variable.data[0]})
        symbol, body, rest = inner(variable), inner(function(variable)), map(self, others)
        if whole.op == "fun":
            return sympy.Lambda(symbol, body)
        if whole.op == "forall":
            return ForAll(symbol, sympy.Integers if function.data is INTEGER else sympy.Reals, body)
        if whole.op == "tends_to":
            return sympy.Eq(sympy.Limit(body, symbol, sympy.oo), *rest, evaluate=False)
        return (sympy.Sum if whole.op == "sum" else sympy.Product)(body, (symbol, *rest))


def _least(*parts: Term) -> Term:
    return reduce(lambda a, b: if_else(a <= b, a, b), parts)


def _greatest(*parts: Term) -> Term:
    return reduce(lambda a, b: if_else(a <= b, b, a), parts)


def _step(x: Term, at_zero: Term) -> Term:
    top = at_zero if at_zero is terms.ONE else if_else(x > 0, 1, at_zero)
    return if_else(x >= 0, top, 0)


def _harmonic(last: Term, power: Term = terms.ONE) -> Term:
    j = terms.fresh("j", INTEGER, last, power)
    return terms.sum_over(j, 1, last, 1 / (j if power is terms.ONE else j**power))


_FROM_SYMPY: Mapping[Any, Callable[..., Term]] = {
    sympy.floor: terms.floor,
    sympy.ceiling: lambda x: -terms.floor(-x),
    sympy.Mod: lambda a, b: a - b * terms.floor(a / b),
    sympy.Abs: lambda x: if_else(x < 0, -x, x),
    sympy.Heaviside: _step,
    sympy.Min: _least,
    sympy.Max: _greatest,
    sympy.factorial: terms.factorial,
    sympy.gamma: lambda x: terms.factorial(x - 1),
    sympy.RisingFactorial: lambda start, count: factors(start, count, 1),
    sympy.FallingFactorial: lambda start, count: factors(start, count, -1),
    sympy.harmonic: _harmonic,
    sympy.exp: terms.exp,
    sympy.uppergamma: terms.upper_gamma,
    sympy.Eq: terms.equal,
    sympy.Ne: lambda a, b: ~terms.equal(a, b),
    sympy.Le: lambda a, b: a <= b,
    sympy.Lt: lambda a, b: a < b,
    sympy.Ge: lambda a, b: a >= b,
    sympy.Gt: lambda a, b: a > b,
    sympy.Not: lambda p: ~p,
    sympy.And: terms.all_of,
    sympy.Or: terms.any_of,
    sympy.Implies: terms.implies,
    sympy.Equivalent: terms.iff,
}
_COUNTS = {
    **dict.fromkeys((sympy.factorial, sympy.gamma, sympy.harmonic), 0),
    **dict.fromkeys((sympy.RisingFactorial, sympy.FallingFactorial), 1),
}
"""The argument that the kernel takes only if it is whole."""
_CONSTANTS = {
    sympy.pi: terms.PI,
    sympy.E: terms.exp(1),
    sympy.true: terms.TRUE,
    sympy.false: terms.FALSE,
}
Names = Mapping[str, Term | Callable[..., Term]]


def from_sympy(expr: sympy.Basic, names: Names | None = None) -> Term:
    """`names` gives terms for symbols, and builders for undefined functions.

    Any other symbol becomes a variable, an integer one if sympy takes it for an integer.

    >>> import sympy
    >>> from_sympy(sympy.factorial(sympy.Symbol("n", integer=True)) / 2)
    factorial(n)/2
    """
    known = names or {}
    if expr.is_Rational:
        return terms.term(Fraction(int(expr.p), int(expr.q)))
    if expr.is_Symbol:
        found = known.get(expr.name)
        sort = INTEGER if expr.is_integer else REAL
        return found if isinstance(found, Term) else terms.variable(expr.name, sort)
    if expr in _CONSTANTS:
        return _CONSTANTS[expr]
    if expr.is_Add:
        return _difference(expr, known)
    if expr.is_Mul or expr.is_Pow:
        return _quotient(expr, known)
    if isinstance(expr, sympy.Piecewise) and expr.args[-1].cond is sympy.true:
        *cases, last = ([from_sympy(part, known) for part in pair] for pair in expr.args)
        return reduce(lambda rest, case: if_else(case[1], case[0], rest), cases[::-1], last[0])
    if isinstance(expr, sympy.Sum | sympy.Product):
        return _binder_from_sympy(expr, known)
    if isinstance(expr, sympy.binomial):
        top, chosen = expr.args
        convert = whole_from_sympy if is_whole(top) else from_sympy
        return binomial(convert(top, known), whole_from_sympy(chosen, known))
    if (place := _COUNTS.get(expr.func)) is not None:
        parts = [from_sympy(arg, known) for arg in expr.args]
        parts[place] = whole_from_sympy(expr.args[place], known)
        return _FROM_SYMPY[expr.func](*parts)
    build = _FROM_SYMPY.get(expr.func) or known.get(expr.func.__name__)
    if build is None:
        raise NoAnswer(f"the kernel has no term for {expr}")
    return build(*(from_sympy(arg, known) for arg in expr.args))


def _difference(expr: sympy.Basic, names: Names) -> Term:
    """What is added, and then what is taken away."""
    signed = [(part.as_coeff_Mul()[0] < 0, part) for part in expr.as_ordered_terms()]
    added = [from_sympy(part, names) for negative, part in signed if not negative]
    taken = [from_sympy(-part, names) for negative, part in signed if negative]
    return reduce(operator.sub, taken, terms.add(*added) if added else -taken.pop(0))


def _quotient(expr: sympy.Basic, names: Names) -> Term:
    number, rest = expr.as_coeff_Mul(rational=True)
    above = [] if abs(number.p) == 1 else [terms.term(abs(int(number.p)))]
    below = [] if number.q == 1 else [terms.term(int(number.q))]
    for factor in sympy.Mul.make_args(rest):
        base, power = factor.args if factor.is_Pow else (factor, sympy.S.One)
        if power.is_Rational and power < 0:
            below.append(_power(base, -power, names))
        else:
            above.append(_power(base, power, names))
    size = terms.multiply(*above) / terms.multiply(*below) if below else terms.multiply(*above)
    return -size if number < 0 else size


def _power(base: sympy.Basic, power: sympy.Basic, names: Names) -> Term:
    if power.is_Rational and power.q == 2:
        root = terms.sqrt(from_sympy(base, names))
        return root if power.p == 1 else root ** int(power.p)
    if power == 1:
        return from_sympy(base, names)
    return from_sympy(base, names) ** whole_from_sympy(power, names)


def whole_from_sympy(expr: sympy.Basic, names: Names) -> Term:
    """A count, such as n·(n − 1)/2, may be whole though its sort does not show it.

    That part of it is then rounded down, which changes nothing.
    """
    if (found := from_sympy(expr, names)).sort is INTEGER:
        return found
    parts = sympy.Add.make_args(expr)
    rest = sympy.Add(*(part for part in parts if from_sympy(part, names).sort is not INTEGER))
    if not is_whole(rest):
        raise NoAnswer(f"the kernel has no term with the count {expr}, which may not be whole")
    rounded = terms.floor(from_sympy(rest, names))
    return rounded if rest == expr else rounded + from_sympy(expr - rest, names)


def _binder_from_sympy(expr: sympy.Basic, names: Names) -> Term:
    *inner, (symbol, low, high) = expr.limits
    body = expr.func(expr.function, *inner) if inner else expr.function
    around = [from_sympy(each, names) for each in expr.free_symbols]
    index = terms.fresh("j", INTEGER, *around)
    inside = from_sympy(body, {**names, symbol.name: index})
    build = terms.sum_over if isinstance(expr, sympy.Sum) else terms.product_over
    return build(index, whole_from_sympy(low, names), whole_from_sympy(high, names), inside)


def partial_sum(expr: sympy.Basic, end: Term) -> Term | None:
    """A number plus one infinite series, cut off at `end`. None if it is anything else."""
    series = [
        part
        for part in sympy.Add.make_args(expr)
        if isinstance(part, sympy.Sum) and part.limits[-1][2] is sympy.oo
    ]
    if len(series) != 1:
        return None
    (whole,) = series
    *inner, (index, low, _) = whole.limits
    cut = sympy.Sum(whole.function, *inner, (index, low, sympy.Symbol(end.data[0], integer=True)))
    return from_sympy(expr - whole + cut)


def taken_at(expr: sympy.Basic, x: sympy.Symbol, value: sympy.Expr) -> sympy.Basic:
    """The formula at x = value. A part that is whole there is written so as to show it."""
    if x not in expr.free_symbols:
        return expr
    if isinstance(expr, sympy.Expr) and expr.is_polynomial(x) and sympy.degree(expr, x) == 1:
        there = expr.xreplace({x: value})
        if there.is_integer or (there.is_rational_function() and (there := tidy(there)).is_integer):
            return there
    return value if expr == x else expr.func(*(taken_at(arg, x, value) for arg in expr.args))


def by_own_equations(expr: sympy.Basic, x: sympy.Symbol) -> sympy.Basic:
    """The same formula. A case whose condition equates x to something whole is written in that."""

    def case(value: sympy.Basic, condition: sympy.Basic) -> tuple[sympy.Basic, sympy.Basic]:
        whole = sympy.Dummy(integer=True)
        for test in sympy.And.make_args(condition):
            if isinstance(test, sympy.Eq) and len(floors := test.atoms(sympy.floor)) == 1:
                (rounded,) = floors
                gap = (test.lhs - test.rhs).xreplace({rounded: whole})
                if gap.is_polynomial(x) and sympy.degree(gap, x) == 1:
                    solved = tidy(-gap.subs(x, 0) / gap.diff(x))
                    return taken_at(value, x, solved).xreplace({whole: rounded}), condition
        return value, condition

    return expr.replace(sympy.Piecewise, lambda *cases: sympy.Piecewise(*(case(*c) for c in cases)))
