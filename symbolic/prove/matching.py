"""Where an abbreviation stands for a part of a term."""

from symbolic.kernel.terms import Term, fits
from symbolic.prove.arithmetic.polynomials import Ring
from symbolic.prove.outline import Abbreviation


def is_same(first: Abbreviation, second: Abbreviation) -> bool:
    return values_for(first, second.body) is not None and values_for(second, first.body) is not None


def values_for(abbreviation: Abbreviation, part: Term) -> dict[Term, Term] | None:
    """Values of the variables for which the abbreviation is this term, if there are any."""
    found: dict[Term, Term] = {}
    variables = frozenset(abbreviation.variables)

    def matches(pattern: Term, given: Term) -> bool:
        if pattern in variables:
            fitting = not given.loose and fits(given.sort, pattern.sort)
            return fitting and found.setdefault(pattern, given) is given
        if pattern.free.isdisjoint(variables):
            return pattern is given
        if (pattern.op, pattern.data, len(pattern.args)) != (given.op, given.data, len(given.args)):
            return False
        if pattern.op in ("sum", "product"):
            return all(map(matches, pattern.args[:2], given.args)) and ends(pattern, given)
        return all(map(matches, pattern.args, given.args))

    def ends(pattern: Term, given: Term) -> bool:
        """A product up to k − 1 is also one up to k, with the next k."""
        last, there = pattern.args[2], given.args[2]
        for name in (last.free & variables).difference(found):
            offset = None if last.loose else Ring().read(last - name).constant()
            if offset is not None and not there.loose and last.op != there.op:
                return matches(name, there - int(offset))
            if offset is not None and not matches(last, there):
                found.pop(name, None)
                return matches(name, there - int(offset))
        return matches(last, there)

    return found if part.op == abbreviation.body.op and matches(abbreviation.body, part) else None
