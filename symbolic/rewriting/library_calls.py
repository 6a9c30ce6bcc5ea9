"""Write out the functions of libraries that the game language lacks."""

import ast

from symbolic.rewriting import numpy_draws
from symbolic.rewriting.kinds import Analysis, tags
from symbolic.rewriting.libraries import (
    ARRAY,
    EXHAUSTING,
    LEGACY,
    ON_ITERATORS,
    ONE_DRAW,
    WRITTEN_OUT,
    is_draw,
    library_function,
    rolling_functions,
)
from symbolic.rewriting.simulation import Function, Simulation, arguments
from symbolic.rewriting.trees import (
    Comprehension,
    Node,
    call,
    called_word,
    callee,
    callees,
    code,
    expression,
    is_library,
    name,
    placed,
    refused,
    rewrite,
    stem,
    walk,
)

_ALWAYS_LAZY = ("builtins.iter", *(full for full in ON_ITERATORS if full.startswith("itertools.")))
_LAZY = "Visit it with a `for` loop, or write list(…) around it."


def write_out_libraries(simulation: Simulation) -> None:
    """What is written out may show more that is to be."""
    while True:
        visitor = _Libraries(simulation, Analysis(simulation))
        for key in list(visitor.analysis.reached):
            visitor.function(simulation.functions[key])
        if not visitor.changed:
            return


class _Libraries:
    """Writes out the functions of libraries."""

    def __init__(self, simulation: Simulation, analysis: Analysis) -> None:
        self.simulation, self.analysis = simulation, analysis
        self.changed = False
        self.rolling = rolling_functions(simulation)

    def function(self, function: Function) -> None:
        self.counted = {id(node.iter) for node in walk(function.body) if isinstance(node, ast.For)}
        function.body = rewrite(function.body, self.visit)

    def visit(self, node: Node) -> Node:
        new = self.replacement(node)
        self.changed |= new is not None
        return node if new is None else new

    def is_lazy(self, node: Node) -> bool:
        return "generator" in tags(self.analysis.of(node))

    def rolls(self, node: Node) -> bool:
        return any(is_draw(each) for each in callees(node)) or bool(
            self.simulation.named(node) & self.rolling
        )

    def replacement(self, node: Node) -> Node | None:
        match node:
            case ast.Call(ast.Attribute(_, word), args) if word in EXHAUSTING and any(
                map(self.is_lazy, args)
            ):
                return self.given_lists(node)
            case ast.Starred(value, ast.Load()) | ast.Assign([ast.Tuple() | ast.List()], value) if (
                self.is_lazy(value)
            ):
                node.value = self.listed(value)
                return node
            case ast.Compare(_, [ast.In() | ast.NotIn()], [items]) if self.is_lazy(items):
                return refused(node, "`in` cannot take a generator here", _LAZY)
            case ast.For(_, source) if self.works(source):
                node.iter = self.as_generator(source)
                return node
            case ast.Call(ast.Name("builtins.next"), [source, *_]) if self.works(source):
                node.args[0] = self.as_generator(source)
                return node
            case ast.Call(func) if not is_library(callee(node)):
                targets = self.analysis.of(func)
                if (
                    len(targets) == 1
                    and (kind := next(iter(targets))).tag == "function"
                    and is_library(kind.detail)
                    and not self.rolls(func)
                ):
                    is_method = isinstance(func, ast.Attribute) and "source" not in tags(
                        self.analysis.of(func.value)
                    )
                    return (
                        None
                        if is_method
                        else placed(
                            ast.Call(name(kind.detail, node), node.args, node.keywords), node
                        )
                    )
            case ast.Call():
                return self.library(node, callee(node))
            case ast.Assign([ast.Name()], ast.GeneratorExp() as lazy) | ast.Return(
                ast.GeneratorExp() as lazy
            ) if self.rolls(lazy):
                node.value = self.as_generator(lazy)
                return node
            case _ if isinstance(node, Comprehension) and any(
                self.is_lazy(loop.iter) for loop in node.generators
            ):
                if isinstance(node, ast.DictComp):
                    node = placed(
                        ast.GeneratorExp(
                            placed(ast.Tuple([node.key, node.value], ast.Load()), node),
                            node.generators,
                        ),
                        node,
                    )
                    return expression("dict(G)", node, G=self.as_generator(node))
                text = {ast.ListComp: "list(G)", ast.SetComp: "set(G)"}.get(type(node), "G")
                return expression(text, node, G=self.as_generator(node))
        return None

    def given_lists(self, node: Node) -> Node:
        """A call that is given a generator."""
        if called_word(node) not in EXHAUSTING:
            return refused(node, f"{called_word(node)}() cannot take a generator here", _LAZY)
        node.args = [self.listed(arg) if self.is_lazy(arg) else arg for arg in node.args]
        return node

    def listed(self, node: Node) -> Node:
        return expression("list(G)", node, G=node)

    def works(self, node: Node) -> bool:
        """Whether this is a generator expression for which it matters when its items are made."""
        return isinstance(node, ast.GeneratorExp) and (
            self.rolls(node)
            or any(
                self.simulation.outside(self.simulation.functions[each])
                for each in self.simulation.reached(self.simulation.named(node))
            )
        )

    def as_generator(self, node: Node) -> Node:
        body, first = code("yield X", node, X=node.elt), self.simulation.fresh("items")
        for loop in reversed(node.generators):
            for test in reversed(loop.ifs):
                body = [placed(ast.If(test, body, []), node)]
            source = name(first, node) if loop is node.generators[0] else loop.iter
            body = [placed(ast.For(loop.target, source, body, []), node)]
        return call(
            self.simulation.define("items", [first], body, node), [node.generators[0].iter], node
        )

    def written_out(self, node: Node, full: str, text: str) -> Node:
        node.func = name(library_function(self.simulation, full, text, node).name, node)
        return node

    def library(self, node: Node, full: str) -> Node | None:
        lazy = any(map(self.is_lazy, node.args))
        if full in WRITTEN_OUT and full != "statistics.mean":
            return self.written_out(node, full, WRITTEN_OUT[full])
        if (
            full == "itertools.count"
            and id(node) in self.counted
            and len(node.args) < 2
            and not node.keywords
        ):
            return None  # The language has this loop.
        if full in _ALWAYS_LAZY or (lazy and full in ON_ITERATORS):
            full = "#next" if full == "builtins.next" and node.args[1:] else full
            return self.written_out(node, full, ON_ITERATORS[full])
        if lazy:
            return self.given_lists(node)
        if full == f"{LEGACY}.permutation" and len(node.args) == 1 and not self.rolls(node.args[0]):
            items = numpy_draws.population(self.analysis, node.args[0])
            return items and call(
                ARRAY, [expression("random.sample(list(A), len(A))", node, A=items)], node
            )
        return self.numpy_draw(node, full) if full in ONE_DRAW else None

    def numpy_draw(self, node: Node, full: str) -> Node | None:
        simulation = self.simulation
        function = library_function(simulation, full, ONE_DRAW[full], node)
        given = arguments(node, function)
        if isinstance(given, str):
            return refused(node, given)
        waiting = [
            key for key, value in given.items() if self.rolls(value) or simulation.named(value)
        ]
        if not waiting:
            del simulation.functions[function.name]
            return numpy_draws.drawn(
                simulation, self.analysis, full, {stem(k): v for k, v in given.items()}, node
            )
        named = [
            ast.keyword(stem(key), name(key, node) if key in waiting else value)
            for key, value in given.items()
        ]
        function.body = [placed(ast.Return(placed(ast.Call(node.func, [], named), node)), node)]
        function.parameters, function.defaults = waiting, {}
        return call(function.name, map(given.__getitem__, waiting), node)
