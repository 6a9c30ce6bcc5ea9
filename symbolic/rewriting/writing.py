"""A rewritten script as the text of a game file."""

import ast
import keyword
import re
from collections.abc import Callable
from typing import NamedTuple

from symbolic.core.ir import Goal
from symbolic.frontend.loading import Text
from symbolic.frontend.vocabulary import CORE
from symbolic.rewriting.simulation import Function, Simulation
from symbolic.rewriting.trees import (
    Node,
    as_decimal,
    assign,
    bound,
    cloned,
    code,
    constant,
    holders,
    is_library,
    placed,
    reads,
    rewrite,
    stem,
    walk,
)


class Written(NamedTuple):
    text: Text
    spellings: dict[str, str]
    """What the script calls each variable that has another name here. Made-up ones have ""."""


def written(
    simulation: Simulation, goal: Goal, words: set[str], pay: Callable[[Node], Node] | None = None
) -> Written:
    """`words` are the names in the script. `pay` changes what the game returns."""
    functions = sorted(simulation.functions.values(), key=lambda each: each.name == simulation.root)
    everything = [
        *simulation.constants.values(),
        *simulation.game.defaults.values(),
        *(s for each in functions for s in each.body),
    ]
    namer = _Namer(
        words, {"symbolic.game", *(each for each in reads(everything) if "#" not in each)}
    )
    for each in (*simulation.constants, *(function.name for function in reversed(functions))):
        namer.name(each, namer.shared)
    for value in simulation.constants.values():
        namer.scope([], [value])
    for function in functions:
        namer.scope(function.parameters, [*function.body, *function.defaults.values()])
    body = [assign(key, value) for key, value in simulation.constants.items()]
    for function in functions:
        body.append(_definition(function, pay if function.name == simulation.root else None))
    mark = namer.names["symbolic.game"] + f"(goal={goal!r})" * (goal != "max")
    body[-1].decorator_list = [ast.Name(mark, ast.Load())]
    body = rewrite(cloned(body, namer.names), namer.finished)
    spellings = {new: namer.spelling(old) for old, new in namer.names.items() if "#" in old}
    return Written(
        _text(namer.imports(), body), {new: old for new, old in spellings.items() if new != old}
    )


def _definition(function: Function, pay: Callable[[Node], Node] | None) -> Node:
    def paid(node: Node) -> Node:
        if (
            isinstance(node, ast.Return)
            and pay
            and not isinstance(getattr(node.value, "value", 0), type(None))
        ):
            node.value = node.value and pay(node.value)
        return node

    found = code("def f(): pass", function)[0]
    found.name, found.body = function.name, rewrite(cloned(function.body), paid)
    found.args.args = [ast.arg(each) for each in function.parameters]
    if function.defaults:
        found.args.defaults = [cloned(function.defaults[each]) for each in function.parameters]
    if function.doc:
        found.body.insert(0, placed(ast.Expr(constant(function.doc, function)), function))
    return found


class _Namer:
    def __init__(self, words: set[str], outside: set[str]) -> None:
        self.words, self.names = words, dict[str, str]()
        self.shared: set[str] = set(keyword.kwlist)
        for full in sorted(outside):
            module, _, word = full.rpartition(".")
            is_bare = (
                module == "builtins"
                or full == "symbolic.game"
                or (module == "symbolic" and word in CORE and word not in words - set(CORE))
            )
            self.names[full] = word if is_bare else full.removesuffix(".")
            self.shared.add(self.names[full].partition(".")[0])

    def spelling(self, variable: str) -> str:
        word = stem(variable)
        return word if "." in word or word in self.words else ""

    def name(self, variable: str, taken: set[str]) -> None:
        word = re.sub(r"\W", "_", stem(variable))
        word = word if self.spelling(variable) or word == "script" else f"_{word.lstrip('_')}"
        options = (
            word if n == 1 else f"{word}_{n}" for n in range(1, len(taken) + len(self.words) + 3)
        )
        self.names[variable] = next(
            each
            for each in options
            if each not in taken and (each == word or each not in self.words)
        )
        taken.add(self.names[variable])

    def scope(self, parameters: list[str], body: list[Node]) -> None:
        taken = {
            *keyword.kwlist,
            *(self.names[each].partition(".")[0] for each in reads(body) & self.names.keys()),
        }
        own = (bound(body) | reads(body)) - self.names.keys() - set(parameters)
        for each in (*parameters, *sorted(own, key=lambda each: int(each.rpartition("#")[2]))):
            if (
                stem(each) == "_"
                and each not in parameters
                and not any(
                    getattr(n, "id", "") == each and isinstance(n.ctx, ast.Load) for n in walk(body)
                )
            ):
                self.names[each] = "_"
                taken.add("_")
            else:
                self.name(each, taken | {"_"} if stem(each) == "_" else taken)
                taken.add(self.names[each])

    def finished(self, node: Node) -> Node:
        if isinstance(node, ast.FunctionDef):
            node.name = self.names[node.name]
        if isinstance(node, ast.keyword):
            node.arg = (
                self.names.get(node.arg or "", node.arg) if "#" in (node.arg or "") else node.arg
            )
        if isinstance(node, ast.stmt):
            for holder, field in holders(node):
                if field == "body" and not holder.body:
                    holder.body = [placed(ast.Pass(), node)]
        return as_decimal(node)

    def imports(self) -> list[str]:
        libraries = [
            full for full in self.names if is_library(full) and not full.startswith("builtins.")
        ]
        modules = sorted(
            {
                full.partition(".")[0]
                for full in libraries
                if self.names[full] == full.removesuffix(".")
            }
        )
        bare = sorted(
            self.names[full] for full in libraries if self.names[full] != full.removesuffix(".")
        )
        return [
            *(f"import {each}" for each in modules if each),
            f"from symbolic import {', '.join(bare)}",
        ]


def _text(imports: list[str], body: list[Node]) -> Text:
    """The source, and for each of its lines the line of the script that it came from."""
    for node in walk(body):
        node.type_comment = None
    pieces = [ast.unparse(node) for node in body]
    gaps = [
        "\n\n\n" if isinstance(node, ast.FunctionDef) else "\n\n" if place == 0 else "\n"
        for place, node in enumerate(body)
    ]
    source = (
        "\n".join(imports)
        + "".join(gap + piece for gap, piece in zip(gaps, pieces, strict=True))
        + "\n"
    )
    lines = [0] * source.count("\n")
    old = [node for node in walk(body) if isinstance(node, ast.stmt)]
    new = [
        node for node in walk(ast.parse(source).body[len(imports) :]) if isinstance(node, ast.stmt)
    ]
    for before, after in zip(old, new, strict=True):
        lines[after.lineno - 1] = before.lineno
    for place, line in enumerate(lines):
        lines[place] = line or (lines[place - 1] if place else body[-1].lineno)
    return source, tuple(lines)
