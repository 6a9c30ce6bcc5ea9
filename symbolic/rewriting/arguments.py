"""What a script passes to its functions, as far as that can be read off without running it."""

import ast
from collections import defaultdict
from typing import NamedTuple

from symbolic.core.values import items
from symbolic.rewriting.kinds import changed_by
from symbolic.rewriting.simulation import TOP, Simulation, arguments, value_of
from symbolic.rewriting.trees import (
    Node,
    assigned,
    base_of,
    callee,
    cloned,
    expression,
    header,
    is_library,
    reads,
    statements,
    walk,
)


class Passed(NamedTuple):
    value: Node
    """An expression without local variables."""
    varies: bool
    """Whether the script also uses other values."""


class Arguments:
    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation
        self.given: dict[str, list[Node | None]] = defaultdict(list)
        """Every value that a variable gets. None is one that cannot be followed."""
        self.looped: set[str] = set()
        for function in simulation.functions.values():
            for statement in statements(function.body):
                self.note(statement)
        for function in simulation.functions.values():
            for each, default in function.defaults.items():
                self.given[each] = self.given[each] or [default]

    def note(self, statement: Node) -> None:
        functions, classes = self.simulation.functions, self.simulation.classes
        match statement:
            case ast.Assign([ast.Name(word)], value):
                self.given[word].append(value)
            case ast.For(ast.Name(word), source):
                self.loop(word, source)
            case _:
                for word in assigned(header(statement)):
                    self.given[word].append(None)
        for node in walk(header(statement)):
            if isinstance(node, ast.comprehension) and isinstance(node.target, ast.Name):
                self.loop(node.target.id, node.iter)
            target = changed_by(node) or (
                isinstance(getattr(node, "ctx", 0), ast.Store) and hasattr(node, "attr") and node
            )
            if target and isinstance(base := base_of(target), ast.Name):
                self.given[base.id].append(None)
            called = classes[callee(node)].maker if callee(node) in classes else callee(node)
            if called in functions and isinstance(
                found := arguments(node, functions[called]), dict
            ):
                for each, value in found.items():
                    self.given[each].append(value)
            elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
                for method in self.simulation.named(node.func) - self.simulation.named(
                    node.func.value
                ):
                    found = arguments(
                        ast.Call(node.func, [node.func.value, *node.args], node.keywords),
                        functions[method],
                    )
                    for each, value in found.items() if isinstance(found, dict) else ():
                        self.given[each].append(value)

    def loop(self, word: str, source: Node) -> None:
        self.looped.add(word)
        self.given[word].append(expression("list(S)[0]", source, S=source))

    def first(
        self, node: Node, whole: bool = True, seen: frozenset[str] = frozenset()
    ) -> Passed | None:
        """The first value of an expression. Unless `whole`, top-level variables stay names."""
        simulation, known, varies = self.simulation, {}, False
        for word in sorted(reads(node) - {*simulation.functions, *simulation.classes}):
            values = self.given.get(word, [])
            is_top = simulation.owners.get(word) == TOP and word not in self.looped
            if is_library(word) or (is_top and not whole):
                continue
            values = [
                each
                for each in values
                if each is None or word not in reads(each) or not isinstance(each, ast.Name)
            ]
            if (
                word in seen
                or not values
                or None in values
                or (found := self.first(values[0], whole, seen | {word})) is None
            ):
                return None
            others = (self.first(each, whole, seen | {word}) for each in values[1:])
            differs = any(
                other is None or ast.dump(other.value) != ast.dump(found.value) for other in others
            )
            known[word], varies = (
                found.value,
                varies or found.varies or differs or word in self.looped,
            )
        return Passed(_first_item(cloned(node, known)), varies)

    def number(self, node: Node) -> int | None:
        found = self.first(node)
        value = found and value_of(found.value)
        return value if type(value) is int else None


def _first_item(node: Node) -> Node:
    match node:
        case ast.Subscript(ast.Call(ast.Name("builtins.list"), [source]), ast.Constant(0)):
            if isinstance(source, ast.List | ast.Tuple) and source.elts:
                return source.elts[0]
            if isinstance(whole := value_of(source), range) and whole:
                return expression(str(next(iter(items(whole[:1])))), node)
    return node
