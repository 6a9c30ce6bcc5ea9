"""The truth of a theorem at small sizes, with each quantity of a game from the exact solver."""

from fractions import Fraction
from functools import cache
from itertools import product
from math import isqrt

from symbolic import solve
from symbolic.kernel.terms import INTEGER, implies
from symbolic.prove.evaluation import NoValue, evaluate
from symbolic.prove.logic.steps import guards

SCALE = 10**20


@cache
def solved(source, parameters):
    return solve(source, dict(parameters), prove=False).solved


def quantity(atom):
    """A game's quantity, or a square root: exact if it is rational, and else just below."""
    values = [evaluate(arg, {}, quantity) for arg in atom.args]
    if atom.op == "sqrt":
        return Fraction(isqrt(int(values[0] * SCALE**2)), SCALE)
    if atom.op != "game":
        raise NoValue(atom)
    about = atom.data
    game = solved(about.source, tuple(zip(about.parameters, values, strict=False)))
    if about.quantity in ("pmf", "cdf"):
        return game.at(values[-1])[about.quantity == "cdf"]
    return game.value if about.quantity == "value" else game.variance()


def check_instances(proof, **ranges):
    """Assert the conclusion wherever the hypotheses hold on a grid, and that they do somewhere."""
    needed, conclusion = guards(implies(*proof.hypotheses, proof.conclusion))
    names = sorted({name for part in (*needed, conclusion) for name in part.free}, key=str)
    usual = {True: range(-1, 9), False: [Fraction(halves, 2) for halves in range(-1, 17)]}
    grids = [ranges.get(str(name), usual[name.sort is INTEGER]) for name in names]
    met = 0
    for values in product(*grids):
        point = dict(zip(names, map(Fraction, values), strict=True))
        if all(evaluate(each, point, quantity) for each in needed):
            assert evaluate(conclusion, point, quantity), point
            met += 1
    assert met
