"""Make every call that of a name: methods, functions held in variables, and libraries' functions."""

import ast
from collections.abc import Callable

from symbolic.rewriting import generators, numpy_draws
from symbolic.rewriting.idioms import member_attribute
from symbolic.rewriting.kinds import Analysis, Kind, tags
from symbolic.rewriting.libraries import (
    ARRAY,
    LEGACY,
    ON_ITERATORS,
    ONE_DRAW,
    RANDOM_SOURCES,
    WRITTEN_OUT,
    is_draw,
    library_function,
)
from symbolic.rewriting.simulation import Function, Simulation, arguments
from symbolic.rewriting.trees import (
    Comprehension,
    Node,
    call,
    callee,
    callees,
    cloned,
    code,
    constant,
    expression,
    falls_through,
    is_library,
    name,
    placed,
    refused,
    stem,
    walk,
)

IS_A = "#is"
"""`#is(x, class)` says whether an object is of just that class."""

_ALWAYS_LAZY = ("builtins.iter", *(full for full in ON_ITERATORS if full.startswith("itertools.")))
_COLLECTING = ("tuple", "set", "sorted", "min", "max", "Counter", "dict", "prod", "array")


def dispatch(simulation: Simulation) -> None:
    _settle(simulation, _Libraries)
    analysis = Analysis(simulation)
    simulation.keep(set(analysis.reached))
    simulation.rewrite(lambda node: _over_generator(simulation, analysis, node))
    for function in [each for each in simulation.functions.values() if each.is_generator]:
        generators.as_object(simulation, function)
    analysis = Analysis(simulation)
    simulation.keep(set(analysis.reached))
    calls = _Calls(simulation, analysis)
    simulation.rewrite(calls.visit)
    simulation.rewrite(calls.as_word)
    for each in simulation.classes.values():
        each.methods, each.maker = {}, ""
    simulation.keep(simulation.reached([simulation.root]))


def _settle(simulation: Simulation, step: Callable[[Simulation, Analysis], "_Libraries"]) -> None:
    """What is written out may show more that is to be."""
    while True:
        visitor = step(simulation, Analysis(simulation))
        for key in list(visitor.analysis.reached):
            visitor.function(simulation.functions[key])
        if not visitor.changed:
            return


def _over_generator(simulation: Simulation, analysis: Analysis, node: Node) -> Node:
    if not isinstance(node, ast.For) or "generator" not in tags(kinds := analysis.of(node.iter)):
        return node
    if tags(kinds) - {"generator", "none"}:
        node.iter = refused(
            node, "this may be a generator or a collection", "Write iter(…) around the collection."
        )
        return node
    made = (simulation.functions[kind.detail] for kind in kinds if kind.tag == "generator")
    return generators.resumed_loop(simulation, node, any(map(generators.may_end, made)))


class _Libraries:
    """Writes out the functions of libraries."""

    def __init__(self, simulation: Simulation, analysis: Analysis) -> None:
        self.simulation, self.analysis = simulation, analysis
        self.changed = False
        self.rolling = simulation.spreading(lambda each: any(map(is_draw, callees(each.body))))

    def function(self, function: Function) -> None:
        from symbolic.rewriting.trees import rewrite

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
        if lazy and full.rpartition(".")[2] in (*_COLLECTING, "mean") and len(node.args) == 1:
            node.args = [expression("list(G)", node, G=node.args[0])]
            return node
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


class _Calls:
    def __init__(self, simulation: Simulation, analysis: Analysis) -> None:
        self.simulation, self.analysis = simulation, analysis
        self.kinds = {
            id(node): set(analysis.of(node))
            for each in simulation.functions.values()
            for node in walk(each.body)
            if isinstance(node, ast.expr)
        }
        self.called = {
            id(node.func)
            for each in simulation.functions.values()
            for node in walk(each.body)
            if isinstance(node, ast.Call)
        }
        self.words: dict[str, str] = {}

    def word(self, full: str) -> str:
        """The text that stands for a function as a value."""
        if full not in self.words:
            word = stem(full)
            self.words[full] = (
                word if word not in self.words.values() else f"{word} {len(self.words)}"
            )
        return self.words[full]

    def as_word(self, node: Node) -> Node:
        """Once the calls are settled, a function that is handed around needs only a name."""
        if isinstance(node, ast.Call):
            if isinstance(node.func, ast.Constant) and hasattr(node.func, "function"):
                node.func = name(node.func.function, node)
            return constant(None, node) if callee(node) in RANDOM_SOURCES else node
        if isinstance(node, ast.Name) and (
            node.id in self.simulation.functions
            or node.id in self.simulation.classes
            or is_draw(node.id)
        ):
            found = constant(self.word(node.id), node)
            found.function = node.id
            return found
        return node

    def visit(self, node: Node) -> Node:
        kinds = self.kinds.get(id(getattr(node, "value", None)), set())
        match node:
            case ast.Call(ast.Attribute(owner, word)):
                return self.method(node, owner, word)
            case ast.Call(func) if not is_library(callee(node)) and callee(node)[:1] != "#":
                return self.choice(
                    node, func, {kind: self.target(kind) for kind in self.kinds.get(id(func), ())}
                )
            case ast.Attribute(_, word) if id(node) not in self.called and "class" in tags(kinds):
                homes = (
                    each
                    for kind in kinds
                    if kind.tag == "class"
                    for each in self.simulation.classes[kind.detail].lineage
                )
                held = {each.variables.get(word) or each.methods.get(word) for each in homes} - {
                    None
                }
                if len(held) == 1 and tags(kinds) == {"class"}:
                    return placed(ast.Name(str(held.pop()), node.ctx), node)
            case ast.Attribute(owner, word, ast.Load()) if id(node) not in self.called:
                methods = {
                    kind: self.simulation.classes[kind.detail].method(word)
                    for kind in kinds
                    if kind.tag == "object"
                }
                if any(methods.values()):
                    if not all(
                        each and "builtins.property" in self.simulation.functions[each].marks
                        for each in methods.values()
                    ):
                        return refused(
                            node,
                            f"the method `{word}` is not called here",
                            f"Write lambda: ….{word}().",
                        )
                    return self.choice(
                        placed(ast.Call(owner, [], []), node),
                        owner,
                        {kind: (str(each), True) for kind, each in methods.items()},
                    )
                if not methods and word in ("name", "value"):
                    return member_attribute(self.simulation, node) or node
        return node

    def target(self, kind: Kind) -> tuple[str, bool] | None:
        """The function that a call of this runs, and whether the thing called is its first argument."""
        classes = self.simulation.classes
        if kind.tag == "object" and (method := classes[kind.detail].method("__call__")):
            return method, True
        if kind.tag in ("function", "class"):
            return (classes[kind.detail].maker if kind.tag == "class" else kind.detail), False
        return None

    def method(self, node: Node, owner: Node, word: str) -> Node:
        kinds = self.kinds.get(id(owner), set())
        own = {kind for kind in kinds if kind.tag in ("object", "class")}
        methods = {kind: self.simulation.classes[kind.detail].method(word) for kind in own}
        if not own:
            return node
        if not any(methods.values()):  # A function that is kept in an attribute.
            return self.choice(
                node, node.func, {kind: self.target(kind) for kind in self.kinds[id(node.func)]}
            )
        if not all(methods.values()) or tags(kinds - own) - {"none"}:
            return refused(
                node,
                f"it is unclear whose method `{word}` is",
                "Keep different things in different variables.",
            )
        targets = {
            kind: (str(each), self.analysis.receiver(str(each), kind) is not None)
            for kind, each in methods.items()
        }
        return self.choice(node, owner, dict(targets))

    def choice(
        self, node: Node, subject: Node, targets: dict[Kind, tuple[str, bool] | None]
    ) -> Node:
        """The call of whichever target `subject` selects."""
        found = {kind: target for kind, target in targets.items() if target}
        if not found or any(isinstance(arg, ast.Starred) for arg in node.args):
            return node

        def direct(
            target: tuple[str, bool], subject: Node, args: list[Node], named: list[Node]
        ) -> Node:
            return placed(
                ast.Call(name(target[0], node), [*[subject] * target[1], *args], named), node
            )

        if len(set(found.values())) == 1 and (
            next(iter(found.values()))[1] or not callees(subject)
        ):
            return direct(next(iter(found.values())), subject, node.args, node.keywords)
        held, *others = (
            self.simulation.fresh("value") for _ in range(len(node.args) + len(node.keywords) + 1)
        )
        args = [name(each, node) for each in others[: len(node.args)]]
        named = [
            ast.keyword(key.arg, name(each, node))
            for key, each in zip(node.keywords, others[len(args) :], strict=True)
        ]
        body = []
        options = sorted(
            {
                (kind.tag != "object", kind.detail, kind.tag, target)
                for kind, target in found.items()
            }
        )
        for place, (_, detail, tag, target) in enumerate(options, 1):
            test = (
                call(IS_A, [name(held, node), constant(detail, node)], node)
                if tag == "object"
                else expression("X == W", node, X=held, W=constant(self.word(detail), node))
            )
            text = "return C" if place == len(options) and tag != "object" else "if T: return C"
            body += code(
                text, node, T=test, C=cloned(direct(target, name(held, node), args, named))
            )
        body += code("raise", node) if falls_through(body) else []
        values = [subject, *node.args, *(key.value for key in node.keywords)]
        return call(self.simulation.define("chosen", [held, *others], body, node), values, node)
