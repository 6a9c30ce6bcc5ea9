"""The same game with other variables, chosen so that it folds, or is even finite.

No roll or choice moves to another point, so a state of the original can be translated.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import permutations

from symbolic.algebra.bounds import Amount
from symbolic.core import ir
from symbolic.core.ir import Expr, Value, Var
from symbolic.engine.solved import Law, Solved, Strategy
from symbolic.frontend.builder import KEPT
from symbolic.frontend.liveness import Code, live_names, liveness
from symbolic.methods.tail.unbounded_variables import accumulators
from symbolic.methods.transform.passes import ZERO, Editor
from symbolic.model.machine import Machine, State


@dataclass(frozen=True)
class Rewriting:
    original: Machine
    machine: Machine
    meanings: Mapping[str, Expr]
    """Each new variable, in terms of the old ones."""

    def translated(self, state: State) -> State:
        old = self.original.variables(state)
        names = self.machine.program.live[state[0]]
        meanings = (self.meanings.get(name, Var(name)) for name in names)
        return (state[0], *(self.original.evaluate(expr, old) for expr in meanings))


class Translated(Solved):
    """The solution of a rewritten game, as a solution of the original."""

    def __init__(self, solved: Solved, rewriting: Rewriting) -> None:
        self.solved, self.rewriting = solved, rewriting
        self.value, self.method = solved.value, solved.method
        self.is_small = solved.is_small

    def strategy(self) -> Strategy | None:
        return self.solved.strategy()

    def best(self, state: State) -> tuple[Value, ...]:
        return self.solved.best(self.rewriting.translated(state))

    @property
    def played(self) -> Solved:
        """The solution that has the law."""
        return self.solved

    def variance(self) -> Amount:
        return self.played.variance()

    def law(self, most: int) -> Law:
        return self.played.law(most)

    def at(self, x: Fraction) -> tuple[Amount, Amount]:
        return self.played.at(x)


def simplified(machine: Machine) -> Rewriting | None:
    """None if the game has no list of counters, power of a counter, or counter paid at a rate."""
    editor = Editor(machine)
    for name in accumulators(machine.program):
        if name not in machine.program.parameters:
            editor.spread_out(name)
            editor.track_powers(name)
            editor.make_tally(name)
    return rewriting_of(editor)


def differences(machine: Machine, names: Collection[str]) -> Iterator[Rewriting]:
    """The game with one of these variables replaced by its lead over another, in each way."""
    for base, name in permutations(sorted(set(names) - set(machine.program.parameters)), 2):
        editor = Editor(machine)
        editor.track_lead(name, base)
        if rewriting := rewriting_of(editor):
            yield rewriting


def rewriting_of(editor: Editor) -> Rewriting | None:
    machine, program = editor.machine, editor.machine.program
    if editor.code == list(program.code):
        return None
    code = _without_dead_assignments(editor.code)
    live = live_names(code, program.parameters, constant=True)
    for point, here in enumerate(program.code):
        if point == 0 or isinstance(here, ir.Draw | ir.Choose):
            needed = ir.free_names(*(editor.meanings.get(name, Var(name)) for name in live[point]))
            if not needed <= set(program.live[point]):
                return None
    changed = replace(program, code=tuple(code), live=live)
    return Rewriting(machine, Machine(changed, machine.values), editor.meanings)


def _without_dead_assignments(code: Code) -> Code:
    """They are emptied rather than removed, so that no point moves."""
    live = liveness(code)
    return [
        replace(here, value=ZERO)
        if isinstance(here, ir.Assign) and here.name not in live[here.next] and here.name != KEPT
        else here
        for here in code
    ]
