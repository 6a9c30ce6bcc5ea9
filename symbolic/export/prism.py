"""A finite game as a model in the PRISM language, which PRISM and Storm read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from operator import attrgetter, mul
from textwrap import wrap
from typing import NamedTuple

from symbolic.algebra.scc import END
from symbolic.core.errors import NoAnswer
from symbolic.core.ir import Program, Value
from symbolic.core.values import show
from symbolic.export.commands import Command, Commands, formula
from symbolic.methods.finite.end_components import staying
from symbolic.methods.finite.graph import MAX, MIN, Graph, explore
from symbolic.methods.tail.unbounded_variables import unbounded_sides
from symbolic.methods.tail.unknowns import listed
from symbolic.model.machine import Machine

NEGATIVE = (
    "Some rewards are negative, and no shift removes them. PRISM refuses such rewards, and Storm's "
    "default mode can give a wrong value for them. Use Storm's exact mode."
)


@dataclass(frozen=True)
class Query:
    """A way to get the value of the game: the model counts `sign` times the payoff, plus `shift`.

    `sense` is the player's wish for the payoff, or 0 if there is nothing to choose.
    """

    name: str
    sense: int
    sign: int = 1
    shift: Fraction = Fraction(0)

    @property
    def property(self) -> str:
        wish = {MAX: "max", MIN: "min", 0: ""}[self.sense * self.sign]
        return f'R{{"{self.name}"}}{wish}=? [F "end"]'

    def pay(self, reward: Value, is_last: bool) -> Value:
        counted = reward if self.sign > 0 else -reward
        return counted + self.shift if is_last and self.shift else counted


class Model(NamedTuple):
    text: str
    warnings: tuple[str, ...]
    """They stand in the text's opening comment too."""


def model(program: Program, values: Mapping[str, Value]) -> Model:
    """The model, with the property that gives the game's value in its opening comment."""
    machine = Machine(program, values)
    graph = _explored(machine)
    plainest, *others = _queries(graph)
    safe = next((query for query in (plainest, *others) if not _pays_below_0(graph, query)), None)
    queries = list(dict.fromkeys([safe or plainest, plainest]))
    warnings = () if safe else (NEGATIVE,)
    commands = Commands(machine, graph.states[1:], [query.pay for query in queries])
    steps = sorted(commands.found, key=attrgetter("point"))
    first = commands.assignments(machine.start[1])
    if machine.start[0] or machine.start[1] is None:
        steps.insert(0, commands.opening(machine.start))
        first["at"] = str(len(commands.places) + 1)
    sections = [
        _header(machine, graph, queries[0], warnings),
        ["mdp" if _has_choices(graph) else "dtmc"],
        ["module game", *_declarations(commands, first), *_commands(program, steps), "endmodule"],
        ['label "end" = at=0;'],
        *(_rewards(steps, place, query.name) for place, query in enumerate(queries)),
    ]
    return Model("\n\n".join("\n".join(section) for section in sections) + "\n", warnings)


def _explored(machine: Machine) -> Graph:
    if sides := unbounded_sides(machine):
        raise NoAnswer(
            f"{listed(name for name, _ in sides)} can take infinitely many values, and a PRISM "
            "model must be finite",
            "Put a limit in the game, or give a policy that stops.",
        )
    graph = explore(machine, machine.program.goal)
    assert graph is not None, "only `most_states` makes `explore` give up"
    if any(step.sense == -graph.sense for step in graph.steps):
        raise NoAnswer(
            "this game has an opponent, and a PRISM model has only one player",
            "Replace the opponent's choices by a fixed rule.",
        )
    return graph


def _has_choices(graph: Graph) -> bool:
    return any(step.sense for step in graph.steps)


def _queries(graph: Graph) -> list[Query]:
    """Those that give the value, the plainest first.

    A model checker gives infinite reward to play that never ends, so only a minimum shuns it.
    """
    sense, nodes = graph.sense * _has_choices(graph), range(1, len(graph.states))
    edges = (e for n in nodes for e in zip(graph.step(n).rewards, graph.targets[n], strict=True))
    last = {reward for reward, target in edges if target == END} or {graph.opening}
    queries = [
        Query("payoff", sense),
        Query("shortfall", sense, -1, Fraction(max(last))),
        Query("surplus", sense, 1, -Fraction(min(last))),
    ]
    can_stall = sense and staying(graph, nodes)
    return [query for query in queries if not (can_stall and sense * query.sign == MAX)]


def _pays_below_0(graph: Graph, query: Query) -> bool:
    """Whether some command has a negative reward: that of an option, or the mean of a roll."""
    for node in range(1, len(graph.states)):
        step = graph.step(node)
        edges = zip(step.rewards, graph.targets[node], strict=True)
        paid = [query.pay(reward, target == END) for reward, target in edges]
        if (min(paid) if step.sense else sum(map(mul, step.weights, paid))) < 0:
            return True
    return bool(query.pay(graph.opening, graph.first == END) < 0)


def _header(machine: Machine, graph: Graph, query: Query, warnings: Sequence[str]) -> list[str]:
    program = machine.program
    settings = ", ".join(f"{name}={show(value)}" for name, value in machine.values.items())
    lines = [
        f"{program.name}({settings}), from diceproof. It has {len(graph.states) - 1:,} states."
    ]
    lines += [f"Policy: {program.policy}"] if program.policy else []
    lines.append(f"Property: {query.property}")
    if query.sign < 0:
        lines.append(f"The value of the game is {formula(query.shift)} minus the result.")
    elif query.shift:
        lines.append(f"The value of the game is the result minus {formula(query.shift)}.")
    lines += [line for warning in warnings for line in wrap(f"Warning: {warning}", 96)]
    return list(map(_comment, lines))


def _declarations(commands: Commands, first: Mapping[str, str]) -> Iterator[str]:
    last = max(len(commands.places), int(first["at"]))
    yield f"  at : [0..{last}] init {first['at']};  // the next roll or choice; 0 at the end"
    for v in commands.variables.values():
        yield f"  {v.name} : [{v.low}..{max(v.high, v.low + 1)}] init {first[v.name]};"
        for value, code in v.codes.items() if v.is_coded else ():
            yield f"    {_comment(f'{code} is {show(value)}')}"


def _commands(program: Program, steps: list[Command]) -> Iterator[str]:
    source = program.source.split("\n")
    for point, group in groupby(steps, key=attrgetter("point")):
        line = program.code[point].line
        text = source[line - 1].strip() if point and 0 < line <= len(source) else ""
        heading = f"line {line}: {text}" if point else "before the first roll or choice"
        yield f"\n  {_comment(heading)}"
        for step in group:
            gap = "\n        " if "\n" in step.updates else " "
            yield f"  [{step.action}] {step.guard} ->{gap}{step.updates};"
    yield ""
    yield "  [] at=0 -> true;"


def _rewards(steps: list[Command], place: int, name: str) -> list[str]:
    paying = (step for step in steps if step.rewards[place] != "0")
    paid = [f"  [{step.action}] {step.guard} : {step.rewards[place]};" for step in paying]
    return [f'rewards "{name}"', *(paid or ["  [] at=0 : 0;"]), "endrewards"]


def _comment(text: str) -> str:
    """One line of ASCII, whatever the user's text holds."""
    return "// " + " ".join(text.split()).encode("ascii", "backslashreplace").decode()
