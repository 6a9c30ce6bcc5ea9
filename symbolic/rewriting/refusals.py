"""Everything that is wrong with a file, in one message."""

import ast
import re
from collections.abc import Mapping, Sequence

from symbolic.core.errors import BadInput
from symbolic.frontend.loading import Text, program_of
from symbolic.frontend.vocabulary import MODULES, unsupported
from symbolic.rewriting.simulation import Simulation
from symbolic.rewriting.trees import (
    REFUSED,
    Node,
    blocks,
    callee,
    constant,
    is_library,
    refused,
    statements,
    walk,
)

MOST = 20
"""The search for further refusals ends after so many."""


class Refusals(BadInput):
    """The first refusal of a file, with the `others` that it has."""

    others: Sequence[BadInput] = ()

    def __str__(self) -> str:
        for other in self.others:
            other.file = other.file or self.file
        return "\n".join([super().__str__(), *map(str, self.others)])


def joined(errors: Sequence[BadInput], spellings: Mapping[str, str]) -> BadInput:
    def spelt(text: str) -> str:
        def own(word: re.Match[str]) -> str:
            return f"`{found}`" if (found := spellings.get(word[1], word[1])) else "a value here"

        return re.sub(r"`(\w+)`", own, text)

    distinct = {(e.line, spelt(e.cause)): spelt(e.cure) for e in errors}
    first, *others = (
        BadInput(cause, cure, line=line)
        for (line, cause), cure in sorted(distinct.items(), key=lambda pair: pair[0][0] or 0)
    )
    if not others:
        return first
    found = Refusals(first.cause, first.cure, line=first.line)
    found.others = others
    return found


def take_marked(simulation: Simulation) -> list[BadInput]:
    """The refusals that the passes have left in what the result depends on. They become zeros."""
    found: list[BadInput] = []

    def take(node: Node) -> Node:
        if isinstance(node, ast.Name) and _is_foreign(node.id):
            node = refused(node, *_why_not(node.id))
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Constant) and found:
            return constant(0, node)  # Its function has just been refused.
        if callee(node) != REFUSED:
            return node
        found.append(BadInput(node.args[0].value, node.args[1].value, line=node.lineno))
        return constant(0, node)

    simulation.rewrite(take)
    return found


def _is_foreign(full: str) -> bool:
    return is_library(full) and full.partition(".")[0] not in MODULES


def _why_not(full: str) -> tuple[str, str]:
    if full == "outside.with":
        return unsupported(ast.With([], []))
    cause = f"`{full.removesuffix('.')}` is not part of the game language"
    return cause, "Write what it does with `def`, or pass its value as a parameter."


def of_the_compiler(text: Text) -> list[BadInput]:
    """Each statement that the compiler refuses is emptied, and the rest is compiled again."""
    found: list[BadInput] = []
    rows, lines = text[0].split("\n"), text[1]
    emptied = set()
    while len(found) < MOST:
        try:
            program_of(("\n".join(rows), ()), None)
        except BadInput as error:
            place = error.line or 0
            line = lines[min(place, len(lines)) - 1] if place else None
            if place in emptied:
                break
            found.append(BadInput(error.cause, error.cure, line=line))
            at = [
                node for node in statements(ast.parse("\n".join(rows)).body) if node.lineno == place
            ]
            if not at or (new := _emptied(at[0], rows[place - 1])) is None:
                break
            emptied.add(place)
            rows[place - 1] = new
        else:
            break
    return found


def _emptied(node: Node, row: str) -> str | None:
    indent = row[: len(row) - len(row.lstrip())]
    names = [
        each.id
        for each in walk(getattr(node, "target", node))
        if isinstance(getattr(each, "ctx", 0), ast.Store) and isinstance(each, ast.Name)
    ]
    if isinstance(node, ast.If | ast.While):
        return f"{indent}{row.split()[0]} 0:"
    if isinstance(node, ast.For):
        return f"{indent}for {ast.unparse(node.target)} in []:"
    if blocks(node):
        return None
    return indent + (
        "return 0"
        if isinstance(node, ast.Return)
        else "; ".join(f"{each} = []" for each in names) or "pass"
    )
