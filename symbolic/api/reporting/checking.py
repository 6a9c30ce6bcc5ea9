"""The table of numerical checks: each result beside one that was found another way."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import sympy

from symbolic.api.expand import Expansion
from symbolic.api.reporting.blocks import approximately, decimal
from symbolic.api.reporting.study import Study
from symbolic.api.results import Enclosure, Result
from symbolic.api.simulate import simulate
from symbolic.core.budget import attempting
from symbolic.core.errors import BadInput, NoAnswer
from symbolic.core.limits import limits, using
from symbolic.core.values import literal
from symbolic.engine import allowances
from symbolic.engine.facts import Answer, Decision
from symbolic.methods.values import solve_program
from symbolic.render import document as doc
from symbolic.render.formula import latex

Row = tuple[doc.Text, ...]

GAMES = 4000
_DIGITS = 60
_SMALL, _STAND_IN = 400, 20
_LISTED = 40
_LARGE = (10**2, 10**4, 10**6)
_MODEST = {"states": 5000, "items": 1000}
"""A large size is checked only if the solver can take it without listing much."""


def checks(study: Study, simulated: bool = True) -> doc.Section | None:
    body: list[doc.Block] = []
    if rows := [*_formula_rows(study), *_threshold_rows(study), *_expansion_rows(study)]:
        lead = "Each formula stands beside the solver's value at that size. Their difference is "
        lead += f"taken at {_DIGITS} digits, or exactly where the formula is rational."
        columns = ("quantity", "at", "formula", "solver", "difference")
        body += [doc.paragraph(lead), doc.Table(columns, rows)]
    body += _simulation(study) if simulated else []
    return doc.Section("checks", "Numerical checks", body, appendix=True) if body else None


def _sizes(study: Study) -> list[dict[str, int | Fraction]]:
    """The symbols as they are set, and the first of them a little larger.

    A formula may hold a sum or a factorial, so large whole numbers give way to small ones.
    """
    given = {name: study.values[name] for name in study.symbols}
    large = sorted({value for value in given.values() if type(value) is int and value > _SMALL})
    given = {name: _STAND_IN + large.index(x) if x in large else x for name, x in given.items()}
    first = study.symbols[0] if study.symbols else ""
    steps = (1, 2) if type(given.get(first)) is int else ()
    return [given, *(given | {first: given[first] + step} for step in steps)]


def _evaluated(expr: sympy.Basic, at: dict[str, int | Fraction]) -> Fraction:
    value = expr.subs({sympy.Symbol(name): sympy.Rational(x) for name, x in at.items()}).doit()
    value = value if value.is_Rational else value.evalf(_DIGITS)
    if not (value.is_Rational or value.is_Float):
        raise NoAnswer("the formula gives no number here")
    exact = sympy.Rational(value)
    return Fraction(int(exact.p), int(exact.q))


def _row(
    study: Study, name: str, at: dict[str, int | Fraction], formula: Fraction, solver: Result
) -> Row:
    if solver.fraction is None and solver.exact is not None:
        raise NoAnswer("the solver's value is infinite")
    value = solver.fraction
    gap = formula - (Enclosure(solver.lower, solver.upper).midpoint if value is None else value)
    sizes = (f"{study.letters.latex(n)} = {latex(x)}" for n, x in at.items())
    place = doc.Math(r",\ ".join(sizes) or "-")
    return name, place, decimal(formula, 10), approximately(solver, 10), decimal(abs(gap), 2)


def _holds(study: Study, at: dict[str, int | Fraction]) -> bool:
    values = {sympy.Symbol(name): sympy.Rational(x) for name, x in at.items()}
    conditions = study.formulas.conditions if study.formulas else ()
    return all(condition.subs(values) is sympy.true for condition in conditions)


def _formula_rows(study: Study) -> Iterator[Row]:
    found = study.formulas
    for name, key in (("mean", "value"), ("variance", "variance")):
        for at in _sizes(study) if found and name in found and found[name].chains else ():
            with suppress(NoAnswer, BadInput):
                if found and _holds(study, at):
                    solver = study.solved_at(at)[key]
                    yield _row(study, name, at, _evaluated(found[name].exact, at), solver)


def threshold_policy(choice: Decision, threshold: int | Fraction) -> str:
    test = f"{choice.total} < {literal(threshold)}"
    return f"{literal(choice.go)} if {test} else {literal(choice.stop)}"


def _threshold_rows(study: Study) -> Iterator[Row]:
    found = study.formulas
    if found and (fact := found.stated.get("threshold")) and fact.at:
        for at in _sizes(study):
            with suppress(NoAnswer, BadInput):
                policy = threshold_policy(fact.at, _evaluated(found.threshold, at))
                value = study.solved_at(at, policy)["value"].fraction
                if value is not None and _holds(study, at):
                    yield _row(
                        study, "value at the threshold", at, value, study.solved_at(at)["value"]
                    )


def _expansion_rows(study: Study) -> Iterator[Row]:
    """The solver may not read the formula that was expanded, so that is tried at a modest size."""
    for name in ("mean", "variance"):
        series = study.expanded.get(name) if study.expanded else None
        if not isinstance(series, Expansion) or series.error == 0:
            continue
        fact = study.expanded.expansions.facts[f"{name}_series"] if study.expanded else None
        for size in (_LISTED,) if fact and isinstance(fact.witness, Answer) else _LARGE:
            at: dict[str, int | Fraction] = {study.symbols[0]: size}
            if not all(condition.subs(at) for condition in series.conditions):
                continue
            with suppress(NoAnswer, BadInput), using(replace(limits(), **_MODEST)):
                solved = solve_program(study.game.compile(study.policy), {**study.values, **at}, 40)
                truth = Result.of(solved.value if name == "mean" else solved.variance())
                yield _row(study, f"{name}, expanded", at, _evaluated(series.exact, at), truth)


def _simulation(study: Study) -> list[doc.Block]:
    solution = study.solution
    if solution is None:
        return []
    with suppress(NoAnswer):
        with attempting(allowances.SIMULATION):
            run = simulate(study.game, study.values, policy=study.policy, games=GAMES, seed=0)
        lead = f"Playing the source itself {GAMES:,} times, from seed 0, gives the mean "
        level = f", and the {run.level * 100}% confidence interval "
        interval = doc.Math(run["interval"].with_digits(2).latex())
        value = approximately(solution["value"], 5)
        mean = approximately(run["mean"], 5)
        held = solution["value"].fraction is None or solution["value"].fraction in run.interval
        verdict = "." if held else ". One such interval in twenty misses it, as this one does."
        return [doc.paragraph(lead, mean, level, interval, ". The value is ", value, verdict)]
    return []
