"""What a term means at given values, by a route that shares no code with the kernel's rules."""

import math
import operator
from fractions import Fraction

import mpmath

from symbolic.kernel.terms import INTEGER, add, integer, multiply, real, term

context = mpmath.mp.clone()
context.dps = 60
SLACK = Fraction(1, 10**45)
INTEGERS = range(-8, 9)
FAR = 400
VARIABLES = (integer("n"), integer("k"), real("x"), real("y"))


class Unspecified(Exception):
    """The term asks for a number such as 1/0."""


def rounded(function, *args):
    value = function(*(context.mpf(arg.numerator) / arg.denominator for arg in args))
    return Fraction(*map(int, mpmath.libmp.to_rational(context.mpf(value)._mpf_)))


def guarded(condition, function):
    def apply(*args):
        if not condition(*args):
            raise Unspecified
        return function(*args)

    return apply


def bell_area(end):
    return context.sqrt(context.pi / 2) * context.erf(end / context.sqrt(2))


def slack(a, b):
    return SLACK * max(1, abs(a), abs(b))


STRICT = {
    "+": lambda *args: sum(args),
    "*": lambda *args: math.prod(args),
    "-": operator.sub,
    "neg": operator.neg,
    "/": guarded(lambda a, b: b != 0, operator.truediv),
    "^": guarded(lambda a, b: a != 0 or b >= 0, lambda a, b: a ** int(b)),
    "floor": lambda a: Fraction(math.floor(a)),
    "factorial": guarded(lambda a: a >= 0, lambda a: Fraction(math.factorial(int(a)))),
    "exp": lambda a: rounded(context.exp, a),
    "sqrt": guarded(lambda a: a >= 0, lambda a: rounded(context.sqrt, a)),
    "pi": lambda: rounded(lambda: +context.pi),
    "gauss": lambda a: rounded(bell_area, a),
    "upper_gamma": guarded(lambda n, x: n >= 1, lambda n, x: rounded(context.gammainc, n, x)),
    "=": lambda a, b: abs(a - b) <= slack(a, b),
    "<=": lambda a, b: a <= b + slack(a, b),
    "<": lambda a, b: a < b - slack(a, b),
    "true": lambda: True,
    "false": lambda: False,
    "not": operator.not_,
    "iff": operator.eq,
}


def meaning(whole, values, game=None, bound=()):
    """A Fraction or a bool. `game` evaluates game terms.

    `for all` ranges over a few integers, and a limit is judged roughly, at one far index.
    """

    def of(part):
        return meaning(part, values, game, bound)

    def at(function, point):
        return meaning(function.args[0], values, game, (*bound, Fraction(point)))

    match whole.op, whole.args:
        case "number", _:
            return whole.data
        case "variable", _:
            return Fraction(values[whole])
        case "bound", _:
            return bound[-1 - whole.data[0]]
        case "and", args:
            return all(map(of, args))
        case "or", args:
            return any(map(of, args))
        case "implies", (left, right):
            return not of(left) or of(right)
        case "if", (test, then, otherwise):
            return of(then if of(test) else otherwise)
        case "forall", (function,):
            return all(at(function, point) for point in INTEGERS)
        case "sum" | "product", (function, low, high):
            items = [at(function, point) for point in range(int(of(low)), int(of(high)) + 1)]
            return Fraction(sum(items) if whole.op == "sum" else math.prod(items))
        case "tends_to", (function, limit):
            return abs(at(function, FAR) - of(limit)) < Fraction(10, FAR)
        case "game", args:
            return game(whole.data, [of(arg) for arg in args])
    return STRICT[whole.op](*map(of, whole.args))


def random_values(random):
    return {
        name: Fraction(random.randint(-4, 4), 1 if name.sort is INTEGER else random.randint(1, 3))
        for name in VARIABLES
    }


def random_arithmetic(random, depth):
    if depth == 0 or random.random() < 0.15:
        number = term(Fraction(random.randint(-3, 3), random.randint(1, 2)))
        return random.choice([number, *VARIABLES])
    a, b, c = (random_arithmetic(random, depth - 1) for _ in range(3))
    options = [a + b, a - b, a * b, a / b, -a, a ** random.randint(0, 3), add(a, b, c)]
    return random.choice([*options, multiply(a, b, c)])
