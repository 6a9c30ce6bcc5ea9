"""What closed forms and expansions claim at particular sizes, beside what the oracle finds."""

from fractions import Fraction
from itertools import islice, pairwise

import sympy

from tests.generator.oracle import FAR, Span

INFINITE = Span(FAR, FAR)
MOST_TERMS = 150
CHANCES = tuple(map(Fraction, ("0", "1/3", "1/2", "2/3", "19/20", "1")))
MOST_DRAWN = 60
SIZES = (16, 64, 256)
GROWTH = Fraction(17, 10)
"""An error that outgrows its stated order by this factor at each step is not of that order."""


class Unsettled(Exception):
    """A series converges too slowly to be added up."""


def _added_up(expr):
    """Each sum term by term, since sympy's own closed forms go wrong at 0**0 and in cases."""
    if not expr.has(sympy.Sum):
        return expr.doit()
    if not isinstance(expr, sympy.Sum):
        return expr.func(*map(_added_up, expr.args))
    *inner, (index, first, last) = expr.limits
    term, terms = sympy.Sum(expr.function, *inner) if inner else expr.function, []
    if last < first - 1:  # Users evaluate with sympy, to which this range is not empty.
        return -_added_up(sympy.Sum(term, (index, last + 1, first - 1)))
    for k in range(first, min(last, first + MOST_TERMS) + 1):
        terms.append(_added_up(term.xreplace({index: sympy.S(k)})))
        if last > MOST_TERMS and k > 40 and all(abs(each) < 1e-17 for each in terms[-6:]):
            return sympy.N(sum(terms), 30)
    if last > first + MOST_TERMS:
        raise Unsettled
    return sympy.Add(*terms)


def at(expr, point):
    expr = sympy.sympify(expr)
    known = {s: sympy.S(point[s.name]) for s in expr.free_symbols if s.name in point}
    # A case that is not reached need have no value, and only `subs`, which users call, skips it.
    return _added_up(expr.subs(known) if expr.has(sympy.Piecewise) else expr.xreplace(known))


def enclosed(expr, point):
    """The formula's value, or None if it is no real number."""
    value = at(expr, point)
    if value is sympy.oo:
        return INFINITE
    if value.is_Rational:
        return Span(*[Fraction(value.p, value.q)] * 2)
    value, imaginary = sympy.N(value, 30, maxn=1000).as_real_imag()
    if not (value.is_Number and value.is_finite and abs(imaginary) < 1e-20):
        return None
    middle = Fraction(str(value))
    slack = Fraction(max(1, abs(middle)), 10**14)
    return Span(middle - slack, middle + slack)


def holds(conditions, point):
    """Conditions on names that the point does not give are left for later."""
    return all(at(condition, point) != sympy.false for condition in conditions)


def points(sample, facts, rng):
    """Where to read the formulas, among the points that meet the conditions of the first.

    These are the given values, the least sizes, a point of each exception, sizes at and past the
    constants in the rules, and some at random.
    """
    given, first = sample.values, next(iter(facts.values()))
    sizes = [name for name in sample.symbols if isinstance(given[name], int)]

    def drawn(count):
        for _ in range(count):
            yield given | {
                name: rng.randrange(-1, 8) if name in sizes else rng.choice(CHANCES)
                for name in sample.symbols
            }

    def some(count, candidates, *conditions):
        new = (point for point in candidates if point not in found)
        found.extend(islice((p for p in new if holds((*conditions, *first.where), p)), count))

    found = [given]
    late = [given | {n: size + by} for n in sizes for size in sample.late for by in (0, 1)]
    some(2, rng.sample(late, len(late)))
    some(1, sorted(drawn(MOST_DRAWN), key=lambda point: sum(point[name] for name in sizes)))
    for condition, _ in first.exceptions:
        some(1, drawn(MOST_DRAWN), condition)
    some(2, drawn(MOST_DRAWN))
    return found


def claims(name, formula, point, oracle_at, has_fee):
    """Triples: where the formula is read, what it gives there, and the truth."""
    expr, oracle = formula.everywhere, oracle_at(point)
    if name in ("step", "gain", "threshold", "random_value"):
        oracle = oracle_at(point, uniform=True) if name == "random_value" else oracle
        if name in ("gain", "threshold") or not has_fee:
            yield from _at_choices(name, formula, point, oracle)
    elif name.startswith("mean"):
        yield point, enclosed(expr, point), oracle.value
    elif name.startswith("variance"):
        if oracle.is_exact or "mean" not in map(str, expr.free_symbols):
            yield point, enclosed(expr, point | {"mean": oracle.value.low}), oracle.variance
    elif name in ("pmf", "cdf"):
        likeliest = sorted(oracle.law[0], key=oracle.law[0].get, reverse=True)
        for x in {
            *likeliest[:2],
            *likeliest[:12][-1:],
            *(y + Fraction(1, 7) for y in likeliest[:1]),
        }:
            truth = oracle.chance(x.__eq__ if name == "pmf" else x.__ge__)
            yield point | {"x": x}, enclosed(expr, point | {"x": x}), truth
    elif name == "mode" and (mode := enclosed(expr, point)):
        yield point, oracle.chance(mode.low.__eq__), oracle.span(max(oracle.law[0].values()), 1)
    elif name == "two_modes" and oracle.is_exact:
        chances = list(oracle.law[0].values())
        said, truth = int(bool(at(expr, point))), int(chances.count(max(chances)) > 1)
        yield point, Span(said, said), Span(truth, truth)
    elif name.startswith("pmf_"):
        yield from _on_support(name, formula, point, oracle)


def _on_support(name, formula, point, oracle):
    """A form of the pmf, at the first and the last payoffs of which it speaks."""
    support = formula.support
    last = support.first + 2 if support.last is None else int(at(support.last, point))
    excluded = [enclosed(each, point).low for each in support.excluded]
    for index in {support.first, last} if last >= support.first else ():
        x = enclosed(support.payoff, point | {support.index.name: index}).low
        here, truth = point | {formula.argument.name: x}, oracle.chance(x.__eq__)
        if name == "pmf_ratio":
            before = oracle.chance((x - enclosed(support.step, point).low).__eq__)
            truth = before.low > 0 and Span(truth.low / before.high, truth.high / before.low)
        if truth and x not in excluded:
            yield here, enclosed(formula.everywhere, here), truth


def _at_choices(name, formula, point, oracle):
    """Formulas in the total of a push-your-luck game, whose options are `roll` and `stop`."""

    def branch(choice, option):
        return choice.targets[choice.options.index(option)]

    def then_stop(node):
        if node in oracle.choices:
            return then_stop(branch(oracle.choices[node], "stop"))
        if node in oracle.chances:
            return sum(chance * then_stop(to) for to, chance in oracle.chances[node].items())
        return oracle.number(oracle.nodes[node].payoff) if oracle.nodes[node] else float("nan")

    for node, choice in list(oracle.choices.items())[: 24 if name == "threshold" else 3]:
        here = {k: v for k, v in choice.variables.items() if isinstance(v, int | Fraction)}
        if set(choice.options) != {"roll", "stop"} or not holds(formula.where, here):
            continue
        said = enclosed(formula.everywhere, here)
        if name == "random_value":
            yield here, said, oracle.worth(node)
        elif name == "threshold":
            best = {choice.options[place] for place in oracle.may_be_best(node)}
            if len(best) == 1 and said:
                stops = here["total"] >= said.low
                yield here | {name: str(said)}, Span(stops, stops), Span(*["stop" in best] * 2)
        elif (step := then_stop(branch(choice, "roll"))) == step:
            step -= then_stop(node) if name == "gain" else 0
            yield here, said, oracle.span(step, step)


def expansion_errors(expansion, symbol, truth_at, least):
    """Whether each test finds the expansion false. `truth_at(size)` is a `Span`, or None."""

    def miss(size):
        if not holds(expansion.conditions, {symbol: size}):
            return None
        said, truth = enclosed(expansion.exact, {symbol: size}), truth_at(size)
        if said is None or truth is None:
            return None
        gaps = said.low - truth.high, truth.low - said.high
        return Span(max(0, *gaps), -min(gaps))

    if expansion.start is not None or expansion.error == 0:
        first = max(least, expansion.start or 0)
        for size in (first, first + 1) if first <= SIZES[-1] else ():
            if missed := miss(size):
                yield size, missed.low > enclosed(expansion.error, {symbol: size}).high
        return
    for sizes in (SIZES, [size + 1 for size in SIZES]):
        misses = list(map(miss, sizes))
        if None not in misses:
            orders = [enclosed(expansion.error.expr, {symbol: size}).low for size in sizes]
            pairs = pairwise(zip(misses, orders, strict=True))
            yield sizes, all(b.low / y > GROWTH * a.high / x > 0 for (a, x), (b, y) in pairs)
