"""The methods that solve a game at given values of its parameters."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from itertools import islice

from symbolic.core.budget import allowing
from symbolic.core.errors import Declined, LimitReached, NoAnswer
from symbolic.core.ir import Program, Value, loop_heads
from symbolic.core.limits import limits, using
from symbolic.engine.allowances import BEFORE_ARRAYS, PROVABLE_STATES
from symbolic.engine.facts import Answer
from symbolic.engine.planner import Problem, answer
from symbolic.engine.solved import Solved
from symbolic.methods.finite.graph import Explorer, Graph, explore, without_collection
from symbolic.methods.finite.solver import FiniteSolved
from symbolic.methods.table import METHODS
from symbolic.model.fast_machine import QuickMachine
from symbolic.model.machine import Chance, Machine, State

SMALL = 400
"""A game with no more states or faces than this is solved before heavier modules are imported."""
MODEST = 45_000
MOST_TRANSITIONS = 1_000_000
_LISTING = ("a table for a proof", "symmetry", "symmetry among options", "fused rolls", "a table")
LEAST_SIZE = 12
"""A formula is not looked for in a parameter that is no larger."""


def solve_program(program: Program, values: Mapping[str, Value], digits: int | None) -> Solved:
    """By the game's states or structure alone, and so fit to check a formula."""
    return answer(Problem(program, values, digits=digits), "value", METHODS).game


def by_order_statistics(problem: Problem) -> Answer:
    if not problem.program.has_choices:
        raise Declined("there is no choice of dice to freeze")
    from symbolic.methods.pools.solver import attempt

    solved = attempt(problem.program, problem.values, problem.digits)
    return _answer(solved, "the rounds do not each freeze some dice of one pool")


def by_small_table(problem: Problem) -> Answer:
    graph = None
    with suppress(LimitReached), _with_few_faces():
        graph = explore(Machine(problem.program, problem.values), problem.program.goal, SMALL)
    if graph is None:
        raise Declined("the game is not small")
    return Answer.solving(FiniteSolved(graph, problem.digits))


def by_hazard_rate(problem: Problem) -> Answer:
    from symbolic.methods.hazard.solver import attempt

    with suppress(LimitReached), _with_few_faces():
        if _fans_out(Machine(problem.program, problem.values)):
            raise Declined("a round can lead to three or more others")
    solved = attempt(problem.program, problem.values, problem.digits)
    return _answer(solved, "play is not a long run of rounds that each end it or go on")


def by_tail(problem: Problem) -> Answer:
    from symbolic.methods.tail.attempt import attempt

    try:
        solved = attempt(problem.program, problem.values, problem.digits)
    except Declined as reason:  # No later method can list infinitely many states.
        raise NoAnswer(reason.cause, reason.cure) from None
    return _answer(solved, "no variable is unbounded")


def by_provable_table(problem: Problem) -> Answer:
    if (graph := provable(problem)) is None:
        raise Declined("the states are too many for a proof")
    return Answer.solving(FiniteSolved(graph, problem.digits))


def by_modest_table(problem: Problem) -> Answer:
    """Loading numpy and scipy takes as long as listing so many states, if their moves are quick."""
    with allowing("arithmetic", BEFORE_ARRAYS):
        graph = _at_most(problem, MODEST)
    if graph is None:
        raise Declined("the states are many")
    return Answer.solving(FiniteSolved(graph, problem.digits))


def by_arrays(problem: Problem) -> Answer:
    from symbolic.methods.arrays.exploration import explored
    from symbolic.methods.arrays.solver import ArraySolved

    machine = Machine(problem.program, problem.values)
    try:
        graph = explored(machine)
    except LimitReached as refusal:
        problem.found["too many"] = refusal.with_traceback(None)
        raise Declined("the states or their moves are too many") from None
    return Answer.solving(ArraySolved(graph, problem.digits, lambda: listed(problem)))


def by_stages(problem: Problem) -> Answer:
    """Only for a game too large to list, since it gives neither exact values nor a strategy."""
    if "too many" not in problem.found:
        raise Declined("the states may be few enough to list")
    from symbolic.methods.arrays.staged_solver import StagedSolved

    machine = Machine(problem.program, problem.values)
    try:
        return Answer.solving(StagedSolved(machine, lambda: listed(problem)))
    except LimitReached:
        raise Declined("even the starts of turns are too many") from None


def listed(problem: Problem) -> Solved:
    """By a method that also gives the variance and the law."""
    return answer(problem, "value", [each for each in METHODS if each.name in _LISTING]).game


def by_table(problem: Problem) -> Answer:
    """If the states turn out to be too many, a formula has the last word."""
    try:
        if "too many" in problem.found:
            raise problem.found["too many"]
        with without_collection():
            graph = _explorer(problem).graph()
        assert graph is not None, "only `most_states` makes an explorer give up"
        return Answer.solving(FiniteSolved(graph, problem.digits))
    except LimitReached:
        if sizes := _sizes(problem, LEAST_SIZE):
            with suppress(Declined):
                return _through_formula(problem, sizes)
        raise


def by_formula(problem: Problem) -> Answer:
    """For a size past the limit on states, or a large one in a game whose dice are large too."""
    if not (sizes := _sizes(problem, SMALL)):
        raise Declined("no parameter is large")
    largest, is_wide = problem.values[sizes[0]], _has_large_dice(problem)
    if not is_wide and largest < limits().states // 2:
        raise Declined("the states may be few enough to list")
    most = MOST_TRANSITIONS // largest if is_wide else PROVABLE_STATES
    if most > 1 and (graph := _at_most(problem, min(most, PROVABLE_STATES))):
        return Answer.solving(FiniteSolved(graph, problem.digits))
    return _through_formula(problem, sizes)


def _through_formula(problem: Problem, sizes: tuple[str, ...]) -> Answer:
    from symbolic.methods.large_games import FormulaSolved

    def solved() -> Solved:
        return solve_program(problem.program, problem.values, problem.digits)

    return Answer.solving(FormulaSolved(problem, sizes, solved))


def provable(problem: Problem) -> Graph | None:
    """The game as it is written, if a proof could follow it."""
    return _at_most(problem, PROVABLE_STATES)


def _at_most(problem: Problem, states: int) -> Graph | None:
    with suppress(LimitReached):
        return _explorer(problem).graph(states)
    return None


def _explorer(problem: Problem) -> Explorer:
    """One for all the methods, which ask for more and more states."""
    if "explorer" not in problem.found:
        machine = QuickMachine(problem.program, problem.values)
        problem.found["explorer"] = Explorer(machine, problem.program.goal)
    explorer: Explorer = problem.found["explorer"]
    return explorer


def _sizes(problem: Problem, least: int) -> tuple[str, ...]:
    """The whole parameters above this that a formula may be derived in, the largest first."""
    sizes = {name: x for name, x in problem.values.items() if type(x) is int and x > least}
    return tuple(sorted(sizes, key=sizes.__getitem__, reverse=True)) if problem.may_derive else ()


def _has_large_dice(problem: Problem) -> bool:
    try:
        with _with_few_faces():
            machine = Machine(problem.program, problem.values)
            states = [machine.start[1]]
            for state in islice(filter(None, states), SMALL // 10):
                step = machine.expand(state)
                states += [
                    after for _, after in (step.weights if isinstance(step, Chance) else step.edges)
                ]
    except LimitReached:
        return True
    return False


def _answer(solved: Solved | None, otherwise: str) -> Answer:
    if solved is None:
        raise Declined(otherwise)
    return Answer.solving(solved)


def _fans_out(machine: Machine) -> bool:
    """Whether a round of a game's only loop is seen to lead to three or more different rounds.

    Such a game has no single counter, which would take seconds to find out symbolically.
    """
    heads, start = loop_heads(machine.program), machine.start[1]
    if len(heads) != 1 or start is None or start[0] < min(heads):
        return False
    within, rounds = [start], set[State]()
    for state in islice(within, SMALL):
        step = machine.expand(state)
        reached = [after for _, after in step.weights if after] if isinstance(step, Chance) else []
        rounds |= {after for after in reached if after[0] == start[0] and after != start}
        within += [after for after in reached if after[0] > start[0]]
    return len(rounds) > 2


def _with_few_faces() -> AbstractContextManager[object]:
    return using(replace(limits(), items=min(SMALL, limits().items)))
