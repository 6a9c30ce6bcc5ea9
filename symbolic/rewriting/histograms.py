"""A script that only tabulates its trials is after the law of what it counts."""

import ast

from symbolic.rewriting.simulation import Function, Simulation
from symbolic.rewriting.trees import (
    Node,
    base_of,
    code,
    constant,
    placed,
    reads,
    rewrite,
    spelled,
    statements,
)
from symbolic.rewriting.trial_loops import times_run


def _counted(node: Node) -> tuple[Node, Node] | None:
    """The table and the entry, for a statement that records one trial."""
    match node:
        case ast.AugAssign(ast.Subscript(table, key), ast.Add(), ast.Constant(1)):
            return table, key
        case ast.Assign(
            [ast.Subscript(table, key)], ast.Constant(1) | ast.BinOp(_, ast.Add(), ast.Constant(1))
        ):
            return table, key
        case ast.Expr(ast.Call(ast.Attribute(table, "append"), [item])):
            return table, item
    return None


def pay_the_first_entry(simulation: Simulation, holder: Function, loop: Node) -> bool:
    """Make the function of a loop of trials return the first thing that it records, if it can."""
    if not isinstance(loop, ast.For):
        return False
    entries = {node: found for node in statements(loop.body) if (found := _counted(node))}
    own = {
        each.id
        for node in statements(loop.body)
        for each in getattr(node, "targets", ())
        if hasattr(each, "id")
    }
    entries = {
        node: pair
        for node, pair in entries.items()
        if getattr(base_of(pair[0]), "id", "") not in own
    }
    tables = {spelled(table) for table, _ in entries.values()}
    end, _, continued = times_run(loop.body, set(entries), {0})
    if (
        len(tables) != 1
        or 2 in end | continued
        or reads(loop.body) & {getattr(loop.target, "id", "")}
    ):
        return False

    def change(node: Node) -> Node:
        if node in entries:
            return code("return X", node, X=entries[node][1])
        if isinstance(node, ast.Return):
            return code("raise", node)
        return (
            placed(ast.While(constant(True, node), node.body, []), node) if node is loop else node
        )

    holder.body = rewrite(holder.body, change)
    simulation.notes.append(
        f"it pays the first entry that the loop of line {loop.lineno} makes in `{tables.pop()}`"
    )
    return True
