"""Deciding whether propositions can all hold, looking at their connectives alone."""

from collections.abc import Iterable

from symbolic.core.budget import spend
from symbolic.kernel.terms import Term

Signed = tuple[Term, bool]
Cases = list[list[Signed]]
CONNECTIVES = ("true", "false", "not", "and", "or", "implies", "iff")


def satisfy(wanted: Iterable[Signed]) -> dict[Term, bool] | None:
    """Truth values for atoms that give each proposition its wanted value, if there are any."""
    branches: list[tuple[dict[Term, bool], list[Cases]]] = [({}, [[list(wanted)]])]
    while branches:
        values, choices = branches.pop()
        spend("proof", 1 + len(values) + sum(len(case) for cases in choices for case in cases))
        choices = _still_open(choices, values)
        if not choices:
            return {part: value for part, value in values.items() if part.op not in CONNECTIVES}
        fewest, *others = sorted(choices, key=len)
        for case in fewest:
            spend("proof", 1 + len(values) + len(others))
            extended = dict(values)
            if (more := _assume(case, extended)) is not None:
                branches.append((extended, others + more))
    return None


def _still_open(choices: list[Cases], values: dict[Term, bool]) -> list[Cases]:
    """The choices that are not yet met, without their cases that are already ruled out."""
    return [
        [case for case in cases if all(values.get(part, value) == value for part, value in case)]
        for cases in choices
        if not any(all(values.get(part) == value for part, value in case) for case in cases)
    ]


def _assume(case: list[Signed], values: dict[Term, bool]) -> list[Cases] | None:
    """Record a case and what it forces. Return the choices that it leaves, or None on a clash."""
    pending, choices = list(case), []
    while pending:
        part, value = pending.pop()
        spend("proof", 1 + len(part.args))
        if part not in values:
            values[part] = value
            cases = _cases(part, value)
            if len(cases) == 1:
                pending += cases[0]
            else:
                choices.append(cases)
        elif values[part] != value:
            return None
    return choices


def _cases(part: Term, value: bool) -> Cases:
    """The ways in which a proposition can have this truth value."""
    match part.op, value, part.args:
        case ("and" | "true", True, args) | ("or" | "false", False, args):
            return [[(arg, value) for arg in args]]
        case "and" | "true" | "or" | "false", _, args:
            return [[(arg, value)] for arg in args]
        case "not", _, (inside,):
            return [[(inside, not value)]]
        case "implies", True, (left, right):
            return [[(left, False)], [(right, True)]]
        case "implies", False, (left, right):
            return [[(left, True), (right, False)]]
        case "iff", _, (left, right):
            return [[(left, True), (right, value)], [(left, False), (right, not value)]]
    return [[]]
