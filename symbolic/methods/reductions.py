"""The methods that solve a game through a smaller one. A game that can be proved is left whole."""

from collections.abc import Set
from contextlib import suppress
from functools import partial
from math import inf

from symbolic.core import ir
from symbolic.core.budget import allowing
from symbolic.core.errors import BadInput, Declined, LimitReached
from symbolic.core.limits import limits
from symbolic.engine.allowances import (
    FIRST_THROWS,
    MOMENTS,
    ORBITS_PER_STATE,
    PROVABLE_STATES,
    THROWS_PER_STATE,
)
from symbolic.engine.facts import Answer
from symbolic.engine.planner import Problem, answer
from symbolic.methods.finite.graph import explore
from symbolic.methods.finite.solver import FiniteSolved, solve_finite
from symbolic.methods.table import METHODS
from symbolic.methods.values import SMALL, listed, provable, solve_program
from symbolic.model.fast_machine import QuickMachine
from symbolic.model.machine import Machine

MANY_ROUNDS = 1000
_AS_WRITTEN = "a fault or a limit is best reported for the game as it is written"
_GATHERING = frozenset({".append", "sorted", "min", "max", "[]"})


def by_faces(problem: Problem) -> Answer:
    has_pool = any(isinstance(x, ir.Draw) and x.kind == "pool" for x in problem.program.code)
    if not (has_pool or _uses(problem.program, _GATHERING)):
        raise Declined("no dice are gathered in a list")
    from symbolic.methods.faces.system import FaceByFace, FacesSolved
    from symbolic.methods.transform.list_summaries import summarised

    machine = Machine(problem.program, problem.values)
    system = FaceByFace(machine)
    with suppress(Declined, LimitReached), allowing("arithmetic", FIRST_THROWS):
        explore(system, problem.program.goal, SMALL)
    if system.width <= 2 * PROVABLE_STATES or machine.makes_text:
        raise Declined("no throw of many dice is read in a way that is understood")
    if not system.ranks and summarised(machine):
        raise Declined("the dice are only added up or counted")
    graph, work = None, THROWS_PER_STATE * limits().states / (3 if system.width == inf else 1)
    with suppress(LimitReached), allowing("arithmetic", work):
        graph = explore(system, problem.program.goal, limits().states)
    if graph is None:
        raise Declined("the states are too many, even face by face")
    return Answer.solving(FacesSolved(graph, problem.digits, partial(listed, problem)))


def _uses(program: ir.Program, ops: Set[str]) -> bool:
    parts = (part for here in program.code for expr in ir.operands(here) for part in ir.walk(expr))
    return any(isinstance(part, ir.Op) and part.op in ops and ir.free_names(part) for part in parts)


def by_capping(problem: Problem) -> Answer:
    if not _uses(problem.program, {"set_item"}):
        raise Declined("no item of a list is changed")
    from symbolic.methods.transform.capped_counts import CappedSolved, capped

    if (found := capped(Machine(problem.program, problem.values))) is None:
        raise Declined("no counts only rise and are only compared with constants")
    if graph := provable(problem):
        return Answer.solving(FiniteSolved(graph, problem.digits))
    try:
        inner = solve_program(found[0].machine.program, problem.values, problem.digits)
    except (BadInput, LimitReached):
        raise Declined(_AS_WRITTEN) from None
    return Answer.solving(CappedSolved(inner, *found))


def by_affine_variables(problem: Problem) -> Answer:
    if problem.program.has_choices:
        raise Declined("the best of several options is not affine")
    from symbolic.methods.affine import AffineSolved

    try:
        with allowing("arithmetic", MOMENTS):
            return Answer.solving(
                AffineSolved(problem.program, problem.values, partial(listed, problem))
            )
    except (BadInput, LimitReached):
        raise Declined(_AS_WRITTEN) from None


def by_symmetry(problem: Problem) -> Answer:
    if problem.program.has_choices:
        raise Declined("a strategy is easier to read for the game as it is written")
    return _on_orbits(problem)


def by_symmetry_with_choices(problem: Problem) -> Answer:
    if not problem.program.has_choices:
        raise Declined("there is no choice")
    return _on_orbits(problem)


def _on_orbits(problem: Problem) -> Answer:
    from symbolic.methods.labels.solver import SymmetricSolved, orbits_of

    try:
        orbits = orbits_of(QuickMachine(problem.program, problem.values))
        with allowing("arithmetic", ORBITS_PER_STATE * limits().states):
            graph = explore(orbits, problem.program.goal, limits().states)
    except (BadInput, LimitReached):
        raise Declined(_AS_WRITTEN) from None
    if graph is None:
        raise Declined("the states are too many, even up to renaming")
    return Answer.solving(SymmetricSolved(orbits, graph, problem.digits))


def by_summaries(problem: Problem) -> Answer:
    from symbolic.methods.transform.change_of_variables import Translated
    from symbolic.methods.transform.list_summaries import summarised

    rewriting = summarised(Machine(problem.program, problem.values))
    if rewriting is None:
        raise Declined("no growing list is read only through its summaries")
    if graph := provable(problem):
        return Answer.solving(FiniteSolved(graph, problem.digits))
    try:
        inner = solve_program(rewriting.machine.program, problem.values, problem.digits)
    except BadInput:
        raise Declined("a summary fails where the game may not, as a sum of words does") from None
    solved = Translated(inner, rewriting)
    solved.method += " Of a growing list or text, only what the game reads is kept."
    return Answer.solving(solved)


def by_fusing(problem: Problem) -> Answer:
    """Ties are broken by counting rolls, so only a game without choices may have them fused."""
    from symbolic.methods.transform.change_of_variables import Rewriting, Translated

    program = problem.program
    machine = QuickMachine(program, problem.values, fused=True)
    if program.has_choices or not machine.can_fuse():
        raise Declined("no rolls can be made as one")
    solved = solve_finite(machine, program.goal, problem.digits)
    return Answer.solving(Translated(solved, Rewriting(machine, machine, {})))


def by_independent_rounds(problem: Problem) -> Answer:
    from symbolic.methods.independent_rounds import RoundsSolved, independent_rounds

    rounds = independent_rounds(problem)
    if rounds.number < MANY_ROUNDS:
        raise Declined("the rounds are few")
    if rounds.number < PROVABLE_STATES and provable(problem):
        raise Declined("the states are few enough for a proof")
    return Answer.solving(
        RoundsSolved(
            problem,
            rounds,
            lambda part: answer(part, "value", METHODS).game,
            partial(listed, problem),
        )
    )
