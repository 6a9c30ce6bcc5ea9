"""A game that returns several results, or words, is one game for each number that it stands for."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass

from symbolic.rewriting.kinds import Analysis, Kind, changed_by, tags
from symbolic.rewriting.simulation import Simulation
from symbolic.rewriting.trees import (
    Node,
    assigned,
    cloned,
    constant,
    expression,
    placed,
    spelled,
    walk,
)


@dataclass(frozen=True)
class Slot:
    """One of the things that a game returns."""

    label: str
    key: int | str | None
    """Where it stands in the tuple or the dict, if there is one."""
    words: tuple[str, ...] | None = None
    """If it is text, the words that are written in the source."""
    is_open: bool = False
    """Whether it may also be text that the game puts together."""


def _returns(simulation: Simulation) -> list[Node]:
    return [
        node.value
        for node in walk(simulation.game.body)
        if isinstance(node, ast.Return) and node.value
    ]


def without_brackets(simulation: Simulation) -> None:
    """One printed result is no tuple."""
    for node in walk(simulation.game.body):
        match node:
            case ast.Return(ast.Tuple([only]) as value) if hasattr(value, "is_printed"):
                node.value = only


def slots(simulation: Simulation) -> tuple[Slot, ...]:
    """Empty if the game may return a plain number."""
    analysis, values = Analysis(simulation), _returns(simulation)
    kinds = {kind for kind in analysis.held[simulation.root, "return"] if kind.tag != "none"}
    order = [
        node.value
        for each in simulation.functions.values()
        for node in walk(each.body)
        if isinstance(node, ast.Constant)
    ]

    def slot(label: str, key: int | str | None, held: Iterable[Kind]) -> list[Slot]:
        found = {kind for kind in held if kind.tag != "none"}
        if tags(found) != {"text"}:
            return [Slot(label, key)] * (not found or "number" in tags(found))
        words = {kind.detail for kind in found} - {None}
        ranked = sorted(
            words, key=lambda word: (order.index(word) if word in order else len(order), word)
        )
        return [Slot(label, key, tuple(ranked), len(words) < len(found))]

    if tags(kinds) == {"text"}:
        return tuple(slot("result", None, kinds))
    if (
        tags(kinds) == {"tuple"}
        and len(sizes := {kind.detail for kind in kinds}) == 1
        and (size := sizes.pop())
    ):
        shown = [node for node in walk(simulation.game.body) if hasattr(node, "labels")] or values
        written = [
            getattr(each, "labels", None) or list(map(_label, each.elts))
            for each in shown
            if isinstance(each, ast.Tuple) and len(each.elts) == size
        ]
        labels = [
            next((row[k] for row in written if row[k]), f"result {k + 1}") for k in range(size)
        ]
        return tuple(
            each for k in range(size) for each in slot(labels[k], k, analysis.part(kinds, k))
        )
    tables = [kind.site for kind in kinds if isinstance(kind.site, ast.Dict)]
    keys = {tuple(getattr(key, "value", None) for key in table.keys) for table in tables}
    if (
        len(tables) == len(kinds)
        and len(keys) == 1
        and all(isinstance(key, str) for key in next(iter(keys)))
    ):
        columns = [
            set[Kind]().union(*(analysis.of(table.values[k]) for table in tables))
            for k in range(len(tables[0].keys))
        ]
        return tuple(
            each
            for key, held in zip(keys.pop(), columns, strict=True)
            for each in slot(str(key), key, held)
        )
    return ()


def _label(node: Node) -> str:
    text = spelled(node)
    return (
        ""
        if isinstance(node, ast.Constant) or len(text) > 24 or text in ("value", "printed")
        else text
    )


def part_of(value: Node, slot: Slot, word: str | None) -> Node:
    """A slot of a returned value or, with `word`, whether it holds that word."""
    if isinstance(value, ast.IfExp) and slot.key is not None:
        ways = (part_of(each, slot, word) for each in (value.body, value.orelse))
        return placed(ast.IfExp(cloned(value.test), *ways), value)
    is_plain = not assigned(value) and not any(map(changed_by, walk(value)))
    if slot.key is None:
        found = cloned(value)
    elif isinstance(value, ast.Tuple) and is_plain:
        found = cloned(value.elts[int(slot.key)])
    elif isinstance(value, ast.Dict) and is_plain:
        found = cloned(
            next(
                v
                for k, v in zip(value.keys, value.values, strict=True)
                if getattr(k, "value", None) == slot.key
            )
        )
    else:
        found = expression("X[K]", value, X=value, K=constant(slot.key, value))
    return found if word is None else expression("X == W", value, X=found, W=constant(word, value))
