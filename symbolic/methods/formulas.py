"""The closed forms of a game, held against the exact solver."""

from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from symbolic.asymptotics.conditions import eventually
from symbolic.core.errors import BadInput, Declined, LimitReached, NoAnswer
from symbolic.core.ir import Program, Value
from symbolic.engine.facts import Answer
from symbolic.engine.orders import on_request
from symbolic.engine.planner import Method, Problem, answer
from symbolic.methods.checking import checked
from symbolic.methods.shape import shape_facts
from symbolic.methods.table import GUESS, METHODS, WALK
from symbolic.model.constants import constants
from symbolic.model.machine import Machine


def derive_formulas(
    program: Program,
    values: Mapping[str, Value],
    symbols: Iterable[str] = (),
    moments: int = 2,
    pgf: bool = False,
) -> Answer:
    problem = Problem(program, values, tuple(dict.fromkeys(symbols)), moments=moments, pgf=pgf)
    try:
        return _checked_formulas(problem)
    except Declined as refusal:
        named = f" in {', '.join(problem.symbols)}" if problem.symbols else ""
        raise NoAnswer(
            f"no closed form was found{named}: {refusal.cause}",
            "Leave fewer parameters symbolic, or use `solve` for one size at a time. "
            "`derive --explain` gives each method's reason.",
            reasons=refusal.reasons,
        ) from None


def large_formulas(problem: Problem) -> Answer:
    """Formulas for the large values of the first symbol, by the quickest method that has them."""
    with suppress(Declined):
        return checked(answer(problem, "formulas", [WALK]))
    found, name = _checked_formulas(problem, whole=False), problem.symbols[0]
    size, marks = found.setting.symbols[name], constants(problem.program, problem.values, name)
    conditions = (each for fact in found.facts.values() for each in fact.where)
    if not size.is_integer or all(eventually(each, size) is not False for each in conditions):
        return found
    past = 12 * int(max(map(abs, [problem.values[name], *marks]))) + 12
    try:
        return _checked_formulas(
            replace(problem, values={**problem.values, name: past}), whole=False
        )
    except BadInput as error:
        raise Declined(f"the game is faulty at {name} = {past}: {error.cause}") from None


def _checked_formulas(problem: Problem, whole: bool = True) -> Answer:
    """If not `whole`, then of what is said of a position only the threshold is kept."""
    _try_first_round(problem.program, problem.values)
    found = found_formulas(problem)
    kept = {k: f for k, f in found.facts.items() if whole or f.at is None or k == "threshold"}
    if not (whole or "mean" in kept):
        raise Declined("the mean has no closed form")
    return checked(replace(found, facts=kept))


def _methods(problem: Problem) -> list[Method]:
    return [
        method
        for method in METHODS
        if method.gives == "formulas" and method.symbols <= len(problem.symbols)
        if problem.may_guess or method.name != GUESS
    ]


def found_formulas(problem: Problem) -> Answer:
    """What was asked for and is missing comes from the later methods, if one of them gives it."""
    found = answer(problem, "formulas", _methods(problem))
    facts = dict(found.facts)
    wanted = {"mean", *on_request(problem.moments, problem.pgf)}
    wanted |= set() if problem.program.has_choices else {"variance"}
    others = later_answers(found)
    while (missing := wanted - facts.keys()) and (later := next(others, None)):
        facts |= {name: fact for name, fact in later.facts.items() if name in missing}
    facts |= {fact.quantity: fact for fact in shape_facts(facts, found.setting.facts)}
    return replace(found, facts=facts)


def later_answers(found: Answer, but: Container[str] = ()) -> Iterator[Answer]:
    """Those of the methods after the one that gave this answer."""
    methods = _methods(found.asked)
    while methods := [m for m in methods[len(found.declined) + 1 :] if m.name not in but]:
        try:
            found = answer(found.asked, "formulas", methods)
        except Declined:
            return
        yield found


def _try_first_round(program: Program, values: Mapping[str, Value]) -> None:
    """A game that is faulty from the start gets the language's own message, with its line."""
    with suppress(LimitReached):
        machine = Machine(program, values)
        if machine.start[1] is not None:
            machine.expand(machine.start[1])
