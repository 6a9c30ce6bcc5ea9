"""The guarded commands of a finite game: its rules as formulas, split by the tests they make."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from symbolic.core import ir
from symbolic.core.errors import Declined, NoAnswer
from symbolic.core.ir import Value
from symbolic.core.operations import options
from symbolic.core.values import ascending, show
from symbolic.export.tracing import LARGEST, Pin, Test, Trace, Traced, literal
from symbolic.methods.tail.tail_domain import Stepper
from symbolic.methods.tail.unknowns import has_symbol
from symbolic.model.machine import LAWS, Edge, Machine, State

Pay = Callable[[Value, bool], Value]

MOST_COMMANDS = 50_000
RESERVED = """
A C E F G I P Pmax Pmin R Rmax Rmin S T U W X at bool ceil clock const ctmc double dtmc endinit
endinvariant endmodule endobservables endplayer endrewards endsystem false filter floor formula
func game global init int invariant label log ma max mdp min mod module nondeterministic
observable observables of player pomdp popta pow prob probabilistic pta rate rewards round smg
stochastic system true atLeastOneOf atMostOneOf csg ctmdp exactlyOneOf idtmc imdp ipomdp lts tsg
"""
_MISREAD = re.compile("^(?=true|false)|(?<=end)(?=module|rewards)")
"""Storm takes these words for keywords even as parts of a name. Each gets a letter put in."""


class Command(NamedTuple):
    point: int
    action: str
    guard: str
    updates: str
    rewards: tuple[str, ...]
    """The mean reward of the step, in each way of counting."""


class Names:
    """Gives each thing its own identifier, as close to its name as PRISM allows."""

    def __init__(self) -> None:
        self.given: dict[Hashable, str] = {}
        self.taken = set(RESERVED.split())

    def of(self, thing: Hashable, wish: str) -> str:
        if thing not in self.given:
            plain = unicodedata.normalize("NFKD", wish).encode("ascii", "ignore").decode()
            stem = "_".join(re.findall("[A-Za-z0-9]+", plain)) or "value"
            name = stem = _MISREAD.sub("x_", stem)
            number = 1
            while name in self.taken:
                number += 1
                name = f"{stem}_{number}"
            self.given[thing] = name
            self.taken.add(name)
        return self.given[thing]


class Variable:
    """A variable with the values that it takes. Those that are not all whole are numbered."""

    def __init__(self, name: str, values: Iterable[Value]) -> None:
        self.name, self.values = name, ascending(values)
        self.is_coded = not all(isinstance(value, int) for value in self.values)
        self.codes = {v: i if self.is_coded else int(v) for i, v in enumerate(self.values)}
        self.low, self.high = min(self.codes.values()), max(self.codes.values())
        if max(-self.low, self.high) > LARGEST:
            raise NoAnswer(
                f"`{name}` passes {LARGEST:,}, the largest integer that PRISM has",
                "Export a smaller game.",
            )
        self.idle = min(max(0, self.low), self.high)
        """What it holds where the game does not need it, so that equal states stay equal."""


class Commands:
    """Each of `pays` turns a reward, and whether it is the last, into what the model counts."""

    def __init__(self, machine: Machine, states: Sequence[State], pays: Sequence[Pay]) -> None:
        self.machine, self.stepper, self.pays, self.names = machine, Stepper(machine), pays, Names()
        seen: dict[str, set[Value]] = defaultdict(set)
        for state in states:
            for name, value in machine.variables(state).items():
                seen[name].add(value)
        self.variables = {
            name: Variable(self.names.of(name, _stem(name)), values)
            for name, values in seen.items()
        }
        self.numbers = {name: number for number, name in enumerate(self.variables)}
        self.ranges = {v.name: (v.low, v.high) for v in self.variables.values()}
        self.places = {point: i for i, point in enumerate(sorted({s[0] for s in states}), 1)}
        self.found: dict[Command, None] = {}
        self.asked: dict[int, list[Any]] = defaultdict(list)
        for state in states:
            self.cover(state)

    def encoded(self, state: State) -> list[int]:
        held = self.machine.variables(state)
        return [v.codes[held[n]] if n in held else v.idle for n, v in self.variables.items()]

    def cover(self, state: State) -> None:
        """Trace a state, unless one that passes the same tests has been traced.

        `asked` is a tree of those tests. A node is [test, branches], and a leaf is [None, {}].
        """
        values, node = self.encoded(state), self.asked[state[0]]
        while node and node[0]:
            node = node[1][node[0](values)]
        if node:
            return
        tests: list[Test] = []
        self.found.update(dict.fromkeys(self.commands_at(state, tests)))
        if len(self.found) > MOST_COMMANDS:
            raise NoAnswer(
                f"this game needs more than {MOST_COMMANDS:,} PRISM commands",
                "Export a smaller game, or keep whole numbers in place of lists and sets.",
            )
        node = self.asked[state[0]]
        for test in [*tests, None]:
            node += [] if node else [test, defaultdict(list)]
            node = node[1][test(values)] if test else node

    def commands_at(self, state: State, tests: list[Test]) -> Iterator[Command]:
        here = self.machine.program.code[state[0]]
        if isinstance(here, ir.Draw):
            yield self.traced(state, tests, here.kind, lambda held: self.draws(here, held))
            return
        for option in options(self.stepper.arguments(state)[0]):
            words = option if isinstance(option, str) else show(option).replace("-", "minus ")
            wish = words if words[:1].isalpha() else f"choose {words}"
            action = self.names.of(("option", option), wish)
            yield self.traced(state, tests, action, lambda held, o=option: self.picks(o, held))

    def draws(self, here: ir.Draw, state: State) -> list[tuple[Value, Value]]:
        """The outcomes of a roll, with their chances."""
        if here.kind == "flip" and isinstance(chance := self.stepper.arguments(state)[0], Traced):
            if not chance or not chance - 1:
                return [(chance.value == 1, 1)]
            return [(True, chance), (False, 1 - chance)]
        total, outcomes = LAWS[here.kind](*self.known_arguments(state))
        return [(outcome, Fraction(weight, total)) for outcome, weight in outcomes]

    def picks(self, option: Value, state: State) -> list[tuple[Value, Value]]:
        self.known_arguments(state)
        return [(option, 1)]

    def known_arguments(self, state: State) -> list[Value]:
        arguments = self.stepper.arguments(state)
        if has_symbol(arguments):
            used = ir.free_names(*ir.operands(self.machine.program.code[state[0]]))
            raise Pin(self.numbers[name] for name in used if name in self.stepper.names(state))
        return arguments

    def traced(
        self,
        state: State,
        tests: list[Test],
        action: str,
        outcomes: Callable[..., list[tuple[Value, Value]]],
    ) -> Command:
        held = {self.numbers[name]: value for name, value in self.machine.variables(state).items()}
        coded = (self.numbers[name] for name, v in self.variables.items() if v.is_coded)
        pinned = held.keys() & coded
        while True:
            trace = Trace(self.ranges, self.encoded(state), tests)
            for number in sorted(pinned):
                trace.pin(number)
            generic = (
                state[0],
                *(v if n in pinned else trace.variable(n) for n, v in held.items()),
            )
            try:
                return self.command(generic, trace, action, outcomes(generic))
            except Pin as pin:
                pinned |= pin.variables
            except Declined as reason:
                if pinned == held.keys():
                    raise NoAnswer("one step of this game is too long to write out") from reason
                pinned = set(held)

    def command(
        self, state: State, trace: Trace, action: str, outcomes: list[tuple[Value, Value]]
    ) -> Command:
        chances: dict[str, Value] = defaultdict(int)
        means: list[Value] = [0] * len(self.pays)
        for outcome, chance in outcomes:
            reward, after = self.stepper.follow(state, outcome)
            chances[self.updates(state, after)] += chance
            for place, pay in enumerate(self.pays):
                means[place] += chance * pay(reward, after is None)
        branches = [f"{formula(chance)} : {updates}" for updates, chance in chances.items()]
        updates = "\n      + ".join(branches) if len(chances) > 1 else next(iter(chances))
        guard = " & ".join([f"at={self.places[state[0]]}", *trace.guard()])
        return Command(state[0], action, guard, updates, tuple(map(formula, means)))

    def updates(self, before: State | None, after: State | None) -> str:
        old = self.assignments(before) if before else {}
        changes = [
            f"({name}'={text})"
            for name, text in self.assignments(after).items()
            if text != old.get(name)
        ]
        return " & ".join(changes) or "true"

    def assignments(self, state: State | None) -> dict[str, str]:
        held = self.machine.variables(state) if state else {}
        texts = {"at": str(self.places[state[0]] if state else 0)}
        for name, variable in self.variables.items():
            value = held.get(name)
            if not isinstance(value, Traced):
                texts[variable.name] = str(variable.codes[value] if name in held else variable.idle)
            elif variable.is_coded:
                raise Pin(value.variables)
            else:
                texts[variable.name] = str(value) if value.bottom.is_one() else f"floor({value})"
        return texts

    def opening(self, start: Edge) -> Command:
        """A step from a place of its own, for what is earned before the first roll or choice."""
        reward, state = start
        guard, updates = f"at={len(self.places) + 1}", self.updates(None, state)
        action = self.names.of(("start",), "start")
        rewards = tuple(formula(pay(reward, state is None)) for pay in self.pays)
        return Command(0, action, guard, updates, rewards)


def formula(number: Value) -> str:
    if isinstance(number, Traced):
        return str(number)
    top = literal(int(number.numerator))
    return top if number.denominator == 1 else f"{top}/{literal(number.denominator)}"


def _stem(name: str) -> str:
    stem = name.partition("#")[0]
    return stem if stem[:1].isalpha() else f"value {stem}"
