"""Make every call that of a name, be it of a method or of a function held in a variable."""

import ast

from symbolic.rewriting import generators
from symbolic.rewriting.idioms import member_attribute
from symbolic.rewriting.kinds import Analysis, Kind, tags
from symbolic.rewriting.libraries import (
    RANDOM_SOURCES,
    is_draw,
)
from symbolic.rewriting.library_calls import write_out_libraries
from symbolic.rewriting.simulation import Simulation
from symbolic.rewriting.trees import (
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


def dispatch(simulation: Simulation) -> None:
    write_out_libraries(simulation)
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
        self.shared = {
            node.attr
            for each in simulation.functions.values()
            for node in walk(each.body)
            if isinstance(node, ast.Attribute)
            and isinstance(node.ctx, ast.Store)
            and "class" in tags(self.kinds[id(node.value)])
        }
        """The attributes that are given new values in a class itself."""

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
            case ast.Attribute(_, word, ast.Load()) if word in self.shared and "object" in tags(
                kinds
            ):
                cause = f"`{word}` changes in its class, but is read here through an object"
                return refused(node, cause, "Read it through the class, or set it in `__init__`.")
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
        """The function that a call of this runs, and whether this is its first argument."""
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
