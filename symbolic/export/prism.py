"""A finite game as a model in the PRISM language, which PRISM and Storm read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from operator import attrgetter

from symbolic.algebra.scc import END
from symbolic.core.errors import NoAnswer
from symbolic.core.ir import Program, Value
from symbolic.core.values import show
from symbolic.export.commands import Command, Commands, formula
from symbolic.methods.finite.end_components import staying
from symbolic.methods.finite.graph import MAX, Graph, explore
from symbolic.methods.tail.unbounded_variables import unbounded_sides
from symbolic.methods.tail.unknowns import listed
from symbolic.model.machine import Machine


@dataclass(frozen=True)
class Query:
    """How to get the value of the game from a model checker."""

    property: str
    ceiling: Fraction | None = None
    """If it is given, the model counts the shortfall from this, and the value is the difference."""

    def pay(self, reward: Value, is_last: bool) -> Value:
        return reward if self.ceiling is None else self.ceiling * is_last - reward


def model_text(program: Program, values: Mapping[str, Value]) -> str:
    """The model, with the property that gives the game's value in its opening comment."""
    machine = Machine(program, values)
    graph = _explored(machine)
    query = _query(graph)
    commands = Commands(machine, graph.states[1:], query.pay)
    steps = sorted(commands.found, key=attrgetter("point"))
    first = commands.assignments(machine.start[1])
    if machine.start[0] or machine.start[1] is None:
        steps.insert(0, commands.opening(machine.start))
        first["at"] = str(len(commands.places) + 1)
    sections = [
        _header(machine, graph, query),
        ["mdp" if _has_choices(graph) else "dtmc"],
        ["module game", *_declarations(commands, first), *_commands(program, steps), "endmodule"],
        ['label "end" = at=0;'],
        _rewards(steps, query),
    ]
    return "\n\n".join("\n".join(section) for section in sections) + "\n"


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


def _query(graph: Graph) -> Query:
    """A model checker gives infinite reward to play that never ends, so only a minimum shuns it."""
    if not _has_choices(graph):
        return Query('R{"payoff"}=? [F "end"]')
    nodes = range(1, len(graph.states))
    if graph.sense != MAX or not staying(graph, nodes):
        return Query(f'R{{"payoff"}}{"max" if graph.sense == MAX else "min"}=? [F "end"]')
    edges = (e for n in nodes for e in zip(graph.step(n).rewards, graph.targets[n], strict=True))
    ceiling = max((reward for reward, target in edges if target == END), default=0)
    return Query('R{"shortfall"}min=? [F "end"]', Fraction(ceiling))


def _header(machine: Machine, graph: Graph, query: Query) -> list[str]:
    program = machine.program
    settings = ", ".join(f"{name}={show(value)}" for name, value in machine.values.items())
    lines = [
        f"{program.name}({settings}), from diceproof. It has {len(graph.states) - 1:,} states."
    ]
    lines += [f"Policy: {program.policy}"] if program.policy else []
    lines.append(f"Property: {query.property}")
    if query.ceiling is not None:
        lines.append(f"The value of the game is {formula(query.ceiling)} minus the result.")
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


def _rewards(steps: list[Command], query: Query) -> list[str]:
    paid = [f"  [{s.action}] {s.guard} : {s.reward};" for s in steps if s.reward != "0"]
    name = "payoff" if query.ceiling is None else "shortfall"
    return [f'rewards "{name}"', *(paid or ["  [] at=0 : 0;"]), "endrewards"]


def _comment(text: str) -> str:
    """One line of ASCII, whatever the user's text holds."""
    return "// " + " ".join(text.split()).encode("ascii", "backslashreplace").decode()
