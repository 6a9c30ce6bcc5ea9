"""Drop the statements on which the result cannot depend: timers, plots, logs and seeds."""

import ast
from typing import Any

from symbolic.core.operations import METHODS
from symbolic.frontend.vocabulary import LIBRARY
from symbolic.rewriting.array_functions import FUNCTIONS
from symbolic.rewriting.kinds import Analysis, Kind, changed_by, tags
from symbolic.rewriting.libraries import EXITS, QUIET, SHUFFLE, is_draw
from symbolic.rewriting.simulation import Function, Simulation
from symbolic.rewriting.trees import (
    REFUSED,
    Block,
    Loop,
    Node,
    assigned,
    blocks,
    callee,
    callees,
    exits,
    header,
    is_library,
    reads,
    statements,
    walk,
    with_blocks,
)

_READING = {*(word[1:] for word in METHODS), *FUNCTIONS, "std", "var", "tolist", "astype"}
"""These methods change nothing."""
_IDLE = ("builtins.input", "builtins.open", "builtins.print", "display")


def slice_away(simulation: Simulation, scaffolded: bool) -> None:
    """In a `scaffolded` game, loops and checks that the result does not need go too."""
    analysis = Analysis(simulation)
    everything = simulation.bodies
    for function in simulation.functions.values():
        is_root = function.name == simulation.root
        _Slice(
            analysis, function, scaffolded and is_root, "symbolic.choose" in callees(everything)
        ).run()
    simulation.keep(simulation.reached([simulation.root]))


class _Slice:
    def __init__(
        self, analysis: Analysis, function: Function, scaffolded: bool, chooses: bool
    ) -> None:
        self.analysis, self.function, self.scaffolded = analysis, function, scaffolded
        self.needed: set[Node] = set()
        self.names: set[str] = set()
        self.sites: set[Any] = set()
        if chooses:  # A policy may read any number that the game keeps.
            own = analysis.simulation.variables(function) & analysis.simulation.owners.keys()
            self.names = {
                each
                for each in own
                if tags(analysis.held[each]) == {"number"} and not self.is_outside(each)
            }
        simple = list(statements(function.body))
        self.effects = {
            node: (assigned(header(node)), analysis.changed(header(node)) | self.lent(node))
            for node in simple
        }

    def is_outside(self, variable: str) -> bool:
        """Whether a variable is made of what the game language lacks."""
        found, size = {variable}, 0
        while size != (size := len(found)):
            for node in statements(self.function.body):
                found |= reads(header(node)) if assigned(header(node)) & found else set()
        return any(each == REFUSED or (is_library(each) and each not in LIBRARY) for each in found)

    def lent(self, node: Node) -> set[Any]:
        """The sites that are handed to something unknown, which may change them."""
        given: set[Kind] = set()
        for part in (part for part in walk(header(node)) if isinstance(part, ast.Call)):
            full = callee(part)
            modules = {k.detail for k in self.analysis.of(part.func) if k.tag == "outside"}
            if is_library(full) and full not in LIBRARY and not is_draw(full):
                modules.add(full.partition(".")[0])
            is_statement = isinstance(node, ast.Expr) and node.value is part
            if (
                modules - QUIET - (set() if is_statement else {"numpy", "builtins", "math"})
                and full not in _IDLE
            ):
                given.update(
                    *map(self.analysis.of, (*part.args, *(each.value for each in part.keywords)))
                )
            elif isinstance(part.func, ast.Attribute) and part.func.attr not in _READING:
                given |= self.analysis.of(part.func.value)
        return self.analysis.sites(self.analysis.within(given))

    def stays(self, node: Node) -> bool:
        """Whether a statement counts, whatever the result is made of."""
        optional = self.scaffolded or hasattr(node, "is_scaffolding")
        undefined = {each for each in reads(header(node)) if "#" not in each and "." not in each}
        if undefined - {*_IDLE} and not optional:
            return True
        if any(
            callee(part) == REFUSED and not hasattr(part, "is_guard") for part in walk(header(node))
        ):
            return True  # What could not be read may change anything.
        match node:
            case ast.Return():
                return True
            case ast.While() | ast.Assert() | ast.Raise():
                return not optional
            case ast.Expr(ast.Call(func) as value):
                full = callee(value)
                is_builtin = (
                    full.startswith("builtins.") and full not in LIBRARY and full not in _IDLE
                )
                nameless = (
                    isinstance(func, ast.Attribute)
                    and not self.analysis.of(func.value)
                    and not self.analysis.simulation.variables(self.function) & reads(func)
                )
                checks = full in self.analysis.simulation.functions and self.may_fail(full)
                return full in EXITS or (not optional and (is_builtin or nameless or checks))
            case ast.Expr() | ast.Assign() | ast.AugAssign() | ast.Delete() | ast.If() | ast.For():
                return False
        return not isinstance(node, ast.Break | ast.Continue | ast.Match | ast.Pass)

    def may_fail(self, helper: str) -> bool:
        simulation = self.analysis.simulation
        bodies = [
            s for each in simulation.reached([helper]) for s in simulation.functions[each].body
        ]
        return REFUSED in callees(bodies) or any(
            isinstance(n, ast.Assert | ast.Raise | ast.While) for n in walk(bodies)
        )

    def mark(self, body: Block) -> bool:
        for node in body:
            inside = sum(map(self.mark, blocks(node)))
            names, sites = self.effects[node]
            names = set() if isinstance(node, ast.For) and not names & self.names else names
            if node not in self.needed and (
                inside or names & self.names or sites & self.sites or self.stays(node)
            ):
                self.need(node)
        return any(node in self.needed for node in body)

    def need(self, node: Node) -> None:
        self.needed.add(node)
        parts = header(node)
        self.names |= (read := reads(parts))
        held = set[Kind]().union(*(self.analysis.held[each] for each in read))
        self.sites |= self.analysis.sites(self.analysis.within(held))
        if isinstance(node, Loop):
            self.needed.update(exits(node, ast.Break), exits(node, ast.Continue))

    def kept(self, body: Block) -> Block:
        return [with_blocks(node, self.kept) for node in body if node in self.needed]

    def run(self) -> None:
        self.needed.update(exits(self.function, ast.Break), exits(self.function, ast.Continue))
        size = -1
        while size != (size := len(self.needed)):
            self.mark(self.function.body)
        self.function.body = self.kept(self.function.body)


def has_effects(simulation: Simulation, root: Node) -> bool:
    """Whether it matters how often an expression is evaluated."""
    reached = simulation.reached(callees(root) & simulation.functions.keys())
    bodies = [root, *(s for each in reached for s in simulation.functions[each].body)]
    changes = any(changed_by(node) or isinstance(node, ast.NamedExpr) for node in walk(root))
    return changes or any(is_draw(each) or each == SHUFFLE for each in callees(bodies))
